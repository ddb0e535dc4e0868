"""`report`, in headless Chromium."""

import base64
import io
import json
import os
import re
import resource
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from browser import Browser
from conftest import ROOT
from fields import PLAIN, specks
from PIL import Image
from points_support import dump, table, write

FOAM = ("--dim", 2, "--threshold", 0, "--periodic", "xy")
CANVAS = "document.getElementById('picture').toDataURL()"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


def report(tool, *words, run="run.h5"):
    """The data of the page."""
    tool.run("report", run, *words, "-o", "page.html", "--overwrite")
    page = (tool.folder / "page.html").read_text(errors="replace")
    assert len(page) < 6e6
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def show(tool, browser, *words, **options):
    """The same, with the page open."""
    data = report(tool, *words, **options)
    browser.open(tool.folder / "page.html")
    assert [url for url in browser.requests if not url.startswith("data:")] == [
        (tool.folder / "page.html").as_uri()
    ]
    return data


def foam(tool, size="160x128", frames=6, spacing=16):
    tool.run("synth", "-o", "foam.npy", "--size", size, "--spacing", spacing, "--frames", frames)
    return np.load(tool.folder / "foam.npy")


def image(text):
    return Image.open(io.BytesIO(base64.b64decode(text.split(",")[-1])))


def droplet_sites(slide):
    return np.array(image(slide["image"])) >= 8


def shapes(browser, slide):
    return browser.value(f"shapesOf(data.slides[{slide}])")


def boxes_of(selector):
    return f"[...document.querySelectorAll('{selector}')].map((n) => n.getBoundingClientRect())"


def test_a_sound_run_and_its_slider(tool, browser):
    foam(tool)
    run = tool.track("foam.npy", *FOAM, "--dt", 0.5)
    show(tool, browser)
    assert browser.texts("#findings li") == ["Nothing looks wrong. No track is broken."]
    sums = [run.frames[name].sum() for name in ("lost", "t1", "events", "unmatched")]
    assert browser.texts("#totals dd") == [str(n) for n in (6, run.frames["droplets"][0], *sums)]
    settings = dict(zip(browser.texts("#settings dt"), browser.texts("#settings dd"), strict=True))
    assert (settings["periodic"], settings["dt"]) == ("xy", "0.5")
    assert len(browser.texts("#map rect")) > 60

    pictures = set()
    for frame, row in enumerate(run.rows("frames", "time", "links", "lost", "gained")):
        browser.press("#slider", "ArrowRight" if frame else "Home")
        assert browser.text("#position") == f"frame {frame}, time {row[0]:g}"
        assert f"{row[1]} links, {row[2] + row[3]} change" in browser.text("#frame-counts")
        drawn = shapes(browser, frame)
        assert [len(drawn[name]) for name in ("links", "lost", "gained")] == list(row[1:])
        canvas = browser.value(CANVAS)
        red = (np.array(image(canvas)) == (0xD1, 0x34, 0x1F, 255)).all(axis=2)
        assert red.any() == (row[2] > 0)
        pictures.add(canvas)
    for control in ("#show-links", "#show-cells", "#show-field", "#show-tracks", "#picture"):
        browser.click(control)
        pictures.add(browser.value(CANVAS))
    assert len(pictures) == 11
    assert re.fullmatch(r"track \d+, \d+ sites", browser.text("#pointed"))
    browser.click("#play")
    browser.value("""new Promise((done) => {
      new MutationObserver(done).observe(byId("position"), { childList: true });
    }).then(togglePlay)""")
    assert not browser.text("#position").startswith("frame 5")
    assert not browser.complaints


def test_statistics_are_those_of_the_commands_that_the_page_names(tool):
    foam(tool)
    tool.track("foam.npy", *FOAM)
    data = report(tool, "--frames", "2:")
    for name in ("gamma", "map", "size"):
        printed = tool.run("stats", "run.h5", *data[name]["command"].split()).stdout
        rows = np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1)
        assert np.array(data[name]["rows"]) == pytest.approx(rows, rel=1e-12)
    assert [slide["frame"] for slide in data["slides"]] == [2, 3, 4, 5]


