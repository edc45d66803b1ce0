"""Key cards: how often a card follows one that was remembered above it."""

from __future__ import annotations

import math
from dataclasses import dataclass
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
from shufflestats.core.layout import Grid, counted
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import Span, SpanLike, span, whole_number
from shufflestats.engine.batch import Decks, card_positions, checked_decks
from shufflestats.exact.fair import follows_chance, gap_law
from shufflestats.features.feature import Reading
from shufflestats.features.gaps import step_counts
from shufflestats.features.key_cards import gap_counts, key_card_gap, key_in_words
from shufflestats.stats.estimate import Estimate
from shufflestats.stats.intervals import mean_and_variance, mean_margin, widened_for
from shufflestats.stats.means import bounded_mean_pvalue, standard_errors_to_reject
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.stats.power import ALPHA, TOO_FEW_TRIALS

if TYPE_CHECKING:
    pass

_MOST_APART = 100
# With fewer decks, no stake is large enough to reach the power of the normal approximation.
_FEWEST_TO_BET_ON = 200


@dataclass(frozen=True, eq=False, repr=False)
class KeyCardResult(AnalyzerResult):
    """Where cards ended against their keys, beside a fair deck.

    ``plot`` draws the signed gaps with the fair law over them.

    Attributes
    ----------
    apart, within : int
        How far apart the pairs of `table` and `headline` started, and what counts as following.
    table : DataFrame
        The pairs ``observed`` and ``expected`` with each signed gap; negative is above the key.
    chances : DataFrame
        For each distance apart that was asked for: the ``share`` of cards that follow their key,
        its 95% ``margin``, and the ``fair`` share.
    headline : Estimate
        The share that follow their key, where that is furthest from fair.
    pvalue, note
        As in `HistogramResult`, for how many cards follow their key, and how many come after it.

    Examples
    --------
    >>> import shufflestats as ss
    >>> keys = ss.analyze("riffle*3", analyzers="key_card", rng=1).key_card
    >>> round(keys.headline.value, 2), round(keys.headline.fair, 4)
    (0.47, 0.0924)
    """

    apart: int
    within: int
    table: pd.DataFrame
    chances: pd.DataFrame


class KeyCardPresenter(AnalyzerPresenter[KeyCardResult], of=KeyCardResult):
    """Gives the share of cards that follow their key, and draws the gaps."""

    def parts(self) -> tuple[str, list[Part]]:
        result = self.result
        parts: list[Part] = []
        if len(result.chances) > 1:
            rows = []
            for apart, share, margin, fair in result.chances.itertuples():
                figure = Estimate("", "", share, margin, fair, ".2%")
                rows.append(
                    [
                        str(apart),
                        figure.written(figure.value),
                        figure.written_margin,
                        figure.written(figure.fair),
                    ]
                )
            header = ["started apart", "follows", "95% margin", "fair"]
            parts.append(Grid(header, rows))
        following = (
            f"A card within {counted(result.within, 'place')} after {key_in_words(result.apart)}"
        )
        return "Key cards", [*parts, f"{following}: {result.headline}.", Glosses(terms.KEY_CARD)]

    def terms_of_name(self) -> tuple[terms.Term, ...]:
        return KeyCard._name_terms

    def exhibits(self, name: str = "") -> list[Exhibit]:
        result = self.result
        options = {
            "title": f"Cards that started {result.apart} apart",
            "xlabel": "places after the key (negative is before)",
            "unit": "pairs",
        }
        gaps = Picture(
            "histogram",
            "how far a card ends from its key",
            [StoredTable(name, result.table)],
            options,
        )
        return [StoredTable(f"{name} chances", result.chances), gaps]


