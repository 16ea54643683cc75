"""Finding input files, reading text files, and writing without loss."""

import csv
import gzip
import io
import logging
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import BinaryIO, TextIO

from stc.core.errors import StcError, UsageError

type Paths = str | Path | Iterable[str | Path]

_PACKAGE = Path(__file__).parent.parent
PARTIAL = ".partial"
MAX_LINE = 200_000_000  # characters; a JSON file may be one line

log = logging.getLogger(__name__)


def starter(name: str) -> Path:
    """A folder of starter material: inside the package once installed, beside it in a checkout."""
    installed = _PACKAGE / "starter"
    return (installed if installed.is_dir() else _PACKAGE.parent) / name


def locate(name: str | Path) -> Path:
    """A path in a recipe, where `starter:fonts/NAME` stands for starter material."""
    return starter(str(name).removeprefix("starter:")) if str(name).startswith("starter:") else Path(name)


def listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))


def natural_key(path: PurePath) -> list[tuple[list[int | str], str]]:
    """Sorts img_2 before img_10, the same way on every system."""
    return [
        ([int(run) if i % 2 else run for i, run in enumerate(re.split(r"([0-9]+)", part.casefold()))], part)
        for part in path.parts
    ]


def find_files(path: Path, suffixes: Collection[str]) -> list[Path]:
    """The file itself, or a folder's files with these suffixes at any depth, in natural order. Skips hidden ones."""
    if not path.is_dir():
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path, onerror=_refuse):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [Path(folder, n) for n in names if not n.startswith(".") and Path(n).suffix.lower() in suffixes]
    return sorted(found, key=natural_key)


def _refuse(error: OSError) -> None:
    raise StcError(f"{error.filename}: {error.strerror}")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file, gzipped if its name ends in .gz, or standard input for `-`. Faults in reading it name the file."""
    opener: Callable[..., BinaryIO] = gzip.open if path.suffix.lower() == ".gz" else open  # type: ignore[assignment]
    with reading(path), opener(os.dup(0) if str(path) == "-" else path, "rb") as file:
        yield io.TextIOWrapper(file, "utf-8-sig")


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turns what can go wrong in reading a text file into a message that names it."""
    try:
        yield
    except UnicodeError:
        raise StcError(f"{name}: not UTF-8 text (perhaps UTF-16 or Big5). Save it again as UTF-8.") from None
    except (OSError, EOFError, zlib.error, csv.Error, zipfile.BadZipFile) as error:
        raise StcError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def number_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    """Lines with their numbers, without the blank ones."""
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE), ""), 1):
        if len(line) == MAX_LINE:
            raise OSError(f"line {number} is over the limit of {MAX_LINE:,} characters")
        if "\0" in line:  # UTF-16 with no byte-order mark decodes, but not to text
            raise UnicodeError
        if line.strip():
            yield number, line.rstrip("\n")


def report_header(name: object, first_row: int) -> None:
    log.warning("%s:%d: took what stands above this line for a header", name, first_row)


def below_header(
    name: object, lines: Iterable[tuple[int, str]], is_row: Callable[[str], object]
) -> Iterator[tuple[int, str]]:
    """The lines from the first row on, if one of the first few is a row."""
    rest = iter(lines)
    head = list(islice(rest, 4))
    if start := next((i for i, (_, line) in enumerate(head) if is_row(line)), 0):
        report_header(name, head[start][0])
    return chain(head[start:], rest)


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_text(path) as file:
        yield from number_lines(file)


def read_text(path: Path) -> str:
    with open_text(path) as file:
        return file.read()


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """A reader sees the old file or the whole new one, even if this process is killed."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(scratch, "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def require_empty(folder: Path, remedy: str = "Choose another --out.", but: Collection[str] = ()) -> None:
    if folder.exists() and (
        not folder.is_dir() or any(f.suffix != PARTIAL and f.name not in but for f in folder.iterdir())
    ):
        raise UsageError(f"{folder} already holds something. {remedy}")


def require_new(file: Path, remedy: str = "Choose another name, or delete it first.") -> None:
    if file.exists():
        raise UsageError(f"{file} already exists. {remedy}")
