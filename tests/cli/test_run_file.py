"""The run file and its parts, and how `export` and `info` show them."""

import fcntl
import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT, TABLES, Run
from fields import PLAIN, blobs, facts, specks

LEADING_COLUMNS = {
    "frames": "frame,time,droplets,links,lost,gained,unmatched,percolating",
    "droplets": "frame,index,track,x,y,size,cut",
    "links": "frame,a,b,sx,sy",
    "changes": "frame,event,change,a,b,sx,sy",
    "events": "frame,event,kind,x,y",
    "lineage": "frame,event,parent,child",
}


def track_blobs(tool, **options):
    frames = np.stack([blobs((90, 110), 1) + 0.2 * t * blobs((90, 110), 2) for t in range(4)])
    words = ("--dim", 2, "--threshold", 0.9, "--periodic", "xy", "--min-size", 2)
    return tool.track(tool.save("field.npy", frames), *words, **options)


def exported(tool, *words, **options):
    header, *lines = tool.run("export", "run.h5", *words, **options).stdout.splitlines()
    rows = [[cell if cell[0].isalpha() else float(cell) for cell in n.split(",")] for n in lines]
    return header, [tuple(row) for row in rows]


def test_export_gives_every_value_exactly(tool):
    run = track_blobs(tool)
    for table in TABLES:
        header, rows = exported(tool, table)
        assert header.startswith(LEADING_COLUMNS[table] + ",") or header == LEADING_COLUMNS[table]
        assert header.split(",") == list(run.tables[table])
        assert rows or table == "lineage"
        assert rows == run.rows(table, *header.split(","))
        for frame in (0, 2, 3):
            chosen = [row for row in rows if row[0] == frame]
            assert exported(tool, table, "--frame", frame) == (header, chosen)
    assert exported(tool, "events", ranks=2) == exported(tool, "events")


def test_any_number_reads_back_exactly(tool):
    track_blobs(tool)
    rng = np.random.default_rng(4)
    powers = 2.0 ** np.arange(-1074, 1024)
    reals = np.concatenate(
        [
            rng.integers(0, 2**64, 20000, np.uint64).view(np.float64),
            rng.standard_normal(100000) * 10.0 ** rng.integers(-7, 17, 100000),
            *(powers, np.nextafter(powers, 0), 10.0 ** np.arange(-320, 309)),
            [0.1, 2.3, -0.0, 0.0, 5e-324, np.inf, -np.inf],
        ]
    )
    reals = reals[~np.isnan(reals)]
    ids = rng.integers(-(2**63), 2**63, len(reals))
    with h5py.File(tool.folder / "run.h5", "r+") as file:
        del file["links"]
        group = file.create_group("links", track_order=True)
        group["frame"], group["x"], group["id"] = np.zeros(len(reals), "i4"), reals, ids
    rows = [line.split(",") for line in tool.run("export", "run.h5", "links").stdout.split()[1:]]
    assert np.array([float(row[1]) for row in rows]).tobytes() == reals.tobytes()
    assert [int(row[2]) for row in rows] == ids.tolist()
    assert [row[1] for row in rows[-7:-3]] == ["0.1", "2.3", "-0", "0"]
    small = [(float(row[1]), row[1]) for row in rows[:120000] if abs(float(row[1])) < 1e-5]
    assert all(len(text) == len(repr(value)) for value, text in small)


def test_a_run_describes_itself(tool):
    run = track_blobs(tool)
    assert (run.attributes["format"], run.attributes["format_version"]) == (b"voroflip run", 2)
    assert run.settings["size"].tolist() == [110, 90]
    assert (run.settings["threshold"], run.settings["min_size"]) == (0.9, 2)
    assert run.droplets["volume"].sum() == pytest.approx(4 * 110 * 90)
    for table in ("droplets", "links", "events"):
        assert np.bincount(run.tables[table]["frame"]).tolist() == run.frames[table].tolist()

    (tool.folder / "field.npy").unlink()
    shown = facts(tool.run("info", "run.h5").stdout)
    assert (shown["periodic"], shown["threshold"], shown["size"]) == ("xy", "0.9", "110, 90")
    assert shown["links"].startswith(f"{len(run.links['a'])} rows of frame,a,b")


