"""The tracker that takes one frame at a time."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeVar

import numpy as np

from . import _arrays, _core, _settings
from ._arrays import AnyArray
from ._ranks import Ranks
from ._settings import Box, Connectivity, Device, Lengths
from ._table import Table, graph_of, table_of

if TYPE_CHECKING:
    import scipy.sparse

_Result = TypeVar("_Result")

_TABLES = ("droplets", "links", "changes", "events", "lineage")


class Counts(NamedTuple):
    """What a frame holds, over all ranks. The events of each kind follow `events`."""

    frame: int
    droplets: int
    links: int
    lost: int
    gained: int
    percolating: int
    coincident: int
    nans: int
    events: int
    t1: int
    complex: int
    boundary: int
    half: int
    flip23: int
    flip32: int
    births: int
    deaths: int
    unmatched: int
    merges: int
    splits: int


class Tracker:
    """Follows droplets or points, one frame at a time, on the CPU or a GPU.

    `Tracker(shape, threshold=...)` takes fields of that shape, whose last axis is x, and
    `Tracker(dim=...)` takes points. The options are those of `track`. With `comm`, an mpi4py
    communicator, every rank makes the tracker and steps it, and gives its `slab` of each field.
    """

    def __init__(
        self,
        shape: Sequence[int] | None = None,
        *,
        dim: int | None = None,
        threshold: float | None = None,
        below: bool = False,
        labels: bool = False,
        separate: float | None = None,
        connectivity: Connectivity = "full",
        min_size: int = 1,
        max_size: int | None = None,
        periodic: str = "",
        walls: str = "",
        voxel: Lengths | None = None,
        mask: AnyArray | None = None,
        box: Box | None = None,
        neighbours: Literal["delaunay", "digital", "laguerre", "contact"] = "delaunay",
        gap: float | None = None,
        match: Literal["flow", "nearest"] = "flow",
        max_move: float | None = None,
        measure_cells: bool = False,
        device: Device = "auto",
        threads: int | None = None,
        memory_limit: float | None = None,
        comm: Any = None,
        slab: slice | None = None,
        keep_current_gpu: bool | None = None,
    ) -> None:
        def describe_field(lengths: tuple[int, ...]) -> dict[str, Any]:
            if box is not None:
                raise ValueError("box is for points, but a tracker with a shape takes fields")
            if threshold is None and not labels:
                raise ValueError("a tracker of fields needs a threshold, or labels=True")
            sites = threshold, below, labels, separate, connectivity, min_size, max_size
            config = _settings.droplets(lengths, *sites, periodic, voxel)
            config["walls"] = _settings.axes("walls", walls, len(lengths))
            if slab is not None:
                if not isinstance(slab, slice) or slab.step not in (None, 1):
                    raise TypeError(f"slab must be a slice with no step, not {slab!r}")
                first, end, _ = slab.indices(lengths[0])
                config.update(own_slab=True, slab_first=first, slab_count=max(end - first, 0))
            return config

        def describe_points() -> dict[str, Any]:
            given = {"threshold": threshold, "separate": separate, "max_size": max_size}
            given |= {"below": below or None, "labels": labels or None}
            others = {"voxel": voxel, "mask": mask, "slab": slab, "walls": walls or None}
            others |= {"min_size": None if min_size == 1 else min_size}
            others |= {"connectivity": None if connectivity == "full" else connectivity}
            for name, value in (*given.items(), *others.items()):
                if value is not None:
                    raise ValueError(f"{name} is for fields, so the tracker needs their shape")
            if dim not in (2, 3):
                raise ValueError("a tracker needs the shape of its fields, or dim=2 or 3 of points")
            self._periodic = _settings.axes("periodic", periodic, dim)
            self._ranges = box
            self._box = None if box is None else _settings.box(box, self._periodic)
            return {"dim": dim}

        def describe() -> tuple[dict[str, Any], dict[str, Any]]:
            self.shape = None if shape is None else _settings.field_shape(shape, dim)
            config = describe_points() if self.shape is None else describe_field(self.shape)
            if gap is not None and neighbours != "contact":
                raise ValueError("gap is for neighbours='contact'")
            if gap is None and neighbours == "contact" and not (labels or separate):
                raise ValueError("neighbours='contact' needs gap, the thickest film in sites")
            rules = ("delaunay", "digital", "laguerre", "contact")
            config["neighbours"] = _settings.choice("neighbours", neighbours, rules)
            config["matching"] = _settings.choice("match", match, ("flow", "nearest"))
            config["max_move"] = _settings.limit("max_move", max_move)
            config.update(gap=gap or 0, measure_cells=measure_cells)
            context = _settings.context(device, threads, memory_limit)
            context["keep_current_gpu"] = (
                comm is None if keep_current_gpu is None else keep_current_gpu
            )
            _core.check_configs(context, config)
            return context, config

        self._ranks = None if comm is None else Ranks(comm)
        context, config = self._on_all_ranks(describe)
        self._core = _core.Tracker(context, config, self._ranks)
        self.dim: int = config["dim"]
        self.device, self.device_name, self.threads, _, first, count, _ = self._core.describe()
        self.slab = slice(first, first + count)
        """This rank's part of a field's first axis."""
        self._slab_shape = (count, *self.shape[1:]) if self.shape else ()
        fluid = self._on_all_ranks(lambda: None if mask is None else self._rows(mask, "the mask"))
        if fluid:
            self._core.put_mask(fluid)

    def _on_all_ranks(self, attempt: Callable[..., _Result], *arguments: Any) -> _Result:
        return self._ranks.agree(attempt, *arguments) if self._ranks else attempt(*arguments)

    def _rows(self, array: AnyArray, what: str) -> _core.Array:
        if self.shape is None:
            raise ValueError("this tracker takes points, which have no sites")
        rows = _arrays.borrow_rows(array, self._slab_shape, what)
        return self._require_device(rows, what)

    def _require_device(self, array: _core.Array, what: str) -> _core.Array:
        if array.on_gpu and self.device != "gpu":
            raise ValueError(f"{what} is on a GPU, but the tracker runs on the CPU")
        return array

    def _field_frame(self, field: AnyArray, shear: Lengths | None) -> tuple[Any, ...]:
        rows = self._rows(field, "the field")
        return (rows,) if shear is None else (rows, *_settings.tilts("shear", shear, self.dim))

    def step(self, field: AnyArray, *, shear: Lengths | None = None) -> Counts:
        """Takes the next field, which is read in place. A frame that fails leaves no trace.

        `shear` offsets the periodic images from this frame on, by xy or (xy, xz, yz) sites.
        """
        return Counts._make(self._core.step(*self._on_all_ranks(self._field_frame, field, shear)))

    def step_points(
        self,
        points: AnyArray,
        *,
        ids: AnyArray | None = None,
        radii: AnyArray | None = None,
        box: Box | None = None,
        tilt: Lengths | None = None,
    ) -> Counts:
        """Takes the next frame of points, of shape (N, dim). On ranks, each gives any share.

        `box` stands for the tracker's own in this frame. `tilt` is xy or (xy, xz, yz).
        """

        def borrow() -> tuple[_core.Array, _core.Array | None, _core.Array | None, dict[str, Any]]:
            if self.shape is not None:
                raise ValueError("this tracker takes fields; one for points has dim, and no shape")
            places = _arrays.borrow_points(points, (self.dim,))
            space = self._box
            if space is None or box is not None or tilt is not None:
                space = _settings.box(self._ranges if box is None else box, self._periodic, tilt)
            return (
                self._require_device(places, "the array of points"),
                _arrays.borrow_beside(ids, places, "int64", "ids"),
                _arrays.borrow_beside(radii, places, "float64", "radii"),
                space,
            )

        return Counts._make(self._core.step_points(*self._on_all_ranks(borrow)))

    def sample(self, name: str, field: AnyArray) -> None:
        """Adds the mean of another field over each droplet to `droplets`, until the next frame."""

        def borrow() -> _core.Array:
            if not isinstance(name, str) or not name.isidentifier():
                raise ValueError(f"a sample is named by letters, digits and _, not {name!r}")
            return self._rows(field, "the sample")

        self._core.sample(name, self._on_all_ranks(borrow))

    def labels(self, out: Any = None) -> Any:
        """1 + the index of each site's droplet, or 0, as int32. `out` may be on the GPU."""
        if self.shape is None:
            raise ValueError("this tracker takes points, which have no sites")
        out = np.empty(self._slab_shape, np.int32) if out is None else out
        place = _arrays.borrow_output(out, self._slab_shape, "int32")
        self._core.labels(self._require_device(place, "out"))
        return out

    def _table(self, name: str) -> Table:
        return table_of(name, self._core.table(_TABLES.index(name)))

    @property
    def droplets(self) -> Table:
        """A copy of this rank's rows of the latest frame, like each of the tables."""
        return self._table("droplets")

    @property
    def links(self) -> Table:
        return self._table("links")

    @property
    def changes(self) -> Table:
        return self._table("changes")

    @property
    def events(self) -> Table:
        return self._table("events")

    @property
    def lineage(self) -> Table:
        return self._table("lineage")

    def graph(self, weights: str | None = None) -> "scipy.sparse.csr_array":
        """The latest frame's links, as `Run.graph` has them. Those of the ranks add up to it."""
        return graph_of(self.links, self._core.describe()[6], weights)

    @property
    def peak_bytes(self) -> int:
        """The most memory that it has held on its device."""
        return self._core.describe()[3]

    def close(self) -> None:
        """Frees the memory now. Tables that were taken stay valid."""
        self._core.close()
        if self._ranks:
            self._ranks.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        takes = f"fields of shape {self.shape}" if self.shape else f"{self.dim}D points"
        return f"<voroflip.Tracker of {takes}, on {self.device_name}>"
