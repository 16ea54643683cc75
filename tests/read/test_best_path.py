import torch

from stc.nets.ctc import best_path
from stc.read.best_path import read_best_path
from stc.read.reading import Pose


def test_repeats_merge_unless_a_blank_parts_them():
    logits = 5 * torch.eye(3)[[0, 1, 1, 2, 0, 2, 2, 0]][None]
    for allowed, text in (([1.0, 1.0], "TOO"), ([0.0, 1.0], "OO")):
        classes, chances = (each[0].numpy() for each in best_path(logits, torch.tensor(allowed)))
        assert read_best_path(classes, chances, "TO", Pose(False)).text == text
