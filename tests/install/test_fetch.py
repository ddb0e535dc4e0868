"""voroflip inside another CMake project. One unoptimised build serves all the tests, in turn."""

import json
import re
from pathlib import Path

import installing
import pytest
from installing import HERE, build_project, needed_libraries, run

HIDDEN = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=" for name in ("HDF5", "PkgConfig", "ZLIB")]


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fetched")

    def with_options(tool=False, mpi=True):
        options = ["-UVOROFLIP_MPI", "-UVOROFLIP_TOOL", *(f"{name}{not tool}" for name in HIDDEN)]
        options += ["-DVOROFLIP_TOOL=ON", f"-DVOROFLIP_MPI={mpi}"] if tool else []
        options += [f"-DCMAKE_DISABLE_FIND_PACKAGE_MPI={not mpi}", "-UMPI_C_FOUND"]
        options += ["-DVOROFLIP_CUDA=OFF", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        return build_project(HERE / "fetched", folder, *options)

    return with_options


def test_a_serial_project_needs_no_other_library(build):
    folder = build(mpi=False)
    installing.check_embed(folder / "embed")
    installing.check_embed(folder / "embed_fortran")
    assert not re.search("mpi|hdf5", " ".join(needed_libraries(folder / "embed")))
    run("cmake", "--install", folder, "--prefix", "own")
    assert [path.name for path in Path("own").rglob("*")] == ["bin", "embed"]


def test_flags_stay_on_their_side(build):
    folder = build(mpi=False)
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (folder / "CMakeCache.txt").read_text()
    compiled = json.loads((folder / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).name: entry["command"].split() for entry in compiled}
    own = commands["embed.c"]
    assert [word for word in own if word.startswith(("-f", "-W", "-D", "-std"))] == ["-ffast-math"]
    exact = commands["exact2.c"]
    macros = run(*exact[: exact.index("-o")], "-dM", "-E", "-x", "c", "/dev/null")
    assert "__FINITE_MATH_ONLY__ 0" in macros
    assert not re.search("__(FAST|ASSOCIATIVE|RECIPROCAL)_MATH__", macros)


def test_ranks_are_there_if_mpi_is(build):
    installing.check_embed_mpi(build() / "embed_mpi")


def test_the_tool_builds_without_mpi(build):
    tool = build(tool=True, mpi=False) / "_deps/voroflip-build/voroflip"
    installing.check_tool(tool)
    assert "mpi" not in " ".join(needed_libraries(tool))
    refusal = run(tool, "info", "foam.h5", status=2, OMPI_COMM_WORLD_RANK=1)
    assert "built without MPI" in refusal
