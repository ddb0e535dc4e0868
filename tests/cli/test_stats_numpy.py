"""Every statistic against plain NumPy, in each kind of space."""

import numpy as np
import pytest
import stats_reference as reference
from conftest import Tool
from stats_support import (
    assert_columns,
    assert_rows,
    discs,
    scattered,
    stats,
    track_cells,
    track_points,
)

FRAMES, BLOCKS = 10, 3


def walk(counts, rng, step, absent=0):
    """Fractions of a box in each frame. Some points miss a frame."""
    shape = (FRAMES, np.prod(counts), len(counts))
    frames = scattered(counts, rng) + rng.normal(0, step, shape).cumsum(0) / counts
    frames[rng.integers(FRAMES, size=absent), rng.integers(shape[1], size=absent)] = np.nan
    return frames


def view(tool, rng):
    """A field with unequal spacings, an origin and uneven times, whose edges cut droplets."""
    centres = walk((9, 7), rng, 0.07) * (110, 96) - (0, 3)
    centres[..., 0] += np.arange(FRAMES)[:, None] * centres[0, :, 1] / 40
    radii = rng.uniform(2, 3.5, centres.shape[1])
    name = tool.save("view.npy", np.array([discs(frame, radii, (110, 90)) for frame in centres]))
    np.savetxt(tool.folder / "times.txt", rng.uniform(0.5, 2, FRAMES).cumsum())
    options = "--threshold 0.5 --periodic x --dim 2 --voxel 0.5,0.6 --crop 0:110,2:90"
    run = tool.track(name, *options.split(), "--times", "times.txt")
    assert run.droplets["cut"].any()
    return run


def sheared(tool, rng):
    """A box that swells, and whose tilt flips twice."""
    cells = [
        np.array([[40 + t / 9, 0, 0], [9 + 6.1 * t, 50 - t / 7, 0], [0, 0, 1]])
        for t in range(FRAMES)
    ]
    return track_cells(tool, walk((7, 8), rng, 0.12, absent=4), cells, 2)


def volume(tool, rng):
    """All three tilts change, and two flip."""
    cells = [
        np.array([[24, 0, 0], [10.5 + 0.4 * t, 25, 0], [3 - 0.2 * t, -11.6 - 0.2 * t, 26]])
        for t in range(FRAMES)
    ]
    return track_cells(tool, walk((4, 4, 4), rng, 0.025, absent=1), cells, 3)


def crowd(tool, rng):
    """Open space."""
    return track_points(tool, walk((7, 7), rng, 0.1, absent=5) * 45 - 20)


@pytest.fixture(scope="module", params=[view, sheared, volume, crowd], ids=lambda f: f.__name__)
def scene(request, tmp_path_factory):
    tool = Tool(tmp_path_factory.mktemp("stats"))
    return tool, reference.frames_of(request.param(tool, np.random.default_rng(4)))


def step_time(frame):
    return frame.time - frame.past.time


def bin_of(fraction, bins):
    return np.clip((fraction * bins).astype(int), 0, np.array(bins) - 1)


def place_of(frames, change):
    low, length = reference.extent(frames, change.frame)
    return (change.at - low) / length


def exposure(frames, frame):
    return reference.extent(frames, frame)[1].prod() * step_time(frame)


@pytest.mark.parametrize(("lasting", "count"), [(0, "lost"), (0, "gained"), (2, "lost")])
def test_rate(scene, lasting, count):
    tool, frames = scene
    changes = reference.counted(frames, lasting, count == "gained")
    assert 0 < len(changes) < len(reference.counted(frames)) or not lasting
    counts = np.bincount([change.frame.number for change in changes], minlength=FRAMES)[1:]
    times = np.array([step_time(frame) for frame in frames[1:]])
    assert_columns(
        stats(tool, "rate", "--lasting", lasting, "--count", count),
        count=counts,
        rate=counts / times,
        rate_per_droplet=counts / times / [len(frame.index) for frame in frames[1:]],
        gamma=counts / [exposure(frames, frame) for frame in frames[1:]],
    )


