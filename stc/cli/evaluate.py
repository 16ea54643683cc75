"""`stc eval`."""

import csv
import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from stc.cli.options import Device, DeviceOption, Threads, limit_threads
from stc.cli.tables import print_table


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
    from stc.api.evaluation import compare
    from stc.core.files import require_new, write_atomically
    from stc.core.output import cell
    from stc.core.parallel import cores
    from stc.data.sets import open_set
    from stc.score import tables

    if report and not (report.is_file() and b'name="generator" content="stc"' in report.read_bytes()[:200]):
        require_new(report)
    truth = open_set(data, "test")
    models = model or ([] if predictions else [Path("built-in")])
    results = compare(truth, models, predictions or [], protocol.value, exact, device, threads or cores())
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
