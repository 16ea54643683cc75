"""`stc train`."""

import math
from pathlib import Path
from typing import Annotated

from typer import Option

from stc.cli.options import (
    Assignments,
    Backgrounds,
    Device,
    DeviceOption,
    Fonts,
    Lexicons,
    Seed,
    Threads,
    limit_threads,
    overrides,
)


def train(
    out: Annotated[Path, Option(help="Folder for the run and its model.")],
    recipe: Annotated[str | None, Option(help="`recognizer` (the default), `detector`, or a TOML file.")] = None,
    data: Annotated[list[Path] | None, Option(help="Labelled set to mix with the rendered text.")] = None,
    val: Annotated[list[Path] | None, Option(help="Labelled set to validate on.")] = None,
    lexicon: Lexicons = None,
    fonts: Fonts = None,
    backgrounds: Backgrounds = None,
    assignments: Assignments = None,
    init: Annotated[Path | None, Option(help="Model folder to start from, or `built-in`.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the checkpoint in --out.")] = False,
    max_minutes: Annotated[float | None, Option(min=0, help="Stop by then, with the rate wound down.")] = None,
    seed: Seed = None,
    device: DeviceOption = Device.AUTO,
    threads: Threads = None,
    workers: Annotated[int | None, Option(min=0, max=1024, help="Rendering processes. Default: none on a CPU.")] = None,
) -> None:
    """Train a model on text rendered on the fly, mixed with any labelled sets.

    Example: `stc train --recipe recognizer --data my-crops --init built-in --max-minutes 20 --out run`
    """
    limit_threads(threads)
    from stc.train import run

    material = {"synth.lexicon": lexicon, "synth.fonts": fonts, "synth.backgrounds": backgrounds, "synth.seed": seed}
    settings = overrides(assignments, {"data": data, "val": val, "init": init, "seed": seed, **material})
    minutes = math.inf if max_minutes is None else max_minutes
    run.train(
        recipe, out, settings, resume=resume, max_minutes=minutes, device=device, threads=threads, workers=workers
    )
