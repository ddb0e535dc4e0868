"""What goes with each frame keeps up when --follow adds files."""

import signal

import h5py
import numpy as np
import pytest
from conftest import Run
from long_runs import OPTIONS, Writer, film, saved_frames, wait_until
from points_support import write

FOLLOW = ("--follow", "--settle", 0.05, "--checkpoint", 0.01, "--idle", 600)
FRAMES = film(3)
EXTRAS = ("--dataset", "rho", "--sample", "stress,p*.npy", "--times", "t", "--shear-offsets", "d")


def save_frame(tool, number):
    with h5py.File(tool.folder / "hidden", "w") as file:
        file["rho"], file["stress"] = FRAMES[number], FRAMES[number] ** 2
    (tool.folder / "hidden").rename(tool.folder / f"f{number}.h5")


def save_extras(tool, count):
    write(tool, "t", "".join(f"{number**2}\n" for number in range(count)))
    write(tool, "d", "".join(f"{number / 2}\n" for number in range(count)))
    for number in range(count):
        if not (tool.folder / f"p{number}.npy").exists():
            tool.save(f"p{number}.npy", -FRAMES[number])


def test_a_frame_waits_for_its_time_offset_and_samples(tool):
    save_frame(tool, 0)
    save_extras(tool, 1)
    with Writer(tool, "f*.h5", *OPTIONS, *EXTRAS, *FOLLOW, "--save-labels", "labels.h5") as writer:
        wait_until(lambda: saved_frames(tool) == 1)
        save_frame(tool, 1)
        wait_until(lambda: "lists 1 number" in writer.said())
        save_frame(tool, 2)
        save_extras(tool, 3)
        wait_until(lambda: saved_frames(tool) == 3)
    words = (*(f"f{number}.h5" for number in range(3)), *OPTIONS, *EXTRAS)
    tool.run("track", *words, "-o", "run.h5", "--resume", "--device", tool.device)
    run = Run(tool.folder / "run.h5")
    run.assert_identical(tool.track(*words, output="whole.h5"))
    assert run.rows("frames", "time", "xy") == [(0, 0), (1, 0.5), (4, 1)]
    assert np.all(run.droplets["p"] < -0.9)


@pytest.mark.parametrize(("pattern", "ranks"), [("t{}_rho1.npy", 2), ("{}/rho.npy", 1)])
def test_a_second_file_shows_which_number_is_the_time(tool, pattern, ranks):
    for folder in ("5", "50"):
        (tool.folder / folder).mkdir()
    tool.save(pattern.format(5), FRAMES[0])
    with Writer(tool, pattern.format("*"), *OPTIONS, *FOLLOW, ranks=ranks) as writer:
        wait_until(lambda: "waiting for a second file" in writer.said())
        tool.save(pattern.format(50), FRAMES[1])
        wait_until(lambda: saved_frames(tool) == 2)
        writer.send(signal.SIGUSR1, [writer.process.pid])
        writer.end()
    assert Run(tool.folder / "run.h5").frames["time"].tolist() == [5, 50]


def test_a_later_file_cannot_change_where_times_come_from(tool):
    tool.save("t5.npy", FRAMES[0])
    with Writer(tool, "t*.npy", *OPTIONS, *FOLLOW) as writer:
        wait_until(lambda: saved_frames(tool) == 1)
        tool.save("t50_rho1.npy", FRAMES[1])
        wait_until(lambda: "the number in its name does not rise" in writer.said())
        assert saved_frames(tool) == 1


def test_a_simulation_can_append_to_the_hdf5_file_that_is_followed(tool):
    with Writer(tool, "sim.h5", *OPTIONS, *FOLLOW) as writer:
        for number, frame in enumerate(FRAMES):
            with h5py.File(tool.folder / "sim.h5", "a") as file:
                file[f"step{10 * number + 10}/rho"] = frame
            wait_until(lambda n=number: saved_frames(tool) == n + 1)
        writer.send(signal.SIGUSR1, [writer.process.pid])
        writer.end()
    run = Run(tool.folder / "run.h5")
    assert run.frames["time"].tolist() == [10, 20, 30]
    run.assert_identical(tool.track("sim.h5", *OPTIONS, output="whole.h5"))
