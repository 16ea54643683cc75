"""Finding words' boxes (section 3.3): a region proposal network, a Fast R-CNN head and soft-NMS."""

import torch
from torch import Tensor, nn
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import FastRCNNPredictor, TwoMLPHead
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.roi_heads import RoIHeads
from torchvision.models.detection.rpn import RegionProposalNetwork, RPNHead
from torchvision.ops import MultiScaleRoIAlign, box_area, box_iou

ANCHORS = (32, 64, 128, 256, 512)  # the roots of their areas, on P2 to P6
RATIOS = (0.5, 1.0, 2.0)
LEVELS = ["P2", "P3", "P4", "P5"]
LEAST_SCORE = 0.7
_SIGMA = 0.5
_POOLED = 7


def soft_nms(boxes: Tensor, scores: Tensor, sigma: float, least: float) -> tuple[Tensor, Tensor]:
    """Bodla et al.'s Gaussian form: the indices of the boxes that stay above `least`, best first, and their scores."""
    decay = torch.exp(-(box_iou(boxes, boxes) ** 2) / sigma).cpu()
    waiting, kept, final = scores.cpu().clone(), [], []
    while len(waiting) and waiting[best := int(waiting.argmax())] > least:
        kept.append(best)
        final.append(float(waiting[best]))
        waiting *= decay[best]
        waiting[best] = 0
    return torch.tensor(kept, dtype=torch.long, device=boxes.device), scores.new_tensor(final)


def _within(boxes: Tensor, regions: Tensor) -> Tensor:
    """Which boxes have over half of their area in one of the regions."""
    inside = torch.zeros(len(boxes), dtype=torch.bool, device=boxes.device)
    for region in regions:
        inside |= box_area(boxes.clamp(region[:2].repeat(2), region[2:].repeat(2))) > 0.5 * box_area(boxes)
    return inside


# Torchvision decodes boxes in the precision of these layers' outputs, and half precision cannot tell pixels apart.
class _ProposalHead(RPNHead):  # type: ignore[misc]
    def forward(self, x: list[Tensor]) -> tuple[list[Tensor], ...]:
        return tuple([level.float() for level in output] for output in super().forward(x))


class _Predictor(FastRCNNPredictor):  # type: ignore[misc]
    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        return tuple(output.float() for output in super().forward(x))


class _Proposer(RegionProposalNetwork):  # type: ignore[misc]
    def assign_targets_to_anchors(
        self, anchors: list[Tensor], targets: list[dict[str, Tensor]]
    ) -> tuple[list[Tensor], list[Tensor]]:
        """An anchor on a don't-care is not background."""
        labels, matched = super().assign_targets_to_anchors(anchors, targets)
        for boxes, label, target in zip(anchors, labels, targets, strict=True):
            label[(label == 0) & _within(boxes, target["ignored"])] = -1
        return labels, matched


class BoxFinder(nn.Module):
    def __init__(self, channels: int, hidden: int, proposals: int) -> None:
        """Training keeps twice as many `proposals` of an image as reading does, and learns from a quarter of them."""
        super().__init__()
        counts = {"training": 2 * proposals, "testing": proposals}
        self.rpn = _Proposer(
            AnchorGenerator(tuple((size,) for size in ANCHORS), (RATIOS,) * len(ANCHORS)),
            _ProposalHead(channels, len(RATIOS)),
            fg_iou_thresh=0.7,
            bg_iou_thresh=0.3,
            batch_size_per_image=256,
            positive_fraction=0.5,
            pre_nms_top_n=counts,
            post_nms_top_n=counts,
            nms_thresh=0.7,
        )
        self.rcnn = RoIHeads(
            MultiScaleRoIAlign(LEVELS, _POOLED, 2),
            TwoMLPHead(channels * _POOLED**2, hidden),
            _Predictor(hidden, 2),
            fg_iou_thresh=0.5,
            bg_iou_thresh=0.5,
            batch_size_per_image=max(4, proposals // 2),
            positive_fraction=0.25,
            bbox_reg_weights=None,
            score_thresh=LEAST_SCORE,
            nms_thresh=1.0,  # none: soft-NMS follows
            detections_per_img=proposals,
        )

    def losses(
        self, images: ImageList, pyramid: dict[str, Tensor], targets: list[dict[str, Tensor]]
    ) -> dict[str, Tensor]:
        """Each image's target has the `boxes` (N, 4) of its words, and the `ignored` ones (M, 4) of its don't-cares."""
        targets = [t | {"labels": t["boxes"].new_ones(len(t["boxes"]), dtype=torch.long)} for t in targets]
        proposals, losses = self.rpn(images, pyramid, targets)
        cared = [boxes[~_within(boxes, target["ignored"])] for boxes, target in zip(proposals, targets, strict=True)]
        if not any(len(boxes) + len(target["boxes"]) for boxes, target in zip(cared, targets, strict=True)):
            return {name: loss.nan_to_num() for name, loss in losses.items()}  # nothing but don't-cares
        return losses | self.rcnn(pyramid, cared, images.image_sizes, targets)[1]

    def forward(self, images: ImageList, pyramid: dict[str, Tensor]) -> list[tuple[Tensor, Tensor]]:
        """Each image's boxes (N, 4) and scores (N)."""
        found = []
        for each in self.rcnn(pyramid, self.rpn(images, pyramid)[0], images.image_sizes)[0]:
            kept, scores = soft_nms(each["boxes"], each["scores"], _SIGMA, LEAST_SCORE)
            found.append((each["boxes"][kept], scores))
        return found
