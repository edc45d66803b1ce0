"""Recorded hands, shoes and deals; the classes of their cards; and signs that they were sorted."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from shufflestats.cards.names import CODES, RANK_CODES, RANK_WORDS, SUIT_NAMES
from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.exact.fair import same_hand_chance
from shufflestats.files.records import Records, groups_of, starting_kinds
from shufflestats.stats.binomial import log_choose
from shufflestats.studies.audit.findings import Finding
from shufflestats.studies.audit.samples.repeats import are_repeats

# The three values that a blackjack player counts by.
_VALUES = {
    "a card from 2 to 6": ("2", "3", "4", "5", "6"),
    "a card from 7 to 9": ("7", "8", "9"),
    "a card from 10 to ace": ("10", "J", "Q", "K", "A"),
}

SEATS = ("North", "East", "South", "West")
# Records this long are more than players hold and sort: three bridge hands are 39 cards.
_DEEP = 40

# Sorting into just two classes, of about equal size, explains 75% of the variance of the places.
_EXPLAINED_IN_A_ROW = 0.5
# Sorting hands of two cards explains a third, and sorting larger hands explains more.
_EXPLAINED_IN_A_HAND = 0.2
_HAND_SIZES = range(2, 27)
_CARDS_READ_FOR_HANDS = 20_000
# A sign counts if records in the order dealt would show it with at most about this chance.
_BY_CHANCE = 1e-4
# Ten different cards come in order by chance in fewer than one row in a million.
_DIFFERENT_CARDS_IN_ORDER = 10


class Trait(NamedTuple):
    """A way to divide cards into `classes`, such as by suit. Each class flags the names in it.

    No name is in two classes of one trait.
    """

    label: str
    classes: Mapping[str, Flags]


def trait_of_names(names: Sequence[str]) -> Trait:
    """Return the trait in which only cards that look alike go together."""
    return Trait("name", dict(zip(names, np.eye(len(names), dtype=np.bool_), strict=True)))


def trait_of_group(group: str, members: Flags) -> Trait:
    """Return the trait of being in a group or not."""
    return Trait(f"type ({group} or not)", {group: members, f"not {group}": ~members})


def playing_card_traits(names: Sequence[str]) -> list[Trait]:
    """Return rank, suit and value, if most `names` are of playing cards. Jokers are in no class."""
    if 2 * len(set(names) & set(CODES)) <= len(names):
        return []
    ranks = np.array([name[:-1] if name in CODES else "" for name in names])
    suits = np.array([name[-1] if name in CODES else "" for name in names])
    by_rank = {
        f"{'an' if word[0] in 'ae' else 'a'} {word}": ranks == code
        for word, code in zip(RANK_WORDS, RANK_CODES, strict=True)
    }
    by_suit = {f"a {suit.lower()}": suits == suit[0] for suit in SUIT_NAMES}
    by_value = {value: np.isin(ranks, codes) for value, codes in _VALUES.items()}
    return [
        Trait("rank", by_rank),
        Trait("suit", by_suit),
        Trait("value (2 to 6, 7 to 9, or 10 to ace)", by_value),
    ]


def distinct_classes(classes: Mapping[str, Flags]) -> dict[str, Flags]:
    """Drop classes that hold no name or all, and those that equal or complement an earlier one."""
    distinct = {}
    divisions = set()
    for label, members in classes.items():
        division = members ^ members[0]  # The same for a class and its complement.
        if division.any() and division.tobytes() not in divisions:
            divisions.add(division.tobytes())
            distinct[label] = members
    return distinct


@dataclass(frozen=True, eq=False)
class HandSample:
    """The first few cards of each deck, or a bridge deal's four hands one after another.

    Attributes
    ----------
    cards : ndarray of shape (trials, drawn)
        Indices into `names`. A row shorter than the longest is filled out with ``len(names)``.
    names, copies
        Each different card, and how many of it the deck has.
    are_deals : bool
        Whether each row is a whole bridge deal.
    groups : mapping from str to ndarray
        Which of the `names` are in each of the user's groups, less any redundant group.
    seat_findings : list of (Finding, Finding)
        The pattern and the points of each bridge hand, once either has been tested.
    """

    cards: Ints
    names: list[str]
    copies: Ints
    are_deals: bool
    groups: Mapping[str, Flags] = field(default_factory=dict)
    seat_findings: list[tuple[Finding, Finding]] = field(default_factory=list, init=False)

    @classmethod
    def of(cls, records: Records) -> HandSample:
        """Return the cards of some records, whose deck must be known."""
        copies = np.bincount(starting_kinds(records))
        kinds = np.arange(len(copies))
        groups = {group: np.isin(kinds, members) for group, members in groups_of(records).items()}
        cards = records.cards
        if records.kind == "hands":  # The longest may not be among those that are audited.
            cards = cards[:, : records.lengths.max()]
        are_deals = records.kind == "deals"
        return cls(cards, records.names.tolist(), copies, are_deals, distinct_classes(groups))

    def top(self, drawn: int) -> HandSample:
        """Return only the first `drawn` cards of each row."""
        return replace(self, cards=self.cards[:, :drawn])

    @property
    def trials(self) -> int:
        return len(self.cards)

    @property
    def drawn(self) -> int:
        """The number of cards in the longest row."""
        return int(self.cards.shape[1])

    @cached_property
    def lengths(self) -> Ints:
        """The number of cards in each row."""
        return np.asarray(np.count_nonzero(self.cards < len(self.names), axis=1))

    @property
    def are_unequal(self) -> bool:
        """Whether the rows differ in length."""
        return bool(self.lengths.min() < self.drawn)

    @property
    def is_deep(self) -> bool:
        """Whether most rows are too long to be one player's hand, as a shoe's are."""
        return bool(np.median(self.lengths) >= _DEEP)

    @cached_property
    def seem_sorted(self) -> bool:
        """Whether all the rows, some of them, or hands within them may have been sorted."""
        return _shows_sorting(self)

    @cached_property
    def traits(self) -> list[Trait]:
        """The ways in which two of the deck's cards can be alike."""
        traits = [trait_of_group(group, members) for group, members in self.groups.items()]
        if self.has_repeats:
            traits.append(trait_of_names(self.names))
        return traits + playing_card_traits(self.names)

    @cached_property
    def surplus(self) -> Ints:
        """How many cards of each row are beyond the deck's copies of them."""
        surplus = np.zeros(self.trials, dtype=np.int64)
        copies = np.append(self.copies, self.drawn)[self.sorted_cards]
        for count in np.unique(self.copies).tolist():
            # In a sorted row, a surplus card looks like the one `count` places before it.
            is_alike = self.sorted_cards[:, count:] == self.sorted_cards[:, :-count]
            surplus += (is_alike & (copies[:, count:] == count)).sum(axis=1)
        return surplus

    def are_among(self, members: Flags) -> Flags:
        """Tell for each card whether it is one of the `members`, which has a flag for each name."""
        return np.asarray(np.append(members, False)[self.cards])

    @cached_property
    def ranks_and_suits(self) -> dict[str, Flags]:
        """Which of the `names` have each rank, suit and value; empty unless of playing cards."""
        classes: dict[str, Flags] = {}
        for trait in playing_card_traits(self.names):
            classes |= trait.classes
        return distinct_classes(classes)

    @property
    def n(self) -> int:
        """The number of cards in the deck."""
        return int(self.copies.sum())

    @property
    def has_repeats(self) -> bool:
        """Whether some cards of the deck look alike."""
        return self.n > len(self.names)

    @property
    def are_playing_cards(self) -> bool:
        """Whether the deck is one pack of the usual 52."""
        return not self.has_repeats and sorted(self.names) == sorted(CODES)

    @cached_property
    def numbers(self) -> Ints:
        """Playing cards as numbers from 0 to 51, suit after suit."""
        number_of = np.array([CODES.index(name) for name in self.names], dtype=np.uint8)
        return np.asarray(number_of[self.cards])

    @cached_property
    def sorted_cards(self) -> Ints:
        """The `cards` with each row sorted, so that equal hands are equal rows."""
        return np.sort(self.cards, axis=1)

    @cached_property
    def repeats(self) -> Flags:
        """Whether each hand is the same as an earlier one."""
        return are_repeats(self.sorted_cards)

    @cached_property
    def match_chance(self) -> float:
        """The chance that two fair hands look the same."""
        return same_hand_chance(self.copies.tolist(), self.drawn)

    @property
    def bits(self) -> float:
        """The log2 of the number of hands; if cards look alike, of one over the `match_chance`."""
        if self.has_repeats:
            return -math.log2(max(self.match_chance, 1e-300))
        return math.log2(math.comb(self.n, self.drawn))


