"""How often words read at each confidence are right, on crop sets.

python benchmarks/confidence.py SET...
"""

import sys
from pathlib import Path

import numpy as np

import stc
from stc.data.sets import open_set
from stc.text.folding import folded_match

reader = stc.Reader(threads=1)
crops = (crop for path in sys.argv[1:] for crop in open_set(Path(path), "test").crops)
pages = ((crop.text, reader(crop.load(), crop=True)) for crop in crops)
confidence, right = np.array([(p.lines[0].confidence, folded_match(text, p.text)) for text, p in pages if p.lines]).T
bands, error = np.digitize(confidence, [0.2, 0.4, 0.6, 0.8, 0.95]), 0.0
print("mean confidence   right   count")
for band in np.unique(bands):
    within = bands == band
    print(f"{confidence[within].mean():15.2f} {right[within].mean():7.2f} {within.sum():7}")
    error += within.mean() * abs(confidence[within].mean() - right[within].mean())
print(f"expected calibration error {error:.3f} over {len(right)} readings")
