"""Bad points are refused with the place and the cause, on every rank, and leave no output."""

import numpy as np
import pytest
from points_support import dump, write

ATOMS = ["1 1 2 3", "2 4 3 2", "3 7 7 7.25"]
DUMP = dump(ATOMS) + dump(ATOMS, step=10)
ATOM = "ATOM      1  CA  GLY A   1       1.000   2.000   3.000\n"
FRAMES = "id,frame,x,y\n1,0,1,1\n2,0,4,4\n1,5,1,1\n2,5,4,4\n"
BOX = "--box=-0.5:9.5,-0.5:9.5"

# The file's name and text, the options, and what the message must hold beside the name.
BAD_FILES = {
    "nan": ("a.csv", FRAMES + "3,5,nan,1\n", (), ("frame 1", "line 6", "finite")),
    "overflow": ("a.txt", "1 1\n\n2 1e999\n", (), ("frame 0", "line 3", "finite")),
    "outside": ("a.txt", "-0.5 4\n4 4\n9.6 4\n", (BOX,), ("frame 0", "line 3", "outside")),
    "id twice": ("a.csv", FRAMES + "1,5,7,7\n", (), ("frame 1", "lines 4 and 6", "id 1")),
    "short row": ("a.csv", FRAMES + "3,5,7\n", (), ("line 6", "ragged")),
    "long row": ("a.txt", "1 1\n2 2\n3 3 3\n", (), ("line 3", "ragged")),
    "ragged first row": ("a.csv", "x,y\n1,2,3\n", (), ("line 2", "ragged")),
    "empty cell": ("a.csv", FRAMES + "3,5,,1\n", (), ("line 6", "x is empty")),
    "word": ("a.csv", FRAMES + "3,5,1,n/a\n", (), ("line 6", "'n/a'")),
    "failed formula": ("a.csv", "x,y\n1,1\n#N/A,2\n", (), ("line 3", "'#N/A'")),
    "broken id": ("a.csv", FRAMES + "3.5,5,1,2\n", (), ("line 6", "whole number")),
    "endless time": ("a.csv", FRAMES + "3,inf,1,2\n", (), ("line 6", "finite")),
    "doubtful comma": ("a.txt", "x\ty\n999\t1,234\n", (), ("line 2", "'1,234'", "thousands")),
    "two marks": ("a.csv", "x;y\n1,5;2\n1.234;3\n", (), ("line 3", "decimal commas")),
    "unknown names": ("a.csv", "east,north\n1,2\n", (), ("line 1", "--columns")),
    "no names": ("a.txt", "1 0 2 3\n", (), ("4 columns", "--columns")),
    "a name twice": ("a.csv", "x,y,X\n1,2,3\n", (), ("line 1", "two columns")),
    "dump without its last row": ("a.dump", DUMP[:-11], (), ("cut off", "frame 1", "2 of 3")),
    "dump cut in a number": ("a.dump", DUMP[:-2], (), ("cut off", "line 24")),
    "dump cut in a header": ("a.dump", DUMP + "ITEM: TIMESTEP\n20\n", (), ("cut off", "frame 2")),
    "dump with a row lost": ("a.dump", DUMP.replace("2 4 3 2\n", ""), (), ("cut off", "frame 0")),
    "absurd count": ("a.dump", DUMP.replace("\n3\n", f"\n{10**18}\n"), (), ("cut off",)),
    "ragged dump": ("a.dump", DUMP.replace("4 3 2", "4 3"), (), ("line 11", "ragged")),
    "bad bounds": ("a.dump", DUMP.replace("0 10", "0 nan"), (), ("line 6", "box bounds")),
    "no positions": ("a.dump", dump(ATOMS, "id vx vy vz"), (), ("line 9", "xs")),
    "no flags": ("a.dump", DUMP.replace(" pp", ""), (), ("--periodic",)),
    "short atom": ("a.pdb", ATOM + ATOM[:50], (), ("line 2", "cut off")),
    "open model": ("a.pdb", "MODEL        1\n" + ATOM, (), ("model 1", "cut off")),
    "bad atom": ("a.pdb", ATOM.replace("2.000", "*****"), (), ("line 1", "39 to 46")),
}


def refuse(tool, *words, ranks=1):
    message = tool.refuse("track", "-o", "run.h5", "--device", tool.device, *words, ranks=ranks)
    assert set(tool.folder.glob("*run.h5*")) == tool.kept_parts(message)
    return message


def assert_refused(tool, case, ranks):
    name, text, options, parts = BAD_FILES[case]
    message = refuse(tool, write(tool, name, text), *options, ranks=ranks)
    assert [part for part in (name, *parts) if part not in message] == [], message


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_is_refused(tool, case):
    assert_refused(tool, case, ranks=1)


@pytest.mark.parametrize("case", ["nan", "outside", "id twice", "short row", "absurd count"])
def test_a_fault_in_the_share_of_one_rank_ends_all(tool, case):
    assert_refused(tool, case, ranks=3)


def test_of_many_bad_rows_the_first_is_named(tool):
    rows = [f"{row} {'?' if row >= 5000 else 0}\n" for row in range(20000)]
    assert "line 5001:" in refuse(tool, write(tool, "a.txt", "".join(rows)), "--threads", 3)


def test_a_bad_row_of_an_array_is_named(tool):
    points = np.random.default_rng(0).random((3, 5, 2))
    points[2, 4, 1] = np.inf
    message = refuse(tool, tool.save("a.npy", points))
    assert all(part in message for part in ("a.npy", "frame 2", "row 4")), message


def test_utf16_is_refused_by_name(tool):
    (tool.folder / "a.txt").write_text(FRAMES, encoding="utf-16")
    assert "UTF-16" in refuse(tool, "a.txt")


@pytest.mark.parametrize(
    ("second", "cause"), [("x y z\n1 2 3\n", "--dim 2"), ("id x y\n1 2 3\n", "ids")]
)
def test_files_of_one_run_must_be_alike(tool, second, cause):
    message = refuse(tool, write(tool, "1.txt", "x y\n1 2\n"), write(tool, "2.txt", second))
    assert "2.txt" in message
    assert cause in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--periodic", "xy"), "--box"),
        (("--walls", "y"), "--box"),
        (("--box", "0:9"), "X0:X1"),
        (("--box", "9:0,0:9"), "X0:X1"),
        (("--box", "0:inf,0:9"), "X0:X1"),
        ((BOX, "--periodic", "xyz"), "2D"),
        ((BOX, "--periodic", "x", "--walls", "x"), "both"),
        (("--dim", "3"), "no z"),
        (("--threshold", "0.5"), "--threshold"),
        (("--columns", "a,b,c,d"), "x and y"),
    ],
)
def test_options_that_do_not_fit_are_refused(tool, options, cause):
    assert cause in refuse(tool, write(tool, "a.csv", FRAMES), *options)
