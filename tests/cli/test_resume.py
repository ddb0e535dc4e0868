"""--resume, signals, and the reading of unfinished runs."""

import os
import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest
from conftest import ROOT
from fields import facts
from long_runs import (
    EACH_FRAME,
    OPTIONS,
    Writer,
    assert_starts_like,
    film,
    resume,
    save_frames,
    saved_frames,
    track_words,
    wait_until,
)


def refuse_resume(tool, *words, ranks=1):
    before = (tool.folder / "run.h5").read_bytes()
    message = tool.refuse(*track_words(tool, *words, "--resume"), ranks=ranks)
    assert (tool.folder / "run.h5").read_bytes() == before
    assert not (tool.folder / "run.h5.parts").exists()
    return message


def break_off(tool, frames, bad, *options):
    """Leaves the frames before `bad` in a part each, and returns the words that go on."""

    def write(damaged):
        with h5py.File(tool.folder / "film.h5", "w") as file:
            chunks = (1, *frames.shape[1:])
            field = file.create_dataset("rho", data=frames, chunks=chunks, compression=1)
            if damaged:
                field.id.write_direct_chunk((bad, 0, 0), b"not deflated")

    words = ("film.h5", "--dim", 2, *OPTIONS)
    write(damaged=True)
    message = tool.refuse(*track_words(tool, *words, *EACH_FRAME, *options))
    assert f"frames 0 to {bad - 1} are kept" in message
    write(damaged=False)
    return words


@pytest.mark.parametrize("options", [OPTIONS, ("--periodic", "xy", "--every", 2, "--dt", 0.5)])
def test_a_finished_run_takes_only_new_files(tool, options):
    names = save_frames(tool, film(12))
    whole = tool.track(*names, *options, output="whole.h5")
    assert len(whole.events["event"]) > 5
    assert "resuming" not in resume(tool, *names[:1], *options).stderr
    assert "checking" not in resume(tool, *names[:6], *options, ranks=3).stderr
    run = resume(tool, *names, *options)
    run.assert_identical(whole)
    assert "checking" not in run.stderr
    assert facts(run.stdout)["events"] == facts(whole.stdout)["events"]
    assert (run.settings["inputs"], run.settings["last_input"]) == (12, b"f11.npy")

    before = run.path.stat()
    resume(tool, *names, *options)
    assert (run.path.stat().st_ino, run.path.stat().st_mtime) == (before.st_ino, before.st_mtime)


@pytest.mark.parametrize("ids", [False, True])
def test_a_file_of_points_that_grows(tool, ids):
    rng = np.random.default_rng(3)
    places = (10 * rng.random((30, 2)) + rng.normal(0, 0.05, (90, 30, 2)).cumsum(0)).tolist()
    lines = [f"{t},{7 * i},{x},{y}" for t in range(90) for i, (x, y) in enumerate(places[t])]

    def write(frames):
        header = f"frame,{'id' if ids else 'other'},x,y"
        return tool.save("p.csv", "\n".join([header, *lines[: 30 * frames], ""]).encode())

    resume(tool, write(70))
    run = resume(tool, write(90), ranks=2)
    assert "checking 24 saved frames" in run.stderr
    run.assert_identical(tool.track("p.csv", output="whole.h5"))


def test_other_settings_are_named(tool):
    names = save_frames(tool, film(4))
    resume(tool, *names[:3], *OPTIONS)
    for options, wanted in [
        (("--threshold", 0.8), "threshold was 0.9 and is now 0.8"),
        (("--periodic", "x", "--dt", 2), "periodic was xy and is now x"),
        (("--every", 2), "every was 1 and is now 2"),
        (("--match", "nearest"), "match was flow and is now nearest"),
        (("--mask", tool.save("m.npy", np.ones((40, 48)))), "mask was not given and is now m.npy"),
        (("--overwrite",), "not both"),
    ]:
        assert wanted in refuse_resume(tool, *names, *OPTIONS, *options)
    assert "inputs have only 2" in refuse_resume(tool, *names[:2], *OPTIONS)
    assert "f1.npy no longer gives the saved frame 0" in refuse_resume(tool, *names[1:], *OPTIONS)


