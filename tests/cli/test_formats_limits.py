"""Headers that claim absurd sizes, files that are cut short, and formats that cannot be read."""

import resource
import struct
import zlib

import h5py
import numpy as np
import pytest
from fields import vtk_head
from reading import noise, refusal, write
from writers import Vti, bare_png, bare_tiff, cut_up, ludwig, old_ludwig, picture, pvd, saved, tiff

SMALL = noise((2, 3, 4), "u1")


def npy_head(n):
    about = {"descr": "<f8", "fortran_order": False, "shape": (n, n)}
    return saved(np.lib.format.write_array_header_1_0, about)


def npz_claiming(n):
    file = saved(np.savez_compressed, a=SMALL)
    body = zlib.compress(npy_head(n))[2:-4]
    sizes = struct.pack("<III", 0, len(body), 2**32 - 2)
    member = b"PK\3\4" + file[4:14] + sizes + b"\5\0\0\0a.npy" + body
    entry = b"PK\1\2\0\0" + file[4:14] + sizes + b"\5" + bytes(17) + b"a.npy"
    return member + entry + b"PK\5\6" + struct.pack("<4xHHIIH", 1, 1, len(entry), len(member), 0)


def stretched(files, old, new):
    return {name: content.replace(old, new.encode()) for name, content in files.items()}


def vti_claiming(n, **encoding):
    file = Vti(**encoding).image({"a": SMALL})
    file = file.replace(struct.pack("<QQQ", 1, 200, 24), struct.pack("<QQQ", 1, n * n, 0))
    return file.replace(b"0 3 0 2 0 1", f"1 {n} 1 {n} 0 0".encode())


def claims(n):
    """Small files that claim n x n sites."""
    parallel = Vti().parallel("a", {"a": SMALL}, cut_up(SMALL.shape, (1, 1, 1)))
    strip, stack = zlib.compress(bytes(64)), f"ImageJ=1\nimages={n}\nslices={n}\n\0".encode()
    return {
        "npy": npy_head(n),
        "npz": npz_claiming(n),
        "vtk": vtk_head((n, n), True) + b"SCALARS a float\n1234",
        "ascii vtk": vtk_head((n, n), False) + b"SCALARS a float\n1 2 3",
        "tiff": bare_tiff(n, n, 8, bytes(64)),
        "deflated tiff": bare_tiff(n, n, 8, strip, t259=8),
        "tiff strips": bare_tiff(n, n, 8, strip, t259=8, t278=1),
        "tiff tile": bare_tiff(8, 8, 8, strip, t259=8, t322=n, t323=n),
        "imagej": bare_tiff(8, 8, 8, bytes(64), t270=stack),
        "png": bare_png(n, n, 8, [bytes(8)]),
        "interlaced png": bare_png(n, n, 8, [bytes(8)], interlaced=True),
        "ascii vti": vti_claiming(n, form="ascii"),
        "base64 vti": vti_claiming(n),
        "zlib vti": vti_claiming(n, form="raw", packer="ZLib", count=8),
        "pvti": stretched(parallel, b"0 3 0 2 0 1", f"1 {n} 1 {n} 0 0"),
        "pvd": {"a.pvd": pvd([(0, "b.vti")]), "b.vti": vti_claiming(n)},
        "ludwig": stretched(ludwig({1: SMALL[..., None] * 1.0}), b"4, 3, 2", f"{n}, {n}, 1"),
        "old ludwig": stretched(old_ludwig(SMALL[..., None] * 1.0), b"4 3 2", f"{n} {n} 1"),
        "text": f"0 0 1\n{n} {n} 1\n".encode(),
    }


def cap(tool):
    """Allows 1 GB of memory and a second of CPU, which a busy machine does not stretch."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (1, 1))
        if not sanitized:  # the address sanitizer reserves terabytes
            resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))

    sanitized = b"__asan_init" in tool.path.read_bytes()
    return limit


@pytest.mark.parametrize("n", [50_000, 2**31 - 16])
@pytest.mark.parametrize("kind", claims(16))
def test_absurd_sizes(tool, kind, n):
    assert refusal(tool, claims(n)[kind], preexec_fn=cap(tool)).count("\n") == 1


def test_absurd_sizes_in_the_tool(tool):
    with h5py.File(tool.folder / "a.h5", "w") as file:
        file.create_dataset("rho", (2**25, 2**25), "f4", chunks=(64, 64))
    raw = (write(tool, bytes(8)), "--raw", "100000x100000x100000,float32,z-fastest")
    for words in (("a.h5",), raw):
        tool.refuse("info", *words, preexec_fn=cap(tool))


@pytest.mark.parametrize(
    "file",
    [
        tiff(noise((3, 20, 30), "u2")),
        tiff(noise((3, 20, 30), "u2"), compression="zlib", metadata=None),
        picture(noise((20, 30), "u1")),
        saved(np.savez, noise((20, 30))),
    ],
    ids=["tiff", "deflated tiff", "png", "npz"],
)
def test_files_cut_short(tool, file):
    for length in np.linspace(9, len(file) - 40, 7).astype(int):
        assert "truncated" in refusal(tool, file[:length])


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"MATLAB 5.0 MAT-file", "MAT file"),
        (b"CDF\1", "classic NetCDF"),
        (b"\x1f\x8b\x08", "gzip"),
        (b'<?xml version="1.0"?><Xdmf>', "<Xdmf>"),
    ],
)
def test_formats_that_are_refused_by_name(tool, start, name):
    assert name in tool.refuse("info", write(tool, start + bytes(200)))
