"""3D fields through the whole pipeline."""

import numpy as np
import pytest
from points_support import read_csv
from scipy import ndimage


@pytest.mark.parametrize("periodic", ["xyz", "none"])
def test_spinodal_mixture_has_its_percolating_clusters(tool, data, periodic):
    for row in read_csv(data / "ludwig/expected.csv"):
        _, sign, threshold = row["rule"].split()
        options = f"--threshold={threshold}", *(["--below"] if sign == "<" else [])
        field = data / "ludwig/phi-000010000.vtk"
        run = tool.track(field, *options, "--connectivity", "face", "--periodic", periodic)
        if periodic == "none":
            sizes, percolating = row["open_sizes"].split(), 0
        else:
            clusters = list(
                zip(row["periodic_sizes"].split(), row["wraps_along"].split(), strict=True)
            )
            sizes = [size for size, wraps in clusters if wraps == "-"]
            percolating = len(clusters) - len(sizes)
        assert sorted(run.droplets["size"]) == sorted(map(int, sizes)), row
        assert run.frames["percolating"].tolist() == [percolating], row


def drifting_blobs():
    """Three volumes of ragged blobs, each a little changed from the one before."""
    noise = np.random.default_rng(5).normal(size=(3, 30, 26, 34)) * [[[[1]]], [[[0.2]]], [[[0.2]]]]
    smooth = ndimage.gaussian_filter(noise.cumsum(axis=0), (0, 1.2, 1.2, 1.2), mode="wrap")
    return (smooth / smooth.std()).astype(np.float32)


@pytest.mark.parametrize(("connectivity", "reach"), [("face", 1), ("full", 3)])
def test_droplets_are_those_of_scipy(tool, connectivity, reach):
    volume = drifting_blobs()[0]
    options = "--dim", 3, "--periodic", "none", "--connectivity", connectivity
    run = tool.track(tool.save("blobs.npy", volume), "--threshold", 1.5, *options)
    labels, count = ndimage.label(volume > 1.5, ndimage.generate_binary_structure(3, reach))
    assert run.droplets["size"].tolist() == np.bincount(labels.ravel())[1:].tolist()
    centres = ndimage.center_of_mass(labels > 0, labels, range(1, count + 1))
    assert run.rows("droplets", "z", "y", "x") == centres


@pytest.mark.parametrize("periodic", ["xyz", "x"])
def test_cells_fill_the_box_and_tables_do_not_depend_on_the_ranks(tool, periodic):
    volumes = drifting_blobs()
    words = tool.save("blobs.h5", volumes), "--threshold", 1.5, "--periodic", periodic
    alone = tool.track(*words)
    totals = np.bincount(alone.droplets["frame"], alone.droplets["volume"])
    assert totals == pytest.approx([volumes[0].size] * 3, rel=1e-11)
    assert alone.frames["lost"][1:].min() > 0
    for ranks in 2, 3, 7:
        tool.track(*words, ranks=ranks).assert_identical(alone)
