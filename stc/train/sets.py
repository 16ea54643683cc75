"""A run's labelled sets: checked, parted into training and validation, and mixed by weight."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from stc.core.arrays import Array
from stc.core.errors import StcError
from stc.data.samples import LabelledSet
from stc.data.sets import Split, open_set
from stc.effects.chance import Weighted
from stc.train.settings import TrainSettings

_DECODED_CROPS, _DECODED_PHOTOS = 10_000, 1_000  # of each set, before the first step
_FEWEST = 10  # samples; a smaller set has none to spare
_TRIES = 50

log = logging.getLogger(__name__)


class Chosen[T](Sequence[T]):
    """Some items of a sequence, which is not copied: an LMDB may hold millions."""

    def __init__(self, whole: Sequence[T], indices: Array) -> None:
        self._whole, self._indices = whole, indices

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        return self._whole[int(self._indices[index])]


def spread[T](items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many, evenly spaced, since a set is often sorted by its source."""
    return Chosen(items, np.linspace(0, len(items), min(most, len(items)), endpoint=False).astype(int))


class Sets:
    def __init__(self, settings: TrainSettings) -> None:
        self.training: dict[str, LabelledSet] = {}
        self.validation = {path: _checked(path, "test") for path in settings.val}
        self._weights = dict(zip(settings.data, settings.weights, strict=False))
        for path in settings.data:
            whole = _checked(path, "train")
            held = _held_out(whole, settings.holdout)
            self.training[path] = _part(whole, ~held)
            if held.any():
                self.validation[f"{path} (held out)"] = _part(whole, held)

    def only_photos(self) -> Sets:
        kept = copy(self)
        kept.training, kept.validation = (
            {n: s for n, s in sets.items() if s.photos} for sets in (self.training, self.validation)
        )
        return kept

    def texts(self) -> Iterator[str]:
        """Every training label."""
        for labelled in self.training.values():
            yield from (crop.text for crop in labelled.crops)
            yield from (w.text for photo in labelled.photos for w in photo.words if w.text and not w.ignore)

    def characters(self) -> set[str]:
        return {character for text in self.texts() for character in text}

    def mix[T](self, pools: Mapping[str, Sequence[T]]) -> Weighted[Sequence[T]]:
        """With no weights, by the root of the size, so that a large set doesn't drown a small one."""
        return Weighted((pool, self._weights.get(name, len(pool) ** 0.5)) for name, pool in pools.items() if pool)


def _checked(path: str, split: Split) -> LabelledSet:
    labelled = open_set(Path(path), split)
    for sample in labelled.samples:
        sample.require_image()
    for sample in spread(labelled.samples, _DECODED_CROPS if labelled.crops else _DECODED_PHOTOS):
        sample.load(grey=True)
    return labelled


def _held_out(whole: LabelledSet, share: float) -> Array:
    """It depends on file names alone, so that both models, in every run, hold out the same photos."""
    names = (sample.name.rpartition("/")[2].encode(errors="replace") for sample in whole.samples)
    places = np.fromiter(map(crc32, names), float) / 2**32
    held = places < share
    if share and len(held) >= _FEWEST:
        held[places.argmin()] = True
    return held & (len(held) >= _FEWEST and not held.all())


def _part(whole: LabelledSet, wanted: Array) -> LabelledSet:
    indices = np.flatnonzero(wanted)
    return LabelledSet(Chosen(whole.crops, indices)) if whole.crops else LabelledSet((), Chosen(whole.photos, indices))


def past_damage[T](draw: Callable[[], T]) -> T:
    """Draw again if an image cannot be read. A large set is decoded only in part before the first step."""
    for _ in range(_TRIES):
        try:
            return draw()
        except StcError as error:
            _report(str(error))
    raise StcError(f"{_TRIES} training images in a row could not be read. Restore them, and go on with --resume.")


@cache
def _report(message: str) -> None:
    log.error("%s. Training goes on without it.", message)
