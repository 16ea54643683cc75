"""A look at a recipe before a long run."""

from pathlib import Path

import cv2
import numpy as np

from stc.core.arrays import Pixels
from stc.core.files import require_empty, write_atomically
from stc.core.images import resize
from stc.core.sheets import contact_sheet, png
from stc.synth.nine_step import NineStep
from stc.synth.samples import Crop, Scene
from stc.synth.synthesizer import Synthesizer

_SHEET, _STEPS = "preview.png", "steps.png"


def write_preview(synthesizer: Synthesizer, folder: Path) -> list[Path]:
    """The first samples with their labels and, for `nine-step`, one sample after each step. Replaces a preview."""
    require_empty(folder, but=(_SHEET, _STEPS))
    count = min(len(synthesizer), 6 if synthesizer.makes_scenes else 60)
    pictures = [_captioned(synthesizer[i]) for i in range(count)]
    sheets = {_SHEET: contact_sheet(sorted(pictures, key=lambda pair: len(pair[1]) // 24))}
    if isinstance(engine := synthesizer.engine, NineStep):
        sheets[_STEPS] = contact_sheet(engine.stages(0))
    folder.mkdir(parents=True, exist_ok=True)
    for name, sheet in sheets.items():
        write_atomically(folder / name, png(sheet))
    return [folder / name for name in sheets]


def _captioned(sample: Crop | Scene) -> tuple[str, Pixels]:
    if isinstance(sample, Crop):
        return sample.text, sample.image
    outlines = [word.polygon.round().astype(np.int32) for word in sample.words]
    image = cv2.polylines(sample.image.copy(), outlines, True, (0, 255, 0), 1, cv2.LINE_AA)
    return f"{len(outlines)} words", resize(image, 585, 585 * image.shape[0] // image.shape[1])
