"""The `fine-tune` recipe: the networks adapt to the user's material, while starter text keeps their other skills."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from stc.core.errors import UsageError
from stc.core.files import write_atomically
from stc.core.models import Part, PartName, find_parts, model_folder
from stc.core.recipes import Chance, validate
from stc.synth.wild import Wild
from stc.text.lexicon import Lexicon
from stc.train.detector import DetectorSettings, DetectorTask
from stc.train.recognizer import RecognizerSettings, RecognizerTask

# The detector takes these from the top of the recipe.
_SHARED = {
    "seed",
    "init",
    "steps",
    "accumulate",
    "replay_mb",
    "precision",
    "keep",
    "validate_every",
    "checkpoint_minutes",
}


class FineTuneSettings(RecognizerSettings):
    own_share: Chance
    detector: DetectorSettings


def fine_tune_settings(table: dict[str, Any]) -> FineTuneSettings:
    if isinstance(detector := table["detector"], dict):
        table = table | {"detector": detector | {key: table[key] for key in _SHARED & table.keys()}}
    settings = validate(FineTuneSettings, table)
    if not (settings.data or settings.synth.lexicon or settings.synth.fonts):
        raise UsageError("There is nothing to adapt to. Give --data, or --lexicon and --fonts.")
    if not settings.init:
        raise UsageError("Fine-tuning starts from a model. Give --init, or leave it out for the built-in one.")
    return settings


def initial_part(init: str, name: PartName) -> Part:
    parts = find_parts(model_folder(init))
    if name not in parts:
        raise UsageError(f"--init {init} holds a spotter. Use --recipe octave-spotter-fine-tune.")
    return parts[name]


class TunedRecognizer(RecognizerTask):
    emphasis = 10
    settings: FineTuneSettings

    @property
    def checks_rendered(self) -> bool:
        return True

    def initial_part(self, name: PartName) -> Part:
        return initial_part(self.settings.init, name)

    def characters(self) -> set[str]:
        """Also those of the user's words that their fonts can draw."""
        return super().characters().union(*(word for lexicon in self._own_words for word in lexicon))

    @cached_property
    def _own_words(self) -> list[Lexicon]:
        return Wild(self.settings.synth).lexicons if self.settings.synth.lexicon else []

    def renderers(self) -> Mapping[str, tuple[Wild, float]]:
        synth, charset = self.settings.synth, self.description.charset
        starter = Wild(synth.model_copy(update={"lexicon": [], "fonts": []}), charset)
        if not (synth.lexicon or synth.fonts):
            return {"rendered": (starter, 1)}
        share = self.settings.own_share
        return {"rendered from your material": (Wild(synth, charset), share), "rendered": (starter, 1 - share)}

    def prior_words(self) -> list[Lexicon]:
        return self._own_words


class TunedDetector(DetectorTask):
    @property
    def checks_rendered(self) -> bool:
        return True

    def initial_part(self, name: PartName) -> Part:
        return initial_part(self.settings.init, name)


def carry_detector(init: str, out: Path) -> None:
    """A detector that was not tuned comes along from `init`, or the built-in one would take its place."""
    source, target = Part(Path(init), "detector"), Part(out, "detector")
    if init != "built-in" and source.weights.is_file() and not target.weights.exists():
        for old, new in ((source.onnx, target.onnx), (source.weights, target.weights)):
            if old.is_file():
                write_atomically(new, old.read_bytes())
