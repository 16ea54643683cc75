"""CTC as both papers use it: one softmax, with the blank as class 0 and character i as class i + 1."""

import torch
from torch import Tensor
from torch.nn import functional as F  # noqa: N812


def ctc_loss(logits: Tensor, labels: Tensor, lengths: Tensor) -> Tensor:
    """The mean for a character, from logits (N, T, 1 + C) and labels (N, L) that fit T frames. 0 if there are none."""
    if not len(logits):
        return logits.sum()
    host = torch.device("cpu") if logits.is_mps else logits.device  # MPS has no CTC
    frames = logits.float().log_softmax(2).transpose(0, 1).to(host)
    loss = F.ctc_loss(frames, labels.to(host) + 1, torch.full((len(logits),), len(frames)), lengths.cpu())
    return loss.to(logits.device)


def best_path(logits: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
    """Each frame's likeliest `allowed` character (N, T), or -1 for the blank, and its probability (N, T)."""
    chances, classes = (logits.float().softmax(2) * F.pad(allowed, (1, 0), value=1)).max(2)
    return classes - 1, chances