@pytest.mark.parametrize(
    "name", ["<img src=x onerror=alert(1)>", '</script><!--"&amp;@SCRIPT@\u2028']
)
def test_a_hostile_looking_name_is_plain_text(tool, browser, name):
    (tool.folder / "<").mkdir()
    tool.track(tool.save(f"{name}.npy", specks((30, 40))), *PLAIN, output=f"{name}.h5")
    data = show(tool, browser, run=f"{name}.h5")
    assert browser.text("h1") == f"{name}.h5"
    assert f"{name}.npy" in browser.texts("#settings dd")
    assert browser.value("document.title").startswith(name)
    assert len(browser.texts("img, script")) == 2
    assert "image" in data["slides"][0]


def test_the_policy_lets_no_other_script_run(tool, browser):
    tool.track(tool.save("field.npy", specks((30, 40))), *PLAIN)
    show(tool, browser)
    policy = browser.value("document.querySelector('meta[http-equiv]').content")
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy
    browser.value("document.body.append(html('script', {}, 'window.ran = true'))")
    assert browser.value("window.ran") is None


@pytest.mark.parametrize("dim", [2, 3])
def test_a_droplet_has_its_size_shape_and_move(tool, browser, dim):
    z, y, x = np.indices((41, 60, 90)) * np.reshape([1, 2, 1], (3, 1, 1, 1))
    turn = np.radians(30)

    def body(x0, y0, z0):
        along = (x - x0) * np.cos(turn) + (y - y0) * np.sin(turn)
        across = (y - y0) * np.cos(turn) - (x - x0) * np.sin(turn)
        return (along / 24) ** 2 + (across / 12) ** 2 + ((z - z0) / 10) ** 2 < 1

    frames = np.stack([body(40, 60, 20), body(43, 58, 20 if dim == 2 else 26)]).astype(np.uint8)
    name = tool.save("field.npy", frames if dim == 3 else frames[:, 20])
    tool.track(name, "--dim", dim, *PLAIN, "--voxel", "1,2,1" if dim == 3 else "1,2")
    window = show(tool, browser)["window"]
    (droplet,) = shapes(browser, 1)["droplets"]
    *lengths, angle = droplet["ellipse"]
    scale = 1 if dim == 2 else 0.8
    found = np.multiply(lengths, window["step"]) + np.pad(window["low"], (0, 2))
    assert found == pytest.approx([43, 58, 24 * scale, 12 * scale], abs=0.3)
    assert angle == pytest.approx(turn, abs=0.02)
    move = np.multiply([droplet["dx"], droplet["dy"]], window["step"])
    assert move == pytest.approx([3, -2], abs=0.05)


def test_the_field_is_read_as_it_was_tracked(tool):
    frames, mask = foam(tool), np.ones((128, 160), np.uint8)
    mask[40:60, 30:70] = 0
    tool.save("mask.npy", mask)
    names = [tool.save(f"[rho]{5 * step}.npy", frame) for step, frame in enumerate(frames)]
    options = ("--crop", "10:150,8:100", "--every", 2, "--mask", "mask.npy", "--below")
    tool.track(*names[1:], "--threshold", 0.1, "--periodic", "none", *options)
    expected = ((frames < 0.1) & (mask > 0))[1::2, 8:100, 10:150]

    def check(*words):
        slides = report(tool, *words)["slides"]
        assert np.array_equal([droplet_sites(slide) for slide in slides], expected)

    check()
    assert "image" not in report(tool, "--no-field")["slides"][0]
    os.utime(tool.folder / names[3], (0, 0))
    data = report(tool)
    assert "image" not in data["slides"][0]
    assert "name them after the run" in data["fieldNote"]
    check(*names[1:])
    for words, message in [
        (names[1:4], "it has 3 frames, but the run read 5"),
        (names, "frame 0 has the time 0 there, but 5 in the run"),
        ([tool.save("small.npy", frames[:, :50])], "has 50 sites along y"),
    ]:
        assert message in tool.refuse("report", "run.h5", *words, "-o", "other.html")


