"""The result of `track`, and how it is shown."""

from __future__ import annotations

import math
from collections.abc import Sequence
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
from shufflestats.stats.figures import figures_table
from shufflestats.stats.intervals import mean_margin, share_interval, share_margin
from shufflestats.studies.key_cards import follow_grid
from shufflestats.studies.model_notes import notes_on_models
from shufflestats.studies.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_STEPS_SHOWN = 400
_MOST_ROWS = 15
# What is printed for the tables' ``distance``, which elsewhere means that from fair.
_GAP = "places below"
_LONGEST_BAR = 30


@dataclass(frozen=True, eq=False, repr=False)
class Tracking(Run, Result):
    """Where a card goes. Positions here count from 0; the text and plots count from 1.

    Attributes
    ----------
    routine : str
        What was done, in the routine notation.
    names, starts : tuple
        The name and starting position of the card, and of any others that were followed.
    steps : DataFrame or None
        For a routine with no chance in it, a row for the start and for each step: the ``move``
        and the ``position``; with a second card, ``other_position`` and ``distance`` too, and with
        a third, ``target_position``.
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
            for title, table in self._distributions():
                if table is self.distances:
                    figures |= _gap_figures(table)
                else:
                    figures[title] = _mean(table, table.index.to_numpy())
        return figures_table(figures)

    def _labels(self) -> list[str]:
        return labels_of(self.names, self.starts, self.repeated_cards)

    def _distributions(self) -> list[tuple[str, pd.DataFrame]]:
        """Return each table as people count, under its title."""
        labels = self._labels()
        titled = []
        for label, table in zip(
            labels, (self.table, self.other_table, self.target_table), strict=False
        ):
            if table is not None:
                titled.append((f"Where {label} ends", table.set_axis(table.index + 1)))
        if self.distances is not None:
            titled.append((f"How far {labels[-1]} ends below {labels[-2]}", self.distances))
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
        blocks: list[Block] = ["\n".join(opening), *self._follow_blocks()]
        for title, table in self._distributions():
            summary = _gap_summary if table is self.distances else _position_summary
            blocks += [Heading(title), _distribution_grid(table), summary(table)]
        return blocks

    def _follow_blocks(self) -> list[Block]:
        if self.follows is None or self.within is None:
            return []
        heading = Heading(f"Coming within {counted(self.within, 'card')} after a key")
        blocks: list[Block] = [heading, follow_grid(self.follows)]
        if self.repeated_cards:
            blocks.append(
                "These are the chances for the very cards that were followed. A player cannot tell "
                "a key from its copies, which give false signals, and so would do less well."
            )
        return blocks

    def _exact_follows(self) -> list[Block]:
        if self.follows is None or self.within is None:
            return []
        keys = self.follows["chance"].iloc[: len(self.starts) - 1]
        answers = [f"{event}, {'yes' if chance else 'no'}" for event, chance in keys.items()]
        return [f"Within {counted(self.within, 'card')}: {'; '.join(answers)}."]

    def _path_blocks(self, steps: pd.DataFrame) -> list[Block]:
        """Return the text for a routine with no chance in it; of a long one, its two ends."""
        labels = self._labels()
        half = _MOST_STEPS_SHOWN // 2
        is_long = len(steps) > _MOST_STEPS_SHOWN
        shown = pd.concat([steps.head(half), steps.tail(half)]) if is_long else steps
        header = ["step", "move", *labels]
        numbers = shown.filter(like="position").to_numpy() + 1
        if "distance" in shown:
            header.append(_GAP)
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
            *self._exact_follows(),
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
            return draw_panels(self._pictures(), self._figure_title(self.routine, self.caveats))
        return draw(self._pictures()[0], ax)


def labels_of(names: Sequence[str], starts: Sequence[int], cards_repeat: bool) -> list[str]:
    """Return what to call some cards. Where cards repeat, each needs its starting position."""
    if not cards_repeat:
        return list(names)
    return [f"{name} from {at + 1}" for name, at in zip(names, starts, strict=True)]


def bar(height: float, tallest: float) -> str:
    """Return a bar of text for a table."""
    return "#" * round(_LONGEST_BAR * height / tallest)


def _groups(table: pd.DataFrame) -> list[pd.DataFrame]:
    """Return the range that was seen, in about `_MOST_ROWS` groups of equal width at most.

    Above and below mean different things to a player, so no group holds distances of both signs.
    """
    seen = table.index[table["observed"] > 0]
    table = table.loc[seen[0] : seen[-1]]
    width = math.ceil(len(table) / _MOST_ROWS)
    values = table.index.to_numpy()
    if seen[0] < 0 < seen[-1]:
        labels = np.sign(values) * np.ceil(abs(values) / width)
    else:
        labels = (values - seen[0]) // width
    return [group for _, group in table.groupby(labels)]


def _distribution_grid(table: pd.DataFrame) -> Grid:
    trials = int(table["observed"].sum())
    groups = _groups(table)
    tallest = max(group["observed"].mean() for group in groups)
    shares, fair = np.array([group.sum() / trials for group in groups]).T
    lows, highs = share_interval(shares, trials)
    rows = []
    for group, share, low, high, chance in zip(groups, shares, lows, highs, fair, strict=True):
        label = str(group.index[0])
        if len(group) > 1:
            label += f" to {group.index[-1]}"
        figures = [f"{share:.2%}", f"{low:.2%} to {high:.2%}", f"{chance:.2%}"]
        rows.append([label, bar(group["observed"].mean(), tallest), *figures])
    heading = _GAP if table.index.name == "distance" else str(table.index.name)
    return Grid([heading, "", "share", "95% interval", "fair"], rows, text_columns=2)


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
    return "\n".join(f"{name}: {figure}." for name, figure in _gap_figures(table).items())


def _gap_figures(table: pd.DataFrame) -> dict[str, Estimate]:
    """Return the main figures of how far one card ends below another."""
    gaps = table.index.to_numpy()
    return {
        "Mean places apart": _mean(table, abs(gaps)),
        "Side by side": _share(table, abs(gaps) == 1),
        "Below, not above": _share(table, gaps > 0),
    }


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
