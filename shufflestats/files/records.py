"""`Records`, what was read from a source."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.arrays import Flags, Ints
from shufflestats.core.document import Remark
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import as_text, counted
from shufflestats.engine.batch import Decks, new_decks
from shufflestats.engine.packets import weave
from shufflestats.files.contents import Contents
from shufflestats.files.source import Rival
from shufflestats.files.tally import Tally

_KINDS = {"hands": "hands", "riffles": "riffles", "pbn": "deals", "counts": "counts"}
_MOST_SKIPPED_SHOWN = 5
_MOST_CARDS_SHOWN = 60
_MOST_CARDS_IN_BRIEF = 7


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    r"""Recorded decks, hands, riffles, bridge deals or counts. Make them with `read_decks`.

    Attributes
    ----------
    layout : {"rows", "columns", "blocks", "hands", "riffles", "pbn", "counts"}
        The first three hold whole decks. Counts hold no record, so their `cards` has no rows, and
        their length is the number of shuffles that were counted.
    names : ndarray of str
        Each different card, in the starting order: that of the `deck` that was given, or else
        playing cards as in a new deck, numbers upward and other names alphabetically. For
        riffles, the symbols of the top packet and of the bottom one.
    cards : ndarray of shape (records, cards)
        Indices into `names`, top first. A deal has North's cards, then East's, South's and West's.
        A hand shorter than the longest is filled out with ``len(names)``, which is no card.
    source : str
        Where they came from.
    notes : tuple of str
        What was assumed, passed over or counted once.
    left_out : int
        How many records were bad, empty or placeholders.
    problems : tuple of str
        Where each of those was and what was wrong with it, for the first thousand.

    Examples
    --------
    >>> import io
    >>> import shufflestats as ss
    >>> records = ss.read_decks(io.StringIO("trial;a;b;c\n1;2;3;1\n2;3.0;2;1\n"))
    >>> records.names.tolist(), records.decks.tolist()
    (['1', '2', '3'], [[1, 2, 0], [2, 1, 0]])
    """

    layout: str
    names: NDArray[np.str_]
    cards: Ints
    source: str
    notes: tuple[str, ...]
    left_out: int
    problems: tuple[str, ...]
    _contents: Contents

    @property
    def kind(self) -> str:
        """What the records are: "decks", "hands", "deals", "riffles" or "counts"."""
        return _KINDS.get(self.layout, "decks")

    @property
    def lengths(self) -> Ints:
        """How many cards each record has. Only hands can differ in this."""
        return np.asarray(np.count_nonzero(self.cards < len(self.names), axis=1))

    @property
    def decks(self) -> Decks:
        """The index arrays, as `simulate` gives them; for riffles, the decks that they leave.

        It raises `ShuffleStatsError` unless the decks are whole and their cards distinct.
        """
        if self.layout == "riffles":
            lower = np.ascontiguousarray(self.cards.T, dtype=np.bool_)
            return weave(new_decks(*self.cards.shape), (~lower).sum(axis=0), lower)
        if self.kind == "counts":
            raise ShuffleStatsError(f"{self.source}: counts hold no decks. `audit` tests them")
        if self.kind != "decks":
            problem = f"{self._noun}s do not give the order of a whole deck"
        elif len(self.names) < self.cards.shape[1]:
            problem = "some cards look alike, so there is no telling where each one started"
        else:
            return self.cards
        raise ShuffleStatsError(f"{self.source}: {problem}. Use .cards and .names")

    @property
    def _noun(self) -> str:
        return self._contents.weave if self.kind == "riffles" else self.kind.removesuffix("s")

    def __len__(self) -> int:
        return len(self.cards)

    def __repr__(self) -> str:
        opening = f"{self.source}: {summary_of(self)} (layout: {self.layout})."
        return as_text(["\n".join([opening, *remarks_on(self)])])


@dataclass(frozen=True, eq=False, repr=False)
class CardRecords(Records):
    """Decks, hands, riffles or deals, with where each stood and what else their source showed."""

    _unit: str
    _places: Ints
    # Whether a record was left out just before each one, which breaks a chain there.
    _after_gap: Flags
    # Where there are several files: the first record of each, and what its places are called.
    _files: tuple[tuple[int, str], ...] = ()
    _is_from_code: bool = False
    # What a user must know before any verdict, such as that a function returns positions.
    _alerts: tuple[str, ...] = ()
    _other_values: tuple[int, str] | None = None
    # How many of a program's first records were seen to come again when it was started anew.
    _same_at_restart: int = 0
    # The records of any further sizes of deck in the same source.
    _other_sizes: tuple["CardRecords", ...] = ()
    # The readings of a table that lost, and the user's deck, which applies to them too.
    _rivals: tuple[Rival, ...] = ()
    _deck: DeckSpec | None = None
    # The name that stands at each `place_of` a record, good or bad, if names were asked for.
    _people: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class CountRecords(Records):
    """Counts of how often each outcome came, which hold no single record."""

    _tally: Tally
    # Counts mean something else with another deck, so they are then read anew.
    _read_with_deck: Callable[[DeckSpec], Records]

    def __len__(self) -> int:
        return self._tally.trials


def as_cards(records: Records) -> CardRecords:
    """Return records that are known to be no counts, as what they are."""
    assert isinstance(records, CardRecords)
    return records


def each_size_of(records: Records) -> list[Records]:
    """Return the records of each size of deck, which are several only if that was asked for."""
    return [records, *(records._other_sizes if isinstance(records, CardRecords) else ())]


def reworded(records: Records, source: str, reword: Callable[[str], str]) -> Records:
    """Return records with another `source`, and with all text that may name a file reworded."""
    notes, problems = (tuple(map(reword, texts)) for texts in (records.notes, records.problems))
    records = replace(records, source=source, notes=notes, problems=problems)
    if not isinstance(records, CardRecords):
        return records
    files = tuple((first, reword(unit)) for first, unit in records._files)
    others = tuple(as_cards(reworded(other, source, reword)) for other in records._other_sizes)
    people = {reword(place): name for place, name in records._people.items()}
    return replace(records, _files=files, _other_sizes=others, _people=people)


def as_weaves(records: Records, weave: str) -> Records:
    """Return riffle strings that are counted as another `weave`, such as "mash"."""
    return replace(records, _contents=replace(records._contents, weave=weave))


def alerts_of(records: Records) -> tuple[str, ...]:
    """Return the sentences about the source that go above any verdict on it."""
    return records._alerts if isinstance(records, CardRecords) else ()


def same_at_restart(records: Records) -> int:
    """Return how many of a program's first records it printed again when it was started anew."""
    return records._same_at_restart if isinstance(records, CardRecords) else 0


