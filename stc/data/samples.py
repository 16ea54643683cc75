"""Labelled samples, whatever format they were stored in."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple, Protocol

from pydantic import Field, ValidationError

from stc.core.arrays import Pixels
from stc.core.errors import StcError
from stc.core.images import SUFFIXES, ImageError, load_image
from stc.core.page import Line, Word
from stc.data.trees import Folder, Tree

DONT_CARE = "###"
MAX_COORDINATE = 1e6
MAX_TEXT = 100_000  # characters of one label
TOO_LONG = f"is over the limit of {MAX_TEXT:,} characters"

Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Points = list[tuple[Coordinate, Coordinate]]

_PREFIX = re.compile("^(poly_gt_|gt_|res_)", re.I)
_SUFFIXES = SUFFIXES | {".txt", ".mat", ".json"}


class Source(Protocol):
    """Where a sample's label came from, and where its image is."""

    @property
    def labels(self) -> str: ...

    def has(self, name: str) -> bool: ...

    def read(self, name: str) -> bytes: ...


@dataclass(frozen=True, slots=True)
class Listed:
    """Images that a label file names. Their paths may start from its folder, or from the one above."""

    tree: Tree
    file: str
    from_here: bool = False  # or from the working folder, as those that `stc read` prints do

    @property
    def labels(self) -> str:
        return self.tree.shown(self.file)

    def _find(self, name: str) -> str | None:
        folder = posixpath.dirname(self.file)
        starts = [folder, posixpath.join(folder, ".."), posixpath.join(folder, "images")]
        if self.from_here and isinstance(self.tree, Folder):
            starts.insert(0, os.getcwd())
        # macOS stores accented names decomposed.
        spellings = dict.fromkeys([name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)])
        return next(filter(self.tree.has, (posixpath.join(start, n) for start in starts for n in spellings)), None)

    def has(self, name: str) -> bool:
        return self._find(name) is not None

    def read(self, name: str) -> bytes:
        return self.tree.read(self._find(name) or name)


@dataclass(slots=True)
class Sample:
    name: str  # of the image, with `/` between folders
    source: Source
    line: int  # in the label file; 0 where it has no lines

    @property
    def origin(self) -> str:
        return f"{self.source.labels}:{self.line}" if self.line else self.source.labels

    def require_image(self) -> None:
        if not self.source.has(self.name):
            raise StcError(f"{self.origin}: no image {self.name!r}. Put it beside the labels, or correct its path.")

    def read(self) -> bytes:
        self.require_image()
        return self.source.read(self.name)

    def load(self, grey: bool = False) -> Pixels:
        try:
            return load_image(self.read(), grey)
        except ImageError as error:
            raise StcError(f"{self.origin}: {self.name}: {error.reason}") from None


@dataclass(slots=True)
class LabelledCrop(Sample):
    text: str


@dataclass(slots=True)
class LabelledPhoto(Sample):
    words: list[Word]
    lines: list[Line] | None = None  # where the file groups its words


class Fault(NamedTuple):
    """A label that cannot be used. Readers yield it in the sample's place."""

    origin: str
    reason: str

    @classmethod
    def invalid(cls, origin: str, error: ValidationError, form: str) -> Fault:
        first = error.errors()[0]
        return cls(origin, f"{'.'.join(map(str, first['loc'])) or 'JSON'}: {first['msg']}. {form}")

    def __str__(self) -> str:
        return f"{self.origin}: {self.reason}"


@dataclass(frozen=True, slots=True)
class LabelledSet:
    """It holds crops or photos, never both."""

    crops: Sequence[LabelledCrop] = ()
    photos: Sequence[LabelledPhoto] = ()
    faults: list[Fault] = field(default_factory=list)

    @property
    def samples(self) -> Sequence[LabelledCrop | LabelledPhoto]:
        return self.crops or self.photos


def clean_name(name: str) -> str:
    return name.strip().replace("\\", "/")


def clean_text(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def stem(name: str) -> str:
    """What an image, its labels and a prediction for it have in common: `gt_img_7.txt` and `img_7.jpg` give `img_7`."""
    base = name.rpartition("/")[2]
    while (dot := base.rfind(".")) > 0 and base[dot:].lower() in _SUFFIXES:
        base = base[:dot]
    return unicodedata.normalize("NFC", _PREFIX.sub("", base)).lower()
