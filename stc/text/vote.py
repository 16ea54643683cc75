"""Choosing between several looks at one crop: each reading is weighed by how well all of the looks support it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from stc.text.ctc import Decoded, Frame, blank_weights, lead
from stc.text.prior import Prior

PRIOR_WEIGHT = 0.5  # more than in decoding, since several looks seldom agree on a misreading
_UNLISTED = 0.001  # the chance of a character that is not among an inked frame's candidates
_FAINT = 1e-15  # an alignment this much less likely than the best is dropped, so that time grows only with length


@dataclass(frozen=True, slots=True)
class Ballot:
    frames: list[Frame]
    decoded: Decoded


class Vote:
    def __init__(self, prior: Prior | None) -> None:
        self._gain = cache(prior.gain) if prior else lambda _: 0.0
        self._scores: dict[str, list[float]] = defaultdict(list)  # of each text, by the looks counted so far

    def count(self, looks: Sequence[Ballot]) -> tuple[str, float]:
        """The best supported of the looks' texts, and its margin over the rest and over their rivals.

        The looks begin with those of the last count.
        """
        texts = [look.decoded.text for look in looks]
        rivals = [look.decoded.rival for look in looks if look.decoded.rival]
        support = {text: self._support(text, looks) for text in dict.fromkeys(texts + rivals)}
        best = max(texts, key=lambda text: (bool(text), support[text]))
        return best, lead(best, support)[1]

    def _support(self, text: str, looks: Sequence[Ballot]) -> float:
        scores = self._scores[text]
        scores += [likelihood(look.frames, text) for look in looks[len(scores) :]]
        return fmean(scores) + PRIOR_WEIGHT * self._gain(text)


def likelihood(frames: list[Frame], text: str) -> float:
    """The log probability of a text, over its alignments with the frames."""
    # By how many characters are written: the weights of the paths that end in a blank, and in the last of them.
    paths, score, previous = {0: (1.0, 0.0)}, 0.0, -1
    for frame in frames:
        adjacent, previous = frame.number == previous + 1, frame.number
        blank, parting = blank_weights(frame, adjacent)
        chances, unlisted = dict(frame.candidates), _UNLISTED * (1 - frame.blank)
        grown = {}
        for count in range(min(paths), min(max(paths) + 1, len(text)) + 1):
            (closed, opened), (before, touching) = paths.get(count, (0, 0)), paths.get(count - 1, (0, 0))
            repeat = adjacent and count > 1 and text[count - 1] == text[count - 2]
            arriving = before + touching * (not repeat) + opened * adjacent
            inked = arriving * chances.get(text[count - 1], unlisted) if count else 0
            grown[count] = closed * blank + opened * parting, inked
        best = max(map(sum, grown.values()))
        paths = {count: (a / best, b / best) for count, (a, b) in grown.items() if a + b > _FAINT * best}
        score += math.log(best)
    return score + math.log(max(sum(paths.get(len(text), ())), _FAINT))
