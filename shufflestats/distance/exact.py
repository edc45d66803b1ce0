"""The distance itself, where a closed form or a small deck gives it."""

import math

from shufflestats.distance.interval import UNKNOWN, Bound, Evidence, Interval, Witness
from shufflestats.distance.steps import Stretch
from shufflestats.exact.repeats import Repeats
from shufflestats.sampler import Sampler

EXACT = Witness("exact")


def exact_distance(sampler: Sampler) -> Interval:
    """Return the exact distance of a routine, or an interval that says nothing."""
    if sampler.kinds_vary:
        marked = exact_distance(sampler.marked()).exact
        return at_most_the_marked(math.nan if marked is None else marked.value)
    distance = Repeats(sampler.written, sampler.spec_at_start).distance(1)
    if math.isnan(distance):
        whole = Stretch.of(sampler)
        core = whole.without_fixed_ends()
        if len(core.steps) < len(whole.steps):
            distance = distance_of(core)
    return known_exactly(distance)


def distance_of(stretch: Stretch) -> float:
    """Return the exact distance after some steps, or NaN if it is not known."""
    return Repeats(stretch.routine(), stretch.spec).distance(1)


def at_most_the_marked(distance: float) -> Interval:
    """Return the upper bound that the exact `distance` of distinct cards puts on any reading."""
    if math.isnan(distance):
        return UNKNOWN
    reason = "an exact calculation for the whole deck, with its cards marked"
    return Interval.at_most(Bound(distance, EXACT, reason))


def known_exactly(distance: float) -> Interval:
    """Return the interval of an exact `distance`. NaN gives one that says nothing."""
    if math.isnan(distance):
        return UNKNOWN
    return Interval.exactly(Bound(distance, EXACT, "an exact calculation", Evidence.EXACT))
