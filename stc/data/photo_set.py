"""JSON Lines: our labels.jsonl, and the output of `stc read --format json`."""

import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from stc.core.page import Line, Word
from stc.data.samples import Fault, LabelledCrop, LabelledPhoto, Listed, Points, clean_name, clean_text

LABELS = "labels.jsonl"
_FORM = 'A row is {"image": PATH, "words": [{"polygon": [[x, y], ...], "text": TEXT}]}, on one line.'

log = logging.getLogger(__name__)


class _Word(BaseModel, coerce_numbers_to_str=True):
    polygon: Annotated[Points, Field(min_length=3)]
    text: str | None = None
    ignore: bool = False

    def word(self) -> Word:
        return Word(self.text and clean_text(self.text), np.array(self.polygon), ignore=self.ignore)


class _Line(_Word):
    words: list[_Word] = Field(default_factory=list)

    def line(self) -> Line:
        whole = self.word()
        return Line(whole.text or "", whole.polygon, 1, [word.word() for word in self.words] or [whole])


class _Row(BaseModel):
    image: str
    words: list[_Word] | None = None
    lines: list[_Line] | None = None
    width: int = 0
    height: int = 0
    error: str | None = None


def read(source: Listed) -> list[LabelledCrop | LabelledPhoto | Fault]:
    rows = list(_rows(source))
    photos = [(photo, whole) for photo, whole in rows if isinstance(photo, LabelledPhoto)]
    # `stc read --crop` gives each image one line that fills it.
    if not (any(photo.words for photo, _ in photos) and all(whole for _, whole in photos)):
        return [sample for sample, _ in rows]
    return [as_crop(sample) if isinstance(sample, LabelledPhoto) else sample for sample, _ in rows]


def as_crop(photo: LabelledPhoto) -> LabelledCrop:
    text = " ".join(part.text or "" for part in (photo.words if photo.lines is None else photo.lines))
    return LabelledCrop(photo.name, photo.source, photo.line, text)


def _rows(source: Listed) -> Iterator[tuple[LabelledPhoto | Fault, bool]]:
    printed = replace(source, from_here=True)
    for number, line in source.tree.lines(source.file):
        origin = f"{source.labels}:{number}"
        try:
            found = _Row.model_validate_json(line)
        except ValidationError as error:
            yield Fault.invalid(origin, error, _FORM), False
            continue
        name = clean_name(found.image)
        if found.words is not None:
            yield LabelledPhoto(name, source, number, [word.word() for word in found.words]), False
        elif found.lines is not None:
            lines = [line.line() for line in found.lines]
            whole = all((np.ptp(line.polygon, 0) == (found.width, found.height)).all() for line in lines)
            yield LabelledPhoto(name, printed, number, [word for line in lines for word in line.words], lines), whole
        elif found.error is not None:
            log.warning("%s: %s has no reading: %s", origin, name, found.error)
        else:
            yield Fault(origin, f"no words. {_FORM}"), False


def row(name: str, words: Iterable[Word]) -> str:
    return json.dumps({"image": name, "words": [word.to_label() for word in words]}, ensure_ascii=False) + "\n"
