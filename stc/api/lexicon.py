"""Building a lexicon from raw sources."""

import logging
from collections.abc import Collection
from typing import get_args

from stc.core.errors import StcError, UsageError, require_choice
from stc.core.files import Paths, find_files, listed
from stc.text.cleaning import Rules, Simplified, clean
from stc.text.lexicon import Lexicon
from stc.text.scripts import LANGUAGES, parse_languages
from stc.text.sources import SUFFIXES, read_words

log = logging.getLogger(__name__)


def build_lexicon(
    sources: Paths,
    *,
    lang: str | Collection[str] | None = None,
    simplified: Simplified = "drop",
    min_length: int = 1,
    max_length: int = 25,
    fonts: Paths = (),
) -> Lexicon:
    """Clean words with their counts, in the order found. What was dropped is logged."""
    require_choice("treatment of Simplified words", simplified, get_args(Simplified.__value__))
    if min_length > max_length:
        raise UsageError("--min-length is above --max-length")
    drawable = None
    if fonts := listed(fonts):
        from stc.core.fonts import open_faces

        drawable = frozenset().union(*(face.characters for path in fonts for face in open_faces(path)))
    rules = Rules(simplified, parse_languages(lang) if lang else LANGUAGES, min_length, max_length, drawable)
    files = [file for source in listed(sources) for file in find_files(source, SUFFIXES)]
    result = clean((entry for file in files for entry in read_words(file)), rules)
    log.info("%d words, %d characters", len(result.words), len(set("".join(result.words)) - {" "}))
    if result.converted:
        log.info("Converted %d from Simplified", result.converted)
    for cause, number in result.dropped.most_common():
        log.info("Dropped %d, %s: %s", number, cause, ", ".join(result.examples[cause]))
    if not result.words:
        raise StcError("No words are left.")
    return result.words