def other_values_of(records: Records) -> tuple[int, str] | None:
    """Return after how many calls a function got other values than 0, 1, 2..., and which."""
    return as_cards(records)._other_values


def some_of(records: Records, part: slice | Ints) -> Records:
    """Return some of the records."""
    by_record = ("cards", "_places", "_after_gap")
    return replace(records, **{name: getattr(records, name)[part] for name in by_record})


def by_person(records: Records) -> dict[str, Records]:
    """Return each person's records, which may be none, without the notes on the whole source."""
    whole = replace(as_cards(records), notes=(), left_out=0, problems=(), _other_sizes=())
    names = np.array([whole._people.get(place_of(whole, at), "") for at in range(len(whole))])
    parts = {}
    for name in dict.fromkeys([*whole._people.values(), ""]):
        own = np.flatnonzero(names == name)
        files = tuple((int(own.searchsorted(first)), unit) for first, unit in whole._files)
        parts[name] = some_of(replace(whole, _files=files), own)
    return parts


def tally_of(records: Records) -> Tally:
    """Return the counts of records whose kind is "counts"."""
    assert isinstance(records, CountRecords)
    return records._tally


def counts_with_deck(records: Records, deck: DeckSpec) -> Records:
    """Return records whose kind is "counts" as if they had been read with this deck."""
    assert isinstance(records, CountRecords)
    return records._read_with_deck(deck)


