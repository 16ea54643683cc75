"""Reading many images on several cores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from stc.core.files import write_atomically
from stc.core.images import ImageError, ImageSource, load_pages, name_of
from stc.core.page import Page
from stc.core.parallel import map_processes, map_threads
from stc.read.drawing import draw_page
from stc.read.reader import Reader

type Result = Page | ImageError

_CROPS_PER_PHOTO = 32  # that take about as long
_WORTH_A_PROCESS = 6  # photos; for fewer, a thread is done before a process has loaded the models
_GPU_THREADS = 4  # to a core, so that the runtime has several images to batch


class Input(NamedTuple):
    image: ImageSource
    drawing: Path | None = None  # where to draw the result, less the ending


@dataclass(frozen=True, slots=True)
class Batch:
    reader: Reader
    crop: bool

    def run(self, inputs: Sequence[Input], workers: int) -> Iterator[list[Result]]:
        """The pages of each input, in input order. One that cannot be read gives its error, and the rest go on."""
        return share_out(self.read, inputs, self.reader.device, self.crop, workers)

    def read(self, item: Input) -> list[Result]:
        results: list[Result] = []
        try:
            for number, pixels in load_pages(item.image):
                results.append(page := self.reader.read_pixels(pixels, name_of(item.image), number, self.crop))
                if item.drawing:
                    ending = f"-page-{number}.jpg" if number else ".jpg"
                    write_atomically(Path(f"{item.drawing}{ending}"), draw_page(pixels, page))
        except ImageError as error:
            results.append(error)
        return results


def share_out[T, R](read: Callable[[T], R], images: Sequence[T], device: str, crop: bool, workers: int) -> Iterator[R]:
    """`map`, on the threads or processes that suit so many images. A process is sent only the numbers of its own."""
    size = _CROPS_PER_PHOTO if crop else 1
    if device != "cpu":
        return map_threads(read, images, _GPU_THREADS * workers)
    if workers == 1 or len(images) < _WORTH_A_PROCESS * size * workers:
        return map_threads(read, images, workers)
    # Threads would queue for the interpreter, since decoding takes about as long as the network.
    chunks = (range(len(images))[start : start + size] for start in range(0, len(images), size))
    return chain.from_iterable(map_processes(partial(_read_chunk, read, images), chunks, workers))


def _read_chunk[T, R](read: Callable[[T], R], images: Sequence[T], numbers: range) -> list[R]:
    return [read(images[number]) for number in numbers]


def drawing_names(images: Sequence[ImageSource]) -> list[str]:
    """Each image's stem, numbered where another has it too."""
    taken: set[str] = set()
    names = []
    for number, image in enumerate(images, 1):
        name = "stdin" if name_of(image) == "-" else Path(name_of(image)).stem
        while name.casefold() in taken:
            name += f"-{number}"
        taken.add(name.casefold())
        names.append(name)
    return names
