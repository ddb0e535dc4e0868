"""The Tracker, against runs, known cases and NumPy."""

import ctypes
import struct
import sys
import tracemalloc
import types

import numpy as np
import pytest
import voroflip
from package_support import OnlyDLPack, assert_same_columns, assert_same_frame, layouts


@pytest.fixture
def tracker(foam, device):
    options = {"threshold": 0, "periodic": "xy", "measure_cells": True, "device": device}
    with voroflip.Tracker(foam.shape[1:], **options) as made:
        yield made


def test_frames_are_those_of_a_run(tracker, foam, run):
    for number, frame in enumerate(foam):
        counts = tracker.step(frame)
        assert counts._asdict() == {name: run.frames[name][number] for name in counts._fields}
        assert_same_frame(tracker, run, number)
    assert (tracker.graph() != run.graph(-1)).nnz == 0


@pytest.mark.parametrize("shape", [(37, 70), (9, 21, 66), (1, 70), (40, 1), (5, 1, 9)])
def test_any_layout_and_dtype(shape, device):
    generator = np.random.default_rng(len(shape))
    values = generator.integers(0, 10, shape)
    mask, other = generator.random(shape) < 0.9, generator.random(shape)

    def droplets(field, fluid, sample, threshold=8):
        with voroflip.Tracker(shape, threshold=threshold, mask=fluid, device=device) as tracker:
            tracker.step(field)
            tracker.sample("mean", sample)
            return tracker.droplets, tracker.labels()

    expected, labels = droplets(values, mask, other)
    assert np.array_equal(labels > 0, (values > 8) & mask)
    means = np.bincount(labels.flat, other.flat)[1:] / expected["size"]
    assert expected["mean"] == pytest.approx(means)
    for name, field in layouts(values.astype("f4")).items():
        found, _ = droplets(field, layouts(mask)[name], layouts(other)[name])
        assert_same_columns(expected, found)
    for dtype in "efdbBhHiIlLqQ":
        assert_same_columns(expected, droplets(values.astype(dtype), mask, other)[0])
        assert_same_columns(expected, droplets(OnlyDLPack(values.astype(dtype)), mask, other)[0])
    assert_same_columns(expected, droplets(values > 8, mask.tolist(), other, threshold=0)[0])


def test_a_broadcast_field(device):
    tracker = voroflip.Tracker((6, 5), threshold=0, device=device)
    assert tracker.step(np.broadcast_to([1, 0, 1, 0, 1], (6, 5))).droplets == 3
    assert tracker.step(np.broadcast_to(1, (6, 5))).droplets == 1


@pytest.mark.parametrize("old", [False, True])
def test_dlpack_is_not_copied_and_is_released_once(tracker, foam, run, old):
    padded = np.pad(foam[0], 2)
    for view in (padded[2:-2, 2:-2], np.asfortranarray(foam[0])):
        holders, producer = sys.getrefcount(view), OnlyDLPack(view, old=old)
        tracemalloc.start()
        tracker.step(producer)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < view.nbytes / 10
        assert set(producer.streams) == {None}
        del producer
        assert sys.getrefcount(view) == holders
        assert np.array_equal(tracker.droplets["x"], run.droplets.frame(0)["x"])


def test_a_cuda_producer_is_given_the_default_stream(tracker, foam):
    producer = OnlyDLPack(foam[0].copy(), device=(2, 0), old=True)
    tracker.step(producer)
    assert producer.streams == [1]


def test_a_tensor_that_claims_to_be_on_a_gpu_is_not_read(foam):
    class Claims(OnlyDLPack):
        def __dlpack__(self, stream=None):
            capsule = self.array.__dlpack__()
            pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
            tensor = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
            ctypes.c_int32.from_address(tensor + 8).value = 2
            return capsule

    tracker = voroflip.Tracker(foam.shape[1:], threshold=0, device="cpu")
    with pytest.raises(ValueError, match="on a GPU, but the tracker runs on the CPU"):
        tracker.step(Claims(foam[0].copy(), device=(2, 0)))


