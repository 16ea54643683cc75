"""Reading one crop: a first look, and a vote with more looks where that one is unsure."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels
from stc.read.band import cut_band
from stc.read.hue import by_hue
from stc.read.inputs import EDGE, FRAME, scale_crop, standardise
from stc.read.reading import TALL, TURN_PENALTY, Pose, Reading
from stc.read.runtime import Runtime
from stc.text.ctc import Frame, decode
from stc.text.prior import Prior
from stc.text.scripts import language_of
from stc.text.vote import Ballot, Vote

POSED = 0.42  # a reading whose every character is this likely was taken in the right pose
SURE = 0.25  # with a character less likely than this, it gets a second look
CLOSE = 2.0  # and so it does with a rival within this many nats
SETTLED = 1.0  # the margin that ends a vote
LOST = -0.9  # below this merit the text may be upside down, or badly boxed
CLEAR = 0.8  # a reading in grey with less clarity gets a look by hue
HUE_PENALTY = 0.2  # how much more merit that must have
PITCHES = {"zh": 1.05, "am": 0.8, "en": 0.6}  # a character's best width, in crop heights
_FLAT = 6  # grey levels; a crop with less range holds nothing to look at again
_LEAST_CANDIDATE = 0.002
_MERIT = attrgetter("reading.merit")
_SURENESS = attrgetter("sureness")


@dataclass(frozen=True, slots=True)
class _Look(Ballot):
    lying: Pixels  # what was looked at, with its text running rightwards
    reading: Reading
    places: Array  # of the frames, from 0 to 1 along the text
    inks: Array
    bands: Array

    @property
    def sureness(self) -> float:
        return min(self.reading.confidences, default=0)


def network_inputs(flat: Array, vertical: bool, allowed: Array) -> dict[str, Array]:
    image = np.ascontiguousarray(flat.T) if vertical else flat
    return {"image": image[None, None], "vertical": np.array(vertical), "allowed": allowed}


class Recognizer:
    def __init__(
        self, runtime: Runtime, charset: str, prior: Prior | None = None, allowed: Array | None = None
    ) -> None:
        self._runtime, self._charset, self._prior = runtime, charset, prior
        self._allowed = np.ones(len(charset), np.float32) if allowed is None else allowed

    def __call__(self, crop: Pixels, in_colour: Callable[[], Pixels]) -> Reading:
        """The surest reading of a grey crop. Few need it `in_colour`, as RGB, which is slower to cut."""
        reading = self._read_grey(crop)
        if reading.clarity < CLEAR and (hues := by_hue(in_colour())) is not None:
            other = self.look(hues, Pose.of(crop))
            if other.merit > reading.merit + HUE_PENALTY:
                return other
        return reading

    def look(self, crop: Pixels, pose: Pose) -> Reading:
        """One pass of the network."""
        return self._look(_lay(crop, pose), pose).reading

    def _read_grey(self, crop: Pixels) -> Reading:
        pose = Pose.of(crop)
        best = self._look(_lay(crop, pose), pose)
        sure = best.sureness >= POSED
        if not sure and int(crop.max()) - int(crop.min()) < _FLAT:
            return best.reading
        others = [self._look(_lay(crop, other), other) for other in _other_poses(crop.shape[0] / crop.shape[1], sure)]
        best = max([best, *others], key=_SURENESS if sure else _MERIT)  # the prior must not overrule clear print
        if not _in_doubt(best):
            return best.reading
        reading = self._settle(best)
        # Capitals read as clear nonsense upside down, so it takes the prior to notice.
        if reading.merit < LOST and not pose.vertical:
            turned = self.look(crop, Pose(False, 2))
            if turned.merit > max(reading.merit, LOST - TURN_PENALTY):
                return turned
        return reading

    def _settle(self, first: _Look) -> Reading:
        looks, vote = [first], Vote(self._prior)
        for view, stretch in _other_views(first):
            looks.append(self._look(view, first.reading.pose, stretch))
            text, margin = vote.count(looks)
            if margin > SETTLED:
                break
        return max((look for look in looks if look.reading.text == text), key=_MERIT).reading

    def _look(self, lying: Pixels, pose: Pose, stretch: float = 1) -> _Look:
        scaled = scale_crop(lying, stretch)
        numbers, inks, classes, chances, *more = self._runtime(
            network_inputs(standardise(scaled), pose.vertical, self._allowed)
        )
        bands = more[0] if more else np.zeros((len(inks), 3))  # the ONNX copies of format version 1 give none
        frames = []
        for number, ink, *likely in zip(*(a.tolist() for a in (numbers, inks, classes, chances)), strict=True):
            pairs = zip(*likely, strict=True)
            candidates = [(self._charset[c], ink * p) for c, p in pairs if ink * p > _LEAST_CANDIDATE]
            frames.append(Frame(number, 1 - ink, candidates))
        decoded = decode(frames, self._prior)
        places = [_place(frame, scaled) for frame in decoded.frames]
        reading = Reading(decoded.text, places, decoded.confidences, decoded.score, pose)
        return _Look(frames, decoded, lying, reading, _place(numbers, scaled), inks, bands)


def _lay(crop: Pixels, pose: Pose) -> Pixels:
    upright = np.ascontiguousarray(np.rot90(crop, pose.turns)) if pose.turns else crop
    return cv2.transpose(upright) if pose.vertical else upright


def _place[Numbers: (float, Array)](frame: Numbers, scaled: Pixels) -> Numbers:
    return ((frame + 0.5) * FRAME - EDGE) / scaled.shape[1]


def _in_doubt(look: _Look) -> bool:
    return look.decoded.margin < CLOSE or look.sureness < SURE or look.reading.merit < LOST


def _other_poses(tallness: float, sure: bool) -> list[Pose]:
    if sure:  # the halves of one narrow character may be clear ones themselves
        return [Pose(False)] if TALL < tallness < 1.75 else []
    if tallness <= TALL:  # two wide characters, one above the other
        return [Pose(True)] if tallness > 0.9 else []
    return [Pose(False, turns) for turns in ((0, 1, 3) if tallness < 5 else (1, 3))]


def _other_views(first: _Look) -> Iterator[tuple[Pixels, float]]:
    """Pictures of the same text, each with its stretch, that the network is unlikely to misread in the same way."""
    text = first.reading.text
    if first.frames:
        band = cut_band(first.lying, first.places, first.bands, first.inks)
        yield 255 - band, _to_pitch(band, text)
    wanted = _to_pitch(first.lying, text)
    yield first.lying, max(wanted, 1.3) if wanted > 0.85 else min(wanted, 0.75)


def _to_pitch(lying: Pixels, text: str) -> float:
    """The stretch towards the pitch that the network reads best."""
    return min(max(PITCHES[language_of(text)] * len(text) * lying.shape[0] / lying.shape[1] or 1, 0.6), 2)
