"""Time `stc synth` and `stc lexicon build`, start-up and files included.

    python benchmarks/render.py [--trdg PYTHON]

PYTHON is an interpreter with TRDG 1.8: pip install "pillow<10" "numpy<2" "opencv-python-headless<4.11" tqdm wikipedia,
then pip install --no-deps trdg==1.8.0. Both tools get the same words, fonts and backgrounds.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from random import Random

from measure import STC, measure, report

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
API = "import stc, sys; sum(1 for _ in stc.Synthesizer(sys.argv[1], count=int(sys.argv[2])))"


def synth(scratch: Path, name: str, count: int, *options: object, workers: int = 1) -> float:
    cost = measure([*STC, "synth", "--out", scratch / "out", "--count", count, "--workers", workers, *options])
    shutil.rmtree(scratch / "out")
    return report(name, count, cost)


def beside_trdg(scratch: Path, python: str) -> None:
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
    theirs = report("TRDG", 3000, measure([python, "-c", TRDG, words, fonts, backgrounds, scratch / "trdg", 3000]))
    material = "--lexicon", words, "--fonts", fonts, "--backgrounds", backgrounds
    ours = synth(scratch, "nine-step, the same material", 200_000, *material)
    print(f"nine-step is {ours / theirs:.1f} times as fast as TRDG")


def million_words(scratch: Path) -> None:
    random, characters = Random(0), big5(common=True)
    words = ("".join(random.choices(characters, k=random.randint(2, 5))) for _ in range(1_010_000))
    (scratch / "raw.txt").write_text("\n".join(words), encoding="utf-8")
    built = scratch / "million.txt"
    report("lexicon build", 1_010_000, measure([*STC, "lexicon", "build", scratch / "raw.txt", "--out", built]))
    count = built.read_bytes().count(b"\n")
    synth(scratch, "nine-step, one unit of that lexicon, LMDB", count, "--lexicon", built, "--format", "lmdb")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trdg", metavar="PYTHON")
    parser.add_argument("--million", action="store_true", help="only build a million-word lexicon, and render a unit")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if args.million:
            million_words(scratch)
            return
        if args.trdg:
            beside_trdg(scratch, args.trdg)
        for recipe, count in {"nine-step": 100_000, "wild": 100_000, "bilingual": 600, "street": 400}.items():
            for size in (count // 10, count):
                synth(scratch, recipe, size, "--recipe", recipe)
            synth(scratch, f"{recipe}, two workers", count, "--recipe", recipe, workers=2)
            report(f"{recipe}, Python, in memory", count // 2, measure([STC[0], "-c", API, recipe, count // 2]))


if __name__ == "__main__":
    main()
