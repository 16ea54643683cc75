"""The recogniser's batches: crops packed end to end into strips, so that little work goes to padding."""

from dataclasses import replace

import cv2
import numpy as np
import torch

from stc.core.arrays import Array
from stc.core.images import to_grey
from stc.effects.chance import Dice, Weighted
from stc.effects.mls import deform
from stc.read.inputs import EDGE, FRAME, HEIGHT, scale_crop, standardise
from stc.synth.samples import Crop
from stc.synth.wild import Wild
from stc.train.labels import encode, frames_needed
from stc.train.real_crops import RealCrops
from stc.train.task import Batch

STRIP_WIDTH = 640
MOST_FRAMES = (STRIP_WIDTH - 2 * EDGE) // FRAME
_MOST_PER_STRIP = 16  # sample numbers set aside for each strip of a step; about five are used
_NO_TEXT = 0.012  # share of crops that are background alone, so that a false detection reads as nothing
_MISSES = 4  # crops that fit no strip, after which the batch is full


def lay_flat(crop: Crop) -> tuple[Array, float]:
    """The network's input for a crop, and how much it was scaled along the text."""
    image = to_grey(cv2.transpose(crop.image) if crop.vertical else crop.image)
    # A crop too narrow for its label is widened: it would have no alignment, and so no loss.
    wanted = max(1, FRAME * frames_needed(crop.text) * image.shape[0] / (HEIGHT * image.shape[1]))
    scaled = scale_crop(image, wanted, STRIP_WIDTH - 2 * EDGE)
    return standardise(scaled), scaled.shape[1] / image.shape[1]


def _roughen(dice: Dice, crop: Crop) -> Crop:
    """Faults of real crops that a stored set should not have: a box that shaves the ink, and burnt-out strokes."""
    image, centres = crop.image, crop.centres
    if dice.chance(0.2):
        top, bottom, left, right = (dice.between(0, min(image.shape[:2]) // 12) for _ in range(4))
        image = image[top : image.shape[0] - bottom, left : image.shape[1] - right]
        centres = None if centres is None else centres - (top if crop.vertical else left)
    if dice.chance(0.25):
        low, high = float(image.min()), float(image.max()) + 1
        curve = ((np.arange(256) - low) / (high - low)).clip(0, 1) ** dice.log_uniform(0.45, 2.2)
        image = cv2.LUT(image, (low + (high - 1 - low) * curve).astype(np.uint8))
    return Crop(image, crop.text, crop.vertical, centres)


class Strips:
    def __init__(
        self, wilds: Weighted[Wild], real: RealCrops, real_share: float, augment: float, charset: str, count: int
    ) -> None:
        self._wilds, self._real, self._augment, self._count = wilds, real, augment, count
        self._real_share = real_share if real else 0
        self._classes = {character: i for i, character in enumerate(charset)}

    def crop(self, index: int) -> Crop:
        dice = Dice.of(~self._wilds.items[0].settings.seed, index)
        wild = self._wilds.draw(dice)
        if dice.chance(self._real_share):
            crop = self._real.draw(dice).varied(dice, wild.settings.camera)
            return replace(crop, image=deform(dice, crop.image)) if dice.chance(self._augment) else crop
        if dice.chance(_NO_TEXT):
            patch = wild.backgrounds.sample(dice, index, "wild").apply(dice.randint(24, 100), HEIGHT, grey=True)
            return Crop(patch, "")
        return _roughen(dice, wild[index])

    def __getitem__(self, step: int) -> Batch:
        """Tensors for B strips, F frames, N crops and labels of up to L characters.

        `strips` (B, 1, 32, W), of which the last `columns` hold columns. `spans` (N, 2): each crop's first frame and
        its number of frames. `labels` (N, L) and `lengths` (N). `centres` (F): the class whose centre is in a frame,
        or -1. `blank` (F): frames known to hold no centre.
        """
        strips = self._pack(step)
        per_strip = STRIP_WIDTH // FRAME
        pixels = np.zeros((len(strips), 1, HEIGHT, STRIP_WIDTH), np.float32)
        centres, blank = np.full(len(strips) * per_strip, -1), np.zeros(len(strips) * per_strip, bool)
        spans, texts = [], []
        for row, strip in enumerate(strips):
            x = 0
            for crop, image, scale in strip:
                first, frames = row * per_strip + x // FRAME, image.shape[1] // FRAME
                pixels[row, 0, :, x : x + image.shape[1]] = image
                x += image.shape[1]
                spans.append((first, frames))
                texts.append(crop.text)
                if crop.centres is not None:
                    places = (crop.centres * scale + EDGE) / FRAME
                    blank[first : first + frames] = np.abs(np.arange(frames)[:, None] + 0.5 - places).min(1) > 1.1
                    centres[first + places.astype(int).clip(0, frames - 1)] = [self._classes[c] for c in crop.text]
        return {
            "strips": torch.from_numpy(pixels),
            "columns": torch.tensor(sum(strip[0][0].vertical for strip in strips)),
            "spans": torch.tensor(spans),
            **encode(texts, self._classes),
            "centres": torch.from_numpy(centres),
            "blank": torch.from_numpy(blank & (centres < 0)),
        }

    def _pack(self, step: int) -> list[list[tuple[Crop, Array, float]]]:
        """First fit. A strip holds rows or columns, never both, and those with rows come first."""
        strips: list[list[tuple[Crop, Array, float]]] = []
        room: list[int] = []
        misses = 0
        stride = _MOST_PER_STRIP * self._count
        for index in range(step * stride, (step + 1) * stride):
            crop = self.crop(index)
            if frames_needed(crop.text) > MOST_FRAMES:
                continue
            image, scale = lay_flat(crop)
            width = image.shape[1]
            fits = (i for i, strip in enumerate(strips) if room[i] >= width and strip[0][0].vertical == crop.vertical)
            place = next(fits, len(strips))
            if place == self._count:
                misses += 1
                if misses == _MISSES:
                    break
                continue
            if place == len(strips):
                strips.append([])
                room.append(STRIP_WIDTH)
            strips[place].append((crop, image, scale))
            room[place] -= width
        return sorted(strips, key=lambda strip: strip[0][0].vertical)
