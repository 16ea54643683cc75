"""CTC decoding: a prefix beam search over the few frames that may hold a character."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from stc.text.folding import folded_match
from stc.text.prior import Prior

BEAM = 5
PRUNE = 0.03
FAINT = 0.01  # a prefix this much less likely than the best is dropped
BLANK_POWER = 3.5  # a character that is surely there should not be dropped because it is hard to name
PRIOR_WEIGHT = 0.4


class Frame(NamedTuple):
    """Frames that are left out are blank."""

    number: int
    blank: float
    candidates: list[tuple[str, float]]  # characters and their probabilities, the likeliest first


@dataclass(frozen=True, slots=True)
class Decoded:
    text: str
    frames: tuple[int, ...]  # where each character starts
    confidences: tuple[float, ...]  # each character's highest probability
    score: float  # log probability of the text, with the prior's gain
    rival: str  # the next likeliest text with other letters or digits, if the beam holds one
    margin: float  # how much less likely that is, in nats


@dataclass(slots=True)
class _Prefix:
    frames: tuple[int, ...]
    confidences: tuple[float, ...]
    state: str
    closed: float  # weight of the paths that end in a blank
    open: float  # and of those that end in its last character


def decode(frames: Iterable[Frame], prior: Prior | None = None) -> Decoded:
    beam = {"": _Prefix((), (), "", 1, 0)}
    score, previous = 0.0, -1
    for frame in frames:
        grown = _advance(beam, frame, frame.number == previous + 1, prior)
        ranked = sorted([(p.closed + p.open, text) for text, p in grown.items()], reverse=True)
        best, beam = ranked[0][0], {}
        for weight, text in ranked[:BEAM]:
            if weight < FAINT * best:
                break
            prefix = beam[text] = grown[text]
            prefix.closed, prefix.open = prefix.closed / best, prefix.open / best  # so a long line cannot underflow
        score, previous = score + math.log(best), frame.number
    endings = {
        text: math.log(p.closed + p.open) + (PRIOR_WEIGHT * prior.ending(p.state, text) if prior else 0)
        for text, p in beam.items()
    }
    text = max(endings, key=endings.__getitem__)
    return Decoded(text, beam[text].frames, beam[text].confidences, score + endings[text], *lead(text, endings))


def lead(text: str, scores: dict[str, float]) -> tuple[str, float]:
    """A text's rival, and its margin over that."""
    others = (other for other in scores if other != text and not folded_match(text, other))
    return min(((other, scores[text] - scores[other]) for other in others), key=itemgetter(1), default=("", math.inf))


def blank_weights(frame: Frame, adjacent: bool) -> tuple[float, float]:
    """After a blank, and straight after a character. There it counts in full, or it could not part a double letter."""
    blank = max(frame.blank**BLANK_POWER, 1e-9)
    return blank, max(frame.blank, 1e-9) if adjacent else blank


def _advance(beam: dict[str, _Prefix], frame: Frame, adjacent: bool, prior: Prior | None) -> dict[str, _Prefix]:
    blank, parting = blank_weights(frame, adjacent)
    grown = {
        text: _Prefix(p.frames, p.confidences, p.state, p.closed * blank + p.open * parting, 0)
        for text, p in beam.items()
    }
    # The best prefix has weight 1. A path far below its best next step is not worth the prior's time.
    hopeless = PRUNE * max(blank, frame.candidates[0][1] if frame.candidates else 0)
    inked = max(1 - frame.blank, 0.6)  # a character that straddles two frames is no less sure
    for text, prefix in beam.items():
        for character, probability in frame.candidates:
            weight, sureness = prefix.closed + prefix.open, probability / inked
            if weight * probability < hopeless:
                break
            if adjacent and text[-1:] == character:  # with no blank between, this is still the same character
                same = grown[text]
                same.open += prefix.open * probability
                if prefix.open > prefix.closed and sureness > same.confidences[-1]:
                    same.confidences = (*same.confidences[:-1], sureness)
                weight = prefix.closed
            gain, state = prior.step(prefix.state, character) if prior else (0, "")
            weight *= probability * math.exp(PRIOR_WEIGHT * gain)
            longer = grown.get(text + character)
            if longer is None or weight > longer.closed + longer.open:  # the likelier path places the character
                closed, opened = (longer.closed, longer.open) if longer else (0, 0)
                longer = _Prefix((*prefix.frames, frame.number), (*prefix.confidences, sureness), state, closed, opened)
                grown[text + character] = longer
            longer.open += weight
    return grown
