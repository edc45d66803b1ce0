"""The result of `odds`."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from shufflestats.result import Result
from shufflestats.studies.odds.count import MostCopies


@dataclass(frozen=True, eq=False, repr=False)
class Odds(Result):
    """The exact chances of a draw from a fairly shuffled deck.

    ``plot`` draws the chance of each count with the draw marked, or else the tally against them.

    Attributes
    ----------
    probability : float
        The chance of meeting the draw at least once in `games`. NaN if no draw was named.
    per_game : float
        Its chance in one game.
    table : DataFrame
        The ``chance`` of each count of the kind; with a tally, the ``observed`` and ``expected``
        numbers of hands too.
    pvalue : float
        For "the tally, or the count of games in which it `happened`, comes from fair shuffles";
        NaN with neither.
    finding : str
        What that test saw, in words.
    games_needed : int or None
        How many games show, nine times in ten at the 1% level, that the draw comes `bias` times
        as often as it should. None if no number would.
    interval : tuple of two floats, or None
        With `happened`, the 99% Clopper-Pearson interval of the draw's real chance in a game.
    kind, copies, cards, drawn, at_least, at_most, games, bias, happened
        What was asked. Of the deck's `cards`, so many `copies` are of the kind.
    kinds : DataFrame or None
        For several kinds, a row for each: ``at_least``, ``at_most``, its ``copies``, and the
        ``chance`` of that alone. The `table` then counts how many of these conditions a hand meets.

    Examples
    --------
    >>> import shufflestats as ss
    >>> odds = ss.odds("land:16,spell:44", "land", drawn=20, at_most=0, games=1000)
    >>> f"{odds.per_game:.3%} a game, {odds.probability:.0%} in 1,000"
    '0.042% a game, 34% in 1,000'
    """

    probability: float
    per_game: float
    table: pd.DataFrame
    pvalue: float
    finding: str
    games_needed: int | None
    kind: str
    copies: int
    cards: int
    drawn: int
    at_least: int | None
    at_most: int | None
    games: int
    bias: float
    happened: int | None = None
    interval: tuple[float, float] | None = None
    kinds: pd.DataFrame | None = None
    _most_copies: MostCopies | None = None
    # How the tally differs from its fair law, as the audit's test of a histogram describes it.
    _tally_difference: str = ""
    _seems_smoothed: bool = False
