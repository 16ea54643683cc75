"""Which script a character or a word is in."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import Literal

from stc.core.errors import UsageError

type Language = Literal["zh", "am", "en"]  # each stands for its script: Han, Ethiopic, Latin
LANGUAGES: tuple[Language, ...] = ("zh", "am", "en")

WORD = re.compile(r"[^\s፡]+፡*|፡+")  # ends at a space, or with the Ethiopic word separator
HAN_RANGES = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af〇"
ETHIOPIC_RANGES = "\u1200-\u135a\u1380-\u138f"
_ONE_HAN = re.compile(f"[{HAN_RANGES}]")
_CHINESE = re.compile(f"[{HAN_RANGES}\u3041-\u312f]")
_ETHIOPIC = re.compile(f"[{ETHIOPIC_RANGES}]")


def parse_languages(names: str | Collection[str]) -> list[Language]:
    """Codes, in a list or parted by commas. Tigrinya shares Amharic's script."""
    known: dict[str, Language] = {"zh": "zh", "am": "am", "ti": "am", "en": "en"}
    codes = (names if isinstance(names, str) else ",".join(names)).lower().replace(",", " ").split()
    if not codes or not known.keys() >= set(codes):
        raise UsageError(f"Languages are any of {','.join(known)}, not {names!r}")
    return list(dict.fromkeys(known[code] for code in codes))


def is_han(character: str) -> bool:
    return bool(_ONE_HAN.match(character))


def is_wide(character: str) -> bool:
    """Whether it takes a full square, and so needs no space beside it: Han, Bopomofo and their punctuation."""
    return unicodedata.east_asian_width(character) in "WF"


@lru_cache(maxsize=1 << 16)
def script_of(character: str) -> Language | None:
    """None for digits and punctuation, which all three share. Bopomofo and kana go with Han."""
    language = language_of(character)
    return language if language != "en" or character.isalpha() else None


def owner_of(character: str) -> Language | None:
    """As `script_of`, but a script's own punctuation and numerals belong to it too."""
    return script_of(character) or ("zh" if is_wide(character) else "am" if "\u1360" <= character <= "\u137c" else None)


def language_of(text: str) -> Language:
    """Han or Ethiopic wins over the Latin letters mixed into it."""
    return "zh" if _CHINESE.search(text) else "am" if _ETHIOPIC.search(text) else "en"


def script_name(text: str) -> str:
    """The group that a text is scored in."""
    return {"zh": "Han", "am": "Ethiopic", "en": "Latin"}[language_of(text)] if any(map(script_of, text)) else "other"
