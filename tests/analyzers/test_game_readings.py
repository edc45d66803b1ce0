"""What games read: each fair law against an enumeration, and each tally against a count by hand."""

import itertools
import pickle
from collections import Counter

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.analyzers.base import parse_analyzers
from shufflestats.engine.shuffled import Shuffled
from shufflestats.stats.means import bounded_mean_pvalue
from tests.helpers import (
    FALSE_ALARM,
    Z,
    all_orders,
    assert_calibrated,
    on_each_backend,
)


def readings(analyzer, deck):
    (parsed,) = parse_analyzers(analyzer)
    return pickle.loads(pickle.dumps(parsed._readings(ss.DeckSpec.parse(deck))))


@pytest.mark.parametrize(
    "analyzer",
    [
        "draws(a, 3, 2)",
        "draws(b, 2, 5)",
        "draws(a, 7, 0)",
        "clump(any)",
        "key_card(1..6, 2)",
        "zones(3)",
    ],
)
def test_each_fair_law_is_that_of_all_the_orders(analyzer, backend):
    decks = Shuffled(all_orders(7))
    for reading in readings(analyzer, "a:4,b:2,c:1"):
        counts = reading.counts(decks, np.random.default_rng(1))
        law = reading.law(7)
        assert counts.sum() == reading.items * len(decks)
        assert counts / counts.sum() == pytest.approx(law[: len(counts)])
        assert law.sum() == pytest.approx(1)
        assert all(len(event.values) == len(law) for event in reading.events(7))


def test_hole_cards_are_classed_as_players_do():
    spec = ss.DeckSpec.parse(52)
    pairs = np.array(list(itertools.permutations(range(52), 2)), dtype=np.uint8)

    def written(pair):
        high, low = sorted(
            (name.replace("10", "T") for name in spec.names[pair]),
            key=lambda name: "AKQJT98765432".index(name[0]),
        )
        return high[0] + low[0] + ("" if high[0] == low[0] else "so"[high[1] != low[1]])

    (reading,) = readings("hole_cards(1)", spec)
    table = ss.analyze("cut", 1_326, analyzers="hole_cards(1)").hole_cards.table
    assert table.index[reading.measure(pairs)].tolist() == list(map(written, pairs))
    by_hand = Counter(map(written, pairs))
    assert table["expected"].to_dict() == pytest.approx(
        {name: ways / 2 for name, ways in by_hand.items()}
    )


def test_draws_match_a_count_by_hand():
    run = {"deck": "land:24,spell:36", "rng": 1}
    is_land = ss.simulate("mash*4", 300, **run)[:, :12] < 24
    by_hand = Counter((row[:7].sum(), "".join(map(str, row[7:] * 1))) for row in is_land)
    draws = ss.analyze("mash*4", 300, analyzers="draws", **run).draws
    assert {key: count for key, count in draws.outcomes["observed"].items() if count} == by_hand
    assert draws.headline.value == (is_land[:, :7].sum(axis=1) <= 1).mean()


def test_key_cards_match_a_count_by_hand():
    positions = np.argsort(ss.simulate("mash*2", 50, rng=1))
    gaps = positions[:, 3:] - positions[:, :-3]
    for keys in on_each_backend(
        lambda: ss.analyze("mash*2", 50, analyzers="key_card(3, 12)", rng=1).key_card
    ):
        assert {gap: count for gap, count in keys.table["observed"].items() if count} == Counter(
            gaps.ravel()
        )
        follows = ((gaps > 0) & (gaps <= 12)).mean(axis=1)
        assert keys.headline.value == pytest.approx(follows.mean())
        assert keys.headline.margin == pytest.approx(
            2.01 * follows.std(ddof=1) / 50**0.5, rel=0.001
        )


def test_sampled_pairs_are_a_fair_sample_of_all_pairs():
    # A fixed order has one gap at each pair, so any pair that is favoured would show.
    order = np.random.default_rng(1).permutation(40).astype(np.uint8)
    (reading,) = readings("key_card(2)", 40)
    first, *others = on_each_backend(
        lambda: reading.counts(Shuffled(np.tile(order, (20_000, 1))), np.random.default_rng(1))
    )
    positions = np.argsort(order)
    expected = np.bincount(39 + positions[2:] - positions[:-2], minlength=79) / 38
    assert abs(first / first.sum() - expected).max() < Z * np.sqrt(expected.max() / 12 / 20_000)
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("riffles", "distance", "within_five"),
    [(3, 0.578, 0.471), (5, 0.200, 0.175), (7, 0.052, 0.111), (9, 0.013, 0.097)],
)
def test_the_known_figures_of_key_cards(riffles, distance, within_five):
    rounding = 0.0006
    interval = ss.distance(f"riffle*{riffles}", analyzer="key_card", rng=1)
    assert interval.lower - rounding <= distance <= interval.upper + rounding
    assert interval.upper - interval.lower <= 0.01
    headline = ss.analyze(
        f"riffle*{riffles}", 100_000, analyzers="key_card", rng=1
    ).key_card.headline
    assert abs(headline.value - within_five) < rounding + Z / 1.96 * headline.margin
    assert round(headline.fair, 4) == 0.0924


def test_the_test_of_a_bounded_mean_is_calibrated_where_pairs_move_together():
    rng = np.random.default_rng(1)
    all_or_none = np.array([0.9, 0, 0, 0, 0.1])
    assert_calibrated(
        [bounded_mean_pvalue(rng.multinomial(50, all_or_none), 0.1) for _ in range(2_000)]
    )
    assert bounded_mean_pvalue(rng.multinomial(5_000, all_or_none), 0.15) < FALSE_ALARM


def test_any_kind_means_the_worst_unless_a_card_has_that_name():
    analysis = ss.analyze(
        "split(2, fisher_yates)", 500, deck="a:2,b:2,c:2,d:6", analyzers="clump(any)"
    )
    assert analysis.clump.headline.meaning == "mean longest clump of d"
    assert ss.analyze("cut(0)", 1, deck="x:5,any:3", analyzers="clump(any)").clump.mean == 3
    with pytest.raises(ss.ShuffleStatsError, match="cards repeat"):
        ss.analyze("cut", analyzers="clump(any)")


@pytest.mark.parametrize("analyzer", ["draws(H)", "hole_cards", "key_card(1..2)"])
def test_text_plots_and_data(analyzer, figures):
    analysis = ss.analyze("riffle", 30, analyzers=analyzer, rng=1)
    assert "Biased" in str(analysis)
    assert analysis.to_dict()["results"]
    assert analysis.plot().has_data()


def test_a_users_class_may_keep_a_name_that_was_built_in_later():
    class KeyCard(ss.Analyzer):
        def tally(self, decks, spec):
            return len(decks)

    class Plug(ss.Shuffle):
        def apply(self, decks, rng):
            return decks

    assert ss.analyze("plug", 7, analyzers="key_card").key_card == 7
    assert type(ss.parse("plug")) is Plug