@pytest.mark.parametrize("options", [("--phase", 3), ("--labels",), ("--sample", "copy=field")])
def test_other_kinds_of_field_are_found(tool, options):
    values = np.random.default_rng(1).integers(0, 5, (2, 20, 30))
    threshold = ("--threshold", 3) if "--sample" in options else ()
    tool.track(
        tool.save("field.h5", values), "--dim", 2, "--periodic", "none", *threshold, *options
    )
    expected = {"--phase": values == 3, "--labels": values > 0, "--sample": values > 3}[options[0]]
    assert np.array_equal([droplet_sites(slide) for slide in report(tool)["slides"]], expected)


def test_a_field_is_found_with_all_that_was_stamped(tool):
    frames = foam(tool)
    names = [tool.save(f"rho{step}.npy", frame) for step, frame in enumerate(frames)]
    for step, frame in enumerate(frames):
        tool.save(f"v{step}.npy", np.stack([frame, -frame], axis=-1))
    lists = ("--times", write(tool, "times.txt", "1\n2\n4\n5\n7\n9\n"))
    lists += ("--shear-offsets", write(tool, "offsets.txt", "0\n" * 6))
    tool.track(*names, *FOAM, *lists, "--sample", "v*.npy", "--every", 2)
    assert np.array_equal([droplet_sites(s) for s in report(tool)["slides"]], frames[::2] > 0)
    os.utime(tool.folder / "offsets.txt", (0, 0))
    assert "image" not in report(tool)["slides"][0]


def test_a_field_and_its_mask_are_found_from_another_folder(tool):
    frames, mask = foam(tool), np.ones((128, 160), np.uint8)
    mask[40:60, 30:70] = 0
    (tool.folder / "sim").mkdir()
    tool.save("sim/mask.npy", mask)
    tool.save("sim/rho.npy", frames)
    words = tool.command("track", "rho.npy", *FOAM, "--mask", "mask.npy", "-o", "run.h5")
    subprocess.run(words, cwd=tool.folder / "sim", check=True, capture_output=True)
    slides = report(tool, run="sim/run.h5")["slides"]
    assert np.array_equal([droplet_sites(slide) for slide in slides], (frames > 0) & (mask > 0))
    (tool.folder / "sim/mask.npy").unlink()
    assert "mask is not found" in report(tool, "sim/rho.npy", run="sim/run.h5")["fieldNote"]


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--sigma", 0.4, "--types", 1, "--by-mass", "--precision", "double"),
        ("--kernel", "linear", "--crop", "2:20,:"),
        ("--periodic", "x", "--crop", ":,3:90"),
    ],
)
def test_particles_are_spread_over_the_same_grid(tool, options):
    places = np.random.default_rng(1).random((400, 2)) * [10, 50]
    rows = [(i + 1, 1 + i % 2, 1 + i % 3, *at, 0) for i, at in enumerate(places)]
    box = ("pp pp pp", "0 10", "0 50", "-1 1")
    name = write(tool, "gas.dump", dump(rows, "id type mass x y z", box=box))
    grid = ("--dim", 2, "--grid", 0.41, "--threshold", 1.3, "--save-labels", "labels.h5")
    tool.track(name, *grid, *options)
    with h5py.File(tool.folder / "labels.h5") as file:
        expected = file["labels"][0] > 0
    assert 0.05 < expected.mean() < 0.5
    assert np.array_equal(droplet_sites(report(tool)["slides"][0]), expected)


def test_atoms_are_spread_again(tool, data):
    tool.track(data / "pdb/1BK2.pdb", "--resolution", 1, "--smoothness", 2, "--no-water")
    assert droplet_sites(report(tool)["slides"][0]).any()


def with_frame(frames, number, frame):
    frames[number] = frame
    return frames


