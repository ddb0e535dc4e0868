"""The outlines of cells, against a run's own volumes and areas and against SciPy."""

import itertools
from collections import Counter

import numpy as np
import pytest
from fields import blobs
from points_support import centres, dump, table, write
from scipy.spatial import ConvexHull, HalfspaceIntersection
from vtk_reading import read_steps


def export(tool, blocks):
    tool.run("export", "run.h5", blocks, "-o", "run.vtkhdf", "--overwrite")
    return read_steps(tool.folder / "run.vtkhdf")[1]


def area_vector(points):
    ways = points - points[0]
    return np.cross(ways[:-1], ways[1:]).sum(axis=0) / 2


def volumes(cells, dim):
    """Signed, so that a face that runs the wrong way shows. Polyhedra must be closed."""
    if dim == 2:
        return np.array([area_vector(cells.points[cell])[2] for cell in cells.cells])
    found = []
    for cell, faces in zip(cells.cells, cells.faces, strict=True):
        edges = Counter(
            pair for face in faces for pair in zip(face, np.roll(face, -1), strict=True)
        )
        assert all(count == 1 and edges[b, a] == 1 for (a, b), count in edges.items())
        assert len(cell) - len(edges) // 2 + len(faces) == 2
        corners = [cells.points[face] - cells.points[cell[0]] for face in faces]
        found.append(sum(area_vector(face) @ face[0] for face in corners) / 3)
    return np.array(found)


def check_volumes(tool, run):
    dim, unit = run.attributes["dim"], run.attributes["spacing"][0]
    solids = "cells" if dim == 2 else "polyhedra"
    steps = export(tool, f"{solids},box")
    for frame, step in enumerate(steps):
        stored = run.droplets["volume"][run.droplets["frame"] == frame] * unit**dim
        cells = step[solids]
        assert cells.arrays["index"].tolist() == np.flatnonzero(stored > 0).tolist() != []
        found = volumes(cells, dim)
        assert found == pytest.approx(stored[stored > 0], rel=1e-6, abs=1e-9 * unit**dim)
        box = step["box"].points
        assert found.sum() == pytest.approx(
            np.prod([(box[1 << k] - box[0])[k] for k in range(dim)])
        )
    return steps


def box_of(dim, length=10):
    return ("--box", ",".join([f"0:{length}"] * dim))


@pytest.mark.parametrize("count", [1, 2, 60])
@pytest.mark.parametrize(("dim", "periodic"), [(2, "none"), (2, "xy"), (3, "y"), (3, "xyz")])
def test_cells_of_points_fill_the_box(tool, dim, periodic, count):
    frames = np.random.default_rng(count).uniform(0, 10, (2, count, dim))
    check_volumes(tool, tool.track(table(tool, *frames), *box_of(dim), "--periodic", periodic))


@pytest.mark.parametrize("jitter", [0, 1e-15, 1e-12, 1e-6])
@pytest.mark.parametrize(("basis", "faces"), [("cubic", 6), ("fcc", 12)])
def test_lattices_whose_planes_meet_in_corners(tool, basis, faces, jitter):
    offsets = [(0, 0, 0), (0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0)][: 1 if faces == 6 else 4]
    sites = [np.add(at, offset) for at in np.ndindex(3, 3, 3) for offset in offsets]
    points = 0.1 * (np.array(sites) + 0.2)
    points += np.random.default_rng(1).uniform(-jitter, jitter, points.shape) * 0.1
    run = tool.track(table(tool, points), *box_of(3, 0.3), "--periodic", "xyz")
    cells = check_volumes(tool, run)[0]["polyhedra"]
    if jitter < 1e-9:
        assert {len(found) for found in cells.faces} == {faces}, basis


def test_faces_have_the_areas_of_the_links(tool):
    points = np.random.default_rng(3).uniform(0, 10, (40, 3))
    run = tool.track(table(tool, points), *box_of(3), "--periodic", "xz")
    faces = export(tool, "cells")[0][None]
    found, stored = Counter(), Counter()
    for face, a, b in zip(
        faces.cells, faces.arrays["index"], faces.arrays["index beyond"], strict=True
    ):
        found[a, b] += np.linalg.norm(area_vector(faces.points[face]))
    for a, b, area in run.rows("links", "a", "b", "area"):
        stored[a, b] += area
        stored[b, a] += area
    assert sum(area for (_, b), area in found.items() if b < 0) == pytest.approx(200)
    assert {pair: area for pair, area in found.items() if pair[1] >= 0} == pytest.approx(stored)


