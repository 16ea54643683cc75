"""Training the second paper's spotter, on `bilingual` scenes and on labelled photos."""

import logging
import string
from collections.abc import Iterable, Mapping

from torch import Tensor, nn

from stc.core.errors import UsageError
from stc.core.models import SPOTTER, Description
from stc.core.output import some
from stc.nets.shapes import SpotterShape
from stc.nets.spotter.model import SpotterNet
from stc.read.inputs import PREPROCESSING
from stc.read.spotter import Spotter
from stc.read.torch_runtime import TorchRuntime
from stc.score.counts import Counts
from stc.score.detection import Overlaps, count_detections, count_readings
from stc.synth.samples import Scene
from stc.synth.street import Street, StreetSettings
from stc.text.charset import ETHIOPIC
from stc.train.photos import photo_checks, photo_sets
from stc.train.settings import TrainSettings
from stc.train.spotter_scenes import SceneSettings, Side, SpotterScenes
from stc.train.task import Batch, Figures, Task, download

CHARSET = string.digits + string.ascii_letters + string.punctuation + ETHIOPIC

log = logging.getLogger(__name__)


class SpotterSettings(TrainSettings, SceneSettings):
    imagenet: bool
    reading_side: Side
    network: SpotterShape
    synth: StreetSettings


class SpotterTask(Task[SpotterSettings]):
    measures = ("f1", "end_to_end_f1")
    net: SpotterNet

    def prepare(self) -> None:
        settings, real = self.settings, photo_sets(self.sets)
        steps = PREPROCESSING[SPOTTER] | {"side": settings.reading_side}
        self.start(Description(SPOTTER, settings.network.model_dump(), steps, CHARSET), self.sets.characters())
        self._street = Street(settings.synth, self.description.charset)
        self.batches = scenes = SpotterScenes(settings, self._street, real, settings.real_share, self.description)
        words = (word for lexicon in self._street.lexicons for word in lexicon) if self.renders else ()
        if unfit := [text for texts in (self.sets.texts(), words) for text in texts if not scenes.can_learn(text)]:
            reason = f"need over {scenes.frames} frames, or characters that the run lacks"
            log.warning("%d words teach detection only, since they %s: %s", len(unfit), reason, some(unfit, 3))

    def initialise(self) -> None:
        if self.settings.imagenet:
            if (self.settings.network.width, self.settings.network.depths) != (64, [3, 4, 6, 3]):
                raise UsageError("The ImageNet weights fit the full-size backbone only. Use --set imagenet=false.")
            download(self.net.backbone.load_imagenet)

    def muon_parameters(self) -> list[nn.Parameter]:
        ends = ("backbone.conv1", "cls_", "bbox_pred", "classifier")
        named = self.net.named_parameters()
        return [p for name, p in named if p.ndim > 1 and len(p) > 1 and not any(end in name for end in ends)]

    def loss(self, batch: Batch) -> Tensor:
        first, *rest = self.net(batch).values()
        return sum(rest, first)

    def checks(self) -> Mapping[str, Iterable[Scene]]:
        return photo_checks(self.sets, self._street if self.checks_rendered else None, self.settings.validation_size)

    def score(self, samples: Iterable[Scene]) -> Figures:
        spotter = Spotter(TorchRuntime(self.net), self.description)
        found, read, count = Counts(), Counts(), 0
        for count, scene in enumerate(samples, 1):  # noqa: B007
            overlaps = Overlaps(scene.words, [word for run in spotter(scene.image) for word in run.words])
            found, read = found + count_detections(overlaps), read + count_readings(overlaps)
        return found.to_json() | {"end_to_end_f1": read.to_json()["f1"], "count": count}
