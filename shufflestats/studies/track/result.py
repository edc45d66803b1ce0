"""The results of `track`: for single cards, for a slug, and for cards that are given places."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from shufflestats.result import Result
from shufflestats.shuffles import Cut, Faro
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.figures import figures_table
from shufflestats.stats.intervals import mean_margin, share_margin
from shufflestats.studies.common.run import Simulated


@dataclass(frozen=True, eq=False, repr=False)
class Tracking(Simulated, Result):
    """Where a card goes. Positions here count from 0; the text and plots count from 1.

    ``plot()`` draws the path step by step, or the distributions. Of those, ``plot(ax)`` draws only
    the first card's.

    Attributes
    ----------
    routine : str
        What was done, in the routine notation.
    names, starts : tuple
        The name and starting position of the card, and of any others that were followed.
    steps : DataFrame or None
        For a routine with no chance in it, a row for the start and for each step: the ``move``
        and the ``position``; with a second card, ``other_position`` and ``distance`` too, and with
        a third and a fourth, ``target_position`` and ``fourth_position``.
    table, other_table, target_table : DataFrame, and DataFrame or None
        For each final position of the card, of a second and of a third, the number of decks
        ``observed`` and the number ``expected`` of a fair shuffle. A fixed routine takes one deck.
    distances : DataFrame or None
        The same for how many places the last card ends below the one before; negative is above.
    follows : DataFrame or None
        For several cards, the last of which is the target: the ``chance`` that it comes `within` so
        many cards after each key, with its 95% interval ``low`` to ``high``, and the ``fair``
        chance. With two keys, the signal is that the second so follows the first, and the last row
        counts only the ``decks`` that gave the signal.
    assumed, caveats, deck, cards, repeated_cards, trials, seed, version
        As in `Analysis`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> tracking = ss.track("AH", "cut", other="2H", rng=1)
    >>> int(tracking.distances.loc[1, "observed"])  # a cut of 10 to 43 never parts them
    10000
    """

    routine: str
    names: tuple[str, ...]
    starts: tuple[int, ...]
    steps: pd.DataFrame | None
    table: pd.DataFrame
    other_table: pd.DataFrame | None
    distances: pd.DataFrame | None
    target_table: pd.DataFrame | None = field(default=None, kw_only=True)
    follows: pd.DataFrame | None = field(default=None, kw_only=True)
    within: int | None = field(default=None, kw_only=True)
    assumed: tuple[str, ...]
    caveats: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def figures(self) -> pd.DataFrame:
        """The printed means and shares: each one's ``value``, 95% ``margin`` and ``fair`` value.

        Like the text, a mean position counts from 1. A routine with no chance in it has no rows.
        """
        figures: dict[str, Estimate] = {}
        if self.steps is None:
            for title, table in final_positions(self):
                figures[title] = mean_position(table)
            if self.distances is not None:
                figures |= gap_figures(self.distances)
        return figures_table(figures)


@dataclass(frozen=True, eq=False, repr=False)
class SlugTracking(Tracking):
    """Where a slug goes: some cards that started together. It has all that `Tracking` has.

    ``plot`` draws the chance that each position holds a card of the slug.

    Attributes
    ----------
    table : DataFrame
        For each final position, the number of decks ``observed`` to have a card of the slug there,
        and the number ``expected`` of a fair shuffle.
    stretches : DataFrame
        For each of up to 12 near-equal stretches, from the position ``first`` to ``last``: the mean
        number of the slug's ``cards`` in it, with its 95% ``margin``, and the ``fair`` number.

    Examples
    --------
    >>> import shufflestats as ss
    >>> slug = ss.track("1..26", "cut(26)", deck="6x52")
    >>> slug.stretches["cards"].tolist()[-2:]
    [0.0, 26.0]
    """

    stretches: pd.DataFrame
    _is_exact: bool

    @property
    def figures(self) -> pd.DataFrame:
        """The `stretches` by their printed names: each ``value``, ``margin`` and ``fair`` value."""
        return figures_table(stretch_figures(self.stretches))


@dataclass(frozen=True, eq=False, repr=False)
class Route(Tracking):
    """The shortest `routine` that brings some cards to their places. It has all of `Tracking`.

    Attributes
    ----------
    places : tuple of int
        Where the first cards were to go, counted from 0. Any other card is only followed.
    cuts : bool
        Whether cuts were allowed, beside faros.

    Examples
    --------
    >>> import shufflestats as ss
    >>> route = ss.track(["AS", "AH"], to="1,2", cuts=True)
    >>> route.routine, route.places
    ('cut(51)', (0, 1))
    """

    places: tuple[int, ...]
    cuts: bool
    _moves: tuple[Faro | Cut, ...]
    _was_counted_from_zero: bool


def labels_of(names: Sequence[str], starts: Sequence[int], cards_repeat: bool) -> list[str]:
    """Return each card's name, with its starting position too if the deck has copies."""
    if not cards_repeat:
        return list(names)
    return [f"{name} from {at + 1}" for name, at in zip(names, starts, strict=True)]


def final_positions(tracking: Tracking) -> list[tuple[str, pd.DataFrame]]:
    """Return the title and the table of each tracked card, with positions counted from 1."""
    labels = labels_of(tracking.names, tracking.starts, tracking.repeated_cards)
    tables = (tracking.table, tracking.other_table, tracking.target_table)
    return [
        (f"Where {label} ends", table.set_axis(table.index + 1))
        for label, table in zip(labels, tables, strict=False)
        if table is not None
    ]


def mean_position(table: pd.DataFrame) -> Estimate:
    """Return the mean of one of the tables of `final_positions`."""
    return _mean(table, table.index.to_numpy())


def gap_figures(table: pd.DataFrame) -> dict[str, Estimate]:
    """Return the main figures of how far one card ends below another."""
    gaps = table.index.to_numpy()
    return {
        "Mean places apart": _mean(table, abs(gaps)),
        "Side by side": _share(table, abs(gaps) == 1),
        "Below, not above": _share(table, gaps > 0),
    }


def _mean(table: pd.DataFrame, values: np.ndarray) -> Estimate:
    """Return the mean of `values`, one for each row, weighted by the decks in that row."""
    observed = table["observed"]
    mean = float(np.average(values, weights=observed))
    variance = float(np.average((values - mean) ** 2, weights=observed))
    fair = float(np.average(values, weights=table["expected"]))
    return Estimate("", "", mean, mean_margin(variance, int(observed.sum())), fair, ".2f")


def _share(table: pd.DataFrame, chosen: np.ndarray) -> Estimate:
    """Return the share of decks that fall in the `chosen` rows."""
    trials = int(table["observed"].sum())
    share = table["observed"][chosen].sum() / trials
    fair = table["expected"][chosen].sum() / trials
    return Estimate("", "", share, share_margin(share, trials), fair, ".1%")


def stretch_figures(stretches: pd.DataFrame) -> dict[str, Estimate]:
    """Return the mean number of a slug's cards in each stretch, by its positions from 1."""
    figures = {}
    for _, row in stretches.iterrows():
        first, last = int(row["first"]) + 1, int(row["last"]) + 1
        positions = str(first) if first == last else f"{first} to {last}"
        figures[positions] = Estimate("", "", row["cards"], row["margin"], row["fair"], ".2f")
    return figures
