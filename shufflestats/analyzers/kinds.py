"""Analyzers that follow the cards of one kind, such as lands."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from shufflestats.analyzers.histogram import HistogramAnalyzer, HistogramResult
from shufflestats.cards.kinds import marks_of
from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.core.arrays import Flags, Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import plain_name, whole_number
from shufflestats.features import games
from shufflestats.features.feature import Feature


@dataclass(frozen=True)
class KindAnalyzer(HistogramAnalyzer, register=False):
    """Follows the cards of one kind."""

    reads_order = False
    _sees_only_kinds = True
    kind: str | None = None

    def __post_init__(self) -> None:
        if self.kind is not None:
            self._set(kind=plain_name("kind", self.kind))

    def check(self, spec: DeckSpec) -> None:
        self._marks(spec)

    def result(self, tally: Ints, spec: DeckSpec, rng: np.random.Generator) -> HistogramResult:
        (feature,) = self._features(spec)
        meaning = self._meaning.format(self._name(spec))
        return self._result_of(feature, tally, len(spec), rng, meaning)

    def _name(self, spec: DeckSpec) -> str:
        return self.kind or str(spec.names[0])

    def _marks(self, spec: DeckSpec) -> Flags:
        if self.kind is None and not has_repeats(spec):
            raise ShuffleStatsError(
                f"{self.name} needs a deck of kinds, such as land:24,spell:36, or a kind to "
                f"follow, such as {self.name}(kind=H)"
            )
        return marks_of(self._name(spec), spec)


@dataclass(frozen=True)
class OpeningHand(KindAnalyzer):
    """How many cards of a kind, such as lands, are in the opening hand.

    Parameters
    ----------
    kind : str, optional
        A card's name or a group, or else a rank, a suit's initial or a word of several names. By
        default, the kind that starts on top.
    cards : int, default 7
        The size of the hand, drawn from the top.

    Examples
    --------
    >>> import shufflestats as ss
    >>> analysis = ss.analyze("mash*7", deck="land:24,spell:36", analyzers="opening_hand(land)")
    >>> round(analysis.opening_hand.fair_mean, 6)
    2.8
    """

    _meaning = "mean count of {} in the opening hand"
    cards: int = 7

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(cards=whole_number("cards", self.cards, 1, MAX_CARDS))

    def check(self, spec: DeckSpec) -> None:
        super().check(spec)
        if self.cards > len(spec):
            raise ShuffleStatsError(
                f"a hand of {self.cards:,} cannot come from {len(spec):,} cards"
            )

    def _features(self, spec: DeckSpec) -> tuple[Feature]:
        return (games.opening_hand(self._name(spec), self._marks(spec), self.cards),)