def test_shear(tool, tmp_path, device):
    words = ["--size=192x128", "--spacing=16", "--frames=4", "--flow=shear"]
    printed = tool("synth", "-o", tmp_path / "foam.npy", *words)
    offsets = [float(line.split(",")[-1]) for line in printed.splitlines()[1:]]
    frames = np.load(tmp_path / "foam.npy")
    run = voroflip.track(frames, dim=2, threshold=0, periodic="xy", shear_offsets=offsets)
    assert len(set(run.frames["droplets"])) == 1
    tracker = voroflip.Tracker(frames.shape[1:], threshold=0, periodic="xy", device=device)
    for number, (frame, offset) in enumerate(zip(frames, offsets, strict=True)):
        tracker.step(frame, shear=offset)
        assert_same_frame(tracker, run, number)


def test_points(device):
    tracker = voroflip.Tracker(dim=2, box=[(-0.5, 20.5)] * 2, device=device, measure_cells=True)
    tracker.step_points([(8, 10), (12, 10), (10, 7), (10, 13)], ids=[1, 2, 3, 4])
    assert tracker.links["area"][0] == pytest.approx(5 / 3)
    later = np.array([(10, 13), (10, 7), (14, 10), (6, 10)], np.float32, order="F")
    assert tracker.step_points(later, ids=np.arange(4, 0, -1, dtype=np.uint8)).t1 == 1
    changes = tracker.changes
    rows = list(zip(changes["change"], changes["a"], changes["b"], strict=True))
    assert rows == [("lost", 0, 1), ("gained", 2, 3)]
    assert tracker.step_points(np.empty((0, 2)), ids=[]).deaths == 4


def test_tilted_boxes_and_radii(device):
    tracker = voroflip.Tracker(dim=2, periodic="xy", device=device)
    assert tracker.step_points([(1, 1)], box=[(0, 8), (0, 6)]).links == 2
    assert tracker.step_points([(1, 1)], box=[(0, 8), (0, 6)], tilt=3).links == 3
    options = {"neighbours": "laguerre", "measure_cells": True, "device": device}
    tracker = voroflip.Tracker(dim=2, box=[(0, 10), (0, 1)], **options)
    tracker.step_points([(3, 0.5), (7, 0.5)], radii=[3, 1])
    assert tracker.droplets["volume"] == pytest.approx([6, 4])


def test_tables_outlive_the_frame_and_the_tracker(tracker, foam, run):
    tracker.step(foam[0])
    droplets = tracker.droplets
    tracker.step(foam[1])
    assert len(tracker.droplets) > 0
    tracker.close()
    assert_same_columns(droplets, run.droplets.frame(0))
    for use in (lambda: tracker.step(foam[0]), lambda: tracker.links, tracker.labels):
        with pytest.raises(ValueError, match="closed"):
            use()


