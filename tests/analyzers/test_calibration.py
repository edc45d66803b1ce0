"""On fair decks a p-value falls below α at most α of the time; on known faults it falls."""

import itertools
import math
import re

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from shufflestats.analyzers.pearson import table_pvalue
from shufflestats.exact import fair, games
from shufflestats.features.bridge import pattern_law, points_law
from shufflestats.features.order import NEIGHBOURS_KEPT, RISING_SEQUENCES
from shufflestats.features.poker import category_law
from shufflestats.stats.multinomial import histogram_pvalues
from shufflestats.stats.permutation_table import detectable_error, pearson_cumulants
from shufflestats.stats.power import ALPHA, POWER, detectable_shift
from tests.helpers import FALSE_ALARM, all_orders, assert_calibrated, explained

pytestmark = pytest.mark.usefixtures("no_entropy_band")

EVERY_TEST = "poker, poker(players=6, cards=7), rising, position, neighbours"


def fair_pvalues(trials, runs, analyzers, deck=52):
    pvalues = {}
    run = {"deck": deck, "analyzers": analyzers, "workers": 1}
    for seed in range(runs):
        analysis = ss.analyze("fisher_yates", trials, rng=seed, **run)
        for name, result in [*analysis.items(), ("all together", analysis)]:
            pvalues.setdefault(name, []).append(result.pvalue)
    return pvalues


