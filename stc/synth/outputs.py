"""Where rendered samples go: a folder or an LMDB. Both can be added to after an interruption."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2

from stc.core.errors import StcError
from stc.core.files import write_atomically
from stc.core.images import encode_jpeg
from stc.core.parallel import Shard
from stc.data import crop_list, lmdb_set, photo_set
from stc.synth.samples import Crop, Scene

_PER_FOLDER = 10_000
_NAMES = {"image": "images/%s.jpg", "mask": "masks/%s.png", "boxes": "boxes/%s.json"}
_WRITE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)


class Stored(NamedTuple):
    """What a worker hands back for one sample."""

    label: str
    files: dict[str, bytes]  # still to be written


def encode(sample: Crop | Scene, quality: int) -> dict[str, bytes]:
    files = {"image": encode_jpeg(sample.image, quality)}
    if sample.mask is not None:
        files["mask"] = cv2.imencode(".png", sample.mask)[1].tobytes()
    if sample.characters is not None:
        boxes = [{"text": c.text, "polygon": c.to_label()["polygon"]} for c in sample.characters]
        files["boxes"] = json.dumps(boxes, ensure_ascii=False).encode()
    return files


@dataclass(frozen=True, slots=True)
class FolderOutput:
    """Workers write the images. The label follows, from the main process."""

    folder: Path
    shard: Shard
    scenes: bool
    count: int

    @property
    def _whole(self) -> Path:
        return self.folder / (photo_set.LABELS if self.scenes else crop_list.LABELS)

    @property
    def labels(self) -> Path:
        number, total = self.shard
        return self._whole if total == 1 else self.folder / "shards" / f"{number}-of-{total}{self._whole.suffix}"

    def started(self) -> bool:
        return self.labels.exists()

    def is_foreign(self) -> bool:
        """Whether the folder was started in another format, or with another number of shards."""
        totals = {path.stem.rpartition("-")[2] for path in self.folder.glob("shards/*-of-*")}
        if not totals and self._whole.exists():
            totals = {"1"}
        return bool(totals - {str(self.shard.total)} or lmdb_set.find(self.folder))

    def store(self, index: int, sample: Crop | Scene, files: dict[str, bytes]) -> Stored:
        stem = f"{index // _PER_FOLDER:05d}/{index:09d}" if self.count > _PER_FOLDER else f"{index:09d}"
        for kind, data in files.items():
            _write(f"{self.folder}/{_NAMES[kind] % stem}", data)
        if isinstance(sample, Scene):
            return Stored(photo_set.row(_NAMES["image"] % stem, sample.words), {})
        return Stored(crop_list.row(_NAMES["image"] % stem, sample.text), {})

    def resume(self) -> int:
        """The number of whole rows. A row that was cut short is removed."""
        self.labels.parent.mkdir(parents=True, exist_ok=True)
        with open(self.labels, "a+b") as file:
            file.seek(0)
            rows = size = 0
            for row in file:
                if row.endswith(b"\n"):
                    rows, size = rows + 1, size + len(row)
            file.truncate(size)
        return rows

    def append(self, batch: list[Stored]) -> None:
        try:
            with open(self.labels, "ab") as file:
                file.write("".join(stored.label for stored in batch).encode())
        except OSError:
            self.resume()
            raise

    def finish(self) -> None:
        """Join the shards that are complete. Each shard does so, until no other has finished meanwhile."""
        joined: list[Path] = []
        while self.shard.total > 1 and joined != (complete := self._complete_shards()):
            joined = complete
            write_atomically(self._whole, (path.read_bytes() for path in joined))

    def _complete_shards(self) -> list[Path]:
        shards = (Shard(number, self.shard.total) for number in range(self.shard.total))
        paths = {FolderOutput(self.folder, s, self.scenes, self.count).labels: len(s.of(self.count)) for s in shards}
        return [path for path, rows in paths.items() if path.exists() and path.read_bytes().count(b"\n") == rows]

    def texts(self) -> Iterator[str]:
        with open(self._whole, encoding="utf-8") as file:
            yield from (row.rstrip("\n").partition("\t")[2] for row in file)


def _write(path: str, data: bytes) -> None:
    try:
        try:
            file = os.open(path, _WRITE, 0o666)
        except FileNotFoundError:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            file = os.open(path, _WRITE, 0o666)
        try:
            while data:  # a write may be short, as when the disk fills
                data = data[os.write(file, data) :]
        finally:
            os.close(file)
    except OSError as error:
        with suppress(OSError):
            Path(path).unlink()
        raise StcError(f"{path}: {error.strerror}. What was written is whole; go on with --resume.") from None


@dataclass(frozen=True, slots=True)
class LmdbOutput:
    """Each shard is a database of its own, in a subfolder, where PARSeq's and clovaai's loaders find it."""

    folder: Path
    shard: Shard

    @property
    def _path(self) -> Path:
        return self.folder if self.shard.total == 1 else self.folder / "shard-{}-of-{}".format(*self.shard)

    def started(self) -> bool:
        return (self._path / lmdb_set.DATA_FILE).exists()

    def is_foreign(self) -> bool:
        totals = {"1" if path == self.folder else path.name.rpartition("-")[2] for path in lmdb_set.find(self.folder)}
        return bool(totals - {str(self.shard.total)}) or (self.folder / "images").exists()

    def store(self, index: int, sample: Crop | Scene, files: dict[str, bytes]) -> Stored:
        assert isinstance(sample, Crop)
        return Stored(sample.text, files)

    def resume(self) -> int:
        return lmdb_set.append(self._path, [])

    def append(self, batch: list[Stored]) -> None:
        lmdb_set.append(self._path, [stored.files | {"label": stored.label.encode()} for stored in batch])

    def finish(self) -> None:
        pass

    def texts(self) -> Iterator[str]:
        for path in lmdb_set.find(self.folder):
            yield from (crop.text for crop in lmdb_set.Database(path))
