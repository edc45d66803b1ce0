"""Hands of unequal length, shoes, groups of cards, and picks with replacement."""

import json
from dataclasses import replace

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.studies.audit.batteries import shoes
from shufflestats.studies.audit.samples.hands import HandSample
from tests.helpers import FALSE_ALARM, explained, words
from tests.studies.audit import dealers
from tests.studies.audit.dealers import FOUR_OFS, SINGLETONS, fair, picks, records, smoothed
from tests.studies.audit.sources import KINDS
from tests.studies.audit.test_calibration import assert_all_calibrated

pytestmark = pytest.mark.usefixtures("without_simulated_faults", "early_stopping")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def audit(source, **options):
    return ss.audit(source, rng=1, workers=1, **options)


def odd_tests(source):
    table = audit(source).table
    return set(table.index[table["odd"]])


# The deck, and from its shuffles and a generator, where each record ends.
DEALERS = {
    "five to seven": (FOUR_OFS, lambda rows, rng: rng.integers(5, 8, len(rows))),
    "until a land": (FOUR_OFS, lambda rows, rng: dealers.until_a_land(rows)),
    "until one card": ("new", lambda rows, rng: rows.argmin(axis=1) + 1),
    "blackjack": ("new", lambda rows, rng: dealers.until_seventeen("new", rows)),
    "cut card": ("2x52", lambda rows, rng: dealers.past_the_cut_card("2x52", rows, 75)),
    "equal depth": ("2x52", lambda rows, rng: 75),
}


def fair_records(dealer, trials, is_sorted, rng):
    deck, lengths_of = DEALERS[dealer]
    rows = fair(len(ss.DeckSpec.parse(deck).names), trials, rng)
    return records(deck, rows, lengths_of(rows, rng), is_sorted, has_groups=deck == FOUR_OFS)


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("dealer", DEALERS)
def test_a_fair_dealer_passes_wherever_the_records_end(dealer, is_sorted, rng):
    assert audit(fair_records(dealer, 1_000, is_sorted, rng)).pvalue > FALSE_ALARM


def test_those_records_would_convict_if_cut_to_the_shortest_or_split_by_length(rng):
    in_order = fair_records("five to seven", 1_000, True, rng)
    assert audit(replace(in_order, cards=in_order.cards[:, :5])).pvalue < FALSE_ALARM
    rows = fair(60, 1_000, rng)
    assert audit(records(KINDS, rows[dealers.until_a_land(rows) == 3], 3)).pvalue < FALSE_ALARM


@pytest.mark.slow
@pytest.mark.parametrize("dealer", DEALERS)
def test_each_test_is_calibrated_wherever_the_records_end(dealer, rng):
    sizes = [2, 5, 20, 100] * 8
    fair_sets = (fair_records(dealer, trials, rng.random() < 0.5, rng) for trials in sizes)
    assert_all_calibrated([ss.audit(one, rng=rng, workers=1) for one in fair_sets])
    assert audit(fair_records(dealer, 10_000, False, rng)).pvalue > FALSE_ALARM


@pytest.mark.parametrize(("deck", "has_groups"), [(KINDS, False), (SINGLETONS, True)])
def test_smoothing_is_named_in_sorted_hands_of_unequal_length(deck, has_groups, rng):
    lengths = rng.integers(5, 8, 400)
    found = audit(records(deck, smoothed(400, rng, lengths), lengths, True, has_groups))
    assert found.diagnosis == "smoothed_hands"
    assert "mulligans" in words(found)


def test_missing_lands_are_found_when_drawing_until_one(rng):
    rows = fair(54, 1_000, rng) + 6
    found = audit(records(KINDS, rows, dealers.until_a_land(rows)))
    assert found.verdict == "biased"
    assert found.diagnosis == "unknown"
    assert "too seldom" in found.table["finding"]["cards"]


def test_short_hands_may_repeat_but_long_ones_may_not(rng):
    rows = fair(52, 200, rng)
    lengths = np.tile([1, 12], 100)
    assert not odd_tests(records(52, rows, lengths))
    rows[101] = rows[1]
    assert odd_tests(records(52, rows, lengths)) == {"repeated hands"}


def test_the_first_few_hands_may_all_be_shorter_than_the_rest(rng):
    rows = fair(52, 40, rng)
    first = audit(records("new", rows, np.repeat([5, 7], 20)), trials=20)
    assert first.table.equals(audit(records("new", rows[:20], 5)).table)


