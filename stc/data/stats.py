"""What a labelled set holds, and what is wrong with it."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from stc.core.errors import StcError
from stc.core.geometry import shapes
from stc.data.samples import Fault, LabelledCrop, LabelledPhoto
from stc.data.splitting import texts_of
from stc.text.charset import default_charset
from stc.text.scripts import script_name


def set_statistics(
    samples: Iterable[LabelledCrop | LabelledPhoto], faults: list[Fault], images: bool
) -> dict[str, Any]:
    """With `images`, every image is decoded too."""
    counts: Counter[str] = Counter()
    characters: Counter[str] = Counter()
    scripts: Counter[str] = Counter()
    lengths: Counter[int] = Counter()
    problems = [("bad label", str(fault)) for fault in faults]
    names = set()
    for sample in samples:
        counts["samples"] += 1
        counts["crops" if isinstance(sample, LabelledCrop) else "photos"] += 1
        for text in texts_of(sample):
            characters.update(text)
            scripts[script_name(text)] += 1
            lengths[len(text)] += 1
        if isinstance(sample, LabelledPhoto):
            counts["words"] += len(sample.words)
            counts["ignored_words"] += sum(word.ignore for word in sample.words)
            problems += [
                ("polygon with no area", sample.origin) for s in shapes([w.polygon for w in sample.words]) if not s.area
            ]
        elif not sample.text:
            problems.append(("empty label", sample.origin))
        if sample.name in names:
            problems.append(("repeated image", f"{sample.origin}: {sample.name}"))
        names.add(sample.name)
        if not sample.source.has(sample.name):
            problems.append(("missing image", f"{sample.origin}: {sample.name}"))
        elif images:
            try:
                sample.load(grey=True)
            except StcError as error:
                problems.append(("unreadable image", str(error)))
    return {
        "samples": 0,
        **counts,
        "characters": characters.total(),
        "distinct_characters": len(characters),
        "characters_seen_once": sum(n == 1 for n in characters.values()),
        "outside_built_in_charset": "".join(sorted(characters.keys() - set(default_charset()))),
        "mean_length": round(characters.total() / max(lengths.total(), 1), 2),
        "longest": max(lengths, default=0),
        "scripts": dict(scripts.most_common()),
        "faults": [{"kind": kind, "where": where} for kind, where in problems],
    }
