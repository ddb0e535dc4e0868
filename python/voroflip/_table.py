"""Tables: NumPy arrays by the name of their column."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._core import EVENT_KINDS

if TYPE_CHECKING:
    import pandas
    import scipy.sparse

Column: TypeAlias = NDArray[Any]

WORDS = {("events", "kind"): EVENT_KINDS, ("changes", "change"): ("lost", "gained")}


class Table:
    """Columns of one length. `len` counts the rows, and iterating gives the columns' names.

    A run's columns are read when they are first asked for, and then kept. They are read-only.
    """

    def __init__(
        self,
        name: str,
        columns: Sequence[str],
        rows: int,
        read: Callable[[str], Column],
        units: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.columns = tuple(columns)
        self.units: Mapping[str, str] = units or {}
        self._rows = rows
        self._read = read
        self._kept: dict[str, Column] = {}

    def __len__(self) -> int:
        return self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def keys(self) -> tuple[str, ...]:
        return self.columns

    def __getitem__(self, column: str) -> Column:
        if not isinstance(column, str) or column not in self.columns:
            raise KeyError(f"{self.name} has no column {column!r}, but {', '.join(self.columns)}")
        if column not in self._kept:
            values = self._read(column)
            if (self.name, column) in WORDS:
                values = np.array(WORDS[self.name, column])[values]
            values.flags.writeable = False
            self._kept[column] = values
        return self._kept[column]

    def __repr__(self) -> str:
        return f"<voroflip table {self.name}: {self._rows} rows of {', '.join(self.columns)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return table_of, (self.name, {name: self._read(name) for name in self}, self.units)

    def to_pandas(self) -> "pandas.DataFrame":
        """A copy, in which the kinds of events and changes are categorical."""
        import pandas

        columns: dict[str, Any] = {name: self[name] for name in self}
        for (table, name), words in WORDS.items():
            if table == self.name:
                columns[name] = pandas.Categorical(columns[name], words)
        frame = pandas.DataFrame(columns)
        frame.attrs["units"] = dict(self.units)
        return frame


def table_of(
    name: str, columns: Mapping[str, Column], units: Mapping[str, str] | None = None
) -> Table:
    rows = len(next(iter(columns.values()), ()))
    return Table(name, tuple(columns), rows, columns.__getitem__, units)


def graph_of(links: Table, droplets: int, weights: str | None) -> "scipy.sparse.csr_array":
    """Each link counts from both ends, so a row adds up to the droplet's `neighbours`."""
    import scipy.sparse

    a, b = links["a"], links["b"]
    values = np.ones(len(links), np.int32) if weights is None else links[weights]
    ends = np.concatenate([a, b]), np.concatenate([b, a])
    return scipy.sparse.csr_array((np.tile(values, 2), ends), shape=(droplets, droplets))
