"""Borrows the memory of NumPy, CuPy and PyTorch arrays, and of any other that speaks DLPack."""

import importlib
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._core import Array


class SupportsDLPack(Protocol):
    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...


AnyArray: TypeAlias = ArrayLike | SupportsDLPack

_CPU = 1
_HOST_DEVICES = (_CPU, 3)  # DLPack's plain and page-locked memory
_CUDA_DEVICES = (2, 13)  # its device and managed memory
# The library waits for CUDA's legacy default stream, and the producer makes that wait for its own.
_LEGACY_STREAM = 1


def _bad_dtype(array: Any, what: str) -> TypeError:
    return TypeError(
        f"{what} has dtype {getattr(array, 'dtype', 'unknown')}, but must hold booleans, "
        "integers, or float16, float32 or float64"
    )


def _through_dlpack(array: Any, what: str) -> Array:
    if hasattr(array, "resolve_neg"):  # PyTorch exports neither gradients nor a pending sign
        array = array.detach().resolve_neg()
    try:
        # One that does not say gets no stream, which on a GPU stands for the legacy one too.
        device = array.__dlpack_device__()[0] if hasattr(array, "__dlpack_device__") else _CPU
    except ValueError:
        device = None
    if device not in _HOST_DEVICES and device not in _CUDA_DEVICES:
        place = getattr(array, "device", f"of DLPack type {device}")
        raise ValueError(f"{what} is on the device {place}, but must be on the CPU or a CUDA GPU")
    stream = _LEGACY_STREAM if device in _CUDA_DEVICES else None
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = array.__dlpack__(stream=stream)
    borrowed = Array(capsule)
    if not borrowed.dtype:
        raise _bad_dtype(array, what)
    return borrowed


def _as_numpy(array: Any, what: str) -> np.ndarray[Any, Any]:
    if isinstance(array, np.ma.MaskedArray) and array.mask.any():
        raise TypeError(f"{what} has masked values; fill them, or give a mask of the fluid")
    if isinstance(array, str | bytes | Mapping | Iterator | None) or hasattr(array, "columns"):
        raise TypeError(f"{what} must be an array, not {type(array).__name__}")
    return np.asarray(array)


def borrow(array: Any, what: str) -> Array:
    """NumPy's go by the buffer protocol, which unlike DLPack takes every layout that they have."""
    if type(array) is not np.ndarray:
        if hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray):
            return _through_dlpack(array, what)
        array = _as_numpy(array, what)
    if array.dtype.kind not in "biuf" or array.itemsize > 8:
        raise _bad_dtype(array, what)
    return Array(array)


def axis_count(array: Any, what: str) -> int:
    """Reads none of the values of an array that says how many it has."""
    return int(array.ndim) if hasattr(array, "ndim") else len(borrow(array, what).shape)


def _is_tensor(array: Any) -> bool:
    return "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor)


def _packed_copy(array: Any, borrowed: Array, dtype: str) -> Any:
    """The array's own library makes it, on its own device."""
    if _is_tensor(array):
        return array.detach().to(getattr(sys.modules["torch"], dtype)).contiguous()
    if borrowed.on_gpu:
        return importlib.import_module("cupy").from_dlpack(array).astype(dtype, order="C")
    return np.array(as_numpy_on_host(array, "the array"), dtype, order="C")


def borrow_if(array: Any, what: str, suits: Callable[[Array], bool]) -> Array:
    """Borrows the array, or a packed copy if its layout does not suit."""
    borrowed = borrow(array, what)
    if suits(borrowed):
        return borrowed
    return borrow(_packed_copy(array, borrowed, borrowed.dtype), what)


def require_shape(array: Array, shape: tuple[int, ...], what: str) -> Array:
    if array.shape != shape:
        raise ValueError(f"{what} has shape {array.shape}, but must have shape {shape}")
    return array


def _can_be_streamed(array: Array) -> bool:
    return array.has_plain_rows if array.on_gpu else array.is_native


