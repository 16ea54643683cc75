"""Writing a recipe's samples to disk, on several cores."""

import logging
import os
import signal
import threading
import tomllib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from logging.handlers import BufferingHandler
from multiprocessing import parent_process
from pathlib import Path

import cv2
from tqdm import tqdm

from stc.core.errors import StcError, UsageError
from stc.core.files import read_text, require_empty, write_atomically
from stc.core.parallel import Shard, map_ahead
from stc.core.recipes import RECIPE_FILE, save_recipe
from stc.data import crop_list
from stc.synth.outputs import FolderOutput, LmdbOutput, Stored, encode
from stc.synth.synthesizer import Synthesizer

log = logging.getLogger(__name__)


class Job:
    def __init__(self, synthesizer: Synthesizer, folder: Path, lmdb: bool = False, shard: Shard | None = None) -> None:
        if lmdb and synthesizer.makes_scenes:
            raise UsageError("An LMDB holds crops, and this recipe makes scenes. Use --format folder.")
        self._synthesizer, self._folder, self._shard = synthesizer, folder, shard or Shard()
        self._output = (
            LmdbOutput(folder, self._shard)
            if lmdb
            else FolderOutput(folder, self._shard, synthesizer.makes_scenes, len(synthesizer))
        )

    def run(self, workers: int = 1, resume: bool = False) -> int:
        """Returns how many samples were added."""
        self._claim(resume)
        wanted, done = self._shard.of(len(self._synthesizer)), self._output.resume()
        size = 8 if self._synthesizer.makes_scenes else 500
        chunks = [wanted[start : start + size] for start in range(done, len(wanted), size)]
        with tqdm(total=len(wanted), initial=done, unit="image", disable=None, delay=1) as bar:
            for batch in self._batches(chunks, min(workers, len(chunks))):
                self._output.append(batch)
                bar.update(len(batch))
        self._output.finish()
        if not self._synthesizer.makes_scenes:
            self._write_dictionary()
        return len(wanted) - done

    def _claim(self, resume: bool) -> None:
        """A folder is used only if it is empty, or holds this very job: another shard's part, or its own to resume."""
        settings, stored = self._synthesizer.engine.settings, self._folder / RECIPE_FILE
        sharded = self._shard.total > 1
        try:
            require_empty(self._folder, "Choose another --out, or finish its job by adding --resume.")
        except UsageError:
            if not stored.is_file() or not (resume or (sharded and not self._output.started())):
                raise
            before, now = tomllib.loads(read_text(stored)), settings.model_dump(mode="json")
            if not sharded and before.get("count", 0) <= now["count"]:  # a set can grow
                before["count"] = now["count"]
            if changed := [key for key in now if before.get(key) != now[key]]:
                raise UsageError(
                    f"{self._folder} was made with another {', '.join(changed)}. Choose another --out."
                ) from None
            if self._output.is_foreign():
                raise UsageError(
                    f"{self._folder} was made with another --format or --shard. Choose another --out."
                ) from None
        self._folder.mkdir(parents=True, exist_ok=True)
        save_recipe(settings, self._folder)

    def render(self, indices: range) -> list[Stored]:
        quality = self._synthesizer.engine.settings.jpeg_quality
        samples = ((index, self._synthesizer[index]) for index in indices)
        return [self._output.store(index, sample, encode(sample, quality)) for index, sample in samples]

    def _batches(self, chunks: list[range], workers: int) -> Iterator[list[Stored]]:
        if workers <= 1:
            yield from map(self.render, chunks)
            return
        told: set[str] = set()
        try:
            with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(self,)) as pool:
                for batch, errors in map_ahead(pool, _work, chunks, 2 * workers):
                    for error in sorted(set(errors) - told):
                        log.error("%s", error)
                    told.update(errors)
                    yield batch
        except BrokenProcessPool:
            raise StcError("A worker was killed, perhaps for lack of memory. Go on with --resume.") from None

    def _write_dictionary(self) -> None:
        characters = self._synthesizer.engine.charset or sorted({c for text in self._output.texts() for c in text})
        write_atomically(self._folder / crop_list.DICTIONARY, crop_list.dictionary(characters))


_worker: tuple[Job, BufferingHandler]


def _start_worker(job: Job) -> None:
    global _worker
    _worker = job, BufferingHandler(capacity=1 << 30)
    package = logging.getLogger("stc")
    package.handlers, package.propagate = [_worker[1]], False
    cv2.setNumThreads(0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the main process ends the job
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(indices: range) -> tuple[list[Stored], list[str]]:
    job, messages = _worker
    batch = job.render(indices)
    errors = [record.getMessage() for record in messages.buffer]
    messages.flush()
    return batch, errors
