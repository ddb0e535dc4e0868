"""Small fields on which tools of this kind go wrong."""

import numpy as np
import pytest
from fields import PLAIN, droplets_of, with_sites


def track_sites(tool, size, sites, periodic, *options, ranks=1):
    name = tool.save("field.npy", with_sites(size, sites))
    geometry = ("--dim", len(size), "--periodic", periodic)
    return tool.track(name, "--threshold", 0.5, *geometry, *options, ranks=ranks)


def test_coincident_centres_are_named(tool):
    rings = [(i, j) for i in range(7) for j in range(7) if max(abs(i - 3), abs(j - 3)) in (0, 2)]
    run = track_sites(tool, (7, 7), rings, "none")
    assert droplets_of(run) == [(3, 3, 16), (3, 3, 1)]
    assert run.frames["links"].tolist() == [0]
    assert "frame 0, where droplets 0 and 1 coincide" in run.stderr


@pytest.mark.parametrize("sites", [[(0, 0), (5, 4)], [(5, 0), (0, 4)]])
def test_a_droplet_joined_across_a_corner(tool, sites):
    assert droplets_of(track_sites(tool, (6, 5), sites, "xy")) == [(5.5, 4.5, 2)]
    assert len(droplets_of(track_sites(tool, (6, 5), sites, "x"))) == 2
    assert len(droplets_of(track_sites(tool, (6, 5), sites, "xy", "--connectivity", "face"))) == 2


def test_a_droplet_joined_across_a_corner_in_3d(tool):
    run = track_sites(tool, (4, 5, 6), [(0, 0, 0), (3, 4, 5)], "xyz")
    assert droplets_of(run) == [(3.5, 4.5, 5.5, 2)]


def test_the_centre_of_a_long_droplet_follows_it_across_the_seam(tool):
    field = with_sites((10, 8), [(i, 2) for i in (6, 7, 8, 9, 0, 1, 2, 3)] + [(6, 3), (6, 4)])
    name = tool.save("rolled.npy", np.stack([np.roll(field, k, axis=1) for k in range(10)]))
    run = tool.track(name, "--dim", 2, "--threshold", 0.5, "--periodic", "xy")
    centres = [((88 + 10 * k) % 100 / 10, 2.3, 10) for k in range(10)]
    assert run.rows("droplets", "x", "y", "size") == centres


@pytest.mark.parametrize(
    ("size", "sites", "connectivity", "droplets", "percolating"),
    [
        ((10, 8), [(i, i // 2) for i in range(10)], "full", [(4.5, 2, 10)], 0),
        ((10, 8), [(i, 2) for i in range(10)], "full", [], 1),
        ((6, 6), [(i, i) for i in range(6)], "full", [], 1),
        ((6, 6), [(i, i) for i in range(6)], "face", [(i, i, 1) for i in range(6)], 0),
    ],
)
def test_percolation(tool, size, sites, connectivity, droplets, percolating):
    run = track_sites(tool, size, sites, "xy", "--connectivity", connectivity)
    assert droplets_of(run) == droplets
    assert run.frames["percolating"].tolist() == [percolating]


def test_more_labels_than_16_bits_hold(tool):
    field = np.zeros((600, 600), np.uint8)
    field[::2, ::2] = 1
    run = tool.track(tool.save("dots.npy", field), "--threshold", 0.5, "--periodic", "xy")
    assert run.droplets["index"].tolist() == list(range(90000))
    assert run.frames["links"].tolist() == [180000]
    assert tool.run("export", "run.h5", "droplets").stdout.splitlines()[-1].startswith("0,89999,")


def test_more_sites_than_32_bits_hold(tool):
    # The file is sparse, so its 4.3 GB take no room.
    path = tool.folder / "large.npy"
    field = np.lib.format.open_memmap(path, "w+", np.uint8, (65600, 65600))
    field[0, 0] = field[65598, 65599] = field[65599, 65599] = 1
    del field
    run = tool.track(path, *PLAIN)
    path.unlink()
    assert droplets_of(run) == [(0, 0, 1), (65599, 65598.5, 2)]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize(("sign", "side"), [(1, ()), (-1, ("--below",))])
def test_nan_is_background(tool, dtype, sign, side):
    field = np.zeros((3, 7), dtype)
    field[1] = [0, 1, np.nan, 1, 0, np.inf, -np.inf]
    name = tool.save("field.npy", sign * field)
    run = tool.track(name, "--threshold", sign * 0.5, *side, "--periodic", "none")
    assert droplets_of(run) == [(1, 1, 1), (3, 1, 1), (5, 1, 1)]
    assert "1 NaN value in 1 frame" in run.stderr
    assert run.frames["nans"].tolist() == [1]


def test_an_empty_frame_keeps_its_place_and_ends_tracks(tool):
    pair = with_sites((8, 8), [(2, 2), (5, 5)])
    run = tool.track(tool.save("gap.npy", np.stack([pair, 0 * pair, pair])), "--dim", 2, *PLAIN)
    assert run.rows("frames", "frame", "droplets", "links", "t1") == [
        (0, 2, 1, 0),
        (1, 0, 0, 0),
        (2, 2, 1, 0),
    ]
    assert run.droplets["track"].tolist() == [0, 1, 2, 3]
    assert run.rows("frames", "births", "deaths") == [(0, 0), (0, 2), (2, 0)]
    assert "100% of droplets were born, died or stayed unmatched" in run.stderr


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
def test_ranks_with_nothing_to_do(tool, ranks):
    run = track_sites(tool, (5, 4), [(4, 0), (0, 0), (0, 1), (2, 2)], "xy", ranks=ranks)
    assert droplets_of(run) == [(14 / 3, 1 / 3, 3), (2, 2, 1)]
    across = [(0, 1, sx, sy) for sx in (0, 1) for sy in (-1, 0)]
    assert run.rows("links", "a", "b", "sx", "sy") == [(0, 0, 0, 1), *across, (1, 1, 0, 1)]

    empty = track_sites(tool, (5, 4), [], "xy", ranks=ranks)
    assert empty.rows("frames", "droplets", "links") == [(0, 0)]


def test_a_value_at_the_threshold_is_background(tool):
    field = np.zeros((3, 3, 5))
    field[1, 1, 1:4] = [2, 1, 2]
    options = (tool.save("field.npy", field), "--dim", 3, "--periodic", "none", "--threshold")
    assert droplets_of(tool.track(*options, 1)) == [(1, 1, 1, 1), (3, 1, 1, 1)]
    assert droplets_of(tool.track(*options, 0.999)) == [(2, 1, 1, 3)]
