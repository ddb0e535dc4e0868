"""Replays the fuzzers' seeds, which must all be read, and the inputs that once found a fault."""

import subprocess
import sys

from conftest import ROOT

FUZZ = ROOT / "tests/fuzz"


def replay(tool, group):
    program = tool.path.parent / f"tests/fuzz/fuzz_{group.name.split('-')[0]}"
    inputs = sorted(group.iterdir())
    done = subprocess.run([program, *inputs], capture_output=True, timeout=120, check=True)
    assert inputs
    return inputs, done.stdout.decode(errors="replace")


def test_seeds(tool):
    subprocess.run([sys.executable, "-B", FUZZ / "seeds.py", tool.folder, tool.path], check=True)
    for group in tool.folder.iterdir():
        inputs, output = replay(tool, group)
        assert output == "".join(f"read {path}\n" for path in inputs)


def test_findings(tool):
    for group in (FUZZ / "findings").iterdir():
        inputs, output = replay(tool, group)
        assert all(f"refused {path}: " in output for path in inputs)