def borrow_rows(array: Any, shape: tuple[int, ...], what: str) -> Array:
    """For a call that takes a field in blocks of rows."""
    return require_shape(borrow_if(array, what, _can_be_streamed), shape, what)


def borrow_field(array: Any, what: str) -> Array:
    """For a call that takes all rows of a field at once."""
    field = borrow_if(array, what, lambda borrowed: borrowed.is_one_field)
    if len(field.shape) not in (2, 3) or 0 in field.shape:
        raise ValueError(f"{what} has shape {field.shape}, but must have 2 or 3 axes with sites")
    return field


def borrow_mask(mask: Any, field: Array) -> Array | None:
    if mask is None:
        return None
    return require_shape(borrow_field(mask, "the mask"), field.shape, "the mask")


def borrow_as(array: Any, dtype: str, what: str) -> Array:
    """Packed values of one type, which are converted if they need to be."""
    borrowed = borrow(array, what)
    if dtype == "int64" and borrowed.dtype.startswith("float") and 0 not in borrowed.shape:
        raise TypeError(f"{what} has dtype {borrowed.dtype}, but must hold integers")
    if borrowed.dtype == dtype and borrowed.is_packed:
        return borrowed
    copy = _packed_copy(array, borrowed, dtype)
    if borrowed.dtype == "uint64" and dtype == "int64" and (copy < 0).any():
        raise ValueError(f"{what} has values that int64 cannot hold")
    return borrow(copy, what)


def borrow_points(array: Any, dims: tuple[int, ...], dtype: str = "float64") -> Array:
    points = borrow_as(array, dtype, "the array of points")
    if len(points.shape) != 2 or points.shape[1] not in dims:
        wanted = " or ".join(f"(N, {dim})" for dim in dims)
        raise ValueError(f"the points have shape {points.shape}, but must have shape {wanted}")
    return points


def borrow_beside(array: Any, points: Array, dtype: str, what: str) -> Array | None:
    """A value for each point, or None."""
    if array is None:
        return None
    values = require_shape(borrow_as(array, dtype, what), points.shape[:1], what)
    if values.on_gpu != points.on_gpu:
        places = ("a GPU", "the CPU") if values.on_gpu else ("the CPU", "a GPU")
        raise ValueError(f"{what} is on {places[0]}, but the points are on {places[1]}")
    return values


def as_numpy_on_host(array: Any, what: str) -> Any:
    """Only an array on a GPU is copied."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack__"):
        return _as_numpy(array, what)
    on_gpu = borrow(array, what).on_gpu
    if _is_tensor(array):
        return array.numpy(force=True)
    if on_gpu:
        return importlib.import_module("cupy").from_dlpack(array).get()
    return np.from_dlpack(array)


def borrow_on_host(array: Any, what: str) -> Array:
    borrowed = borrow(array, what)
    return borrow(as_numpy_on_host(array, what), what) if borrowed.on_gpu else borrowed


def borrow_output(out: Any, shape: tuple[int, ...], dtype: str) -> Array:
    if not isinstance(out, np.ndarray) and not hasattr(out, "__dlpack__"):
        raise TypeError(f"out must be an array, not {type(out).__name__}")
    borrowed = require_shape(borrow(out, "out"), shape, "out")
    if borrowed.dtype != dtype:
        raise TypeError(f"out has dtype {borrowed.dtype}, but must have dtype {dtype}")
    if borrowed.read_only or not borrowed.is_packed:
        raise ValueError("out must be writable, C-contiguous and in native byte order")
    return borrowed


def empty_beside(array: Any, borrowed: Array, shape: tuple[int, ...], dtype: str) -> Any:
    """A new array on the device of another: NumPy's on the CPU, or else PyTorch's or CuPy's."""
    if not borrowed.on_gpu:
        return np.empty(shape, dtype)
    if _is_tensor(array):
        return array.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype))
    return importlib.import_module("cupy").empty(shape, dtype)
