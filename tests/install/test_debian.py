"""The package of `cpack`, unpacked."""

import re
import shutil
from pathlib import Path

import installing
import pytest
from installing import BUILD, HERE, VERSION, build_project, needed_libraries, run

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's tools")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debian")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (made,) = folder.glob(f"voroflip_{VERSION}_*.deb")
    run("dpkg-deb", "--extract", made, folder / "root")
    return made, folder / "root/usr"


def test_it_runs_the_main_job(package):
    _, usr = package
    installing.check_tool(usr / "bin/voroflip", ranks=2)
    built = build_project(HERE / "found", "b", f"-DCMAKE_PREFIX_PATH={usr}", "-Dlanguage=C")
    installing.check_embed(built / "embed")
    for path in ("doc/voroflip/copyright", "man/man1/voroflip.1", "zsh/vendor-completions"):
        assert (usr / "share" / path).exists()


def test_it_depends_on_the_package_of_each_library_that_it_loads(package):
    made, usr = package
    depends = run("dpkg-deb", "--field", made, "Depends")
    named = set(re.findall(r"(?:^|[,|] )([a-z0-9.+-]+)", depends))
    binaries = [usr / "bin/voroflip", *usr.rglob("lib*.so")]
    needed = {name for binary in binaries for name in needed_libraries(binary)}
    triplet = run("cc", "-print-multiarch").strip()
    patterns = [f"*/{triplet}/{name}" for name in needed if not name.startswith("libvoroflip")]
    owners = {line.split(":")[0] for line in run("dpkg-query", "--search", *patterns).splitlines()}
    assert any("hdf5" in owner for owner in owners)
    assert named == owners
    Path("control").mkdir()
    run("dpkg-deb", "--control", made, "control")
    assert "ldconfig" in Path("control/postinst").read_text()
