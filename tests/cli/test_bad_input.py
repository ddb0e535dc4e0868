"""Bad usage and bad input end every rank with one clear message, and harm no earlier result."""

import io
import os
import resource

import h5py
import numpy as np
import pytest
from fields import PLAIN, blobs, specks, vtk_file, vtk_head, vtk_scalars

FLAGS = specks((40, 50))
EARLIER = b"an earlier result"


def refuse_track(tool, *words, **options):
    """The message of a run that must fail and leave nothing but the parts that it names."""
    tool.save("run.h5", EARLIER)
    before = set(tool.folder.iterdir())
    base = ("-o", "run.h5", "--overwrite", "--device", tool.device)
    message = tool.refuse("track", *base, *words, **options)
    assert (tool.folder / "run.h5").read_bytes() == EARLIER
    assert set(tool.folder.iterdir()) == before | tool.kept_parts(message)
    return message


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def npy_claiming(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f4", "fortran_order": False, "shape": shape}
    )
    return file.getvalue() + bytes(64)


@pytest.fixture
def inputs(tool):
    for name in ("f1.npy", "f1.h5"):
        tool.save(name, FLAGS)
        tool.save(f"cut_{name}", (tool.folder / name).read_bytes()[:-100])
    tool.save("f2.npy", FLAGS[:, 1:])
    tool.save("stack.npy", np.stack([FLAGS] * 3))
    tool.save("wraps.npy", blobs((100, 120)) > 0.5)
    with h5py.File(tool.folder / "two.h5", "w") as file:
        file["oil"] = file["phases/water"] = FLAGS


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("f1.npy gone.npy", "gone.npy: No such file"),
        ("cut_f1.npy", "cut_f1.npy: the file is truncated"),
        ("cut_f1.h5", "cut_f1.h5: cannot be opened as HDF5: truncated"),
        ("two.h5 --dataset air", "no field 'air'; the file holds oil, phases/water"),
        ("two.h5", "with --dataset: oil, phases/water"),
        ("f1.npy f2.npy", "f2.npy has shape (40, 49), but a frame of f1.npy has shape (40, 50)"),
        ("f1.npy --mask f2.npy", "the mask f2.npy has shape (40, 49)"),
        ("stack.npy --periodic xy", "give --dim 2 or --dim 3"),
        ("wraps.npy", "give --periodic xy, or --periodic none"),
        ("f1.npy --colour", "no option --colour"),
    ],
)
def test_bad_input_on_any_number_of_ranks(tool, words, wanted, ranks):
    assert wanted in refuse_track(tool, *words.split(), ranks=ranks)


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("", "too few arguments"),
        (".", "this is a folder"),
        ("f1.npy --threshold", "--threshold needs a value"),
        ("f1.npy --threshold nan", "--threshold takes a number"),
        ("f1.npy --threshold 1,5", "--threshold takes a number"),
        ("f1.npy --connectivity 8", "takes full|face"),
        ("f1.npy --min-size 0", "--min-size takes a whole number from 1 up"),
        ("f1.npy --min-size 5 --max-size 4", "--max-size takes a whole number from 5 up"),
        ("f1.npy --every 0", "--every takes"),
        ("f1.npy --dt 0", "--dt takes a positive number"),
        ("f1.npy --max-move -1", "--max-move takes a positive number"),
        ("f1.npy --threads 1.5", "--threads takes"),
        ("f1.npy --memory-limit lots", "--memory-limit takes a size"),
        ("f1.npy --device tpu", "--device takes auto|cpu|gpu"),
        ("f1.npy --dim 4", "--dim takes"),
        ("f1.npy --dim 3", "is not a field in 3D"),
        ("f1.npy --periodic xz", "is not a field in 3D"),
        ("f1.npy --dim 2 --walls z", "--walls names z"),
        ("f1.npy --periodic q", "--periodic takes"),
        ("f1.npy --periodic x --walls xy", "both name x"),
        ("f1.npy --dataset rho", "leave out --dataset"),
        ("f1.npy --fluid-values 1", "--fluid-values needs --mask"),
        ("f1.npy --mask gone.npy", "the mask gone.npy: No such file"),
        ("f1.npy --mask two.h5", "with --mask-dataset"),
        ("f1.npy --mask stack.npy", "holds 3 frames"),
        ("f1.npy --mask f1.h5 --fluid-values 7", "leaves no fluid"),
        ("f1.npy --mask f1.h5", "uniform, so it suggests no threshold"),
        ("f1.npy -o gone/run.h5", "cannot write gone/run.h5"),
        ("f1.npy -o .", "is not a plain file"),
        ("f1.h5 -o ./f1.h5", "is also an input"),
        ("f1.npy --mask f1.h5 -o f1.h5", "is also an input"),
    ],
)
def test_bad_usage(tool, words, wanted):
    assert wanted in refuse_track(tool, *words.split())


