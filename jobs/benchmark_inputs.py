"""Times inputs unlike the benchmark's foams, against what their bytes and droplets predict.

The prediction is the straight line through two foams of the same size, of spacings 32 and 8.
"""

import argparse
import importlib
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import voroflip
from numpy.typing import NDArray

Array = NDArray[Any]
FRAMES, TILE = 4, 1024
ORDER = (0, 1, 2, 3, 2, 1) * 2  # to and fro, so that no step is a jump
WARM_FRAMES = 4
POSTS: Array = np.array([[x, y, 100.0] for x in (256, 768) for y in (256, 768)])
PERIODIC: dict[str, Any] = {"threshold": 0, "periodic": "xy"}


class Timing(NamedTuple):
    size: int
    droplets: int
    first_ms: float
    frame_ms: float


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--tool", required=True, help="the voroflip program")
    parser.add_argument("--device", default="cpu", choices=("cpu", "gpu"), help="gpu needs CuPy")
    parser.add_argument("--side", type=int, default=8192, help=f"a multiple of {TILE}")
    parser.add_argument("--emulsion", type=Path, help="couette.h5 of the test data")
    return parser.parse_args()


def foam(tool: str, width: int, height: int, spacing: int) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        words = f"--size {width}x{height} --spacing {spacing} --frames {FRAMES}".split()
        subprocess.check_output([tool, "synth", "-o", f"{folder}/foam.npy", *words])
        frames: Array = np.load(f"{folder}/foam.npy")
    return frames


def discs(radii: Array, side: int, posts: Array = POSTS[:0]) -> Array:
    """Those of the discs that find room in a periodic tile, each wobbling by a site."""
    random = np.random.default_rng(1)
    placed = posts
    for radius in np.sort(radii)[::-1]:
        centre = random.uniform(0, TILE, 2)
        ways = (placed[:, :2] - centre + TILE / 2) % TILE - TILE / 2
        if np.all(np.hypot(*ways.T) > placed[:, 2] + radius + 4):
            placed = np.vstack([placed, [*centre, radius]])
    placed = placed[len(posts) :]
    frames = np.full((FRAMES, TILE, TILE), -1, np.float32)
    for frame in frames:
        for x, y, radius in placed + random.uniform(-0.5, 0.5, placed.shape) * [1, 1, 0]:
            rows, columns = np.mgrid[: int(2 * radius) + 2, : int(2 * radius) + 2]
            rows, columns = rows + int(y - radius), columns + int(x - radius)
            inside = np.hypot(columns - x, rows - y) < radius
            frame[rows[inside] % TILE, columns[inside] % TILE] = 1
    return np.tile(frames, (1, side // TILE, side // TILE))


def noise(side: int) -> Array:
    """Sites are set with the chance at which clusters begin to percolate, and change slowly."""
    random = np.random.default_rng(2)
    start, speed = random.random((2, side, side), np.float32)
    return np.stack([0.407 - start + (speed - 0.5) * (0.004 * step) for step in range(FRAMES)])


def inputs(arguments: argparse.Namespace) -> Iterator[tuple[str, Array, dict[str, Any]]]:
    side = arguments.side
    yield "foam, spacing 8", foam(arguments.tool, side, side, 8), PERIODIC
    plain = foam(arguments.tool, side, side, 32)
    yield "foam, spacing 32", plain, PERIODIC
    yield "odd size", foam(arguments.tool, side - 37, side + 11, 32), PERIODIC
    yield "walls", plain, {"threshold": 0, "walls": "xy"}
    y, x = np.ogrid[:side, :side]
    masked = {**PERIODIC, "mask": np.hypot(x % 512 - 256, y % 512 - 256) > 100}
    yield "mask of posts", discs(np.linspace(9, 13, 8000), side, POSTS), masked
    yield "mask that cuts the foam", plain, masked
    yield "doubles", plain.astype(np.float64), PERIODIC
    yield "bytes", (plain > 0).astype(np.uint8), PERIODIC
    yield "radii 3 to 60", discs(3 / np.linspace(0.0025, 1, 8000) ** 0.5, side), PERIODIC
    yield "dilute", discs(np.full(60, 10.0), side), PERIODIC
    yield "noise near percolation", noise(side), PERIODIC
    if arguments.emulsion:
        with h5py.File(arguments.emulsion) as file:
            real = file["density"][:FRAMES].astype(np.float32)
        tiled = np.tile(real, (1, side // real.shape[1], side // real.shape[2]))
        geometry = {"periodic": "x", "walls": "y"}
        yield "real emulsion, tiled", tiled, {"threshold": 16, "below": True, **geometry}


def time_frames(frames: Array, options: dict[str, Any], device: Any) -> Timing:
    resident = importlib.import_module("cupy" if device == "gpu" else "numpy").asarray(frames)
    tracker = voroflip.Tracker(frames.shape[1:], device=device, **options)
    times = []
    for frame in ORDER:
        start = time.perf_counter()
        counts = tracker.step(resident[frame])
        times.append(1e3 * (time.perf_counter() - start))
    return Timing(frames[0].nbytes, counts.droplets, times[0], statistics.mean(times[WARM_FRAMES:]))


def predict(timing: Timing, fine: Timing, coarse: Timing) -> float:
    each_droplet = (fine.frame_ms - coarse.frame_ms) / (fine.droplets - coarse.droplets)
    each_byte = (coarse.frame_ms - each_droplet * coarse.droplets) / coarse.size
    return each_byte * timing.size + each_droplet * timing.droplets


def main() -> None:
    arguments = parse_arguments()
    timings = {
        name: time_frames(frames, options, arguments.device)
        for name, frames, options in inputs(arguments)
    }
    print("| Input | Droplets | First frame, ms | Frame, ms | Over the prediction |")
    print("| --- | ---: | ---: | ---: | ---: |")
    fine, coarse = list(timings.values())[:2]
    for name, timing in timings.items():
        times = f"{timing.first_ms:.2f} | {timing.frame_ms:.2f}"
        ratio = timing.frame_ms / predict(timing, fine, coarse)
        print(f"| {name} | {timing.droplets} | {times} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
