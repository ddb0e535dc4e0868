"""examples/emulsion: VOROFLIP_EMULSION names it, unless it is in the tool's build folder."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import Tool

BOX = ("--nx", 92, "--ny", 90)  # three rows of three droplets
ROUGH = (*BOX, "--posts", 46, "--wall-speed", 0.02, "--acceleration", 1e-5)


@pytest.fixture
def emulsion(tmp_path, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # it starts MPI, which leaks, even alone
    program = Tool(tmp_path)
    beside_tool = program.path.parent / "examples/emulsion"
    program.path = Path(os.environ.get("VOROFLIP_EMULSION", beside_tool)).resolve()
    return program


def simulate(emulsion, *words, ranks=1, device=None):
    """Returns the finished process and the text of its centres."""
    centres = emulsion.folder / "centres.csv"
    centres.unlink(missing_ok=True)
    done = emulsion.run(
        *words, "--centres", centres, "--device", device or emulsion.device, ranks=ranks
    )
    return done, centres.read_text()


def numbers(text):
    return np.loadtxt(text.splitlines(), delimiter=",", skiprows=1)


def test_shear_keeps_mass_and_droplets_and_swaps_neighbours(emulsion, tool):
    done, centres = simulate(emulsion, *BOX, "--relax", 500, "--steps", 3500, "--wall-speed", 0.03)
    _, droplets, _, lost, gained, _ = numbers(done.stdout).T
    assert set(droplets) == {9}
    assert lost.sum() == gained.sum() > 0
    drifts = re.search(r"parts of (\S+) and (\S+)", done.stderr).groups()
    assert all(abs(float(drift)) < 2e-6 for drift in drifts)

    step = numbers(centres)[:, 0]
    assert len(step) == 9 * 8
    run = tool.track("centres.csv", "--box", "0:92,-0.5:89.5", "--periodic", "x")
    assert run.frames["lost"].sum() == lost.sum()
    # The outer rows follow their walls.
    last, before = (numbers(centres)[step == s] for s in (3500, 3000))
    last, before = last[last[:, 1].argsort()], before[before[:, 1].argsort()]
    speed = ((last[:, 2] - before[:, 2] + 46) % 92 - 46) / 500
    assert np.allclose(speed, 0.03 * (last[:, 3] - 44.5) / 45, atol=0.008)


def test_a_body_force_first_accelerates_the_whole_fluid(emulsion):
    words = ("--nx", 61, "--ny", 400, "--relax", 0, "--steps", 20, "--every", 20)
    speeds = [
        float(re.search(r"mean speed ([^;]+)", simulate(emulsion, *words, *more)[0].stderr)[1])
        for more in ((), ("--acceleration", 1e-4))
    ]
    assert speeds[1] - speeds[0] == pytest.approx(20 * 1e-4, rel=0.02)


def test_ranks_devices_and_overlap_give_one_answer(emulsion):
    words = (*ROUGH, "--relax", 51, "--steps", 300, "--every", 25, "--centres-every", 1)
    expected, centres = simulate(emulsion, *words, device="cpu")
    assert set(numbers(expected.stdout)[:, 1]) == {9}
    for more, ranks in ((("--overlap",), 1), ((), 2), (("--overlap",), 9)):  # slabs cut the posts
        done, found = simulate(emulsion, *words, *more, ranks=ranks)
        assert (done.stdout, found) == (expected.stdout, centres)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--posts", 150), "multiple of --posts"),
        (("--nx", "1,000"), "not '1,000'"),
        (("--steps",), "lacks its value"),
    ],
)
def test_bad_usage_is_named(emulsion, words, cause):
    assert cause in emulsion.run(*words, status=2).stderr


def test_the_written_fields_are_what_was_tracked(emulsion, tool):
    words = (*BOX, "--relax", 100, "--steps", 200, "--wall-speed", 0.03, "--centres-every", 1)
    _, centres = simulate(emulsion, *words, "--fields", "rho", ranks=2)
    files = [f"rho.{step}.vtk" for step in (0, 100, 200)]
    run = tool.track(*files, "--threshold", 0.8, "--below", "--periodic", "x", "--walls", "y")
    found = np.column_stack([run.droplets["x"], run.droplets["y"]])
    np.testing.assert_allclose(found, numbers(centres)[:, 2:], atol=1e-6)