@pytest.mark.usefixtures("early_stopping")
@pytest.mark.parametrize(
    ("trials", "runs"),
    [
        (20, 100),
        (1_000, 100),
        pytest.param(20, 1_000, marks=pytest.mark.slow),
        pytest.param(1_000, 1_000, marks=pytest.mark.slow),
        pytest.param(10_000, 300, marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_every_pvalue_on_52_cards(trials, runs):
    for name, pvalues in fair_pvalues(trials, runs, EVERY_TEST).items():
        assert_calibrated(pvalues)
        # A test that never accuses anything would be calibrated too.
        fewest = stats.binom.ppf(FALSE_ALARM, runs, 0.25)
        assert np.sum(np.array(pvalues) <= 0.5) >= fewest, name


@pytest.mark.parametrize(
    "law",
    [
        RISING_SEQUENCES.fair_law(52),
        NEIGHBOURS_KEPT.fair_law(52),
        category_law(52, 5),
        category_law(52, 7),
        pattern_law(52),
        points_law(52),
        games.guesses_law(52),
        games.longest_clump_law(99, 37),
        fair.hypergeometric_law(60, 24, 7),
        np.array([0.5, 0.5]),
    ],
    ids=[
        "rising",
        "neighbours",
        "five cards",
        "seven cards",
        "pattern",
        "points",
        "guesses",
        "clump",
        "hand",
        "wins",
    ],
)
@pytest.mark.parametrize("batches", [10, pytest.param(100, marks=pytest.mark.slow)])
def test_the_histograms_of_long_runs(law, batches):
    # A fair histogram is multinomial, so it can be drawn without shuffling any deck.
    rng = np.random.default_rng(1)
    pvalues = []
    for _ in range(batches):
        histograms = rng.multinomial(10_000, law, 20)
        pvalues += histogram_pvalues(histograms, law, rng).tolist()
    assert_calibrated(pvalues)
    assert np.sum(np.array(pvalues) <= 0.5) >= stats.binom.ppf(FALSE_ALARM, len(pvalues), 0.25)


@pytest.mark.slow
@pytest.mark.usefixtures("early_stopping")
@pytest.mark.parametrize(
    ("deck", "trials"),
    [(3, 2), (3, 20), (3, 2_000), (5, 5), (10, 200), (30, 2), (52, 3), (312, 20), (1_050, 10)],
)
def test_every_pvalue_on_other_decks(deck, trials):
    for pvalues in fair_pvalues(trials, 600 if deck < 100 else 100, None, deck).values():
        assert_calibrated(pvalues)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "bins", "trials", "runs"),
    [
        (2, 2, 50, 1_000),
        (4, 4, 5, 1_000),
        (3, 3, 1_700, 3_000),
        (30, 30, 3, 20_000),
        (52, 52, 20, 20_000),
        (203, 20, 4, 5_000),
    ],
)
def test_the_position_test_far_into_the_tail(n, bins, trials, runs):
    rng, bin_of = np.random.default_rng(n), np.arange(n) * bins // n
    start, pvalues = np.tile(np.arange(n), (trials, 1)), []
    for _ in range(runs):
        cells = rng.permuted(start, axis=1) * bins + bin_of
        counts = np.bincount(cells.ravel(), minlength=n * bins).reshape(n, bins)
        pvalues.append(table_pvalue(counts, np.bincount(bin_of), rng))
    assert_calibrated(pvalues)


@pytest.mark.parametrize("bin_of", [[0, 1, 2, 3], [0, 0, 1, 2], [0, 0, 0, 1]])
def test_pearson_moments_match_every_sample_of_three_decks(bin_of):
    widths = np.bincount(bin_of)
    one_deck = np.eye(len(widths))[np.array(bin_of)[all_orders(4)]]
    tables = np.array([sum(three) for three in itertools.product(one_deck, repeat=3)])
    pearson = ((tables - 0.75 * widths) ** 2 / (0.75 * widths)).sum(axis=(1, 2))
    moments = pearson.mean(), pearson.var(), stats.moment(pearson, 3)
    assert pearson_cumulants(widths, 3) == pytest.approx(moments)


@pytest.mark.parametrize(
    ("analyzer", "routine", "trials", "deck"),
    [
        ("poker", "overhand", 20, 52),
        ("poker", "riffle*2", 1_000, 52),
        ("poker(players=6, cards=7)", "riffle*2", 10_000, 52),
        ("rising", "riffle*5", 20, 52),
        ("rising", "riffle*7", 1_000, 52),
        ("rising", "riffle*10", 20_000, 52),
        ("position", "riffle", 20, 52),
        ("position", "naive_swap", 10_000, 52),
        ("position", "sattolo", 100, 4),
        ("position", "riffle", 200, 2),
        ("position", "riffle*2", 50, 2_000),
        ("neighbours", "overhand*10", 20, 52),
        ("neighbours", "cut(any)", 20, 52),
    ],
)
@pytest.mark.slow
def test_each_test_rejects_its_control(analyzer, routine, trials, deck):
    assert ss.analyze(routine, trials, deck=deck, analyzers=analyzer, rng=1).pvalue < 1e-6


def assert_reliably_found(pvalues):
    fewest = stats.binom.ppf(FALSE_ALARM, len(pvalues), POWER)
    assert np.sum(np.array(pvalues) <= ALPHA) >= fewest


def test_the_shift_that_could_be_missed_is_about_where_power_begins():
    law, values, trials = RISING_SEQUENCES.fair_law(52), np.arange(53), 5_000
    variance, rng = 53 / 12, np.random.default_rng(1)
    tilted = law * np.exp(detectable_shift(variance, trials) / variance * values)
    samples = rng.multinomial(trials, tilted / tilted.sum(), 1_000)
    assert_reliably_found(histogram_pvalues(samples, law, rng))


@pytest.mark.parametrize("analyzer", ["poker", "poker(cards=7)"])
def test_the_change_in_poker_hands_that_could_be_missed(analyzer):
    poker = ss.analyze("fisher_yates", 10_000, analyzers=analyzer, rng=1).poker
    change = float(re.search(r"([\d.]+) points", poker.note)[1]) / 100
    fair = poker.shares["fair"].to_numpy()
    biased, rng = fair + change * np.array([-1, 1, *[0] * 7]), np.random.default_rng(1)
    samples = rng.multinomial(10_000, biased, 1_000)
    assert_reliably_found(histogram_pvalues(samples, fair, rng))


def test_the_table_error_that_could_be_missed():
    n, trials, rng = 32, 2_000, np.random.default_rng(1)
    # With this chance, a deck keeps even cards at even positions: every cell is off by as much.
    error, pvalues = detectable_error(n, n, trials), []
    for _ in range(100):
        keys = rng.random((trials, n))
        decks, kept = np.argsort(keys), rng.random(trials) < error
        for side in (0, 1):
            decks[kept, side::2] = 2 * np.argsort(keys[kept, side::2]) + side
        counts = np.bincount((decks * n + np.arange(n)).ravel()).reshape(n, n)
        pvalues.append(table_pvalue(counts, np.ones(n, dtype=int), rng))
    assert_reliably_found(pvalues)


@pytest.mark.parametrize(
    ("deck", "trials", "declining"),
    [(1, 50, ["rising", "position", "neighbours"]), (2, 50, ["neighbours"]), (52, 1, ["position"])],
)
def test_a_test_that_declines_says_why(deck, trials, declining):
    analysis = ss.analyze("fisher_yates", trials, deck=deck, rng=1)
    assert [name for name in analysis if math.isnan(analysis[name].pvalue)] == declining
    assert all(f"Not tested: {analysis[name].note}" in explained(analysis) for name in declining)