def _shows_sorting(rows: HandSample) -> bool:
    """Tell whether long records show any sign of having been sorted before they were written down.

    A test of their order would then convict a fair dealer. So a sign only ever takes tests away.
    """
    return (
        _are_sorted_alike(rows)
        or _some_are_in_order(rows)
        or any(_some_are_grouped(rows, trait) for trait in rows.traits)
        or any(_are_sorted_hands(rows, size) for size in _HAND_SIZES)
    )


def _are_sorted_alike(rows: HandSample) -> bool:
    """Tell whether the cards' names explain most of the variance of their places in the rows."""
    is_card = rows.cards < len(rows.names)
    places = (np.arange(rows.drawn) + 0.5) / rows.lengths[:, None]
    explained, _ = _analysis_of_variance(rows.cards[is_card], places[is_card])
    return explained > _EXPLAINED_IN_A_ROW


def _are_sorted_hands(rows: HandSample, size: int) -> bool:
    """Tell whether each row looks like several sorted hands of one `size`, end to end."""
    cards = rows.cards[: math.ceil(_CARDS_READ_FOR_HANDS / rows.drawn)]
    is_card = cards < len(rows.names)
    places = np.broadcast_to(np.arange(rows.drawn) % size / size, cards.shape)
    explained, pvalue = _analysis_of_variance(cards[is_card], places[is_card])
    return explained > _EXPLAINED_IN_A_HAND and pvalue < _BY_CHANCE


