"""The thin-plate-spline transformer, which learns to straighten a crop (Shi et al. 2016)."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812


class Rectifier(nn.Module):
    spline: Tensor

    def __init__(self, fiducials: int, channels: int, height: int, width: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs in pairwise([1, channels // 8, channels // 4, channels // 2, channels]):
            layers += [nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
            layers.append(nn.MaxPool2d(2) if outputs < channels else nn.AdaptiveAvgPool2d(1))
        self.localise = nn.Sequential(*layers, nn.Flatten(), nn.Linear(channels, channels // 2), nn.ReLU())
        self.points = nn.Linear(channels // 2, 2 * fiducials)
        across = torch.linspace(-1, 1, fiducials // 2)
        self.register_buffer("spline", _spline(_rows(across, across * 0 - 1, across * 0 + 1), height, width), False)
        self.reset()

    @torch.no_grad()
    def reset(self) -> None:
        """The points start on a band that rises to the right, as in figure 6(a) of Shi et al."""
        across = torch.linspace(-1, 1, self.points.out_features // 4)
        self.points.weight.zero_()
        self.points.bias.copy_(_rows(across, -(across + 1) / 2, (1 - across) / 2).flatten())

    def forward(self, images: Tensor) -> Tensor:
        """(B, 1, H, W) -> the same."""
        features = self.localise(images)
        with torch.autocast(images.device.type, enabled=False):  # half precision cannot tell pixels apart
            grid = self.spline @ self.points(features.float()).view(len(images), -1, 2)
            return F.grid_sample(images, grid.view(-1, *images.shape[2:], 2), padding_mode="border", align_corners=True)


def _rows(across: Tensor, top: Tensor, bottom: Tensor) -> Tensor:
    return torch.stack([across.repeat(2), torch.cat([top, bottom])], 1)


def _spline(anchors: Tensor, height: int, width: int) -> Tensor:
    """The matrix (H * W, F) that takes F fiducial points to the source of every pixel. `anchors` are where they go."""

    def basis(points: Tensor) -> Tensor:
        distances = torch.cdist(points, anchors.double())
        return torch.cat([torch.xlogy(distances**2, distances), F.pad(points, (1, 0), value=1)], 1)

    known = basis(anchors.double())
    system = torch.cat([known, F.pad(known[:, -3:].T, (0, 3))])
    ys, xs = ((2 * torch.arange(size).double() + 1) / size - 1 for size in (height, width))
    return (basis(torch.cartesian_prod(ys, xs).flip(1)) @ system.inverse())[:, : len(anchors)].float()