@pytest.mark.parametrize(("frame", "ranks"), [(0, 1), (2, 3), (4, 1)])
def test_a_changed_input_is_named(tool, frame, ranks):
    frames = film(7)
    names = save_frames(tool, frames)
    resume(tool, *names[:5], *OPTIONS)
    path = tool.folder / names[frame]
    before = path.stat()
    frames[frame, -3, 5] = 0 if frames[frame, -3, 5] > 0.9 else 2
    np.save(path, frames[frame])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    message = refuse_resume(tool, *names, *OPTIONS, ranks=ranks)
    assert f"{names[frame]} no longer gives the saved frame {frame}" in message


def test_copied_inputs_are_checked_once(tool):
    frames, fluid = film(8), np.ones((40, 48))
    fluid[:3] = 0
    resume(tool, *save_frames(tool, frames[:5]), *OPTIONS, "--mask", tool.save("m.npy", fluid))
    (tool.folder / "copy").mkdir()
    names = save_frames(tool, frames, "copy/f{}.npy")
    options = (*OPTIONS, "--mask", tool.save("copy/m.npy", fluid))
    assert "checking 5 saved frames" in resume(tool, *names[:6], *options).stderr
    run = resume(tool, *names, *options)
    assert "checking" not in run.stderr
    run.assert_identical(tool.track(*names, *options, output="whole.h5"))


def test_sampled_files_are_inputs_too(tool):
    frames = film(5)
    names, options = save_frames(tool, frames), (*OPTIONS, "--sample", "p=p*.npy")
    save_frames(tool, frames[:3] + 1, "p{}.npy")
    resume(tool, *names[:3], *options)
    tool.save("p3.npy", frames[3])
    assert "checking" not in resume(tool, *names[:4], *options).stderr
    tool.save("p1.npy", frames[1])
    assert "saved frame 1 (droplets differ in p)" in refuse_resume(tool, *names[:4], *options)
    assert "sample_columns was p and" in refuse_resume(tool, *names[:4], *OPTIONS)


@pytest.mark.parametrize(
    "options",
    [
        ("--shear-rate", 0.031),
        ("--neighbours", "laguerre"),
        ("--neighbours", "contact", "--gap", 6),
    ],
)
def test_any_method_resumes(tool, options):
    words = (*OPTIONS, *options)
    names = save_frames(tool, film(24))
    for count in (9, 19, 20):  # the shear passes half a period near frame 19
        resume(tool, *names[:count], *words)
    (tool.folder / names[0]).touch()
    resume(tool, *names, *words).assert_identical(tool.track(*names, *words, output="whole.h5"))


def test_what_cannot_be_resumed(tool):
    names = save_frames(tool, film(2))
    shutil.copy(ROOT / "tests/cli/format1.h5", tool.folder / "run.h5")
    assert "it has format 1" in refuse_resume(tool, *names, *OPTIONS)
    tool.save("run.h5", film(1))
    assert "not a run" in refuse_resume(tool, *names, *OPTIONS)


def test_an_unfinished_run_is_read_by_its_final_name(tool):
    words = break_off(tool, film(26), 24)
    whole = tool.track(*words, output="whole.h5")
    assert_starts_like(tool, whole, 24)
    for table in ("droplets", "events"):
        one_frame = tool.run("export", "run.h5", table, "--frame", 17)
        assert one_frame.stdout == tool.run("export", "whole.h5", table, "--frame", 17).stdout
        assert "run.h5 is unfinished" in one_frame.stderr
    assert "has no frame 24" in tool.refuse("export", "run.h5", "links", "--frame", 24)
    shown = facts(tool.run("info", "run.h5").stdout)
    assert (shown["state"], shown["frames"][:7]) == ("unfinished, in 24 parts", "24 rows")
    assert "give --resume" in tool.refuse(*track_words(tool, *words))

    (tool.folder / "run.h5.parts/00000020.h5").write_bytes(b"damaged")
    assert "00000020.h5: cannot be" in tool.refuse(*track_words(tool, *words, "--resume"))
    (tool.folder / "run.h5.parts/00000020.h5").unlink()
    run = resume(tool, *words, ranks=2)
    assert "resuming after frame 19" in run.stderr
    run.assert_identical(whole)


