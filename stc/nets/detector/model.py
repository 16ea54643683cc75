"""A MobileNetV4 trunk and a feature pyramid that mark the shrunk core of each word, and say how thick the word is."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

IMAGENET_WEIGHTS = "mobilenetv4_conv_small.e2400_r224_in1k"
_CHANNELS = (32, 64, 96, 128)  # of the trunk at strides 4 to 32


def _conv(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class _Depthwise(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        """On a CPU, a depthwise kernel's gradient takes several times longer in bfloat16 than in float32."""
        if x.dtype == torch.float32 or not x.is_cpu:
            return super().forward(x)
        with torch.autocast("cpu", enabled=False):
            return super().forward(x.float()).to(x.dtype)


def _trunk(pretrained: bool) -> nn.ModuleList:
    whole = timm.create_model(IMAGENET_WEIGHTS, pretrained=pretrained, features_only=True)
    for layer in whole.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.__class__ = _Depthwise
    first, *rest = whole.get_submodule("blocks").children()
    return nn.ModuleList(
        [nn.Sequential(whole.get_submodule("conv_stem"), whole.get_submodule("bn1"), nn.ReLU(), first), *rest[:3]]
    )


class DetectorNet(nn.Module):
    # In the int8 copy: the output layers, and the stage whose depthwise channels differ most in range.
    in_float = ("core", "thickness", "trunk.2")

    def __init__(self, widths: list[int]) -> None:
        """`widths` are the pyramid's channels at strides 4 to 32."""
        super().__init__()
        self.trunk = _trunk(pretrained=False)
        self.lateral = nn.ModuleList(_conv(c, width, 1) for c, width in zip(_CHANNELS, widths, strict=True))
        self.merge = nn.ModuleList(
            nn.Sequential(_conv(width, width, 3), *([_conv(width, finer, 1)] if finer else []))
            for width, finer in zip(widths, [0, *widths], strict=False)
        )
        self.core = nn.Conv2d(widths[0], 4, 3, padding=1)
        self.thickness = nn.Conv2d(widths[0], 1, 1)
        for layer, bias in ((self.core, -3), (self.thickness, 3)):
            assert layer.bias is not None
            nn.init.constant_(layer.bias, bias)

    def load_imagenet(self) -> None:
        self.trunk.load_state_dict(_trunk(pretrained=True).state_dict())

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """RGB bytes (B, H, W, 3), sides divisible by 32 -> core logits (B, H/2, W/2), log thickness (B, H/4, W/4)."""
        x = ((image.float() - 114) / 58).permute(0, 3, 1, 2)
        features = []
        for stage in self.trunk:
            x = stage(x)
            features.append(x)
        x = self.merge[-1](self.lateral[-1](features[-1]))
        for level in (2, 1, 0):
            x = self.merge[level](self.lateral[level](features[level]) + F.interpolate(x, scale_factor=2.0))
        return F.pixel_shuffle(self.core(x), 2)[:, 0], self.thickness(x)[:, 0]

    def infer(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """As `forward`, with the cores as probabilities."""
        core, thickness = self(image)
        return torch.sigmoid(core), thickness

    @staticmethod
    def unbatch(outputs: list[Tensor], shape: tuple[int, ...]) -> list[list[Tensor]]:
        """What `infer` gave for images of this shape, as it would have for each alone."""
        return [[output[number : number + 1].float() for output in outputs] for number in range(shape[0])]
