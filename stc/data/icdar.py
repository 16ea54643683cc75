"""One text file for each photo, with a row of coordinates and text for each word: ICDAR 2013 and 2015, and HUST-ART.

A row alone is ambiguous, since its text may be a number or hold commas. The set's other rows settle it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stc.core.files import report_header
from stc.core.geometry import enclosing_quad, rectangle
from stc.core.page import Word
from stc.data.crop_list import strip_quoting, unescape
from stc.data.pairing import Paired
from stc.data.samples import DONT_CARE, MAX_COORDINATE, Fault, LabelledPhoto, clean_text

_NUMBER = r' *"?(-?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?)"?'
_FIELDS = {d: re.compile(rf"{_NUMBER}(?: *{d}|\s*$)") for d in ",;\t "}
_CONFIDENCE = re.compile(r"0\.[0-9]+|1\.0+")
ROW = re.compile(rf"(?:{_NUMBER} *[,;\t ]){{3}}{_NUMBER}")


class _Row(NamedTuple):
    number: int
    line: str
    fields: list[re.Match[str]]  # the numbers that it starts with

    @classmethod
    def of(cls, number: int, line: str) -> _Row:
        delimiter = re.match(rf"{_NUMBER} *([,;\t])", line)
        field, fields, position = _FIELDS[delimiter[2] if delimiter else " "], [], 0
        while match := field.match(line, position):
            if ('"' in match[0]) != line.lstrip().startswith('"'):  # a quoted number after bare ones is the text
                break
            fields.append(match)
            position = match.end()
        return cls(number, line, fields)

    def after(self, count: int) -> str:
        text = self.line[self.fields[count - 1].end() if count else 0 :].strip()
        # A spreadsheet quotes every cell, or only those with a comma or a quote.
        if count > 4 and (self.line[0] == '"' or re.search('[,"]', text[1:-1])):
            return strip_quoting(text)
        return text

    @property
    def worded(self) -> bool:
        return bool(self.after(len(self.fields)))


class _Form(NamedTuple):
    coordinates: int  # in every row; 0 for polygons of any length
    texts: bool

    @classmethod
    def of(cls, rows: Sequence[_Row], polygons: bool) -> _Form:
        pairs = [len(row.fields) // 2 for row in rows if row.fields]
        texts = any(row.worded or len(row.fields) % 2 for row in rows if row.fields)
        if not polygons and pairs.count(2) > len(pairs) / 2:
            return cls(4, texts)
        return cls(0 if polygons or max(pairs, default=0) > 5 else 8, texts)


def read(files: Sequence[tuple[str, Paired, list[tuple[int, str]]]]) -> Iterator[LabelledPhoto | Fault]:
    """Each file comes as its name, its source and its lines."""
    rows = [_rows(source, lines) for _, source, lines in files]
    every = [row for listed in rows for row in listed]
    form = _Form.of(every, polygons=any("poly_gt_" in name.lower() for name, _, _ in files))
    # A last number from 0 to 1 in every row is a detector's confidence, and not a reading.
    scored = all(len(r.fields) % 2 and not r.worded and _CONFIDENCE.fullmatch(r.fields[-1][1]) for r in every)
    for (name, source, _), listed in zip(files, rows, strict=True):
        words = []
        for row in listed:
            try:
                words.append(_word(row, form, scored))
            except ValueError as error:
                yield Fault(f"{source.labels}:{row.number}", str(error))
        yield LabelledPhoto(name, source, 0, words)


def _rows(source: Paired, lines: list[tuple[int, str]]) -> list[_Row]:
    lines = [(number, line) for number, line in lines if line.strip(" \t,;")]
    # A title or a header has few numbers of its own. A row with a damaged one has more, and is reported.
    start = next((i for i, (_, line) in enumerate(lines) if len(re.findall(r"(?<![a-zA-Z_\d])\d+", line)) > 3), 0)
    if start and not ROW.match(lines[0][1]) and not re.match(_NUMBER + "[,;]", lines[0][1]):
        report_header(source.labels, lines[start][0])
        lines = lines[start:]
    if len(lines) > 1 and all(line.endswith(",") for _, line in lines):  # an empty last column
        lines = [(number, line[:-1]) for number, line in lines]
    return [_Row.of(*pair) for pair in lines]


def _word(row: _Row, form: _Form, scored: bool) -> Word:
    found = len(row.fields)
    count = form.coordinates or found - found % 2
    if (
        count == found
        and not form.coordinates
        and form.texts
        and not row.worded
        and re.search(r",[0-9]{3}\s*$", row.line)
    ):
        count -= 2  # the other rows have text, so this is one such as 1,500
    if form.coordinates == 8 and found == 10 and not form.texts:
        count = found if row.fields[-1][1][0] != "0" or len(row.fields[-1][1]) != 3 else 8
    if found < count or count < (form.coordinates or 6):
        raise ValueError(
            f"{found} numbers where {form.coordinates or 'at least 6'} coordinates should be, before the text"
        )
    points = np.array([float(field[1]) for field in row.fields[:count]])
    if np.abs(points).max() > MAX_COORDINATE:
        raise ValueError(f"a coordinate is beyond {MAX_COORDINATE:.0f}")
    text = row.after(count)
    if count == 4 and (quoted := re.fullmatch(r'(?:[0-9.]+ *,? *)?"(.*)"', text)):
        text = unescape(quoted[1])
    text = "" if scored else clean_text(text)
    ignore = text == DONT_CARE or (text == "#" and not form.coordinates)
    return Word(text or None, rectangle(tuple(points)) if count == 4 else points.reshape(-1, 2), ignore=ignore)


def write(words: Iterable[Word]) -> str:
    """ICDAR 2015's rows. A polygon of more than four corners gives way to the rectangle around it."""
    rows = []
    for word in words:
        quad = word.polygon if len(word.polygon) == 4 else enclosing_quad(word.polygon)
        text = DONT_CARE if word.ignore else word.text or ""
        rows.append(",".join([*map(str, quad.round().astype(int).flat), text]) + "\n")
    return "".join(rows)
