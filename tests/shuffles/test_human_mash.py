"""The default lead of `human_mash`, which shrinks with a small deck."""

import numpy as np
import pytest

import shufflestats as ss
from tests.helpers import FALSE_ALARM, law_pvalue
from tests.shuffles import by_hand as hand


@pytest.mark.parametrize(("n", "lead"), [(8, 1), (10, 1.2), (20, 2.4), (40, 4.8), (100, 4.8)])
def test_the_default_lead_on_each_size_of_deck(n, lead):
    given = ss.HumanMash(lead=lead)
    decks = ss.simulate("human_mash", 500, deck=n, rng=1)
    assert np.array_equal(decks, ss.simulate(given, 500, deck=n, rng=1))
    assert ss.HumanMash().log_prob(decks) == pytest.approx(given.log_prob(decks))


def test_ten_cards_match_the_definition(backend):
    law = hand.exact_law(hand.human_mash(0.594, 0.048, 0.889, 1.2, 1.25), 10)
    chances = np.exp(ss.HumanMash().log_prob(list(law)))
    assert chances == pytest.approx([float(chance) for chance in law.values()])
    assert law_pvalue(ss.simulate("human_mash", 100_000, deck=10, rng=1), law) > FALSE_ALARM


def test_a_lead_that_is_given_is_kept_in_its_text_and_its_law():
    given = ss.parse(str(ss.HumanMash(lead=4.8)))
    assert given == ss.HumanMash(lead=4.8) != ss.HumanMash()
    cuts = [np.roll(np.arange(10), cut) for cut in range(10)]
    assert np.exp(given.log_prob(cuts)).sum() == pytest.approx(0.68, abs=0.005)
    assert np.exp(ss.HumanMash().log_prob(cuts)).sum() < 0.01
