"""Pictures and movies."""

import pathlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core, _settings
from ._arrays import AnyArray
from ._commands import Command, Option, Path, is_path
from ._run import Run, Scratch, scratch_if
from ._settings import Box, Device

Colour: TypeAlias = Sequence[float]

_LONGEST_SIDE = 16384


class Pictures:
    """What `render` has written. A notebook shows the first picture."""

    def __init__(self, summary: Mapping[str, str], scratch: Scratch | None) -> None:
        self.count = int(summary["pictures"])
        self.first = pathlib.Path(summary["first"]).absolute()
        self.last = pathlib.Path(summary["last"]).absolute()
        self.movie = pathlib.Path(summary["movie"]).absolute() if "movie" in summary else None
        self._scratch = scratch

    def _repr_png_(self) -> bytes:
        return self.first.read_bytes()

    def __repr__(self) -> str:
        return f"<voroflip.Pictures: {self.count}, from {self.first}>"


def render(
    field: Path | AnyArray | None = None,
    path: Path | None = None,
    *,
    run: Run | Path | None = None,
    scene: Path | None = None,
    **options: Option,
) -> Pictures:
    """Draws a field, a run or both, as `voroflip render` does. The options are a scene's keys.

    `path` names one picture, or many as in "out/%04d.png". With neither it nor a `scene`, there is
    one picture, in a temporary file that lasts as long as the result does.
    """
    command = Command("render")
    with scratch_if(path is None and scene is None) as scratch:
        given: dict[str, Any] = {
            "input": field if field is None or is_path(field) else command.lend("array", field),
            "run": run._own_path() if isinstance(run, Run) else run,
            "path": scratch.folder / "picture.png" if scratch else path,
        }
        command.add_operands(*([] if scene is None else [scene]))
        command.add_options({**options, **{k: v for k, v in given.items() if v is not None}})
        return Pictures(command.run(), scratch)


def _rows(name: str, values: ArrayLike, width: int) -> np.ndarray[Any, Any]:
    rows = np.asarray(_arrays.as_numpy_on_host(values, name), float)
    if rows.size and (rows.ndim != 2 or rows.shape[1] != width):
        raise ValueError(f"{name} has shape {rows.shape}, but must have shape (N, {width})")
    return rows if rows.size else np.empty((0, width))


def _colour(name: str, colour: Colour) -> list[float]:
    if np.shape(colour) != (3,):
        raise ValueError(f"{name} takes red, green and blue from 0 to 1, not {colour!r}")
    return list(colour)


class Renderer:
    """Draws a field that is in memory, on the CPU or a GPU, into arrays.

    `range` holds the values that matter. A volume gets a surface at `threshold`, by default their
    middle, or else is coloured by `stops`: rows of a value, red, green, blue and an opacity.
    """

    def __init__(
        self,
        shape: Sequence[int],
        range: Sequence[float],
        *,
        threshold: float | None = None,
        below: bool = False,
        surface: float | None = None,
        surface_colour: Colour = (0.36, 0.62, 0.84),
        stops: ArrayLike = (),
        box: Box | None = None,
        background: Colour = (1, 1, 1),
        shading: Literal["full", "plain", "none"] = "full",
        sampling: Literal["trilinear", "tricubic"] = "trilinear",
        smooth: float = 0,
        step: float = 1,
        antialias: int = 2,
        device: Device = "auto",
        threads: int | None = None,
        memory_limit: float | None = None,
    ) -> None:
        self.shape = _settings.field_shape(shape, None)
        dim, ends = len(self.shape), _settings.per_axis("range", range, 2)
        rows = _rows("stops", stops, 5)
        has_surface = dim == 3 and (threshold is not None or not len(rows))
        lights = _settings.choice("shading", shading, ("full", "plain", "none"))
        look = {
            **_settings.box(box, [False] * dim),
            "dim": dim,
            "size": self.shape[::-1],
            "range": ends,
            "below": below,
            "threshold": sum(ends) / 2 if threshold is None else threshold,
            "surface_opacity": float(has_surface) if surface is None else surface,
            "surface_colour": _colour("surface_colour", surface_colour),
            "background": _colour("background", background),
            "no_shadow": lights > 0,
            "unlit": lights > 1,
            "sampling": _settings.choice("sampling", sampling, ("trilinear", "tricubic")),
            "smooth": smooth,
            "step": step,
            "antialias": antialias,
        }
        context = _settings.context(device, threads, memory_limit)
        self._core = _core.Renderer(context, look, _arrays.borrow_as(rows, "float64", "stops"))

    def put(self, field: AnyArray, mask: AnyArray | None = None) -> None:
        """Takes the field that is drawn from now on. `mask` is boolean, and true on the fluid."""
        values = _arrays.borrow_field(field, "the field")
        fluid = None
        if mask is not None:
            fluid = _arrays.borrow_if(mask, "the mask", lambda borrowed: borrowed.is_packed)
            if _arrays.require_shape(fluid, self.shape, "the mask").dtype != "uint8":
                raise TypeError(f"the mask has dtype {fluid.dtype}, but must be boolean")
        self._core.put(_arrays.require_shape(values, self.shape, "the field"), fluid)

    def set_shapes(
        self,
        starts: ArrayLike,
        ends: ArrayLike | None = None,
        radius: ArrayLike = 1,
        colour: ArrayLike = (0.84, 0.37, 0),
    ) -> None:
        """Replaces the rods that are drawn in. Without `ends` they are balls."""
        dim = len(self.shape)
        first = _rows("starts", starts, dim)
        rows = np.zeros((len(first), 10))
        rows[:, :dim] = first
        rows[:, 3 : 3 + dim] = first if ends is None else _rows("ends", ends, dim)
        rows[:, 6], rows[:, 7:] = radius, colour
        self._core.set_shapes(_core.Array(rows))

    def draw(
        self,
        size: Sequence[int] = (1920, 1080),
        *,
        azimuth: float = 32,
        elevation: float = 22,
        zoom: float = 1,
        pan: Sequence[float] = (),
        angle: float = 25,
        out: Any = None,
    ) -> Any:
        """A picture of (width, height) pixels, as uint8 of shape (height, width, 3), top first.

        An `angle` of 0 is a parallel projection. `out` may be on the GPU.
        """
        width, height = (_settings.whole_number("each side of size", side) for side in size)
        if not 0 < min(width, height) <= max(width, height) <= _LONGEST_SIDE:
            raise ValueError(f"each side of size must be from 1 to {_LONGEST_SIDE}, not {size}")
        camera = {"azimuth": azimuth, "elevation": elevation, "pan": pan, "angle": angle}
        camera |= {"zoom": _settings.limit("zoom", zoom), "orthographic": angle == 0}
        shape = height, width, 3
        out = np.empty(shape, np.uint8) if out is None else out
        self._core.draw(camera, width, height, _arrays.borrow_output(out, shape, "uint8"))
        return out

    def close(self) -> None:
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
