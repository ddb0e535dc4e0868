"""Writes fields as other programs do, for the tests and for the seeds of the fuzzers."""

import base64
import io
import itertools
import json
import lzma
import struct
import zlib

import numpy as np
import tifffile
from PIL import Image


def saved(write, *values, **options):
    """The bytes that a function writes into a file."""
    file = io.BytesIO()
    write(file, *values, **options)
    return file.getvalue()


def tiff(values, **options):
    return saved(tifffile.imwrite, values, **{"photometric": "minisblack", **options})


def picture(image, kind="PNG", **options):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    return saved(image.save, kind, **options)


def bare_tiff(width, height, bits, data, **tags):
    """One strip after one directory. Further tags are given by number, as in t262=0."""
    entries = {256: width, 257: height, 258: bits, 259: 1, 262: 1, 273: 0, 278: height}
    entries |= {279: len(data)} | {int(tag[1:]): value for tag, value in tags.items()}
    text = entries.get(270, b"")
    start = 8 + 2 + 12 * len(entries) + 4
    entries[273] = start + len(text)
    rows = [
        struct.pack("<HHII", tag, *((2, len(text), start) if tag == 270 else (4, 1, value)))
        for tag, value in sorted(entries.items())
    ]
    return b"II*\0" + struct.pack("<IH", 8, len(rows)) + b"".join(rows) + bytes(4) + text + data


def packed_rows(values, bits):
    """Each row as one stream of bits, padded to whole bytes."""
    rows = ["".join(f"{value % 2**bits:0{bits}b}" for value in row) for row in values.tolist()]
    return b"".join(np.packbits([int(bit) for bit in row]).tobytes() for row in rows)


def bare_png(width, height, bits, rows, interlaced=False):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = struct.pack(">IIBBBBB", width, height, bits, 0, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + head) + chunk(b"IDAT" + data) + chunk(b"IEND")


def interlaced_png(values):
    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
    parts = [values[y::down, x::across] for y, x, down, across in [*passes, (1, 0, 2, 1)]]
    rows = [row.tobytes() for part in parts if part.size for row in part]
    return bare_png(*values.shape[::-1], 8, rows, interlaced=True)


