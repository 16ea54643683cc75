"""The processes of a run: one, or all those that torchrun started."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed

from stc.core.errors import UsageError
from stc.core.parallel import Shard
from stc.nets.store import choose_device


@dataclass(frozen=True, slots=True)
class Team:
    """Only the leader validates and writes."""

    device: torch.device
    rank: int = 0
    size: int = 1
    neighbours: int = 1  # processes on this machine

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def most(self, *values: float) -> list[float]:
        """The greatest of each value over the team, so that all decide alike. It waits for everyone."""
        return self._reduce(values, distributed.ReduceOp.MAX)

    def mean(self, value: float) -> float:
        return self._reduce((value,), distributed.ReduceOp.SUM)[0] / self.size

    def _reduce(self, values: tuple[float, ...], how: distributed.ReduceOp.RedOpType) -> list[float]:
        shared = torch.tensor(values, dtype=torch.float64)
        if self.size > 1:
            distributed.all_reduce(shared, how)
        return shared.tolist()


@contextmanager
def join_team(device_name: str) -> Iterator[Team]:
    device, (rank, size) = choose_device(device_name), Shard.parse(None)
    if size == 1:
        yield Team(device)
        return
    neighbours = int(os.environ["LOCAL_WORLD_SIZE"])
    if device.type == "mps" or (device.type == "cuda" and neighbours > torch.cuda.device_count()):
        raise UsageError("Each process needs a CUDA card of its own. Start fewer, or use --device cpu.")
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ["LOCAL_RANK"])))
    if rank:
        logging.getLogger("stc").setLevel(logging.ERROR)
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(device, rank, size, neighbours)
    finally:
        distributed.destroy_process_group()