def test_events_are_counted_unless_a_droplet_is_cut(scene):
    tool, frames = scene
    cut = {change.event for change in reference.changes_of(frames) if change.cut}
    counts = []
    for frame in frames[1:]:
        tracks = {*frame.tracks[frame.cut], *frame.past.tracks[frame.past.cut]}
        events = zip(frame.events["event"], frame.events["track"], strict=True)
        counts.append(sum(event not in cut and track not in tracks for event, track in events))
    assert_columns(stats(tool, "rate", "--count", "events"), count=counts)


@pytest.mark.parametrize("axis", [0, -1])
def test_gamma(scene, axis):
    tool, frames = scene
    counts, weights = np.zeros((2, BLOCKS, 5)), np.zeros((BLOCKS, 5))
    for frame in frames[1:]:
        weights[reference.block_of(frames, frame, BLOCKS)] += exposure(frames, frame) / 5
    for change in reference.counted(frames):
        block = reference.block_of(frames, change.frame, BLOCKS)
        counts[
            int(change.kind == "boundary"), block, bin_of(place_of(frames, change), 5)[axis]
        ] += 1
    found = stats(tool, "gamma", "--axis", frames[0].axes[axis], "--bins", 5, "--blocks", BLOCKS)
    for name, sums in (
        ("gamma", counts.sum(0)),
        ("gamma_bulk", counts[0]),
        ("gamma_boundary", counts[1]),
    ):
        mean, error = reference.ratio(sums, weights)
        assert_columns(found, **{name: mean, f"{name}_error": error})


def test_map(scene):
    tool, frames = scene
    bins = (3, 4, 2)[: len(frames[0].axes)]
    counts = np.zeros(bins)
    for change in reference.counted(frames):
        counts[tuple(bin_of(place_of(frames, change), bins))] += 1
    each = sum(exposure(frames, frame) for frame in frames[1:]) / counts.size
    found = stats(tool, "map", "--bins", ",".join(map(str, bins)))
    assert_columns(found, count=counts.T.ravel(), gamma=counts.T.ravel() / each)


def test_velocity(scene):
    tool, frames = scene
    axes = frames[0].axes
    sums, weights = np.zeros((2, BLOCKS, 6, len(axes)))
    for frame, at, move in reference.moves(frames):
        low, length = np.mean([reference.extent(frames, f) for f in (frame, frame.past)], 0)
        cell = reference.block_of(frames, frame, BLOCKS), bin_of((at - low) / length, 6)[1]
        sums[cell] += move
        weights[cell] += step_time(frame)
    mean, error = reference.ratio(sums, weights)
    found = stats(tool, "velocity", "--axis", "y", "--bins", 6, "--blocks", BLOCKS)
    for k, axis in enumerate(axes):
        assert_columns(found, **{f"v{axis}": mean[:, k], f"v{axis}_error": error[:, k]})


@pytest.mark.parametrize("degree", [1, 2])
def test_slip(scene, degree):
    tool, frames = scene
    rows = [
        (reference.block_of(frames, f, BLOCKS), step_time(f), at[1], move[0])
        for f, at, move in reference.moves(frames)
    ]
    block, time, y, move = np.array(rows).T
    options = (
        f"--axis y --range 2:23 --depth 15 --wall-speed -1,2 --degree {degree} --blocks {BLOCKS}"
    )
    found = stats(tool, "slip", *options.split())
    for wall, (gap, speed, sign) in enumerate(((y - 2, -1, 1), (23 - y, 2, -1))):
        fits = []
        for left_out in range(-1, BLOCKS):
            near = (gap >= 0) & (gap <= 15) & (block != left_out)
            slope, value = np.polyfit(gap[near], (move / time)[near], degree, w=time[near] ** 0.5)[
                -2:
            ]
            fits.append((value - speed, sign * slope, (value - speed) / slope))
        errors = np.std(fits[1:], 0) * (BLOCKS - 1) ** 0.5
        row = {name: values[wall] for name, values in found.items()}
        for k, name in enumerate(("slip", "shear_rate", "slip_length")):
            assert_columns(row, rtol=1e-6, **{name: fits[0][k], f"{name}_error": errors[k]})


