"""SynthText's gt.mat."""

from collections.abc import Iterator

import numpy as np

from stc.core.page import Word
from stc.data.matlab import read_matlab
from stc.data.samples import Fault, LabelledPhoto, Listed, clean_name


def read(source: Listed) -> Iterator[LabelledPhoto | Fault]:
    columns = read_matlab(source.tree.read(source.file), source.labels, "imnames", "wordBB", "txt")
    for number, (name, corners, texts) in enumerate(zip(*(column.ravel() for column in columns), strict=False), 1):
        try:
            # Corners are 2 x 4 x N, without the last axis for one word. A text holds several words, or lines.
            polygons = np.asarray(corners, float).reshape(2, 4, -1).T
            words = [Word(*pair) for pair in zip(" ".join(np.ravel(texts)).split(), polygons, strict=True)]
        except ValueError, TypeError:
            yield Fault(f"{source.labels}:{number}", "this image's boxes and words differ in number")
            continue
        yield LabelledPhoto(clean_name("".join(np.ravel(name))), source, number, words)
