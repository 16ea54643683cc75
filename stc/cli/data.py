"""`stc data`."""

import json
import logging
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from stc.cli.options import limit_threads
from stc.cli.tables import Listing, print_table
from stc.core.output import progress

app = Typer(name="data", help="Convert, split, augment and inspect labelled sets.")
log = logging.getLogger(__name__)


class Format(StrEnum):
    FOLDER = "folder"
    LMDB = "lmdb"
    PADDLE = "paddle"
    ICDAR = "icdar"
    LABELME = "labelme"


Data = Annotated[Path, Argument(help="A labelled set in any known format: a folder, a zip or a label file.")]
Out = Annotated[Path, Option(help="A new folder.")]
FormatOption = Annotated[Format, Option("--format", "--to", case_sensitive=False, help="`folder` is stc's own.")]


@app.command()
def convert(
    data: Data,
    out: Out,
    format: FormatOption = Format.FOLDER,
    crops: Annotated[bool, Option("--crops", help="Cut each word of a photo out, straightened.")] = False,
) -> None:
    """Write a set, or the JSON of `stc read`, in another format.

    Example: `stc data convert readings.jsonl --format labelme --out to-correct`
    """
    from stc.api.conversion import convert_set

    log.info("Wrote %d images to %s", convert_set(data, out, format=format, crops=crops), out)


@app.command()
def split(
    data: Data,
    out: Out,
    test_share: Annotated[float, Option(min=0.001, max=0.999, help="Share of the samples to test on.")] = 0.5,
    seed: Annotated[int, Option(help="The same seed gives the same split.")] = 0,
    format: FormatOption = Format.FOLDER,
) -> None:
    """Split into `train` and `test`, with every test character also in training, and each photo's crops together.

    Example: `stc data split my-set --test-share 0.2 --out parts`
    """
    from stc.core.errors import StcError
    from stc.data.sets import open_set
    from stc.data.splitting import balanced_split
    from stc.data.writing import entries, new_folder, write_set

    labelled = open_set(data)
    samples = labelled.samples
    tested = balanced_split(samples, test_share, seed)
    if not tested:
        raise StcError(f"{data} cannot be split: each photo or crop has a character that no other has. Add samples.")
    with new_folder(out) as scratch:
        for name in ("train", "test"):
            part = (sample for i, sample in enumerate(samples) if (i in tested) == (name == "test"))
            count = write_set(entries(part), scratch / name, format, bool(labelled.crops), out / name)
            log.info("%s: %d images", out / name, count)
    if len(tested) < 0.9 * test_share * len(samples) - 1:
        log.warning("The test part is smaller than asked: the rest hold characters that training would then lack")


@app.command()
def augment(
    data: Data,
    out: Out,
    copies: Annotated[int, Option(min=1, max=378, help="Variants of each crop. Fewer are drawn at random.")] = 378,
    seed: Annotated[int, Option(help="The same seed gives the same images.")] = 0,
    format: FormatOption = Format.FOLDER,
    workers: Annotated[int | None, Option(min=1, max=1024, help="Processes. Default: one for each core.")] = None,
) -> None:
    """Write each crop with its variants: 24 distorted, 24 stretched and 6 in perspective, at each of seven scales.

    Photos are cut into words first.

    Example: `stc data augment my-crops --format lmdb --out more-crops`
    """
    limit_threads(1)
    from stc.core.parallel import cores
    from stc.data.sets import open_set
    from stc.data.writing import entries, new_folder, write_set
    from stc.synth import augmenting

    crops = entries(progress(open_set(data).samples), cut=True)
    with new_folder(out) as scratch:
        count = write_set(augmenting.augment(crops, copies, seed, workers or cores()), scratch, format, True, out)
    log.info("Wrote %d images to %s", count, out)


@app.command()
def stats(
    data: Data,
    images: Annotated[bool, Option(help="Decode every image, to find the broken ones.")] = True,
    format: Annotated[Listing, Option(case_sensitive=False, help="JSON lists every fault.")] = Listing.TABLE,
) -> None:
    """Count a set's samples, characters and faults. The exit status is 1 if a label or an image is unusable.

    Example: `stc data stats my-set`
    """
    from stc.data.sets import open_set
    from stc.data.stats import set_statistics

    labelled = open_set(data, tolerant=True)
    found = set_statistics(progress(labelled.samples), labelled.faults, images)
    kinds = Counter(fault["kind"] for fault in found["faults"])
    if format == Listing.JSON:
        print(json.dumps(found, ensure_ascii=False))
    else:
        rows = [(key.replace("_", " "), value) for key, value in found.items() if key not in ("scripts", "faults")]
        rows += [(f"texts: {script}", count) for script, count in found["scripts"].items()]
        rows += [("faults", kinds.total()), *((f"faults: {kind}", count) for kind, count in kinds.items())]
        print_table([str(data), ""], rows)
        for fault in found["faults"][:50]:
            log.warning("%s: %s", fault["kind"], fault["where"])
    if unusable := kinds["bad label"] + kinds["missing image"] + kinds["unreadable image"]:
        log.error("%s: %d labels or images cannot be used", data, unusable)
