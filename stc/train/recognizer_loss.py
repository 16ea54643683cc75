"""The recogniser's loss: CTC, and the class and the band at the frames where the renderer put each character."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from stc.train.task import Batch

_CLASSES = 768  # that a step's softmax runs over, unless its labels need more
_CENTRE_WEIGHT = 0.5
_UNLIKELY = -20.0  # log probability of any class in a blank frame; finite, so that every label has an alignment


def recognizer_loss(embeddings: Tensor, ink: Tensor, classifier: nn.Linear, batch: Batch) -> Tensor:
    """Per character. `embeddings` is (F, E) and `ink` (F); `Strips` describes the batch."""
    known = torch.nonzero(batch["centres"] >= 0)[:, 0]
    last = known.new_full((classifier.out_features,), -1).scatter_reduce(0, batch["centres"][known], known, "amax")
    chosen = _choose_classes(embeddings[last[last >= 0]], classifier, batch["labels"])  # one frame of each class
    place = torch.zeros(classifier.out_features, dtype=torch.long, device=chosen.device)
    place[chosen] = torch.arange(len(chosen), device=chosen.device)
    # Frames known to be blank, about half of them, need no classes.
    unsure = torch.nonzero(~batch["blank"])[:, 0]
    weight, bias = classifier.weight.index_select(0, chosen), classifier.bias.index_select(0, chosen)
    classes, ink = F.linear(embeddings.index_select(0, unsure), weight, bias).float().log_softmax(1), ink.float()
    inked, blank = F.logsigmoid(ink), F.logsigmoid(-ink)

    # One gather serves both losses: for each frame, the classes of its crop's label and then the class centred on it.
    starts, labels = batch["spans"][:, 0].contiguous(), place[batch["labels"]]
    owners = torch.bucketize(torch.arange(len(ink), device=ink.device), starts, right=True) - 1
    wanted = torch.cat([labels[owners], place[batch["centres"].clamp(min=0)][:, None]], 1)
    picked = classes.new_full(wanted.shape, _UNLIKELY).index_copy(0, unsure, classes.gather(1, wanted[unsure]))
    centred = -(picked[known, -1].sum() + 0.5 * (inked[known].sum() + (blank * batch["blank"]).sum()))
    ctc = _ctc(torch.cat([blank[:, None], picked[:, :-1] + inked[:, None]], 1), labels, batch)
    return (ctc + _CENTRE_WEIGHT * centred) / batch["lengths"].sum().clamp(min=1)


def band_loss(band: Tensor, wanted: Tensor) -> Tensor:
    """Per character whose place is known. Both are (F, 3)."""
    known = ~wanted[:, 0].isnan()
    return F.smooth_l1_loss(band[known], wanted[known], reduction="sum", beta=0.02) / known.sum().clamp(min=1)


@torch.no_grad()
def _choose_classes(embeddings: Tensor, classifier: nn.Linear, labels: Tensor) -> Tensor:
    """The labels' classes, the look-alikes that the network now confuses with them, and a random few."""
    present = labels.unique()
    priority = torch.rand(classifier.out_features, device=labels.device)
    if len(embeddings):
        logits = F.linear(embeddings, classifier.weight)
        logits += classifier.bias.index_fill(0, present, -torch.inf).to(logits.dtype)
        priority += 100 * logits.sub_(logits.amax(1, keepdim=True)).amax(0).float().exp().nan_to_num()
    priority[present] = torch.inf
    return priority.topk(min(max(_CLASSES, 2 * len(present)), len(priority))).indices


def _ctc(frames: Tensor, labels: Tensor, batch: Batch) -> Tensor:
    """`frames` (F, 1 + L) has the log probabilities of the blank and of each place in the frame's label."""
    starts, counts = batch["spans"].T
    times = torch.arange(int(counts.max()), device=frames.device)[:, None]
    rows = (starts + times).clamp(max=len(frames) - 1)
    # A repeated character takes the column of its first occurrence, so that CTC sees it as a repeat.
    targets = (labels[:, :, None] == labels[:, None, :]).int().argmax(2) + 1
    # Torch's gradient is right only if the columns sum to one: normalise them, then put the total back.
    totals = frames.logsumexp(1, keepdim=True)
    normalised = (frames - totals).index_select(0, rows.flatten()).view(*rows.shape, -1)
    host = torch.device("cpu") if frames.is_mps else frames.device  # MPS has no CTC
    loss = F.ctc_loss(normalised.to(host), targets.to(host), counts.cpu(), batch["lengths"].cpu(), reduction="sum")
    return loss.to(frames.device) - totals[rows[times < counts]].sum()
