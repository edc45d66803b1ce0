"""Bridge hands dealt from the shuffled deck."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shufflestats.analyzers import deal_shapes
from shufflestats.analyzers.base import Analyzer
from shufflestats.analyzers.result import AnalyzerPresenter, AnalyzerResult
from shufflestats.cards.spec import DeckSpec, require_standard
from shufflestats.core import terms
from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.document import Glosses, Part
from shufflestats.core.exhibits import Exhibit, Picture, StoredTable
from shufflestats.core.layout import Grid, counted
from shufflestats.core.values import choice
from shufflestats.engine.batch import Decks, checked_decks
from shufflestats.exact.games import BRIDGE_HAND, bridge_patterns
from shufflestats.features.bridge import (
    BALANCED,
    SHAPE_COUNTS,
    high_card_points,
    pattern_law,
    points_law,
    read_deals,
    suit_pattern,
)
from shufflestats.features.feature import Feature
from shufflestats.plots import draw
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.figures import fair_row_of
from shufflestats.stats.intervals import mean_and_variance, mean_margin
from shufflestats.stats.multinomial import histogram_pvalues
from shufflestats.stats.multiplicity import family_pvalue, holm
from shufflestats.stats.power import ALPHA, detectable_shift
from shufflestats.stats.pvalues import pvalue_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SEATS = 4
_SEAT_OF_EACH_CARD = {
    "round": np.tile(np.arange(_SEATS), BRIDGE_HAND),
    "blocks": np.repeat(np.arange(_SEATS), BRIDGE_HAND),
    "back_and_forth": np.resize([0, 1, 2, 3, 3, 2, 1, 0], _SEATS * BRIDGE_HAND),
}
_WAYS = {
    "round": "round the table",
    "blocks": "in blocks of 13",
    "back_and_forth": "back and forth",
}
# A quarter of the deck's 40.
_FAIR_POINTS = 10
_PATTERNS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class BridgeResult(AnalyzerResult):
    """The bridge hands that were dealt, beside a fair deck's.

    ``plot`` draws the share of hands with each of the commonest patterns, and its fair share.

    Attributes
    ----------
    deal : str
        How they were dealt.
    table, points : DataFrame
        The ``observed`` and ``expected`` numbers of hands, over all four seats, with each of the
        39 suit patterns (the commonest first), and with each number of high-card points.
    seats : DataFrame
        For each seat, its share of hands with a ``void``, its mean ``points`` with their 95%
        ``margin``, and the ``pvalue`` of its patterns, voids and points, adjusted for all seats.
    splits : DataFrame
        How the 2 to 8 cards of a suit that a partnership is ``missing`` divide between the
        opponents, in rows such as ``"3-2"``: the suits ``observed`` and ``expected``, and their
        ``share`` of those with so many missing, with its 95% ``margin`` and the ``fair`` share.
    balanced : Estimate
        The share of hands that are 4-3-3-3, 4-4-3-2 or 5-3-3-2.
    per_deal : DataFrame
        The ``mean`` number of hands with a void, balanced hands and even splits in so many
        ``deals``, with its 95% ``margin``, the ``fair`` mean, and whether it ``differs`` from that
        beyond chance.
    headline : Estimate
        The share of all hands with a void.
    pvalue, note
        As for `HistogramResult`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> bridge = ss.analyze("cut(0)", 10, analyzers="bridge(deal=blocks)").bridge
    >>> int(bridge.table.loc["13-0-0-0", "observed"])
    40
    >>> bridge.splits.loc[["2-2", "3-2"], "fair"].round(3).tolist()
    [0.407, 0.678]
    """

    deal: str
    table: pd.DataFrame
    points: pd.DataFrame
    seats: pd.DataFrame
    splits: pd.DataFrame
    balanced: Estimate
    per_deal: pd.DataFrame

    @property
    def fair_row(self) -> pd.DataFrame:
        """A fair deck's ``void`` and ``points``, as one more row for `seats`."""
        fair = pd.Series({"void": self.headline.fair, "points": _FAIR_POINTS})
        return fair_row_of(self.seats, fair)

    def plot_points(self, ax: Axes | None = None) -> Axes:
        """Draw the high-card points of all hands, with the fair law over them."""
        _, points = BridgePresenter(self).pictures()
        return draw(points, ax)


