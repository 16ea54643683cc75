"""A reader's result for a labelled sample, in the form of a label, ready to be scored."""

from stc.data.samples import LabelledCrop, LabelledPhoto, Sample
from stc.read.reader import Reader


def read_sample(reader: Reader, sample: Sample) -> LabelledPhoto:
    crop = isinstance(sample, LabelledCrop)
    page = reader(sample.load(reader.reads_grey(crop)), crop=crop)
    return LabelledPhoto(sample.name, sample.source, sample.line, page.words, page.lines)
