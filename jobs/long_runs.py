#!/usr/bin/env python3
"""Measures the time and memory of runs with many frames, files and parts.

Usage: jobs/long_runs.py [VOROFLIP]
"""

import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TRACK = ("--threshold", "0", "--periodic", "xy", "--device", "cpu", "--threads", "1")
SIDE = 32


def measure(case: str, count: int, command: list[str]) -> None:
    """Prints a row of the table. A child's peak starts at this script's, which stays small."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    _, status, usage = os.wait4(child.pid, 0)
    if status and child.stderr:
        sys.exit(child.stderr.read().decode())
    seconds = usage.ru_utime + usage.ru_stime
    print(f"| {case} | {count} | {seconds:.1f} | {usage.ru_maxrss / 1024:.0f} |", flush=True)


def make_foam(tool: str, frames: int) -> str:
    size = ("--size", f"{SIDE}x{SIDE}", "--spacing", "8", "--frames", str(frames))
    command = [tool, "synth", "-o", "foam.npy", "--overwrite", *size]
    subprocess.run(command, check=True, capture_output=True)
    return "foam.npy"


def split(foam: str, frames: int) -> list[str]:
    """Writes each frame of an NPY file to a file of its own."""
    folder = Path(f"in{frames}")
    folder.mkdir()
    with open(foam, "rb") as file:
        header = file.readline()
        shape = header[header.index(b"(") : header.index(b")") + 1]
        header = header.replace(shape, f"({SIDE}, {SIDE})".encode().ljust(len(shape)))
        frame_bytes = (Path(foam).stat().st_size - file.seek(0, io.SEEK_CUR)) // frames
        for frame in range(frames):
            (folder / f"{frame}.npy").write_bytes(header + file.read(frame_bytes))
    return [str(path) for path in folder.iterdir()]


def main() -> None:
    tool = str(Path(sys.argv[1] if len(sys.argv) > 1 else "build/voroflip").resolve())
    track = [tool, "track", "-o", "run.h5", *TRACK]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Case | Frames | CPU time, s | Peak memory, MiB |\n| --- | --- | --- | --- |")
        for frames in (25000, 100000):
            foam = make_foam(tool, frames)
            measure("one file", frames, [*track, foam, "--dim", "2", "--overwrite"])
        for frames in (2500, 10000):
            files = split(make_foam(tool, frames), frames)
            measure("a file a frame", frames, [*track, *files, "--overwrite"])
            measure("`--resume` with nothing to add", frames, [*track, *files, "--resume"])
            follow = [f"in{frames}", "--follow", "--idle", "1", "--overwrite"]
            measure("`--follow` on those files", frames, [*track, *follow])
        for frames in (1000, 4000):
            each = [make_foam(tool, frames), "--dim", "2", "--checkpoint", "1e-9", "--overwrite"]
            measure("a part a frame, and their join", frames, [*track, *each])


if __name__ == "__main__":
    main()
