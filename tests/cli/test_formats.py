"""Every format, type and layout gives the droplets that SciPy finds in the same values."""

import csv

import h5py
import numpy as np
import pytest
from fields import (
    PLAIN,
    VTK_TYPES,
    droplets_of,
    facts,
    scipy_droplets,
    specks,
    vtk_file,
    vtk_head,
    vtk_scalars,
    vtk_values,
)

FLAGS = specks((23, 37))
SERIES = specks((5, 23, 37))
VOLUMES = specks((3, 9, 11, 13), fraction=0.04)


def assert_frames(tool, name, frames, *options):
    run = tool.track(name, *PLAIN, "--dim", frames[0].ndim, *options)
    assert len(run.frames["frame"]) == len(frames)
    for number, flags in enumerate(frames):
        assert droplets_of(run, number) == scipy_droplets(flags)
    return run


def extremes(dtype):
    """FLAGS with values that go wrong if the sign, the width or the byte order does."""
    if np.dtype(dtype).kind == "b":
        return FLAGS.astype(bool)
    limits = np.finfo(dtype) if np.dtype(dtype).kind == "f" else np.iinfo(dtype)
    field = np.full(FLAGS.shape, limits.min, dtype)
    field[FLAGS > 0] = limits.max - 127 if limits.max > 255 else limits.max
    return field


@pytest.mark.parametrize("suffix", ["npy", "h5"])
@pytest.mark.parametrize("dtype", [*VTK_TYPES, "float16", "bool"])
def test_types_in_both_byte_orders(tool, suffix, dtype):
    for order in "<>":
        field = extremes(dtype).astype(np.dtype(dtype).newbyteorder(order))
        assert_frames(tool, tool.save(f"field.{suffix}", field), [FLAGS])
        low, _, high = facts(tool.run("info", f"field.{suffix}").stdout)["range"].split()[:3]
        assert (float(low), float(high)) == (float(field.min()), float(field.max()))


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("dtype", VTK_TYPES)
def test_vtk_types(tool, dtype, binary):
    assert_frames(tool, tool.save("field.vtk", vtk_file(extremes(dtype), binary)), [FLAGS])


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_versions(tool, version):
    with open(tool.folder / "field.npy", "wb") as file:
        np.lib.format.write_array(file, FLAGS, version)
    assert_frames(tool, "field.npy", [FLAGS])


@pytest.mark.parametrize("dtype", ["u1", ">i2", "<f4", ">f8"])
@pytest.mark.parametrize(
    ("array", "frames"), [(FLAGS, [FLAGS]), (SERIES, SERIES), (VOLUMES, VOLUMES)]
)
def test_fortran_order(tool, array, frames, dtype):
    assert_frames(tool, tool.save("field.npy", np.asfortranarray(array, dtype)), frames)


@pytest.mark.parametrize("kind", ["c.npy", "fortran.npy", "chunked.h5", "binary.vtk", "text.vtk"])
def test_fields_larger_than_the_buffers(tool, kind):
    flags = specks((1100, 701) if kind == "text.vtk" else (3100, 3001), fraction=0.002)
    field = flags.astype(np.float64)
    if kind == "chunked.h5":
        with h5py.File(tool.folder / kind, "w") as file:
            file.create_dataset("rho", data=field, chunks=(100, 700), compression=1)
    elif kind.endswith(".vtk"):
        tool.save(kind, vtk_file(field, kind == "binary.vtk"))
    else:
        tool.save(kind, np.asfortranarray(field) if kind == "fortran.npy" else field)
    assert_frames(tool, kind, [flags], "--threshold", "auto")
    (tool.folder / kind).unlink()


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"compression": "gzip"},
        {"compression": "gzip", "shuffle": True},
        {"shuffle": True},
        {"compression": "gzip", "fletcher32": True},
        {"scaleoffset": 0},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("frames", "chunks"),
    [(SERIES, (1, 23, 37)), (SERIES, (2, 5, 8)), (SERIES, (5, 1, 37)), (VOLUMES, (2, 4, 3, 5))],
)
def test_hdf5_chunks(tool, frames, chunks, filters):
    dtype = "<i4" if "scaleoffset" in filters else ">i4"
    with h5py.File(tool.folder / "field.h5", "w") as file:
        file.create_dataset("rho", data=frames, dtype=dtype, chunks=chunks, **filters)
    assert_frames(tool, "field.h5", frames)


@pytest.mark.parametrize("layout", [{}, {"chunks": (1, 5, 5), "compression": "gzip"}])
def test_hdf5_values_that_were_never_written(tool, layout):
    with h5py.File(tool.folder / "field.h5", "w", userblock_size=512) as file:
        file.create_dataset("part", (2, 10, 10), "f4", fillvalue=1, **layout)[0] = 0
        file.create_dataset("none", (1, 10, 10), "f4", fillvalue=1, **layout)
    ones = np.ones((10, 10))
    assert_frames(tool, "field.h5", [0 * ones, ones], "--dataset", "part")
    assert_frames(tool, "field.h5", [ones], "--dataset", "none")


