"""All the geometry of a piece of text, folded into one resampling straight to the final size.

Points are complex numbers, x + iy, in which every step has a short inverse.
"""

import cmath
import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from stc.core.arrays import Array, Box, Pixels
from stc.core.images import remap
from stc.effects.chance import Dice, noise
from stc.effects.compiled import compiled


class Warp(NamedTuple):
    """Steps about the text's centre, in this order. Lengths are in source pixels, and angles in radians."""

    rise: float = 0.0  # height of a wave that moves columns up and down
    rise_length: float = 1.0
    rise_phase: float = 0.0
    sway: float = 0.0  # and of one that moves rows left and right
    sway_length: float = 1.0
    sway_phase: float = 0.0
    stretch: float = 1.0
    shear: float = 0.0
    bend: float = 0.0  # 1 / radius of an arc
    taper: float = 0.0  # perspective: 1 / distance to the vanishing point
    angle: float = 0.0  # clockwise

    @classmethod
    def sample(cls, dice: Dice, width: float, height: float, stretch: float = 1, strength: float = 1) -> Warp:
        """What is left after a detector has straightened a line: less tilt and curve the longer it is."""
        length = max(width * stretch, height)
        slack = strength * height / length
        turn = min(4.5 * slack, 1.3, 0.4 * length / height)  # from end to end; one character hardly bends
        return cls(
            stretch=stretch,
            shear=dice.spread(0.65 * strength) if dice.chance(0.4) else 0,
            bend=dice.uniform(-1, 1) * turn / length if dice.chance(0.12) else 0,
            taper=dice.spread(0.55 * min(strength, 1)) / length if dice.chance(0.3) else 0,
            angle=dice.spread(min(0.3 * strength, slack * (1.1 if dice.chance(0.2) else 0.3))),
        )

    @classmethod
    def askew(cls, dice: Dice, width: float, height: float, stretch: float) -> Warp:
        """A word that nothing has straightened: on an arc, which is mostly an arch, or steeply tilted."""
        length = max(width * stretch, height)
        turn = min(dice.uniform(0.5, 2.0), 0.7 * length / height) if dice.chance(0.65) else 0
        return cls(
            stretch=stretch,
            shear=dice.spread(0.3) if dice.chance(0.3) else 0,
            bend=dice.pick((1, 1, -1)) * turn / length,
            taper=dice.spread(0.5) / length if dice.chance(0.3) else 0,
            angle=dice.uniform(-1, 1) * min(1.15 - turn / 2, 0.75, 2.5 * height / length),
        )


@compiled
def _forward(z: complex, warp: Any) -> complex:
    rise, rise_length, rise_phase, sway, sway_length, sway_phase, stretch, shear, bend, taper, angle = warp
    y = z.imag + rise * math.sin(math.tau * z.real / rise_length + rise_phase)
    x = z.real + sway * math.sin(math.tau * y / sway_length + sway_phase)
    z = complex(stretch * x + shear * y, y)
    if abs(bend) > 1e-6:
        z = (cmath.exp(1j * bend * z) - 1) * (-1j / bend)
    return z * cmath.rect(1 / max(1 + taper * z.real, 0.05), angle)


@compiled
def _inverse_grid(warp: Any, origin: complex, step: float, centre: complex, rows: int, columns: int) -> Array:
    """The source's x and y for a grid of warped points."""
    rise, rise_length, rise_phase, sway, sway_length, sway_phase, stretch, shear, bend, taper, angle = warp
    grid, turn = np.empty((rows, columns, 2), np.float32), cmath.rect(1.0, -angle)
    for row in range(rows):
        for column in range(columns):
            z = (origin + step * complex(column, row)) * turn
            if taper:
                z *= 1 / max(1 - taper * z.real, 0.05)
            if abs(bend) > 1e-6:
                z = 1 + 1j * bend * z
                z = complex(math.atan2(z.imag, z.real), -0.5 * math.log(z.real**2 + z.imag**2 + 1e-12)) * (1 / bend)
            x, y = (z.real - shear * z.imag) / stretch, z.imag
            if rise or sway:
                x -= sway * math.sin(math.tau * y / sway_length + sway_phase)
                y -= rise * math.sin(math.tau * x / rise_length + rise_phase)
            grid[row, column, 0], grid[row, column, 1] = x + centre.real, y + centre.imag
    return grid


