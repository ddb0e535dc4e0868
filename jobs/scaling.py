"""Times a case of `voroflip bench` on growing numbers of ranks, and writes a table and a plot.

strong  the field stays the same
weak    each rank adds a field of the case's size along the slowest axis
"""

import argparse
import csv
import json
import math
import shlex
import subprocess
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt  # type: ignore[import-not-found, unused-ignore]

Row = dict[str, Any]

FOAMS = {
    "small": ("1024x1024", 32),
    "big": ("16384x16384", 32),
    "fine": ("16384x16384", 8),
    "volume": ("1024x1024x1024", 32),
}
COUNTED_RANKS = 3  # the fewest that give each rank two neighbours
COUNTED_SPACINGS = 16  # a slab this thick has the seams of any thicker one


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("kind", choices=("strong", "weak"))
    parser.add_argument("case", choices=FOAMS)
    parser.add_argument("--tool", required=True, help="the voroflip program")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--threads", type=int, default=1, help="of each rank (default: 1)")
    parser.add_argument("--frames", type=int, default=3, help="that are timed (default: 3)")
    parser.add_argument(
        "--launcher", default="mpirun --bind-to none", help="gets -n RANKS (default: %(default)s)"
    )
    parser.add_argument("--node-ranks", type=int, default=1, help="for {nodes} in the launcher")
    parser.add_argument("--device", default="cpu", choices=("cpu", "gpu"))
    parser.add_argument("--size", help="in place of the case's, as in 4096x4096")
    parser.add_argument("--output", type=Path, default=Path("scaling"), help="gets .csv and .png")
    model = parser.add_argument_group("a model, for more devices than are at hand")
    model.add_argument("--model", action="store_true", help="time one slab, and add its traffic")
    model.add_argument("--hop-us", type=float, default=3, help="one step of a collective's tree")
    model.add_argument("--swap-us", type=float, default=40, help="a swap, beside its bytes")
    model.add_argument("--link-gbs", type=float, default=25, help="GB/s from a rank")
    return parser.parse_args()


def bench(arguments: argparse.Namespace, ranks: int, device: str, layers: int) -> Row:
    size, spacing = FOAMS[arguments.case]
    widths = (arguments.size or size).split("x")[:-1]
    launcher = arguments.launcher.replace("{nodes}", str(math.ceil(ranks / arguments.node_ranks)))
    command = [*shlex.split(launcher), "-n", str(ranks), arguments.tool, "bench"]
    command += [arguments.case, "--json", "--device", device, "--spacing", str(spacing)]
    command += ["--size", "x".join([*widths, str(layers)])]
    command += ["--threads", str(arguments.threads), "--frames", str(arguments.frames)]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        raise SystemExit(f"scaling.py: status {done.returncode} from {shlex.join(command)}")
    report: Row = json.loads(done.stdout)
    return report


def slab_layers(arguments: argparse.Namespace, ranks: int) -> float:
    layers = int((arguments.size or FOAMS[arguments.case][0]).split("x")[-1])
    return layers / ranks if arguments.kind == "strong" else layers


def measure(arguments: argparse.Namespace, ranks: int) -> Row:
    report = bench(arguments, ranks, arguments.device, round(ranks * slab_layers(arguments, ranks)))
    row = {key: report[key] for key in ("ranks", "droplets", "frame_ms", "read_ms", "peak_bytes")}
    return {**row, **report["traffic"]}


def project(arguments: argparse.Namespace, ranks: int, traffic: Row) -> Row:
    """One rank alone skips the sorting of what it sends, so this errs on the fast side."""
    slab = bench(arguments, 1, arguments.device, round(slab_layers(arguments, ranks)))
    microseconds = traffic["collectives"] * arguments.hop_us * math.log2(ranks)
    microseconds += traffic["swaps"] * arguments.swap_us
    microseconds += traffic["sent_bytes"] / arguments.link_gbs / 1e3
    return {
        "ranks": ranks,
        "droplets": ranks * slab["droplets"],
        "slab_ms": slab["frame_ms"],
        "frame_ms": slab["frame_ms"] + (microseconds / 1e3 if ranks > 1 else 0),
    }


def add_efficiencies(rows: list[Row], kind: str) -> None:
    """Against the first row: by the number of ranks, and by what they give a bare read."""
    first = rows[0]
    for row in rows:
        ideal = first["ranks"] / row["ranks"] if kind == "strong" else 1
        row["efficiency"] = first["frame_ms"] * ideal / row["frame_ms"]
        if "read_ms" in row:
            possible = max(ideal, row["read_ms"] / first["read_ms"])
            row["efficiency_by_read"] = first["frame_ms"] * possible / row["frame_ms"]


def write_table(rows: list[Row], title: str, path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    print(f"{title}\n\n|", " | ".join(rows[0]), "|\n|" + " ---: |" * len(rows[0]))
    for row in rows:
        cells = (f"{value:.3f}" if isinstance(value, float) else value for value in row.values())
        print("|", " | ".join(map(str, cells)), "|")


def write_plot(rows: list[Row], title: str, path: Path) -> None:
    figure, axes = plt.subplots(figsize=(5.5, 4), layout="constrained")
    ranks = [row["ranks"] for row in rows]
    axes.loglog(ranks, [row["frame_ms"] for row in rows], "o-", label="frame")
    axes.loglog(ranks, [row["frame_ms"] * row["efficiency"] for row in rows], "k:", label="ideal")
    if "read_ms" in rows[0]:
        axes.loglog(ranks, [row["read_ms"] for row in rows], "s-", label="bare read")
    axes.set_xticks([], minor=True)
    axes.set_xticks(ranks, [str(count) for count in ranks])
    axes.set(xlabel="ranks", ylabel="milliseconds", title=title)
    axes.legend()
    figure.savefig(path, dpi=120)


def main() -> None:
    arguments = parse_arguments()
    title = f"{arguments.kind} scaling of {arguments.case}, {arguments.device.upper()}"
    if arguments.model:
        layers = COUNTED_RANKS * COUNTED_SPACINGS * FOAMS[arguments.case][1]
        traffic = bench(arguments, COUNTED_RANKS, "cpu", layers)["traffic"]
        rows = [project(arguments, ranks, traffic) for ranks in arguments.ranks]
        title = f"A model, not measured: {title}"
    else:
        rows = [measure(arguments, ranks) for ranks in arguments.ranks]
        title = f"Measured: {title}"
    add_efficiencies(rows, arguments.kind)
    stem = f"{arguments.output}{'-model' if arguments.model else ''}"
    write_table(rows, title, Path(f"{stem}.csv"))
    write_plot(rows, title, Path(f"{stem}.png"))


if __name__ == "__main__":
    main()
