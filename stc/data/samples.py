"""Labelled samples, whatever format they were stored in."""

import os
from dataclasses import dataclass
from pathlib import Path

from stc.core.errors import StcError
from stc.core.page import Word


@dataclass(frozen=True, slots=True)
class LabelledCrop:
    image: Path
    text: str


@dataclass(frozen=True, slots=True)
class LabelledPhoto:
    image: Path
    words: list[Word]


def image_path(labels: Path, number: int, name: str) -> Path:
    """The image that line `number` of a label file names."""
    path = labels.parent / name.strip().replace("\\", "/")
    if not os.path.isfile(path):
        raise StcError(
            f"{labels}:{number}: no image {name!r}. Paths start from the label file's folder, with no header row."
        )
    return path
