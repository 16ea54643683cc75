"""A training run from recipe to model folder."""

import logging
import math
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import torch

from stc.core.errors import StcError, UsageError
from stc.core.files import PARTIAL, require_empty
from stc.core.models import SPOTTER, TPS
from stc.core.parallel import cores
from stc.core.recipes import RECIPE_FILE, load_recipe, save_recipe, validate
from stc.train.checkpoint import Checkpoint
from stc.train.comparison import Score, measure
from stc.train.detector import DetectorSettings, DetectorTask
from stc.train.export import export
from stc.train.fine_tune import FineTuneSettings, TunedDetector, TunedRecognizer, carry_detector, fine_tune_settings
from stc.train.loop import Loop, stop_requests
from stc.train.recognizer import NineStepRecognizerSettings, NineStepRecognizerTask, RecognizerSettings, RecognizerTask
from stc.train.sets import Sets
from stc.train.spotter import SpotterSettings, SpotterTask
from stc.train.task import Task
from stc.train.team import Team, join_team
from stc.train.tps import TpsSettings, TpsTask

RECIPES: dict[str, tuple[Any, Any]] = {
    "recognizer": (RecognizerTask, RecognizerSettings),
    "recognizer-nine-step": (NineStepRecognizerTask, NineStepRecognizerSettings),
    "detector": (DetectorTask, DetectorSettings),
    "fine-tune": (TunedRecognizer, FineTuneSettings),
    **dict.fromkeys((TPS, f"{TPS}-narrow"), (TpsTask, TpsSettings)),
    **dict.fromkeys((SPOTTER, f"{SPOTTER}-fine-tune", f"{SPOTTER}-narrow"), (SpotterTask, SpotterSettings)),
}
CHECKPOINT_FILE, SECOND_CHECKPOINT_FILE = "checkpoint.safetensors", "checkpoint-detector.safetensors"
_CLOSING_SECONDS = 20  # of --max-minutes, kept for storing and exporting a network

log = logging.getLogger(__name__)


def train(
    recipe: str | Path | None,
    out: Path,
    overrides: Mapping[str, Any],
    *,
    resume: bool = False,
    deadline: float = math.inf,
    device: str = "auto",
    threads: int | None = None,
    workers: int | None = None,
) -> list[tuple[Score, Score]]:
    """With `resume`, the recipe stored in `out` goes on, changed by any overrides. `deadline` is `time.monotonic`.

    Fine-tuning returns its scores before and after.
    """
    with join_team(device) as team:
        table = _recipe(recipe, out, overrides, resume)
        team.most(0)  # everyone has looked at the folder before the leader writes to it
        cv2.setNumThreads(0)  # crops are too small to share out, and forked workers must not inherit a pool
        share = threads or max(1, cores() // team.neighbours)
        if threads or team.size > 1:
            torch.set_num_threads(share)
        run = _Run(out, team, (0 if team.device.type == "cpu" else share - 1) if workers is None else workers, deadline)
        kind, form = RECIPES[table["base"]]
        settings = fine_tune_settings(table) if form is FineTuneSettings else validate(form, table)
        task = kind(settings, Sets(settings), Checkpoint(out / CHECKPOINT_FILE))
        if isinstance(task, TunedRecognizer):
            return run.fine_tune(task)
        with stop_requests() as stop:
            run.begin(task)
            run.fit(task, stop, deadline)
        return []


def _recipe(recipe: str | Path | None, out: Path, overrides: Mapping[str, Any], resume: bool) -> dict[str, Any]:
    if not (resume and (out / RECIPE_FILE).is_file()):
        require_empty(out, "Choose another --out, or go on with its run by adding --resume.")
        return load_recipe(recipe or "recognizer", RECIPES, overrides)
    table = load_recipe(out / RECIPE_FILE, RECIPES, overrides)
    if recipe and load_recipe(recipe, RECIPES)["base"] != table["base"]:
        raise UsageError(f"{out} holds a {table['base']} run. Leave out --recipe, or choose another --out.")
    return table


@dataclass(frozen=True, slots=True)
class _Run:
    out: Path
    team: Team
    workers: int
    deadline: float

    def begin(self, task: Task[Any]) -> None:
        if self.team.leads:
            for leftover in self.out.glob(f".*{PARTIAL}"):  # of a process that was killed as it wrote
                leftover.unlink()
            save_recipe(task.settings, self.out)
            task.store_extras(self.out)

    def fit(self, task: Task[Any], stop: threading.Event, deadline: float) -> None:
        loop = Loop(task, self.team, stop)
        try:
            loop.run(self.workers, deadline - min(max(deadline - time.monotonic(), 0) / 3, _CLOSING_SECONDS))
        except RuntimeError as error:  # torch has no kinds of its own for these
            if any(sign in str(error) for sign in ("out of memory", "can't allocate memory", "DataLoader worker (pid")):
                raise StcError(
                    "Memory ran out, or a worker was killed. "
                    "Go on with --resume, with fewer --workers, or a smaller batch and a larger `accumulate`."
                ) from None
            raise
        if self.team.leads:
            if examples := task.examples():
                export(loop.part, examples)
            log.info("%s: the weights of step %d", loop.part.weights, loop.part.describe().training["step"])

    def fine_tune(self, recognizer: TunedRecognizer) -> list[tuple[Score, Score]]:
        settings, photos = recognizer.settings, recognizer.sets.only_photos()
        second = Checkpoint(self.out / SECOND_CHECKPOINT_FILE)
        detector = TunedDetector(settings.detector, photos, second) if photos.training else None

        def scores(model: str | Path) -> list[Score]:
            wanted = recognizer.sets, recognizer.rendered, settings.validation_size
            return list(measure(model, *wanted)) if self.team.leads else []

        with stop_requests() as stop:
            self.begin(recognizer)
            began = time.monotonic()
            before = scores(settings.init)
            end = self.deadline - (time.monotonic() - began)  # scoring will take as long again
            self.fit(recognizer, stop, (time.monotonic() + end) / 2 if detector else end)
            if detector and not self.team.most(stop.is_set())[0]:
                self.fit(detector, stop, end)
            if self.team.leads:
                carry_detector(settings.init, self.out)
            return list(zip(before, scores(self.out), strict=True))
