"""Each format of points, in the forms in which programs and people write it."""

import numpy as np
import pytest
from points_support import centres, dump, write

CLEAN = "id,frame,x,y\n7,0,1.5,2.25\n3,0,-4.125,0.1\n7,10,1.75,2.5\n3,10,-4,0.2\n"
CLEAN_ROWS = [(0, 3, -4.125, 0.1), (0, 7, 1.5, 2.25), (1, 3, -4, 0.2), (1, 7, 1.75, 2.5)]
HEADER, BODY = CLEAN.split("\n", 1)


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


def quoted(line):
    return ",".join(f'"{cell}"' for cell in line.split(","))


TABLES = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "aligned with spaces": each_line(lambda line: "  " + line.replace(",", "   ") + " "),
    "quoted decimal commas": each_line(lambda line: quoted(line).replace(".", ",")),
    "from Windows": "\ufeffsep=,\r\n" + CLEAN.replace("\n", "\r\n") + ",,,\r\n",
    "carriage returns and no last one": CLEAN.replace("\n", "\r").rstrip(),
    "title, units and empty rows": f"Run 5 of x and y\n\n{HEADER}\n-,s,m,m\n\n"
    + BODY.replace("\n", "\n\n"),
    "names in a comment": "# x and y in cm\n# id frame x/cm y/cm\n# raw\n"
    + BODY.replace(",", "\t"),
    "names of a tracker": "TRACK_ID, Frame, Position X (um), POSITION_Y\n" + BODY,
    "units after underscores": "particle,time_s,x_um,y_um\n" + BODY,
    "other columns": each_line(lambda line: f',"a, ""b""",{line},'),
    "sorted by id": "y,x,particle,t\n0.2,-4,3,10\n0.1,-4.125,3,0\n2.25,1.5,7,0\n2.5,1.75,7,1e1\n",
    "from savetxt": "# id frame x y\n"
    + "".join(",".join(f"{float(v):.18e}" for v in row.split(",")) + "\n" for row in BODY.split()),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_gives_the_same_points_however_it_was_saved(tool, form):
    run = tool.track(write(tool, "table.txt", TABLES[form]))
    assert run.rows("droplets", "frame", "id", "x", "y") == CLEAN_ROWS
    assert run.frames["time"].tolist() == [0, 10]


@pytest.mark.parametrize("header", ["", "who,when,east,north\n"])
def test_columns_can_be_named_on_the_command_line(tool, header):
    run = tool.track(write(tool, "table.csv", header + BODY), "--columns", HEADER)
    assert run.rows("droplets", "frame", "id", "x", "y") == CLEAN_ROWS


@pytest.mark.parametrize(("dim", "separator"), [(2, " "), (3, ",")])
def test_a_table_without_names_holds_coordinates_to_the_last_bit(tool, dim, separator):
    points = np.random.default_rng(1).normal(size=(6000, dim))
    np.savetxt(tool.folder / "bare.txt", points, fmt="%.17g", delimiter=separator)
    run = tool.track("bare.txt")
    assert np.array_equal(centres(run), points)
    assert "id" not in run.droplets


def test_ids_keep_all_64_bits(tool):
    ids = [-(2**63), 2**53, 2**53 + 1, 2**63 - 1]
    text = "id x y\n" + "".join(f"{id} {at} {at * at}\n" for at, id in enumerate(ids))
    assert tool.track(write(tool, "ids.txt", text)).droplets["id"].tolist() == ids


def test_files_are_frames_in_natural_order_timed_by_their_names(tool):
    names = [write(tool, f"step{step}.txt", f"{step} 0\n0 5\n") for step in (10, 2, 1)]
    run = tool.track(*names)
    assert run.frames["time"].tolist() == [1, 2, 10]
    assert run.droplets["x"][::2].tolist() == [1, 2, 10]
    run = tool.track(*names, "--every", 2, "--dt", 0.5)
    assert run.frames["time"].tolist() == [0.5, 5]
    assert run.droplets["x"][::2].tolist() == [1, 10]


