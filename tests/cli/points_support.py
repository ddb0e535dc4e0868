"""What the tests of point input share."""

import csv

import numpy as np


def read_csv(path):
    with open(path) as file:
        return list(csv.DictReader(file))


def write(tool, name, text):
    (tool.folder / name).write_bytes(text.encode())
    return name


def table(tool, *frames, name="points.csv"):
    """Writes frames of points without ids."""
    header = ",".join(["frame", *"xyz"[: len(frames[0][0])]])
    rows = [
        ",".join(map(repr, [frame, *map(float, point)]))
        for frame, points in enumerate(frames)
        for point in points
    ]
    return write(tool, name, "\n".join([header, *rows, ""]))


def dump(rows, names="id x y z", step=0, box=("pp pp pp", "0 10", "0 10", "0 10")):
    """One frame of a LAMMPS dump. `box` is the flags and the three lines of bounds."""
    head = ["ITEM: TIMESTEP", step, "ITEM: NUMBER OF ATOMS", len(rows)]
    lines = [*head, f"ITEM: BOX BOUNDS {box[0]}", *box[1:], f"ITEM: ATOMS {names}"]
    lines += [row if isinstance(row, str) else " ".join(map(str, row)) for row in rows]
    return "".join(f"{line}\n" for line in lines)


def axes(run):
    return [axis for axis in "xyz" if axis in run.droplets]


def centres(run, frame=0):
    chosen = run.droplets["frame"] == frame
    return np.column_stack([run.droplets[axis][chosen] for axis in axes(run)])


def id_pairs(run, name, frame):
    """The pair of ids of each row that the links or changes have in a frame."""
    ids = run.droplets["id"][run.droplets["frame"] == frame]
    rows = run.tables[name]
    chosen = rows["frame"] == frame
    return list(zip(ids[rows["a"][chosen]].tolist(), ids[rows["b"][chosen]].tolist(), strict=True))
