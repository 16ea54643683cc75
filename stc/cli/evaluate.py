"""`stc eval`."""

import csv
import json
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from stc.cli.options import Device, DeviceOption, Threads, limit_threads
from stc.cli.tables import print_table

if TYPE_CHECKING:
    from stc.data.samples import LabelledSet


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


class Protocol(StrEnum):
    ICDAR2015 = "icdar2015"
    ICDAR2013 = "icdar2013"
    TOTAL_TEXT = "total-text"


def evaluate(
    data: Annotated[Path, Argument(help="A labelled set in any known format: a folder, a zip or a label file.")],
    model: Annotated[list[Path] | None, Option(help="A model folder, or `built-in`, which is the default.")] = None,
    predictions: Annotated[list[Path] | None, Option(help="Another tool's output, in any known format.")] = None,
    protocol: Annotated[Protocol, Option(case_sensitive=False, help="How photos' boxes match.")] = Protocol.ICDAR2015,
    exact: Annotated[bool, Option("--exact", help="End to end, match strings exactly, not by ICDAR's rule.")] = False,
    format: Annotated[Format, Option(case_sensitive=False, help="JSON is one line for each system.")] = Format.TABLE,
    report: Annotated[Path | None, Option(help="Also write an HTML page with confusions and the worst cases.")] = None,
    device: DeviceOption = Device.AUTO,
    threads: Threads = None,
) -> None:
    """Score models, or other tools' output, on a labelled set. Repeat --model and --predictions to compare.

    Example: `stc eval my-set --model run --model built-in --report report.html`
    """
    limit_threads(1)  # OpenCV and NumPy; the cores go to the images
    from stc.core.files import require_new, write_atomically
    from stc.core.output import cell
    from stc.data.sets import open_set
    from stc.score import tables
    from stc.score.results import score_crops, score_photos

    if report and not (report.is_file() and b'name="generator" content="stc"' in report.read_bytes()[:200]):
        require_new(report)
    truth = open_set(data, "test")
    guesses = [(path, _stored(truth, path)) for path in predictions or []]
    models = model or ([] if predictions else [Path("built-in")])
    guesses = [(path, _read(truth, path, device, threads)) for path in models] + guesses
    results = [
        score_crops(str(path), truth.crops, (guess and guess.text for guess in found))
        if truth.crops
        else score_photos(str(path), truth.photos, list(found), protocol.value, exact)
        for path, found in guesses
    ]
    if format == Format.JSON:
        print(*(json.dumps({"system": r.name, **r.scores}, ensure_ascii=False) for r in results), sep="\n")
    elif format == Format.CSV:
        headings, rows = tables.numeric(results)
        csv.writer(sys.stdout, lineterminator="\n").writerows([headings, *([cell(row[0]), *row[1:]] for row in rows)])
    else:
        print_table(*tables.readable(results))
    if report:
        from stc.score.report import make_report

        write_atomically(report, make_report(str(data), truth, results).encode(errors="replace"))


def _stored(truth: "LabelledSet", path: Path) -> Iterator[Any]:
    from stc.core.errors import UsageError
    from stc.data.photo_set import as_crop
    from stc.data.sets import open_set
    from stc.score.results import pair_predictions

    found = open_set(path, "test")
    if truth.photos and found.crops:
        raise UsageError(f"{path} has readings of crops, with no boxes, but the labels are for photos.")
    samples = [as_crop(photo) for photo in found.photos] if truth.crops and found.photos else found.samples
    return iter(pair_predictions(truth.samples, samples, str(path)))


def _read(truth: "LabelledSet", model: Path, device: str, threads: int | None) -> Iterator[Any]:
    from tqdm import tqdm

    from stc.core.parallel import cores, map_threads
    from stc.data.photo_set import as_crop
    from stc.data.samples import Sample
    from stc.read.labelled import read_sample
    from stc.read.reader import Reader

    reader = Reader(model, device=device, threads=1)
    for sample in truth.samples:  # before any time is spent
        sample.require_image()

    def read(sample: Sample) -> Sample:
        photo = read_sample(reader, sample)
        return as_crop(photo) if truth.crops else photo

    readings = map_threads(read, truth.samples, threads or cores())
    return iter(tqdm(readings, total=len(truth.samples), unit="image", disable=None, delay=1))
