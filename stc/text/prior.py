"""The character prior: how much likelier than usual a character is, after the ones before it."""

import math
import re
from bisect import bisect_left
from functools import lru_cache

import numpy as np

from stc.text.ngrams import MARKS, ORDERS, Ngrams, word_hash
from stc.text.scripts import ETHIOPIC_RANGES, HAN_RANGES, LANGUAGES, Language, script_of

# Nats that a typical character costs. They are paid back, or the prior would favour dropping characters.
TYPICAL: dict[Language | None, float] = {"zh": 6.0, "am": 3.2, "en": 2.8}
_WORST = 8.0  # no character costs more, so that a clearly printed name is never rewritten
# Nats for a change of kind. A space gains, since few training crops have one and the network underrates it.
SWITCH = {"script": 6.0, "digit": 3.0, "case": 3.0, "symbol": 1.0, "lone digit": 1.0, "space": -2.5}
KNOWN_WORD = 4.0  # nats
_RUN = re.compile(f"[a-z]{{3,}}|[{ETHIOPIC_RANGES}]{{3,}}|[{HAN_RANGES}]{{2,}}")  # shorter ones are nearly all words


class Prior:
    """Witten-Bell smoothing within a run of one script, and a fixed cost for each change of kind inside a word.

    A state is the last few characters, with the script's mark before a run's first.
    """

    def __init__(self, ngrams: Ngrams) -> None:
        self._symbols = np.cumsum(ngrams.symbols, dtype=np.int32).data
        self._first_child = np.cumsum(np.concatenate([[1], ngrams.children]), dtype=np.int32).data
        self._counts, self._words = ngrams.counts, ngrams.words.data
        self._totals = dict.fromkeys(LANGUAGES, 1.0)
        marks = {mark: script for script, mark in MARKS.items()}
        for node in range(1, self._first_child[1]):
            character = chr(self._symbols[node])
            self._totals[marks.get(character) or script_of(character) or "en"] += float(self._counts[node])
        self.step = lru_cache(maxsize=1 << 16)(self._step)
        self._chance = lru_cache(maxsize=1 << 16)(self._find_chance)
        self._context = lru_cache(maxsize=1 << 15)(self._find_context)

    def gain(self, text: str) -> float:
        """Of a whole text: its steps and its ending."""
        total, state = 0.0, ""
        for character in text:
            gain, state = self.step(state, character)
            total += gain
        return total + self.ending(state, text)

    def ending(self, state: str, text: str) -> float:
        """The gain from ending here, and from the share of the text that is in whole, known words."""
        known = sum(len(run) for run in _RUN.findall(text.lower()) if self._knows(run))
        return self.step(state, " ")[0] + KNOWN_WORD * known / max(len(text), 1)

    def _knows(self, word: str) -> bool:
        place = bisect_left(self._words, wanted := word_hash(word))
        return place < len(self._words) and self._words[place] == wanted

    def _step(self, state: str, character: str) -> tuple[float, str]:
        """The gain in log probability from appending a character, and the new state. A space ends the text."""
        last = state[-1:]
        script, before = script_of(character), script_of(last) if last else None
        gain = -self._switch(last, character)
        if before and before != script:
            gain += self._gain(before, state, MARKS[before])
        if not script:
            return gain, character.strip()
        history = state if before == script else MARKS[script]
        return gain + self._gain(script, history, character), (history + character)[1 - ORDERS[script] :]

    @staticmethod
    def _switch(last: str, character: str) -> float:
        if not character.isalnum():
            return SWITCH["space"] if character == " " else SWITCH["symbol"]
        if not last.isalnum():
            return SWITCH["lone digit"] if character.isnumeric() else 0
        scripts = script_of(last), script_of(character)
        if scripts[0] != scripts[1]:
            return SWITCH["script"] if all(scripts) else SWITCH["digit"]
        return SWITCH["case"] if last.islower() and character.isupper() else 0

    def _gain(self, script: Language, history: str, character: str) -> float:
        if self._totals[script] == 1:  # no words of this script were counted
            return 0
        gain = max(math.log(self._chance(script, history.lower(), ord(character.lower()[0]))), -_WORST)
        # Signs cut words short and run them together, so where a word ends counts for less.
        return 0.5 * (gain + 1) if character == MARKS[script] else gain + TYPICAL[script]

    def _find_chance(self, script: Language, history: str, code: int) -> float:
        if not history:
            return (self._count(1, self._first_child[1], code) + 0.5) / self._totals[script]
        shorter = self._chance(script, history[1:], code)
        first, end, total = self._context(history)
        kinds = 3 * (end - first)  # more than Witten-Bell's own share: signs are unlike word lists
        return (self._count(first, end, code) + kinds * shorter) / (total + kinds) if kinds else shorter

    def _find_context(self, history: str) -> tuple[int, int, float]:
        """The range of the history's children, and its count."""
        first, end = (1, self._first_child[1]) if len(history) == 1 else self._context(history[:-1])[:2]
        node = self._child(first, end, ord(history[-1]))
        if not node:
            return 0, 0, 0
        return self._first_child[node], self._first_child[node + 1], float(self._counts[node])

    def _child(self, first: int, end: int, code: int) -> int:
        node = bisect_left(self._symbols, code, first, end)
        return node if node < end and self._symbols[node] == code else 0

    def _count(self, first: int, end: int, code: int) -> float:
        node = self._child(first, end, code)
        return float(self._counts[node]) if node else 0
