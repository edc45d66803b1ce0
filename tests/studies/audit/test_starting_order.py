"""Decks whose starting order is not given: which orders are tried, and what a pass may claim."""

import itertools
import re

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.cards.orders import loop_orders
from shufflestats.studies.audit.batteries import order
from shufflestats.studies.audit.samples.decks import (
    other_starting_orders,
    sample_of,
    starting_orders,
    traces_of_orders,
)
from tests.helpers import assert_calibrated, words
from tests.studies.audit.sequential import assert_rate
from tests.studies.audit.sources import named

ACES_HIGH = "2 3 4 5 6 7 8 9 10 J Q K A".split()  # noqa: SIM905
ACES_LOW = ["A", *ACES_HIGH[:-1]]
BY_RANK = [rank + suit for rank in ACES_HIGH for suit in "CDHS"]
BY_SUIT = [rank + suit for suit in "SHDC" for rank in ACES_HIGH]


def test_the_orders_of_loops_are_all_different_and_hold_their_reverses():
    orders = set(loop_orders().values())
    assert len(orders) == 2 * 24 * 4
    assert orders == {cards[::-1] for cards in orders}
    assert {tuple(BY_RANK), tuple(BY_SUIT)} <= orders


@pytest.mark.slow
@pytest.mark.usefixtures("without_simulated_faults")
@pytest.mark.parametrize(
    ("deck", "end", "assumed"),
    [
        (BY_RANK, -1, "AS AH AD AC KS ... 2C"),
        (BY_SUIT, 1, "2S to AS, 2H to AH, 2D to AD, 2C to AC"),
        ("sorted", -1, "KS to AS, KH to AH, KD to AD, KC to AC"),
        ("new", -1, "new, upside down"),
    ],
)
def test_the_order_is_found_from_either_end(deck, end, assumed):
    audit = ss.audit(named("riffle*5", 100, deck)[:, ::end], rng=1, workers=1)
    assert (audit.verdict, audit.order) == ("biased", assumed)
    assert f"assumed: {assumed!r}" in words(audit)


@pytest.mark.slow
@pytest.mark.usefixtures("without_simulated_faults")
def test_a_size_of_playing_cards_names_no_order():
    audit = ss.audit(named("riffle*6", 40, BY_RANK), deck=52, rng=1, workers=1)
    assert (audit.verdict, audit.order) == ("biased", "2C 2D 2H 2S 3C ... AS")
    for deck, packs, is_known in [("2x52", 2, False), ("2xnew", 2, True), ("new", 1, True)]:
        records = ss.read_decks(named("fisher_yates", 3, BY_RANK * packs), deck=deck)
        assert (None in starting_orders(records, False)) == is_known


def test_the_score_of_an_order_is_that_of_the_decks_read_against_it():
    records = ss.read_decks(named("riffle*4", 20, BY_RANK))
    starts = np.array(list(other_starting_orders(records).values()))
    scores = traces_of_orders(sample_of(records, False, 1, 1), starts)
    for places, score in list(zip(starts, scores, strict=True))[::9]:
        decks = places[records.cards]
        rising = 1 + (np.diff(np.argsort(decks)) < 0).sum(axis=1)
        effects = [
            max(26.5 - rising.mean(), 0) / np.sqrt(53 / 12),
            ((abs(np.diff(decks)) == 1).sum(axis=1).mean() - 2 * 51 / 52) / np.sqrt(2),
            (decks == np.arange(52)).sum(axis=1).mean() - 1,
            ((decks > np.arange(52)).sum(axis=1).mean() - 25.5) / np.sqrt(53 / 12),
            np.corrcoef(np.arange(52), decks)[0, 1:].mean() * np.sqrt(51),
        ]
        assert score == pytest.approx(20 * np.square(effects).sum())


@pytest.mark.slow
def test_seven_riffles_from_any_loop_are_found_and_named():
    rng = np.random.default_rng(1)

    def rounds():
        while True:
            suits = rng.permutation(list("CDHS")).tolist()
            ranks = (ACES_HIGH, ACES_LOW)[rng.integers(2)]
            by_rank = [rank + suit for rank in ranks for suit in suits]
            by_suit = [rank + suit for suit in suits for rank in ranks]
            for deck, end in itertools.product((by_rank, by_suit), (1, -1)):
                audit = ss.audit(named("riffle*7", 100, deck, rng)[:, ::end], rng=rng, workers=1)
                yield [audit.diagnosis == "too_few_riffles"]

    assert_rate(rounds(), claimed=0.9, too_low=0.6)


@pytest.mark.slow
@pytest.mark.usefixtures("without_simulated_faults", "early_stopping")
def test_picking_the_best_of_many_orders_accuses_no_fair_decks(monkeypatch):
    monkeypatch.setattr(order, "_SCORE_WORTH_TESTING", 0)
    rng = np.random.default_rng(1)
    audits = [ss.audit(named("fisher_yates", 30, rng=rng), rng=rng, workers=1) for _ in range(40)]
    assert_calibrated([audit.pvalue for audit in audits])


def claims(trials, n=52, **options):
    """Return the most riffles, and the factor on the top card's staying, that a pass rules out."""
    audit = ss.audit(ss.simulate("fisher_yates", trials, deck=n, rng=1), rng=1, **options)
    text = " ".join(audit.could_miss)
    riffles = int(re.search(r"as good as (\d+) riffle", text)[1]) - 1
    return riffles, float(re.search(r"on top up to ([\d.]+)×", text)[1])


@pytest.mark.slow
def test_only_a_known_order_gets_the_power_of_the_tests_of_order():
    assert claims(200)[0] == 4
    assert claims(200, deck=52)[0] == claims(200, chained=True)[0] == 8
    assert claims(200)[1] > claims(200, deck=52)[1]
    function = ss.audit(np.random.default_rng(1).shuffle, trials=200, rng=1)
    assert "a shuffle as good as 9 riffles, or better" in function.could_miss


@pytest.mark.slow
@pytest.mark.usefixtures("without_simulated_faults", "early_stopping")
@pytest.mark.parametrize(("n", "trials"), [(52, 12), (52, 200), (52, 2_000), (10, 100)])
def test_what_a_pass_rules_out_is_found_from_a_random_unknown_order(n, trials):
    riffles, factor = claims(trials, n)
    rng = np.random.default_rng(n + trials)

    def riffled():
        return ss.simulate(f"riffle*{riffles}", trials, deck=n, rng=rng)

    def with_a_sticky_top_card():
        decks = ss.simulate("fisher_yates", trials, deck=n, rng=rng)
        for deck in decks:
            if rng.random() < (factor - 1) / (n - 1):
                deck[deck.argmin()], deck[0] = deck[0], 0
        return decks

    def rounds(shuffled):
        while True:
            audit = ss.audit(rng.permutation(n)[shuffled()], rng=rng, workers=1)
            yield [audit.verdict == "biased"]

    for shuffled in (riffled, with_a_sticky_top_card):
        assert_rate(rounds(shuffled), claimed=0.9, too_low=0.7)
