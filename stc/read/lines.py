"""From readings to lines: cut them into words, chain neighbours, and put the lines in reading order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stc.core.arrays import Array, Polygon
from stc.core.geometry import enclosing_quad, extent, flip, section, sides
from stc.core.page import Line, Word
from stc.read.reading import Reading
from stc.text.scripts import WORD, is_wide

CALIBRATION = 0.3  # power that turns the product of a word's probabilities into its chance of being right
_WIDEST_GAP = 1.2  # between the words of a line, in text heights
_WIDEST_HAN_GAP = 0.5  # Han runs any further apart keep a space between them


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    """What one detection says. `outline` runs along the text, also in a column."""

    text: str
    outline: Polygon
    vertical: bool
    words: list[Word]

    @classmethod
    def of(cls, polygon: Polygon, reading: Reading) -> Run:
        vertical, turns = reading.pose
        if reading.pose.runs_down:
            polygon = polygon if len(polygon) == 4 else enclosing_quad(polygon)
        outline = np.roll(polygon, -turns * len(polygon) // 4, 0) if turns else polygon
        outline = flip(outline) if vertical else outline
        words = []
        matches = list(WORD.finditer(reading.text))
        for number, match in enumerate(matches):
            first, last = match.start(), match.end() - 1
            start = _edge(reading, first, first - 1) if number else 0
            end = _edge(reading, last, last + 1) if number < len(matches) - 1 else 1
            part = section(outline, start, end) if len(matches) > 1 else outline
            confidence = math.prod(reading.confidences[first : last + 1]) ** CALIBRATION
            words.append(Word(match[0], flip(part) if vertical else part, confidence))
        return cls(" ".join(reading.text.split()), outline, vertical, words)


def _edge(reading: Reading, inner: int, outer: int) -> float:
    """A word reaches most of the way to a space beside it, and half way to a letter."""
    reach = 0.7 if reading.text[outer] == " " else 0.5
    return (1 - reach) * reading.places[inner] + reach * reading.places[outer]


def make_lines(runs: Sequence[Run]) -> list[Line]:
    """Rows read from the top, and columns from the right."""
    if len(runs) == 1:
        return [_join([(runs[0], 0)])]
    chains = _chain(runs)
    lines = [_join(chain) for chain in chains]
    boxes = np.array([_inner_box(line.polygon) for line in lines]).reshape(-1, 4)
    return [lines[i] for i in _order(boxes, np.array([chain[0][0].vertical for chain in chains]))]


def _chain(runs: Sequence[Run]) -> list[list[tuple[Run, float]]]:
    """Link each run to the nearest that continues it. Each comes with the gap before it, in text heights."""
    if not runs:
        return []
    middles = [(np.add(*sides(run.outline)) / 2) @ (1, 1j) for run in runs]
    starts, seconds, lasts, ends = (np.array([middle[k] for middle in middles]) for k in (0, 1, -2, -1))
    heading, arriving = np.exp(1j * np.angle(ends - lasts)), np.exp(1j * np.angle(seconds - starts))
    heights = np.array([max(extent(run.outline)[1], 1) for run in runs])
    vertical = np.array([run.vertical for run in runs])
    links = []
    for i in range(len(runs)):
        step = (starts - ends[i]) / heading[i] / np.minimum(heights, heights[i])
        fits = (step.real > -0.8) & (step.real < _WIDEST_GAP) & (np.abs(step.imag) < 0.45) & (vertical == vertical[i])
        fits &= (np.abs(np.log(heights / heights[i])) < 0.6) & ((arriving / heading[i]).real > 0.85)
        fits &= ((starts - starts[i]) / heading[i]).real > 0
        links += [(float(abs(step[j])), float(step[j].real), i, int(j)) for j in np.flatnonzero(fits)]
    chains = {i: [(run, 0.0)] for i, run in enumerate(runs)}  # by their first run
    first_of = {i: i for i in chains}  # by their last run
    last_of = dict(first_of)
    for _, gap, i, j in sorted(links):
        if i in first_of and j in chains and first_of[i] != j:  # the last test keeps a ring of words open
            head, tail = first_of.pop(i), last_of.pop(j)
            chains[head] += [(runs[j], gap), *chains.pop(j)[1:]]
            first_of[tail], last_of[head] = head, tail
    return list(chains.values())


def _join(chain: list[tuple[Run, float]]) -> Line:
    first = chain[0][0]
    words = [word for run, _ in chain for word in run.words]
    lengths = [len(word.text or "") for word in words]
    confidence = sum(word.confidence * length for word, length in zip(words, lengths, strict=True)) / sum(lengths)
    outline = _outline([run.outline for run, _ in chain]) if chain[1:] else first.outline
    text = first.text
    for run, gap in chain[1:]:
        joined = gap < _WIDEST_HAN_GAP and is_wide(text[-1]) and is_wide(run.text[0])
        text += run.text if joined else " " + run.text
    return Line(text, flip(outline) if first.vertical else outline, confidence, words)


def _outline(parts: list[Polygon]) -> Polygon:
    """Neighbours may overlap, so each joint is one point."""
    seconds = np.cumsum([len(part) // 2 for part in parts[:-1]])
    tops, bottoms = (np.concatenate(side) for side in zip(*map(sides, parts), strict=True))
    for side in (tops, bottoms):
        side[seconds - 1] = (side[seconds - 1] + side[seconds]) / 2
    return np.concatenate([np.delete(tops, seconds, 0), np.delete(bottoms, seconds, 0)[::-1]])


def _inner_box(polygon: Polygon) -> Array:
    """Lines that just touch still count as apart."""
    near, far = polygon.min(0), polygon.max(0)
    inset = 0.2 * (far - near).min()
    return np.concatenate([near + inset, far - inset])


def _order(boxes: Array, vertical: Array) -> list[int]:
    """XY cut: part a group wherever a straight gap crosses it, and do the same to each part."""
    order: list[int] = []
    pending = [np.arange(len(boxes))] if len(boxes) else []
    while pending:
        group = pending.pop()
        columns = vertical[group].mean() > 0.5
        for axis in (0, 1) if vertical[group].all() else (1, 0):
            ranked = group[boxes[group, axis].argsort(kind="stable")]
            gaps = boxes[ranked[1:], axis] > np.maximum.accumulate(boxes[ranked[:-1], axis + 2])
            if gaps.any():
                parts = np.split(ranked, np.flatnonzero(gaps) + 1)
                pending += parts if axis == 0 and columns else parts[::-1]
                break
        else:
            centres = boxes[group, :2] + boxes[group, 2:]
            order += group[(-centres[:, 0] if columns else centres[:, 1]).argsort(kind="stable")].tolist()
    return order
