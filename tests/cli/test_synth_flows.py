"""Fast foams. What they plant is checked with SciPy alone."""

import itertools

import numpy as np
import pytest
from scipy import ndimage, spatial
from test_synth import read_csv, synth

FLOWS = ("drift", "shear", "wave", "rotate", "vortex")


def planted(tool, size, *words, **options):
    """Returns the frames, the seam's offsets and the centres by frame and id."""
    frames, counts = synth(tool, size, "--centres", "centres.csv", *words, **options)
    rows = np.loadtxt(tool.folder / "centres.csv", delimiter=",", skiprows=1)
    rows = rows.reshape(len(frames), int(counts["droplets"][0]), -1)
    assert (np.indices(rows.shape[1::-1])[::-1] == rows[..., :2].T).all()
    return frames, counts["xy"] if "xy" in counts.dtype.names else None, rows[..., 2:]


def found_droplets(frame, offset, border):
    """Centres and sizes, with some of their images, in a box whose y seam is sheared."""
    shift = round(offset)
    below, above = np.roll(frame, -shift, -1), np.roll(frame, shift, -1)
    inside = np.concatenate([below[..., -border:, :], frame, above[..., :border, :]], -2) > 0
    inside = np.pad(inside, [(border * (a != 1),) * 2 for a in range(frame.ndim)][::-1], "wrap")
    labels, _ = ndimage.label(inside, np.ones((3,) * frame.ndim))
    sites = np.nonzero(inside)
    sizes = np.bincount(labels[sites])[1:]
    sums = [np.bincount(labels[sites], axis - border)[1:] for axis in sites[::-1]]
    return np.transpose(sums) / sizes[:, None], sizes


@pytest.mark.parametrize("flow", ("gentle", *FLOWS))
@pytest.mark.parametrize(("size", "spacing"), [("131x97", 6), ("300x200", 20), ("75x50x31", 8)])
def test_each_droplet_is_alone_at_its_planted_centre(tool, flow, size, spacing):
    size = "72x72x72" if flow == "gentle" and size.count("x") == 2 else size
    words = ("--spacing", spacing, "--frames", 6, "--flow", flow, "--seed", spacing)
    frames, offsets, centres = planted(
        tool, size, *words, *(() if flow == "gentle" else ("--move", 1.37))
    )
    all_sizes = []
    for number, frame in enumerate(frames):
        assert ((centres[number] >= 0) & (centres[number] < frame.shape[::-1])).all()
        found, sizes = found_droplets(frame, 0 if offsets is None else offsets[number], 2 * spacing)
        misses, nearest = spatial.cKDTree(found).query(centres[number])
        assert misses.max() < (0.25 if flow == "gentle" else 0.75)
        assert sizes[nearest].sum() == (frame > 0).sum()
        all_sizes.append(sizes[nearest])
    if flow != "gentle" and spacing == 20:
        assert all_sizes[0].max() > 2 * all_sizes[0].min()
        assert np.allclose(all_sizes, all_sizes[0], rtol=0.12)


def expected_places(flow, points, box, speed):
    x, y = points.T
    if flow in ("shear", "wave"):
        profile = 2 * y / box[1] - 1 if flow == "shear" else np.sin(2 * np.pi * y / box[1])
        return np.c_[x + speed * profile, y]
    middle, rim = complex(*(box - 1) / 2), 19 * 10
    arm = x + 1j * y - middle
    turn = speed / rim * (1 if flow == "rotate" else (1 - abs(arm / rim) ** 2) ** 2 / 0.2862)
    moved = middle + arm * np.exp(1j * turn)
    return np.c_[moved.real, moved.imag]


@pytest.mark.parametrize("flow", FLOWS)
def test_droplets_follow_the_flow(tool, flow):
    box, speed = np.array([500, 400]), 30
    words = ("--spacing", 10, "--frames", 20, "--flow", flow, "--move", 3)
    _, offsets, centres = planted(tool, "500x400", *words)
    slide = 2 * speed * np.arange(20) * (flow == "shear")
    assert np.allclose(offsets, (slide + 250) % 500 - 250)
    crossings = 0
    for (past, now), offset in zip(itertools.pairwise(centres), offsets[1:], strict=True):
        miss = now - (past if flow == "drift" else expected_places(flow, past, box, speed))
        laps = np.round(miss[:, 1] / box[1])
        crossings += abs(laps).sum()
        miss = (miss - np.outer(laps, [offset, box[1]]) + box / 2) % box - box / 2
        assert np.allclose(np.hypot(*miss.T), speed * (flow == "drift"), atol=1.6)
    assert crossings > 0 or flow not in ("drift", "shear")


def test_ranks_write_the_same_fast_foam(tool):
    words = ("60x40x30", "--spacing", 7, "--frames", 3, "--flow", "shear")
    for alone, split in zip(planted(tool, *words), planted(tool, *words, ranks=3), strict=True):
        assert np.array_equal(alone, split)
    assert read_csv(tool.folder / "centres.csv").dtype.names == ("frame", "id", "x", "y", "z")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--move", 2), "needs a flow"),
        (("--flow", "swirl"), "vortex"),
        (("--flow", "shear"), "less than 0.625 spacings"),
        (("--flow", "rotate"), "3 spacings"),
        (("--flow", "drift", "--swaps", "a.csv"), "only --flow gentle"),
        (("--centres", "a.csv", "--swaps", "a.csv"), "a file of its own"),
    ],
)
def test_a_flow_that_cannot_be_made_is_refused(tool, words, cause):
    assert cause in tool.refuse("synth", "-o", "foam.npy", "--size", "80x80", *words)
    assert not list(tool.folder.iterdir())
