"""The analyzers' numbers, against published values and counts made another way."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.analyzers import poker as poker_module
from shufflestats.analyzers.position import mean_entropy
from shufflestats.stats.entropy import corrected_entropy, expected_entropy
from tests.helpers import FALSE_ALARM, Z, explained

ROUNDING = 0.0005


@pytest.mark.parametrize(
    ("routine", "mean"),
    [
        *(
            (f"riffle*{k}", mean)
            for k, mean in enumerate([2, 4, 7.949, 14.099, 19.605, 22.948, 24.71], 1)
        ),
        ("fisher_yates", 26.5),
    ],
)
def test_mean_rising_sequences(routine, mean):
    rising = ss.analyze(routine, 1_000_000, analyzers="rising", rng=1).rising
    assert abs(rising.mean - mean) <= ROUNDING + Z * rising.headline.margin / 1.96
    assert rising.fair_mean == pytest.approx(26.5)
    assert rising.table.index.tolist() == list(range(1, 53))
    assert rising.table.sum().tolist() == pytest.approx([1_000_000] * 2)


@pytest.mark.parametrize(("riffles", "bits"), list(enumerate([4.138, 5.248, 5.603, 5.676], 1)))
def test_mean_position_entropy(riffles, bits):
    position = ss.analyze(f"riffle*{riffles}", 1_000_000, analyzers="position", rng=1).position
    assert abs(position.mean_entropy - bits) <= ROUNDING + Z * position.headline.margin / 1.96


def test_the_position_table_is_card_by_position(backend):
    position = ss.analyze("cut(1)", 10, deck=3).position
    assert position.counts.tolist() == [[0, 0, 10], [10, 0, 0], [0, 10, 0]]


def test_entropy_by_card_and_by_position_are_different_things():
    # The top card can go anywhere, but only two cards can be on top.
    position = ss.analyze("top_to_random", 200_000, deck=8, rng=1).position
    assert position.entropy[0] == pytest.approx(3, abs=0.001)
    assert position.position_entropy[0] == pytest.approx(stats.entropy([1, 7], base=2), abs=0.01)


def test_corrected_entropy_is_the_jackknife():
    sample = [0] * 5 + [1] * 3 + [3]

    def plug_in(values):
        return stats.entropy(np.bincount(values), base=2)

    without_one = np.mean([plug_in(np.delete(sample, i)) for i in range(9)])
    jackknife = 9 * plug_in(sample) - 8 * without_one
    assert corrected_entropy(np.bincount(sample)) == pytest.approx(jackknife)


def test_expected_entropy_matches_all_samples():
    chances = np.array([0.5, 0.25, 0.25])
    samples = itertools.product(range(3), repeat=5)
    mean = sum(chances[list(s)].prod() * corrected_entropy(np.bincount(s)) for s in samples)
    assert expected_entropy(chances, 5) == pytest.approx(mean)
    assert expected_entropy(np.full(52, 1 / 52), 10**12) == pytest.approx(math.log2(52))


@pytest.mark.parametrize("trials", [20, 1_000])
@pytest.mark.slow
def test_fair_entropies_centre_on_the_fair_value_and_fill_the_band(trials):
    run = {"trials": trials, "analyzers": "position", "workers": 1}
    runs = [ss.analyze("fisher_yates", **run, rng=seed).position for seed in range(30)]
    means = [run.mean_entropy for run in runs]
    assert abs(np.mean(means) - runs[0].fair_entropy) < Z * stats.sem(means)
    inside = [
        np.mean((r.fair_band[0] - 1e-9 <= r.entropy) & (r.entropy <= r.fair_band[1] + 1e-9))
        for r in runs
    ]
    assert 0.95 - Z * stats.sem(inside) < np.mean(inside) < 0.99
    # Uncorrected, 1,000 fair decks give 5.662.
    assert (abs(runs[0].fair_entropy - math.log2(52)) < 0.001) == (trials == 1_000)
    for result in (runs[0], ss.compare("fisher_yates", **run, rng=1)):
        assert ("Entropy is biased" in explained(result)) == (trials == 20)
    covered = [abs(run.mean_entropy - math.log2(52)) <= run.headline.margin for run in runs]
    assert math.isnan(runs[0].headline.margin) if trials == 20 else np.mean(covered) >= 0.95


@pytest.mark.usefixtures("no_entropy_band")
def test_a_large_deck_is_binned_and_says_so(backend):
    assert ss.analyze("cut", 5, deck=1_000, analyzers="position").position.counts.shape[1] == 1_000
    position = ss.analyze("reverse", 5, deck=1_050, analyzers="position").position
    assert position.counts.shape == (1_050, 100)
    assert np.array_equal(position.counts.sum(axis=0), 5 * position.bin_widths)
    assert position.counts[0, -1] == 5
    assert "binned into 100" in explained(position)
    assert "100 bins" in position.headline.meaning


DEALS = {
    "poker": [[0, 1, 2, 3, 4]],
    "poker(cards=7)": [[0, 1, 2, 3, 4, 5, 6]],
    "poker(players=2)": [[0, 2, 4, 6, 8], [1, 3, 5, 7, 9]],
    "poker(players=2, deal=blocks)": [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]],
    "poker(players=2, cards=7)": [[0, 2, 4, 5, 6, 7, 8], [1, 3, 4, 5, 6, 7, 8]],
    "poker(players=2, cards=7, burn=1)": [[0, 2, 5, 6, 7, 9, 11], [1, 3, 5, 6, 7, 9, 11]],
    "poker(players=2, cards=7, shared=0)": [list(range(0, 14, 2)), list(range(1, 14, 2))],
    "poker(players=10)": [list(range(seat, 50, 10)) for seat in range(10)],
    "poker(10, 7, blocks)": [[2 * seat, 2 * seat + 1, *range(20, 25)] for seat in range(10)],
}


@pytest.mark.parametrize("analyzer", DEALS)
def test_each_seat_gets_the_right_cards(analyzer):
    run = {"routine": "riffle*2", "trials": 3_000, "deck": "fournier", "rng": 1}
    cards = ss.DeckSpec.parse("fournier").numbers[ss.simulate(**run)]
    seats = [np.bincount(ss.poker_category(cards[:, own]), minlength=9) for own in DEALS[analyzer]]
    poker = ss.analyze(**run, analyzers=analyzer).poker
    assert np.array_equal(poker.by_seat.T, seats)
    assert poker.table["observed"].tolist() == np.sum(seats, axis=0).tolist()
    assert poker.table["expected"].sum() == pytest.approx(3_000 * len(seats))


def test_poker_expects_the_published_frequencies():
    five, seven = ss.analyze("cut", 1_000, analyzers="poker, poker(cards=7)").values()
    assert five.table.loc["pair", "expected"] == pytest.approx(1_000 * 1098240 / 2598960)
    assert seven.table.loc["flush", "expected"] == pytest.approx(1_000 * 4047644 / 133784560)


def test_counts_that_happen_to_be_even_still_have_a_margin():
    entropy = mean_entropy(np.full((2, 2), 10))
    assert entropy.value - entropy.margin < 1 < entropy.value


def test_poker_intervals_allow_for_a_shared_board(monkeypatch):
    # The p-values cost most of the time, and are no part of the intervals.
    monkeypatch.setattr(poker_module, "histogram_pvalues", lambda counts, *_: np.ones(len(counts)))
    analyzer, runs = "poker(players=10, cards=7)", 300
    shares = [
        ss.analyze("fisher_yates", 400, analyzers=analyzer, rng=s).poker.shares for s in range(runs)
    ]
    misses = sum(((one.fair < one.low) | (one.fair > one.high)).astype(int) for one in shares)
    assert misses.max() <= stats.binom.isf(FALSE_ALARM, runs, 0.05)
    assert misses.sum() > 0


@pytest.mark.parametrize(
    ("analyzer", "cause"),
    [
        ("poker(players=11)", "from 1 to 10"),
        ("poker(cards=4)", "from 5 to 7"),
        ("poker(players=8, cards=7, shared=0)", "takes 56 cards"),
        ("poker(burn=1)", "burn needs shared cards"),
        ("poker(deal=riffle*2)", "a number or a word"),
        ("pokr", "Did you mean 'poker'"),
        ("rising*2", "not repeated"),
        ([], "analyzers is empty"),
        ([3], "an analyzer is text"),
    ],
)
def test_bad_analyzers_are_refused(analyzer, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.analyze("riffle", analyzers=analyzer)


@pytest.mark.parametrize("deck", [60, "6x52", "red:26,black:26"])
@pytest.mark.usefixtures("no_entropy_band")
def test_poker_is_left_out_or_refuses_on_other_decks(deck):
    analysis = ss.analyze("riffle", 10, deck=deck)
    assert list(analysis) == ["rising", "position", "neighbours"]
    assert "Left out: poker needs the 52 playing cards" in explained(analysis)
    with pytest.raises(AttributeError, match="poker was left out"):
        _ = analysis.poker
    with pytest.raises(ss.ShuffleStatsError, match="needs the 52 playing cards"):
        ss.analyze("riffle", 10, deck=deck, analyzers=["poker"])