@pytest.mark.parametrize("dim", [2, 3])
def test_open_space_agrees_with_scipy_inside_the_margin(tool, dim):
    run = tool.track(table(tool, 1e4 + np.random.default_rng(dim).standard_normal((50, dim))))
    solids = "cells" if dim == 2 else "polyhedra"
    step = export(tool, f"{solids},box")[0]
    points, (low, high) = centres(run), step["box"].points[[0, -1], :dim]
    margin = np.ptp(points, axis=0).max() / 50 ** (1 / dim)
    assert (low, high) == (
        pytest.approx(points.min(0) - margin),
        pytest.approx(points.max(0) + margin),
    )
    for i, cell in enumerate(step[solids].cells):
        ways = np.delete(points, i, axis=0) - points[i]
        normals = np.vstack([ways, np.eye(dim), -np.eye(dim)])
        offsets = [*(ways**2).sum(1) / 2, *(high - points[i]), *(points[i] - low)]
        planes = np.column_stack([normals, np.negative(offsets)])
        corners = HalfspaceIntersection(planes, np.zeros(dim)).intersections
        ours = step[solids].points[cell, :dim] - points[i]
        assert len(ours) == len(ConvexHull(corners).vertices)
        assert np.linalg.norm(ours[:, None] - corners, axis=2).min(0).max() < 1e-7


@pytest.mark.parametrize("dim", [2, 3])
def test_laguerre_cells_leave_out_hidden_droplets_and_twins(tool, dim):
    random = np.random.default_rng(5)
    rows = np.column_stack([random.uniform(0, 10, (80, dim)), random.uniform(0.1, 2.5, 80)])
    rows[1, :dim] = rows[0, :dim]
    lines = [",".join([*"xyz"[:dim], "radius"]), *(",".join(map(str, row)) for row in rows)]
    name = write(tool, "grains.csv", "\n".join(lines))
    run = tool.track(name, *box_of(dim), "--periodic", "x", "--neighbours", "laguerre")
    assert (run.droplets["volume"] == 0).sum() > 1
    check_volumes(tool, run)


def test_a_tilted_box_holds_its_centres(tool):
    scaled = np.random.default_rng(7).random((30, 3))
    box = ("xy xz yz pp pp pp", "-2 14 4", "0 13 -2", "0 10 3")
    rows = [(i + 1, *at) for i, at in enumerate(scaled)]
    run = tool.track(write(tool, "tilted.dump", dump(rows, "id xs ys zs", box=box)))
    corners = check_volumes(tool, run)[0]["box"].points
    inside = np.linalg.solve((corners[[1, 2, 4]] - corners[0]).T, (centres(run) - corners[0]).T)
    assert inside == pytest.approx(scaled.T)


RULES = [(), ("--neighbours", "laguerre"), ("--neighbours", "contact", "--gap", 2)]
SPACES = [
    ("--periodic", "x", "--voxel", "0.5,1.3,0.8"),
    ("--periodic", "all", "--voxel", "2,1,3", "--shear-offset", 11.3, "--shear-rate", 0.01),
    ("--periodic", "x", "--mask", "mask.npy"),
]


@pytest.mark.parametrize(
    ("dim", "rule", "space"),
    [
        *itertools.product([2, 3], RULES, SPACES),
        *itertools.product([2], [("--neighbours", "digital")], SPACES),
    ],
)
def test_cells_of_fields_are_those_of_the_volume_under_every_rule(tool, dim, rule, space):
    shape = (72, 80) if dim == 2 else (18, 20, 28)
    mask = np.ones(shape, np.uint8)
    mask[..., 4:14, 8:20] = 0
    tool.save("mask.npy", mask)
    name = tool.save("field.npy", np.stack([blobs(shape, seed, 1.5) for seed in (1, 2)]))
    words = ["xyz"[:dim] if word == "all" else word for word in space]
    if "--voxel" in words:
        words[3] = ",".join(words[3].split(",")[:dim])
    check_volumes(tool, tool.track(name, "--dim", dim, "--threshold", 1.5, *rule, *words))
