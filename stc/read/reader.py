"""The reading pipeline: detect, straighten, recognise, order."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import overload

import numpy as np
from PIL import Image

from stc.core.arrays import Array, Pixels
from stc.core.errors import StcError, UsageError
from stc.core.geometry import rectangle
from stc.core.images import ImageSource, load_image, load_pages, name_of
from stc.core.models import PRIOR_FILE, find_part, model_folder
from stc.core.page import Page
from stc.read.detector import Detector
from stc.read.inputs import DETECTOR_INPUT, RECOGNIZER_INPUT
from stc.read.lines import Run, make_lines
from stc.read.photos import read_photo
from stc.read.recognizer import Recognizer
from stc.read.runtime import check_device, open_runtime
from stc.text.ngrams import Ngrams
from stc.text.prior import Prior
from stc.text.scripts import owner_of, parse_languages

_SURE_DETECTION = 0.9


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
        self._parts = {name: find_part(model_folder(model), name) for name in ("recognizer", "detector")}
        descriptions = {name: part.describe() for name, part in self._parts.items()}
        for name, expected in {"recognizer": RECOGNIZER_INPUT, "detector": DETECTOR_INPUT}.items():
            if (descriptions[name].architecture, descriptions[name].preprocessing) != (name, expected):
                raise StcError(f"{self._parts[name].weights}: this stc cannot prepare images for it. Upgrade stc.")
        self._charset = descriptions["recognizer"].charset
        self._allowed = _allowed(self._charset, lang, allow)
        self.device, self._threads = check_device(device), threads

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in self.__dict__.items() if key not in ("_detector", "_recognizer")}

    @cached_property
    def _detector(self) -> Detector:
        return Detector(open_runtime(self._parts["detector"], self.device, self._threads))

    @cached_property
    def _recognizer(self) -> Recognizer:
        part = self._parts["recognizer"]
        prior = Prior(Ngrams.read(part.folder / PRIOR_FILE)) if (part.folder / PRIOR_FILE).exists() else None
        return Recognizer(open_runtime(part, self.device, self._threads), self._charset, prior, self._allowed)

    @overload
    def __call__(self, images: ImageSource, *, crop: bool = False) -> Page: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, images: Iterable[ImageSource], *, crop: bool = False) -> Iterator[Page]: ...
    def __call__(self, images: ImageSource | Iterable[ImageSource], *, crop: bool = False) -> Page | Iterator[Page]:
        """Read a path, encoded bytes, a Pillow image or an RGB array. With `crop`, it is one word or line.

        An iterable of them gives their pages one by one, with every page of a TIFF. A TIFF alone gives its first.
        """
        if isinstance(images, str | os.PathLike | bytes | Image.Image | np.ndarray):
            return self.read_pixels(load_image(images, crop), name_of(images), None, crop)
        return (self.read_pixels(p, name_of(i), n, crop) for i in images for n, p in load_pages(i, crop))

    def read_pixels(self, pixels: Pixels, name: str, number: int | None, crop: bool) -> Page:
        """As `load_image` gives them: grey for a crop, and RGB for a photo."""
        height, width = pixels.shape[:2]
        if crop:
            runs = [Run.of(rectangle((0, 0, width, height)), self._recognizer(pixels))]
        else:
            runs = read_photo(pixels, self._detector.at_all_scales(pixels), self._recognizer)
        return Page(name, width, height, make_lines([run for run in runs if run.words]), number)

    def has_text(self, image: Pixels) -> bool:
        """Whether an RGB picture holds anything readable, or anything that the detector is sure is writing."""
        found = self._detector.at_all_scales(image)
        sure = any(word.confidence > _SURE_DETECTION for word in found[0])
        return sure or bool(read_photo(image, found, self._recognizer))


def _allowed(charset: str, lang: str | Collection[str] | None, allow: str | None) -> Array:
    allowed = np.ones(len(charset), np.float32)
    if lang:
        scripts = {None, *parse_languages(lang)}
        allowed *= [owner_of(character) in scripts for character in charset]
    if allow is not None:
        allowed *= [character in allow for character in charset]
    if not allowed.any():
        raise UsageError("The model reads none of the characters that are allowed.")
    return allowed
