"""What the networks that train on whole photos share."""

from collections.abc import Iterator, Sequence

from stc.core.errors import UsageError
from stc.data.samples import LabelledPhoto
from stc.effects.chance import Weighted
from stc.synth.samples import Scene
from stc.synth.street import Street
from stc.train.sets import Sets, spread
from stc.train.task import UNSEEN


def photo_sets(sets: Sets) -> Weighted[Sequence[LabelledPhoto]]:
    for name, labelled in (sets.training | sets.validation).items():
        if labelled.crops:
            raise UsageError(f"{name} is a crop set. This recipe needs photos, with polygons.")
    return sets.mix({name: labelled.photos for name, labelled in sets.training.items()})


def photo_checks(sets: Sets, street: Street | None, most: int) -> dict[str, Iterator[Scene]]:
    checks: dict[str, Iterator[Scene]] = {
        name: (Scene(photo.load(), photo.words) for photo in spread(labelled.photos, most))
        for name, labelled in sets.validation.items()
    }
    if street:
        checks["rendered"] = (street[UNSEEN + i] for i in range(most))
    return checks
