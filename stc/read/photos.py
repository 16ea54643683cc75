"""Reading a photo's detections, and keeping the ones that hold text."""

from dataclasses import replace

import numpy as np
import shapely

from stc.core.arrays import Pixels
from stc.core.geometry import extent, shapes, straighten
from stc.core.images import to_grey
from stc.core.page import Word
from stc.read.lines import Run
from stc.read.recognizer import Recognizer

MARGIN = 0.08  # around a detected word, as a share of its thickness
LEAST_CLARITY = 0.45  # a reading whose characters are on average less likely is junk
LEAST_EVIDENCE = 1.4  # and so is one that the detector and the recogniser both half doubt


def read_photo(image: Pixels, found: list[list[Word]], recognizer: Recognizer) -> list[Run]:
    """`found` has the detections of each scale. Where scales overlap, the one that reads more wins."""
    grey = to_grey(image)
    kept: list[Run] = []
    for words in found:
        runs = [run for word in words if (run := _read(grey, word, recognizer))]
        kept = _merge(kept, runs) if kept and runs else kept + runs
    return kept


def _read(grey: Pixels, word: Word, recognizer: Recognizer) -> Run | None:
    size = extent(word.polygon)
    margin = MARGIN * min(size)
    reading = recognizer(straighten(grey, word.polygon, margin, thickest=96))
    letters = sum(map(str.isalnum, reading.text))
    # One or two Latin letters turn up in any texture, so they must be clearer.
    doubt = 0.15 / letters**2 if letters and reading.text.isascii() else 0
    if not letters or reading.clarity < LEAST_CLARITY or reading.clarity + word.confidence - doubt < LEAST_EVIDENCE:
        return None
    length = size[reading.pose.vertical or reading.pose.turns % 2]
    places = [(place * (length + 2 * margin) - margin) / length for place in reading.places]
    return Run.of(word.polygon.clip(0, grey.shape[::-1]), replace(reading, places=places))


def _merge(old: list[Run], new: list[Run]) -> list[Run]:
    ours, theirs = (shapes([run.outline for run in runs]) for runs in (old, new))
    worth = np.array([_worth(run) for run in old])
    alive, added, index = np.ones(len(old), bool), [], shapely.STRtree(ours)
    for run, region in zip(new, theirs, strict=True):
        near = index.query(region)
        shared = shapely.area(shapely.intersection(ours[near], region))
        rivals = near[shared > 0.4 * np.minimum(shapely.area(ours[near]), region.area)]
        if _worth(run) > worth[rivals[alive[rivals]]].sum():
            alive[rivals] = False
            added.append(run)
    return [run for run, stays in zip(old, alive, strict=True) if stays] + added


def _worth(run: Run) -> float:
    """About how many of its characters are right."""
    return sum(len(text) * word.confidence ** (1 / len(text)) for word in run.words if (text := word.text))