@pytest.mark.parametrize("every", [1, 4])
def test_displacement(scene, every):
    tool, frames = scene
    vectors = [prefix + axis for prefix in ("", "d", "nonaffine_") for axis in frames[0].axes]
    rows = [
        (end, *row)
        for end in range(2 + every, FRAMES, every)
        for row in reference.displacements(frames, end - every, end)
    ]
    found = stats(tool, "displacement", "--every", every, "--frames", "3:")
    assert_rows(found, ["frame", "track", *vectors, "d2min", "neighbours"], rows, key=2)


@pytest.mark.parametrize(("lag", "every"), [(4, 1), (100, 2)])
def test_msd(scene, lag, every):
    tool, frames = scene
    axes = frames[0].axes
    paths = {t: list(reference.images_followed(frames, t)) for t in range(1, FRAMES, every)}
    rows = []
    for k in range(every, min(lag, FRAMES - 2) + 1, every):
        groups = [
            np.array([at - p[0][track] for track, at in p[k].items()])
            for p in paths.values()
            if k < len(p)
        ]
        moves, own = np.concatenate(groups), np.concatenate([g - g.mean(0) for g in groups])
        time = np.mean([frames[t + k].time - frames[t].time for t in paths if t + k < FRAMES])
        squares = (moves**2).sum(1)
        alpha2 = len(axes) / (len(axes) + 2) * np.mean(squares**2) / squares.mean() ** 2 - 1
        rows.append(
            (
                k,
                time,
                len(moves),
                squares.mean(),
                *(moves**2).mean(0),
                (own**2).sum(1).mean(),
                alpha2,
            )
        )
    names = [
        "lag",
        "time",
        "samples",
        "msd",
        *["msd_" + axis for axis in axes],
        "msd_without_drift",
        "alpha2",
    ]
    assert_rows(stats(tool, "msd", "--lag", lag, "--every", every, "--frames", "1:"), names, rows)


def column_of(frames, name):
    return np.concatenate([frame.droplets[name][~frame.cut] for frame in frames])


def test_distributions(scene):
    tool, frames = scene
    sizes = column_of(frames, "size") * frames[0].spacing.prod()
    sizes = sizes if sizes.any() else column_of(frames, "volume")
    sizes = sizes[np.isfinite(sizes)]
    found = stats(tool, "size", "--bins", 7)
    counts = np.histogram(sizes, [*found["low"], found["high"][-1] + 1e-9])[0]
    assert counts.sum() == len(sizes)
    assert_columns(
        found, count=counts, density=counts / len(sizes) / (found["high"] - found["low"])
    )

    counts = np.histogram(column_of(frames, "x"), 4, (3, 19))[0]
    assert_columns(
        stats(tool, "size", "--column", "x", "--bins", 4, "--range", "3:19"), count=counts
    )

    neighbours, inner = column_of(frames, "neighbours"), column_of(frames, "touches") == 0
    counts, inside = (np.bincount(neighbours, w)[neighbours.min() :] for w in (None, inner))
    found = stats(tool, "neighbours")
    assert found["neighbours"][0] == neighbours.min()
    assert_columns(found, fraction=counts / counts.sum(), inner_fraction=inside / inside.sum())


def test_directions(scene):
    tool, frames = scene
    axes, rows = frames[0].axes, []
    dim, plane = len(axes), axes[0] + axes[-1]
    pairs = [(k, j) for j in range(dim) for k in range(j + 1)]
    for frame in frames:
        ways = frame.ways(frame.links)[~frame.cut[frame.links["a"]] & ~frame.cut[frame.links["b"]]]
        texture = ways.T @ ways / len(ways)
        values, longest = (
            np.linalg.eigvalsh(texture),
            np.linalg.eigh(texture[:: dim - 1, :: dim - 1])[1][:, 1],
        )
        anisotropy = values.std() / values.mean() / (dim - 1) ** 0.5
        angle = np.degrees(np.arctan2(longest[1], longest[0])) % 180
        rows.append((frame.number, *[texture[pair] for pair in pairs], anisotropy, angle))
    names = ["frame", *[axes[k] + axes[j] for k, j in pairs], "anisotropy", "angle"]
    assert_rows(stats(tool, "texture", "--plane", plane), names, rows)

    found = stats(tool, "orientation", "--plane", plane, "--bins", 9)
    for name in ("lost", "gained"):
        ways = np.array([change.way for change in reference.counted(frames, 0, name == "gained")])
        angles = (np.degrees(np.arctan2(ways[:, -1], ways[:, 0])) + 10) % 180
        density = np.histogram(angles, 9, (0, 180), density=True)[0]
        assert_columns(found, **{f"{name}_density": density})


