"""`stc backgrounds`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

app = Typer(name="backgrounds", help="Collect backgrounds for rendering.")
log = logging.getLogger(__name__)


@app.command()
def add(
    sources: Annotated[list[Path], Argument(help="Photos, or folders of them.")],
    out: Annotated[Path, Option(help="Folder of backgrounds to add to.")] = Path("backgrounds"),
    coco_text: Annotated[Path | None, Option(help="COCO-Text's JSON. Default: the built-in detector judges.")] = None,
) -> None:
    """Copy the photos that hold no text, for use with `--backgrounds`.

    Example: `stc backgrounds add holiday/ --out backgrounds`
    """
    from stc.core.errors import StcError
    from stc.core.files import find_files
    from stc.core.images import SUFFIXES
    from stc.core.output import progress
    from stc.read.reader import Reader
    from stc.synth.collecting import coco_text_finder, collect

    photos = [file for source in sources for file in find_files(source, SUFFIXES)]
    if not photos:
        raise StcError(f"No photos in {', '.join(map(str, sources))}")
    reader = Reader()
    has_text = coco_text_finder(coco_text) if coco_text else lambda _, pixels: reader.has_text(pixels())
    fates = collect(progress(photos), out, has_text)
    log.info("%s: %s", out, ", ".join(f"{count} {fate}" for fate, count in fates.most_common()))
