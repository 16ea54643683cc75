"""The forms in which text is compared."""

import unicodedata
from itertools import groupby

from stc.text.scripts import is_han


def fold(text: str) -> str:
    """NFKC, without case, letters and digits only."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def folded_match(label: str, reading: str) -> bool:
    """A label that folds to nothing is compared exactly."""
    return folded == fold(reading) if (folded := fold(label)) else label == reading


def tokens(text: str) -> list[str]:
    """Each Han character, and each folded word of another script."""
    found: list[str] = []
    for word in text.replace("፡", " ").split():
        for han, run in groupby(fold(word), is_han):
            token = "".join(run)
            found.extend(token if han else [token])
    return found
