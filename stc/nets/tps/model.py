"""TPS-ResNet-BiLSTM-CTC (Baek et al. 2019), as section IV.A of the Traditional Chinese paper sets it."""

from torch import Tensor, nn

from stc.nets.ctc import best_path
from stc.nets.tps.rectifier import Rectifier


def _conv(
    inputs: int, outputs: int, kernel: int = 3, stride: tuple[int, int] = (1, 1), padding: tuple[int, int] = (1, 1)
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.body = nn.Sequential(*_conv(inputs, outputs), *_conv(outputs, outputs)[:2])
        self.shortcut = nn.Identity() if inputs == outputs else _conv(inputs, outputs, 1, padding=(0, 0))[:2]

    def forward(self, x: Tensor) -> Tensor:
        return (self.body(x) + self.shortcut(x)).relu()


def _blocks(inputs: int, outputs: int, count: int) -> list[_Block]:
    return [_Block(outputs if number else inputs, outputs) for number in range(count)]


def _resnet(channels: int) -> nn.Sequential:
    a, b, c, d, e = (channels // part for part in (16, 8, 4, 2, 1))
    return nn.Sequential(
        *(_conv(1, a), _conv(a, b)),
        *(nn.MaxPool2d(2), *_blocks(b, c, 1), _conv(c, c)),
        *(nn.MaxPool2d(2), *_blocks(c, d, 2), _conv(d, d)),
        *(nn.MaxPool2d(2, (2, 1), (0, 1)), *_blocks(d, e, 5), _conv(e, e)),
        *(*_blocks(e, e, 3), _conv(e, e, 2, (2, 1), (0, 1)), _conv(e, e, 2, padding=(0, 0))),
    )


class _BiLstm(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, batch_first=True, bidirectional=True)
        self.join = nn.Linear(2 * hidden, hidden)

    def forward(self, x: Tensor) -> Tensor:
        return self.join(self.lstm(x)[0])


class TpsNet(nn.Module):
    def __init__(self, characters: int, fiducials: int, channels: int, hidden: int, height: int, width: int) -> None:
        super().__init__()
        self.frames = width // 4 + 1
        self.rectifier = Rectifier(fiducials, channels, height, width)
        self.resnet = _resnet(channels)
        self.sequence = nn.Sequential(_BiLstm(channels, hidden), _BiLstm(hidden, hidden))
        self.classifier = nn.Linear(hidden, 1 + characters)
        for name, parameter in self.named_parameters():
            if parameter.ndim > 1:
                nn.init.kaiming_normal_(parameter)
            elif "bias" in name:
                nn.init.zeros_(parameter)
        self.rectifier.reset()

    def forward(self, images: Tensor) -> Tensor:
        """Grey bytes (B, H, W) -> logits (B, frames, 1 + characters)."""
        features = self.resnet(self.rectifier(images[:, None].float() / 127.5 - 1))
        return self.classifier(self.sequence(features.mean(2).transpose(1, 2)))

    def infer(self, image: Tensor, allowed: Tensor) -> tuple[Tensor, Tensor]:
        return best_path(self(image), allowed)

    @staticmethod
    def unbatch(outputs: list[Tensor], shape: tuple[int, ...]) -> list[list[Tensor]]:
        """What `infer` gave for each image."""
        return [[output[number] for output in outputs] for number in range(shape[0])]
