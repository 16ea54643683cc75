"""Precision, recall and F1, from counts that are summed over a whole set before dividing."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Counts:
    matches: float = 0  # credit towards recall
    predictions: int = 0
    truth: int = 0
    surplus: float = 0  # DetEval credits precision with this much more, for splits and merges

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.matches + other.matches,
            self.predictions + other.predictions,
            self.truth + other.truth,
            self.surplus + other.surplus,
        )

    @property
    def errors(self) -> float:
        return self.truth + self.predictions - 2 * self.matches - self.surplus

    def to_json(self) -> dict[str, float]:
        precision, recall = (self.matches + self.surplus) / max(self.predictions, 1), self.matches / max(self.truth, 1)
        return {
            "precision": precision,
            "recall": recall,
            "f1": 2 * precision * recall / (precision + recall) if precision + recall else 0.0,
            "matches": round(self.matches, 4),
            "predictions": self.predictions,
            "truth": self.truth,
        }
