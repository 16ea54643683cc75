"""Texts as CTC takes them."""

from collections.abc import Container, Mapping, Sequence
from itertools import pairwise

import torch

from stc.train.task import Batch


def frames_needed(text: str) -> int:
    """CTC needs a blank between repeated characters."""
    return len(text) + sum(a == b for a, b in pairwise(text))


def can_learn(text: str, known: Container[str], frames: int) -> bool:
    return frames_needed(text) <= frames and all(map(known.__contains__, text))


def encode(texts: Sequence[str], classes: Mapping[str, int]) -> Batch:
    """`labels` (N, L), padded with 0, and their `lengths` (N)."""
    longest = max([1, *map(len, texts)])
    rows = [[classes[character] for character in text] + [0] * (longest - len(text)) for text in texts]
    return {
        "labels": torch.tensor(rows, dtype=torch.long).view(-1, longest),
        "lengths": torch.tensor([len(text) for text in texts], dtype=torch.long),
    }
