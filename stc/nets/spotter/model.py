"""The spotter of section 3: octave features, boxes, masks and readings, trained by one loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import FeaturePyramidNetwork, MultiScaleRoIAlign
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool

from stc.nets.ctc import best_path, ctc_loss
from stc.nets.spotter.boxes import LEVELS, BoxFinder
from stc.nets.spotter.octave import MULTIPLE, OctaveResNet
from stc.nets.spotter.words import MaskHead, WordReader

_MEAN, _DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)  # ImageNet's
_WORDS_AT_ONCE = 64  # to bound memory


class SpotterNet(nn.Module):
    def __init__(
        self,
        characters: int,
        *,
        alpha: float,
        width: int,
        depths: list[int],
        pyramid: int,
        box_hidden: int,
        proposals: int,
        region: list[int],
        hidden: int,
        window: int,
    ) -> None:
        super().__init__()
        self.backbone = OctaveResNet(width, depths, alpha)
        self.pyramid = FeaturePyramidNetwork(self.backbone.channels, pyramid, LastLevelMaxPool())
        self.boxes = BoxFinder(pyramid, box_hidden, proposals)
        self.align = MultiScaleRoIAlign(LEVELS, region, 2)
        self.masks = MaskHead(pyramid)
        self.reader = WordReader(pyramid, region[0], hidden, window)
        self.classifier = nn.Linear(hidden, 1 + characters)

    def _features(self, image: Tensor) -> tuple[ImageList, dict[str, Tensor]]:
        height, width = image.shape[1:3]
        mean, deviation = (torch.tensor(values, device=image.device) for values in (_MEAN, _DEVIATION))
        x = F.pad((image - mean) / deviation, (0, 0, 0, -width % MULTIPLE, 0, -height % MULTIPLE)).permute(0, 3, 1, 2)
        levels = self.pyramid(dict(zip(LEVELS, self.backbone(x), strict=True)))
        # The padded size, since RoIAlign works out each level's stride from it.
        return ImageList(x, [x.shape[2:]] * len(x)), {name: level.float() for name, level in levels.items()}

    def _read(self, regions: Tensor) -> tuple[Tensor, Tensor]:
        masks = self.masks(regions.contiguous(memory_format=torch.channels_last))
        return masks[:, 0].float(), self.classifier(self.reader(regions, masks))

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """The terms of the loss. `stc.train.spotter_scenes` describes the batch."""
        images, pyramid = self._features(batch["images"])

        def of_each(name: str) -> list[Tensor]:
            return [batch[name][batch[name][:, 0] == number, 1:] for number in range(len(images.tensors))]

        targets = [{"boxes": a, "ignored": b} for a, b in zip(of_each("boxes"), of_each("ignored"), strict=True)]
        losses = self.boxes.losses(images, pyramid, targets)
        if len(batch["regions"]):
            masks, logits = self._read(self.align(pyramid, of_each("regions"), images.image_sizes))
            known = batch["lengths"] > 0
            losses["mask"] = F.binary_cross_entropy_with_logits(masks, batch["masks"])
            losses["reading"] = ctc_loss(logits[known], batch["labels"][known], batch["lengths"][known])
        return losses

    def infer(self, image: Tensor, allowed: Tensor, margin: Tensor) -> tuple[Tensor, ...]:
        """Spot the words of RGB bytes (B, H, W, 3). With a `margin` above 0, all that lies inside it is one word.

        Returns for N words: their image (N), box (N, 4), score (N), mask (N, 2h, 2w), and `best_path` (N, w) twice.
        """
        images, pyramid = self._features(image)
        if edge := int(margin):
            whole = images.tensors.new_tensor([[edge, edge, image.shape[2] - edge, image.shape[1] - edge]])
            found = [(whole, whole.new_ones(1))] * len(image)
        else:
            found = self.boxes(images, pyramid)
        boxes, scores = zip(*found, strict=True)
        regions = self.align(pyramid, list(boxes), images.image_sizes)
        parts = ((m.sigmoid(), *best_path(r, allowed)) for m, r in map(self._read, regions.split(_WORDS_AT_ONCE)))
        owners = torch.repeat_interleave(torch.tensor(list(map(len, boxes))))
        return owners, torch.cat(boxes), torch.cat(scores), *map(torch.cat, zip(*parts, strict=True))

    @staticmethod
    def unbatch(outputs: list[Tensor], shape: tuple[int, ...]) -> list[list[Tensor]]:
        """What `infer` gave for each image, less the first output."""
        owners, *rest = outputs
        return [[output[owners == number] for output in rest] for number in range(shape[0])]
