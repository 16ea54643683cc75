"""The result of reading an image, which is also the form of a photo's labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stc.core.arrays import Polygon


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    """A word of a spaced script, or a run of Han. In labels, `text` is None where only the box is known."""

    text: str | None
    polygon: Polygon
    confidence: float = 1
    ignore: bool = False

    def to_json(self) -> dict[str, Any]:
        return _region(self.text, self.confidence, self.polygon)

    def to_label(self) -> dict[str, Any]:
        return {"polygon": _points(self.polygon), "text": self.text, "ignore": self.ignore}


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    text: str
    polygon: Polygon
    confidence: float
    words: list[Word]

    def to_json(self) -> dict[str, Any]:
        return _region(self.text, self.confidence, self.polygon) | {"words": [word.to_json() for word in self.words]}


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    """Lines in reading order. Coordinates are pixels of the upright image, after any EXIF rotation."""

    image: str
    width: int
    height: int
    lines: list[Line]
    page: int | None = None  # from 1, in a TIFF that has several

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]

    def to_json(self) -> dict[str, Any]:
        lines = [line.to_json() for line in self.lines]
        number = {"page": self.page} if self.page else {}
        return {"image": self.image, **number, "width": self.width, "height": self.height, "lines": lines}


def _points(polygon: Polygon) -> Any:
    return np.asarray(polygon, float).round(1).tolist()


def _region(text: str | None, confidence: float, polygon: Polygon) -> dict[str, Any]:
    return {"text": text, "confidence": round(float(confidence), 4), "polygon": _points(polygon)}
