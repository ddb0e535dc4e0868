"""Finds droplets, their Voronoi neighbours and every swap of neighbours.

run = voroflip.track(density, dim=2, threshold=16, below=True, periodic="x")
run.events.to_pandas()
"""

from . import _load  # noqa: F401

# isort: split
from . import plot
from ._commands import VoroflipWarning
from ._core import EVENT_KINDS
from ._core import VERSION as __version__
from ._drawing import Cells
from ._geometry import Triangulation, label, triangulate
from ._grid import Grid, element_radii, grid
from ._render import Pictures, Renderer, render
from ._run import Run, RunTable, open
from ._surface import Surface, surface, write_surface
from ._table import Table
from ._track import info, track
from ._tracker import Counts, Tracker

__all__ = [
    "Cells",
    "Counts",
    "EVENT_KINDS",
    "Grid",
    "Pictures",
    "Renderer",
    "Run",
    "RunTable",
    "Surface",
    "Table",
    "Tracker",
    "Triangulation",
    "VoroflipWarning",
    "__version__",
    "element_radii",
    "grid",
    "info",
    "label",
    "open",
    "plot",
    "render",
    "surface",
    "track",
    "triangulate",
    "write_surface",
]
