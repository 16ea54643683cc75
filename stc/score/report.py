"""One self-contained HTML page: scores, confusions, accuracy by length and script, and the worst cases."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from pathlib import Path
from typing import Any

from jinja2 import Environment
from rapidfuzz.distance import Levenshtein

from stc.core.errors import StcError
from stc.core.images import encode_jpeg, resize
from stc.data.samples import LabelledCrop, LabelledPhoto, LabelledSet, Sample
from stc.score.crops import score_by
from stc.score.detection import Overlaps, icdar_match, read_pairs
from stc.score.results import Result
from stc.score.tables import readable
from stc.text.scripts import script_name

_LENGTHS = ((1, "0–1"), (2, "2"), (3, "3"), (4, "4"), (6, "5–6"), (9, "7–9"), (14, "10–14"), (float("inf"), "15+"))


def make_report(title: str, truth: LabelledSet, results: Sequence[Result]) -> str:
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    systems = [_system(truth, result) for result in results]
    return template.render(title=title, table=readable(results), systems=systems, photos=bool(truth.photos))


def _system(truth: LabelledSet, result: Result) -> dict[str, Any]:
    by_length = score_by(lambda label: next(name for most, name in _LENGTHS if len(label) <= most), result.pairs)
    ranked = nlargest(12 if truth.photos else 60, range(len(result.errors)), key=result.errors.__getitem__)
    worst = [i for i in ranked if result.errors[i] > 0]
    return {
        "name": result.name,
        "scores": result.scores,
        "confusions": confusions(result.pairs).most_common(24),
        "groups": {
            "By length": {name: by_length[name] for _, name in _LENGTHS if name in by_length},
            "By script": score_by(script_name, result.pairs),
        },
        "cases": [
            _photo(truth.photos[i], result.found[i], result.scores["strings"] == "exact")
            if truth.photos
            else _crop(truth.crops[i], result.pairs[i][1])
            for i in worst
        ],
    }


def confusions(pairs: Sequence[tuple[str, str | None]]) -> Counter[tuple[str, str]]:
    """Characters of labels, and what was read in their place. An empty string is a character dropped or added."""
    return Counter(
        ("" if edit.tag == "insert" else label[edit.src_pos], "" if edit.tag == "delete" else reading[edit.dest_pos])
        for label, reading in pairs
        if reading is not None and reading != label
        for edit in Levenshtein.editops(label, reading)
    )


def _picture(sample: Sample, longest: int) -> dict[str, Any]:
    """Empty where there is no image, as there need not be when predictions are scored."""
    try:
        image = sample.load()
    except StcError:
        return {}
    height, width = image.shape[:2]
    scale = min(1, longest / max(height, width))
    jpeg = encode_jpeg(resize(image, round(width * scale), round(height * scale)), 85)
    return {"url": "data:image/jpeg;base64," + b64encode(jpeg).decode(), "width": width, "height": height}


def _crop(crop: LabelledCrop, reading: str | None) -> dict[str, Any]:
    return {"name": crop.name, "label": crop.text, "reading": reading, **_picture(crop, 400)}


def _photo(photo: LabelledPhoto, guess: LabelledPhoto | None, exact: bool) -> dict[str, Any]:
    overlaps = Overlaps(photo.words, guess.words if guess else [])
    readings = dict(read_pairs(overlaps)[0])
    found = {photo.words[i]: overlaps.found[j] for i, j in overlaps.pair(overlaps.cared)[0]} | readings
    marks = [(word, "ignored", "") for word in photo.words if word.ignore]
    for label in (word for word in photo.words if not word.ignore):
        word = found.get(label)
        if word is None:
            marks.append((label, "missed", label.text or ""))
        elif (
            None in (label.text, word.text)
            or label.text == word.text
            or (not exact and icdar_match(str(label.text), str(word.text)))
        ):
            marks.append((word, "right", word.text or ""))
        else:
            marks.append((word, "misread", f"{label.text} → {word.text}"))
    counted, paired = overlaps.counted(overlaps.cared), set(found.values())
    marks += [
        (w, "extra", w.text or "")
        for w, counts in zip(overlaps.found, counted, strict=True)
        if counts and w not in paired
    ]
    width, height = (1.05 * max((w.polygon[:, axis].max() for w, _, _ in marks), default=1) for axis in range(2))
    shapes = [{"points": " ".join(f"{x:.0f},{y:.0f}" for x, y in w.polygon), "kind": k, "text": t} for w, k, t in marks]
    return {"name": photo.name, "shapes": shapes, "width": width, "height": height, **_picture(photo, 900)}
