"""What users see: their text kept inert in a terminal or a spreadsheet, and progress."""

import re
from collections.abc import Collection, Iterable
from itertools import islice

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Control characters as escapes, so that text stays on its line and cannot drive the terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def some(items: Collection[str], most: int = 10) -> str:
    """The first few, for a message."""
    return ", ".join(islice(items, most)) + (", ..." if len(items) > most else "")


def cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula, or opening a quotation."""
    return "'" * text.lstrip().startswith(("=", "+", "-", "@", '"')) + printable(text)


def progress[T](images: Iterable[T], total: int | None = None) -> Iterable[T]:
    """With a bar, on a terminal and after a second."""
    from tqdm import tqdm

    return tqdm(images, total=total, unit="image", disable=None, delay=1)
