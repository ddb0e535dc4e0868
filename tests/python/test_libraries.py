"""Arrays of PyTorch and CuPy. What needs a library or a GPU that is missing is skipped."""

import numpy as np
import pytest
import voroflip
from package_support import assert_same_frame, assert_same_runs

OPTIONS = {"threshold": 0, "periodic": "xy"}


def require_gpu():
    try:
        voroflip.Tracker(dim=2, device="gpu").close()
    except RuntimeError as error:
        pytest.skip(str(error))


class Torch:
    def __init__(self, place):
        self.module, self.place = pytest.importorskip("torch"), place
        if place == "cuda" and not self.module.cuda.is_available():
            pytest.skip("PyTorch finds no GPU")

    def put(self, array):
        return self.module.tensor(array, device=self.place)

    def get(self, array):
        return np.asarray(array.cpu() if hasattr(array, "cpu") else array)

    def new_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())


class CuPy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        self.put, self.get = self.module.array, self.module.asnumpy

    def new_stream(self):
        return self.module.cuda.Stream(non_blocking=True)


@pytest.fixture(params=["torch on the cpu", "torch on a gpu", "cupy on a gpu"])
def library(request):
    on_gpu = "gpu" in request.param
    if on_gpu:
        require_gpu()
    chosen = CuPy() if "cupy" in request.param else Torch("cuda" if on_gpu else "cpu")
    chosen.device = "gpu" if on_gpu else "cpu"
    return chosen


def test_frames_in_any_layout(library, foam, run):
    tracker = voroflip.Tracker(foam.shape[1:], device=library.device, **OPTIONS)
    ways = [
        library.put,
        lambda frame: library.put(np.pad(frame, 3))[3:-3, 3:-3],
        lambda frame: library.put(frame.T.copy()).T,
        lambda frame: library.put(np.repeat(frame, 2, axis=1))[:, ::2],
        lambda frame: library.put(frame > 0),
        lambda frame: library.put(frame.astype(np.float16)),
    ]
    for number, frame in enumerate(foam):
        tracker.step(ways[number % len(ways)](frame))
        assert_same_frame(tracker, run, number)
    out = library.put(np.zeros(foam.shape[1:], np.int32))
    assert np.array_equal(library.get(tracker.labels(out)), tracker.labels())


def test_a_volume_with_a_halo_a_mask_and_a_sample(library):
    padded = np.random.default_rng(1).random((12, 22, 72))
    inner = np.s_[1:-1, 1:-1, 1:-1]
    found = []
    for array, device in ((padded, "cpu"), (library.put(padded), library.device)):
        field = array[inner]
        tracker = voroflip.Tracker(field.shape, threshold=0.93, mask=field < 0.99, device=device)
        tracker.step(field)
        tracker.sample("mean", field)
        found.append(tracker.droplets["mean"])
    assert len(found[0]) > 100
    assert np.array_equal(*found)


def test_work_on_the_producers_stream_is_awaited(library, foam, run):
    if library.device != "gpu":
        pytest.skip("only GPUs have streams")
    tracker = voroflip.Tracker(foam.shape[1:], device="gpu", **OPTIONS)
    with library.new_stream():
        frames, field = library.put(foam), library.put(foam[0] * 0)
        ballast = library.put(np.ones(1 << 26, np.float32))
        for number in range(len(foam)):
            for _ in range(50):
                ballast += 1
            field[...] = frames[number]
            tracker.step(field)
            assert_same_frame(tracker, run, number)


def test_functions(library, foam, run):
    labels, count = voroflip.label(library.put(foam[0]), periodic="xy")
    assert count == run.frames["droplets"][0]
    assert isinstance(labels, np.ndarray) == (library.device == "cpu")
    assert np.array_equal(library.get(labels), voroflip.label(foam[0], periodic="xy")[0])
    assert_same_runs(run, voroflip.track(library.put(foam), dim=2, **OPTIONS))

    points = np.random.default_rng(2).random((300, 3), np.float32)
    theirs = library.put(points)
    assert np.array_equal(voroflip.triangulate(theirs)[0], voroflip.triangulate(points)[0])
    tracker = voroflip.Tracker(dim=3, device=library.device)
    tracker.step_points(theirs, ids=library.put(np.arange(300, 0, -1, dtype=np.int32)))
    assert np.array_equal(tracker.droplets["x"], points[::-1, 0])

    grid, expected = voroflip.grid(theirs, 0.1), voroflip.grid(points, 0.1)
    assert np.array_equal(library.get(grid.values), expected.values)
    assert np.array_equal(voroflip.surface(grid, 300).faces, voroflip.surface(expected, 300).faces)


def test_a_gpu_array_needs_a_gpu_tracker(library, foam):
    if library.device != "gpu":
        pytest.skip("the array is on the CPU")
    tracker = voroflip.Tracker(foam.shape[1:], device="cpu", **OPTIONS)
    with pytest.raises(ValueError, match="on a GPU, but the tracker runs on the CPU"):
        tracker.step(library.put(foam[0]))


def test_tensors_of_other_kinds(foam):
    torch = pytest.importorskip("torch")
    frame = torch.tensor(foam[0], requires_grad=True)
    expected = voroflip.label(foam[0])[0]
    assert np.array_equal(voroflip.label(frame)[0], expected)
    assert np.array_equal(voroflip.label(torch.complex(frame, -frame).conj().imag)[0], expected)
    with pytest.raises(TypeError, match="torch.bfloat16"):
        voroflip.label(frame.bfloat16())
    with pytest.raises(ValueError, match="device meta"):
        voroflip.label(frame.to("meta"))
    with pytest.raises(BufferError, match="layout"):
        voroflip.label(frame.detach().to_sparse())


@pytest.mark.parametrize("before", ["", "import torch, h5py, scipy.spatial"])
def test_in_one_process_with_torch(script, before):
    pytest.importorskip("torch")
    script(
        """
        import h5py, scipy.ndimage, torch
        big = torch.tensor(foam[0]).repeat(8, 8)
        expected = scipy.ndimage.label(big > 0, np.ones((3, 3)))[1]
        assert voroflip.label(big.tanh(), threads=2)[1] == expected
        run = voroflip.track(torch.tensor(foam), dim=2, threshold=0, periodic="xy")
        assert np.array_equal(h5py.File(run.path)["links/a"], run.links["a"])
        """,
        before=before,
        OMP_NUM_THREADS="2",
    )
