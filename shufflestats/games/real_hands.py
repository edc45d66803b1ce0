"""What real hands make of a routine: how they riffle and mash, and how many cards they hold."""

from dataclasses import replace

from shufflestats import shuffles
from shufflestats.core.named import is_built_in
from shufflestats.shuffles import Shuffle, parse
from shufflestats.shuffles.base import chain, consecutive_parts
from shufflestats.shuffles.grabs import ShoePass

# The most cards that a player shuffles at once. It is assumed, and leaves room for Commander's 99.
USUAL_HOLD = 110

# Each ideal or assumed move, and the model that was fitted to real ones.
MEASURED = ((shuffles.Riffle(), shuffles.HumanRiffle()), (shuffles.Mash(), shuffles.HumanMash()))
# The moves that work on all their cards at once. Cuts and deals can be done on the table.
_IN_THE_HANDS = (
    shuffles.Riffle,
    shuffles.ClumpyRiffle,
    shuffles.HumanRiffle,
    shuffles.PacketRiffle,
    shuffles.Thorp,
    shuffles.Faro,
    shuffles.Mash,
    shuffles.HumanMash,
    shuffles.Overhand,
    shuffles.Hindu,
    shuffles.RunningCuts,
    shuffles.Strip,
)


def as_measured(routine: Shuffle) -> Shuffle:
    """Return a routine with each plain riffle and mash replaced by the model of a real one.

    Examples
    --------
    >>> print(as_measured(parse("casino, split(2, mash*3), riffle(bias=0.4)")))
    human_riffle*2, strip, human_riffle, cut, split(2, human_mash*3), riffle(bias=0.4)
    """
    if not is_built_in(type(routine)):
        return routine
    if parts := consecutive_parts(routine):
        measured = [as_measured(part.routine) for part in parts]
        if measured == [part.routine for part in parts]:
            return routine
        return chain(one * part.times for one, part in zip(measured, parts, strict=True))
    if isinstance(routine, shuffles.Split):
        return replace(routine, routine=as_measured(parse(routine.routine)))
    if isinstance(routine, shuffles.Marry | shuffles.Stepladder) and routine.then is not None:
        return replace(routine, then=as_measured(parse(routine.then)))
    return next((real for ideal, real in MEASURED if routine == ideal), routine)


def most_held(routine: Shuffle, n: int) -> int:
    """Return the most cards that a routine shuffles at once by hand, on a deck of `n`.

    Examples
    --------
    >>> [most_held(parse(text), 250) for text in ("mash", "split(5, mash)", "pile, cut")]
    [250, 50, 0]
    """
    if not is_built_in(type(routine)):
        return 0  # For all that we know, it is a machine.
    if isinstance(routine, ShoePass):
        return max(routine._join_sizes(n))
    held = [most_held(part.routine, size) for part in routine._parts() for size in part.sizes(n)]
    return max(held, default=n if isinstance(routine, _IN_THE_HANDS) else 0)
