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


def test_a_long_channel_is_doubted_as_soon_as_a_square(tool):
    cells = np.random.default_rng(2).integers(2, 5, (2, 4, 64))
    y, x = np.mgrid[:80, :1280]
    dx, dy = (at % 20 - cell[y // 20, x // 20] for at, cell in zip((x, y), cells, strict=True))
    first = (dx >= 0) & (dx < 9) & (dy >= 0) & (dy < 9)
    np.save(tool.folder / "f.npy", [first, np.roll(first, 12, axis=1)])
    rows = tool.track("f.npy", "--dim", 2, "--threshold", 0.5, "--periodic", "xy").droplets
    tracks, places = rows["track"][256:], rows["x"]
    assert sorted(tracks) == list(range(256))
    assert ((places[256:] - places[tracks]) % 1280 == 12).all()


def test_points_that_collapse_into_a_pile(tool):
    spread = np.random.default_rng(3).uniform(0, 100, (20000, 2))
    np.save(tool.folder / "p.npy", [spread, np.full_like(spread, 50)])
    assert tool.track("p.npy").frames["unmatched"].tolist() == [0, 40000]


def balls_in_cells(centres, radii, labels, side, offset):
    """Labelled balls in a periodic box, whose image beyond the end of y lies `offset` along x."""
    dim = centres.shape[1]
    image = np.zeros((side,) * dim, np.int32)
    near = np.mgrid[(slice(-7, 8),) * dim].reshape(dim, -1).T
    for centre, radius, label in zip(centres, radii, labels, strict=True):
        sites = near + np.rint(centre).astype(int)
        sites = sites[np.linalg.norm(sites - centre, axis=1) < radius]
        sites[:, 0] -= sites[:, 1] // side * offset
        image[tuple(sites.T[::-1] % side)] = label
    return image


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(("dim", "cells", "strain"), [(2, 18, 0), (2, 18, 0.07), (3, 9, 0)])
def test_droplets_merge_and_split_while_a_flow_carries_them_off(tool, dim, cells, strain, ranks):
    rng, side = np.random.default_rng(4), 14 * cells
    places = np.mgrid[(slice(cells),) * dim].reshape(dim, -1).T
    centres = 14 * places + rng.uniform(-1, 1, places.shape)
    radii = rng.uniform(3.5, 5.5, len(places))
    apart = 1 + np.arange(len(places))
    (firsts,) = np.nonzero((places % 3 == [2, *[0] * (dim - 1)]).all(axis=1))
    firsts = firsts[::2]
    seconds = (firsts + cells ** (dim - 1)) % len(places)
    joined = apart.copy()
    joined[seconds] = apart[firsts]
    frames, offsets = [], [round(frame * strain * side) for frame in range(3)]
    for frame, labels in enumerate((apart, joined, apart)):
        moved = centres + frame * np.array([15, -9, 8][:dim])
        moved[:, 0] += offsets[frame] * (moved[:, 1] / side - 0.5)
        frames.append(balls_in_cells(moved, radii, labels, side, offsets[frame]))
    np.save(tool.folder / "f.npy", frames)
    np.savetxt(tool.folder / "offsets.txt", offsets)
    options = ("--labels", "--sample", "ball=f.npy", "--shear-offsets", "offsets.txt")
    run = tool.track("f.npy", "--dim", dim, "--periodic", "xyz"[:dim], *options, ranks=ranks)
    ball = dict(run.rows("droplets", "track", "ball"))
    rows = run.rows("lineage", "frame", "parent", "child")
    kin = [(apart[i], joined[i]) for i in (*firsts, *seconds)]
    assert sorted((ball[p], ball[c]) for frame, p, c in rows if frame == 1) == sorted(kin)
    assert sorted((ball[c], ball[p]) for frame, p, c in rows if frame == 2) == sorted(kin)


def test_what_growth_has_no_rounds_for_is_not_guessed(tool):
    strip = np.mgrid[:900, :10].reshape(2, -1).T + np.random.default_rng(5).uniform(
        -0.2, 0.2, (9000, 2)
    )
    np.save(tool.folder / "p.npy", [strip, strip * [1.05, 1]])
    run = tool.track("p.npy")
    tracks = run.droplets["track"][9000:]
    assert tracks[:3000].tolist() == list(range(3000))
    assert ((tracks == np.arange(9000)) | (tracks >= 9000)).all()
    assert "too far apart" in run.stderr


def test_balls_that_leave_the_field_do_not_split(tool):
    rng = np.random.default_rng(6)
    places = np.mgrid[:12, :12, :12].reshape(3, -1).T
    centres = 10 * places + rng.uniform(-2.5, 2.5, places.shape)
    image = balls_in_cells(centres, rng.uniform(4, 6, 1728), range(1, 1729), 120, 0)
    np.save(tool.folder / "f.npy", [image[:80, :80, 15 * k : 15 * k + 75] for k in range(4)])
    run = tool.track("f.npy", "--dim", 3, "--periodic", "none", "--labels")
    assert run.rows("lineage", "parent", "child") == []
    assert (
        run.droplets["track"][run.droplets["frame"] == 1] < run.frames["droplets"][0]
    ).sum() > 400
