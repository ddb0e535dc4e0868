"""Scene files as people type them, and what the render command refuses."""

import os
import resource
import shutil
import textwrap

import numpy as np
import pytest
from rendering import SCENE, ball, pictures

LOOK = "[look]\ncolours = 0: #0072b2, 1: orange\nopacity = 0.1: 0, 1: 0.5\n"
RAMP = ", ".join(f"{0.1 + 0.9 * k / 50:.6f}: {0.01 * k:.6f}" for k in range(51))
CLEAN = SCENE + LOOK
VARIANTS = {
    "indented": textwrap.indent(CLEAN, "      "),
    "keys indented": CLEAN.replace("\n", "\n\t").replace("\t[", "["),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "pasted": CLEAN.replace(" = ", "\xa0=\xa0"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "comments": "# a scene\n; " + "long " * 99 + "\n" + CLEAN.replace("\n", "  # why\n\n"),
    "semicolons": CLEAN.replace("\n", " ; why\n"),
    "case": CLEAN.replace("[data]", "[ Data ]").replace("size = 81x", "SIZE = 81 X "),
    "colons": CLEAN.replace(" = ", ": ").replace("colours", "Colors"),
    "quotes": CLEAN.replace("foam.npy", '"foam.npy"').replace("out/%04d.png", "'out/%04d.png'"),
    "continued": CLEAN.replace(", 1", ",  # next\n    1").replace("opacity = ", "opacity =\n  "),
    "long line": CLEAN.replace("0.1: 0, 1: 0.5", RAMP),
    "idle keys": CLEAN.replace("dim = 3", "dim = 3\nrun =\nbelow = No") + "shading = FULL\n",
    "pattern": CLEAN.replace("foam.npy", "f*.npy"),
}


@pytest.fixture
def scene(tool):
    tool.save("foam.npy", ball((8, 10, 12)))
    return lambda text: ("render", tool.save("scene.ini", text.encode()), "--device", tool.device)


def test_scenes_as_people_type_them(tool, scene):
    tool.run(*scene(CLEAN), "--movie", "none")
    clean = pictures(tool.folder / "out")["0003.png"].astype(int)
    for name, text in VARIANTS.items():
        shutil.rmtree(tool.folder / "out")
        tool.run(*scene(text), "--movie", "none")
        assert np.abs(pictures(tool.folder / "out")["0003.png"] - clean).max() <= 1, name


def test_paths_start_at_the_scene_and_options_win(tool):
    folder = tool.folder / "50%d [a]"
    folder.mkdir()
    np.save(folder / "foam.npy", ball((8, 10, 12)))
    (folder / "scene.ini").write_text(SCENE.replace("foam.npy", "f*.npy"))
    tool.run("render", "50%d [a]/scene.ini", "--frames", 2)
    assert list(pictures(folder / "out")) == ["0000.png", "0001.png"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("frames", "farmes", "line 6: unknown key 'farmes'"),
        ("[output]", "[outptu]", "line 5: 'path' is in the unknown section [outptu]"),
        ("dim = 3", "fps = 3", "line 3: the key 'fps' belongs in [output]"),
        ("[data]\n", "", "line 1: the key 'input' belongs in [data]"),
        ("size = 81x45", "frames = 9", "line 7: the key 'frames' is on line 6 too"),
        ("dim = 3", "dim 3\nwhat = 1", "line 3: this is neither"),
        ("dim = 3", "below = maybe", "line 3: below takes yes or no"),
        ("dim = 3", "", "--dim"),
        ("= 4", "= 0", "line 6: frames takes a whole number"),
        ("81x45", "99999x5", "line 7: size takes"),
        ("81x45", "0x45", "line 7: size takes"),
        ("dim = 3", "labels = yes\nthreshold = 3", "--labels or --threshold, not both"),
        ("dim = 3", "phase = 1\nbelow = yes", "--phase or --below, not both"),
        ("foam.npy", "none.npy", "line 2: input: no file matches none.npy"),
        ("%04d", "one", "line 5: path needs a number"),
        ("0.1: 0, 1", "0,1: 0, 1", "line 10: opacity takes"),
        ("0.1: 0, 1", "2: 0,\n 1", "line 10: opacity takes"),
        ("orange", "#12345", "line 9: colours takes"),
        ("dim = 3", "dim = 3\nframe = 1", "line 4: frame takes 0 to 0"),
        ("[look]", "[look]\nshow = links", "line 9: show names links, which need a run"),
        ("[look]", "[camera]\nzoom = 0: 1,\n  5: 2\nzoo = 1\n[look]", "line 11: unknown key 'zoo'"),
    ],
)
def test_mistakes_are_named_with_their_line(tool, scene, old, new, words):
    assert words in tool.refuse(*scene(CLEAN.replace(old, new)))
    assert not (tool.folder / "out").exists()


def test_points_are_said_to_need_a_grid(tool):
    tool.save("points.csv", b"x,y\n1,2\n3,5\n4,1\n")
    assert "--grid H" in tool.refuse("render", "--input", "points.csv", "-o", "a.png", ranks=2)


