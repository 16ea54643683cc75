"""Sharing work between cores and between machines."""

import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from logging.handlers import BufferingHandler
from multiprocessing import get_context, parent_process
from typing import Any, NamedTuple

import cv2

from stc.core.errors import StcError, UsageError

# Forked workers share the fonts and words already loaded, and don't run the caller's script again.
WORKERS = get_context("fork" if sys.platform == "linux" else "spawn")


class Shard(NamedTuple):
    number: int = 0
    total: int = 1

    @classmethod
    def parse(cls, text: str | None) -> Shard:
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
    return os.process_cpu_count() or 1


def map_threads[T, R](function: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items, buffersize=4 * threads)


def map_processes[T, R](function: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """The function is sent to each worker once. What the workers log is logged here, each message once."""
    if workers <= 1:
        yield from map(function, items)
        return
    told: set[tuple[int, str]] = set()
    try:
        with ProcessPoolExecutor(workers, WORKERS, initializer=_start_worker, initargs=(function,)) as pool:
            for result, messages in pool.map(_work, items, buffersize=3 * workers):
                for message in sorted(messages - told):
                    logging.getLogger("stc").log(message[0], "%s", message[1])
                told |= messages
                yield result
    except BrokenProcessPool:
        raise StcError("A worker was killed, perhaps for lack of memory. Use fewer, and --resume if you can.") from None


def prepare_worker(_: int = 0) -> None:
    cv2.setNumThreads(0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the main process ends the job


_worker: tuple[Callable[[Any], Any], BufferingHandler]


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _worker
    _worker = function, BufferingHandler(capacity=1 << 30)
    package = logging.getLogger("stc")
    package.handlers, package.propagate = [_worker[1]], False
    prepare_worker()
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(item: object) -> tuple[Any, set[tuple[int, str]]]:
    function, log = _worker
    result = function(item)
    messages = {(record.levelno, record.getMessage()) for record in log.buffer}
    log.flush()
    return result, messages
