"""Laguerre links against the lower hull of the lifted points, which Qhull finds."""

import itertools

import numpy as np
import pytest
from points_support import write
from scipy.spatial import ConvexHull


def lifted_hull_links(points, radii):
    hull = ConvexHull(np.column_stack([points, (points**2).sum(axis=1) - radii**2]))
    lower = hull.simplices[hull.equations[:, -2] < 0]
    return {pair for row in lower.tolist() for pair in itertools.combinations(sorted(row), 2)}


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("giants", [0, 4])
def test_links_are_the_edges_of_the_lifted_hull(tool, dim, giants):
    random = np.random.default_rng(dim + giants)
    count = 3000
    width = count ** (1 / dim)
    points = random.uniform(-width / 2, width / 2, (count, dim))
    radii = random.uniform(0.1, 1, count)
    radii[:giants] = width / 6
    rows = [",".join(map(repr, row)) for row in np.column_stack([points, radii]).tolist()]
    text = "\n".join([",".join([*"xyz"[:dim], "radius"]), *rows, ""])
    run = tool.track(write(tool, "balls.csv", text), "--neighbours", "laguerre")
    links = run.tables["links"]
    expected = lifted_hull_links(points, radii)
    assert set(zip(links["a"].tolist(), links["b"].tolist(), strict=True)) == expected
    assert (run.droplets["radius"] == radii).all()
    assert (run.droplets["neighbours"] == 0).sum() > count / 50
