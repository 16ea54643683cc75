"""The crop set: images, and a labels.tsv of path, tab, text."""

from pathlib import Path

from stc.core.errors import StcError
from stc.core.files import read_lines
from stc.data.samples import LabelledCrop, image_path

LABELS = "labels.tsv"


def read(labels: Path) -> list[LabelledCrop]:
    crops = []
    for number, line in read_lines(labels):
        name, tab, text = line.partition("\t")
        if not tab or "\t" in text.strip():
            raise StcError(f"{labels}:{number}: a row is an image's path, one tab, then its text")
        crops.append(LabelledCrop(image_path(labels, number, name), text.strip()))
    return crops


def row(name: str, text: str) -> str:
    return f"{name}\t{text}\n"
