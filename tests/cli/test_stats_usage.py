"""The headers, refusals and odd runs of `stats`."""

import re

import h5py
import numpy as np
import pytest
from stats_support import assert_columns, discs, quartet, scattered, stats, track_points

LISTED = (
    "rate, gamma, map, velocity, slip, displacement, msd, size, neighbours, texture, orientation, "
    "avalanches, lifetimes, swaps, around"
)
NAMES = LISTED.split(", ")


def words_for(name):
    return [name, *(("--column", "volume") if name == "around" else ())]


def channel(tool, *options, names=("field.npy",)):
    frames = np.array([discs(quartet(w) * 3 + 20, 3, (40, 40)) for w in (2, 2.5, 3.5, 4)])
    parts = np.squeeze(np.split(frames, len(names)))
    inputs = [tool.save(n, parts[i] if len(names) > 1 else frames) for i, n in enumerate(names)]
    return tool.track(
        *inputs, "--threshold", 0.5, "--dim", 2, "--periodic", "x", "--walls", "y", *options
    )


def header(tool, *words):
    return tool.run("stats", "run.h5", *words).stdout.splitlines()[0].split(",")


def test_headers_name_their_units(tool):
    channel(tool)
    assert "gamma [links/site^2/frame]" in header(tool, "gamma")
    assert "rate [events/frame]" in header(tool, "rate", "--count", "events")
    assert "vx [µm/s]" in header(tool, "velocity", "--length-unit", "µm", "--time-unit", "s")
    channel(tool, "--dt", 0.1, "--voxel", 2)
    assert "vx [length/time]" in header(tool, "velocity")
    channel(tool, names=[f"f{number}.npy" for number in (10, 20, 30, 40)])
    assert "vx [site/file_number]" in header(tool, "velocity")
    track_points(tool, [np.eye(3), np.eye(3)])
    assert {"volume [length^3]", "gamma [links/length^3/time]"} <= set(header(tool, "gamma"))


def test_help_and_refusals_list_every_statistic(tool):
    assert re.findall(r"^  (\w+)  ", tool.run("stats", "--help").stdout, re.M) == NAMES
    assert tool.refuse("stats", "run.h5", "gama").endswith(LISTED)
    assert tool.refuse("stats", "run.h5").endswith(LISTED)


def test_refusals_say_what_would_work(tool):
    channel(tool)
    for words, advice in {
        "rate --frames 2:2": "holds frames 0 to 3",
        "size --frames 4:": "--frames 0:4",
        "rate --frames 3": "10:20, 10: or :20",
        "rate --frames -2:": "10:20, 10: or :20",
        "rate --frames :1": "size, neighbours and texture",
        "msd --frames 3:": "size, neighbours and texture",
        "msd --every 2 --lag 1": "from 2",
        "displacement --every 4": "from 1 to 3",
        "msd --axis x": "--lag",
        "gamma --axis z": "x or y",
        "gamma --bins 2,2": "one whole number",
        "gamma --range 5:1": "LOW below HIGH",
        "gamma --range 50:60": "-0.5:39.5",
        "gamma --kind t2": "t1, complex, boundary",
        "gamma --count events --lasting 1": "swaps",
        "map --bins 2,2,2": "NX,NY",
        "map --bins 1000000": "4194304 is the most",
        "around --column x --bins 4000000": "4194304 is the most",
        "slip --axis x": "--range LOW:HIGH",
        "slip --flow y": "along the walls",
        "slip --wall-speed 1": "LOW,HIGH",
        "slip --degree 3": "from 0 to 2",
        "texture --plane xz": "only xy",
        "size --column stress": "size, cut, xx",
        "around": "size, cut, xx",
        "around --column x --count events": "lost or gained",
        "avalanches --distance 41": "shortest period, 40",
        "rate --time-unit a,b": "such as um or s",
    }.items():
        assert advice in tool.refuse("stats", "run.h5", *words.split()), words
    assert "not a run" in tool.refuse("stats", tool.save("a.h5", np.eye(3)), "rate")


@pytest.mark.parametrize(
    ("column", "row", "value", "advice"),
    [
        ("frames/time", 2, 1, "--times"),
        ("changes/b", 0, 4, "damaged"),
        ("frames/droplets", 3, 5, "damaged"),
    ],
)
def test_a_run_that_was_edited_is_refused(tool, column, row, value, advice):
    channel(tool)
    with h5py.File(tool.folder / "run.h5", "r+") as file:
        file[column][row] = value
    assert advice in tool.refuse("stats", "run.h5", "gamma")


