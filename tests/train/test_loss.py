import numpy as np
import pytest
import torch
from making import box
from torch.nn import functional as F  # noqa: N812

from stc.core.geometry import rectangle
from stc.read.outlines import find_words
from stc.synth.samples import Crop, Scene
from stc.train.recognizer_loss import recognizer_loss
from stc.train.scenes import targets
from stc.train.strips import lay_flat


@pytest.mark.parametrize("blanks", [[], [0, 1, 13, 25]])
def test_the_cheap_ctc_has_the_full_ones_value_and_gradient(blanks):
    torch.manual_seed(0)
    classifier, embeddings, ink = (
        torch.nn.Linear(6, 30),
        torch.randn(30, 6, requires_grad=True),
        torch.randn(30, requires_grad=True),
    )
    spans, lengths = torch.tensor([[0, 10], [12, 14], [26, 4]]), torch.tensor([4, 2, 0])
    labels = torch.tensor([[5, 5, 7, 5], [0, 9, 0, 0], [0, 0, 0, 0]])
    batch = {
        "spans": spans,
        "labels": labels,
        "lengths": lengths,
        "centres": torch.full((30,), -1),
        "blank": torch.zeros(30, dtype=bool).index_fill(0, torch.tensor(blanks, dtype=int), True),
    }
    ours = recognizer_loss(embeddings, ink, classifier, batch)
    classes = classifier(embeddings).log_softmax(1).masked_fill(batch["blank"][:, None], -30)
    full = torch.cat([F.logsigmoid(-ink)[:, None], classes + F.logsigmoid(ink)[:, None]], 1)
    totals = full.logsumexp(1, keepdim=True)  # under 1 in a blank frame, where torch's gradient needs 1
    full = full - totals
    frames = torch.nn.utils.rnn.pad_sequence([full[start : start + count] for start, count in spans])
    lost = sum(totals[start : start + count].sum() for start, count in spans) + 0.25 * F.logsigmoid(-ink)[blanks].sum()
    theirs = (F.ctc_loss(frames, labels + 1, spans[:, 1], lengths, reduction="sum") - lost) / 6
    torch.testing.assert_close(ours, theirs)
    inputs = embeddings, ink, classifier.weight
    torch.testing.assert_close(torch.autograd.grad(ours, inputs), torch.autograd.grad(theirs, inputs))


def test_a_narrow_crop_is_widened_for_its_label():
    assert lay_flat(Crop(np.zeros((32, 10), np.uint8), "1111111111"))[0].shape[1] // 4 >= 19


def test_perfect_maps_give_the_boxes_back():
    boxes = [(20, 20, 200, 60), (250, 30, 290, 230), (30, 100, 90, 116), (96, 100, 170, 116)]
    words = [box(*edges) for edges in boxes] + [box(20, 200, 100, 240, "###", True)]
    core, weight, thickness = targets(Scene(np.zeros((256, 320, 3), np.uint8), words))
    assert not weight[105:115, 15:45].any()
    found = [
        polygon
        for polygon, _ in find_words(
            core, thickness[::2, ::2] + np.where(thickness[::2, ::2], 0, thickness[1::2, 1::2])
        )
    ]
    assert np.abs(np.array(found) - [rectangle(edges) for edges in boxes]).max() < 2.5
