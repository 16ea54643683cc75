"""A recipe as a sequence of samples."""

import operator
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import cv2

from stc.core.errors import UsageError
from stc.core.recipes import load_recipe, plain_overrides, validate
from stc.synth.engine import MAX_COUNT, Engine
from stc.synth.nine_step import NineStep, NineStepSettings
from stc.synth.samples import Crop, Scene
from stc.synth.street import Street, StreetSettings
from stc.synth.wild import Wild, WildSettings
from stc.text.scripts import LANGUAGES, parse_languages

_ABLATIONS = ("black-on-white", "one-font", "no-distortion", "few-words")
RECIPES: dict[str, tuple[Any, Any]] = {
    "nine-step": (NineStep, NineStepSettings),
    "wild": (Wild, WildSettings),
    "bilingual": (Street, StreetSettings),
    "street": (Street, StreetSettings),
    **{f"nine-step-{name}": (NineStep, NineStepSettings) for name in _ABLATIONS},
}


class Synthesizer:
    """Sample `i` depends only on the recipe, the seed and `i`. It serves as a torch `Dataset`, also with workers.

    `recipe` is a name or a TOML file. Its settings can be changed by keyword or, with dotted keys, in `settings`.
    `lang` keeps some languages, and `units` sets `count` to that many images of every word.
    """

    def __init__(
        self,
        recipe: str | Path = "nine-step",
        settings: Mapping[str, Any] | None = None,
        *,
        lang: str | list[str] | None = None,
        units: int | None = None,
        **keywords: Any,
    ) -> None:
        cv2.setNumThreads(0)  # on crops its pool only spins, which doubles the CPU time
        changes = plain_overrides({**(settings or {}), **keywords})
        table = load_recipe(recipe, RECIPES, changes)
        engine, kind = RECIPES[table["base"]]
        if lang and engine is NineStep:
            table["languages"] = parse_languages(lang)
        elif lang:
            shares, kept = validate(kind, table).text.languages, parse_languages(lang)
            table["text"]["languages"] = {name: (shares.get(name) or 0.5) * (name in kept) for name in LANGUAGES}
        self.engine: Engine[Any, Any] = engine(validate(kind, table))
        if units and "count" in changes:
            raise UsageError("Give the size in --count or in --units, not both.")
        if isinstance(self.engine, NineStep) and "count" not in table:
            units = units or self.engine.settings.simple_units + self.engine.settings.wild_units
        if units:
            if not isinstance(self.engine, NineStep):
                raise UsageError("--units is for the nine-step recipes, which draw each word in turn. Use --count.")
            self.engine.settings = validate(kind, table | {"count": units * self.engine.unit})

    @property
    def makes_scenes(self) -> bool:
        return isinstance(self.engine, Street)

    def __len__(self) -> int:
        """The recipe's `count`. Samples past it can still be asked for."""
        return self.engine.settings.count

    def __getitem__(self, index: int) -> Crop | Scene:
        index = operator.index(index)
        if not -len(self) <= index <= MAX_COUNT:
            raise IndexError(index)
        return self.engine[index + len(self) if index < 0 else index]

    def __iter__(self) -> Iterator[Crop | Scene]:
        return map(self.__getitem__, range(len(self)))
