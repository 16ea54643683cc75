"""Reading one straightened crop."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels
from stc.read.inputs import EDGE, FRAME, scale_crop, standardise
from stc.read.runtime import Runtime
from stc.text.ctc import Frame, decode
from stc.text.prior import Prior

_LEAST_CANDIDATE = 0.002


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    places: list[float]  # of each character's centre, from 0 to 1 along the text
    confidences: tuple[float, ...]
    score: float
    vertical: bool


def network_inputs(flat: Array, vertical: bool, allowed: Array) -> dict[str, Array]:
    image = np.ascontiguousarray(flat.T) if vertical else flat
    return {"image": image[None, None], "vertical": np.array(vertical), "allowed": allowed}


class Recognizer:
    def __init__(self, runtime: Runtime, charset: str, prior: Prior | None = None) -> None:
        self._runtime, self._charset, self._prior = runtime, charset, prior
        self._allowed = np.ones(len(charset), np.float32)

    def look(self, crop: Pixels, vertical: bool, stretch: float = 1) -> Reading:
        """One pass of the network over a grey row or column."""
        scaled = scale_crop(cv2.transpose(crop) if vertical else crop, stretch)
        outputs = self._runtime(network_inputs(standardise(scaled), vertical, self._allowed))
        frames = [
            Frame(
                number,
                1 - ink,
                [
                    (self._charset[c], ink * p)
                    for c, p in zip(classes, chances, strict=True)
                    if ink * p > _LEAST_CANDIDATE
                ],
            )
            for number, ink, classes, chances in zip(*(output.tolist() for output in outputs), strict=True)
        ]
        decoded = decode(frames, self._prior)
        places = [((frame + 0.5) * FRAME - EDGE) / scaled.shape[1] for frame in decoded.frames]
        return Reading(decoded.text, places, decoded.confidences, decoded.score, vertical)
