"""Small hard sets of points, with their links and the measure of each face."""

import itertools

import numpy as np
import pytest
from points_support import axes, centres, dump, table, write


def walled(*sides):
    return (f"--box={','.join(f'-0.5:{side - 0.5}' for side in sides)}",)


def periodic(*sides):
    return "--box", ",".join(f"0:{side}" for side in sides), "--periodic", "xyz"[: len(sides)]


def links(run, frame=0):
    """The measure of each link (a, b, shift...), with points numbered from 1."""
    rows = run.rows("links", "frame", "area", "a", "b", *(f"s{axis}" for axis in axes(run)))
    return {(a + 1, b + 1, *shift): area for at, area, a, b, *shift in rows if at == frame}


def pairs(run, frame=0):
    found = links(run, frame)
    assert not any(any(link[2:]) for link in found)
    return {link[:2]: area for link, area in found.items()}


def about(measures):
    return pytest.approx(measures, abs=5e-5)


@pytest.mark.parametrize(
    ("dim", "box", "count", "measure"),
    [(2, periodic(12, 12), 18, 4), (3, periodic(12, 12, 12), 81, 16)],
)
def test_periodic_lattice_has_no_diagonals(tool, dim, box, count, measure):
    points = list(itertools.product([1, 5, 9], repeat=dim))
    run = tool.track(table(tool, points), *box)
    assert list(links(run).values()) == about([measure] * count)
    assert run.droplets["volume"] == about([4**dim] * len(points))


def test_walled_lattice_has_no_diagonals(tool):
    points = list(itertools.product([1, 5, 9], repeat=2))
    run = tool.track(table(tool, points), *walled(12, 12))
    assert [np.abs(np.subtract(points[a - 1], points[b - 1])).sum() for a, b in pairs(run)] == [
        4
    ] * 12


def rhombus(half_width):
    return [(10 - half_width, 10), (10 + half_width, 10), (10, 7), (10, 13)]


def test_a_swap_is_one_t1(tool):
    run = tool.track(table(tool, rhombus(2), rhombus(4)), *walled(21, 21))
    assert sorted(run.rows("changes", "change", "a", "b")) == [("gained", 2, 3), ("lost", 0, 1)]
    assert run.rows("events", "frame", "kind") == [(1, "t1")]


def test_a_swap_through_four_points_on_a_circle_is_counted_once(tool):
    run = tool.track(table(tool, *map(rhombus, (2, 3, 4))), *walled(21, 21))
    rim = {(1, 3), (1, 4), (2, 3), (2, 4)}
    for frame, diagonal in enumerate([{(1, 2): 1.6667}, {}, {(3, 4): 1.75}]):
        found = pairs(run, frame)
        assert rim <= set(found)
        assert {pair: found[pair] for pair in set(found) - rim} == about(diagonal)
    assert run.rows("changes", "frame", "change", "a", "b") == [
        (1, "lost", 0, 1),
        (2, "gained", 2, 3),
    ]


def test_of_points_that_coincide_once_wrapped_the_first_keeps_the_cell(tool):
    run = tool.track(table(tool, [(2, 3), (7, 4), (5, 8), (12, 3)]), *periodic(10, 10))
    assert run.droplets["twin"].tolist() == [-1, -1, -1, 0]
    assert {end for link in links(run) for end in link[:2]} == {1, 2, 3}
    assert "0 and 3" in run.stderr


DIAGONAL = [(1, 1), (3, 3), (4, 4), (8, 8)]
WALLED_SETS = {
    "nearly equal": ([(2, 3), (2.000000001, 3), (7, 3)], {(1, 2): 10, (2, 3): 10}),
    "collinear": (DIAGONAL, {(1, 2): 7.0711, (2, 3): 11.3137, (3, 4): 9.8995}),
    "two": (DIAGONAL[:2], {(1, 2): 7.0711}),
    "one": (DIAGONAL[:1], {}),
    "coplanar": (
        [(2, 2, 5), (7, 2, 5), (2, 7, 5), (7, 7, 5)],
        {(1, 2): 50, (1, 3): 50, (2, 4): 50, (3, 4): 50},
    ),
    "on the walls": ([(-0.5, 4), (4, 4), (9.5, 4)], {(1, 2): 10, (2, 3): 10}),
}


@pytest.mark.parametrize("name", WALLED_SETS)
def test_degenerate_points_between_walls(tool, name):
    points, expected = WALLED_SETS[name]
    dim = len(points[0])
    run = tool.track(table(tool, points), *walled(*[10] * dim))
    assert pairs(run) == about(expected)
    assert run.droplets["volume"].sum() == pytest.approx(10**dim)


@pytest.mark.parametrize("name", WALLED_SETS)
def test_degenerate_points_in_open_space_have_the_same_links(tool, name):
    points, expected = WALLED_SETS[name]
    run = tool.track(table(tool, points))
    assert [(a + 1, b + 1) for a, b in run.rows("links", "a", "b")] == list(expected)


