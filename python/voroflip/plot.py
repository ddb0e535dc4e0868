"""Matplotlib plots of a run. Each draws on `ax`, or on a new figure, and returns the axes.

Lengths are in the input's units, as those of the statistics are.
"""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays
from ._arrays import AnyArray
from ._commands import Option
from ._drawing import cells_of
from ._run import Run
from ._table import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["event_map", "events", "frame", "profile", "rate"]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_BLUE, _VERMILION, _GREEN, _ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
_SKY, _PURPLE = "#56b4e9", "#cc79a7"
_MARKS = {
    "t1": ("o", _BLUE),
    "complex": ("D", _VERMILION),
    "boundary": ("s", _GREEN),
    "half": ("^", _ORANGE),
    "flip23": ("^", _ORANGE),
    "flip32": ("v", _SKY),
    "birth": ("P", _PURPLE),
    "death": ("X", "black"),
    "unmatched": ("p", "grey"),
    "merge": ("<", _PURPLE),
    "split": (">", _SKY),
}


def _axes(ax: "Axes | None") -> "Axes":
    if ax is not None:
        return ax
    import matplotlib.pyplot

    return matplotlib.pyplot.subplots(layout="constrained")[1]


def _with_unit(table: Table, column: str, name: str | None = None) -> str:
    unit = table.units.get(column)
    text = f"{name or column} [{unit}]" if unit else name or column
    return text.replace("$", r"\$")


def _legend_above(ax: "Axes") -> None:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, borderpad=0)


def _plane(run: Run, plane: str) -> list[int]:
    letters = "xyz"[: run.dim]
    if plane not in map("".join, itertools.permutations(letters, 2)):
        raise ValueError(f"plane takes two letters from {letters!r}, not {plane!r}")
    return [letters.index(letter) for letter in plane]


def _show_box(ax: "Axes", drawing: dict[str, NDArray[Any]], axes: Sequence[int]) -> None:
    leans = np.tril(drawing["periods"], -1)
    low = drawing["low"] + leans.clip(max=0).sum(axis=0)
    high = drawing["high"] + leans.clip(min=0).sum(axis=0)
    across, up = axes
    ax.set(xlim=(low[across], high[across]), ylim=(low[up], high[up]), aspect="equal")
    ax.set(xlabel="xyz"[across], ylabel="xyz"[up])


def _images(shapes: Any, drawing: dict[str, NDArray[Any]], ax: "Axes") -> list[NDArray[Any]]:
    """Those periodic images of the shapes that are in view."""
    if len(shapes) == 0:
        return []
    starts = np.cumsum([0, *map(len, shapes[:-1])])
    places = np.concatenate(shapes)
    low, high = np.minimum.reduceat(places, starts), np.maximum.reduceat(places, starts)
    view_low, view_high = np.transpose([ax.get_xlim(), ax.get_ylim()])
    periods = drawing["periods"][:2, :2]
    images = []
    for counts in itertools.product(*[range(-2, 3) if row.any() else [0] for row in periods]):
        shift = np.dot(counts, periods)
        seen = ((high + shift >= view_low) & (low + shift <= view_high)).all(axis=1)
        images += [shapes[number] + shift for number in np.flatnonzero(seen)]
    return images


def _show_field(ax: "Axes", run: Run, field: AnyArray) -> None:
    values = _arrays.as_numpy_on_host(field, "the field")
    shape = tuple(run.settings.get("size", ()))[::-1]
    if values.shape != shape:
        raise ValueError(f"the field has shape {values.shape}, but a tracked frame has {shape}")
    low = np.subtract(run.origin, np.multiply(0.5, run.spacing))
    high = low + np.multiply(shape[::-1], run.spacing)
    shades = "Greys_r" if run.settings.get("below") else "Greys"
    ax.imshow(values, shades, alpha=0.25, origin="lower", extent=(low[0], high[0], low[1], high[1]))


