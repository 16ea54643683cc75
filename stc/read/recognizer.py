"""Reading one straightened crop: a first look, and more where that one is unsure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels
from stc.read.inputs import EDGE, FRAME, scale_crop, standardise
from stc.read.runtime import Runtime
from stc.text.ctc import Frame, decode
from stc.text.prior import Prior
from stc.text.scripts import language_of

SURE = 0.42  # a reading whose every character is this likely needs no second look
LOST = -0.9  # below this merit the text may be upside down, or badly boxed
TURN_PENALTY = 0.8  # how much surer a turned reading must be
PITCHES = {"zh": 1.05, "am": 0.8, "en": 0.6}  # a character's best width, in crop heights
_TALL = 1.3  # height to width, above which a crop is likelier to be a column
_FLAT = 6  # grey levels; a crop with less range holds nothing to look at again
_LEAST_CANDIDATE = 0.002
_MERIT = attrgetter("merit")


class Pose(NamedTuple):
    vertical: bool  # a column of upright characters
    turns: int = 0  # quarter turns anticlockwise that set the crop upright

    @classmethod
    def of(cls, crop: Pixels) -> "Pose":
        """The likeliest, from its shape."""
        return cls(vertical=crop.shape[0] > _TALL * crop.shape[1])

    @property
    def runs_down(self) -> bool:
        return self.vertical or self.turns % 2 == 1


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    places: list[float]  # of each character's centre, from 0 to 1 along the text
    confidences: tuple[float, ...]
    score: float
    pose: Pose

    @property
    def clarity(self) -> float:
        """The mean probability of its characters."""
        return sum(self.confidences) / max(len(self.confidences), 1)

    @property
    def merit(self) -> float:
        """Log probability to a character, which counts the prior, and any ink that was passed over."""
        each = self.score / (len(self.text) + 1) if self.text else -math.inf
        return each - TURN_PENALTY * bool(self.pose.turns)


def network_inputs(flat: Array, vertical: bool, allowed: Array) -> dict[str, Array]:
    image = np.ascontiguousarray(flat.T) if vertical else flat
    return {"image": image[None, None], "vertical": np.array(vertical), "allowed": allowed}


class Recognizer:
    def __init__(
        self, runtime: Runtime, charset: str, prior: Prior | None = None, allowed: Array | None = None
    ) -> None:
        self._runtime, self._charset, self._prior = runtime, charset, prior
        self._allowed = np.ones(len(charset), np.float32) if allowed is None else allowed

    @property
    def has_prior(self) -> bool:
        return self._prior is not None

    def __call__(self, crop: Pixels) -> Reading:
        """The surest reading of a grey crop."""
        best = self.look(crop, Pose.of(crop))
        if (_is_sure(best) and best.merit >= LOST) or int(crop.max()) - int(crop.min()) < _FLAT:
            return best
        if not _is_sure(best):
            best = self._look_again(crop, best)
        # Capitals read as clear nonsense upside down, so it takes the prior to notice.
        if best.merit < LOST and not Pose.of(crop).vertical:
            turned = self.look(crop, Pose(False, 2))
            if turned.merit > max(best.merit, LOST - TURN_PENALTY):
                return turned
        return best

    def _look_again(self, crop: Pixels, best: Reading) -> Reading:
        for pose in _other_poses(crop.shape[0] / crop.shape[1]):
            best = max(best, self.look(crop, pose), key=_MERIT)
        return max(best, self.look(crop, best.pose, _better_stretch(crop, best)), key=_MERIT)

    def look(self, crop: Pixels, pose: Pose, stretch: float = 1) -> Reading:
        """One pass of the network."""
        upright = np.ascontiguousarray(np.rot90(crop, pose.turns)) if pose.turns else crop
        scaled = scale_crop(cv2.transpose(upright) if pose.vertical else upright, stretch)
        outputs = self._runtime(network_inputs(standardise(scaled), pose.vertical, self._allowed))
        frames = []
        for number, ink, classes, chances in zip(*(output.tolist() for output in outputs), strict=True):
            likely = zip(classes, chances, strict=True)
            candidates = [(self._charset[c], ink * p) for c, p in likely if ink * p > _LEAST_CANDIDATE]
            frames.append(Frame(number, 1 - ink, candidates))
        decoded = decode(frames, self._prior)
        places = [((frame + 0.5) * FRAME - EDGE) / scaled.shape[1] for frame in decoded.frames]
        return Reading(decoded.text, places, decoded.confidences, decoded.score, pose)


def _is_sure(reading: Reading) -> bool:
    return min(reading.confidences, default=0) >= SURE


def _other_poses(tallness: float) -> Iterator[Pose]:
    if 0.9 < tallness <= _TALL:  # two wide characters, one above the other
        yield Pose(True)
    if _TALL < tallness < 5:  # one narrow character
        yield Pose(False)
    if tallness > _TALL:
        yield from (Pose(False, 1), Pose(False, 3))


def _better_stretch(crop: Pixels, reading: Reading) -> float:
    """Towards the pitch that the network reads best, and always far enough from 1 to give another view."""
    across, along = crop.shape[::-1] if reading.pose.runs_down else crop.shape
    wanted = PITCHES[language_of(reading.text)] * len(reading.text) * across / along or 1
    return min(max(wanted, 1.3), 2) if wanted > 0.85 else min(max(wanted, 0.6), 0.75)
