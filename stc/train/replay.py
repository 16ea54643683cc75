"""Keeping a GPU busy when it trains faster than the cores render."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from random import Random

from stc.train.task import Batch

type Numbered = tuple[int, Batch]


class Replay:
    """Gives the next new batch if it is ready, and otherwise one of the latest again."""

    def __init__(self, fetch: Callable[[], Numbered], megabytes: float) -> None:
        self._fetch, self._room = fetch, megabytes * 2**20
        self._kept: deque[Numbered] = deque()
        self._random = Random(0)
        self._fetcher = ThreadPoolExecutor(1)
        self._coming = self._fetcher.submit(fetch)

    def __call__(self) -> Numbered:
        if self._kept and not self._coming.done():
            return self._random.choice(self._kept)
        batch, self._coming = self._coming.result(), self._fetcher.submit(self._fetch)
        self._kept.append(batch)
        self._room -= _size(batch)
        while self._room < 0:
            self._room += _size(self._kept.popleft())
        return batch


def _size(batch: Numbered) -> int:
    return sum(tensor.nbytes for tensor in batch[1].values())
