"""Reads fields with the tool's own readers, through the small program tests/fuzz/read_field."""

import csv
import json
import subprocess

import numpy as np
import pytest


def noise(shape, dtype="f8", seed=1):
    """Values that fill the type, so that any wrong byte or place shows."""
    generator = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return generator.standard_normal(shape).astype(dtype)
    limits = np.iinfo(dtype)
    return generator.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def write(tool, files):
    """Saves a dictionary of names and bytes, or one file's bytes. Returns the first name."""
    if not isinstance(files, dict):
        return tool.save("field", files) if isinstance(files, bytes) else files
    for name, content in files.items():
        tool.save(name, content)
    return next(iter(files))


def run_reader(tool, files, *options, status=0, **popen_options):
    command = [tool.path.parent / "tests/fuzz/read_field", write(tool, files), *map(str, options)]
    done = subprocess.run(
        command, cwd=tool.folder, capture_output=True, timeout=60, check=False, **popen_options
    )
    assert done.returncode == status, done.stderr
    return done


def read(tool, files, *options):
    """The values and what is known of them. Other orders of reading must give the same."""
    name = write(tool, files)
    output = run_reader(tool, name, *options).stdout
    assert (
        run_reader(tool, name, *options, "--rows", 5, "--backward", "--threads", 2).stdout == output
    )
    line, values = output.split(b"\n", 1)
    about = json.loads(line)
    return np.frombuffer(values, about["type"]).reshape(about["shape"]), about


def assert_reads(tool, files, expected, *options):
    values, about = read(tool, files, *options)
    assert (values.shape, values.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(values, expected)
    return about


def refusal(tool, files, *options, **popen_options):
    return run_reader(tool, files, *options, status=2, **popen_options).stderr.decode(
        errors="replace"
    )


def expected_rows(folder):
    with open(folder / "expected.csv") as file:
        return list(csv.DictReader(file))


def assert_matches_row(tool, path, row, *options):
    """Checks a file of real data against its row of expected.csv."""
    shape = [int(length) for length in row["shape"].split("x")]
    rgb = path.suffix.startswith(".tif") and shape[-1] == 3
    if rgb or row.get("array") == "VectorXYZ":
        channels = [read(tool, path, *options, "--channel", channel) for channel in range(3)]
        values, about = np.stack([values for values, _ in channels], -1), channels[0][1]
    else:
        values, about = read(tool, path, *options)
    assert np.squeeze(values).shape == tuple(length for length in shape if length > 1)
    assert values.dtype == row["dtype"].replace("bool", "uint8")
    wide = values.ravel().astype(float)
    assert (wide.min(), wide.max()) == (float(row["min"]), float(row["max"]))
    sums = (wide.sum(), wide @ (np.arange(wide.size) % 251 + 1))
    whole = values.dtype.kind != "f"
    assert sums == pytest.approx((float(row["sum"]), float(row["wsum"])), rel=0 if whole else 1e-9)
    return about
