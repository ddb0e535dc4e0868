"""Tracks under flow, merges and splits."""

import numpy as np
import pytest

COUETTE = ("--dim", 2, "--threshold", 16, "--below", "--periodic", "x", "--walls", "y")
PLAIN = ("--dim", 2, "--threshold", 0.5, "--periodic", "none")


@pytest.mark.parametrize("every", [2, 3, 4, 6])
def test_the_emulsion_keeps_its_tracks_when_frames_are_skipped(tool, data, every):
    path = data / "emulsion/couette.h5"
    truth = tool.track(path, *COUETTE, "--match", "nearest").droplets
    run = tool.track(path, *COUETTE, "--every", every, "--overwrite")
    assert run.droplets["track"].tolist() == truth["track"][truth["frame"] % every == 0].tolist()
    assert "warning" not in run.stderr


def test_frames_too_far_apart_are_called_so(tool):
    np.save(tool.folder / "far.npy", np.random.default_rng(1).uniform(0, 30, (3, 900, 2)))
    run = tool.track("far.npy", "--box", "0:30,0:30", "--periodic", "xy")
    assert run.frames["unmatched"][1:].min() > 900
    assert "too far apart" in run.stderr


def discs(*balls):
    y, x = np.mgrid[:60, :90]
    return np.any([np.hypot(x - bx, y - by) < radius for bx, by, radius in balls], axis=0)


AROUND = [(x, y, 5) for x in (10, 45, 80) for y in (8, 52)]


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(("left", "right"), [(7, 7), (9, 4)])
def test_one_merge_and_one_split(tool, left, right, ranks):
    apart = discs((44 - left, 30, left), (46 + right, 30, right), *AROUND)
    area = left**2 + right**2
    middle = ((44 - left) * left**2 + (46 + right) * right**2) / area
    np.save(tool.folder / "f.npy", [apart, discs((middle, 30, area**0.5), *AROUND), apart])
    run = tool.track("f.npy", *PLAIN, ranks=ranks)
    assert run.rows("events", "frame", "kind", "track") == [(1, "merge", 8), (2, "split", 8)]
    assert run.rows("lineage", "frame", "event", "parent", "child") == [
        (1, 0, 3, 8),
        (1, 0, 4, 8),
        (2, 1, 8, 9),
        (2, 1, 8, 10),
    ]


def test_a_droplet_that_takes_the_place_of_a_vanished_one_has_not_merged(tool):
    frames = [discs((40, 30, 7), (52, 30, 4), *AROUND), discs((43, 30, 7), *AROUND)]
    np.save(tool.folder / "f.npy", frames)
    assert tool.track("f.npy", *PLAIN).rows("events", "kind") == [("death",)]
