"""How sign makers paint letters: fills, outlines, shadows, extrusion, relief, glow and LED dots."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels
from stc.core.recipes import Chance, Settings
from stc.effects.canvas import Colour, blur, cover, grow, ramp, shift
from stc.effects.chance import Dice, noise


class PaintSettings(Settings):
    outline: Chance
    shadow: Chance
    relief: Chance
    glow: Chance
    gradient: Chance
    worn: Chance
    dots: Chance


@dataclass(slots=True)
class Shadow:
    x: float
    y: float
    colour: Colour
    solid: bool  # the sides of extruded letters, not a soft copy behind them


@dataclass(slots=True)
class Paint:
    """Lengths are in ems."""

    fill: Colour
    contrast: float  # the grey step on which reading depends
    outlines: tuple[tuple[float, Colour], ...] = ()  # radius and colour, outermost first
    shadows: tuple[Shadow, ...] = ()
    glow: float = 0
    fade: Colour | None = None  # the fill turns into this colour
    fade_across: bool = False
    wear: int = 0  # where the noise that mottles the fill is cut; 0 for none
    dots: float = 0  # pitch

    @classmethod
    def sample(cls, dice: Dice, settings: PaintSettings, ground: float, least_contrast: float) -> Paint:
        """Paint that can be read on a ground of this grey."""
        if settings.relief and dice.chance(settings.relief):
            return dice.pick((cls._carved, cls._mounted, cls._mounted))(dice, ground, least_contrast)
        fill = Colour.against(dice, ground, least_contrast)
        outlines: tuple[tuple[float, Colour], ...] = ()
        behind = ground
        if dice.chance(settings.outline):
            if dice.chance(0.3):  # the outline alone sets the letters apart
                fill = Colour.sample(dice, ground if dice.chance(0.3) else dice.uniform(0, 255))
            rim, radius = Colour.against(dice, fill.grey, max(least_contrast, 75)), dice.uniform(0.025, 0.1)
            outlines, behind = ((radius, rim),), rim.grey
            if dice.chance(0.2):
                outlines = ((radius + dice.uniform(0.03, 0.07), Colour.against(dice, rim.grey, 60)), *outlines)
        step = fill.grey - behind
        shadows: tuple[Shadow, ...] = ()
        if dice.chance(settings.shadow):
            turn, length = dice.uniform(0, 2 * math.pi), dice.uniform(0.03, 0.1)
            colour = (
                Colour.against(dice, fill.grey, 70)
                if dice.chance(0.5)
                else Colour(ground - 0.4 * min(ground, abs(step)))
            )
            shadows = (Shadow(length * math.cos(turn), length * math.sin(turn), colour, dice.chance(0.5)),)
        fades = dice.chance(settings.gradient)
        return cls(
            fill,
            min(abs(step), abs(fill.grey - ground) + 50),
            outlines,
            shadows,
            glow=dice.uniform(0.05, 0.15) if dice.chance(settings.glow) else 0,
            fade=Colour.sample(dice, min(max(behind + step * dice.uniform(0.4, 1.5), 0), 255)) if fades else None,
            fade_across=dice.chance(0.4),
            wear=dice.getrandbits(30) if dice.chance(settings.worn) else 0,
            dots=dice.uniform(0.06, 0.1) if dice.chance(settings.dots) else 0,
        )

    @classmethod
    def _carved(cls, dice: Dice, ground: float, least_contrast: float) -> Paint:
        """Letters close to the ground's own grey, lit on one side and shaded on the other."""
        turn, depth = dice.uniform(0, 2 * math.pi), dice.uniform(0.04, 0.08)
        x, y, step = depth * math.cos(turn), depth * math.sin(turn), least_contrast + dice.uniform(35, 100)
        lit, shaded = Colour(min(ground + step, 255)), Colour(max(ground - step, 0))
        fill = Colour(
            ground + math.copysign(least_contrast, Colour.against(dice, ground, least_contrast).grey - ground)
        )
        return cls(fill, least_contrast, shadows=(Shadow(-x / 2, -y / 2, lit, True), Shadow(x, y, shaded, True)))

    @classmethod
    def _mounted(cls, dice: Dice, ground: float, least_contrast: float) -> Paint:
        """Letters that stand off a wall, with deep sides or a long, dark shadow."""
        fill, turn = Colour.against(dice, ground, least_contrast), dice.uniform(0, 2 * math.pi)
        depth, step = dice.uniform(0.05, 0.15), abs(fill.grey - ground)
        shade = Colour(ground - dice.uniform(0.3, 0.85) * min(ground, step + 30))
        shadow = Shadow(depth * math.cos(turn), depth * math.sin(turn), shade, dice.chance(0.5))
        return cls(fill, 0.8 * step, shadows=(shadow,))

    def suited_to(self, surface: Colour) -> Paint:
        outlines = tuple((radius, colour.lit_like(surface)) for radius, colour in self.outlines)
        return replace(self, fill=self.fill.lit_like(surface), outlines=outlines)

    @property
    def reach(self) -> float:
        """How far the outlines stand out from the letters."""
        return self.outlines[0][0] if self.outlines else 0

    def apply(self, planes: Array, mask: Pixels, em: float) -> None:
        """Paint the mask's letters, `em` pixels in size, onto the planes."""
        channels, height, width = planes.shape
        fill = self.fill.levels(channels)
        rims = [(grow(mask, radius * em), colour) for radius, colour in self.outlines]
        body = rims[0][0] if rims else mask
        if self.glow:
            cover(planes, fill, blur(body, self.glow * em), 0.7)
        for shadow in self.shadows:
            x, y = shadow.x * em, shadow.y * em
            cast = shift(body, x, y)
            cast = cv2.max(cast, shift(body, x / 2, y / 2)) if shadow.solid else cv2.GaussianBlur(cast, (3, 3), 0)
            cover(planes, shadow.colour.levels(channels), cast, 1.0)
        for rim, colour in rims:
            cover(planes, colour.levels(channels), rim, 1.0)
        if self.wear:
            mask = _dim(mask, (0.85 + 0.25 * noise(height, width, self.wear, 1.0)).clip(0.2, 1))
        if self.dots * em >= 2:
            rows, columns = (np.abs(np.sin(ramp(n) * (n * math.pi / (self.dots * em)))) for n in (height, width))
            mask = _dim(mask, np.minimum(1.5 * rows[:, None] * columns, 1))
        cover(planes, fill, mask, 1.0)
        if self.fade:
            along = ramp(width) if self.fade_across else ramp(height)[:, None]
            cover(planes, self.fade.levels(channels), _dim(mask, along + 0.5), 1.0)


def _dim(mask: Pixels, shares: Array) -> Pixels:
    return (mask * shares).astype(np.uint8)
