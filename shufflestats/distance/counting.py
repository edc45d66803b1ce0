"""The lower bound from a routine having too few outcomes to reach every order."""

from shufflestats.distance.interval import UNKNOWN, Bound, Evidence, Interval, Witness
from shufflestats.exact.repeats import log2_orders
from shufflestats.sampler import Sampler

COUNTING = Witness("too few outcomes", "too few outcomes to reach every order")
_REASON = "counting: the routine has too few outcomes to reach every order"
# Rounding must never lift a bound above the truth, which is itself always below 1.
HIGHEST_BOUND = 1 - 1e-12
_SLACK_BITS = 1e-9


def outcome_bits(sampler: Sampler) -> float:
    """Return an upper bound on log2 of the number of orders that the routine can leave."""
    as_written = sampler.written.entropy_bound(sampler.n)
    simplified = sampler.routine.entropy_bound(sampler.n)
    return min(as_written, simplified)


def counting_bound(sampler: Sampler) -> Interval:
    """Bound the distance by the share of orders that the routine cannot reach."""
    missing_bits = log2_orders(sampler.spec) - outcome_bits(sampler) - _SLACK_BITS
    if missing_bits <= _SLACK_BITS:
        return UNKNOWN
    unreached = HIGHEST_BOUND - 2**-missing_bits
    return Interval.at_least(Bound(unreached, COUNTING, _REASON, Evidence.RANDOMNESS))
