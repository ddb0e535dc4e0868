"""`export` to VTKHDF, as VTK's own reader sees it."""

import resource
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from conftest import ROOT
from fields import PLAIN, blobs, specks
from points_support import table, write
from vtk_reading import read_steps

BLOCKS = ["droplets", "links", "changes", "events", "cells", "box"]


def export(tool, *words, order=None):
    tool.run("export", "run.h5", *words, "-o", "run.vtkhdf", "--overwrite")
    return read_steps(tool.folder / "run.vtkhdf", order)


def frame_rows(file, name, frame):
    chosen = file[name]["frame"][()] == frame
    return {column: values[()][chosen] for column, values in file[name].items()}


def places(file, rows):
    dim = file.attrs["dim"]
    at = np.column_stack([rows[axis] for axis in "xyz"[:dim]])
    return np.pad(file.attrs["origin"] + at * file.attrs["spacing"], ((0, 0), (0, 3 - dim)))


def periods(file, frame):
    dim, frames = file.attrs["dim"], frame_rows(file, "frames", frame)
    lengths = file["settings"].attrs.get("size")
    if lengths is None:
        lengths = [frames[f"{axis}_high"][0] - frames[f"{axis}_low"][0] for axis in "xyz"[:dim]]
    cell = np.diag(lengths).astype(float)
    for name, at in {"xy": (1, 0), "xz": (2, 0), "yz": (2, 1)}.items():
        if name in frames:
            cell[at] = frames[name][0]
    return np.pad(cell * file.attrs["spacing"], ((0, 0), (0, 3 - dim)))


def check_step(file, frame, step):
    droplets = frame_rows(file, "droplets", frame)
    at = places(file, droplets)
    for name in BLOCKS[:-1]:
        rows, block = frame_rows(file, "droplets" if name == "cells" else name, frame), step[name]
        if name == "cells" and file.attrs["dim"] == 3:  # a row for each face
            owners = block.arrays.get("index", np.zeros(0, int))
            assert np.unique(owners).tolist() == rows["index"].tolist()
            rows = {column: values[owners] for column, values in rows.items()}
        assert len(block.cells) == len(rows.pop("frame")), (name, frame)
        for column, values in rows.items() if block.cells else ():  # VTK 9.4 drops empty arrays
            assert block.arrays[column].tolist() == values.tolist(), (name, column, frame)
        if name in ("droplets", "events"):
            assert np.array_equal(block.points, places(file, rows))
            assert [cell.tolist() for cell in block.cells] == [
                [i] for i in range(len(block.points))
            ]
        elif name != "cells" and block.cells:
            shifts = np.column_stack([rows[f"s{axis}"] for axis in "xyz"[: file.attrs["dim"]]])
            ends = block.points[np.array(block.cells)]
            assert np.array_equal(ends[:, 0], at[rows["a"]])
            assert ends[:, 1] == pytest.approx(at[rows["b"]] + shifts @ periods(file, frame))
    assert set(step["box"].arrays["frame"]) == {frame}


def check_all(tool, order=None):
    times, steps = export(tool, order=order)
    with h5py.File(tool.folder / "run.h5") as file:
        assert times == file["frames/time"][()].tolist()
        for frame, step in enumerate(steps):
            assert list(step) == BLOCKS
            check_step(file, frame, step)
    return steps


@pytest.mark.parametrize("size", ["160x128", "64x48x48"])
def test_a_foam_with_events(tool, size):
    tool.run("synth", "-o", "foam.h5", "--size", size, "--spacing", 8, "--frames", 6)
    axes = "xyz"[: size.count("x") + 1]
    run = tool.track("foam.h5", "--threshold", 0, "--periodic", axes, "--dt", 0.25, "--voxel", 2)
    assert len(run.events["frame"]) > 0
    droplets = check_all(tool)[0]["droplets"].arrays
    radius = droplets["glyph radius"] / 2
    balls = np.pi * radius**2 if axes == "xy" else 4 / 3 * np.pi * radius**3
    assert balls == pytest.approx(droplets["size"])


