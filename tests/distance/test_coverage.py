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

import shufflestats as ss
from shufflestats.distance import whole_deck
from shufflestats.distance.assessment import Criterion
from shufflestats.distance.estimated_likelihood import estimated_likelihood_bound
from shufflestats.distance.goal import Goal
from shufflestats.distance.interval import UNKNOWN
from shufflestats.distance.likelihoods.choose import likelihood_ratios
from shufflestats.distance.model_bounds import likelihood_bounds
from shufflestats.distance.reading_meter import ReadingMeter
from shufflestats.distance.readings import ReadingSet
from shufflestats.distance.steps import Stretch
from shufflestats.distance.surprisal import surprisal_bound
from shufflestats.distance.watcher import whole_order_bound, whole_order_of
from shufflestats.distance.whole_deck import WholeDeckMeter
from shufflestats.engine.runner import Runner
from shufflestats.features.feature import Feature
from shufflestats.features.order import RISING_SEQUENCES
from shufflestats.sampler import Sampler
from shufflestats.studies.common.setting import Setting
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
    terms = ()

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


SMALL_DECKS = [
    ("fisher_yates", 5, 30, 1),
    ("fisher_yates", "a:3,b:4", 3_000, 0.1),
    ("mash*2", 5, 3_000, 0.1),
    ("overhand(p=0.4)*3", "a:2,b:2,c:3", 3_000, 0.2),
    ("riffle*2", 7, 3_000, 1),
]


@pytest.mark.parametrize(("routine", "deck", "decks", "width"), SMALL_DECKS)
def test_counting_every_order_of_a_small_deck(routine, deck, decks, width):
    sampler = sampler_of(routine, deck)
    bounds = [whole_order_bound(sampler, Runner(1, seed, 1), decks) for seed in range(RUNS)]
    found = [bound.observe(sampler, sampler, ALPHA, None) for bound in bounds]
    assert misses(found, truth(routine, deck)) <= ALLOWED
    assert np.median([one.width for one in found]) <= width


@pytest.mark.parametrize(
    ("routine", "deck", "decks", "width"),
    [*SMALL_DECKS, ("riffle*7", 52, 3_000, 0.1), ("riffle*10", 52, 3_000, 0.1)],
)
@pytest.mark.slow
def test_a_reading(routine, deck, decks, width):
    sampler = sampler_of(routine, deck)
    # The chance of an order after ideal riffles depends on its rising sequences alone.
    criterion = Criterion({"it": whole_order_of(sampler) or ReadingSet([RISING_SEQUENCES], 52)})
    # The meter sets a third of its decks aside, to pick events on.
    runners = [Runner(decks * 3 // 2, seed, 1) for seed in range(RUNS)]
    meters = [ReadingMeter(criterion, runner, use_exact=False) for runner in runners]
    found = [meter.assess(sampler, ALPHA).checks["it"].interval for meter in meters]
    assert misses(found, truth(routine, deck)) <= ALLOWED
    assert np.median([one.width for one in found]) <= width


def meter_of(analyzer, seed, trials=1, threshold=None):
    """Return the meter that a study makes of ``analyzer=``, less its exact forms."""
    setting = Setting.of(52)
    criterion = setting.criterion(setting.judges(analyzer), threshold)
    return setting.meter(criterion, Runner(trials, seed, 1), use_exact=False)


# No reading is further from fair than the whole deck, and rising sequences are just as far.
@pytest.mark.parametrize("analyzer", ["rising", ["new_age", "rising", "neighbours"]])
@pytest.mark.parametrize("routine", ["riffle*7", "riffle*10"])
def test_the_worst_of_some_analyzers(analyzer, routine):
    meters = [meter_of(analyzer, seed) for seed in range(RUNS)]
    sampler = sampler_of(routine, 52)
    found = [meter.assess(sampler, ALPHA, meter.goal_for(0.1)).interval for meter in meters]
    assert misses(found, truth(routine, 52)) <= ALLOWED
    assert np.median([one.width for one in found]) <= 0.1


def steps_that_miss(curve, routine, deck):
    return sum(
        misses([one.interval], truth(f"{routine}*{one.repeats}", deck)) for one in curve.assessments
    )


def test_an_analyzers_whole_curve():
    sampler = sampler_of("riffle", 52)
    meters = [meter_of("rising", seed, 4_500, threshold=0.1) for seed in range(RUNS)]
    curves = [meter.curve(sampler, range(10, 11), ALPHA) for meter in meters]
    assert sum(steps_that_miss(curve, "riffle", 52) > 0 for curve in curves) <= ALLOWED
    assert np.median([curve.after(7).interval.width for curve in curves]) <= 0.1


@pytest.mark.slow
@pytest.mark.usefixtures("rough_upper_bounds")
@pytest.mark.parametrize(("routine", "deck"), [("human_riffle", 6), ("mash", "a:3,b:4")])
def test_the_whole_decks_whole_curve(routine, deck):
    sampler = sampler_of(routine, deck)
    runners = [Runner(500, seed, 1) for seed in range(RUNS)]
    meters = [WholeDeckMeter(Criterion(), one, False, spec=sampler.spec) for one in runners]
    curves = [meter.curve(sampler, range(4, 5), ALPHA) for meter in meters]
    assert sum(steps_that_miss(curve, routine, deck) > 0 for curve in curves) <= ALLOWED
    assert np.median([curve.after(2).interval.width for curve in curves]) < 0.25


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
def test_all_methods_together_miss_in_one_run_of_100(monkeypatch):
    monkeypatch.setattr(whole_deck, "_SECONDS_FOR_A_ROW", 0.005)
    cases = [("riffle*7", 52), ("human_riffle*2", 6), ("mash*2, cut", 5), ("riffle", "a:3,b:4")]
    runs = 100
    missed = 0
    for routine, deck in cases:
        sampler = sampler_of(routine, deck)
        found = []
        for seed in range(runs):
            meter = WholeDeckMeter(Criterion(), Runner(500, seed, 1), False, spec=sampler.spec)
            found.append(meter.assess(sampler, 0.01).interval)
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
    meter = ReadingMeter(Criterion({"draws": ReadingSet(features, 60)}), Runner(1, 1, 1), False)
    found = meter.assess(sampler, 0.01, meter.goal_for(0.01)).interval
    assert found.width <= 0.01
    assert found.lower.value < high
    assert found.upper.value > low
