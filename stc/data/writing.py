"""Writing a labelled set in any format. The folder appears only when it is whole."""

import io
import logging
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import cv2
from PIL import Image

from stc.core.errors import StcError, UsageError
from stc.core.files import PARTIAL, require_empty
from stc.core.images import FORMATS, SUFFIXES, load_image
from stc.core.page import Word
from stc.data import crop_list, icdar, labelme, lmdb_set, paddle, photo_set
from stc.data.cutting import cut_words
from stc.data.samples import LabelledCrop, LabelledPhoto, stem

SET_FORMATS = ("folder", "lmdb", "paddle", "icdar", "labelme")
CUT_MARGIN = 0.05
_FLAT = 10_000  # images in one folder

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """`label` is a crop's text or a photo's words."""

    name: str  # safe as a file name, with the ending of its content
    image: bytes
    label: str | list[Word]


def entries(samples: Iterable[LabelledCrop | LabelledPhoto], cut: bool = False) -> Iterator[Entry]:
    """Images are copied byte for byte. With `cut`, a photo gives its words as PNG crops, numbered after its name."""
    taken: set[str] = set()
    for sample in samples:
        path = PurePosixPath(sample.name)
        base = path.stem if path.suffix.lower() in SUFFIXES else stem(sample.name)
        wanted = base = re.sub(r'[\x00-\x1f<>:"/\\|?*,]|^[.\[ ]', "_", base)[:70] or "image"
        while stem(base) in taken:
            base = f"{wanted}-{len(taken)}" if base == wanted else base + "x"
        taken.add(stem(base))
        if isinstance(sample, LabelledPhoto) and cut:
            for number, (pixels, text, _) in enumerate(cut_words(sample, CUT_MARGIN)):
                png = cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1].tobytes()
                yield Entry(f"{base}_{number:03d}.png", png, text)
            continue
        image = sample.read()
        try:
            ending = path.suffix if path.suffix.lower() in SUFFIXES else _ending(image)
        except OSError:
            raise StcError(f"{sample.origin}: {sample.name} is not an image") from None
        yield Entry(base + ending, image, sample.text if isinstance(sample, LabelledCrop) else sample.words)


def _ending(image: bytes) -> str:
    kind = Image.open(io.BytesIO(image), formats=FORMATS).format or ""
    return ".jpg" if kind in ("JPEG", "MPO") else f".{kind.lower()}"


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A scratch folder that takes the folder's place on success."""
    require_empty(folder)
    folder = folder.resolve()
    scratch = folder.with_name(f".{folder.name}.{os.getpid()}{PARTIAL}")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        if folder.exists():  # it is empty, but may be someone's working folder
            for path in scratch.iterdir():
                shutil.move(path, folder)
        else:
            scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_set(items: Iterable[Entry], folder: Path, format: str, crops: bool, final: Path) -> int:
    """Write into `folder`, which will be moved to `final`. Returns the number of images."""
    if format == ("labelme" if crops else "lmdb"):
        raise UsageError(
            "LabelMe holds photos, and these are crops."
            if crops
            else "An LMDB holds crops. Add --crops to cut them from the photos."
        )
    folder.mkdir(exist_ok=True)
    if format == "lmdb":
        total, remaining = 0, iter(items)
        while batch := [{"image": e.image, "label": str(e.label).encode()} for e in islice(remaining, 1000)]:
            total = lmdb_set.append(folder, batch)
        return total
    return (_write_crops if crops else _write_photos)(items, folder, format, final.resolve())


def _store(folder: Path, name: str, data: bytes | str) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)


def _one_line(text: str) -> str:
    return re.sub(r"[\t\r\n]+", " ", text)


def _write_crops(items: Iterable[Entry], folder: Path, format: str, _: Path) -> int:
    labels, row = ("gt.txt", crop_list.icdar_row) if format == "icdar" else (crop_list.LABELS, crop_list.row)
    count, characters = 0, set[str]()
    with open(folder / labels, "w", encoding="utf-8", newline="\n") as file:
        for count, (name, image, text) in enumerate(items, 1):
            if format != "icdar":
                name = f"images/{name}" if count <= _FLAT else f"images/{count // _FLAT:05d}/{name}"
            _store(folder, name, image)
            file.write(row(name, _one_line(str(text))))
            characters.update(_one_line(str(text)))
    if format == "paddle":
        _store(folder, crop_list.DICTIONARY, crop_list.dictionary(sorted(characters)))
    return count


def _write_photos(items: Iterable[Entry], folder: Path, format: str, final: Path) -> int:
    names, rows, squared = [], [], 0
    for name, image, words in items:
        assert isinstance(words, list)
        names.append(name)
        _store(folder, f"images/{name}" if format == "folder" else name, image)
        base = name.rpartition(".")[0]
        if format == "folder":
            rows.append(photo_set.row(f"images/{name}", words))
        elif format == "paddle":  # PPOCRLabel's paths start one folder above its list
            rows.append(paddle.row(f"{final.name}/{name}", words))
        elif format == "icdar":
            _store(folder, f"gt_{base}.txt", icdar.write(replace(w, text=w.text and _one_line(w.text)) for w in words))
            squared += sum(len(word.polygon) != 4 for word in words)
        else:
            height, width = load_image(image, grey=True).shape
            _store(folder, f"{base}.json", labelme.write(name, width, height, words))
    if rows:
        _store(folder, photo_set.LABELS if format == "folder" else "Label.txt", "".join(rows))
    if format == "paddle":  # on saving, PPOCRLabel drops the rows that are not marked as checked here
        _store(folder, "fileState.txt", "".join(f"{final / name}\t1\n" for name in names))
    if squared:
        log.warning("ICDAR's format has four corners to a word, so %d polygons became rectangles", squared)
    return len(names)
