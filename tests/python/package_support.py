"""Comparisons and inputs that the tests of the package share."""

import numpy as np

TABLES = ("frames", "droplets", "links", "changes", "events", "lineage")


def assert_same_columns(table, other):
    """Every column of `table` is in `other` too, bit for bit."""
    for column in table:
        assert table[column].dtype == other[column].dtype, column
        assert table[column].tobytes() == other[column].tobytes(), column


def assert_same_runs(run, other):
    for name in TABLES:
        assert getattr(run, name).columns == getattr(other, name).columns
        assert_same_columns(getattr(run, name), getattr(other, name))


def assert_same_frame(tracker, run, frame):
    for name in TABLES[1:]:
        assert_same_columns(getattr(tracker, name), getattr(run, name).frame(frame))


def layouts(array):
    """Arrays that are equal to this one, and lie in memory in other ways."""
    padded = np.pad(array, 3, constant_values=1)
    spread = np.repeat(array, 2, axis=-1)
    shifted = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    records = np.zeros(array.shape, [("flag", "u1"), ("value", array.dtype)])
    records["value"] = array
    return {
        "padded": padded[(slice(3, -3),) * array.ndim],
        "every other": spread[..., ::2],
        "fortran": np.asfortranarray(array),
        "reversed": np.flip(np.flip(array).copy()),
        "first axis reversed": array[::-1].copy()[::-1],
        "swapped": array.astype(array.dtype.newbyteorder()),
        "unaligned": shifted,
        "record": records["value"],
    }


class OnlyDLPack:
    """Hides all of an array but DLPack. An `old` one knows no max_version."""

    def __init__(self, array, device=(1, 0), old=False):
        self.array, self.device, self.old, self.streams = array, device, old, []

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream=None, **newer):
        if self.old and newer:
            raise TypeError("unexpected keyword")
        self.streams.append(stream)
        return self.array.__dlpack__(**newer)
