"""The one training loop."""

import json
import logging
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch.utils.data import DataLoader
from tqdm import tqdm

from stc.core.errors import StcError
from stc.core.parallel import prepare_worker
from stc.train import checkpoint
from stc.train.checkpoint import CHECKPOINT_FILE, Position
from stc.train.optimiser import Optimiser
from stc.train.task import Task

METRICS_FILE = "metrics.jsonl"

log = logging.getLogger(__name__)


class Loop:
    def __init__(self, task: Task[Any], folder: Path, device: torch.device, workers: int) -> None:
        self._task, self._folder, self._device, self._workers = task, folder, device, workers
        task.net.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._optimiser = Optimiser(task.net, task.muon_parameters(), task.settings.optimiser)
        self.position = Position()
        if (folder / CHECKPOINT_FILE).exists():
            self.position = checkpoint.restore(folder, task.description, task.net, self._optimiser)
        else:
            task.initialise()
        self._losses: list[float] = []

    def run(self, deadline: float = math.inf) -> None:
        """Train to the last step, to the `time.monotonic` deadline, or until Ctrl-C or SIGTERM.

        The learning rate reaches zero at whichever of the first two comes sooner.
        """
        task, settings, position = self._task, self._task.settings, self.position
        steps = range(position.step, settings.steps)
        batches: DataLoader[Any] = DataLoader(
            task.batches, None, sampler=steps, num_workers=self._workers, worker_init_fn=prepare_worker
        )
        began = saved = time.monotonic()
        minutes_before = position.minutes
        with (
            _stop_requests() as stop,
            tqdm(total=settings.steps, initial=position.step, unit="step", disable=None) as bar,
        ):
            for batch in batches:
                now = time.monotonic()
                if stop.is_set() or now >= deadline:
                    break
                self._step(batch, max(position.step / settings.steps, (now - began) / (deadline - began)))
                position.minutes = minutes_before + (now - began) / 60
                bar.set_postfix(loss=f"{self._losses[-1]:.3f}", refresh=False)
                bar.update()
                if position.step % settings.validate_every == 0:
                    self._validate()
                if now - saved >= 60 * settings.checkpoint_minutes:
                    self._save()
                    saved = now
            self._save()
        if self._losses:
            self._validate()

    def _step(self, batch: dict[str, torch.Tensor], progress: float) -> None:
        self._task.net.train()
        torch.manual_seed(self._task.settings.seed + self.position.step)  # so that a resumed run draws the same
        with torch.autocast(self._device.type, torch.bfloat16, enabled=_has_bfloat16(self._device)):
            loss = self._task.loss({name: tensor.to(self._device) for name, tensor in batch.items()})
        value = loss.item()
        if not math.isfinite(value):
            raise StcError(
                f"The loss became {value} at step {self.position.step}: training diverged. "
                "Lower optimiser.muon_rate and optimiser.adam_rate with --set, and go on with --resume."
            )
        loss.backward()
        self._optimiser.step(self.position.step, progress)
        self._losses.append(value)
        self.position.step += 1

    def _validate(self) -> None:
        self._task.net.eval()
        scores, loss = self._task.validate(), sum(self._losses) / len(self._losses)
        self._losses.clear()
        record = {
            "step": self.position.step,
            "minutes": round(self.position.minutes, 2),
            "loss": loss,
            "validation": scores,
        }
        with open(self._folder / METRICS_FILE, "a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")
        log.info(f"step {self.position.step}, {self.position.minutes:.1f} min, loss {loss:.3f}")
        for name, figures in scores.items():
            log.info(f"  {name}: " + ", ".join(f"{key} {value:.4g}" for key, value in figures.items()))

    def _save(self) -> None:
        checkpoint.write(self._folder, self._task.description, self._task.net, self._optimiser, self.position)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    stop = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
