"""The triangulate command, against CGAL's counts, Qhull and the rules of a valid mesh."""

import csv
import io
import itertools
import json

import numpy as np
import pytest
from points_support import centres, read_csv
from scipy.spatial import Delaunay


def triangulate(tool, *words, ranks=1):
    """The header, the rows and the messages."""
    done = tool.run("triangulate", "--device", tool.device, *words, ranks=ranks)
    header, *rows = csv.reader(io.StringIO(done.stdout))
    return header, np.array(rows, dtype=int).reshape(-1, len(header)), done.stderr


def expected(folder):
    return read_csv(folder / "expected.csv")


def faces(simplices, corners):
    """Each set of so many corners of a simplex, and how many simplices have it."""
    picks = list(itertools.combinations(range(simplices.shape[1]), corners))
    subsets = np.sort(simplices, axis=1)[:, picks].reshape(-1, corners)
    return np.unique(subsets, axis=0, return_counts=True)


def hull_points(simplices):
    facets, uses = faces(simplices, simplices.shape[1] - 1)
    return len(np.unique(facets[uses == 1]))


def as_set(simplices):
    return {tuple(row) for row in np.sort(simplices, axis=1).tolist()}


def test_hard_planar_sets_have_the_counts_of_cgal(tool, data):
    for row in expected(data / "delaunator"):
        points = json.loads((data / "delaunator" / row["file"]).read_text())
        (tool.folder / "set.csv").write_text("".join(f"{x!r},{y!r}\n" for x, y in points))
        header, triangles, _ = triangulate(tool, "set.csv")
        assert header == ["a", "b", "c"]
        found = len(np.unique(triangles)), len(triangles), len(faces(triangles, 2)[0])
        names = "distinct_points", "triangles", "edges", "hull_points"
        assert (*found, hull_points(triangles)) == tuple(int(row[name]) for name in names), row


def test_proteins_have_the_counts_of_cgal(tool, data):
    for row in expected(data / "pdb"):
        lines = (data / "pdb" / row["file"]).read_text().splitlines(keepends=True)
        if row["records"] == "ATOM":
            lines = [line for line in lines if not line.startswith("HETATM")]
        if row["records"].endswith("without HOH"):
            lines = [line for line in lines if line[17:20] != "HOH"]
        (tool.folder / "protein.pdb").write_text("".join(lines))
        header, tetrahedra, _ = triangulate(tool, "protein.pdb", "--frame", int(row["model"]) - 1)
        assert header == ["a", "b", "c", "d"]
        found = len(np.unique(tetrahedra)), len(tetrahedra), len(faces(tetrahedra, 2)[0])
        names = "atoms", "tetrahedra", "links", "hull_points"
        assert (*found, hull_points(tetrahedra)) == tuple(int(row[name]) for name in names), row


@pytest.mark.parametrize("name", ["2ddump.u.atom", "2d_triclinic.atom", "3dkaljdump.u.atom"])
def test_tiled_glass_has_the_simplices_of_cgal(tool, data, name):
    run = tool.track(data / "glass" / name)
    dim, box = run.attributes["dim"], {column: last for column, (*_, last) in run.frames.items()}
    cell = np.diag([box[f"{axis}_high"] - box[f"{axis}_low"] for axis in "xyz"[:dim]])
    cell[1, 0] = box["xy"]
    shifts = np.array(list(itertools.product((0, -1, 1), repeat=dim))) @ cell
    points = centres(run, box["frame"])
    tiled = tool.save("tiled.npy", (shifts[:, None] + points).reshape(-1, dim))
    _, simplices, _ = triangulate(tool, tiled)
    row = [row for row in expected(data / "glass") if row["file"] == name][-1]
    # Each simplex of the periodic mesh meets the middle copy once with each of its corners.
    assert (simplices < len(points)).sum() == (dim + 1) * int(row["simplices"])


@pytest.mark.parametrize("frame", [0, 750, 1500, 1650])
def test_a_frame_of_a_crowd_has_the_triangles_of_cgal(tool, data, frame):
    row = expected(data / "pedestrians")[frame]
    path = data / "pedestrians/040_c_56_h-.txt"
    _, triangles, _ = triangulate(tool, path, "--dim", 2, "--frame", frame)
    assert len(triangles) == int(row["triangles"])
    assert hull_points(triangles) == int(row["hull_points"])


@pytest.mark.parametrize("dim", [2, 3])
def test_random_points_give_the_simplices_of_qhull_with_their_adjacency(tool, dim):
    points = np.random.default_rng(dim).random((3000, dim))
    header, rows, _ = triangulate(tool, tool.save("points.npy", points), "--adjacency")
    corners = list("abcd"[: dim + 1])
    assert header == corners + [f"opposite_{corner}" for corner in corners]
    simplices, opposite = np.hsplit(rows, 2)
    reference = Delaunay(points)
    assert as_set(simplices) == as_set(reference.simplices)
    assert (opposite < 0).sum() == len(reference.convex_hull)
    for simplex, corner in np.argwhere(opposite >= 0):
        left_out = set(simplices[simplex]) - set(simplices[opposite[simplex, corner]])
        assert left_out == {simplices[simplex, corner]}


@pytest.mark.parametrize("dim", [2, 3])
def test_a_grid_is_filled_by_simplices_of_which_none_is_flat(tool, dim):
    points = np.array(list(itertools.product(range(5), repeat=dim)))
    _, simplices, _ = triangulate(tool, tool.save("grid.npy", points))
    measures = np.linalg.det(points[simplices[:, 1:]] - points[simplices[:, :1]]).round()
    assert measures.min() >= 1
    assert measures.sum() == 4**dim * (2 if dim == 2 else 6)
    assert faces(simplices, dim)[1].max() == 2


def test_equal_points_are_merged_and_reported(tool):
    (tool.folder / "twice.txt").write_text("0 0\n1 0\n0 0\n0 1\n1 0\n")
    _, triangles, messages = triangulate(tool, "twice.txt")
    assert triangles.tolist() == [[0, 1, 3]]
    assert "merged 2 points" in messages
    assert "row 2 into 0, row 4 into 1" in messages


def test_flat_points_give_no_tetrahedron_until_z_is_dropped(tool):
    (tool.folder / "flat.csv").write_text("x,y,z\n0,0,5\n4,0,5\n0,4,5\n1,1,5\n")
    _, tetrahedra, messages = triangulate(tool, "flat.csv")
    assert len(tetrahedra) == 0
    assert "--dim 2" in messages
    _, triangles, _ = triangulate(tool, "flat.csv", "--dim", 2)
    assert as_set(triangles) == {(0, 1, 3), (0, 2, 3), (1, 2, 3)}


def test_under_mpirun_the_mesh_is_printed_once(tool):
    (tool.folder / "three.txt").write_text("0 0\n1 0\n0 1\n")
    assert triangulate(tool, "three.txt", ranks=2)[1].tolist() == [[0, 1, 2]]


def test_bad_input_is_refused(tool):
    (tool.folder / "nan.csv").write_text("x,y\n0,0\n\n1,nan\n0,1\n")
    message = tool.refuse("triangulate", "nan.csv")
    assert "nan.csv" in message
    assert "line 4" in message
    assert "from 0 to 0" in tool.refuse("triangulate", "nan.csv", "--frame", 1)
    assert "no z" in tool.refuse("triangulate", "nan.csv", "--dim", 3)
    assert "(4, 5)" in tool.refuse("triangulate", tool.save("wide.npy", np.zeros((4, 5))))
