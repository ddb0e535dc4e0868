"""Closed surfaces round droplets and molecules."""

import os
import tempfile
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core, _settings
from ._arrays import AnyArray
from ._commands import Command, Input, Option, Path
from ._grid import Grid
from ._settings import Connectivity, Device, Lengths
from ._table import Table, table_of


@dataclass(frozen=True, eq=False)
class Surface:
    """A mesh of triangles, anticlockwise from outside, or in 2D of segments. x comes first."""

    vertices: NDArray[np.float32] = field(repr=False)
    normals: NDArray[np.float32] | None = field(repr=False)
    faces: NDArray[np.int32] = field(repr=False)
    droplet: NDArray[np.int32] = field(repr=False)
    """The index of each vertex's droplet, or -1 on a cluster that percolates."""
    droplets: Table
    """Each droplet's centre, area, volume and sphericity."""
    area: float
    volume: float

    def save(self, output: Path, *, overwrite: bool = False) -> None:
        """Writes .ply, .obj, .stl or .vtkhdf, by the name's ending."""

        def borrow(name: str, dtype: str) -> _core.Array:
            values = _arrays.as_numpy_on_host(getattr(self, name), name)
            return _arrays.borrow_as(values, dtype, name)

        vertices = _arrays.borrow_points(np.asarray(self.vertices), (2, 3), "float32")
        normals = None if self.normals is None else borrow("normals", "float32")
        arrays = vertices, normals, borrow("droplet", "int32"), borrow("faces", "int32")
        _core.write_mesh((os.fsencode(output),), overwrite, *arrays)


def surface(
    field: AnyArray | Grid,
    threshold: float | None = None,
    *,
    below: bool = False,
    labels: bool = False,
    separate: float | None = None,
    connectivity: Connectivity = "full",
    min_size: int = 1,
    max_size: int | None = None,
    periodic: str = "",
    shear: Lengths = 0,
    mask: AnyArray | None = None,
    voxel: Lengths | None = None,
    origin: Lengths | None = None,
    normals: bool = True,
    measures: bool = True,
    mesh_areas: bool = False,
    device: Device = "auto",
    threads: int | None = None,
) -> Surface:
    """The surface of a 2D or 3D field's droplets, which are those that `label` finds.

    A `Grid` brings its own origin and spacing. The steps of a binary or labelled field count in
    the areas only with `mesh_areas`.
    """
    if isinstance(field, Grid):
        voxel = field.spacing if voxel is None else voxel
        origin = field.origin if origin is None else origin
        field = field.values
    values = _arrays.borrow_field(field, "the field")
    fluid, dim = _arrays.borrow_mask(mask, values), len(values.shape)
    sites = threshold, below, labels, separate, connectivity, min_size, max_size
    config = _settings.droplets(values.shape, *sites, periodic, voxel)
    config["origin"] = _settings.per_axis("origin", 0 if origin is None else origin, dim)
    config |= {"without_normals": not normals, "without_measures": not measures}
    config["mesh_areas"] = mesh_areas
    context = _settings.context_for(values.on_gpu or bool(fluid and fluid.on_gpu), device, threads)
    offsets = _settings.tilts("shear", shear, dim)
    mesh, table, area, volume = _core.surface(context, config, values, fluid, *offsets)
    return Surface(
        mesh["vertices"],
        mesh["normals"] if normals else None,
        mesh["faces"],
        mesh["droplet"],
        table_of("droplets", table),
        area,
        volume,
    )


def write_surface(inputs: Input, output: Path, **options: Option) -> None:
    """Runs `voroflip surface` on fields, particles or a PDB file."""
    command = Command("surface")
    command.add_inputs(inputs, options)
    with tempfile.TemporaryDirectory() as folder:  # or else the table would be printed
        options["table"] = options.get("table") or os.path.join(folder, "table.csv")
        command.write(output, options)
