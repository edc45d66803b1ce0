"""`log_prob` against each model's enumerated law, and against simulation on large decks."""

import math
from collections import Counter
from functools import cache

import numpy as np
import pytest

import shufflestats as ss
from tests.helpers import Z, all_orders
from tests.shuffles.by_hand import definitions, exact_law

WEIGHTED_RIFFLES = [
    "riffle",
    "riffle(bias=0.3)",
    "riffle(bias=0)",
    "riffle(bias=1)",
    "riffle(cut=1)",
    "riffle(cut=any)",
    "riffle(cut=center)",
    "riffle(cut=-2..-1)",
    "clumpy_riffle",
    "clumpy_riffle(0.2)",
    "human_riffle",
    "human_riffle(0.3, 0.25, 0.5, 3, 0.7)",
    "human_riffle(0.5, 0, 1e9, 1e-9, 5)",
]
ROUTINES = [
    *WEIGHTED_RIFFLES,
    "riffle(piles=1)",
    "riffle(piles=3)",
    "riffle(piles=70000)",
    "clumpy_riffle(0)",
    "clumpy_riffle(1)",
    "packet_riffle",
    "packet_riffle(cut=any, size=2..3)",
    "packet_riffle(cut=0..3, size=1)",
    "packet_riffle(cut=-2..-1, size=1..2)",
    "mash",
    "mash(2..3, 0.3, 0.5)",
    "mash(1, 0, 0)",
    "mash(1..9, 1, 0.2)",
    "human_mash",
    "human_mash(0.5, 0, 0, 1, 1)",
    "human_mash(0.2, 0.4, 1, 2.5, 3)",
    "plug",
    "plug(0)",
    "plug(3, parts=3)",
    "marry(grab=1..2)",
    "marry(4, grab=2..9)",
    "stepladder(1..2)",
    "stepladder(2..9)",
    "thorp",
    "overhand",
    "overhand(size=2)",
    "overhand(p=0.25)",
    "overhand(p=0)",
    "overhand(p=1)",
    "hindu",
    "hindu(2..3)",
    "running_cuts",
    "strip",
    "strip(1..3)",
    "strip(2)",
    "strip(7..12)",
    "box",
    "cut",
    "cut(any)",
    "cut(0..3)",
    "cut(-4..-1)",
    "cut(2)",
    "fisher_yates",
    "sattolo",
    "modulo_bias(1)",
    "modulo_bias(3)",
    "modulo_bias(64)",
    "comparator_sort",
    "pile(3)",
    "pile(2, pickup=random)",
    "pile(5, pickup=random)",
    "pile(1, deal=random)",
    "pile(3, pickup=random, deal=random)",
    "shelf(1)",
    "shelf(2)",
    "shelf(100000)",
    "top_to_random",
    "random_to_top",
    "random_transposition",
    "faro",
    "cut(1), monge*2",
    "mash*0",
    "shelf(1)*2",
    "riffle*11",
    "riffle*9, cut(0), riffle(piles=3)",
    "monge, riffle*9, cut(1)",
    "cut(1), milk, mash, down_under",
    "split(2, riffle*2)",
    "monge, split(2, (cut(1), overhand)), cut(1)",
    "split(3, reverse)",
]
NO_FORMULA = [
    "naive_swap",
    "wash",
    "casino",
    "mash*2",
    "riffle, reverse, riffle",
    "split(2, wash)",
    "marry(then=riffle)",
    "stepladder(then=riffle)",
]


def small_decks(model):
    """Yield each size of deck from 1 to 6 that the model takes."""
    for n in range(1, 7):
        try:
            model.check(n)
        except ss.ShuffleStatsError:
            continue
        yield n


@pytest.mark.parametrize("routine", ROUTINES)
def test_log_prob_is_the_law_on_every_order_of_a_small_deck(routine):
    model = ss.parse(routine)
    for n in small_decks(model):
        orders = all_orders(n)
        law = model.law(n)
        expected = [law.get(tuple(order), 0) for order in orders.tolist()]
        np.testing.assert_allclose(np.exp(model.log_prob(orders)), expected, rtol=1e-9, atol=1e-300)


@pytest.mark.parametrize("routine", definitions(4))
def test_log_prob_where_given_is_the_card_by_card_definition(routine):
    orders = all_orders(4)
    logs = ss.parse(routine).log_prob(orders)
    if logs is None:
        assert routine not in ROUTINES
        return
    law = exact_law(definitions(4)[routine], 4)
    expected = [float(law.get(tuple(order), 0)) for order in orders.tolist()]
    # The definition of `human_riffle` has its defaults unrounded.
    assert np.exp(logs) == pytest.approx(expected, rel=0.02 if routine == "human_riffle" else 1e-9)


@pytest.mark.parametrize("routine", NO_FORMULA)
def test_log_prob_is_none_without_a_formula(routine):
    assert ss.parse(routine).log_prob(all_orders(4)) is None


