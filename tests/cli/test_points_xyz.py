"""XYZ files, plain and extended, and the numbers in any text."""

import numpy as np
import pytest
from points_support import centres, dump, write

ROWS = ["Ar 7 1.5 2 3", "Kr 3 4 5.25 1", "Ar 5 8 1 0.5"]
BY_ID = [[4, 5.25, 1], [8, 1, 0.5], [1.5, 2, 3]]
PROPERTIES = "Properties=species:S:1:id:I:1:pos:R:3"
LATTICE = 'Lattice="10 0 0 3 8 0 0 0 6"'
BOX = "x_axis", "y_axis", "z_axis", "x_low", "x_high", "y_high", "xy"


def frame(comment, rows=ROWS):
    return "".join(f"{line}\n" for line in (len(rows), comment, *rows))


@pytest.mark.parametrize(
    "comment",
    [
        f'{LATTICE} {PROPERTIES} Time=TIME pbc="T T F"',
        f"pbc = [T, T, F] time = TIME lattice = [[10, 0, 0], [3, 8, 0], [0, 0, 6]] {PROPERTIES}",
        f'note="a \\" Time=9" flag {LATTICE} pbc="True True False" {PROPERTIES} step=TIME',
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_extended_frames(tool, comment, line_end):
    text = frame(comment.replace("TIME", "0.5")) + frame(comment.replace("TIME", "2"), ROWS[::-1])
    run = tool.track(write(tool, "any_name", text.replace("\n", line_end)))
    assert run.rows("frames", "time", *BOX) == [(t, 2, 2, 0, 0, 10, 8, 3) for t in (0.5, 2)]
    assert run.droplets["id"].tolist() == [3, 5, 7] * 2
    wrapped = centres(run, 1)
    assert np.array_equal(wrapped[:, 1:], np.array(BY_ID)[:, 1:])
    assert np.array_equal(wrapped[:, 0] % 10, np.array(BY_ID)[:, 0])


def test_an_extended_file_gives_the_links_of_the_same_dump(tool):
    points = np.random.default_rng(1).random((200, 3)) * [10, 8, 6] + [-2, 0, 0]
    rows = [f"{id} {x!r} {y!r} {z!r}" for id, (x, y, z) in enumerate(points.tolist())]
    box = "xy xz yz pp pp pp", "-2 11 3", "0 8 0", "0 6 0"
    expected = tool.track(write(tool, "a.dump", dump(rows, box=box)))
    text = frame(f'{LATTICE} Origin="-2 0 0" Properties=id:I:1:pos:R:3', rows)
    tool.track(write(tool, "a.extxyz", text), ranks=2).assert_identical(expected)


@pytest.mark.parametrize(
    ("comments", "times"),
    [
        (["", "it's water"], [0, 1]),
        (["Atoms. Timestep: 0", "Atoms. Timestep: 500"], [0, 500]),
        ([" i = 1, time = 0.5, E = -3", " i = 2, time = 1.5, E = -3"], [0.5, 1.5]),
        (["timestep=0.01", "timestep=0.01"], [0, 1]),
    ],
)
@pytest.mark.parametrize("rows", [["O 0 0 1", "H 2 0.5 0 -0.4"], ["0 0 1", "2\t0.5 0"]])
def test_plain_frames(tool, comments, times, rows):
    run = tool.track(write(tool, "a.XYZ", "\n".join(frame(text, rows) for text in comments)))
    assert run.rows("frames", "time", "x_axis") == [(time, 0) for time in times]
    assert centres(run, 1).tolist() == [[0, 0, 1], [2, 0.5, 0]]


def test_three_bare_columns_named_xyz_are_a_table(tool):
    assert len(centres(tool.track(write(tool, "cloud.xyz", "1 2 3\n4 5 7\n")))) == 2


TURNED = frame(f'Lattice="0 5 5 5 0 5 5 5 0" {PROPERTIES}')
BAD = {
    "vector 1 of the Lattice is turned": TURNED,
    "line 4: the file is cut off in frame 0 (2 of 3": frame(PROPERTIES).replace(ROWS[2] + "\n", ""),
    "line 2: Lattice should be 9 numbers": frame('Lattice="1 2 3"'),
    "pbc should be three of T and F": frame(f"{LATTICE} pbc=yes"),
    "Properties has no pos": frame("Properties=species:S:1"),
    "Properties should list NAME:TYPE:COLUMNS": frame("Properties=pos:R"),
    "frame 1 has other Properties": frame(PROPERTIES) + frame(""),
    "line 6: expected the number of atoms of frame 1": frame(PROPERTIES) + ROWS[0],
    "line 3: ragged row": frame("Properties=pos:R:3"),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_files(tool, cause):
    assert cause in tool.refuse("track", write(tool, "a.xyz", BAD[cause]), "-o", "run.h5")


def test_a_turned_lattice_does_not_matter_in_open_space(tool):
    run = tool.track(write(tool, "a.xyz", TURNED), "--periodic", "none")
    assert centres(run).tolist() == BY_ID


def test_short_numbers_are_the_nearest_doubles(tool):
    rng = np.random.default_rng(2)
    values = rng.normal(size=6000) * 10.0 ** rng.integers(-9, 10, 6000)
    forms = [f"{{:{sign}.{n}{kind}}}" for sign in ("", "+") for n in range(18) for kind in "feE"]
    cells = [rng.choice(forms).format(value) for value in values]
    cells += ["9007199254740993", "9007199254740992e-22", "1e-23", ".5", "5.", "-0", "1e+0005"]
    text = "".join(f"{cell} {row}\n" for row, cell in enumerate(cells))
    assert tool.track(write(tool, "a.txt", text)).droplets["x"].tolist() == list(map(float, cells))


def test_rows_in_any_order_are_grouped_by_time(tool):
    rng = np.random.default_rng(3)
    times = rng.choice([-2.5, -1e-9, 0.0, -0.0, 0.1, 7, 1e12], 300).tolist()
    text = "t x y\n" + "".join(f"{time} {row} {row % 7}\n" for row, time in enumerate(times))
    run = tool.track(write(tool, "a.txt", text))
    assert run.frames["time"].tolist() == sorted(set(times))
    assert run.droplets["x"].tolist() == np.argsort(times, kind="stable").tolist()
