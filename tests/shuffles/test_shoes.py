"""Shoe procedures beyond the small decks that every model is enumerated on."""

import random

import numpy as np
import pytest
from scipy import stats

import shufflestats as ss
from tests.helpers import FALSE_ALARM, Z, all_orders, law_pvalue
from tests.shuffles import by_hand as hand

USUAL_GRABS = range(35, 44)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("routine", "definition"),
    [
        ("plug(4, parts=3)", hand.plug(4, 3)),
        ("marry(grab=1..3)", hand.marry(2, [1, 2, 3])),
        ("marry(4, grab=1..2)", hand.marry(4, [1, 2])),
        ("marry(6)", hand.marry(6, [1])),
        ("stepladder(2..4)", hand.stepladder([2, 3, 4])),
        (
            "stepladder(2..3, then=cut(any))",
            hand.stepladder([2, 3], lambda deck, pick: hand.cut(range(len(deck)))(deck, pick)),
        ),
    ],
)
def test_seven_cards_follow_the_definition(routine, definition):
    law = hand.exact_law(definition, 7)
    model = ss.parse(routine)
    assert law_pvalue(ss.simulate(model, 300_000, deck=7, rng=1), law) > FALSE_ALARM
    assert model.law(7) == pytest.approx(law)
    orders = all_orders(7)
    if "then" not in routine:
        expected = [law.get(tuple(order), 0) for order in orders.tolist()]
        assert np.exp(model.log_prob(orders)) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("routine", "definition", "is_the_same"),
    [
        ("plug", hand.plug(78, 2), True),
        ("marry", hand.marry(2, USUAL_GRABS), True),
        ("marry(4, then=riffle)", hand.marry(4, USUAL_GRABS, hand.riffle()), True),
        ("stepladder", hand.stepladder(USUAL_GRABS), True),
        ("stepladder", hand.stepladder(range(34, 43)), False),
    ],
)
def test_six_decks_go_where_a_dealer_by_hand_puts_them(routine, definition, is_the_same):
    chance = random.Random(1)

    def pick(options, weights=None):
        return chance.choices(list(options), weights)[0]

    by_hand = np.argsort([definition(list(range(312)), pick) for _ in range(1_500)])
    ours = np.argsort(ss.simulate(routine, 20_000, deck=312, rng=1))
    cards = range(5, 312, 17)
    pvalues = [
        stats.ks_2samp(by_hand[:, card], ours[:, card], method="asymp").pvalue for card in cards
    ]
    assert (min(pvalues) > FALSE_ALARM / len(cards)) == is_the_same


@pytest.mark.slow
@pytest.mark.parametrize("model", [ss.Marry, ss.Stepladder])
def test_the_chances_on_six_decks_are_those_of_the_simulation(model):
    # Under one law, the ratio of a narrower one to it has a mean of 1.
    decks = ss.simulate(model(), 1_500, deck=312, rng=1)
    ratios = np.exp(model(grab=(35, 42)).log_prob(decks) - model().log_prob(decks))
    assert abs(ratios.mean() - 1) < Z * ratios.std() / np.sqrt(len(ratios)) < 0.3
    assert -model().log_prob(decks).min() / np.log(2) <= model().entropy_bound(312)


def test_a_stepladder_with_too_many_series_of_grabs_declines_its_chances():
    assert ss.Stepladder((10, 80)).log_prob([range(312)]) is None


def test_a_model_of_ones_own_works_inside_a_pass():
    sizes = set()

    class Flip(ss.Shuffle):
        def apply(self, decks, rng):
            assert (np.sort(decks) == np.arange(decks.shape[1])).all()
            sizes.add(decks.shape[1])
            return decks[:, ::-1]

    own = ss.simulate("marry(grab=3..5, then=flip)", 300, deck=20, rng=1)
    assert np.array_equal(own, ss.simulate("marry(grab=3..5, then=reverse)", 300, deck=20, rng=1))
    assert sizes == set(range(1, 11))


@pytest.mark.parametrize(
    ("routine", "cause"),
    [
        ("marry(3)", "in pairs"),
        ("marry(grab=0..4)", "grab must be"),
        ("marry(then=cut(20))", "smallest joins of marry, cut.20. needs at least 20 cards"),
        ("plug(400)", "needs at least 400 cards"),
        ("wash(30, seconds=6)", "strokes or seconds"),
        ("faro(cut=313)", "needs at least 313"),
    ],
)
def test_bad_options_are_refused(routine, cause):
    with pytest.raises(ss.ShuffleStatsError, match=cause):
        ss.simulate(routine, 1, deck=312)


def test_a_routine_that_fits_every_join_is_accepted():
    assert ss.simulate("marry(grab=39, then=cut(20))", 1, deck=312).shape == (1, 312)
    assert ss.analyze("stepladder(then=strip)", 2).assumed == ("stepladder", "strip")
