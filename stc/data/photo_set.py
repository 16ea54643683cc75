"""The photo set: images, and a labels.jsonl with each word's polygon and text."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from stc.core.errors import StcError
from stc.core.files import read_lines
from stc.core.page import Word
from stc.data.samples import LabelledPhoto, image_path

LABELS = "labels.jsonl"

_Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class _Word(BaseModel):
    polygon: Annotated[list[tuple[_Coordinate, _Coordinate]], Field(min_length=3)]
    text: str | None
    ignore: bool = False


class _Row(BaseModel):
    image: str
    words: list[_Word]


def read(labels: Path) -> list[LabelledPhoto]:
    photos = []
    for number, line in read_lines(labels):
        try:
            photo = _Row.model_validate_json(line)
        except ValidationError as error:
            fault = error.errors()[0]
            raise StcError(
                f"{labels}:{number}: {'.'.join(map(str, fault['loc'])) or 'row'}: {fault['msg']}. "
                'A row is {"image": PATH, "words": [{"polygon": [[x, y], ...], "text": TEXT}]}.'
            ) from None
        words = [Word(word.text, np.array(word.polygon), ignore=word.ignore) for word in photo.words]
        photos.append(LabelledPhoto(image_path(labels, number, photo.image), words))
    return photos


def row(name: str, words: Iterable[Word]) -> str:
    return json.dumps({"image": name, "words": [word.to_label() for word in words]}, ensure_ascii=False) + "\n"