@pytest.mark.parametrize("shape", [(24, 30), (8, 10, 12)])
@pytest.mark.parametrize("empty", [(0, 3, 4), (2, 6), range(7)])
def test_empty_frames_in_any_order(tool, shape, empty):
    frames = [specks(shape, frame, 0.03) * (frame not in empty) for frame in range(7)]
    tool.track(tool.save("field.npy", np.stack(frames)), "--dim", len(shape), *PLAIN)
    check_all(tool)
    check_all(tool, order=[5, 0, 6, 3, 1, 4, 2, 5])


def test_a_sheared_field_with_unequal_spacing(tool):
    name = tool.save("field.npy", np.stack([np.roll(blobs((60, 80)), i, 1) for i in range(4)]))
    shear = ("--shear-offset", 31.5, "--shear-rate", 0.1, "--voxel", "0.5,2")
    run = tool.track(name, "--dim", 2, "--periodic", "xy", "--threshold", 1, *shear)
    assert run.links["sy"].any()
    check_all(tool)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("periodic", [False, True])
def test_points(tool, dim, periodic):
    random = np.random.default_rng(dim)
    frames = random.uniform(0, 9, (40, dim)) + random.normal(0, 0.03, (4, 40, dim))
    box = ("--box", ",".join(["0:9"] * dim), "--periodic", "xyz"[:dim]) if periodic else ()
    assert len(tool.track(table(tool, *frames), *box).changes["a"]) > 0
    check_all(tool)


def test_frames_of_more_than_one_chunk_and_piece(tool):
    tool.save("points.npy", np.random.default_rng(1).random((2, 20_000, 2)))
    tool.track("points.npy", "--box", "0:1,0:1", "--periodic", "x")
    for step in check_all(tool):
        cells = step["cells"]
        corners = [cells.points[cell] - cells.points[cell[0]] for cell in cells.cells[::97]]
        areas = [np.cross(ways[:-1], ways[1:])[:, 2].sum() / 2 for ways in corners]
        assert areas == pytest.approx(cells.arrays["volume"][::97])


def test_a_run_of_format_1(tool):
    shutil.copy(ROOT / "tests/cli/format1.h5", tool.folder / "run.h5")
    assert len(check_all(tool)[1]["events"].cells) == 1


def test_real_inputs(tool, data):
    options = ("--dim", 2, "--threshold", 16, "--below", "--periodic", "x", "--walls", "y")
    tool.track(data / "emulsion/couette.h5", *options)
    steps = check_all(tool)
    assert sum(len(step["links"].cells) for step in steps) == 28501
    assert sum(len(step["events"].cells) for step in steps) == 292


@pytest.fixture
def run(tool):
    frames = np.stack([specks((24, 30), frame, 0.03) for frame in range(7)])
    return tool.track(tool.save("field.npy", frames), "--dim", 2, *PLAIN)


def test_chosen_blocks_and_frames(tool, run):
    times, steps = export(tool, "droplets", "--frames", "1:6", "--every", 2)
    assert times == [1, 3, 5]
    assert [len(step[None].points) for step in steps] == run.frames["droplets"][1:6:2].tolist()
    (step,) = export(tool, "Cells , links ", "--frame", 4)[1]
    assert list(step) == ["links", "cells"]
    assert len(step["links"].cells) == run.frames["links"][4]


@pytest.mark.usefixtures("run")
def test_an_unfinished_run(tool):
    whole = export(tool)[1]
    (tool.folder / "run.h5.parts").mkdir()
    (tool.folder / "run.h5").rename(tool.folder / "run.h5.parts/00000000.h5")
    assert "unfinished" in tool.run("report", "run.h5", "-o", "page.html").stderr
    for step, before in zip(export(tool)[1], whole, strict=True):
        assert np.array_equal(step["cells"].points, before["cells"].points)


def test_times_that_do_not_rise_give_way_to_frame_numbers(tool, run):
    with h5py.File(run.path, "r+") as file:
        file["frames/time"][3] = 2
    assert "do not rise" in tool.run("export", "run.h5", "-o", "run.vtkhdf").stderr
    assert read_steps(tool.folder / "run.vtkhdf")[0] == list(range(7))


