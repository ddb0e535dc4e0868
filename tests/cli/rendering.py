"""What the tests of the render command share."""

import numpy as np
from PIL import Image

SCENE = """\
[data]
input = foam.npy
dim = 3
[output]
path = out/%04d.png
frames = 4
size = 81x45
"""


def ball(centre):
    z, y, x = np.mgrid[:20, :20, :20]
    squared = (x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2
    return np.exp(-squared / 30).astype(np.float32)


def read(path):
    with Image.open(path) as image:
        return np.array(image)


def pictures(folder):
    return {path.name: read(path) for path in sorted(folder.glob("*.png"))}


def render(tool, words, ranks=1):
    tool.run("render", *words.split(), "--movie", "none", "--device", tool.device, ranks=ranks)


def still(tool, words):
    render(tool, words + " -o still.png --overwrite")
    return read(tool.folder / "still.png")
