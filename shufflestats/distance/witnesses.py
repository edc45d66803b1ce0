"""The numbers read off each deck in search of a difference from fair."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.core import terms
from shufflestats.core.arrays import Floats, Ints
from shufflestats.distance.interval import Witness
from shufflestats.engine.batch import Decks, card_positions, index_dtype
from shufflestats.engine.gathers import gather
from shufflestats.engine.shuffled import Shuffled
from shufflestats.features import places
from shufflestats.features.catalogue import WITNESS_FEATURES
from shufflestats.features.gaps import numbered_in_turn, step_counts

SLOW_WAVES = Witness("slow waves", "cards staying near their old places or each other")
CLUMPS = Witness("clumps", terms=(terms.CLUMP,))
# A witness that is not a count is put on a scale of whole numbers.
LEVELS = 256
LEVELS_PER_DEVIATION = 16
_WAVES = 3
_WAVE_HEIGHT = 100
_KIND_LAGS = (1, 2, 3, 4)


class _WaveTables(NamedTuple):
    """Each wave's height by card and by position, and the deviation of their match when fair."""

    by_card: Ints
    by_position: Ints
    deviations: Floats


@dataclass(frozen=True)
class DeckWitnesses:
    """Everything we know to look for in the order of a deck; where cards repeat, of its kinds.

    If the `kinds_vary` from start to start, they are read against each trial's own.
    """

    spec: DeckSpec
    kinds_vary: bool = False

    @cached_property
    def laws(self) -> list[tuple[Witness, Floats | None]]:
        """Each named witness, with its law on a fair deck if that is known."""
        waves = [(SLOW_WAVES, None)] * _WAVES
        if has_repeats(self.spec):
            counts = [(Witness.of(feature), None) for feature in WITNESS_FEATURES]
            return [*counts, *waves, (CLUMPS, None)]
        n = len(self.spec)
        exact = [(Witness.of(feature), feature.fair_law(n)) for feature in WITNESS_FEATURES]
        return [*exact, *waves]

    def read_shuffled(self, decks: Shuffled) -> Ints:
        """Return what `read` finds in decks that may each have a start of their own."""
        return self.read(decks.faces, decks.starts) if self.kinds_vary else self.read(decks.order)

    def read(self, decks: Decks, starts: Decks | None = None) -> Ints:
        """Return ``(readings, trials)``: the named witnesses, then what only their mix uses.

        A named witness runs from 0 to n, or lies below `LEVELS`.
        """
        of_kinds: list[Ints] = []
        if has_repeats(self.spec):
            kind_of_card = self.spec.kinds.astype(decks.dtype)
            kinds = np.take(kind_of_card, decks)
            of_kinds = self._successions(kinds)
            decks = self._numbered_as_seen(kinds)
            if starts is not None:
                numbered_starts = self._numbered_as_seen(np.take(kind_of_card, starts))
                decks = gather(card_positions(numbered_starts), decks)
        positions = card_positions(decks)
        bands = np.arange(self._band_of[-1] + 1, dtype=np.uint8)[:, None]
        top_card_moved = positions[:, 0]
        bottom_card_moved = len(self.spec) - 1 - positions[:, -1]
        readings = [
            *(feature.measure(decks, positions)[None] for feature in WITNESS_FEATURES),
            self._waves(decks),
            *of_kinds,
            step_counts(positions, 1, *self._signed_bands),
            step_counts(decks, 1, *self._signed_bands),
            self._band_of[top_card_moved] == bands,
            self._band_of[bottom_card_moved] == bands,
        ]
        return np.concatenate(readings, dtype=np.int16, casting="unsafe")

    def _successions(self, kinds: Decks) -> list[Ints]:
        """Count how often a kind is soon followed by itself, and by the next kind."""
        n = len(self.spec)
        group_of_step = np.full(2 * n + 1, 2, dtype=np.uint8)
        group_of_step[n] = 0
        group_of_step[n + 1] = 1
        return [step_counts(kinds, lag, group_of_step, 3)[:2] for lag in _KIND_LAGS if lag < n]

    def _numbered_as_seen(self, kinds: Decks) -> Decks:
        """Return decks that depend on the kinds alone: copies are numbered as they now lie."""
        copies = np.bincount(self.spec.kinds)
        by_kind = np.argsort(self.spec.kinds, kind="stable").astype(index_dtype(len(self.spec)))
        firsts = (np.cumsum(copies) - copies).astype(np.uint16)
        return numbered_in_turn(kinds, by_kind, firsts)

    @cached_property
    def _band_of(self) -> Ints:
        """The band of each distance from 0 to ``n - 1``: the first few alone, then wider."""
        edges = [1]
        while edges[-1] < len(self.spec):
            edges.append(max(edges[-1] + 1, edges[-1] * 3 // 2))
        return np.searchsorted(edges, np.arange(len(self.spec)), side="right").astype(np.uint8)

    @cached_property
    def _signed_bands(self) -> tuple[Ints, int]:
        """The band of each difference from ``1 - n`` to ``n - 1``, and the number of bands."""
        widest = self._band_of[-1]
        of_negative_differences = widest + self._band_of[:0:-1]
        return np.append(of_negative_differences, self._band_of), 2 * int(widest) + 1

    @cached_property
    def _wave_tables(self) -> _WaveTables:
        n = len(self.spec)
        kinds = self.spec.kinds
        angles = np.pi * (np.arange(n) + 0.5) / n
        waves = np.column_stack([np.cos(angles), np.cos(2 * angles), np.sin(2 * angles)])
        card_waves = waves.copy()
        # Copies cannot be told apart, so the longest wave gives each kind its mean height.
        heights = (np.bincount(kinds, waves[:, 0]) / np.bincount(kinds))[kinds]
        card_waves[:, 0] = heights / max(abs(heights).max(), 1e-9)
        by_card = np.rint(_WAVE_HEIGHT * card_waves).astype(np.int32)
        by_position = np.rint(_WAVE_HEIGHT * waves).astype(np.int32)
        squares = (by_card**2.0).sum(axis=0) * (by_position**2.0).sum(axis=0)
        deviations = np.sqrt(np.maximum(squares, 1) / max(n - 1, 1))
        return _WaveTables(by_card, by_position, deviations)

    def _waves(self, decks: Decks) -> Ints:
        """Return the level of the half wave, the whole wave, and the whole one at any rotation."""
        by_card, by_position, deviations = self._wave_tables
        half, whole, along, across = places.wave_sums(decks, by_card, by_position)
        turned = np.sqrt(along**2 + across**2) / math.hypot(*deviations[1:])
        scores = np.array([half / deviations[0], whole / deviations[1], turned])
        levels: Ints = np.clip(scores * LEVELS_PER_DEVIATION + LEVELS // 2, 0, LEVELS - 1)
        return levels
