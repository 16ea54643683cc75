"""`stc lexicon`."""

import logging
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer(name="lexicon", help="Make word lists for rendering.")
log = logging.getLogger(__name__)


class Simplified(StrEnum):
    DROP = "drop"
    CONVERT = "convert"
    KEEP = "keep"


@app.command()
def build(
    sources: Annotated[list[Path], Argument(help="Word lists, text, title dumps, dictionaries, folders, or `-`.")],
    out: Annotated[Path | None, Option(help="A new file. Default: standard output.")] = None,
    lang: Annotated[list[str] | None, Option(help="Only these languages' scripts: any of zh,am,ti,en.")] = None,
    simplified: Annotated[Simplified, Option(help="What to do with Simplified words.")] = Simplified.DROP,
    min_length: Annotated[int, Option(min=1, max=200, help="Fewest characters in a word.")] = 1,
    max_length: Annotated[int, Option(min=1, max=200, help="Most characters in a word.")] = 25,
    fonts: Annotated[list[Path] | None, Option(help="Keep only words that these fonts can draw.")] = None,
    counts: Annotated[bool, Option("--counts", help="Follow each word with a tab and its count.")] = False,
) -> None:
    """Clean and merge words into a lexicon, one word a line, and report what was dropped.

    Example: `stc lexicon build titles.gz dictionary.xlsx --lang zh --out words.txt`
    """
    import gzip

    from stc.core.errors import StcError, UsageError
    from stc.core.files import find_files, require_new, write_atomically
    from stc.core.fonts import open_faces
    from stc.text.cleaning import Rules, clean
    from stc.text.scripts import LANGUAGES, parse_languages
    from stc.text.sources import SUFFIXES, read_words

    if min_length > max_length:
        raise UsageError("--min-length is above --max-length")
    out = None if str(out) == "-" else out
    if out:
        require_new(out)
    drawable = frozenset().union(*(face.characters for path in fonts for face in open_faces(path))) if fonts else None
    rules = Rules(simplified.value, parse_languages(lang) if lang else LANGUAGES, min_length, max_length, drawable)
    files = [file for source in sources for file in find_files(source, SUFFIXES)]
    result = clean((entry for file in files for entry in read_words(file)), rules)
    log.info("%d words, %d characters", len(result.words), len(set("".join(result.words)) - {" "}))
    if result.converted:
        log.info("Converted %d from Simplified", result.converted)
    for cause, number in result.dropped.most_common():
        log.info("Dropped %d, %s: %s", number, cause, ", ".join(result.examples[cause]))
    if not result.words:
        raise StcError("No words are left.")
    text = "".join(f"{word}\t{count:.12g}\n" if counts else f"{word}\n" for word, count in result.words.items())
    if out:
        write_atomically(out, gzip.compress(text.encode(), mtime=0) if out.suffix.lower() == ".gz" else text.encode())
    else:
        sys.stdout.write(text)
        sys.stdout.flush()
