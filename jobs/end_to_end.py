"""Times `track` from a file to a finished run, beside a plain read and write of as many bytes.

    python3 jobs/end_to_end.py build/voroflip FOLDER [--device gpu] [--side 16384] [--frames 16]

By default the frames are those of the case `big`, 1 GiB each. The plain read is one `dd` on each
core. The plain write is one `dd` that ends, as a run does, with a flush. A series of an eighth of
the frames is timed too, and the line through both gives the fixed cost and that of each further
frame. --cold drops the input from the page cache before each read. --export also times the links as
CSV, with pandas and Polars.
"""

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import median

REPEATS = 3
BLOCK = 1 << 19
CORES = len(os.sched_getaffinity(0))


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True, stdout=subprocess.DEVNULL)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def drop_from_cache(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def plain_read(path: Path) -> None:
    share = -(-path.stat().st_size // (BLOCK * CORES))
    command = ["dd", f"if={path}", "of=/dev/null", f"bs={BLOCK}", f"count={share}", "status=none"]
    readers = [subprocess.Popen([*command, f"skip={core * share}"]) for core in range(CORES)]
    if any(reader.wait() for reader in readers):
        raise SystemExit("dd failed")


def plain_write(path: Path, size: int) -> None:
    amount = (f"bs={BLOCK}", f"count={size}", "iflag=count_bytes")
    run("dd", "if=/dev/zero", f"of={path}", *amount, "conv=fsync", "status=none")


def remove(path: Path) -> None:
    """Also waits until the disk has let go of it, which would otherwise slow the next flush."""
    path.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def time_series(options: argparse.Namespace, frames: int, field: Path, output: Path) -> list[float]:
    """The median seconds of the read, the write and `track`."""
    size = ("--size", f"{options.side}x{options.side}", "--spacing", options.spacing)
    track = (options.tool, "track", field, "-o", output, "--threshold", 0, "--periodic", "xy")
    scratch, trials = output.with_suffix(".plain"), []
    remove(field)
    run(options.tool, "synth", "-o", field, *size, "--frames", frames)
    for _ in range(REPEATS):
        remove(output)
        if options.cold:
            drop_from_cache(field)
        tracking = seconds(partial(run, *track, "--device", options.device))
        if options.cold:
            drop_from_cache(field)
        reading = seconds(partial(plain_read, field))
        writing = seconds(partial(plain_write, scratch, output.stat().st_size))
        remove(scratch)
        trials.append((reading, writing, tracking))
    return [median(times) for times in zip(*trials, strict=True)]


def print_row(name: str, times: list[float], with_speed: bool = True) -> None:
    reading, writing, tracking = times
    speed = f"{(reading + writing) / tracking:8.0%}" if with_speed else ""
    print(f"{name:12}" + "".join(f"{1000 * value:8.1f}" for value in times) + speed)


def time_track(options: argparse.Namespace, field: Path, output: Path) -> None:
    frames = options.frames
    few = max(frames // 8, 2)
    short = time_series(options, few, field, output)
    long = time_series(options, frames, field, output)
    each = [(more - less) / (frames - few) for less, more in zip(short, long, strict=True)]
    megabytes = [f"{path.stat().st_size / 1e6:.0f} MB" for path in (field, output)]
    print(f"{megabytes[0]} in, {megabytes[1]} out, {CORES} cores, --device {options.device}")
    print(f"{'ms':12}{'read':>8}{'write':>8}{'track':>8}{'speed':>8}")
    print_row(f"{few} frames", short)
    print_row(f"{frames} frames", long)
    print_row("each frame", each)
    print_row("fixed", [a - few * b for a, b in zip(short, each, strict=True)], with_speed=False)


def export_with(peer: str, output: Path) -> None:
    with import_module("h5py").File(output) as file:
        table = import_module(peer).DataFrame({k: v[()] for k, v in file["links"].items()})
    if peer == "pandas":
        table.to_csv(os.devnull, index=False)
    else:
        table.write_csv(os.devnull)


def time_export(tool: Path, output: Path) -> None:
    ours = min(seconds(partial(run, tool, "export", output, "links")) for _ in range(REPEATS))
    print(f"export: {ours:.3f} s")
    for peer, repeats in (("polars", REPEATS), ("pandas", 1)):
        if find_spec(peer):
            theirs = min(seconds(partial(export_with, peer, output)) for _ in range(repeats))
            print(f"{peer}: {theirs:.3f} s")
        else:
            print(f"{peer} is not installed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="cpu", choices=("cpu", "gpu", "auto"))
    parser.add_argument("--side", type=int, default=16384)
    parser.add_argument("--spacing", type=int, default=32)
    parser.add_argument("--frames", type=int, default=16)
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--export", action="store_true")
    options = parser.parse_args()
    if options.frames < 3:
        parser.error("--frames takes at least 3")
    options.tool = options.tool.resolve()
    field, output = options.folder / "end_to_end.h5", options.folder / "end_to_end_run.h5"
    try:
        time_track(options, field, output)
        if options.export:
            time_export(options.tool, output)
    finally:
        field.unlink(missing_ok=True)
        output.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
