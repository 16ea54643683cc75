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
from stc.core.images import ImageSource, load_image, load_pages, name_of, to_grey
from stc.core.models import PRIOR_FILE, TPS, Description, Part, find_parts, model_folder
from stc.core.page import Page
from stc.read.detector import Detector
from stc.read.inputs import PREPROCESSING
from stc.read.lines import Run, make_lines
from stc.read.photos import read_photo
from stc.read.reading import Reading
from stc.read.recognizer import Recognizer
from stc.read.runtime import check_device, open_runtime
from stc.read.spotter import SIDES, Spotter
from stc.read.tps import TpsRecognizer
from stc.text.ngrams import Ngrams
from stc.text.prior import Prior
from stc.text.scripts import owner_of, parse_languages

_SURE_DETECTION = 0.9
_NETWORKS = ("_detector", "_recognizer", "_spotter")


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
        self._parts = find_parts(model_folder(model))
        descriptions = {name: _checked(part) for name, part in self._parts.items()}
        self._description = descriptions.get("spotter") or descriptions["recognizer"]
        self._allowed = _allowed(self._description.charset, lang, allow)
        self.device, self._threads = check_device(device), threads

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in self.__dict__.items() if key not in _NETWORKS}

    @cached_property
    def _spotter(self) -> Spotter:
        return Spotter(
            open_runtime(self._parts["spotter"], self.device, self._threads), self._description, self._allowed
        )

    @cached_property
    def _detector(self) -> Detector:
        return Detector(open_runtime(self._parts["detector"], self.device, self._threads))

    @cached_property
    def _recognizer(self) -> Recognizer:
        part = self._parts["recognizer"]
        runtime = open_runtime(part, self.device, self._threads)
        if self._description.architecture == TPS:
            return TpsRecognizer(runtime, self._description, self._allowed)
        prior = Prior(Ngrams.read(part.folder / PRIOR_FILE)) if (part.folder / PRIOR_FILE).exists() else None
        return Recognizer(runtime, self._description.charset, prior, self._allowed)

    @overload
    def __call__(self, images: ImageSource, *, crop: bool = False) -> Page: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, images: Iterable[ImageSource], *, crop: bool = False) -> Iterator[Page]: ...
    def __call__(self, images: ImageSource | Iterable[ImageSource], *, crop: bool = False) -> Page | Iterator[Page]:
        """Read a path, encoded bytes, a Pillow image or an RGB array. With `crop`, it is one word or line.

        An iterable of them gives their pages one by one, with every page of a TIFF. A TIFF alone gives its first.
        """
        if isinstance(images, str | os.PathLike | bytes | Image.Image | np.ndarray):
            return self.read_pixels(load_image(images), name_of(images), None, crop)
        return (self.read_pixels(p, name_of(i), n, crop) for i in images for n, p in load_pages(i))

    def read_pixels(self, pixels: Pixels, name: str, number: int | None, crop: bool) -> Page:
        """RGB, as `load_image` gives them."""
        height, width = pixels.shape[:2]
        if crop:
            runs = [Run.of(rectangle((0, 0, width, height)), self._read_crop(pixels))]
        elif "spotter" in self._parts:
            runs = self._spotter(pixels)
        else:
            runs = read_photo(pixels, self._detector.at_all_scales(pixels), self._recognizer)
        return Page(name, width, height, make_lines([run for run in runs if run.words]), number)

    def _read_crop(self, pixels: Pixels) -> Reading:
        if "spotter" in self._parts:
            return self._spotter.read_crop(pixels)
        return self._recognizer(to_grey(pixels), lambda: pixels)

    def has_text(self, image: Pixels) -> bool:
        """Whether an RGB picture holds anything readable, or anything that the detector is sure is writing."""
        if "spotter" in self._parts:
            return bool(self._spotter(image))
        found = self._detector.at_all_scales(image)
        sure = any(word.confidence > _SURE_DETECTION for word in found[0])
        return sure or bool(read_photo(image, found, self._recognizer))


def _checked(part: Part) -> Description:
    description = part.describe()
    steps = dict(description.preprocessing)
    sized = part.name != "spotter" or steps.pop("side", None) in SIDES
    if not sized or steps != PREPROCESSING[description.architecture]:
        raise StcError(f"{part.weights}: this stc cannot prepare images for it. Upgrade stc.")
    return description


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
