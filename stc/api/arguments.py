"""Checks on what a Python caller passes, which the command line's parser makes for itself."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TypeAlias

from stc.core.errors import UsageError

Paths: TypeAlias = str | Path | Iterable[str | Path]


def listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"The {name} is one of {', '.join(choices)}, not {value!r}")
