"""Frames that are dealt out to groups of ranks give the tables of one process."""

import random
import signal

import h5py
import numpy as np
import pytest
from fields import PLAIN, facts, specks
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

TIME = ("--split", "time")


def split_of(run):
    return facts(run.stdout)["split"]


def tracked_alone(tool, *words):
    return tool.track(*words, output="whole.h5")


@pytest.mark.parametrize(
    ("ranks", "options", "split"),
    [
        (2, (), "time, among 2 groups of 1"),
        (5, (*TIME, *EACH_FRAME), "time, among 5 groups of 1"),
        (6, (*TIME, "--group-size", 2), "time, among 3 groups of 2"),
    ],
)
def test_one_answer(tool, ranks, options, split):
    frames = film(23 if EACH_FRAME[0] in options else 170)
    frames[11:13] = 0
    words = (tool.save("film.npy", frames), "--dim", 2, "--periodic", "xy", "--threshold", 0.9)
    whole = tracked_alone(tool, *words)
    assert all(whole.frames[kind].any() for kind in ("merges", "splits", "births", "deaths", "t1"))
    run = tool.track(*words, *options, ranks=ranks)
    run.assert_identical(whole)
    assert split_of(run) == split
    for name in ("droplets", "links", "events", "ranks"):
        assert facts(run.stdout)[name] == {**facts(whole.stdout), "ranks": str(ranks)}[name]


def test_masks_samples_and_messages(tool):
    names = save_frames(tool, film(9))
    mask = tool.save("mask.npy", specks((40, 48), 2, 0.99))
    words = (*names, "--periodic", "xy", "--mask", mask, "--sample", "rho=f*.npy", "--every", 2)
    whole = tracked_alone(tool, *words)
    run = tool.track(*words, *TIME, ranks=7)  # more ranks than frames
    run.assert_identical(whole)
    assert run.stderr == whole.stderr
    assert run.attributes["input_stamps"].tolist() == whole.attributes["input_stamps"].tolist()


def test_shear(tool):
    words = (tool.save("film.npy", film(90)), "--dim", 2, *OPTIONS, "--shear-rate", 0.02)
    tool.track(*words, *TIME, ranks=2).assert_identical(tracked_alone(tool, *words))


@pytest.mark.parametrize("with_ids", [False, True])
def test_points_that_come_and_go(tool, with_ids):
    rng = np.random.default_rng(3)
    points, rows = rng.random((60, 2)) * 10, []
    for frame in range(150):
        points += rng.normal(0, 0.03, points.shape)
        rows += [(frame, 7 * i - 50, *points[i]) for i in rng.permutation(60)[: 58 + frame % 3]]
    table = np.array(rows)[:, [0, 1, 2, 3] if with_ids else [0, 2, 3]]
    header = "frame,id,x,y" if with_ids else "frame,x,y"
    np.savetxt(tool.folder / "points.csv", table, "%.9g", ",", header=header, comments="")
    run = tool.track("points.csv", *TIME, "--group-size", 2, ranks=4)
    run.assert_identical(tracked_alone(tool, "points.csv"))


def test_resuming_under_another_split(tool):
    names = save_frames(tool, film(31))
    resume(tool, *names[:4], *OPTIONS)
    assert "checking" not in resume(tool, *names[:15], *OPTIONS, *TIME, ranks=3).stderr
    assert "checking" not in resume(tool, *names[:17], *OPTIONS).stderr
    (tool.folder / names[2]).touch()
    run = resume(tool, *names, *OPTIONS, *TIME, "--group-size", 2, ranks=4)
    assert run.stderr.count("checking 17 saved frames") == 1
    run.assert_identical(tracked_alone(tool, *names, *OPTIONS))
    tool.save(names[7], film(1)[0])
    message = tool.refuse(*track_words(tool, *names, *OPTIONS, *TIME, "--resume"), ranks=3)
    assert "f7.npy no longer gives the saved frame 7" in message


