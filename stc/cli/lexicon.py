"""`stc lexicon`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer(name="lexicon", help="Make word lists for rendering.")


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

    from stc.api.lexicon import build_lexicon
    from stc.core.files import require_new, write_atomically

    out = None if str(out) == "-" else out
    if out:
        require_new(out)
    lengths = {"min_length": min_length, "max_length": max_length}
    words = build_lexicon(sources, lang=lang, simplified=simplified.value, fonts=fonts or (), **lengths)
    text = "".join(f"{word}\t{count:.12g}\n" if counts else f"{word}\n" for word, count in words.items())
    if out:
        write_atomically(out, gzip.compress(text.encode(), mtime=0) if out.suffix.lower() == ".gz" else text.encode())
    else:
        sys.stdout.write(text)
        sys.stdout.flush()
