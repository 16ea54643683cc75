"""`stc train`."""

import math
import time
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
from stc.cli.tables import print_table

_RECIPES = (
    "`recognizer` (the default), `detector`, `fine-tune`, `tps-resnet-bilstm-ctc`, `octave-spotter`, "
    "one of their variants, or a TOML file."
)


def train(
    out: Annotated[Path, Option(help="Folder for the run and its model.")],
    recipe: Annotated[str | None, Option(help=_RECIPES)] = None,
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

    Example: `stc train --recipe fine-tune --data my-set --out run`
    """
    deadline = math.inf if max_minutes is None else time.monotonic() + 60 * max_minutes
    limit_threads(threads)
    from stc.train import run

    material = {"synth.lexicon": lexicon, "synth.fonts": fonts, "synth.backgrounds": backgrounds, "synth.seed": seed}
    settings = overrides(assignments, {"data": data, "val": val, "init": init, "seed": seed, **material})
    changes = run.train(
        recipe, out, settings, resume=resume, deadline=deadline, device=device, threads=threads, workers=workers
    )
    if changes:
        rows = ((a.set, a.measure.replace("_", " "), a.count, f"{a.value:.1%}", f"{b.value:.1%}") for a, b in changes)
        print_table(["set", "measure", "count", "before", "after"], rows)
