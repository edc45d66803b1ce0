"""Each likelihood ratio against brute force on small decks, and against known distances."""

import math
import pickle
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.distance.likelihoods import annealing, biased, sub_decks
from shufflestats.distance.likelihoods.annealing import AnnealedRatio
from shufflestats.distance.likelihoods.biased import BiasedRiffleRatio
from shufflestats.distance.likelihoods.choose import likelihood_ratios
from shufflestats.distance.likelihoods.declared import DeclaredRatio
from shufflestats.distance.likelihoods.labels import LabelLaw
from shufflestats.distance.likelihoods.numberings import NumberedRatio
from shufflestats.distance.likelihoods.rising import RisingSequenceRatio
from shufflestats.distance.likelihoods.sub_decks import SubDeckRatio
from shufflestats.distance.likelihoods.two_kinds import TwoKindsRatio
from shufflestats.shuffles.laws import followed_by
from tests.helpers import Z, all_orders, on_each_backend

RIFFLE = ss.Riffle()
HUMAN = ss.HumanRiffle()
RANKS_IN_BLOCKS = ",".join(f"rank{rank}:4" for rank in range(13))


def best_ratio(steps, deck):
    return likelihood_ratios(steps, ss.DeckSpec.parse(deck))[0]


def log_ratios(ratio, decks, effort=1):
    return ratio.log_ratios(decks, np.random.default_rng(2), effort)


@cache
def fair_decks(trials, deck):
    n = len(ss.DeckSpec.parse(deck))
    return np.random.default_rng(1).permuted(np.tile(np.arange(n), (trials, 1)), axis=1)


def brute_force(steps, deck):
    """Return every order, and the likelihood ratio of its kinds from the models' whole laws."""
    spec = ss.DeckSpec.parse(deck)
    orders = all_orders(len(spec))
    law = followed_by(*(step.law(len(spec)) for step in steps))
    chances = np.array([law.get(tuple(order), 0) for order in orders.tolist()])
    codes = spec.kinds[orders] @ len(spec) ** np.arange(len(spec))
    arrangement = np.unique(codes, return_inverse=True)[1]
    by_arrangement = np.bincount(arrangement, chances)
    return orders, by_arrangement[arrangement] * len(by_arrangement)


def has_mean(values, mean, slack=1e-9):
    return abs(values.mean() - mean) <= Z * values.std(ddof=1) / math.sqrt(len(values)) + slack


def shortfalls(logs):
    return np.maximum(-np.expm1(logs), 0)


@pytest.mark.parametrize(
    ("steps", "deck", "method"),
    [
        ([RIFFLE], 1, RisingSequenceRatio),
        ([RIFFLE] * 2, 6, RisingSequenceRatio),
        ([ss.Riffle(piles=3), ss.Riffle(bias=1), RIFFLE], 5, RisingSequenceRatio),
        ([ss.Riffle(bias=0), ss.Riffle(piles=1)], 5, RisingSequenceRatio),
        ([ss.Riffle(bias=0.3)], 7, BiasedRiffleRatio),
        ([ss.Riffle(bias=0.3), RIFFLE, ss.Riffle(bias=0.9)], 6, BiasedRiffleRatio),
        ([ss.Riffle(piles=3), ss.Riffle(bias=0.2)], 5, BiasedRiffleRatio),
        ([ss.Riffle(bias=0.1), ss.Riffle(bias=0.7), ss.Riffle(bias=0.8)] * 6, 5, SubDeckRatio),
        ([HUMAN], 6, DeclaredRatio),
        ([ss.ClumpyRiffle(0.2)], 5, DeclaredRatio),
        ([RIFFLE], "a:3,b:4", TwoKindsRatio),
        ([RIFFLE] * 2, "a:1,b:4", TwoKindsRatio),
        ([RIFFLE] * 6, "a:4,b:1", TwoKindsRatio),
        ([ss.Riffle(piles=5)] * 2, "a:2,b:4", TwoKindsRatio),
        ([ss.Riffle(bias=1)], "a:2,b:3", TwoKindsRatio),
        ([ss.Riffle(bias=0.2), ss.Riffle(piles=3), ss.Riffle(bias=0.6)], "a:4,b:2", TwoKindsRatio),
    ],
)
def test_an_exact_ratio_is_that_of_the_whole_law(steps, deck, method, backend):
    ratio = pickle.loads(pickle.dumps(best_ratio(steps, deck)))
    orders, expected = brute_force(steps, deck)
    assert type(ratio) is method
    assert ratio.is_exact
    assert ratio.effort_for(0.01) == 1
    np.testing.assert_allclose(np.exp(log_ratios(ratio, orders)), expected, rtol=1e-9)


