"""A reader's results for labelled samples, in the form of labels, ready to be scored."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from stc.core.page import Page
from stc.data.photo_set import as_crop
from stc.data.samples import LabelledCrop, LabelledPhoto, Sample
from stc.read.batch import share_out
from stc.read.reader import Reader


def read_samples(reader: Reader, samples: Sequence[Sample], workers: int = 1) -> Iterator[Any]:
    """A crop for each crop, or a photo for each photo."""
    crop = isinstance(samples[0], LabelledCrop)
    pages = share_out(partial(_read, reader, crop), samples, reader.device, crop, workers)
    for sample, page in zip(samples, pages, strict=True):
        photo = LabelledPhoto(sample.name, sample.source, sample.line, page.words, page.lines)
        yield as_crop(photo) if crop else photo


def _read(reader: Reader, crop: bool, sample: Sample) -> Page:
    return reader(sample.load(), crop=crop)
