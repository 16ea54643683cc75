"""Lists of crops: our labels.tsv, TC-STR's and PaddleOCR's lists, ICDAR's word files and a spreadsheet's CSV."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from stc.core.errors import StcError
from stc.core.files import report_header
from stc.core.images import SUFFIXES
from stc.data.samples import Fault, LabelledCrop, Listed, clean_name, clean_text

LABELS = "labels.tsv"
DICTIONARY = "dict.txt"

_HEAD = 50  # rows from which the layout is told
_ENDING = rf"\.(?:{'|'.join(suffix[1:] for suffix in sorted(SUFFIXES, reverse=True))})"
_IMAGE = re.compile(rf"{_ENDING}\s*(\"\])?$", re.I)
NAMES_IMAGE = re.compile(rf"{_ENDING}[\"\]]* *?(\t|, \"|[,;|]| (?![ \t,;|]))", re.I)
_SPACED = re.compile(rf"(.+?{_ENDING})\s+(.*)", re.I)
_ICDAR = re.compile(r'(.+?), "(.*)"\s*')
_EXTRAS = re.compile(r"[0-9]+\t[0-9]+|[01]\.[0-9]+")  # PaddleOCR's width and height, or a confidence
_TEXT_HEADINGS = {
    "text",
    "label",
    "labels",
    "words",
    "word",
    "transcription",
    "gt",
    "truth",
    "prediction",
    "文字",
    "標籤",
}


class _Layout(NamedTuple):
    delimiter: str
    image: int = 0
    text: int = 1
    columns: int = 2


def row(name: str, text: str) -> str:
    """Text is stored as it is, but for the rare one that would read as a spreadsheet's quoting."""
    return f"{name}\t{text}\n" if _unquote(text) == text else '{}\t"{}"\n'.format(name, text.replace('"', '""'))


def dictionary(characters: Iterable[str]) -> bytes:
    """PaddleOCR's list of classes, which leaves the space to its `use_space_char` setting."""
    return "".join(f"{character}\n" for character in characters if character != " ").encode()


def read(source: Listed) -> Iterator[LabelledCrop | Fault]:
    rest = (pair for pair in source.tree.lines(source.file) if pair[1].strip(' \t,;|"'))
    head = list(islice(rest, _HEAD))
    if not head:
        return
    start, layout = _find_layout(head, source.labels)
    if 0 < start < len(head):
        report_header(source.labels, head[start][0])
    for number, line in chain(head[start:], rest):
        try:
            names, text = _parse(line, layout)
        except (ValueError, csv.Error) as error:
            yield Fault(f"{source.labels}:{number}", str(error))
            continue
        for name in names:
            yield LabelledCrop(clean_name(name), source, number, clean_text(text))


def _find_layout(head: list[tuple[int, str]], labels: str) -> tuple[int, _Layout]:
    """Where the rows start, and their form. The first row is the first to name an image."""
    lines = [line for _, line in head]
    if lines[0].startswith("image\tpage\tline\ttext\t"):
        raise StcError(f"{labels}: this table is for spreadsheets. Use the output of `stc read --format json`.")
    start = next(
        (i for i, line in enumerate(lines) if NAMES_IMAGE.search(line) or _IMAGE.search(line.strip('" '))), None
    )
    if start is None:  # names with no ending, such as an LMDB's keys
        delimiter = next((d for d in "\t,;" if d in lines[-1]), "\t")
        return int(_cells(lines[0], delimiter)[-1].strip().lower() in _TEXT_HEADINGS), _Layout(delimiter)
    rows = lines[start:]
    after = ["\t" if line.startswith('["') else match[1] for line in rows if (match := NAMES_IMAGE.search(line))]
    delimiter = max(after, key=after.count) if after else next((d for d in "\t;,|" if d in rows[0]), "\t")
    if delimiter == " " or (delimiter == ', "' and all(map(_ICDAR.fullmatch, rows[:3]))):
        return start, _Layout(delimiter)
    delimiter = delimiter[0]
    cells = _cells(rows[0], delimiter)
    image = next((i for i, cell in enumerate(cells) if _IMAGE.search(cell)), 0)
    header = [cell.strip(' "').lower() for cell in _cells(lines[start - 1], delimiter)] if start else []
    text = next((i for i, cell in enumerate(header) if cell in _TEXT_HEADINGS and i != image), None)
    if text is not None:
        return start, _Layout(delimiter, image, text, max(i for i, cell in enumerate(header) if cell) + 1)
    filled = [i for i in range(len(cells)) if any("".join(_cells(r, delimiter)[i : i + 1]).strip() for r in rows)]
    others = [i for i in filled if i != image]
    if delimiter != "\t" and len(rows) > 1 and all(sum(map(bool, _cells(r, delimiter))) > 2 for r in rows):
        raise StcError(f"{labels}:{head[start][0]}: which column is the text? Add a header row that calls it `text`.")
    text = next((i for i in others if i > image), others[0] if others else image + 1)
    return start, _Layout(delimiter, image, text, max(image, text) + 1)


def _cells(line: str, delimiter: str, strict: bool = False) -> list[str]:
    if delimiter == "\t" and line[0] != '"':
        return [_unquote(cell) for cell in line.split("\t")] if '""' in line else line.split("\t")
    return next(
        csv.reader([line.strip(" ")], delimiter=delimiter, strict=strict, skipinitialspace=f'{delimiter} "' in line)
    )


def _unquote(cell: str) -> str:
    """A spreadsheet quotes a cell that has quotes in it, and doubles them. Other quotes in a TSV are the text's own."""
    return strip_quoting(cell) if '""' in cell[1:-1] else cell


def strip_quoting(cell: str) -> str:
    """The content of a cell that is quoted as in a CSV. Any other cell is unchanged."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', cell) else cell


def _parse(line: str, layout: _Layout) -> tuple[list[str], str]:
    if len(layout.delimiter) > 1 or layout.delimiter == " ":
        match = (_SPACED if layout.delimiter == " " else _ICDAR).fullmatch(line)
        if not match:
            raise ValueError("a row is an image's name, then its text, in the same form as the other rows")
        return [match[1]], match[2] if layout.delimiter == " " else unescape(match[2])
    try:
        cells = _cells(line, layout.delimiter, strict=True)
    except csv.Error:
        raise ValueError(
            'a quote is not closed. In a quoted cell, write " as "", and keep the cell on one line'
        ) from None
    if len(cells) <= max(layout.image, layout.text) or not cells[layout.image].strip():
        if layout.delimiter == "\t" and (match := _SPACED.fullmatch(line)):  # spaces typed for the tab
            return [match[1]], match[2]
        raise ValueError(f"a row is an image's path and its text, parted by {layout.delimiter!r}")
    name, text, extra = cells[layout.image], cells[layout.text], cells[layout.columns :]
    if extra and (spare := layout.delimiter.join(extra).rstrip(layout.delimiter + " ")):
        if layout.delimiter != "\t" and layout.text == layout.columns - 1:  # typed with no quotes around it
            text += layout.delimiter + spare
        elif not _EXTRAS.fullmatch(spare):
            raise ValueError("too many columns. If there are more than path and text, add a header that names `text`")
    return ([str(listed) for listed in json.loads(name)] if name.startswith('["') else [name]), text


def unescape(text: str) -> str:
    """ICDAR's quoted text has a backslash before each quote and backslash."""
    return re.sub(r'\\(["\\])', r"\1", text)


def icdar_row(name: str, text: str) -> str:
    return '{}, "{}"\n'.format(name, re.sub(r'(["\\])', r"\\\1", text))
