"""Turning raw entries into a lexicon, and counting what was dropped."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from opencc import OpenCC

from stc.text.charset import HAN_VARIANTS, big5
from stc.text.lexicon import MAX_WORD_LENGTH, Lexicon
from stc.text.scripts import LANGUAGES, Language, is_han, script_of

type Simplified = Literal["drop", "convert", "keep"]

_MISSING_GLYPH = re.compile(r"&[^&;]+\.(gif|png|jpg);?|\{\[[0-9a-f]+\]\}|[\ue000-\uf8ff\ufffd]", re.I)
_READING = re.compile(r"(?<=[^\x00-\x7f])[(（][^()（）]*[)）]$")  # moedict tells homographs apart this way
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200c\u200d\u200e\u200f\u00ad"))


@dataclass(frozen=True, slots=True)
class Rules:
    simplified: Simplified = "drop"
    languages: Collection[Language] = LANGUAGES
    min_length: int = 1
    max_length: int = MAX_WORD_LENGTH
    drawable: frozenset[str] | None = None


@dataclass(slots=True)
class Cleaned:
    words: Lexicon = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)  # by cause
    examples: dict[str, list[str]] = field(default_factory=dict)
    converted: int = 0


def clean(entries: Iterable[tuple[str, float]], rules: Rules) -> Cleaned:
    result = Cleaned()
    for entry, count in entries:
        word = unicodedata.normalize("NFC", " ".join(_READING.sub("", entry.translate(_INVISIBLE)).split()))
        if rules.simplified == "convert" and any(map(_is_simplified, word)):
            word = _converter("s2tw").convert(word)
            result.converted += 1
        cause = "duplicate" if word in result.words else _fault(word, rules)
        if cause in (None, "duplicate"):
            result.words[word] = result.words.get(word, 0) + count
        if cause:
            result.dropped[cause] += 1
            if result.dropped[cause] <= 3:
                result.examples.setdefault(cause, []).append(word[:30])
    return result


def _fault(word: str, rules: Rules) -> str | None:
    if _MISSING_GLYPH.search(word):
        return "placeholder for a missing glyph"
    if not word.isprintable() or not any(map(str.isalnum, word)):
        return "not a word"
    if not rules.min_length <= len(word) <= rules.max_length:
        return "too short" if len(word) < rules.min_length else "too long"
    if not set(map(_script, word)).issubset([None, *rules.languages]):
        return "other script"
    if rules.simplified == "drop" and any(map(_is_simplified, word)):
        return "Simplified"
    if rules.drawable is not None and not rules.drawable.issuperset(word):
        return "not in the fonts"
    return None


@cache
def _script(character: str) -> str | None:
    script = script_of(character)
    foreign = script == "en" and not unicodedata.name(character, "").startswith(("LATIN", "FULLWIDTH LATIN"))
    return "other" if foreign or ("\u3041" <= character <= "\u30ff" and character != "の") else script


@cache
def _converter(name: str) -> OpenCC:
    return OpenCC(name)


@cache
def _is_simplified(character: str) -> bool:
    """Big5's first level has forms such as 台, 后 and 里 that both writings use. Those never mark a word."""
    return is_han(character) and character not in _traditional() and _converter("s2t").convert(character) != character


@cache
def _traditional() -> frozenset[str]:
    """涂 is a surname. The variants taken out appear on signs, but in a word list they mostly mean Simplified."""
    return frozenset(big5(common=True) + HAN_VARIANTS + "涂") - frozenset("况决冲减温双厦厨猪葱粮烟却献凉")
