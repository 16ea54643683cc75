"""Run a table or a figure of the Traditional Chinese paper, and print it beside the paper's.

    python experiments/traditional_chinese.py table-3 --train TC-STR --test TC-STR --out runs

Each row is a run of `stc train`, in a folder of --out. Tables share their runs, and a run that was stopped goes on.
"""

import argparse
import math
import statistics
import subprocess
import sys
from pathlib import Path
from random import Random
from typing import NamedTuple

from stc import Reader, StcError
from stc.cli.tables import print_table
from stc.core.models import TPS, Part, read_header
from stc.core.recipes import load_recipe, parse_overrides
from stc.data.sets import open_set
from stc.data.writing import entries, new_folder, write_set
from stc.score.crops import wilson

RECIPES = (TPS, f"{TPS}-narrow", "recognizer-nine-step")
VALIDATION_SHARE = 586 / 3837  # of TC-STR's training set


class Run(NamedTuple):
    name: str
    units: tuple[int, int] | None = None  # of simple and of wild backgrounds; None trains on the real crops
    synth: str = "nine-step"
    augment: bool = False
    real_validation: bool = True
    init: Run | None = None


def rendered(simple: int, wild: int) -> Run:
    return Run(f"simple-{simple}-wild-{wild}", (simple, wild))


def ablated(name: str) -> Run:
    return Run(name, MIXED.units, f"nine-step-{name}")


MIXED = rendered(15, 5)


EXPERIMENTS: dict[str, list[Run]] = {
    "table-1": [
        Run("real"),
        Run("real-augmented", augment=True),
        rendered(1, 0),
        rendered(15, 0),
        MIXED,
        Run("rendered-validation", MIXED.units, real_validation=False),
    ],
    "table-2": [MIXED, Run("tuned", init=MIXED), Run("tuned-augmented", augment=True, init=MIXED)],
    "table-3": [MIXED, *map(ablated, ("black-on-white", "one-font", "no-distortion", "few-words"))],
    "figure-3": [rendered(simple, 0) for simple in (1, 2, 3, 4, 5, 10, 15, 20, 25)],
    "figure-4": [rendered(simple, wild) for wild in (5, 10) for simple in (5, 10, 15, 20, 25)],
    "figure-5": [rendered(*units) for units in ((5, 2), (10, 3), (15, 5), (20, 7), (25, 8))],
}
PAPER = {  # accuracies; its figures give no numbers beyond these
    "real": 4.10,
    "real-augmented": 8.82,
    "simple-1-wild-0": 78.44,
    "simple-15-wild-0": 84.11,
    "simple-15-wild-5": 84.75,
    "rendered-validation": 83.51,
    "tuned": 89.64,
    "tuned-augmented": 89.99,
    "black-on-white": 8.82,
    "one-font": 62.09,
    "no-distortion": 81.14,
    "few-words": 78.66,
}


def split(train: Path, folder: Path) -> Path:
    """Part the training crops as the paper does: 3,251 and 586 of TC-STR's."""
    if not folder.exists():
        crops = list(open_set(train, "train").crops)
        Random(0).shuffle(crops)
        cut = max(1, round(VALIDATION_SHARE * len(crops)))
        with new_folder(folder) as scratch:
            for name, part in {"all": crops, "learn": crops[cut:], "check": crops[:cut]}.items():
                write_set(entries(part), scratch / name, "folder", True, folder / name)
    return folder


def train(run: Run, args: argparse.Namespace) -> Path:
    folder, real = args.out / run.name, split(args.train, args.out / "real-crops")
    recipe = load_recipe(args.recipe, RECIPES, parse_overrides(args.set))
    settings = {key: math.ceil(args.fraction * recipe[key]) for key in ("steps", "validate_every")}
    options: list[object] = ["--init", train(run.init, args)] if run.init else []
    if run.units:
        settings |= {"synth.base": run.synth, "synth.simple_units": run.units[0], "synth.wild_units": run.units[1]}
        options += ["--val", real / "all"] * run.real_validation
        material = {"--lexicon": args.lexicon, "--backgrounds": args.backgrounds}
        material["--fonts"] = [] if run.name == "one-font" else args.fonts
        options += [part for option, paths in material.items() for path in paths for part in (option, path)]
    else:
        settings |= {"augment": int(run.augment), "holdout": 0}
        options += ["--data", real / "learn", "--val", real / "check"]
    changes = [part for change in [*args.set, *(f"{k}={v}" for k, v in settings.items())] for part in ("--set", change)]
    command = ["train", "--recipe", args.recipe, "--out", folder, "--resume", "--device", args.device]
    if not finished(folder, settings["steps"]):
        subprocess.run([sys.executable, "-m", "stc", *map(str, [*command, *options, *changes])], check=False)
    if not finished(folder, settings["steps"]):
        sys.exit(f"{folder} has not reached its last step. The same command goes on with it.")
    return folder


def finished(folder: Path, steps: int) -> bool:
    checkpoint = folder / "checkpoint.safetensors"
    stored = checkpoint.exists() and Part(folder, "recognizer").weights.exists()
    return stored and read_header(checkpoint)["position"]["step"] >= steps


def results(runs: list[Run], args: argparse.Namespace) -> list[list[str]]:
    """A change is against the first row, on the same crops. Its interval leaves out the luck of the seed."""
    crops = [crop for path in args.test for crop in open_set(path, "test").crops]
    if len(crops) < 2:
        sys.exit("--test needs a set of crops.")
    rows, first = [], None
    for run in runs:
        reader = Reader(train(run, args), device=args.device)
        right = [reader(crop.load(grey=True), crop=True).text == crop.text for crop in crops]
        first = first or right
        changes = [100 * (ours - theirs) for ours, theirs in zip(right, first, strict=True)]
        margin = 1.96 * statistics.stdev(changes) / len(changes) ** 0.5
        low, high = wilson(sum(right), len(right))
        paper, base = PAPER.get(run.name), PAPER.get(runs[0].name)
        rows.append(
            [
                run.name,
                f"{100 * statistics.mean(right):.1f} ({100 * low:.1f} to {100 * high:.1f}) of {len(right)}",
                f"{statistics.mean(changes):+.1f} ± {margin:.1f}" if rows else "",
                f"{paper:.2f}" if paper else "",
                f"{paper - base:+.2f}" if rows and paper and base else "",
            ]
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("experiment", choices=EXPERIMENTS)
    parser.add_argument("--train", type=Path, required=True, help="real crops, to train or validate on")
    parser.add_argument("--test", type=Path, required=True, action="append", help="real crops, to score")
    parser.add_argument("--out", type=Path, required=True, help="folder for the runs")
    parser.add_argument("--fraction", type=float, default=1, help="of the recipe's steps")
    parser.add_argument("--recipe", default=TPS, help=f"{', '.join(RECIPES)}, or a file based on one")
    parser.add_argument("--device", default="auto")
    for option in ("--lexicon", "--fonts", "--backgrounds", "--set"):
        parser.add_argument(option, action="append", default=[], help="as for stc train")
    args = parser.parse_args()
    try:
        rows = results(EXPERIMENTS[args.experiment], args)
    except StcError as error:
        sys.exit(str(error))
    print_table(["run", "accuracy (95% interval)", "change", "the paper's", "its change"], rows)


if __name__ == "__main__":
    main()
