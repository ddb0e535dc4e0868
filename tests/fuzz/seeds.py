"""Writes the fuzzers' seeds, each a valid input: seeds.py FOLDER VOROFLIP.

FOLDER gets a folder PROGRAM-GROUP for each group of parsers. bundle.h describes a seed.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from PIL import Image

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
import writers as w  # noqa: E402
from fields import vtk_file, vtk_head, vtk_scalars, vtk_values  # noqa: E402

BYTES = np.arange(72, dtype="u1").reshape(2, 3, 4, 3)
VECTORS = BYTES / 4
VOLUME = VECTORS[..., 0].astype("f4")
IMAGE = BYTES.reshape(8, 9)


def arrays():
    for values in (VOLUME, np.asfortranarray(VOLUME, ">i2"), IMAGE > 9):
        yield "", w.saved(np.save, values)
        yield "channel=1", w.saved(np.save, np.stack([values] * 2, -1))
        yield "", w.saved(np.savez_compressed, values)
        yield "dataset=a", w.saved(np.savez, a=values, b=IMAGE)
    yield "raw=4x3x2,float32,x-fastest,offset=4,little-endian", bytes(4) + VOLUME.tobytes()
    yield "raw=4x3,uint8,y-fastest,big-endian,frames=2,channels=3 any", BYTES.tobytes()
    yield "channel=2", w.ludwig({1: VECTORS, 2: VECTORS}, (1, 1, 2))
    yield "", w.ludwig({1: VECTORS[:, :2, :2, :1]}, text=True)
    yield "", w.ludwig({1: BYTES}, order=">")
    yield "", w.old_ludwig(VECTORS[..., :1], (2, 1, 2), 2)
    yield "any", w.old_ludwig(VECTORS[:, :1, :2], (2, 1, 1), text=True)


def texts():
    for binary in (False, True):
        yield "", vtk_file(VOLUME, binary, cells=binary)
        time = b"FIELD f 2\nTIME 1 1 double\n" + vtk_values(np.ones(1), binary)
        note = b"n 1 1 string\n" + (b"\xc2hi\n" if binary else b"hi\n")
        bits = bytes(3) if binary else b"1 0 " * 12
        file = vtk_head(VOLUME.shape, binary, lines=time + note + b"EXTENT 0 3 0 2 0 1\n")
        file += b"VECTORS u unsigned_char\n" + vtk_values(BYTES, binary) + b"METADATA\nx\n\n"
        file += b"COLOR_SCALARS c 1\n" + vtk_values(BYTES[..., 0] % 2, binary)
        file += vtk_scalars("a%20b", BYTES[..., 0].astype("i2"), binary) + b"SCALARS b bit\n" + bits
        for options in ("channel=1", "dataset=c", "dataset=b"):
            yield options, file
    yield "", w.saved(np.savetxt, IMAGE / 8, fmt="%g", header="a title")
    yield "text=matrix", b'\xef\xbb\xbf,0,1\r\n0,"1,5",2\r\n,,\r\n1,3,4\r\n'
    yield "", "\n".join(w.site_rows(VOLUME, 1)).encode()
    yield "dataset=b text=rows", b"# j;i;a;b\n0;1;1,5;2\n0;0;1;2\n1;1;3;4\n1;0;5;6\n"


def xml():
    both = {"u": BYTES, "rho": VOLUME}
    boxes = w.cut_up(VOLUME.shape, (1, 1, 2), 1)
    for encoding in w.VTI_ENCODINGS:
        yield "", w.Vti(**encoding).image({"rho": VOLUME}, time=1.5, grid='Spacing="1 2 3"')
    yield "channel=1", w.Vti("raw", cells=True).image(both, boxes)
    parallel = w.Vti("ascii").parallel("a", {"rho": VOLUME}, boxes)
    yield "", parallel
    members = {"c.pvd": w.pvd([(1, "a.pvti"), (0, "b.vti")]), "b.vti": w.Vti().image(both)}
    yield "dataset=rho", members | parallel


def images():
    for options in ({"rowsperstrip": 2}, {"tile": (16, 16), "compression": "zlib"}):
        yield "", w.tiff(VOLUME, bigtiff=True, byteorder=">", **options)
        yield "", w.tiff(BYTES[0], photometric="rgb", **options)
        yield "channel=1", w.tiff(BYTES[0].T, photometric="rgb", planarconfig="separate", **options)
    metadata = {"axes": "TZCYX", "unit": "um", "spacing": 2, "finterval": 3}
    for options in ({"imagej": True}, {"ome": True}, {}):
        yield "channel=1", w.tiff(BYTES.reshape(2, 2, 2, 3, 3), metadata=metadata, **options)
    yield "", w.bare_tiff(4, 3, 8, bytes(36), t270=b"ImageJ=1\nimages=3\nframes=3\n\0")
    for bits in (1, 12, 24):
        yield "", w.bare_tiff(9, 8, bits, w.packed_rows(IMAGE, bits), t339=1 + (bits == 12))
    for dtype in ("u1", "i2"):
        yield "", w.tiff(BYTES[0].astype(dtype), compression="zlib", predictor=True)
    for method in ("tiff_lzw", "packbits", "jpeg"):
        yield "", w.picture(IMAGE, "TIFF", compression=method)
    for image in (IMAGE, IMAGE > 9, BYTES[0], Image.fromarray(BYTES[0]).quantize(4)):
        yield "", w.picture(image)
    yield "", w.interlaced_png(IMAGE)


def script(*lines):
    return {"a.h5": "\n".join(lines).encode()}


def hdf5():
    yield "", script("D g/rho f4 2x3x4 - 1 2 3", "D time f8 2 - 0 5", "A g/rho dim i4 - 2")
    yield "", script("D rho i2 2x2x5x6 1x2x2x4sz 1 2", "A / step i8 2 3 4")
    yield "", script("D rho e:no,yes 2x3x4 1x1x4 1", "A rho DIMENSION_LABELS s 3 z")
    yield "", script("D rho f8 2x16x64 2x16x64 1 2")
    yield "channel=1", script("D u f8 3x4x2 2x2x1z 1 2 3")
    frames = script("D t=0.5/a u1 2x3 - 1", "D t=10/a u1 2x3 1x2 1", "A t=10 time f8 - 4")
    for options in ("", "dataset=a", "dataset=t*/a"):
        yield options, frames


def chunks():
    for layout in (
        "f8 2x64x64 1x64x64u",
        "f8> 2x64x64 1x64x64uh",
        "f8 130x64 96x64",
        "i8 3x40x90 2x40x90",
        "f4 2x3x40x60 1x4x40x60v",
        "f4> 2x96x100 1x96x100",
    ):
        yield "", script(f"D rho {layout} 1 2 3")
    yield "channel=1", script("D u f8 2x40x60x2 1x40x60x2u 1 2")


def points():
    atoms = "ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS {}\nITEM: ATOMS {}\n"
    plain = atoms.format(0, "pp ff pp\n0 4\n0 4\n0 4", "id x y z radius\n1 1 2 3 1\n2 2 2 1 1")
    tilted = atoms.format(5, "xy xz yz pp pp pp\n0 9 1\n0 8 0\n0 1 0", "xs id ys\n.5 4 .5\n0 7 0")
    atom = "ATOM      {}  CA  ALA A   1      11.104   6.134  -6.504  1.00  0.00           C\n"
    cell = "CRYST1   52.000   58.600   61.900  90.00  90.00  90.00 P 1\n"
    model = f"MODEL        1\n{atom.format(1)}{atom.format(2)}ENDMDL\n"
    unnamed = "".join(
        f"HETATM    1 {name:4} {residue:4}A   1      11.104   6.134  -6.504\n"
        for name, residue in (("CA", " CA"), ("1HG2", "ALA"), (" MW", "TIP4"), ("FE", "HEM"))
    )
    xyz = '2\nLattice="4 0 0 1 4 0 0 0 4" Properties=species:S:1:pos:R:3:id:I:1 Time=2 pbc="T T F"'
    for options, name, text in (
        ("", "a.csv", "frame,id,x,y,radius\n0,1,2.5,3,1\n0,2,1e1,4,1\n1,1,2,3,1\n"),
        ("", "a.csv", '\ufeffA title\r\n"X (um)";Y;t\r\num;um;s\r\n1,5;2;1\r\n;;\r\n3;4;0\r\n'),
        ("", "a.txt", "# columns: x y z\n1 2 3\n4\t5 6\n"),
        ("columns=id,frame,x,y", "a.txt", "1 0 2 3\n1 1 2 4\n"),
        ("", "a.dump", 2 * plain),
        ("", "a.dump", tilted),
        ("", "a.pdb", cell + 2 * model),
        ("", "a.pdb", unnamed),
        ("", "a.xyz", 2 * f"{xyz}\nH 1 2 3 1\nO 2 1 0 2\n"),
        ("", "a.xyz", "1\nplain\nH 1 2 3\n"),
        ("times", "a.txt", "0\n0.5\n2\n"),
        ("times", "a.txt", "0 1 2 3"),
        ("times", "a.csv", "A title\nframe;Time (s)\n0;0,5\n1;1,5\n"),
    ):
        yield options, {name: text.encode()}


def scenes():
    volume, frames = w.saved(np.save, BYTES[..., 0]), w.saved(np.save, BYTES)
    dump = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n"
    dump += 3 * "0 4\n" + "ITEM: ATOMS type mass x y z\n1 2 1 2 3\n2 1 2 2 1\n"
    for data, keys, look, camera in (
        (None, "run = ~/a.h5", "show = links, centers", "orbit = 90\nangle = 0"),
        (volume, "dim = 3\nbelow = yes", "Surface_Color = #f80 ; a note\nsurface = .5", ""),
        (volume, "dim = 2\nthreshold = AUTO", "colours = magma\ncut = 0:1,0:0.5", "pan = 1,2"),
        (volume, "dim = 3\nphase = 3,6", "background = 1 .5 0\nshow = box\nweight = 2", ""),
        (frames, "frame = 0: 0, 5: 1", "colours = 0: sky,\n  9: #102030, 50: 0 0 1", "zoom = 2"),
        (frames, "crop = 0:2,1:4,0:3", "opacity = 0: 0, 1: 0.1\nrange = 0:9\nstep = 1", ""),
        (frames, "voxel = 1,2,3\nlabels = on", "smooth = 1\nshading = plain\nantialias = 1", ""),
        (
            frames,
            "threshold = 9",
            "sampling = tricubic",
            "azimuth = 0: 3, 2: 9, 6: 4\npan = 0: 1 2",
        ),
        (volume, "dim = 3\nmask = 'a b'\nfluid-values = 3,6", "", "elevation = 0: 1, 4: 80"),
        (BYTES.tobytes(), "raw = 4x3x6,uint8,x-fastest\ndim = 3", "", ""),
        (dump.encode(), "grid = 1\nkernel = gaussian\nsigma = 1\ntypes = 1,2\nby-mass = 1", "", ""),
        (b"1 2\n3 1\n", "grid = 1\nbox = 0:4,0:4\ncolumns = x,y\nperiodic = X", "", ""),
    ):
        text = f"[data]\ninput = a*\n{keys}\n[look]\n{look}\n[Camera]\n{camera}\n[output]\n"
        text += "path = 5%%/a_%04d.png\nframes = 3\nsize = 64x48\nfps = 24\nmemory-limit = 1G\n"
        yield "", {"a.ini": text.encode()} | ({"b": data} if data else {})
    yield "", '\ufeff# a\r\n[output]\r\n path:\u00a0"a.png" # b\r\nmovie = a.mp4\r\n'.encode()


def words():
    for line in (
        "track t0.5_10.h5 t0.25_9.h5 a/007.vtk -o a --crop 0:4,1:8,2:3 --voxel 1,2,3",
        "track phi-000000010.001-002 phi-metadata.001-002 vel-00000010.002-001 --channel y",
        "track a --time-from name --dim 2 --raw 4x3,uint8,x-fastest",
        "track a --box -1:4,0:1e3 --columns id,x,y --periodic x --walls y --memory-limit 1.5GiB",
        "track a --periodic xyz --shear-rate 0.1 --shear-offset 2 --shear-plane yz --threshold=1",
        "track a --sample u=velocity:x,rho --sample :1 --phase 1,2 --neighbours contact --gap 3",
        "stats a gamma --axis y --bins 20 --frames 100:200 --kind t1,complex --range 0:4",
        "stats a map --bins 4,5",
        "stats a slip --wall-speed -1,1",
        "synth --size 64x32x8 --spacing 8 --seed 3",
        "synth --points 100",
    ):
        yield "", line.replace(" ", "\n").encode()


def described(values):
    """The type, shape and values of an array or attribute, as a script has them."""
    values = np.asarray(values)
    names = h5py.check_enum_dtype(values.dtype)
    kind = values.dtype.str[1:] if values.dtype.kind in "iuf" else "s"
    words = [v.decode() if isinstance(v, bytes) else str(v) for v in values.ravel().tolist()]
    shape = "x".join(map(str, values.shape)) or "-"
    return "e:" + ",".join(sorted(names, key=names.get)) if names else kind, shape, " ".join(words)


def runs(tool):
    with tempfile.TemporaryDirectory() as folder:
        frames = np.zeros((2, 9, 9))
        frames[0, 4, [2, 6]] = frames[1, [2, 6, 4], [4, 4, 0]] = 1
        np.save(f"{folder}/a.npy", frames)
        options = ["--dim=2", "--periodic=none", "--device=cpu", "-o", "run.h5"]
        subprocess.run(
            [tool, "track", "a.npy", *options], cwd=folder, check=True, capture_output=True
        )
        lines = []

        def note(path, item):
            if isinstance(item, h5py.Dataset):
                lines.append("D {} {} {} - {}".format(path, *described(item[()])))
            else:
                lines.append(f"G {path}")
                for name, member in item.items():  # in the order of their creation
                    note(f"{path.rstrip('/')}/{name}", member)
            lines.extend(" ".join(["A", path, k, *described(v)]) for k, v in item.attrs.items())

        with h5py.File(f"{folder}/run.h5") as file:
            note("/", file)
    yield "", script(*lines)


def write_seeds(folder, tool):
    fields = (arrays, texts, xml, images, hdf5, chunks)
    groups = {f"fields-{group.__name__}": group() for group in fields}
    groups |= {"points-text": points(), "runs-tables": runs(tool)}
    groups |= {"scenes-ini": scenes(), "words-options": words()}
    for name, seeds in groups.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number, (options, files) in enumerate(seeds):
            named = files if isinstance(files, dict) else {"a": files}
            parts = [f"\n@{file}\n".encode() + content for file, content in named.items()]
            (folder / name / f"seed-{number}").write_bytes(options.encode() + b"".join(parts))


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]), Path(sys.argv[2]).resolve())
