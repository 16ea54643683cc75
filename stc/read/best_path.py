"""Greedy decoding, which both papers' networks use: the likeliest class of each frame, with no prior."""

from stc.core.arrays import Array
from stc.read.reading import Pose, Reading
from stc.text.ctc import Frame, decode


def read_best_path(classes: Array, chances: Array, charset: str, pose: Pose) -> Reading:
    """`classes` has -1 for the blank."""
    path = enumerate(zip(classes.tolist(), chances.tolist(), strict=True))
    decoded = decode(Frame(number, 0, [(charset[c], chance)]) for number, (c, chance) in path if c >= 0)
    places = [(frame + 0.5) / len(classes) for frame in decoded.frames]
    return Reading(decoded.text, places, decoded.confidences, decoded.score, pose)
