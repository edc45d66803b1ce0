"""With the exact forms switched off, each method's interval holds the exact distance.

Each is run at a large alpha, where a wrong bound shows in few runs, and must also come near the
truth, so that an interval of 0 to 1 would not pass.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from scipy import stats
from shufflestats.distance.estimator import bound_distance, likelihood_bounds

import shufflestats as ss
from shufflestats.distance.estimated_likelihood import estimated_likelihood_bound
from shufflestats.distance.goal import Goal
from shufflestats.distance.interval import UNKNOWN
from shufflestats.distance.likelihoods.choose import likelihood_ratios
from shufflestats.distance.readings import decks_for_width
from shufflestats.distance.steps import Stretch
from shufflestats.distance.surprisal import surprisal_bound
from shufflestats.distance.watcher import Watcher, reading_bound, small_deck_readings
from shufflestats.distance.witness_bound import WitnessBound
from shufflestats.engine.runner import Runner
from shufflestats.features.feature import Feature
from shufflestats.features.order import RISING_SEQUENCES
from shufflestats.sampler import Sampler
from tests.helpers import FALSE_ALARM, riffle_distance

ALPHA = 0.1
RUNS = 40
ALLOWED = stats.binom.isf(FALSE_ALARM, RUNS, ALPHA)


def sampler_of(routine, deck):
    return Sampler.prepare(ss.parse(routine), ss.DeckSpec.parse(deck))


def goal_of(seed, seconds, precision=0.001):
    return Goal(Runner(1, seed, 1), precision, seconds, use_exact=False)


@cache
def truth(routine, deck):
    if deck == 52:
        return riffle_distance(52, int(routine.removeprefix("riffle*")))
    return ss.exact.total_variation(routine, deck=deck)


def ends_of(intervals):
    return np.array([(one.lower.value, one.upper.value) for one in intervals]).T


def misses(intervals, distance):
    lower, upper = ends_of(intervals)
    assert max(one.overlap for one in intervals) < 0.05
    return np.count_nonzero((lower > distance + 1e-12) | (upper < distance - 1e-12))


@pytest.mark.parametrize(
    ("routine", "deck", "slack"),
    [
        # One step's surprisal is that of the order itself, so its bound aims at the very distance.
        ("mash", 5, 0.03),
        ("fisher_yates", 7, 0.03),
        ("overhand(p=0.4)", 6, 0.03),
        ("human_riffle", 7, 0.03),
        ("riffle*7", 52, 0.06),
        ("mash, cut(any)", 7, 0.2),
        ("thorp*2, naive_swap, thorp", 5, 1),
        ("mash", "a:3,b:4", 0.3),
    ],
)
def test_too_little_randomness(routine, deck, slack):
    sampler = sampler_of(routine, deck)
    seconds = 1_000 * 30e-9 * sampler.n * 3
    found = [surprisal_bound(sampler, ALPHA, goal_of(s, seconds), UNKNOWN) for s in range(RUNS)]
    assert misses(found, truth(routine, deck)) <= ALLOWED
    assert np.median(ends_of(found)[0]) > truth(routine, deck) - slack


@pytest.mark.parametrize(
    ("routine", "deck"),
    [
        ("riffle*7", 52),
        ("riffle*10", 52),
        ("riffle(bias=0.3)*3", 6),
        ("pile(3), riffle(bias=0.7), riffle*2, monge", 7),
        ("riffle*2", "a:3,b:4"),
        ("reverse, riffle", "a:2,b:4"),
        ("shelf(2)", 6),
        ("fisher_yates", 6),
    ],
)
def test_a_known_likelihood(routine, deck):
    sampler = sampler_of(routine, deck)
    goals = [goal_of(seed, 0.003) for seed in range(RUNS)]
    found = [likelihood_bounds(sampler, ALPHA, goal, UNKNOWN) for goal in goals]
    assert misses(found, truth(routine, deck)) <= ALLOWED
    assert np.median([one.width for one in found]) < 0.08


@pytest.mark.slow
@pytest.mark.parametrize(
    ("routine", "deck"),
    [
        ("riffle*2", "a:2,b:2,c:2"),
        ("faro, riffle*2", "a:3,b:3"),
        ("human_riffle*3", 7),
        ("clumpy_riffle(0.7), riffle(cut=2..3), human_riffle", 5),
        ("human_riffle*2", "a:2,b:2,c:2"),
        ("cut, riffle(bias=0.4)*3, top_to_random", 5),
    ],
)
def test_an_estimated_likelihood_or_that_of_a_part(routine, deck):
    sampler = sampler_of(routine, deck)
    goals = [goal_of(seed, 0.02, precision=0.1) for seed in range(RUNS)]
    found = [likelihood_bounds(sampler, ALPHA, goal, UNKNOWN) for goal in goals]
    assert misses(found, truth(routine, deck)) <= ALLOWED
    assert not ends_of(found)[0].any()
    assert np.median(ends_of(found)[1]) < truth(routine, deck) + 0.25


@dataclass(frozen=True)
class Estimated:
    """An exact ratio under log-normal noise, with a mean of `bias`."""

    exact: object
    bias: float
    is_exact = False
    description = "noise"

    def log_ratios(self, decks, rng, effort):
        noise = rng.normal(-0.5 / effort, math.sqrt(1 / effort), len(decks))
        return self.exact.log_ratios(decks, rng, 1) + noise + math.log(self.bias)

    def nanoseconds(self, effort):
        return 100.0 * effort

    def effort_for(self, variance):
        return math.ceil(1 / variance)


@pytest.mark.parametrize(("bias", "holds"), [(1, True), (1.25, False)])
def test_noise_in_the_likelihood_of_ideal_riffles_is_harmless_and_bias_is_not(bias, holds):
    sampler = sampler_of("riffle*7", 52)
    (exact,) = likelihood_ratios(Stretch.of(sampler).steps, sampler.spec)
    ratio = Estimated(exact, bias)
    goals = [goal_of(seed, 0.02, precision=0.1) for seed in range(RUNS)]
    found = [estimated_likelihood_bound(ratio, 52, ALPHA, goal, UNKNOWN) for goal in goals]
    assert (misses(found, truth("riffle*7", 52)) <= ALLOWED) == holds


@pytest.mark.parametrize(
    ("routine", "deck", "decks", "width"),
    [
        ("fisher_yates", 5, 30, 1),
        ("fisher_yates", "a:3,b:4", 3_000, 0.1),
        ("mash*2", 5, 3_000, 0.1),
        ("overhand(p=0.4)*3", "a:2,b:2,c:3", 3_000, 0.2),
        ("riffle*2", 7, 3_000, 1),
        ("riffle*7", 52, 3_000, 0.1),
        ("riffle*10", 52, 3_000, 0.1),
    ],
)
def test_a_reading(routine, deck, decks, width):
    sampler = sampler_of(routine, deck)
    # The chance of an order after ideal riffles depends on its rising sequences alone.
    features = small_deck_readings(sampler) or (RISING_SEQUENCES,)
    bounds = [reading_bound(features, sampler, Runner(1, s, 1), decks) for s in range(RUNS)]
    found = [Watcher(sampler, None, bound).watch(ALPHA) for bound in bounds]
    assert misses(found, truth(routine, deck)) <= ALLOWED
    assert np.median([one.width for one in found]) <= width


@pytest.mark.parametrize(
    "routine",
    [
        "cut, riffle*3, strip",
        "riffle, overhand(p=0.3), shelf(2), mash",
        "pile(3, deal=random), milk, top_to_random*4, sattolo",
    ],
)
@pytest.mark.parametrize("deck", [6, "a:2,b:4"])
def test_no_part_of_a_routine_is_nearer_fair_than_the_whole(routine, deck):
    steps = Stretch.of(sampler_of(routine, deck)).steps
    for start in range(len(steps)):
        for stop in range(start + 1, len(steps) + 1):
            part = ", ".join(map(str, steps[start:stop]))
            assert truth(routine, deck) <= truth(part, 6) + 1e-12


@pytest.mark.slow
def test_all_methods_together_miss_in_one_run_of_100():
    cases = [("riffle*7", 52), ("human_riffle*2", 6), ("mash*2, cut", 5), ("riffle", "a:3,b:4")]
    runs = 100
    missed = 0
    for routine, deck in cases:
        sampler = sampler_of(routine, deck)
        found = []
        for seed in range(runs):
            runner = Runner(500, seed, 1)
            readings = reading_bound(small_deck_readings(sampler), sampler, runner)
            watcher = Watcher(sampler, WitnessBound(sampler.spec, runner), readings)
            found.append(bound_distance(watcher, 0.01, goal_of(seed, 0.005, precision=0.02)))
        missed += misses(found, truth(routine, deck))
        assert np.median([one.width for one in found]) < 0.25
    assert missed <= stats.binom.isf(FALSE_ALARM, runs * len(cases), 0.01)


def lands_then_five_draws(decks):
    is_land = decks[:, :12] < 24
    return 32 * is_land[:, :7].sum(axis=1) + is_land[:, 7:] @ 2 ** np.arange(5)


def law_of_lands_then_five_draws(n):
    law = np.zeros(8 * 32)
    for in_hand, draws in np.ndindex(8, 32):
        elsewhere = math.comb(n - 12, 24 - in_hand - draws.bit_count())
        law[32 * in_hand + draws] = math.comb(7, in_hand) * elsewhere / math.comb(n, 24)
    return law


@pytest.mark.slow
@pytest.mark.parametrize(
    ("routine", "low", "high"),
    [("riffle*5", 0.036, 0.042), ("mash*5", 0.04, 0.046), ("mash*6", 0.049, 0.055)],
)
def test_a_reading_with_many_values_is_narrow_too(routine, low, high):
    sampler = sampler_of(routine, "land:24,spell:36")
    features = (Feature("draws", lands_then_five_draws, law_of_lands_then_five_draws),)
    decks = decks_for_width(features, 60, 0.01, 0.01)
    readings = reading_bound(features, sampler, Runner(1, 1, 1), decks)
    found = Watcher(sampler, None, readings).watch(0.01)
    assert found.width <= 0.01
    assert found.lower.value < high
    assert found.upper.value > low
