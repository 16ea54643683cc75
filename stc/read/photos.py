"""Reading a photo's detections, and keeping the ones that hold text."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from stc.core.arrays import Pixels, Polygon
from stc.core.geometry import extent, flip, section, shapes, straighten
from stc.core.images import to_grey
from stc.core.page import Word
from stc.read.lines import Run
from stc.read.reading import Reading
from stc.read.recognizer import Recognizer
from stc.text.scripts import script_of

MARGIN = 0.08  # around a detected word, as a share of its thickness
LEAST_CLARITY = 0.45  # a reading whose characters are on average less likely is junk
LEAST_EVIDENCE = 1.4  # and so is one that the detector and the recogniser both half doubt
LEAST_MERIT = -1.0
_THICKEST = 96  # pixels; a crop needs no more
_SURE_CLOSING = 0.55
_CLOSING = "。，、！？：；」』）"


class _Found(NamedTuple):
    polygon: Polygon
    margin: float
    reading: Reading


def read_photo(image: Pixels, found: list[list[Word]], recognizer: Recognizer) -> list[Run]:
    """`found` has the detections of each scale. Where scales overlap, the one that reads more wins."""
    grey = to_grey(image)
    kept: list[Run] = []
    for words in found:
        texts = [text for word in words if (text := _read(image, grey, word, recognizer))]
        taken = shapely.STRtree(shapes([text.polygon for text in texts]))
        runs = [_run(_close(grey, text, recognizer, taken), grey) for text in texts]
        kept = _merge(kept, runs) if kept and runs else kept + runs
    return kept


def _read(image: Pixels, grey: Pixels, word: Word, recognizer: Recognizer) -> _Found | None:
    margin = MARGIN * min(extent(word.polygon))
    cut = partial(straighten, polygon=word.polygon, margin=margin, thickest=_THICKEST)
    reading = recognizer(cut(grey), partial(cut, image))
    letters = sum(map(str.isalnum, reading.text))
    # One or two Latin letters turn up in any texture, so they must be clearer.
    doubt = 0.15 / letters**2 if letters and reading.text.isascii() else 0
    clear = reading.clarity >= LEAST_CLARITY and reading.clarity + word.confidence - doubt >= LEAST_EVIDENCE
    # Han and Ethiopic have many look-alikes, so a right character is often unclear. Junk seldom makes a likely word.
    plausible = letters > 1 and not reading.text.isascii() and reading.merit > LEAST_MERIT
    return _Found(word.polygon, margin, reading) if (letters and clear) or plausible else None


def _close(grey: Pixels, found: _Found, recognizer: Recognizer, taken: shapely.STRtree) -> _Found:
    """Look past the end of Chinese text for a closing mark: the detector tends to leave that speck out."""
    polygon, margin, reading = found
    if script_of(reading.text[-1]) != "zh" or reading.pose.turns:
        return found
    longer = _lengthen(polygon, reading.pose.vertical)
    if len(taken.query(shapes([longer])[0], "intersects")) > 1:  # any mark is the next text's
        return found
    again = recognizer.look(straighten(grey, longer, margin, _THICKEST), reading.pose)
    closed = again.text[:-1] == reading.text and again.text[-1] in _CLOSING and again.confidences[-1] > _SURE_CLOSING
    return _Found(longer, margin, again) if closed else found


def _run(found: _Found, image: Pixels) -> Run:
    polygon, margin, reading = found
    length = extent(polygon)[reading.pose.runs_down]
    places = [(place * (length + 2 * margin) - margin) / length for place in reading.places]
    return Run.of(polygon.clip(0, image.shape[::-1]), replace(reading, places=places))


def _lengthen(polygon: Polygon, vertical: bool) -> Polygon:
    outline = flip(polygon) if vertical else polygon
    length, thickness = extent(outline)
    longer = section(outline, 0, 1 + 0.85 * thickness / length)
    return flip(longer) if vertical else longer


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