@pytest.mark.parametrize("depths", [234, np.arange(225, 245)])
def test_a_shoe_that_was_barely_shuffled_is_found(depths):
    found = audit(records("6x52", ss.simulate("riffle*3", 20, deck=312, rng=1), depths))
    assert found.table["odd"]["neighbours kept"]
    assert found.diagnosis == "unknown"
    assert "in the order dealt" in words(found)


def test_a_shoe_that_is_the_last_one_barely_shuffled_is_found(rng):
    rows = [rng.permutation(312)]
    for step in ss.simulate("riffle*2", 19, deck=312, rng=1):
        rows.append(rows[-1][step])
    assert "pairs from the last shoe" in odd_tests(records("6x52", np.array(rows), 234))


def test_tens_that_lie_in_clumps_are_found(rng):
    is_ten = dealers.blackjack_values("6x52") == 10
    # Tens are drawn toward the middle of their sixth of the shoe.
    places = np.where(is_ten, rng.uniform(0.2, 0.8, (30, 312)), rng.random((30, 312)))
    rows = np.argsort(rng.integers(6, size=(30, 312)) + places, axis=1)
    assert "clumps" in odd_tests(records("6x52", rows, rng.integers(220, 250, 30)))


@pytest.mark.parametrize("key", [lambda card: card % 13, lambda card: card % 52 // 13])
def test_deep_hands_sorted_by_rank_or_suit_alone_are_not_tested_for_order(key, rng):
    rows = fair(104, 30, rng)[:, :45]
    rows = np.take_along_axis(rows, np.argsort(key(rows), axis=1, kind="stable"), axis=1)
    found = audit(records("2x52", rows, 45))
    assert found.pvalue > FALSE_ALARM
    assert "may have been sorted" in words(found)


def sorted_by(keys, rows):
    return np.take_along_axis(rows, np.argsort(keys, axis=-1, kind="stable"), axis=-1)


def sorted_hands_of(size, rows):
    hands = rows.reshape(len(rows), -1, size)
    return sorted_by(hands % 52, hands).reshape(rows.shape)


def every(step, rows, others):
    return np.where(np.arange(len(rows))[:, None] % step == 0, rows, others)


_, RANKS = np.unique([name[:-1] for name in ss.DeckSpec.parse("2x52").names], return_inverse=True)
SORTINGS = {
    "one row": lambda rows: every(len(rows), sorted_by(rows % 52, rows), rows),
    "up and down": lambda rows: every(
        2, sorted_by(RANKS[rows], rows), sorted_by(-RANKS[rows], rows)
    ),
    "ranks in any order": lambda rows: sorted_by((RANKS[rows] + rows[:, :1]) % 13, rows),
    "hands of two": lambda rows: sorted_hands_of(2, rows),
    "hands of fifteen": lambda rows: sorted_hands_of(15, rows),
}


@pytest.mark.parametrize("sorting", SORTINGS)
def test_deep_records_that_are_partly_sorted_convict_nobody(sorting, rng):
    found = audit(records("2x52", SORTINGS[sorting](fair(104, 40, rng)[:, :60]), 60))
    assert found.pvalue > FALSE_ALARM
    assert "may have been sorted" in words(found)


def test_nor_do_a_few_sorted_rows_of_numbers_or_a_rare_kind_put_first(rng):
    rows = fair(99, 60, rng)[:, :45]
    some_sorted = records(99, every(10, np.sort(rows), rows), 45)
    lands_first = records("land:8,spell:91", rows, 45, is_sorted=True)
    for source in (some_sorted, lands_first):
        assert audit(source).pvalue > FALSE_ALARM


@pytest.mark.parametrize("deck", ["2x52", "land:3,spell:101", 104])
def test_records_in_the_order_dealt_do_not_seem_sorted(deck, rng):
    for trials in (12, 300):
        dealt = records(deck, fair(104, trials, rng), rng.integers(40, 80, trials))
        assert not HandSample.of(dealt).seem_sorted


def test_shoes_give_the_same_findings_in_chunks(rng, monkeypatch):
    dealt = fair_records("cut card", 7, False, rng)
    at_once = audit(dealt).table
    monkeypatch.setattr(shoes, "_CELLS_AT_ONCE", 10_000)
    assert audit(dealt).table["finding"].equals(at_once["finding"])


@pytest.mark.parametrize("lengths", [7, None], ids=["hands", "decks"])
@pytest.mark.parametrize("deck", [FOUR_OFS, SINGLETONS], ids=["four-ofs", "singletons"])
def test_smoothing_is_found_and_named_by_its_group(deck, lengths, rng):
    found = audit(records(deck, smoothed(300, rng), lengths, has_groups=True))
    assert found.diagnosis == "smoothed_hands"
    assert "land in hand: varies less" in explained(found)


def test_smoothing_is_named_though_many_decks_show_its_side_effects(rng):
    found = audit(records(FOUR_OFS, smoothed(10_000, rng), has_groups=True))
    assert found.table["odd"]["clumps of groups"]
    assert found.diagnosis == "smoothed_hands"


def test_a_mana_weave_is_found_by_its_group_and_is_not_smoothing(rng):
    is_land = np.arange(60) * 24 % 60 < 24
    rows = np.empty((100, 60), dtype=int)
    rows[:, is_land] = fair(24, 100, rng)
    rows[:, ~is_land] = fair(36, 100, rng) + 24
    rows = np.take_along_axis(rows, ss.simulate("cut(any)", 100, deck=60, rng=1), axis=1)
    found = audit(records(SINGLETONS, rows, has_groups=True))
    assert found.table["odd"]["clumps of groups"]
    assert found.diagnosis != "smoothed_hands"


def test_a_group_of_everything_or_of_all_the_rest_costs_nothing(rng):
    plain = records(FOUR_OFS, smoothed(60, rng), 7, has_groups=True)
    groups = {
        "deck": dealers.LANDS + dealers.SPELLS,
        "land": dealers.LANDS,
        "spell": dealers.SPELLS,
    }
    more = replace(plain, _contents=replace(plain._contents, groups=groups))
    assert audit(more).table.equals(audit(plain).table)


@pytest.mark.slow
@pytest.mark.parametrize("lengths", [7, None], ids=["hands", "decks"])
def test_the_tests_of_groups_are_calibrated(lengths, rng):
    fair_sets = (records(FOUR_OFS, fair(60, 40, rng), lengths, has_groups=True) for _ in range(60))
    assert_all_calibrated([ss.audit(one, rng=rng, workers=1) for one in fair_sets])
    large = records(FOUR_OFS, fair(60, 10_000, rng), lengths, has_groups=True)
    assert audit(large).pvalue > FALSE_ALARM


@pytest.mark.parametrize("chained", [False, True])
@pytest.mark.parametrize(
    ("deck", "n", "shape"),
    [
        (52, 52, (1, 52)),
        (52, 52, (3_000, 52)),
        (3, 3, (50, 3)),
        ("new", 52, (200, 2)),
        (KINDS, 60, (30, 60)),
    ],
)
def test_picks_with_replacement_are_named(deck, n, shape, chained, rng):
    found = audit(picks(deck, rng.integers(n, size=shape)), chained=chained)
    assert (found.verdict, found.diagnosis) == ("biased", "with_replacement")
    assert "with replacement" in found.explanation
    assert list(found.table.index) == ["repeated cards"]


def test_the_repeats_stand_beside_those_of_picks_with_replacement():
    # Of the 27 ways to pick three of three, 18 have one repeat and 3 have two.
    every_way = np.indices((3, 3, 3)).reshape(3, -1).T
    finding = audit(picks(3, every_way)).table["finding"]["repeated cards"]
    assert finding.startswith("24 repeats")
    assert finding.endswith("about 24")


def test_a_swap_that_overwrites_is_not_called_picks_with_replacement(rng):
    rows = np.tile(np.arange(52), (30, 1))
    for place in range(51, 0, -1):
        rows[:, place] = rows[np.arange(30), rng.integers(place + 1, size=30)]
    once = fair(52, 30, rng)
    once[:, 0] = once[:, 9]
    for broken in (rows, once):
        found = audit(picks(52, broken))
        assert (found.verdict, found.diagnosis) == ("biased", "unknown")
        assert "duplicated and lost" in found.explanation


@pytest.mark.slow
def test_each_kind_of_verdict_is_drawn_and_stored(rng, figures):
    unmixed = ss.simulate("riffle", 20, deck=104, rng=1)
    for source in (
        fair_records("until a land", 1, False, rng),
        fair_records("cut card", 20, False, rng),
        records("2x52", unmixed, np.arange(60, 80)),
        picks(52, rng.integers(52, size=(5, 52))),
    ):
        found = audit(source)
        found.plot()
        assert json.loads(json.dumps(found.to_dict()))["verdict"] == found.verdict
