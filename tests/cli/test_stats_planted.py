"""Statistics of motions whose answers are known in closed form."""

import h5py
import numpy as np
import pytest
from stats_support import (
    assert_columns,
    discs,
    quartet,
    scattered,
    stats,
    track_cells,
    track_points,
)

WALLED = ("--box", "0:100,0:40", "--walls", "xy")


def flipping(tool, widths, times=None):
    """Quartets at y = 10 and x = 10, 30, ...; each row of `widths` is a frame. Their rings hold."""
    ring = np.array([(-6, -7), (7.5, -5), (-7, 4.5), (5, 7.5)])
    frames = [
        np.concatenate(
            [np.vstack([quartet(w), ring]) + (10 + 20 * i, 11) for i, w in enumerate(row)]
        )
        for row in widths
    ]
    return track_points(tool, frames, *WALLED, times=times)


OPEN, SHUT = 3.05, 2.95
STORY = [
    [SHUT, SHUT, SHUT, SHUT, SHUT],
    [OPEN, SHUT, SHUT, SHUT, OPEN],  # the first lasts, and the last flips straight back
    [OPEN, OPEN, SHUT, SHUT, SHUT],
    [OPEN, OPEN, SHUT, SHUT, SHUT],
    [OPEN, SHUT, OPEN, SHUT, SHUT],  # the second goes back after two frames
]


def test_rates_of_planted_swaps(tool):
    run = flipping(tool, STORY, times=[0, 1, 3, 4, 8])
    assert run.frames["t1"].tolist() == run.frames["events"].tolist() == [0, 2, 2, 0, 2]
    assert_columns(stats(tool, "rate"), rate=[2, 1, 0, 0.5], gamma=np.array([2, 1, 0, 0.5]) / 4000)
    assert_columns(stats(tool, "rate", "--every", 3), frame=[3, 4], duration=[4, 4], count=[4, 2])
    assert_columns(stats(tool, "rate", "--frames", "2:4"), frame=[2, 3], count=[2, 0])
    assert_columns(stats(tool, "rate", "--lasting", 1), count=[1, 1, 0, 2])
    assert_columns(stats(tool, "rate", "--lasting", 2), count=[1, 0, 0, 1])
    assert_columns(stats(tool, "rate", "--kind", "half,complex"), count=[0, 0, 0, 0])

    counts = np.array([1, 2, 1, 0, 2])
    gamma = stats(tool, "gamma", "--axis", "x", "--bins", 5)
    assert_columns(gamma, x=[10, 30, 50, 70, 90], area=800, bulk=counts, gamma=counts / 800 / 8)
    assert_columns(stats(tool, "map", "--bins", "5,2"), count=[*counts, *[0] * 5])
    beyond = stats(tool, "gamma", "--range", "-15:45", "--bins", 3)
    assert_columns(beyond, area=[500, 2000, 1500], count=[0, 6, 0])
    assert_columns(
        stats(tool, "orientation", "--bins", 2), angle=[0, 90], lost=[4, 2], gained=[2, 4]
    )


def test_a_swap_that_flips_back_is_told_from_a_lasting_one(tool):
    flipping(tool, STORY)
    for window, undone in ((0, []), (1, [90]), (2, [90, 30])):
        swaps = stats(tool, "swaps", "--window", window)
        assert swaps["x"][swaps["kind"] == "undone"].tolist() == pytest.approx(undone)
        assert (swaps["kind"] == "t1").sum() == 6 - 2 * len(undone)
    lives = stats(tool, "lifetimes")
    rows = zip(lives["track_a"], lives["frame"], lives["frames"], lives["ended"], strict=True)
    ended, living = (
        [(10, 2, 2, 1), (34, 1, 1, 1)],
        [(2, 1, 3, 0), (8, 4, 0, 0), (18, 4, 0, 0), (32, 2, 2, 0)],
    )
    assert sorted(rows) == sorted(ended + living)


