"""What the tests of broken, resumed and followed runs share."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from conftest import TABLES, Run
from fields import blobs

OPTIONS = ("--threshold", 0.9, "--periodic", "xy")
EACH_FRAME = ("--checkpoint", 1e-9)
PATIENCE = 300  # seconds, for what takes one or two on an idle machine


def film(frames, shape=(40, 48)):
    """Blobs that drift, appear, vanish, merge and split."""
    first, second = blobs(shape, 1, 2), blobs(shape, 2, 2)
    mixed = [np.cos(t / 7) * first + np.sin(t / 7) * second for t in range(frames)]
    return np.stack([np.roll(field, t // 2, 1) for t, field in enumerate(mixed)]).astype("f4")


def save_frames(tool, frames, pattern="f{}.npy"):
    return [tool.save(pattern.format(number), frame) for number, frame in enumerate(frames)]


def track_words(tool, *words):
    return ("track", "-o", "run.h5", "--device", tool.device, "--threads", 1, *words)


def resume(tool, *words, ranks=1):
    done = tool.run(*track_words(tool, *words, "--resume"), ranks=ranks)
    assert not (tool.folder / "run.h5.parts").exists()
    return Run(tool.folder / "run.h5", done.stdout, done.stderr)


def saved_frames(tool):
    """How many frames `export` finds in run.h5 now."""
    done = subprocess.run(
        tool.command("export", "run.h5", "frames"),
        cwd=tool.folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert not done.returncode or "no frame yet" in done.stderr or "No such file" in done.stderr
    return len(done.stdout.splitlines()[1:])


def assert_starts_like(tool, whole, frames):
    """`export` gives the first frames of the run `whole`, in every table."""
    for table in TABLES:
        header, *rows = tool.run("export", whole.path, table).stdout.splitlines()
        wanted = [header, *(row for row in rows if int(row.split(",")[0]) < frames)]
        assert tool.run("export", "run.h5", table).stdout.splitlines() == wanted


def wait_until(condition, pause=0.02):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


class Writer:
    """`track` in the background. Leaving a `with` block kills what is left of it."""

    def __init__(self, tool, *words, ranks=1):
        self.ranks, self.log = ranks, tool.folder / ".log"
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(
                tool.command(*track_words(tool, *words), ranks=ranks),
                cwd=tool.folder,
                env=tool.environment(ranks),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.send(signal.SIGKILL, {*self.rank_ids(), self.process.pid})
        self.process.wait()

    def rank_ids(self):
        """The ranks that run now, in the order in which they were started."""
        if self.ranks == 1:
            return [self.process.pid]
        ids = []
        with contextlib.suppress(OSError):
            for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
                ids += map(int, (thread / "children").read_text().split())
        return ids

    def send(self, number, ids):
        for process_id in ids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process_id, number)

    def said(self):
        return self.log.read_text()

    def end(self, status=0):
        """Waits for this exit status, and returns all that was printed."""
        assert self.process.wait(PATIENCE) == status, self.said()
        return self.said()
