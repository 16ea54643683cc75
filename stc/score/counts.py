"""Precision, recall and F1, from counts that are summed over a whole set before dividing."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True, slots=True)
class Counts:
    matches: int = 0
    predictions: int = 0
    truth: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.matches + other.matches, self.predictions + other.predictions, self.truth + other.truth)

    def to_json(self) -> dict[str, float]:
        return {
            "precision": self.matches / max(self.predictions, 1),
            "recall": self.matches / max(self.truth, 1),
            "f1": 2 * self.matches / max(self.predictions + self.truth, 1),
            **asdict(self),
        }
