"""CTC decoding: a prefix beam search over the few frames that may hold a character."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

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
    ending, text = max(
        (math.log(p.closed + p.open) + (PRIOR_WEIGHT * prior.ending(p.state, text) if prior else 0), text)
        for text, p in beam.items()
    )
    return Decoded(text, beam[text].frames, beam[text].confidences, score + ending)


def _advance(beam: dict[str, _Prefix], frame: Frame, adjacent: bool, prior: Prior | None) -> dict[str, _Prefix]:
    blank = max(frame.blank**BLANK_POWER, 1e-9)
    # Straight after a character the blank counts in full, or it could not part a double letter.
    parting = max(frame.blank, 1e-9) if adjacent else blank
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
