"""How often the prior changes the reading of cleanly printed random strings and numbers, for worse and for better."""

import tempfile
from collections import Counter
from pathlib import Path

import stc
from stc.core.models import BUILT_IN
from stc.text.folding import folded_match

COUNT = 2000
CLEAN = {"distortion": 0, "stretch": [1, 1], "texture": 0, "neighbours": 0, "ornaments": 0, "min_contrast": 120}
CLEAN |= {f"paint.{key}": 0 for key in ("outline", "shadow", "glow", "gradient", "worn", "dots")}
CLEAN |= {f"camera.{key}": 0 for key in ("light", "low_resolution", "blur", "noise", "jpeg")}

with tempfile.TemporaryDirectory() as folder:
    for file in BUILT_IN.glob("recognizer.*"):
        Path(folder, file.name).write_bytes(file.read_bytes())
    readers = stc.Reader(folder, threads=1), stc.Reader(threads=1)
    for kind in ("random", "number"):
        kinds = {f"text.kinds.{k}": int(k == kind) for k in ("word", "phrase", "punctuated", "number", "random")}
        crops = stc.Synthesizer("wild", CLEAN | kinds, count=COUNT, seed=11)
        fates = Counter(tuple(folded_match(c.text, read(c.image, crop=True).text) for read in readers) for c in crops)
        right, spoilt, mended = fates[True, True], fates[True, False], fates[False, True]
        print(f"{kind}: of {COUNT}, {right + spoilt} right without the prior; it spoils {spoilt} and mends {mended}")
