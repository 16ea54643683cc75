"""Training the built-in recogniser's network: on `wild` crops mixed with real ones, or on the first paper's data."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field
from torch import Tensor, nn

from stc.core.arrays import Array
from stc.core.files import write_atomically
from stc.core.images import to_grey
from stc.core.models import PRIOR_FILE, Description
from stc.core.recipes import Chance
from stc.effects.chance import Weighted
from stc.nets.recognizer.model import RecognizerNet
from stc.nets.shapes import RecognizerShape
from stc.read.inputs import PREPROCESSING
from stc.read.reading import Pose
from stc.read.recognizer import Recognizer, network_inputs
from stc.read.torch_runtime import TorchRuntime
from stc.synth.samples import Crop
from stc.synth.wild import Wild, WildSettings
from stc.text.charset import default_charset
from stc.text.lexicon import Lexicon
from stc.text.ngrams import Ngrams, count_ngrams
from stc.train.nine_step import PaperCrops, PaperSettings, PaperTask
from stc.train.real_crops import RealCrops, crop_checks, score_readings
from stc.train.recognizer_loss import band_loss, recognizer_loss
from stc.train.settings import Batched, TrainSettings
from stc.train.strips import MOST_FRAMES, Strips, lay_flat
from stc.train.task import UNSEEN, Batch, Figures, Task
from stc.train.wild_crops import WildCrops


class RecognizerSettings(TrainSettings):
    strips: Batched
    augment: Chance
    frozen: Annotated[int, Field(ge=0, le=3)]
    network: RecognizerShape
    synth: WildSettings


class NineStepRecognizerSettings(PaperSettings):
    strips: Batched
    network: RecognizerShape


class _StripsTask[S: TrainSettings](Task[S]):
    net: RecognizerNet
    batches: Strips

    def muon_parameters(self) -> list[nn.Parameter]:
        return [p for p in self.net.parameters() if p.ndim == 4 and min(p.shape[:2]) > 2]

    def loss(self, batch: Batch) -> Tensor:
        embeddings, ink, band = self.net(batch["strips"], int(batch["columns"]))
        return recognizer_loss(embeddings, ink, self.net.classifier, batch) + band_loss(band, batch["band"])

    def score(self, samples: Iterable[Crop]) -> Figures:
        """The network alone: one look at each crop, with no prior."""
        recognizer = Recognizer(TorchRuntime(self.net), self.description.charset)
        return score_readings((c.text, recognizer.look(to_grey(c.image), Pose(c.vertical)).text) for c in samples)

    def examples(self) -> list[dict[str, Array]]:
        allowed = np.ones(len(self.description.charset), np.float32)
        crops = (self.batches.crop(UNSEEN + i) for i in range(300))
        return [network_inputs(lay_flat(crop)[0], crop.vertical, allowed) for crop in crops]


class NineStepRecognizerTask(_StripsTask[NineStepRecognizerSettings], PaperTask[NineStepRecognizerSettings]):
    def fresh(self) -> Description:
        return Description("recognizer", self.settings.network.model_dump(), PREPROCESSING["recognizer"])

    def frames(self) -> int:
        return MOST_FRAMES

    def batched(self, crops: PaperCrops) -> Strips:
        return Strips(crops, self.description.charset, self.settings.strips)


class RecognizerTask(_StripsTask[RecognizerSettings]):
    measures = ("accuracy", "one_minus_ned")
    emphasis = 1  # on this run's words, in the prior

    def prepare(self) -> None:
        settings, size = self.settings, self.settings.validation_size
        fresh = Description("recognizer", settings.network.model_dump(), PREPROCESSING["recognizer"], default_charset())
        self.start(fresh, self.characters())
        self.net.freeze(settings.frozen)
        charset, self._wilds = self.description.charset, self.renderers()
        real = RealCrops(self.sets, charset, MOST_FRAMES)
        crops = WildCrops(Weighted(self._wilds.values()), real, settings.real_share, settings.augment)
        self.batches = Strips(crops, charset, settings.strips)
        checked = self._wilds.items() if self.checks_rendered else ()
        self.rendered = {name: [wild[UNSEEN + i] for i in range(size)] for name, (wild, _) in checked}
        self._checks = crop_checks(self.sets, size)

    def characters(self) -> set[str]:
        """That the network is to learn, if it lacks them."""
        return self.sets.characters()

    def renderers(self) -> Mapping[str, tuple[Wild, float]]:
        """By name, each with its share of the rendered crops."""
        return {"rendered": (Wild(self.settings.synth, self.description.charset), 1)}

    def prior_words(self) -> list[Lexicon]:
        """That the prior is to count, besides the labels."""
        return self._wilds["rendered"][0].lexicons

    def checks(self) -> Mapping[str, Sequence[Crop]]:
        return self._checks | self.rendered

    def store_extras(self, folder: Path) -> None:
        if (folder / PRIOR_FILE).exists():  # the run is being resumed
            return
        inherited = self.initial_part("recognizer").folder / PRIOR_FILE if self.settings.init else None
        earlier = Ngrams.read(inherited) if inherited and inherited.exists() else None
        ngrams = count_ngrams([*self.prior_words(), dict(Counter(self.sets.texts()))], earlier, self.emphasis)
        write_atomically(folder / PRIOR_FILE, ngrams.to_bytes())
