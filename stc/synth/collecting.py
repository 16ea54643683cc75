"""Collecting background photos that hold no text."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

from stc.core.arrays import Pixels
from stc.core.errors import StcError, UsageError
from stc.core.files import PARTIAL, find_files, read_text, write_atomically
from stc.core.images import SUFFIXES, ImageError, load_image

# Whether a photo holds text; None if that is not known. The second argument loads its pixels.
TextFinder = Callable[[Path, Callable[[], Pixels]], bool | None]

log = logging.getLogger(__name__)


def coco_text_finder(annotations: Path) -> TextFinder:
    """Any annotation means text, legible or not. A photo is known by the number that ends its name."""
    try:
        coco = json.loads(read_text(annotations))
        with_text = {int(annotation["image_id"]) for annotation in coco["anns"].values()}
        listed = {int(key): image for key, image in coco.get("imgs", {}).items()}
        numbers = {image["file_name"].lower(): key for key, image in listed.items() if "file_name" in image}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise StcError(f"{annotations}: not COCO-Text's JSON, with its imgs and anns ({error!r})") from None

    def has_text(path: Path, _: Callable[[], Pixels]) -> bool | None:
        ending = path.stem.rpartition("_")[2]
        number = numbers.get(path.name.lower(), int(ending) if len(ending) == 12 and ending.isdecimal() else None)
        return True if number in with_text else False if number in listed else None

    return has_text


def collect(photos: Iterable[Path], folder: Path, has_text: TextFinder) -> Counter[str]:
    """Copy the photos without text into the folder. Returns how many met each fate."""
    if folder.is_file() or any(
        p.suffix.lower() not in {*SUFFIXES, PARTIAL} and p.is_file() and not p.name.startswith(".")
        for p in folder.glob("*")
    ):
        raise UsageError(f"{folder} holds something other than pictures. Choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    present = {sha256(path.read_bytes()).hexdigest() for path in find_files(folder, SUFFIXES)}
    fates: Counter[str] = Counter()
    for path in photos:
        pixels = cache(partial(load_image, path))
        try:
            found = has_text(path, pixels)
            if found is not False:
                fates["with text" if found else "not in the annotations"] += 1
                continue
            pixels()
        except ImageError as error:
            log.error("%s", error)
            fates["unreadable"] += 1
            continue
        data = path.read_bytes()
        digest, target = sha256(data).hexdigest(), folder / path.name
        fates["already there" if digest in present else "added"] += 1
        if digest not in present:
            present.add(digest)
            write_atomically(target.with_stem(f"{path.stem}-{digest[:8]}") if target.exists() else target, data)
    return fates
