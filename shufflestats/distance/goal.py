"""How hard to try for a distance, and sampling until that is reached."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

import numpy as np

from shufflestats.core.arrays import Floats
from shufflestats.core.named import BUILT_IN_PREFIX
from shufflestats.distance.interval import Interval
from shufflestats.engine.progress import progress_bar
from shufflestats.engine.runner import Chunk, Runner
from shufflestats.engine.streams import Purpose, resolve_seed, stream

FEWEST_DECKS = 128
_MOST_DECKS = 2_000_000
# However wide an interval was asked for, this much work is not worth saving.
FIRST_SECONDS = 0.2
_MOST_FIRST_DECKS = 8_192
_GROWTH = 0.25
# The runner sizes its chunks by cards. A costly deck counts as many, so threads share the work.
_NANOSECONDS_OF_A_CARD = 100
_MOST_CARDS_OF_A_COSTLY_DECK = 7_812

Draw: TypeAlias = Callable[[Chunk], Floats]


@dataclass(frozen=True)
class Goal:
    """What to aim for, and what may be spent on it.

    Attributes
    ----------
    runner : Runner
        The seed, and where to run.
    precision : float
        Stop once the interval is this narrow.
    seconds : float
        The most that one method may take on one thread. These are nominal seconds, from formulas
        for the cost of a deck, so that one seed gives one result on any machine.
    threshold : float or None
        If given, aim only to show on which side of it the distance lies.
    widest : float
        Do not start on a costly method that is expected to leave the interval wider than this.
    use_exact : bool
        Whether closed forms may be used.
    """

    runner: Runner
    precision: float
    seconds: float
    threshold: float | None = None
    widest: float = 1.0
    use_exact: bool = True

    def upper_aimed_for(self, known: Interval) -> float:
        """Return the upper bound that would meet this goal, given the `known` lower bound."""
        if self.threshold is None:
            return known.lower.value + self.precision
        return self.threshold

    def is_met(self, known: Interval) -> bool:
        """Tell whether there is no need to know more."""
        if self.threshold is None:
            return known.width <= self.precision
        return not known.lower.value < self.threshold <= known.upper.value

    def affordable_decks(self, nanoseconds: float) -> int:
        """Return how many decks the budget allows, at this cost for each."""
        return min(int(self.seconds * 1e9 / nanoseconds), _MOST_DECKS)

    def with_stream(self, name: str) -> "Goal":
        """Return a copy that draws from its own random stream, which depends on `name`."""
        return replace(self, runner=independent_run(self.runner, name, self.runner.trials))


def independent_run(runner: Runner, name: str, trials: int) -> Runner:
    """Return a run whose decks are independent of those of `runner`, and of any other `name`."""
    # A routine in the name keeps its decks when a user's class takes a model's name.
    key = zlib.crc32(name.replace(BUILT_IN_PREFIX, "").encode())
    seed = resolve_seed(stream(runner.seed, Purpose.BOUNDING, key))
    return replace(runner, trials=trials, seed=seed)


def growing_sample(
    draw: Draw, n: int, nanoseconds: float, goal: Goal, label: str
) -> Iterator[Floats]:
    """Yield ever more values of `draw`, one for each deck of `n` cards, until the budget is spent.

    Each sample begins with the one before, so a confidence sequence may stop at any of them.
    """
    most = goal.affordable_decks(nanoseconds)
    first = int(np.clip(FIRST_SECONDS * 1e9 / nanoseconds, FEWEST_DECKS, _MOST_FIRST_DECKS))
    cards = max(n, min(int(nanoseconds / _NANOSECONDS_OF_A_CARD), _MOST_CARDS_OF_A_COSTLY_DECK))
    values = np.empty(0)
    with progress_bar(None, label) as progress:
        for batch in count():
            wanted = max(first, int(_GROWTH * len(values)))
            decks = min(wanted, most - len(values)) // FEWEST_DECKS * FEWEST_DECKS
            if decks == 0:
                return
            run = independent_run(goal.runner, f"{label} {batch}", decks)
            values = np.concatenate([values, *run.map(draw, cards)])
            progress.update(decks)
            yield values
