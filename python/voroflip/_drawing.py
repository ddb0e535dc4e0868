"""The geometry of one frame of a run, in the input's units."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Cells:
    """Voronoi or Laguerre cells. Each ends at walls, and stays whole across a periodic seam.

    Cell i has the vertices from first_vertex[i] up to first_vertex[i + 1], which in 2D are its
    polygon, counter-clockwise. In 3D it has the faces from first_face[i] on, and face j has the
    corners from first_corner[j] on, which are numbers of vertices.
    """

    droplet: NDArray[np.int32]
    first_vertex: NDArray[np.int64]
    vertices: NDArray[np.float64]
    first_face: NDArray[np.int64]
    first_corner: NDArray[np.int64]
    corners: NDArray[np.int64]
    beyond: NDArray[np.int32]
    """The droplet beyond each face, or in 2D the edge that leaves each vertex; -1 at a wall."""

    def __len__(self) -> int:
        return len(self.droplet)

    def outlines(self) -> list[NDArray[np.float64]]:
        """The vertices of each cell."""
        return np.split(self.vertices, self.first_vertex[1:-1]) if len(self) else []


def cells_of(drawing: Mapping[str, NDArray[Any]], dim: int) -> Cells:
    parts = {name: drawing[name] for name in Cells.__dataclass_fields__}
    return Cells(**{**parts, "vertices": np.ascontiguousarray(drawing["vertices"][:, :dim])})
