"""Timing whole processes. Needs a POSIX system."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

STC = [sys.executable, "-m", "stc"]


class Cost(NamedTuple):
    wall: float
    cpu: float  # user and system seconds, children included
    megabytes: float  # peak of the largest process


def measure(command: list[object]) -> Cost:
    """Run on one thread, unless the command starts workers of its own."""
    began = time.perf_counter()
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment
    )
    messages = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed:\n{messages}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)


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