@pytest.mark.parametrize(
    ("shape", "dtype", "order"),
    [((9, 2), "<f8", "C"), ((9, 3), "<f4", "F"), ((4, 9, 3), ">f8", "F")],
)
def test_a_float_array_with_a_last_axis_of_2_or_3_holds_points(tool, shape, dtype, order):
    array = np.random.default_rng(2).random(shape).astype(dtype, order=order)
    run = tool.track(tool.save("points.npy", array))
    frames = array.reshape(-1, *shape[-2:])
    assert len(run.frames["time"]) == len(frames)
    for frame, points in enumerate(frames):
        assert np.array_equal(centres(run, frame), points)
    assert "--as field" in run.stderr
    assert np.array_equal(centres(tool.track("points.npy", "--dim", 2)), frames[0, :, :2])


def test_options_settle_whether_a_narrow_array_is_points_or_a_field(tool):
    values = np.array([[1, 0], [0, 0], [0, 1], [1, 1]])
    floats, integers = tool.save("f.npy", values.astype(float)), tool.save("i.npy", values)
    for words in (floats, "--threshold", 0.5), (floats, "--as", "field"), (integers,):
        assert tool.track(*words, "--periodic", "none").droplets["size"].tolist() == [1, 3]
    for words in ("--as", "points"), ("--box", "0:1,0:1"):
        assert np.array_equal(centres(tool.track(integers, *words)), values)


def boxes(run):
    return run.rows("frames", "x_low", "x_high", "y_low", "y_high", "xy")


def test_each_frame_of_a_dump_has_its_own_box(tool):
    rows = ["2 0.25 1.5", "1 0.5 0.25"]
    text = "ITEM: UNITS\nlj\nITEM: TIME\n0.0\n" + dump(rows, "id xsu ysu")
    text += dump([], "id xsu ysu", 5)
    text += dump(rows, "id xsu ysu", 9, ("xy xz yz pp pp pp", "-1 9 -2", "0 4 0", "0 1 0"))
    run = tool.track(write(tool, "sheared.lammpstrj", text))
    assert boxes(run) == [(0, 10, 0, 10, 0), (0, 10, 0, 10, 0), (1, 9, 0, 4, -2)]
    assert run.rows("frames", "time", "droplets") == [(0, 2), (5, 0), (9, 2)]
    assert centres(run, 0).tolist() == [[5, 2.5], [2.5, 5]]
    assert centres(run, 2).tolist() == [[4.5, 1], [2, 2]]


def test_a_box_with_three_tilts(tool):
    box = "xy xz yz pp pp pp", "-2 9 1", "0 7 -2", "1 5 3"
    run = tool.track(write(tool, "a.dump", dump(["1 0.5 0.25 0.75"], "id xs ys zs", box=box)))
    assert centres(run).tolist() == [[4 + 0.25 - 1.5, 1 + 2.25, 4]]
    assert run.rows("frames", "x_low", "x_high", "y_high", "xz", "yz") == [(0, 8, 4, -2, 3)]


@pytest.mark.parametrize(
    ("flags", "options", "kinds"),
    [
        ("pp ff ss", (), ("periodic", "walled", "open")),
        ("pp pp fm", ("--walls", "yz"), ("periodic", "walled", "walled")),
        ("pp pp pp", ("--periodic", "y"), ("walled", "periodic", "walled")),
        ("", ("--periodic", "xyz"), ("periodic", "periodic", "periodic")),
        ("pp ff ff", ("--box=0:5,0:5,-inf:inf",), ("periodic", "walled", "open")),
    ],
)
def test_boundary_flags_and_options_say_what_each_axis_is(tool, flags, options, kinds):
    text = dump(["1 1 2 3", "2 4 3 2"], box=(flags, "0 10", "0 10", "0 10"))
    run = tool.track(write(tool, "a.dump", text), *options)
    codes = tuple(["open", "walled", "periodic"].index(kind) for kind in kinds)
    assert run.rows("frames", "x_axis", "y_axis", "z_axis") == [codes]


def test_a_channel_may_be_sheared_between_walls(tool):
    box = "xy xz yz pp ff pp", "0 13 3", "0 8 0", "-0.5 0.5 0"
    run = tool.track(write(tool, "a.dump", dump(["1 12 7"], "id x y", box=box)))
    assert boxes(run) == [(0, 10, 0, 8, 0)]
    assert run.rows("links", "sx", "sy") == [(1, 0)]