TEXT = vtk_file(FLAGS, binary=False)
BAD_FILES = {
    "the file is empty": b"",
    "unknown format": bytes(range(256)),
    "this is XML VTK": b'<VTKFile type="UnstructuredGrid">',
    "header is damaged": npy_bytes(FLAGS)[:40],
    "'<c16' cannot be read": npy_bytes(FLAGS.astype(complex)),
    "floats of up to 64 bits": npy_bytes(FLAGS.astype(np.longdouble)),
    "holds records": npy_bytes(np.zeros((4, 4), [("a", "f4")])),
    "this array has 1": npy_bytes(FLAGS[0]),
    "this array has 5": npy_bytes(np.zeros((2,) * 5)),
    "is empty": npy_bytes(np.zeros((0, 4))),
    "beyond what can be read": npy_claiming((2**31 - 1,) * 3),
    "its header promises 4000000000000": npy_claiming((10**6, 10**6)),
    "its header promises 2000 ": vtk_file(FLAGS)[:-9],
    "'rho' should have 2000 values": TEXT[:-9],
    "'rho' should have 1000000000000 values": vtk_head((10**6, 10**6), False)
    + vtk_scalars("rho", FLAGS, False),
    "value 2000 of 'rho' is '256'": TEXT[:-2] + b"256\n",
    "is 'one', which is not of type uint8": TEXT[:-2] + b"one\n",
    "unexpected '1'": TEXT + b"1 1 1\n",
    "POINT_DATA counts 1999": TEXT.replace(b"DATA 2000", b"DATA 1999"),
    "cannot have -50 points": TEXT.replace(b"IONS 50", b"IONS -50"),
    "dataset is POLYDATA": TEXT.replace(b"STRUCTURED_POINTS", b"POLYDATA"),
    "'quad' is not a type": TEXT.replace(b"unsigned_char", b"quad"),
    "spacing along y is 0": TEXT.replace(b"SPACING 1 1", b"SPACING 1 0"),
    "holds no array": vtk_head(FLAGS.shape, True),
}


@pytest.mark.parametrize("wanted", BAD_FILES)
def test_bad_files(tool, wanted):
    message = refuse_track(tool, tool.save("bad", BAD_FILES[wanted]), *PLAIN)
    assert "bad: " in message
    assert wanted in message


@pytest.mark.parametrize(
    ("dataset", "wanted"),
    [
        ({"shape": (10**9, 10**8), "dtype": "u1", "chunks": (9, 9)}, "too large for the memory"),
        ({"data": np.array([[b"a", b"b"]] * 2)}, "does not hold integers or floats"),
        ({"data": FLAGS.astype(np.longdouble)}, "floats of up to 64 bits"),
        ({"data": np.zeros((90, 90)), "compression": "lzf"}, "'lzf' is not registered"),
    ],
)
def test_bad_datasets(tool, dataset, wanted, monkeypatch):
    monkeypatch.setenv("HDF5_PLUGIN_PATH", str(tool.folder))
    with h5py.File(tool.folder / "bad.h5", "w") as file:
        file.create_dataset("rho", **dataset)
    assert wanted in refuse_track(tool, "bad.h5", "--dataset", "rho", *PLAIN)


def test_frames_with_other_spacings(tool):
    tool.save("1.vtk", vtk_file(FLAGS))
    tool.save("2.vtk", vtk_file(FLAGS, lines=b"SPACING 1 2 1\n"))
    assert "2.vtk has spacing 2 along y" in refuse_track(tool, "1.vtk", "2.vtk")


def test_a_named_pipe_is_not_waited_for(tool):
    os.mkfifo(tool.folder / "pipe")
    assert "not a plain file" in refuse_track(tool, "pipe")
    assert "not a plain file" in tool.refuse("export", "pipe", "links")


def test_a_value_that_only_the_last_rank_reads(tool):
    names = [tool.save("1.vtk", TEXT), tool.save("2.vtk", TEXT[:-2] + b"x\n")]
    assert "frame 1: 2.vtk: value 2000" in refuse_track(tool, *names, *PLAIN, ranks=3)


@pytest.mark.parametrize("ranks", [1, 3])
def test_an_existing_output_is_kept(tool, ranks):
    name = tool.save("field.npy", FLAGS)
    tool.save("run.h5", EARLIER)
    assert "give --overwrite" in tool.refuse("track", name, "-o", "run.h5", ranks=ranks)
    assert (tool.folder / "run.h5").read_bytes() == EARLIER
    assert "--output is required" in tool.refuse("track", name, ranks=ranks)


@pytest.mark.parametrize("ranks", [1, 3])
def test_too_little_device_memory(tool, ranks):
    field = specks((900, 900))
    field[:700] = 0  # so that only the last rank runs out
    words = (tool.save("field.npy", field), *PLAIN, "--memory-limit", "1M")
    assert "memory" in refuse_track(tool, *words, ranks=ranks, status=1)


def test_no_gpu(tool, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "GPU" in refuse_track(tool, tool.save("f.npy", FLAGS), "--device", "gpu", status=1)


def test_no_room_for_the_output(tool):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    name = tool.save("field.npy", FLAGS)
    message = refuse_track(tool, name, status=1, preexec_fn=limit_file_size)
    assert "cannot write run.h5" in message


def test_bad_exports(tool):
    run = tool.track(tool.save("field.h5", FLAGS), *PLAIN)
    assert "a run has frames, droplets" in tool.refuse("export", "run.h5", "bubbles")
    assert "has no frame 1" in tool.refuse("export", "run.h5", "links", "--frame", 1)
    assert "No such file" in tool.refuse("export", "gone.h5", "links", ranks=2)
    assert "not a run" in tool.refuse("export", "field.h5", "links")
    assert "truncated" in tool.refuse("info", tool.save("cut.h5", run.path.read_bytes()[:-9]))
    with open("/dev/full", "w") as full:
        assert "standard output" in tool.refuse("export", "run.h5", "links", status=1, stdout=full)
    with h5py.File(run.path, "r+") as file:
        file["links/=formula"] = run.links["a"]
    assert "'links' is missing or damaged" in tool.refuse("export", "run.h5", "links")
    with h5py.File(run.path, "r+") as file:
        file.attrs["format_version"] = 99
    assert "format version 99" in tool.refuse("export", "run.h5", "links")


def test_unknown_commands(tool):
    assert "no command given" in tool.refuse()
    assert "no command 'trak'" in tool.refuse("trak", ranks=2)