class BridgePresenter(AnalyzerPresenter[BridgeResult], of=BridgeResult):
    """Says how flat the deals are; tabulates splits, patterns and seats; draws the last two."""

    picture_order = 3

    def parts(self) -> tuple[str, list[Part]]:
        result = self.result
        return f"Bridge hands, dealt {_WAYS[result.deal]}", [
            self.main_grid(),
            f"{deal_shapes.session_text(result.per_deal)} {self.headline_text()}".strip(),
            deal_shapes.shares_grid(result.splits, "split"),
            self._patterns_grid(),
            self._seats_grid(),
            Glosses(terms.PVALUE),
            f"Hands with a void: {result.headline}.",
        ]

    def main_grid(self) -> Grid:
        shares = deal_shapes.familiar_shares(self.result.per_deal, self.result.splits)
        return deal_shapes.shares_grid(shares, "how often")

    def headline_text(self) -> str:
        text = deal_shapes.flatness_text(self.result.per_deal, self.result.pvalue <= ALPHA)
        deals = self.result.per_deal["deals"]
        if deals.min() < deals.max():
            later = f", so those are of the last {counted(int(deals.min()), 'deal')}"
            text += (
                f" The checkpoint held no splits or balanced hands{later if deals.min() else ''}."
            )
        return text

    def _patterns_grid(self) -> Grid:
        result = self.result
        shown = result.table.iloc[:_PATTERNS_SHOWN].copy()
        shown.loc["all others"] = result.table.iloc[_PATTERNS_SHOWN:].sum()
        hands = result.table["observed"].sum()
        rows = []
        for pattern, observed, expected in shown.itertuples():
            counts = [f"{observed:,.0f}", f"{expected:,.1f}"]
            shares = [f"{observed / hands:.2%}", f"{expected / hands:.2%}"]
            rows.append([str(pattern), *counts, *shares])
        return Grid(["pattern", "observed", "expected", "share", "fair"], rows)

    def _seats_grid(self) -> Grid:
        result = self.result
        written = Estimate("", "", 0, format=".2f").written
        rows = [
            [str(seat + 1), f"{void:.2%}", written(points), written(margin), pvalue_text(pvalue)]
            for seat, void, points, margin, pvalue in result.seats.itertuples()
        ]
        rows.append(["fair", f"{result.headline.fair:.2%}", written(_FAIR_POINTS), "", ""])
        return Grid(["seat", "with a void", "mean points", "95% margin", "test"], rows)

    def exhibits(self, name: str = "") -> list[Exhibit]:
        result = self.result
        patterns = Picture(
            "counts",
            "bridge patterns",
            [StoredTable(f"{name} bridge patterns", result.table)],
            {"title": "bridge patterns", "unit": "hands"},
        )
        points = Picture(
            "histogram",
            "high-card points",
            [StoredTable(f"{name} high-card points", result.points)],
            {"title": "High-card points", "xlabel": "points in a hand", "unit": "hands"},
        )
        tables = {"seats": result.seats, "splits": result.splits, "per deal": result.per_deal}
        stored = [StoredTable(f"{name} {what}", table) for what, table in tables.items()]
        return [*stored, patterns, points]


