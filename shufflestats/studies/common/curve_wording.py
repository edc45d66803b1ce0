"""How `mixing`, `fit` and the explorer say how many repeats it takes."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from shufflestats.core.layout import Grid
from shufflestats.core.limits import MAX_STEPS
from shufflestats.distance.assessment import CLASSIC_MARK
from shufflestats.distance.curve import Curve
from shufflestats.studies.common.assessment_wording import (
    MEMORY,
    THE_MARK,
    WHOLE_DECK,
    memory_of,
    seconds_cell,
)

_NEVER = "never"
_UNKNOWN = "not known"


@dataclass(frozen=True)
class Need:
    """How many repeats it takes against players of one memory, in `words` for a table's cell.

    `enough` is None where no number is shown to be.
    """

    memory: str
    enough: int | None
    words: str


def needs_of(curves: Iterable[Curve]) -> list[Need]:
    """Return what some curves of one routine show, from the shortest memory to the longest."""
    needs: dict[str, Need] = {}
    least_for_play = 0
    for curve in curves:
        if curve.criterion.standard and (exact := curve.needed_if_marked) is not None:
            needs[WHOLE_DECK] = Need(WHOLE_DECK, exact, f"{exact:,}")
        for one in curve.both:
            words = repeats_text(one)
            if one.criterion.standard:
                least_for_play = max(least_for_play, one.at_least)
            elif one.enough is None and one.at_least < least_for_play:
                words = _UNKNOWN  # So weak a bound would suggest that more memory asks for less.
            if memory := memory_of(one.criterion):
                needs[memory] = Need(memory, one.enough, words)
    return [needs[memory] for memory in MEMORY.values() if memory in needs]


def needs_grid(needs: list[Need], heading: str, seconds: float = math.nan) -> Grid:
    """Return a row for each need, with its repeats under `heading`. One repeat takes `seconds`."""
    times = [math.nan if one.enough is None else one.enough * seconds for one in needs]
    return Grid.of(
        {"if players remember": [one.memory for one in needs]},
        {heading: [one.words for one in needs], "seconds": list(map(seconds_cell, times))},
    )


def doubt_text(needs: Iterable[Need]) -> str:
    """Return a sentence that keeps a lower bound among some needs from passing for an answer."""
    has_bound = any(one.enough is None and one.words not in (_NEVER, _UNKNOWN) for one in needs)
    return '"At least" may be far more.' if has_bound else ""


def repeats_text(curve: Curve) -> str:
    """Return the repeats that it takes to pass a curve's threshold, as "9" or "at least 9"."""
    if curve.enough is None:
        return _NEVER if curve.is_fixed else least_text(curve)
    return f"{curve.enough:,}" if is_fewest(curve) else f"{curve.enough:,} (maybe fewer)"


def is_fewest(curve: Curve) -> bool:
    """Tell whether one repeat less than the curve's `enough` is shown to be too few."""
    return curve.enough is not None and curve.enough <= max(curve.too_few + 1, curve.at_least)


def least_text(curve: Curve) -> str:
    """Return "at least 10", of the repeats that a curve takes to pass its threshold."""
    least = curve.at_least
    return f"more than {MAX_STEPS:,}" if least > MAX_STEPS else f"at least {least:,}"


def enough_text(curve: Curve) -> str:
    """Return "7 are enough, and 5 too few", of a curve that shows some number to be enough."""
    if curve.enough == 1:
        return "1 is enough"
    too_few = max(curve.too_few, curve.at_least - 1)
    fewer = f"{too_few:,} too few" if too_few else "fewer may be"
    return f"{curve.enough:,} are enough, and {fewer}"


def mark_text(curve: Curve, amount: Callable[[int], str]) -> str:
    """Return a clause on the classic mark. `amount` puts a number of the repeats in words."""
    at_mark = curve.with_threshold(CLASSIC_MARK)
    if at_mark.enough is None and at_mark.at_least == at_mark.last.repeats + 1:
        tried = amount(at_mark.last.repeats)
        return f"after {tried}, the whole deck's distance is still above {THE_MARK}"
    if at_mark.enough is None:
        return f"the whole deck's distance takes {least_text(at_mark)} to get below {THE_MARK}"
    exact = " (exact)" if at_mark.needed is not None else ""
    verb = "brings" if at_mark.enough == 1 else "bring"
    return f"{amount(at_mark.enough)}{exact} {verb} the distance below {THE_MARK}"


def scale_options(curve: Curve) -> dict[str, float]:
    """Return the options that draw a curve's lines: what is enough, and any classic mark."""
    mark = {"classic_mark": CLASSIC_MARK} if curve.criterion.is_classic_mark else {}
    return {"threshold": curve.judged_for_enough.criterion.threshold, **mark}