@pytest.mark.parametrize(
    ("spoil", "options", "finding", "frame"),
    [
        (np.negative, FOAM, "percolates in 6 frames. It joins", 0),
        (np.negative, ("--threshold", 0, "--periodic", "none"), "One droplet fills", None),
        (lambda frames: frames - 100, FOAM, "There are no droplets", None),
        (lambda frames: with_frame(frames, 3, -1), FOAM, "No droplets in 1 frame", 3),
        (lambda frames: with_frame(frames, np.s_[4:, :64], -1), FOAM, "jumps by", 4),
        (lambda frames: np.where(specks(frames.shape, 1, 0.03), 1, frames), FOAM, "specks.", None),
        (lambda frames: with_frame(frames, (2, 5, 5), np.nan), FOAM, "holds 1 NaN", 2),
        (lambda frames: specks(frames.shape, 1, 0.01), FOAM, "stay unmatched", None),
    ],
)
def test_what_looks_wrong_is_pointed_out(tool, browser, spoil, options, finding, frame):
    tool.track(tool.save("spoilt.npy", spoil(foam(tool))), "--dim", 2, *options)
    show(tool, browser)
    findings = browser.texts("#findings li")
    (place,) = [i for i, text in enumerate(findings) if finding in text]
    assert not browser.texts("#findings .fine")
    if frame is not None:
        browser.click(f"#findings li:nth-child({place + 1}) button")
        assert browser.text("#position").startswith(f"frame {frame},")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (("--labels",), "give the background the label 0. If droplets touch, give each its own"),
        (("--phase", 1), "give another --phase. If droplets touch, give --separate"),
        (("--threshold", 0, "--separate", 1), "tighten the threshold or raise --separate"),
    ],
)
def test_advice_suits_the_options_of_the_run(tool, browser, options, advice):
    tool.track(tool.save("full.npy", np.ones((40, 50), np.uint8)), "--periodic", "none", *options)
    show(tool, browser)
    assert advice in browser.text("#findings .fault")


def test_axes_far_from_the_origin_have_distinct_labels(tool, browser):
    points = 1e10 + np.random.default_rng(1).random((2, 30, 2))
    tool.track(tool.save("points.npy", points), "--dt", 1700000001)
    show(tool, browser)
    assert browser.text("#position") == "frame 1, time 1700000001"
    labels = browser.texts("#map text[y]")
    assert "10000000000.5" in labels
    lefts = browser.value(f"{boxes_of('#map > svg, #map text[y]')}.map((box) => box.left)")
    assert min(lefts) == lefts[0]


def test_charts_of_a_single_frame_of_equal_droplets(tool, browser):
    field = np.tile(np.pad(np.ones((40, 40), np.uint8), 4), (2, 3))
    tool.track(tool.save("field.npy", field), "--phase", 1, "--periodic", "none")
    show(tool, browser)
    bars = browser.value(f"{boxes_of('#distribution rect')}.filter((box) => box.height).length")
    widths = browser.value(f"{boxes_of('#distribution rect')}.map((box) => box.width)")
    assert bars == 1
    assert min(widths) > 1
    chart, page = browser.value(f"{boxes_of('#viewer, #distribution')}.map((b) => b.width)")[::-1]
    assert chart < 0.6 * page


def test_a_long_channel_keeps_its_sites_and_grows_when_zoomed(tool, browser):
    field = np.kron(specks((8, 750), 1, 0.03), np.ones((4, 4), np.uint8))
    tool.track(tool.save("field.npy", field), *PLAIN)
    assert np.array_equal(droplet_sites(show(tool, browser)["slides"][0]), field > 0)
    width, height = browser.value("sight.size")
    browser.click("#picture")
    assert browser.value("sight.size") == pytest.approx([width, 3 * height], abs=3)


def test_another_field_of_the_same_shape_is_pointed_out(tool, browser):
    other = tool.save("other.npy", -foam(tool))
    tool.track("foam.npy", *FOAM)
    show(tool, browser, other)
    assert "lie on background" in browser.text("#findings li")


