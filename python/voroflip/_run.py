"""Runs: the files that `track` writes, read as they are needed."""

import contextlib
import os
import pathlib
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from . import _core
from ._commands import Command, Input, Option, Path, missing
from ._drawing import Cells, cells_of
from ._settings import whole_number
from ._table import Column, Table, graph_of, table_of

if TYPE_CHECKING:
    import scipy.sparse


def _remove_if_ours(folder: Path, process: int) -> None:
    if os.getpid() == process:  # a forked child leaves it to its parent
        shutil.rmtree(folder, ignore_errors=True)


class Scratch:
    """A temporary folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="voroflip-"))
        self.remove = weakref.finalize(self, _remove_if_ours, self.folder, os.getpid())


@contextlib.contextmanager
def scratch_if(needed: bool) -> Iterator[Scratch | None]:
    """A failure removes it at once, since a notebook keeps the last traceback and its locals."""
    scratch = Scratch() if needed else None
    try:
        yield scratch
    except BaseException:
        if scratch:
            scratch.remove()
        raise


class _File:
    """What a run and its tables share, so that a table may outlive its run."""

    def __init__(self, path: pathlib.Path, scratch: Scratch | None) -> None:
        self.scratch = scratch
        self.core = _core.Run(os.fsencode(path))
        self.tables, self.attributes, self.settings, self.unfinished = self.core.describe()
        count = self.tables["frames"][0]
        first = int(self.core.read(0, 0, 0, 1)[0]) if count else 0
        self.frames = range(first, first + count)

    def frame_number(self, frame: int) -> int:
        number = whole_number("a frame", frame)
        number += self.frames.stop if number < 0 else 0
        if number not in self.frames:
            first, last = self.frames.start, self.frames.stop - 1
            raise IndexError(f"the run has no frame {frame}, only frames {first} to {last}")
        return number


class RunTable(Table):
    """A table of a run, or some of its frames."""

    def __init__(self, file: _File, name: str, rows: range | None = None) -> None:
        number = list(file.tables).index(name)
        count, columns = file.tables[name]
        chosen = range(count) if rows is None else rows

        def read(column: str) -> Column:
            return file.core.read(number, columns.index(column), chosen.start, len(chosen))

        super().__init__(name, columns, len(chosen), read)
        self._file, self._number, self._chosen = file, number, chosen

    def frame(self, frame: int) -> "RunTable":
        """The rows of one frame, which alone are read. -1 is the last."""
        number = self._file.frame_number(frame)
        first, end = (
            self._file.core.find_frame(self._number, at) if self else 0
            for at in (number, number + 1)
        )
        rows = range(max(first, self._chosen.start), min(end, self._chosen.stop))
        return RunTable(self._file, self.name, rows)


def _identity(path: pathlib.Path) -> tuple[int, int] | None:
    about = path.stat() if path.is_file() else None
    return about and (about.st_ino, about.st_mtime_ns)


class Run:
    """The result of `track` or `open`: six tables, whose columns docs/run-format.md lists."""

    def __init__(
        self, path: Path, scratch: Scratch | None = None, summary: Mapping[str, str] | None = None
    ) -> None:
        self.path = pathlib.Path(path).absolute()
        if not self.path.exists() and not os.path.isdir(f"{self.path}.parts"):
            raise missing(os.fspath(path))
        self._identity = _identity(self.path)
        self._file = file = _File(self.path, scratch)
        self.frames = RunTable(file, "frames")
        self.droplets = RunTable(file, "droplets")
        self.links = RunTable(file, "links")
        self.changes = RunTable(file, "changes")
        self.events = RunTable(file, "events")
        self.lineage = RunTable(file, "lineage")
        self.dim: int = file.attributes["dim"]
        self.spacing: tuple[float, ...] = file.attributes["spacing"]
        self.origin: tuple[float, ...] = file.attributes["origin"]
        """A position p in the tables is origin + p * spacing in the input's units."""
        self.settings: Mapping[str, Any] = file.settings
        self.unfinished: bool = file.unfinished
        """If so, the tables hold the frames that had been saved when it was opened."""
        self.summary: Mapping[str, str] = summary or {}
        """What the tool prints when it ends, such as the device. Empty after `open`."""

    def stats(self, what: str, **options: Option) -> Table:
        """A statistic of `voroflip stats`, with the `units` of its columns.

        run.stats("gamma", axis="y", bins=20, frames=(100, None))
        """
        command = Command("stats")
        command.add_operands(what)
        command.add_options(options)
        found = command.call(self._file.core.stats)
        columns = {
            name: np.array(values, str) if isinstance(values, list) else values
            for name, (values, _) in found.items()
        }
        return table_of(what, columns, {name: unit for name, (_, unit) in found.items()})

    def graph(self, frame: int, weights: str | None = None) -> "scipy.sparse.csr_array":
        """A frame's symmetric matrix of links, by the droplets' `index`.

        An entry is the number of links between two droplets, or with `weights="area"` their area.
        """
        return graph_of(self.links.frame(frame), len(self.droplets.frame(frame)), weights)

    def cells(self, frame: int) -> Cells:
        """The outlines of a frame's cells, in the input's units."""
        return cells_of(self._drawing(frame, with_cells=True), self.dim)

    def _drawing(self, frame: int, with_cells: bool) -> dict[str, Column]:
        return self._file.core.drawing(self._file.frame_number(frame), with_cells)

    def _own_path(self) -> pathlib.Path:
        if not self.unfinished and _identity(self.path) != self._identity:
            raise ValueError(f"{self.path} has been replaced or removed since it was opened")
        return self.path

    def export(
        self, output: Path, blocks: str | Sequence[str] | None = None, **options: Option
    ) -> None:
        """Writes time steps as VTKHDF, for ParaView. The options are those of `voroflip export`."""
        command = Command("export")
        command.add_operands(self._own_path())
        if blocks is not None:
            command.add_operands(blocks if isinstance(blocks, str) else ",".join(blocks))
        command.write(output, options)

    def report(self, output: Path, inputs: Input | None = None, **options: Option) -> None:
        """Writes one HTML page, as `voroflip report` does.

        It shows the field if that is in files which are still in place, or if `inputs` gives it.
        """
        command = Command("report")
        command.add_operands(self._own_path())
        if inputs is not None:
            command.add_operands(*command.name_inputs(inputs))
        command.write(output, options)

    def save(self, output: Path, *, overwrite: bool = False) -> None:
        """Copies the file of a finished run, such as a temporary one."""
        if self.unfinished:
            raise ValueError(f"{self.path} is unfinished")
        source, target = self._own_path(), pathlib.Path(output)
        if target.exists() and not overwrite:
            raise FileExistsError(f"{target} exists; overwrite=True replaces it")
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            os.replace(shutil.copy(source, folder), target)

    def close(self) -> None:
        """Closes the file, and removes a temporary one. Columns that were read stay valid."""
        self._file.core.close()
        if self._file.scratch:
            self._file.scratch.remove()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A temporary file may be gone when the pickle is loaded, so it travels along."""
        if self._file.scratch:
            return _temporary_run, (self._own_path().read_bytes(), self.summary)
        return Run, (self._own_path(), None, self.summary)

    def __repr__(self) -> str:
        state = ", unfinished" if self.unfinished else ""
        counts = f"{len(self.frames)} frames and {len(self.events)} events"
        return f"<voroflip.Run {self.path}: {counts} in {self.dim}D{state}>"


def _temporary_run(contents: bytes, summary: Mapping[str, str]) -> Run:
    scratch = Scratch()
    path = scratch.folder / "run.h5"
    path.write_bytes(contents)
    return Run(path, scratch, summary)


def open(path: Path) -> Run:
    """Opens a run, finished or not. Nothing of its tables is read until it is asked for."""
    return Run(path)
