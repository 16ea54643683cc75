"""Scoring models, and other tools' output, on a labelled set."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from stc.core.errors import UsageError, require_choice
from stc.core.output import progress
from stc.data.photo_set import as_crop
from stc.data.samples import LabelledSet
from stc.data.sets import open_set
from stc.score.results import PROTOCOLS, Result, pair_predictions, score_crops, score_photos


def evaluate(
    data: str | Path,
    *,
    model: str | Path | None = None,
    predictions: str | Path | None = None,
    protocol: str = "icdar2015",
    exact: bool = False,
    device: str = "auto",
    threads: int = 1,
) -> dict[str, Any]:
    """The scores of a model, by default the built-in one, or of stored predictions, as in `stc eval --format json`."""
    if model and predictions:
        raise UsageError("Give a model or predictions, not both.")
    if threads < 1:
        raise UsageError("`threads` is at least 1.")
    systems = ([], [Path(predictions)]) if predictions else ([Path(model or "built-in")], [])
    return compare(open_set(Path(data), "test"), *systems, protocol, exact, device, threads)[0].scores


def compare(
    truth: LabelledSet,
    models: Sequence[Path],
    predictions: Sequence[Path],
    protocol: str,
    exact: bool,
    device: str,
    threads: int,
) -> list[Result]:
    """Every system is opened before any model reads, so that a wrong path costs no time."""
    require_choice("protocol", protocol, PROTOCOLS)
    stored = [(path, _stored(truth, path)) for path in predictions]
    read = [(path, _read(truth, path, device, threads)) for path in models]
    return [
        score_crops(str(path), truth.crops, (guess and guess.text for guess in found))
        if truth.crops
        else score_photos(str(path), truth.photos, list(found), protocol, exact)
        for path, found in read + stored
    ]


def _stored(truth: LabelledSet, path: Path) -> Iterable[Any]:
    found = open_set(path, "test")
    if truth.photos and found.crops:
        raise UsageError(f"{path} has readings of crops, with no boxes, but the labels are for photos.")
    samples = [as_crop(photo) for photo in found.photos] if truth.crops and found.photos else found.samples
    return pair_predictions(truth.samples, samples, str(path))


def _read(truth: LabelledSet, model: Path, device: str, threads: int) -> Iterable[Any]:
    from stc.read.labelled import read_samples
    from stc.read.reader import Reader

    reader = Reader(model, device=device, threads=1)
    for sample in truth.samples:
        sample.require_image()
    return progress(read_samples(reader, truth.samples, threads), len(truth.samples))