def frame(
    run: Run,
    frame: int = -1,
    field: AnyArray | None = None,
    *,
    cells: bool = True,
    links: bool = True,
    ax: "Axes | None" = None,
) -> "Axes":
    """A 2D frame's centres, cells and links, with those lost and gained since the frame before.

    `field`, the frame as it was tracked, is shown behind them.
    """
    from matplotlib.collections import LineCollection, PolyCollection

    if run.dim != 2:
        raise ValueError("plot.frame is for 2D runs; see a 3D one through export or render")
    drawing = run._drawing(frame, with_cells=cells)
    ax = _axes(ax)
    if field is not None:
        _show_field(ax, run, field)
    _show_box(ax, drawing, (0, 1))
    weight = float(np.clip(15 / np.sqrt(len(drawing["centres"]) + 1), 0.1, 1))

    def add_lines(ends: NDArray[Any], **style: Any) -> None:
        segments = _images(ends.reshape(-1, 2, 3)[:, :, :2], drawing, ax)
        ax.add_collection(LineCollection(segments, **style), autolim=False)

    if cells:
        outlines = _images(cells_of(drawing, 2).outlines(), drawing, ax)
        edges = PolyCollection(outlines, facecolor="none", edgecolor="0.25", lw=0.8 * weight)
        ax.add_collection(edges, autolim=False)
    tables = run.links.frame(frame), run.changes.frame(frame)
    if links:
        add_lines(drawing["links"][: len(tables[0])], color=_SKY, lw=0.7 * weight)
    changes, lost = drawing["changes"][: len(tables[1])], tables[1]["change"] == "lost"
    bold = max(2.2 * weight, 1)
    add_lines(changes[lost], color=_VERMILION, lw=bold, linestyle=(0, (2, 1)), label="lost")
    add_lines(changes[~lost], color=_BLUE, lw=bold, label="gained")
    centres = np.reshape(_images(drawing["centres"][:, None, :2], drawing, ax), (-1, 2))
    ax.scatter(centres[:, 0], centres[:, 1], s=8 * weight**2, color="0.15", lw=0, zorder=3)
    now = run.frames.frame(frame)
    ax.set_title(f"frame {now['frame'][0]}, time {now['time'][0]:g}", pad=24)
    _legend_above(ax)
    return ax


def events(
    run: Run, kind: str | Sequence[str] | None = None, plane: str = "xy", ax: "Axes | None" = None
) -> "Axes":
    """Every event at its place, by kind. A 3D run is projected on `plane`."""
    kinds = list(_MARKS) if kind is None else [kind] if isinstance(kind, str) else kind
    if not set(kinds) <= _MARKS.keys():
        raise ValueError(f"kind takes some of {', '.join(_MARKS)}, not {kind!r}")
    axes = _plane(run, plane)
    places = [run.origin[k] + run.events["xyz"[k]] * run.spacing[k] for k in axes]
    ax = _axes(ax)
    size = float(np.clip(2e4 / (len(run.events) + 1), 2, 20))
    for name in kinds:
        chosen = run.events["kind"] == name
        if chosen.any():
            marker, colour = _MARKS[name]
            style: dict[str, Any] = {"marker": marker, "color": colour, "lw": 0, "alpha": 0.7}
            ax.scatter(places[0][chosen], places[1][chosen], s=size, label=name, **style)
    _show_box(ax, run._drawing(-1, with_cells=False), axes)
    _legend_above(ax)
    return ax


def event_map(run: Run, plane: str = "xy", ax: "Axes | None" = None, **options: Option) -> "Axes":
    """The statistic `map`, with its options. A 3D run is averaged over the third axis's fluid."""
    _plane(run, plane)
    table = run.stats("map", **options)
    (across, column), (up, row) = (np.unique(table[k], return_inverse=True) for k in plane)
    areas = table["area" if "area" in table else "volume"]
    weighted, fluid = np.zeros((2, len(up), len(across)))
    np.add.at(weighted, (row, column), np.nan_to_num(table["gamma"]) * areas)
    np.add.at(fluid, (row, column), areas)
    rates = np.divide(weighted, fluid, out=np.full_like(fluid, np.nan), where=fluid > 0)
    ax = _axes(ax)
    mesh = ax.pcolormesh(across, up, rates, cmap="Blues", vmin=0, shading="nearest")
    bar = ax.inset_axes((1.03, 0, 0.03, 1))
    ax.figure.colorbar(mesh, cax=bar, label=_with_unit(table, "gamma", "Γ"))
    ax.set(xlabel=_with_unit(table, plane[0]), ylabel=_with_unit(table, plane[1]), aspect="equal")
    return ax


def profile(run: Run, column: str = "gamma", ax: "Axes | None" = None, **options: Option) -> "Axes":
    """A column of the statistic `gamma`, or such as `vx` of `velocity`, with its standard error."""
    table = run.stats("velocity" if column in ("vx", "vy", "vz") else "gamma", **options)
    axis = next(name for name in table if name in ("x", "y", "z"))
    values, errors = table[column], f"{column}_error"
    ax = _axes(ax)
    (line,) = ax.plot(table[axis], values, "o-", markersize=3, label=column)
    if errors in table:
        band = values - table[errors], values + table[errors]
        ax.fill_between(table[axis], *band, color=line.get_color(), alpha=0.2, lw=0)
    name = "Γ" if column.startswith("gamma") else column
    ax.set(xlabel=_with_unit(table, axis), ylabel=_with_unit(table, column, name))
    return ax


def rate(run: Run, column: str = "rate", ax: "Axes | None" = None, **options: Option) -> "Axes":
    """A column of the statistic `rate` against time."""
    table = run.stats("rate", **options)
    values = table[column]
    ax = _axes(ax)
    ax.plot(table["time"], values, "o-", markersize=3 if len(table) < 100 else 0, label=column)
    ax.set(xlabel=_with_unit(table, "time"), ylabel=_with_unit(table, column))
    ax.set_ylim(bottom=0, auto=True)
    return ax
