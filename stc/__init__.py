"""Read Traditional Chinese, Amharic and English from photos, and render scene text to train on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stc.api.conversion import convert_set
    from stc.api.evaluation import evaluate
    from stc.api.lexicon import build_lexicon
    from stc.api.training import train_model
    from stc.core.errors import StcError
    from stc.core.page import Line, Page, Word
    from stc.read.reader import Reader
    from stc.synth.samples import Crop, Scene
    from stc.synth.synthesizer import Synthesizer

__all__ = ["Crop", "Line", "Page", "Reader", "Scene", "StcError", "Synthesizer", "Word"]
__all__ += ["build_lexicon", "convert_set", "evaluate", "train_model"]

_HOMES = {
    "Crop": "synth.samples",
    "Line": "core.page",
    "Page": "core.page",
    "Reader": "read.reader",
    "Scene": "synth.samples",
    "StcError": "core.errors",
    "Synthesizer": "synth.synthesizer",
    "Word": "core.page",
    "build_lexicon": "api.lexicon",
    "convert_set": "api.conversion",
    "evaluate": "api.evaluation",
    "train_model": "api.training",
}


def __getattr__(name: str) -> Any:
    """Each name loads on first use, so that `stc --help` starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'stc' has no attribute {name!r}")
    return getattr(import_module(f"stc.{_HOMES[name]}"), name)
