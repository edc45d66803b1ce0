"""The tracker's true count: against reference figures, shoes dealt out, and fair shuffles."""

import re
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.stats.power import ALPHA, POWER
from tests.helpers import FALSE_ALARM, Z, assert_calibrated


def hi_lo(routine, trials, deck="6x52", analyzer="hi_lo", rng=1, workers=1):
    run = {"deck": deck, "analyzers": analyzer, "rng": rng, "workers": workers}
    return ss.analyze(routine, trials, **run).hi_lo


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(
    ("routine", "reference"), [("marry", 6.95), ("stepladder", 5.92), ("plug, marry*2", 1.86)]
)
def test_the_reference_figures(routine, reference):
    found = hi_lo(routine, 4_000)
    assert found.headline.margin < 0.08
    assert abs(found.mean - reference) < Z * np.hypot(found.headline.margin / 2, 0.02)
    assert found.fair_mean == 0
    assert found.pvalue < 1e-9


@pytest.mark.parametrize(
    ("deck", "segment", "routine"),
    [("2x52", 26, "riffle"), ("new,Joker:2", 10, "overhand"), ("A:4,AS:9,2S:5,7H:6", 7, "cut")],
)
def test_it_is_the_mean_of_shoes_that_are_dealt_out(deck, segment, routine):
    names = ss.DeckSpec.parse(deck).names
    value = dict.fromkeys(["10", "J", "Q", "K", "A"], 1) | dict.fromkeys("23456", -1)
    tags = np.array([value.get(name[:-1], 0) for name in names])
    n, shoes = len(tags), 10_000
    learnt, dealt = ss.simulate(routine, 2 * shoes, deck=deck, rng=2).reshape(2, shoes, n)
    starts = np.arange(0, n, segment)
    sizes = np.diff([*starts, n])
    moved = np.zeros((len(starts), len(starts)))
    np.add.at(moved, (learnt // segment, np.arange(n) // segment), 1 / shoes)
    old = np.random.default_rng(2).permuted(np.tile(tags, (shoes, 1)), axis=1)
    expected = (np.add.reduceat(old, starts, axis=1) / sizes) @ moved
    new = np.add.reduceat(np.take_along_axis(old, dealt.astype(int), axis=1), starts, axis=1)
    picked = new[np.arange(shoes), expected[:, : n // segment].argmax(axis=1)] * 52 / segment

    found = hi_lo(routine, 4_000, deck, f"hi_lo({segment})")
    error = np.hypot(stats.sem(picked), found.headline.margin / 2)
    assert abs(found.mean - picked.mean()) < Z * error
    assert found.mean - found.fair_mean > 2 * Z * error
    assert found.fair_mean == pytest.approx(52 * tags.mean())


@pytest.mark.parametrize(
    ("deck", "trials", "runs"),
    [
        (52, 4, 60),
        pytest.param("6x52", 40, 300, marks=pytest.mark.slow),
        pytest.param("new,Joker:2", 400, 300, marks=pytest.mark.slow),
    ],
)
@pytest.mark.usefixtures("early_stopping")
def test_a_fair_shuffle_gives_nothing_however_few_shoes_the_map_is_learnt_on(deck, trials, runs):
    # Measured on the shoes that it was learnt on, a map of so few would seem to gain a lot.
    found = [hi_lo("fisher_yates", trials, deck, rng=seed) for seed in range(runs)]
    assert stats.ttest_1samp([one.mean for one in found], 0).pvalue > FALSE_ALARM
    assert_calibrated([one.pvalue for one in found])
    misses = sum(abs(one.mean) > one.headline.margin for one in found)
    assert misses <= stats.binom.isf(FALSE_ALARM, runs, 0.05)


@pytest.mark.slow
@pytest.mark.parametrize(("deck", "segment"), [("6x52", 26), ("6x52", 104), (52, 26)])
def test_the_gain_that_could_be_missed_is_found(deck, segment):
    run = {"trials": 1_000, "deck": deck, "analyzer": f"hi_lo({segment})"}
    gain = float(re.search(r"about ([\d.]+)", hi_lo("fisher_yates", **run).note)[1])
    share = gain / hi_lo("cut(0)", **run).mean

    @dataclass(frozen=True)
    class SometimesForgotten(ss.Shuffle, register=False):
        name = "sometimes_forgotten"

        def apply(self, decks, rng):
            is_kept = rng.random((len(decks), 1)) < share
            return np.where(is_kept, decks, rng.permuted(decks, axis=1))

    found = sum(hi_lo(SometimesForgotten(), **run, rng=seed).pvalue <= ALPHA for seed in range(60))
    assert found >= stats.binom.ppf(FALSE_ALARM, 60, POWER)


def test_a_last_cut_that_blinds_the_tracker_passes_no_routine():
    found = ss.analyze("marry, cut(any)", 400, deck="6x52", analyzers="hi_lo", rng=1)
    assert found.verdict == "no_verdict"
    missed = float(re.search(r"about ([\d.]+)", found.hi_lo.note)[1])
    assert missed > 2 * found.hi_lo.headline.margin


def test_one_seed_gives_one_result_on_any_number_of_workers():
    one, three = (hi_lo("plug", 5_000, workers=workers).to_dict() for workers in (1, 3))
    assert one == three


def test_one_shoe_is_too_few(figures):
    found = hi_lo("marry", 1)
    assert "Not tested: it takes one shoe to learn from" in words(found)
    assert "nan" not in found.explain()
    assert found.plot().get_ylabel() == "true count"


def test_the_picture_has_a_bar_for_each_segment(figures):
    found = hi_lo("marry", 100)
    heights = [bar.get_height() for bar in found.plot().patches]
    assert heights == pytest.approx(found.table["value"].tolist())
    assert heights[0] == pytest.approx(found.mean)
    assert sum(heights) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("deck", "analyzer", "message"),
    [
        (60, "hi_lo", "needs playing cards"),
        (52, "hi_lo(27)", "segment must be from 1 to 26, not 27"),
        ("6x52", "hi_lo(2)", "segment must be from 3 to 156, not 2"),
        ("6x52", "hi_lo(0)", "segment must be"),
    ],
)
def test_what_cannot_be_tracked_is_refused(deck, analyzer, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        hi_lo("cut", 10, deck, analyzer)


@pytest.mark.slow
def test_every_answer_for_blackjack_leads_with_it():
    run = {"game": "blackjack(2)", "trials": 300, "rng": 1, "workers": 1}
    comparison = ss.compare(["marry", "cut"], **run)
    curve = ss.mixing("marry", 2, **run)
    advice = ss.advise(**run, seconds=10)
    for result in (comparison, curve, advice):
        _, after_the_verdict = re.split(r"(?<=\.)\n", str(result), maxsplit=1)
        assert after_the_verdict.startswith(
            "Hi-Lo tracking, blind to cuts, finds a true count of +"
        )
    assert next(iter(comparison.analyses["marry"])) == "hi_lo"
    assert f"{curve.hi_lo['marry'].mean:+.2f} ± " in words(curve)
    assert list(advice.hi_lo) == [advice.routine]


@pytest.mark.slow
def test_gaining_nothing_does_not_make_a_routine_enough():
    found = ss.distance("cut(any)", game="blackjack(2)", precision=0.3, rng=1)
    (tracked,) = found.hi_lo.values()
    assert abs(tracked.mean) < Z * tracked.headline.margin / 2
    assert found.verdict == "not enough"
    assert not re.search(r"[a-z]\.\.", found.explain())
    assert "blind to cuts" in words(found)
    assert not ss.distance("cut", game="blackjack", deck=12, precision=0.3, rng=1).hi_lo
