"""The peak memory of `track` on the CPU."""

import subprocess
import sys

from conftest import HANG_SECONDS
from fields import facts

# A child's peak starts at its parent's, so a small Python stands between pytest and the tool.
PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print("peak:", 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def track_foam(tool, side, frames):
    """The droplets in a frame of the finest foam, and the most bytes that `track` held."""
    size = ("--size", f"{side}x{side}", "--spacing", 6, "--frames", frames)
    tool.run("synth", "-o", "foam.h5", *size)
    options = ("--threshold", 0, "--periodic", "xy", "--device", "cpu", "--threads", 2)
    command = tool.command("track", "foam.h5", "-o", "run.h5", *options)
    summary = facts(
        subprocess.check_output(
            [sys.executable, "-c", PRINT_PEAK, *command],
            cwd=tool.folder,
            text=True,
            timeout=HANG_SECONDS,
        )
    )
    for name in ("foam.h5", "run.h5"):
        (tool.folder / name).unlink()
    return int(summary["droplets"].split()[0]), int(summary["peak"])


def test_a_million_droplets_fit_in_one_and_a_half_gigabytes(tool):
    droplets, peak = track_foam(tool, 6144, 3)
    assert droplets > 10**6
    assert peak < 1.5e9


def test_memory_does_not_grow_with_the_frames(tool):
    _, few = track_foam(tool, 1536, 4)
    _, many = track_foam(tool, 1536, 24)
    assert many < 1.05 * few