def test_the_default_holds_nothing_that_older_readers_fail_on(tool):
    frames = np.stack([specks((8, 10, 12), frame, 0.03) for frame in range(3)])
    tool.track(tool.save("field.npy", frames), "--dim", 3, *PLAIN, "--dt", 2)
    assert not tool.run("export", "run.h5", "-o", "run.vtkhdf").stderr
    with h5py.File(tool.folder / "run.vtkhdf") as file:
        root = file["VTKHDF"]
        assert root.attrs["Version"].tolist() == [2, 1]
        for name in set(root) - {"Assembly"}:  # to VTK 9.4 each is a block
            assert root[name].attrs["Type"] == b"PolyData"
            assert root[name]["Steps/Values"][()].tolist() == [0, 2, 4]
        assert root["Steps"].attrs["NSteps"] == 3  # where VTK 9.6.2 looks
        assert root["Steps/Values"][()].tolist() == [0, 2, 4]


def test_polyhedra_come_on_request(tool):
    frames = np.stack([specks((8, 10, 12), frame, 0.03) * (frame != 1) for frame in range(3)])
    run = tool.track(tool.save("field.npy", frames), "--dim", 3, *PLAIN)
    assert "VTK 9.6" in tool.run("export", "run.h5", "polyhedra", "-o", "run.vtkhdf").stderr
    steps = [step[None] for step in read_steps(tool.folder / "run.vtkhdf")[1]]
    assert [len(step.faces) for step in steps] == run.frames["droplets"].tolist()
    assert [size for step in steps for size in step.arrays["size"]] == list(run.droplets["size"])


def test_the_normals_of_a_surface_are_active(tool):
    name = tool.save("field.npy", specks((8, 10, 12), 1, 0.03))
    tool.run("surface", name, "--dim", 3, *PLAIN, "-o", "s.vtkhdf")
    assert read_steps(tool.folder / "s.vtkhdf")[1][0][None].has_normals


@pytest.mark.usefixtures("run")
def test_refusals_leave_nothing_and_keep_what_was_there(tool):
    write(tool, "old.vtkhdf", "precious")
    (tool.folder / "link.vtkhdf").symlink_to("run.h5")
    before = set(tool.folder.iterdir())
    old = ("-o", "old.vtkhdf", "--overwrite")
    for words, message in [
        (("-o", "old.vtkhdf"), "give --overwrite"),
        (("-o", "link.vtkhdf", "--overwrite"), "also an input"),
        (("events", "-o", "events.csv"), "> events.csv"),
        (("frames", *old), "no block 'frames'"),
        (("polyhedra", *old), "2D"),
        (("--frames", "7:", *old), "holds frames 0 to 6"),
        (("--frame", 1, "--every", 2, *old), "not both"),
        (("links", "--every", 2), "needs -o"),
        ((), "usage"),
    ]:
        assert message in tool.refuse("export", "run.h5", *words)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    full = tool.refuse("export", "run.h5", *old, status=1, preexec_fn=limit_files)
    assert "cannot write old.vtkhdf" in full
    for column, value in [("links/b", 10**6), ("droplets/x", np.nan)]:
        with h5py.File(tool.folder / "run.h5", "r+") as file:
            file[column][-1] = value
        assert "damaged at frame 6" in tool.refuse("export", "run.h5", *old)
    assert set(tool.folder.iterdir()) == before
    assert (tool.folder / "old.vtkhdf").read_text() == "precious"


def test_an_interrupt_leaves_nothing(tool):
    cloud = np.random.default_rng(1).random((2000, 3))
    tool.track(tool.save("points.npy", np.stack([cloud] * 30)))
    before = set(tool.folder.iterdir())
    command = tool.command("export", "run.h5", "-o", "run.vtkhdf")
    with subprocess.Popen(command, cwd=tool.folder, stderr=subprocess.PIPE, text=True) as process:
        while not any(tool.folder.glob("*.tmp")) and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    if process.returncode in (0, -signal.SIGINT) and (tool.folder / "run.vtkhdf").exists():
        pytest.skip("the export ended before the signal came")
    assert "stopped by SIGINT" in said
    assert set(tool.folder.iterdir()) == before
