"""The recogniser's batches: crops packed end to end into strips, so that little work goes to padding."""

from collections.abc import Callable

import cv2
import numpy as np
import torch

from stc.core.arrays import Array
from stc.core.images import to_grey
from stc.read.band import encode_band
from stc.read.inputs import EDGE, FRAME, HEIGHT, scale_crop, standardise
from stc.synth.samples import Crop
from stc.train.labels import encode, frames_needed
from stc.train.task import Batch

STRIP_WIDTH = 640
MOST_FRAMES = (STRIP_WIDTH - 2 * EDGE) // FRAME
_MOST_PER_STRIP = 16  # sample numbers set aside for each strip of a step; about five are used
_MISSES = 4  # crops that fit no strip, after which the batch is full


def lay_flat(crop: Crop) -> tuple[Array, float]:
    """The network's input for a crop, and how much it was scaled along the text."""
    image = to_grey(cv2.transpose(crop.image) if crop.vertical else crop.image)
    # A crop too narrow for its label is widened: it would have no alignment, and so no loss.
    wanted = max(1, FRAME * frames_needed(crop.text) * image.shape[0] / (HEIGHT * image.shape[1]))
    scaled = scale_crop(image, wanted, STRIP_WIDTH - 2 * EDGE)
    return standardise(scaled), scaled.shape[1] / image.shape[1]


class Strips:
    def __init__(self, crop: Callable[[int], Crop], charset: str, count: int) -> None:
        self.crop, self._count = crop, count
        self._classes = {character: i for i, character in enumerate(charset)}

    def __getitem__(self, step: int) -> Batch:
        """Tensors for B strips, F frames, N crops and labels of up to L characters.

        `strips` (B, 1, 32, W), of which the last `columns` hold columns. `spans` (N, 2): each crop's first frame and
        its number of frames. `labels` (N, L) and `lengths` (N). `centres` (F): the class whose centre is in a frame,
        or -1. `blank` (F): frames known to hold no centre. `band` (F, 3): where the line lies at a centre, or NaN.
        """
        strips = self._pack(step)
        per_strip = STRIP_WIDTH // FRAME
        pixels = np.zeros((len(strips), 1, HEIGHT, STRIP_WIDTH), np.float32)
        centres, blank = np.full(len(strips) * per_strip, -1), np.zeros(len(strips) * per_strip, bool)
        band = np.full((len(centres), 3), np.nan, np.float32)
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
                    centred = first + places.astype(int).clip(0, frames - 1)
                    centres[centred] = [self._classes[c] for c in crop.text]
                    if crop.band is not None:
                        band[centred] = encode_band(crop.band, crop.image.shape[crop.vertical], scale)
        return {
            "strips": torch.from_numpy(pixels),
            "columns": torch.tensor(sum(strip[0][0].vertical for strip in strips)),
            "spans": torch.tensor(spans),
            **encode(texts, self._classes),
            "centres": torch.from_numpy(centres),
            "blank": torch.from_numpy(blank & (centres < 0)),
            "band": torch.from_numpy(band),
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
