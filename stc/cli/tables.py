"""Tables on standard output."""

import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum

from stc.core.output import printable


class Listing(StrEnum):
    TABLE = "table"
    JSON = "json"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        *(Column(Text(printable(heading)), overflow="fold") for heading in headings), box=None, pad_edge=False
    )
    for row in rows:
        table.add_row(*(Text(printable(str(value))) for value in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)
