"""The tests of records against reference records. Each is a two-sample permutation test."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shufflestats.core import terms
from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.layout import ordinal
from shufflestats.engine.batch import index_dtype
from shufflestats.features import order, places
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.stats.two_sample import BlockMeans
from shufflestats.studies.audit.batteries.battery import AuditBattery, AuditTest
from shufflestats.studies.audit.findings import Finding, card_words, words_for_whole
from shufflestats.studies.audit.samples.decks import steps_between
from shufflestats.studies.audit.samples.hands import distinct_classes

# The tests that need the order within each record, and those that do not.
OF_ORDER: AuditBattery[TwoSamples] = AuditBattery()
OF_ANY: AuditBattery[TwoSamples] = AuditBattery()

# A table of pairs has at most so many rows. More cards share them, in runs of the starting order.
MOST_ROWS = 100
WIDEST_GAP = 6
_MOST_OUTCOMES = 5_040
_OPENING_HAND = 7
_COMMONEST_KINDS = 4
_COUNTS_OF_ORDER = (
    order.RISING_SEQUENCES,
    order.DESCENTS,
    order.NEIGHBOURS_KEPT,
    order.VALLEYS,
    places.UNMOVED_CARDS,
    places.CYCLES,
)

# A label, and a function that reads whole numbers off some records.
Values: TypeAlias = tuple[str, Callable[[Ints], Ints]]


class Unit(Enum):
    """How the mean of a variable is put into words."""

    SHARE = " in {} of records"
    RATE = " {} times a record"
    MEAN = ": {} on average"


@dataclass(frozen=True, eq=False)
class TwoSamples:
    """Some records, and reference records from the law that they should have.

    Attributes
    ----------
    records, reference : ndarray of shape (trials, cards in a record)
        Indices into `names`. Rows whose order does not count are sorted.
    names, copies
        Each different card, in the starting order, and how many of it the deck has.
    groups : mapping from str to ndarray
        Which of the `names` are in each of the user's groups.
    standard : str
        The word for the reference's figures: "intended" or "fair".
    """

    records: Ints
    reference: Ints
    names: list[str]
    copies: Ints
    groups: Mapping[str, Flags]
    standard: str

    @property
    def size(self) -> int:
        """The number of cards in a record."""
        return int(self.records.shape[1])

    @cached_property
    def are_whole(self) -> bool:
        """Whether every record holds each card of the deck."""
        deck = np.repeat(np.arange(len(self.names)), self.copies)
        return self.size == len(deck) and all(
            (np.sort(rows, axis=1) == deck).all() for rows in (self.records, self.reference)
        )

    @property
    def are_distinct(self) -> bool:
        """Whether no two cards of the deck look alike."""
        return bool(self.copies.max() == 1)

    @cached_property
    def pooled_names(self) -> tuple[Ints, list[str]]:
        """The row of each name in a table of pairs or positions, and the words for each row."""
        row_of = _pooled(len(self.names))
        return row_of, _run_words(row_of, list(map(card_words, self.names)), "a card from")

    @property
    def unit_of_pairs(self) -> Unit:
        """A share where a pair can come only once in a record, and otherwise a rate."""
        return Unit.SHARE if self.are_distinct and len(self.names) <= MOST_ROWS else Unit.RATE

    def means(
        self, sums: Callable[[Any], ArrayLike], read: Callable[[Ints], Any] = np.asarray
    ) -> BlockMeans:
        """Return the block means of whatever `sums` adds up in rows that were `read` off each."""
        return BlockMeans.of(read(self.records), read(self.reference), sums)

    def finding(
        self,
        means: BlockMeans,
        rng: np.random.Generator,
        event: Callable[[int], str],
        unit: Unit,
        whole: str,
        values: Callable[[int], Values] | None = None,
    ) -> Finding:
        """Test some variables one by one and together, and describe the one that differs most.

        `event` names a variable, and `whole` all of them. `values` gives what its picture counts.
        """
        column, own_pvalue = means.oddest_column
        pvalue = family_pvalue([own_pvalue, means.joint_pvalue(rng)])
        scale, sign = (100, "%") if unit is Unit.SHARE else (1, "")
        seen, due = (scale * rows[:, column].mean() for rows in (means.first, means.second))
        digits = max(0, 1 - math.floor(math.log10(max(abs(seen - due), 1e-3))))
        figure = unit.value.format(f"{seen:,.{digits}f}{sign}")
        words = f"{event(column)}{figure}, where {due:,.{digits}f}{sign} is {self.standard}"
        # The one variable is tested at half the level, which is no reason to call it only a sign.
        words = words_for_whole(Finding(own_pvalue, words), 2 * pvalue, f"{whole} are off")
        return Finding(pvalue, words, detail=values and self._histograms(*values(column)))

    def _histograms(self, label: str, read: Callable[[Ints], Ints]) -> pd.DataFrame | None:
        seen, due = read(self.records), read(self.reference)
        if not len(seen) or not len(due):
            return None
        length = int(max(seen.max(), due.max())) + 1
        expected = np.bincount(due, minlength=length) * len(seen) / len(due)
        counts = {"observed": np.bincount(seen, minlength=length), "expected": expected}
        return pd.DataFrame(counts).rename_axis(label).iloc[min(seen.min(), due.min()) :]


def _pooled(count: int) -> Ints:
    return np.arange(count) * min(count, MOST_ROWS) // count


def _run_words(row_of: Ints, words: list[str], several: str) -> list[str]:
    runs = np.split(np.array(words, dtype=object), np.flatnonzero(np.diff(row_of)) + 1)
    return [run[0] if len(run) == 1 else f"{several} {run[0]} to {run[-1]}" for run in runs]


def _places_of(label: str, members: Flags) -> Values:
    return f"place of {label}", lambda rows: np.nonzero(members[rows])[1] + 1


@OF_ORDER.test(
    "mean_places",
    "mean places",
    "how early each card comes, on average",
    applies=lambda both: both.are_whole,
    leads_pictures=True,
)
def mean_places(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test each card's mean place."""
    kinds = np.arange(len(both.names))

    def sums(rows: Ints) -> Floats:
        weights = np.tile(np.arange(1, both.size + 1), len(rows))
        return np.asarray(np.bincount(rows.ravel(), weights, len(kinds)) / both.copies)

    return both.finding(
        both.means(sums),
        rng,
        lambda kind: f"the place of {card_words(both.names[kind])}",
        Unit.MEAN,
        "the mean places",
        lambda kind: _places_of(card_words(both.names[kind]), kinds == kind),
    )