@pytest.mark.parametrize(
    ("sampled", "other"),
    [
        ("riffle", "riffle(bias=0.45)"),
        ("riffle(cut=20..30)", "riffle(cut=22..24)"),
        ("riffle*10", "riffle*7"),
        ("clumpy_riffle(0.2)", "clumpy_riffle(0.25)"),
        ("human_riffle", "human_riffle(0.47, 0.03, 1.5, 0.4, 2)"),
        ("packet_riffle(size=1..9)", "packet_riffle(cut=22..28, size=1..8)"),
        ("mash", "mash(2..4, 0.13, 0.02)"),
        ("human_mash", "human_mash(0.58, 0.04, 0.8, 4.5, 1.2)"),
        ("marry(grab=5..9)", "marry(grab=6..8)"),
        ("overhand", "overhand(size=2..8)"),
        ("overhand(p=0.25)", "overhand(p=0.2)"),
        ("overhand(size=3..10)", "hindu"),
        ("strip", "box"),
        ("strip(28..30)", "strip(29)"),
        ("cut(any)", "cut"),
        ("fisher_yates", "sattolo"),
        ("fisher_yates", "modulo_bias"),
        ("fisher_yates", "shelf(40)"),
        ("fisher_yates", "pile(200, deal=random)"),
        ("split(3, riffle)", "split(3, clumpy_riffle(0.45))"),
    ],
)
def test_importance_weights_have_mean_one_on_52_cards(sampled, other):
    decks = ss.simulate(sampled, 20_000, rng=1)
    weights = np.exp(ss.parse(other).log_prob(decks) - ss.parse(sampled).log_prob(decks))
    margin = Z * weights.std() / math.sqrt(len(weights))
    assert abs(weights.mean() - 1) < margin < 0.3


def mash_entropy(cuts, n):
    """Return the bits in a default mash, by the chain rule over its runs."""

    @cache
    def bits(falling, waiting, is_first):
        if waiting == 0:
            return 0
        sizes = dict.fromkeys(range(1, 6), 0.2) if is_first else {1: 0.9, 2: 0.1}
        seen = Counter()
        for size, chance in sizes.items():
            seen[min(size, falling)] += chance
        return sum(
            chance * (bits(waiting, falling - size, False) - math.log2(chance))
            for size, chance in seen.items()
        )

    # The cuts are symmetric, so either packet may be taken to lead.
    return 1 + math.log2(len(cuts)) + np.mean([bits(cut, n - cut, True) for cut in cuts])


@pytest.mark.parametrize(
    ("routine", "n", "bits"),
    [
        ("mash", 52, mash_entropy(range(23, 30), 52)),
        ("mash", 99, mash_entropy(range(44, 56), 99)),
        ("clumpy_riffle(0.2)", 52, 1 - 51 * (0.2 * math.log2(0.2) + 0.8 * math.log2(0.8))),
        ("thorp", 52, 26),
    ],
)
def test_the_mean_surprise_is_the_entropy(routine, n, bits):
    decks = ss.simulate(routine, 20_000, deck=n, rng=1)
    surprise = -ss.parse(routine).log_prob(decks) / math.log(2)
    assert abs(surprise.mean() - bits) < 1e-9 + Z * surprise.std() / math.sqrt(len(decks))


@pytest.mark.parametrize(
    "routine",
    [
        *("riffle(bias=0.3)", "riffle(cut=center)", "clumpy_riffle", "human_riffle", "riffle*20"),
        *("packet_riffle", "mash", "thorp", "overhand", "overhand(p=0.5)", "strip(100)", "cut"),
        *("sattolo", "modulo_bias", "comparator_sort", "pile(300, pickup=random)", "shelf"),
        *("pile(deal=random)", "top_to_random", "random_to_top", "random_transposition"),
    ],
)
def test_the_largest_deck_does_not_underflow_and_no_decks_are_no_trouble(routine):
    decks = ss.simulate(routine, 2, deck=10_000, rng=1)
    model = ss.parse(routine)
    logs = model.log_prob(decks)
    assert (np.isfinite(logs) & (logs < 0)).all()
    assert model.log_prob(np.empty((0, 52), dtype=int)).shape == (0,)


def test_many_riffles_of_the_largest_deck_match_the_formula_in_whole_numbers():
    n = 10_000
    deck = ss.simulate("riffle*15", 1, deck=n, rng=1)
    rising = 1 + int((np.diff(np.argsort(deck[0])) < 0).sum())
    exact = math.log(math.comb(2**15 + n - rising, n)) - 15 * n * math.log(2)
    assert ss.parse("riffle*15").log_prob(deck)[0] == pytest.approx(exact, abs=1e-7)
    assert ss.parse("riffle*5000").log_prob(deck)[0] == pytest.approx(-math.lgamma(n + 1), abs=1e-7)


@pytest.mark.parametrize("routine", WEIGHTED_RIFFLES)
def test_interleaving_weights_add_up_to_one_over_every_string_of_sides(routine):
    model = ss.parse(routine)
    for n in small_decks(model):
        weights = model._interleaving_weights(n)
        total = 0
        for from_lower in np.ndindex((2,) * n):
            log_chance = weights.log_by_cut[n - sum(from_lower)]
            log_chance += weights.log_switch * np.count_nonzero(np.diff(from_lower))
            log_chance += weights.log_top * (1 - from_lower[0])
            log_chance += weights.log_bottom * from_lower[-1]
            total += np.exp(log_chance)
        assert total == pytest.approx(1)


@pytest.mark.parametrize("routine", ["clumpy_riffle(0)", "riffle(piles=3)", "mash", "riffle*2"])
def test_other_shuffles_have_no_interleaving_weights(routine):
    assert ss.parse(routine)._interleaving_weights(52) is None


@pytest.mark.parametrize(
    ("orders", "message"),
    [
        ([0, 1, 2], r"write one as \[order\]"),
        ([[0, 1], [0]], "the same number of cards"),
        ([[1, 2, 3]], "positions 0 to 2 once"),
        ([[0, 0, 1]], "positions 0 to 2 once"),
        ([[-1, 0, 1]], "positions 0 to 2 once"),
        ([[256, 1, 2]], "positions 0 to 2 once"),
        ([[0.0, 1.0]], "integer array"),
        ([["AS", "KH"]], "integer array"),
        (None, "integer array"),
        ([[0, 1]], "needs at least 3 cards"),
    ],
)
def test_bad_orders_are_refused(orders, message):
    with pytest.raises(ss.ShuffleStatsError, match=message):
        ss.Riffle(cut=3).log_prob(orders)
