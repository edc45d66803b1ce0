import math

import pytest

from shufflestats.distance.assessment import Assessment, Check
from shufflestats.distance.exact import known_exactly
from shufflestats.distance.readings import Chance
from tests.distance.made_up import assessment, interval


@pytest.mark.parametrize(
    ("lower", "upper", "verdict"),
    [
        (0, 0.49, "enough"),
        (0, 0.5, "not shown to be enough"),
        (0, 1, "not shown to be enough"),
        (0.49, 0.51, "not shown to be enough"),
        (0.5, 1, "not enough"),
        (0.5 - 1e-15, 0.5 - 1e-15, "not enough"),
    ],
)
def test_only_an_upper_bound_below_the_threshold_is_enough(lower, upper, verdict):
    one = assessment(lower, upper)
    assert one.verdict == verdict
    assert (one.is_enough, one.is_too_little) == (verdict == "enough", verdict == "not enough")


def test_an_exact_distance_is_both_ends():
    one = Assessment("step", 1, 1.0, interval(0.1, 0.9) & known_exactly(0.6), 0.5, 100)
    assert (one.lower, one.exact, one.upper, one.verdict) == (0.6, 0.6, 0.6, "not enough")
    assert math.isnan(assessment(0.6, 0.6).exact)


@pytest.mark.parametrize(
    ("first", "second", "beats"),
    [
        ((0, 0.2), (0.3, 1), True),
        ((0.3, 1), (0, 0.2), False),
        ((0, 0.31), (0.3, 1), False),
        ((0, 0.2), (0.2005, 1), False),  # Their printed ends would overlap.
        ((0.992, 0.992), (1, 1), False),  # Both are as bad as can be.
    ],
)
def test_one_beats_another_only_if_their_intervals_lie_apart(first, second, beats):
    assert assessment(*first).beats(assessment(*second)) == beats


def check(name, lower, upper):
    worst, usual = (Chance(f"{kind} {name}", "deals", 0.5, 0, 0.5) for kind in ("worst", "usual"))
    return Check(interval(lower, upper), worst, usual)


def test_the_check_with_the_highest_lower_bound_binds():
    checks = {"a": check("a", 0, 0.9), "b": check("b", 0.2, 0.3), "c": check("c", 0.1, 0.4)}
    one = assessment(0.2, 0.9, checks=checks)
    assert (one.binds, one.worst_event.what, one.usual_event.what) == ("b", "worst b", "usual a")
    assert [each.example.what for each in checks.values()] == ["usual a", "worst b", "worst c"]


def test_with_no_bias_shown_no_check_binds():
    one = assessment(0, 0.9, checks={"a": check("a", 0, 0.1), "b": check("b", 0, 0.9)})
    assert (one.binds, one.worst_event.what) == (None, "usual a")
    assert one.check_columns() == {
        "binds": "none",
        **{"a_lower": 0, "a_upper": 0.1, "b_lower": 0, "b_upper": 0.9},
    }
