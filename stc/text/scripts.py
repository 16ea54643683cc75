"""Which script a character or a word is in."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import Literal, TypeAlias

from stc.core.errors import UsageError

Language: TypeAlias = Literal["zh", "am", "en"]  # each stands for its script: Han, Ethiopic, Latin
LANGUAGES: tuple[Language, ...] = ("zh", "am", "en")

WORD = re.compile(r"[^\s፡]+፡*|፡+")  # ends at a space, or with the Ethiopic word separator


def parse_languages(names: str | Collection[str]) -> list[Language]:
    """Codes, in a list or parted by commas. Tigrinya shares Amharic's script."""
    known: dict[str, Language] = {"zh": "zh", "am": "am", "ti": "am", "en": "en"}
    codes = (names if isinstance(names, str) else ",".join(names)).lower().replace(",", " ").split()
    if not codes or not known.keys() >= set(codes):
        raise UsageError(f"Languages are any of {','.join(known)}, not {names!r}")
    return list(dict.fromkeys(known[code] for code in codes))


def is_han(character: str) -> bool:
    return (
        "\u3400" <= character <= "\u9fff"
        or "\uf900" <= character <= "\ufaff"
        or "\U00020000" <= character <= "\U000323af"
        or character == "〇"
    )


def is_wide(character: str) -> bool:
    """Whether it takes a full square, and so needs no space beside it: Han, Bopomofo and their punctuation."""
    return unicodedata.east_asian_width(character) in "WF"


@lru_cache(maxsize=1 << 16)
def script_of(character: str) -> Language | None:
    """None for digits and punctuation, which all three share. Bopomofo and kana go with Han."""
    if is_han(character) or "\u3041" <= character <= "\u312f":
        return "zh"
    if not character.isalpha():
        return None
    return "am" if "\u1200" <= character <= "\u139f" else "en"


def language_of(text: str) -> Language:
    """Han or Ethiopic wins over the Latin letters mixed into it."""
    scripts = set(map(script_of, text))
    return next((language for language in LANGUAGES if language in scripts), "en")


def script_name(text: str) -> str:
    """The group that a text is scored in."""
    return {"zh": "Han", "am": "Ethiopic", "en": "Latin"}[language_of(text)] if any(map(script_of, text)) else "other"
