"""All the geometry of a piece of text, folded into one resampling straight to the final size.

Points are complex numbers, x + iy, in which every step has a short inverse.
"""

import cmath
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from stc.core.arrays import Array, Box, Pixels
from stc.core.images import remap
from stc.effects.chance import Dice, noise

_STEP = 4  # pixels between the points at which the map is computed; it is interpolated in between
_ALONG = np.linspace(-0.5, 0.5, 17)


@dataclass(frozen=True, slots=True)
class Wave:
    amplitude: float  # pixels
    length: float  # pixels
    phase: float

    def at(self, position: Array) -> Array:
        return self.amplitude * np.sin(position * (2 * math.pi / self.length) + self.phase)


@dataclass(frozen=True, slots=True)
class Warp:
    """Steps about the text's centre, in this order. Lengths are in source pixels."""

    rise: Wave | None = None  # moves columns up and down
    sway: Wave | None = None  # moves rows left and right
    stretch: float = 1
    shear: float = 0
    bend: float = 0  # 1 / radius of an arc
    taper: float = 0  # perspective: 1 / distance to the vanishing point
    angle: float = 0  # radians, clockwise

    @classmethod
    def sample(cls, dice: Dice, width: float, height: float, stretch: float = 1, strength: float = 1) -> "Warp":
        """What is left after a detector has straightened a line: less tilt and curve the longer it is."""
        length = max(width * stretch, height)
        slack = strength * height / length
        return cls(
            stretch=stretch,
            shear=dice.spread(0.5 * strength) if dice.chance(0.4) else 0,
            bend=dice.uniform(-1, 1) * min(4.5 * slack, 1.3) / length if dice.chance(0.12) else 0,
            taper=dice.spread(0.55 * min(strength, 1)) / length if dice.chance(0.3) else 0,
            angle=dice.spread(min(0.3 * strength, slack * (1.1 if dice.chance(0.2) else 0.3))),
        )

    def forward(self, z: Array) -> Array:
        if self.rise:
            z = z + 1j * self.rise.at(z.real)
        if self.sway:
            z = z + self.sway.at(z.imag)
        z = z + ((self.stretch - 1) * z.real + self.shear * z.imag)
        if abs(self.bend) > 1e-6:
            z = (np.exp(1j * self.bend * z) - 1) / (1j * self.bend)
        if self.taper:
            z = z / (1 + self.taper * z.real)
        return z * cmath.exp(1j * self.angle)

    def inverse(self, z: Array) -> Array:
        z = z * cmath.exp(-1j * self.angle)
        if self.taper:
            z = z / np.maximum(1 - self.taper * z.real, 0.05)
        if abs(self.bend) > 1e-6:
            z = np.log(1 + 1j * self.bend * z + 1e-9) / (1j * self.bend)
        z.real = (z.real - self.shear * z.imag) / self.stretch
        if self.sway:
            z.real -= self.sway.at(z.imag)
        if self.rise:
            z.imag -= self.rise.at(z.real)
        return z


class View:
    """A picture that just holds a warped box of the source, with margins around it."""

    def __init__(self, warp: Warp, box: Box, margins: Box, *, height: int = 0, scale: float = 1) -> None:
        """Margins are in source pixels. A `height` in pixels overrides `scale`."""
        left, top, right, bottom = box
        self._warp, self._centre = warp, complex(left + right, top + bottom) / 2
        along, across = _ALONG * (right - left), _ALONG * (1j * (bottom - top))
        edges = [along + across[0], along + across[-1]] + ([across + along[0], across + along[-1]] if warp.sway else [])
        outline = warp.forward(np.concatenate(edges))
        xs, ys = outline.real.tolist(), outline.imag.tolist()
        self._origin = complex(min(xs) - margins[0], min(ys) - margins[1])
        size = complex(max(xs) + margins[2], max(ys) + margins[3]) - self._origin
        self.scale = height / size.imag if height else scale
        self.height = height or math.ceil(size.imag * scale)
        self.width = max(2, math.ceil(size.real * self.scale))

    def locate(self, points: Array) -> Array:
        """Where source points land in the picture."""
        return (self._warp.forward(points - self._centre) - self._origin) * self.scale

    @cached_property
    def _coarse(self) -> Array:
        grid = _grid(self.height // _STEP + 3, self.width // _STEP + 3)
        source = self._warp.inverse(grid * (1 / self.scale) + self._origin) + (self._centre - (0.5 + 0.5j))
        return source.astype(np.complex64, copy=False).view(np.float32).reshape(*grid.shape, 2)

    def wobble(self, amount: float, place: int) -> None:
        """Displace the source by smooth noise of about `amount` pixels, as a hand would draw it."""
        rows, columns, _ = self._coarse.shape
        for axis in range(2):
            self._coarse[..., axis] += amount * noise(rows, columns, place + 77_777 * axis, 1.5)

    def take(self, source: Pixels, border: int = cv2.BORDER_CONSTANT) -> Pixels:
        # Bilinear sampling skips pixels when it shrinks much, so average them first.
        across, down = (
            max(1, round(1.1 / s)) | 1 if s < 0.6 else 1 for s in (self.scale * self._warp.stretch, self.scale)
        )
        if across > 1 or down > 1:
            source = cv2.GaussianBlur(source, (across, down), 0)
        fine = cv2.resize(self._coarse, None, fx=_STEP, fy=_STEP)[
            _STEP : _STEP + self.height, _STEP : _STEP + self.width
        ]
        return remap(source, fine, border)


@lru_cache(maxsize=512)
def _grid(rows: int, columns: int) -> Array:
    """The centres of the coarse cells, starting one cell outside the picture."""
    x, y = (np.arange(columns) - 0.5) * _STEP, (np.arange(rows) - 0.5) * _STEP
    return (x + 1j * y[:, None]).astype(np.complex64)