@pytest.mark.parametrize("bad", [0, 7, 10])  # the start, and the end and middle of a stretch
def test_frames_before_a_failure_are_kept(tool, bad):
    frames = film(24)
    with h5py.File(tool.folder / "film.h5", "w") as file:
        field = file.create_dataset("rho", data=frames, chunks=(1, 40, 48), compression=1)
        for frame in (bad, 20):
            field.id.write_direct_chunk((frame, 0, 0), b"not deflated")
    message = tool.refuse(*track_words(tool, "film.h5", "--dim", 2, *OPTIONS, *TIME), ranks=3)
    assert f"frame {bad}: film.h5: a compressed chunk is damaged" in message
    assert saved_frames(tool) == bad
    if bad:
        whole = tracked_alone(tool, tool.save("sound.npy", frames), "--dim", 2, *OPTIONS)
        assert_starts_like(tool, whole, bad)


def test_stretches_that_overrun_are_broken_off(tool):
    """Empty frames make the stretches long, and the crowded ones then take too long."""
    frames = np.zeros((200, 200, 200), "u1")
    frames[70:80] = specks((10, 200, 200), fraction=0.05)
    words = (tool.save("film.npy", frames), "--dim", 2, *PLAIN)
    run = tool.track(*words, *TIME, "--checkpoint", 0.05, ranks=2)
    run.assert_identical(tracked_alone(tool, *words))


def test_signals_and_kills(tool):
    rng = random.Random(2)
    words = (tool.save("film.npy", film(60)), "--dim", 2, *OPTIONS)
    for number in (signal.SIGUSR1, signal.SIGKILL):
        before = saved_frames(tool)
        with Writer(tool, *words, *TIME, *EACH_FRAME, "--resume", ranks=2) as writer:
            wait_until(lambda least=before: saved_frames(tool) > least)
            writer.send(number, rng.sample(writer.rank_ids(), 1))
            if number == signal.SIGUSR1:
                said = writer.end()
                assert f"stopped by SIGUSR1 with {saved_frames(tool)} frame" in said
    resume(tool, *words, *TIME, ranks=3).assert_identical(tracked_alone(tool, *words))


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((15, 20, 20), ()),
        ((16, 2048, 2048), ()),
        ((40, 20, 20), ("--save-labels", "labels.h5")),
        ((40, 20, 20), ("--memory-limit", "1G")),
        ((40, 20, 20), ("--split", "space")),
    ],
)
def test_what_stays_split_in_space(tool, shape, options):
    np.lib.format.open_memmap(tool.folder / "film.npy", "w+", "u1", shape)
    assert split_of(tool.track("film.npy", "--dim", 2, *PLAIN, *options, ranks=2)) == "space"


def test_ranks_choose_alike_when_files_differ_in_type(tool):
    """A frame of this size is small in bytes, but not in doubles, which only rank 1 surveys."""
    names = [f"f{frame}.npy" for frame in range(16)]
    for name in names:
        kind = "f8" if name == names[-1] else "u1"
        np.lib.format.open_memmap(tool.folder / name, "w+", kind, (1700, 1700))[5:9, 5:9] = 1
    run = tool.track(*names, *PLAIN, ranks=2)
    run.assert_identical(tracked_alone(tool, *names, *PLAIN))
    assert run.frames["droplets"].tolist() == [1] * 16
    assert split_of(run) == "time, among 2 groups of 1"


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ((*TIME, "--follow"), "--follow takes the frames one after another"),
        ((*TIME, "--save-labels", "labels.h5"), "--save-labels takes the frames one after another"),
        ((*TIME, "--group-size", 2), "must divide the number of ranks, which is 1"),
        (("--group-size", 1), "--group-size needs --split time"),
    ],
)
def test_what_is_refused(tool, options, wanted):
    assert wanted in tool.refuse("track", "film.npy", "-o", "run.h5", *options)
