"""The file of --save-labels, against SciPy's labels, and read back by --labels."""

import h5py
import numpy as np
import pytest
from fields import PLAIN, blobs, specks
from long_runs import EACH_FRAME, Writer, resume, saved_frames, wait_until
from scipy import ndimage

SAVE = ("--save-labels", "labels.h5")


def scipy_labels(frames):
    return np.stack([ndimage.label(flags, np.ones((3,) * flags.ndim))[0] for flags in frames])


def saved(tool):
    with h5py.File(tool.folder / "labels.h5") as file:
        assert (file["labels"].dtype, file["labels"].compression) == (np.int32, "gzip")
        return file["labels"][()], file["time"][()].tolist()


@pytest.mark.parametrize(
    ("shape", "ranks"), [((1100, 700), 1), ((1100, 700), 3), ((2, 9), 3), ((5, 260, 270), 2)]
)
def test_saved_labels_are_scipys_and_give_the_same_run(tool, shape, ranks):
    frames = np.stack([blobs(shape, seed, min(3, shape[0] / 4)) > 2 for seed in range(3)])
    frames[:, 0, 0] = True
    words = (tool.save("f.npy", frames), *PLAIN, "--dim", len(shape), "--every", 2, "--dt", 0.25)
    run = tool.track(*words, *SAVE, "--threads", 1, ranks=ranks)
    labels, times = saved(tool)
    assert np.array_equal(labels, scipy_labels(frames[::2]))
    assert times == [0, 0.5]
    tool.track("labels.h5", "--labels", "--periodic", "none").assert_identical(run)


def test_labels_replace_nothing_unasked(tool):
    words = ("track", tool.save("f.h5", specks((9, 9))), *PLAIN, "-o", "run.h5")
    tool.save("labels.h5", b"earlier")
    for options, wanted in (
        (SAVE, "labels.h5 exists; give --overwrite"),
        ((*SAVE, "--resume"), "labels.h5 exists; give --overwrite"),
        (("--save-labels", "./f.h5", "--overwrite"), "is also an input"),
        (("--save-labels", "./run.h5"), "both name run.h5"),
        (("--save-labels", "labels.tif"), "writes HDF5"),
        ((*SAVE, "--overwrite", tool.save("g.vtk", b"# vtk DataFile")), "g.vtk"),
    ):
        assert wanted in tool.refuse(*words, *options)
    assert (tool.folder / "labels.h5").read_bytes() == b"earlier"
    assert {path.name for path in tool.folder.iterdir()} == {"f.h5", "g.vtk", "labels.h5"}


def test_a_resumed_run_saves_the_labels_of_all_frames(tool):
    frames = np.stack([specks((20, 30), seed) for seed in range(9)])
    names = [tool.save(f"f{number}.npy", flags) for number, flags in enumerate(frames)]
    options = (*PLAIN, *SAVE, "--resume", "-o", "run.h5", "--device", tool.device)
    tool.run("track", *names[:6], *options)
    tool.run("track", *names, *options)
    labels, times = saved(tool)
    assert np.array_equal(labels, scipy_labels(frames))
    assert times == list(range(9))


def test_a_resumed_run_clears_away_the_labels_of_a_killed_one(tool):
    flags = specks((20, 30))
    words = (tool.save("f0.npy", flags), *PLAIN, *SAVE)
    with Writer(tool, *words, *EACH_FRAME, "--follow", "--settle", 0.05):
        wait_until(lambda: saved_frames(tool) == 1)
    assert len(list(tool.folder.glob("labels.h5.*.tmp"))) == 1
    resume(tool, *words)
    assert [path.name for path in tool.folder.glob("labels*")] == ["labels.h5"]
    assert np.array_equal(saved(tool)[0], scipy_labels([flags]))
