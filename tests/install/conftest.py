"""Fixtures that install a build, as a user would.

VOROFLIP_BUILD  a finished build of everything (default: build)
"""

import os

import pytest
from installing import BUILD, run


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation that has been moved, so that no path in it can be absolute."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="session")
def libraries(prefix):
    return next(prefix.rglob("libvoroflip.so")).parent


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", os.environ.get("OMP_NUM_THREADS", "1"))
