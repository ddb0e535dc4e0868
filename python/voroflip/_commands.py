"""Runs the tool's commands in this process, with keyword arguments for their options."""

import difflib
import errno
import glob
import logging
import numbers
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from . import _arrays, _core, _settings
from ._arrays import AnyArray

_Result = TypeVar("_Result")

Path: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = Path | AnyArray | Iterable[Path] | Iterable[AnyArray]
Option: TypeAlias = Path | AnyArray | slice | Sequence[Any] | Mapping[str, Any] | None

_log = logging.getLogger("voroflip")

_ARRAY_OPTIONS = ("mask", "times", "shear-offsets")
_WARNING = "warning: "
_DOUBTFUL_GUESS = "taking integers"  # of shape (N, 2) as a field; few look at the log
_OPTION_IN_MESSAGE = re.compile(
    r"(?<![\w-])--([a-z][a-z-]*)(?: (\d+|none|[xyz]{1,3}|field|points|rows|contact|laguerre)\b)?"
)


class VoroflipWarning(UserWarning):
    """The tool's warnings, such as that of a threshold that picks the continuous phase."""


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _listed(inputs: Any) -> list[Any] | None:
    """The paths or frames of any collection, or None if the input is a single thing."""
    if isinstance(inputs, Iterator):  # which may yield one array again, with new values
        return [
            item if is_path(item) else np.array(_arrays.as_numpy_on_host(item, "a frame"))
            for item in inputs
        ]
    if hasattr(inputs, "ndim") or hasattr(inputs, "__array__") or hasattr(inputs, "__dlpack__"):
        holds_things = getattr(getattr(inputs, "dtype", None), "kind", None) in ("O", "U", "T")
        return list(inputs) if holds_things and getattr(inputs, "ndim", 0) == 1 else None
    is_single = isinstance(inputs, str | bytes | os.PathLike | Mapping)
    return list(inputs) if isinstance(inputs, Iterable) and not is_single else None


def _keyword(option: str) -> str:
    return "as_" if option == "as" else option.replace("-", "_")


def _text(keyword: str, value: Any, separators: str) -> str:
    """Nested sequences take the separators in turn."""
    if is_path(value):
        return os.fsdecode(value)
    if getattr(value, "ndim", None) is not None:
        value = value.tolist()
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return str(int(value)) if isinstance(value, numbers.Integral) else repr(float(value))
    if isinstance(value, slice | range) and separators == ":" and keyword != "crop":
        value = (value.start, value.stop) if value.step in (None, 1) else None
    if separators and isinstance(value, list | tuple):
        return separators[0].join(
            "" if item is None and separators == ":" else _text(keyword, item, separators[1:])
            for item in value
        )
    raise TypeError(f"{keyword} cannot be {value!r:.80}")


def _separators(usage: str) -> str:
    """Of a value that --help shows as X0:X1,Y0:Y1 or LOW:HIGH or WxH or V,..."""
    if ":" in usage:
        return ",:" if "," in usage else ":"
    return "x" if re.search("[A-Z]x[A-Z]", usage) else ","


