"""pip builds a wheel from a git URL, which then works outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

MAIN_JOB = """
import sys, numpy as np, voroflip
assert voroflip.__file__.startswith(sys.prefix)
run = voroflip.track(sys.argv[1], dim=2, threshold=0, periodic="xy")
with open("/proc/self/maps") as maps:
    libraries = {line.split()[-1] for line in maps}
assert not any("libmpi" in path for path in libraries)
own = all(path.startswith(sys.prefix) for path in libraries if "hdf5" in path or "gomp" in path)
print(voroflip.__version__, run.frames["lost"].sum(), own)
"""


def call(*words, folder, **environment):
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, words)),
        cwd=folder,
        env=settings | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


@pytest.fixture(scope="module")
def python(folder):
    call(sys.executable, "-m", "venv", "venv", folder=folder)
    return folder / "venv/bin/python"


@pytest.fixture(scope="module")
def wheel(python, folder):
    """Of the working tree, which need not be committed. It is not optimised, to save time."""
    if not (ROOT / ".git").exists():
        pytest.skip("the source is no git checkout")
    source = folder / "source"
    listed = call(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", folder=ROOT
    )
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    author = "-c", "user.name=test", "-c", "user.email=test"
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        call("git", *words, folder=source)
    words = "wheel", "--no-deps", "--no-cache-dir", "-w", "dist", f"git+{source.as_uri()}"
    settings = {"VOROFLIP_CUDA": "OFF", "SKBUILD_CMAKE_DEFINE": "CMAKE_C_FLAGS_RELEASE=-O0"}
    call(python, "-m", "pip", *words, folder=folder, **settings)
    (built,) = (folder / "dist").iterdir()
    return built


def test_it_holds_the_typed_package_alone(wheel):
    assert "-cp311-abi3-" in wheel.name
    names = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    assert all(name.startswith("voroflip/") for name in names)
    assert {"voroflip/py.typed", "voroflip/_core.pyi", "voroflip/_core.abi3.so"} <= set(names)


def test_it_runs_the_main_job(wheel, python, folder, foam_path, planted):
    call(python, "-m", "pip", "install", wheel, folder=folder)
    version, lost, _ = call(python, "-c", MAIN_JOB, foam_path, folder=folder).split()
    assert (version, int(lost)) == (wheel.name.split("-")[1], planted["lost"].sum())


def test_auditwheel_makes_it_self_contained(wheel, python, folder, foam_path, planted):
    call(python, "-m", "pip", "install", "auditwheel", "patchelf", "numpy", folder=folder)
    path = f"{python.parent}:{os.environ['PATH']}"
    call(python, "-m", "auditwheel", "repair", "-w", "whole", wheel, folder=folder, PATH=path)
    (whole,) = (folder / "whole").glob("*manylinux*.whl")
    call(python, "-m", "pip", "install", "--force-reinstall", "--no-deps", whole, folder=folder)
    _, lost, own = call(python, "-c", MAIN_JOB, foam_path, folder=folder).split()
    assert (int(lost), own) == (planted["lost"].sum(), "True")
