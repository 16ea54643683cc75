"""Training from Python."""

import math
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stc.core.files import Paths, listed
from stc.core.recipes import plain_overrides
from stc.train.comparison import Score
from stc.train.run import train


def train_model(
    recipe: str | Path | None,
    out: str | Path,
    settings: Mapping[str, Any] | None = None,
    *,
    data: Paths = (),
    val: Paths = (),
    resume: bool = False,
    max_minutes: float = math.inf,
    device: str = "auto",
    threads: int | None = None,
    workers: int | None = None,
) -> list[tuple[Score, Score]]:
    """As `stc train`, with dotted keys in `settings`. Fine-tuning returns its scores before and after."""
    sets = {key: [str(path.resolve()) for path in listed(paths)] for key, paths in {"data": data, "val": val}.items()}
    changes = plain_overrides(settings or {}) | {key: paths for key, paths in sets.items() if paths}
    deadline = time.monotonic() + 60 * max_minutes
    return train(
        recipe, Path(out), changes, resume=resume, deadline=deadline, device=device, threads=threads, workers=workers
    )
