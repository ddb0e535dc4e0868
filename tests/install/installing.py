"""Runs programs, and knows what the main job must give."""

import csv
import os
import re
import shlex
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("VOROFLIP_BUILD", ROOT / "build")).resolve()
EXAMPLES = ROOT / "examples"
VERSION = re.search(r"project\(voroflip VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]


def run(*words, status=0, **environment):
    """Returns what the program printed: on stdout, or on stderr if it is meant to fail."""
    done = subprocess.run(
        [str(word) for word in words],
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        capture_output=True,
        text=True,
        timeout=1200,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


def launcher(ranks):
    settings = ("OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM")
    settings += ("OMPI_MCA_rmaps_base_oversubscribe", "OMPI_MCA_mpi_yield_when_idle")
    mpirun = shlex.split(os.environ.get("VOROFLIP_TEST_MPIRUN", "mpirun"))
    shared_cores = "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"
    return ["env", *(f"{name}=1" for name in settings), shared_cores, *mpirun, "-n", ranks]


def build_project(source, folder, *options):
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", f"-Dcheckout={ROOT}", *options)
    run("cmake", "--build", folder, "--parallel", 2)
    return Path(folder).resolve()


def check_tool(tool, ranks=1):
    """The tool finds the swaps that `synth` planted."""
    foam = ("--size", "256x192", "--spacing", 16, "--frames", 6, "--overwrite")
    planted = list(csv.DictReader(run(tool, "synth", "-o", "foam.h5", *foam).splitlines()))
    options = ("--threshold", 0, "--periodic", "xy", "--overwrite")
    run(*(launcher(ranks) if ranks > 1 else ()), tool, "track", "foam.h5", "-o", "run.h5", *options)
    found = list(csv.DictReader(run(tool, "export", "run.h5", "frames").splitlines()))
    assert sum(int(frame["lost"]) for frame in planted) > 0
    for column in ("droplets", "links", "lost", "gained"):
        assert [frame[column] for frame in found] == [frame[column] for frame in planted]


def check_embed(program, **environment):
    """One row of four droplets slides past its two neighbouring rows."""
    printed = run(program, **environment)
    events = re.findall(r"frame (\d+): (\w+) at \((\S+), (\S+)\)", printed)
    found = [(int(frame), kind, float(x), float(y)) for frame, kind, x, y in events]
    assert sorted(found) == [(5, "t1", 11.5 + 24 * i, y) for i in range(4) for y in (24, 48)]


def check_embed_mpi(program, **environment):
    printed = run(*launcher(3), program, **environment)
    assert printed.strip() == "64 droplets and 128 links on 3 ranks"


def needed_libraries(binary):
    return re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", binary))


def without_comments(header):
    return re.sub(r"/\*.*?\*/", "", Path(header).read_text(), flags=re.DOTALL)


def declared_functions(header):
    """The header's own functions, as the compiler lists them."""
    run("mpicc", "-fsyntax-only", "-aux-info", "declared.txt", "-x", "c", header)
    lines = Path("declared.txt").read_text().splitlines()
    own = [line for line in lines if f"/{Path(header).name}:" in line and " extern " in line]
    return {re.search(r"(\w+) \(", line.split("*/", 1)[1])[1] for line in own}
