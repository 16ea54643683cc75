"""`stc synth`."""

import gc
import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from stc.cli.options import Assignments, Backgrounds, Fonts, Lexicons, Seed, ShardOption, limit_threads, overrides

log = logging.getLogger(__name__)


class Format(StrEnum):
    FOLDER = "folder"
    LMDB = "lmdb"


def synth(
    recipe: Annotated[
        str | None, Option(help="`nine-step` (the default), `wild`, `bilingual`, `street`, or a TOML file.")
    ] = None,
    count: Annotated[int | None, Option(min=1, help="Images to make. Default: 1000.")] = None,
    units: Annotated[int | None, Option(min=1, help="Images of every word, in place of --count.")] = None,
    out: Annotated[Path | None, Option(help="A new folder. Default: `synth`, or `preview` for --preview.")] = None,
    seed: Seed = None,
    lexicon: Lexicons = None,
    fonts: Fonts = None,
    backgrounds: Backgrounds = None,
    lang: Annotated[list[str] | None, Option(help="Only these languages: any of zh,am,ti,en.")] = None,
    charset: Annotated[Path | None, Option(help="Draw only the characters in this file.")] = None,
    assignments: Assignments = None,
    format: Annotated[Format, Option(case_sensitive=False, help="LMDB is in clovaai's layout.")] = Format.FOLDER,
    preview: Annotated[bool, Option("--preview", help="Draw a contact sheet, and no data set.")] = False,
    resume: Annotated[bool, Option("--resume", help="Finish the interrupted job in --out.")] = False,
    workers: Annotated[int | None, Option(min=1, max=1024, help="Processes. Default: one for each core.")] = None,
    shard: ShardOption = None,
) -> None:
    """Render labelled text: crops or whole scenes.

    Example: `stc synth --recipe wild --count 10000 --out crops`
    """
    limit_threads(1)
    from stc.core.parallel import Shard, cores
    from stc.core.recipes import RECIPE_FILE
    from stc.synth.job import Job
    from stc.synth.preview import write_preview
    from stc.synth.synthesizer import Synthesizer

    part, out = Shard.parse(shard), out or Path("preview" if preview else "synth")
    if recipe is None:
        recipe = str(out / RECIPE_FILE) if resume and (out / RECIPE_FILE).is_file() else "nine-step"
    material = {"lexicon": lexicon, "fonts": fonts, "backgrounds": backgrounds, "charset": charset}
    settings = overrides(assignments, {"count": count, "seed": seed, **material})
    synthesizer = Synthesizer(recipe, settings, lang=lang, units=units)
    if preview:
        print(*write_preview(synthesizer, out), sep="\n")
        return
    gc.freeze()  # or the collector would keep walking the lexicon, and forked workers would copy it
    added = Job(synthesizer, out, format == Format.LMDB, part).run(workers or cores(), resume)
    log.info("Wrote %d images to %s", added, out)
