"""The columns of --sample, against SciPy's means."""

import h5py
import numpy as np
import pytest
from fields import PLAIN, specks
from scipy import ndimage
from writers import Vti, ludwig

FRAMES = np.stack([specks((20, 30), seed, 0.2) for seed in range(3)])
STRESS = np.random.default_rng(5).normal(size=FRAMES.shape)
VELOCITY = np.random.default_rng(6).normal(size=(*FRAMES.shape, 2)).astype(np.float32)
OPTIONS = (*PLAIN, "--dim", 2)


def assert_means(run, name, values, frames=FRAMES):
    means = []
    for flags, field in zip(frames, values, strict=True):
        labels, count = ndimage.label(flags, np.ones((3, 3)))
        means += list(ndimage.mean(field.astype(float), labels, np.arange(1, count + 1)))
    np.testing.assert_allclose(run.droplets[name], means, rtol=0, atol=1e-12)


@pytest.fixture
def series(tool):
    with h5py.File(tool.folder / "f.h5", "w") as file:
        file["rho"], file["stress/xy"] = FRAMES, STRESS
        file["u"], file["w"] = VELOCITY, np.moveaxis(VELOCITY, -1, 1)
        file["small"], file["short"], file["size"] = STRESS[:, 1:], STRESS[:2], STRESS
        file["2 T/°C"] = STRESS
    return "f.h5", "--dataset", "rho", *OPTIONS


def test_arrays_of_the_same_file(tool, series):
    words = (*series, "--sample", "stress/xy,u", "--sample", "w, up=w:y", "--sample", "2 T/°C")
    run = tool.track(*words)
    assert run.settings["sample_columns"] == b"stress_xy,u_x,u_y,w_x,w_y,up,T_C"
    assert_means(run, "stress_xy", STRESS)
    for name, component in ("u_x", 0), ("u_y", 1), ("w_x", 0), ("w_y", 1), ("up", 1):
        assert_means(run, name, VELOCITY[..., component])
    tool.track(*words, ranks=3).assert_identical(run)


def test_other_files_take_the_crop_and_every(tool, series):
    for frame, step in enumerate((5, 10, 100)):
        tool.save(f"vel_{step}.npy", np.moveaxis(VELOCITY[frame], -1, 0))
    samples = f"vel_*.npy,{tool.save('p.npy', STRESS)},q=f.h5:u:1"
    run = tool.track(*series, "--sample", samples, "--every", 2, "--crop", "3:25,2:")
    part = np.s_[::2, 2:, 3:25]
    for name, values in ("vel_x", VELOCITY[..., 0]), ("p", STRESS), ("q", VELOCITY[..., 1]):
        assert_means(run, name, values[part], FRAMES[part])


def test_vectors_that_the_files_mark(tool):
    name = tool.save("a.vti", Vti().image({"rho": FRAMES[:1], "u": VELOCITY[:1]}))
    assert_means(tool.track(name, *PLAIN, "--sample", "u"), "u_y", VELOCITY[:1, ..., 1], FRAMES[:1])
    for stub, values in ("phi", FRAMES[..., None]), ("vel", VELOCITY):
        steps = {100 * at: frame[None].astype(float) for at, frame in enumerate(values)}
        for name, content in ludwig(steps, (1, 2, 1), stub=stub).items():
            tool.save(name, content if isinstance(content, bytes) else content.encode())
    run = tool.track(*tool.folder.glob("phi-*"), *OPTIONS, "--sample", "vel-*")
    assert_means(run, "vel_y", VELOCITY[..., 1])


@pytest.mark.parametrize(
    ("sample", "wanted"),
    [
        ("strain", "there is no field 'strain'; the file holds"),
        ("gone*.h5:u", "no file matches gone*.h5"),
        ("small", "has shape (3, 19, 30)"),
        ("short", "it has 2 frames, but the input has 3"),
        ("w:z", "the array has 2 components"),
        ("u,u:x", "there is a column u_x already"),
        ("size", "size"),
        ("frame=u:0", "frame"),
        ("+a=u", "a column's name is a letter"),
        ("u,", "name an array of the input, or other files"),
        (",".join(f"a{n}=u" for n in range(9)), "at most 16 columns"),
    ],
)
def test_bad_samples(tool, series, sample, wanted):
    assert wanted in tool.refuse("track", *series, "--sample", sample, "-o", "run.h5")


def test_a_sampled_file_is_never_overwritten(tool, series):
    words = ("--sample", "p*.h5", "-o", tool.save("p1.h5", STRESS), "--overwrite")
    assert "is also an input" in tool.refuse("track", *series, *words)
