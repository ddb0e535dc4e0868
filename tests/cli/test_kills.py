"""A run that is killed, or whose disk fills, is resumed to the tables of an unbroken one.

VOROFLIP_TEST_KILLS  how many kills at random moments to make (default 6)
"""

import collections
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
from conftest import Run
from long_runs import (
    EACH_FRAME,
    OPTIONS,
    PATIENCE,
    Writer,
    film,
    resume,
    save_frames,
    saved_frames,
    track_words,
    wait_until,
)

KILLS = int(os.environ.get("VOROFLIP_TEST_KILLS", "6"))


def clear(tool):
    (tool.folder / "run.h5").unlink(missing_ok=True)
    shutil.rmtree(tool.folder / "run.h5.parts", ignore_errors=True)


def kill_at_random(tool, words, last_part, rng):
    """Kills a writer soon after it has saved a random part. Returns whom, if it did."""
    ranks = rng.choice([1, 1, 1, 1, 2, 2, 3])
    victim = rng.choice(["one rank", "one rank", "all ranks", "launcher"]) if ranks > 1 else "alone"
    # After the last part, the moment falls in the join.
    goal = min(last_part, rng.randrange(last_part * 3 // 2))
    parts = tool.folder / "run.h5.parts"
    split = ("--split", rng.choice(["space", "time"]))
    with Writer(tool, *words, *EACH_FRAME, *split, "--resume", ranks=ranks) as writer:
        wait_until(lambda: writer.process.poll() is not None or (parts / "lock").exists())
        ids = writer.rank_ids()
        last = parts / f"{goal:08}.h5"
        wait_until(lambda: writer.process.poll() is not None or not goal or last.exists(), 0.001)
        time.sleep(rng.uniform(0, 0.01 * ranks))
        chosen = {"one rank": rng.sample(ids, min(1, len(ids))), "launcher": [writer.process.pid]}
        if writer.process.poll() is None:
            writer.send(signal.SIGKILL, chosen.get(victim, ids))
        status = writer.process.wait(PATIENCE)
        assert "voroflip: error" not in writer.said()
    return victim if status and parts.exists() else None


def test_kills_at_random_moments(tool):
    names = save_frames(tool, film(10))
    words = (*names, *OPTIONS)
    whole = tool.track(*words, output="whole.h5")
    rng, kills, in_join = random.Random(5), collections.Counter(), 0
    while kills.total() < KILLS:
        clear(tool)
        last_part = len(names) - 1
        if rng.random() < 0.3:  # the kill then falls on the extension of a finished run
            resume(tool, *names[:3], *OPTIONS)
            last_part -= 2
        for _ in range(rng.choice([1, 1, 2])):  # a resumed run is killed too
            before = saved_frames(tool)
            victim = kill_at_random(tool, words, last_part, rng)
            kills.update([victim] if victim else [])
            assert saved_frames(tool) >= before
            in_join += bool(victim) and saved_frames(tool) == len(names)
        resume(tool, *words, ranks=rng.choice([1] * 6 + [2, 3])).assert_identical(whole)
    print(f"{kills.total()} kills, {in_join} of them after the last frame: {dict(kills)}")


def needs(*command):
    if not shutil.which(command[0]) or subprocess.run(command, check=False).returncode:
        pytest.skip(f"{command[0]} does not work here")


@pytest.mark.parametrize("earlier", ["none", "extended", "replaced"])
def test_a_kill_before_each_renaming_and_removal(tool, earlier):
    needs("strace", "-o", os.devnull, "true")
    names = save_frames(tool, film(3))
    whole = tool.track(*names, *OPTIONS, output="whole.h5")
    mode = "--overwrite" if earlier == "replaced" else "--resume"
    command = tool.command(*track_words(tool, *names, *OPTIONS, *EACH_FRAME, mode))
    for call in ("rename", "unlink"):
        for count in range(1, 99):
            clear(tool)
            if earlier != "none":
                resume(tool, *names[:1], *OPTIONS)
            injection = f"inject=/^{call}:signal=KILL:when={count}"
            done = subprocess.run(
                ["strace", "-o", os.devnull, "-e", injection, *command],
                cwd=tool.folder,
                env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
                capture_output=True,
                check=False,
            )
            if done.returncode == 0:
                break
            assert done.returncode == -signal.SIGKILL
            assert saved_frames(tool) >= (0 if earlier == "none" else 1)
            resume(tool, *names, *OPTIONS).assert_identical(whole)
        assert count > 2
        Run(tool.folder / "run.h5").assert_identical(whole)


PRIVATE = ("unshare", "--map-root-user", "--mount")


def fill_disk(tool, kilobytes, *words, ranks=1):
    """Tracks onto a disk that is too small, and returns how many frames are kept."""
    needs(*PRIVATE, "mount", "-t", "tmpfs", "none", str(tool.folder))
    (tool.folder / "disk").mkdir()
    script = f'mount -t tmpfs -o size={kilobytes}k none disk; "$@"; s=$?; cp -r disk/* .; exit $s'
    command = track_words(tool, *words, "-o", "disk/run.h5")
    done = subprocess.run(
        [*PRIVATE, "sh", "-c", script, "sh", *tool.command(*command, ranks=ranks)],
        cwd=tool.folder,
        env=tool.environment(ranks),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    kept = saved_frames(tool)
    assert done.returncode == 1
    assert f"No space left on device (frames 0 to {kept - 1} are kept" in done.stderr
    return kept


# The smaller disk fills among the parts, and the larger one in the join.
@pytest.mark.parametrize(
    ("kilobytes", "ranks", "split"),
    [(400, 1, "space"), (400, 3, "space"), (200, 2, "time"), (None, 2, "space")],
)
def test_a_full_disk(tool, kilobytes, ranks, split):
    words = (*save_frames(tool, film(12, (80, 96))), *OPTIONS)
    whole = tool.track(*words, output="whole.h5")
    part = tool.track(words[0], *OPTIONS, output="one.h5").path.stat().st_size // 1024
    size = kilobytes or 12 * (part + 4) + 64
    kept = fill_disk(tool, size, *words, *EACH_FRAME, "--split", split, ranks=ranks)
    assert 0 < kept < 12 if kilobytes else kept == 12
    resume(tool, *words).assert_identical(whole)


def large_parts(tool):
    """Four frames that fill a part each, which is then written while the next is tracked."""
    tool.run("synth", "-o", "foam.h5", "--size", "1536x1536", "--spacing", 6, "--frames", 4)
    return "foam.h5", "--threshold", 0, "--periodic", "xy"


def test_large_parts_are_the_same_from_threads_as_from_ranks(tool):
    words = large_parts(tool)
    tool.track(*words).assert_identical(tool.track(*words, ranks=2, output="ranks.h5"))


def test_a_full_disk_under_large_parts(tool):
    words = large_parts(tool)
    assert fill_disk(tool, 25000, *words) == 2
    resume(tool, *words).assert_identical(tool.track(*words, output="whole.h5"))


def test_a_part_that_fails_behind_the_next_frame(tool):
    needs("strace", "-o", os.devnull, "true")
    words = large_parts(tool)
    fault = ("-e", "inject=fsync:error=EIO")
    done = subprocess.run(
        ["strace", "-f", "-o", os.devnull, *fault, *tool.command(*track_words(tool, *words))],
        cwd=tool.folder,
        env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert "cannot write run.h5.parts/00000000.h5: Input/output error" in done.stderr
    assert saved_frames(tool) == 0


def run_with_failing_writes(tool, words, rank, when):
    """Fails some writes of one rank of two. Returns the process, and that rank's writes."""
    needs("strace", "-o", os.devnull, "true")
    strace = ["strace", "-f", "-o", "writes", "-e", "trace=pwrite64"]
    strace += ["-e", f"inject=pwrite64:error=ENOSPC:when={when}"]
    strace += ["-E", "LSAN_OPTIONS=detect_leaks=0"]  # the check cannot run under a tracer
    ranks = [["-n", "1", *(strace if r == rank else []), *tool.command(*words)] for r in (0, 1)]
    done = subprocess.run(
        [*tool.command(ranks=2)[:-3], *ranks[0], ":", *ranks[1]],
        cwd=tool.folder,
        env=tool.environment(2),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    return done, (tool.folder / "writes").read_text().count("pwrite64(")


@pytest.mark.parametrize("rank", [0, 1])
@pytest.mark.parametrize("command", ["track", "synth"])
def test_writes_that_fail_on_one_rank(tool, command, rank):
    """Where room cannot be tried in advance, as under a quota on NFS, any write may fail."""
    words = ("synth", "-o", "run.h5", "--size", "64x64", "--frames", 2, "--overwrite")
    if command == "track":
        words = (*track_words(tool, *save_frames(tool, film(3)), *OPTIONS), "--overwrite")
    done, writes = run_with_failing_writes(tool, words, rank, when=60_000)
    assert done.returncode == 0, done.stderr
    (tool.folder / "run.h5").unlink()
    for when in ("2+", writes // 2, writes):
        done, _ = run_with_failing_writes(tool, words, rank, when)
        assert "voroflip: error: " in done.stderr and "cannot write run.h5" in done.stderr
        assert done.returncode == 1
        assert not (tool.folder / "run.h5").exists()
