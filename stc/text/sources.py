"""Raw words from word lists, running text, Wikipedia's title dumps and the Ministry of Education dictionary."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from stc.core.errors import StcError
from stc.core.files import read_lines, reading
from stc.text.lexicon import HEAD, as_count, cells, counted_layout

SPREADSHEETS = frozenset({".xlsx", ".xls", ".ods"})
SUFFIXES = frozenset({".txt", ".tsv", ".csv", ".json", ".gz", *SPREADSHEETS})

_WORD_HEADINGS = ("字詞名", "page_title", "word", "words", "title", "text", "term", "詞", "詞語", "詞彙", "ቃል")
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
    rest = read_lines(path)
    numbered = list(islice(rest, HEAD))
    head = [line for _, line in numbered]
    lines = chain(head, (line for _, line in rest))
    if suffix == ".json" or re.match(r'\s*\[\s*\{\s*"', "".join(line[:20] for line in head)):
        yield from _moedict(path, "\n".join(lines))
    elif layout := _headed_layout(head) or counted_layout(path, numbered) or _plain_layout(head, suffix):
        with reading(path):
            rows = islice(lines, layout[1], None)
            # Only a CSV's cells run over several lines.
            yield from _table(
                path, (cells(row, "\t") for row in rows) if layout[0] == "\t" else csv.reader(rows, delimiter=layout[0])
            )
    else:
        for line in lines:
            yield from _line(line.strip())


def _headed_layout(head: list[str]) -> tuple[str, int] | None:
    for delimiter in "\t,;":
        rows = [[cell.strip(' "').lower() for cell in line.split(delimiter)] for line in head]
        for number, row in enumerate(rows[:3]):
            # Running text has commas too, but not the same number in its next line.
            tabular = len(row) > 1 and all(len(other) >= len(row) for other in rows[number : number + 3])
            if set(row) & set(_WORD_HEADINGS if tabular else _WORD_HEADINGS[:2]) and (tabular or len(row) == 1):
                return delimiter, 0
    return None


def _plain_layout(head: list[str], suffix: str) -> tuple[str, int] | None:
    return (
        (max("\t,;", key="".join(head).count) if suffix == ".csv" else "\t", 0) if suffix in (".csv", ".tsv") else None
    )


def _line(line: str) -> Iterator[tuple[str, float]]:
    word, _, count = line.partition("\t")
    if as_count(count) is not None:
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
    head = [[cell.strip() for cell in row] for row in islice(rows, HEAD)]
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
            count = as_count(row[1]) if column == 0 and len(row) > 1 else None
            yield _title(row[column].strip()), 1 if count is None else count


def _is_header(row: list[str], number: int, wide: bool) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) > 1 and all(as_count(cell) is None for cell in filled) if wide else number == 0


def _spreadsheet(path: Path) -> Iterator[tuple[str, float]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with reading(path):
            rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    except CalamineError as error:
        raise StcError(f"{path}: not a readable spreadsheet ({error})") from None
    return _table(path, ([str(cell).removesuffix(".0") for cell in row] for row in rows))


def _moedict(path: Path, text: str) -> Iterator[tuple[str, float]]:
    try:
        return iter([(str(entry if isinstance(entry, str) else entry["title"]), 1) for entry in [] + json.loads(text)])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise StcError(f'{path}: not a JSON list like moedict\'s, [{{"title": ...}}] ({error})') from None