def test_a_link_that_a_birth_parts_is_counted_with_a_warning(tool):
    track_points(tool, [[*quartet(2), centre] for centre in ((np.nan, np.nan), (0, 0.1))])
    assert_columns(stats(tool, "rate"), count=1)
    warning = tool.run("stats", "run.h5", "gamma").stderr
    assert "1 of the 1 links counted; --kind t1,complex,boundary,half leaves" in warning
    assert_columns(stats(tool, "rate", "--kind", "t1,complex,boundary,half"), count=0)
    assert not tool.run("stats", "run.h5", "rate", "--kind", "birth").stderr


def test_avalanches_spread_by_distance_and_window(tool):
    flipping(tool, STORY)
    for distance, window, sizes in ((19, 1, [1, 1, 1, 1, 2]), (21, 1, [2, 2, 2]), (21, 2, [2, 4])):
        found = stats(tool, "avalanches", "--distance", distance, "--window", window)
        assert sorted(found["size"]) == sizes


def test_two_flips_among_the_same_bubbles_are_one_t1(tool):
    """An octahedron trades its axis along x for that along y, and has both for one frame."""
    cage = [(0, 0, -6), (0, 0, 5), (40, 33, 37), (38, -41, -35), (-36, 42, -39), (-43, -34, 40)]
    frames = [
        [(-a, 0, 0.03), (a, 0, 0.03), (0, -3, -0.03), (0, 3, -0.03), *cage]
        for a in (2.9, 3.0, 3.0, 3.1)
    ]
    run = track_points(tool, frames)
    assert run.rows("events", "frame", "kind") == [(1, "flip23"), (3, "flip32")]
    assert stats(tool, "swaps")["kind"].tolist() == ["flip23", "flip32"]
    joined = stats(tool, "swaps", "--window", 2)
    assert joined["kind"].tolist() == ["t1"]
    assert_columns(joined, frame=1, last_frame=3, events=2, lost=1, gained=1, undone=0)


def test_the_mean_round_an_event_follows_it_and_its_axis(tool):
    """A quartet drifts, and turns so that its lost link lies along y."""
    frames = [quartet(w)[:, ::-1] + (5 * t, 0) for t, w in enumerate([2.9, 2.95, 3.05, 3.1])]
    track_points(tool, frames, times=[0, 2, 4, 6])
    found = stats(tool, "around", "--column", "track", "--lag", 1, "--distance", 4.5, "--bins", 3)
    nan = np.nan
    assert_columns(found, mean=[nan, 3, nan, 0, nan, 1, nan, 2, nan] * 3, count=1)
    assert_columns(found, time=np.repeat([-2, 0, 2], 9), along=[-3, 0, 3] * 9)


