"""--follow gives the tables of a run on the finished files, however those are written."""

import io
import os
import signal
import time

import numpy as np
import pytest
from conftest import Run
from long_runs import OPTIONS, Writer, film, save_frames, saved_frames, track_words, wait_until

SETTLE = 0.1
FOLLOW = ("--follow", "--settle", SETTLE, "--checkpoint", 0.01)
FRAMES = film(7)


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def wait_for_frames(tool, writer, count):
    wait_until(lambda: saved_frames(tool) == count or writer.process.poll() is not None)
    assert saved_frames(tool) == count, writer.said()


def stays_at(tool, count):
    time.sleep(4 * SETTLE)
    assert saved_frames(tool) == count


def assert_like_a_plain_run(tool, *words):
    assert not (tool.folder / "run.h5.parts").exists()
    Run(tool.folder / "run.h5").assert_identical(tool.track(*words, output="whole.h5"))


@pytest.mark.parametrize("ranks", [1, 2])
def test_every_kind_of_writer(tool, ranks):
    """The folder starts with no frame, and holds the run and other files too."""
    paths = [tool.folder / f"f{5 * number}.npy" for number in range(7)]
    contents = [npy_bytes(frame) for frame in FRAMES]
    for name in ("slurm-17.out", "notes.txt"):
        tool.save(name, b"no frame")
    with Writer(tool, ".", *OPTIONS, *FOLLOW, "-o", "run.h5", ranks=ranks) as writer:
        wait_until(lambda: "following" in writer.said())
        for number in (0, 1):  # cut off, and closed in between
            paths[number].write_bytes(contents[number][:3000])
            wait_until(lambda n=number: f"waiting: ./{paths[n].name}" in writer.said())
            paths[number].write_bytes(contents[number])
            wait_for_frames(tool, writer, number + 1)

        with open(paths[2], "wb", buffering=0) as file:  # of full size, and held open
            file.write(contents[2][:128].ljust(len(contents[2]), b"\0"))
            stays_at(tool, 2)
            os.pwrite(file.fileno(), contents[2], 0)
        wait_for_frames(tool, writer, 3)

        paths[3].write_bytes(contents[3][:128])  # sized in advance, and closed
        os.truncate(paths[3], len(contents[3]))
        stays_at(tool, 3)
        paths[3].write_bytes(contents[3])
        wait_for_frames(tool, writer, 4)

        temporary = tool.folder / f"{paths[4].name}.tmp"  # overtaken by a later frame
        temporary.write_bytes(contents[4])
        paths[5].write_bytes(contents[5])
        tool.save("energy7.txt", b"no frame")
        stays_at(tool, 4)
        temporary.rename(paths[4])
        wait_for_frames(tool, writer, 6)

        paths[6].write_bytes(npy_bytes(0 * FRAMES[6]))  # nothing shows that this is incomplete
        wait_for_frames(tool, writer, 7)
        paths[6].write_bytes(contents[6])
        wait_until(lambda: "tracking the last file again" in writer.said())
        wait_until(lambda: len(tool.run("export", "run.h5", "links").stdout.split("\n6,")) > 1)

        writer.send(signal.SIGUSR1, [writer.process.pid])
        assert "ignoring ./energy7.txt" in writer.end()
    assert_like_a_plain_run(tool, *paths, *OPTIONS)


def test_a_pattern_that_matches_the_output_and_a_resumption(tool):
    words = ("*.h5", *OPTIONS, *FOLLOW, "--resume", "--every", 2)
    names = save_frames(tool, FRAMES[:3], "f{}.h5")
    with Writer(tool, *words) as writer:
        wait_for_frames(tool, writer, 2)
        assert "another run is writing" in tool.refuse(*track_words(tool, *words))
    for count in (5, 7):
        names += [tool.save(f"f{n}.h5", FRAMES[n]) for n in range(len(names), count)]
        assert "resuming" in tool.run(*track_words(tool, *words, "--idle", 0.05)).stderr
    assert_like_a_plain_run(tool, *names, *OPTIONS, "--every", 2)


def test_one_file_that_grows(tool):
    places = np.random.default_rng(2).normal(0, 0.1, (3, 20, 2)).cumsum(0).tolist()
    with open(tool.folder / "p.csv", "w") as file, Writer(tool, "p.csv", *FOLLOW) as writer:
        file.write("frame,x,y\n")
        for frame, points in enumerate(places):
            file.writelines(
                f"{frame},{i % 5 + x},{i // 5 + y}\n" for i, (x, y) in enumerate(points)
            )
            file.flush()
            wait_for_frames(tool, writer, frame + 1)
        writer.send(signal.SIGINT, [writer.process.pid])
        assert "again" not in writer.end()
    assert_like_a_plain_run(tool, "p.csv")


def test_samples_that_come_after_their_frames(tool):
    words = (*OPTIONS, "--sample", "p=p*.npy")
    with Writer(tool, "f*", *words, *FOLLOW) as writer:
        for number in range(2):
            tool.save(f"f{number}.npy", FRAMES[number])
            wait_until(lambda n=number: writer.said().count("waiting: --sample") > n)
            tool.save(f"p{number}.npy", FRAMES[number + 1])
            wait_for_frames(tool, writer, number + 1)
        writer.send(signal.SIGTERM, [writer.process.pid])
        writer.end()
    assert_like_a_plain_run(tool, "f0.npy", "f1.npy", *words)


def test_a_last_frame_that_stays_cut_off_is_left_out(tool):
    names = save_frames(tool, FRAMES[:3])
    tool.save("f3.npy", npy_bytes(FRAMES[3])[:-9])
    done = tool.run(*track_words(tool, "f*", *OPTIONS, *FOLLOW, "--idle", 0.2))
    assert "the run stops before f3.npy, which is not complete" in done.stderr
    assert_like_a_plain_run(tool, *names, *OPTIONS)


@pytest.mark.parametrize(
    ("late", "wanted"),
    [
        ({"f1.npy": FRAMES[1]}, "f1.npy came after the later f2.npy"),
        ({"f3.npy": FRAMES[3, 1:], "f4.npy": FRAMES[4]}, "f3.npy has shape (39, 48)"),
    ],
)
def test_a_frame_that_cannot_be_taken_ends_the_run(tool, late, wanted):
    for number in (0, 2):
        tool.save(f"f{number}.npy", FRAMES[number])
    with Writer(tool, "f*", *OPTIONS, *FOLLOW) as writer:
        wait_for_frames(tool, writer, 2)
        for name, frame in late.items():
            tool.save(name, frame)
        error = writer.end(status=2).splitlines()[-1]
    assert wanted in error
    assert "frames 0 to 1 are kept" in error


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("f0.npy f1.npy --follow", "put a pattern in quotes"),
        ("f0.npy --idle 1", "need --follow"),
        ("f* --follow --settle 0.01 --connectivity 8", "--connectivity takes"),
        ("gone --follow --idle 0.01 --settle 0.01", "gone has no complete frames"),
        (". --follow --settle 0.01", "./f0.npy and ./g0.npy are not named alike"),
    ],
)
def test_bad_usage(tool, words, wanted):
    names = save_frames(tool, FRAMES[:2]) + save_frames(tool, FRAMES[:1], "g{}.npy")
    assert wanted in tool.refuse(*track_words(tool, *OPTIONS, *words.split()))
    assert sorted(os.listdir(tool.folder)) == names
