"""The options for Lees-Edwards shear, on a pattern that the seam's offset carries along."""

import numpy as np
import pytest
from fields import with_sites
from points_support import write

OPTIONS = ("--threshold", 0.5, "--periodic", "xy", "--dim", 2)
OFFSETS = [3, 7, 11, 15]


def straddling(offsets):
    """A droplet of two sites that is whole only across a seam of 20 sites with these offsets."""
    return np.stack([with_sites((20, 8), [(5, 0), ((5 + at) % 20, 7)]) for at in offsets])


@pytest.mark.parametrize(
    "words",
    [
        "--shear-rate 0.5 --shear-offset 3",
        "--shear-rate 2 --shear-offset 3 --dt 0.25",
        "--shear-rate 0.25 --shear-offset 3 --voxel 1,2",
        "--shear-offsets offsets.csv",
    ],
)
def test_offsets_from_a_rate_or_a_table(tool, words):
    write(tool, "offsets.csv", "Time;Offset\n" + "".join(f"0,5;{at},0\n" for at in OFFSETS))
    run = tool.track(tool.save("f.npy", straddling(OFFSETS)), *OPTIONS, *words.split())
    assert run.droplets["size"].tolist() == [2] * 4
    assert run.frames["xy"].tolist() == [3, 7, -9, -5]


@pytest.mark.parametrize(
    ("plane", "axes"), [("xy", (2, 0, 1)), ("xz", (0, 2, 1)), ("yz", (0, 1, 2))]
)
def test_each_plane_of_a_volume(tool, plane, axes):
    volume = np.pad(straddling([6])[0, :, :, None], ((0, 0), (0, 0), (2, 2))).transpose(axes)
    words = ("--threshold", 0.5, "--periodic", "xyz", "--shear-offset", 6, "--shear-plane", plane)
    run = tool.track(tool.save("f.npy", volume), *words)
    assert run.droplets["size"].tolist() == [2]
    assert [run.frames[name][0] for name in ("xy", "xz", "yz")] == [
        6 * (name == plane) for name in ("xy", "xz", "yz")
    ]


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("--shear-rate 1 --periodic x", "--periodic must name both x and y"),
        ("--shear-rate 1 --shear-plane xz", "only --shear-plane xy would work"),
        ("--shear-plane xy", "--shear-plane needs --shear-rate"),
        ("--shear-rate 1 --shear-offsets two", "not both"),
        ("--shear-offsets two", "lists 2 numbers, but the input has 4 frames"),
        ("--shear-rate 1 --every 2", "moves the seam by 16 sites"),
    ],
)
def test_bad_shear(tool, words, wanted):
    write(tool, "two", "1\n2\n")
    name = tool.save("f.npy", straddling(OFFSETS))
    assert wanted in tool.refuse("track", name, *OPTIONS, "-o", "run.h5", *words.split())
