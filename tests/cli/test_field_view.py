"""Which sites and values of a field are read: --crop, --voxel, --phase and masks."""

import h5py
import numpy as np
import pytest
from fields import PLAIN, blobs, droplets_of, facts, scipy_droplets, specks, vtk_file
from points_support import read_csv


def crop_text(slices):
    return ",".join(f"{part.start or ''}:{part.stop or ''}" for part in slices[::-1])


@pytest.mark.parametrize(
    ("shape", "part", "ranks"),
    [
        ((30, 40), np.s_[5:22, 7:], 1),
        ((30, 40), np.s_[:9, :], 1),
        ((700, 900), np.s_[3:690, 880:899], 1),
        ((9, 12, 14), np.s_[2:7, 1:9, 3:11], 3),
        ((9, 12, 14), np.s_[2:7, :, :], 1),
        ((9, 12, 14), np.s_[:, :, 4:], 1),
    ],
)
def test_a_crop_is_the_same_as_cropped_files(tool, shape, part, ranks):
    frames = np.stack([specks(shape, seed) for seed in (1, 2)]).astype(np.float32)
    mask = specks(shape, 3, 0.9)
    options = (*PLAIN, "--dim", len(shape), "--mask", "mask.h5")
    tool.save("mask.h5", mask[part])
    expected = tool.track(tool.save("f.npy", frames[(slice(None), *part)]), *options)
    tool.save("mask.h5", mask)
    run = tool.track(tool.save("f.npy", frames), *options, "--crop", crop_text(part), ranks=ranks)
    run.assert_identical(expected)
    corner = [axis.start or 0 for axis in part[::-1]]
    assert run.attributes["origin"].tolist() == run.settings["crop"].tolist() == corner
    assert run.settings["mask_digest"] == expected.settings["mask_digest"]
    with h5py.File(run.path) as file:
        for axis, name in enumerate("zyx"[-len(shape) :]):
            others = tuple(set(range(len(shape))) - {axis})
            assert np.array_equal(file["fluid"][name], mask[part].sum(others))


def test_rows_outside_the_crop_are_not_read(tool):
    flags = specks((8, 10))
    with h5py.File(tool.folder / "f.h5", "w") as file:
        field = file.create_dataset("rho", (10**7, 10), "u1", chunks=(8, 10), compression="gzip")
        field[8:16] = flags
        field.id.write_direct_chunk((0, 0), b"damaged")
    assert droplets_of(tool.track("f.h5", *PLAIN, "--crop", ":,8:16")) == scipy_droplets(flags)


def test_a_cropped_axis_is_not_asked_about(tool):
    name = tool.save("f.npy", np.tile(blobs((100, 150)), (2, 1)))
    assert "--periodic x," in tool.refuse("track", name, "--crop", ":,:100", "-o", "run.h5")


@pytest.mark.parametrize(("voxel", "spacing"), [("0.5", [0.5, 0.5]), ("2,6", [2, 6])])
def test_voxel_replaces_the_files_spacing(tool, voxel, spacing):
    flags = specks((30, 40))
    lines = "SPACING {} {} 1\n".format(*spacing).encode()
    expected = tool.track(tool.save("a.vtk", vtk_file(flags, lines=lines)), *PLAIN)
    name = tool.save("b.vtk", vtk_file(flags, lines=b"SPACING 7 1 1\n"))
    run = tool.track(name, *PLAIN, "--voxel", voxel)
    run.assert_identical(expected)
    assert run.attributes["spacing"].tolist() == spacing


CODES = np.random.default_rng(4).choice([-1, 0, 1, 1, 1, 1, 1, 2], (2, 30, 40))


@pytest.mark.parametrize(("dtype", "ranks"), [("i1", 1), ("f4", 2)])
def test_a_field_of_phases_is_its_own_mask(tool, dtype, ranks):
    options = ("--dim", 2, "--periodic", "none", "--mask")
    mask = tool.save("mask.npy", CODES[0] > 0)
    expected = tool.track(tool.save("two.npy", CODES == 2), *options, mask, "--threshold", 0.5)
    name = tool.save("id.npy", CODES.astype(dtype))
    run = tool.track(
        name, *options, f"./{name}", "--fluid-values", "1,2", "--phase", 2, ranks=ranks
    )
    run.assert_identical(expected)
    assert droplets_of(run) == scipy_droplets(CODES[0] == 2)


