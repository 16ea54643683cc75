"""Reading with the second paper's spotter: one network from a photo to words, each outlined by its mask."""

import math

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels, Polygon
from stc.core.geometry import rectangle
from stc.core.images import resize
from stc.core.models import Description
from stc.read.best_path import read_best_path
from stc.read.lines import Run
from stc.read.outlines import CORE_STRIDE, SHRINK, grow_core
from stc.read.reading import Pose, Reading
from stc.read.runtime import Runtime

SIDES = range(64, 4097)
_CROP_HEIGHT, _CROP_MARGIN, _LONGEST_CROP = 40, 24, 1200


def spotting_scale(size: Array, side: int) -> float:
    """The shorter side becomes `side`, unless the longer would then be over twice that."""
    return side / max(size.min(), size.max() / 2)


class Spotter:
    def __init__(self, runtime: Runtime, description: Description, allowed: Array | None = None) -> None:
        self._runtime, self._charset, self._side = runtime, description.charset, description.preprocessing["side"]
        self._allowed = np.ones(len(self._charset), np.float32) if allowed is None else allowed

    def __call__(self, image: Pixels) -> list[Run]:
        """The words of an RGB photo."""
        size = np.array(image.shape[1::-1])
        scaled = resize(image, *(size * spotting_scale(size, self._side)).round().astype(int).tolist())
        runs = []
        for box, _, mask, classes, chances in zip(*self._run(scaled, 0), strict=True):
            if (polygon := _outline(box, mask)) is not None:
                reading = read_best_path(classes, chances, self._charset, Pose(False))
                runs.append(Run.of((polygon * size / scaled.shape[1::-1]).clip(0, size), reading))
        return [run for run in runs if run.words]

    def read_crop(self, crop: Pixels) -> Reading:
        """An RGB picture that is one word."""
        width = min(math.ceil(crop.shape[1] * _CROP_HEIGHT / crop.shape[0]), _LONGEST_CROP)
        scaled = resize(crop, width, _CROP_HEIGHT)
        ground = np.median(np.concatenate([scaled[0], scaled[-1]]), 0).tolist()
        framed = cv2.copyMakeBorder(scaled, *(_CROP_MARGIN,) * 4, cv2.BORDER_CONSTANT, value=ground)
        *_, classes, chances = self._run(framed, _CROP_MARGIN)
        return read_best_path(classes[0], chances[0], self._charset, Pose(False))

    def _run(self, image: Pixels, margin: int) -> list[Array]:
        return self._runtime({"image": image[None], "allowed": self._allowed, "margin": np.array(margin)})


def _outline(box: Array, mask: Array) -> Polygon | None:
    """The mask is shrunk to a core and grown again, as the built-in detector's words are, which smooths its edge."""
    size = np.ceil((box[2:] - box[:2]) / CORE_STRIDE).clip(1).astype(int)
    inside = np.pad(cv2.resize(mask, size.tolist()) > 0.5, 1)
    if not inside.any():
        return None
    depth = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    shrink = 2 * SHRINK * float(depth.max())
    core = (np.argwhere(depth > shrink)[:, ::-1] + 0.5) * (box[2:] - box[:2]) / size + box[:2]
    return grow_core(core, shrink * CORE_STRIDE) if len(core) > 2 else rectangle(tuple(box))
