"""PaddleOCR's detection list, which PPOCRLabel writes as Label.txt."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from stc.core.files import below_header
from stc.core.page import Word
from stc.data.crop_list import NAMES_IMAGE
from stc.data.samples import DONT_CARE, Fault, LabelledPhoto, Listed, Points, clean_name, clean_text

ROW = re.compile(r'\t\s*\[\s*(\{\s*"|\]\s*$)')
_FORM = 'A row is a path, a tab, then [{"transcription": TEXT, "points": [[x, y], ...]}].'


class _Box(BaseModel, coerce_numbers_to_str=True):
    transcription: str
    points: Annotated[Points, Field(min_length=3)]


_BOXES = TypeAdapter(list[_Box])


def read(source: Listed) -> Iterator[LabelledPhoto | Fault]:
    for number, line in below_header(source.labels, source.tree.lines(source.file), _is_row):
        name, _, boxes = line.partition("\t")
        try:
            found = [(clean_text(box.transcription), np.array(box.points)) for box in _BOXES.validate_json(boxes)]
        except ValidationError as error:
            yield Fault.invalid(f"{source.labels}:{number}", error, _FORM)
            continue
        words = [Word(text or None, polygon, ignore=text in (DONT_CARE, "*")) for text, polygon in found]
        yield LabelledPhoto(clean_name(name), source, number, words)


def _is_row(line: str) -> bool:
    """Even a damaged one, which is then reported."""
    return "[" in line or bool(NAMES_IMAGE.search(line))


def row(name: str, words: Iterable[Word]) -> str:
    boxes = [
        {
            "transcription": DONT_CARE if w.ignore else w.text or "",
            "points": w.polygon.round().astype(int).tolist(),
            "difficult": False,
        }
        for w in words
    ]
    return f"{name}\t{json.dumps(boxes, ensure_ascii=False)}\n"
