"""The two cards that each seat is dealt in hold'em."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from shufflestats.analyzers.base import Analyzer
from shufflestats.analyzers.poker import MOST_PLAYERS
from shufflestats.analyzers.result import AnalyzerPresenter, AnalyzerResult
from shufflestats.cards.spec import DeckSpec, require_standard
from shufflestats.core import terms
from shufflestats.core.arrays import Ints
from shufflestats.core.document import Glosses, Part
from shufflestats.core.exhibits import Exhibit, Picture, StoredTable
from shufflestats.core.layout import Grid
from shufflestats.core.values import whole_number
from shufflestats.engine.batch import Decks, checked_decks
from shufflestats.features.feature import Feature
from shufflestats.features.hole_cards import IS_PAIR, class_law, class_names, hole_cards
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.intervals import TAIL, share_interval, share_margin
from shufflestats.stats.multinomial import histogram_pvalues
from shufflestats.stats.multiplicity import family_pvalue, holm
from shufflestats.stats.power import ALPHA, detectable_shift
from shufflestats.stats.pvalues import pvalue_text

if TYPE_CHECKING:
    pass


@dataclass(frozen=True, eq=False, repr=False)
class HoleCardsResult(AnalyzerResult):
    """The hole cards that were dealt, beside a fair deck's.

    ``plot`` draws each seat's share of pocket pairs, with 95% intervals.

    Attributes
    ----------
    table : DataFrame
        The ``observed`` and ``expected`` hands of all seats in each of the 169 classes.
    by_seat : DataFrame
        The observed counts, with a column for each seat. Seat 0 is dealt to first.
    seats : DataFrame
        For each seat, the ``share`` of hands that are a pair, its 95% interval ``low`` to ``high``,
        the ``fair`` share, and the ``pvalue`` of all its classes, adjusted for the seats.
    headline : Estimate
        The share of pairs at the seat where that is furthest from fair.
    pvalue, note
        As in `HistogramResult`.

    Examples
    --------
    >>> import shufflestats as ss
    >>> dealt = ss.analyze("cut(0)", 10, analyzers="hole_cards(players=2)").hole_cards
    >>> dealt.by_seat.idxmax().tolist()
    ['A3s', '42s']
    """

    table: pd.DataFrame
    by_seat: pd.DataFrame
    seats: pd.DataFrame


class HoleCardsPresenter(AnalyzerPresenter[HoleCardsResult], of=HoleCardsResult):
    """Tabulates and draws each seat's share of pocket pairs."""

    picture_order = 2

    def parts(self) -> tuple[str, list[Part]]:
        rows = [
            [
                str(seat + 1),
                f"{share:.2%}",
                f"{low:.2%} to {high:.2%}",
                f"{fair:.2%}",
                pvalue_text(p),
            ]
            for seat, share, low, high, fair, p in self.result.seats.itertuples()
        ]
        header = ["seat", "a pair", "95% interval", "fair", "test of all 169 classes"]
        glosses = Glosses(terms.PVALUE, terms.HOLE_CARD_CLASSES)
        return "Hole cards", [Grid(header, rows), glosses]

    def exhibits(self, name: str = "") -> list[Exhibit]:
        result = self.result
        options = {"what": "hands that are a pocket pair"}
        pairs = Picture(
            "seats", "pocket pairs, by seat", [StoredTable(f"{name} seats", result.seats)], options
        )
        return [StoredTable(name, result.table), pairs]


@dataclass(frozen=True)
class HoleCards(Analyzer):
    """Each seat's two cards in hold'em, among the 169 classes such as AA, AKs and 72o.

    Parameters
    ----------
    players : int, default 9
        From 1 to 10. The cards are dealt one at a time round the table.

    Examples
    --------
    >>> import shufflestats as ss
    >>> round(ss.analyze("casino", analyzers="hole_cards").hole_cards.headline.fair, 4)
    0.0588
    """

    _looks_at = "each seat's two cards"
    reads_order = False
    players: int = 9

    def __post_init__(self) -> None:
        self._set(players=whole_number("players", self.players, 1, MOST_PLAYERS))

    def check(self, spec: DeckSpec) -> None:
        require_standard("hole_cards", spec)

    def _features(self, spec: DeckSpec) -> tuple[Feature, ...]:
        self.check(spec)
        seats = range(self.players)
        return tuple(
            hole_cards(seat + 1, spec.numbers, (seat, self.players + seat)) for seat in seats
        )

    def tally(self, decks: Decks, spec: DeckSpec) -> Ints:
        decks = checked_decks(decks, len(spec))
        classes = (seat.measure(decks) for seat in self._features(spec))
        return np.array([np.bincount(row, minlength=len(IS_PAIR)) for row in classes])

    def result(self, tally: Ints, spec: DeckSpec, rng: np.random.Generator) -> HoleCardsResult:
        trials = int(tally[0].sum())
        law = class_law(len(spec))
        fair = float(law[IS_PAIR].sum())
        pairs = tally[:, IS_PAIR].sum(axis=1)
        of_classes = histogram_pvalues(tally, law, rng)
        of_pairs = histogram_pvalues(
            np.column_stack([trials - pairs, pairs]), np.array([1 - fair, fair]), rng
        )
        pvalues = np.concatenate([of_classes, of_pairs])
        shares = pairs / trials
        low, high = share_interval(shares, trials)
        by_seat = np.fmin.reduce(holm(pvalues).reshape(2, -1))
        seats = pd.DataFrame(
            {"share": shares, "low": low, "high": high, "fair": fair, "pvalue": by_seat}
        )

        worst = shares[abs(shares - fair).argmax()]
        # The worst seat is picked by its own figure, so the margin must hold for all seats at once.
        margin = share_margin(worst, trials, TAIL / self.players)
        meaning = "share of pocket pairs, at the seat where that is furthest from fair"
        shift = detectable_shift(fair * (1 - fair), trials, ALPHA / len(pvalues))
        names = pd.Index(class_names(), name="hand")
        return HoleCardsResult(
            headline=Estimate("pairs", meaning, float(worst), margin, fair, ".1%"),
            pvalue=family_pvalue(pvalues),
            note=f"A change below about {100 * shift:.2g} points in pairs could have been missed.",
            table=pd.DataFrame(
                {"observed": tally.sum(axis=0), "expected": tally.sum() * law}, names
            ),
            by_seat=pd.DataFrame(tally.T, names).rename_axis(columns="seat"),
            seats=seats.rename_axis("seat"),
        )
