"""The first paper's character-balanced split (section III.B): every test character also occurs in training."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from stc.data.samples import LabelledCrop, LabelledPhoto

# TC-STR's crops are PHOTO_CROP_TEXT.jpg, and ours PHOTO_CROP.png. A bare img_007 names no photo.
_NUMBERED = re.compile(r"(.*?[0-9].*)_[0-9]+(?:_[^/]*)?\.\w+")
_CUT = re.compile(r"(.+)_[0-9]{3}\.png")
_TC_STR = re.compile(r"(.*?_[0-9]{5})_[0-9]{3}_[^/]*")
_MOST_PER_PHOTO = 500


def texts_of(sample: LabelledCrop | LabelledPhoto) -> list[str]:
    return (
        [sample.text] if isinstance(sample, LabelledCrop) else [w.text for w in sample.words if w.text and not w.ignore]
    )


def group_by_photo(samples: Sequence[LabelledCrop | LabelledPhoto]) -> list[list[int]]:
    """The numbers of the samples that come from one photo, told from the names of crops."""
    patterns = (_TC_STR, _NUMBERED, _CUT) if samples and isinstance(samples[0], LabelledCrop) else ()
    for tried in (patterns, patterns[:2], ()):
        groups = defaultdict(list)
        for number, sample in enumerate(samples):
            folder, _, name = sample.name.rpartition("/")
            match = next(filter(None, (pattern.fullmatch(name) for pattern in tried)), None)
            groups[folder, match[1] if match else name].append(number)
        if len(groups) > 1 and max(map(len, groups.values())) <= _MOST_PER_PHOTO:  # or the name is the set's own
            break
    return list(groups.values())


def balanced_split(samples: Sequence[LabelledCrop | LabelledPhoto], share: float, seed: int) -> set[int]:
    """The numbers of the test samples: about `share` of them, and of each character's occurrences."""
    groups = group_by_photo(samples)
    Random(seed).shuffle(groups)
    counts = [Counter(c for i in group for text in texts_of(samples[i]) for c in text if c != " ") for group in groups]
    total: Counter[str] = Counter()
    for count in counts:
        total.update(count)
    # Groups with rare characters choose first, while there is still room on both sides.
    order = sorted(range(len(groups)), key=lambda g: min((total[c] for c in counts[g]), default=len(samples)))
    tested: Counter[str] = Counter()
    seen: Counter[str] = Counter()
    chosen: set[int] = set()
    wanted = max(1, round(share * len(samples)))
    for balancing in (True, False):  # the second pass fills up the share
        for g in order if balancing else reversed(order):
            group, count = groups[g], counts[g]
            seen.update(count)
            behind = sum((share * seen[c] - tested[c] - n / 2) / total[c] for c, n in count.items()) >= 0
            fits = len(chosen) + len(group) / 2 <= wanted and len(chosen) + len(group) < len(samples)
            stays_known = all(tested[c] + n < total[c] for c, n in count.items())
            if group[0] not in chosen and fits and stays_known and (not balancing or (behind and count)):
                chosen.update(group)
                tested.update(count)
    return chosen