def test_a_small_periodic_box_has_own_and_repeated_neighbours(tool):
    run = tool.track(table(tool, [(1, 1)], [(1, 1), (4, 3)]), *periodic(8, 6))
    assert links(run, 0) == about({(1, 1, 1, 0): 6, (1, 1, 0, 1): 8})
    assert links(run, 1) == about(
        {
            (1, 2, 0, 0): 4.8074,
            (1, 2, -1, 0): 4.3081,
            (1, 2, 0, -1): 3.3333,
            (1, 2, -1, -1): 2.5612,
            (1, 1, 0, 1): 1.8667,
            (2, 2, 0, 1): 1.8667,
        }
    )


def test_points_beyond_a_periodic_box_are_wrapped_into_it(tool):
    points = [(10, 1), (23, 3), (-0.25, 5), (-1e-17, 7)]
    run = tool.track(table(tool, points), *periodic(10, 10))
    assert run.droplets["x"].tolist() == [0, 3, 9.75, 0]


def test_a_jump_in_frame_numbers_ends_no_track(tool):
    name = write(tool, "gap.csv", "frame,x,y\n0,2,2\n0,5,5\n30,2,2\n30,5,5\n")
    run = tool.track(name, *walled(8, 8))
    assert run.rows("frames", "frame", "time", "links") == [(0, 0, 1), (1, 30, 1)]
    assert run.droplets["track"].tolist() == [0, 1, 0, 1]


def test_an_empty_frame_keeps_its_place_and_ends_tracks(tool):
    texts = "x,y\n2,2\n5,5\n", "x,y\n", "x,y\n2,2\n5,5\n"
    names = [write(tool, f"frame{at}.csv", text) for at, text in enumerate(texts)]
    run = tool.track(*names, *walled(8, 8))
    assert run.rows("frames", "droplets", "links") == [(2, 1), (0, 0), (2, 1)]
    assert run.droplets["track"].tolist() == [0, 1, 2, 3]
    assert ("t1",) not in run.rows("events", "kind")


def test_scaled_columns_and_unsorted_ids(tool):
    rows = ["1 0.25 40 0.25 0.5", "1 0.75 7 0.5 0.5", "1 0.5 19 0.875 0.5"]
    shape = {"names": "type xs id ys zs", "box": ("pp pp pp", "-4 6", "2 10", "-0.5 0.5")}
    text = dump(rows, **shape) + dump(rows[::-1], step=100, **shape)
    run = tool.track(write(tool, "scaled.dump", text))
    atoms = [(7, 3.5, 6, 0), (19, 1, 9, 0), (40, -1.5, 4, 0)]
    assert run.rows("droplets", "id", "x", "y", "z") == atoms * 2
    assert run.rows("frames", "time", "lost", "gained") == [(0, 0, 0), (100, 0, 0)]
    assert len(run.events["kind"]) == 0


def test_a_tilted_box_is_read_as_its_cell_vectors(tool):
    box = "xy xz yz pp pp pp", "0 13 3", "0 8 0", "-0.5 0.5 0"
    name = write(tool, "tilted.dump", dump(["1 0.5 0.5 0.5"], "id xs ys zs", box=box))
    run = tool.track(name, "--dim", 2)
    assert centres(run).tolist() == [[6.5, 4]]
    assert run.droplets["volume"] == about([80])
    # The Voronoi cell of the lattice with vectors (10, 0) and (3, 8).
    faces = {(1, 1, 1, 0): 43 / 8, (1, 1, 0, 1): 73**0.5 * 7 / 8, (1, 1, 1, -1): 113**0.5 * 3 / 8}
    assert links(run) == about(faces)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("wrapping", ["none", "x", "xy"])
def test_cells_fill_the_box(tool, dim, wrapping):
    low, sides = np.array([-3, 2, 0.5])[:dim], np.array([7, 5, 3])[:dim]
    points = low + sides * np.random.default_rng(dim).random((500, dim))
    box = ",".join(f"{start}:{start + side}" for start, side in zip(low, sides, strict=True))
    run = tool.track(tool.save("p.npy", points), "--box", box, "--periodic", wrapping)
    assert run.droplets["volume"].sum() == pytest.approx(sides.prod(), rel=1e-11)
    assert run.droplets["neighbours"].sum() == 2 * run.frames["links"][0]


@pytest.mark.parametrize(("columns", "warns"), [("id,frame,x,y", False), ("other,frame,x,y", True)])
def test_lost_tracks_bring_advice_only_without_ids(tool, columns, warns):
    name = write(tool, "leaving.csv", "1,0,1,1\n2,0,3,3\n3,0,1,4\n1,1,1,1\n2,1,3,3\n")
    run = tool.track(name, "--columns", columns)
    assert run.frames["droplets"].tolist() == [3, 2]
    assert ("--max-move" in run.stderr) == warns
