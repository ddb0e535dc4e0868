"""What `render` takes for a droplet in fields that are awkward to scale or to smooth."""

import numpy as np
import pytest
from rendering import ball, render, still
from scipy import ndimage

FACE_ON = "--dim 3 --azimuth 0 --elevation 0 --angle 0 --size 120x120"


def draw(tool, field, words):
    tool.save("field.npy", field)
    return still(tool, f"--input field.npy {words}").astype(int)


def pieces(picture, darker_than=200):
    return ndimage.label(picture[..., 0] < darker_than)[1]


@pytest.mark.parametrize("wild", [1e30, -1e4])
@pytest.mark.parametrize("words", ["--dim 3", "--dim 3 --threshold 0.4", "--dim 2 --frame 12"])
def test_a_hot_pixel_changes_little(tool, wild, words):
    values = np.tile(ball((8, 10, 12)), (1, 2, 2))
    clean = draw(tool, values, f"{words} --size 60x60")
    values[12, 1, 1] = wild
    assert (clean < 200).mean() > 0.02
    assert (np.abs(draw(tool, values, f"{words} --size 60x60") - clean) > 12).mean() < 0.02


def test_a_small_droplet_is_no_hot_pixel(tool):
    values = np.random.default_rng(1).normal(0, 0.01, (48, 48, 48))
    values[20:24, 20:24, 20:24] = 1
    assert (draw(tool, values, FACE_ON)[..., 0] < 255).mean() == pytest.approx(0.005, abs=0.003)


def test_values_that_fill_a_wall_leave_the_surface_alone(tool):
    values, words = ball((8, 10, 12)), "--dim 3 --threshold 0.4 --size 60x60"
    clean = draw(tool, values, words)
    values[:2] = -1e6
    assert np.abs(draw(tool, values, words) - clean).mean() < 0.2


@pytest.mark.parametrize(
    ("outside", "inside", "words"),
    [
        (0, 1, ""),
        (0, 1, "--threshold 0"),
        (0, 255, "--threshold 1"),
        (0, 255, "--threshold 250"),
        (1, 0, "--threshold 1 --below"),
        (7, 3, "--phase 3"),
    ],
)
def test_a_mask_keeps_its_films_and_threads(tool, outside, inside, words):
    films, threads = np.full((2, 23, 23, 23), outside, np.uint8)
    films[:] = inside
    films[11] = films[..., 11] = outside
    threads[:, 11, 3::8] = inside
    words += f" {FACE_ON} --shading none --surface-colour black --antialias 1"
    assert pieces(draw(tool, films, words)) == 4
    if "250" not in words:  # where threads are narrower than a pixel
        assert pieces(draw(tool, threads, words)) == 3


@pytest.mark.parametrize("dim", [2, 3])
def test_labelled_droplets_that_touch_are_apart(tool, dim):
    z, x = np.mgrid[:24, :24]
    labels = (1 + (z > 7) + 2 * (x > 13)).astype(np.int32)
    labels = labels if dim == 2 else np.repeat(labels[:, None], 9, axis=1)
    look = "--size 96" if dim == 2 else f"{FACE_ON} --shading none --surface-colour black"
    assert pieces(draw(tool, labels, f"--labels {look}"), 128 if dim == 2 else 200) == 4


def test_levels_are_the_same_on_any_ranks(tool):
    values = np.random.default_rng(4).normal(0, 1, (37, 41, 43))
    values[30, 2, 2] = 1e9
    tool.save("field.npy", values)
    for ranks in (1, 3):
        render(tool, f"--input field.npy --dim 3 --size 40x40 -o {ranks}.png", ranks=ranks)
    assert (tool.folder / "1.png").read_bytes() == (tool.folder / "3.png").read_bytes()
