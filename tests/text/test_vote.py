import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stc.text import ctc
from stc.text.ctc import Frame, decode
from stc.text.vote import likelihood, vote


def look(*choices):
    frames = [Frame(3 * i, 0, list(c.items()) if isinstance(c, dict) else [(c, 1)]) for i, c in enumerate(choices)]
    return frames, decode(frames)


@given(st.integers(0, 10**6))
def test_the_likelihood_sums_every_alignment(seed):
    chances = np.random.default_rng(seed).dirichlet([2, 2, 2], 4)
    totals = Counter()
    for path in itertools.product(range(3), repeat=4):
        totals["".join(" ab"[k] for k, _ in itertools.groupby(path) if k)] += chances[range(4), path].prod()
    frames = [Frame(i, blank, [("a", a), ("b", b)]) for i, (blank, a, b) in enumerate(chances)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ctc, "BLANK_POWER", 1)
        assert {text: math.exp(likelihood(frames, text)) for text in totals} == pytest.approx(totals)


def test_a_long_line_does_not_underflow():
    frames, _ = look(*[{"a": 0.5, "b": 0.5}] * 3000)
    assert likelihood(frames, "ab" * 1500) == pytest.approx(3000 * math.log(0.5), rel=0.001)


def test_the_text_that_both_looks_allow_beats_the_surest():
    looks = [look({"R": 0.9, "B": 0.1}, "E"), look({"B": 0.6, "8": 0.39, "R": 0.01}, "E")]
    assert vote(looks, None) == ("BE", pytest.approx(math.log(0.06 / 0.009) / 2, abs=0.01))


def test_a_look_that_saw_nothing_does_not_win():
    assert vote([look(), look("A")], None)[0] == "A"
    assert vote([look(), look()], None)[0] == ""


def test_a_rival_differs_in_more_than_case():
    _, decoded = look({"O": 0.5, "o": 0.4, "Q": 0.1}, "K")
    assert (decoded.rival, decoded.margin) == ("QK", pytest.approx(math.log(5)))
    assert look("O", "K")[1].margin == math.inf
