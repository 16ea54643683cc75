"""Build the starter word lists in lexicons/ from Debian packages.

Needs `opencc` from PyPI, and Debian's `tesseract-ocr` to unpack its word list.
"""

import gzip
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from opencc import OpenCC
from packages import unpack

from stc.text.charset import ETHIOPIC_LETTERS, big5

OUT = Path(__file__).parent.parent / "lexicons"


def package(name: str) -> Path:
    folder = unpack("debian", name) / "usr/share"
    (OUT / "licences").mkdir(parents=True, exist_ok=True)
    shutil.copy(folder / "doc" / name / "copyright", OUT / "licences" / name)
    for text in ("Apache-2.0", "GPL-3", "LGPL-3"):  # Debian's notices only point to these
        shutil.copy(Path("/usr/share/common-licenses", text), OUT / "licences")
    return folder


def chinese() -> Counter[str]:
    taiwanese, known = OpenCC("t2tw"), set(big5())
    words: Counter[str] = Counter()
    for line in (package("rime-essay") / "rime-data/essay.txt").read_text(encoding="utf-8").splitlines():
        word, count = line.split("\t")
        word = taiwanese.convert(word)
        if known.issuperset(word) and len(word) <= 8:
            words[word] += int(count) + 1
    return Counter(dict(words.most_common(100_000)))


def amharic() -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        data = next(package("tesseract-ocr-amh").rglob("amh.traineddata"))
        subprocess.run(["combine_tessdata", "-u", data, "amh."], cwd=scratch, check=True, capture_output=True)
        subprocess.run(["dawg2wordlist", "amh.lstm-unicharset", "amh.lstm-word-dawg", "words"], cwd=scratch, check=True)
        listed = Path(scratch, "words").read_text(encoding="utf-8").split()
    words = sorted({word for word in listed if 2 <= len(word) <= 8 and set(ETHIOPIC_LETTERS).issuperset(word)})
    # The list has no counts. A word that many others begin with is a common one.
    stems = Counter(word[:end] for word in words for end in range(2, len(word) + 1))
    return Counter(dict(Counter({word: stems[word] for word in words}).most_common(60_000)))


def english() -> Counter[str]:
    folder = package("scowl") / "dict/scowl"
    words: Counter[str] = Counter()
    for level, count in {10: 300, 20: 60, 35: 8, 40: 4, 50: 1}.items():  # SCOWL's sizes, commonest first
        for path in sorted(folder.glob(f"*.{level}")):
            if re.fullmatch(r"(english|american|british)-(words|upper|proper-names|abbreviations)", path.stem):
                words |= Counter({w: count for w in path.read_text(encoding="utf-8").split() if w.isalpha()})
    return words


if __name__ == "__main__":
    for language, build in {"zh": chinese, "am": amharic, "en": english}.items():
        words = build()
        text = "".join(f"{word}\t{count}\n" for word, count in sorted(words.items()))
        (OUT / f"{language}.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
        print(language, len(words), "words")
