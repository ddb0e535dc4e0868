"""TIFF and PNG, as tifffile and Pillow write them and as other programs did."""

import numpy as np
import pytest
import tifffile
from fields import PLAIN, VTK_TYPES, droplets_of, facts, scipy_droplets, specks
from PIL import Image
from reading import assert_matches_row, assert_reads, expected_rows, noise, read, refusal
from writers import bare_png, bare_tiff, interlaced_png, packed_rows, picture, tiff

GREY = noise((23, 37), "u1")
RGB = noise((23, 37, 3), "u1")
STACK = noise((3, 4, 2, 9, 11), "u2")  # time, z, channel, y, x


def luminance(rgb, dtype):
    return ((rgb[..., :3].astype(int) @ [299, 587, 114]) / 1000).astype(dtype)


def test_tiffs_from_other_programs(tool, data):
    rows = expected_rows(data / "tiff")
    assert len(rows) == 15
    for row in rows:
        assert_matches_row(tool, data / "tiff" / row["file"], row)


@pytest.mark.parametrize("dtype", [*VTK_TYPES, "float16"])
def test_tiff_types_and_layouts(tool, dtype):
    values = noise((2, 37, 41), dtype)
    for options in (
        {"byteorder": ">", "rowsperstrip": 5},
        {"byteorder": ">", "tile": (16, 32), "compression": "zlib", "bigtiff": True},
        {"rowsperstrip": 7, "compression": "zlib"},
    ):
        assert assert_reads(tool, tiff(values, **options), values)["dim"] == 0


@pytest.mark.parametrize("bits", [1, 2, 4, 7, 12, 24, 31, 63])
def test_tiff_samples_that_are_not_whole_words(tool, bits):
    size = next(size for size in (1, 2, 4, 8) if 8 * size >= bits)
    for kind, code in (("u", 1), ("i", 2)):
        values = noise((5, 13), f"{kind}{size}") >> (8 * size - bits)
        strip = packed_rows(values, bits)
        if bits == 24:  # three bytes follow the file's byte order
            strip = np.frombuffer(strip, "u1").reshape(-1, 3)[:, ::-1].tobytes()
        assert_reads(tool, bare_tiff(13, 5, bits, strip, t339=code), values)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4"])
def test_tiff_predictor(tool, dtype):
    values = noise((3, 37, 41), dtype)
    for options in ({"byteorder": ">", "tile": (16, 32)}, {"rowsperstrip": 7}):
        assert_reads(tool, tiff(values, compression="zlib", predictor=True, **options), values)


def test_tiff_compressions(tool):
    assert_reads(tool, picture(GREY, "TIFF", compression="tiff_lzw", tiffinfo={317: 2}), GREY)
    for method in ("tiff_lzw", "packbits", "tiff_adobe_deflate"):
        assert_reads(tool, picture(GREY, "TIFF", compression=method), GREY)
    assert_reads(tool, picture(GREY > 99, "TIFF", compression="group4"), (GREY > 99).view("u1"))


@pytest.mark.parametrize(("bits", "photometric"), [(1, 1), (1, 0), (8, 0), (16, 0)])
def test_min_is_white_is_not_inverted(tool, bits, photometric):
    flags = np.unpackbits(np.frombuffer(bytes.fromhex("60000040"), "u1")).reshape(2, 16)[:, :10]
    strip = packed_rows(flags, 1) if bits == 1 else flags.astype(f"<u{bits // 8}").tobytes()
    run = tool.track(tool.save("a.tif", bare_tiff(10, 2, bits, strip, t262=photometric)), *PLAIN)
    assert droplets_of(run) == [(1.5, 0, 2), (9, 1, 1)]
    assert ("MinIsWhite" in run.stderr) == (photometric == 0)


def test_colour(tool):
    rgba, deep = noise((23, 37, 4), "u1"), noise((23, 37, 3), "u2")
    planar = tiff(np.moveaxis(RGB, 2, 0), photometric="rgb", planarconfig="separate", tile=(16, 16))
    for file, values in (
        (picture(RGB), RGB),
        (picture(rgba), rgba),
        (tiff(rgba, photometric="rgb"), rgba),
        (planar, RGB),
        (tiff(deep, photometric="rgb", byteorder=">"), deep),
    ):
        assert_reads(tool, file, luminance(values, "f8" if values is deep else "f4"))
        assert_reads(tool, file, values[..., 1], "--channel", "g")
    assert "there is no channel 3" in refusal(tool, picture(RGB), "--channel", 3)
    assert_reads(tool, picture(np.dstack([GREY] * 3)), GREY.astype("f4"))
    assert_reads(tool, picture(RGB[..., :2].copy()), RGB[..., 0])


def test_palettes(tool):
    image = Image.fromarray(RGB).quantize(9)
    assert_reads(tool, picture(image), luminance(np.array(image.convert("RGB")), "f4"))
    assert_reads(tool, picture(image, "TIFF"), np.array(image))


def test_png_depths_and_interlacing(tool):
    deep = noise((23, 37), "u2")
    assert_reads(tool, bare_png(37, 23, 16, [row.astype(">u2").tobytes() for row in deep]), deep)
    assert_reads(tool, interlaced_png(GREY), GREY)
    for bits in (1, 2, 4, 8):
        values = GREY >> (8 - bits)
        assert_reads(
            tool, bare_png(37, 23, bits, [packed_rows(row[None], bits) for row in values]), values
        )


