"""The digital and contact rules on a real emulsion, and on a labelled tissue."""

import math
from collections import defaultdict

import h5py
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import KDTree
from test_emulsion import GEOMETRY, expected


def track_with(tool, data, *rule, **options):
    path = data / "emulsion/couette.h5"
    settings = ("--dim", 2, "--threshold", 16, *GEOMETRY, "--neighbours", *rule)
    return tool.track(path, *settings, **options)


def test_digital_links_are_those_of_tlbfind(tool, data):
    links = set(track_with(tool, data, "digital").rows("links", "frame", "a", "b"))
    assert len(links ^ set(expected(data, "tlbfind_links"))) <= 6


@pytest.mark.parametrize("gap", [3, 5])
def test_contacts_of_the_emulsion_are_its_close_pairs(tool, data, gap):
    """No droplet there is small enough to hide a pair."""
    with h5py.File(data / "emulsion/couette.h5") as file:
        phase = file["density"][0] < 16
    labels = ndimage.label(phase, np.ones((3, 3)))[0]
    surface = phase & ~ndimage.binary_erosion(phase)
    owners = labels[surface] - 1
    pairs = owners[KDTree(np.argwhere(surface)).query_pairs(gap + 1, output_type="ndarray")]
    close = {(min(a, b), max(a, b)) for a, b in pairs.tolist() if a != b}

    options = ("--threshold", 0.5, "--periodic", "none", "--neighbours", "contact", "--gap", gap)
    run = tool.track(tool.save("frame.npy", phase.astype("u1")), *options)
    assert len(close) > 100
    assert set(run.rows("links", "a", "b")) == close


def test_labelled_cells_are_linked_where_they_share_sides(tool):
    seeds = np.random.default_rng(1).uniform(0, 24, (40, 3))
    nearest = KDTree(seeds).query(np.indices((24, 24, 24)).reshape(3, -1).T)[1]
    values = np.unique(nearest, return_index=True)[1]
    index = np.argsort(np.argsort(values))[nearest].reshape(24, 24, 24)
    sides = defaultdict(lambda: [0, 0, 0])
    for axis in range(3):
        layers = np.moveaxis(index, axis, 0)
        differ = layers[1:] != layers[:-1]
        for a, b in zip(layers[1:][differ].tolist(), layers[:-1][differ].tolist(), strict=True):
            sides[min(a, b), max(a, b)][axis] += 1

    options = ("--dim", 3, "--periodic", "none", "--labels", "--neighbours", "contact")
    run = tool.track(tool.save("cells.npy", index + 1), *options)
    areas = {(a, b): area for a, b, area in run.rows("links", "a", "b", "area")}
    assert areas == pytest.approx({pair: math.hypot(*lines) for pair, lines in sides.items()})


@pytest.mark.parametrize("rule", [("digital",), ("contact", "--gap", 6)])
def test_ranks_change_nothing(tool, data, rule):
    run = track_with(tool, data, *rule, ranks=3, output="ranks.h5")
    run.assert_identical(track_with(tool, data, *rule))
