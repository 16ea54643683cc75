"""Augmented copies of a stored crop set."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath

from stc.core.errors import StcError
from stc.core.images import ImageError, encode_jpeg, load_image
from stc.core.parallel import map_processes
from stc.data.writing import Entry
from stc.effects.chance import Dice
from stc.effects.mls import VARIANTS, Deformation

_QUALITY = 95


def augment(crops: Iterable[Entry], copies: int, seed: int, workers: int) -> Iterator[Entry]:
    """Each crop, then that many of its variants. They are named CROP_VARIANT, so that a split keeps them together."""
    for entries in map_processes(partial(_vary, copies, seed), enumerate(crops), workers):
        yield from entries


def _vary(copies: int, seed: int, numbered: tuple[int, Entry]) -> list[Entry]:
    index, crop = numbered
    try:
        image = load_image(crop.image)
    except ImageError as error:
        raise StcError(f"{crop.name}: {error.reason}") from None
    dice, base = Dice.of(seed, index), f"{index:06d}"
    entries = [crop._replace(name=f"{base}_000{PurePosixPath(crop.name).suffix}")]
    for number in sorted(dice.sample(range(len(VARIANTS)), copies)):
        scale, kind = VARIANTS[number]
        varied = Deformation.sample(dice, image.shape, scale, kind).apply(image)
        entries.append(Entry(f"{base}_{number + 1:03d}.jpg", encode_jpeg(varied, _QUALITY), crop.label))
    return entries