def test_a_long_run_keeps_its_worst_frame_and_says_what_is_left_out(tool, browser):
    frames = np.stack([specks((12, 16), 1, 0.06)] * 3000)
    frames[1777] = 0
    run = tool.track(tool.save("field.npy", frames), "--dim", 2, *PLAIN)
    data = show(tool, browser)
    assert {0, 1777, 2999} <= {slide["frame"] for slide in data["slides"]}
    assert f"holds {len(data['slides'])} of the 3\u202f000 frames" in browser.text("#left-out")
    assert "Means of 8 frames" in browser.text("#droplet-chart")
    droplets = run.frames["droplets"].reshape(-1, 8)
    assert data["counts"]["droplets"]["means"] == droplets.mean(1).tolist()
    assert data["counts"]["droplets"]["lows"] == droplets.min(1).tolist()


@pytest.mark.parametrize("dim", [2, 3])
def test_a_large_frame_is_shown_through_a_window(tool, browser, dim):
    cloud = np.random.default_rng(1).random((20_000, dim)) * [1, 1, 0.1][:dim]
    tool.track(tool.save("points.npy", np.stack([cloud, cloud + 1e-5])))
    window = show(tool, browser)["window"]
    assert "Only a window is drawn" in browser.text("#left-out")
    assert ("This is the section z" in browser.text("#left-out")) == (dim == 3)
    inside = ((cloud[:, :2] >= window["low"]) & (cloud[:, :2] <= window["high"])).all(1)
    if dim == 3:
        inside &= abs(cloud[:, 2] - window["plane"]) <= window["depth"]
    shown = {int(droplet["track"]) for droplet in shapes(browser, 0)["droplets"]}
    assert 1100 < inside.sum() <= len(shown) < 1800
    assert set(np.flatnonzero(inside)) <= shown


@pytest.mark.parametrize("points", [[(1, 2)], [(0, 0), (1, 0), (3, 0)], [(1, 1, 1), (1, 1, 1)]])
def test_hardly_any_points(tool, browser, points):
    tool.track(table(tool, points, points))
    show(tool, browser)
    assert len(shapes(browser, 1)["droplets"]) == len(points)


def test_a_run_of_format_1(tool, browser):
    shutil.copy(ROOT / "tests/cli/format1.h5", tool.folder / "run.h5")
    show(tool, browser)
    assert browser.text("#frame-counts").endswith("2 changes, 1 event")


def test_real_inputs(tool, browser, data):
    options = ("--dim", 2, "--threshold", 16, "--below", "--periodic", "x", "--walls", "y")
    tool.track(data / "emulsion/couette.h5", *options)
    slides = show(tool, browser)["slides"]
    assert browser.texts("#totals dd") == ["20", "496", "291", "291", "292", "0"]
    assert browser.text("#findings .fine")
    with h5py.File(data / "emulsion/couette.h5") as file:
        assert np.array_equal(droplet_sites(slides[7]), file["density"][7] < 16)


def test_refusals_leave_nothing_and_keep_what_was_there(tool):
    tool.track(table(tool, [(0, 0), (1, 2)]))
    write(tool, "old.html", "precious")
    before = set(tool.folder.iterdir())
    old = ("-o", "old.html", "--overwrite")
    for words, message in [
        ((), "--output is required"),
        (("-o", "old.html"), "give --overwrite"),
        (("-o", "run.h5", "--overwrite"), "ending .html"),
        (("points.csv", *old), "the run is of points"),
        (("--frames", "1:", *old), "holds frames 0 to 0"),
    ]:
        assert message in tool.refuse("report", "run.h5", *words)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    full = tool.refuse("report", "run.h5", *old, status=1, preexec_fn=limit_files)
    assert "cannot write old.html: File too large" in full
    assert set(tool.folder.iterdir()) == before
    assert (tool.folder / "old.html").read_text() == "precious"