def group_row(group):
    first, last = group[0], group[-1]
    return (
        first.event,
        last.frame.number,
        last.frame.time - first.frame.time,
        first.at[1],
        len({c.event for c in group}),
    )


GROUP = ["event", "last_frame", "duration", "y", "events"]


@pytest.mark.parametrize("window", [0, 2])
def test_avalanches(scene, window):
    tool, frames = scene
    groups = reference.avalanches(reference.counted(frames), 4.5, window)
    assert 1 < len(groups) < sum(group_row(group)[-1] for group in groups)
    found = stats(tool, "avalanches", "--distance", 4.5, "--window", window)
    assert_rows(found, [*GROUP, "size"], [(*group_row(group), len(group)) for group in groups])


@pytest.mark.parametrize("window", [1, 3])
def test_swaps(scene, window):
    tool, frames = scene
    rows = [
        (
            *group_row(group),
            *[sum(c.gained == sense and not c.undone for c in group) for sense in (0, 1)],
            sum(c.undone for c in group) / 2,
        )
        for group in reference.swaps(frames, window)
    ]
    assert_rows(
        stats(tool, "swaps", "--window", window), [*GROUP, "lost", "gained", "undone"], rows
    )


def test_lifetimes(scene):
    """From the tables of links, not those of changes."""
    tool, frames = scene
    links = [
        {tuple(sorted(f.tracks[[a, b]])) for a, b in zip(f.links["a"], f.links["b"], strict=True)}
        for f in frames
    ]
    rows = []
    for change in reference.counted(frames, gained=True):
        first = last = change.frame
        for frame in frames[first.number + 1 :]:
            if change.pair not in links[last.number] or not all(
                t in frame.index for t in change.pair
            ):
                break
            last = frame
        ended = change.pair not in links[last.number]
        rows.append(
            (first.number, *change.pair, last.number - first.number, last.time - first.time, ended)
        )
    names = ["frame", "track_a", "track_b", "frames", "lifetime", "ended"]
    assert_rows(stats(tool, "lifetimes"), names, rows, key=3)


def test_around(scene):
    tool, frames = scene
    sums, weights = np.zeros((2, BLOCKS, 5, 3, 3))
    for change in reference.counted(frames):
        axis = change.way / np.linalg.norm(change.way) * np.sign(change.way[change.way != 0][0])
        for frame in frames[max(0, change.frame.number - 2) : change.frame.number + 3]:
            if not all(track in frame.index for track in change.pair):
                continue
            a, b = (frame.at[frame.index[track]] for track in change.pair)
            ways = frame.images(frame.at - a - frame.shortest(b - a) / 2)
            values = frame.droplets["volume"]
            near = (np.linalg.norm(ways, axis=-1) <= 11) & (~frame.cut & np.isfinite(values))[
                :, None
            ]
            across = np.cross(axis, ways[near]) / 11
            across = (across + 1) / 2 if len(axis) == 2 else np.linalg.norm(across, axis=1)
            cells = (
                reference.block_of(frames, change.frame, BLOCKS),
                frame.number - change.frame.number + 2,
                bin_of(across, 3),
                bin_of((ways[near] @ axis / 11 + 1) / 2, 3),
            )
            np.add.at(sums, cells, values[np.nonzero(near)[0]])
            np.add.at(weights, cells, 1)
    mean, error = reference.ratio(sums, weights)
    options = f"--column volume --lag 2 --distance 11 --bins 3 --blocks {BLOCKS}"
    found = stats(tool, "around", *options.split())
    assert_columns(found, samples=weights.sum(0).ravel(), mean=mean.ravel(), error=error.ravel())