@dataclass(frozen=True)
class KeyCard(Analyzer):
    """How far a card ends after one that started above it, as someone who remembers both sees.

    It reads the signed gap over all pairs that started so far apart. Cards that look alike are
    followed one by one, as if marked.

    Parameters
    ----------
    apart : int or pair of ints, default 1
        How many places above the card its key started, up to 100. Of a range, the worst counts.
    within : int, default 5
        A card follows its key if it is among this many next cards.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.analyze("faro", analyzers="key_card(apart=1..3, within=2)").key_card.apart
    1
    """

    _looks_at = "how far apart two cards end that were near each other, even if they look alike"
    _name_terms = (terms.KEY_CARD,)
    reads_order = True
    apart: SpanLike = 1
    within: int = 5

    def __post_init__(self) -> None:
        low, high = span("apart", self.apart, 1, _MOST_APART)
        self._set(
            apart=low if low == high else Span(low, high),
            within=whole_number("within", self.within, 1, MAX_CARDS),
        )

    @property
    def _aparts(self) -> range:
        low, high = span("apart", self.apart, 1, _MOST_APART)
        return range(low, high + 1)

    def check(self, spec: DeckSpec) -> None:
        if self._aparts[-1] >= len(spec):
            cards = counted(len(spec), "card")
            raise ShuffleStatsError(f"key_card: no two of {cards} are {self._aparts[-1]} apart")

    def _readings(self, spec: DeckSpec) -> tuple[Reading, ...]:
        return tuple(key_card_gap(apart, self.within, len(spec)) for apart in self._aparts)

    def tally(self, decks: Decks, spec: DeckSpec) -> Ints:
        """Return for each distance apart the histogram of the gaps, and two by deck.

        These are of how many cards follow their key, and of how many come anywhere after it.
        """
        n = len(spec)
        positions = card_positions(checked_decks(decks, n))
        gaps = np.arange(1 - n, n)
        group_of_gap = np.select([gaps > self.within, gaps > 0], [2, 1]).astype(np.uint8)
        from_the_top = np.zeros(len(decks), dtype=np.int64)
        tallies = []
        for apart in self._aparts:
            _, following, later = step_counts(positions, apart, group_of_gap, 3)
            by_deck = [
                np.bincount(row, minlength=len(gaps)) for row in (following, following + later)
            ]
            tallies.append([gap_counts(positions, apart, from_the_top, n - apart), *by_deck])
        return np.array(tallies)

    def result(self, tally: Ints, spec: DeckSpec, rng: np.random.Generator) -> KeyCardResult:
        n = len(spec)
        trials = int(tally[0, 1].sum())
        fair = follows_chance(n, self.within)
        pvalues = []
        rows = []
        # The pairs of one deck depend on each other, so each deck gives one share.
        for apart, (_, following, after) in zip(self._aparts, tally, strict=True):
            pairs = n - apart
            pvalues.append(bounded_mean_pvalue(following[: pairs + 1], fair))
            pvalues.append(bounded_mean_pvalue(after[: pairs + 1], 0.5))
            mean, variance = mean_and_variance(following)
            rows.append((mean / pairs, mean_margin(variance, trials) / pairs, fair))
        chances = pd.DataFrame(
            rows, pd.Index(self._aparts, name="apart"), ["share", "margin", "fair"]
        )

        worst = int((chances["share"] - fair).abs().argmax())
        share, margin, _ = rows[worst]
        key = (
            key_in_words(self._aparts[0])
            if len(rows) == 1
            else "their key, at the worst distance apart"
        )
        meaning = f"share of cards within {counted(self.within, 'place')} after {key}"
        gaps = tally[worst, 0]
        table = pd.DataFrame(
            {"observed": gaps, "expected": gaps.sum() * gap_law(n)},
            pd.RangeIndex(1 - n, n, name="gap"),
        )
        return KeyCardResult(
            headline=Estimate(
                "follows", meaning, share, margin * widened_for(len(rows)), fair, ".1%"
            ),
            pvalue=family_pvalue(pvalues),
            note=self._could_miss(fair, trials, n, len(pvalues)),
            apart=self._aparts[worst],
            within=self.within,
            table=table.drop(0),
            chances=chances,
        )

    def _could_miss(self, fair: float, trials: int, n: int, tests: int) -> str:
        # On a fair deck the pairs vary a little less than independent ones would.
        standard_error = math.sqrt(fair * (1 - fair) / (trials * (n - self._aparts[-1])))
        shift = standard_errors_to_reject(ALPHA / tests) * standard_error
        if shift > fair or trials < _FEWEST_TO_BET_ON:
            return TOO_FEW_TRIALS
        return f"A change below about {100 * shift:.2g} points in that could have been missed."
