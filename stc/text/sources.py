"""Raw words from word lists, running text, Wikipedia's title dumps and the Ministry of Education dictionary."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from stc.core.errors import StcError
from stc.core.files import read_lines, reading

SPREADSHEETS = frozenset({".xlsx", ".xls", ".ods"})
SUFFIXES = frozenset({".txt", ".tsv", ".csv", ".json", ".gz", *SPREADSHEETS})

_HEAD = 20  # rows in which a header is looked for
_WORD_HEADINGS = ("字詞名", "page_title", "word", "words", "title", "text", "term", "詞", "詞語", "詞彙", "ቃል")
_COUNT = re.compile(r"[0-9]+(\.[0-9]+)?")
_QUALIFIER = re.compile(r"_[(（][^()（）]*[)）]$")
_SENTENCE_MARK = re.compile(r"[，。！？；、።፣፤፡]|[,.!?;] ")
_RUN = re.compile(r"[^\W\d_]+(?:['’-][A-Za-z]+)*")
_SCRIPT_RUN = re.compile(r"[\u1200-\u139f]+|[\u2e80-\U000323af]+|[^\u1200-\u139f\u2e80-\U000323af]+")
_LONGEST_PHRASE = 4  # words in a list's entry; a line with more is running text


def read_words(path: Path) -> Iterator[tuple[str, float]]:
    """Each entry with its count. The kind of source is told from its name and its first rows."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in SPREADSHEETS:
        yield from _spreadsheet(path)
        return
    rest = (line for _, line in read_lines(path))
    head = list(islice(rest, _HEAD))
    lines = chain(head, rest)
    if suffix == ".json" or re.match(r'\s*\[\s*\{\s*"', "".join(line[:20] for line in head)):
        yield from _moedict(path, "\n".join(lines))
    elif delimiter := _delimiter(head, suffix):
        quoting: Any = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
        with reading(path):
            yield from _table(path, csv.reader(lines, delimiter=delimiter, quoting=quoting))
    elif head and head[0].strip().lower() in _WORD_HEADINGS[:2]:
        yield from _table(path, ([line] for line in lines))
    else:
        for line in lines:
            yield from _line(line.strip())


def _delimiter(head: list[str], suffix: str) -> str | None:
    for delimiter in "\t,;":
        rows = [line.split(delimiter) for line in head if delimiter in line]
        named = any(cell.strip(' "').lower() in _WORD_HEADINGS for row in rows[:3] for cell in row) and len(
            rows
        ) == len(head)
        counted = sum(bool(_COUNT.fullmatch(row[1].strip())) for row in rows) > len(head) / 2
        if rows and (named or counted or suffix in (".csv", ".tsv")):
            return delimiter
    return "," if suffix == ".csv" else None


def _line(line: str) -> Iterator[tuple[str, float]]:
    word, _, count = line.partition("\t")
    if _COUNT.fullmatch(count):
        yield word, float(count)
    elif _SENTENCE_MARK.search(line) or len(line.split()) > _LONGEST_PHRASE or len(line) > 60 or count:
        yield from ((word, 1) for run in _RUN.findall(line) for word in _SCRIPT_RUN.findall(run))
    else:
        yield _title(line), 1


def _title(title: str) -> str:
    return _QUALIFIER.sub("", title).replace("_", " ") if "_" in title and "&" not in title else title


def _table(path: Path, rows: Iterable[list[str]]) -> Iterator[tuple[str, float]]:
    """The column with a known heading, or else the first. A number beside the first column is its count."""
    rows = iter(rows)
    head = [[cell.strip() for cell in row] for row in islice(rows, _HEAD)]
    column = start = 0
    wide = max(map(len, head), default=0) > 1
    for heading in _WORD_HEADINGS:
        found = [(i, j) for i, row in enumerate(head) for j, cell in enumerate(row) if cell.lower() == heading]
        # "word" may be an entry itself: it heads a column only at the top, or beside other headings.
        found = [(i, j) for i, j in found if heading in _WORD_HEADINGS[:2] or _is_header(head[i], i, wide)]
        if found:
            start, column = found[0][0] + 1, found[0][1]
            break
    else:
        if sum(len(list(filter(None, row))) > 2 for row in head) > len(head) / 2:
            raise StcError(f"{path}: which column holds the words? Head it 字詞名 or word.")
    for row in chain(head[start:], rows):
        if column < len(row) and row[column].strip():
            counted = column == 0 and len(row) > 1 and _COUNT.fullmatch(row[1].strip())
            yield _title(row[column].strip()), float(row[1]) if counted else 1


def _is_header(row: list[str], number: int, wide: bool) -> bool:
    cells = [cell for cell in row if cell]
    return len(cells) > 1 and not any(map(_COUNT.fullmatch, cells)) if wide else number == 0


def _spreadsheet(path: Path) -> Iterator[tuple[str, float]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with reading(path):
            rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    except CalamineError as error:
        raise StcError(f"{path}: not a readable spreadsheet ({error})") from None
    return _table(path, ([str(cell).removesuffix(".0") for cell in row] for row in rows))


def _moedict(path: Path, text: str) -> Iterator[tuple[str, float]]:
    try:
        return iter([(str(entry if isinstance(entry, str) else entry["title"]), 1) for entry in [] + json.loads(text)])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise StcError(f'{path}: not a JSON list like moedict\'s, [{{"title": ...}}] ({error})') from None
