"""Segmenting and reading one word's region (section 3.4)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812


def _conv(channels: int, stride: tuple[int, int] = (1, 1)) -> nn.Sequential:
    # Not BatchNorm: a step may hold one word, or none.
    layer = nn.Conv2d(channels, channels, 3, stride, 1)
    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return nn.Sequential(layer, nn.ReLU())


class MaskHead(nn.Sequential):
    """Regions (N, C, H, W) -> logits (N, 1, 2H, 2W)."""

    def __init__(self, channels: int) -> None:
        convolutions = (_conv(channels) for _ in range(4))
        super().__init__(
            *convolutions, nn.ConvTranspose2d(channels, channels, 2, 2), nn.ReLU(), nn.Conv2d(channels, 1, 1)
        )


class WindowAttention(nn.Module):
    """Time-restricted self-attention, equations 9 to 15: frame u sees frames u - window to u + window."""

    def __init__(self, inputs: int, size: int, window: int) -> None:
        super().__init__()
        self.window = window
        self.embed = nn.Linear(inputs, size, bias=False)
        self.query, self.key, self.value = (nn.Linear(size, size, bias=False) for _ in range(3))
        # With equal keys and queries each frame starts by attending to itself. An even blur learns letters slowly.
        for layer, gain in ((self.embed, 1.4), (self.value, 1), (self.query, 2)):
            nn.init.orthogonal_(layer.weight, gain)
        self.key.load_state_dict(self.query.state_dict())

    def weights(self, embedded: Tensor) -> Tensor:
        """(N, T, D) -> (N, T, T)."""
        times = torch.arange(embedded.shape[1], device=embedded.device)
        energies = self.query(embedded) @ self.key(embedded).transpose(1, 2) / embedded.shape[2] ** 0.5
        return energies.masked_fill((times[:, None] - times).abs() > self.window, -torch.inf).softmax(2)

    def forward(self, states: Tensor) -> Tensor:
        embedded = self.embed(states)
        return self.weights(embedded) @ self.value(embedded)


class WordReader(nn.Module):
    def __init__(self, channels: int, height: int, hidden: int, window: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(_conv(channels, (2, 1)), _conv(channels, (2, 1)))
        self.norm = nn.LayerNorm(channels * height // 4)
        self.gru = nn.GRU(channels * height // 4, hidden, batch_first=True, bidirectional=True)
        self.attention = WindowAttention(2 * hidden, hidden, window)

    def forward(self, regions: Tensor, masks: Tensor) -> Tensor:
        """Regions (N, C, H, W) and the logits of their masks -> a context for each column (N, W, hidden)."""
        columns = self.narrow(regions * F.avg_pool2d(masks.detach().sigmoid(), 2)).flatten(1, 2).transpose(1, 2)
        with torch.autocast(regions.device.type, enabled=False):
            return self.attention(self.gru(self.norm(columns.float()))[0])
