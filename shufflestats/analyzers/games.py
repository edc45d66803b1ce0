"""What a shuffle means in play: guessing cards, and solitaire."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from shufflestats.analyzers.histogram import HistogramAnalyzer, HistogramPresenter, HistogramResult
from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.core.arrays import Ints
from shufflestats.core.document import Part
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.exhibits import Exhibit, Picture, StoredTable
from shufflestats.core.values import choice
from shufflestats.features import games
from shufflestats.features.feature import Feature
from shufflestats.stats.intervals import share_margin

_MOST_CARDS_TO_GUESS = 1_000


def _require_distinct_cards(name: str, spec: DeckSpec) -> None:
    if has_repeats(spec):
        raise ShuffleStatsError(f"{name} needs cards that all differ, and some of these look alike")


@dataclass(frozen=True)
class Guessing(HistogramAnalyzer):
    """Cards guessed right, each being shown after its guess; rule is longest_run or up_down.

    Parameters
    ----------
    rule : {"longest_run", "up_down"}, default "longest_run"
        For riffles: name the first card of the longest run of unseen cards, the earliest if
        several tie. For a shelf machine: name the nearest unseen card in the direction of the last
        step, turning round when there is none. Both go by the starting order.

    References
    ----------
    Diaconis, P., Fulman, J. and Holmes, S. (2013). Analysis of casino shelf shuffling machines.
    Annals of Applied Probability 23(4), 1692-1720. https://doi.org/10.1214/12-AAP884

    Examples
    --------
    >>> import shufflestats as ss
    >>> guessing = ss.analyze("riffle*4", analyzers="guessing", rng=1).guessing
    >>> round(guessing.mean), round(guessing.fair_mean, 3)
    (9, 4.538)
    """

    _meaning = "mean number of cards guessed right"
    rule: str = "longest_run"

    def __post_init__(self) -> None:
        self._set(rule=choice("rule", self.rule, tuple(games.RIGHT_GUESSES)))

    def check(self, spec: DeckSpec) -> None:
        _require_distinct_cards("guessing", spec)
        if len(spec) > _MOST_CARDS_TO_GUESS:
            raise ShuffleStatsError(f"guessing takes at most {_MOST_CARDS_TO_GUESS:,} cards")

    def _features(self, spec: DeckSpec) -> tuple[Feature]:
        return (games.RIGHT_GUESSES[self.rule],)


class NewAgeResult(HistogramResult):
    """Games of New Age solitaire: row 0 of the table is those lost, and row 1 those won."""


class NewAgePresenter(HistogramPresenter, of=NewAgeResult):
    """Gives and draws the share of games won."""

    def parts(self) -> tuple[str, list[Part]]:
        return "New Age solitaire", [f"Games won: {self.result.headline}."]

    def exhibits(self, name: str = "") -> list[Exhibit]:
        caption = "games of New Age solitaire lost and won"
        table = StoredTable(name, self.result.table)
        return [Picture("wins", caption, [table], {"title": "New Age solitaire"})]


@dataclass(frozen=True)
class NewAge(HistogramAnalyzer):
    """New Age solitaire, which a fair deck wins half the time and a riffled one far more often.

    Go through the deck again and again, building the old top half upward on one pile and the old
    bottom half downward on another. You win if the first pile is finished first, which is the
    same as there being at most n/2 rising sequences.

    Examples
    --------
    >>> import shufflestats as ss
    >>> round(ss.analyze("riffle*7", analyzers="new_age", rng=1).new_age.mean, 1)
    0.8
    """

    _meaning = "share of games of New Age solitaire won"

    def check(self, spec: DeckSpec) -> None:
        _require_distinct_cards("new_age", spec)
        if len(spec) % 2:
            raise ShuffleStatsError("new_age needs an even number of cards")

    def _features(self, spec: DeckSpec) -> tuple[Feature]:
        return (games.NEW_AGE_WINS,)

    def result(self, tally: Ints, spec: DeckSpec, rng: np.random.Generator) -> HistogramResult:
        result = super().result(tally, spec, rng)
        margin = share_margin(result.mean, int(tally.sum()))
        headline = replace(result.headline, margin=margin, format=".1%")
        return NewAgeResult(**vars(replace(result, headline=headline)))
