"""The synth command. What it plants is checked with SciPy alone, and then against `track`."""

import itertools
import resource
import signal

import h5py
import numpy as np
import pytest
from scipy import ndimage, spatial, stats

BLUR = 0.25


def read_csv(lines):
    return np.atleast_1d(np.genfromtxt(lines, delimiter=",", names=True))


def synth(tool, size, *words, output="foam.npy", ranks=1):
    """Returns the frames and the planted counts."""
    done = tool.run("synth", "-o", output, "--overwrite", "--size", size, *words, ranks=ranks)
    if output.endswith(".npy"):
        frames = np.load(tool.folder / output)
    else:
        with h5py.File(tool.folder / output, "r") as file:
            frames = file["field"][()]
    return frames, read_csv(done.stdout.splitlines())


def cloud(tool, distribution, dim, *words, ranks=1):
    options = ("--points", 20000, "--distribution", distribution, "--dim", dim)
    tool.run("synth", "-o", "points.npy", "--overwrite", *options, *words, ranks=ranks)
    return np.load(tool.folder / "points.npy")


def droplets_of(frame, spacing):
    """Centres (x first) and sizes of the droplets of a periodic frame."""
    border = int(3 * spacing)
    inside = np.pad(frame > 0, border, mode="wrap")
    labels, count = ndimage.label(inside, np.ones((3,) * frame.ndim))
    sites = np.nonzero(inside)
    sizes = np.bincount(labels[sites])[1:]
    sums = [np.bincount(labels[sites], axis - border)[1:] for axis in sites[::-1]]
    centres = np.transpose(sums) / sizes[:, None]
    own = ((centres >= 0) & (centres < frame.shape[::-1])).all(axis=1)
    return centres[own], sizes[own]


def links_of(centres, box, spacing):
    """Periodic Delaunay edges, as sorted pairs of rows."""
    shifts = np.array(list(itertools.product((0, -1, 1), repeat=len(box))))
    images = (centres + shifts[:, None] * box).reshape(-1, len(box))
    near = np.flatnonzero((abs(images - box / 2) < box / 2 + 3 * spacing).all(axis=1))
    simplices = near[spatial.Delaunay(images[near]).simplices]
    ends = simplices[:, list(itertools.permutations(range(len(box) + 1), 2))].reshape(-1, 2)
    ends = np.sort(ends[ends[:, 0] < len(centres)] % len(centres), axis=1)
    return set(map(tuple, np.unique(ends, axis=0).tolist()))


def points_of(rows, prefix, dim):
    return np.transpose([rows[prefix + axis] for axis in "xyz"[:dim]])


def planted_links(swaps, change, tree):
    ends = []
    for end in "ab":
        distances, rows = tree.query(points_of(swaps, f"{change}_{end}_", tree.m))
        assert (distances <= BLUR).all()
        ends.append(rows)
    return set(map(tuple, np.sort(np.transpose(ends), axis=1).tolist()))


@pytest.mark.parametrize(
    ("size", "spacing"),
    [
        ("700x500", 32),
        ("200x170", 6),
        ("150x91", 8.5),
        ("130x130x130", 20),
        ("38x46x53", 6),
        ("64x50x41", 8),
    ],
)
def test_scipy_finds_what_was_planted(tool, size, spacing):
    options = ("--spacing", spacing, "--frames", 7, "--seed", 3, "--swaps", "swaps.csv")
    frames, counts = synth(tool, size, *options)
    swaps = read_csv(tool.folder / "swaps.csv")
    box = np.array(frames.shape[:0:-1])
    assert "x".join(map(str, box)) == size
    past_centres = past_links = None
    for number, frame in enumerate(frames):
        centres, _ = droplets_of(frame, spacing)
        assert len(centres) == counts["droplets"][number]
        if number > 0:
            moves, order = spatial.cKDTree(centres, boxsize=box).query(past_centres)
            assert moves.max() < 0.35 * spacing
            assert len(set(order)) == len(centres)
            centres = centres[order]
        links = links_of(centres, box, spacing)
        assert len(links) == counts["links"][number]
        if number > 0:
            planted = swaps[swaps["frame"] == number]
            tree = spatial.cKDTree(centres, boxsize=box)
            assert len(planted) == counts["lost"][number] == counts["gained"][number]
            assert past_links - links == planted_links(planted, "lost", tree)
            assert links - past_links == planted_links(planted, "gained", tree)
        past_centres, past_links = centres, links
    assert len(swaps) == counts["lost"].sum() > 0


def test_the_foam_is_dense_irregular_and_flows(tool):
    frames, counts = synth(tool, "1024x1024", "--frames", 9)
    assert frames.dtype == np.float32
    assert ((frames == -1) | ((frames >= 0.5) & (frames <= 1))).all()
    assert (frames > 0).mean() > 0.6
    centres, sizes = droplets_of(frames[0], 32)
    assert len(centres) == pytest.approx(1024, rel=0.05)
    assert sizes.std() > 0.1 * sizes.mean()
    gaps, _ = spatial.cKDTree(centres, boxsize=1024).query(centres, k=7)
    assert gaps[:, 1:].std() > 2
    assert 0.005 < (counts["lost"] + counts["gained"])[1:].mean() / counts["links"][0] < 0.02
    for seam in (frames[:, 0], frames[:, :, 0]):
        assert ((seam[0] > 0) != (seam[-1] > 0)).mean() > 0.1


