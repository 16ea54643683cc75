"""The recogniser's loss: CTC, and cross-entropy at the frames where the renderer put each character."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from stc.train.task import Batch

_LEAST_INK = -2.0  # logit of a frame that may hold a character
_ROUND = 64  # such frames are taken in multiples of this, so that shapes recur
_CENTRE_WEIGHT = 0.5


def recognizer_loss(embeddings: Tensor, ink: Tensor, classifier: nn.Linear, batch: Batch) -> Tensor:
    """Per character. `embeddings` is (F, E) and `ink` (F); `Strips` describes the batch."""
    known = torch.nonzero(batch["centres"] >= 0)[:, 0]
    chosen, ink = batch["labels"].unique(), ink.float()
    place = torch.zeros(classifier.out_features, dtype=torch.long, device=chosen.device)
    place[chosen] = torch.arange(len(chosen), device=chosen.device)
    classes = _log_chances(embeddings, ink.detach().index_fill(0, known, torch.inf), classifier, chosen)
    inked, blank = F.logsigmoid(ink), F.logsigmoid(-ink)

    # One gather serves both losses: for each frame, the classes of its crop's label and then the class centred on it.
    starts, labels = batch["spans"][:, 0].contiguous(), place[batch["labels"]]
    owners = torch.bucketize(torch.arange(len(ink), device=ink.device), starts, right=True) - 1
    picked = classes.gather(1, torch.cat([labels[owners], place[batch["centres"].clamp(min=0)][:, None]], 1))
    centred = -(picked[known, -1].sum() + 0.5 * (inked[known].sum() + (blank * batch["blank"]).sum()))
    ctc = _ctc(torch.cat([blank[:, None], picked[:, :-1] + inked[:, None]], 1), labels, batch)
    return (ctc + _CENTRE_WEIGHT * centred) / batch["lengths"].sum().clamp(min=1)


def _log_chances(embeddings: Tensor, ink: Tensor, classifier: nn.Linear, chosen: Tensor) -> Tensor:
    """(F, K), of the chosen classes. Frames that may hold a character take their softmax over every class.

    The rest are blank, and take it over the chosen ones. Were that done for all, rare classes would seldom be pushed
    down, and together they would take most of a common character's probability.
    """
    weight, bias = classifier.weight.index_select(0, chosen), classifier.bias.index_select(0, chosen)
    rough = F.linear(embeddings, weight, bias).float().log_softmax(1)
    inked = ink.topk(min(len(ink), _ROUND * (int((ink > _LEAST_INK).sum()) // _ROUND + 1))).indices
    exact = classifier(embeddings.index_select(0, inked)).log_softmax(1).index_select(1, chosen)
    return rough.index_copy(0, inked, exact.float())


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
