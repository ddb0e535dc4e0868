"""The pictures and movies of the render command."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from rendering import SCENE, ball, pictures, render, still

LOST, GAINED, SWAP = (213, 94, 0), (0, 114, 178), (240, 228, 66)


def test_seven_lines_make_a_movie(tool):
    tool.save("foam.npy", ball((8, 10, 12)))
    tool.save("scene.ini", SCENE.encode())
    done = tool.run("render", "scene.ini", "--device", tool.device)
    frames = pictures(tool.folder / "out")
    assert list(frames) == [f"{number:04d}.png" for number in range(4)]
    for frame in frames.values():
        assert frame.shape == (45, 81, 3)
        assert (frame[0] == 255).all()
        assert (frame[..., 2].astype(int) - frame[..., 0] > 30).sum() > 20
    assert len({frame.tobytes() for frame in frames.values()}) == 4
    assert not list(tool.folder.glob("out/*.tmp"))
    if not shutil.which("ffmpeg"):
        assert "no ffmpeg" in done.stderr
        pytest.skip("there is no ffmpeg to make the movie")
    words = "ffmpeg -v error -i out/movie.mp4 -f rawvideo -pix_fmt rgb24 -s 81x45 -"
    played = subprocess.check_output(words.split(), cwd=tool.folder)
    played = np.frombuffer(played, np.uint8).reshape(4, 45, 81, 3).astype(int)
    for number, frame in enumerate(frames.values()):
        assert np.abs(played - frame).mean(axis=(1, 2, 3)).argmin() == number


@pytest.mark.parametrize("size", ["128x96", "64x64x64"])
def test_ranks_and_threads_give_the_same_files(tool, size):
    tool.run("synth", "-o", "foam.h5", "--size", size, "--spacing", 16, "--frames", 3)
    tool.track("foam.h5", "--periodic", "xyz"[: size.count("x") + 1])
    files = []
    for ranks, threads in ((1, 1), (1, 3), (3, 1), (7, 1)):
        words = f"--input foam.h5 --run run.h5 --frames 5 --size 96x64 --threads {threads}"
        render(tool, words + f" -o {ranks}-{threads}/%d.png", ranks=ranks)
        files.append(
            [path.read_bytes() for path in sorted(tool.folder.glob(f"{ranks}-{threads}/*"))]
        )
    assert len(files[0]) == 5
    assert len(set(files[0])) >= 3
    assert all(other == files[0] for other in files)


def test_a_slab_lets_through_what_it_should(tool):
    tool.save("slab.npy", np.full((30, 7, 30), 2.0))
    words = "--dim 3 --colours black --opacity 0.1 --azimuth 0 --elevation 0 --angle 0 --size 9x9"
    expected = 255 * (1.055 * (0.9**7) ** (1 / 2.4) - 0.055)
    assert still(tool, "--input slab.npy " + words)[4, 4] == pytest.approx([expected] * 3, abs=0.6)


def test_the_file_holds_the_field_pixel_for_pixel(tool):
    values = np.random.default_rng(1).integers(0, 256, (23, 37), np.uint8)
    tool.save("noise.npy", values)
    words = "--colours greys --range 0:255 --size 37x23 --sampling trilinear --antialias 1"
    assert (still(tool, "--input noise.npy " + words) == values[::-1, :, None]).all()
    with Image.open(tool.folder / "still.png") as image:
        image.verify()


def swap_of_neighbours(tool):
    """Four discs, of which the left and right part, and the upper and lower meet."""
    y, x = np.mgrid[:60, :60]
    frames = []
    for across in (9, 9, 19):
        centres = [(30 - across, 30), (30 + across, 30), (30, 15), (30, 45)]
        frames.append(sum(np.hypot(x - a, y - b) < 4 for a, b in centres) == 0)
    tool.save("discs.npy", np.pad(np.array(frames, np.float32), ((0, 0), (0, 0), (5, 0))))
    words = "--dim 2 --periodic none --threshold 0.5 --below --crop 5:65,0:60 --voxel 3 --every 2"
    tool.track("discs.npy", *words.split())


def test_a_flat_run_marks_its_swap_on_the_field_that_it_read(tool):
    swap_of_neighbours(tool)
    render(tool, "--input discs.npy --run run.h5 --size 600 -o %d.png")
    before, after = pictures(tool.folder).values()

    def at(picture, x, y):
        return tuple(picture[595 - 10 * y, 10 * x + 5])

    assert after.shape == (600, 600, 3)
    assert at(after, 30, 30) == SWAP
    assert {at(after, 30, y) for y in (*range(16, 25), *range(36, 45))} == {GAINED}
    dashes = [at(after, x, 30) for x in range(12, 25)]
    assert LOST in dashes
    assert (255, 255, 255) in dashes
    assert not any((before == colour).all(axis=2).any() for colour in (LOST, GAINED, SWAP))
    assert at(after, 10, 32) == at(before, 20, 32) == (230, 213, 176)
    assert at(before, 8, 30) == (255, 255, 255)

    links = still(tool, "--run run.h5 --frame 0 --size 600 --show links")
    cells = still(tool, "--run run.h5 --frame 0 --size 600 --show cells")
    assert at(links, 28, 30) != at(links, 30, 32) == (255, 255, 255)
    assert at(cells, 30, 32) != at(cells, 28, 30) == (255, 255, 255)


def test_droplets_hide_events_unless_they_are_glass(tool):
    tool.run("synth", "-o", "foam.h5", "--size", "96x96x96", "--spacing", 16, "--frames", 2)
    assert len(tool.track("foam.h5", "--periodic", "xyz").events["x"]) > 0

    def yellow(words):
        words += " --run run.h5 --show events --shading none --size 200x200"
        picture = still(tool, words).astype(int)
        return (picture[..., 0] - picture[..., 2] > 90).sum()

    alone, in_glass = yellow(""), yellow("--input foam.h5")
    assert alone > 0
    assert in_glass > 0
    assert yellow("--input foam.h5 --surface 1 --threshold -2 --surface-colour blue") == 0


def test_key_frames_are_met_and_time_advances(tool):
    tool.save("foam.npy", np.array([ball((6 + 3 * k, 10, 12)) for k in range(3)]))
    common = "--input foam.npy --size 40x30 --threshold 0.5 --range 0:1"
    keys = "--azimuth 0:10,2:80,4:100 --zoom 0:1,4:4 --frame 0:2,4:0"
    render(tool, f"{common} {keys} --frames 5 -o keys/%d.png")
    render(tool, f"{common} --frames 6 --azimuth 0 --orbit 180 -o orbit/%d.png")
    keyed, orbit = (list(pictures(tool.folder / name).values()) for name in ("keys", "orbit"))
    assert (keyed[0] == still(tool, f"{common} --azimuth 10 --frame 2")).all()
    assert (keyed[2] == still(tool, f"{common} --azimuth 80 --zoom 2 --frame 1")).all()
    assert (keyed[4] == still(tool, f"{common} --azimuth 100 --zoom 4 --frame 0")).all()
    assert (orbit[3] == still(tool, f"{common} --azimuth 90 --frame 1")).all()


def test_defaults_suit_any_scale_and_polarity(tool):
    values = ball((8, 10, 12))
    inputs = {
        "plain": (values, ""),
        "tiny": (1e-20 * values, ""),
        "raised": (1e9 + values.astype(float), ""),
        "sunk": (-values, "--below"),
        "holed": (np.where(values < 0.01, np.nan, values), ""),
    }
    drawn = []
    for name, (field, words) in inputs.items():
        tool.save(f"{name}.npy", field)
        drawn.append(still(tool, f"--input {name}.npy --dim 3 --size 60x60 {words}").astype(int))
    assert (drawn[0] < 255).mean() > 0.02
    assert all(np.abs(picture - drawn[0]).mean() < 1.5 for picture in drawn)


@pytest.mark.parametrize("value", [0, -3, 5, np.nan])
def test_a_uniform_field_is_empty_or_full(tool, value):
    tool.save("level.npy", np.full((4, 5, 6), value, float))
    assert (still(tool, "--input level.npy --dim 3 --size 9x9")[4, 4, 0] < 255) == (value > 0)


def test_particles_are_drawn_as_they_were_tracked(tool):
    cloud = np.random.default_rng(2).normal(0, 1, (2000, 2)) + np.repeat([[8, 8], [22, 9]], 1000, 0)
    np.savetxt(tool.folder / "cloud.csv", cloud, delimiter=",", header="x,y", comments="")
    reading = "--grid 0.5 --box 0:30,0:20 --periodic none --sigma 1"
    tool.track("cloud.csv", *reading.split())
    inherited = still(tool, "--input cloud.csv --run run.h5 --show none --colours blues --size 90")
    assert (inherited == still(tool, f"--input cloud.csv {reading} --size 90")).all()
    assert inherited[36, 24, 0] < 100 < inherited[36, 45, 0]


def test_a_protein_needs_no_options(tool, data):
    picture = still(tool, f"--input {data}/pdb/1BK2.pdb --size 80x80")
    assert 0.08 < (picture < 255).any(axis=2).mean() < 0.6


@pytest.mark.parametrize("case", ["render", "render-fog"])
def test_bench_times_each_kernel(tool, case):
    words = f"bench {case} --json --size 48x48x48 --spacing 12 --frames 1 --device {tool.device}"
    report = json.loads(tool.run(*words.split()).stdout)
    assert report["frame_ms"] > 0
    assert all(report["stages"][stage] > 0 for stage in ("store", "bricks", "cast", "refine"))