def test_a_run_of_format_1_opens_whole(tool):
    """Version 0.1.0 made the file from four points in a walled box, in one T1, and then three."""
    shutil.copy(ROOT / "tests/cli/format1.h5", tool.folder / "run.h5")
    with h5py.File(tool.folder / "run.h5") as file:
        assert file.attrs["format_version"] == 1
        for table in set(TABLES) - {"lineage"}:
            header, rows = exported(tool, table)
            assert header.split(",") == list(file[table])
            assert len(rows) == len(file[table]["frame"]) > 0
    assert exported(tool, "events", "--frame", 1)[1][0][:5] == (1, 0, "t1", 10, 10)
    assert exported(tool, "lineage", "--frame", 1) == (LEADING_COLUMNS["lineage"], [])
    shown = facts(tool.run("info", "run.h5").stdout)
    assert (shown["format_version"], shown["lineage"][:6]) == ("1", "0 rows")


def test_a_mask_leaves_the_fluid_of_each_layer(tool):
    fluid = specks((30, 40), 2, 0.8)
    words = (tool.save("f.npy", specks((30, 40))), *PLAIN, "--mask", tool.save("m.npy", fluid))
    with h5py.File(tool.track(*words, ranks=2).path) as file:
        assert file["fluid/x"][()].tolist() == fluid.sum(0).tolist()
        assert file["fluid/y"][()].tolist() == fluid.sum(1).tolist()


def test_equal_runs_give_equal_files(tool):
    words = (tool.save("field.npy", specks((3, 30, 40))), "--dim", 2, *PLAIN)
    first, second = tool.track(*words, output="a.h5"), tool.track(*words, output="b.h5")
    assert first.path.read_bytes() == second.path.read_bytes()


def test_info_shows_how_an_input_would_be_read(tool):
    name = tool.save("field.h5", 10 * (blobs((100, 120)) > 0.5)[None].repeat(3, 0).astype("u2"))
    assert "--dim 2" in facts(tool.run("info", name).stdout)["read as"]
    shown = facts(tool.run("info", name, "--dim", 2).stdout)
    assert shown["read as"] == "3 frames of 120 x 100 sites, in 2D"
    assert shown["threshold"].startswith("5 ")
    assert (shown["dataset"], shown["type"], shown["looks periodic"]) == ("field", "uint16", "xy")


@pytest.mark.parametrize("ranks", [1, 2])
def test_many_small_frames(tool, ranks):
    count = 2500
    frames = np.tile(specks((1, 12, 12), fraction=0.05), (count, 1, 1))
    run = tool.track(tool.save("field.npy", frames), "--dim", 2, *PLAIN, ranks=ranks)
    each = run.frames["droplets"][0]
    assert run.frames["time"].tolist() == list(range(count))
    assert run.droplets["frame"].tolist() == np.repeat(np.arange(count), each).tolist()
    assert run.droplets["track"].tolist() == list(range(each)) * count


# Large frames fill a part each; small ones are still in memory when the failure comes.
@pytest.mark.parametrize(("side", "ranks"), [(1200, 1), (40, 1), (40, 3)])
def test_finished_frames_outlive_a_failure(tool, side, ranks):
    frames = specks((3, side, side))
    with h5py.File(tool.folder / "field.h5", "w") as file:
        field = file.create_dataset("rho", data=frames, chunks=(1, side, side), compression=1)
        field.id.write_direct_chunk((2, 0, 0), b"not deflated")
    words = ("field.h5", "--dim", 2, *PLAIN)
    message = tool.refuse("track", *words, "-o", "run.h5", ranks=ranks)
    assert "frame 2: field.h5: a compressed chunk is damaged" in message
    assert "frames 0 to 1 are kept in run.h5.parts" in message
    assert not (tool.folder / "run.h5").exists()

    parts = [Run(path) for path in sorted((tool.folder / "run.h5.parts").iterdir())]
    assert "unfinished run" in tool.refuse("track", *words, "-o", "run.h5")
    whole = tool.track(tool.save("sound.npy", frames[:2]), *words[1:])
    for table in TABLES:
        for column, values in whole.tables[table].items():
            kept = np.concatenate([part.tables[table][column] for part in parts])
            assert kept.tobytes() == values.tobytes()
    assert not (tool.folder / "run.h5.parts").exists()


def test_two_writers_cannot_share_an_output(tool):
    name = tool.save("field.npy", specks((9, 9)))
    (tool.folder / "run.h5.parts").mkdir()
    with open(tool.folder / "run.h5.parts/lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run" in tool.refuse("track", name, "-o", "run.h5", "--overwrite")
