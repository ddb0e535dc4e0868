"""The formulas of docs/stats.md by brute force, on whole tables in NumPy."""

import itertools
from types import SimpleNamespace

import h5py
import numpy as np
from scipy.sparse.csgraph import connected_components


class Frame:
    """One frame in the input's units. A cell vector that is no period has length 1."""

    def __init__(self, run, number, past):
        self.number, self.past = number, past
        for name in ("droplets", "links", "changes", "events"):
            rows = run.tables[name]["frame"] == number
            setattr(self, name, {key: values[rows] for key, values in run.tables[name].items()})
        self.axes = "xyz"[: run.attributes["dim"]]
        self.spacing, self.origin = run.attributes["spacing"], run.attributes["origin"]
        self.time = run.frames["time"][number]
        self.at = self.places(self.droplets)
        self.tracks, self.cut = self.droplets["track"], self.droplets["cut"] > 0
        self.index = {track: i for i, track in enumerate(self.tracks.tolist()) if not self.cut[i]}
        self.read_box(run, {name: values[number] for name, values in run.frames.items()})

    def read_box(self, run, row):
        if "x_axis" in row:
            kinds, low, high = (
                np.array([row[f"{axis}_{end}"] for axis in self.axes])
                for end in ("axis", "low", "high")
            )
            self.periodic, self.open = kinds == 2, kinds == 0
        else:
            self.periodic = np.array(
                [axis.encode() in run.settings["periodic"] for axis in self.axes]
            )
            self.open = np.zeros_like(self.periodic)
            low = np.where(self.periodic, 0, -0.5)
            high = low + run.settings["size"]
        self.low, self.length = self.origin + low * self.spacing, (high - low) * self.spacing
        self.cell = np.diag(np.where(self.periodic, self.length, 1))
        for k, j in itertools.combinations(range(len(self.axes)), 2):
            self.cell[j, k] = row.get(self.axes[k] + self.axes[j], 0) * self.spacing[k]
        self.steady = self.cell
        if self.past:
            self.steady = np.round(self.past.steady @ np.linalg.inv(self.cell)) @ self.cell

    def places(self, table):
        return self.origin + np.column_stack([table[axis] for axis in self.axes]) * self.spacing

    def shifts(self, table):
        return np.column_stack([table["s" + axis] for axis in self.axes])

    def ways(self, table):
        return self.at[table["b"]] + self.shifts(table) @ self.cell - self.at[table["a"]]

    def images(self, ways):
        """Each way to each nearby image, along a new axis before the last."""
        shifts = itertools.product(*[range(-2, 3) if p else [0] for p in self.periodic])
        return ways[..., None, :] + np.array(list(shifts)) @ self.cell

    def shortest(self, way):
        images = self.images(way)
        return images[np.argmin((images**2).sum(-1))]


def frames_of(run):
    frames = []
    for number in range(len(run.frames["frame"])):
        frames.append(Frame(run, number, frames[-1] if frames else None))
    return frames


def periods_to_wrap(at, low, cell, periodic):
    periods = np.zeros(len(at))
    for k in np.flatnonzero(periodic)[::-1]:
        periods[k] = -np.floor(((at + periods @ cell)[k] - low[k]) / cell[k, k])
    return periods


def upright(frame, at):
    return at + periods_to_wrap(at, frame.low, frame.cell, frame.periodic) @ frame.cell


def changes_of(frames):
    found = []
    for frame in frames:
        if not frame.past:
            continue
        table = frame.changes
        names = {code: n for n, code in h5py.check_enum_dtype(frame.events["kind"].dtype).items()}
        kinds = dict(zip(frame.events["event"], frame.events["kind"], strict=True))
        for row, way in enumerate(frame.ways(table)):
            pair = tuple(sorted(frame.tracks[[table["a"][row], table["b"][row]]].tolist()))
            change = SimpleNamespace(frame=frame, event=table["event"][row], pair=pair, way=way)
            change.gained, change.kind = bool(table["change"][row]), names[kinds[change.event]]
            change.at = upright(frame, frame.at[table["a"][row]] + way / 2)
            change.cut = any(t not in f.index for t in pair for f in (frame, frame.past))
            change.undone = False
            found.append(change)
    return found


def latest(changes, pair, frame, window):
    """The place of the pair's latest change in the frames before, or None."""
    places = [
        i
        for i, c in enumerate(changes)
        if c.pair == pair and 0 < frame.number - c.frame.number <= window
    ]
    return places[-1] if places else None


def counted(frames, lasting=0, gained=False):
    changes = changes_of(frames)
    for change in changes if lasting else ():
        earlier = latest(changes, change.pair, change.frame, lasting)
        if (
            earlier is not None
            and not changes[earlier].undone
            and changes[earlier].gained != change.gained
        ):
            changes[earlier].undone = change.undone = True
    return [c for c in changes if c.gained == gained and not c.cut and not c.undone]


def extent(frames, frame):
    """The low corner and the sides of what is binned."""
    everywhere = np.concatenate([f.at for f in frames])
    low, high = everywhere.min(0), everywhere.max(0)
    return np.where(frame.open, low, frame.low), np.where(frame.open, high - low, frame.length)


