"""Pages as text, JSON Lines or TSV."""

import json
from collections.abc import Callable

from stc.core.images import ImageError
from stc.core.output import cell, printable
from stc.core.page import Page

TSV_HEADER = "image\tline\ttext\tconfidence\tpolygon\n"


def as_text(result: Page | ImageError, named: bool) -> str:
    """The lines alone or, where there are several images, each after its image's name and a tab."""
    if isinstance(result, ImageError):
        return ""
    if not named:
        return "".join(printable(line.text) + "\n" for line in result.lines)
    texts = [line.text for line in result.lines] or [""]
    return "".join(f"{printable(result.image)}\t{printable(text)}\n" for text in texts)


def as_json(result: Page | ImageError, named: bool) -> str:
    record = {"image": result.name, "error": result.reason} if isinstance(result, ImageError) else result.to_json()
    return json.dumps(record, ensure_ascii=False) + "\n"


def as_tsv(result: Page | ImageError, named: bool) -> str:
    if isinstance(result, ImageError):
        return ""
    rows = [
        (cell(result.image), number, cell(line["text"]), line["confidence"], json.dumps(line["polygon"]))
        for number, line in enumerate(result.to_json()["lines"], 1)
    ]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


WRITERS: dict[str, Callable[[Page | ImageError, bool], str]] = {"text": as_text, "json": as_json, "tsv": as_tsv}
