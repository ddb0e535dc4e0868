"""Times CuPy, OpenCV or SciPy on a file from `voroflip synth`, and prints one JSON object.

A field is thresholded, labelled and reduced to centres. CuPy and SciPy then triangulate those, or
the points of the file; CuPy does so only in 2D. None handles periodic seams, matching or events.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

# A pipeline returns how many droplets or points it saw.
Pipeline = Callable[[], int]

MOST_RUNS = 5
ENOUGH_SECONDS = 1.0


def centres_of(field: Any, arrays: Any, ndimage: Any) -> Any:
    """Faster than ndimage.center_of_mass, which makes a Python object for each droplet."""
    labels, _ = ndimage.label(field > 0, np.ones((3,) * field.ndim, dtype=bool))
    sites = arrays.nonzero(labels)
    owners = labels[sites]
    sums = [arrays.bincount(owners, axis.astype(np.float64))[1:] for axis in sites]
    return arrays.stack(sums, axis=1) / arrays.bincount(owners)[1:, None]


def with_cupy(values: Any, is_field: bool) -> Pipeline:
    import cupy
    from cupyx.scipy import ndimage, spatial

    resident = cupy.asarray(values)

    def run() -> int:
        points = centres_of(resident, cupy, ndimage) if is_field else resident
        if points.shape[1] == 2:
            spatial.Delaunay(points)
        cupy.cuda.Device().synchronize()
        return len(points)

    run()  # compiles the kernels
    return run


def with_scipy(values: Any, is_field: bool) -> Pipeline:
    from scipy import ndimage, spatial

    def run() -> int:
        points = centres_of(values, np, ndimage) if is_field else values
        return int(spatial.Delaunay(points).npoints)

    return run


def with_opencv(values: Any, is_field: bool) -> Pipeline:
    import cv2

    if not is_field or values.ndim != 2:
        raise SystemExit("OpenCV labels 2D fields only")

    def run() -> int:
        flags = cv2.compare(values, 0.0, cv2.CMP_GT)
        return int(cv2.connectedComponentsWithStats(flags, connectivity=8)[0]) - 1

    return run


PEERS = {"cupy": with_cupy, "opencv": with_opencv, "scipy": with_scipy}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("file", help="one frame of a foam or of points, as .npy")
    arguments = parser.parse_args()
    values = np.load(arguments.file)
    is_field = values.dtype == np.float32
    run = PEERS[arguments.peer](values[0] if is_field else values, is_field)
    seconds: list[float] = []
    while len(seconds) < MOST_RUNS and sum(seconds) < ENOUGH_SECONDS:
        start = time.perf_counter()
        droplets = run()
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"droplets": droplets, "frame_ms": 1e3 * statistics.median(seconds)}))


if __name__ == "__main__":
    main()
