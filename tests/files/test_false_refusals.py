"""Doubts that rest on chance seldom refuse fair records."""

import math

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.files.doubts import is_too_rare_in_order
from tests.files.forms import WORDS, read, table

pytestmark = pytest.mark.slow


def allowed(chance, runs):
    return runs * chance + 3 * math.sqrt(runs * chance * (1 - chance))


@pytest.mark.parametrize("n", [4, 6, 8])
def test_fair_decks_in_order_are_seldom_taken_for_headers(n):
    runs = 10_000
    gaps = np.random.default_rng(1).geometric(1 / math.factorial(n), size=(runs, 30))
    refused = sum(
        any(is_too_rare_in_order(n, n, place, times) for times, place in enumerate(places, 1))
        for places in (1 + gaps.cumsum(axis=1)).tolist()
    )
    # The k-th is allowed 1 / (500 k²), and those add up to π² / 6 in 500.
    assert refused <= allowed(math.pi**2 / 6 / 500, runs)


@pytest.mark.parametrize("count", [3, 4, 5, 8])
def test_fair_hands_with_copies_are_seldom_taken_for_columns(count):
    runs = 300
    rng = np.random.default_rng(1)
    deck = np.repeat(WORDS, 4)
    refused = 0
    for _ in range(runs):
        try:
            read(table(rng.permutation(deck)[:10] for _ in range(count)))
        except ss.ShuffleStatsError as error:
            refused += "each column may be a hand" in str(error)
    # At least three repeats are due in the columns before their absence counts.
    assert refused <= allowed(math.exp(-3), runs)