def contents_of(records: Records) -> Contents:
    """Return the deck that records come from, and whether its starting order is known."""
    return records._contents


def groups_of(records: Records) -> dict[str, Ints]:
    """Return each named group of the deck's cards, as indices into ``names``."""
    index = {name: kind for kind, name in enumerate(records.names.tolist())}
    groups = records._contents.groups.items()
    return {group: np.array([index[name] for name in names]) for group, names in groups}


def is_from_code(records: Records) -> bool:
    """Tell whether a function or a program made the records, so that no hand shuffled them."""
    return isinstance(records, CardRecords) and records._is_from_code


def were_picked_with_replacement(records: Records) -> bool:
    """Tell whether some records hold a card more often than the deck does."""
    return records._contents.with_replacement


def starting_kinds(records: Records) -> Ints:
    """Return the index into ``names`` of each card of the deck, from the top."""
    index = {name: kind for kind, name in enumerate(records.names.tolist())}
    return np.array([index[name] for name in records._contents.deck], dtype=np.intp)


def names_in(records: Records, count: int) -> list[list[str]]:
    """Return the names of the cards in each of the first `count` records."""
    names = records.names.tolist()
    rows = records.cards[:count].tolist()
    return [[names[kind] for kind in row if kind < len(names)] for row in rows]


def unbroken_links(records: Records) -> Flags:
    """Tell for each record but the first whether none was left out just before it."""
    return ~as_cards(records)._after_gap[1:]


def place_of(records: Records, record: int) -> str:
    """Return where a record was in its source, such as "line 7"."""
    records = as_cards(records)
    units = [unit for first, unit in records._files if first <= record]
    return f"{units[-1] if units else records._unit} {records._places[record]}"


def summary_of(records: Records) -> str:
    """Return how many records there are and of what, such as "9 hands of 5 cards"."""
    if isinstance(records, CountRecords):
        return str(records._tally)
    longest = counted(records.cards.shape[1], "card")
    shortest = records.lengths.min() if records.kind == "hands" else records.cards.shape[1]
    cards = longest if shortest == records.cards.shape[1] else f"{shortest:,} to {longest}"
    return f"{counted(len(records), records._noun)} of {cards}"


def remarks_on(records: Records, is_one_of_several_sizes: bool = False) -> list[str]:
    """Return the first record as it was read, the notes, and a line on any that were left out."""
    remarks = list(records.notes)
    if records.left_out:
        reasons = list(records.problems[:_MOST_SKIPPED_SHOWN])
        if records.left_out > len(reasons):
            reasons.append(f"and {records.left_out - len(reasons):,} more")
        left_out = f"Left out {counted(records.left_out, records._noun)}"
        brief = f"{left_out}, such as {reasons[0]}."
        remark = f"{left_out}: {'; '.join(reasons)}."
        remarks.append(Remark(remark, brief) if len(reasons) > 1 else remark)
    if not len(records.cards):
        return remarks
    first = names_in(records, 1)[0]
    between = " " if re.fullmatch(r"[^\s,]*", "".join(first)) else "; "
    noun = records._noun
    if is_one_of_several_sizes:
        noun += f" of {records.cards.shape[1]:,} cards"
    brief = f"First {noun}: {between.join(first[:_MOST_CARDS_IN_BRIEF])}"
    brief += " ..." if len(first) > _MOST_CARDS_IN_BRIEF else "."
    if len(first) > _MOST_CARDS_SHOWN:
        first[_MOST_CARDS_SHOWN - 1 : -1] = ["..."]
    whole = f"First {noun} ({place_of(records, 0)}): {between.join(first)}"
    return [Remark(whole, brief), *remarks]
