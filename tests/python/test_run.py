"""Runs, against h5py, the tool's statistics and SciPy."""

import ast
import csv
import pickle
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import voroflip
from package_support import TABLES, assert_same_runs
from voroflip import _core


def test_columns_are_those_that_h5py_reads(run):
    with h5py.File(run.path) as file:
        for name in TABLES:
            table = getattr(run, name)
            assert list(table) == list(file[name])
            for column, stored in file[name].items():
                words = {
                    code: word for word, code in (h5py.check_enum_dtype(stored.dtype) or {}).items()
                }
                assert table[column].tolist() == [words.get(v, v) for v in stored[()].tolist()]
    assert run.settings["size"] == (256, 192)
    assert run.settings["periodic"] == "xy"


def test_frames_are_slices_of_the_table(run):
    for name in TABLES:
        table = getattr(run, name)
        for frame in (0, 5, np.int64(11), -1):
            chosen = table["frame"] == frame % 12
            for column in table:
                assert np.array_equal(table.frame(frame)[column], table[column][chosen])
    assert len(run.links.frame(2).frame(3)["a"]) == len(run.links.frame(3).frame(2)["a"]) == 0
    with pytest.raises(IndexError, match="no frame 12"):
        run.links.frame(12)
    with pytest.raises(TypeError, match="whole number"):
        run.links.frame(1.5)
    with pytest.raises(KeyError, match="no column 'z'"):
        run.droplets["z"]
    with pytest.raises(ValueError, match="read-only"):
        run.droplets["x"][0] = 1


def test_pandas(run):
    events = run.events.to_pandas()
    assert list(events) == list(run.events)
    assert events["kind"].value_counts()["t1"] == run.frames["t1"].sum()
    events.loc[0, "x"] = -1
    assert run.events["x"][0] >= 0
    assert len(run.lineage.to_pandas()) == 0


def test_graph(run):
    graph, droplets = run.graph(4), run.droplets.frame(4)
    assert (graph != graph.T).nnz == 0
    assert np.array_equal(graph.sum(axis=1), droplets["neighbours"])
    assert run.graph(4, "area").sum() == pytest.approx(2 * run.links.frame(4)["area"].sum())
    lone = voroflip.track(np.array([[1.0, 1.0]]), box=[(0, 8), (0, 6)], periodic="xy")
    assert lone.graph(0).toarray().tolist() == [[4]]


def test_cells_have_the_droplets_volumes(run):
    cells = run.cells(3)
    areas = [
        np.sum(c[:, 0] * np.roll(c[:, 1], -1) - c[:, 1] * np.roll(c[:, 0], -1)) / 2
        for c in cells.outlines()
    ]
    assert areas == pytest.approx(run.droplets.frame(3)["volume"][cells.droplet])
    cube = voroflip.track(np.array([[1.0, 1, 1]]), box=[(0, 2)] * 3).cells(0)
    assert (len(cube.vertices), len(cube.beyond), len(cube.corners)) == (8, 6, 24)


@pytest.mark.parametrize(
    ("what", "options", "words"),
    [
        ("rate", {"kind": ["t1", "half"], "frames": slice(2, None)}, "--kind t1,half --frames 2:"),
        (
            "gamma",
            {"axis": "x", "bins": 5, "range": (0, 100.5)},
            "--axis x --bins 5 --range 0:100.5",
        ),
        ("map", {"bins": (4, 3), "length_unit": "um"}, "--bins 4,3 --length-unit um"),
        ("displacement", {"frames": range(9)}, "--frames :9"),
        ("msd", {"lag": 3}, "--lag 3"),
        ("swaps", {}, ""),
        ("lifetimes", {"frames": (0, 2)}, "--frames 0:2"),
    ],
)
def test_statistics_are_the_tools(run, tool, what, options, words):
    header, *rows = csv.reader(tool("stats", run.path, what, *words.split()).splitlines())
    table = run.stats(what, **options)
    assert header == [f"{name} [{unit}]" if unit else name for name, unit in table.units.items()]
    for place, name in enumerate(table):
        printed = np.array([row[place] for row in rows], table[name].dtype)
        np.testing.assert_array_equal(table[name], printed)


def test_bad_statistics(run):
    with pytest.raises(ValueError, match="no statistic '--help'"):
        run.stats("--help")
    with pytest.raises(ValueError, match="rate has no use for `bins`"):
        run.stats("rate", bins=3)


def test_a_run_of_version_0_1():
    run = voroflip.open(Path(__file__).parents[1] / "cli/format1.h5")
    assert len(run.droplets) == run.frames["droplets"].sum() > 0
    assert len(run.lineage.frame(0)) == 0


def test_pickling(run, tmp_path):
    run.save(tmp_path / "run.h5")
    assert_same_runs(run, pickle.loads(pickle.dumps(voroflip.open(tmp_path / "run.h5"))))
    assert np.array_equal(pickle.loads(pickle.dumps(run.events))["kind"], run.events["kind"])
    assert pickle.loads(pickle.dumps(run.settings))["threshold"] == 0


def test_a_temporary_run_travels_in_its_pickle(run, foam):
    with voroflip.track(foam, threshold=0, dim=2, periodic="xy") as first:
        pickled = pickle.dumps(first)
    with pickle.loads(pickled) as second:
        assert_same_runs(run, second)
        assert second.summary == first.summary
    assert not first.path.parent.exists() and not second.path.parent.exists()


def test_a_replaced_file_does_not_mix_with_the_open_one(run, foam, tmp_path):
    run.save(tmp_path / "run.h5")
    old = voroflip.open(tmp_path / "run.h5")
    new = voroflip.track(foam[:2], old.path, overwrite=True, threshold=0, dim=2, periodic="xy")
    assert len(new.frames) == 2
    assert_same_runs(run, old)
    with pytest.raises(ValueError, match="replaced"):
        old.export(tmp_path / "run.vtkhdf")


def test_closed_missing_and_damaged(run, tmp_path, foam_path, capfd):
    path = shutil.copy(run.path, tmp_path)
    with voroflip.open(path) as closed:
        kept = closed.droplets["x"]
    assert np.array_equal(kept, run.droplets["x"])
    for use in (lambda: closed.links["a"], lambda: closed.stats("rate"), lambda: closed.cells(0)):
        with pytest.raises(ValueError, match="closed"):
            use()
    with pytest.raises(FileNotFoundError):
        voroflip.open(tmp_path / "absent.h5")
    Path(path).write_bytes(run.path.read_bytes()[:5000])
    for bad in (path, foam_path):
        with pytest.raises(ValueError, match=Path(bad).name):
            voroflip.open(bad)
    assert capfd.readouterr() == ("", "")


def test_export(run, tool, tmp_path):
    run.export(tmp_path / "ours.vtkhdf", ["droplets", "links"], frames=(1, 4))
    tool("export", run.path, "droplets,links", "--frames", "1:4", "-o", tmp_path / "tool.vtkhdf")
    assert (tmp_path / "ours.vtkhdf").read_bytes() == (tmp_path / "tool.vtkhdf").read_bytes()


def test_the_stubs_describe_the_extension():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stubs = ast.parse(Path(voroflip.__file__).with_name("_core.pyi").read_text()).body
    classes = [node for node in stubs if isinstance(node, ast.ClassDef)]
    for node in classes:
        assert public(item.name for item in node.body) == public(vars(getattr(_core, node.name)))
    functions = {node.name for node in stubs if isinstance(node, ast.FunctionDef)}
    constants = {node.target.id for node in stubs if isinstance(node, ast.AnnAssign)}
    assert functions | constants | {node.name for node in classes} == public(vars(_core))
