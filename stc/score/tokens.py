"""Token F1, which compares tools fairly whether they box words or lines."""

from collections import Counter
from collections.abc import Sequence

import shapely

from stc.core.geometry import shapes
from stc.core.page import Line, Word
from stc.score.counts import Counts
from stc.text.folding import tokens


def count_tokens(truth: Sequence[Word], lines: Sequence[Line | Word]) -> Counts:
    """Tokens match as a multiset. A wrong one doesn't count if over half of its line lies in don't-care regions."""
    wanted = Counter(token for word in truth if word.text and not word.ignore for token in tokens(word.text))
    lines = [line for line in lines if line.text]
    if not lines:
        return Counts(0, 0, wanted.total())
    dont_care = shapely.union_all(shapes([word.polygon for word in truth if word.ignore or word.text is None]))
    regions = shapes([line.polygon for line in lines])
    counted: Counter[str] = Counter()
    excused: Counter[str] = Counter()
    inside = shapely.area(shapely.intersection(regions, dont_care)) > 0.5 * shapely.area(regions)
    for line, is_excused in zip(lines, inside, strict=True):
        (excused if is_excused else counted).update(tokens(line.text or ""))
    matches = (wanted & (counted + excused)).total()
    return Counts(matches, matches + (counted - wanted).total(), wanted.total())