@pytest.mark.parametrize(("size", "spacing"), [("300x200", 12), ("64x64x64", 12)])
@pytest.mark.parametrize("output", ["foam.h5", "foam.npy"])
def test_track_finds_the_planted_events(tool, size, spacing, output):
    options = ("--spacing", spacing, "--frames", 6, "--swaps", "swaps.csv")
    frames, counts = synth(tool, size, *options, output=output)
    dim = frames.ndim - 1
    run = tool.track(output, "--periodic", "xyz"[:dim], "--dim", dim)
    for column in counts.dtype.names:
        assert (run.frames[column] == counts[column]).all()
    assert set(run.rows("events", "kind")) == {("t1",)}
    swaps = read_csv(tool.folder / "swaps.csv")
    for number in range(1, len(frames)):
        found = points_of(run.events, "", dim)[run.events["frame"] == number]
        planted = points_of(swaps[swaps["frame"] == number], "", dim)
        distances, _ = spatial.cKDTree(found, boxsize=frames.shape[:0:-1]).query(planted)
        assert (distances <= BLUR).all()


def test_an_hdf5_foam_needs_no_dim(tool):
    synth(tool, "96x80", "--spacing", 12, "--frames", 3, output="foam.h5")
    run = tool.track("foam.h5", "--periodic", "none")
    assert len(run.frames["frame"]) == 3
    assert "z" not in run.droplets


@pytest.mark.parametrize("size", ["100x77", "45x37x29"])
def test_formats_ranks_and_threads_give_the_same_bits(tool, size):
    options = ("--spacing", 7, "--frames", 3)
    alone, _ = synth(tool, size, *options, "--threads", 1)
    for output, ranks in (("foam.h5", 1), ("foam.h5", 3), ("foam.npy", 2)):
        assert np.array_equal(alone, synth(tool, size, *options, output=output, ranks=ranks)[0])
    assert not np.array_equal(alone, synth(tool, size, *options, "--seed", 1)[0])


@pytest.mark.parametrize("size", ["4200x4100", "280x270x260", "4200x4100x8"])
def test_frames_larger_than_a_piece_are_written_whole(tool, size):
    spacing = ("--spacing", 8 if size.endswith("x8") else 32)
    in_pieces, _ = synth(tool, size, *spacing, output="foam.h5")
    assert np.array_equal(in_pieces, synth(tool, size, *spacing, ranks=2)[0])


@pytest.mark.parametrize("dim", [2, 3])
def test_points_have_their_distributions(tool, dim):
    assert stats.kstest(cloud(tool, "uniform", dim).ravel(), "uniform").pvalue > 0.001
    assert stats.kstest(cloud(tool, "gaussian", dim).ravel(), "norm").pvalue > 0.001

    shell = cloud(tool, "shell", dim)
    assert stats.kstest(np.linalg.norm(shell, axis=1), "uniform", (0.95, 0.05)).pvalue > 0.001
    assert abs(shell.mean(axis=0)).max() < 0.02

    grid = cloud(tool, "grid", dim)
    assert np.array_equal(grid, np.rint(grid * 10) * 0.1)
    assert len(np.unique(grid, axis=0)) == 20000

    clusters = cloud(tool, "clusters", dim)
    assert 100 <= len(np.unique(np.rint(clusters * 200), axis=0)) < 200


def test_points_move_a_little_on_any_number_of_ranks(tool):
    series = cloud(tool, "uniform", 2, "--frames", 3)
    assert np.array_equal(series[0], cloud(tool, "uniform", 2))
    assert np.array_equal(series, cloud(tool, "uniform", 2, "--frames", 3, ranks=3))
    assert 0.005 < abs(np.diff(series, axis=0)).max() * 20000**0.5 <= 0.01


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--size 64x64", "--output"),
        ("-o f.h5", "--size"),
        ("-o f.txt --size 64x64", ".h5 or .npy"),
        ("-o f.h5 --size 64", "2 or 3"),
        ("-o f.h5 --size 64x0", "2 or 3"),
        ("-o f.h5 --size 64x64.5", "2 or 3"),
        ("-o f.h5 --size 64x8", "size along y"),
        ("-o f.h5 --size 8x11x14 --spacing 8", "no foam of spacing 8 fits"),
        ("-o f.h5 --size 64x64 --spacing 5", "at least 6"),
        ("-o f.h5 --size 64x64 --frames 0", "--frames"),
        ("-o f.h5 --size 64x64 --dim 3", "--dim"),
        ("-o f.h5 --size 64x64 --distribution grid", "does not apply"),
        ("-o f.h5 --size 64x64 --swaps f.h5", "of its own"),
        ("-o f.h5 --size 64x64 --swaps missing/s.csv", "missing"),
        ("-o f.h5 --points 100", ".npy"),
        ("-o f.npy --points 100 --size 64x64", "does not apply"),
    ],
)
def test_bad_usage_leaves_no_file(tool, words, message):
    assert message in tool.refuse("synth", *words.split())
    assert list(tool.folder.iterdir()) == []


@pytest.mark.parametrize("ranks", [1, 2])
def test_an_existing_output_is_kept(tool, ranks):
    (tool.folder / "f.h5").write_text("precious")
    assert "--overwrite" in tool.refuse("synth", "-o", "f.h5", "--size", "64x64", ranks=ranks)
    assert (tool.folder / "f.h5").read_text() == "precious"


def test_a_foam_larger_than_the_disk_is_refused(tool):
    words = ("-o", "f.h5", "--size", "1000000x1000000", "--frames", 1000000)
    assert "free" in tool.refuse("synth", *words, status=1)
    assert list(tool.folder.iterdir()) == []


@pytest.mark.parametrize("output", ["f.npy", "f.h5"])
def test_a_failed_write_keeps_the_old_output(tool, output):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10 << 20, 10 << 20))

    (tool.folder / output).write_text("precious")
    words = ("-o", output, "--overwrite", "--size", "2048x2048")
    assert "cannot write" in tool.refuse("synth", *words, status=1, preexec_fn=limit_files)
    assert [path.read_text() for path in tool.folder.iterdir()] == ["precious"]