def test_a_threshold_that_misses_the_field_is_pointed_out(tool, scene):
    assert "outside the field's range" in tool.run(*scene(SCENE), "--threshold", 5).stderr


def test_other_files_are_no_scenes(tool, scene):
    assert "give --input" in tool.refuse("render", "foam.npy")
    assert "UTF-8" in tool.refuse("render", tool.save("wide.ini", SCENE.encode("utf-16")))
    assert "cannot read none.ini" in tool.refuse("render", "none.ini", ranks=2)


@pytest.mark.parametrize(
    "name", ["%s.png", "%d%n.png", "%d_%d.png", "%999d.png", "%d/a.png", "%d.jpg"]
)
def test_a_path_is_no_format(tool, scene, name):
    assert "at most one number" in tool.refuse(*scene(SCENE), "-o", name)


def test_names_reach_no_shell_and_no_pattern(tool, scene):
    stem = "-a:b 'q' $(touch x);100%"
    tool.run(*scene(SCENE), "--path", stem + "%s_%02d.png")
    made = {path.name for path in tool.folder.iterdir()} - {"foam.npy", "scene.ini"}
    movie = {stem + "s.mp4"} if shutil.which("ffmpeg") else set()
    assert made == {f"{stem}s_{number:02d}.png" for number in range(4)} | movie


@pytest.mark.parametrize("name", ["0003.png", "movie.mp4"])
def test_nothing_is_overwritten_unasked(tool, scene, name):
    old = tool.folder / "out" / name
    old.parent.mkdir()
    old.write_text("precious")
    assert f"out/{name} exists" in tool.refuse(*scene(SCENE), ranks=2)
    assert [path.read_text() for path in old.parent.iterdir()] == ["precious"]
    tool.run(*scene(SCENE + "overwrite = yes\n"))
    assert len(pictures(old.parent)) == 4


def test_an_input_is_never_overwritten(tool, scene):
    tool.run(*scene(SCENE), "--frames", 1, "-o", "a.png")
    words = ("--input", "a.png", "--channel", "r", "-o", "a.png", "--overwrite")
    assert "also an input" in tool.refuse("render", *words)


def test_a_grid_too_large_is_refused_with_its_size(tool, scene):
    message = tool.refuse(*scene(SCENE), "--memory-limit", "16K")
    assert "20 x 20 x 20 sites needs 0.0" in message
    with open(tool.folder / "huge.raw", "wb") as file:
        file.truncate(2000 * 2000 * 400)
    words = ("--input", "huge.raw", "--raw", "2000x2000x400,uint8,x-fastest", "-o", "a.png")
    assert "needs 3235" in tool.refuse("render", *words, "--device", "cpu", "--memory-limit", "1G")


def test_a_run_must_fit_its_field(tool):
    tool.run("synth", "-o", "foam.h5", "--size", "64x64", "--spacing", 16, "--frames", 3)
    tool.track("foam.h5", "--periodic", "xy")
    words = ("render", "-o", "a.png", "--input")
    assert "give it as 'run'" in tool.refuse(*words, "run.h5")
    assert "only 1 frames" in tool.refuse(
        *words, tool.save("one.npy", np.eye(64)), "--run", "run.h5"
    )


def test_a_full_disk_leaves_no_broken_picture(tool, scene):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20))

    tool.save("noise.npy", np.random.default_rng(3).random((1900, 1900), np.float32))
    words = "--input noise.npy --size 1900 --colours viridis --sampling trilinear --antialias 1"
    words += " --frames 2 -o out/%d.png"
    assert "cannot write out/0.png" in tool.refuse(
        "render", *words.split(), status=1, preexec_fn=limit
    )
    assert not list((tool.folder / "out").iterdir())


def test_a_frame_that_one_rank_cannot_read_stops_all(tool):
    for frame in range(6):
        np.savez_compressed(tool.folder / f"{frame}.npz", ball((5 + frame, 10, 10)))
    damaged = bytearray((tool.folder / "3.npz").read_bytes())
    damaged[-1500:-1400] = bytes(100)
    tool.save("3.npz", bytes(damaged))
    words = ("--input", "?.npz", "--dim", "3", "--size", "20", "-o", "out/%d.png")
    assert "3.npz" in tool.refuse("render", *words, ranks=3)
    left = {path.name for path in (tool.folder / "out").iterdir()}
    assert left <= {f"{frame}.png" for frame in (0, 1, 2, 4, 5)}


def test_the_pictures_outlive_a_missing_or_failing_ffmpeg(tool, scene, monkeypatch):
    programs = tool.folder / "bin"
    programs.mkdir()
    for folder in os.get_exec_path():
        for name in ("orted", "prted", "ssh"):  # which MPI may look for
            if (found := shutil.which(name, path=folder)) and not (programs / name).exists():
                (programs / name).symlink_to(found)
    failing = shutil.which("false")
    monkeypatch.setenv("PATH", str(programs))
    assert "no ffmpeg" in tool.run(*scene(SCENE)).stderr
    (programs / "ffmpeg").symlink_to(failing)
    assert "pictures are saved" in tool.refuse(*scene(SCENE), "--overwrite", status=1)
    assert sorted(path.suffix for path in (tool.folder / "out").iterdir()) == [".png"] * 4