def test_flat_points_in_3d_prompt_a_hint(tool):
    name = write(tool, "flat.dump", dump(["1 1 2 0", "2 4 3 0", "3 7 7 0"]))
    assert "--dim 2" in tool.track(name).stderr
    assert "--dim 2" not in tool.track(name, "--dim", 2).stderr


def test_the_rows_of_a_field_prompt_a_hint(tool):
    rows = [f"{i} {j} {i * j % 3}\n" for j in range(5) for i in range(6)]
    assert "--text rows" in tool.track(write(tool, "rho.dat", "".join(rows))).stderr
    assert "--text rows" not in tool.track(write(tool, "rho.dat", "".join(rows[1:]))).stderr


def test_text_with_the_shape_of_points_is_no_field_without_a_word(tool):
    run = tool.track(write(tool, "a.txt", "0.5 2.5\n3.5 1.5\n0.5 0.25\n"), "--min-size", 1)
    assert "as a field of shape (3, 2), since --min-size is not for points" in run.stderr


def atom(serial, x, alternate=" ", residue=1, record="ATOM"):
    position = f"{x:8.3f}{-100 - x:8.3f}{-200:8.3f}"
    return f"{record:6}{serial:>5}  CA {alternate}GLY A{residue:4}    {position}  1.00  0.00\n"


def test_a_model_has_each_atom_at_its_first_alternate_location(tool):
    atoms = atom(1, 1) + atom(2, 2, "A") + atom(3, 3, "B", 2) + atom(4, 4, "B") + atom(5, 5, "C", 2)
    atoms += "TER       6\n" + atom(7, 7, record="HETATM", residue=3)
    text = "".join(f"MODEL     {number:4}\n{atoms}ENDMDL\n" for number in (4, 9)) + "END\n"
    run = tool.track(write(tool, "models.pdb", "HEADER    TEST\n" + text))
    assert run.frames["time"].tolist() == [4, 9]
    kept = [(serial, serial, -100 - serial, -200) for serial in (1, 2, 3, 7)]
    assert run.rows("droplets", "id", "x", "y", "z") == kept * 2


def test_atoms_are_numbered_by_place_once_serials_overflow(tool):
    text = atom(99999, 1) + atom("*****", 2) + atom("*****", 3) + "END\n"
    run = tool.track(write(tool, "large.pdb", text * 2))
    assert run.rows("droplets", "id", "x") == [(1, 1), (2, 2), (3, 3)] * 2


def test_info_says_how_points_are_read(tool):
    text = tool.run("info", write(tool, "a.txt", TABLES["names in a comment"])).stdout
    assert "columns x/cm as x, y/cm as y, id, frame as time" in text
    assert "0 to 10" in text
    text = tool.run("info", write(tool, "a.dump", dump(["1 1 2 3"], "id xu yu zu"))).stdout
    assert "LAMMPS" in text
    assert "periodic from 0 to 10" in text


def test_radii_come_from_a_radius_or_a_diameter_in_any_format(tool):
    """With radii 3 and 1, the face between points 4 apart lies 3 from the larger."""
    walled = ("--box", "0:10,0:2", "--dim", 2, "--periodic", "none", "--neighbours", "laguerre")
    for name, text in {
        "a.csv": "x;y;Radius (um)\n2;1;3,0\n6;1;1\n",
        "b.csv": "diameter x y\n6 2 1\n2 6 1\n",
        "c.dump": dump(["2 6 1 2", "1 2 1 6"], "id x y diameter"),
        "d.xyz": "2\nProperties=pos:R:3:radius:R:1\n2 1 0 3\n6 1 0 1\n",
    }.items():
        run = tool.track(write(tool, name, text), *walled)
        assert run.droplets["volume"] == pytest.approx([10, 10]), name


@pytest.mark.parametrize(
    ("text", "rule", "wanted"),
    [
        ("x y\n1 2\n", "laguerre", "needs a column named radius or diameter"),
        ("x y r\n1 2 -3\n", "laguerre", "line 2: column r holds '-3'"),
        ("x y\n1 2\n", "contact", "delaunay would work"),
        ("x y\n1 2\n", "digital", "delaunay would work"),
    ],
)
def test_a_rule_that_points_cannot_have(tool, text, rule, wanted):
    words = (write(tool, "a.txt", text), "--neighbours", rule, "-o", "run.h5")
    assert wanted in tool.refuse("track", *words)
