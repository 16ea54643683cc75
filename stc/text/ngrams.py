"""Character n-gram counts over words, as a trie in three flat arrays, and hashes of the words themselves."""

import io
import sys
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from stc.core.arrays import Array
from stc.core.errors import StcError
from stc.text.lexicon import Lexicon
from stc.text.scripts import Language, script_of

ORDERS: dict[Language, int] = {"zh": 3, "am": 5, "en": 5}
MARKS: dict[Language, str] = {"zh": "\1", "am": "\2", "en": "\3"}  # each script's word boundary
_MOST = 750_000  # n-grams kept
_MOST_WORDS = 400_000
_LEVELS = 3  # steps of a stored count to each doubling
_NONE = np.empty(0, np.uint32)


def word_hash(word: str) -> int:
    return zlib.crc32(word.encode())


@dataclass(frozen=True, slots=True)
class Ngrams:
    """Node 0 is the root. The rest follow by length and then by code point, so a node's children lie together."""

    symbols: Array  # the last character of each node, less that of the node before it, which packs better
    levels: Array  # its count, as a logarithm
    children: Array  # how many it has
    words: Array  # sorted `word_hash`es

    def __post_init__(self) -> None:
        forms = [(array.dtype, array.shape) for array in (self.symbols, self.levels, self.children)]
        if (
            forms != [(np.dtype(kind), (self.symbols.size,)) for kind in ("int32", "uint8", "int32")]
            or not self.symbols.size
            or (self.words.dtype, self.words.ndim) != (_NONE.dtype, 1)
        ):
            raise ValueError("its arrays have the wrong form")
        codes = np.cumsum(self.symbols, dtype=np.int32)
        if (
            min(codes.min(), self.children.min()) < 0
            or codes.max() > sys.maxunicode
            or self.children.sum() != len(codes) - 1
        ):
            raise ValueError("it is not a tree of characters")

    @property
    def counts(self) -> Array:
        return np.exp2(np.arange(256, dtype=np.float32) / _LEVELS)[self.levels]

    def to_counts(self) -> dict[str, float]:
        grams = [""]
        parents = np.repeat(np.arange(len(self.children)), self.children).tolist()
        for parent, code in zip(parents, np.cumsum(self.symbols)[1:].tolist(), strict=True):
            grams.append(grams[parent] + chr(code))
        return dict(zip(grams[1:], self.counts[1:].tolist(), strict=True))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, symbols=self.symbols, levels=self.levels, children=self.children, words=self.words)
        return buffer.getvalue()

    @classmethod
    def read(cls, path: Path) -> Ngrams:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                if sum(member.file_size for member in arrays.zip.infolist()) > 100 * _MOST:
                    raise ValueError("it is too large")
                return cls(arrays["symbols"], arrays["levels"], arrays["children"], arrays.get("words", _NONE))
        except (
            OSError,
            ValueError,
            KeyError,
            TypeError,
            EOFError,
            MemoryError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise StcError(f"{path} is damaged ({error}). Delete it to read without a prior.") from None


def count_ngrams(lexicons: Sequence[Lexicon], earlier: Ngrams | None = None, emphasis: float = 1) -> Ngrams:
    """A word counts as the root of its count against its list's rarest, since signs favour names over common words.

    The counts are multiplied by `emphasis`, and added to the `earlier` ones.
    """
    runs: dict[str, float] = defaultdict(float)
    for lexicon in filter(None, lexicons):
        rarest = float(np.percentile(list(lexicon.values()), 10))
        for word, count in lexicon.items():
            for script, run in groupby(word.lower(), script_of):
                if script:
                    runs[MARKS[script] + "".join(run) + MARKS[script]] += emphasis * max(count / rarest, 1) ** 0.5
    counts: dict[str, float] = defaultdict(float, earlier.to_counts() if earlier else {})
    orders = {MARKS[script]: order for script, order in ORDERS.items()}
    for marked, weight in runs.items():
        for length in range(1, orders[marked[0]] + 1):
            for start in range(length == 1, len(marked) - length + 1):  # the opening mark is never predicted
                counts[marked[start : start + length]] += weight
    # A prefix is never rarer than its n-gram and wins ties, so what is kept is still a tree.
    commonest = sorted(counts, key=lambda gram: (len(gram) > 1, -round(counts[gram], 3), len(gram)))[:_MOST]
    grams = ["", *sorted(commonest, key=lambda gram: (len(gram), gram))]
    nodes = {gram: node for node, gram in enumerate(grams)}
    codes = np.array([0] + [ord(gram[-1]) for gram in grams[1:]], np.int32)
    hashes = [word_hash(marked[1:-1]) for marked in sorted(runs, key=runs.__getitem__, reverse=True)[:_MOST_WORDS]]
    return Ngrams(
        np.diff(codes, prepend=np.int32(0)),
        (np.log2([1] + [counts[gram] for gram in grams[1:]]) * _LEVELS).round().astype(np.uint8),
        np.bincount([nodes[gram[:-1]] for gram in grams[1:]], minlength=len(grams)).astype(np.int32),
        np.union1d(np.array(hashes, np.uint32), earlier.words if earlier else _NONE),
    )
