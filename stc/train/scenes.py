"""The detector's batches: rendered scenes, and pieces of real photos with and without signs painted in."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely
import torch

from stc.core.arrays import Array, Pixels
from stc.core.geometry import extent, shapes
from stc.core.images import encode_jpeg, load_image, resize, to_grey
from stc.core.page import Word
from stc.data.samples import LabelledPhoto
from stc.effects.chance import Dice, Weighted
from stc.read.detector import working_scale
from stc.read.outlines import CORE_STRIDE, SHRINK
from stc.synth.samples import Scene
from stc.synth.street import Street
from stc.train.sets import past_damage
from stc.train.task import Batch

_LEAST_THICKNESS = 6  # pixels; thinner words are neither text nor background
_SUBPIXEL = 3  # bits, for cv2.fillPoly


class Scenes:
    def __init__(
        self,
        street: Street,
        real: Weighted[Sequence[LabelledPhoto]],
        real_share: float,
        pasted: float,
        count: int,
        cache_mb: float,
    ) -> None:
        self._street, self._pasted, self._count = street, pasted, count
        self._real = real
        self._real_share = real_share if self._real else 0
        self._photos: dict[tuple[str, str], tuple[Pixels, float]] = {}
        self._room = cache_mb * 2**20

    def scene(self, index: int) -> Scene:
        dice = Dice.of(~self._street.settings.seed, index)
        if not dice.chance(self._real_share):
            return self._street[index]
        pasting = dice.chance(self._pasted)
        near_text = dice.chance(0.4 if pasting else 0.9)
        image, words = past_damage(lambda: self._piece(dice, dice.choice(self._real.draw(dice)), near_text))
        if pasting:
            words += self._street.add_signs(
                dice, index, image, dice.randint(3, 6), keep_clear=[w.polygon for w in words]
            ).words
            image = cv2.GaussianBlur(image, (0, 0), dice.uniform(0.3, 1))
        if dice.chance(0.25):  # a small, compressed picture that the reader has enlarged
            image = _coarsen(image, dice.uniform(0.5, 0.8), dice.randint(45, 90))
        return Scene(_recolour(dice, image), words)

    def _load(self, photo: LabelledPhoto) -> tuple[Pixels, float]:
        """The photo no larger than the reader would make it, and its scale. Photos are kept until the cache is full."""
        path = photo.origin, photo.name
        if path in self._photos:
            return self._photos[path]
        image = photo.load()
        height, width = image.shape[:2]
        scale = min(1, working_scale(width, height))
        loaded = resize(image, round(width * scale), round(height * scale)), scale
        if self._room > 0:
            self._photos[path] = loaded
            self._room -= loaded[0].size
        return loaded

    def _piece(self, dice: Dice, photo: LabelledPhoto, near_text: bool) -> tuple[Pixels, list[Word]]:
        image, scale = self._load(photo)
        height, width = image.shape[:2]
        size = np.array([self._street.settings.width, self._street.settings.height])
        zoom = working_scale(width, height) * dice.log_uniform(0.55, 1.4)
        centre = np.array([dice.uniform(0.2, 0.8) * width, dice.uniform(0.2, 0.8) * height])
        if near_text and (legible := [word for word in photo.words if not word.ignore]):
            polygon = dice.choice(legible).polygon * scale
            zoom = min(zoom, 0.45 * size.min() / max(min(extent(polygon)), 1))
            centre = polygon.mean(0) + size / zoom * (dice.uniform(-0.35, 0.35), dice.uniform(-0.35, 0.35))
        half = np.minimum(0.9 * size / zoom, (width, height)) / 2  # so that little of the piece is outside the photo
        centre = centre.clip(half, (width, height) - half)
        angle, aspect = dice.spread(0.5 if dice.chance(0.2) else 0.15), dice.log_uniform(0.85, 1.18)
        linear = (
            zoom
            * np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
            * (aspect, 1 / aspect)
        )
        offset = size / 2 - linear @ centre
        matrix = np.column_stack([linear, offset + (linear.sum(1) - 1) / 2])  # OpenCV counts from pixel centres
        piece = cv2.warpAffine(image, matrix, size.tolist(), borderValue=(114, 114, 114))
        words = [replace(word, polygon=word.polygon * scale @ linear.T + offset) for word in photo.words]
        return piece, [word for word in words if (word.polygon.max(0) > 0).all() and (word.polygon.min(0) < size).all()]

    def __getitem__(self, step: int) -> Batch:
        """`images` (B, H, W, 3), and the three maps of `targets`, each (B, H/2, W/2)."""
        scenes = [self.scene(step * self._count + i) for i in range(self._count)]
        maps = zip(*map(targets, scenes), strict=True)
        arrays = dict(zip(("core", "weight", "thickness"), maps, strict=True), images=[scene.image for scene in scenes])
        return {name: torch.from_numpy(np.stack(array)) for name, array in arrays.items()}


def targets(scene: Scene) -> tuple[Array, Array, Array]:
    """The words' cores; each pixel's weight, higher around small words and 0 on don't-cares; log thickness in cores."""
    size = scene.image.shape[0] // CORE_STRIDE, scene.image.shape[1] // CORE_STRIDE
    core, weight, thickness = np.zeros(size, np.float32), np.ones(size, np.float32), np.zeros(size, np.float32)
    for word in sorted(scene.words, key=lambda word: not word.ignore):
        thick, outline = min(extent(word.polygon)), shapes([word.polygon])[0]
        # fillPoly includes the pixels on an outline, which adds about half of one all round.
        inner = outline.buffer(-SHRINK * thick - CORE_STRIDE / 2, join_style="mitre")
        if word.ignore or thick < _LEAST_THICKNESS or inner.is_empty:
            _fill(weight, outline, 0)
            continue
        _fill(weight, outline, min(max(30 / thick, 0.4), 2))
        _fill(core, inner, 1)
        _fill(thickness, inner, math.log(thick))
    return core, weight, thickness


def _fill(plane: Array, region: shapely.Geometry, value: float) -> None:
    for part in shapely.get_parts(region):
        points = (shapely.get_coordinates(part) / CORE_STRIDE - 0.5) * 2**_SUBPIXEL
        if len(points):
            cv2.fillPoly(plane, [points.round().astype(np.int32)], value, shift=_SUBPIXEL)


def _coarsen(image: Pixels, scale: float, quality: int) -> Pixels:
    height, width = image.shape[:2]
    small = resize(image, round(scale * width), round(scale * height))
    return resize(load_image(encode_jpeg(small, quality)), width, height)


def _recolour(dice: Dice, image: Pixels) -> Pixels:
    if dice.chance(0.08):
        image = cv2.cvtColor(to_grey(image), cv2.COLOR_GRAY2RGB)
    elif dice.chance(0.2):
        image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    levels = np.linspace(0, 1, 256) ** dice.log_uniform(0.6, 1.5) * dice.uniform(170, 290) + dice.uniform(-20, 30)
    return cv2.LUT(image, levels.clip(0, 255).astype(np.uint8))
