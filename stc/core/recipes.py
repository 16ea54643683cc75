"""Recipes: TOML settings laid over a built-in recipe, with every key checked."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from stc.core.errors import UsageError
from stc.core.files import write_atomically

RECIPE_FILE = "recipe.toml"
_BUILT_IN = Path(__file__).parent.parent / "recipes"

Table = dict[str, Any]


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("a range is [lowest, highest]")
    return pair


def _some_weight(weights: dict[str, float]) -> dict[str, float]:
    if not any(weights.values()):
        raise ValueError("at least one weight must be above 0")
    return weights


Chance = Annotated[float, Field(ge=0, le=1)]
Amount = Annotated[float, Field(ge=0)]
Ordered = AfterValidator(_ordered)
SomeWeight = AfterValidator(_some_weight)


class Settings(BaseModel):
    """A table of a recipe. The values, and what they mean, are in the built-in TOML files."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def load_recipe(recipe: str | Path, bases: Collection[str], overrides: Mapping[str, Any] | None = None) -> Table:
    """The full table of a built-in recipe, or of a file whose `base` names one. Overrides have dotted keys."""
    choices = ", ".join(bases)
    if recipe in bases:
        table: Table = {"base": recipe}
    else:
        try:
            table = tomllib.loads(Path(recipe).read_text(encoding="utf-8-sig"))
        except OSError:
            raise UsageError(f"{recipe} is neither a recipe file nor one of: {choices}") from None
        except UnicodeError:
            raise UsageError(f"{recipe}: not UTF-8 text. Save it again with the UTF-8 encoding.") from None
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{recipe}: {error}") from None
    if str(table.get("base")) not in bases:
        raise UsageError(f'{recipe}: say which recipe it changes, with base = "NAME" and one of: {choices}')
    under = _built_in(table["base"])
    for key, value in (overrides or {}).items():
        if key.partition(".")[0] == "base":
            raise UsageError("`base` cannot be set. Choose the recipe with --recipe.")
        for part in reversed(key.split(".")):
            value = {part: value}
        table = _merge(table, value)
    return _merge(_rebased(under, table), table)


def _rebased(under: Table, over: Table) -> Table:
    """With each inner table laid over by the recipe that `over` names as its base, where that is another."""
    for key, inner in over.items():
        own = under.get(key)
        if isinstance(inner, dict) and isinstance(own, dict) and inner.get("base", own.get("base")) != own.get("base"):
            if str(inner["base"]) not in (path.stem for path in _BUILT_IN.iterdir()):
                raise UsageError(f"{key}.base: there is no recipe called {inner['base']!r}")
            under = under | {key: _merge(own, _built_in(inner["base"]))}
    return under


def _built_in(name: str) -> Table:
    table = tomllib.loads((_BUILT_IN / f"{name}.toml").read_text(encoding="utf-8"))
    table = (_merge(_built_in(table["base"]), table) if "base" in table else table) | {"base": name}
    # A training recipe holds a rendering recipe, which names a base of its own.
    return {k: _merge(_built_in(v["base"]), v) if isinstance(v, dict) and "base" in v else v for k, v in table.items()}


def _merge(under: Table, over: Table) -> Table:
    merged = dict(under)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(under.get(key), dict)
        merged[key] = _merge(under[key], value) if both_tables else value
    return merged


def parse_overrides(assignments: Sequence[str]) -> Table:
    """`KEY=VALUE` options. A value is TOML, or else a plain string."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, not {assignment!r}")
        try:
            overrides[key.strip()] = tomllib.loads(f"value = {value}")["value"]
        except ValueError, RecursionError:
            overrides[key.strip()] = value
    return overrides


def plain_overrides(settings: Mapping[str, Any]) -> Table:
    """Settings from Python, where a path may be a `Path`, and a list of paths just one."""

    def plain(key: str, value: Any) -> Any:
        if key.rpartition(".")[2] in ("lexicon", "fonts", "backgrounds", "data", "val"):
            return [str(path) for path in (value if isinstance(value, list | tuple) else [value])]
        return str(value) if isinstance(value, Path) else value

    return {key: plain(key, value) for key, value in settings.items()}


def validate[T: "Settings"](kind: type[T], table: Table) -> T:
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, e['loc']))}: {'no such key' if e['type'] == 'extra_forbidden' else e['msg']}"
            for e in error.errors()
        ]
        raise UsageError(f"Recipe {table.get('base')}: {'; '.join(faults)}") from None


def save_recipe(recipe: Settings, folder: Path) -> None:
    write_atomically(folder / RECIPE_FILE, tomli_w.dumps(recipe.model_dump(mode="json")).encode())
