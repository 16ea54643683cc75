"""Reading many images on several cores."""

from collections.abc import Iterable, Iterator

from stc.core.images import ImageError, ImageSource
from stc.core.page import Page
from stc.core.parallel import map_threads
from stc.read.reader import Reader


def read_all(reader: Reader, images: Iterable[ImageSource], crop: bool, workers: int) -> Iterator[Page | ImageError]:
    """Results in input order. An image that cannot be read gives its error, and the rest go on."""

    def read(image: ImageSource) -> Page | ImageError:
        try:
            return reader(image, crop=crop)
        except ImageError as error:
            return error

    return map_threads(read, images, workers)
