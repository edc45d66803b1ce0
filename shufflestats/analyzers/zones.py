"""Where each zone of a shoe ends up."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shufflestats.analyzers.base import Analyzer
from shufflestats.analyzers.result import AnalyzerPresenter, AnalyzerResult
from shufflestats.cards.spec import DeckSpec
from shufflestats.core import terms
from shufflestats.core.arrays import Ints
from shufflestats.core.document import Glosses, Part
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.exhibits import Exhibit, Picture, StoredTable
from shufflestats.core.layout import Grid
from shufflestats.core.values import whole_number
from shufflestats.engine.batch import Decks, checked_decks
from shufflestats.exact.fair import hypergeometric_law
from shufflestats.features.feature import Feature, Reading
from shufflestats.features.zones import zone_counts, zone_destinations
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.figures import fair_row_of
from shufflestats.stats.intervals import mean_and_variance, mean_margin
from shufflestats.stats.multinomial import histogram_pvalues
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.stats.power import ALPHA, detectable_shift

if TYPE_CHECKING:
    pass

_MOST_ZONES = 12
_ZONES_OF_ONE_DECK = 4


@dataclass(frozen=True, eq=False, repr=False)
class ZonesResult(AnalyzerResult):
    """Where the cards of each zone ended up. Zone 0 is the top.

    ``plot`` draws the table as a heat map centred on fair.

    Attributes
    ----------
    table, margins : DataFrame
        The share of each starting zone's cards (row) that ended in each zone (column), and its
        95% margin.
    fair : ndarray
        The share that a fair shuffle sends to each zone.
    headline : Estimate
        The worst zone's distance from fair: the share of its cards that would have to end in other
        zones for it to be spread fairly.
    staying : Estimate
        The share of all cards that stay in their zone. It can be fair with half the cells empty.
    pvalue, note
        As for `HistogramResult`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.analyze("cut(52)", 10, deck="6x52", analyzers="zones").zones.table.loc[0].tolist()
    [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]
    """

    table: pd.DataFrame
    margins: pd.DataFrame
    fair: np.ndarray
    staying: Estimate = field(kw_only=True)

    @property
    def fair_row(self) -> pd.DataFrame:
        """`fair` as one row, with the columns of `table`."""
        return fair_row_of(self.table, pd.Series(self.fair, self.table.columns))


class ZonesPresenter(AnalyzerPresenter[ZonesResult], of=ZonesResult):
    """Tabulates and draws the share of each zone's cards that ends in each zone."""

    picture_order = 4

    def parts(self) -> tuple[str, list[Part]]:
        result = self.result
        labels = [str(zone + 1) for zone in result.table.index]
        shares = [*result.table.to_numpy(), result.fair]
        rows = []
        for label, row in zip([*labels, "fair"], shares, strict=True):
            rows.append([label, *(f"{share:.1%}" for share in row)])
        summary = f"Cards of the worst zone that are out of place: {result.headline}."
        if margin := result.headline.written(result.margins.to_numpy().max()):
            summary = f"Each share is within {margin} (95%).\n{summary}"
        return "Where each zone ends up (1 is the top)", [
            Grid(["from zone", *(f"to {label}" for label in labels)], rows),
            Glosses(terms.ZONE),
            summary,
        ]

    def exhibits(self, name: str = "") -> list[Exhibit]:
        result = self.result
        shares = StoredTable(name, result.table)
        return [Picture("zones", "where each zone ends", [shares], {"fair": result.fair})]


