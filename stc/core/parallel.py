"""Sharing work between cores and between machines."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from stc.core.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")


class Shard(NamedTuple):
    number: int = 0
    total: int = 1

    @classmethod
    def parse(cls, text: str | None) -> "Shard":
        """`I/N`, counted from 0. With no text, the rank that torchrun gave this process."""
        if text is None and "TORCHELASTIC_RUN_ID" in os.environ:
            text = f"{os.environ['RANK']}/{os.environ['WORLD_SIZE']}"
        match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text or "0/1")
        if not match or int(match[1]) >= int(match[2]):
            raise UsageError(f"--shard takes I/N with I from 0 to N - 1, such as 0/4, not {text!r}")
        return cls(int(match[1]), int(match[2]))

    def of(self, count: int) -> range:
        """Shards are consecutive, so that their outputs in order are the output of one process."""
        return range(count * self.number // self.total, count * (self.number + 1) // self.total)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_ahead(pool: Executor, function: Callable[[T], R], items: Iterable[T], ahead: int) -> Iterator[R]:
    """Results in order. Unlike `pool.map`, it starts only `ahead` items early, so memory stays flat."""
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def map_threads(function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from map_ahead(pool, function, items, 4 * threads)
