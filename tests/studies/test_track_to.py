import itertools
import json

import numpy as np
import pytest
from click.testing import CliRunner

import shufflestats as ss
from shufflestats.cli.main import main
from shufflestats.exact.faros import shortest_route
from tests.helpers import words

ACES = ["AS", "AH", "AD", "AC"]


def moves_by_hand(deck, cuts):
    """Return the deck after each faro, and after each cut."""
    n = len(deck)
    woven_out, woven_in = list(deck), list(deck)
    woven_out[::2], woven_out[1::2] = deck[: n - n // 2], deck[n - n // 2 :]
    woven_in[1::2], woven_in[::2] = deck[: n // 2], deck[n // 2 :]
    after_cuts = [deck[at:] + deck[:at] for at in range(1, n) if cuts]
    return [tuple(woven_out), tuple(woven_in), *after_cuts]


def fewest_moves_to_each_order(n, cuts):
    orders = [tuple(range(n))]
    fewest = {orders[0]: 0}
    for order in orders:
        for after in moves_by_hand(order, cuts):
            if after not in fewest:
                fewest[after] = fewest[order] + 1
                orders.append(after)
    return fewest


@pytest.mark.parametrize("cuts", [False, True])
@pytest.mark.parametrize(
    ("n", "cases"), [(2, 2), (7, 20), (8, 40), pytest.param(8, 1_680, marks=pytest.mark.slow)]
)
def test_a_route_is_the_shortest_over_whole_decks_or_there_is_none(n, cases, cuts):
    orders, rng = fewest_moves_to_each_order(n, cuts), np.random.default_rng(n)
    for cards in range(1, min(n, 4) + 1):
        starts = rng.permutation(n)[:cards].tolist()
        fewest = {}
        for order, moves in orders.items():
            fewest.setdefault(tuple(map(order.index, starts)), moves)
        for places in rng.permutation(list(itertools.permutations(range(n), cards)))[:cases]:
            route = shortest_route(starts, places, n, cuts)
            assert (None if route is None else len(route)) == fewest.get(tuple(places))
            if route:
                deck = np.arange(n)
                for move in route:
                    deck = deck[move.permutation(n)]
                assert deck[places].tolist() == starts


@pytest.mark.parametrize(
    ("cards", "to", "cuts", "deck"),
    [
        pytest.param(ACES, [0, 1, 2, 3], True, "new", marks=pytest.mark.slow),
        (ACES[:2], [0, 1], True, "new"),
        (ACES[:3], [4, 9, -1], False, "mnemonica"),
        (["1", "2"], np.array([1, 0]), True, 53),
    ],
)
def test_the_engine_puts_the_cards_where_the_route_says(cards, to, cuts, deck):
    route = ss.track(cards, to=to, cuts=cuts, deck=deck)
    spec = ss.DeckSpec.parse(deck)
    (order,) = ss.simulate(route.routine, 1, deck=deck)
    assert spec.names[order][to].tolist() == cards
    assert tuple(route.steps.filter(like="position").iloc[-1]) == route.places
    assert json.loads(json.dumps(route.to_dict()))["places"] == list(route.places)
    printed = words(route).partition(": ")[2].partition(".")[0]
    assert np.array_equal(ss.simulate(printed, 1, deck=deck)[0], order)


def test_only_a_list_counts_from_zero_and_it_says_so():
    by_list, by_text = (ss.track(ACES[:2], to=to, cuts=True) for to in ([2, -1], "3, -1"))
    assert by_list.places == by_text.places == (2, 51)
    assert ss.track("AS", to=3).places == (2,)
    assert words(by_list).startswith("To put AS 3rd from the top and AH 52nd from the top, ")
    assert 'counts from 0: this one is the same as to="3,52"' in words(by_list)
    assert "counts from 0" not in words(by_text)


def test_the_moves_are_told_as_at_the_table():
    assert "cut(3) move the top 3 cards to the bottom" in words(ss.track(4, to=1, cuts=True))
    assert "top 3 into the rest, top card going second" in words(ss.track(1, to=2, deck=7))
    assert "top 4 into the rest, top card staying on top" in words(ss.track(2, to=3, deck=7))
    assert words(ss.track([1, 2], to="1,2")).startswith("No move is needed")


def test_a_list_of_cards_is_followed_through_a_routine():
    assert ss.track(["AS", "2H"], "faro").starts == (51, 1)


@pytest.mark.parametrize(
    ("cards", "options", "cause"),
    [
        (ACES[:2], {"to": [0, 1]}, "no routine of faros alone.*mirror pair.*cuts=True"),
        ([1, 2, 3], {"to": "1,2,4", "deck": 9, "cuts": True}, "no routine of faros and cuts"),
        ([*ACES, "KS"], {"to": range(5)}, "1 to 4 cards to place, not 5"),
        ([], {"to": []}, "1 to 4 cards"),
        ([1, 2, 3, 4], {"to": range(4), "deck": 67}, "up to 66"),
        ([1, 2, 3], {"to": range(3), "deck": 272}, "up to 271"),
        ([1, 2], {"to": range(2), "deck": 4_473}, "up to 4,472"),
        (ACES, {"to": 1}, "4 cards and 1 place"),
        (ACES[:2], {"to": [51, -1]}, "the same place"),
        (ACES[:2], {"to": [1, 52]}, "where 0 is the top"),
        (ACES[:2], {"to": "0,1"}, "counts from 1"),
        (ACES[:2], {"to": "top,2"}, "as in 1,2"),
        (["AS", "AS"], {"to": "1,2"}, "the same card"),
        (ACES[:2], {"to": "1,2", "other": "KS"}, "either a list"),
        (ACES, {"routine": "faro"}, "1 to 3 cards to follow"),
        ("AS", {"routine": "faro", "cuts": True}, "goes with to"),
        ("AS", {"to": 1, "cuts": 3}, "True or False"),
    ],
)
def test_what_cannot_be_done_is_said(cards, options, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.track(cards, **options)


@pytest.mark.parametrize("to", [["--to", "1,2"], ["--to", "1", "--to", "2"], ["--to", "1 2"]])
def test_the_command_counts_from_one(to):
    output = CliRunner().invoke(main, ["track", "AS", "AH", *to, "--cuts"]).output
    assert output.startswith("To put AS on top and AH 2nd from the top, it takes 1 cut: cut(51).")


@pytest.mark.parametrize("cards", [2, 3, 4])
def test_places_with_spaces_between_them_are_not_taken_for_cards(cards):
    run = CliRunner().invoke(main, ["track", *ACES[:cards], "--to", *"1234"[:cards], "--cuts"])
    assert run.exit_code == 2
    assert "1,2" in run.output


def test_the_picture_has_all_four_cards_and_their_places(figures):
    ax = ss.track([1, 2, 3, 4], to=[0, 2, 4, 6]).plot()
    assert len(ax.lines) == 4
    assert ax.get_title("left") == "AH to 1, 2H to 3, 3H to 5, 4H to 7"
