"""Options that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


DeviceOption = Annotated[Device, Option(help="Where the networks run.", case_sensitive=False)]
Threads = Annotated[int | None, Option(min=1, max=1024, help="Most cores to use. Default: all.")]
ShardOption = Annotated[str | None, Option("--shard", metavar="I/N", help="Do part I of N, counted from 0.")]
Lexicons = Annotated[list[Path] | None, Option(help="Word list, or a folder of them. Default: the starter lists.")]
Fonts = Annotated[list[Path] | None, Option(help="Font file or folder, or `system`. Default: the starter fonts.")]
Backgrounds = Annotated[list[Path] | None, Option(help="Picture or folder. Default: the starter backgrounds.")]
Assignments = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one recipe setting.")]
Seed = Annotated[int | None, Option(help="The same seed gives the same result. Default: 0.")]


def limit_threads(threads: int | None) -> None:
    """Call before NumPy or torch loads: their thread pools are sized on import."""
    if threads:
        for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
            os.environ[name] = str(threads)
        import cv2
        import pi_heif

        cv2.setNumThreads(threads if threads > 1 else 0)
        pi_heif.options.DECODE_THREADS = threads


def overrides(assignments: list[str] | None, named: dict[str, Any]) -> dict[str, Any]:
    """Recipe settings from `--set` and from the options that were given. Paths are made absolute."""
    from stc.core.recipes import parse_overrides

    def plain(value: Any) -> Any:
        if isinstance(value, Path):
            return str(value.resolve() if value.exists() else value)
        return [plain(item) for item in value] if isinstance(value, list) else value

    return parse_overrides(assignments or []) | {key: plain(v) for key, v in named.items() if v not in (None, [])}
