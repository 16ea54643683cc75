"""Reading with the first paper's network: one look at a crop, squeezed to a fixed size."""

from collections.abc import Callable

from stc.core.arrays import Array, Pixels
from stc.core.images import resize
from stc.core.models import Description
from stc.read.best_path import read_best_path
from stc.read.reading import Pose, Reading
from stc.read.recognizer import Recognizer
from stc.read.runtime import Runtime


def squeeze(crop: Pixels, description: Description) -> Pixels:
    return resize(crop, description.network["width"], description.network["height"])


class TpsRecognizer(Recognizer):
    def __init__(self, runtime: Runtime, description: Description, allowed: Array | None = None) -> None:
        super().__init__(runtime, description.charset, None, allowed)
        self._description = description

    def __call__(self, crop: Pixels, in_colour: Callable[[], Pixels]) -> Reading:
        return self.look(crop, Pose.of(crop))

    def look(self, crop: Pixels, pose: Pose) -> Reading:
        image = squeeze(crop, self._description)[None]
        classes, chances = self._runtime({"image": image, "allowed": self._allowed})
        return read_best_path(classes, chances, self._charset, pose)
