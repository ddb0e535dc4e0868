"""The tables do not depend on the number of ranks or threads."""

import h5py
import numpy as np
import pytest
from fields import blobs, specks, vtk_file


def drifting(shape, frames=4):
    """Blobs that move and slowly change shape."""
    first, second = blobs(shape, 1, 2), blobs(shape, 2, 2)
    return np.stack([np.roll(first + 0.1 * t * second, t, 0) for t in range(frames)])


def ragged_clusters_near_percolation(tool):
    name = tool.save("field.npy", specks((3, 61, 83), fraction=0.39))
    return name, "--dim", 2, "--threshold", 0.5, "--periodic", "xy"


def a_cluster_through_every_slab(tool):
    field = drifting((70, 90))
    field[:, :, 39:44] = -1
    field[:, 1:-1, 41] = 2
    return tool.save("field.h5", field), "--dim", 2, "--threshold", 0.8, "--periodic", "xy"


def a_mask_and_an_automatic_threshold(tool):
    with h5py.File(tool.folder / "field.h5", "w") as file:
        field = np.exp(drifting((90, 120)))
        file.create_dataset("rho", data=field, chunks=(3, 16, 50), compression="gzip", shuffle=True)
    mask = tool.save("mask.vtk", vtk_file(blobs((90, 120), 3, 5) + 1, binary=False))
    return "field.h5", "--dim", 2, "--mask", mask, "--periodic", "x", "--walls", "y"


def volumes_in_fortran_order(tool):
    name = tool.save("field.npy", np.asfortranarray(drifting((30, 34, 38), 3)))
    return name, "--threshold", 1.5, "--periodic", "xz"


def enough_droplets_for_several_parts(tool):
    name = tool.save("field.npy", specks((3, 1000, 1200)))
    return name, "--dim", 2, "--threshold", 0.5, "--periodic", "y"


@pytest.mark.parametrize(
    "scene",
    [
        ragged_clusters_near_percolation,
        a_cluster_through_every_slab,
        a_mask_and_an_automatic_threshold,
        volumes_in_fortran_order,
        enough_droplets_for_several_parts,
    ],
)
def test_one_answer(tool, scene):
    words = scene(tool)
    alone = tool.track(*words, "--device", "cpu", "--threads", 1, output="alone.h5")
    assert alone.frames["links"].all()
    assert alone.frames["events"][1:].all()
    tool.track(*words, "--threads", 3).assert_identical(alone)
    for ranks in (2, 3, 7):
        run = tool.track(*words, ranks=ranks)
        run.assert_identical(alone)
        assert run.settings["threshold"] == alone.settings["threshold"]
        assert run.stdout.count("ranks:") == 1
    assert not list(tool.folder.glob("*.h5.*"))


@pytest.mark.parametrize(
    "plugin",
    [
        {},
        {"PMIX_RANK": "0", "PMIX_NAMESPACE": "slurm.pmix.8.0"},
        {"PMI_RANK": "0", "PMI_SIZE": "1"},
    ],
)
def test_a_lone_slurm_task_needs_no_mpi(tool, monkeypatch, plugin):
    """What srun sets, by its --mpi option. Open MPI aborts if it is started here."""
    words = ragged_clusters_near_percolation(tool)
    by_hand = tool.track(*words, output="by_hand.h5")
    step = {"JOBID": "8", "STEP_ID": "0", "NODELIST": "n1", "PROCID": "0", "STEP_NUM_TASKS": "1"}
    for name, value in ({f"SLURM_{name}": value for name, value in step.items()} | plugin).items():
        monkeypatch.setenv(name, value)
    tool.track(*words).assert_identical(by_hand)
