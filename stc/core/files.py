"""Finding input files, reading text files, and writing without loss."""

import gzip
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from stc.core.errors import StcError, UsageError

_PACKAGE = Path(__file__).parent.parent
PARTIAL = ".partial"


def starter(name: str) -> Path:
    """A folder of starter material: inside the package once installed, beside it in a checkout."""
    installed = _PACKAGE / "starter"
    return (installed if installed.is_dir() else _PACKAGE.parent) / name


def natural_key(path: Path) -> list[tuple[list[int | str], str]]:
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


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a UTF-8 text file (gzipped if it ends in .gz), without the blank ones."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if "\0" in line:
                    raise UnicodeError
                if line.strip():
                    yield number, line.rstrip("\n")
    except UnicodeError:
        raise StcError(f"{path}: not UTF-8 text. Save it again with the UTF-8 encoding.") from None
    except (OSError, EOFError) as error:
        raise StcError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old file or the whole new one, even if this process is killed."""
    partial = path.with_name(path.name + PARTIAL)
    try:
        with open(partial, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def require_empty(folder: Path, remedy: str = "Choose another --out.") -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} already holds something. {remedy}")
