"""The reading pipeline: detect, straighten, recognise, order."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from stc.core.arrays import Array, Pixels
from stc.core.errors import UsageError
from stc.core.geometry import extent, rectangle, straighten
from stc.core.images import ImageSource, load_image, name_of, to_grey
from stc.core.models import PRIOR_FILE, find_part, model_folder
from stc.core.page import Page, Word
from stc.read.detector import Detector
from stc.read.lines import Run, make_lines
from stc.read.recognizer import Recognizer
from stc.read.runtime import check_device, open_runtime
from stc.text.ngrams import Ngrams
from stc.text.prior import Prior
from stc.text.scripts import parse_languages, script_of

MARGIN = 0.08  # around a detected word, as a share of its thickness
SURE_DETECTION = 0.9
LEAST_CONFIDENCE = 0.6  # in a photo, readings below this are dropped as junk


class Reader:
    """Reads text from images. One reader can be shared between threads, and pickled for other processes.

    `model` is a folder written by `stc train`; the built-in model supplies any part that it lacks. `lang` keeps only
    the letters of those languages' scripts, and `allow` only those characters. `threads` bounds each network call.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        lang: str | Collection[str] | None = None,
        allow: str | None = None,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        folder = model_folder(model)
        self._parts = {name: find_part(folder, name) for name in ("recognizer", "detector")}
        self._charset = self._parts["recognizer"].describe().charset
        self._allowed = _allowed(self._charset, lang, allow)
        self._device, self._threads = check_device(device), threads

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in self.__dict__.items() if key not in ("detector", "recognizer")}

    @cached_property
    def detector(self) -> Detector:
        return Detector(open_runtime(self._parts["detector"], self._device, self._threads))

    @cached_property
    def recognizer(self) -> Recognizer:
        part = self._parts["recognizer"]
        prior = Prior(Ngrams.read(part.folder / PRIOR_FILE)) if (part.folder / PRIOR_FILE).exists() else None
        return Recognizer(open_runtime(part, self._device, self._threads), self._charset, prior, self._allowed)

    def __call__(self, image: ImageSource, *, crop: bool = False) -> Page:
        """Read a path, encoded bytes, a Pillow image or an RGB array. With `crop`, it is one word or line."""
        pixels = load_image(image, grey=crop)
        height, width = pixels.shape[:2]
        if crop:
            runs = [Run.of(rectangle((0, 0, width, height)), self.recognizer(pixels))]
        else:
            runs = self._read_words(pixels, self.detector(pixels))
        return Page(name_of(image), width, height, make_lines([run for run in runs if run.words]))

    def has_text(self, image: Pixels) -> bool:
        """Whether an RGB picture holds anything readable, or anything that the detector is sure is writing."""
        found = self.detector(image)
        return any(word.confidence > SURE_DETECTION for word in found) or bool(self._read_words(image, found))

    def _read_words(self, image: Pixels, found: list[Word]) -> list[Run]:
        grey, runs = to_grey(image), []
        for word in found:
            margin = MARGIN * min(extent(word.polygon))
            reading = self.recognizer(straighten(grey, word.polygon, margin))
            if reading.confidence >= LEAST_CONFIDENCE and any(map(str.isalnum, reading.text)):
                length = extent(word.polygon)[reading.pose.vertical or reading.pose.turns % 2]
                places = [(place * (length + 2 * margin) - margin) / length for place in reading.places]
                runs.append(Run.of(word.polygon.clip(0, grey.shape[::-1]), replace(reading, places=places)))
        return runs


def _allowed(charset: str, lang: str | Collection[str] | None, allow: str | None) -> Array:
    allowed = np.ones(len(charset), np.float32)
    if lang:
        scripts = {None, *parse_languages(lang)}
        allowed *= [script_of(character) in scripts for character in charset]
    if allow is not None:
        allowed *= [character in allow for character in charset]
    if not allowed.any():
        raise UsageError("The model reads none of the characters that are allowed.")
    return allowed
