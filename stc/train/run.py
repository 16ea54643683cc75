"""A training run from recipe to model folder."""

import math
import time
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import cv2
import torch

from stc.core.errors import UsageError
from stc.core.files import require_empty
from stc.core.models import Part
from stc.core.parallel import Shard, cores
from stc.core.recipes import RECIPE_FILE, load_recipe, save_recipe, validate
from stc.nets import store
from stc.train.export import export
from stc.train.loop import Loop
from stc.train.task import Task

RECIPES = ("recognizer", "detector")
_CLOSING_SECONDS = 45  # of --max-minutes, kept for the last validation and the export


def train(
    recipe: str | Path | None,
    out: Path,
    overrides: Mapping[str, Any],
    *,
    resume: bool = False,
    max_minutes: float = math.inf,
    device: str = "auto",
    threads: int | None = None,
    workers: int | None = None,
) -> None:
    """With `resume`, the recipe stored in `out` goes on, changed by any overrides."""
    deadline = time.monotonic() + 60 * max_minutes - min(15 * max_minutes, _CLOSING_SECONDS)
    if Shard.parse(None).total > 1:
        raise UsageError("Training runs in one process. Start it without torchrun.")
    if resume and (out / RECIPE_FILE).is_file():
        table = load_recipe(out / RECIPE_FILE, RECIPES, overrides)
        if recipe and load_recipe(recipe, RECIPES)["base"] != table["base"]:
            raise UsageError(f"{out} holds a {table['base']} run. Leave out --recipe, or choose another --out.")
    else:
        require_empty(out, "Choose another --out, or go on with its run by adding --resume.")
        table = load_recipe(recipe or RECIPES[0], RECIPES, overrides)
    chosen = store.choose_device(device)
    cv2.setNumThreads(0)  # crops are too small to share out, and forked workers must not inherit a pool
    if threads:
        torch.set_num_threads(threads)
    if workers is None:
        workers = 0 if chosen.type == "cpu" else (threads or cores()) - 1

    task = _open_task(table)
    loop = Loop(task, out, chosen, workers)
    out.mkdir(parents=True, exist_ok=True)
    save_recipe(task.settings, out)
    loop.run(deadline)

    part = Part(out, task.name)
    task.store_extras(out)
    store.store(part, task.net, replace(task.description, training=asdict(loop.position)))
    export(part, list(task.examples()))


def _open_task(table: dict[str, Any]) -> Task[Any]:
    if table["base"] == "detector":
        from stc.train.detector import DetectorSettings, DetectorTask

        return DetectorTask(validate(DetectorSettings, table))
    from stc.train.recognizer import RecognizerSettings, RecognizerTask

    return RecognizerTask(validate(RecognizerSettings, table))
