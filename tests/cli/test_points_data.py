"""Real trajectories, against the links that CGAL finds."""

import numpy as np
import pytest
from points_support import id_pairs, read_csv

GLASSES = {
    "2ddump.s.atom": ("--dim", 2),
    "2ddump.u.atom": (),
    "2d_triclinic.atom": (),
    "3dkaljdump.s.atom": (),
    "3dkaljdump.u.atom": (),
}


def assert_frames(run, rows, **columns):
    """Compares columns of the frames table with those of expected.csv, where empty is 0."""
    for ours, theirs in columns.items():
        assert run.frames[ours].tolist() == [int(row[theirs] or 0) for row in rows], ours


@pytest.mark.parametrize("name", GLASSES)
def test_glass_has_the_links_and_changes_of_cgal(tool, data, name):
    run = tool.track(data / "glass" / name, *GLASSES[name])
    rows = [row for row in read_csv(data / "glass/expected.csv") if row["file"] == name]
    assert_frames(
        run, rows, time="timestep", droplets="atoms", links="links", lost="lost", gained="gained"
    )
    simplices = run.frames["links"] - run.frames["droplets"]  # Euler's relation on a torus
    assert simplices.tolist() == [int(row["simplices"]) for row in rows]
    for frame, row in enumerate(rows):
        neighbours = run.droplets["neighbours"][run.droplets["frame"] == frame]
        assert neighbours.min() == int(row["min_neighbours"])
        assert neighbours.max() == int(row["max_neighbours"])
    if len(rows) == 1:
        assert np.bincount(run.droplets["neighbours"])[5:].tolist() == [2311, 3570, 2311]
        return
    kinds = [kind for frame, kind in run.rows("changes", "frame", "change") if frame == 1]
    changes = read_csv(data / "glass" / f"{name.split('.')[0]}_changes_0_1.csv")
    assert sorted(zip(kinds, id_pairs(run, "changes", 1), strict=True)) == sorted(
        (row["change"], (int(row["id_a"]), int(row["id_b"]))) for row in changes
    )


@pytest.mark.parametrize(
    ("stem", "dim", "side"), [("2ddump", 2, 28.8675), ("3dkaljdump", 3, 9.41036)]
)
def test_wrapped_and_unwrapped_glass_have_the_same_links_and_fill_the_box(
    tool, data, stem, dim, side
):
    wrapped = tool.track(data / f"glass/{stem}.s.atom", "--dim", dim)
    unwrapped = tool.track(data / f"glass/{stem}.u.atom")
    assert wrapped.rows("links", "frame", "a", "b") == unwrapped.rows("links", "frame", "a", "b")
    totals = np.bincount(wrapped.droplets["frame"], wrapped.droplets["volume"])
    assert totals == pytest.approx([side**dim] * 10, rel=1e-10)


def test_crowd_has_the_links_of_cgal_as_people_leave(tool, data):
    run = tool.track(data / "pedestrians/040_c_56_h-.txt", "--dim", 2)
    rows = read_csv(data / "pedestrians/expected.csv")
    assert_frames(run, rows, time="frame", droplets="people", links="links")
    assert_frames(run, rows, lost="lost_both_present", gained="gained_both_present")
    links = [set(id_pairs(run, "links", frame)) for frame in range(len(rows))]
    for past, now, row in zip(links[:-1], links[1:], rows[1:], strict=True):
        assert (len(past - now), len(now - past)) == (int(row["lost"]), int(row["gained"]))
    assert len(np.unique(run.droplets["track"])) == 75
    # By Euler's relation, the hull and the people fix the number of triangles.
    people = run.frames["droplets"]
    hull = np.bincount(run.droplets["frame"], run.droplets["touches"] != 0) * (people > 2)
    assert hull.tolist() == [int(row["hull_points"]) for row in rows]
    triangles = (2 * people - 2 - hull) * (people > 2)
    assert triangles.tolist() == [int(row["triangles"]) for row in rows]


@pytest.mark.parametrize(
    ("name", "records"),
    [("1BK2.pdb", "ATOM+HETATM"), ("3GQP.pdb", "ATOM+HETATM"), ("1L2Y_first5.pdb", "ATOM")],
)
def test_protein_has_the_links_and_changes_of_cgal(tool, data, name, records):
    run = tool.track(data / "pdb" / name)
    rows = read_csv(data / "pdb/expected.csv")
    rows = [row for row in rows if (row["file"], row["records"]) == (name, records)]
    assert_frames(run, rows, droplets="atoms", links="links", lost="lost", gained="gained")
    if len(rows) > 1:
        assert_frames(run, rows, time="model")
