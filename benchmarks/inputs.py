"""Labelled sets for the jobs to work on, rendered once in a run."""

from pathlib import Path

from measure import STC, measure


def rendered(scratch: Path, recipe: str, count: int) -> Path:
    folder = scratch / f"{recipe}-{count}"
    if not folder.exists():
        measure([*STC, "synth", "--recipe", recipe, "--count", count, "--seed", 9, "--out", folder])
    return folder
