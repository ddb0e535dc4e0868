"""Labels and triangulations of a single frame."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core, _settings
from ._arrays import AnyArray
from ._settings import Connectivity, Device, Lengths


def label(
    field: AnyArray,
    threshold: float | None = None,
    *,
    below: bool = False,
    labels: bool = False,
    separate: float | None = None,
    connectivity: Connectivity = "full",
    min_size: int = 1,
    max_size: int | None = None,
    periodic: str = "",
    voxel: Lengths | None = None,
    mask: AnyArray | None = None,
    out: Any = None,
    device: Device = "auto",
    threads: int | None = None,
) -> tuple[Any, int]:
    """Finds the droplets of a 2D or 3D field: the sites above `threshold`, which is 0 by default.

    Returns the int32 labels, which are 1 + each droplet's index or else 0, and the number of
    droplets. The labels are a NumPy array, or on a GPU one of the field's own library.
    """
    values = _arrays.borrow_field(field, "the field")
    shape = values.shape
    fluid = _arrays.borrow_mask(mask, values)
    sites = threshold, below, labels, separate, connectivity, min_size, max_size
    config = _settings.droplets(shape, *sites, periodic, voxel)
    out = _arrays.empty_beside(field, values, shape, "int32") if out is None else out
    place = _arrays.borrow_output(out, shape, "int32")
    on_gpu = any(array and array.on_gpu for array in (values, fluid, place))
    context = _settings.context_for(on_gpu, device, threads)
    return out, _core.label(context, config, values, fluid, place)


class Triangulation(NamedTuple):
    """Simplices are positively oriented, begin with their lowest point, and are sorted."""

    simplices: NDArray[np.int32]
    """The dim + 1 rows of the points that make each simplex."""
    neighbours: NDArray[np.int32]
    """The simplex opposite each of those, or -1 on the hull."""
    twins: NDArray[np.int32]
    """For each point, an earlier one that is equal and stands for it, or -1."""


def triangulate(
    points: AnyArray, *, device: Device = "auto", threads: int | None = None
) -> Triangulation:
    """The exact Delaunay triangulation of points of shape (N, 2) or (N, 3), in open space."""
    places = _arrays.borrow_points(points, (2, 3))
    context = _settings.context_for(places.on_gpu, device, threads)
    return Triangulation(**_core.triangulate(context, places, places.shape[1]))
