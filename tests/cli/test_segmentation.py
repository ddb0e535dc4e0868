"""Labelled input and separated bubbles, against SciPy and a real foam."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

FOAM = ("--dim", 3, "--periodic", "none", "--threshold", 110, "--below", "--separate", 4)
CORES = ("--connectivity", "face", "--min-size", 5)


def test_the_bubbles_of_three_tomograms(tool, data):
    volumes = np.stack([tifffile.imread(path) for path in sorted(data.glob("foam3d/*.tif"))])
    name = tool.save("foam.npy", volumes)
    run = tool.track(name, *FOAM, *CORES)
    assert run.frames["droplets"].tolist() == [536, 533, 529]
    run.assert_identical(tool.track(name, *FOAM, *CORES, ranks=3, output="ranks.h5"))


@pytest.mark.parametrize("radius", [2, 3.5])
def test_cores_are_those_of_a_distance_transform(tool, radius):
    noise = np.random.default_rng(1).normal(size=(24, 50, 90))
    phase = ndimage.gaussian_filter(noise, (2, 3, 4)) > 0
    distance = ndimage.distance_transform_edt(phase, sampling=(2, 1.25, 1))
    cores, count = ndimage.label(distance > radius, np.ones((3, 3, 3)))
    clusters, _ = ndimage.label(phase, np.ones((3, 3, 3)))
    reached = np.isin(clusters, clusters[cores > 0])

    name = tool.save("phase.npy", phase.astype(np.uint8))
    geometry = ("--dim", 3, "--periodic", "none", "--voxel", "1,1.25,2")
    run = tool.track(name, *geometry, "--threshold", 0.5, "--separate", radius)
    assert run.frames["droplets"].tolist() == [count]
    assert run.droplets["size"].sum() == reached.sum()


def test_each_label_is_a_droplet_wherever_its_sites_lie(tool):
    random = np.random.default_rng(2)
    labels = np.kron(random.integers(0, 40, (9, 12)), np.ones((5, 7), int)).astype(np.uint16)
    values, first = np.unique(labels, return_index=True)
    values = [value for value in values[np.argsort(first)] if value > 0]
    centres = np.array(ndimage.center_of_mass(labels > 0, labels, values))

    run = tool.track(tool.save("labels.npy", labels), "--periodic", "none", "--labels")
    assert run.droplets["size"].tolist() == [(labels == value).sum() for value in values]
    assert run.droplets["y"].tolist() == centres[:, 0].tolist()
    assert run.droplets["x"].tolist() == centres[:, 1].tolist()
