"""Drives an emulsion through channels with posts on one wall, and measures it with voroflip."""

import argparse
import csv
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

WIDTH = 274  # ten layers of droplets
PERIODS = (0, 600, 300, 150, 75)  # 0 is the flat wall
STEPS_A_FRAME = 500  # the example's default: it tracks every 100 steps, and writes every fifth
BINS = 137
SLIP_DEPTH = 110  # four layers of droplets

Rows = list[dict[str, str]]


@dataclass(frozen=True)
class Case:
    period: int
    seed: int
    acceleration: float


def output_of(*words: object) -> str:
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, words))} failed:\n{done.stderr}")
    return done.stdout


def read_rows(text: str) -> Rows:
    """Units, which follow the names in brackets, are lattice sites and steps throughout."""
    rows = csv.DictReader(text.splitlines())
    return [{name.split(" [")[0]: value for name, value in row.items()} for row in rows]


def simulate(options: argparse.Namespace, case: Case, centres: Path) -> Rows:
    """Returns the history of the run in ten parts, from the example's own tracker."""
    # fmt: off
    frames = read_rows(output_of(
        options.emulsion, "--nx", options.length, "--ny", WIDTH, "--seed", case.seed,
        *(("--posts", case.period) if case.period else ("--wetted",)),
        "--acceleration", case.acceleration, "--relax", options.relax, "--steps", options.steps,
        "--centres", centres, "--overlap", "--device", options.device))
    # fmt: on
    parts = np.array_split(np.arange(1, len(frames)), 10)
    return [{**frames[0], "lost": "0"}] + [
        {**frames[part[-1]], "lost": str(sum(int(frames[k]["lost"]) for k in part))}
        for part in parts
    ]


def analyse(options: argparse.Namespace, centres: Path) -> dict[str, Rows]:
    """The first third of the flow is left out, as it is not yet steady."""
    run, top = centres.with_suffix(".h5"), WIDTH - 0.5
    # fmt: off
    output_of(options.tool, "track", centres, "-o", run, "--device", "cpu", "--threads", 1,
              "--box", f"0:{options.length},-0.5:{top}", "--periodic", "x")
    # fmt: on

    def stats(*words: object) -> Rows:
        frames = f"{options.steps // STEPS_A_FRAME // 3}:"
        return read_rows(
            output_of(options.tool, "stats", run, *words, "--axis", "y", "--frames", frames)
        )

    return {
        "gamma": stats("gamma", "--bins", BINS),
        "velocity": stats("velocity", "--bins", BINS),
        "slip": stats("slip", "--degree", 2, "--depth", SLIP_DEPTH),
    }


def run_case(options: argparse.Namespace, case: Case, turn: threading.Semaphore) -> dict[str, Rows]:
    with tempfile.TemporaryDirectory() as scratch:
        centres = Path(scratch) / "centres.csv"
        with turn:
            history = simulate(options, case, centres)
        counts = {name: " ".join(row[name] for row in history) for name in ("droplets", "lost")}
        print(f"{case}\n  droplets {counts['droplets']}\n  lost {counts['lost']}", flush=True)
        tables = {"history": [{k: row[k] for k in ("step", *counts)} for row in history]}
        tables |= analyse(options, centres)
    slips = ", ".join(f"{float(row['slip']):.3g} at y = {row['y']}" for row in tables["slip"])
    print(f"{case}\n  slip {slips}", flush=True)
    labels = {name: str(value) for name, value in vars(case).items()}
    return {name: [labels | row for row in rows] for name, rows in tables.items()}


def measure(options: argparse.Namespace) -> None:
    """Two simulations run at once, so that the GPU is not idle while one starts. Their analysis
    goes on beside them, on the CPU. Each case is saved when it is done."""
    cases = [
        Case(period, seed, acceleration)
        for seed in range(options.seeds)
        for acceleration in options.accelerations
        for period in options.periods
    ]
    turn = threading.Semaphore(2)
    with ThreadPoolExecutor(8) as pool:
        for number, tables in enumerate(pool.map(lambda c: run_case(options, c, turn), cases)):
            for name, rows in tables.items():
                with (options.folder / f"{name}.csv").open("a", newline="") as file:
                    writer = csv.DictWriter(file, list(rows[0]))
                    if number == 0:
                        writer.writeheader()
                    writer.writerows(rows)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="rough_walls.sh", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="for the CSV files and the plot")
    add("--only", choices=("measure", "plot"), help="do one half; only plotting needs Matplotlib")
    add("--pilot", action="store_true", help="short runs at three forcings, with no plot")
    add("--steps", type=int, default=300_000, help="of flow (default %(default)s)")
    add("--relax", type=int, default=50_000, help="steps at rest before it (default %(default)s)")
    add("--seeds", type=int, default=4, help="runs for each wall (default %(default)s)")
    add("--length", type=int, default=2400, help="a multiple of 600 (default %(default)s)")
    add("--acceleration", type=float, default=1.2e-6, help="of the fluid (default %(default)s)")
    add("--device", choices=("auto", "cpu", "gpu"), default="auto")
    add("--tool", required=True, help=argparse.SUPPRESS)
    add("--emulsion", required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.periods, options.accelerations = PERIODS, [options.acceleration]
    if options.pilot:
        options.accelerations = [factor * options.acceleration for factor in (0.6, 1, 1.6)]
        options.periods, options.seeds, options.only = [min(PERIODS[1:])], 1, "measure"
        options.steps, options.relax = options.steps // 2, options.relax // 2
    if (
        options.steps < 10 * STEPS_A_FRAME
        or options.seeds < 2 - options.pilot
        or options.length % max(PERIODS)
    ):
        parser.error("give at least 5000 steps and two seeds, and a length that 600 divides")
    if options.only != "plot" and any(options.folder.glob("*.csv")):
        parser.error(f"{options.folder} already holds results; name another, or use --only plot")
    return options


def main() -> None:
    options = parse_options()
    if options.only != "plot":
        options.folder.mkdir(parents=True, exist_ok=True)
        measure(options)
    if options.only != "measure":
        from rough_walls_plot import plot  # a GPU node need not have Matplotlib

        plot(options.folder, WIDTH)


if __name__ == "__main__":
    main()
