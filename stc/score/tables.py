"""Results as rows, for a terminal, a spreadsheet or a report."""

from collections.abc import Sequence
from typing import Any

from stc.score.results import Result

CROP_MEASURES = {"accuracy": "exact", "folded_accuracy": "folded", "cer": "CER", "one_minus_ned": "1 − NED"}
PHOTO_MEASURES = {"detection": "detection", "end_to_end": "end to end", "tokens": "tokens"}

Table = tuple[list[str], list[list[Any]]]


def _groups(result: Result) -> dict[str, dict[str, Any]]:
    scripts = result.scores["scripts"]
    return {"all": result.scores} | (scripts if len(scripts) > 1 else {})


def crop_cells(scores: dict[str, Any]) -> list[Any]:
    spans = (("{:.1f} ({:.1f}–{:.1f})", scores[key], *scores["intervals"][key]) for key in CROP_MEASURES)
    return [scores["count"], *(form.format(*(100 * value for value in values)) for form, *values in spans)]


def readable(results: Sequence[Result]) -> Table:
    """Percentages, for crops with their 95% intervals."""
    if "detection" not in results[0].scores:
        rows = [[r.name, group, *crop_cells(scores)] for r in results for group, scores in _groups(r).items()]
        return ["system", "script", "count", *(f"{name} %" for name in CROP_MEASURES.values())], rows
    rows = [
        [result.name, name, *(f"{100 * value:.2f}" for value in values[:3]), *(f"{value:.12g}" for value in values[3:])]
        for key, name in PHOTO_MEASURES.items()
        for result in results
        if (values := list(result.scores[key].values()))
    ]
    return ["system", "measure", "precision %", "recall %", "F %", "matches", "predictions", "truth"], rows


def numeric(results: Sequence[Result]) -> Table:
    """Fractions in full, one row for each system."""
    rows = [{"system": result.name, **_flatten(result.scores)} for result in results]
    return list(rows[0]), [list(row.values()) for row in rows]


def _flatten(scores: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in scores.items():
        if key == "intervals":
            flat |= {f"{name}_{end}": span[i] for name, span in value.items() for i, end in enumerate(("low", "high"))}
        elif isinstance(value, dict):
            flat |= {f"{key}_{name}": inner for name, inner in _flatten(value).items()}
        else:
            flat[key] = value
    return flat
