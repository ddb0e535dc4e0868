"""Vectors and moves round events, in the events' own axes."""

import h5py
import numpy as np
import pytest
from stats_support import (
    assert_columns,
    discs,
    quartet,
    scattered,
    stats,
    track_cells,
    track_points,
)


def around(tool, column, *words):
    return stats(tool, "around", "--column", column, *words)


@pytest.mark.parametrize("angle", [0, 40, 90, 140])
def test_a_t1_pulls_along_its_axis_and_pushes_across(tool, angle):
    """The lost link's ends part by 0.2 each and the others close by 0.1, while all drift."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    cross = [[(-a, 0), (a, 0), (0, -b), (0, b)] for a, b in ((2.9, 3.05), (3.1, 2.95))]
    frames = np.array(cross) @ [[cos, sin], [-sin, cos]] + [[(9.5, 19)], [(11.5, 20.5)]]
    track_points(tool, frames)
    words, nan = ("--kind", "t1", "--distance", 4.5, "--bins", 3, "--lag", 1), np.nan
    along, across = (around(tool, name, *words)["mean"] for name in ("move_along", "move_across"))
    assert np.isnan(along[:9]).all()  # no step leads to the first frame
    assert_columns({"along": along[9:18]}, along=[nan, 0, nan, -0.2, nan, 0.2, nan, 0, nan])
    assert_columns({"across": across[9:18]}, across=[nan, 0.1, nan, 0, nan, 0, nan, -0.1, nan])


@pytest.mark.parametrize("dim", [2, 3])
def test_moves_round_events_in_a_sheared_box(tool, dim):
    """Against sums over all images, with the non-affine moves that `displacement` prints."""
    rng, side, rate, reach = np.random.default_rng(4), 12.0, 0.15, 4.0
    counts = (6, 6) if dim == 2 else (4, 4, 4)
    fractions = scattered(counts, rng) + rng.normal(0, 0.01, (6, np.prod(counts), dim)).cumsum(0)
    cells = np.array([side * np.array([[1, 0, 0], [rate * t, 1, 0], [0, 0, 1]]) for t in range(6)])
    run = track_cells(tool, fractions, cells, dim)
    cells = cells[:, :dim, :dim]
    shifts = np.indices([5] * dim).reshape(dim, -1).T - 2
    moves = stats(tool, "displacement")
    nonaffine = np.column_stack([moves[f"nonaffine_{k}"] for k in "xyz"[:dim]])
    nonaffine, d2min = nonaffine.reshape(5, -1, dim), moves["d2min"].reshape(5, -1)

    found = {name: [] for name in ("d2min", "move_along", "move_across", "nonaffine_across")}
    for frame, change, a, b in run.rows("changes", "frame", "change", "a", "b"):
        if change == "gained" or frame < 4:
            continue
        now, past = ((fractions[t][:, None] + shifts) @ cells[t] for t in (frame, frame - 1))
        home = len(shifts) // 2
        image = np.linalg.norm(now[b] - now[a, home], axis=1).argmin()
        axis = now[b, image] - now[a, home]
        axis *= np.sign(axis[0]) / np.linalg.norm(axis)
        now, past = (at - (at[a, home] + at[b, image]) / 2 for at in (now, past))
        near = np.linalg.norm(now, axis=2) <= reach
        for point, way, move in zip(near.nonzero()[0], now[near], (now - past)[near], strict=True):
            out = np.array([-axis[1], axis[0]]) if dim == 2 else way - way @ axis * axis
            out = out / np.linalg.norm(out) if dim == 2 or point not in (a, b) else out * np.nan
            found["d2min"].append(d2min[frame - 1, point])
            found["move_along"].append((move @ axis, way @ axis > 0))
            found["move_across"].append(move @ out)
            found["nonaffine_across"].append(nonaffine[frame - 1, point] @ out)

    words = ("--distance", reach, "--lag", 0, "--frames", "4:")
    along, ahead = np.array(found.pop("move_along")).T
    quarters = around(tool, "move_along", *words, "--bins", 2)
    sums = np.nan_to_num(quarters["mean"]) * quarters["samples"]
    assert sums[1::2].sum() == pytest.approx(along @ ahead)
    for name, values in found.items():
        expected = {"mean": np.nanmean(values), "samples": np.isfinite(values).sum()}
        assert expected["samples"] > 20
        assert_columns(around(tool, name, *words), **expected)


def test_a_sampled_vector_is_turned_with_the_event(tool):
    """The lost link lies along y, so across is -x."""
    field = np.array([discs(quartet(w)[:, ::-1] * 3 + 20, 3, (40, 40)) for w in (2.5, 3.5)])
    with h5py.File(tool.folder / "a.h5", "w") as file:
        file["field"], file["u"] = field, np.ones((*field.shape, 2)) * (3, 7)
    options = "--dataset field --sample u --threshold 0.5 --dim 2 --walls xy"
    tool.track("a.h5", *options.split())
    assert_columns(around(tool, "u_along", "--lag", 0), mean=7, samples=4)
    assert_columns(around(tool, "u_across", "--lag", 0), mean=-3, samples=4)
    for column in ("v_along", "u" * 40 + "_across", "nonaffine"):
        message = tool.refuse("stats", "run.h5", "around", "--column", column)
        assert "u_x, u_y" in message and "d2min, and V_along or V_across" in message
