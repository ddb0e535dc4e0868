"""Small fields for the tests, and what SciPy finds in them."""

import numpy as np
from scipy import ndimage

VTK_TYPES = {
    "int8": "char",
    "uint8": "unsigned_char",
    "int16": "short",
    "uint16": "unsigned_short",
    "int32": "int",
    "uint32": "unsigned_int",
    "int64": "vtktypeint64",
    "uint64": "vtktypeuint64",
    "float32": "float",
    "float64": "double",
}
PLAIN = ("--threshold", 0.5, "--periodic", "none")


def with_sites(size, sites):
    """A field of `size` (x first) that holds 1 at the sites (x first) and 0 elsewhere."""
    field = np.zeros(size[::-1], np.float32)
    for site in sites:
        field[site[::-1]] = 1
    return field


def specks(shape, seed=1, fraction=0.1):
    """Random sites, whose droplets change if any site is read into the wrong place."""
    return (np.random.default_rng(seed).random(shape) < fraction).astype(np.uint8)


def blobs(shape, seed=1, width=3):
    """Smooth periodic noise with mean 0 and deviation 1."""
    noise = np.random.default_rng(seed).standard_normal(shape)
    smooth = ndimage.gaussian_filter(noise, width, mode="wrap")
    return (smooth - smooth.mean()) / smooth.std()


def scipy_droplets(flags):
    """(x, y[, z], size) of each droplet between walls, in raster order."""
    labels, count = ndimage.label(flags, np.ones((3,) * flags.ndim))
    sizes = np.bincount(labels.ravel(), minlength=count + 1)[1:]
    sums = [np.bincount(labels.ravel(), axis.ravel())[1:] for axis in np.indices(flags.shape)]
    return list(
        zip(*[(total / sizes).tolist() for total in sums[::-1]], sizes.tolist(), strict=True)
    )


def droplets_of(run, frame=0):
    """The same from a run."""
    axes = "xyz"[: run.attributes["dim"]]
    return [row[1:] for row in run.rows("droplets", "frame", *axes, "size") if row[0] == frame]


def vtk_values(values, binary):
    if binary:
        return values.astype(values.dtype.newbyteorder(">")).tobytes() + b"\n"
    return " ".join(repr(value) for value in values.ravel().tolist()).encode() + b"\n"


def vtk_scalars(name, values, binary):
    head = f"SCALARS {name} {VTK_TYPES[values.dtype.name]} 1\nLOOKUP_TABLE default\n"
    return head.encode() + vtk_values(values, binary)


def vtk_head(shape, binary, cells=False, lines=b"SPACING 1 1 1\nORIGIN 0 0 0\n"):
    points = [length + cells for length in shape[::-1]] + [1] * (3 - len(shape))
    grid = (
        f"# vtk DataFile Version 3.0\n\n{'BINARY' if binary else 'ASCII'}\n"
        f"DATASET STRUCTURED_POINTS\nDIMENSIONS {' '.join(map(str, points))}\n"
    )
    section = f"{'CELL' if cells else 'POINT'}_DATA {np.prod(shape, dtype=object)}\n"
    return grid.encode() + lines + section.encode()


def vtk_file(field, binary=True, **head):
    return vtk_head(field.shape, binary, **head) + vtk_scalars("rho", field, binary)


def facts(text):
    """The "name: value" lines of a summary."""
    return {
        name: value.strip() for name, value in (line.split(":", 1) for line in text.splitlines())
    }
