"""The installed tool and libraries, found through CMake and pkg-config."""

import re
import shlex
from pathlib import Path

import installing
import pytest
from installing import EXAMPLES, HERE, ROOT, VERSION, build_project, needed_libraries, run

NO_MPI = "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON"
PARTS = {"voroflip_mpi.h": "libvoroflip_mpi.so", "voroflip_commands.h": "libvoroflip_commands.so"}


def find(prefix, language, components, *options):
    chosen = (f"-Dlanguage={language}", f"-Dcomponents={components}")
    return build_project(HERE / "found", "b", f"-DCMAKE_PREFIX_PATH={prefix}", *chosen, *options)


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_tool_runs_the_main_job(prefix, ranks):
    installing.check_tool(prefix / "bin/voroflip", ranks)


def test_each_library_exports_its_headers_and_nothing_else(prefix, libraries):
    headers = sorted((prefix / "include").iterdir())
    assert [path.name for path in headers] == sorted(p.name for p in ROOT.glob("include/*.h"))
    declared = {}
    for header in headers:
        library = PARTS.get(header.name, "libvoroflip.so")
        declared.setdefault(library, set()).update(installing.declared_functions(header))
    assert "vf_version" in declared["libvoroflip.so"]
    assert set(declared) == {path.name for path in libraries.glob("*.so")}
    for library, functions in declared.items():
        symbols = run("nm", "--dynamic", "--defined-only", libraries / library).splitlines()
        assert {line.split()[-1] for line in symbols} == functions


def test_libraries_are_versioned_and_point_to_no_build(prefix, libraries):
    for library in libraries.glob("*.so"):
        assert library.resolve().name == f"{library.name}.{VERSION}"
        soname = f"{library.name}.{VERSION.rsplit('.', 1)[0]}"
        assert f"soname: [{soname}]" in run("readelf", "--dynamic", library)
        assert "not found" not in run("ldd", library)
    assert not re.search("mpi|hdf5|cuda", " ".join(needed_libraries(libraries / "libvoroflip.so")))
    binaries = [*libraries.glob("*.so"), prefix / "bin/voroflip"]
    texts = [run("readelf", "--dynamic", binary) for binary in binaries]
    texts += [path.read_text() for path in libraries.glob("*/**/*") if path.is_file()]
    assert not any(str(ROOT) in text or str(installing.BUILD) in text for text in texts)


def test_each_header_stands_alone_in_c_and_cpp(prefix):
    for header in (prefix / "include").iterdir():
        Path("use.c").write_text(f"#include <{header.name}>\n")
        strict = ("-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{header.parent}")
        run("mpicc", "-std=c11", "-pedantic", *strict, "use.c")
        run("mpicxx", "-std=c++11", "-DOMPI_SKIP_MPICXX", *strict, "-x", "c++", "use.c")
        assert 'extern "C"' in header.read_text()


@pytest.mark.parametrize(("language", "components"), [("C", ""), ("Fortran", "fortran")])
def test_cmake_needs_no_mpi_for_a_serial_program(prefix, language, components):
    built = find(prefix, language, components, NO_MPI, f"-Dversion={VERSION}")
    installing.check_embed(built / "embed")


@pytest.mark.parametrize(("language", "components"), [("C", "mpi"), ("Fortran", "fortran;mpi")])
def test_cmake_finds_the_library_for_ranks(prefix, language, components):
    installing.check_embed_mpi(find(prefix, language, components) / "embed_mpi")


def test_cmake_finds_the_commands(prefix):
    hosted = find(prefix, "C", "commands", NO_MPI) / "hosted"
    installing.check_tool(hosted)
    assert "absent.h5" in run(hosted, "info", "absent.h5", status=1)


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        ("-Dcomponents=mpi", "needs MPI for C"),
        ("-Dcomponents=fortran", "needs Fortran"),
        ("-Dcomponents=gui", "gui is not part"),
        ("-Dversion=0.1", 'compatible with requested version "0.1"'),
    ],
)
def test_cmake_says_what_is_lacking(prefix, option, reason):
    words = (f"-DCMAKE_PREFIX_PATH={prefix}", "-Dlanguage=C", NO_MPI, option)
    message = run("cmake", "-S", HERE / "found", "-B", "b", *words, status=1)
    assert reason in " ".join(message.split())


def test_pkg_config_gives_all_flags(libraries):
    def ask(*words):
        return run("pkg-config", *words, PKG_CONFIG_PATH=libraries / "pkgconfig").strip()

    assert ask("--modversion", "voroflip") == VERSION
    serial, ranks = (
        shlex.split(ask("--cflags", "--libs", name)) for name in ("voroflip", "voroflip-mpi")
    )
    run("cc", EXAMPLES / "embed.c", *serial, "-lm", "-o", "embed")
    installing.check_embed("./embed", LD_LIBRARY_PATH=libraries)
    run("mpicc", EXAMPLES / "embed_mpi.c", *ranks, "-o", "embed_mpi")
    installing.check_embed_mpi("./embed_mpi", LD_LIBRARY_PATH=libraries)