@pytest.mark.parametrize("n", [52, biased._MOST_CARDS_WITHOUT_LOGS, 3_000])
def test_running_totals_do_not_underflow_on_large_decks(n):
    labels = LabelLaw.of([RIFFLE] * 8)
    decks = ss.simulate("riffle*8", 2, deck=n, rng=1)
    expected = log_ratios(RisingSequenceRatio(n, 256), decks)
    np.testing.assert_allclose(log_ratios(BiasedRiffleRatio(n, labels), decks), expected, atol=1e-6)


@pytest.mark.parametrize("n", [52, sub_decks.MOST_CARDS])
def test_the_two_sums_for_biased_riffles_agree(n):
    labels = LabelLaw.of([ss.Riffle(bias=0.3), RIFFLE, ss.Riffle(bias=0.8)] * 3)
    decks = np.vstack([fair_decks(3, n), np.arange(n), np.arange(n)[::-1]])
    expected = log_ratios(BiasedRiffleRatio(n, labels), decks)
    actual = log_ratios(SubDeckRatio(n, labels), decks)
    np.testing.assert_allclose(np.exp(actual), np.exp(expected), rtol=1e-9, atol=1e-40)


@pytest.mark.parametrize(("deck", "riffles"), [("a:24,b:36", 8), ("a:400,b:600", 12)])
def test_the_gauss_rule_gives_the_sum_over_all_labels(deck, riffles):
    all_but_plain = [ss.Riffle(bias=0.5 + 1e-14)] * riffles
    decks = fair_decks(20, deck)
    np.testing.assert_allclose(
        log_ratios(best_ratio([RIFFLE] * riffles, deck), decks),
        log_ratios(best_ratio(all_but_plain, deck), decks),
        atol=1e-9,
    )


@pytest.mark.parametrize(
    ("steps", "deck", "effort", "distance"),
    [
        ([RIFFLE] * 7, 52, 1, 0.334),
        ([ss.Riffle(bias=0.4)] * 7, 52, 1, 0.463),
        ([ss.Riffle(bias=0.4)] * 8, 52, 1, 0.257),
        ([ss.Riffle(bias=0.3)] * 10, 52, 1, 0.287),
        ([RIFFLE], "red:26,black:26", 1, 0.580),
        ([RIFFLE] * 2, "red:26,black:26", 1, 0.359),
        ([RIFFLE] * 3, "red:26,black:26", 1, 0.208),
        ([RIFFLE] * 4, "red:26,black:26", 1, 0.105),
        ([RIFFLE] * 5, "red:26,black:26", 1, 0.053),
        ([RIFFLE] * 7, "red:26,black:26", 1, 0.013),
        ([RIFFLE] * 2, "land:24,spell:36", 1, 0.497),
        ([RIFFLE] * 3, "land:24,spell:36", 1, 0.225),
        ([RIFFLE] * 4, "land:24,spell:36", 1, 0.114),
        ([RIFFLE] * 5, "land:24,spell:36", 1, 0.057),
        ([RIFFLE] * 7, "land:24,spell:36", 1, 0.014),
        ([RIFFLE] * 7, RANKS_IN_BLOCKS, 400, 0.058),
        ([RIFFLE] * 7, "4x13", 400, 0.168),
    ],
)
def test_fair_decks_give_the_known_distance_and_a_mean_ratio_of_one(steps, deck, effort, distance):
    ratio = best_ratio(steps, deck)
    decks = fair_decks(20_000, deck)[: int(4e7 / ratio.nanoseconds(effort))]
    logs = log_ratios(ratio, decks, effort)
    # The figures are themselves estimates, good to 0.002.
    assert has_mean(shortfalls(logs), distance, slack=0.002)
    # After one riffle, most of the mean comes from decks that are too rare to meet.
    assert len(steps) == 1 or has_mean(np.exp(logs), 1)


WIDE_CUT = ss.HumanRiffle(spread=0.15)
ESTIMATES = [
    ([WIDE_CUT] * 3, 7, AnnealedRatio),
    ([HUMAN] * 2, 5, AnnealedRatio),
    ([WIDE_CUT] * 7, 5, AnnealedRatio),
    ([ss.ClumpyRiffle(0.3), ss.Riffle(bias=0.3), WIDE_CUT], 6, AnnealedRatio),
    ([ss.Riffle(cut=2), ss.Riffle(piles=4), ss.Riffle(cut=(3, 4))], 5, AnnealedRatio),
    ([ss.HumanRiffle(spread=0), ss.ClumpyRiffle()], 5, AnnealedRatio),
    ([RIFFLE] * 2, "a,b,c,a,b,a", NumberedRatio),
    ([ss.Riffle(bias=0.3)] * 2, "a:2,b:2,c:1", NumberedRatio),
    ([ss.ClumpyRiffle(0.2)], "a:3,b:3", NumberedRatio),
    ([WIDE_CUT] * 2, "a:2,b:3", NumberedRatio),
]


