"""Each game's deal, against piles written out by hand."""

import itertools
import math
import pickle

import pytest

import shufflestats as ss
from shufflestats.games.presets import GAMES, parse_game


def deal_of(game, deck=None):
    game = parse_game(game)
    return game.deal(ss.DeckSpec.parse(deck or game.deck))


def piles(game, deck=None):
    """Return the positions of each pile, counted from 1."""
    deal = deal_of(game, deck)
    return {name: (deal.places(pile) + 1).tolist() for pile, name in enumerate(deal.names)}


def cards(first, last, step=1):
    return list(range(first, last + 1, step))


def test_holdem_deals_round_and_burns_before_each_street():
    assert piles("holdem(players=2)") == {
        "seat 1": [1, 3],
        "seat 2": [2, 4],
        "the board": [6, 7, 8, 10, 12],
        "the rest": [5, 9, 11, *cards(13, 52)],
    }
    assert piles("holdem")["seat 9"] == [9, 18]
    assert piles("holdem")["the board"] == [20, 21, 22, 24, 26]


def test_the_dealer_gets_the_bottom_card_in_bridge():
    assert piles("bridge") == {
        "seat 1": cards(1, 49, 4),
        "seat 2": cards(2, 50, 4),
        "seat 3": cards(3, 51, 4),
        "the dealer": cards(4, 52, 4),
    }


@pytest.mark.parametrize(("game", "n"), [("magic", 60), ("commander", 99)])
def test_magic_has_a_hand_and_two_stretches_of_draws(game, n):
    assert piles(game) == {
        "the opening hand": cards(1, 7),
        "cards 8-12": cards(8, 12),
        "cards 13-20": cards(13, 20),
        "the rest": cards(21, n),
    }


@pytest.mark.parametrize(
    ("n", "names"),
    [
        (20, ("cards 8-12", "cards 13-20")),
        (15, ("cards 8-12", "cards 13-15")),
        (13, ("cards 8-12", "card 13")),
        (12, ("cards 8-12",)),
        (3, ()),
    ],
)
def test_a_short_magic_deck_cuts_its_piles_off(n, names):
    assert deal_of("magic", n).names == ("the opening hand", *names)


@pytest.mark.parametrize(
    ("game", "deck", "sizes"),
    [
        ("blackjack", None, [52] * 6),
        ("blackjack(12)", None, [52] * 12),
        ("blackjack(1)", None, [13] * 4),
        ("blackjack", 6, [2, 1, 2, 1]),
        ("any", 52, [5, 7, 7, 7, 7, 7, 6, 6]),
        ("any", 19, [5, 7, 7]),
        ("any", 10, [5, 5]),
        ("any", 6, [5, 1]),
        ("any", 5, [2, 3]),
        ("any", 2, [1, 1]),
        ("any(hand=5)", 5, [5]),
        ("any(hand=1)", 4, [1, 1, 1, 1]),
    ],
)
def test_piles_that_lie_end_to_end(game, deck, sizes):
    deal = deal_of(game, deck)
    assert deal.sizes.tolist() == sizes
    assert list(deal.pile_at) == sorted(deal.pile_at)


def test_any_deals_round_the_table():
    assert piles("any(hand=2, players=3)", 11) == {
        "seat 1": [1, 4],
        "seat 2": [2, 5],
        "seat 3": [3, 6],
        "cards 7-9": [7, 8, 9],
        "cards 10-11": [10, 11],
    }
    assert list(piles("any", "Copper:7,Estate:3")) == ["the opening hand", "the rest"]


def test_plain_any_has_two_piles_or_more_on_every_deck():
    game = pickle.loads(pickle.dumps(parse_game("any")))
    assert str(game) == "any"
    for n in [*range(2, 70), 10_000]:
        deal = game.deal(ss.DeckSpec.parse(n))
        assert deal.n == n
        assert 2 <= len(deal.names) == len(deal.sizes) <= 8
        assert deal.sizes.min() > 0


def test_which_piles_are_hands():
    hands = {game.name: deal_of(game.name).hands for game in GAMES}
    assert hands == {
        "holdem": 10,
        "bridge": 4,
        "magic": 1,
        "commander": 1,
        "blackjack": 0,
        "any": 1,
    }


def test_the_number_of_deals():
    deal = deal_of("any(hand=2, players=2)", 7)
    assert 2**deal.log2_deals == pytest.approx(len(set(itertools.permutations(deal.pile_at))))
    assert deal_of("bridge").log2_deals == pytest.approx(
        math.log2(53_644_737_765_488_792_839_237_440_000)
    )


@pytest.mark.parametrize(
    ("game", "deck", "cause"),
    [
        ("any(hand=5)", 4, "deal takes 5 cards, and the deck has only 4"),
        ("any(players=3)", 10, "deal takes 15 cards, and the deck has only 10"),
        ("holdem", 25, "deal takes 26 cards, and the deck has only 25"),
        ("bridge", 3, "deal takes 4 cards"),
        ("any(hand=0)", 52, "hand must be a whole number from 1 to 1,000, not 0"),
        ("any(players=21)", 52, "players must be a whole number from 1 to 20, not 21"),
    ],
)
def test_a_deal_that_cannot_be_made_is_refused(game, deck, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        deal_of(game, deck)
