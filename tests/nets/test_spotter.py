import math
from itertools import product

import pytest
import torch
import torchvision

from stc.nets.spotter.boxes import soft_nms
from stc.nets.spotter.octave import OctaveConv, OctaveResNet
from stc.nets.spotter.words import WindowAttention


def at(maps, row, column):
    """The channels at a place. Outside, they are 0; between places, the mean of the four around."""
    if row % 1:
        return sum(at(maps, row + y, column + x) for y, x in product((-0.5, 0.5), repeat=2)) / 4
    inside = 0 <= row < maps.shape[2] and 0 <= column < maps.shape[3]
    return maps[0, :, int(row), int(column)] if inside else torch.zeros(maps.shape[1])


@pytest.mark.parametrize("kernel", [1, 3])
@torch.no_grad()
def test_the_octave_convolution_follows_equations_3_and_4(kernel):
    torch.manual_seed(0)
    layer, high, low = OctaveConv(8, 12, kernel, 1, 0.25), torch.randn(1, 6, 8, 12), torch.randn(1, 2, 4, 6)
    outputs, reach = layer([high, low]), kernel // 2
    assert [output.shape[1:] for output in outputs] == [(9, 8, 12), (3, 4, 6)]

    def total(weight, maps, row, column):
        offsets = product(range(-reach, reach + 1), repeat=2)
        return sum(weight[:, :, i + reach, j + reach] @ at(maps, row + i, column + j) for i, j in offsets)

    w = layer.weight
    for p, q in product(range(8), range(12)):
        expected = total(w[:9, :6], high, p, q) + total(w[:9, 6:], low, p // 2, q // 2)
        torch.testing.assert_close(outputs[0][0, :, p, q], expected)
    for p, q in product(range(4), range(6)):
        expected = total(w[9:, 6:], low, p, q) + total(w[9:, :6], high, 2 * p + 0.5, 2 * q + 0.5)
        torch.testing.assert_close(outputs[1][0, :, p, q], expected)

    strided = OctaveConv(8, 12, kernel, 2, 0.25)
    strided.load_state_dict(layer.state_dict())
    torch.testing.assert_close(strided([high, low]), [output[..., ::2, ::2] for output in outputs])


@torch.no_grad()
def test_it_takes_resnet_50s_weights_and_with_alpha_0_equals_it():
    torch.manual_seed(0)
    plain, images = torchvision.models.resnet50(), torch.randn(2, 3, 64, 128)
    plain.avgpool = plain.fc = torch.nn.Identity()
    plain(images)  # so that the running figures are not the trivial ones
    results = {}
    for alpha in (0, 0.25):
        net = OctaveResNet(64, [3, 4, 6, 3], alpha)
        net.load_state_dict(plain.state_dict())
        results[alpha] = net.eval()(images)[-1].flatten(1)
    torch.testing.assert_close(results[0], plain.eval()(images), rtol=1e-4, atol=1e-4)
    assert results[0.25].shape == results[0].shape and not torch.allclose(*results.values(), atol=0.1)


def test_attention_gives_no_weight_outside_its_window():
    torch.manual_seed(0)
    attention, states = WindowAttention(6, 4, window=2), torch.randn(1, 9, 6, requires_grad=True)
    near = (torch.arange(9)[:, None] - torch.arange(9)).abs() <= 2
    weights = attention.weights(attention.embed(states))[0]
    assert torch.equal(weights > 0, near) and torch.allclose(weights.sum(1), torch.ones(9))
    attention(states)[0, 3].sum().backward()
    assert torch.equal(states.grad[0].any(1), near[3])


def test_soft_nms_on_a_worked_example():
    """The second box has IoU 1/3 with the first, and the third 9/11. The fourth touches none."""
    boxes = torch.tensor([[0, 0, 10, 10], [5, 0, 15, 10], [-1, 0, 9, 10], [30, 0, 40, 10]], dtype=torch.float)
    scores = torch.tensor([0.9, 0.7, 0.8, 0.6])
    kept, final = soft_nms(boxes, scores, sigma=0.5, least=0.1)
    second = 0.7 * math.exp(-2 / 9)
    third = 0.8 * math.exp(-2 * 81 / 121) * math.exp(-2 / 16)  # it has IoU 1/4 with the second
    assert kept.tolist() == [0, 3, 1, 2] and final.tolist() == pytest.approx([0.9, 0.6, second, third])
    assert soft_nms(boxes, scores, 0.5, 0.5)[0].tolist() == [0, 3, 1]
    assert soft_nms(boxes[:0], scores[:0], 0.5, 0.5)[0].tolist() == []
