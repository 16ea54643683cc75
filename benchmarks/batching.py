"""The recogniser's int8 network on one thread, by batch size."""

import time

import numpy as np

import stc
from stc.core.models import BUILT_IN, Part
from stc.read.inputs import scale_crop, standardise
from stc.read.recognizer import network_inputs
from stc.read.runtime import open_runtime

part = Part(BUILT_IN, "recognizer")
runtime, allowed = open_runtime(part, "cpu", 1), np.ones(len(part.describe().charset), np.float32)
crops = (scale_crop(crop.image, limit=96) for crop in stc.Synthesizer("wild", colour=False, vertical=0, count=4000))
images = np.stack([standardise(crop) for crop in crops if crop.shape[1] == 96])[:1024, None]
for size in (1, 8, 32):
    began = time.process_time()
    for start in range(0, len(images), size):
        runtime(network_inputs(images[0, 0], False, allowed) | {"image": images[start : start + size]})
    print(f"batch {size:2}: {len(images) / (time.process_time() - began):.0f} crops/s over {len(images)} crops")
