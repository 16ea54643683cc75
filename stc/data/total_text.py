"""Total-Text's ground truth, as text records and as MATLAB files."""

import ast
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from stc.core.files import below_header
from stc.core.page import Word
from stc.data.matlab import read_matlab
from stc.data.pairing import Paired
from stc.data.samples import Fault, LabelledPhoto, clean_text

START = re.compile(r"\s*x\s*:", re.I)
_RECORD = re.compile(
    r"\s*x\s*:\s*\[\[([-\d\s]*)\]\]\s*,\s*y\s*:\s*\[\[([-\d\s]*)\]\]\s*,\s*ornt\s*:\s*\[(.*?)\]\s*,"
    r"\s*transcriptions\s*:\s*\[(u?'.*'|u?\".*\"|)\][\s,]*",
    re.I,
)


def _word(xs: Any, ys: Any, text: str, orientation: str) -> Word | None:
    if len(xs) != len(ys):
        raise ValueError(f"{len(xs)} values of x but {len(ys)} of y")
    ignore = "#" in (text, orientation)
    if len(xs) < 3 and ignore:  # the set marks a few don't-cares with one point, which covers nothing
        return None
    if len(xs) < 3:
        raise ValueError("a polygon needs three points")
    return Word(clean_text(text) or None, np.array([xs, ys], float).T, ignore=ignore)


def read_text(name: str, source: Paired, lines: list[tuple[int, str]]) -> Iterator[LabelledPhoto | Fault]:
    records: list[tuple[int, list[str]]] = []
    for number, line in below_header(source.labels, lines, lambda line: "[" in line):  # a long record wraps
        if START.match(line) or not records:
            records.append((number, []))
        records[-1][1].append(line)
    words = []
    for number, parts in records:
        try:
            if not (match := _RECORD.fullmatch(" ".join(parts))):
                raise ValueError("not a record of x, y, ornt and transcriptions")
            text = ast.literal_eval(match[4] or "''")
            words.append(_word(match[1].split(), match[2].split(), str(text), match[3].strip("u'\"")))
        except (ValueError, SyntaxError) as error:
            yield Fault(f"{source.labels}:{number}", str(error))
    yield LabelledPhoto(name, source, 0, list(filter(None, words)))


def read_mat(name: str, source: Paired, data: bytes) -> Iterator[LabelledPhoto | Fault]:
    [rows] = read_matlab(data, source.labels, "polygt")
    words = []
    for number, row in enumerate(rows, 1):
        try:
            words.append(_word(row[1].ravel(), row[3].ravel(), "".join(row[4]), "".join(row[5])))
        except (ValueError, IndexError, TypeError, AttributeError) as error:
            yield Fault(f"{source.labels}, row {number}", str(error))
    yield LabelledPhoto(name, source, 0, list(filter(None, words)))
