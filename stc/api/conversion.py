"""Writing a labelled set in another format."""

from pathlib import Path

from stc.core.errors import require_choice
from stc.core.output import progress
from stc.data.sets import open_set
from stc.data.writing import SET_FORMATS, entries, new_folder, write_set


def convert_set(data: str | Path, out: str | Path, *, format: str = "folder", crops: bool = False) -> int:
    """`out` is a new folder. With `crops`, the words of photos are cut out. Returns the number of images."""
    require_choice("format", format, SET_FORMATS)
    labelled = open_set(Path(data))
    with new_folder(Path(out)) as scratch:
        items = entries(progress(labelled.samples), crops)
        return write_set(items, scratch, format, crops or bool(labelled.crops), Path(out))
