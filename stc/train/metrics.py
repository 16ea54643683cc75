"""A run's record of its validations, and the plot of it."""

import io
import json
import logging
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from stc.core.errors import StcError
from stc.core.files import read_lines, write_atomically
from stc.core.output import printable
from stc.train.checkpoint import Position
from stc.train.task import Figures

METRICS_FILE, CURVES_FILE = "metrics.jsonl", "curves.svg"
_POINTS = 20  # of the loss curve in each record
_PLOTTED = ("folded_accuracy", "f1", "end_to_end_f1")

log = logging.getLogger(__name__)


class Metrics:
    def __init__(self, folder: Path, network: str, step: int) -> None:
        """Records of this network from after `step` are dropped: a killed run is about to take those steps again."""
        self._folder, self._network = folder, network
        path = folder / METRICS_FILE
        try:
            records = [{"network": network} | json.loads(line) for _, line in read_lines(path)] if path.exists() else []
            self._records = [r for r in records if r["network"] != network or (step and r["step"] <= step)]
        except ValueError, TypeError, KeyError:
            raise StcError(f"{path} is damaged. Delete it to go on without the earlier figures.") from None

    def add(self, position: Position, losses: list[float], scores: dict[str, Figures]) -> None:
        """`losses` are those of the steps since the last record."""
        step, minutes = position.step, round(position.minutes, 2)
        parts = np.array_split(losses, min(len(losses), _POINTS)) if losses else []
        ends = step - len(losses) + np.cumsum([len(part) for part in parts])
        curve = [(int(end), round(float(part.mean()), 4)) for end, part in zip(ends, parts, strict=True)]
        loss = float(np.mean(losses)) if losses else None
        record = {"step": step, "minutes": minutes, "loss": loss, "validation": scores, "loss_curve": curve}
        self._records.append({"network": self._network, **record})
        write_atomically(self._folder / METRICS_FILE, (json.dumps(each).encode() + b"\n" for each in self._records))
        write_atomically(self._folder / CURVES_FILE, _plot(self._records))
        log.info(f"{self._network}: step {step}, {minutes:.1f} min" + (f", loss {loss:.3f}" if losses else ""))
        for name, figures in scores.items():
            log.info("  %s: %s", name, ", ".join(f"{key} {value:.4g}" for key, value in figures.items()))


def _plot(records: list[dict[str, Any]]) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    networks = list(dict.fromkeys(record["network"] for record in records))
    # Names stay text, which the viewer's fonts draw. Matplotlib would warn of the glyphs that its own lack.
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings(action="ignore"):
        figure = Figure((12, 4.5 * len(networks)), layout="constrained")
        for network, (left, right) in zip(networks, figure.subplots(len(networks), 2, squeeze=False), strict=True):
            losses, curves = [], defaultdict(list)
            for record in (record for record in records if record["network"] == network):
                losses += record.get("loss_curve", [(record["step"], record["loss"])])
                for name, figures in record["validation"].items():
                    for key in filter(figures.__contains__, _PLOTTED):
                        curves[f"{key}: {printable(name)[-50:]}"].append((record["step"], figures[key]))
            left.plot(*zip(*losses, strict=True), marker=".")
            left.set(title=f"{network}: training loss", xlabel="step", yscale="log" if losses else "linear")
            for label, points in curves.items():
                right.plot(*zip(*points, strict=True), marker=".", label=label.replace("$", r"\$"))
            right.set(title=f"{network}: validation", xlabel="step", ylim=(0, 1.02))
            right.legend(fontsize="small")
        figure.savefig(drawn := io.BytesIO(), format="svg", metadata={"Date": None})
    return drawn.getvalue()
