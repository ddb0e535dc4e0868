"""`track` gives what the tool gives, from files and from arrays."""

import logging
import os
import signal
import tempfile
import types

import numpy as np
import pytest
import voroflip
from package_support import OnlyDLPack, assert_same_runs, layouts

FOAM = {"threshold": 0, "dim": 2, "periodic": "xy"}


@pytest.fixture
def by_tool(tool, tmp_path, device):
    def track(*words):
        tool("track", *words, "-o", tmp_path / "tool.h5", "--overwrite", "--device", device)
        return voroflip.open(tmp_path / "tool.h5")

    return track


def test_finds_what_was_planted(run, planted):
    for column in ("droplets", "links", "lost", "gained"):
        assert run.frames[column].tolist() == planted[column].tolist()
    assert (run.events["kind"] == "t1").sum() == planted["lost"].sum() > 0


def test_arrays_lists_and_paths_match_the_tool(run, foam, foam_path, by_tool, tmp_path):
    assert_same_runs(run, by_tool(foam_path, "--threshold", 0, "--dim", 2, "--periodic", "xy"))
    for number, frame in enumerate(foam):
        np.save(tmp_path / f"frame{number}.npy", frame)
    files = sorted(tmp_path.glob("frame*"))
    for inputs in (foam_path, list(foam), files, f"{tmp_path}/frame*.npy", OnlyDLPack(foam.copy())):
        assert_same_runs(run, voroflip.track(inputs, **FOAM))
    assert voroflip.track(list(foam), **FOAM).settings["time_from"] == "position"


def test_any_collection_of_paths(run, foam, tmp_path):
    for number, frame in enumerate(foam):
        np.save(tmp_path / f"frame{number}.npy", frame)
    names = [str(path) for path in tmp_path.iterdir()]
    for inputs in (tmp_path.glob("*.npy"), set(names), np.sort(names), np.array(names, object)):
        assert_same_runs(run, voroflip.track(inputs, **FOAM))


def test_any_collection_of_frames(run, foam):
    def simulation():
        field = np.empty_like(foam[0])
        for frame in foam:
            field[...] = frame
            yield field

    for inputs in (
        simulation(),
        dict(enumerate(foam)).values(),
        [OnlyDLPack(frame.copy()) for frame in foam],
        types.SimpleNamespace(__dlpack__=foam.copy().__dlpack__),
    ):
        assert_same_runs(run, voroflip.track(inputs, **FOAM))


