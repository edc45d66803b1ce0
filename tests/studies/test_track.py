import itertools
import json

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.studies.analyze.poker_test import poker_test
from tests.helpers import FALSE_ALARM, assert_calibrated, assert_share
from tests.shuffles import by_hand


def test_the_path_is_where_a_deck_in_hand_finds_the_cards():
    tracking = ss.track("7d", "(faro(in), cut(5))*2, riffle*0, monge", other="Ts", deck="mnemonica")
    moves = ["faro(in)", "cut(5)", "faro(in)", "cut(5)", "monge"]
    deck, found = ss.Deck("mnemonica"), [[3, 34]]
    found += [deck.shuffle(move).find("7D", "10S") for move in moves]
    assert tracking.steps["move"].tolist() == ["start", *moves]
    assert (tracking.steps[["position", "other_position"]] + 1).to_numpy().tolist() == found
    assert tracking.steps["distance"].iloc[-1] == deck.distance("7D", "10S")
    assert f"7D at {found[-1][0]} and 10S at {found[-1][1]}." in str(tracking)
    assert tracking.table["observed"].idxmax() + 1 == found[-1][0]


def test_a_long_path_is_whole_in_the_table_and_short_in_text():
    tracking = ss.track("2H", "faro*8000")
    assert len(tracking.steps) == 8_001
    assert len(str(tracking).splitlines()) < 420
    assert str(tracking).startswith("After faro(out)*8000: 2H at 2.")


def test_distributions_match_an_enumeration():
    trials, law = 100_000, by_hand.exact_law(by_hand.then(by_hand.riffle(), by_hand.cut([1, 2])), 5)
    tracking = ss.track(2, "riffle, cut(1..2)", trials, other=-1, deck=5, rng=1)
    for table, value in [
        (tracking.table, lambda order: order.index(1)),
        (tracking.other_table, lambda order: order.index(4)),
        (tracking.distances, lambda order: order.index(4) - order.index(1)),
    ]:
        everything = list(map(value, itertools.permutations(range(5))))
        assert table["observed"].sum() == trials
        for at, row in table.iterrows():
            assert_share(row.observed, trials, sum(p for o, p in law.items() if value(o) == at))
            assert row.expected == pytest.approx(trials * everything.count(at) / 120)
    assert tracking.steps is None
    assert json.loads(json.dumps(tracking.to_dict()))["starts"] == [1, 4]


def test_the_text_counts_from_one():
    text = ss.track("AH", "cut(1..2)", 100, other="2H", deck="AH,2H,3H", rng=1).explain()
    assert "AH starts at position 1." in text
    assert "a fair deck gives 2.00" in text
    ends = text.partition("Where AH ends")[2]
    assert [line[0] for line in ends.splitlines() if "#" in line][:2] == ["2", "3"]


@pytest.mark.parametrize("n", [1, 2, 7, 12])
def test_no_shorter_run_of_faros_exists(n):
    fewest = {}
    for length in range(6):
        for ways in itertools.product(["in", "out"], repeat=length):
            deck = ss.Deck(n)
            for way in ways:
                deck.faro(way)
            for place, card in enumerate(deck, 1):
                fewest.setdefault((card.code, place), length)
    assert len(fewest) == n * n
    for (card, place), length in fewest.items():
        tracking = ss.track(card, to=place, deck=n)
        assert len(tracking.steps) - 1 == length
        assert ss.Deck(n).shuffle(tracking.routine).find(card) == place


def test_from_the_top_the_faros_spell_the_position_in_binary():
    for place in range(2, 53):  # Elmsley's rule.
        moves = ss.track(1, to=place).steps["move"][1:]
        assert "".join("1" if move == "faro(in)" else "0" for move in moves) == f"{place - 1:b}"


def test_copies_of_a_card_are_told_apart():
    tracking = ss.track("land", "reverse", other="land", deck="spell:2,land:2")
    assert tracking.starts == (2, 3)
    assert "land from 3 at 2 and land from 4 at 1" in str(tracking)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"card": "Joker", "routine": "cut"}, "'Joker' is not in the deck"),
        ({"card": 53, "routine": "cut"}, "from -52 to 52"),
        ({"card": "AS", "to": 0}, "counts from 1"),
        ({"card": "AS", "other": -1, "routine": "cut"}, "the same card"),
        ({"card": "AS"}, "either a routine"),
        ({"card": "AS", "routine": "cut", "to": 3}, "either a routine"),
    ],
)
def test_bad_requests_are_refused(options, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.track(**options)


@pytest.mark.parametrize("routine", ["faro*3", "riffle"])
def test_plots(routine, figures):
    tracking = ss.track("$^^$", routine, 50, other="_b", deck=["$^^$", "_b", "c"])
    tracking.plot().figure.canvas.draw()
    ax = figures.subplots()[1]
    assert tracking.plot(ax) is ax
    if tracking.steps is not None:
        assert np.array_equal(ax.lines[1].get_ydata(), tracking.steps["other_position"] + 1)
        assert len(ax.get_legend().get_texts()) == 2


def test_the_poker_test_draws_the_top_five_of_a_sorted_deck():
    table = poker_test("cut(9)", 120).poker.table  # 10C JC QC KC AD
    assert table["observed"][table["observed"] > 0].to_dict() == {"straight": 120}


@pytest.mark.usefixtures("early_stopping")
def test_the_poker_test_passes_fair_shuffles_and_rejects_a_lazy_one():
    assert_calibrated([poker_test("fisher_yates", 60, rng=seed).pvalue for seed in range(100)])
    lazy = poker_test("riffle", 500, rng=1)
    assert (lazy.verdict, lazy.pvalue < FALSE_ALARM) == ("biased", True)
