"""The command surface, and particles as a field."""

import csv
import io
import json

import h5py
import numpy as np
import pytest
from scipy import ndimage

PLY_TYPES = {"float": "<f4", "int": "<i4"}


def read_ply(path):
    """The vertices as records, and the faces or edges."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    counts, properties = [], []
    for words in (line.split() for line in header.decode().splitlines()):
        if words[0] == "element":
            counts.append(int(words[2]))
        elif words[0] == "property" and len(counts) == 1:
            properties.append((words[2], PLY_TYPES[words[1]]))
    vertices = np.frombuffer(body, properties, counts[0])
    face = (
        [("corners", "u1"), ("at", "<i4", 3)] if b"element face" in header else [("at", "<i4", 2)]
    )
    faces = np.frombuffer(body[vertices.nbytes :], face)
    assert len(faces) == counts[1]
    return vertices, faces["at"]


def places(vertices, prefix=""):
    return np.stack([vertices[prefix + axis] for axis in "xyz"], 1)


def assert_closed(faces):
    forth = faces.astype(np.int64) << 32 | np.roll(faces, 1, 1)
    back = np.roll(faces, 1, 1).astype(np.int64) << 32 | faces
    assert len(np.unique(forth)) == forth.size
    assert np.array_equal(np.sort(forth, None), np.sort(back, None))


def surface(tool, *words, output="mesh.ply", ranks=1):
    """Returns the table of droplets."""
    options = ("-o", output, "--overwrite", "--device", tool.device)
    rows = csv.DictReader(io.StringIO(tool.run("surface", *options, *words, ranks=ranks).stdout))
    table = list(rows)
    return {name: np.array([float(row[name]) for row in table]) for name in rows.fieldnames}


def lumps(*shape):
    noise = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=shape), 1.2, mode="wrap")
    return (noise / noise.std()).astype(np.float32)


def atom(name, residue, x, element="", record="ATOM"):
    return (
        f"{record:6}{1:5} {name:4} {residue:>3} A{1:4}    {x:8.3f}{0:8.3f}{0:8.3f}{element:>24}\n"
    )


def test_a_ball_has_its_area_and_volume_in_the_units_of_the_file(tool):
    z, y, x = np.mgrid[:32, :60, :60]
    radius = np.sqrt((x - 29.6) ** 2 + (y - 30.2) ** 2 + (2 * z - 31) ** 2)
    name = tool.save("ball.npy", np.tanh((radius - 25) / 4))
    options = (name, "--dim", 3, "--threshold", 0, "--below", "--voxel", "0.1,0.1,0.2")
    table = surface(tool, *options, "--periodic", "none")
    assert table["area"] == pytest.approx(4 * np.pi * 2.5**2, rel=0.005)
    assert table["volume"] == pytest.approx(4 / 3 * np.pi * 2.5**3, rel=0.005)
    assert table["sphericity"] == pytest.approx(1, abs=0.001)
    vertices, faces = read_ply(tool.folder / "mesh.ply")
    assert_closed(faces)
    assert np.allclose(
        places(vertices, "n"), (places(vertices) - [2.96, 3.02, 3.1]) / 2.5, atol=0.05
    )
    on_lattice = surface(tool, *options, "--periodic", "none", "--lattice")
    assert on_lattice["area"] == pytest.approx(100 * table["area"])


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("words", [(), ("--threshold", 0), ("--phase", 255), ("--labels",)])
def test_a_segmented_ball_has_the_area_of_a_smooth_one(tool, dim, words):
    """It lies across the seams, within a thin film and then another droplet."""
    ways = (np.indices((70,) * dim).T - [63.6, 0.2, 30.3][:dim] + 35) % 70 - 35
    radius = np.linalg.norm(ways, axis=-1)
    image = np.uint8(255) * (radius < 25)
    image[(radius > 27) & (radius < 30)] = 7 if "--labels" in words else 255
    words = (tool.save("a.npy", image), "--dim", dim, "--periodic", "xyz"[:dim], *words)
    outer, inner, roundness = list(surface(tool, *words).values())[-3:]
    ball = outer.argmin()
    area = 4 * np.pi * 25**2 if dim == 3 else 2 * np.pi * 25
    assert outer[ball] == pytest.approx(area, rel=0.005)
    assert inner[ball] == pytest.approx(area * 25 / dim, rel=0.005)
    assert roundness[ball] == pytest.approx(1, abs=0.01)
    vertices = read_ply(tool.folder / "mesh.ply")[0]
    own = vertices[vertices["droplet"] == ball]
    outward = (places(own) - places(own).mean(0)) / 25
    assert (places(own, "n") * outward).sum(1).min() > 0.9
    assert list(surface(tool, *words, "--mesh-areas").values())[-3][ball] > 1.04 * area


def test_a_binary_field_and_its_labels_have_the_same_normals_and_areas(tool):
    image = np.random.default_rng(3).random((12, 20, 140)) < 0.09
    labels = ndimage.label(image, np.ones((3, 3, 3)))[0]
    binary = surface(tool, tool.save("a.npy", image), "--walls", "xyz", output="a.ply")
    labelled = surface(tool, tool.save("b.npy", labels), "--walls", "xyz", "--labels")
    assert np.array_equal(binary["area"], labelled["area"])
    assert np.array_equal(*(read_ply(tool.folder / name)[0] for name in ("a.ply", "mesh.ply")))


def test_a_slanted_face_between_droplets_has_no_steps_in_its_area(tool):
    ways = np.indices((60, 70, 80)).T - [30.2, 35.1, 39.7]
    radii = [np.linalg.norm(ways - sign * np.array([4, 8, 8]), axis=-1) for sign in (1, -1)]
    depth = 16.5 - np.minimum(*radii)
    labels = (depth > 0.5) * (1 + (radii[0] < radii[1]))
    table = surface(tool, tool.save("a.npy", labels), "--walls", "xyz", "--labels")
    cut_ball = 2 * np.pi * 16 * (16 + 12) + np.pi * (16**2 - 12**2)
    assert table["area"] == pytest.approx([cut_ball] * 2, rel=0.01)

    words = (tool.save("b.npy", depth), "--walls", "xyz", "--threshold", 0.5)
    whole = surface(tool, *words)["area"].sum()
    smooth, stepped = (
        surface(tool, *words, "--separate", 12, *more)["area"].sum() - whole
        for more in ((), ("--mesh-areas",))
    )
    assert 2 * np.pi * (16**2 - 12**2) < smooth < 0.97 * stepped


@pytest.mark.parametrize(("threshold", "shells"), [(1, 2), (0.999, 1)])
def test_a_tie_leaves_closed_shells_also_where_equal_corners_are_merged(tool, threshold, shells):
    field = np.zeros((3, 3, 5))
    field[1, 1, 1:4] = 2, 1, 2
    surface(
        tool, tool.save("a.npy", field), "--walls", "xyz", "--threshold", threshold, output="a.STL"
    )
    corners = np.frombuffer((tool.folder / "a.STL").read_bytes()[84:], "(4,3)<f4,<u2")["f0"][:, 1:]
    distinct, faces = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    assert_closed(faces.reshape(-1, 3))
    assert len(distinct) - len(corners) / 2 == 2 * shells


@pytest.mark.parametrize("dim", [2, 3])
def test_all_formats_hold_one_mesh_on_any_number_of_ranks(tool, dim):
    options = (
        tool.save("a.npy", lumps(9, 20, 70)),
        "--dim",
        dim,
        "--threshold",
        0.6,
        "--periodic",
        "xyz"[:dim],
    )
    for ending in ("ply", "obj", "vtkhdf", "stl")[: dim + 1]:
        one = surface(tool, *options, output=f"1.{ending}")
        many = surface(tool, *options, output=f"3.{ending}", ranks=3)
        assert all(np.array_equal(one[name], many[name]) for name in one)
        files = [(tool.folder / f"{ranks}.{ending}").read_bytes() for ranks in (1, 3)]
        assert ending == "vtkhdf" or files[0] == files[1]
    vertices, faces = read_ply(tool.folder / "1.ply")

    lines = [
        line.replace("//", " ").split() for line in (tool.folder / "3.obj").read_text().splitlines()
    ]
    assert np.array_equal(np.float32([w[1:] for w in lines if w[0] == "v"]), places(vertices))
    assert np.array_equal(np.int32([w[1 :: dim - 1] for w in lines if w[0] in "fl"]) - 1, faces)
    with h5py.File(tool.folder / "3.vtkhdf") as file:
        mesh = file["VTKHDF"]
        assert np.array_equal(mesh["Points"], places(vertices))
        assert np.array_equal(mesh["PointData/Normals"], places(vertices, "n"))
        assert np.array_equal(mesh["PointData/droplet"], vertices["droplet"])
        assert np.array_equal(
            mesh["Polygons" if dim == 3 else "Lines"]["Connectivity"], faces.ravel()
        )
    if dim == 3:
        assert_closed(faces)
        triangles = np.frombuffer(files[1][84:], "(4,3)<f4,<u2")["f0"]
        assert np.array_equal(triangles[:, 1:], places(vertices)[faces])
        edges = np.diff(triangles[:, 1:].astype(float), axis=1)
        normals = np.cross(edges[:, 0], edges[:, 1])
        assert np.allclose(
            triangles[:, 0], normals / np.linalg.norm(normals, axis=1)[:, None], atol=1e-3
        )


@pytest.mark.parametrize(
    "options",
    [
        ("--periodic", "xy", "--shear-rate", 0.1, "--dt", 2, "--min-size", 3),
        ("--periodic", "none", "--crop", "3:50,:", "--mask", "mask.npy", "--connectivity", "face"),
        ("--walls", "xy", "--separate", 1.5, "--threshold", 0),
    ],
)
def test_droplets_are_those_of_track(tool, options):
    tool.save("mask.npy", np.random.default_rng(2).random((40, 70)) < 0.9)
    words = (tool.save("a.npy", lumps(3, 40, 70)), "--dim", 2, *options)
    tracked = tool.track(*words).droplets
    table = surface(tool, *words, "--frame", 2, "--lattice")
    assert len(table["index"]) > 3
    for name in ("index", "size", "x", "y"):
        assert np.array_equal(table[name], tracked[name][tracked["frame"] == 2])


def test_atoms_have_the_radii_of_their_elements(tool):
    atoms = [
        (atom(" CA ", "ALA", 0), 1.7),
        (atom("CA", "ALA", 10), 1.7),
        (atom("CA", "CA", 20, record="HETATM"), 2.31),
        (atom("HG21", "THR", 30), 1.2),
        (atom("1HB ", "ALA", 40), 1.2),
        (atom("SE", "MSE", 50, record="HETATM"), 1.9),
        (atom(" X1 ", "UNK", 60, "zn"), 1.39),
        (atom(" O  ", "HOH", 70, "O"), 1.52),
    ]
    name = tool.save("a.pdb", "".join(line for line, _ in atoms).replace("\n", "\r\n").encode())
    table = surface(tool, name, "--resolution", 0.15)
    found = np.sqrt(table["area"] / 4 / np.pi)[np.argsort(table["x"])]
    assert found == pytest.approx([radius for _, radius in atoms], rel=0.005)
    assert len(surface(tool, name, "--no-water")["x"]) == len(atoms) - 1

    pair = tool.save("b.pdb", (atom(" C", "ALA", 0) + atom(" C", "ALA", 4.2)).encode())
    assert [len(surface(tool, pair, "--smoothness", s)["x"]) for s in (1, 2)] == [2, 1]


@pytest.mark.parametrize("name", ["1BK2.pdb", "1L2Y_first5.pdb", "3GQP.pdb"])
def test_a_protein_is_closed_round_its_atoms_on_any_number_of_ranks(tool, data, name):
    path = data / "pdb" / name
    surface(tool, path)
    surface(tool, path, output="3.ply", ranks=3)
    assert (tool.folder / "mesh.ply").read_bytes() == (tool.folder / "3.ply").read_bytes()
    vertices, faces = read_ply(tool.folder / "mesh.ply")
    assert_closed(faces)

    lines = [
        line
        for line in path.read_text().split("ENDMDL")[0].splitlines()
        if line.startswith(("ATOM", "HETATM"))
    ]
    centres = np.array([[line[at : at + 8] for at in (30, 38, 46)] for line in lines], float)
    known = {"C": 1.7, "N": 1.55, "O": 1.52, "S": 1.8, "H": 1.2, "FE": 2}
    radii = np.array([known[line[76:78].strip()] for line in lines])
    sample = places(vertices)[:: len(vertices) // 300]
    squared = ((sample[:, None] - centres) ** 2).sum(2)
    levels = np.exp(2.3 * (1 - squared / radii**2)).sum(1)
    assert levels == pytest.approx(1, abs=0.4)
    assert np.median(levels) == pytest.approx(1, abs=0.08)


def dump(frames, types):
    """A periodic LAMMPS dump whose box grows."""
    text = ""
    for step, fractions in enumerate(frames):
        text += f"ITEM: TIMESTEP\n{100 * step}\nITEM: NUMBER OF ATOMS\n{len(types)}\n"
        text += (
            "ITEM: BOX BOUNDS pp pp pp\n"
            + f"-4 {16 + step}\n" * 3
            + "ITEM: ATOMS id type mass xs ys zs\n"
        )
        for row, (kind, (x, y, z)) in enumerate(zip(types, fractions, strict=True)):
            text += f"{row + 1} {kind} 8 {x} {y} {z}\n"
    return text.encode()


@pytest.mark.parametrize(
    "kernel", [("--kernel", "linear"), ("--precision", "double"), ("--sigma", 0.7)]
)
def test_particles_of_one_type_are_tracked_as_droplets(tool, kernel):
    solvent = np.mgrid[:24, :24, :24].reshape(3, -1).T / 24
    centres = np.array([[0, 0, 0], [0.5, 0.5, 0.5]])
    inside = np.linalg.norm((solvent[:, None] - centres + 0.5) % 1 - 0.5, axis=2).min(1) < 0.2
    name = tool.save("a.atom", dump([solvent, solvent + np.array([0.1, 0, 0])], 1 + inside))
    words = (name, "--grid", 1, "--types", 2, *kernel)
    run = tool.track(*words, "--threshold", 0.8)
    assert run.frames["time"].tolist() == [0, 100]
    assert run.droplets["track"].tolist() == [0, 1, 0, 1]
    assert run.settings["periodic"] == b"xyz"
    assert run.droplets["x"] == pytest.approx([19.5, 9.5, 1.5, 11.5], abs=0.01)
    run.assert_identical(tool.track(*words, "--threshold", 0.8, ranks=3, output="3.h5"))
    table = surface(tool, *words, "--by-mass", "--threshold", 8 * 0.8)
    assert np.array_equal(table["size"], run.droplets["size"][:2])


def test_a_frame_has_the_units_of_its_own_box(tool):
    frames = [np.array([[0.25, 0.5, 0.5]])] * 6
    words = (tool.save("a.atom", dump(frames, [1])), "--grid", 0.25, "--sigma", 2)
    words += ("--threshold", np.exp(-1) / (8 * np.pi) ** 1.5, "--crop", "2:70,:,:")
    for frame in (0, 5):
        table = surface(tool, *words, "--frame", frame)
        assert table["x"] == pytest.approx(-4 + (20 + frame) / 4, abs=0.02)
        assert table["area"] == pytest.approx(32 * np.pi, rel=0.005)


@pytest.mark.parametrize("plane", ["xy", "xz", "yz"])
def test_a_tilted_box_shears_the_seams_of_the_grid(tool, plane):
    """One ball lies across the seam, while the tilt grows from zero and then flips."""
    flow, gradient = ("xyz".index(axis) for axis in plane)
    centres = np.array([[4.0, 4, 4], [10, 10, 10]])
    centres[0, gradient] = 0.2
    text, tilts = "", [0, 3.25, 6.5, -6]
    for step, tilt in enumerate(tilts):
        text += f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n2\n"
        text += "ITEM: BOX BOUNDS xy xz yz pp pp pp\n"
        for axis, name in enumerate(("xy", "xz", "yz")):
            lean = tilt * (axis == flow)
            text += f"{min(lean, 0)} {16 + max(lean, 0)} {tilt * (name == plane)}\n"
        image = centres.copy()
        image[0, [flow, gradient]] += tilt, 16
        text += "ITEM: ATOMS id x y z\n" + "".join(
            f"{row + 1} {x} {y} {z}\n" for row, (x, y, z) in enumerate(image)
        )
    words = (tool.save("a.atom", text.encode()), "--grid", 0.25, "--sigma", 1.5)
    words += ("--threshold", np.exp(-1) / (4.5 * np.pi) ** 1.5)
    run = tool.track(*words)
    assert run.frames[plane].tolist() == [4 * tilt for tilt in tilts]
    assert len(set(run.droplets["track"])) == len(set(run.droplets["size"])) == 2
    run.assert_identical(tool.track(*words, ranks=3, output="3.h5"))
    table = surface(tool, *words, "--frame", 2)
    assert table["area"] == pytest.approx(18 * np.pi, rel=0.01)
    assert np.allclose(np.stack([table[axis] for axis in "xyz"], 1), centres, atol=0.03)
    assert_closed(read_ply(tool.folder / "mesh.ply")[1])
    assert "tilt of the box" in tool.refuse("surface", *words, "--shear-offset", 1, "-o", "a.ply")


def test_files_of_points_in_open_space_share_one_grid(tool):
    names = [tool.save(f"p{k}.csv", f"X;Y;Mass\n{5 * k};0;2\n".encode()) for k in (1, 2)]
    words = (*names, "--grid", 0.1, "--sigma", 0.5, "--by-mass", "--threshold", 2 / np.pi)
    table = surface(tool, *words, "--frame", 1)
    assert table["x"] == pytest.approx(10)
    assert table["area"] == pytest.approx(np.pi * 0.5 * np.log(2), rel=0.01)
    assert "2 frames of 91 x 41 sites" in tool.run("info", *words).stdout


def test_bad_input_is_refused_and_nothing_is_lost(tool):
    pdb = tool.save("a.pdb", (atom(" C", "ALA", 0) + atom(" C", "ALA", 90)).encode())
    flat = (tool.save("a.npy", lumps(8, 8)), "--periodic", "none")
    points = tool.save("p.csv", b"x,y,z\n0,0,0\n\n900,900,900\n")
    tool.save("b.pdb", (atom(" C", "ALA", 0) + atom(" Q", "ALA", 1)).encode())
    tool.save("old.ply", b"kept")
    before = set(tool.folder.iterdir())
    for words, message in [
        ((pdb, "-o", "old.ply"), "exists; give --overwrite"),
        ((pdb, "--table", "old.ply"), "exists; give --overwrite"),
        ((pdb, "--table", pdb, "--overwrite"), "also an input"),
        ((pdb, "--table", "./new.ply"), "same file"),
        ((pdb, "-o", "new.vtp"), ".ply, .obj, .stl or .vtkhdf"),
        ((pdb, "--resolution", 0.04), "choose a spacing of at least"),
        ((pdb, "--smoothness", 50), "from 0.1 to 10"),
        ((pdb, "--frame", 1), "--frame"),
        (("b.pdb",), "line 2: the element of the atom 'Q' is unknown"),
        ((*flat, "-o", "new.stl"), "only triangles"),
        ((points,), "--grid"),
        ((points, "--grid", 0.02), "needs 3.65e+05 GB"),
        ((points, "--grid", 1e-9), "GB"),
        ((points, "--grid", 1, "--box", "0:9,0:9,0:9"), "line 4"),
        ((points, "--grid", 100, "--by-mass"), "column named mass"),
        ((points, "--grid", 100, "--kernel", "atoms"), "radius"),
    ]:
        output = () if "-o" in words else ("-o", "new.ply")
        assert message in tool.refuse("surface", *words, *output)
    assert "line 4" in tool.refuse(
        "surface", points, "--grid", 1, "--box", "0:9,0:9,0:9", "-o", "new.ply", ranks=2
    )
    assert set(tool.folder.iterdir()) == before
    assert (tool.folder / "old.ply").read_bytes() == b"kept"


def test_an_empty_frame_gives_an_empty_mesh_and_table(tool):
    name = tool.save("a.npy", np.zeros((2, 4, 4)))
    for output in ("a.ply", "a.vtkhdf"):
        surface_words = (
            name,
            "--walls",
            "xyz",
            "--threshold",
            1,
            "--table",
            "t.csv",
            "--overwrite",
        )
        assert "empty" in tool.run("surface", *surface_words, "-o", output, ranks=3).stderr
    assert len(read_ply(tool.folder / "a.ply")[0]) == 0
    assert (tool.folder / "t.csv").read_text() == "index,size,x,y,z,area,volume,sphericity\n"


@pytest.mark.parametrize(
    ("words", "kernel"),
    [
        (("surface", "--size", "64x64x64", "--spacing", 16), "faces"),
        (("atoms", "--points", 500), "vertices"),
        (("grid", "--points", 5000), "scatter"),
    ],
)
def test_bench_times_each_kernel(tool, words, kernel):
    done = tool.run("bench", *words, "--json", "--device", tool.device, ranks=2)
    assert json.loads(done.stdout)["stages"][kernel] > 0
