"""One step of training: the team's batches go forward and backward, and the optimiser uses their mean gradient."""

import math
import time
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, Dataset

from stc.core.errors import StcError
from stc.core.parallel import WORKERS, prepare_worker
from stc.train.optimiser import Optimiser
from stc.train.replay import Numbered, Replay
from stc.train.task import Batch, Batches, Task
from stc.train.team import Team


class _Loss(nn.Module):
    def __init__(self, task: Task[Any]) -> None:
        super().__init__()
        self.net, self._loss = task.net, task.loss

    def forward(self, batch: Batch) -> Tensor:
        return self._loss(batch)


class _Numbered(Dataset[tuple[int, Batch | StcError]]):
    """An error travels as a value, or the loader would put a traceback into its message."""

    def __init__(self, batches: Batches) -> None:
        self._batches = batches

    def __getitem__(self, number: int) -> tuple[int, Batch | StcError]:
        try:
            return number, self._batches[number]
        except StcError as error:
            return number, error


class Stepper:
    """Two processes take the same batches as one that accumulates two."""

    def __init__(self, task: Task[Any], optimiser: Optimiser, team: Team, workers: int, first_step: int) -> None:
        self._net, self._settings, self._optimiser, self._team = task.net, task.settings, optimiser, team
        self._loss: Any = _Loss(task)
        if team.size > 1:  # a batch with no column, or no word, leaves some layers unused
            self._loss = DistributedDataParallel(self._loss, find_unused_parameters=True)
        self._precision = _precision(task.settings.precision, team.device)
        self._scaler = torch.amp.GradScaler(team.device.type, enabled=self._precision == torch.float16)
        each = task.settings.accumulate * team.size
        numbers = range(first_step * each + team.rank, task.settings.steps * each, team.size)
        loader: DataLoader[Any] = DataLoader(
            _Numbered(task.batches),
            None,
            sampler=numbers,
            num_workers=workers,
            multiprocessing_context=WORKERS if workers else None,
            pin_memory=team.device.type == "cuda",
            worker_init_fn=prepare_worker,
        )
        fetch = partial(_fetch, iter(loader), team.device)
        self._next = Replay(fetch, task.settings.replay_mb) if task.settings.replay_mb and workers else fetch

    def __call__(self, step: int, progress: float) -> float:
        """Returns the loss."""
        self._net.train()
        total, count = 0.0, self._settings.accumulate
        for left in reversed(range(count)):
            with self._loss.no_sync() if left and self._team.size > 1 else nullcontext():
                loss = self._forward() / count
                self._scaler.scale(loss).backward()
            total += loss.item()
        if not math.isfinite(total := self._team.mean(total)):
            self._optimiser.diverged(f"The loss became {total} at step {step}")
        self._scaler.step(self._optimiser, step, progress)  # type: ignore[arg-type]
        self._scaler.update()
        self._net.zero_grad()
        return total

    def _forward(self) -> Tensor:
        number, batch = self._next()
        torch.manual_seed(self._settings.seed + number)  # so that a resumed run draws the same
        with torch.autocast(self._team.device.type, self._precision, enabled=self._precision != torch.float32):
            return self._loss(batch)


def _fetch(batches: Iterator[tuple[int, Batch | StcError]], device: torch.device) -> Numbered:
    try:
        number, batch = next(batches)
    except (ConnectionError, EOFError, FileNotFoundError) as error:
        time.sleep(1)  # if a worker died as it handed a batch over, torch's signal handler is about to say so
        raise StcError(f"A worker was killed, or a file has gone ({error}). Go on with --resume.") from None
    if isinstance(batch, StcError):
        raise batch
    return number, {name: tensor.to(device, non_blocking=device.type == "cuda") for name, tensor in batch.items()}


def _precision(setting: str, device: torch.device) -> torch.dtype:
    """`auto` takes a half precision that the hardware computes in. Emulated, it is slower than float32."""
    if setting != "auto":
        return getattr(torch, setting)
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else torch.float32
