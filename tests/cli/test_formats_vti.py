"""VTK's XML images: every encoding, pieces and collections."""

import numpy as np
import pytest
from fields import (
    PLAIN,
    VTK_TYPES,
    droplets_of,
    facts,
    scipy_droplets,
    specks,
    vtk_head,
    vtk_values,
)
from reading import assert_matches_row, assert_reads, expected_rows, noise, refusal, write
from writers import VTI_ENCODINGS, Vti, cut_up, pvd

RHO = noise((5, 7, 11), "f4")
ARRAYS = {"u": noise((5, 7, 11, 3)), "rho": RHO}


def test_vtk_files_from_other_programs(tool, data):
    rows = expected_rows(data / "vtk")
    assert len(rows) == 16
    for row in rows:
        about = assert_matches_row(tool, data / "vtk" / row["file"], row, "--dataset", row["array"])
        origin, spacing = (
            np.array(row[key].split(), float) for key in ("origin_xyz", "spacing_xyz")
        )
        assert about["spacing"] == spacing.tolist()
        assert about["origin"] == (origin + (row["on"] == "cell") * spacing / 2).tolist()


@pytest.mark.parametrize(
    ("attributes", "form", "content"),
    [
        ("", "ascii", b"1 0 0 1 0 0 0 1"),
        ("", "binary", b"CAAAAAEAAAEAAAAB"),
        ("", "binary", b"CAAAAA==AQAAAQAAAAE="),
        ('header_type="UInt64"', "binary", b"CAAAAAAAAAABAAABAAAAAQ=="),
        (
            'compressor="vtkZLibDataCompressor"',
            "binary",
            b"AQAAAACAAAAIAAAADgAAAA==eJxjZGBgZABiAAAWAAQ=",
        ),
        ("", "appended", bytes.fromhex("080000000100000100000001")),
    ],
)
def test_one_array_in_several_encodings(tool, attributes, form, content):
    start = (
        f'<VTKFile type="ImageData" byte_order="LittleEndian" {attributes}>'
        '<ImageData WholeExtent="0 3 0 1 0 0" Origin="0 0 0" Spacing="1 1 1">'
        f'<Piece Extent="0 3 0 1 0 0"><PointData>'
        f'<DataArray type="UInt8" format="{form}" offset="0">'
    ).encode()
    end = b"</DataArray></PointData></Piece></ImageData>"
    appended = end + b'<AppendedData encoding="raw">_' + content + b"</AppendedData>"
    file = start + (appended if form == "appended" else content + end) + b"</VTKFile>"
    assert droplets_of(tool.track(tool.save("a.vti", file), *PLAIN)) == [(0, 0, 1), (3, 0.5, 2)]


@pytest.mark.parametrize("encoding", VTI_ENCODINGS, ids=str)
def test_encodings(tool, encoding):
    file = Vti(**encoding).image(ARRAYS, time=2.5)
    assert assert_reads(tool, file, RHO)["times"] == [2.5]
    pieces = Vti(**encoding, cells=True).image(ARRAYS, cut_up(RHO.shape, (2, 3, 2))[::-1])
    assert_reads(tool, pieces, ARRAYS["u"][..., 2], "--channel", "z")
    assert "truncated" in refusal(tool, file[: len(file) - 100])


@pytest.mark.parametrize("dtype", VTK_TYPES)
def test_types(tool, dtype):
    values = noise((1, 7, 11), dtype)
    assert_reads(tool, Vti("base64", order=">").image({"a": values}), values[0])


def test_text_longer_than_the_buffers(tool):
    values = noise((3, 200, 301), "f4")
    for form in ("binary", "wrapped"):
        file = Vti(form).image({"first": -values, "second": values})
        assert_reads(tool, file, values, "--dataset", "second")


def test_extent_origin_and_spacing(tool):
    file = Vti(cells=True).image(ARRAYS, grid='Origin="1 2 3" Spacing="2 4 8"', shift=-3)
    about = assert_reads(tool, b"\xef\xbb\xbf" + file, RHO)
    assert (about["origin"], about["spacing"]) == ([-4, -8, -17], [2, 4, 8])


