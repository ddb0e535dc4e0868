"""Times the installed Python package beside C and beside its peers.

    python3 jobs/benchmark_python.py build/voroflip overhead [--device gpu]
    python3 jobs/benchmark_python.py build/voroflip label          # needs cc3d and SciPy
    python3 jobs/benchmark_python.py build/voroflip triangulate    # needs freud and SciPy

`--only TEXT` picks the inputs whose names hold it. Results are checked against the peers'.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import voroflip
from numpy.typing import NDArray

Array = NDArray[Any]
WARM_FRAMES, FRAMES, ROUNDS = 5, 200, 7
SECONDS_A_TURN, SECONDS_A_CALL = 0.1, 3


def run_tool(tool: str, *words: object) -> str:
    return subprocess.run([tool, *map(str, words)], check=True, capture_output=True).stdout.decode()


def foam(tool: str, size: str, spacing: int, frames: int) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        words = "--size", size, "--spacing", spacing, "--frames", frames
        run_tool(tool, "synth", "-o", f"{folder}/foam.npy", *words)
        values: Array = np.load(f"{folder}/foam.npy")
    return values.reshape(frames, *map(int, size.split("x")[::-1]))


def frame_microseconds(frames: Array, library: str, device: Any, threads: int | None) -> float:
    """As in `bench`, each frame is written to one buffer, and is there before the clock starts."""
    module = __import__(library)
    place = {"device": "cuda"} if (library, device) == ("torch", "gpu") else {}
    source = module.asarray(frames, **place)
    buffer = module.empty_like(source[0])
    options: dict[str, Any] = {"periodic": "xy", "device": device, "threads": threads}
    times = []
    with voroflip.Tracker(frames.shape[1:], threshold=0, **options) as tracker:
        for frame in source:
            buffer[...] = frame
            float(buffer[0, 0])
            start = time.perf_counter()
            tracker.step(buffer)
            times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times[WARM_FRAMES:])


def overhead(given: argparse.Namespace) -> None:
    """The two take turns, and each gives the best of its medians."""
    library = given.library or ("cupy" if given.device == "gpu" else "numpy")
    print(f"| Foam | C, µs | {library}, µs | More, µs |\n| --- | ---: | ---: | ---: |")
    for size, spacing in (("128x128", 16), ("1024x1024", 32)):
        if given.only not in size:
            continue
        frames = foam(given.tool, size, spacing, WARM_FRAMES + FRAMES)
        words = ["--size", size, "--spacing", spacing, "--frames", FRAMES, "--device", given.device]
        words += ["--threads", given.threads] if given.threads else []
        ours, theirs = [], []
        for _ in range(ROUNDS):
            printed = run_tool(given.tool, "bench", "small", "--json", *words)
            theirs.append(1e3 * json.loads(printed)["frame_ms"])
            ours.append(frame_microseconds(frames, library, given.device, given.threads))
        print(f"| {size} | {min(theirs):.1f} | {min(ours):.1f} | {min(ours) - min(theirs):.1f} |")


def compare(name: str, calls: dict[str, Callable[[], Any]]) -> list[Any]:
    """The calls take turns. Prints the best time of each, and returns their results."""
    times: dict[str, list[float]] = {peer: [] for peer in calls}
    results: dict[str, Any] = {}
    for _ in range(ROUNDS):
        for peer, call in calls.items():
            spent = sum(times[peer])
            while sum(times[peer]) < min(spent + SECONDS_A_TURN, SECONDS_A_CALL):
                results[peer] = None  # so that its memory can be used again
                start = time.perf_counter()
                results[peer] = call()
                times[peer].append(time.perf_counter() - start)
    best = [1e3 * min(taken) for taken in times.values()]
    cells = " | ".join(f"{ms:.3g}" if ms < 1000 else f"{ms:.0f}" for ms in best)
    print(f"| {name} | {cells} | {min(best[1:]) / best[0]:.1f} |", flush=True)
    return list(results.values())


def binary_fields(tool: str) -> Iterator[tuple[str, Callable[[], Array]]]:
    def of_foam(size: str, spacing: int) -> Array:
        return np.asarray(foam(tool, size, spacing, 1)[0] > 0)

    def noise(shape: tuple[int, ...], filled: float) -> Array:
        return np.random.default_rng(1).random(shape, np.float32) < filled

    yield "foam 256²", partial(of_foam, "256x256", 16)
    yield "foam 64³", partial(of_foam, "64x64x64", 16)
    yield "foam 8192²", partial(of_foam, "8192x8192", 32)
    yield "foam 512³", partial(of_foam, "512x512x512", 32)
    yield "noise 4096², 30% set", partial(noise, (4096, 4096), 0.3)
    yield "noise 256³, 8% set", partial(noise, (256, 256, 256), 0.08)


def label(given: argparse.Namespace) -> None:
    import cc3d
    import scipy.ndimage

    print("| Booleans | voroflip, ms | cc3d | SciPy | Times the best |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, make in binary_fields(given.tool):
        if given.only not in name:
            continue
        field = make()
        reach = np.ones((3,) * field.ndim)
        options = {"connectivity": reach.size - 1, "return_N": True, "binary_image": True}
        ours, by_cc3d, by_scipy = compare(
            name,
            {
                "voroflip": partial(
                    voroflip.label, field, device=given.device, threads=given.threads
                ),
                "cc3d": partial(cc3d.connected_components, field, **options),
                "SciPy": partial(scipy.ndimage.label, field, reach),
            },
        )
        assert ours[1] == by_cc3d[1] and np.array_equal(ours[0], by_scipy[0])


def triangulate(given: argparse.Namespace) -> None:
    """freud has no simplices, so it finds the cells and their links, which are their dual."""
    import freud
    import scipy.spatial

    print("| Uniform points | voroflip, ms | SciPy | freud | Times the best |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for count, dim in ((1000, 2), (1000, 3), (200_000, 2), (200_000, 3)):
        name = f"{count} in {dim}D"
        if given.only not in name:
            continue
        side = count ** (1 / dim)  # freud is fastest at about one point to a unit of volume
        points = side * (np.random.default_rng(1).random((count, dim)) - 0.5)
        system = freud.box.Box(*[side] * dim), np.pad(points, ((0, 0), (0, 3 - dim)))
        ours, by_scipy, _ = compare(
            name,
            {
                "voroflip": partial(
                    voroflip.triangulate, points, device=given.device, threads=given.threads
                ),
                "SciPy": partial(scipy.spatial.Delaunay, points),
                "freud": partial(freud.locality.Voronoi().compute, system),
            },
        )
        assert len(ours.simplices) == len(by_scipy.simplices)


def main() -> None:
    tasks = {task.__name__: task for task in (overhead, label, triangulate)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tool")
    parser.add_argument("task", choices=tasks)
    parser.add_argument("--device", choices=("cpu", "gpu"), default="cpu")
    parser.add_argument("--library", choices=("numpy", "cupy", "torch"), help="of the overhead")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    tasks[given.task](given)


if __name__ == "__main__":
    main()
