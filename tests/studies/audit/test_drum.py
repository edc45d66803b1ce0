"""Lotteries whose drum changed size, and others that only look so."""

import itertools
import re

import numpy as np
import pytest

import shufflestats as ss
from shufflestats.studies.audit.drum import drum_size
from shufflestats.studies.audit.samples.hands import HandSample
from tests.helpers import assert_calibrated, explained
from tests.studies.audit.sequential import assert_rate


def draws(*stretches, weights=None, rng=1):
    """Return draws of five, from so many balls for so many records in each stretch."""
    rng = np.random.default_rng(rng)
    rows = []
    for balls, records in stretches:
        rates = [(weights or {}).get(ball, 1) for ball in range(1, balls + 1)]
        times = rng.exponential(size=(records, balls)) / rates
        rows.append(np.sort(np.argsort(times)[:, :5]) + 1)
    return np.vstack(rows)


def audit(rows, **options):
    return ss.audit(rows, rng=1, workers=1, **options)


def pvalue(rows, balls):
    names = [str(ball) for ball in range(1, balls + 1)]
    return drum_size.run(HandSample(rows - 1, names, np.ones(balls, int), False), None).pvalue


@pytest.mark.parametrize(
    ("stretches", "deck"),
    [
        ([(40, 200), (44, 100)], None),
        ([(59, 150), (49, 150)], 59),
        ([(49, 300), (50, 300)], None),
        ([(49, 100), (40, 60), (45, 100)], None),
        ([(40, 100), (49, 100), (40, 100)], 49),
        ([(40, 40), (44, 2_000)], 44),  # Too short a stretch for the count of each ball to show.
    ],
)
def test_each_change_is_placed_and_each_stretch_tested(stretches, deck):
    found = audit(draws(*stretches), deck=deck)
    assert (found.verdict, found.diagnosis) == ("biased", "deck_changed")
    sizes, lengths = zip(*stretches, strict=True)
    assert f"from {sizes[0]} balls to {sizes[1]} at about record" in found.explanation
    ranges = re.findall(r"from (\d+) balls is among records (\d+) to (\d+)", explained(found))
    for told, size, first in zip(ranges, sizes[1:], np.cumsum(lengths)[:-1] + 1, strict=True):
        balls, low, high = map(int, told)
        assert balls == size
        assert low <= first <= high < low + 50
    assert explained(found).count("No bias found in records") == len(stretches)


def test_a_stretch_that_is_itself_biased_is_named():
    found = audit(np.vstack([draws((40, 300), weights={7: 3}), draws((44, 200), rng=2)]))
    assert found.diagnosis == "deck_changed"
    assert re.search(
        r"one stretch is biased, records 1 to 3\d\d \(40 balls\): 7 ", found.explanation
    )


def test_a_recent_change_leaves_too_few_draws_to_test():
    found = audit(draws((49, 300), (69, 8)), deck=69)
    assert "to 69 at" in found.explanation
    assert "too few to test" in found.explanation


def test_a_deck_larger_than_any_drum_is_not_taken_for_one():
    found = audit(draws((40, 200), (44, 200)), deck=50)
    assert "40 balls to 44" in found.explanation
    assert "above 44 never come" in found.explanation


@pytest.mark.slow
def test_other_faults_are_no_change():
    fair = draws((40, 400))
    stuck, slip = fair.copy(), draws((40, 200), (40, 200), (44, 200))
    stuck[100:250] = [2, 9, 17, 23, 31]
    slip[200, -1] = 44
    for rows, deck in [
        (draws((44, 800), weights={44: 0.05, 43: 0.05}), 44),
        (fair, 44),
        (fair[np.argsort(fair[:, -1])], 40),
        (stuck, 40),
        (slip, 44),
    ]:
        assert audit(rows, deck=deck, columns=(1, 5)).diagnosis == "unknown"


def test_the_pvalue_holds_over_every_order_of_some_records():
    highest = [3] * 14
    pvalues = []
    for places in itertools.combinations(range(len(highest)), 5):
        rows = np.array(highest)[:, None]
        rows[list(places)] = 4
        pvalues.append(pvalue(rows, 4))
    assert min(pvalues) == pytest.approx(6 / len(pvalues))
    for level in set(pvalues):
        assert np.mean(np.array(pvalues) <= level) <= level


@pytest.mark.slow
@pytest.mark.parametrize("weights", [{}, {44: 0.05}, {42: 0.2, 43: 0.1, 44: 3}])
def test_the_pvalue_holds_however_rare_the_high_balls_are(weights):
    rng = np.random.default_rng(1)
    assert_calibrated([pvalue(draws((44, 200), weights=weights, rng=rng), 44) for _ in range(1000)])


@pytest.mark.slow
def test_fair_stretches_are_seldom_called_biased():
    rng = np.random.default_rng(1)

    def rounds():
        while True:
            found = audit(draws((40, 150), (44, 100), rng=rng), deck=44)
            yield ["40 balls to 44" in found.explanation and "no stretch" in found.explanation]

    assert_rate(rounds(), claimed=0.98, too_low=0.85)
