"""clovaai's LMDB layout: `image-000000001`, `label-000000001` and so on, and `num-samples`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, overload
from weakref import WeakValueDictionary

import lmdb

from stc.core.errors import StcError
from stc.core.files import natural_key, reading
from stc.data.samples import MAX_TEXT, TOO_LONG, LabelledCrop, clean_text

DATA_FILE = "data.mdb"
_COUNT = b"num-samples"
_FIRST_MAP = 1 << 20  # bytes; Windows gives a file its map's whole size at once, so the map starts small and grows

# LMDB allows a process one handle on a file. A forked worker goes on with its parent's, which takes no locks.
_open: WeakValueDictionary[Path, Any] = WeakValueDictionary()


def find(folder: Path) -> list[Path]:
    """The folder itself if it is a database, or else the databases one or two levels down."""
    if (folder / DATA_FILE).is_file():
        return [folder]
    return sorted(
        (file.parent for depth in ("*", "*/*") for file in folder.glob(f"{depth}/{DATA_FILE}")), key=natural_key
    )


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        with reading(path):
            yield
    except (lmdb.Error, ValueError) as error:
        raise StcError(f"{path}: LMDB error: {error}") from None


def append(path: Path, samples: Sequence[Mapping[str, bytes]]) -> int:
    """Add samples, each a value for `image`, `label` and any other kind of key, all or none. Returns the new total."""
    path.mkdir(parents=True, exist_ok=True)
    with _reporting(path), lmdb.open(str(path), map_size=_FIRST_MAP, meminit=False) as environment:
        while True:
            try:
                with environment.begin(write=True) as transaction:
                    total = int(transaction.get(_COUNT, b"0"))
                    for total, sample in enumerate(samples, total + 1):  # noqa: B020
                        for kind, value in sample.items():
                            transaction.put(f"{kind}-{total:09d}".encode(), value)
                    transaction.put(_COUNT, str(total).encode())
                return total
            except lmdb.MapFullError:
                size = environment.info()["map_size"]
                environment.set_mapsize(size + min(size, 256 << 20))


class Database(Sequence[LabelledCrop]):
    """Samples are read as they are asked for."""

    def __init__(self, path: Path, prefix: str = "") -> None:
        self.labels, self._path, self._prefix = str(path), path.resolve(), prefix
        with _reporting(path):
            count = self._get(_COUNT)
            if count is None or not 0 <= int(count) <= self._environment.stat()["entries"]:
                raise StcError(
                    f"{path}: its num-samples is missing or wrong, so it is not a whole set in clovaai's layout"
                )
        self._count = int(count)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in self.__dict__.items() if key != "_environment"}

    @cached_property
    def _environment(self) -> Any:
        environment = _open.get(self._path) or lmdb.open(str(self._path), readonly=True, lock=False, readahead=False)
        # Touching a page past the end of a truncated file would kill the process.
        size = (environment.info()["last_pgno"] + 1) * environment.stat()["psize"]
        if size > (self._path / DATA_FILE).stat().st_size:
            environment.close()
            raise StcError(f"{self.labels}: {DATA_FILE} is cut short. Copy it again.")
        _open[self._path] = environment
        return environment

    def _get(self, key: bytes) -> bytes | None:
        try:
            with self._environment.begin() as transaction:
                return transaction.get(key)
        except lmdb.Error as error:
            raise StcError(f"{self.labels}: LMDB error: {error}") from None

    def has(self, name: str) -> bool:
        return bool(self.read(name))

    def read(self, name: str) -> bytes:
        return self._get(name.removeprefix(self._prefix).encode()) or b""

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> LabelledCrop: ...
    @overload
    def __getitem__(self, index: slice) -> list[LabelledCrop]: ...
    def __getitem__(self, index: int | slice) -> LabelledCrop | list[LabelledCrop]:
        if isinstance(index, slice):
            return [self[i] for i in range(self._count)[index]]
        number = range(1, self._count + 1)[index]
        label = self._get(b"label-%09d" % number)
        try:
            text = label.decode()  # type: ignore[union-attr]
        except AttributeError, UnicodeError:
            raise StcError(f"{self.labels}: label-{number:09d} is missing, or is not UTF-8") from None
        if len(text) > MAX_TEXT:
            raise StcError(f"{self.labels}: label-{number:09d} {TOO_LONG}")
        return LabelledCrop(f"{self._prefix}image-{number:09d}", self, number, clean_text(text))
