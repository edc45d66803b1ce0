"""Assessments with intervals that a test chooses."""

from shufflestats.distance.assessment import CLASSIC, Assessment
from shufflestats.distance.curve import Curve
from shufflestats.distance.interval import NO_WITNESS, Bound, Interval
from shufflestats.distance.ranking import Ranking


def interval(lower, upper):
    return Interval((Bound(lower, NO_WITNESS, "made up"),), (Bound(upper, NO_WITNESS, "made up"),))


def assessment(lower, upper, routine="step", seconds=1.0, repeats=1, threshold=0.5, **more):
    return Assessment(routine, repeats, seconds, interval(lower, upper), threshold, 100, **more)


def curve(*ends, repeats=None, is_fixed=False, **more):
    """Return a curve that has these pairs of ends, by default after 1, 2, 3... repeats."""
    steps = zip(repeats or range(1, len(ends) + 1), ends, strict=True)
    assessments = tuple(assessment(*pair, repeats=step) for step, pair in steps)
    return Curve(CLASSIC, assessments, 0.01, is_fixed, **more)


def ranking(*assessments):
    return Ranking(CLASSIC, assessments)
