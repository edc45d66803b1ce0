"""The words, tables and pictures of a `Tracking` and a `SlugTracking`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shufflestats.core import terms
from shufflestats.core.document import Document, Glosses, Part, Section
from shufflestats.core.exhibits import Exhibit, Picture, StoredTable
from shufflestats.core.layout import Grid, Heading, counted
from shufflestats.plots import draw_panels
from shufflestats.result import Presenter
from shufflestats.stats.intervals import share_interval
from shufflestats.studies.common.wording import assumed_note, conditions, start_text
from shufflestats.studies.track.result import (
    SlugTracking,
    Tracking,
    final_positions,
    gap_figures,
    labels_of,
    mean_position,
    stretch_figures,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_STEPS_SHOWN = 400
_MOST_ROWS = 15
_MOST_PLACES_LISTED = 60
_LONGEST_BAR = 30
# The tables' ``distance`` is printed as this, since elsewhere that word is the distance from fair.
_GAP = "places below"


class TrackingPresenter(Presenter[Tracking], of=Tracking):
    """Gives the cards' exact path, or else the distribution of where each one ends."""

    @property
    def _labels(self) -> list[str]:
        return labels_of(self.result.names, self.result.starts, self.result.repeated_cards)

    def document(self) -> Document:
        tracking = self.result
        if tracking.steps is not None:
            return self._exact_path(tracking.steps)
        starts = zip(tracking.names, tracking.starts, strict=True)
        opening = [
            f"{tracking.routine}: {conditions(tracking)}.",
            " ".join(f"{name} starts at position {start + 1}." for name, start in starts),
            *tracking.caveats,
            *assumed_note([tracking]),
        ]
        parts = self._follows()
        for title, table in final_positions(tracking):
            parts += [Heading(title), _distribution_grid(table, "position"), _summary(table)]
        if (gaps := tracking.distances) is not None:
            figures = "\n".join(f"{name}: {figure}." for name, figure in gap_figures(gaps).items())
            parts += [Heading(self._gap_title()), _distribution_grid(gaps, _GAP), figures]
        return Document(["\n".join(opening)], sections=[Section("", parts)])

    def _gap_title(self) -> str:
        return f"How far {self._labels[-1]} ends below {self._labels[-2]}"

    def _follows(self) -> list[Part]:
        """Return the chances that the target comes soon after its keys, if it has any."""
        tracking = self.result
        if tracking.follows is None or tracking.within is None:
            return []
        heading = Heading(f"Coming within {counted(tracking.within, 'card')} after a key")
        parts: list[Part] = [heading, _follow_grid(tracking.follows), Glosses(terms.KEY_CARD)]
        if tracking.repeated_cards:
            parts.append(
                "These are the chances for the very cards that were followed. A player cannot tell "
                "a key from its copies, which give false signals, and so would do less well."
            )
        return parts

    def _exact_follows(self) -> list[str]:
        tracking = self.result
        if tracking.follows is None or tracking.within is None:
            return []
        keys = tracking.follows["chance"].iloc[: len(tracking.starts) - 1]
        answers = [f"{event}, {'yes' if chance else 'no'}" for event, chance in keys.items()]
        return [f"Within {counted(tracking.within, 'card')}: {'; '.join(answers)}."]

    def _exact_path(self, steps: pd.DataFrame) -> Document:
        """Return the position after each step; of a long routine, only the first and last steps."""
        tracking, labels = self.result, self._labels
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
        opening = (
            f"{tracking.routine}: {counted(tracking.cards, 'card')} from {start_text(tracking)}. "
            "Positions are exact; 1 is the top."
        )
        parts: list[Part] = [
            Grid(header, rows, text_columns=2),
            *self._exact_follows(),
            f"After {counted(len(steps) - 1, 'step')}: {ends}.",
        ]
        return Document([opening], sections=[Section("", parts)])

    def exhibits(self, name: str = "") -> list[Exhibit]:
        tracking = self.result
        if tracking.steps is not None:
            paths = StoredTable(f"{name} steps", tracking.steps.filter(like="position"))
            options = {"names": self._labels, "cards": tracking.cards, "title": tracking.routine}
            return [Picture("paths", "The position after each step", [paths], options)]

        def histogram(title: str, table: pd.DataFrame, xlabel: str) -> Exhibit:
            options = {"title": title, "xlabel": xlabel, "unit": "decks"}
            return Picture("histogram", title, [StoredTable(f"{name} {title}", table)], options)

        exhibits = [
            histogram(title, table, "position (1 is the top)")
            for title, table in final_positions(tracking)
        ]
        if tracking.distances is not None:
            xlabel = f"{_GAP} (negative is above)"
            exhibits.append(histogram(self._gap_title(), tracking.distances, xlabel))
        return exhibits

    def plot(self, ax: Axes | None = None) -> Axes:
        tracking = self.result
        if ax is not None or tracking.steps is not None:
            return super().plot(ax)
        title = ". ".join([f"{tracking.routine}: {conditions(tracking)}", *tracking.caveats])
        return draw_panels(self.pictures(), title)


