"""A Tracker on an mpi4py communicator gives the tables of one process."""

import importlib.util
import os
import shlex
import shutil

import pytest

LAUNCHER = shlex.split(os.environ.get("VOROFLIP_TEST_MPIRUN", "mpirun"))
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMP_NUM_THREADS": "1",
}


@pytest.mark.skipif(
    not importlib.util.find_spec("mpi4py") or not shutil.which(LAUNCHER[0]),
    reason="mpi4py or mpirun is missing",
)
def test_three_ranks(script, device):
    printed = script(
        f"""
        import pytest
        from mpi4py import MPI
        comm, rank = MPI.COMM_WORLD, MPI.COMM_WORLD.rank
        voroflip._ranks.PIECE_BYTES = 1000

        def compare(ours, alone):
            for name in ("droplets", "links", "changes", "events"):
                parts, whole = comm.allgather(getattr(ours, name)), getattr(alone, name)
                for column in whole:
                    assert np.array_equal(np.concatenate([p[column] for p in parts]), whole[column])

        mask = np.indices(foam[0].shape).sum(axis=0) > 30
        options = dict(shape=mask.shape, threshold=0, periodic="xy", device={device!r})
        slab = [np.s_[:50], np.s_[50:50], np.s_[50:]][rank]
        for own in ({{}}, dict(slab=slab, mask=mask[slab])):
            alone = voroflip.Tracker(**options, mask=mask if own else None)
            ours = voroflip.Tracker(**options, **own, comm=comm)
            for frame in foam[:4]:
                with pytest.raises(ValueError, match="the field has shape"):
                    ours.step(frame if rank == 2 else frame[ours.slab])
                assert ours.step(np.asfortranarray(frame[ours.slab])) == alone.step(frame)
                ours.sample("mean", frame[ours.slab])
                alone.sample("mean", frame)
                compare(ours, alone)
            assert np.array_equal(ours.labels(), alone.labels()[ours.slab])
            assert (comm.allreduce(ours.graph()) != alone.graph()).nnz == 0
            ours.close()
            with pytest.raises(ValueError, match="closed"):
                ours.step(foam[0])
        with pytest.raises((TypeError, ValueError), match="threshold cannot be"):
            voroflip.Tracker((8, 8), threshold="high" if rank == 1 else 0, comm=comm)

        generator = np.random.default_rng(1)
        points, ids = generator.random((300, 3)), generator.permutation(300)
        options = dict(dim=3, box=[(0, 1)] * 3, periodic="xyz", device={device!r})
        ours, alone = voroflip.Tracker(**options, comm=comm), voroflip.Tracker(**options)
        for _ in range(3):
            points += generator.normal(0, 0.005, points.shape)
            counts = ours.step_points(points[rank::3], ids=ids[rank::3])
            assert counts == alone.step_points(points, ids=ids)
            compare(ours, alone)
        MPI.Finalize()
        with pytest.raises(RuntimeError, match="MPI is not running"):
            ours.step_points(points, ids=ids)
        print(counts.lost > 0)
        """,
        launcher=[*LAUNCHER, "-n", "3"],
        **SETTINGS,
    )
    assert printed.count("True") == 3
