"""Turns keyword arguments into the members of the library's config structs."""

import math
import operator
import os
import sys
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

Device: TypeAlias = Literal["auto", "cpu", "gpu"]
Connectivity: TypeAlias = Literal["full", "face"]
Lengths: TypeAlias = float | Sequence[float]
Box: TypeAlias = Sequence[Sequence[float]]

_OPEN, _WALLED, _PERIODIC = range(3)


def choice(name: str, word: str, words: tuple[str, ...]) -> int:
    """The words are in the order of the library's enum."""
    if not isinstance(word, str) or word not in words:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, words))}, not {word!r}")
    return words.index(word)


def whole_number(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None


def axes(name: str, letters: str, dim: int) -> list[bool]:
    known = "xyz"[:dim]
    if not isinstance(letters, str):
        raise TypeError(f"{name} takes letters from {known!r}, not {letters!r}")
    if letters != "none" and not set(letters) <= {*known, ","}:
        raise ValueError(f"{name} takes letters from {known!r}, not {letters!r}")
    return [letter in letters for letter in known]


def per_axis(name: str, lengths: Lengths, dim: int) -> list[float]:
    values = np.asarray(lengths, float)
    if values.shape not in ((), (dim,)) or not np.isfinite(values).all():
        raise ValueError(f"{name} takes one finite number, or {dim} with x first, not {lengths!r}")
    return [float(value) for value in np.broadcast_to(values, (dim,))]


def spacing(name: str, lengths: Lengths, dim: int) -> list[float]:
    values = per_axis(name, lengths, dim)
    if min(values) <= 0:
        raise ValueError(f"{name} must be positive, not {lengths!r}")
    return values


def limit(name: str, value: float | None) -> float:
    """To the library, 0 means that there is none."""
    if isinstance(value, str):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if value is not None and not value > 0:
        raise ValueError(f"{name} must be positive or None, not {value!r}")
    return value or 0


def thread_count(threads: Any) -> int:
    """OpenMP ends the process if it cannot start a thread."""
    most = max(64, 4 * (os.cpu_count() or 1))
    if not 0 < whole_number("threads", threads) <= most:
        raise ValueError(f"threads must be from 1 to {most}, not {threads}")
    return int(threads)


def context(
    device: Device, threads: int | None, memory_limit: float | None = None
) -> dict[str, Any]:
    return {
        "device": choice("device", device, ("auto", "cpu", "gpu")),
        "keep_current_gpu": True,
        "threads": 0 if threads is None else thread_count(threads),
        "memory_limit": math.ceil(min(limit("memory_limit", memory_limit), sys.maxsize)),
    }


def context_for(on_gpu: bool, device: Device, threads: int | None) -> dict[str, Any]:
    """A single call runs where its input is, unless it is told otherwise."""
    if device == "cpu" and on_gpu:
        raise ValueError("the array is on a GPU, but device is 'cpu'")
    return context(("gpu" if on_gpu else "cpu") if device == "auto" else device, threads)


def field_shape(shape: Sequence[int], dim: int | None) -> tuple[int, ...]:
    if hasattr(shape, "ndim") and shape.ndim > 1:
        raise TypeError("the first argument takes the shape of a frame, not the frame")
    lengths = tuple(whole_number("each length of shape", length) for length in shape)
    if len(lengths) not in ((2, 3) if dim is None else (dim,)) or min(lengths, default=0) < 1:
        raise ValueError(f"shape must be {dim or '2 or 3'} positive lengths, not {lengths}")
    return lengths


def droplets(
    shape: Sequence[int],
    threshold: float | None,
    below: bool,
    labels: bool,
    separate: float | None,
    connectivity: Connectivity,
    min_size: int,
    max_size: int | None,
    periodic: str,
    voxel: Lengths | None,
) -> dict[str, Any]:
    """What a droplet of a field is."""
    dim = len(shape)
    if labels and threshold is not None:
        raise ValueError("give labels or threshold, not both")
    return {
        "dim": dim,
        "size": shape[::-1],
        "threshold": 0 if threshold is None else threshold,
        "below": below,
        "labelled": labels,
        "separate": limit("separate", separate),
        "face_connectivity": choice("connectivity", connectivity, ("full", "face")),
        "min_size": min_size,
        "max_size": limit("max_size", max_size),
        "periodic": axes("periodic", periodic, dim),
        "spacing": [] if voxel is None else spacing("voxel", voxel, dim),
    }


def tilts(name: str, tilt: Lengths, dim: int) -> list[float]:
    """xy, xz and yz."""
    values = np.asarray(tilt, float)
    if values.shape not in ((), (1,), (3,)) or (dim == 2 and values.flatten()[1:].any()):
        wanted = "xy" if dim == 2 else "xy, or (xy, xz, yz)"
        raise ValueError(f"{name} takes {wanted}, not {tilt!r}")
    return [*map(float, values.flat), 0.0, 0.0][:3]


def box(ranges: Box | None, periodic: list[bool], tilt: Lengths | None = None) -> dict[str, Any]:
    """A range makes an axis walled, unless it is periodic or the range is infinite."""
    dim = len(periodic)
    ends = np.asarray([(-math.inf, math.inf)] * dim if ranges is None else ranges, float)
    if ends.shape != (dim, 2):
        raise ValueError(f"box takes {dim} pairs (low, high) with x first, not {ranges!r}")
    members: dict[str, Any] = {"axis": [], "low": [], "high": []}
    for name, wraps, (low, high) in zip("xyz", periodic, ends.tolist(), strict=False):
        is_open = low == -math.inf and high == math.inf
        if is_open and wraps:
            raise ValueError(f"{name} is periodic, so box must give its range")
        members["axis"].append(_OPEN if is_open else _PERIODIC if wraps else _WALLED)
        members["low"].append(0 if is_open else low)
        members["high"].append(0 if is_open else high)
    if tilt is not None:
        members.update(zip(("xy", "xz", "yz"), tilts("tilt", tilt, dim), strict=True))
    return members
