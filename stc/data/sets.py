"""Opening a labelled set by its folder or its label file."""

from dataclasses import dataclass, field
from pathlib import Path

from stc.core.errors import StcError
from stc.data import crop_set, photo_set
from stc.data.samples import LabelledCrop, LabelledPhoto


@dataclass(frozen=True, slots=True)
class LabelledSet:
    """A set on disk fills one of the two lists."""

    crops: list[LabelledCrop] = field(default_factory=list)
    photos: list[LabelledPhoto] = field(default_factory=list)


def open_set(path: Path) -> LabelledSet:
    if path.is_dir():
        found = [file for file in path.iterdir() if file.name.lower() in (crop_set.LABELS, photo_set.LABELS)]
        if len(found) != 1:
            raise StcError(f"{path}: a labelled set has either a {crop_set.LABELS} or a {photo_set.LABELS} at its top")
        [path] = found
    is_photos = path.suffix.lower() == ".jsonl"
    labelled = LabelledSet(photos=photo_set.read(path)) if is_photos else LabelledSet(crops=crop_set.read(path))
    if not labelled.crops and not labelled.photos:
        raise StcError(f"{path}: no labels in this file")
    return labelled
