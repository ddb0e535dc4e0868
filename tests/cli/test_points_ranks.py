"""Points give the same tables on any number of ranks."""

import numpy as np
import pytest
from points_support import dump, write


def wandering(dim, count, seed):
    rng = np.random.default_rng(seed)
    steps = rng.normal(scale=0.05, size=(4, count, dim))
    return rng, 10 * rng.random((count, dim)) + steps.cumsum(axis=0)


def sheared_dump(tool):
    """Periodic in 3D, with a growing tilt and rows in a new order in each frame."""
    rng, frames = wandering(3, 400, seed=1)
    text = ""
    for step, points in enumerate(frames):
        box = "xy xz yz pp pp pp", f"0 {10 + step / 8} {step / 8}", "0 10 0", "0 10 0"
        rows = [(id, *points[id].tolist()) for id in rng.permutation(len(points))]
        text += dump(rows, "id xu yu zu", step, box)
    return (write(tool, "sheared.dump", text),)


def crowd_table(tool):
    """Open in 2D and sorted by id. Points come and go, and the last frame has only two."""
    rng, frames = wandering(2, 1500, seed=2)
    present = rng.random(frames.shape[:2]) < 0.97
    present[-1] = np.arange(frames.shape[1]) < 2
    rows = [(id, frame, *frames[frame, id]) for id, frame in np.argwhere(present.T)]
    np.savetxt(tool.folder / "crowd.txt", rows, header="id frame x y")
    return ("crowd.txt",)


def channel_array(tool):
    """No ids, periodic in x and walled in y."""
    _, frames = wandering(2, 600, seed=3)
    return tool.save("channel.npy", frames), "--box", "0:10,-1:11", "--periodic", "x"


@pytest.mark.parametrize("make", [sheared_dump, crowd_table, channel_array])
def test_tables_do_not_depend_on_the_ranks(tool, make):
    words = make(tool)
    alone = tool.track(*words)
    assert alone.frames["lost"][1:3].min() > 0
    for ranks in 2, 3, 7:
        tool.track(*words, ranks=ranks).assert_identical(alone)