class SlugPresenter(Presenter[SlugTracking], of=SlugTracking):
    """Gives how many of a slug's cards end in each stretch of the deck."""

    def document(self) -> Document:
        slug = self.result
        if slug._is_exact:
            what_was_run = f"{counted(slug.cards, 'card')} from {start_text(slug)}; exact"
            summary = self._exact_places()
        else:
            what_was_run = conditions(slug)
            summary = self._extremes()
        opening = [f"{slug.routine}: {what_was_run}.", *slug.caveats, *assumed_note([slug])]
        heading = Heading(f"Where the slug of {self._cards()} ends (1 is the top)")
        parts: list[Part] = [heading, self._grid(), Glosses(terms.SLUG), summary]
        return Document(["\n".join(opening)], sections=[Section("", parts)])

    def _cards(self) -> str:
        return f"cards {self.result.starts[0] + 1} to {self.result.starts[-1] + 1}"

    def _densities(self) -> pd.Series:
        """Return the slug's cards in each stretch, as a multiple of the fair number."""
        return self.result.stretches["cards"] / self.result.stretches["fair"]

    def _grid(self) -> Grid:
        densities = self._densities()
        figures = stretch_figures(self.result.stretches).items()
        rows = []
        for (positions, figure), density in zip(figures, densities, strict=True):
            numbers = [figure.written(figure.value), figure.written_margin]
            numbers += [figure.written(figure.fair), f"{density:.2f}×"]
            rows.append([positions, _bar(density, densities.max()), *numbers])
        header = ["positions", "", "cards of the slug", "95% margin", "fair", "against fair"]
        return Grid(header, rows, text_columns=2)

    def _extremes(self) -> str:
        densities = self._densities()
        figures = list(stretch_figures(self.result.stretches).items())
        lines = []
        for words, place in (("Densest", densities.argmax()), ("Thinnest", densities.argmin())):
            positions, figure = figures[place]
            lines.append(f"{words} at {positions}, in cards: {figure}.")
        lines.append("Of many stretches, one may pass its margin by chance.")
        return "\n".join(lines)

    def _exact_places(self) -> str:
        places = np.flatnonzero(self.result.table["observed"]) + 1
        runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
        listed = [f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
        if len(listed) > _MOST_PLACES_LISTED:
            listed[_MOST_PLACES_LISTED - 1 : -1] = ["..."]
        return f"The slug lies at {', '.join(listed)}."

    def exhibits(self, name: str = "") -> list[Exhibit]:
        slug = self.result
        shares = StoredTable(f"{name} slug", slug.table / slug.trials)
        title = f"Where {self._cards()} end after {slug.routine}"
        options = {"title": title, "slug": [slug.starts[0], slug.starts[-1]]}
        return [
            StoredTable(f"{name} stretches", slug.stretches),
            Picture("slug", title, [shares], options),
        ]


def _follow_grid(table: pd.DataFrame) -> Grid:
    rows = []
    for event, row in table.iterrows():
        figures = ["no signal came", ""]
        if row["decks"]:
            figures = [f"{row['chance']:.1%}", f"{row['low']:.1%} to {row['high']:.1%}"]
        rows.append([str(event), *figures, f"{row['fair']:.1%}"])
    return Grid(["event", "chance", "95% interval", "fair"], rows)


def _bar(height: float, tallest: float) -> str:
    """Return a bar of text for a table."""
    return "#" * round(_LONGEST_BAR * height / tallest)


def _groups(table: pd.DataFrame) -> list[pd.DataFrame]:
    """Split the range of values that was seen into about `_MOST_ROWS` groups of equal width.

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


def _distribution_grid(table: pd.DataFrame, heading: str) -> Grid:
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
        rows.append([label, _bar(group["observed"].mean(), tallest), *figures])
    return Grid([heading, "", "share", "95% interval", "fair"], rows, text_columns=2)


def _summary(table: pd.DataFrame) -> str:
    """Return the main figures of where a card ends, beside a fair deck's."""
    observed = table["observed"]
    decks = counted(int(observed.sum()), "deck")
    return (
        f"Mean position: {mean_position(table)}.\n"
        f"Seen most often at {observed.idxmax()}, in {int(observed.max()):,} of {decks}; "
        f"a fair deck gives each position {table['expected'].iloc[0]:,.1f}."
    )
