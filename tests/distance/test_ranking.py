import itertools
import math

import numpy as np

from shufflestats.distance.assessment import Verdict
from tests.distance.made_up import assessment, ranking


def test_places_are_just_those_that_some_true_distances_would_give():
    rng = np.random.default_rng(1)
    for _ in range(30):
        # Ends that all differ, by more than is lost in rounding.
        ends = np.sort(rng.permutation(90)[:10].reshape(5, 2) / 100)
        found = ranking(*(assessment(*pair, str(row)) for row, pair in enumerate(ends))).places
        truths = np.array(list(itertools.product(*ends)))
        places = 1 + truths.argsort(axis=1).argsort(axis=1)
        assert found == {str(row): (own.min(), own.max()) for row, own in enumerate(places.T)}


def test_a_routine_that_is_not_enough_never_stands_above_one_that_may_be():
    bounds = [(0, 0), (0.1, 0.45), (0.45, 0.55), (0, 1), (0.4, 1), (0.5, 0.52), (0.7, 1), (1, 1)]
    rows = [assessment(*pair, str(pair)) for pair in bounds]
    assert ranking(*reversed(rows)).order == rows
    assert ranking(*reversed(rows)).with_verdict(Verdict.UNSURE) == rows[2:5]


def test_rows_that_differ_only_by_rounding_keep_their_order():
    rows = [assessment(1, 1, "first"), assessment(1 - 1e-15, 1 - 1e-15, "second")]
    assert ranking(*rows).order == rows


def test_the_quickest_are_shown_to_be_enough_and_can_be_done_by_hand():
    computer = assessment(0, 0, "computer", math.nan)
    unsure = assessment(0, 1, "unsure", 1)
    quick = [assessment(0.1, 0.2, "quick", 5), assessment(0.3, 0.4, "as quick", 5)]
    assert ranking(computer, unsure, assessment(0, 0.1, "slow", 9), *quick).quickest == quick
    assert ranking(computer, unsure).quickest == []