@pytest.mark.parametrize("dim", [2, 3])
def test_couette_flow_slips_as_planted(tool, dim):
    """Walls move at -2 and 3, and the fluid beside them at -1.5 and 2.5."""
    size = np.array([60, 40, 20][:dim])
    start = scattered((6, 8, 2)[:dim], np.random.default_rng(1)) * size
    velocity = np.zeros_like(start)
    velocity[:, 0] = -1.5 + 0.1 * start[:, 1]
    times = [0, 1, 3, 4, 6.5, 7]
    box = ("--box", ",".join(f"0:{side}" for side in size), "--periodic", "xz"[: dim - 1])
    track_points(tool, [start + time * velocity for time in times], *box, times=times)
    found = stats(tool, "slip", "--wall-speed", "-2,3")
    assert found["wall"].tolist() == ["low", "high"]
    assert_columns(found, y=[0, 40], velocity=[-1.5, 2.5], slip=[0.5, -0.5], slip_error=0)
    assert_columns(found, shear_rate=0.1, slip_length=5)
    layers = (start[:, 1] // 5).astype(int)
    means = np.bincount(layers, velocity[:, 0]) / np.bincount(layers)
    assert_columns(stats(tool, "velocity", "--bins", 8), vx=means, vy=0, vx_error=0)


def test_poiseuille_flow_slips_as_planted(tool):
    start = scattered((8, 6), np.random.default_rng(2)) * (40, 60)
    speed = 0.25 + 0.002 * start[:, 0] * (40 - start[:, 0])
    frames = [start + time * speed[:, None] * (0, 1) for time in range(4)]
    track_points(tool, frames, "--box", "0:40,0:60", "--periodic", "y")
    found = stats(tool, "slip", "--degree", 2, "--depth", 40)
    assert_columns(found, x=[0, 40], slip=0.25, shear_rate=[0.08, -0.08], slip_length=0.25 / 0.08)


def test_shear_is_affine_across_a_sliding_seam(tool):
    """Points also rise through the seam, and so go on at the speed of the image that they enter."""
    rate, rise, frames = 0.2, 4, 14
    start = scattered((5, 6), np.random.default_rng(3))
    cells = [np.array([[30, 0, 0], [36 * rate * t, 36, 0], [0, 0, 1]]) for t in range(frames)]
    fractions = [start + (-rate * rise * t * t / 2 / 30, rise * t / 36) for t in range(frames)]
    track_cells(tool, fractions, cells, 2, steps=1)
    heights = (start[:, 1] * 36 + rise * np.arange(frames)[:, None]) % 36

    moves = stats(tool, "displacement", "--every", 13)
    assert_columns(moves, dy=13 * rise, dx=13 * rate * (heights[0] + 13 * rise / 2))
    assert_columns(moves, d2min=0, nonaffine_x=0, nonaffine_y=0)

    lags = np.arange(1, frames)
    along = [np.mean((k * rate * (heights[:-k] + k * rise / 2)) ** 2) for k in lags]
    assert_columns(stats(tool, "msd"), lag=lags, msd_x=along, msd_y=(lags * rise) ** 2)

    halfway = ((heights[:-1] + rise / 2) % 36).ravel()
    layers = (halfway // 9).astype(int)
    means = rate * np.bincount(layers, halfway) / np.bincount(layers)
    assert_columns(stats(tool, "velocity", "--bins", 4), vx=means, vy=rise)


def test_a_field_with_a_lees_edwards_seam(tool):
    """Discs, rounded to sites, rise through the seam, whose offset passes half a period."""
    side, rate, rise, time = 96, 1 / 32, 4, np.arange(20)[:, None]
    rng = np.random.default_rng(6)
    y = np.repeat([0, 32, 64], 6)
    x = np.tile(np.arange(6) * 16, 3) + rng.integers(4, size=18)
    x, y = x + rate * time * (y + rise * time / 2), y + rise * time
    frames = []
    for t in range(20):
        images = [
            np.column_stack([x[t] + n * rate * t * side, y[t] + n * side]) for n in (-2, -1, 0, 1)
        ]
        frames.append(discs(np.rint(np.concatenate(images)), 3, (side, side)))
    options = f"--threshold 0.5 --dim 2 --periodic xy --shear-rate {rate}"
    run = tool.track(tool.save("a.npy", np.array(frames)), *options.split())
    assert run.droplets["track"].max() == 17 and run.frames["xy"][-1] < 0

    moves = stats(tool, "displacement", "--every", 19)
    assert_columns(moves, atol=0.5, dx=19 * rate * (moves["y"] + 19 * rise / 2), dy=19 * rise)
    assert moves["d2min"].max() < 1
    along = [np.mean((k * rate * (y[:-k] % side + k * rise / 2)) ** 2) for k in range(10, 20)]
    assert_columns({"x": stats(tool, "msd")["msd_x"][9:]}, rtol=0.02, x=along)
    assert_columns(stats(tool, "velocity", "--bins", 3), atol=0.1, vx=[0.5, 1.5, 2.5], vy=rise)


def hexagons(stretch=1):
    x, y = np.indices((6, 6)).reshape(2, -1)
    size = np.array([12, 6 * 3**0.5 * stretch])
    box = "0:{!r},0:{!r}".format(*size.tolist())
    return np.column_stack([x + y % 2 / 2, y]) / 6 * size, ("--box", box, "--periodic", "xy")


def test_one_droplet_that_moves_alone_is_not_affine(tool):
    start, box = hexagons()
    later = start + 0.3
    later[14] += (0.03, -0.04)
    track_points(tool, [start, later], *box)
    row = {name: values[14] for name, values in stats(tool, "displacement").items()}
    assert_columns(row, nonaffine_x=0.03, nonaffine_y=-0.04, d2min=0.05**2, neighbours=6)
    assert_columns(stats(tool, "msd"), msd_without_drift=0.05**2 * 35 / 36**2)


def test_structure_of_a_stretched_lattice(tool):
    points, box = hexagons(1.2)
    track_points(tool, [points], *box)
    texture = stats(tool, "texture")
    assert_columns(texture, links=108, xx=2, xy=0, yy=2.88, anisotropy=0.88 / 4.88, angle=90)
    assert_columns(stats(tool, "neighbours"), neighbours=[6], count=36, inner_fraction=1)


def test_sizes_leave_out_cut_droplets(tool):
    field = np.zeros((9, 20), np.uint8)
    field[2:4, 2:4] = field[2:4, 6:8] = field[2:4, 10:13] = field[5:, 15:] = 1
    tool.track(tool.save("a.npy", field), "--threshold", 0.5, "--periodic", "none", "--voxel", 2)
    assert_columns(
        stats(tool, "size"), low=[14, 18, 22], count=[2, 0, 1], density=[1 / 6, 0, 1 / 12]
    )


def test_a_sampled_field_round_events(tool):
    """The stress rises with time, and the swap is in frame 2."""
    field = np.array([discs(quartet(w) * 3 + 20, 3, (40, 40)) for w in (2, 2.5, 3.5, 4)])
    with h5py.File(tool.folder / "a.h5", "w") as file:
        file["field"], file["stress"] = (
            field,
            np.ones(field.shape) * np.reshape([5, 7, 2, 3], (4, 1, 1)),
        )
    options = "--dataset field --sample stress --threshold 0.5 --dim 2 --walls xy"
    tool.track("a.h5", *options.split())
    found = stats(tool, "around", "--column", "stress", "--lag", 2)
    assert_columns(found, lag=[-2, -1, 0, 1, 2], mean=[5, 7, 2, 3, np.nan], samples=[4, 4, 4, 4, 0])


def test_a_mask_sets_areas_and_walls(tool):
    """Two solid layers lie below and one above, and a post stands on the lower wall."""
    mask = np.ones((40, 60), np.uint8)
    mask[:2] = mask[-1:] = mask[2:7, :10] = 0
    start = np.array([(x + y, y) for x in (0, 20, 40) for y in (12, 18, 24, 30)], float)
    frames = [discs(start + t * start[:, 1:] / 6 * (1, 0), 2, (60, 40)) for t in range(4)]
    options = "--threshold 0.5 --dim 2 --periodic x --voxel 3,2 --mask"
    tool.track(tool.save("a.npy", np.array(frames)), *options.split(), tool.save("mask.npy", mask))
    layers = mask.sum(1) * 6.0
    assert_columns(stats(tool, "gamma", "--bins", 8), area=layers.reshape(8, 5).sum(1))
    halves = np.repeat(mask.sum(0) * 3.0, 2)  # a periodic box begins in the middle of a site
    assert_columns(stats(tool, "gamma", "--axis", "x", "--bins", 120), area=np.roll(halves, -1))
    rate = stats(tool, "rate")
    assert_columns(rate, gamma=rate["rate"] / layers.sum())
    assert_columns(
        stats(tool, "slip", "--depth", 70), y=[3, 77], slip=[0.75, 19.25], shear_rate=0.25
    )

    with h5py.File(tool.folder / "run.h5", "r+") as file:
        del file["fluid"]
    for what in ("gamma", "map"):
        assert "areas include the solid" in tool.run("stats", "run.h5", what).stderr


def test_the_emulsion(tool, data):
    options = "--dim 2 --threshold 16 --below --periodic x --walls y --dt 500"
    tool.track(data / "emulsion/couette.h5", *options.split())
    gamma = stats(tool, "gamma", "--count", "gained")
    assert (gamma["bulk"].sum(), gamma["boundary"].sum()) == (291, 1)
    assert stats(tool, "gamma")["gamma"].mean() == pytest.approx(291 / (947 * 431 * 9500))
    slip = stats(tool, "slip", "--wall-speed", "-0.015,0.015")
    assert (slip["slip_length"] > 10 * slip["slip_length_error"]).all()
    assert (abs(slip["slip"]) < 0.005).all()
