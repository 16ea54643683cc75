"""`stc fonts`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from stc.cli.options import Fonts
from stc.cli.tables import Listing, print_table

if TYPE_CHECKING:
    from stc.core.fonts import Face

app = Typer(name="fonts", help="See what fonts can draw.")


Paths = Annotated[list[Path] | None, Argument(help="Font files or folders, or `system`. Default: the starter fonts.")]
FormatOption = Annotated[Listing, Option(case_sensitive=False, help="JSON is one line for each face.")]
Sheet = Annotated[Path | None, Option("--sheet", "--specimen", help="Also draw a specimen sheet, as a new PNG file.")]


def _open(paths: list[Path], sheet: Path | None, format: Listing) -> list[Face]:
    from stc.core.files import require_new, starter, write_atomically
    from stc.core.fonts import open_faces
    from stc.core.sheets import png
    from stc.synth.specimens import describe, specimen_sheet

    if sheet:
        require_new(sheet)
    faces = [face for path in paths or [starter("fonts")] for face in open_faces(path)]
    if sheet:
        write_atomically(sheet, png(specimen_sheet(faces)))
    if format == Listing.JSON:
        print(*(json.dumps(describe(face), ensure_ascii=False) for face in faces), sep="\n")
    return faces


@app.command("list")
def list_(paths: Paths = None, fonts: Fonts = None, sheet: Sheet = None, format: FormatOption = Listing.TABLE) -> None:
    """Each face, and how many characters of each script it draws.

    Example: `stc fonts list system`
    """
    from stc.synth.specimens import ALPHABETS, describe

    faces = _open([*(paths or []), *(fonts or [])], sheet, format)
    if format == Listing.TABLE:
        headings = [f"{name} /{len(alphabet)}" for name, alphabet in ALPHABETS.items()]
        rows = [[f.path.name, f.index, f"{f.family} {f.style}", *describe(f)["coverage"].values()] for f in faces]
        print_table(["file", "face", "name", *headings], rows)


@app.command()
def check(paths: Paths = None, fonts: Fonts = None, sheet: Sheet = None, format: FormatOption = Listing.TABLE) -> None:
    """The blank, duplicated and misdrawn glyphs of each face. Rendering leaves them out by itself.

    Example: `stc fonts check my-fonts --sheet specimen.png`
    """
    faces = _open([*(paths or []), *(fonts or [])], sheet, format)
    if format == Listing.TABLE:
        rows = [
            [face.path.name, face.style, cause, len(characters), characters[:30]]
            for face in faces
            for cause, characters in (face.faults or {"none": ""}).items()
        ]
        print_table(["file", "style", "fault", "count", "characters"], rows)
