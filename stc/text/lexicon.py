"""Word lists: one word or phrase a line, with an optional count."""

import csv
import math
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from stc.core.errors import StcError
from stc.core.files import find_files, locate, read_lines, reading, report_header, starter

type Lexicon = dict[str, float]  # word -> count, in file order
type Lines = list[tuple[int, str]]

MAX_WORD_LENGTH = 200
HEAD = 20  # rows from which a file's layout is told


def as_count(cell: str) -> float | None:
    try:
        return count if 0 <= (count := float(cell)) < math.inf else None
    except ValueError:
        return None


def cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter)) if '"' in line else line.split(delimiter)


def counted_layout(path: Path, head: Lines) -> tuple[str, int] | None:
    """If most rows are a word and its count: what parts them, and how many rows of title or header come first."""
    for delimiter in "\t,;":
        with reading(path):
            rows = [cells(line, delimiter) for _, line in head]
        # In a list of numbers, 1,000 is one entry.
        counted = [
            len(r) > 1 and as_count(r[1]) is not None and (delimiter == "\t" or as_count(r[0]) is None) for r in rows
        ]
        if any(counted) and sum(counted) >= len(head) / 2:
            start = counted.index(True)
            start = start if all(counted[start:]) else 0
            if start:
                report_header(path, head[start][0])
            return delimiter, start
    return None


def _entries(path: Path) -> Iterator[tuple[int, list[str]]]:
    rest = read_lines(path)
    head = list(islice(rest, HEAD))
    delimiter, start = counted_layout(path, head) or ("\t", 0)
    with reading(path):
        for number, line in chain(head[start:], rest):
            yield number, cells(line.lstrip(), delimiter) if delimiter in line else [line]


def read_lexicon(path: Path) -> Lexicon:
    words: Lexicon = {}
    for number, row in _entries(path):
        word = unicodedata.normalize("NFC", " ".join(row[0].split()))
        count = as_count(row[1]) if len(row) > 1 and row[1].strip() else 1
        if count is None:
            raise StcError(
                f"{path}:{number}: {row[1]!r} is not a count. A line is a word, then at most a tab and a number."
            )
        if len(word) > MAX_WORD_LENGTH:
            raise StcError(f"{path}:{number}: over {MAX_WORD_LENGTH} characters. Split it with `stc lexicon build`.")
        if word:
            words[word] = words.get(word, 0) + max(count, 1)
    if not words:
        raise StcError(f"{path}: no words. Put one word or phrase on each line.")
    return words


def read_lexicons(paths: Sequence[str | Path]) -> list[Lexicon]:
    """One for each file named or found in a folder; the starter lists if there are no paths."""
    lexicons = []
    for path in map(locate, paths or [starter("lexicons")]):
        files = find_files(path, {".txt", ".tsv", ".gz"})
        if not files:
            raise StcError(f"{path}: no word lists (.txt, .tsv or .gz) in this folder")
        lexicons += [read_lexicon(file) for file in files]
    return lexicons
