"""Pages as text, JSON Lines or TSV, and picking up an output file where it stopped."""

import json
from collections.abc import Iterable
from pathlib import Path

from stc.core.errors import UsageError
from stc.core.images import ImageError
from stc.core.output import cell, printable
from stc.core.page import Page


class TextWriter:
    """The lines alone or, where there are several images, each after its image's name and a tab."""

    header = ""

    def __init__(self, named: bool = True) -> None:
        self._named = named

    def shown(self, name: str) -> str:
        """An image's name as rows give it."""
        return printable(name)

    def rows(self, result: Page | ImageError) -> str:
        if isinstance(result, ImageError):
            return ""
        texts = [printable(line.text) for line in result.lines]
        rows = [f"{self.shown(result.image)}\t{text}" for text in texts or [""]] if self._named else texts
        return "".join(row + "\n" for row in rows)

    def parse(self, row: str) -> tuple[str, bool]:
        """The name in a row, and whether the row reports a failure."""
        name, _ = row.split("\t")
        return name, False

    def resume(self, path: Path, names: Iterable[str]) -> tuple[set[str], int]:
        """The images that a file has finished, as `shown`, and how many failed.

        The last image's rows may be partial, so they are cut off.
        """
        wanted = set(map(self.shown, names))
        failures: dict[str, bool] = {}
        size = start = 0
        last = None
        with open(path, "r+b") as file:
            try:
                for row in file:
                    if not row.endswith(b"\n"):
                        if not size and not self._could_start(row.decode(errors="ignore"), wanted):
                            raise ValueError
                    elif not size and self.header:
                        if row != self.header.encode():
                            raise ValueError
                        start = size = len(row)
                    else:
                        name, failed = self.parse(row.decode())
                        if name not in wanted:
                            raise ValueError
                        start, last = start if name == last else size, name
                        failures[name], size = failed, size + len(row)
            except ValueError, KeyError, TypeError:
                raise UsageError(
                    f"{path} is not this job's output: its inputs or --format differ. Choose another --out."
                ) from None
            file.truncate(start)
        failures.pop(last or "", None)
        return set(failures), sum(failures.values())

    def _could_start(self, text: str, names: set[str]) -> bool:
        starts = [self.header] if self.header else (self._start(name) for name in names)
        return any(start.startswith(text) or text.startswith(start) for start in starts)

    def _start(self, name: str) -> str:
        return name + "\t"


class TsvWriter(TextWriter):
    """A row for each line. An image with no text has one row, with line 0."""

    header = "image\tpage\tline\ttext\tconfidence\tpolygon\n"

    def shown(self, name: str) -> str:
        return cell(name)

    def rows(self, result: Page | ImageError) -> str:
        if isinstance(result, ImageError):
            return ""
        lines = enumerate(result.to_json()["lines"], 1)
        rows = [f"{n}\t{cell(line['text'])}\t{line['confidence']}\t{json.dumps(line['polygon'])}" for n, line in lines]
        return "".join(f"{self.shown(result.image)}\t{result.page or 1}\t{row}\n" for row in rows or ["0\t\t\t"])

    def parse(self, row: str) -> tuple[str, bool]:
        return row.partition("\t")[0], False


class JsonWriter(TextWriter):
    def shown(self, name: str) -> str:
        return name

    def rows(self, result: Page | ImageError) -> str:
        record = {"image": result.name, "error": result.reason} if isinstance(result, ImageError) else result.to_json()
        return json.dumps(record, ensure_ascii=False) + "\n"

    def parse(self, row: str) -> tuple[str, bool]:
        record = json.loads(row)
        if "lines" not in record and "error" not in record:
            raise ValueError
        return record["image"], "error" in record

    def _start(self, name: str) -> str:
        return json.dumps({"image": name}, ensure_ascii=False)[:-1]


WRITERS = {"text": TextWriter, "json": JsonWriter, "tsv": TsvWriter}