def test_hdf5_links_user_blocks_and_odd_types(tool):
    tool.save("other.h5", FLAGS)
    with h5py.File(tool.folder / "field.h5", "w", userblock_size=1024) as file:
        file["deep/in/here"] = FLAGS
        file["soft"] = h5py.SoftLink("/deep/in/here")
        file["external"] = h5py.ExternalLink("other.h5", "/field")
        narrow = h5py.h5t.STD_U16LE.copy()
        narrow.set_precision(12)
        narrow.set_offset(2)
        file.create_dataset("narrow", FLAGS.shape, h5py.Datatype(narrow))[...] = FLAGS
    for name in ("/deep/in/here", "soft", "external", "narrow"):
        assert_frames(tool, "field.h5", [FLAGS], "--dataset", name)


def test_hdf5_virtual_datasets(tool):
    (tool.folder / "sub").mkdir()
    layout = h5py.VirtualLayout(SERIES.shape, "u1")
    for number, flags in enumerate(SERIES):
        tool.save(f"sub/{number}.h5", flags)
        layout[number] = h5py.VirtualSource(f"{number}.h5", "field", flags.shape)
    with h5py.File(tool.folder / "sub/all.h5", "w") as file:
        file.create_virtual_dataset("rho", layout)
    alone = assert_frames(tool, "sub/all.h5", SERIES)
    tool.track("sub/all.h5", *PLAIN, "--dim", 2, ranks=3).assert_identical(alone)

    (tool.folder / "sub/3.h5").unlink()
    assert "needs 3.h5, which is missing" in tool.refuse("info", "sub/all.h5")


@pytest.mark.parametrize("binary", [True, False])
def test_vtk_arrays_of_every_kind(tool, binary):
    first, second, third, fourth = SERIES[:4]
    colours = vtk_values(255 * third if binary else third, binary)
    bits = np.packbits(fourth).tobytes() + b"\n" if binary else vtk_values(fourth, False)
    pieces = [
        vtk_head(first.shape, binary),
        b"VECTORS u float\n" + vtk_values(np.ones((first.size, 3), "f4"), binary),
        b"METADATA\nINFORMATION 0\n\n",
        vtk_scalars("oil%20phase", first, binary),
        b"LOOKUP_TABLE shades 2\n" + vtk_values(np.ones(8, "u1"), binary),
        b"FIELD FieldData 2\nnote 1 1 string\n" + (b"\xc2hi\n" if binary else b"hi\n"),
        f"water 1 {first.size} short\n".encode() + vtk_values(second.astype("i2"), binary),
        b"COLOR_SCALARS grey 1\n" + colours,
        b"SCALARS solid bit\n" + bits,
    ]
    name = tool.save("field.vtk", b"".join(pieces))
    for array, flags in zip(("oil phase", "water", "grey", "solid"), SERIES[:4], strict=True):
        assert_frames(tool, name, [flags], "--dataset", array)
    assert facts(tool.run("info", name).stdout)["arrays"] == "oil phase, water, grey, solid"


@pytest.mark.parametrize(("cells", "origin"), [(False, [1, 2, 3]), (True, [1.25, 3, 5])])
def test_vtk_spacing_and_origin(tool, cells, origin):
    lines = b"ORIGIN 1 2 3\r\nSPACING 0.5 2 4\r\n"
    name = tool.save("field.vtk", vtk_file(VOLUMES[0], cells=cells, lines=lines))
    run = assert_frames(tool, name, VOLUMES[:1])
    assert run.attributes["spacing"].tolist() == [0.5, 2, 4]
    assert run.attributes["origin"].tolist() == origin


def test_unequal_spacings_change_the_neighbours(tool):
    field = np.zeros((21, 21), np.uint8)
    field[10, [6, 14]] = field[[7, 13], 10] = 1
    for spacing, diagonal in ((b"1 1", (0, 3)), (b"1 2", (1, 2))):
        name = tool.save("field.vtk", vtk_file(field, lines=b"SPACING " + spacing + b" 1\n"))
        links = tool.track(name, *PLAIN).rows("links", "a", "b")
        assert links == sorted([(0, 1), (0, 2), (1, 3), (2, 3), diagonal])


def decode_vtk(path, dtype, shape):
    head, values = path.read_bytes().split(b"LOOKUP_TABLE default\n", 1)
    if b"BINARY" in head:
        return np.frombuffer(values, np.dtype(dtype).newbyteorder(">"), np.prod(shape)).reshape(
            shape
        )
    return np.array(values.split()[: np.prod(shape)], float).reshape(shape)


@pytest.mark.parametrize("kind", ["npy", "vtk"])
def test_files_from_other_programs(tool, data, kind):
    with open(data / kind / "expected.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].endswith(f".{kind}")]
    assert len(rows) >= 5
    for row in rows:
        path, shape = data / kind / row["file"], [int(n) for n in row["shape"].split("x")]
        values = np.load(path) if kind == "npy" else decode_vtk(path, row["dtype"], shape)
        values = np.squeeze(values).astype(float)
        weights = np.arange(values.size) % 251 + 1
        assert values.ravel() @ weights == pytest.approx(float(row["wsum"]), rel=1e-9)

        shown = facts(tool.run("info", path).stdout)
        assert shown["type"] == row["dtype"].replace("bool", "uint8")
        assert shown["shape"] == str(values.shape)
        low, _, high = shown["range"].split()[:3]
        assert (float(low), float(high)) == (float(row["min"]), float(row["max"]))
        for threshold in np.linspace(values.min(), values.max(), 5)[:-1]:
            assert_frames(tool, path, [values > threshold], "--threshold", threshold)
