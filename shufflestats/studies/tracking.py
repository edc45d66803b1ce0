"""The result of `track`, and how it is shown."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shufflestats.core.exhibits import (
    Exhibit,
    Picture,
    Table,
)
from shufflestats.core.layout import Block, Grid, Heading, counted
from shufflestats.core.result import Result
from shufflestats.plots import draw, draw_panels
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.intervals import mean_margin, share_interval, share_margin
from shufflestats.studies.analyze import Run
from shufflestats.studies.model_notes import notes_on_models

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_STEPS_SHOWN = 400
_MOST_ROWS = 15
_LONGEST_BAR = 30


@dataclass(frozen=True, eq=False, repr=False)
class Tracking(Run, Result):
    """Where a card goes. Positions here count from 0; the text and plots count from 1.

    Attributes
    ----------
    routine : str
        What was done, in the routine notation.
    names, starts : tuple
        The name and starting position of the card, and of the other one if there is one.
    steps : DataFrame or None
        For a routine with no chance in it, a row for the start and for each step: the ``move``
        and the ``position``; with a second card, ``other_position`` and ``distance`` too.
    table, other_table : DataFrame, and DataFrame or None
        For each final position of the card, and of the other one, the number of decks
        ``observed`` and the number ``expected`` of a fair shuffle. A fixed routine takes one deck.
    distances : DataFrame or None
        The same for how many places the other card ends below the first; negative is above.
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
    assumed: tuple[str, ...]
    caveats: tuple[str, ...] = field(default=(), kw_only=True)

    def _labels(self) -> list[str]:
        if not self.repeated_cards:
            return list(self.names)
        return [f"{name} from {at + 1}" for name, at in zip(self.names, self.starts, strict=True)]

    def _distributions(self) -> list[tuple[str, pd.DataFrame]]:
        """Return each table as people count, under its title."""
        labels = self._labels()
        titled = []
        for label, table in zip(labels, (self.table, self.other_table), strict=False):
            if table is not None:
                titled.append((f"Where {label} ends", table.set_axis(table.index + 1)))
        if self.distances is not None:
            titled.append((f"How far {labels[1]} ends below {labels[0]}", self.distances))
        return titled

    def declare_text(self) -> list[Block]:
        if self.steps is not None:
            return self._path_blocks(self.steps)
        starts = zip(self.names, self.starts, strict=True)
        opening = [
            f"{self.routine}: {self._conditions()}.",
            " ".join(f"{name} starts at position {start + 1}." for name, start in starts),
            *notes_on_models([self]),
        ]
        blocks: list[Block] = ["\n".join(opening)]
        for title, table in self._distributions():
            summary = _gap_summary if table is self.distances else _position_summary
            blocks += [Heading(title), _distribution_grid(table), summary(table)]
        return blocks

    def _path_blocks(self, steps: pd.DataFrame) -> list[Block]:
        """Return the text for a routine with no chance in it; of a long one, its two ends."""
        labels = self._labels()
        half = _MOST_STEPS_SHOWN // 2
        is_long = len(steps) > _MOST_STEPS_SHOWN
        shown = pd.concat([steps.head(half), steps.tail(half)]) if is_long else steps
        header = ["step", "move", *labels]
        numbers = shown.filter(like="position").to_numpy() + 1
        if "distance" in shown:
            header.append("distance")
            numbers = np.column_stack([numbers, shown["distance"]])
        rows = [
            [str(step), move, *map(str, places)]
            for step, move, places in zip(shown.index, shown["move"], numbers, strict=True)
        ]
        if is_long:
            rows.insert(half, ["..."] + [""] * (len(header) - 1))
        ends = " and ".join(
            f"{name} at {at}" for name, at in zip(labels, numbers[-1], strict=False)
        )
        return [
            f"{self.routine}: {counted(self.cards, 'card')} from {self._start()}. "
            "Positions are exact; 1 is the top.",
            Grid(header, rows, text_columns=2),
            f"After {counted(len(steps) - 1, 'step')}: {ends}.",
        ]

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        if self.steps is not None:
            paths = Table(f"{name} steps", self.steps.filter(like="position"))
            options = {"names": self._labels(), "cards": self.cards, "title": self.routine}
            return [Picture("paths", "The position after each step", [paths], options)]
        exhibits: list[Exhibit] = []
        for title, table in self._distributions():
            is_gap = table is self.distances
            xlabel = "places below (negative is above)" if is_gap else "position (1 is the top)"
            options = {"title": title, "xlabel": xlabel, "unit": "decks"}
            exhibits.append(Picture("histogram", title, [Table(f"{name} {title}", table)], options))
        return exhibits

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the path step by step, or the distributions; given `ax`, only the card's own."""
        if ax is None and self.steps is None:
            return draw_panels(self._pictures(), f"{self.routine}: {self._conditions()}")
        return draw(self._pictures()[0], ax)


def _distribution_grid(table: pd.DataFrame) -> Grid:
    """Return the range that was seen, in at most `_MOST_ROWS` groups of equal width."""
    trials = int(table["observed"].sum())
    seen = np.flatnonzero(table["observed"])
    width = math.ceil((seen[-1] - seen[0] + 1) / _MOST_ROWS)
    groups = [table.iloc[start : start + width] for start in range(seen[0], seen[-1] + 1, width)]
    tallest = max(group["observed"].mean() for group in groups)
    shares, fair = np.array([group.sum() / trials for group in groups]).T
    lows, highs = share_interval(shares, trials)
    rows = []
    for group, share, low, high, chance in zip(groups, shares, lows, highs, fair, strict=True):
        label = str(group.index[0])
        if len(group) > 1:
            label += f" to {group.index[-1]}"
        bar = "#" * round(_LONGEST_BAR * group["observed"].mean() / tallest)
        rows.append([label, bar, f"{share:.2%}", f"{low:.2%} to {high:.2%}", f"{chance:.2%}"])
    return Grid([str(table.index.name), "", "share", "95% interval", "fair"], rows, text_columns=2)


def _position_summary(table: pd.DataFrame) -> str:
    """Return the main figures of where a card ends, beside a fair deck's."""
    observed = table["observed"]
    decks = counted(int(observed.sum()), "deck")
    return (
        f"Mean position: {_mean(table, table.index.to_numpy())}.\n"
        f"Seen most often at {observed.idxmax()}, in {int(observed.max()):,} of {decks}; "
        f"a fair deck gives each position {table['expected'].iloc[0]:,.1f}."
    )


def _gap_summary(table: pd.DataFrame) -> str:
    """Return the main figures of how far one card ends below another, beside a fair deck's."""
    gaps = table.index.to_numpy()
    return (
        f"Mean places apart: {_mean(table, abs(gaps))}.\n"
        f"Side by side: {_share(table, abs(gaps) == 1)}.\n"
        f"Below, not above: {_share(table, gaps > 0)}."
    )


def _mean(table: pd.DataFrame, values: np.ndarray) -> Estimate:
    """Return the mean over all decks of a number that has one of `values` in each row."""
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
