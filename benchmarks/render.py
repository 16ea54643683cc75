"""`stc synth` and `stc lexicon build`."""

import shutil
from argparse import Namespace
from pathlib import Path
from random import Random

from measure import STC, both_ways, measure, python, report, sizes

from stc.core.files import starter
from stc.core.fonts import open_faces
from stc.text.charset import big5
from stc.text.lexicon import read_lexicon

TRDG = """
import pathlib, random, sys
from trdg.data_generator import FakeTextDataGenerator
words, fonts, backgrounds, out, count = sys.argv[1:]
words = pathlib.Path(words).read_text(encoding="utf-8").split()
fonts = [str(path) for path in pathlib.Path(fonts).iterdir()]
pathlib.Path(out).mkdir()
for i in range(int(count)):
    FakeTextDataGenerator.generate(
        i, words[i % len(words)], random.choice(fonts), out, random.randint(26, 60), "jpg", 5, True, 1, True, 3, 3, 2,
        False, 2, -1, 1, "#000000,#ffffff", 0, 1.0, 0, (2, 2, 2, 2), False, 0, False, backgrounds,
        random.randint(0, 3), "#000000,#ffffff", "L",
    )
"""
API = "sum(1 for _ in stc.Synthesizer(a[0], count=int(a[1])))"  # in memory


def synth(scratch: Path, args: Namespace) -> None:
    out = scratch / "out"
    for recipe, usual in {"nine-step": 10_000, "wild": 5000, "bilingual": 50, "street": 50}.items():
        for count in sizes(usual):
            command = ["synth", "--recipe", recipe, "--count", count, "--workers", 1, "--out", out]
            both_ways(f"synth, {recipe}", count, command, python(API, recipe, count), out)
        _write(scratch, "  two cores", count, "--recipe", recipe, workers=2)
    if args.trdg:
        _beside_trdg(scratch, args.trdg)


def lexicon(scratch: Path, _: Namespace) -> None:
    random, characters = Random(0), big5(common=True)
    raw, out = scratch / "raw.txt", scratch / "words.txt"
    for count in sizes(100_000):
        words = ("".join(random.choices(characters, k=random.randint(2, 5))) for _ in range(count))
        raw.write_text("\n".join(words), encoding="utf-8")
        command = ["lexicon", "build", raw, "--out", out]
        both_ways("lexicon build", count, command, python("stc.build_lexicon(a[0])", raw), out)
    _write(scratch, "synth, nine-step from that lexicon, LMDB", 100_000, "--lexicon", raw, "--format", "lmdb")


def _write(scratch: Path, name: str, count: int, *options: object, workers: int = 1) -> float:
    cost = measure([*STC, "synth", "--out", scratch / "out", "--count", count, "--workers", workers, *options])
    shutil.rmtree(scratch / "out")
    return report(name, count, cost)


def _beside_trdg(scratch: Path, trdg: str) -> None:
    """TRDG draws a box for a missing character, so the words are those that every Chinese starter font has."""
    common, words, fonts = set(big5(common=True)), scratch / "common.txt", scratch / "fonts"
    usable = [word for word in read_lexicon(starter("lexicons") / "zh.tsv.gz") if common.issuperset(word)]
    words.write_text("\n".join(Random(0).sample(usable, len(usable))), encoding="utf-8")
    fonts.mkdir()
    for face in open_faces(starter("fonts")):
        if "中" in face.characters:
            shutil.copy(face.path, fonts)
    backgrounds = scratch / "backgrounds"
    backgrounds.mkdir()
    for picture in starter("backgrounds").rglob("*.jpg"):
        shutil.copy(picture, backgrounds)
    theirs = report("TRDG", 3000, measure([trdg, "-c", TRDG, words, fonts, backgrounds, scratch / "trdg", 3000]))
    material = "--lexicon", words, "--fonts", fonts, "--backgrounds", backgrounds
    ours = _write(scratch, "nine-step, the same material", 200_000, *material)
    print(f"nine-step is {ours / theirs:.1f} times as fast as TRDG")
