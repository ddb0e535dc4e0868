"""What the tests of `stats` share: its output as columns, and inputs with planted motion."""

import csv
import io

import numpy as np
from points_support import dump, write


def stats(tool, *words, run="run.h5"):
    """The columns of a statistic, by their names without units."""
    header, *rows = csv.reader(io.StringIO(tool.run("stats", run, *words).stdout))
    cells = np.array(rows, str).reshape(len(rows), len(header)).T
    names = [name.split(" [")[0] for name in header]
    return {
        name: column if name in ("kind", "wall") else column.astype(float)
        for name, column in zip(names, cells, strict=True)
    }


def assert_columns(found, rtol=1e-8, atol=1e-10, **expected):
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=rtol, atol=atol, err_msg=name)


def assert_rows(found, names, rows, key=1):
    """The named columns hold these rows, in any order of their first `key` values."""
    assert len(rows) > 0
    columns = np.array(sorted(rows, key=lambda row: row[:key]), float).T
    order = np.lexsort([found[name] for name in reversed(names[:key])])
    assert_columns(
        {name: found[name][order] for name in names}, **dict(zip(names, columns, strict=True))
    )


def track_points(tool, frames, *options, times=None):
    """Tracks frames of points, whose ids are their rows. A point at NaN is absent."""
    lines = [",".join(["time", "id", *"xyz"[: len(frames[0][0])]])]
    for time, points in zip(range(len(frames)) if times is None else times, frames, strict=True):
        for number, point in enumerate(np.asarray(points, float).tolist()):
            if not np.isnan(point[0]):
                lines.append(",".join(map(repr, [time, number, *point])))
    return tool.track(write(tool, "points.csv", "\n".join([*lines, ""])), *options)


def reduced(cell):
    """The same lattice, with tilts of at most half a period."""
    cell = cell.copy()
    for j, k in ((2, 1), (2, 0), (1, 0)):
        cell[j] -= np.round(cell[j, k] / cell[k, k]) * cell[k]
    return cell


def track_cells(tool, fractions, cells, dim, steps=10):
    """Tracks a LAMMPS dump of points at these fractions of each frame's 3 x 3 cell."""
    text = ""
    for frame, (points, cell) in enumerate(zip(fractions, cells, strict=True)):
        (lx, _, _), (xy, ly, _), (xz, yz, lz) = reduced(cell).tolist()
        leans = (0, xy, xz, xy + xz)
        box = (
            "xy xz yz pp pp pp",
            f"{min(leans)!r} {lx + max(leans)!r} {xy!r}",
            f"{min(0, yz)!r} {ly + max(0, yz)!r} {xz!r}",
            f"0 {lz!r} {yz!r}",
        )
        places = (points @ cell[:dim]).tolist()
        rows = [(number, *at) for number, at in enumerate(places) if not np.isnan(at[0])]
        text += dump(rows, step=frame * steps, box=box)
    return tool.track(write(tool, "cells.dump", text), "--dim", dim)


def scattered(counts, rng, jitter=0.25):
    """A shaken grid in the unit cell, so that no two points are close."""
    grid = np.indices(counts).reshape(len(counts), -1).T
    return (grid + 0.5 + rng.uniform(-jitter, jitter, grid.shape)) / counts


def discs(centres, radii, size):
    """A field of `size` (x first) with discs that wrap along x."""
    y, x = np.indices(size[::-1])
    dx = (x[..., None] - centres[:, 0] + size[0] / 2) % size[0] - size[0] / 2
    return (dx**2 + (y[..., None] - centres[:, 1]) ** 2 < radii**2).any(-1).astype(np.uint8)


def quartet(half_width, centre=(0, 0)):
    """The first two are linked below a half-width of 3, and the last two above it."""
    return np.array([(-half_width, 0), (half_width, 0), (0, -3), (0, 3)], float) + centre
