"""The plots show the run's own numbers, in the input's units."""

import numpy as np
import pytest
import voroflip
from matplotlib.figure import Figure
from voroflip import plot


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.subplots()
    figure.savefig("/dev/null", format="png", dpi=30)


def labelled(ax, label):
    return next(artist for artist in ax.collections if artist.get_label() == label)


def test_a_swap_across_a_seam_is_drawn_on_both_sides(ax):
    frames = [[(20 - a, 10), (a, 10), (0.5, 7), (0.5, 13), (10, 10)] for a in (2, 4)]
    run = voroflip.track(np.array(frames, float), box=[(0, 20)] * 2, periodic="x")
    plot.frame(run, ax=ax)
    lost, gained = (np.array(labelled(ax, name).get_segments()) for name in ("lost", "gained"))
    assert [[16, 10], [24, 10]] in lost.tolist()
    assert [[-4, 10], [4, 10]] in lost.tolist()
    assert gained.tolist() == [[[0.5, 7], [0.5, 13]]]
    assert (ax.get_xlim(), ax.get_ylim()) == ((0, 20), (0, 20))


def test_the_field_lies_under_its_droplets(ax, foam):
    run = voroflip.track(foam[:2], threshold=0, dim=2, periodic="xy", voxel=(2, 3))
    plot.frame(run, 0, foam[0], ax=ax)
    assert list(ax.images[0].get_extent()) == [-1, 511, -1.5, 574.5]
    x, y = np.round(ax.collections[-1].get_offsets() / (2, 3)).astype(int).T
    assert len(x) >= len(run.droplets.frame(0))
    assert (foam[0][y % 192, x % 256] > 0).all()
    with pytest.raises(ValueError, match="the field has shape"):
        plot.frame(run, 0, foam, ax=ax)


def test_an_empty_frame(ax):
    with pytest.warns(voroflip.VoroflipWarning, match="no droplets"):
        run = voroflip.track(np.zeros((8, 8)), threshold=1)
    assert len(plot.frame(run, ax=ax).collections[-1].get_offsets()) == 0


def test_events(run, ax):
    places = labelled(plot.events(run, "t1", ax=ax), "t1").get_offsets()
    assert np.array_equal(places, np.transpose([run.events["x"], run.events["y"]]))
    with pytest.raises(ValueError, match="plane takes"):
        plot.events(run, plane="xz")


def test_event_map(run, ax):
    mesh = plot.event_map(run, bins=(4, 3), ax=ax).collections[0]
    expected = run.stats("map", bins=(4, 3))["gamma"]
    assert mesh.get_array().ravel().tolist() == pytest.approx(expected)


def test_an_event_map_in_3d_is_a_mean(ax):
    frames = np.random.default_rng(3).normal(0, 0.01, (3, 200, 3)).cumsum(axis=0)
    frames += np.random.default_rng(4).random((200, 3))
    run = voroflip.track(frames, box=[(0, 1)] * 3, periodic="xyz")
    mesh = plot.event_map(run, "xz", bins=2, ax=ax).collections[0]
    expected = run.stats("map", bins=(2, 1, 2))["gamma"]
    assert mesh.get_array().ravel().tolist() == pytest.approx(expected)


@pytest.mark.parametrize(("what", "column"), [("gamma", "gamma_bulk"), ("velocity", "vx")])
def test_profiles(run, ax, what, column):
    table = run.stats(what, bins=4, axis="x")
    line = plot.profile(run, column, bins=4, axis="x", ax=ax).lines[0]
    assert np.array_equal(line.get_data(), [table["x"], table[column]])
    assert len(ax.collections) == 1, "the band of errors"


def test_rate(run, ax):
    line = plot.rate(run, time_unit="$s^$", ax=ax).lines[0]
    assert np.array_equal(line.get_ydata(), run.frames["lost"][1:])
