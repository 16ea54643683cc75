"""What a recogniser makes of one crop."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from stc.core.arrays import Pixels

TALL = 1.3  # height to width, above which a crop is likelier to be a column
TURN_PENALTY = 0.8  # how much surer a turned reading must be


class Pose(NamedTuple):
    vertical: bool  # a column of upright characters
    turns: int = 0  # quarter turns anticlockwise that set the crop upright

    @classmethod
    def of(cls, crop: Pixels) -> Pose:
        """The likeliest, from its shape."""
        return cls(vertical=crop.shape[0] > TALL * crop.shape[1])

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
