"""NPZ, raw binary, Ludwig's output, channels of bare arrays, and HDF5 with one dataset a frame."""

import h5py
import numpy as np
import pytest
from fields import PLAIN, droplets_of, scipy_droplets, specks
from reading import (
    assert_matches_row,
    assert_reads,
    expected_rows,
    noise,
    read,
    refusal,
    run_reader,
    write,
)
from writers import ludwig, old_ludwig, saved

VECTORS = noise((6, 7, 9, 3)).round(9)  # which text holds exactly
PHI = VECTORS[..., :1]
SERIES = noise((3, 7, 9), "i2")


def test_numpy_files_from_other_programs(tool, data):
    rows = expected_rows(data / "npy")
    assert len(rows) == 10
    for row in rows:
        options = ("--dataset", row["array"]) if row["array"] else ()
        assert_matches_row(tool, data / "npy" / row["file"], row, *options)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(tool, save):
    swapped = np.asfortranarray(SERIES, ">i2")
    file = saved(save, c=SERIES, step=3, fortran=swapped, words=np.array([["a"]]), u=VECTORS)
    assert_reads(tool, file, SERIES, "--dataset", "c")
    assert_reads(tool, file, SERIES, "--dataset", "fortran")
    assert_reads(tool, file, VECTORS[..., 2], "--dataset", "u", "--channel", 2)
    assert "with --dataset: c, fortran, u" in refusal(tool, file)
    assert "'<U1' cannot be read" in refusal(tool, file, "--dataset", "words")
    flipped = bytearray(saved(save, VECTORS))
    flipped[1500] ^= 1
    assert "damaged" in refusal(tool, bytes(flipped))


def test_an_npz_too_large_to_be_held_is_streamed(tool):
    values = np.zeros((4100, 4096), "i4")
    values[::9, 7] = np.arange(456)
    np.savez_compressed(tool.folder / "large.npz", values)
    assert run_reader(tool, "large.npz").stdout.split(b"\n", 1)[1] == values.tobytes()


@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize(
    "layout",
    [
        {"maxshape": (None, 3, 150, 128)},
        {"maxshape": (9, 3, None, 128)},
        {"maxshape": (9, 3, 150, 128)},
        {"userblock_size": 512},
    ],
)
def test_large_plain_chunks(tool, libver, layout):
    values = noise((3, 3, 150, 128))
    values[2] = 7
    user_block, shape = layout.get("userblock_size"), layout.get("maxshape")
    with h5py.File(tool.folder / "a.h5", "w", libver=libver, userblock_size=user_block) as file:
        chunks = {"chunks": (1, 2, 100, 128), "maxshape": shape, "fillvalue": 7}
        rho = file.create_dataset("rho", values.shape, ">f8", **chunks)
        rho[1], rho[0] = values[1], values[0]
    assert_reads(tool, "a.h5", values)


def test_the_last_axis_as_channels(tool):
    series = noise((2, 3, 4, 5, 2), "f4")
    for values in (series, np.asfortranarray(series)):
        assert_reads(tool, tool.save("u.npy", values), series[..., 1], "--channel", 1)
    for layout in ({}, {"chunks": (1, 2, 3, 4, 1), "compression": "gzip"}):
        with h5py.File(tool.folder / "u.h5", "w") as file:
            file.create_dataset("u", data=series, **layout)
            file["time"] = [3, 4]
        assert assert_reads(tool, "u.h5", series[..., 0], "--channel", "x")["times"] == [3, 4]
    assert "and then its channels" in refusal(tool, tool.save("a.npy", SERIES[0]), "--channel", 0)