def matches_brute_force(ratio, steps, deck, effort):
    """Tell whether the estimates for some orders, from rare to common, have the right means."""
    orders, expected = brute_force(steps, deck)
    ranked = np.argsort(expected, kind="stable")
    possible = ranked[expected[ranked] > 0.01]
    picked = [ranked[0], *possible[np.linspace(0, len(possible) - 1, 4).astype(int)]]
    repeats = 2_000
    logs = log_ratios(ratio, np.repeat(orders[picked], repeats, axis=0), effort)
    estimates = np.exp(logs).reshape(-1, repeats)
    return all(map(has_mean, estimates, expected[picked]))


@pytest.mark.parametrize(("steps", "deck", "method"), ESTIMATES)
@pytest.mark.slow
def test_an_estimate_has_the_exact_ratio_as_its_mean(steps, deck, method):
    ratio = pickle.loads(pickle.dumps(best_ratio(steps, deck)))
    assert type(ratio) is method
    assert not ratio.is_exact
    effort = 2 if method is NumberedRatio else ratio.effort_for(1)
    assert matches_brute_force(ratio, steps, deck, effort)


@pytest.mark.slow
def test_annealing_is_unbiased_however_few_its_steps():
    steps = [ss.ClumpyRiffle(0.35), ss.HumanRiffle(spread=0.3), RIFFLE]
    for effort in (1, 3):
        assert matches_brute_force(best_ratio(steps, 6), steps, 6, effort)


def test_labels_drawn_and_then_sorted_would_be_caught(monkeypatch):
    uniform_chains = annealing._uniform_chains

    def too_few_ties(decks, k, rng):
        chains = uniform_chains(decks, k, rng)
        room = chains.gaps.sum(axis=0)[:, None]
        slack = np.sort(rng.integers(0, room + 1, decks.shape), axis=1)
        return chains._replace(gaps=np.diff(slack, axis=1, prepend=0, append=room).T.copy())

    monkeypatch.setattr(annealing, "_uniform_chains", too_few_ties)
    steps = [ss.ClumpyRiffle(0.35), ss.HumanRiffle(spread=0.3), RIFFLE]
    assert not matches_brute_force(best_ratio(steps, 6), steps, 6, 1)


@dataclass(frozen=True)
class MeanOfLogs:
    """A tempting estimate that is biased: it averages the logs of two unbiased ones."""

    unbiased: object

    def log_ratios(self, decks, rng, effort):
        return np.mean([self.unbiased.log_ratios(decks, rng, effort) for _ in range(2)], axis=0)


@pytest.mark.parametrize(
    ("steps", "deck", "effort", "trials"),
    [
        ([WIDE_CUT] * 4, 7, 5, 8_000),
        ([ss.ClumpyRiffle(0.4)] * 8, 52, 5, 3_000),
        ([RIFFLE] * 3, "2x3", 1, 20_000),
        ([RIFFLE] * 7, RANKS_IN_BLOCKS, 1, 5_000),
    ],
)
def test_an_estimate_has_mean_one_on_fair_decks_and_a_biased_one_has_not(
    steps, deck, effort, trials
):
    ratio = best_ratio(steps, deck)
    decks = fair_decks(trials, deck)
    assert has_mean(np.exp(log_ratios(ratio, decks, effort)), 1)
    assert not has_mean(np.exp(log_ratios(MeanOfLogs(ratio), decks, effort)), 1)


@pytest.mark.parametrize("n", [52, 70])
def test_annealing_recovers_the_exact_ratio_of_biased_riffles_on_a_real_deck(n):
    steps = [ss.Riffle(bias=bias) for bias in (0.4, 0.5, 0.55, 0.45, 0.5, 0.6, 0.5, 0.42)]
    decks = fair_decks(400, n)
    errors = log_ratios(AnnealedRatio.of(steps, n), decks, 40) - log_ratios(
        best_ratio(steps, n), decks
    )
    assert has_mean(np.exp(errors), 1)