def test_a_reader_outlasts_the_join(tool):
    words = break_off(tool, film(26, (130, 140)), 24)
    wanted = tool.run("export", "run.h5", "droplets").stdout
    assert len(wanted) > 3 * 2**16  # so that the reader stalls on its pipe with parts to go
    command = tool.command("export", "run.h5", "droplets")
    with subprocess.Popen(command, cwd=tool.folder, stdout=subprocess.PIPE, text=True) as reader:
        header = reader.stdout.readline()
        resume(tool, *words)
        assert header + reader.stdout.read() == wanted
    assert reader.returncode == 0


def test_a_finished_run_stands_until_its_replacement_is_complete(tool):
    tool.track(*save_frames(tool, film(3)), "--threshold", 0.5, "--periodic", "xy")
    words = break_off(tool, film(7), 5, "--overwrite")
    assert saved_frames(tool) == 3
    assert "name run.h5.parts" in tool.run("export", "run.h5", "links").stderr
    assert facts(tool.run("info", "run.h5.parts").stdout)["frames"].startswith("5 rows")
    resume(tool, *words).assert_identical(tool.track(*words, output="whole.h5"))


@pytest.mark.parametrize(
    ("number", "ranks", "target"),
    [
        (signal.SIGTERM, 1, "all"),
        (signal.SIGUSR1, 1, "all"),
        (signal.SIGTERM, 2, "last"),
        (signal.SIGUSR1, 2, "launcher"),
    ],
)
def test_a_signal_closes_the_open_part(tool, number, ranks, target):
    # A sparse file, far too long to be finished. Its empty first frame draws a warning.
    frames = np.lib.format.open_memmap(tool.folder / "long.npy", "w+", "u1", (10**7, 8, 8))
    frames[1:9] = film(8, (8, 8)) > 0.9
    del frames
    words = ("long.npy", "--dim", 2, *OPTIONS, "--checkpoint", 1000, "--resume")
    with Writer(tool, *words, ranks=ranks) as writer:
        wait_until(lambda: "no droplets" in writer.said())
        ids = writer.rank_ids()
        writer.send(
            number, {"all": ids, "last": ids[-1:], "launcher": [writer.process.pid]}[target]
        )
        said = writer.end()
    frames = saved_frames(tool)
    assert frames > 0
    assert f"stopped by {number.name} with {frames} frame" in said
    assert not (tool.folder / "run.h5").exists()

    name = tool.save("long.npy", np.load(tool.folder / "long.npy", "r")[: frames + 9].copy())
    resume(tool, *words).assert_identical(tool.track(name, *words[1:-1], output="whole.h5"))


def test_the_slurm_script_requeues_only_when_time_runs_out(tool):
    """Slurm's commands are stand-ins, which run and signal one process."""
    start = f'[ "$SLURM_MPI_TYPE" ] && exec "$@" --device {tool.device}'
    for name, body in {
        "srun": f"echo $$ > step; shift 2; {start}",
        "scancel": 'kill -s "${1#--signal=}" "$(cat step)"',
        "scontrol": 'echo "$@" > asked',
    }.items():
        (tool.folder / tool.save(name, f"#!/bin/sh\n{body}\n".encode())).chmod(0o755)
    slurm = {"SLURM_CPUS_PER_TASK": "1", "SLURM_JOB_ID": "7", "VOROFLIP": str(tool.path)}
    place = {
        "cwd": tool.folder,
        "env": {**os.environ, **slurm, "PATH": f"{tool.folder}:{os.environ['PATH']}"},
    }
    script = ["bash", ROOT / "jobs/track.sbatch", "--dim", "2", *map(str, OPTIONS), "-o"]
    np.lib.format.open_memmap(tool.folder / "long.npy", "w+", "u1", (10**7, 8, 8))
    for name, status in ((tool.save("short.npy", film(2)), 0), ("gone.npy", 2)):
        assert subprocess.call([*script, "short.h5", name], **place) == status
    assert not (tool.folder / "asked").exists()
    with subprocess.Popen([*script, "run.h5", "long.npy", "--checkpoint", "0.01"], **place) as job:
        wait_until(lambda: saved_frames(tool) > 0)
        job.send_signal(signal.SIGUSR1)
    assert job.returncode == 0
    assert (tool.folder / "asked").read_text() == "requeue 7\n"
