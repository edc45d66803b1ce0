"""Draws that obey a linear relation, or come from a number below a small limit."""

import itertools

import numpy as np
import pytest

import shufflestats as ss
from benchmarks.faults import DOWN, RANDU, UP, lagged_fibonacci, scaled_lcg, swapping
from shufflestats.features.draws import LOOPS
from shufflestats.stats.tail_bounds import rayleigh_bound
from shufflestats.studies.audit.batteries.draws import skewed_draws
from shufflestats.studies.audit.samples.decks import DeckSample, ordered_sample
from shufflestats.studies.audit.samples.relations import (
    _relation_in,
    strongest_lagged_relation,
    strongest_relation,
)
from tests.helpers import assert_calibrated
from tests.studies.audit.sequential import assert_rate

pytestmark = pytest.mark.usefixtures("without_simulated_faults")


def fair(trials, n, rng):
    return rng.permuted(np.tile(np.arange(n, dtype=np.uint8), (trials, 1)), axis=1)


def relation_of(decks):
    return strongest_relation(decks.astype(np.uint8), np.random.default_rng(1))


def randu_stream():
    state = 1
    while True:
        state = RANDU * state % 2**31
        yield state / 2**31


def inside_out(fractions):
    deck = list(range(52))
    for i in range(1, 52):
        j = int(next(fractions) * (i + 1))
        deck[i], deck[j] = deck[j], deck[i]
    return deck


def picked_from_a_list(fractions):
    pile = list(range(52))
    return [pile.pop(int(next(fractions) * len(pile))) for _ in range(52)]


@pytest.mark.parametrize("shuffle", [inside_out, picked_from_a_list])
def test_one_stream_of_randu_shows_its_relation_in_twelve_decks(shuffle):
    fractions = randu_stream()
    relation = relation_of(np.array([shuffle(fractions) for _ in range(12)]))
    assert relation.pvalue < 1e-12
    assert relation.coefficients == (9, -6, 1)
    assert relation.is_from_a_generator


# Modulo 2**31, the multiplier 2**16 + k is a root of (a - k)².
@pytest.mark.parametrize(
    ("multiplier", "coefficients"),
    [(RANDU, (9, -6, 1)), (2**16 + 5, (25, -10, 1)), (2**16 - 1, (1, 2, 1)), (23, (0, -23, 1))],
)
@pytest.mark.parametrize("positions", [DOWN, UP])
def test_poor_multipliers_show_their_relations(multiplier, coefficients, positions):
    decks = scaled_lcg(multiplier, positions, 200, np.random.default_rng(1), increment=12_345)
    relation = relation_of(decks)
    assert relation.coefficients == coefficients
    assert relation.is_from_a_generator


def test_a_coefficient_too_large_for_the_grid_is_still_stated_rightly():
    decks = scaled_lcg(19, DOWN, 100, np.random.default_rng(1))
    relation = relation_of(decks)
    assert relation.grid == 32
    assert relation.coefficients == (0, -19, 1)


def test_an_audit_of_playing_cards_states_the_relation():
    decks = scaled_lcg(RANDU, UP, 30, np.random.default_rng(1))
    audit = ss.audit(ss.DeckSpec.parse("sorted").names[decks], rng=1)
    assert (audit.diagnosis, audit.order) == ("weak_generator", "sorted")
    assert "9x - 6y + z" in audit.table.loc["related draws", "finding"]


@pytest.mark.parametrize("routine", ["cut(any)", "faro, cut(any)", "riffle", "riffle*4"])
@pytest.mark.parametrize("n", [20, 52])
def test_the_relations_of_orderly_decks_are_not_blamed_on_a_generator(routine, n):
    decks = ss.simulate(routine, 1_500, deck=n, rng=1)
    relation = relation_of(decks)
    assert relation.pvalue < 1e-6
    assert not relation.is_from_a_generator
    assert not strongest_lagged_relation(decks).is_from_a_generator