def test_a_raw_field_lends_its_layout_to_its_own_mask(tool):
    names = [
        tool.save(f"id_t{t}.raw", codes.astype("i1").tobytes()) for t, codes in enumerate(CODES)
    ]
    run = tool.track(*names, "--raw", "40x30,int8,x-fastest", "--phase", 2, "--mask", names[0])
    assert droplets_of(run, 1) == scipy_droplets((CODES[1] == 2) & (CODES[0] > 0))


def test_a_phase_is_compared_as_stored_and_counts_nans(tool):
    field = np.where(CODES[0] == 2, 0.1, CODES[0]).astype(np.float32)
    field[CODES[0] == 0] = np.nan
    run = tool.track(tool.save("f.npy", field), "--periodic", "none", "--phase=0.1,-1")
    assert droplets_of(run) == scipy_droplets(np.isin(CODES[0], (2, -1)))
    assert run.frames["nans"].tolist() == [np.sum(CODES[0] == 0)]


def test_info_takes_the_options_of_track(tool):
    name = tool.save("f.npy", CODES)
    words = ("--crop", "2:12,5:,:", "--voxel", "1,2,4", "--periodic", "none", "--below", "--dt", 2)
    shown = facts(tool.run("info", name, *words).stdout)
    assert shown["read as"] == "1 frame of 10 x 25 x 2 sites, in 3D"
    assert (shown["spacing"], shown["origin"]) == ("1, 2, 4", "2, 10, 0")


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("--dim 2 --crop 0:41,0:30", "40 sites along x, so --crop must lie within 0:40"),
        ("--dim 2 --crop :,30:", "30 sites along y"),
        ("--dim 2 --crop 5:5,0:9", "--crop takes rising ranges"),
        ("--dim 2 --crop 0:9", "--crop takes rising ranges"),
        ("--dim 2 --crop=-1:9,0:9", "--crop takes rising ranges"),
        ("--dim 2 --crop :,:,0:1", "--crop names z"),
        ("--dim 2 --crop 1:,: --periodic x", "leave x out of --periodic"),
        ("--dim 2 --voxel 0,5", "with decimal points"),
        ("--dim 3 --voxel 1,2", "one length or three"),
        ("--dim 2 --phase 2 --threshold 1", "give --phase or --threshold, not both"),
        ("--dim 2 --labels --below", "give --labels or --below, not both"),
        ("--dim 2 --separate 0", "--separate takes a positive number"),
        ("--dim 2 --gap 2", "--gap is for --neighbours contact"),
        ("--dim 2 --neighbours contact", "needs --gap"),
        ("--dim 3 --neighbours digital", "delaunay, laguerre and contact would work"),
        ("--dim 2 --neighbours voronoi", "takes delaunay|digital|laguerre|contact"),
        ("--dim 2 --mask-channel 1", "--mask-channel needs --mask"),
    ],
)
def test_bad_options(tool, words, wanted):
    assert wanted in tool.refuse("track", tool.save("f.npy", CODES), "-o", "r.h5", *words.split())


def by_frame(run, column):
    return np.bincount(run.droplets["frame"], run.droplets[column]).tolist()


def test_photographs_of_a_foam(tool, data):
    expected = read_csv(data / "foam2d/expected.csv")
    words = [data / "foam2d" / row["file"] for row in expected]
    words += ["--crop", "100:680,220:440", "--threshold", 225, "--connectivity", "face"]
    assert tool.track(*words).frames["droplets"].tolist() == [
        int(r["components"]) for r in expected
    ]
    run = tool.track(*words, "--min-size", 30, "--max-size", 800)
    assert run.frames["droplets"].tolist() == [int(row["bubbles"]) for row in expected]
    assert by_frame(run, "size") == [int(row["bubble_pixels"]) for row in expected]
    assert by_frame(run, "cut") == [int(row["bubbles_on_crop_edge"]) for row in expected]


def test_tomograms_of_a_foam(tool, data):
    expected = read_csv(data / "foam3d/expected.csv")
    words = [data / "foam3d" / row["file"] for row in expected]
    words += ["--dim", 3, "--periodic", "none", "--threshold", 110, "--below"]
    assert by_frame(tool.track(*words), "size") == [int(row["gas_voxels"]) for row in expected]
    for options, counts in (
        (("--connectivity", "face"), [int(row["components"]) for row in expected]),
        (("--connectivity", "face", "--min-size", 5), [int(row["cores"]) for row in expected]),
        (("--min-size", 5), [525, 523, 518]),
    ):
        assert tool.track(*words, "--separate", 4, *options).frames["droplets"].tolist() == counts