def lz4_literals(data):
    """A valid LZ4 block that repeats nothing."""
    more = len(data) - 15
    length = [len(data) << 4] if more < 0 else [0xF0, *[255] * (more // 255), more % 255]
    return bytes(length) + data


PACKERS = {"ZLib": zlib.compress, "LZ4": lz4_literals, "LZMA": lambda b: lzma.compress(b, preset=0)}
VTI_ENCODINGS = [{"form": "ascii"}, {"form": "joined"}, {"form": "wrapped"}] + [
    {"form": form, "packer": packer, "order": order, "count": count}
    for form in ("binary", "base64", "raw")
    for packer, order, count in [
        (None, "<", 4),
        (None, ">", 8),
        ("ZLib", "<", 4),
        ("ZLib", ">", 8),
        ("LZ4", "<", 8),
        ("LZMA", ">", 4),
    ]
]


class Vti:
    """Writes VTK's XML images. `form` is ascii; binary, joined (the header encoded with the data)
    or wrapped (in lines), which are inline; or base64 or raw, which are appended."""

    def __init__(self, form="binary", packer=None, order="<", count=4, cells=False):
        self.form, self.packer, self.order, self.count = form, packer, order, count
        self.cells, self.appended = cells, b""
        self.section = "CellData" if cells else "PointData"

    def encode(self, values):
        data = values.astype(values.dtype.newbyteorder(self.order)).tobytes()
        counts = [len(data)]
        if self.packer:
            blocks = [PACKERS[self.packer](data[at : at + 200]) for at in range(0, len(data), 200)]
            counts, data = [len(blocks), 200, len(data) % 200, *map(len, blocks)], b"".join(blocks)
        head = np.array(counts, f"{self.order}u{self.count}").tobytes()
        whole = {"raw": bytes, "joined": base64.b64encode, "wrapped": base64.encodebytes}
        if self.form in whole:
            return whole[self.form](head + data)
        return base64.b64encode(head) + base64.b64encode(data)

    @staticmethod
    def attributes(name, values):
        kind = values.dtype.name.capitalize().replace("Uint", "UInt")
        components = values.shape[3] if values.ndim == 4 else 1
        return f'type="{kind}" Name="{name}" NumberOfComponents="{components}"'

    def array(self, name, values):
        start = f"<DataArray {self.attributes(name, values)} format="
        if self.form == "ascii":
            return f'{start}"ascii">{" ".join(map(repr, values.ravel().tolist()))}</DataArray>'
        if self.form in ("base64", "raw"):
            offset = len(self.appended)
            self.appended += self.encode(values)
            return f'{start}"appended" offset="{offset}"/>'
        key = '<InformationKey name="a>b"><Value index="0">1</Value></InformationKey>'
        return f'{start}"binary">\n  {self.encode(values).decode()}\n  {key}\n</DataArray>'

    def extent(self, box, shift=0):
        return " ".join(f"{s.start + shift} {s.stop - 1 + self.cells + shift}" for s in box[::-1])

    def document(self, kind, body):
        order = "LittleEndian" if self.order == "<" else "BigEndian"
        packer = f' compressor="vtk{self.packer}DataCompressor"' if self.packer else ""
        text = (
            f'<?xml version="1.0"?>\n<VTKFile type="{kind}" byte_order="{order}" '
            f'header_type="UInt{8 * self.count}"{packer}>\n{body}\n'
        ).encode()
        if self.appended:
            text += f'<AppendedData encoding="{self.form}">\n _'.encode()
            text, self.appended = text + self.appended + b"\n</AppendedData>\n", b""
        return text + b"</VTKFile>\n"

    def image(self, arrays, boxes=None, grid="", time=None, shift=0):
        """Arrays have the axes z, y, x and perhaps components. Boxes are tuples of slices."""
        (whole,) = cut_up(next(iter(arrays.values())).shape, (1, 1, 1))
        body = f'<ImageData WholeExtent="{self.extent(whole, shift)}" {grid}>'
        if time is not None:
            body += f"<FieldData>{self.array('TimeValue', np.array([time]))}</FieldData>"
        body += "".join(self.piece(arrays, box, shift) for box in boxes or [whole])
        return self.document("ImageData", body + "</ImageData>")

    def piece(self, arrays, box, shift=0):
        listed = "\n".join(self.array(name, values[box]) for name, values in arrays.items())
        section = f"<{self.section}>{listed}</{self.section}>"
        return f'<Piece Extent="{self.extent(box, shift)}">{section}</Piece>\n'

    def parallel(self, stem, arrays, boxes):
        """A .pvti and its pieces, by name."""
        (whole,) = cut_up(next(iter(arrays.values())).shape, (1, 1, 1))
        listed = "".join(f"<PDataArray {self.attributes(*array)}/>" for array in arrays.items())
        body = f'<PImageData WholeExtent="{self.extent(whole)}">'
        body += f"<P{self.section}>{listed}</P{self.section}>"
        files = {}
        for number, box in enumerate(boxes):
            name, extent = f"{stem}_{number}.vti", self.extent(box)
            image = f'<ImageData WholeExtent="{extent}">{self.piece(arrays, box)}</ImageData>'
            files[name] = self.document("ImageData", image)
            body += f'<Piece Extent="{extent}" Source="{name}"/>'
        return {f"{stem}.pvti": self.document("PImageData", body + "</PImageData>"), **files}


def pvd(names_by_time):
    sets = [f'<DataSet timestep="{time}" file="{name}"/>' for time, name in names_by_time]
    return Vti().document("Collection", f"<Collection>{''.join(sets)}</Collection>")


def cut_up(shape, counts, overlap=0):
    """Boxes that tile the first three axes."""
    slices = [
        [slice(n * i // parts, min(n, n * (i + 1) // parts + overlap)) for i in range(parts)]
        for n, parts in zip(shape, counts, strict=False)
    ]
    return list(itertools.product(*slices))


def ludwig_records(values, text, order):
    """Values with the axes z, y, x and components, as Ludwig writes them."""
    sites = values.transpose(2, 1, 0, 3).reshape(-1, values.shape[3])
    if text:
        return "".join("".join(f" {v:22.15e}" for v in site) + "\n" for site in sites).encode()
    return sites.astype(sites.dtype.newbyteorder(order)).tobytes()


def ludwig(steps, parts=(1, 1, 1), text=False, order="<", planes=0, stub="phi"):
    """The files of a recent version, by name, for a dictionary of steps and their values."""
    shape, dtype = next((values.shape, values.dtype) for values in steps.values())
    boxes, files = cut_up(shape, parts), {}
    for index, box in enumerate(boxes):
        part = f"{index + 1:03}-{len(boxes):03}"
        is_char = text or dtype.itemsize == 1
        metadata = {
            "coords": {
                "options": {"System size (total)": shape[2::-1]},
                "lees_edwards": {"Number of planes": planes},
            },
            "io_element": {
                "MPI_Datatype": "MPI_CHAR" if is_char else "MPI_DOUBLE",
                "Size (bytes)": 1 if is_char else 8,
                "Count": 1 + 23 * shape[3] if text else shape[3],
                "Endianness": "LITTLE_ENDIAN" if order == "<" else "BIG_ENDIAN",
            },
            "io_subfile": {
                "File size (sites)": [s.stop - s.start for s in box[::-1]],
                "File offset (sites)": [s.start for s in box[::-1]],
            },
        }
        files[f"{stub}-metadata.{part}"] = json.dumps(metadata).encode()
        for step, values in steps.items():
            files[f"{stub}-{step:09}.{part}"] = ludwig_records(values[box], text, order)
    return files


def old_ludwig(values, ranks=(1, 1, 1), parts=1, text=False, planes=0):
    """Step 20 from an old version, whose ranks take turns unless they write one binary file."""
    boxes, files = cut_up(values.shape, ranks), {}
    for index in range(parts):
        own, part = boxes[index::parts], f"{parts:03}-{index + 1:03}"
        lines = [
            "Metadata for file set prefix:    phi",
            f"Data size per site (bytes):      {8 * values.shape[3]}",
            "is_bigendian():                  0",
            "Total system size:               {2} {1} {0}".format(*values.shape),
            f"Lees-Edwards planes:             {planes}",
            "Write order:",
        ]
        for box in own:
            numbers = [s.stop - s.start for s in box[::-1]] + [s.start for s in box[::-1]]
            lines.append("  0   0   0   0 " + " ".join(map(str, numbers)))
        files[f"phi.{part}.meta"] = "\n".join(lines).encode() + b"\n"
        blocks = [values[box] for box in own] if text or parts > 1 else [values]
        files[f"phi-00000020.{part}"] = b"".join(ludwig_records(b, text, "<") for b in blocks)
    return files


def site_rows(values, start=0, separator=" "):
    """Lines of i, j, perhaps k, and the value, with the last index fastest."""
    return [
        separator.join([*(str(index + start) for index in site), repr(float(value))])
        for site, value in np.ndenumerate(values.T)
    ]
