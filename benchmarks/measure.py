"""Timing whole processes. Needs a POSIX system."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

STC = [sys.executable, "-m", "stc"]
# A process starts with its parent's peak memory, so a small one launches it.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float  # user and system seconds, children included
    megabytes: float  # peak of the largest process


def measure(command: list[object]) -> Cost:
    """Run on one thread, unless the command starts workers of its own."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launch, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    wall, cpu, peak = map(float, done.stdout.split())
    return Cost(wall, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10))


def report(name: str, count: int, cost: Cost) -> float:
    """Print a row, and return items per CPU second."""
    rates = f"{count / cost.cpu:9.1f} /CPU s {count / cost.wall:9.1f} /s"
    print(f"{name:44} {count:8} {cost.wall:7.2f} s {rates} {cost.megabytes:6.0f} MB", flush=True)
    return count / cost.cpu


def python(code: str, *arguments: object) -> list[object]:
    """A program that has `stc`, and its arguments in `a`."""
    return [sys.executable, "-c", f"import stc, sys; a = sys.argv[1:]; {code}", *arguments]


def both_ways(name: str, count: int, command: list[object], program: list[object], out: Path | None = None) -> float:
    """Time a job through the command line and through Python, and return the first's rate. `out` is removed."""
    rates = []
    for title, whole in {name: [*STC, *command], "  Python": program}.items():
        rates.append(report(title, count, measure(whole)))
        if out and out.exists():
            shutil.rmtree(out) if out.is_dir() else out.unlink()
    return rates[0]


def sizes(usual: int) -> tuple[int, int]:
    """A tenth of a usual job, and ten times it."""
    return usual // 10, usual * 10
