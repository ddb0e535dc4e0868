"""What the options of `track` do, and what it works out without them."""

import os
import pty
import re

import h5py
import numpy as np
import pytest
from fields import PLAIN, blobs, droplets_of, facts, scipy_droplets, specks, vtk_file, with_sites

FLAGS = specks((20, 30))


def counted(count):
    """A frame that is known by its number of droplets."""
    return with_sites((30, 4), [(2 * i, 1) for i in range(count)])


@pytest.mark.parametrize(
    ("names", "times"),
    [
        (["f2.npy", "f010.npy", "f100.npy"], [2, 10, 100]),
        (["t5_rho1.h5", "t50_rho1.h5", "t500_rho1.h5"], [5, 50, 500]),
        (["run3.7.npy", "run3.8.npy", "run3.11.npy"], [7, 8, 11]),
        (["a.h5", "b.npy", "c9.h5"], [0, 1, 2]),
    ],
)
def test_files_are_frames_in_natural_order(tool, names, times):
    for count, name in enumerate(names, 1):
        tool.save(name, counted(count))
    run = tool.track(*reversed(names), *PLAIN)
    assert run.rows("frames", "time", "droplets") == list(zip(times, [1, 2, 3], strict=True))


@pytest.mark.parametrize(
    ("times", "warned"),
    [(["0.25", "0.5"], True), (["5.0e-01", "1.0e+00"], True), (["9.75", "10.00"], False)],
)
def test_decimals_in_names_that_sort_wrongly_are_warned_of(tool, times, warned):
    names = [tool.save(f"run2_t{time}.npy", counted(3)) for time in times]
    run = tool.track(*names, *PLAIN)
    assert (f"{names[1]} is taken before {names[0]}" in run.stderr) == warned
    assert ("out of order" in run.stderr) == warned


def test_every_and_dt_across_files_of_several_frames(tool):
    frames = np.stack([counted(count) for count in range(1, 8)])
    names = [tool.save("part1.npy", frames[:4]), tool.save("part2.h5", frames[4:].astype("i2"))]
    run = tool.track(*names, *PLAIN, "--dim", 2, "--every", 3, "--dt", 0.5)
    assert run.rows("frames", "frame", "time", "droplets") == [(0, 0, 1), (1, 1.5, 4), (2, 3, 7)]


def test_times_beside_an_array_make_it_a_series(tool):
    with h5py.File(tool.folder / "field.h5", "w") as file:
        file["out/rho"] = np.stack([FLAGS] * 3)
        file["out/step"] = [100, 150, 300]
    run = tool.track("field.h5", *PLAIN)
    assert run.attributes["dim"] == 2
    assert run.frames["time"].tolist() == [100, 150, 300]


@pytest.mark.parametrize(("stored", "times"), [([0.25, 0.75], [0.25, 0.75]), ([9, 9], [1, 2])])
def test_a_files_own_time_comes_before_its_name(tool, stored, times):
    for number, time in enumerate(stored, 1):
        with h5py.File(tool.folder / f"f{number}.h5", "w") as file:
            file["rho"] = FLAGS
            file.attrs["time"] = time
        lines = b"FIELD FieldData 1\nTIME 1 1 double\n" + np.array(time, ">f8").tobytes() + b"\n"
        tool.save(f"f{number}.vtk", vtk_file(FLAGS, lines=lines))
    for suffix in ("h5", "vtk"):
        assert tool.track(f"f1.{suffix}", f"f2.{suffix}", *PLAIN).frames["time"].tolist() == times


def test_what_settles_three_axes(tool):
    array = specks((4, 6, 8))
    names = [tool.save(name, array) for name in ("a.npy", "b.npy")]
    assert tool.track(names[0], "--periodic", "xz").attributes["dim"] == 3
    assert tool.track(*names, *PLAIN).attributes["dim"] == 3
    assert tool.track(tool.save("c.vtk", vtk_file(array)), *PLAIN).attributes["dim"] == 3
    for label, dim in (("time", 2), ("z", 3)):
        with h5py.File(tool.folder / "labelled.h5", "w") as file:
            file.create_dataset("rho", data=array).dims[0].label = label
        assert tool.track("labelled.h5", *PLAIN).attributes["dim"] == dim


def test_size_limits(tool):
    flags = specks((40, 40), fraction=0.2)
    run = tool.track(tool.save("field.npy", flags), *PLAIN, "--min-size", 2, "--max-size", 4)
    assert droplets_of(run) == [row for row in scipy_droplets(flags) if 2 <= row[2] <= 4]


def test_only_edges_that_are_no_walls_cut(tool):
    name = tool.save("field.npy", with_sites((9, 9), [(4, 0), (0, 4), (4, 4)]))
    assert tool.track(name, *PLAIN).droplets["cut"].tolist() == [1, 1, 0]
    assert tool.track(name, *PLAIN, "--walls", "y").droplets["cut"].tolist() == [0, 1, 0]