def ratio(sums, weights):
    """The mean and its error, from arrays whose first axis is the block."""
    with np.errstate(all="ignore"):
        mean, used = sums.sum(0) / weights.sum(0), (weights > 0).sum(0)
        scatter = ((sums - mean * weights) ** 2).sum(0) * used / (used - 1)
        return mean, np.where(used > 1, np.sqrt(scatter) / weights.sum(0), np.nan)


def block_of(frames, frame, blocks):
    return (frame.number - 1) * blocks // (len(frames) - 1)


def images_followed(frames, start):
    """{track: position} in each frame, of the images that are in the table of frames[start]."""
    first = frames[start]
    inverse = np.linalg.inv(first.steady)
    fractions = {track: first.at[i] @ inverse for track, i in first.index.items()}
    for frame in frames[start:]:
        inverse = np.linalg.inv(frame.steady)
        fractions = {track: s for track, s in fractions.items() if track in frame.index}
        for track, before in fractions.items():
            now = frame.at[frame.index[track]] @ inverse
            fractions[track] = now - np.round(now - before) * frame.periodic
        yield {track: s @ frame.steady for track, s in fractions.items()}


def moves(frames):
    """(frame, midpoint, move) of each droplet in each step."""
    for frame in frames[1:]:
        past = frame.past
        before, after = itertools.islice(images_followed(frames, past.number), 2)
        cell, low = (past.steady + frame.steady) / 2, (past.low + frame.low) / 2
        for track in after:
            periods = periods_to_wrap((before[track] + after[track]) / 2, low, cell, frame.periodic)
            ends = before[track] + periods @ past.steady, after[track] + periods @ frame.steady
            yield frame, (ends[0] + ends[1]) / 2, ends[1] - ends[0]


def displacements(frames, start, end):
    """Rows of track, position, move, non-affine move, D2min and neighbours."""
    first, last = frames[start], frames[end]
    after = list(images_followed(frames[: end + 1], start))[-1]
    last_cell = np.round(first.cell @ np.linalg.inv(first.steady)) @ last.steady
    ends = [
        (first.tracks[own], first.tracks[other], sign * way, sign * shift)
        for a, b, way, shift in zip(
            first.links["a"],
            first.links["b"],
            first.ways(first.links),
            first.shifts(first.links),
            strict=True,
        )
        for own, other, sign in ((a, b, 1), (b, a, -1))
    ]
    for track, now in after.items():
        own = [end for end in ends if end[0] == track and end[1] in after]
        then = np.array([way for _, _, way, _ in own])
        later = np.array([after[other] + shift @ last_cell - now for _, other, _, shift in own])
        left = np.full((1, len(now)), np.nan)
        if len(own) > len(now):
            left = later - then @ np.linalg.lstsq(then, later, rcond=None)[0]
        at = first.at[first.index[track]]
        yield (track, *at, *(now - at), *-left.mean(0), (left**2).sum(1).mean(), len(own))


def components(changes, joined):
    """The groups of changes that a matrix joins, or that share an event."""
    events = np.array([change.event for change in changes])
    count, labels = connected_components(joined | (events == events[:, None]), directed=False)
    return [[changes[i] for i in np.flatnonzero(labels == label)] for label in range(count)]


def avalanches(changes, distance, window):
    joined = np.zeros((len(changes),) * 2, bool)
    places = np.array([change.at for change in changes])
    numbers = np.array([change.frame.number for change in changes])
    for i, change in enumerate(changes):
        near = np.linalg.norm(change.frame.images(places - change.at), axis=-1).min(1) <= distance
        joined[i] = near & (numbers <= numbers[i]) & (numbers >= numbers[i] - window)
    return components(changes, joined)


def swaps(frames, window):
    everything = changes_of(frames)
    singles = ("boundary", "half", "flip23", "flip32")
    cut = {change.event for change in everything if change.cut}
    changes = [
        c for c in everything if c.event not in cut and c.kind in ("t1", "complex", *singles)
    ]
    joined = np.zeros((len(changes),) * 2, bool)
    for frame in frames:
        own = [(i, c) for i, c in enumerate(changes) if c.frame is frame]
        for i, change in own:
            if (k := latest(changes, change.pair, frame, window)) is not None:
                joined[i, k] = True
                if not changes[k].undone and changes[k].gained != change.gained:
                    changes[k].undone = change.undone = True
        linked = {
            frozenset(frame.tracks[[a, b]].tolist())
            for a, b in zip(frame.links["a"], frame.links["b"], strict=True)
        }
        for i, change in own:
            if change.kind not in singles or change.undone:
                continue
            ring = [
                t
                for t in sorted(frame.tracks.tolist())
                if t not in change.pair
                and all(frozenset((t, end)) in linked for end in change.pair)
            ]
            for pair in itertools.combinations(ring, 2):
                if (k := latest(changes, pair, frame, window)) is not None:
                    other = changes[k]
                    joined[i, k] |= (
                        other.kind in singles and not other.undone and other.gained != change.gained
                    )
    return components(changes, joined)
