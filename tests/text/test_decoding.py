import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stc.text import ctc
from stc.text.charset import big5, default_charset
from stc.text.ctc import Frame, decode
from stc.text.folding import folded_match, tokens
from stc.text.ngrams import Ngrams, count_ngrams
from stc.text.prior import KNOWN_WORD, Prior
from stc.text.vote import Ballot, Vote, likelihood


def frames(*choices):
    return [Frame(3 * i, 0, list(c.items()) if isinstance(c, dict) else [(c, 1)]) for i, c in enumerate(choices)]


def every_alignment(seed):
    """Random frames, and the chance of each text that they can spell."""
    chances = np.random.default_rng(seed).dirichlet([1, 1, 1], 5)
    totals = Counter()
    for path in itertools.product(range(3), repeat=5):
        totals["".join(" ab"[k] for k, _ in itertools.groupby(path) if k)] += chances[range(5), path].prod()
    return [Frame(i, blank, [("a", a), ("b", b)]) for i, (blank, a, b) in enumerate(chances)], totals


def look(*choices):
    return frames(*choices), decode(frames(*choices))


@pytest.fixture(scope="module")
def prior(tmp_path_factory):
    path = tmp_path_factory.mktemp("prior") / "prior.npz"
    path.write_bytes(
        count_ngrams([{"牛肉麵": 90, "午餐": 90, "服務": 9, "hotel": 50, "food": 50, "ሀገር": 5, "በጣም": 5}]).to_bytes()
    )
    return Prior(Ngrams.read(path))


@given(st.integers(0, 10**6))
def test_the_beam_finds_the_likeliest_text(seed):
    seen, totals = every_alignment(seed)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"BEAM": 100, "PRUNE": 0, "FAINT": 1e-6, "BLANK_POWER": 1}.items():
            patch.setattr(ctc, name, value)
        found = decode(seen)
    assert math.exp(found.score) == pytest.approx(max(totals.values()), rel=0.01)
    assert totals[found.text] == pytest.approx(max(totals.values()), rel=0.01)


def test_a_repeat_needs_a_blank_between():
    assert decode([Frame(n, 0, [("o", 1)]) for n in (0, 1, 3)]).text == "oo"


def test_the_prior_settles_doubt_but_not_clear_print(prior):
    assert decode(frames({"午": 0.6, "牛": 0.4}, "肉", "麵")).text == "午肉麵"
    assert decode(frames({"午": 0.6, "牛": 0.4}, "肉", "麵"), prior).text == "牛肉麵"
    assert decode(frames({"午": 0.995, "牛": 0.005}, "肉", "麵"), prior).text == "午肉麵"


@pytest.mark.parametrize(
    ("choices", "text"),
    [
        (("H", {"ዐ": 0.45, "0": 0.35, "O": 0.2}, "T", "E", "L"), "HOTEL"),
        (({"U": 0.6, "ሀ": 0.4}, "ገ", "ር"), "ሀገር"),
        (("0", "2", {"一": 0.5, "-": 0.5}, "2", "3"), "02-23"),
        ("24H服務", "24H服務"),
        ("በ1997", "በ1997"),
    ],
)
def test_look_alikes_follow_their_word(prior, choices, text):
    assert decode(frames(*choices), prior).text == text


@given(st.integers(0, 10**6))
def test_the_likelihood_sums_every_alignment(seed):
    seen, totals = every_alignment(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ctc, "BLANK_POWER", 1)
        assert {text: math.exp(likelihood(seen, text)) for text in totals} == pytest.approx(totals)


def test_a_long_line_does_not_underflow():
    seen = frames(*[{"a": 0.5, "b": 0.5}] * 3000)
    assert likelihood(seen, "ab" * 1500) == pytest.approx(3000 * math.log(0.5), rel=0.001)


def vote(looks):
    """Counted after each look, as the recogniser does."""
    held = Vote(None)
    return [held.count([Ballot(*look) for look in looks[: n + 1]]) for n in range(len(looks))][-1]


def test_the_text_that_both_looks_allow_beats_the_surest():
    looks = [look({"R": 0.9, "B": 0.1}, "E"), look({"B": 0.6, "8": 0.39, "R": 0.01}, "E")]
    assert vote(looks) == ("BE", pytest.approx(math.log(0.06 / 0.009) / 2, abs=0.01))


def test_a_look_that_saw_nothing_does_not_win():
    assert vote([look(), look("A")])[0] == "A"
    assert vote([look(), look()])[0] == ""


def test_a_rival_differs_in_more_than_case():
    _, decoded = look({"O": 0.5, "o": 0.4, "Q": 0.1}, "K")
    assert (decoded.rival, decoded.margin) == ("QK", pytest.approx(math.log(5)))
    assert look("O", "K")[1].margin == math.inf


def test_the_character_set():
    assert (len(big5()), len(big5(common=True))) == (13_053, 5_401)
    assert set("鷄麺のㄅቐኸ፩። A龜") <= set(default_charset())
    assert len(set(default_charset())) == len(default_charset())


def test_folding_and_tokens():
    assert folded_match("Ｃafé-24", "CAFÉ 24") and not folded_match("臺", "台") and not folded_match("!", "?")
    assert tokens("24H服務 Tea-House ሰላም፡ዓለም። !") == ["24h", "服", "務", "teahouse", "ሰላም", "ዓለም"]


def test_new_words_add_to_a_prior():
    earlier = count_ngrams([{"tea": 1, "茶行": 1}])
    assert (
        count_ngrams([{"team": 1}], earlier).to_counts() == count_ngrams([{"tea": 1, "茶行": 1, "team": 1}]).to_counts()
    )


def test_a_known_word_gains_and_outlives_fine_tuning():
    earlier = count_ngrams([{"hotel": 1, "hotelier": 1}])
    prior = Prior(count_ngrams([{"茶行": 1}], earlier))
    gains = {text: prior.ending("", text) - prior.ending("", "x") for text in ("HOTEL", "茶行", "hoteli", "hotel zzzz")}
    assert gains == pytest.approx({"HOTEL": KNOWN_WORD, "茶行": KNOWN_WORD, "hoteli": 0, "hotel zzzz": KNOWN_WORD / 2})
