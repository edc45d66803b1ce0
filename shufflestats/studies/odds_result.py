"""`Odds`: the chances of a draw, in words, a table and a picture."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from shufflestats.core.arrays import Ints
from shufflestats.core.exhibits import (
    Exhibit,
    Picture,
    Table,
)
from shufflestats.core.layout import Block, Grid, counted
from shufflestats.core.result import Result
from shufflestats.plots import draw
from shufflestats.stats.power import ALPHA, POWER

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_ROWS_SHOWN = 21


@dataclass(frozen=True, eq=False, repr=False)
class Odds(Result):
    """The exact chances of a draw from a fairly shuffled deck.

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
        The question.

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
    # With the kind "any", the cards whose copies are counted, in words.
    _any_card: str = ""
    _note: str = ""

    def _draw(self) -> str:
        """Return the counts that were asked about, in words that begin a sentence."""
        if self._any_card and self.at_most is not None:
            return f"A highest count of {self._range()}"
        if self.at_most == 0:
            return "No"
        return self._range().capitalize()

    def _range(self) -> str:
        if self.at_least == self.at_most:
            return f"exactly {self.at_most:,}"
        if self.at_least is None:
            return f"at most {self.at_most:,}"
        if self.at_most is None:
            return f"at least {self.at_least:,}"
        return f"from {self.at_least:,} to {self.at_most:,}"

    def _question(self) -> str:
        """Return what is counted, as words that follow a number."""
        hand = counted(self.drawn, "card")
        if self._any_card:
            return f"of {self._any_card} in {hand}, from a deck of {self.cards:,}"
        return f"{self.kind} in {hand}, from {self.copies:,} of {self.cards:,}"

    def declare_text(self) -> list[Block]:
        opening = "The most copies" if self._any_card else "The count of"
        lines = [f"{opening} {self._question()}."]
        if not math.isnan(self.per_game):
            lines = [f"{self._draw()} {self._question()}: {_chance(self.per_game)} (exact)."]
        if self._note:
            lines.append(self._note)
        if not math.isnan(self.per_game) and self.happened is None:
            if self.games > 1:
                lines.append(
                    f"At least once in {self.games:,} games: {_chance(self.probability)}. On "
                    f"average it comes {self.games * self.per_game:,.3g} times in that many."
                )
            if self.games_needed is not None:
                lines.append(
                    f"If it really came {self.bias:g}× as often, it would take about "
                    f"{counted(self.games_needed, 'game')} to show that ({POWER:.0%} of the "
                    f"time, at the {ALPHA:.0%} level)."
                )
            elif self.bias * self.per_game > 1:
                lines.append(f"It cannot come {self.bias:g}× as often; try --bias below 1.")
            lines.append("A draw picked out for being rare proves nothing: tally every game.")
        if self.finding:
            lines.append(self.finding)
        return ["\n".join(lines), self._grid()]

    def _grid(self) -> Grid:
        """Return the counts that were seen most, or else the likeliest."""
        table = self.table
        is_tally = "observed" in table
        weights = table["chance"] + table["observed"] if is_tally else table["chance"]
        rows = table.loc[sorted(weights.nlargest(_MOST_ROWS_SHOWN).index)]
        columns = {
            "most copies" if self._any_card else "count": [f"{count:,}" for count in rows.index],
            "chance": list(map(percent, rows["chance"])),
        }
        if is_tally:
            columns["observed"] = [f"{hands:,}" for hands in rows["observed"]]
            columns["expected"] = [f"{hands:,.1f}" for hands in rows["expected"]]
        return Grid(list(columns), list(zip(*columns.values(), strict=True)))

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        table = Table(name, self.table)
        counted_cards = f"most copies of {self._any_card}" if self._any_card else self.kind
        xlabel = f"{counted_cards} in {counted(self.drawn, 'card')}"
        if "observed" in self.table:
            title = "The tally of hands"
            options = {"title": title, "xlabel": xlabel, "unit": "hands"}
            return [Picture("histogram", title, [table], options)]
        marked = in_draw(self.table.index.to_numpy(), self.at_least, self.at_most)
        if math.isnan(self.per_game):  # No draw was named.
            marked[:] = False
        caption = "The chance of each count"
        return [Picture("law", caption, [table], {"marked": marked, "xlabel": xlabel})]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the chance of each count with the draw marked, or else the tally against them."""
        return draw(self._pictures()[0], ax)


def percent(chance: float) -> str:
    """Return a percentage that rounds to neither 0 nor 100 unless it is that."""
    if 0 < chance < 1e-7:
        return f"{100 * chance:.1e}%"
    nearest_end = min(chance, 1 - chance)
    if nearest_end <= 0:
        return f"{chance:.0%}"
    digits = -1 - math.floor(math.log10(nearest_end))
    digits = min(max(digits, 1), 9)
    return f"{chance:.{digits}%}"


def _chance(chance: float) -> str:
    """Return a chance as a percentage, and a small one as "1 in" so many too."""
    if not 1e-300 < chance < 0.1:
        return percent(chance)
    one_in = f"{1 / chance:,.0f}" if chance > 1e-12 else f"{1 / chance:.2g}"
    return f"{percent(chance)}, or 1 in {one_in}"


def in_draw(counts: Ints, at_least: int | None, at_most: int | None) -> Ints:
    """Tell which counts lie within the limits that are given."""
    lowest = at_least or 0
    highest = math.inf if at_most is None else at_most
    return (counts >= lowest) & (counts <= highest)