def test_png_of_many_chunks_and_blocks(tool):
    for shape in ((255, 256), (256, 255), (700, 500)):  # about 65 535 bytes fill a block
        values = noise(shape, "u1")
        file = picture(values)
        assert_reads(tool, file, values)
    damaged = bytearray(file)
    damaged[200000] ^= 1
    assert "the PNG is damaged" in refusal(tool, bytes(damaged))


def test_imagej_hyperstack(tool):
    metadata = {"axes": "TZCYX", "unit": "um", "spacing": 3, "finterval": 0.5}
    file = tiff(STACK, imagej=True, resolution=(4, 2), metadata=metadata)
    about = assert_reads(tool, file, STACK[:, :, 1], "--channel", 1)
    assert (about["dim"], about["spacing"], about["times"]) == (3, [0.25, 0.5, 3], [0, 0.5, 1])
    assert "choose one with --channel, from 0 to 1" in refusal(tool, file)
    for axes, dim in (("TYX", 2), ("ZYX", 3)):
        file = tiff(STACK[:, 0, 0], imagej=True, metadata={"axes": axes})
        assert assert_reads(tool, file, STACK[:, 0, 0])["dim"] == dim


def test_other_descriptions_of_a_stack(tool):
    for options in ({"ome": True}, {}):
        file = tiff(STACK.transpose(2, 0, 1, 3, 4), metadata={"axes": "CTZYX"}, **options)
        assert_reads(tool, file, STACK[:, :, 1], "--channel", 1)
    assert_reads(tool, tiff(STACK[:, :, 0]), STACK[:, :, 0])
    assert_reads(tool, tiff(STACK[:, 0, 0, ..., None]), STACK[:, 0, 0])


def test_stacks_that_tifffile_writes_without_names_for_their_axes(tool):
    volumes = noise((3, 9, 5, 7), "u2")
    for options in ({"imagej": True}, {"ome": True}):
        assert assert_reads(tool, tiff(volumes[0], **options), volumes[0])["dim"] == 0
        assert_reads(tool, tiff(volumes, **options), volumes)
        assert_reads(tool, tiff(volumes, **options), volumes[:, 2], "--channel", 2)
    assert assert_reads(tool, tiff(volumes[0], truncate=True), volumes[0])["dim"] == 0
    for volume in volumes:
        tifffile.imwrite(tool.folder / "loop.tif", volume, append=True)
    assert_reads(tool, "loop.tif", volumes)
    tifffile.imwrite(tool.folder / "loop.tif", volumes[0, :2], append=True)
    assert_reads(tool, "loop.tif", np.concatenate([*volumes, volumes[0, :2]]))


def test_imagej_stack_past_4_gb(tool):
    """It has one directory. The file is sparse, and only its first and last frames are read."""
    frames, side = 4200, 1024
    flags = specks((2, side, side), fraction=0.001)
    text = f"ImageJ=1.53\nimages={frames}\nframes={frames}\n\0".encode()
    name = tool.save("long.tif", bare_tiff(side, side, 8, flags[0].tobytes(), t270=text))
    assert "truncated" in refusal(tool, name)
    with open(tool.folder / name, "r+b") as file:
        file.seek((frames - 2) * side * side, 2)
        file.write(flags[1].tobytes())
    run = tool.track(name, *PLAIN, "--every", frames - 1)
    (tool.folder / name).unlink()
    assert [droplets_of(run, frame) for frame in (0, 1)] == [*map(scipy_droplets, flags)]


def test_files_as_frames_with_a_mask_on_ranks(tool):
    frames, fluid = specks((2, 40, 37)), np.ones((40, 37), bool)
    fluid[:, :5] = False
    tool.save("f2.png", picture(frames[0]))
    tool.save("f10.tif", tiff(frames[1], tile=(16, 16), compression="zlib"))
    mask = tool.save("mask.png", picture(fluid))
    run = tool.track("f10.tif", "f2.png", *PLAIN, "--mask", mask, ranks=3)
    assert run.frames["time"].tolist() == [2, 10]
    assert [droplets_of(run, frame) for frame in (0, 1)] == [*map(scipy_droplets, frames & fluid)]


def test_info_on_a_picture(tool):
    shown = facts(tool.run("info", tool.save("a.png", picture(RGB))).stdout)
    values = read(tool, "a.png")[0]
    assert (shown["format"], shown["channel"]) == ("PNG, in rows", "the luminance of 3")
    assert shown["range"].startswith(f"{float(values.min())} to {float(values.max())}")
    assert values.min() < float(shown["threshold"].split()[0]) < values.max()


def test_images_that_are_refused(tool):
    image, smaller = Image.fromarray(GREY), Image.fromarray(GREY[:9])
    for cause, file in {
        "page 2 (37 x 9) differs": picture(image, "TIFF", save_all=True, append_images=[smaller]),
        "animated PNG": picture(image, save_all=True, append_images=[Image.fromarray(~GREY)]),
        "complex samples": tiff(GREY.astype("c8")),
        "this is JPEG": picture(GREY, "JPEG"),
        "this is GIF": picture(GREY, "GIF"),
        "CRC error": picture(GREY).replace(b"IHDR\0\0\0\x25", b"IHDR\0\0\0\x26"),
    }.items():
        assert cause in refusal(tool, file)
