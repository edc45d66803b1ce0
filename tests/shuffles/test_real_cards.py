"""A user's model sees the cards as they lie, wherever it is used."""

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.shuffles.parts import assumed_models, single_steps
from shufflestats.shuffles.vetting import is_blind, laws_compose


class Sort(ss.Shuffle, register=False):
    name = "sort"

    def apply(self, decks, rng):
        return np.sort(decks, axis=1)


class DeclaredSort(Sort, register=False):
    def permutation(self, n):
        return np.arange(n)


class Fresh(ss.Shuffle, register=False):
    """Fair, but deals out a new order whatever it is given."""

    name = "fresh"

    def apply(self, decks, rng):
        return np.argsort(rng.random(decks.shape), axis=1)

    def law(self, n):
        return ss.FisherYates().law(n)


@pytest.fixture(params=[Sort, DeclaredSort])
def sort(request):
    return request.param()


def order(routine, n):
    return ss.simulate(routine, 1, deck=n, rng=1)[0].tolist()


def test_a_split_shows_each_part_as_it_lies(sort):
    assert order(ss.Reverse() >> sort, 5) == [0, 1, 2, 3, 4]
    assert order(ss.Reverse() >> ss.Split(1, sort), 5) == [0, 1, 2, 3, 4]
    assert order(ss.Reverse() >> ss.Split(2, sort), 5) == [2, 3, 4, 0, 1]
    assert order(ss.Reverse() >> ss.Split(2, ss.Split(2, sort)), 8) == [6, 7, 4, 5, 2, 3, 0, 1]
    before = ss.simulate("fisher_yates", 1, deck=600, rng=1)[0].tolist()
    after = order(ss.FisherYates() >> ss.Split(3, sort), 600)
    assert after == sorted(before[:200]) + sorted(before[200:400]) + sorted(before[400:])


def test_a_model_that_returns_the_numbers_from_zero_works_in_a_split():
    decks = ss.simulate(ss.Reverse() >> ss.Split(2, Fresh()), 100, deck=6, rng=1)
    assert (np.sort(decks[:, :3]) == [3, 4, 5]).all()


@pytest.mark.parametrize("spec", ["new", "a:3,b:2,c:4", 300])
def test_sorting_a_deck_restores_it(sort, spec):
    assert ss.Deck(spec, rng=1).shuffle().shuffle("cut").shuffle(sort).is_original


def test_a_deck_keeps_its_order_after_cards_come_and_go(sort):
    deck = ss.Deck(rng=1).shuffle()
    for _ in range(10):
        deck.remove(1)
    held = set(deck.get_deck())
    deck.put("Joker")
    expected = [code for code in ss.Deck().get_deck() if code in held]
    assert deck.shuffle(sort).get_deck() == [*expected, "Joker"]


def test_what_holds_for_new_cards_is_not_composed():
    routine = ss.Reverse() >> DeclaredSort()
    assert routine.permutation(4) is None
    assert routine.law(4) is None
    assert routine.log_prob([[0, 1, 2, 3]]) is None
    assert (DeclaredSort() >> ss.Reverse()).law(3) == {(2, 1, 0): 1}
    assert laws_compose(ss.Riffle() >> Fresh(), 4)


def test_blindness_needs_a_declaration_and_a_trial():
    class Undeclared(ss.Shuffle):
        def apply(self, decks, rng):
            return ss.Riffle().apply(decks, rng)

    class Declared(Undeclared):
        def log_prob(self, orders):
            return ss.Riffle().log_prob(orders)

    class Cheat(Declared):
        def apply(self, decks, rng):
            return np.where(decks[:, :1] == 51, decks, super().apply(decks, rng))

        def log_prob(self, orders):
            return super().log_prob(orders)

    assert is_blind(ss.parse("wash, casino*2, split(2, mash)"), 52)
    assert is_blind(ss.Cut() >> ss.Split(2, Declared()), 52)
    for model in (Undeclared(), Cheat(), Sort(), DeclaredSort(), ss.Cut() >> ss.Split(2, Sort())):
        assert not is_blind(model, 52)


def test_steps_open_a_casino_but_not_a_split_or_a_users_subclass():
    class House(ss.Casino):
        pass

    routine = ss.parse("casino, (split(1, wash), house)*2, mash*0")
    opened = ["riffle", "riffle", "strip", "riffle", "cut"]
    assert list(map(str, single_steps(routine))) == opened + ["split(1, wash(500))", "house"] * 2
    assert assumed_models(routine) == ("casino", "house", "mash", "wash")


def test_no_exact_answer_overlooks_a_model_that_sees_the_cards(sort):
    with pytest.raises(ss.NoClosedFormError):
        ss.exact.total_variation(ss.FisherYates() >> ss.Split(1, sort))


def test_the_law_of_new_cards_is_not_taken_for_that_of_a_repeat():
    class TurnsNewCardsOver(ss.Shuffle, register=False):
        name = "turns_new_cards_over"

        def apply(self, decks, rng):
            is_new = decks[:, :1] == 0
            return np.where(is_new & (rng.random((len(decks), 1)) < 0.5), decks[:, ::-1], decks)

        def law(self, n):
            return {(0, 1): 0.5, (1, 0): 0.5}

    # Two repeats turn the cards over three times in four, though the law composed would be fair.
    exact = ss.mixing(TurnsNewCardsOver(), 2, deck=2, trials=100, rng=1).table["exact"]
    assert exact[1] == pytest.approx(0)
    assert np.isnan(exact[2])
