"""LabelMe's JSON, one file for each photo, also as AI CUP uses it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

import numpy as np
from pydantic import BaseModel, ValidationError

from stc.core.geometry import rectangle
from stc.core.page import Word
from stc.data.pairing import Paired
from stc.data.samples import DONT_CARE, Fault, LabelledPhoto, Points, clean_text

_REPEATED, _UNREADABLE = 1, (5, 255)  # AI CUP's groups


class _Shape(BaseModel, coerce_numbers_to_str=True):
    label: str | None = None
    points: Points
    group_id: int | None = None
    shape_type: str | None = None


class _File(BaseModel):
    shapes: list[_Shape]


def read(files: Sequence[tuple[str, Paired, str]]) -> Iterator[LabelledPhoto | Fault]:
    """Each file comes as its name, its source and its text."""
    parsed = []
    for name, source, text in files:
        try:
            parsed.append((name, source, _File.model_validate_json(text).shapes))
        except ValidationError as error:
            yield Fault.invalid(
                source.labels, error, 'LabelMe has {"shapes": [{"label": TEXT, "points": [[x, y], ...]}]}.'
            )
    groups = {shape.group_id for _, _, shapes in parsed for shape in shapes}
    # Plain LabelMe numbers groups freely, or not at all. AI CUP gives every shape one of its own few.
    in_json = all(PurePath(source.labels).parent.name.lower() == "json" for _, source, _ in parsed)
    ai_cup = groups <= {0, 1, 2, 3, 4, 5, 255} and (in_json or 255 in groups)
    for name, source, shapes in parsed:
        words = []
        for number, shape in enumerate(shapes, 1):
            points, text = np.array(shape.points), clean_text(shape.label or "")
            if ai_cup and shape.group_id == _REPEATED:
                continue
            if shape.shape_type in ("rectangle", None) and len(points) == 2:
                points = rectangle((*points.min(0), *points.max(0)))
            if len(points) < 3:
                yield Fault(source.labels, f"shape {number} is not a polygon or a rectangle")
                continue
            ignore = text == DONT_CARE or (ai_cup and (not text or shape.group_id in _UNREADABLE))
            words.append(Word(text or None, points, ignore=ignore))
        yield LabelledPhoto(name, source, 0, words)


def write(image: str, width: int, height: int, words: Iterable[Word]) -> str:
    shapes: list[dict[str, object]] = [
        {"label": DONT_CARE if word.ignore else word.text or "", "points": word.to_label()["polygon"]}
        | {"group_id": None, "shape_type": "polygon", "flags": {}}
        for word in words
    ]
    picture = {"imagePath": image, "imageData": None, "imageHeight": height, "imageWidth": width}
    return json.dumps({"version": "5.0.0", "flags": {}, "shapes": shapes, **picture}, ensure_ascii=False, indent=1)
