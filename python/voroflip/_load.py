"""Loads the extension, and with it OpenMP."""

import importlib
import os


def load_core() -> None:
    # GCC's OpenMP threads spin for milliseconds at each barrier, which on shared cores slows a
    # frame tens of times. The runtime reads this setting once, when it is loaded.
    ours = not {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT"} & os.environ.keys()
    if ours:
        os.environ["GOMP_SPINCOUNT"] = "1000"
    try:
        core = importlib.import_module("._core", __package__)
    finally:
        if ours:
            del os.environ["GOMP_SPINCOUNT"]
    os.register_at_fork(before=core.end_idle_threads)


load_core()
