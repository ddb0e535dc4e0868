"""Times `voroflip stats` beside NumPy and h5py, on one run, and checks that they agree.

    python3 jobs/benchmark_stats.py build/voroflip FOLDER [FRAMES]

The run is a shaken, sheared lattice of 65 536 points, whose rows are sorted by y in each frame, as
those of a field are. With the default of 384 frames it has 10^8 rows, and takes 3.3 GB in FOLDER.
"""

import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SIDE, BINS, LAGS, REPEATS = 256, 32, 32, 3


def make_run(tool: str, run: Path, frames: int) -> None:
    rng = np.random.default_rng(1)
    start = np.indices((SIDE, SIDE)).reshape(2, -1).T + rng.uniform(0.2, 0.8, (SIDE**2, 2))
    speed = np.sin(2 * np.pi * start[:, 1:] / SIDE) * (0.05, 0)
    source = run.with_suffix(".npy")
    points = np.empty((frames, SIDE**2, 2))
    for frame in range(frames):
        at = (start + frame * speed + rng.normal(0, 0.002, start.shape)) % SIDE
        points[frame] = at[np.argsort(at[:, 1])]
    np.save(source, points)
    box = ["--box", f"0:{SIDE},0:{SIDE}", "--periodic", "xy"]
    subprocess.run([tool, "track", source, *box, "-o", run], check=True)
    source.unlink()


def frames_of(run: h5py.File, table: str, *names: str) -> Iterator[list[Array]]:
    frames = run["frames"]
    rows = frames["lost"][()] + frames["gained"][()] if table == "changes" else frames[table][()]
    columns = [run[table][name] for name in names]
    for end, count in zip(np.cumsum(rows), rows, strict=True):
        yield [column[end - count : end] for column in columns]


def by_track(run: h5py.File) -> Iterator[Array]:
    for track, x, y in frames_of(run, "droplets", "track", "x", "y"):
        at = np.empty((2, len(track)))
        at[0, track], at[1, track] = x, y
        yield at


def shortest(way: Array) -> Array:
    return np.asarray(way - SIDE * np.rint(way / SIDE))


def slices(y: Array) -> Array:
    return np.asarray(np.floor(y * (BINS / SIDE)).astype(int) % BINS)


def gamma(run: h5py.File) -> Array:
    counts = np.zeros(BINS)
    changes = frames_of(run, "changes", "change", "a", "b", "sy")
    for (y,), (gained, a, b, sy) in zip(frames_of(run, "droplets", "y"), changes, strict=True):
        counts += np.bincount(slices((y[a] + y[b] + sy * SIDE)[gained == 0] / 2), minlength=BINS)
    return counts


def velocity(run: h5py.File) -> Array:
    sums, counts = np.zeros((2, BINS)), np.zeros(BINS)
    frames = by_track(run)
    past = next(frames)
    for now in frames:
        move = shortest(now - past)
        bins = slices(past[1] + move[1] / 2)
        sums += [np.bincount(bins, along, BINS) for along in move]
        counts += np.bincount(bins, minlength=BINS)
        past = now
    return np.asarray(sums[0] / counts)


def msd(run: h5py.File) -> Array:
    sums, counts = np.zeros(LAGS), np.zeros(LAGS)
    frames = by_track(run)
    past = next(frames)
    origins = deque([past], LAGS)
    for now in frames:
        unwrapped = origins[0] + shortest(now - past)
        for lag, origin in enumerate(origins):
            sums[lag] += np.square(unwrapped - origin).sum()
            counts[lag] += now.shape[1]
        origins.appendleft(unwrapped)
        past = now
    return np.asarray(sums[counts > 0] / counts[counts > 0])


def texture(run: h5py.File) -> Array:
    rows = []
    links = frames_of(run, "links", "a", "b", "sx", "sy")
    for (x, y), (a, b, sx, sy) in zip(frames_of(run, "droplets", "x", "y"), links, strict=True):
        dx, dy = x[b] - x[a] + sx * SIDE, y[b] - y[a] + sy * SIDE
        rows.append((dx @ dx / len(a), dx @ dy / len(a), dy @ dy / len(a)))
    return np.array(rows)[:, 1]


def neighbours(run: h5py.File) -> Array:
    counts = np.zeros(64)
    for (numbers,) in frames_of(run, "droplets", "neighbours"):
        counts += np.bincount(numbers, minlength=64)
    return np.asarray(np.trim_zeros(counts))


PEERS: dict[str, tuple[Callable[[h5py.File], Array], str]] = {
    "gamma": (gamma, "count"),
    "velocity": (velocity, "vx"),
    "msd": (msd, "msd"),
    "texture": (texture, "xy"),
    "neighbours": (neighbours, "count"),
}
OTHERS = ["rate", "map", "slip --range 0:256", "size", "orientation", "avalanches", "swaps"]
OTHERS += ["lifetimes", "around --column volume", "displacement"]


def seconds_of_tool(command: list[str], output: Path) -> float:
    with output.open("w") as file:
        process = subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime


def compare(tool: str, run: Path, name: str) -> None:
    peer, column = PEERS[name]
    output = run.with_suffix(".csv")
    ours = min(seconds_of_tool([tool, "stats", str(run), name], output) for _ in range(REPEATS))
    theirs = []
    for _ in range(REPEATS):
        started = time.process_time()
        with h5py.File(run) as file:
            expected = peer(file)
        theirs.append(time.process_time() - started)
    names = [cell.split(" [")[0] for cell in output.read_text().splitlines()[0].split(",")]
    found = np.loadtxt(output, delimiter=",", skiprows=1, usecols=names.index(column))
    np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-12)
    print(f"{name:24} {ours:7.2f} s   NumPy {min(theirs):7.2f} s", flush=True)


def main(tool: str, folder: str, frames: str = "384") -> None:
    run = Path(folder) / f"stats_{frames}.h5"
    if not run.exists():
        make_run(tool, run, int(frames))
    for name in PEERS:
        compare(tool, run, name)
    for words in OTHERS:
        seconds = seconds_of_tool([tool, "stats", str(run), *words.split()], Path(os.devnull))
        print(f"{words:24} {seconds:7.2f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