def _warn(message: str) -> None:
    """Blames the first caller outside the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, VoroflipWarning, stacklevel=level)


class Command:
    """The words of one command, and the arrays that stand for its files."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._table = _core.options(name)
        self._options: list[str] = []
        self._operands: list[str] = []
        self._arrays: dict[bytes, _core.Array] = {}

    def lend(self, name: str, array: Any) -> str:
        self._arrays[f"<{name}>".encode()] = _arrays.borrow_on_host(array, f"<{name}>")
        return f"<{name}>"

    def add_operands(self, *words: Path) -> None:
        self._operands += map(os.fsdecode, words)

    def name_inputs(self, inputs: Input, expand: bool = True) -> list[str]:
        """Paths and patterns, one array, or a list with an array for each frame."""
        listed = _listed(inputs)
        items: list[Any] = [inputs] if listed is None else listed
        if not items:
            raise ValueError("the list of inputs is empty")
        if all(map(is_path, items)):
            paths = [os.fsdecode(path) for path in items]
            return [found for path in paths for found in _matches(path)] if expand else paths
        if any(map(is_path, items)):
            raise TypeError("the inputs must be all paths or all arrays")
        if listed and _arrays.axis_count(listed[0], "<frame 0>") > 1:
            return [self.lend(f"frame {number}", item) for number, item in enumerate(items)]
        return [self.lend("array", listed or inputs)]

    def add_inputs(self, inputs: Input, options: dict[str, Any]) -> None:
        names = self.name_inputs(inputs, expand=not options.get("follow"))
        self.add_operands(*names)
        is_timed = any(options.get(name) is not None for name in ("times", "time_from"))
        if self._arrays and "time-from" in self._table and not is_timed:
            self._options.append("--time-from=position")  # not the number in "<frame 3>"

    def add_options(self, options: Mapping[str, Any]) -> None:
        known = {_keyword(option): option for option in self._table}
        for keyword, value in options.items():
            if keyword not in known:
                close = difflib.get_close_matches(keyword, known, n=1)
                advice = f"did you mean {close[0]}?" if close else f"it has {', '.join(known)}"
                raise TypeError(f"{self._name} has no option {keyword!r}; {advice}")
            if value is not None:
                self._options += self._words_of(known[keyword], keyword, value)

    def _words_of(self, option: str, keyword: str, value: Any) -> list[str]:
        usage, repeatable = self._table[option]
        is_list = isinstance(value, list | tuple)
        if usage is None:
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{keyword} must be True or False, not {value!r}")
            return [f"--{option}"] if value else []
        if isinstance(value, Mapping) and option == "sample":
            texts = [
                f"{name}={os.fsdecode(field) if is_path(field) else self._sample(name, field)}"
                for name, field in value.items()
            ]
        elif option == "sample" and not all(map(is_path, value if is_list else [value])):
            raise TypeError("sample takes a text, a list of them, or {name: array}")
        elif repeatable and is_list:
            texts = [_text(keyword, item, _separators(usage)) for item in value]
        elif option in _ARRAY_OPTIONS and not is_path(value):
            texts = [self.lend(keyword, value)]
        elif option == "threads":
            texts = [str(_settings.thread_count(int(value) if isinstance(value, str) else value))]
        elif usage == "AXES" and isinstance(value, str):
            texts = [value or "none"]
        else:
            texts = [_text(keyword, value, _separators(usage))]
        return [f"--{option}={text}" for text in texts]

    def _sample(self, name: str, field: Any) -> str:
        if not isinstance(name, str) or not name.isidentifier():
            raise ValueError(f"a sample is named by letters, digits and _, not {name!r}")
        return self.lend(f"sample {name}", field)

    def _in_python_terms(self, message: str) -> str:
        def keyword_for(found: re.Match[str]) -> str:
            option, value = found.groups()
            if option not in self._table:
                return found[0]
            if self._table[option][0] is None:
                return f"{_keyword(option)}=True{found[0][len(option) + 2 :]}"
            if value is None:
                return f"`{_keyword(option)}`"
            return f"{_keyword(option)}={value if value.isdigit() else repr(value)}"

        return _OPTION_IN_MESSAGE.sub(keyword_for, message)

    def call(
        self, function: Callable[[tuple[bytes, ...], Callable[[str], None]], _Result]
    ) -> _Result:
        """Notes go to the logger as they come. Warnings wait, as a filter may make them errors."""
        held: list[str] = []

        def say(line: str) -> None:
            line = self._in_python_terms(line)
            if line.startswith((_WARNING, _DOUBTFUL_GUESS)):
                held.append(line.removeprefix(_WARNING))
            else:
                _log.info("%s", line)

        words = (self._name, *self._options, "--", *self._operands)
        try:
            result = function(tuple(map(os.fsencode, words)), say)
        except (ValueError, OSError, MemoryError, RuntimeError) as error:
            if len(error.args) == 1 and isinstance(error.args[0], str):
                error.args = (self._in_python_terms(error.args[0]),)
            for line in held:
                error.add_note(_WARNING + line)
            raise
        for line in held:
            _warn(line)
        return result

    def run(self) -> dict[str, str]:
        """Returns the summary that the tool would print."""
        arrays = tuple(sorted(self._arrays.items()))
        return self.call(lambda words, say: _core.command(words, arrays, say))

    def write(self, output: Path, options: Mapping[str, Any]) -> None:
        self.add_options({**options, "output": os.fspath(output)})
        self.run()


def missing(path: str) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)


def _matches(pattern: str) -> list[str]:
    """Does what a shell would have done."""
    found = [pattern] if os.path.exists(pattern) else glob.glob(os.path.expanduser(pattern))
    if not found:
        raise missing(pattern)
    return found