def _analysis_of_variance(kinds: Ints, places: Floats) -> tuple[float, float]:
    """Return the adjusted share of the `places`' variance that `kinds` explain, and its p-value."""
    times = np.bincount(kinds)
    between = np.count_nonzero(times) - 1
    within = len(kinds) - 1 - between
    if not within or not between:
        return 1.0, 1.0
    usual_places = np.bincount(kinds, places) / np.maximum(times, 1)
    unexplained = ((places - usual_places[kinds]) ** 2).mean() / places.var()
    pvalue = special.betainc(within / 2, between / 2, min(unexplained, 1))
    return float(1 - unexplained * (len(kinds) - 1) / within), float(pvalue)


def _some_are_in_order(rows: HandSample) -> bool:
    """Tell whether any row only rises, or only falls, in the starting order."""
    steps = np.diff(rows.cards.astype(np.int32), axis=1)
    steps[rows.cards[:, 1:] == len(rows.names)] = 0
    rises = np.count_nonzero(steps > 0, axis=1)
    falls = np.count_nonzero(steps < 0, axis=1)
    is_one_way = (rises == 0) | (falls == 0)
    return bool((is_one_way & (rises + falls + 1 >= _DIFFERENT_CARDS_IN_ORDER)).any())


def _some_are_grouped(rows: HandSample, trait: Trait) -> bool:
    """Tell whether more rows than chance allows have the cards of each class all together."""
    members = np.array(list(trait.classes.values()))
    classless = len(members)
    filler = classless + 1
    class_of = np.append(np.where(members.any(axis=0), members.argmax(axis=0), classless), filler)
    classes = class_of.astype(np.int16)[rows.cards]
    is_grouped = _runs(classes) == _runs(np.sort(classes, axis=1))

    # The chance that just these rows are grouped, times the ways to choose so many rows.
    grouped = int(is_grouped.sum())
    log_chance = float(log_choose(rows.trials, grouped))
    for row in classes[is_grouped]:
        _, sizes = np.unique(row[row != filler], return_counts=True)
        log_grouped_orders = math.lgamma(len(sizes) + 1) + special.gammaln(sizes + 1).sum()
        log_chance += log_grouped_orders - math.lgamma(sizes.sum() + 1)
    return bool(log_chance < math.log(_BY_CHANCE))


def _runs(classes: Ints) -> Ints:
    """Count the runs of equal entries in each row."""
    return np.asarray(1 + np.count_nonzero(np.diff(classes, axis=1), axis=1))