@pytest.mark.parametrize("runs", [10, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("n", "trials"), [(9, 1), (9, 2_000), (52, 20), (52, 150)])
def test_fair_draws_obey_no_relation(n, trials, runs):
    rng = np.random.default_rng(1)
    assert_calibrated([strongest_relation(fair(trials, n, rng), rng).pvalue for _ in range(runs)])


def test_coarse_draws_leave_no_peak_in_a_large_sample():
    # Bins that fair draws filled unevenly would give a power that grows with the sample.
    rng = np.random.default_rng(1)
    assert _relation_in(LOOPS[0], fair(200_000, 9, rng), rng).pvalue > 1e-5


def test_the_rayleigh_bound_holds_for_every_walk_of_quarter_turns():
    ends = np.array(list(itertools.product([1, 1j, -1, -1j], repeat=7))).sum(axis=1)
    powers = np.round(np.abs(ends) ** 2) / 7
    for power in np.unique(powers):
        assert (powers >= power).mean() <= rayleigh_bound(power)


@pytest.mark.parametrize(
    ("lags", "sign", "positions", "found_lags", "coefficients"),
    [
        ((3, 31), 1, DOWN, (31, 3), (-1, -1, 1)),
        ((55, 34), -1, UP, (34, 55), (1, -1, 1)),
        ((37, 100), -1, DOWN, (100, 37), (1, -1, 1)),
        # The loop also swaps the top card with itself, which spends a number.
        ((24, 55), 1, range(51, -1, -1), (55, 24), (-1, -1, 1)),
    ],
)
def test_a_lagged_generator_shows_its_lags(lags, sign, positions, found_lags, coefficients):
    decks = lagged_fibonacci(lags, sign, positions, 20, np.random.default_rng(1))
    relation = strongest_lagged_relation(decks.astype(np.uint8))
    assert (relation.lags, relation.coefficients) == (found_lags, coefficients)
    assert relation.pvalue < 1e-12
    assert relation.is_from_a_generator


@pytest.mark.parametrize(("n", "trials"), [(9, 1), (9, 300), (52, 50)])
def test_fair_draws_obey_no_lagged_relation(n, trials):
    rng = np.random.default_rng(1)
    assert_calibrated([strongest_lagged_relation(fair(trials, n, rng)).pvalue for _ in range(10)])


def below(limit, is_scaled, positions, trials, rng):
    def partner(i, trials, rng):
        numbers = rng.integers(limit, size=trials)
        choices = 52 - i if positions is UP else i + 1
        draws = numbers * choices // limit if is_scaled else numbers % choices
        return i + draws if positions is UP else draws

    return swapping(positions, partner, trials, rng)


def skew_pvalue(decks):
    n = decks.shape[1]
    cards = np.arange(n)
    decks = decks.astype(np.uint8)
    sample = DeckSample(decks, decks, cards, list(map(str, cards)), seed=1, workers=1)
    return skewed_draws.run(ordered_sample(sample, cards, []), sample.rng()).pvalue


@pytest.mark.parametrize(("limit", "trials"), [(100, 150), (255, 1_000), (360, 2_000)])
@pytest.mark.parametrize(("is_scaled", "positions"), [(False, UP), (True, DOWN)])
def test_a_limit_that_is_no_power_of_two_is_found(limit, trials, is_scaled, positions):
    decks = below(limit, is_scaled, positions, trials, np.random.default_rng(1))
    assert skew_pvalue(decks) < 1e-6


@pytest.mark.slow
def test_modulo_1000_is_found_in_6000_decks_though_six_orders_are_tried():
    rng = np.random.default_rng(1)
    level = 0.01 / 19 / 6

    def rounds():
        while True:
            yield [skew_pvalue(below(1_000, False, way, 6_000, rng)) < level for way in (DOWN, UP)]

    assert_rate(rounds(), claimed=0.9, too_low=0.7)


@pytest.mark.slow
@pytest.mark.parametrize(("n", "trials"), [(3, 50), (10, 500), (52, 5), (52, 500)])
def test_fair_draws_are_not_skewed(n, trials):
    rng = np.random.default_rng(1)
    assert_calibrated([skew_pvalue(fair(trials, n, rng)) for _ in range(200)])
