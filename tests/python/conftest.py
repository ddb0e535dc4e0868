"""Fixtures for the tests of the package, which PYTHONPATH must lead to.

VOROFLIP              the tool (default: build/voroflip)
VOROFLIP_TEST_DEVICE  cpu (default) or gpu
VOROFLIP_TEST_DATA    the folder of real inputs; tests that need it are skipped without it
"""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
HANG_SECONDS = 300


@pytest.fixture(scope="session")
def device():
    return os.environ.get("VOROFLIP_TEST_DEVICE", "cpu")


@pytest.fixture(scope="session")
def tool():
    """Runs the command-line tool, and returns what it prints."""
    path = Path(os.environ.get("VOROFLIP", ROOT / "build/voroflip")).resolve()

    def run(*words):
        done = subprocess.run(
            [path, *map(str, words)], capture_output=True, text=True, timeout=HANG_SECONDS
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def foam_path(tool, tmp_path_factory):
    """12 frames of a periodic foam, in which droplets are positive."""
    path = tmp_path_factory.mktemp("foam") / "foam.npy"
    planted = tool("synth", "-o", path, "--size", "256x192", "--spacing", 16, "--frames", 12)
    path.with_suffix(".csv").write_text(planted)
    return path


@pytest.fixture(scope="session")
def planted(foam_path):
    """The foam's true counts, by frame."""
    return np.genfromtxt(foam_path.with_suffix(".csv"), int, delimiter=",", names=True)


@pytest.fixture(scope="session")
def foam(foam_path):
    frames = np.load(foam_path)
    frames.flags.writeable = False
    return frames


@pytest.fixture(scope="session")
def run(foam, device):
    import voroflip

    with voroflip.track(foam, threshold=0, dim=2, periodic="xy", device=device) as tracked:
        yield tracked


@pytest.fixture
def script(tmp_path, foam_path):
    """Runs code in an interpreter of its own, which must end well. Returns what it prints."""

    def run(code, launcher=(), before="", **environment):
        start = f"import numpy as np, voroflip\nfoam = np.load({str(foam_path)!r})\n"
        (tmp_path / "script.py").write_text(f"{before}\n{start}{textwrap.dedent(code)}")
        done = subprocess.run(
            [*launcher, sys.executable, "-B", "-X", "faulthandler", "script.py"],
            cwd=tmp_path,
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("VOROFLIP_TEST_DATA")
    if not folder:
        pytest.skip("VOROFLIP_TEST_DATA does not name the folder of real inputs")
    return Path(folder).resolve()
