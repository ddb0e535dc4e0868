"""Times `export` to VTKHDF beside VTK's and h5py's writers, and `report` on large runs.

    PYTHONPATH=.test-packages /usr/bin/python3 jobs/benchmark_views.py TOOL FOLDER [CASE]...

jobs/test.sh puts VTK in .test-packages. The peers write the centres with their columns and the
links with theirs, and like voroflip flush the file to the disk. Their imports are not timed.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import h5py
import numpy as np

# Points in a frame, their dimension, and frames.
EXPORTS = {"many": (500, 2, 300), "flat": (200_000, 2, 10), "solid": (30_000, 3, 10)}
REPORTS = {"long": (50, 2, 100_000), "large": (250_000, 2, 100)}
REPEATS = 3

Columns = dict[str, Any]


def make_run(tool: str, folder: Path, name: str) -> Path:
    """Points that wander in a periodic box."""
    count, dim, frames = {**EXPORTS, **REPORTS}[name]
    run, points = folder / f"{name}.h5", folder / f"{name}.npy"
    if not run.exists():
        random = np.random.default_rng(1)
        steps = (
            random.standard_normal((frames, count, dim), np.float32) * 0.004 / count ** (1 / dim)
        )
        np.save(points, random.random((count, dim)) + steps.cumsum(axis=0))
        box = ["--box", ",".join(["0:1"] * dim), "--periodic", "xyz"[:dim]]
        subprocess.run([tool, "track", points, *box, "-o", run], check=True, capture_output=True)
        points.unlink()
    return run


def frames_of(run: Path) -> Iterator[list[tuple[Any, Any, Columns]]]:
    """For each frame, the points, cells and columns of its centres and of its links."""
    with h5py.File(run) as file:
        axes = "xyz"[: file.attrs["dim"]]
        stored = {name: dict(file[name]) for name in ("droplets", "links")}
        ends = {name: np.cumsum([0, *file["frames"][name][()]]) for name in stored}
        for frame in range(len(ends["links"]) - 1):
            droplets, links = (
                {
                    column: values[ends[name][frame] : ends[name][frame + 1]]
                    for column, values in table.items()
                    if column != "frame"
                }
                for name, table in stored.items()
            )
            centres = np.zeros((len(droplets["x"]), 3))
            centres[:, : len(axes)] = np.column_stack([droplets[axis] for axis in axes])
            shifts = np.column_stack([links[f"s{axis}"] for axis in axes])
            crossing = np.flatnonzero(shifts.any(axis=1))
            images = centres[links["b"][crossing]]
            images[:, : len(axes)] += shifts[crossing]
            lines = np.column_stack([links["a"], links["b"]])
            lines[crossing, 1] = len(centres) + np.arange(len(crossing))
            vertices = np.arange(len(centres), dtype=np.int32)[:, None]
            yield [(centres, vertices, droplets), (np.vstack([centres, images]), lines, links)]


def write_with_h5py(run: Path, output: Path) -> None:
    """Only the bulk arrays, without the tables of steps that a reader would need."""
    datasets = {}
    with h5py.File(output, "w") as file:
        for blocks in frames_of(run):
            for block, (points, cells, columns) in enumerate(blocks):
                offsets = np.arange(0, cells.size + 1, cells.shape[1], np.int32)
                geometry = {"Points": points, "Connectivity": cells.ravel(), "Offsets": offsets}
                for name, values in {**geometry, **columns}.items():
                    path, row = f"{block}/{name}", values.shape[1:]
                    if path not in datasets:
                        datasets[path] = file.create_dataset(
                            path,
                            (0, *row),
                            values.dtype,
                            maxshape=(None, *row),
                            chunks=(32768, *row),
                        )
                    start = len(datasets[path])
                    datasets[path].resize(start + len(values), axis=0)
                    datasets[path][start:] = values


def write_with_vtk(run: Path, output: Path) -> None:
    model = import_module("vtkmodules.vtkCommonDataModel")
    core = import_module("vtkmodules.vtkCommonCore")
    to_vtk = import_module("vtkmodules.util.numpy_support").numpy_to_vtk
    pipeline = import_module("vtkmodules.vtkCommonExecutionModel").vtkStreamingDemandDrivenPipeline
    with h5py.File(run) as file:
        times = file["frames/time"][()].tolist()
    frames = frames_of(run)

    class Frames:
        """A source for vtkPythonAlgorithm, which the writer asks for one step after another."""

        def Initialize(self, source: Any) -> None:  # noqa: N802
            source.SetNumberOfInputPorts(0)
            source.SetNumberOfOutputPorts(1)

        def FillOutputPortInformation(self, _source: Any, _port: int, facts: Any) -> int:  # noqa: N802
            facts.Set(model.vtkDataObject.DATA_TYPE_NAME(), "vtkMultiBlockDataSet")
            return 1

        def ProcessRequest(self, _source: Any, request: Any, _inputs: Any, outputs: Any) -> int:  # noqa: N802
            facts = outputs.GetInformationObject(0)
            if request.Has(pipeline.REQUEST_INFORMATION()):
                facts.Set(pipeline.TIME_STEPS(), times, len(times))
                facts.Set(pipeline.TIME_RANGE(), [times[0], times[-1]], 2)
            if request.Has(pipeline.REQUEST_DATA()):
                for block, parts in enumerate(next(frames)):
                    model.vtkMultiBlockDataSet.GetData(facts).SetBlock(block, poly_data(*parts))
            return 1

    def poly_data(points: Any, cells: Any, columns: Columns) -> Any:
        data, places, members = model.vtkPolyData(), core.vtkPoints(), model.vtkCellArray()
        places.SetData(to_vtk(points))
        data.SetPoints(places)
        offsets = np.arange(0, cells.size + 1, cells.shape[1], np.int32)
        members.SetData(to_vtk(offsets, deep=True), to_vtk(cells.ravel(), deep=True))
        (data.SetVerts if cells.shape[1] == 1 else data.SetLines)(members)
        for name, values in columns.items():
            array = to_vtk(values)
            array.SetName(name)
            data.GetCellData().AddArray(array)
        return data

    source = import_module("vtkmodules.vtkFiltersPython").vtkPythonAlgorithm()
    source.SetPythonObject(Frames())
    writer = import_module("vtkmodules.vtkIOHDF").vtkHDFWriter()
    writer.SetInputConnection(source.GetOutputPort())
    writer.SetFileName(str(output))
    writer.Write()
    if next(frames, None):
        raise RuntimeError("VTK did not write every step")


def best(label: str, write: Callable[[Path, Path], object], run: Path, output: Path) -> None:
    seconds = []
    for _ in range(REPEATS):
        output.unlink(missing_ok=True)
        start = time.perf_counter()
        write(run, output)
        with output.open("rb") as file:
            os.fsync(file.fileno())
        seconds.append(time.perf_counter() - start)
    megabytes = output.stat().st_size / 1e6
    print(f"{run.stem:6} {label:22} {min(seconds):7.2f} s {megabytes:8.1f} MB", flush=True)
    output.unlink()


def main(tool: str, folder: Path, cases: list[str]) -> None:
    def command(verb: str, *words: str) -> Callable[[Path, Path], object]:
        return lambda run, output: subprocess.run(
            [tool, verb, run, *words, "-o", output], check=True
        )

    output = folder / "output.vtkhdf"
    for name in cases or [*EXPORTS, *REPORTS]:
        run = make_run(tool, folder, name)
        if name in REPORTS:
            best("report", command("report"), run, folder / "output.html")
            continue
        best("export droplets,links", command("export", "droplets,links"), run, output)
        best("h5py", write_with_h5py, run, output)
        best("vtkHDFWriter", write_with_vtk, run, output)
        best("export (default)", command("export"), run, output)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
