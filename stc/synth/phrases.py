"""What signs say: words and phrases from the lexicons, numbers, prices, addresses and rare characters."""

import string
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np

from stc.core.errors import UsageError
from stc.core.recipes import Amount, Chance, Settings, SomeWeight
from stc.effects.chance import Dice, Weighted
from stc.synth.engine import Engine
from stc.text import charset
from stc.text.lexicon import Lexicon
from stc.text.scripts import LANGUAGES, Language, language_of

# Patterns, parted by |. In one,
# 9 is any digit, 8 any but zero, A a capital, ፩ an Ethiopic numeral, w a word and ω the letter w.
_NUMBERS: dict[Language, str] = {
    "zh": "89元|899元|$89|w89元|8折|89號|w路89號|8段89巷|8F|8樓|24Hw|8月89日|w8999|8w|"
    "AAw|wAAA|電話:8999|每份89|8~9w|w8|89年|(w)|w-w|w/w|w·w|w.w|w&w|w:w|w899|w8999|09-8999999|w89|w w|w w|"
    "w8w|w：09-8999999|w(8:99-89:99)",
    "am": "በ1999|የ2099|89 ብር|899ብር|ቁ.8|8ኛ|89ኛው|፩፩|፩፩፻፩|፩|፩ w|ዓ.ም|ኃ/የተ/የግ/ማ|w/w|ት/ቤት|ጽ/ቤት|w-w|(w)|«w»",
    "en": "8|89|89|899|8999|1999|2099|89999|0999-999999|(09)8999-9999|8999-9999|0999999999|09-8999999|"
    "TEL:8999999|$89|$8.99|£8.99|€89|89%|8.9|8,999|09:99|89/99|#89|No.89|8A|A8|AA-8999|A899|8th|89kg|89m|"
    "89°C|8×8|+899|ωωω.w.com|w.com|w@w|w&w|w-w|w 8|w 89|89 w|8,999,999|89am|8:99-89:99|899|89",
}
_PUNCTUATED: dict[Language, str] = {
    "zh": "w，w|w、w|w。|w！|w？|w：|w；w|「w」|『w』|（w）|《w》|〈w〉|【w】|w～|w…|w，",
    "am": "w፡|w፡w|w፡ w|w።|w።|w፣|w፣ w|w፤|w፥|w፦|w!|w?|w፧",
    "en": "w.|w.|w,|w,|w!|w?|w:|w;|w's|w's|(w)|\"w\"|'w'|w-|w/w|[w]|*w|w...",
}
_SLOTS = {
    "ω": "w",
    "9": string.digits,
    "8": string.digits[1:],
    "A": string.ascii_uppercase,
    "፩": charset.ETHIOPIC_NUMERALS,
}


class TextSettings(Settings):
    recase: Chance
    languages: Annotated[dict[Language, Amount], SomeWeight]
    kinds: Annotated[dict[Literal["word", "phrase", "punctuated", "number", "random"], Amount], SomeWeight]


class Phrases:
    def __init__(self, engine: Engine[Any, Any], settings: TextSettings) -> None:
        self._drawable, self._recase = engine.characters, settings.recase
        self._shortest, self._longest = engine.settings.min_length, engine.settings.max_length
        self._words, self._alphabets = _pools(engine.lexicons), _alphabets(engine.characters, engine.charset)
        self._kinds = Weighted(settings.kinds.items())
        # A character set such as the ten digits may spell none of the starter words.
        wordless = bool(engine.charset) and not engine.settings.lexicon
        shares = settings.languages.items()
        self._languages = Weighted((k, w) for k, w in shares if self._words[k] or (wordless and self._alphabets[k]))
        if not self._languages:
            raise UsageError("No word is left to draw. Change --lexicon, --fonts, --lang or --charset.")

    def language(self, dice: Dice) -> Language:
        return self._languages.draw(dice)

    def sample(self, dice: Dice, language: Language) -> str:
        """Text within the recipe's length limits."""
        text = self._phrase(dice, language)
        while len(text) < self._shortest:
            spaced = language != "zh" and " " in self._drawable and len(text) < self._longest - 1
            text = (text + " " * spaced + self._phrase(dice, language))[: self._longest].rstrip()
        return text

    def _phrase(self, dice: Dice, language: Language) -> str:
        kind, words = self._kinds.draw(dice), self._words[language]
        if not words or (kind == "random" and self._alphabets[language]):
            length = dice.between(1, min(5 if language == "zh" else 7, self._longest))
            return "".join(dice.choices(dice.pick(self._alphabets[language]), k=length))
        pattern = "w"
        if kind == "phrase":
            pattern = ("" if language == "zh" else " ").join("w" * dice.pick((2, 2, 2, 2, 2, 3)))
        elif kind in ("number", "punctuated"):
            pattern = dice.pick((_NUMBERS if kind == "number" else _PUNCTUATED)[language].split("|"))
        if pattern == "w" and language != "en":
            return words.draw(dice)
        case = dice.pick((str.upper,) * 3 + (_title,) * 2) if language == "en" and dice.chance(self._recase) else str
        text = "".join(case(words.draw(dice)) if c == "w" else dice.pick(_SLOTS.get(c, c)) for c in pattern)
        return text if len(text) <= self._longest and self._drawable.issuperset(text) else words.draw(dice)


def _alphabets(drawable: frozenset[str], wanted: str) -> dict[Language, list[str]]:
    """What random strings are drawn from, so that every character is seen. A repeated alphabet is drawn more often."""
    upper, mixed = string.ascii_uppercase, string.ascii_letters + charset.ACCENTED + charset.SYMBOLS
    alphabets: dict[Language, list[str]] = {
        "zh": [charset.big5(True)] * 6 + [charset.big5()] * 7 + [charset.HAN_VARIANTS + charset.BOPOMOFO],
        "am": [charset.ETHIOPIC_LETTERS] * 12 + [charset.ETHIOPIC_NUMERALS + charset.ETHIOPIC_PUNCTUATION],
        "en": [upper] * 4 + [string.ascii_lowercase] * 2 + [upper + string.digits] * 2 + [mixed],
    }
    usual = set(charset.default_charset())
    for language, listed in alphabets.items():
        listed.append("".join(c for c in wanted if c not in usual and language_of(c) == language))
        kept = {alphabet: "".join(filter(drawable.__contains__, alphabet)) for alphabet in set(listed)}
        listed[:] = [kept[alphabet] for alphabet in listed if kept[alphabet]]
    return alphabets


def _title(word: str) -> str:
    return word[0].upper() + word[1:]


def _pools(lexicons: Sequence[Lexicon]) -> Mapping[Language, Weighted[str]]:
    """Lists weigh the same. The root of a count keeps rare words in play, and signs favour short ones."""
    pairs: dict[Language, list[tuple[str, float]]] = {language: [] for language in LANGUAGES}
    for lexicon in lexicons:
        lengths, counts = np.fromiter(map(len, lexicon), float), np.fromiter(lexicon.values(), float)
        weights = (counts**0.5 / np.maximum(lengths, 5) ** 1.5).tolist()
        total = sum(weights)
        for word, weight in zip(lexicon, weights, strict=True):
            pairs[language_of(word)].append((word, weight / total))
    return {language: Weighted(found) for language, found in pairs.items()}
