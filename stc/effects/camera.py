"""What a camera does to a picture: uneven light, low resolution, blur, noise and JPEG."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels
from stc.core.recipes import Chance, Settings
from stc.effects.canvas import blur, to_pixels
from stc.effects.chance import Dice, noise
from stc.effects.compiled import compiled


class CameraSettings(Settings):
    light: Chance
    low_resolution: Chance
    blur: Chance
    noise: Chance
    jpeg: Chance


@dataclass(slots=True)
class Camera:
    light: float  # how much brighter one side is than the other
    edge: float  # sharpness of the change; high for a cast shadow
    direction: float
    blur: float  # pixels
    shake: bool  # the blur runs along `direction` alone
    scale: float  # the sensor's resolution, against the picture's
    noise: float
    place: int
    quality: int  # 0 for no JPEG

    @classmethod
    def sample(cls, dice: Dice, settings: CameraSettings, least_scale: float, contrast: float) -> Camera:
        """Faults that leave text readable, if it can bear shrinking by `least_scale` and has this grey contrast."""
        least_scale = min(least_scale, 1)
        scale = dice.log_uniform(least_scale, 1) if dice.chance(settings.low_resolution) else 1
        # Blur and low resolution draw on one allowance of lost detail.
        spare = 0.55 * math.sqrt(least_scale**-2 - scale**-2 + 1e-6)
        return cls(
            light=dice.spread(0.7) if dice.chance(settings.light) else 0,
            edge=dice.uniform(4, 40) if dice.chance(0.3) else 1,
            direction=dice.uniform(0, math.pi),
            blur=dice.uniform(0.25, 1) * spare if dice.chance(settings.blur) else 0,
            shake=dice.chance(0.3),
            scale=scale,
            noise=dice.random() ** 2 * min(0.11 * contrast, 14) if dice.chance(settings.noise) else 0,
            place=dice.getrandbits(30),
            quality=dice.between(25 if contrast > 60 and scale > 1.4 * least_scale else 60, 92)
            if dice.chance(settings.jpeg)
            else 0,
        )

    def apply(self, planes: Array) -> Pixels:
        """The planes are used up."""
        _, height, width = planes.shape
        cos, sin = math.cos(self.direction), math.sin(self.direction)
        if self.light:
            _light(planes, self.light, float(self.edge), cos, sin, (self.place % 61 - 30) / 100)
        if self.noise:
            planes += self.noise * noise(height, width, self.place, 0.7 if self.scale < 0.7 else 0)
        image = to_pixels(planes)
        if self.blur > 0.3 and self.shake:
            reach = math.ceil(1.7 * self.blur)
            x, y = round(reach * cos), round(reach * sin)
            streak = cv2.line(
                np.zeros((2 * reach + 1,) * 2, np.float32), (reach - x, reach - y), (reach + x, reach + y), 1
            )
            image = cv2.filter2D(image, -1, streak / streak.sum())
        elif self.blur > 0.3:
            image = blur(image, self.blur)
        if self.scale < 1:
            small = max(2, round(width * self.scale)), max(2, round(height * self.scale))
            image = cv2.resize(image, small, interpolation=cv2.INTER_AREA)
        if self.quality:
            jpeg = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, self.quality))[1]
            image = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))
        if self.scale < 1:
            image = cv2.resize(
                image, (width, height), interpolation=cv2.INTER_CUBIC if self.place & 1 else cv2.INTER_LINEAR
            )
        return image


@compiled
def _light(planes: Array, amount: float, edge: float, cos: float, sin: float, offset: float) -> None:
    channels, height, width = planes.shape
    mean, swing, step = np.float32(1 - 0.3 * abs(amount)), np.float32(0.6 * amount), np.float32(2 * edge * cos / width)
    for channel in range(channels):
        for y in range(height):
            start = np.float32(2 * edge * ((y / height - 0.5) * sin - 0.5 * cos + offset))
            for x in range(width):
                t = start + step * np.float32(x)
                planes[channel, y, x] *= mean + swing * t / np.sqrt(np.float32(1) + t * t)
