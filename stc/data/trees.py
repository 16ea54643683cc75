"""A folder or a zip, as files with `/` names. A zip is read where it lies, and never unpacked."""

import io
import os
import posixpath
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

from stc.core.errors import StcError
from stc.core.files import natural_key, number_lines, reading

MAX_MEMBER_BYTES = 1 << 30  # of one file in a zip, unpacked
MAX_PACKING = 500  # how many times a large member may exceed its packed size; label files reach about 30


class Tree(ABC):
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def names(self) -> list[str]:
        """Every file at any depth but the hidden ones, in natural order."""
        visible = (n for n in self._walk() if not any(part.startswith((".", "__MACOSX")) for part in n.split("/")))
        return sorted(visible, key=lambda name: natural_key(PurePosixPath(name)))

    def shown(self, name: str) -> str:
        return str(self.path / name)

    def read(self, name: str) -> bytes:
        with reading(self.shown(name)), self.open(name) as file:
            return file.read()

    def lines(self, name: str) -> Iterator[tuple[int, str]]:
        with reading(self.shown(name)), self.open(name) as file:
            yield from number_lines(io.TextIOWrapper(file, "utf-8-sig"))

    @abstractmethod
    def _walk(self) -> Iterator[str]: ...

    @abstractmethod
    def top(self) -> list[str]:
        """The files outside any folder, without the cost of listing the rest."""

    @abstractmethod
    def has(self, name: str) -> bool: ...

    @abstractmethod
    def open(self, name: str) -> IO[bytes]: ...


class Folder(Tree):
    def _walk(self) -> Iterator[str]:
        for folder, _, names in os.walk(self.path):
            prefix = Path(folder).relative_to(self.path).as_posix()
            yield from (name if prefix == "." else f"{prefix}/{name}" for name in names)

    def top(self) -> list[str]:
        return sorted(entry.name for entry in os.scandir(self.path) if entry.is_file() and entry.name[0] != ".")

    def has(self, name: str) -> bool:
        return os.path.isfile(os.path.join(self.path, name))

    def open(self, name: str) -> IO[bytes]:
        return open(os.path.join(self.path, name), "rb")


class Archive(Tree):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._opened: dict[int, zipfile.ZipFile] = {}

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_opened": {}}

    @property
    def _zip(self) -> zipfile.ZipFile:
        """One for each process, since forked workers would share a file position."""
        if os.getpid() not in self._opened:
            with reading(self.path):
                self._opened[os.getpid()] = zipfile.ZipFile(self.path)
        return self._opened[os.getpid()]

    @cached_property
    def _members(self) -> dict[str, zipfile.ZipInfo]:
        return {posixpath.normpath(i.filename.replace("\\", "/")): i for i in self._zip.infolist() if not i.is_dir()}

    def _walk(self) -> Iterator[str]:
        return iter(self._members)

    def top(self) -> list[str]:
        return [name for name in self.names if "/" not in name]

    def has(self, name: str) -> bool:
        return posixpath.normpath(name) in self._members

    def open(self, name: str) -> IO[bytes]:
        member = self._members[posixpath.normpath(name)]
        if member.file_size > min(MAX_MEMBER_BYTES, (1 << 20) + MAX_PACKING * member.compress_size):
            raise StcError(f"{self.shown(name)}: unpacks to {member.file_size} bytes, too much to read from a zip")
        try:
            return self._zip.open(member)
        except RuntimeError as error:  # a password, or an unknown compression
            raise StcError(f"{self.shown(name)}: {error}. Unpack the zip first.") from None


def open_tree(path: Path) -> Tree:
    return Folder(path) if path.is_dir() else Archive(path)
