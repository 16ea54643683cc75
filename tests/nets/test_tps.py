import torch
from torch import nn

from stc.nets.tps.model import TpsNet
from stc.nets.tps.rectifier import Rectifier


def size(module):
    return sum(parameter.numel() for parameter in module.parameters())


def test_it_is_baek_et_als_network():
    with torch.device("meta"):
        net = TpsNet(99, fiducials=20, channels=512, hidden=256, height=32, width=100)
    assert size(net) == 48_848_584 + 257 * 100
    assert [size(part) for part in (net.rectifier, net.resnet, net.sequence)] == [1_692_392, 44_263_904, 2_892_288]
    assert sum(isinstance(layer, nn.Conv2d) and layer.kernel_size != (1, 1) for layer in net.resnet.modules()) == 29
    assert net.resnet(torch.empty(2, 1, 32, 100, device="meta")).shape == (2, 512, 1, 26) and net.frames == 26


def test_the_spline_follows_its_points():
    rectifier, across = Rectifier(20, 16, 32, 100), torch.linspace(-1, 1, 10).repeat(2)
    anchors = torch.stack([across, torch.tensor([-1.0] * 10 + [1.0] * 10)], 1)
    still = (rectifier.spline @ anchors).view(32, 100, 2)
    torch.testing.assert_close(still[0, :, 0], torch.linspace(-0.99, 0.99, 100))
    torch.testing.assert_close(still[:, 0, 1], torch.linspace(-31 / 32, 31 / 32, 32))
    anchors[4, 1] += 0.5
    pulled = (rectifier.spline @ anchors).view(32, 100, 2) - still
    assert 0.45 < pulled[0, 44, 1] < 0.55 and pulled[-1, :, 1].abs().max() < 0.02 and pulled[..., 0].abs().max() < 1e-5
