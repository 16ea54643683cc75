"""`stc read`."""

import logging
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stc.cli.options import Device, DeviceOption, ShardOption, Threads, limit_threads

log = logging.getLogger(__name__)


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    TSV = "tsv"


def read(
    inputs: Annotated[list[Path], Argument(help="Images, folders of them, or `-` for an image on standard input.")],
    crop: Annotated[bool, Option("--crop", help="Each image is one word or line: skip detection.")] = False,
    format: Annotated[Format, Option(case_sensitive=False, help="JSON is one line for each image.")] = Format.TEXT,
    model: Annotated[Path | None, Option(help="A folder written by `stc train`. Default: the built-in model.")] = None,
    lang: Annotated[str | None, Option(help="Only these languages' letters: any of zh,am,ti,en.")] = None,
    allow: Annotated[str | None, Option(metavar="CHARS", help="Only these characters.")] = None,
    device: DeviceOption = Device.AUTO,
    threads: Threads = None,
    shard: ShardOption = None,
) -> None:
    """Read the text in photos.

    Example: `stc read photos/ --format json`
    """
    limit_threads(threads)
    from tqdm import tqdm

    from stc.core.files import find_files
    from stc.core.images import SUFFIXES, ImageError, ImageSource
    from stc.core.parallel import Shard, cores
    from stc.read.batch import read_all
    from stc.read.reader import Reader
    from stc.read.writers import TSV_HEADER, WRITERS

    part = Shard.parse(shard)
    images: list[ImageSource] = []
    for path in inputs:
        found: list[ImageSource] = [sys.stdin.buffer.read()] if str(path) == "-" else [*find_files(path, SUFFIXES)]
        if not found:
            log.error("%s: no images in this folder", path)
        images += found
    images = [images[i] for i in part.of(len(images))]
    workers = max(1, min(threads or cores(), len(images)))
    if workers > 1:
        limit_threads(1)
    reader = Reader(model, lang=lang, allow=allow, device=device, threads=1 if workers > 1 else threads)
    named = len(inputs) > 1 or inputs[0].is_dir()
    if format == Format.TSV:
        sys.stdout.write(TSV_HEADER)
    results = read_all(reader, images, crop, workers)
    for result in tqdm(results, total=len(images), unit="image", disable=sys.stdout.isatty() or None, delay=1):
        if isinstance(result, ImageError):
            log.error("%s", result)
        print(WRITERS[format](result, named), end="", flush=True)