@pytest.mark.parametrize("filled", [[], [0, 2]])
def test_empty_frames_give_tables_without_events(tool, filled):
    field = np.zeros((3, 8, 8), np.uint8)
    field[filled, 2, 2] = field[filled, 5, 5] = 1
    tool.track(tool.save("a.npy", field), "--threshold", 0.5, "--dim", 2, "--walls", "xy")
    found = {name: stats(tool, *words_for(name)) for name in NAMES}
    assert_columns(found["gamma"], gamma=0)
    assert_columns(found["velocity"], vx=np.nan, samples=0)
    assert_columns(found["slip"], slip=np.nan)
    assert_columns(found["msd"], samples=[0, 0])
    assert found["size"]["count"].sum() == found["neighbours"]["count"].sum() == 2 * len(filled)
    assert len(found["displacement"]["dx"]) == len(found["swaps"]["event"]) == 0


def test_a_run_of_format_1_gives_the_same(tool):
    channel(tool)
    before = [tool.run("stats", "run.h5", *words_for(name)).stdout for name in NAMES]
    with h5py.File(tool.folder / "run.h5", "r+") as file:
        file.attrs.modify("format_version", 1)
        for name in ("lineage", "frames/merges", "frames/splits", "frames/tracks", "frames/xy"):
            file.pop(name, None)
    assert before == [tool.run("stats", "run.h5", *words_for(name)).stdout for name in NAMES]


def test_an_unfinished_run_gives_the_frames_that_it_has(tool):
    frames = [quartet(width) for width in (2, 4, 2, 30)]
    tool.save("a.npy", np.array(frames))
    tool.refuse("track", "a.npy", "--box", "-9:9,-9:9", "-o", "run.h5")
    assert "unfinished" in tool.run("stats", "run.h5", "rate").stderr
    assert_columns(stats(tool, "rate"), frame=[1, 2], count=[1, 1])


def test_frames_that_straddle_the_blocks_read(tool):
    """Columns are read 32768 rows at a time."""
    rng = np.random.default_rng(5)
    points = (scattered((70, 70), rng) + rng.normal(0, 3e-4, (15, 4900, 2)).cumsum(0)) * 70
    run = tool.track(tool.save("a.npy", points), "--box", "0:70,0:70", "--periodic", "xy")
    assert_columns(stats(tool, "rate"), count=run.frames["lost"][1:])
    squares = [((points[k:] - points[:-k]) ** 2).sum(2).mean() for k in range(1, 15)]
    assert_columns(stats(tool, "msd"), msd=squares)
    whole, late = stats(tool, "texture"), stats(tool, "texture", "--frames", "8:")
    assert_columns(late, rtol=0, atol=0, xy=whole["xy"][8:])


def test_long_tables_keep_their_order_on_any_threads(tool, monkeypatch):
    """Rows are held back in batches, and printed in strips."""
    channel(tool)
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found = stats(tool, "map", "--bins", "400,200")
        assert_columns(found, x=np.tile(np.arange(400) + 0.5, 200) / 10)
        assert_columns(found, y=np.repeat(np.arange(200) + 0.5, 400) / 5 - 0.5)
    with open("/dev/full", "w") as full:
        words = ("stats", "run.h5", "map", "--bins", 400)
        assert "cannot write" in tool.refuse(*words, status=1, stdout=full)


def test_lags_that_would_not_fit_in_memory_are_refused(tool):
    """One frame of 10^6 droplets and 10^6 empty ones would take 32 TB. Unwritten rows are 0."""
    channel(tool)
    with h5py.File(tool.folder / "run.h5", "r+") as file:
        for table in (file["frames"], file["droplets"]):
            for name, column in list(table.items()):
                del table[name]
                table.create_dataset(name, (10**6,), column.dtype)[-1:] = 0
        file["frames/frame"][:] = np.arange(10**6)
        file["frames/droplets"][0] = 10**6
    message = tool.refuse("stats", "run.h5", "msd", "--lag", 10**9)
    assert "999999 lags of 1000000 droplets" in message and "--every" in message
