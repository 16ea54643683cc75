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
        self.register_buffer("spline", _spline(_anchors(fiducials), height, width), persistent=False)
        self.reset()

    @torch.no_grad()
    def reset(self) -> None:
        """It starts as the identity. Baek et al. start on a slanted band, which hides half of each end character."""
        self.points.weight.zero_()
        self.points.bias.copy_(_anchors(self.points.out_features // 2).flatten())

    def forward(self, images: Tensor) -> Tensor:
        """(B, 1, H, W) -> the same."""
        features = self.localise(images)
        with torch.autocast(images.device.type, enabled=False):  # half precision cannot tell pixels apart
            grid = self.spline @ self.points(features.float()).view(len(images), -1, 2)
            return F.grid_sample(images, grid.view(-1, *images.shape[2:], 2), padding_mode="border", align_corners=True)


def _anchors(count: int) -> Tensor:
    """Points (F, 2) along the top edge, and then along the bottom."""
    return torch.cartesian_prod(torch.tensor([-1.0, 1.0]), torch.linspace(-1, 1, count // 2)).flip(1)


def _spline(anchors: Tensor, height: int, width: int) -> Tensor:
    """The matrix (H * W, F) that takes F fiducial points to the source of every pixel. `anchors` are where they go."""

    def basis(points: Tensor) -> Tensor:
        distances = torch.cdist(points, anchors.double())
        return torch.cat([torch.xlogy(distances**2, distances), F.pad(points, (1, 0), value=1)], 1)

    known = basis(anchors.double())
    system = torch.cat([known, F.pad(known[:, -3:].T, (0, 3))])
    ys, xs = ((2 * torch.arange(size).double() + 1) / size - 1 for size in (height, width))
    return (basis(torch.cartesian_prod(ys, xs).flip(1)) @ system.inverse())[:, : len(anchors)].float()
