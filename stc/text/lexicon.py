"""Word lists: one word or phrase a line, with an optional tab and count."""

import math
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from stc.core.errors import StcError
from stc.core.files import find_files, locate, read_lines, starter

Lexicon: TypeAlias = dict[str, float]  # word -> count, in file order

MAX_WORD_LENGTH = 200


def read_lexicon(path: Path) -> Lexicon:
    words: Lexicon = {}
    for number, line in read_lines(path):
        text, _, count = line.strip().partition("\t")
        word = unicodedata.normalize("NFC", " ".join(text.split()))
        try:
            weight = float(count or 1)
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise StcError(
                f"{path}:{number}: {count!r} is not a count. A line is a word, then at most a tab and a number."
            )
        if len(word) > MAX_WORD_LENGTH:
            raise StcError(f"{path}:{number}: over {MAX_WORD_LENGTH} characters. Put one word or phrase on each line.")
        words[word] = words.get(word, 0) + max(weight, 1)
    if not words:
        raise StcError(f"{path}: no words. Put one word or phrase on each line.")
    return words


def read_lexicons(paths: Sequence[str | Path]) -> list[Lexicon]:
    """One for each file named or found in a folder; the starter lists if there are no paths."""
    lexicons = []
    for path in map(locate, paths or [starter("lexicons")]):
        files = find_files(path, {".txt", ".tsv", ".gz"})
        if not files:
            raise StcError(f"{path}: no word lists (.txt, .tsv or .gz) in this folder")
        lexicons += [read_lexicon(file) for file in files]
    return lexicons
