"""Fixtures that run the tool as a user would.

VOROFLIP              the tool (default: build/voroflip)
VOROFLIP_TEST_DEVICE  cpu (default) or gpu
VOROFLIP_TEST_MPIRUN  the launcher and its options (default: mpirun)
VOROFLIP_TEST_DATA    the folder of real inputs; tests that need it are skipped without it
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
TABLES = ("frames", "droplets", "links", "changes", "events", "lineage")
HANG_SECONDS = 600

# Tests start more ranks than there are cores, and often run as root in a container.
LAUNCHER_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


class Tool:
    """Runs voroflip in a test's own folder."""

    def __init__(self, folder):
        self.folder = folder
        self.path = Path(os.environ.get("VOROFLIP", ROOT / "build/voroflip")).resolve()
        self.device = os.environ.get("VOROFLIP_TEST_DEVICE", "cpu")

    def command(self, *words, ranks=1):
        launcher = shlex.split(os.environ.get("VOROFLIP_TEST_MPIRUN", "mpirun"))
        prefix = [*launcher, "-n", ranks] if ranks > 1 else []
        return [str(word) for word in (*prefix, self.path, *words)]

    def environment(self, ranks):
        environment = dict(os.environ)
        if ranks > 1:
            environment = {**LAUNCHER_SETTINGS, **environment}
            # MPI itself leaks, which a sanitizer build would report.
            environment["ASAN_OPTIONS"] = environment.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
        return environment

    def run(self, *words, ranks=1, status=0, **popen_options):
        """Runs the tool, checks its exit status and returns the finished process."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        done = subprocess.run(
            self.command(*words, ranks=ranks),
            cwd=self.folder,
            env=self.environment(ranks),
            text=True,
            errors="replace",
            timeout=HANG_SECONDS,
            check=False,
            **{**pipes, **popen_options},
        )
        assert done.returncode == status, done.stderr
        return done

    def refuse(self, *words, ranks=1, status=2, **popen_options):
        """Runs a command that must fail with exactly one message, and returns that message."""
        done = self.run(*words, ranks=ranks, status=status, **popen_options)
        errors = [line for line in done.stderr.splitlines() if line.startswith("voroflip: error:")]
        assert len(errors) == 1, done.stderr
        return errors[0]

    def kept_parts(self, message):
        """The folder of parts that a failure's message names, as a set that may be empty."""
        return {self.folder / name for name in re.findall(r"are kept in (.*)\)$", message)}

    def track(self, *words, ranks=1, output="run.h5"):
        """Runs `track` on the device under test and returns its results."""
        options = ("-o", output, "--overwrite", "--device", self.device)
        done = self.run("track", *options, *words, ranks=ranks)
        return Run(self.folder / output, done.stdout, done.stderr)

    def save(self, name, array):
        """Writes bytes, or an array as .npy or as /field of an .h5 file, and returns the name."""
        if isinstance(array, bytes):
            (self.folder / name).write_bytes(array)
        elif name.endswith(".npy"):
            np.save(self.folder / name, array)
        else:
            with h5py.File(self.folder / name, "w") as file:
                file["field"] = array
        return name


class Run:
    """A run file as h5py sees it: run.links["a"] is a column, run.attributes the root's."""

    def __init__(self, path, stdout="", stderr=""):
        self.path, self.stdout, self.stderr = path, stdout, stderr
        with h5py.File(path, "r") as file:
            self.attributes = dict(file.attrs)
            self.settings = dict(file["settings"].attrs)
            self.tables = {
                name: {column: values[()] for column, values in file[name].items()}
                for name in TABLES
            }
        self.frames, self.droplets, self.links, *later = self.tables.values()
        self.changes, self.events, self.lineage = later

    def rows(self, table, *columns):
        """Tuples of the chosen columns, with enums as their names."""
        lists = []
        for column in columns:
            values = self.tables[table][column]
            codes = h5py.check_enum_dtype(values.dtype) or {}
            names = {code: name for name, code in codes.items()}
            lists.append([names.get(value, value) for value in values.tolist()])
        return list(zip(*lists, strict=True))

    def assert_identical(self, other):
        """Every column of every table is the same, bit for bit."""
        for name, table in self.tables.items():
            assert list(table) == list(other.tables[name])
            for column, values in table.items():
                assert values.tobytes() == other.tables[name][column].tobytes(), f"{name}.{column}"


@pytest.fixture
def tool(tmp_path):
    return Tool(tmp_path)


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("VOROFLIP_TEST_DATA")
    if not folder:
        pytest.skip("VOROFLIP_TEST_DATA does not name the folder of real inputs")
    return Path(folder).resolve()
