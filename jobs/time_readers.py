"""Times each reader of fields beside the usual Python one: time_readers.py READ_FIELD [THREADS]

READ_FIELD is build/tests/fuzz/read_field. Needs numpy, h5py, tifffile, imagecodecs, pillow and
vtk. Prints the median of five reads from the page cache in one process: CPU time on one thread, or
else wall time.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image
from vtkmodules import vtkCommonDataModel, vtkIOLegacy, vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk

REPEATS = 5
SIDE = 160
Array = NDArray[Any]


class Case(NamedTuple):
    title: str
    path: str
    peer: str
    read: Callable[[str], object]
    options: tuple[str, ...] = ()


def foam(side: int) -> Array:
    """Smooth blobs with a little noise, between 0 and 1."""
    wave = np.sin(np.arange(side) / 5)
    blobs = wave[:, None, None] * wave[:, None] * wave
    noise = np.random.default_rng(1).random((side,) * 3, np.float32)
    return np.asarray(0.5 + 0.45 * blobs + 0.02 * noise, np.float32)


def numpy_cases(volume: Array) -> Iterator[Case]:
    np.save("a.npy", volume)
    yield Case("NPY", "a.npy", "NumPy", np.load)
    np.save("a.npy", np.asfortranarray(volume))
    yield Case("NPY, Fortran order", "a.npy", "NumPy", lambda p: np.ascontiguousarray(np.load(p)))
    for title, save in (("NPZ", np.savez), ("NPZ, compressed", np.savez_compressed)):
        save("a.npz", volume)
        yield Case(title, "a.npz", "NumPy", lambda p: np.load(p)["arr_0"])
    volume.tofile("a.raw")
    layout = ("--raw", f"{SIDE}x{SIDE}x{SIDE},float32,x-fastest")
    yield Case("raw", "a.raw", "NumPy", lambda p: np.fromfile(p, "f4"), layout)
    about = {"System size (total)": volume.shape, "File size (sites)": volume.shape}
    element = {"File offset (sites)": [0, 0, 0], "Size (bytes)": 8, "Count": 1}
    Path("phi-metadata.001-001").write_text(json.dumps(about | element))
    name = "phi-000000001.001-001"
    volume.T.astype("f8").tofile(name)
    yield Case("Ludwig", name, "NumPy", lambda p: np.fromfile(p).reshape(volume.shape).T.copy())


def text_cases(volume: Array) -> Iterator[Case]:
    plane = volume[: SIDE // 8].reshape(-1, 4 * SIDE)
    for title, digits in (("6 digits", "%g"), ("19 digits", "%.18e")):
        np.savetxt("a.txt", plane, digits)
        yield Case(f"text matrix, {title}", "a.txt", "NumPy", np.loadtxt)
    np.savetxt("a.txt", np.c_[np.indices(plane.shape).reshape(2, -1).T, plane.ravel()], "%g")
    yield Case("text rows", "a.txt", "NumPy", np.loadtxt)
    points = np.c_[np.arange(plane.size // 4), plane.reshape(-1, 4)[:, :3]]
    box = "ITEM: BOX BOUNDS pp pp pp\n" + "0 1\n" * 3
    dump = f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{len(points)}\n{box}ITEM: ATOMS id x y z"
    for title, header, gap in (("points, CSV", "id,x,y,z", ","), ("points, LAMMPS", dump, " ")):
        np.savetxt("a.txt", points, "%.8g", gap, header=header, comments="")
        read = partial(np.loadtxt, delimiter=gap, skiprows=1 + header.count("\n"))
        yield Case(title, "a.txt", "NumPy", read, ("--points",))


def read_hdf5(path: str) -> object:
    with h5py.File(path) as file:
        return [dataset[()] for dataset in file.values()]


def hdf5_cases(volume: Array) -> Iterator[Case]:
    packed = {"chunks": (16, 64, 64), "compression": "gzip", "shuffle": True}
    for title, layout in (("HDF5", {}), ("HDF5, gzip and shuffle", packed)):
        with h5py.File("a.h5", "w") as file:
            file.create_dataset("rho", data=volume, **layout)
        yield Case(title, "a.h5", "h5py", read_hdf5)
    with h5py.File("a.h5", "w") as file:
        file.update({f"step_{step}": plane for step, plane in enumerate(volume)})
    yield Case("HDF5, a dataset a frame", "a.h5", "h5py", read_hdf5)


def image_cases(volume: Array) -> Iterator[Case]:
    stack = (volume * 4095).astype("u2").reshape(-1, 4 * SIDE, 4 * SIDE)
    layouts: dict[str, dict[str, Any]] = {
        "TIFF": {},
        "TIFF, Deflate tiles": {"compression": "zlib", "tile": (128, 128), "predictor": True},
        "TIFF, LZW strips": {"compression": "lzw"},
    }
    for title, layout in layouts.items():
        tifffile.imwrite("a.tif", stack, **layout)
        yield Case(title, "a.tif", "tifffile", lambda p: tifffile.imread(p, maxworkers=THREADS))
    grey = (volume * 255).astype("u1").reshape(-1, 10 * SIDE)
    Image.fromarray(grey).save("a.png")
    yield Case("PNG, grey", "a.png", "Pillow", lambda p: np.asarray(Image.open(p)))
    Image.fromarray(np.dstack([grey, ~grey, grey[::-1]])).save("a.png", compress_level=3)
    yield Case("PNG, colour", "a.png", "Pillow", lambda p: np.asarray(Image.open(p).convert("F")))


def vtk_case(title: str, values: Array, path: str, *settings: str) -> Case:
    image: Any = vtkCommonDataModel.vtkImageData()
    image.SetDimensions(*values.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(values.ravel()))
    xml = path.endswith(".vti")
    writer: Any = (vtkIOXML.vtkXMLImageDataWriter if xml else vtkIOLegacy.vtkDataSetWriter)()
    writer.SetInputData(image)
    writer.SetFileName(path)
    for setting in settings:
        getattr(writer, setting)()
    writer.Write()

    def read(name: str) -> None:
        reader: Any = (vtkIOXML.vtkXMLImageDataReader if xml else vtkIOLegacy.vtkDataSetReader)()
        reader.SetFileName(name)
        reader.Update()

    return Case(title, path, "VTK", read)


def vtk_cases(volume: Array) -> Iterator[Case]:
    plain, raw, thin = "SetCompressorTypeToNone", "EncodeAppendedDataOff", volume[: SIDE // 8]
    yield vtk_case("legacy VTK, binary", volume, "a.vtk", "SetFileTypeToBinary")
    yield vtk_case("legacy VTK, ASCII", thin, "a.vtk", "SetFileTypeToASCII")
    yield vtk_case("VTI, appended raw", volume, "a.vti", plain, raw)
    yield vtk_case("VTI, inline base64", volume, "a.vti", plain, "SetDataModeToBinary")
    yield vtk_case("VTI, zlib in base64", volume, "a.vti")
    yield vtk_case("VTI, LZ4", volume, "a.vti", "SetCompressorTypeToLZ4", raw)
    yield vtk_case("VTI, ASCII", thin, "a.vti", "SetDataModeToAscii")


def seconds_of_ours(case: Case) -> float:
    command = [READ_FIELD, case.path, *case.options, f"--time={REPEATS}", f"--threads={THREADS}"]
    wall, cpu = np.median(np.loadtxt(subprocess.check_output(command, text=True).splitlines()), 0)
    return float(cpu if THREADS == 1 else wall)


def seconds_of_peer(case: Case) -> float:
    clock = time.process_time if THREADS == 1 else time.perf_counter
    start = clock()
    case.read(case.path)
    return clock() - start


def main() -> None:
    volume = foam(SIDE)
    print("| Format | voroflip, ms | Python, ms | Reader |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for cases in (numpy_cases, hdf5_cases, image_cases, vtk_cases, text_cases):
            for case in cases(volume):
                ours = seconds_of_ours(case)
                theirs = np.median([seconds_of_peer(case) for _ in range(REPEATS)])
                print(f"| {case.title} | {1e3 * ours:.2f} | {1e3 * theirs:.2f} | {case.peer} |")


if __name__ == "__main__":
    READ_FIELD = str(Path(sys.argv[1]).resolve())
    THREADS = int(sys.argv[2]) if len(sys.argv) > 2 else 1
    main()