def test_a_failure_leaves_no_temporary_file(foam, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(ValueError) as tracking:
        voroflip.track([*foam, foam[0, :9]], **FOAM)
    with pytest.raises(ValueError) as drawing:
        voroflip.render(foam[0], size="huge")
    assert tracking.tb and drawing.tb and not os.listdir(tmp_path)


def test_any_layout(run, foam):
    for array in layouts(foam).values():
        assert_same_runs(run, voroflip.track(array, **FOAM))
    coloured = np.stack([-foam, foam, -foam], axis=-1)
    for array in (coloured, np.asfortranarray(coloured)):
        assert_same_runs(run, voroflip.track(array, channel=1, **FOAM))


def test_options_that_take_arrays(foam, foam_path, by_tool, tmp_path):
    mask = np.ones(foam.shape[1:], bool)
    mask[40:70, 60:100] = False
    stress = np.random.default_rng(1).random(foam.shape)
    times = np.arange(12) ** 2 / 7
    np.save(tmp_path / "mask.npy", mask)
    np.save(tmp_path / "stress.npy", stress)
    np.savetxt(tmp_path / "times.txt", times)
    ours = voroflip.track(
        foam,
        dim=2,
        periodic="",
        walls="y",
        crop=[(10, 200), (None, 150)],
        voxel=(0.5, 0.75),
        mask=mask,
        sample={"stress": stress},
        times=times,
        every=2,
        min_size=np.int32(4),
        neighbours="laguerre",
        below=False,
    )
    words = f"""--dim 2 --periodic none --walls y --crop 10:200,:150 --voxel 0.5,0.75 --every 2
        --mask {tmp_path}/mask.npy --sample {tmp_path}/stress.npy --times {tmp_path}/times.txt
        --min-size 4 --neighbours laguerre"""
    assert_same_runs(ours, by_tool(foam_path, *words.split()))
    assert ours.frames["time"].tolist() == times[::2].tolist()
    assert ours.settings["threshold_auto"] == 1
    assert (ours.spacing, ours.origin) == ((0.5, 0.75), (5, 0))


def test_a_float32_threshold_keeps_its_value():
    field = np.zeros((8, 8), np.float32)
    field[2, 2], field[5, 5] = 0.1, 1
    assert len(voroflip.track(field, threshold=np.float32(0.1), periodic="none").droplets) == 1
    assert len(voroflip.track(field, threshold=0.1, periodic="none").droplets) == 2


@pytest.mark.filterwarnings("ignore:.* of droplets were born")
def test_points_whose_number_changes():
    square = np.array([(8, 10), (12, 10), (10, 7), (10, 13)], float)
    swapped = square + [(-2, 0), (2, 0), (0, 0), (0, 0)]
    frames = [square, swapped, swapped[:3], swapped[:0]]
    run = voroflip.track(frames, box=[(-0.5, 20.5), (-0.5, 20.5)], max_move=2.5)
    assert run.events.frame(1)["kind"].tolist() == ["t1"]
    assert run.frames["droplets"].tolist() == [4, 4, 3, 0]
    with pytest.warns(voroflip.VoroflipWarning, match="integers of shape .* as a field"):
        voroflip.track(square.astype(int), periodic="none")


def test_a_real_emulsion(data):
    path = data / "emulsion/couette.h5"
    run = voroflip.track(path, dim=2, threshold=16, below=True, periodic="x", walls="y")
    expected = np.loadtxt(data / "emulsion/changes.csv", str, delimiter=",", skiprows=1)
    found = np.transpose([run.changes[name].astype(str) for name in ("frame", "change", "a", "b")])
    assert sorted(found.tolist()) == sorted(expected.tolist())


def test_messages_become_warnings_and_log_records(foam, caplog, capfd):
    holed = foam[:2].copy()
    holed[0, 0, 0] = np.nan
    with caplog.at_level(logging.INFO, "voroflip"), pytest.warns(voroflip.VoroflipWarning) as said:
        run = voroflip.track(holed, dim=2, periodic="xy")
    assert "1 NaN value" in str(said[0].message)
    assert said[0].filename == __file__
    assert "Otsu" in caplog.text
    assert run.summary["frames"].startswith("2 in")
    assert capfd.readouterr() == ("", "")


def test_leaves_signals_alone(foam):
    voroflip.track(foam, **FOAM)
    with open("/proc/self/status") as status:
        caught = next(int(line.split()[1], 16) for line in status if line.startswith("SigCgt"))
    assert [caught >> (number - 1) & 1 for number in (signal.SIGTERM, signal.SIGUSR1)] == [0, 0]


def test_output_is_kept_and_resumed(run, foam, tmp_path):
    path = tmp_path / "-run ü.h5"
    voroflip.track(foam[:5], path, **FOAM).close()
    with pytest.raises(ValueError, match="overwrite=True"):
        voroflip.track(foam, path, **FOAM)
    changed = foam.copy()
    changed[1] = foam[2]
    with pytest.raises(ValueError, match="the input has changed"):
        voroflip.track(changed, path, resume=True, **FOAM)
    assert_same_runs(run, voroflip.track(foam, path, resume=True, **FOAM))


def test_a_temporary_run_lasts_as_long_as_its_tables(foam, tmp_path):
    run = voroflip.track(foam, **FOAM)
    path, links = run.path, run.links
    run.save(tmp_path / "kept.h5")
    with pytest.raises(FileExistsError):
        run.save(tmp_path / "kept.h5")
    del run
    assert len(links["a"]) == len(voroflip.open(tmp_path / "kept.h5").links)
    del links
    assert not path.parent.exists()
    assert os.listdir(tmp_path) == ["kept.h5"]


def test_info(foam):
    facts = voroflip.info(foam, dim=2)
    assert "float32" in " ".join(facts.values())
    assert facts["file"] == "<array>"


@pytest.mark.parametrize(
    ("change", "kind", "message"),
    [
        ({"dim": None, "periodic": None}, ValueError, "give dim=2 or dim=3"),
        ({"periodic": None}, ValueError, "give periodic='xy', or periodic='none'"),
        ({"treshold": 1}, TypeError, "did you mean threshold"),
        ({"below": "no"}, TypeError, "below must be True or False"),
        ({"periodic": True}, TypeError, "periodic cannot be True"),
        ({"threshold": np.nan}, ValueError, "`threshold` takes a number, not 'nan'"),
        ({"crop": np.s_[2:9, 3:8]}, TypeError, "crop cannot be"),
        ({"mask": np.ones((3, 3))}, ValueError, r"<mask> has shape \(3, 3\)"),
        ({"times": [0, 1]}, ValueError, "<times> lists 2 numbers"),
        ({"times": [np.nan] * 12}, ValueError, "<times> holds nan"),
        ({"times": []}, ValueError, "<times> lists 0 numbers"),
        ({"times": 3}, ValueError, "<times> has 0 axes"),
        ({"raw": "4x4,uint8"}, ValueError, "an array in memory"),
        ({"dataset": "a\0b"}, ValueError, "null"),
        ({"sample": {"a,b": np.ones(3)}}, ValueError, "a sample is named"),
        ({"sample": np.ones((9, 9))}, TypeError, "or {name: array}"),
        ({"resume": True}, ValueError, "resume needs output"),
    ],
)
def test_bad_options(foam, change, kind, message):
    with pytest.raises(kind, match=message):
        voroflip.track(foam, **{**FOAM, **change})


@pytest.mark.parametrize(
    ("inputs", "kind", "message"),
    [
        (np.zeros((4, 4), complex), TypeError, "complex128"),
        (np.zeros(9), ValueError, "this array has 1"),
        (np.zeros((0, 4)), ValueError, "empty"),
        (np.zeros((0, 2)), ValueError, "0 sites along y"),
        (np.zeros((1,) * 6), ValueError, "6 axes"),
        ([np.zeros((4, 4)), np.zeros((4, 5))], ValueError, r"<frame 1> has shape \(4, 5\)"),
        ([np.zeros((4, 4)), "a.npy"], TypeError, "all paths or all arrays"),
        (iter([np.zeros((4, 4)), None]), TypeError, "not NoneType"),
        (iter([]), ValueError, "empty"),
        (np.broadcast_to(0, (1 << 24, 1 << 24)), ValueError, "too large"),
        ([], ValueError, "empty"),
        (None, TypeError, "not NoneType"),
        ("no such file*.npy", FileNotFoundError, "no such file"),
    ],
)
def test_bad_inputs(inputs, kind, message):
    with pytest.raises(kind, match=message):
        voroflip.track(inputs, **FOAM)
