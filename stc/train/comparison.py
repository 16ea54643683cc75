"""Scores before and after fine-tuning, measured through the reader as `stc eval` would."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from stc.read.labelled import read_samples
from stc.read.reader import Reader
from stc.score.crops import score_by
from stc.score.results import score_crops, score_photos
from stc.synth.samples import Crop
from stc.text.scripts import script_name
from stc.train.sets import Sets, spread

_MOST_PHOTOS = 40


class Score(NamedTuple):
    set: str
    measure: str
    count: int  # type: ignore[assignment]
    value: float


def measure(model: str | Path, sets: Sets, rendered: Mapping[str, Sequence[Crop]], most: int) -> Iterator[Score]:
    reader = Reader(model, device="cpu", threads=1)
    for name, labelled in sets.validation.items():
        if crops := spread(labelled.crops, most):
            score = score_crops(name, crops, (crop.text for crop in read_samples(reader, crops))).scores
            yield from (Score(name, key, len(crops), score[key]) for key in ("folded_accuracy", "accuracy", "cer"))
        if photos := spread(labelled.photos, _MOST_PHOTOS):
            scores = score_photos(name, photos, list(read_samples(reader, photos)), "icdar2015", False).scores
            for key in ("detection", "end_to_end", "tokens"):
                yield Score(name, f"{key} F1", len(photos), scores[key]["f1"])
    for name, drawn in rendered.items():
        pairs = [(crop.text, reader(crop.image, crop=True).text) for crop in drawn]
        for script, score in score_by(script_name, pairs).items():
            yield Score(f"{name}: {script}", "folded_accuracy", score["count"], score["folded_accuracy"])
