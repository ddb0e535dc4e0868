"""Runs `voroflip bench` and the peers that are present on the same input, and prints one table."""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Report = dict[str, Any]

FRAME_CASES = ["small", "big", "fine", "volume", "points2", "points3"]
MESH_CASES = ["triangulate2", "triangulate3"]
DISTRIBUTIONS = ["uniform", "gaussian", "shell", "grid", "clusters"]
MESH_POINTS = [100_000, 1_000_000]

# SciPy would take minutes on the larger cases.
CASES_OF_PEER = {
    "cupy": ["small", "big", "fine", "volume", "points2"],
    "opencv": ["small", "big", "fine"],
    "scipy": ["small", "big"],
    "cgal": ["points2", "points3", *MESH_CASES],
}
MODULE_OF_PEER = {"cupy": "cupy", "opencv": "cv2", "scipy": "scipy"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("cases", nargs="*", default=FRAME_CASES + MESH_CASES, metavar="CASE")
    parser.add_argument("--tool", required=True, help="the voroflip program")
    parser.add_argument("--cgal", type=Path, required=True, help="the CGAL peer, if it was built")
    parser.add_argument("--device", default="auto", help="for voroflip: auto, cpu or gpu")
    parser.add_argument("--peers", default=",".join(CASES_OF_PEER), help="default: %(default)s")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for any one program")
    arguments = parser.parse_args()
    if not set(arguments.peers.split(",")) <= {"none", *CASES_OF_PEER}:
        parser.error(f"--peers takes none, or names from {','.join(CASES_OF_PEER)}")
    return arguments


def peer_commands(arguments: argparse.Namespace) -> dict[str, list[str]]:
    pipelines = str(Path(__file__).parent / "peers" / "pipelines.py")
    commands = {}
    for peer in arguments.peers.split(","):
        if peer == "cgal" and arguments.cgal.is_file():
            commands[peer] = [str(arguments.cgal.resolve())]
        elif peer in MODULE_OF_PEER and importlib.util.find_spec(MODULE_OF_PEER[peer]):
            commands[peer] = [sys.executable, pipelines, peer]
        elif peer != "none":
            print(f"Skipping {peer}, which is not installed.", file=sys.stderr)
    return commands


def variants(case: str) -> list[tuple[str, list[str]]]:
    """The name and the options of each row that a case has."""
    if case not in MESH_CASES:
        return [(case, [])]
    return [
        (f"{case} {distribution}", ["--distribution", distribution, "--points", str(points)])
        for points in MESH_POINTS
        for distribution in DISTRIBUTIONS
    ]


def run(command: list[str], timeout: float) -> str | None:
    """The program's output, or None if it failed."""
    try:
        return subprocess.check_output(command, text=True, timeout=timeout)
    except (OSError, subprocess.SubprocessError) as error:
        print(error, file=sys.stderr)
        return None


def time_peers(
    arguments: argparse.Namespace, commands: dict[str, list[str]], ours: Report
) -> list[str]:
    cells = dict.fromkeys(commands, "")
    peers = [peer for peer in commands if ours["case"] in CASES_OF_PEER[peer]]
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/input.npy"
        if peers:
            run([arguments.tool, "synth", "-o", file, *ours["synth"].split()], arguments.timeout)
        for peer in peers:
            output = run([*commands[peer], file], arguments.timeout)
            cells[peer] = f"{json.loads(output)['frame_ms']:.1f}" if output else "failed"
    return list(cells.values())


def print_row(cells: list[str]) -> None:
    print(f"| {cells[0]:21} |", *(f"{cell:>10} |" for cell in cells[1:]), flush=True)


def main() -> int:
    arguments = parse_arguments()
    commands = peer_commands(arguments)
    columns = ["droplets", "frame", "first", "bare read", "peak MB", *commands]
    print_row(["case (times in ms)", *columns])
    print_row(["---", *["---:"] * len(columns)])
    devices, failures = set(), 0
    for case in arguments.cases:
        for name, options in variants(case):
            bench = [arguments.tool, "bench", case, "--json", "--device", arguments.device]
            output = run([*bench, *options], arguments.timeout)
            if not output:
                print_row([name, "failed"])
                failures += 1
                continue
            ours = json.loads(output)
            devices.add(f"{ours['device_name']} with {ours['threads']} CPU threads")
            times = [f"{ours[key]:.3f}" for key in ("frame_ms", "first_ms", "read_ms")]
            peak = f"{ours['peak_bytes'] / 1e6:.0f}"
            peers = time_peers(arguments, commands, ours)
            print_row([name, str(ours["droplets"]), *times, peak, *peers])
    for device in devices:
        print(f"\nvoroflip ran on {device}.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
