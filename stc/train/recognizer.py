"""Training the built-in recogniser, on `wild` crops mixed with real ones."""

import logging
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field
from torch import Tensor, nn

from stc.core.arrays import Array
from stc.core.files import write_atomically
from stc.core.images import to_grey
from stc.core.models import PRIOR_FILE, Description, model_folder
from stc.core.recipes import Settings
from stc.nets.recognizer.model import RecognizerNet
from stc.read.inputs import EDGE, FRAME, RECOGNIZER_INPUT
from stc.read.recognizer import Pose, Recognizer, network_inputs
from stc.read.torch_runtime import TorchRuntime
from stc.score.crops import CropScore
from stc.synth.wild import Wild, WildSettings
from stc.text.charset import default_charset
from stc.text.ngrams import Ngrams, count_ngrams
from stc.train.real_crops import RealCrop, cut_crops
from stc.train.recognizer_loss import recognizer_loss
from stc.train.strips import STRIP_WIDTH, Strips, frames_needed, lay_flat
from stc.train.task import UNSEEN, Batch, Positive, Task, TrainSettings

log = logging.getLogger(__name__)


class NetworkSettings(Settings):
    channels: Annotated[list[Positive], Field(min_length=3, max_length=3)]
    depths: Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=3, max_length=3)]
    width: Positive
    embedding: Positive


class RecognizerSettings(TrainSettings):
    strips: Positive
    network: NetworkSettings
    synth: WildSettings


class RecognizerTask(Task[RecognizerSettings]):
    name = "recognizer"
    net: RecognizerNet
    batches: Strips

    def __init__(self, settings: RecognizerSettings) -> None:
        super().__init__(settings)
        fresh = Description("recognizer", settings.network.model_dump(), RECOGNIZER_INPUT, default_charset())
        self.start(fresh)
        charset = self.description.charset
        self._wild = Wild(settings.synth, charset)
        self._real = [self._usable(name, list(cut_crops(labelled))) for name, labelled in self.training.items()]
        self.batches = Strips(self._wild, self._real, settings.real_share, charset, settings.strips)
        size = settings.validation_size
        self._checks = {n: [c.plain() for c in islice(cut_crops(s), size)] for n, s in self.validation.items()}
        self._checks = {name: crops for name, crops in self._checks.items() if crops}
        if not settings.val:
            self._checks["rendered"] = [self._wild[UNSEEN + i] for i in range(size)]

    def _usable(self, name: str, crops: list[RealCrop]) -> list[RealCrop]:
        if not crops:
            log.warning(f"{name}: has no text to train a recogniser on")
        unknown = {c for crop in crops for c in crop.text}.difference(self.description.charset)
        known = [crop for crop in crops if unknown.isdisjoint(crop.text)]
        if unknown:
            left_out, lacking = len(crops) - len(known), "".join(sorted(unknown))[:60]
            log.warning("%s: left out %d crops with characters that the model lacks: %s", name, left_out, lacking)
        most = (STRIP_WIDTH - 2 * EDGE) // FRAME
        short = [crop for crop in known if frames_needed(crop.text) <= most]
        if len(short) < len(known):
            log.warning(f"{name}: left out {len(known) - len(short)} crops whose labels need over {most} frames")
        return short

    def muon_parameters(self) -> list[nn.Parameter]:
        return [p for p in self.net.parameters() if p.ndim == 4 and min(p.shape[:2]) > 2]

    def loss(self, batch: Batch) -> Tensor:
        embeddings, ink = self.net(batch["strips"], int(batch["columns"]))
        return recognizer_loss(embeddings, ink, self.net.classifier, batch)

    def validate(self) -> dict[str, dict[str, float]]:
        """The network alone: one look at each crop, with no prior."""
        recognizer = Recognizer(TorchRuntime(self.net), self.description.charset)
        scores = {}
        for name, crops in self._checks.items():
            score = CropScore(
                [(c.text, recognizer.look(to_grey(c.image), Pose(c.vertical)).text) for c in crops]
            ).to_json()
            scores[name] = {key: score[key] for key in ("folded_accuracy", "cer", "count")}
        return scores

    def examples(self) -> Iterator[dict[str, Array]]:
        allowed = np.ones(len(self.description.charset), np.float32)
        for i in range(300):
            crop = self.batches.crop(UNSEEN + i)
            yield network_inputs(lay_flat(crop)[0], crop.vertical, allowed)

    def store_extras(self, folder: Path) -> None:
        labels = Counter(crop.text for crops in self._real for crop in crops)
        inherited = model_folder(self.settings.init) / PRIOR_FILE
        earlier = Ngrams.read(inherited) if self.settings.init and inherited.exists() else None
        write_atomically(folder / PRIOR_FILE, count_ngrams([*self._wild.lexicons, dict(labels)], earlier).to_bytes())
