"""A real sheared emulsion, against the answers that come with it."""

import csv
from collections import Counter

import numpy as np
import pytest
from fields import facts

GEOMETRY = ("--below", "--periodic", "x", "--walls", "y")


def track_couette(tool, data, **options):
    path = data / "emulsion/couette.h5"
    return tool.track(path, "--dim", 2, "--threshold", 16, *GEOMETRY, **options)


def expected(data, table):
    with open(data / f"emulsion/{table}.csv") as file:
        rows = list(csv.reader(file))[1:]
    return [tuple(cell if cell.isalpha() else float(cell) for cell in row) for row in rows]


def assert_droplets(run, rows):
    found = run.rows("droplets", "frame", "index", "x", "y", "size")
    np.testing.assert_allclose(found, rows, rtol=0, atol=1e-6)


def test_every_droplet_link_and_change(tool, data):
    run = track_couette(tool, data)
    assert_droplets(run, expected(data, "droplets"))
    assert run.rows("links", "frame", "a", "b") == sorted(expected(data, "links"))
    changes = run.rows("changes", "frame", "change", "a", "b")
    assert sorted(changes) == sorted(expected(data, "changes"))
    assert Counter(run.rows("events", "kind")) == {("t1",): 291, ("boundary",): 1}
    assert run.frames["droplets"].tolist() == [496] * 20
    assert len(set(run.droplets["track"])) == 496
    assert not run.droplets["cut"].any()

    summary = facts(run.stdout)
    assert summary["device"].startswith(tool.device)
    assert summary["droplets"] == "496 a frame"
    assert summary["links"] == "28501 in all, 291 lost, 292 gained"
    assert summary["events"] == "292 (291 t1, 1 boundary)"
    assert "warning" not in run.stderr


def test_the_simulators_own_file_gives_frame_0(tool, data):
    run = tool.track(data / "emulsion/firstdensity.111.vtk", "--threshold", 0.8, *GEOMETRY)
    assert_droplets(run, [row for row in expected(data, "droplets") if row[0] == 0])
    links = [row for row in expected(data, "links") if row[0] == 0]
    assert run.rows("links", "frame", "a", "b") == sorted(links)
    assert run.frames["time"].tolist() == [111]


@pytest.mark.parametrize("ranks", [2, 3, 7])
def test_ranks_change_nothing(tool, data, ranks):
    run = track_couette(tool, data, ranks=ranks, output="ranks.h5")
    assert facts(run.stdout)["ranks"] == str(ranks)
    run.assert_identical(track_couette(tool, data))


def test_the_automatic_threshold_finds_all_droplets(tool, data):
    run = tool.track(data / "emulsion/couette.h5", "--dim", 2, *GEOMETRY)
    assert run.frames["droplets"].tolist() == [496] * 20


@pytest.mark.parametrize("periodic", ["x", "none"])
def test_the_wrong_phase_brings_a_hint(tool, data, periodic):
    path = data / "emulsion/firstdensity.111.vtk"
    assert "give --below" in tool.track(path, "--periodic", periodic).stderr


def test_the_periodic_axis_is_asked_for(tool, data):
    path = data / "emulsion/couette.h5"
    assert "--periodic x," in tool.refuse("track", path, "--dim", 2, "--below", "-o", "run.h5")
