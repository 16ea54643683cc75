"""One system's result on a labelled set."""

import logging
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from stc.core.errors import StcError
from stc.core.output import some
from stc.data.pairing import ByStem
from stc.data.samples import LabelledCrop, LabelledPhoto, Sample
from stc.score.counts import Counts
from stc.score.crops import CropScore
from stc.score.detection import Overlaps, count_detections, count_readings, icdar_match, read_pairs
from stc.score.deteval import ICDAR_2013, TOTAL_TEXT
from stc.score.tokens import count_tokens
from stc.text.scripts import script_name

PROTOCOLS: dict[str, Callable[[Overlaps], Counts]] = {
    "icdar2015": count_detections,
    "icdar2013": ICDAR_2013,
    "total-text": TOTAL_TEXT,
}

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    scores: dict[str, Any]
    pairs: list[tuple[str, str | None]]  # of label and reading: every crop, or every word whose box was found
    errors: list[float]  # how badly each sample went
    found: Sequence[LabelledPhoto | None] = ()


def score_crops(name: str, truth: Sequence[LabelledCrop], readings: Iterable[str | None]) -> Result:
    pairs = list(zip((crop.text for crop in truth), readings, strict=True))
    total, scripts = CropScore(), defaultdict[str, CropScore](CropScore)
    errors = [scripts[script_name(label)].add(label, reading) for label, reading in pairs]
    for score in scripts.values():
        total.merge(score)
    missing = sum(reading is None for _, reading in pairs)
    about = {"missing": missing, "scripts": {script: scripts[script].to_json() for script in sorted(scripts)}}
    return Result(name, total.to_json() | about, pairs, errors)


def score_photos(
    name: str, truth: Sequence[LabelledPhoto], found: Sequence[LabelledPhoto | None], protocol: str, exact: bool
) -> Result:
    """The protocol decides detection. End to end is always by IoU, with ICDAR's string rule or an `exact` one."""
    same = operator.eq if exact else icdar_match
    totals = dict.fromkeys(("detection", "end_to_end", "tokens"), Counts())
    texts: list[tuple[str, str | None]] = []
    errors = []
    for photo, guess in zip(truth, found, strict=True):
        words = guess.words if guess else []
        overlaps = Overlaps(photo.words, words)
        read = [(label.text or "", word.text) for label, word in read_pairs(overlaps)[0]]
        counts = {
            "detection": PROTOCOLS[protocol](overlaps),
            "end_to_end": count_readings(overlaps, same),
            "tokens": count_tokens(photo.words, guess.lines if guess and guess.lines is not None else words),
        }
        totals = {key: totals[key] + counts[key] for key in totals}
        texts += [pair for pair in read if pair[1] is not None]
        errors.append(counts["detection"].errors + counts["end_to_end"].errors)
    about = {"protocol": protocol, "strings": "exact" if exact else "icdar", "count": len(truth)}
    about["missing"] = sum(guess is None for guess in found)
    return Result(name, {key: counts.to_json() for key, counts in totals.items()} | about, texts, errors, found)


def pair_predictions[S: Sample](truth: Sequence[Sample], predictions: Sequence[S], shown: str) -> list[S | None]:
    """The prediction for each sample, by stem. Whatever pairs with nothing is reported."""
    names = list(dict.fromkeys(sample.name for sample in truth))
    if len(names) == len(truth) and names == [prediction.name for prediction in predictions]:
        return list(predictions)
    index = ByStem(names)
    paired: dict[str, S] = {}
    strays = []
    for prediction in predictions:
        numbers = index.find(prediction.name)
        if len(numbers) > 1:
            raise StcError(
                f"{prediction.origin}: {prediction.name} could be {names[numbers[0]]} or {names[numbers[1]]}. "
                "Give its folder too."
            )
        if not numbers:
            strays.append(prediction.name)
        elif (first := paired.setdefault(names[numbers[0]], prediction)) is not prediction and not _same_text(
            first, prediction
        ):
            raise StcError(f"{prediction.origin}: a second prediction for {names[numbers[0]]}, after {first.origin}")
    if not paired:
        raise StcError(
            f"{shown}: no prediction pairs with a label: it has {some(strays, 2)}, and the labels {some(names, 2)}"
        )
    if strays:
        log.warning("%s: %d predictions have no label, and are left out: %s", shown, len(strays), some(strays, 3))
    if missing := [name for name in names if name not in paired]:
        log.warning("%s: %d images have no prediction, and count as wrong: %s", shown, len(missing), some(missing, 3))
    return [paired.get(sample.name) for sample in truth]


def _same_text(first: Sample, second: Sample) -> bool:
    return isinstance(first, LabelledCrop) and isinstance(second, LabelledCrop) and first.text == second.text