@pytest.mark.parametrize("cells", [False, True])
def test_pieces_in_other_files(tool, cells):
    files = Vti("raw", "ZLib", cells=cells).parallel("a", ARRAYS, cut_up(RHO.shape, (2, 2, 3), 1))
    assert_reads(tool, files, RHO)
    assert_reads(tool, files, ARRAYS["u"][..., 1], "--dataset", "u", "--channel", 1)
    tool.save("a_7.vti", files["a_7.vti"][:-30])
    assert "a_7.vti: the file is truncated" in refusal(tool, "a.pvti")
    (tool.folder / "a_7.vti").unlink()
    assert "a_7.vti: No such file" in refusal(tool, "a.pvti")


def test_missing_pieces_are_not_filled_in(tool):
    boxes = cut_up((4, 6, 10), (2, 2, 2))
    arrays = {"rho": RHO[:4, :6, :10]}
    assert "the pieces hold 210 sites" in refusal(tool, Vti().image(arrays, boxes[1:]))
    twice = Vti().image(arrays, [*boxes[:-1], boxes[0]])
    assert "no piece holds the site (5, 3, 2)" in refusal(tool, twice)


def test_a_collection_on_ranks(tool):
    frames = specks((3, 9, 11, 13), fraction=0.04)
    (tool.folder / "sub").mkdir()
    boxes = cut_up(frames[0].shape, (2, 2, 2))
    files = Vti(cells=True).parallel("c", {"rho": frames[2]}, boxes)
    files["a.vti"] = Vti("raw", "LZ4").image({"rho": frames[0]})
    files["b.vti"] = Vti(cells=True).image({"rho": frames[1]}, boxes)
    write(tool, {f"sub/{name}": content for name, content in files.items()})
    name = tool.save("all.pvd", pvd([(10, "sub/c.pvti"), (0.5, "sub/a.vti"), (2, "sub/b.vti")]))
    run = tool.track(name, *PLAIN, ranks=3)
    assert run.frames["time"].tolist() == [0.5, 2, 10]
    assert [droplets_of(run, frame) for frame in range(3)] == [*map(scipy_droplets, frames)]


def test_collections_that_are_refused(tool):
    write(tool, {"a.vti": Vti().image(ARRAYS), "b.vti": Vti().image({"rho": RHO[1:]})})
    for cause, members in {
        "there is no frame": [],
        "needs c.vti, which is missing": [(0, "a.vti"), (1, "c.vti")],
        "have the same time": [(0, "a.vti"), (0, "b.vti")],
        "b.vti differs from a.vti in shape": [(0, "a.vti"), (1, "b.vti")],
        "cannot hold another": [(0, "field")],
    }.items():
        assert cause in refusal(tool, pvd(members))


@pytest.mark.parametrize("binary", [True, False])
def test_vectors_in_legacy_files(tool, binary):
    file = vtk_head(RHO.shape, binary) + b"VECTORS u double\n" + vtk_values(ARRAYS["u"], binary)
    assert_reads(tool, file, ARRAYS["u"][..., 1], "--channel", "y")
    assert "holds only vectors (u); choose a component with --channel" in refusal(tool, file)


def test_info_lists_scalars_and_vectors(tool):
    name = tool.save("a.vti", Vti().image({**ARRAYS, "phi": RHO}))
    shown = facts(tool.run("info", name).stdout)
    assert (shown["arrays"], shown["vectors"]) == ("rho, phi", "u")


@pytest.mark.parametrize(
    ("kind", "name"), [("UnstructuredGrid", "VTU"), ("PolyData", "VTP"), ("PPolyData", "VTP")]
)
def test_other_kinds_are_refused_by_name(tool, kind, name):
    assert f"{kind} ({name})" in refusal(tool, Vti().document(kind, ""))
