"""Time `stc eval` and `stc data` on sets that this script makes: 500 photos, and a million crops."""

import tempfile
from pathlib import Path
from random import Random

from measure import STC, measure, report

from stc.data import lmdb_set

OPEN = "import sys, pathlib; from stc.data.sets import open_set; s = open_set(pathlib.Path(sys.argv[1])); s.crops[-1]"
MILLION = 1_000_000

with tempfile.TemporaryDirectory() as name:
    scratch, random = Path(name), Random(0)
    for folder, shift in (("gt", 0), ("res", 3)):
        (scratch / folder).mkdir()
        for number in range(500):
            corners = [(x + shift, y) for x in range(0, 500, 100) for y in range(0, 200, 50)]
            rows = [
                f"{x},{y},{x + 80},{y},{x + 80},{y + 30},{x},{y + 30},w{random.randint(0, 3)}\n" for x, y in corners
            ]
            (scratch / folder / f"{folder}_img_{number}.txt").write_text("".join(rows))
    report("eval, photos of 20 words", 500, measure([*STC, "eval", scratch / "gt", "--predictions", scratch / "res"]))

    labels = scratch / "labels.tsv"
    with open(labels, "w", encoding="utf-8") as file:
        file.writelines(f"images/{i:09d}.jpg\t茶行{i % 977}\n" for i in range(MILLION))
    for _ in range(100):
        lmdb_set.append(scratch / "lmdb", [{"image": b"-", "label": "茶行".encode()}] * (MILLION // 100))
    report("open a labels.tsv", MILLION, measure([STC[0], "-c", OPEN, labels]))
    report("open an LMDB", MILLION, measure([STC[0], "-c", OPEN, scratch / "lmdb"]))
    report("eval, crops", MILLION, measure([*STC, "eval", labels, "--predictions", labels]))