@dataclass(frozen=True)
class Zones(Analyzer):
    """Where each zone of a shoe ends up, as a shuffle tracker follows it.

    Parameters
    ----------
    count : int, optional
        From 2 to 12 near-equal zones. By default one for each 52 cards of a shoe, or else 4.

    Examples
    --------
    >>> import shufflestats as ss
    >>> zones = ss.analyze("split(3, riffle*7)", 10, deck="6x52", analyzers="zones(3)").zones
    >>> round(zones.headline.value, 3), zones.staying.value
    (0.667, 1.0)
    """

    _looks_at = "where each part of the shoe ends up"
    _name_terms = (terms.ZONE,)
    reads_order = True
    count: int | None = None

    def __post_init__(self) -> None:
        if self.count is not None:
            self._set(count=whole_number("count", self.count, 2, _MOST_ZONES))

    def _sizes(self, n: int) -> Ints:
        """Return the number of cards in each zone, from the top."""
        packs, left_over = divmod(n, 52)
        if self.count is not None:
            count = self.count
        elif not left_over and 2 <= packs <= _MOST_ZONES:
            count = packs
        else:
            count = _ZONES_OF_ONE_DECK
        if count > n:
            raise ShuffleStatsError(f"{count} zones need at least {count} cards, not {n}")
        return np.bincount(np.arange(n) * count // n)

    def check(self, spec: DeckSpec) -> None:
        self._sizes(len(spec))

    def _features(self, spec: DeckSpec) -> tuple[Feature, ...]:
        return zone_counts(self._sizes(len(spec)).tolist())

    def _readings(self, spec: DeckSpec) -> tuple[Reading, ...]:
        return zone_destinations(self._sizes(len(spec)).tolist())

    def tally(self, decks: Decks, spec: DeckSpec) -> Ints:
        """Return the histogram of each feature, then that of the cards that stay in their zone."""
        decks = checked_decks(decks, len(spec))
        zones = len(self._sizes(len(spec)))
        values = [feature.measure(decks) for feature in self._features(spec)]
        diagonal = values[:: zones + 1]
        values.append(np.sum(diagonal, axis=0))
        return np.array([np.bincount(row, minlength=len(spec) + 1) for row in values])

    def result(self, tally: Ints, spec: DeckSpec, rng: np.random.Generator) -> ZonesResult:
        n = len(spec)
        trials = int(tally[0].sum())
        sizes = self._sizes(n)
        shapes = np.array(list(product(sizes, repeat=2)))
        pvalues = []
        fair_variance = 0.0
        for marked, drawn in np.unique(shapes, axis=0):  # Cells of one shape share a fair law.
            law = hypergeometric_law(n, marked, drawn)
            has_this_shape = (shapes == (marked, drawn)).all(axis=1)
            cells = tally[:-1][has_this_shape, : len(law)]
            pvalues += histogram_pvalues(cells, law, rng).tolist()
            fair_variance = max(fair_variance, mean_and_variance(law)[1])
        means, variances = np.array([mean_and_variance(row) for row in tally]).T
        margins = np.array([mean_margin(variance, trials) for variance in variances])

        def as_shares(cards: np.ndarray) -> pd.DataFrame:
            shares = pd.DataFrame(cards[:-1].reshape(len(sizes), -1) / sizes[:, None])
            return shares.rename_axis(index="from", columns="to")

        # With many cells, only the bound beyond the simulated p-values can reject: allow for that.
        shift = 1.5 * detectable_shift(fair_variance, trials, ALPHA / len(pvalues))
        meaning = "share of cards that stay in their zone"
        fair = float(((sizes / n) ** 2).sum())
        return ZonesResult(
            headline=_worst_zone(as_shares(means), as_shares(margins), sizes / n),
            staying=Estimate(
                "staying",
                meaning,
                float(means[-1] / n),
                float(margins[-1] / n),
                fair,
                ".2%",
                _terms=(terms.ZONE,),
            ),
            pvalue=family_pvalue(pvalues),
            note=f"A shift below about {shift:.2g} cards in one cell could have been missed.",
            table=as_shares(means),
            margins=as_shares(margins),
            fair=sizes / n,
        )


def _worst_zone(shares: pd.DataFrame, margins: pd.DataFrame, fair: np.ndarray) -> Estimate:
    """Return the largest distance of a zone's shares from the `fair` ones.

    Noise in any cell adds to a distance, so the margin adds up those of a whole row.
    """
    distances = abs(shares.to_numpy() - fair).sum(axis=1) / 2
    margin = margins.to_numpy().sum(axis=1).max() / 2
    meaning = "share of the worst zone's cards that are out of place"
    return Estimate(
        "zones", meaning, float(distances.max()), float(margin), 0.0, ".2%", _terms=(terms.ZONE,)
    )
