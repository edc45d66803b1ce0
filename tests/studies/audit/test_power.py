"""Faults are found, and rightly named, as often as the docs and the verdicts say."""

import itertools
import math
from functools import cache

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from benchmarks.faults import SHUFFLERS
from shufflestats.stats.collisions import collision_pvalue
from shufflestats.studies.audit.samples.repeats import (
    are_repeats,
    detectable_seed_bits,
    repeats_finding,
)
from tests.helpers import FALSE_ALARM
from tests.studies.audit.sequential import MISS, assert_rate

CHEAP = [shuffler for shuffler in SHUFFLERS if shuffler.decks < 10_000]


@cache
def is_named(shuffler, run):
    rng = np.random.default_rng([SHUFFLERS.index(shuffler), run])
    audit = ss.audit(shuffler.shuffle(shuffler.decks, rng), rng=rng, workers=1)
    return audit.diagnosis == shuffler.diagnosis


def rounds_of(shufflers):
    for run in itertools.count():
        yield [is_named(shuffler, run) for shuffler in shufflers]


def each(shufflers):
    return pytest.mark.parametrize("shuffler", shufflers, ids=lambda shuffler: shuffler.label)


@pytest.mark.parametrize("too_low", [0.75, 0.87])
@pytest.mark.slow
def test_faults_are_found_and_named_nine_times_in_ten(too_low):
    assert_rate(rounds_of(CHEAP), claimed=0.9, too_low=too_low)


@each(CHEAP)
@pytest.mark.slow
def test_no_fault_is_always_missed(shuffler):
    # At nine in ten, five misses in a row have a chance of FALSE_ALARM.
    assert any(is_named(shuffler, run) for run in range(5))


@pytest.mark.slow
@each(SHUFFLERS)
def test_each_fault_is_found_and_named_nine_times_in_ten(shuffler):
    """A 32-bit seed takes seconds an audit, so for it this catches only a rate as low as 15%.

    The next test holds the rate at which its repeats are found. It is named by the same signature
    as a 16-bit seed, whose rate is held here.
    """
    too_low = 0.55 if shuffler in CHEAP else 0.15
    assert_rate(rounds_of([shuffler]), claimed=0.9, too_low=too_low)


def test_the_repeats_of_a_32_bit_seed_are_found_nine_times_in_ten():
    (shuffler,) = set(SHUFFLERS) - set(CHEAP)
    (seed_bits,) = shuffler.shuffle.args
    rng = np.random.default_rng(1)
    audit = ss.audit(ss.simulate("fisher_yates", 100, rng=1), rng=1)
    alpha = audit.alpha / len(audit.table)

    def rounds():
        while True:
            # Decks are alike just when their seeds are, so each seed stands for its deck.
            repeats = are_repeats(rng.integers(2**seed_bits, size=(shuffler.decks, 1)))
            finding = repeats_finding("deck", repeats, math.log2(math.factorial(52)))
            yield [finding.pvalue <= alpha]

    assert_rate(rounds(), claimed=0.9, too_low=0.7)


def test_the_check_of_a_rate_passes_the_claimed_one_and_fails_a_low_one():
    rng = np.random.default_rng(1)

    def passes(rate):
        rounds = (rng.random(5) < rate for _ in itertools.count())
        try:
            assert_rate(rounds, claimed=0.9, too_low=0.75)
        except AssertionError:
            return False
        return True

    assert all(passes(0.9) for _ in range(200))
    assert sum(passes(0.75) for _ in range(200)) <= stats.binom.isf(FALSE_ALARM, 200, MISS)


@pytest.mark.slow
@pytest.mark.usefixtures("without_simulated_faults", "early_stopping")
def test_a_pass_says_truly_how_many_riffles_it_could_miss():
    audit = ss.audit(ss.simulate("fisher_yates", 1_000, rng=1), deck=52, rng=1)
    assert (audit.verdict, audit.diagnosis) == ("no_bias_found", None)
    assert "as good as 10 riffles" in str(audit)

    def verdicts(riffles):
        for run in itertools.count():
            yield ss.audit(ss.simulate(f"riffle*{riffles}", 1_000, rng=run), rng=run).verdict

    assert_rate(([one == "biased"] for one in verdicts(9)), claimed=0.9, too_low=0.6)
    assert_rate(([one != "biased"] for one in verdicts(11)), claimed=0.7, too_low=0.3)


def seed_said_to_show(n, trials):
    """Return the largest seed that a pass says it would find, and the level of its test."""
    audit = ss.audit(ss.simulate("fisher_yates", trials, deck=n, rng=1), rng=1)
    alpha = audit.alpha / len(audit.table)
    seed_bits = detectable_seed_bits(trials, math.log2(math.factorial(n)), alpha)
    assert f"a new seed of more than {seed_bits} bits for each shuffle" in audit.could_miss
    return seed_bits, alpha


SEEDED_DECKS = pytest.mark.parametrize(("n", "trials"), [(9, 3_000), (11, 3_000), (52, 500)])


@SEEDED_DECKS
def test_the_largest_seed_that_is_said_to_show_gives_too_many_repeats(n, trials):
    seed_bits, alpha = seed_said_to_show(n, trials)
    orders = math.factorial(n)
    rng = np.random.default_rng(n)
    runs = 500
    found = 0
    for _ in range(runs):
        seeds = set(rng.integers(2**seed_bits, size=trials).tolist())
        # Each seed picks an order, here by its number. Among 2**62, none comes twice by chance.
        decks = set(rng.integers(min(orders, 2**62), size=len(seeds)).tolist())
        found += collision_pvalue(trials - len(decks), trials, math.log2(orders)) <= alpha
    assert found >= stats.binom.ppf(FALSE_ALARM, runs, 0.9)


@pytest.mark.slow
@pytest.mark.usefixtures("without_simulated_faults", "early_stopping")
@SEEDED_DECKS
def test_the_largest_seed_that_is_said_to_show_does(n, trials):
    seed_bits, _ = seed_said_to_show(n, trials)
    rng = np.random.default_rng(1)

    def rounds():
        while True:
            seeds, which = np.unique(rng.integers(2**seed_bits, size=trials), return_inverse=True)
            decks = ss.simulate("fisher_yates", len(seeds), deck=n, rng=rng)[which]
            yield [ss.audit(decks, rng=rng).verdict == "biased"]

    assert_rate(rounds(), claimed=0.9, too_low=0.4)