@pytest.mark.parametrize(
    ("steps", "deck", "trials", "effort"),
    [
        ([HUMAN] * 2, 2, 3, 4),
        ([HUMAN, ss.Riffle(cut=5), ss.ClumpyRiffle()] * 2, 12, 70, 9),
        ([HUMAN] * 7, 52, 3, 5),
        ([HUMAN] * 30, 63, 2, 1),
        ([HUMAN] * 8, 64, 2, 2),
        ([HUMAN] * 8, 65, 2, 2),
        ([HUMAN] * 9, 128, 2, 1),
        ([ss.Riffle(cut=1), HUMAN] * 5, 150, 2, 1),
        ([ss.Riffle(bias=0.4)] * 7, 52, 40, 1),
        ([RIFFLE] * 10, "6x52", 3, 5),
    ],
)
def test_both_back_ends_give_the_same_bits(steps, deck, trials, effort):
    ratio = best_ratio(steps, deck)
    if isinstance(ratio, AnnealedRatio):
        # With the true cuts left out, no estimate is 0, which would hide a difference.
        paths = [replace(path, weights=path.target) for path in ratio.paths]
        ratio = replace(ratio, paths=tuple(paths))
    outcomes = on_each_backend(lambda: log_ratios(ratio, fair_decks(trials, deck), effort))
    assert np.isfinite(outcomes[0]).all()
    assert np.array_equal(outcomes[0], outcomes[-1])


@pytest.mark.parametrize("steps", [[HUMAN] * 7, [ss.ClumpyRiffle(0.35)] * 7])
def test_the_effort_for_a_variance_gives_about_that_variance(steps):
    ratio = best_ratio(steps, 52)
    twice = log_ratios(ratio, np.repeat(fair_decks(100, 52), 2, axis=0), ratio.effort_for(2))
    assert 1 < twice.reshape(-1, 2).var(axis=1, ddof=1).mean() < 4


@pytest.mark.slow
def test_annealing_bounds_seven_human_riffles_closely():
    ratio = best_ratio([HUMAN] * 7, 52)
    logs = log_ratios(ratio, fair_decks(1_000, 52), ratio.effort_for(0.1))
    # Another annealer, with as much noise, gave 0.386 with a standard error of 0.015.
    assert has_mean(shortfalls(logs), 0.386, slack=0.03)
    assert has_mean(np.exp(logs), 1)


def test_pausing_for_a_cancellation_does_not_change_the_estimate(monkeypatch):
    ratio = best_ratio([HUMAN] * 7, 20)
    at_once = log_ratios(ratio, fair_decks(5, 20), 11)
    monkeypatch.setattr(annealing, "_NANOSECONDS_AT_ONCE", 1)
    assert np.array_equal(log_ratios(ratio, fair_decks(5, 20), 11), at_once)


@pytest.mark.parametrize(
    ("steps", "deck"),
    [
        ([ss.Mash()] * 2, 52),
        ([RIFFLE, ss.Cut()], "red:26,black:26"),
        ([HUMAN, ss.Riffle(piles=3)], 52),
        ([HUMAN] * (annealing.MOST_RIFFLES + 1), 52),
        ([HUMAN] * 12, annealing.MOST_CARDS + 1),
        ([ss.ClumpyRiffle(1)] * 7, 52),
        ([ss.ClumpyRiffle(0.05)] * 7, 52),
        ([ss.Riffle(bias=0.3), ss.Riffle(piles=10**9)], 10_000),
    ],
)
def test_a_routine_beyond_every_method_is_declined(steps, deck):
    assert likelihood_ratios(steps, ss.DeckSpec.parse(deck)) == []


def test_a_subclass_that_shuffles_its_own_way_is_not_taken_for_a_riffle():
    class Lazy(ss.Riffle):
        def apply(self, decks, rng):
            return decks

    for deck in (52, "red:26,black:26"):
        for times in (1, 7):
            assert likelihood_ratios([Lazy()] * times, ss.DeckSpec.parse(deck)) == []


def test_a_users_log_prob_is_used_and_checked():
    @dataclass(frozen=True)
    class Fair(ss.Shuffle):
        error: float = 0

        def apply(self, decks, rng):
            return rng.permuted(decks, axis=1)

        def log_prob(self, orders):
            return np.full(len(orders), self.error - math.lgamma(orders.shape[1] + 1))

    assert not log_ratios(best_ratio([Fair()], 5), fair_decks(3, 5)).any()
    for error in (math.nan, 10):
        with pytest.raises(ss.ShuffleStatsError, match=r"Fair\.log_prob must return"):
            log_ratios(best_ratio([Fair(error)], 5), fair_decks(3, 5))


@pytest.mark.parametrize(
    ("steps", "deck"),
    [
        ([RIFFLE] * 500, "a:2,b:3"),
        ([ss.Riffle(bias=0.3)], 5),
        ([HUMAN], 5),
        ([HUMAN] * 2, 5),
        ([RIFFLE] * 500, "a,b,a,b,a"),
    ],
)
def test_no_decks_are_fine_and_decks_of_another_size_are_refused(steps, deck):
    ratio = best_ratio(steps, deck)
    assert log_ratios(ratio, fair_decks(0, 5)).shape == (0,)
    with pytest.raises(ss.ShuffleStatsError, match="must hold the 5 positions"):
        log_ratios(ratio, fair_decks(3, 6))
