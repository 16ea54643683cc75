"""The one training loop."""

import logging
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any

import torch
from tqdm import tqdm

from stc.core.models import Part
from stc.nets import store
from stc.train.metrics import Metrics
from stc.train.optimiser import Optimiser
from stc.train.steps import Stepper
from stc.train.task import Figures, Task
from stc.train.team import Team

_GRACE = 8  # seconds that a validation may still take once the run has to end

log = logging.getLogger(__name__)


class Loop:
    def __init__(self, task: Task[Any], team: Team, stop: threading.Event) -> None:
        self._task, self._team, self._stop = task, team, stop
        self.part = Part(task.checkpoint.path.parent, task.name)
        task.net.to(team.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._optimiser = Optimiser(task.net, task.muon_parameters(), task.paces(), task.settings.optimiser)
        self.position = task.checkpoint.restore(self._optimiser)
        self._metrics = Metrics(self.part.folder, task.name, self.position.step)
        self._losses: list[float] = []
        self._validation_seconds = 0.0  # of the last whole one

    def run(self, workers: int, deadline: float = math.inf) -> None:
        """Train to the last step, to the `time.monotonic` deadline, or until the stop, and store the model.

        The schedule ends at whichever of the first two comes sooner.
        """
        settings, position = self._task.settings, self.position
        if settings.keep == "best" and settings.init and not position.step:  # the weights to beat
            self._validate(0.75 * time.monotonic() + 0.25 * deadline)
        stepper = Stepper(self._task, self._optimiser, self._team, workers, position.step)
        hidden = None if self._team.leads else True
        with tqdm(None, self._task.name, settings.steps, initial=position.step, unit="step", disable=hidden) as bar:
            for left in self._steps(stepper, deadline):
                bar.total = position.step + left
                bar.set_postfix(loss=f"{self._losses[-1]:.3f}", refresh=False)
                bar.update()
        self._save()
        if self._team.leads and (settings.keep == "last" or not self.part.weights.exists()):
            self._store({})
        if self._losses:
            self._validate(deadline + _GRACE)

    def _steps(self, stepper: Stepper, deadline: float) -> Iterator[int]:
        """After each step, about how many are left."""
        settings, position = self._task.settings, self.position
        began = saved = time.monotonic()
        minutes_before, step_seconds = position.minutes, 0.0
        while position.step < settings.steps:
            now, end = time.monotonic(), deadline - self._validation_seconds - step_seconds
            stopped, elapsed = self._team.most(self._stop.is_set(), (now - began) / (end - began) if now < end else 1)
            if stopped or elapsed >= 1:
                return
            self._losses.append(stepper(position.step, max(position.step / settings.steps, elapsed)))
            step_seconds = max(time.monotonic() - now, 1e-3)
            position.step += 1
            position.minutes = minutes_before + (now + step_seconds - began) / 60
            yield int(min(settings.steps - position.step, (end - now) / step_seconds))
            if position.step % settings.validate_every == 0 or position.step == settings.steps:
                self._validate(deadline + _GRACE)
            if now - saved >= 60 * settings.checkpoint_minutes:
                self._save()
                saved = now

    def _validate(self, limit: float) -> None:
        losses, self._losses = self._losses, []
        if not self._team.leads:
            return
        began, cut = time.monotonic(), False

        def late() -> bool:
            nonlocal cut
            return (cut := time.monotonic() > (min(limit, began + _GRACE) if self._stop.is_set() else limit))

        scores = self._task.validate(late)
        self._metrics.add(self.position, losses, scores)
        if cut:
            log.info("  Validation was cut short for lack of time.")
        else:
            self._validation_seconds = time.monotonic() - began
        if self._task.settings.keep == "best":
            self._keep_if_best({} if cut else scores)

    def _keep_if_best(self, scores: dict[str, Figures]) -> None:
        """The stored model carries its scores, so the best one outlives a kill. Of equals, the later is kept."""
        best = self.part.describe().training.get("validation", {}) if self.part.weights.exists() else {}
        if not best or (scores and (scores.keys() != best.keys() or self._merit(scores) >= self._merit(best))):
            self._store(scores)

    def _merit(self, scores: dict[str, Figures]) -> float:
        return fmean(figures[key] for figures in scores.values() for key in self._task.measures)

    def _store(self, scores: dict[str, Figures]) -> None:
        training = asdict(self.position) | ({"validation": scores} if scores else {})
        store.store(self.part, self._task.net, replace(self._task.description, training=training))

    def _save(self) -> None:
        if self._team.leads:
            self._task.checkpoint.write(self._task.description, self._task.net, self._optimiser, self.position)


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """An event that Ctrl-C and SIGTERM set, in place of ending the process."""
    stop = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
