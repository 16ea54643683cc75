"""A convolutional CTC network that reads rows and upright columns of any length with one trunk."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from stc.nets.recognizer.shortlist import Shortlist, candidates

_LEAST_INK = 0.06  # frames less likely than this to hold a character skip the classifier, the largest layer


class Conv(nn.Module):
    """Convolution, BatchNorm and ReLU, with a shortcut where the shape allows one."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        self.residual = inputs == outputs and stride == 1
        nn.init.constant_(self.norm.weight, 0.3 if self.residual else 1)

    def forward(self, x: Tensor, columns: int = 0) -> Tensor:
        """The last `columns` images are transposed. A transposed kernel reads them upright, in the same batch."""
        if columns:
            rows, turned = x.split([len(x) - columns, columns])
            kernel = self.conv.weight.transpose(2, 3).contiguous(memory_format=torch.channels_last)
            y = torch.cat([self.conv(rows), F.conv2d(turned, kernel, None, self.conv.stride, 1)])
        else:
            y = self.conv(x)
        y = self.norm(y)
        return (y.add_(x) if self.residual else y).relu_()


class Context(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, width, (1, 3), padding=(0, dilation), dilation=(1, dilation), bias=False)
        self.norm = nn.BatchNorm2d(width)
        nn.init.constant_(self.norm.weight, 0.3)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.norm(self.conv(x)))


class BandHead(nn.Module):
    """Where the line lies across the crop. It reads the trunk, since the later layers learn to ignore just that."""

    def __init__(self, inputs: int, width: int = 32) -> None:
        super().__init__()
        self.collapse = nn.Conv2d(inputs, width, (4, 3), padding=(0, 1), bias=False)
        self.norm = nn.BatchNorm2d(width)
        self.context = nn.Sequential(Context(width, 1), Context(width, 2))
        self.place = nn.Conv2d(width, 2 * 3, 1)
        for weights in self.place.parameters():
            nn.init.zeros_(weights)

    def forward(self, x: Tensor) -> Tensor:
        return self.place(self.context(F.relu(self.norm(self.collapse(x))))).permute(0, 2, 3, 1).reshape(-1, 3).float()


class RecognizerNet(nn.Module):
    """Two frames for every 8 pixels. Each has an embedding for the classifier, a logit for "not blank", and a band."""

    in_float = ("ink", "embed", "place")  # in the int8 copy: rounding these would coarsen every probability

    def __init__(self, classes: int, channels: list[int], depths: list[int], width: int, embedding: int) -> None:
        super().__init__()
        self.trunk = nn.ModuleList()
        for inputs, outputs, depth in zip([1, *channels], channels, depths, strict=False):
            self.trunk.append(Conv(inputs, outputs, 4 if inputs == 1 else 3, 2))
            self.trunk.extend(Conv(outputs, outputs) for _ in range(depth))
        self.collapse = nn.ModuleList(
            nn.Conv2d(channels[-1], width, (4, 3), padding=(0, 1), bias=False) for _ in range(2)
        )
        self.norm = nn.BatchNorm2d(width)
        self.context = nn.Sequential(*(Context(width, dilation) for dilation in (1, 2, 1)))
        self.embed = nn.Sequential(nn.Conv2d(width, 2 * embedding, 1, bias=False), nn.BatchNorm2d(2 * embedding))
        self.ink = nn.Conv2d(width, 2, 1)
        self.classifier = nn.Linear(embedding, classes)
        nn.init.normal_(self.classifier.weight, std=0.02)
        nn.init.zeros_(self.classifier.bias)
        self.band = BandHead(channels[-1])  # last, so that the others keep their places in an optimiser's state
        self.shortlist: Shortlist | None = None  # of the exported copy

    def freeze(self, stages: int) -> None:
        """The trunk's first stages get no gradients. They hold few of the weights, but take much of the time."""
        for layer in self.trunk:
            stages -= not layer.residual
            layer.requires_grad_(stages < 0)

    def forward(self, strips: Tensor, columns: int) -> tuple[Tensor, Tensor, Tensor]:
        """(B, 1, 32, W), the last `columns` transposed -> embeddings (F, E), ink logits (F) and bands (F, 3).

        There are F = B * W/4 frames.
        """
        x = strips
        for layer in self.trunk:
            x = layer(x, columns)
        parts = x.split([len(x) - columns, columns])
        collapsed = torch.cat([collapse(p) for collapse, p in zip(self.collapse, parts, strict=True) if len(p)])
        return *self._frames(F.relu(self.norm(collapsed))), self.band(x)

    def _frames(self, collapsed: Tensor) -> tuple[Tensor, Tensor]:
        x = self.context(collapsed)
        embeddings = self.embed(x).permute(0, 2, 3, 1).reshape(-1, self.classifier.in_features)
        return embeddings, self.ink(x).permute(0, 2, 3, 1).reshape(-1)

    def infer(self, image: Tensor, vertical: Tensor, allowed: Tensor) -> tuple[Tensor, ...]:
        """Read upright rows (B, 1, 32, W), or columns (B, 1, H, 32) if `vertical`. `allowed` (C) is 1 or 0.

        Returns, for the N frames that may hold a character: their numbers (N), the chance that they do (N), their
        likeliest classes (N, 8) with probabilities (N, 8), and their bands (N, 3). There is no branch, so that it
        exports as one graph.
        """
        x = image
        for layer in self.trunk:
            x = layer(x)
        # One of the two collapses gets an empty batch.
        channels = int(x.shape[1])  # a constant in the graph, since an empty batch has no size to infer it from
        length, split = x.shape[2] * x.shape[3] // 4, x.shape[0] * (1 - vertical.long())
        parts = [part.reshape(-1, channels, 4, length) for part in (x[:split], x[split:].transpose(2, 3))]
        band = self.band(torch.cat(parts))  # here, since the export leaves in float all that follows the last kernel
        both = (layer(part) for layer, part in zip(self.collapse, parts, strict=True))
        embeddings, ink = self._frames(torch.cat([F.relu(self.norm(collapsed)) for collapsed in both]))
        ink = ink.float().sigmoid()
        frames = torch.nonzero(ink > _LEAST_INK)[:, 0]
        if self.shortlist:
            likeliest, classes = self.shortlist(embeddings[frames], allowed, self.classifier)
        else:
            likeliest, classes = candidates(self.classifier(embeddings[frames]).float().log_softmax(1), allowed)
        return frames, ink[frames], classes, likeliest.exp(), band[frames]

    @staticmethod
    def unbatch(outputs: list[Tensor], shape: tuple[int, ...]) -> list[list[Tensor]]:
        """What `infer` gave for images of this shape, as it would have for each alone."""
        frames, *rest = outputs
        each = shape[2] * shape[3] // (32 * 4)
        owned = [frames // each == number for number in range(shape[0])]
        return [[frames[own] % each, *(output[own] for output in rest)] for own in owned]