def test_raw(tool):
    swapped = SERIES.astype(">i2")
    for file, layout, expected in (
        (SERIES.tobytes(), "9x7x3,int16,x-fastest", SERIES),
        (b"abc" + swapped.T.tobytes(), "z-fastest, big-endian, offset=3, int16, 9x7x3", SERIES),
        (bytes(4) + SERIES[0].T.tobytes() + bytes(4), "9x7,int16,y-fastest,offset=4", SERIES[0]),
        (SERIES.transpose(0, 2, 1).tobytes(), "9x7,int16,y-fastest,frames=3", SERIES),
    ):
        assert_reads(tool, file, expected, "--raw", layout)
    for order, values in (("x", VECTORS), ("z", VECTORS.transpose(2, 1, 0, 3))):
        layout = f"9x7x6,float64,{order}-fastest,channels=3"
        assert_reads(tool, values.tobytes(), VECTORS[..., 1], "--raw", layout, "--channel", 1)


def test_raw_is_never_guessed(tool):
    for layout, cause in {
        "9x7x3,int16": "needs a size, a type and an order",
        "9x7x3,x-fastest": "needs a size, a type and an order",
        "9x7x3,int16,y-fastest": "x-fastest or z-fastest",
        "9x7x3,short,x-fastest": "no word 'short'",
        "9x7x3,uint8,x-fastest": "the file has 378 bytes, but --raw describes 189",
    }.items():
        assert cause in refusal(tool, SERIES.tobytes(), "--raw", layout)
    assert "bare binary with --raw" in refusal(tool, SERIES.tobytes())


@pytest.mark.parametrize("options", [{}, {"order": ">"}, {"text": True}], ids=str)
@pytest.mark.parametrize("parts", [(1, 1, 1), (2, 1, 3)])
def test_ludwig(tool, parts, options):
    write(tool, ludwig({500: VECTORS, 1000: -VECTORS}, parts, stub="vel", **options))
    part = f"001-{np.prod(parts):03}"
    about = assert_reads(tool, f"vel-000000500.{part}", VECTORS[..., 1], "--channel", "y")
    assert (about["times"], about["dim"]) == ([500], 3)
    both = np.stack([VECTORS, -VECTORS])[..., 0]
    assert assert_reads(tool, f"vel-metadata.{part}", both, "--channel", 0)["times"] == [500, 1000]


@pytest.mark.parametrize(("parts", "text"), [(1, False), (1, True), (2, False)])
def test_old_ludwig(tool, parts, text):
    write(tool, old_ludwig(PHI, (2, 2, 1), parts, text))
    assert_reads(tool, f"phi-00000020.{parts:03}-001", PHI[..., 0])


def test_ludwig_with_its_map_on_ranks(tool):
    frames, status = specks((2, 1, 20, 17, 1)), np.zeros((1, 20, 17, 9), "i1")
    status[..., 1:], status[:, :4, :, 0] = 77, 1  # each status is followed by a double
    files = ludwig({100: frames[0] * 1.0, 200: frames[1] * 1.0}, (1, 2, 2))
    write(tool, files | ludwig({0: status}, stub="map"))
    mask = ("--mask", "map-000000000.001-001", "--fluid-values", 0)
    run = tool.track(*files, *PLAIN, *mask, ranks=3)
    frames[:, :, :4] = 0
    assert run.frames["time"].tolist() == [100, 200]
    assert [droplets_of(run, frame) for frame in (0, 1)] == [
        *map(scipy_droplets, frames[:, 0, ..., 0])
    ]


def test_ludwig_output_that_is_refused(tool):
    assert "has 2 Lees-Edwards planes" in refusal(tool, ludwig({1: PHI}, planes=2))
    assert "has 1 Lees-Edwards plane," in refusal(tool, old_ludwig(PHI, (2, 1, 1), 2, planes=1))
    files = ludwig({1: PHI}, (3, 1, 1))
    write(tool, files | {"phi-000000001.002-003": bytes(8)})
    assert "part 2 is truncated" in refusal(tool, "phi-000000001.001-003")
    (tool.folder / "phi-000000001.002-003").unlink()
    assert "phi-000000001.002-003: No such file" in refusal(tool, "phi-000000001.001-003")
    assert "rho-metadata.001-001 or rho.001-001.meta" in refusal(
        tool, {"rho-000000001.001-001": bytes(8)}
    )