def test_max_move(tool):
    name = tool.save("field.npy", np.stack([with_sites((20, 9), [(x, 4)]) for x in (4, 7)]))
    for limit, tracks in ((3.5, [0, 0]), (2.5, [0, 1])):
        run = tool.track(name, *PLAIN, "--dim", 2, "--max-move", limit)
        assert run.droplets["track"].tolist() == tracks


@pytest.mark.parametrize(("options", "fluid"), [((), (1, 2)), (("--fluid-values=-1,0",), (-1, 0))])
def test_masks(tool, options, fluid):
    codes = np.random.default_rng(2).integers(-1, 3, FLAGS.shape)
    with h5py.File(tool.folder / "both.h5", "w") as file:
        file["rho"], file["map"] = FLAGS, codes
    mask = ("--mask", "both.h5", "--mask-dataset", "map", *options)
    run = tool.track("both.h5", "--dataset", "rho", *PLAIN, *mask)
    assert droplets_of(run) == scipy_droplets(FLAGS & np.isin(codes, fluid))
    assert f"fluid fraction {np.isin(codes, fluid).mean():.6g}" in run.stderr


def test_the_automatic_threshold_is_otsus(tool):
    rng = np.random.default_rng(3)
    field = np.where(blobs((80, 80)) > 0.7, 150, 60) + rng.normal(0, 20, (80, 80))
    field = field.clip(0, 255).astype(np.uint8)

    def spread(level):
        low, high = field[field <= level], field[field > level]
        return low.size * high.size * (high.mean() - low.mean()) ** 2

    best = max(range(field.min(), field.max()), key=spread)
    run = tool.track(tool.save("field.npy", field), "--periodic", "xy")
    assert run.settings["threshold"] == best + 0.5
    assert f"threshold {best + 0.5} " in run.stderr


def test_the_automatic_threshold_sees_only_the_first_frames_finite_fluid(tool):
    frames = np.stack([FLAGS, 100 * FLAGS]).astype(np.float32)
    frames[0, 0] = 1000
    frames[0, 5, :3] = [np.nan, np.inf, -np.inf]
    mask = tool.save("mask.npy", np.indices(FLAGS.shape)[0])
    run = tool.track(tool.save("field.npy", frames), "--dim", 2, "--mask", mask)
    assert run.settings["threshold"] == 0.5


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("shape", "axes"), [((200, 300), "xy"), ((40, 50, 60), "xyz")])
def test_only_axes_that_line_up_are_asked_about(tool, shape, axes, seed):
    field = blobs(shape, seed)
    words = ("field.npy", "--dim", len(shape), "--threshold", 0.5)
    tool.save("field.npy", field)
    assert f"--periodic {axes}," in tool.refuse("track", *words, "-o", "no.h5")
    assert f"--periodic {axes[1:]}," in tool.refuse("track", *words, "--walls", "x", "-o", "no.h5")
    tool.save("field.npy", field[tuple(slice(length * 2 // 3) for length in shape)])
    assert tool.track(*words).settings["periodic"] == b"none"


def test_a_small_job_stays_on_the_cpu(tool):
    run = tool.track(tool.save("field.npy", FLAGS), "--device", "auto", "--threads", 2)
    summary = facts(run.stdout)
    assert summary["device"].startswith("cpu")
    assert (summary["transport"], summary["ranks"], summary["threads"]) == ("none", "1", "2")


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_progress_bar_is_for_terminals_only(tool, ranks):
    words = (tool.save("field.npy", np.stack([FLAGS] * 3)), "--dim", 2, *PLAIN)
    assert tool.track(*words, ranks=ranks).stderr == ""
    ours, theirs = pty.openpty()
    tool.run("track", *words, "-o", "shown.h5", ranks=ranks, stderr=theirs)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "3/3 frames, 0:00:00 left" in shown


@pytest.mark.parametrize("command", ["track", "export", "info", "synth", "bench", "triangulate"])
def test_help(tool, command):
    assert re.search(rf"\n  {command} +[A-Z]", tool.run("--help").stdout)
    assert tool.run(command, "--help").stdout.startswith(f"Usage: voroflip {command} ")


def test_help_sets_a_long_option_apart_from_its_text(tool):
    shown = tool.run("track", "--help").stdout
    short = re.search(r"^(  --gap G +)the ", shown, re.M)
    long = re.search(r"^  --neighbours \S+\n( +)the ", shown, re.M)
    assert len(long[1]) == len(short[1])


def test_the_version_is_printed_once(tool):
    assert tool.run("--version", ranks=2).stdout.count("voroflip ") == 1