def test_bad_frames_leave_no_trace(tracker, foam, run):
    frame = foam[1]
    tracker.step(foam[0])
    for field, kind, message in [
        (frame.T, ValueError, r"shape \(256, 192\), but must have shape \(192, 256\)"),
        (frame.astype(complex), TypeError, "dtype complex128"),
        (OnlyDLPack(frame.astype("c8")), TypeError, "must hold booleans"),
        (frame.astype(np.longdouble), TypeError, "dtype float128"),
        (frame.astype(object), TypeError, "dtype object"),
        (frame.astype("m8[s]"), TypeError, "dtype timedelta64"),
        (np.ma.masked_less(frame, 0), TypeError, "masked"),
        (OnlyDLPack(frame, device=(10, 0)), ValueError, r"device \(10, 0\)"),
        ("foam.npy", TypeError, "not str"),
        (3.5, ValueError, r"shape \(\)"),
    ]:
        with pytest.raises(kind, match=message):
            tracker.step(field)
    for shear in (np.nan, (1, 2), (1, 2, 3)):
        with pytest.raises(ValueError, match="shear|offset"):
            tracker.step(frame, shear=shear)
    with pytest.raises(ValueError, match="takes fields"):
        tracker.step_points([(1, 1)])
    tracker.step(frame)
    assert_same_frame(tracker, run, 1)
    with pytest.raises(ValueError, match="'x'|x is|column"):
        tracker.sample("x", frame)
    with pytest.raises(TypeError, match="dtype int64"):
        tracker.labels(np.zeros(frame.shape, np.int64))
    with pytest.raises(ValueError, match="writable"):
        tracker.labels(np.broadcast_to(np.int32(0), frame.shape))


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"points": np.zeros((3, 3))}, ValueError, r"shape \(N, 2\)"),
        ({"points": [(0, np.inf)]}, ValueError, "not finite"),
        ({"ids": [1]}, ValueError, r"ids has shape \(1,\)"),
        ({"ids": [0.5, 1]}, TypeError, "must hold integers"),
        ({"ids": np.array([1, 1 << 63], np.uint64)}, ValueError, "int64 cannot hold"),
        ({"ids": [7, 7]}, ValueError, "7"),
        ({"box": [(0, 1)]}, ValueError, "2 pairs"),
        ({"box": [(0, 1), (0, 1)]}, ValueError, "outside"),
    ],
)
def test_bad_points(arguments, kind, message):
    with pytest.raises(kind, match=message):
        voroflip.Tracker(dim=2).step_points(**{"points": [(1, 1), (2, 3)], **arguments})


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"shape": None}, ValueError, "threshold is for fields"),
        ({"shape": (0, 0)}, ValueError, "positive lengths"),
        ({"shape": (4.5, 4)}, TypeError, "whole number"),
        ({"shape": np.ones((4, 4))}, TypeError, "takes the shape"),
        ({"shape": (1 << 70, 4)}, ValueError, "size cannot be"),
        ({"shape": (1 << 27, 1 << 27)}, ValueError, "sites"),
        ({"dim": 3}, ValueError, "3 positive lengths"),
        ({"threshold": None}, ValueError, "needs a threshold"),
        ({"threshold": "auto"}, TypeError, "threshold cannot be 'auto'"),
        ({"periodic": "xz"}, ValueError, "letters from 'xy'"),
        ({"periodic": "x", "walls": "x"}, ValueError, "both periodic and walled"),
        ({"neighbours": "contact"}, ValueError, "needs gap"),
        ({"device": "cuda"}, ValueError, "'auto', 'cpu', 'gpu'"),
        ({"threads": 4096}, ValueError, "threads must be from 1"),
        ({"voxel": (1, 0)}, ValueError, "voxel must be positive"),
        ({"mask": np.ones((2, 2))}, ValueError, "the mask has shape"),
        ({"comm": 3}, TypeError, "mpi4py communicator"),
    ],
)
def test_bad_options(options, kind, message):
    with pytest.raises(kind, match=message):
        voroflip.Tracker(**{"shape": (4, 4), "threshold": 0, **options})


def test_too_little_memory(foam):
    with pytest.raises(MemoryError):
        voroflip.Tracker(foam.shape[1:], threshold=0, memory_limit=20_000).step(foam[0])


def test_an_output_that_is_exported_as_a_copy_is_refused(tracker, foam):
    """The capsule is made by hand, since NumPy 1 has no flags."""
    labels = np.zeros(foam.shape[1:], np.int32)
    cpu, axes, int32 = 1, 2, 32 << 8 | 1 << 16
    shape = np.array(labels.shape, np.int64)
    tensor = labels.ctypes.data, cpu, 0, axes, int32, shape.ctypes.data, 0, 0
    wrap = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p)

    def output(flags):
        managed = struct.pack("IIPPQPiiiIPPQ", 1, 0, 0, 0, flags, *tensor)
        new = wrap(("PyCapsule_New", ctypes.pythonapi))
        return types.SimpleNamespace(
            __dlpack__=lambda **_: new(managed, b"dltensor_versioned", None)
        )

    droplets = tracker.step(foam[0]).droplets
    for flags in (1, 2):
        with pytest.raises(ValueError, match="writable"):
            tracker.labels(output(flags))
    tracker.labels(output(0))
    assert labels.max() == droplets


def test_ctrl_c_at_the_end_of_a_step_leaves_that_frame(tracker, foam, run):
    def interrupt(frame, event, function):
        if event == "c_return" and function.__name__ == "step":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sys.setprofile(interrupt)
        tracker.step(foam[0])
    assert (tracker.graph() != run.graph(0)).nnz == 0


def test_memory_limits_as_they_are_typed(foam):
    assert voroflip.Tracker(foam.shape[1:], threshold=0, memory_limit=1e9).step(foam[0]).droplets
    with pytest.raises(MemoryError):
        voroflip.Tracker(foam.shape[1:], threshold=0, memory_limit=1e3).step(foam[0])
    with pytest.raises(TypeError, match="memory_limit must be a number"):
        voroflip.Tracker(dim=2, memory_limit="1G")
