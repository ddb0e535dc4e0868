"""Particles to grid."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arrays, _core, _settings
from ._arrays import AnyArray
from ._settings import Box, Device, Lengths


class Grid(NamedTuple):
    """Site (i, j, k) is values[k, j, i], and lies at origin + (i, j, k) * spacing."""

    values: Any
    origin: tuple[float, ...]
    spacing: tuple[float, ...]


def grid(
    points: AnyArray,
    spacing: Lengths | None = None,
    *,
    masses: AnyArray | None = None,
    radii: AnyArray | None = None,
    kernel: Literal["quadratic", "linear", "gaussian", "atoms"] = "quadratic",
    sigma: float | None = None,
    smoothness: float | None = None,
    box: Box | None = None,
    periodic: str = "",
    tilt: Lengths = 0,
    dtype: DTypeLike = "float32",
    device: Device = "auto",
    threads: int | None = None,
) -> Grid:
    """Spreads points of shape (N, 2) or (N, 3) over a lattice, as mass per volume.

    The kernel "atoms" takes `radii`, and gives a field whose level 1 is the molecule's surface.
    A `tilt` shears the seams of the upright lattice, by tilt / spacing sites.
    The values are a NumPy array, or on a GPU one of the points' own library.
    """
    for name, value, owner in (
        ("radii", radii, "atoms"),
        ("smoothness", smoothness, "atoms"),
        ("sigma", sigma, "gaussian"),
    ):
        if value is not None and kernel != owner:
            raise ValueError(f"{name} is for kernel={owner!r}")
    if kernel == "atoms" and masses is not None:
        raise ValueError("kernel='atoms' takes radii, not masses")
    is_single = _arrays.borrow(points, "the array of points").dtype == "float32"
    precision, result = "float32" if is_single else "float64", np.dtype(dtype).name
    places = _arrays.borrow_points(points, (2, 3), precision)
    particles = (
        places,
        _arrays.borrow_beside(masses, places, precision, "masses"),
        _arrays.borrow_beside(radii, places, precision, "radii"),
    )
    dim = places.shape[1]
    wraps = _settings.axes("periodic", periodic, dim)
    config: dict[str, Any] = {
        "dim": dim,
        "spacing": [] if spacing is None else _settings.spacing("spacing", spacing, dim),
        "periodic": wraps,
        "kernel": _settings.choice("kernel", kernel, ("quadratic", "linear", "gaussian", "atoms")),
        "sigma": _settings.limit("sigma", sigma),
        "smoothness": _settings.limit("smoothness", smoothness),
        "type": _settings.choice("dtype", result, ("float32", "float64")),
    }
    config.update(zip(("xy", "xz", "yz"), _settings.tilts("tilt", tilt, dim), strict=True))
    context = _settings.context_for(places.on_gpu, device, threads)
    layout = _core.fit_grid(context, config, *particles, _settings.box(box, wraps, tilt))
    config |= {name: tuple(values[:dim].tolist()) for name, values in layout.items()}
    shape = config["size"][::-1]
    values = _arrays.empty_beside(points, places, shape, result)
    _core.fill_grid(context, config, *particles, _arrays.borrow_output(values, shape, result))
    return Grid(values, config["origin"], config["spacing"])


def element_radii(symbols: Iterable[str]) -> NDArray[np.float64]:
    """The van der Waals radii of elements, in angstrom."""
    names, which = np.unique(list(symbols), return_inverse=True)
    radii = np.array([_core.element_radius(name.strip()) for name in names.tolist()], float)
    if not radii.all():
        raise ValueError(f"no radius is known for the element {str(names[radii.argmin()])!r}")
    return radii[which]
