"""The result of `advise`."""

from dataclasses import dataclass

import pandas as pd

from shufflestats.distance.assessment import Assessment
from shufflestats.distance.ranking import Ranking
from shufflestats.result import Result
from shufflestats.studies.common.run import Simulated


@dataclass(frozen=True, eq=False, repr=False)
class Advice(Simulated, Result):
    """A routine for a game, with its distance from fair as fresh decks show it.

    Attributes
    ----------
    routine : str
        What to do, in the routine notation.
    seconds : float
        How long that takes.
    lower, upper : float
        The two ends of the game's distance after it, 99% confident together with the tables.
    is_enough : bool
        Whether `upper` is below `within`. If not, this is the nearest to fair that was found.
    table : DataFrame
        A row for the advice, and then one for each plain routine of the same time: its ``seconds``,
        ``lower``, ``upper`` and ``verdict``, the analyzer that ``binds``, and each one's two ends.
        ``move`` is what a plain routine of the same time repeats.
    curves : DataFrame
        For each move by itself, the ``lower`` and ``upper`` end after so many ``repeats`` and
        ``seconds``.
    game, time_allowed, within
        What was asked.
    assumed, caveats, start, deck, cards, repeated_cards, trials, seed, version
        As in `Analysis`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> advice = ss.advise("magic", seconds=6, trials=2000, rng=1)
    >>> advice.is_enough, advice.seconds <= 6
    (False, True)
    """

    game: str
    routine: str
    seconds: float
    lower: float
    upper: float
    is_enough: bool
    table: pd.DataFrame
    curves: pd.DataFrame
    time_allowed: float | None
    within: float
    assumed: tuple[str, ...]
    caveats: tuple[str, ...]
    # The advice, and then the others of `table`.
    _ranking: Ranking
    # A quicker or simpler routine that is enough too.
    _alternative: Assessment | None