@dataclass(frozen=True)
class Bridge(Analyzer):
    """Bridge hands: patterns, voids, splits and points; deal is round, blocks or back_and_forth.

    Parameters
    ----------
    deal : {"round", "blocks", "back_and_forth"}, default "round"
        One card at a time round the table; 13 at a time; or to seats 1 2 3 4 4 3 2 1 and again.

    Examples
    --------
    >>> import shufflestats as ss
    >>> round(ss.analyze("casino", analyzers="bridge").bridge.headline.fair, 4)
    0.0511
    """

    _looks_at = "each seat's suit lengths and points"
    reads_order = False
    deal: str = "round"

    def __post_init__(self) -> None:
        self._set(deal=choice("deal", self.deal, tuple(_WAYS)))

    def check(self, spec: DeckSpec) -> None:
        require_standard("bridge", spec)

    def _features(self, spec: DeckSpec) -> tuple[Feature, ...]:
        """Return the patterns of the four seats, then their points."""
        self.check(spec)
        patterns = []
        points = []
        for seat in range(_SEATS):
            places = np.flatnonzero(_SEAT_OF_EACH_CARD[self.deal] == seat)
            patterns.append(suit_pattern(seat + 1, spec.numbers, places))
            points.append(high_card_points(seat + 1, spec.numbers, places))
        return (*patterns, *points)

    def tally(self, decks: Decks, spec: DeckSpec) -> Ints:
        """Return the histogram of each feature, and then the rows of `tally_shapes`."""
        decks = checked_decks(decks, len(spec))
        self.check(spec)
        width = len(bridge_patterns())
        hands = np.argsort(_SEAT_OF_EACH_CARD[self.deal], kind="stable").reshape(_SEATS, -1)
        patterns, points, lengths = read_deals(decks, spec.numbers, hands)
        shapes = deal_shapes.tally_shapes(lengths)
        histograms = [np.bincount(row, minlength=width) for row in (*patterns, *points)]
        rest = np.zeros((len(shapes), width - shapes.shape[1]), np.int64)
        return np.vstack([*histograms, np.hstack([shapes, rest])])

    def merge(self, a: Ints, b: Ints) -> Ints:
        return a + b if a.shape == b.shape else _with_every_row(a) + _with_every_row(b)

    def result(self, tally: Ints, spec: DeckSpec, rng: np.random.Generator) -> BridgeResult:
        trials = int(tally[0].sum())
        fair_patterns = pattern_law(len(spec))
        fair_points = points_law(len(spec))
        fair_void = float(fair_patterns[_has_void()].sum())
        patterns = tally[:_SEATS]
        points = tally[_SEATS : 2 * _SEATS, : len(fair_points)]
        voids = patterns[:, _has_void()].sum(axis=1)
        without_and_with = np.column_stack([trials - voids, voids])
        pvalues = np.concatenate(
            [
                histogram_pvalues(patterns, fair_patterns, rng),
                histogram_pvalues(points, fair_points, rng),
                histogram_pvalues(without_and_with, np.array([1 - fair_void, fair_void]), rng),
            ]
        )
        shapes = _with_every_row(tally)[2 * _SEATS :]
        of_deals = [
            histogram_pvalues(row[None, : len(count.law())], count.law(), rng)[0]
            if row.any()
            else np.nan
            for count, row in zip(SHAPE_COUNTS, shapes, strict=False)
        ]
        of_seats = len(pvalues)
        pvalues = np.append(pvalues, of_deals)
        per_deal = deal_shapes.shapes_table(shapes, family_pvalue(pvalues) <= ALPHA)
        means, variances = zip(*map(mean_and_variance, points), strict=True)
        seats = {
            "void": voids / trials,
            "points": means,
            "margin": [mean_margin(variance, trials) for variance in variances],
            "pvalue": np.fmin.reduce(holm(pvalues)[:of_seats].reshape(-1, _SEATS)),
        }
        # The four hands of a deal depend on each other, so the margin comes from whole deals.
        mean, variance = mean_and_variance(shapes[0])
        _, fair_variance = mean_and_variance(fair_points)
        shift = detectable_shift(fair_variance, trials, ALPHA / len(pvalues))
        names = pd.Index(["-".join(map(str, one)) for one in bridge_patterns()], name="pattern")
        return BridgeResult(
            headline=Estimate(
                "voids",
                "share of bridge hands with a void",
                mean / _SEATS,
                mean_margin(variance, trials) / _SEATS,
                fair_void,
                ".2%",
            ),
            pvalue=family_pvalue(pvalues),
            note=f"A shift below about {shift:.2g} in a seat's mean points could have been missed.",
            deal=self.deal,
            table=_counts(patterns, fair_patterns, names).sort_values("expected", ascending=False),
            points=_counts(points, fair_points, pd.RangeIndex(len(fair_points), name="points")),
            seats=pd.DataFrame(seats).rename_axis("seat"),
            splits=deal_shapes.splits_table(shapes),
            balanced=Estimate(
                "balanced",
                "share of bridge hands that are balanced",
                float(per_deal["mean"][BALANCED.label] / _SEATS),
                float(per_deal["margin"][BALANCED.label] / _SEATS),
                float(per_deal["fair"][BALANCED.label] / _SEATS),
                ".2%",
            ),
            per_deal=per_deal,
        )


def _with_every_row(tally: Ints) -> Ints:
    """Fill out the tally in a checkpoint of 0.1.0, which ends with the voids."""
    return np.pad(tally, ((0, 2 * _SEATS + deal_shapes.TALLY_ROWS - len(tally)), (0, 0)))


def _counts(by_seat: Ints, law: Floats, index: pd.Index) -> pd.DataFrame:
    """Return the observed and expected numbers of hands, over all seats."""
    return pd.DataFrame({"observed": by_seat.sum(axis=0), "expected": by_seat.sum() * law}, index)


def _has_void() -> Ints:
    """Tell for each suit pattern whether it lacks a suit."""
    return np.array([0 in pattern for pattern in bridge_patterns()])
