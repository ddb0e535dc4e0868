"""`label` and `triangulate`, against SciPy."""

import numpy as np
import pytest
import scipy.ndimage
import scipy.spatial
import voroflip
from package_support import layouts


@pytest.mark.parametrize("seed", range(24))
def test_labels_are_scipys(seed, device):
    generator = np.random.default_rng(seed)
    dim, connectivity = 2 + seed % 2, ("full", "face")[seed // 2 % 2]
    field = generator.random(generator.integers(1, (200, 70)[dim - 2], dim))
    threshold = generator.uniform(0.3, 0.95)
    reach = scipy.ndimage.generate_binary_structure(dim, dim if connectivity == "full" else 1)
    expected, count = scipy.ndimage.label(field > threshold, reach)
    labels, found = voroflip.label(field, threshold, connectivity=connectivity, device=device)
    assert (found, labels.dtype) == (count, np.int32)
    assert np.array_equal(labels, expected)


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": 0, "periodic": "xy"},
        {"threshold": 0.7, "below": True, "min_size": 3, "max_size": 900},
        {"threshold": -0.5, "separate": 2, "periodic": "x"},
        {"labels": True},
    ],
)
def test_labels_are_the_trackers(foam, options, device):
    field = (foam[3] * 9).astype(int) if "labels" in options else foam[3]
    mask = np.indices(field.shape).sum(axis=0) % 50 > 3
    tracker = voroflip.Tracker(field.shape, mask=mask, device=device, **options)
    droplets = tracker.step(field).droplets
    assert droplets > 0
    for array in layouts(field).values():
        out = np.full(field.shape, -1, np.int32)
        labels, count = voroflip.label(array, mask=mask, out=out, device=device, **options)
        assert labels is out
        assert count == droplets
        assert np.array_equal(labels, tracker.labels())


def test_labels_may_replace_their_field(foam):
    field = (foam[0] > 0).astype(np.int32)
    assert np.array_equal(voroflip.label(field, out=field)[0], voroflip.label(foam[0])[0])


@pytest.mark.parametrize("dim", [2, 3])
def test_simplices_are_scipys(dim, device):
    points = np.random.default_rng(dim).normal(size=(1500, dim))
    expected = set(map(frozenset, scipy.spatial.Delaunay(points).simplices.tolist()))
    for array in layouts(points).values():
        mesh = voroflip.triangulate(array, device=device)
        assert set(map(frozenset, mesh.simplices.tolist())) == expected
    for simplex, beside in zip(mesh.simplices[:50], mesh.neighbours, strict=False):
        for corner, other in zip(simplex, beside, strict=True):
            assert other < 0 or set(simplex) - set(mesh.simplices[other]) == {corner}


def test_few_and_equal_points():
    mesh = voroflip.triangulate([(0, 0), (1, 0), (0, 1), (1, 0)])
    assert mesh.simplices.tolist() == [[0, 1, 2]]
    assert mesh.twins.tolist() == [-1, -1, -1, 1]
    assert voroflip.triangulate(np.empty((0, 3))).simplices.shape == (0, 4)


def test_bad_input():
    with pytest.raises(ValueError, match=r"shape \(5,\)"):
        voroflip.label(np.ones(5))
    with pytest.raises(ValueError, match=r"shape \(0, 0\)"):
        voroflip.label(np.ones((0, 0)))
    with pytest.raises(ValueError, match=r"the mask has shape \(3, 2\)"):
        voroflip.label(np.ones((2, 3)), mask=np.ones((3, 2)))
    with pytest.raises(TypeError, match="dtype <U1"):
        voroflip.label([["a"]])
    with pytest.raises(TypeError, match="out must be an array"):
        voroflip.label([[1]], out=[[0]])
    with pytest.raises(ValueError, match=r"shape \(5, 4\)"):
        voroflip.triangulate(np.ones((5, 4)))
    with pytest.raises(ValueError, match="row 1 has y = nan"):
        voroflip.triangulate([(0, 0), (1, np.nan)])