def test_real_ludwig_output(tool, data):
    """The real data comes without metadata, so that is written here."""
    raw, layout = data / "ludwig/phi-000010000.001-001", ("--raw", "32x32x32,float64,z-fastest")
    phi, about = read(tool, raw, *layout)
    assert about["times"] == [10000]
    figures = (phi.min(), phi.max(), phi.sum())
    assert figures == pytest.approx((-0.9917462025, 0.9973983686, -5.9892075793), abs=1e-10)
    steps = (phi[0, 0, 1], phi[0, 1, 0], phi[1, 0, 0])
    assert steps == pytest.approx((-0.9040529, -0.8738268, -0.9321997), abs=1e-7)
    assert abs(read(tool, raw.with_suffix(".vtk"))[0] - phi).max() < 1e-7
    write(tool, ludwig({10000: phi[..., None]}) | {raw.name: raw.read_bytes()})
    assert_reads(tool, raw.name, phi)
    for row in expected_rows(data / "ludwig"):
        _, sign, threshold = row["rule"].split()
        rule = (
            raw.name,
            "--threshold",
            threshold,
            *["--below"] * (sign == "<"),
            "--connectivity",
            "face",
        )
        sizes = tool.track(*rule, "--periodic", "none").droplets["size"]
        assert sorted(sizes, reverse=True) == [*map(int, row["open_sizes"].split())]
        run = tool.track(*rule, "--periodic", "xyz")
        clusters = list(zip(row["periodic_sizes"].split(), row["wraps_along"].split(), strict=True))
        finite = [int(size) for size, wraps in clusters if wraps == "-"]
        assert sorted(run.droplets["size"], reverse=True) == finite
        assert run.frames["percolating"].tolist() == [len(clusters) - len(finite)]


def save_datasets(tool, names, **others):
    with h5py.File(tool.folder / "all.h5", "w") as file:
        file.update({**dict(zip(names, SERIES, strict=True)), **others})
    return "all.h5"


@pytest.mark.parametrize(
    ("names", "dataset", "times"),
    [
        (["step_2", "step_10", "step_300"], None, [2, 10, 300]),
        (["0/rho", "05/rho", "12/rho"], None, [0, 5, 12]),
        (["t=0.25/rho2", "t=0.5/rho2", "t=1/rho2"], "rho2", [0.25, 0.5, 1]),
        (["phi/1", "phi/2", "phi/11"], "/phi", [1, 2, 11]),
        (["rho1", "rho2", "rho3"], "rho*", [1, 2, 3]),
    ],
)
def test_one_dataset_a_frame(tool, names, dataset, times):
    name = save_datasets(tool, names, **({"mask": SERIES[0]} if dataset else {}))
    about = assert_reads(tool, name, SERIES, *(("--dataset", dataset) if dataset else ()))
    assert (about["times"], about["dim"]) == (times, 2)


def test_a_bare_name_or_a_group_with_one_dataset_so_far(tool):
    with h5py.File(tool.folder / "one.h5", "w") as file:
        file["step0/rho"], file["mask"] = SERIES[0], SERIES[1]
    for dataset in ("rho", "step0"):
        assert_reads(tool, "one.h5", SERIES[0], "--dataset", dataset)


def test_frames_with_their_own_times(tool):
    with h5py.File(tool.folder / save_datasets(tool, ["f/1/a", "f/2/a", "f/10/a"]), "a") as file:
        for group, time in (("1", 0.1), ("2", 0.2), ("10", 7)):
            file["f"][group].attrs["time"] = time
    assert assert_reads(tool, "all.h5", SERIES, "--dataset", "a")["times"] == [0.1, 0.2, 7]


def test_datasets_that_may_not_be_frames(tool):
    name = save_datasets(tool, ["rho1", "rho2", "rho3"])
    assert "or take all as frames with --dataset 'rho*'" in refusal(tool, name)
    name = save_datasets(tool, ["a1", "b2", "c3"])
    assert "differ in more than their numbers" in refusal(tool, name, "--dataset", "*")
    name = save_datasets(tool, ["t1", "t2", "t3"], t4=SERIES[0, 1:])
    assert "t4 differs from t1 in shape" in refusal(tool, name)
