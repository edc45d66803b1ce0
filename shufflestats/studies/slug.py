"""Where a slug of cards ends up: its tally, its result, and how that is shown."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shufflestats.core.arrays import Ints
from shufflestats.core.exhibits import Exhibit, Picture, Table
from shufflestats.core.layout import Block, Grid, Heading, counted
from shufflestats.engine.batch import Decks
from shufflestats.plots import draw
from shufflestats.shuffles.zones import near_equal
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.figures import figures_table
from shufflestats.stats.intervals import mean_and_variance, mean_margin, share_margin
from shufflestats.studies.model_notes import notes_on_models
from shufflestats.studies.tracking import Tracking, bar

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Half a deck each, on a shoe of six.
_MOST_STRETCHES = 12
_MOST_PLACES_LISTED = 60


def _stretch_sizes(n: int) -> Ints:
    return near_equal(n, min(_MOST_STRETCHES, n))


def slug_tally(decks: Decks, slug: range) -> Ints:
    """Count the slug's cards by position, then for each stretch the decks by how many it has."""
    n = decks.shape[1]
    in_slug = (decks >= slug[0]) & (decks <= slug[-1])
    sizes = _stretch_sizes(n)
    held = np.add.reduceat(in_slug, np.cumsum(sizes) - sizes, axis=1, dtype=np.intp)
    histograms = [np.bincount(column, minlength=n + 1) for column in held.T]
    return np.array([np.append(in_slug.sum(axis=0), 0), *histograms])


def stretches_table(tally: Ints, slug: range) -> pd.DataFrame:
    """Return `SlugTracking.stretches`. A slug's cards move together, so the deck is the unit."""
    n = tally.shape[1] - 1
    sizes = _stretch_sizes(n)
    means, variances = np.array([mean_and_variance(row) for row in tally[1:]]).T
    trials = int(tally[1].sum())
    # A stretch that the slug never reached has no variance, yet now and then might hold all of it.
    least_margin = share_margin(0, trials) * np.minimum(sizes, len(slug))
    columns = {
        "first": np.cumsum(sizes) - sizes,
        "last": np.cumsum(sizes) - 1,
        "cards": means,
        "margin": np.maximum([mean_margin(one, trials) for one in variances], least_margin),
        "fair": len(slug) * sizes / n,
    }
    return pd.DataFrame(columns).rename_axis("stretch")


@dataclass(frozen=True, eq=False, repr=False)
class SlugTracking(Tracking):
    """Where a slug goes: some cards that started together. It has all that `Tracking` has.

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
        return figures_table(
            {_positions(one): _figure(one) for _, one in self.stretches.iterrows()}
        )

    def _slug(self) -> str:
        return f"cards {self.starts[0] + 1} to {self.starts[-1] + 1}"

    def declare_text(self) -> list[Block]:
        if self._is_exact:
            conditions = f"{counted(self.cards, 'card')} from {self._start()}; exact"
            summary = self._exact_places()
        else:
            conditions = self._conditions()
            summary = self._summary()
        opening = [f"{self.routine}: {conditions}.", *notes_on_models([self])]
        heading = Heading(f"Where the slug of {self._slug()} ends (1 is the top)")
        return ["\n".join(opening), heading, self._grid(), summary]

    def _grid(self) -> Grid:
        densities = self.stretches["cards"] / self.stretches["fair"]
        rows = []
        for (_, stretch), density in zip(self.stretches.iterrows(), densities, strict=True):
            figure = _figure(stretch)
            numbers = [figure.written(figure.value), figure.written_margin]
            numbers += [figure.written(figure.fair), f"{density:.2f}×"]
            rows.append([_positions(stretch), bar(density, densities.max()), *numbers])
        header = ["positions", "", "cards of the slug", "95% margin", "fair", "against fair"]
        return Grid(header, rows, text_columns=2)

    def _summary(self) -> str:
        densities = (self.stretches["cards"] / self.stretches["fair"]).to_numpy()
        lines = []
        for words, place in (("Densest", densities.argmax()), ("Thinnest", densities.argmin())):
            stretch = self.stretches.iloc[place]
            lines.append(f"{words} at {_positions(stretch)}, in cards: {_figure(stretch)}.")
        lines.append("Of many stretches, one may pass its margin by chance.")
        return "\n".join(lines)

    def _exact_places(self) -> str:
        places = np.flatnonzero(self.table["observed"]) + 1
        runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
        listed = [f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
        if len(listed) > _MOST_PLACES_LISTED:
            listed[_MOST_PLACES_LISTED - 1 : -1] = ["..."]
        return f"The slug lies at {', '.join(listed)}."

    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        shares = Table(f"{name} slug", self.table / self.trials)
        title = f"Where {self._slug()} end after {self.routine}"
        picture = Picture(
            "slug", title, [shares], {"title": title, "slug": [self.starts[0], self.starts[-1]]}
        )
        return [Table(f"{name} stretches", self.stretches), picture]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the chance that each position holds a card of the slug."""
        return draw(self._pictures()[0], ax)


def _positions(stretch: pd.Series) -> str:
    first = int(stretch["first"]) + 1
    last = int(stretch["last"]) + 1
    return str(first) if first == last else f"{first} to {last}"


def _figure(stretch: pd.Series) -> Estimate:
    return Estimate("", "", stretch["cards"], stretch["margin"], stretch["fair"], ".2f")