@OF_ORDER.test(
    "positions",
    "positions",
    "how often each card comes at each position",
    same_picture_as=mean_places,
)
def positions(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test the table of cards by position."""
    row_of, cards = both.pooled_names
    column_of = _pooled(both.size)
    spots = _run_words(column_of, [ordinal(at + 1) for at in range(both.size)], "from")

    def sums(rows: Ints) -> Ints:
        cells = row_of[rows] * len(spots) + column_of
        return np.bincount(cells.ravel(), minlength=len(cards) * len(spots))

    def event(cell: int) -> str:
        card, spot = divmod(cell, len(spots))
        return f"{cards[card]} comes {spots[spot]}"

    def values(cell: int) -> Values:
        return _places_of(cards[cell // len(spots)], row_of == cell // len(spots))

    unit = Unit.SHARE if len(spots) == both.size else Unit.RATE
    return both.finding(both.means(sums), rng, event, unit, "the positions", values)


def _pairs_test(gaps: range, label: str, after: str) -> AuditTest[TwoSamples]:
    """Add the test of which card comes any of so many places after which."""

    def run(both: TwoSamples, rng: np.random.Generator) -> Finding:
        row_of, cards = both.pooled_names
        kinds = len(cards)

        def sums(rows: Ints) -> Ints:
            rows = row_of[rows]
            cells = [rows[:, :-gap] * kinds + rows[:, gap:] for gap in gaps]
            return np.bincount(np.hstack(cells).ravel(), minlength=kinds**2)

        def event(cell: int) -> str:
            return f"{cards[cell % kinds]} comes {after} {cards[cell // kinds]}"

        return both.finding(both.means(sums), rng, event, both.unit_of_pairs, f"the {label}")

    meaning = f"how often each card comes {after} each other"
    return OF_ORDER.add(
        AuditTest(f"pairs_{gaps[0]}", label, meaning, run, lambda both: both.size > gaps[0])
    )


_pairs_test(range(1, 2), "touching pairs", "straight after")
_pairs_test(range(2, 3), "pairs 2 apart", "2 places after")
_pairs_test(range(3, WIDEST_GAP + 1), "pairs further apart", f"3 to {WIDEST_GAP} places after")


@OF_ORDER.test(
    "new_pairs",
    "new pairs",
    "how many touching cards never touch in one half of the reference",
    applies=lambda both: len(both.names) > MOST_ROWS and both.size > 1 and len(both.reference) > 1,
)
def new_pairs(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test for a rule on which cards may touch, which pooling many cards into runs would hide."""
    learnt, held_out = both.reference[0::2], both.reference[1::2]
    are_new = np.ones((len(both.names),) * 2, dtype=np.bool_)
    are_new[learnt[:, :-1], learnt[:, 1:]] = are_new[learnt[:, 1:], learnt[:, :-1]] = False
    means = BlockMeans.of(
        both.records, held_out, lambda rows: np.count_nonzero(are_new[rows[:, :-1], rows[:, 1:]])
    )
    event = "touching cards that never touch in one half of the reference"
    return _if_too_high(means, both.finding(means, rng, lambda _: event, Unit.MEAN, "such pairs"))


def _if_too_high(means: BlockMeans, found: Finding) -> Finding:
    """Clear a mean that is too low, as it is against a reference made with the same seed."""
    return found if means.first.mean() > means.second.mean() else replace(found, pvalue=1.0)


@OF_ORDER.test(
    "counts_of_order",
    "counts of order",
    "rising sequences, descents, neighbours kept, valleys, unmoved cards and cycles",
    applies=lambda both: both.are_distinct and both.size > 2,
    meaning_terms=tuple(term for feature in _COUNTS_OF_ORDER for term in feature.terms),
)
def counts_of_order(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test the counts that show how much of the starting order is left among a record's cards."""

    def ranks(rows: Ints) -> Ints:
        if both.are_whole:
            return rows
        return rows.argsort(axis=1, kind="stable").argsort(axis=1).astype(index_dtype(both.size))

    def read(rows: Ints) -> Ints:
        decks = ranks(rows)
        return np.column_stack([feature.measure(decks) for feature in _COUNTS_OF_ORDER])

    def values(column: int) -> Values:
        feature = _COUNTS_OF_ORDER[column]
        return feature.label, lambda rows: feature.measure(ranks(rows))

    means = both.means(_column_sums, read)
    feature = _COUNTS_OF_ORDER[means.oddest_column[0]]
    found = both.finding(means, rng, lambda _: feature.label, Unit.MEAN, "such counts", values)
    return replace(found, terms=feature.terms)


def _column_sums(rows: Ints) -> Ints:
    return np.asarray(rows.sum(axis=0, dtype=np.int64))


@OF_ORDER.test(
    "clumps_of_groups",
    "clumps of groups",
    "how often two cards of each of your groups touch",
    applies=lambda both: bool(both.groups) and both.size > 1,
    label_terms=(terms.CLUMP,),
)
def clumps_of_groups(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test how many touching cards are both in a group."""
    labels = list(both.groups)

    def sums(rows: Ints) -> list[int]:
        flags = (members[rows] for members in both.groups.values())
        return [int((are_in[:, 1:] & are_in[:, :-1]).sum()) for are_in in flags]

    def event(group: int) -> str:
        return f"two cards of {labels[group]} touch"

    return both.finding(both.means(sums), rng, event, Unit.RATE, "the clumps")


def _are_hands(both: TwoSamples) -> bool:
    return not both.are_whole


@OF_ANY.test("cards", "cards", "how often each card is picked", applies=_are_hands)
def cards(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test how often each card is among those of a record."""
    means = both.means(lambda rows: np.bincount(rows.ravel(), minlength=len(both.names)))
    unit = Unit.SHARE if both.are_distinct else Unit.RATE

    def event(kind: int) -> str:
        return f"{card_words(both.names[kind])} is picked"

    return both.finding(means, rng, event, unit, "the cards' chances")


@OF_ANY.test(
    "pairs_picked",
    "pairs picked",
    "how often each two cards are picked together",
    applies=lambda both: _are_hands(both) and both.size > 1,
)
def pairs_picked(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test how often each two cards are in one record."""
    row_of, cards = both.pooled_names
    firsts, seconds = np.triu_indices(len(cards))

    def sums(rows: Ints) -> Floats:
        held = np.zeros((len(rows), len(cards)))
        np.add.at(held, (np.arange(len(rows))[:, None], row_of[rows]), 1)
        pairs = held.T @ held
        np.fill_diagonal(pairs, (held * (held - 1) / 2).sum(axis=0))
        return np.asarray(pairs[firsts, seconds])

    def event(pair: int) -> str:
        return f"{cards[firsts[pair]]} is picked with {cards[seconds[pair]]}"

    return both.finding(both.means(sums), rng, event, both.unit_of_pairs, "the pairs")


def _sorts_of_card(both: TwoSamples) -> dict[str, Flags]:
    """Return the user's groups, and the commonest kinds that have several copies."""
    commonest = np.argsort(-both.copies, kind="stable")[:_COMMONEST_KINDS]
    kinds = np.arange(len(both.names))
    of_kinds = {both.names[kind]: kinds == kind for kind in commonest if both.copies[kind] > 1}
    return distinct_classes({**both.groups, **of_kinds})


@OF_ANY.test(
    "opening_hands",
    "opening hands",
    f"how many of each sort of card a hand, or a deck's top {_OPENING_HAND}, holds",
    applies=lambda both: bool(_sorts_of_card(both)),
)
def opening_hands(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test the histogram of each sort of card in an opening hand, which hand smoothing changes."""
    labels, members = zip(*_sorts_of_card(both).items(), strict=True)
    size = min(_OPENING_HAND, both.size // 2) if both.are_whole else both.size

    def held(sort: int, rows: Ints) -> Ints:
        return np.asarray(members[sort][rows[:, :size]].sum(axis=1))

    def sums(rows: Ints) -> list[Ints]:
        return [np.bincount(held(sort, rows), minlength=size + 1) for sort in range(len(labels))]

    def event(cell: int) -> str:
        sort, count = divmod(cell, size + 1)
        return f"a hand of {size} holds exactly {count} {labels[sort]}"

    def values(cell: int) -> Values:
        sort = cell // (size + 1)
        return f"{labels[sort]} in a hand of {size}", lambda rows: held(sort, rows)

    return both.finding(both.means(sums), rng, event, Unit.SHARE, "the opening hands", values)


def _has_few_outcomes(both: TwoSamples) -> bool:
    kinds = len(both.names)
    outcomes = math.perm(kinds, both.size) if both.are_distinct else kinds**both.size
    return both.size > 1 and outcomes <= _MOST_OUTCOMES


def _first_copies(both: TwoSamples) -> tuple[Ints, Ints]:
    """Return both samples as one, and for each of its rows the first one that is equal to it."""
    pooled = np.ascontiguousarray(np.vstack([both.records, both.reference]))
    as_bytes = pooled.view(f"V{pooled[0].nbytes}").ravel()
    _, firsts, numbers = np.unique(as_bytes, return_index=True, return_inverse=True)
    return pooled, firsts[numbers]


@OF_ANY.test(
    "all_outcomes",
    "all outcomes",
    "how often each possible record comes",
    applies=_has_few_outcomes,
)
def all_outcomes(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test how often each whole record comes, where there are few of them."""
    pooled, first_copies = _first_copies(both)
    firsts, numbers = np.unique(first_copies, return_inverse=True)
    means = BlockMeans.of(
        numbers[: len(both.records)],
        numbers[len(both.records) :],
        lambda block: np.bincount(block, minlength=len(firsts)),
    )

    def event(number: int) -> str:
        return f"{' '.join(both.names[kind] for kind in pooled[firsts[number]])} comes"

    return both.finding(means, rng, event, Unit.SHARE, "the outcomes")


def _has_several(both: TwoSamples) -> bool:
    return min(len(both.records), len(both.reference)) > 3


@OF_ANY.test("repeats", "repeated records", "records that come again", applies=_has_several)
def repeats(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test whether the later records repeat the first half more often than the reference does."""
    half = len(both.records) // 2
    are_known = _first_copies(both)[1] < half
    later, reference = are_known[half : len(both.records)], are_known[len(both.records) :]
    means = BlockMeans.of(later, reference, np.count_nonzero)
    event = "one of the first half comes again later"
    return _if_too_high(means, both.finding(means, rng, lambda _: event, Unit.SHARE, "the repeats"))


@OF_ANY.test(
    "likeness",
    "likeness to the last",
    "whether each record resembles the one before as much as it should",
    applies=_has_several,
)
def likeness(both: TwoSamples, rng: np.random.Generator) -> Finding:
    """Test every second record beside the one before. Renaming the cards changes nothing here."""
    are_decks = both.are_whole and both.are_distinct
    labels = ["cards that lie where they did in", "first cards that were at an end of"]
    if are_decks:
        labels += ["pairs that also touched in", "rising sequences from"]
    else:
        labels += ["different cards that were also in"]

    def read(rows: Ints) -> Ints:
        earlier, later = rows[: len(rows) - 1 : 2], rows[1::2]
        counts = [(earlier == later).sum(axis=1), (earlier[:, [0, -1]] == later[:, :1]).any(axis=1)]
        if not are_decks:
            return np.column_stack([*counts, _shared_cards(earlier, later)])
        steps = np.ascontiguousarray(steps_between(rows)[0::2])
        features = (order.NEIGHBOURS_KEPT, order.RISING_SEQUENCES)
        return np.column_stack([*counts, *(feature.measure(steps) for feature in features)])

    def event(column: int) -> str:
        return f"{labels[column]} the record before"

    return both.finding(both.means(_column_sums, read), rng, event, Unit.MEAN, "the likenesses")


def _shared_cards(earlier: Ints, later: Ints) -> Ints:
    """Count in each row the different cards that both hands hold."""

    def different(rows: Ints) -> Ints:
        return np.asarray(1 + np.count_nonzero(np.diff(np.sort(rows, axis=1), axis=1), axis=1))

    in_either = different(np.hstack([earlier, later]))
    return np.asarray(different(earlier) + different(later) - in_either)
