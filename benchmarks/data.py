"""`stc data` and `stc eval`."""

from argparse import Namespace
from pathlib import Path
from random import Random

from inputs import rendered
from measure import STC, both_ways, measure, python, report, sizes


def convert(scratch: Path, _: Namespace) -> None:
    out = scratch / "out"
    for name, recipe, usual, format in (("crops", "nine-step", 10_000, "lmdb"), ("photos", "street", 50, "labelme")):
        for count in sizes(usual):
            source = rendered(scratch, recipe, count)
            command = ["data", "convert", source, "--format", format, "--out", out]
            program = python("stc.convert_set(a[0], a[1], format=a[2])", source, out, format)
            both_ways(f"data convert, {name} to {format}", count, command, program, out)
    augment = "data", "augment", rendered(scratch, "wild", 100), "--workers", 1, "--format", "lmdb"
    report("data augment", 100 * 379, measure([*STC, *augment, "--out", scratch / "augmented"]))


def evaluate(scratch: Path, _: Namespace) -> None:
    for name, recipe, usual in (("crops", "wild", 500), ("photos", "street", 10)):
        for count in sizes(usual):
            truth = rendered(scratch, recipe, count)
            command, program = ["eval", truth, "--device", "cpu"], python("stc.evaluate(a[0], device='cpu')", truth)
            both_ways(f"eval, {name}", count, [*command, "--threads", 1], program)
        report("  two cores", count, measure([*STC, *command, "--threads", 2]))
    for name, write, usual in (("crops", _crop_labels, 100_000), ("photos of 20 words", _photo_labels, 500)):
        for count in sizes(usual):
            truth, found = (write(scratch / f"{kind}-{count}", count) for kind in ("gt", "res"))
            program = python("stc.evaluate(a[0], predictions=a[1])", truth, found)
            both_ways(f"eval --predictions, {name}", count, ["eval", truth, "--predictions", found], program)


def _crop_labels(stem: Path, count: int) -> Path:
    random, path = Random(stem.name), stem.with_suffix(".tsv")
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(f"images/{i:09d}.jpg\t茶行{i + (random.random() < 0.1)}\n" for i in range(count))
    return path


def _photo_labels(folder: Path, count: int) -> Path:
    random, kind = Random(folder.name), folder.name.partition("-")[0]
    folder.mkdir()
    for number in range(count):
        corners = [(x + random.randint(0, 5), y) for x in range(0, 500, 100) for y in range(0, 200, 50)]
        rows = [f"{x},{y},{x + 80},{y},{x + 80},{y + 30},{x},{y + 30},w{random.randint(0, 3)}\n" for x, y in corners]
        (folder / f"{kind}_img_{number}.txt").write_text("".join(rows))
    return folder
