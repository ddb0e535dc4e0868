"""Times surfaces beside VTK's flying edges: benchmark_surface.py TOOL [THREADS [CASE...]]

Needs numpy and vtk. Both make shared vertices, normals and triangles from the same frames of a
float32 foam in memory; voroflip also gives each vertex its droplet. Prints milliseconds, as the
median of three frames after the first, in the best of three rounds.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkSMPTools
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges2D, vtkFlyingEdges3D

REPEATS = 3
ROUNDS = 3
CASES = (
    "64x64x64/16",
    "96x96x96/16",
    "160x160x160/12",
    "256x256x256/32",
    "512x512x512/128",
    "4096x4096/32",
)


def time_flying_edges(path: Path) -> list[float]:
    frames = np.load(path, mmap_mode="r")
    field = np.empty(frames.shape[1:], frames.dtype)
    image = vtkImageData()
    image.SetDimensions(*(*field.shape[::-1], 1)[:3])
    image.GetPointData().SetScalars(numpy_to_vtk(field.ravel()))
    edges = vtkFlyingEdges3D() if field.ndim == 3 else vtkFlyingEdges2D()
    edges.SetInputData(image)
    edges.SetValue(0, 0.0)
    edges.ComputeScalarsOff()
    times = []
    for frame in frames:
        field[...] = frame
        edges.Modified()
        start = time.perf_counter()
        edges.Update()
        times.append(1e3 * (time.perf_counter() - start))
    return times


def compare(tool: str, threads: int, case: str, folder: Path) -> None:
    size, spacing = case.split("/")
    foam = ["--size", size, "--spacing", spacing, "--threads", str(threads)]
    path = folder / "foam.npy"
    synth = [tool, "synth", *foam, "--frames", str(1 + REPEATS), "-o", str(path), "--overwrite"]
    subprocess.run(synth, check=True, capture_output=True)
    bench = [tool, "bench", "surface", *foam, "--device", "cpu", "--frames", str(REPEATS), "--json"]
    rounds = []
    for _ in range(ROUNDS):
        peer = time_flying_edges(path)
        own = json.loads(subprocess.run(bench, check=True, capture_output=True).stdout)
        whole, measures = own["frame_ms"], own["stages"]["measure"]
        rounds.append((statistics.median(peer[1:]), whole - measures, whole, own["first_ms"]))
    vtk, mesh, whole, first = np.min(rounds, axis=0)
    print(
        f"| {size}, spacing {spacing} | {own['faces']} | {vtk:.1f} | {mesh:.1f} | {vtk / mesh:.1f} "
        f"| {whole:.1f} | {first:.1f} |",
        flush=True,
    )


def compare_grids(tool: str, threads: int) -> None:
    """Cloud in cell, as `bench grid` has it."""
    side = 50
    at = np.random.default_rng(1).random((3, 8 * side**3)) * side
    start = time.perf_counter()
    low = at.astype(np.int64)
    shares, sites = (1 - (at - low), at - low), (low, (low + 1) % side)
    grid = np.zeros(side**3)
    for i, j, k in itertools.product((0, 1), repeat=3):
        site = (sites[k][2] * side + sites[j][1]) * side + sites[i][0]
        grid += np.bincount(site, shares[i][0] * shares[j][1] * shares[k][2], side**3)
    peer = 1e3 * (time.perf_counter() - start)
    bench = [tool, "bench", "grid", "--points", str(at.shape[1]), "--kernel", "linear", "--json"]
    bench += ["--device", "cpu", "--threads", str(threads)]
    own = json.loads(subprocess.run(bench, check=True, capture_output=True).stdout)
    print(f"\n10^6 points to a grid: {own['frame_ms']:.1f} ms; NumPy's bincount {peer:.1f} ms")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    threads = int(sys.argv[2]) if len(sys.argv) > 2 else len(os.sched_getaffinity(0))
    vtkSMPTools.SetBackend("STDThread")
    vtkSMPTools.Initialize(threads)
    print(f"VTK has {vtkSMPTools.GetEstimatedNumberOfThreads()} threads\n")
    print("| Foam | Faces | VTK | voroflip | Ratio | With measures | First call |")
    print("| --- |" + " ---: |" * 6)
    with tempfile.TemporaryDirectory() as folder:
        for case in sys.argv[3:] or CASES:
            compare(sys.argv[1], threads, case, Path(folder))
    compare_grids(sys.argv[1], threads)


if __name__ == "__main__":
    main()
