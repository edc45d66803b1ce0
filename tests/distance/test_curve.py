import pytest

import shufflestats as ss
from shufflestats.exact.repeats import Repeats
from tests.distance.made_up import curve
from tests.helpers import riffle_distance

FAR, UNSURE, NEAR = (0.8, 1), (0.2, 0.7), (0, 0.3)
RIFFLES = Repeats(ss.Riffle(), ss.DeckSpec.parse(52))


def answers(one):
    return one.too_few, one.at_least, one.enough


@pytest.mark.parametrize(
    ("ends", "too_few", "at_least", "enough"),
    [
        ([NEAR], 0, 1, 1),
        ([UNSURE, UNSURE], 0, 1, None),
        ([FAR, FAR], 2, 3, None),
        ([FAR, FAR, NEAR, NEAR], 2, 3, 3),
        ([FAR, UNSURE, UNSURE, NEAR], 1, 2, 4),
        # A reading can come near fair and then leave it again.
        ([FAR, NEAR, FAR], 3, 2, None),
        ([FAR, NEAR, UNSURE, NEAR], 1, 2, 4),
    ],
)
def test_what_the_intervals_alone_show(ends, too_few, at_least, enough):
    assert answers(curve(*ends)) == (too_few, at_least, enough)
    assert curve(*ends).needed is None


def test_each_step_has_the_verdict_of_its_bounds():
    one = curve((0.9, 1), (0.4, 1), (0, 0.6), (0, 0.4))
    assert [one.verdict(repeats) for repeats in range(1, 5)] == [
        "not enough",
        "not shown to be enough",
        "not shown to be enough",
        "enough",
    ]


def test_a_curve_may_skip_steps():
    one = curve(FAR, FAR, UNSURE, NEAR, repeats=[1, 5, 10, 20])
    assert answers(one) == (5, 6, 20)
    assert (one.after(10).upper, one.last.repeats) == (0.7, 20)


def test_another_threshold_judges_the_same_intervals():
    one = curve(FAR, UNSURE, NEAR)
    assert answers(one.with_threshold(0.75)) == (1, 2, 2)
    assert answers(one.with_threshold(0.1)) == (2, 3, None)
    assert answers(one) == (1, 2, 3)


@pytest.mark.parametrize("threshold", [0.5, 0.05, 0.001])
def test_an_exact_form_answers_past_the_last_step(threshold):
    needed = next(k for k in range(1, 30) if riffle_distance(52, k) < threshold)
    one = curve(FAR, FAR, exact=RIFFLES).with_threshold(threshold)
    assert one.needed == one.at_least == one.enough == needed


def test_marked_cards_show_what_is_enough_but_not_what_is_needed():
    one = curve(FAR, UNSURE, marked=RIFFLES)
    assert (one.needed, one.at_least, one.enough) == (None, 2, 7)
    assert curve(FAR, NEAR, marked=RIFFLES).enough == 2


def test_a_deck_that_starts_near_fair_needs_no_repeats():
    assert answers(curve(NEAR, unshuffled=0.4)) == (0, 0, 0)
    assert answers(curve(NEAR, unshuffled=0.5)) == (0, 1, 1)
