"""What signs say: words and phrases from the lexicons, numbers, prices, addresses and rare characters."""

import string
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from stc.core.errors import UsageError
from stc.core.recipes import Amount, Settings, SomeWeight
from stc.effects.chance import Dice, Weighted
from stc.text import charset
from stc.text.lexicon import Lexicon
from stc.text.scripts import LANGUAGES, Language, language_of

# In a pattern, 9 is any digit, 8 any but zero, A a capital, ፩ an Ethiopic numeral and w a word.
_NUMBERS: dict[Language, list[str]] = {
    "zh": (
        "89元|899元|$89|w89元|8折|89號|w路89號|8段89巷|8F|8樓|24Hw|8月89日|w8999|8w|AAw|wAAA|電話:8999|每份89|8~9w|"
        "w8|89年|(w)|w-w|w/w|w·w|w.w|w&w|w:w"
    ).split("|"),
    "am": "በ1999|የ2099|89 ብር|899ብር|ቁ.8|8ኛ|89ኛው|፩፩|፩፩፻፩|፩|፩ w|ዓ.ም|ኃ/የተ/የግ/ማ|w/w|ት/ቤት|ጽ/ቤት|w-w|(w)|«w»".split("|"),
    "en": (
        "8|89|89|899|8999|1999|2099|89999|0999-999999|(09)8999-9999|8999-9999|0999999999|09-8999999|TEL:8999999|$89|$8.99|"
        "£8.99|€89|89%|8.9|8,999|09:99|89/99|#89|No.89|8A|A8|AA-8999|A899|8th|89kg|89m|89°C|8×8|+899|www.w.com|w.com|w@w|w&w|w-w"
    ).split("|"),
}
_PUNCTUATED: dict[Language, list[str]] = {
    "zh": "w，w|w、w|w。|w！|w？|w：|w；w|「w」|『w』|（w）|《w》|〈w〉|【w】|w～|w…|w，".split("|"),
    "am": "w፡|w፡w|w፡ w|w።|w።|w፣|w፣ w|w፤|w፥|w፦|w!|w?|w፧".split("|"),
    "en": "w.|w.|w,|w,|w!|w?|w:|w;|w's|w's|(w)|\"w\"|'w'|w-|w/w|[w]|*w|w...".split("|"),
}
_SLOTS = {"9": string.digits, "8": string.digits[1:], "A": string.ascii_uppercase, "፩": charset.ETHIOPIC_NUMERALS}


class TextSettings(Settings):
    languages: Annotated[dict[Language, Amount], SomeWeight]
    kinds: Annotated[dict[Literal["word", "phrase", "punctuated", "number", "random"], Amount], SomeWeight]


class Phrases:
    def __init__(self, settings: TextSettings, lexicons: Sequence[Lexicon], drawable: frozenset[str]) -> None:
        self._drawable = drawable
        self._words = _pools(lexicons)
        self._languages = Weighted((k, share) for k, share in settings.languages.items() if self._words[k])
        if not self._languages:
            raise UsageError("The lexicons have no word in the chosen languages that the fonts can draw.")
        self._kinds = Weighted(settings.kinds.items())
        rare = {
            "zh": [charset.big5(True)] * 6 + [charset.big5()] * 7 + [charset.HAN_VARIANTS + charset.BOPOMOFO],
            "am": [charset.ETHIOPIC_LETTERS] * 12 + [charset.ETHIOPIC_NUMERALS + charset.ETHIOPIC_PUNCTUATION],
            "en": [string.ascii_uppercase] * 4 + [string.ascii_lowercase] * 2
            + [string.ascii_uppercase + string.digits] * 2
            + [string.ascii_letters + charset.ACCENTED + charset.SYMBOLS],
        }  # fmt: skip
        usable = drawable.intersection(charset.default_charset())
        kept = {a: "".join(c for c in a if c in usable) for alphabets in rare.values() for a in set(alphabets)}
        self._alphabets = {language: [kept[a] for a in alphabets if kept[a]] for language, alphabets in rare.items()}

    def language(self, dice: Dice) -> Language:
        return self._languages.draw(dice)

    def sample(self, dice: Dice, language: Language) -> str:
        kind, words = self._kinds.draw(dice), self._words[language]
        if kind == "random" and self._alphabets[language]:
            length = dice.randint(1, 5 if language == "zh" else 7)
            return "".join(dice.choices(dice.choice(self._alphabets[language]), k=length))
        pattern = "w"
        if kind == "phrase":
            pattern = ("" if language == "zh" else " ").join("w" * dice.choice((2, 2, 2, 2, 2, 3)))
        elif kind in ("number", "punctuated"):
            pattern = dice.choice((_NUMBERS if kind == "number" else _PUNCTUATED)[language])
            pattern = pattern.replace("www", "\0")
        case = dice.choice((str.upper, str.upper, str.upper, _title, _title, str)) if language == "en" else str
        parts = [case(words.draw(dice)) if c == "w" else dice.choice(_SLOTS.get(c, c)) for c in pattern]
        text = "".join(parts).replace("\0", "www")
        return text if self._drawable.issuperset(text) else words.draw(dice)


def _title(word: str) -> str:
    return word[0].upper() + word[1:]


def _pools(lexicons: Sequence[Lexicon]) -> Mapping[Language, Weighted[str]]:
    """Every list has the same weight. Within one, the root of the count keeps rare words in play, and signs like short ones."""
    pairs: dict[Language, list[tuple[str, float]]] = {language: [] for language in LANGUAGES}
    for lexicon in lexicons:
        weights = [count**0.5 / max(len(word), 5) ** 1.5 for word, count in lexicon.items()]
        total = sum(weights)
        for word, weight in zip(lexicon, weights, strict=True):
            pairs[language_of(word)].append((word, weight / total))
    return {language: Weighted(found) for language, found in pairs.items()}
