"""ResNet-50 with octave convolutions (section 3.2).

A feature map is a list: its high-frequency channels and then, unless alpha is 0, its low-frequency ones at half the
resolution. A layer keeps one tensor for both and splits it by channel, so its weights are a plain ResNet's.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

IMAGENET_WEIGHTS = "resnet50.a1_in1k"
MULTIPLE = 64  # that an image's sides must be of, for the last stage's low frequencies

type Octaves = list[Tensor]


def _sizes(maps: Octaves) -> list[int]:
    return [part.shape[1] for part in maps]


def _convolve(part: Tensor, kernel: Tensor, stride: int) -> Tensor:
    if kernel.shape[2] == 1:  # oneDNN's backward pass crashes on a strided 1 x 1 kernel with few channels
        return F.conv2d(part[..., ::stride, ::stride] if stride > 1 else part, kernel)
    return F.conv2d(part, kernel, None, stride, 1)


class OctaveConv(nn.Conv2d):
    """Equations 3 and 4. The kernel is 1 or 3. With a stride of 2, it gives every second place of what they give."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int, alpha: float) -> None:
        super().__init__(inputs, outputs, kernel, stride, kernel // 2, bias=False)
        self.low = round(alpha * outputs)

    def forward(self, maps: Octaves) -> Octaves:  # type: ignore[override]
        stride = self.stride[0]
        rows = self.weight.split([self.out_channels - self.low, self.low])
        to_high, to_low = (row.split(_sizes(maps), 1) for row in rows)
        high = _convolve(maps[0], to_high[0], stride)
        if maps[1:]:
            spread = _convolve(maps[1], to_high[1], 1)
            high = high + (spread if stride == 2 else F.interpolate(spread, scale_factor=2.0))
        if not self.low:
            return [high]
        # The value at 2p + 0.5 + i is the mean of the four around it. A 1 x 1 kernel needs only those of i = 0.
        if self.kernel_size[0] > 1:
            low = F.conv2d(F.avg_pool2d(maps[0], 2, 1, 1), to_low[0], None, 2 * stride)
        else:
            low = F.conv2d(F.avg_pool2d(maps[0], 2, 2 * stride), to_low[0])
        return [high, low + _convolve(maps[1], to_low[1], stride) if maps[1:] else low]


class OctaveNorm(nn.BatchNorm2d):
    def forward(self, maps: Octaves) -> Octaves:  # type: ignore[override]
        assert self.running_mean is not None and self.running_var is not None
        pieces = (t.split(_sizes(maps)) for t in (self.running_mean, self.running_var, self.weight, self.bias))
        return [
            F.batch_norm(part, mean, variance, weight, bias, self.training and part[:, 0].numel() > 1)
            for part, mean, variance, weight, bias in zip(maps, *pieces, strict=True)
        ]


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int, alpha: float) -> None:
        super().__init__()
        self.conv1, self.bn1 = OctaveConv(inputs, width, 1, 1, alpha), OctaveNorm(width)
        self.conv2, self.bn2 = OctaveConv(width, width, 3, stride, alpha), OctaveNorm(width)
        self.conv3, self.bn3 = OctaveConv(width, 4 * width, 1, 1, alpha), OctaveNorm(4 * width)
        self.downsample = nn.Sequential()
        if inputs != 4 * width:
            self.downsample.extend([OctaveConv(inputs, 4 * width, 1, stride, alpha), OctaveNorm(4 * width)])
        nn.init.constant_(self.bn3.weight, 0.2)  # so that a new network starts near its shortcuts

    def forward(self, maps: Octaves) -> Octaves:
        inner = [part.relu_() for part in self.bn1(self.conv1(maps))]
        inner = [part.relu_() for part in self.bn2(self.conv2(inner))]
        return [(a + b).relu_() for a, b in zip(self.bn3(self.conv3(inner)), self.downsample(maps), strict=True)]


class OctaveResNet(nn.Module):
    def __init__(self, width: int, depths: list[int], alpha: float) -> None:
        """ResNet-50 has width 64 and depths 3, 4, 6 and 3."""
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, width, 7, 2, 3, bias=False), nn.BatchNorm2d(width)
        self.channels = [4 * width << stage for stage in range(4)]
        for stage, (inputs, depth) in enumerate(zip([width, *self.channels], depths, strict=False)):
            first = _Bottleneck(inputs, width << stage, 2 if stage else 1, alpha)
            rest = (_Bottleneck(self.channels[stage], width << stage, 1, alpha) for _ in range(depth - 1))
            self.add_module(f"layer{stage + 1}", nn.Sequential(first, *rest))

    def load_imagenet(self) -> None:
        import timm

        self.load_state_dict(timm.create_model(IMAGENET_WEIGHTS, pretrained=True, num_classes=0).state_dict())

    def forward(self, images: Tensor) -> list[Tensor]:
        """(B, 3, H, W) -> each stage's map, at strides 4 to 32, with its low frequencies enlarged to join the high."""
        maps, stages = [F.max_pool2d(self.bn1(self.conv1(images)).relu_(), 3, 2, 1)], []
        for stage in range(4):
            maps = self.get_submodule(f"layer{stage + 1}")(maps)
            stages.append(torch.cat([maps[0], F.interpolate(maps[1], scale_factor=2.0)], 1) if maps[1:] else maps[0])
        return stages
