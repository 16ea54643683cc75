"""`stc read`."""

import logging
import os
import sys
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stc.cli.options import Device, DeviceOption, ShardOption, Threads, limit_threads
from stc.core.errors import UsageError

_WORTH_A_GPU = 200  # photos, or thirty times as many crops; for fewer, the CPU is done before torch has loaded

log = logging.getLogger(__name__)


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    TSV = "tsv"


def read(
    inputs: Annotated[list[Path] | None, Argument(help="Images, folders, or `-` for standard input.")] = None,
    crop: Annotated[bool, Option("--crop", help="Each image is one word or line: skip detection.")] = False,
    format: Annotated[Format, Option(case_sensitive=False, help="JSON is one line for each image.")] = Format.TEXT,
    model: Annotated[Path | None, Option(help="A folder written by `stc train`. Default: the built-in model.")] = None,
    lang: Annotated[list[str] | None, Option(help="Only these languages' letters: any of zh,am,ti,en.")] = None,
    allow: Annotated[str | None, Option(metavar="CHARS", help="Only these characters.")] = None,
    draw: Annotated[Path | None, Option(help="Also draw the results, into this new folder.")] = None,
    files_from: Annotated[list[Path] | None, Option(help="A list of paths, parted by newlines or NULs.")] = None,
    out: Annotated[Path | None, Option(help="A new file. Default: standard output.")] = None,
    resume: Annotated[bool, Option("--resume", help="Skip the images that --out already has.")] = False,
    device: DeviceOption = Device.AUTO,
    threads: Threads = None,
    shard: ShardOption = None,
) -> None:
    """Read the text in photos.

    Example: `stc read photos/ --format json`
    """
    limit_threads(1)  # OpenCV and NumPy; the cores go to the images, or to the networks
    from tqdm import tqdm

    from stc.core.files import require_empty, require_new
    from stc.core.images import ImageError, name_of
    from stc.core.parallel import Shard, cores
    from stc.read.batch import Batch, Input, drawing_names
    from stc.read.reader import Reader
    from stc.read.writers import WRITERS

    inputs, part, out = inputs or [], Shard.parse(shard), None if str(out) == "-" else out
    if resume and not out:
        raise UsageError("--resume needs --out, the file to go on with.")
    if out and shard is None and part.total > 1:  # under torchrun, every rank is given the same name
        out = out.with_stem(f"{out.stem}-{part.number}-of-{part.total}")
    if out and not resume:
        require_new(out, "Choose another --out, or finish its job by adding --resume.")
    if draw and not resume and part.total == 1:
        require_empty(draw, "Choose another --draw.")
    images = _gather(inputs, files_from or [])
    drawings = [draw / name for name in drawing_names(images)] if draw else [None] * len(images)
    todo = [Input(images[i], drawings[i]) for i in part.of(len(images))]
    workers = max(1, min(threads or cores(), len(todo)))
    if device == Device.AUTO and len(todo) < _WORTH_A_GPU * (30 if crop else 1):
        device = Device.CPU
    reader = Reader(model, lang=lang, allow=allow, device=device, threads=1 if workers > 1 else threads or cores())

    writer = WRITERS[format](bool(files_from) or len(inputs) > 1 or inputs[0].is_dir() or resume)
    if out and out.exists():
        done, failed = writer.resume(out, (name_of(item.image) for item in todo))
        todo = [item for item in todo if writer.shown(name_of(item.image)) not in done]
        if failed:
            log.error("%s: %d images had failed before", out, failed)
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
    with (
        open(out, "a", encoding="utf-8", errors="backslashreplace", newline="\n")
        if out
        else nullcontext(sys.stdout) as file
    ):
        file.write("" if out and file.tell() else writer.header)
        pages = Batch(reader, crop).run(todo, workers)
        for results in tqdm(pages, total=len(todo), unit="image", disable=file.isatty() or None, delay=1):
            if isinstance(results[-1], ImageError):
                log.error("%s", results[-1])
            print("".join(map(writer.rows, results)), end="", file=file, flush=True)


def _gather(inputs: list[Path], lists: list[Path]) -> list[str | bytes]:
    from stc.core.files import find_files, reading
    from stc.core.images import SUFFIXES

    if not inputs and not lists:
        raise UsageError("Name an image or a folder, as in: stc read photo.jpg")
    if sum(str(path) == "-" for path in inputs + lists) > 1:
        raise UsageError("Standard input can be read only once.")
    images: list[str | bytes] = []
    for path in inputs:
        found: list[str | bytes] = (
            [sys.stdin.buffer.read()] if str(path) == "-" else [*map(str, find_files(path, SUFFIXES))]
        )
        if not found:
            log.error("%s: no images in this folder", path)
        images += found
    for path in lists:
        with reading(path):
            data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
            if data.startswith((b"\xff\xfe", b"\xfe\xff")):
                raise UnicodeError
        text = data.decode("utf-8-sig", "surrogateescape")  # a file's name need not be UTF-8
        names = text.split("\0") if "\0" in text else [name.rstrip("\r") for name in text.split("\n")]
        # `find` lists a folder and then its files, so a folder here is passed over.
        images += [name for name in map(_as_typed, names) if name and not os.path.isdir(name)]
    return images


def _as_typed(name: str) -> str:
    """Without stray spaces, or the quotes that Windows puts around a copied path, unless the file has them."""
    return name if os.path.exists(name) else name.strip().strip('"')
