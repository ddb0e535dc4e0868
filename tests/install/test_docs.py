"""The commands of the manual, run from its pages, and the reference against the headers."""

import csv
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from installing import BUILD, EXAMPLES, ROOT, check_embed, declared_functions, run, without_comments

DOCS = ROOT / "docs"
WHOLLY_IN_THE_REFERENCE = ("voroflip.h", "voroflip_mpi.h", "voroflip_strided.h")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture
def shell(prefix):
    def run_script(script, **environment):
        path = os.pathsep.join([str(prefix / "bin"), str(BUILD / "examples"), os.environ["PATH"]])
        script = "exec 2>&1\n" + script
        return run("bash", "-e", "-o", "pipefail", "-c", script, PATH=path, **environment)

    return run_script


def table(text):
    rows = list(csv.DictReader(text.splitlines()))
    return {name.split(" [")[0]: np.array([float(row[name]) for row in rows]) for name in rows[0]}


def test_the_tutorial_prints_what_it_shows(shell):
    printed = ""
    for language, text in blocks("tutorial.md"):
        if language == "sh":
            printed = shell(text)
        elif language == "python":
            run(sys.executable, "-c", text, MPLBACKEND="Agg", MPLCONFIGDIR=Path.cwd())
        else:
            assert set(text.splitlines()) <= set(printed.splitlines()), printed
    assert Path("gamma.png").stat().st_size > 0

    gamma, simulated = table(Path("gamma.csv").read_text()), table(Path("log.csv").read_text())
    links = (gamma["gamma"] * gamma["area"]).sum() * 61 * 200
    assert links == pytest.approx(simulated["lost"][40:].sum())
    assert gamma["gamma"][4] == 0
    assert set(np.argsort(gamma["gamma"])[-2:]) == {1, 7}


def test_the_commands_for_tlbfind_read_its_files(shell):
    if "VOROFLIP_TEST_DATA" not in os.environ:
        pytest.skip("VOROFLIP_TEST_DATA does not name the folder of real inputs")
    saved = Path(os.environ["VOROFLIP_TEST_DATA"]) / "emulsion/firstdensity.111.vtk"
    Path(saved.name).symlink_to(saved)
    flags = np.ones((949, 433), int)
    flags[:, [0, -1]] = flags[70:81, :13] = 0
    np.savetxt("flag.dat", np.c_[np.argwhere(flags >= 0), flags.ravel()], "%d")
    density = np.frombuffer(saved.read_bytes()[-8 * 947 * 431 :], ">f8").reshape(431, 947)
    with open("firstdensity.111.dat", "w") as file:
        for i, column in enumerate(density.T, 1):
            file.write("".join(f"{i} {j} {rho:e} \n" for j, rho in enumerate(column, 1)) + "\n")

    flat, rough = (text for _, text in blocks("tlbfind.md"))
    shell(flat + rough + flat.replace(".vtk", ".dat --text rows").replace("run.h5", "text.h5"))
    frames = table(shell("voroflip export run.h5 frames"))
    assert (frames["time"], frames["droplets"]) == (55500, 496)
    assert shell("voroflip export text.h5 links") == shell("voroflip export run.h5 links")
    assert re.search(rf"fluid_sites\W+{947 * 431 - 11 * 12}\b", shell("voroflip info rough.h5"))


def test_the_commands_for_linking_work(shell, libraries):
    """The libraries are reached by a path with no blank, which $(...) would split."""
    Path("prefix").symlink_to(libraries.parent)
    for example in EXAMPLES.glob("embed*"):
        Path(example.name).symlink_to(example)
    (script,) = (text for _, text in blocks("install.md") if "pkg-config" in text)
    shell(script, PKG_CONFIG_PATH=Path("prefix", libraries.name, "pkgconfig").absolute())
    check_embed("./a.out", LD_LIBRARY_PATH=libraries)


def quoted_words(page):
    quoted = re.findall(r"```.*?```|`[^`]*`", (DOCS / page).read_text(), re.DOTALL)
    return set(re.findall(r"\w+", " ".join(quoted)))


@pytest.mark.parametrize("header", sorted(ROOT.glob("include/*.h")), ids=lambda path: path.name)
def test_the_reference_is_complete(header):
    row = re.search(rf"^\| `{header.name}` \|.*", (DOCS / "api.md").read_text(), re.MULTILINE)
    assert row, "docs/api.md has no row for this header"
    names = declared_functions(header)
    if header.name in WHOLLY_IN_THE_REFERENCE:
        text = without_comments(header)
        names |= set(re.findall(r"\b(?:vf|VF)_\w+", text))
        for body in re.findall(r"typedef struct \{(.*?)\}", text, re.DOTALL):
            body = re.sub(r"\(\*(\w+)\)\(.*?\)", r"\1", body, flags=re.DOTALL)
            names |= set(re.findall(r"(\w+)(?:\[\w+\])?[,;]", body))
    pages = ["api.md", *re.findall(r"\((\S+\.md)", row[0])]
    assert names - set().union(*map(quoted_words, pages)) == set()


def test_the_reference_names_nothing_that_is_gone():
    sources = [*ROOT.glob("include/*.h"), ROOT / "fortran/voroflip.f90"]
    known = set(re.findall(r"\w+", " ".join(path.read_text() for path in sources)))
    assert {word for word in quoted_words("api.md") if word.lower().startswith("vf_")} <= known


def test_the_citation_is_of_this_version(prefix):
    version = run(prefix / "bin/voroflip", "--version").split()[-1]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
