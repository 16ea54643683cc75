"""Luo et al.'s (2020) distort, stretch and perspective: a few points on a crop's edge move, and the rest follows.

The first paper applies them without their learned agent, and so does this.
"""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels
from stc.core.images import remap, resize
from stc.effects.chance import Dice

type Kind = Literal["distort", "stretch", "perspective"]

COUNTS: dict[Kind, int] = {"distort": 24, "stretch": 24, "perspective": 6}  # at each scale (section IV.B)
SCALES = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3)  # the paper says only that there are seven
VARIANTS = [(scale, kind) for scale in SCALES for kind, count in COUNTS.items() for _ in range(count)]
_COARSE = 8  # grid cells across the crop's shorter side; the warp is smooth, and is interpolated between them


@dataclass(frozen=True, slots=True)
class Deformation:
    """Points are complex, along the text and across it, in pixels of the scaled crop."""

    length: int
    thickness: int
    sources: Array
    targets: Array

    @classmethod
    def sample(cls, dice: Dice, shape: tuple[int, ...], scale: float, kind: Kind) -> Deformation:
        thickness, length = sorted(max(2, round(side * scale)) for side in shape[:2])
        segments = 1 if kind == "perspective" else min(max(2, round(length / thickness)), 64)
        cut = length / segments
        sources = np.linspace(0, length, segments + 1) + np.array([[0], [1j * thickness]])
        draws = np.array([[complex(dice.random(), dice.random()) for _ in row] for row in sources])
        # The ends move only inwards, so that no character leaves the crop.
        if kind == "stretch":
            moves = np.tile((draws[0].real - 0.5) * 0.8 * cut, (2, 1))
            moves[:, [0, -1]] = 0
        elif kind == "distort":
            moves = (draws - (0.5 + 0.5j)) * cut / 3
            ends = draws[:, [0, -1]] * cut / 3
            moves[:, [0, -1]] = ends.real * (1, -1) + ends.imag * [[1j], [-1j]]
        else:
            moves = draws.imag * [[1j], [-1j]] * thickness / 3
        return cls(length, thickness, sources.ravel(), (sources + moves).ravel())

    def apply(self, image: Pixels) -> Pixels:
        column = image.shape[0] > image.shape[1]
        flat = resize(cv2.transpose(image) if column else image, self.length, self.thickness)
        cells = min(round(_COARSE * self.length / self.thickness), 1024), _COARSE
        xs, ys = ((np.arange(n) + 0.5) * side / n for n, side in zip(cells, flat.shape[1::-1], strict=True))
        places = xs + 1j * ys[:, None]
        shifts = similarity_warp(places, self.targets, self.sources) - places
        grid = cv2.resize(np.dstack([shifts.real, shifts.imag]).astype(np.float32), flat.shape[1::-1])
        grid += np.dstack(np.meshgrid(np.arange(self.length), np.arange(self.thickness)))
        warped = remap(flat, grid, cv2.BORDER_REPLICATE)
        return cv2.transpose(warped) if column else warped


def similarity_warp(points: Array, before: Array, after: Array) -> Array:
    """Moving least squares (Schaefer et al. 2006): each point takes the similarity that best fits the nearest moves."""
    weights = 1 / (np.abs(points[..., None] - before) ** 2 + 1e-9)
    weights /= weights.sum(-1, keepdims=True)
    centre, moved = weights @ before, weights @ after
    offsets = before - centre[..., None]
    factor = (weights * offsets.conj() * (after - moved[..., None])).sum(-1) / (weights * np.abs(offsets) ** 2).sum(-1)
    return moved + factor * (points - centre)


def deform(dice: Dice, image: Pixels) -> Pixels:
    """Any one of the paper's 379 images of a crop: itself, or a new draw of one of the variants."""
    number = dice.between(0, len(VARIANTS))
    return Deformation.sample(dice, image.shape, *VARIANTS[number - 1]).apply(image) if number else image