@compiled
def _bounds(warp: Any, width: float, height: float) -> Box:
    """Around a warped box. Its outline is followed in steps of about 8 pixels."""
    left = top = math.inf
    right = bottom = -math.inf
    across, down = int(width / 8) + 2, int(height / 8) + 2
    for i in range(across + 1):
        for j in range(0, down + 1, 1 if i == 0 or i == across else down):
            z = _forward(complex((i / across - 0.5) * width, (j / down - 0.5) * height), warp)
            left, top, right, bottom = min(left, z.real), min(top, z.imag), max(right, z.real), max(bottom, z.imag)
    return left, top, right, bottom


@compiled
def _locate(points: Array, warp: Any, centre: complex, origin: complex, scale: float) -> Array:
    for i in range(len(points)):
        points[i] = (_forward(points[i] - centre, warp) - origin) * scale
    return points


class View:
    """A picture that just holds a warped box of the source, with margins around it."""

    def __init__(self, warp: Warp, box: Box, margins: Box, *, height: int = 0, scale: float = 1.0) -> None:
        """Margins are in source pixels. A `height` in pixels overrides `scale`."""
        self._stretch, self._warp = warp.stretch, tuple(map(float, warp))
        self._centre = complex(box[0] + box[2], box[1] + box[3]) / 2
        left, top, right, bottom = _bounds(self._warp, float(box[2] - box[0]), float(box[3] - box[1]))
        self._origin = complex(left - margins[0], top - margins[1])
        size = complex(right + margins[2], bottom + margins[3]) - self._origin
        self.scale = height / size.imag if height else scale
        self.height = height or math.ceil(size.imag * scale)
        self.width = max(2, math.ceil(size.real * self.scale))
        self._wobble = 0.0, 0
        self._map: Array | None = None

    def locate(self, points: Array | list[complex]) -> Array:
        """Where source points land in the picture."""
        return _locate(np.array(points, complex), self._warp, self._centre, self._origin, self.scale)

    def wobble(self, amount: float, place: int) -> None:
        """Displace the source by smooth noise of about `amount` pixels, as a hand would draw it."""
        self._wobble, self._map = (amount, place), None

    def take(self, source: Pixels, border: int = cv2.BORDER_CONSTANT) -> Pixels:
        # Bilinear sampling skips pixels when it shrinks much, so average them first.
        across, down = _blur_size(self.scale * self._stretch), _blur_size(self.scale)
        if across > 1 or down > 1:
            source = cv2.GaussianBlur(source, (across, down), 0)
        if self._map is None:
            self._map = self._make_map()
        return remap(source, self._map, border)

    def _make_map(self) -> Array:
        """The map is computed on coarse cells, which start one outside the picture, and interpolated in between."""
        amount, place = self._wobble
        cell = 4 if amount else 8
        rows, columns = (self.height + cell // 2 - 1) // cell + 2, (self.width + cell // 2 - 1) // cell + 2
        step, half = cell / self.scale, 0.5 + 0.5j  # OpenCV counts from pixel centres
        coarse = _inverse_grid(self._warp, self._origin - half * step, step, self._centre - half, rows, columns)
        for axis in range(2 if amount else 0):
            coarse[..., axis] += amount * noise(rows, columns, place, 1.5, axis)
        return _interpolate(coarse, cell, self.height, self.width)


@compiled
def _interpolate(coarse: Array, cell: int, height: int, width: int) -> Array:
    wide, fine = np.empty((len(coarse), 2 * width), np.float32), np.empty((height, 2 * width), np.float32)
    for x in range(width):
        place = (x + 0.5) / cell + 0.5
        i, part = int(place), np.float32(place - int(place))
        for row in range(len(coarse)):
            for axis in range(2):
                wide[row, 2 * x + axis] = (
                    coarse[row, i, axis] + (coarse[row, i + 1, axis] - coarse[row, i, axis]) * part
                )
    for y in range(height):
        place = (y + 0.5) / cell + 0.5
        above, below, part, target = wide[int(place)], wide[int(place) + 1], np.float32(place - int(place)), fine[y]
        for x in range(2 * width):
            target[x] = above[x] + (below[x] - above[x]) * part
    return fine.reshape(height, width, 2)


def _blur_size(scale: float) -> int:
    return round(1.1 / scale) | 1 if scale < 0.6 else 1
