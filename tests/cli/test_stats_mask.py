"""A map's areas are those of the fluid, by brute force over the sites of the mask."""

import h5py
import numpy as np
import pytest
from stats_support import assert_columns, discs, quartet, stats


def fluid_in_bins(mask, bins, periodic):
    """Sums each site's overlap with each bin. A periodic box begins in the middle of a site."""
    areas = mask.T.astype(float)
    for axis, count in enumerate(bins):
        size = areas.shape[axis]
        edges = np.linspace(0, size, count + 1) + 0.5 * ("xyz"[axis] in periodic)
        sites = np.arange(size + 1)[:, None]
        overlaps = (np.minimum(sites + 1, edges[1:]) - np.maximum(sites, edges[:-1])).clip(0)
        overlaps[0] += overlaps[size]
        areas = np.moveaxis(np.tensordot(overlaps[:size], areas, (0, axis)), 0, axis)
    return areas.T.ravel()


def track_empty(tool, mask, periodic, ranks=1):
    field = tool.save("field.npy", np.zeros((2, *mask.shape), np.uint8))
    options = ("--threshold", 0.5, "--dim", mask.ndim, *(("--periodic", periodic) * bool(periodic)))
    return tool.track(field, *options, "--mask", tool.save("mask.npy", mask), ranks=ranks)


@pytest.mark.parametrize(
    ("size", "periodic", "choices"),
    [
        ((37, 50), "", [(32, 32), (7, 3), (1, 1), (100, 2), (1, 999)]),
        ((37, 50), "xy", [(32, 32), (7, 3), (74, 100)]),
        ((1001, 333), "y", [(32, 32), (10, 48), (480, 1)]),
        ((241, 2000), "xy", [(32, 32), (15, 120)]),
        ((9, 20, 13), "xz", [(32, 32, 32), (5, 3, 7), (40, 1, 2)]),
        ((70, 33, 101), "yz", [(32, 32, 32), (8, 1, 64)]),
    ],
)
def test_areas_are_exact(tool, size, periodic, choices):
    mask = (np.random.default_rng(sum(size)).random(size[::-1]) < 0.7).astype(np.uint8)
    mask[: size[-1] // 3] = 0
    with h5py.File(track_empty(tool, mask, periodic).path) as file:
        alone = file["fluid/share"][()]
    with h5py.File(track_empty(tool, mask, periodic, ranks=3).path) as file:
        assert file["fluid/share"][()].tobytes() == alone.tobytes()
    for bins in choices:
        found = stats(tool, "map", "--bins", ",".join(map(str, bins)))
        expected = fluid_in_bins(mask, bins, periodic)
        assert_columns(found, **{"area" if len(size) == 2 else "volume": expected})
        assert (np.isnan(found["gamma"]) == (expected < 1e-9)).all()
    assert tool.run("stats", "run.h5", "map").stderr == ""


def test_other_bins_of_a_large_field_are_interpolated(tool):
    mask = 1 - discs(np.array([(300.0, 100.0), (990.0, 40.0)]), 60, (1000, 200))
    track_empty(tool, mask, "")
    found = stats(tool, "map", "--bins", 7)
    assert_columns(found, rtol=2e-3, area=fluid_in_bins(mask, (7, 7), ""))
    assert found["area"].sum() == pytest.approx(mask.sum())
    said = tool.run("stats", "run.h5", "map", "--bins", 7).stderr
    assert "interpolated along x" in said
    assert "along y" not in said


def test_a_rate_is_per_fluid_area(tool):
    frames = [discs(quartet(width) * 3 + 30, 2.5, (120, 60)) for width in (2.6, 3.4)]
    mask = np.ones((60, 120), np.uint8)
    mask[:6] = 0
    options = ("--threshold", 0.5, "--dim", 2, "--walls", "xy", "--voxel", 2, "--mask")
    tool.track(tool.save("field.npy", np.array(frames)), *options, tool.save("mask.npy", mask))
    area = 60 * 54 * 4
    found = stats(tool, "map", "--bins", "2,1")
    assert_columns(found, count=[1, 0], area=[area, area], gamma=[1 / area, 0])


@pytest.mark.parametrize("name", ["fluid/share", "fluid/y"])
@pytest.mark.parametrize("shape", [(3,), (0, 4), (2, 2, 2), (1 << 31, 1 << 31)])
def test_a_damaged_record_is_named(tool, name, shape):
    track_empty(tool, np.tri(8, 9, dtype=np.uint8), "")
    with h5py.File(tool.folder / "run.h5", "r+") as file:
        del file[name]
        file.create_dataset(name, shape, "u1", chunks=(2, 2) if shape[0] > 3 else None)
    what = "map" if name == "fluid/share" else "gamma"
    assert f"'{name}' is damaged" in tool.refuse("stats", "run.h5", what)
