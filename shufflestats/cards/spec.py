"""Deck specs: which cards a deck holds, and the order it starts in."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import NDArray

from shufflestats.cards.card import Card, own_card
from shufflestats.cards.groups import Groups, GroupsLike, names_in, with_groups
from shufflestats.cards.items import SHOE, Item, as_spec, items_in, respelled, with_commas
from shufflestats.cards.lists.entries import Listed, ListedCard
from shufflestats.cards.lists.extras import NONE, leave_out
from shufflestats.cards.lists.read import Decklist, main_deck, read_decklist
from shufflestats.cards.lists.unread import EXPORT, LINK
from shufflestats.cards.names import (
    CODES,
    RANK_CODES,
    card_code,
    card_number,
    deck_numbers,
    is_joker,
)
from shufflestats.cards.orders import ALIASES, ORDERS, order_named
from shufflestats.core.errors import (
    InvalidCardError,
    ShuffleStatsError,
    shown,
    suggestion,
    warn_caller,
)
from shufflestats.core.layout import counted
from shufflestats.core.limits import MAX_CARDS
from shufflestats.core.values import canonical_name, is_whole, whole_number

_FORMS = (
    f"Write {', '.join(ORDERS)}, a number of cards, a shoe such as 6x52, kinds such as "
    "land:24,spell:36, or names separated by commas (for one name, as in Blank:1)."
)
_LONGEST_LABEL = 40
_DIGITS_OF_A_DIGEST = 6
# An ending such as .txt, a drive, or a folder in text that has no counts.
_PATH = re.compile(r"\.[a-z]{2,6}$|^[a-z]:[\\/]|^[^,:]*[\\/][^,:]*$", re.IGNORECASE)
_SURE_PATH = re.compile(
    r"\.(?:txt|de[ck]|dck|ydk|csv)$|^(?:\.{1,2}|~|[a-z]:)?[\\/][\w.]", re.IGNORECASE
)


@dataclass(frozen=True)
class DeckSpec:
    """The cards of a deck, in their starting order. Make one with `parse`.

    A simulated batch holds starting positions, so the cards it stands for are
    ``spec.names[decks]`` or ``spec.numbers[decks]``.

    Attributes
    ----------
    names : ndarray of str
        Each card's name, top first.
    kinds : ndarray of int
        Cards that look alike share a kind. Kinds count from 0, in order of first appearance.
    numbers : ndarray of int
        For a playing card, its place (0 to 51) in the "sorted" order, as `poker_category` takes
        it. Each other kind has a number from 52 up, so that it cannot pass for a playing card.
    groups : mapping of str to tuple of str
        The different names in each group of cards, such as the lands. It is read-only.
    notes : tuple of str
        One sentence on what a decklist leaves out, such as its sideboard, then what was inferred.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.DeckSpec.parse("new").names[:3].tolist()
    ['AH', '2H', '3H']
    >>> ss.DeckSpec.parse("land:2,spell:3").kinds.tolist()
    [0, 0, 1, 1, 1]
    """

    _names: tuple[str, ...]
    _label: str = field(compare=False)
    # The spec as it was typed; for a decklist, text that stands for the same cards.
    _text: str = field(default="", compare=False)
    _is_decklist: bool = False
    _groups: tuple[tuple[str, tuple[str, ...]], ...] = ()
    notes: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def parse(
        cls,
        spec: DeckLike,
        groups: GroupsLike | None = None,
        without: str | Iterable[str] | None = None,
    ) -> DeckSpec:
        """Read a deck spec.

        Parameters
        ----------
        spec : int, str, path, sequence of str, or DeckSpec
            ``"new"`` (also 52), ``"sorted"`` or ``"fournier"``; a magician's stack,
            ``"si_stebbins"``, ``"eight_kings"``, ``"mnemonica"`` or ``"aronson"``; any other number
            of numbered cards; a shoe such as ``"6x52"``; kinds in blocks such as
            ``"land:24,spell:36"``; or names, top first, as a list, a `Deck`, or separated by
            commas. Text can join these, as in ``"new,Joker:2"``, and anything in double quotes is
            a name. A `Path`, or text that is none of these, is the file of a
            decklist.
        groups : dict, optional
            Names for several cards each, such as ``{"land": ["Island", "Steam Vents"]}``. A
            group works wherever a kind does.
        without : str or sequence of str, optional
            What is not shuffled: cards, counts of cards such as ``"2 Negate"``, or headings of a
            decklist. Text has ``;`` between them. A list that may hold such cards unmarked is
            refused until they are named, or ``"none"`` says that it has none.

        Returns
        -------
        DeckSpec

        Warns
        -----
        ShuffleStatsWarning
            If cards of a decklist are left out, other than by `without`.

        Examples
        --------
        >>> import shufflestats as ss
        >>> len(ss.DeckSpec.parse("6x52"))
        312
        >>> deck = ss.DeckSpec.parse('"Jace, Adept":4,Bog:9,Fen:9', groups={"land": ["Bog", "Fen"]})
        >>> len(deck), deck.groups["land"]
        (22, ('Bog', 'Fen'))
        >>> len(ss.DeckSpec.parse("new,Joker:2", without="AS;1 Joker"))
        52
        """
        deck = deck_from(spec, Path(), without)
        if groups is None:
            return deck
        all_groups = with_groups(groups, cards_of(deck), deck.groups)
        return replace(deck, _groups=tuple(all_groups.items()))

    @cached_property
    def names(self) -> NDArray[np.str_]:
        return _read_only(self._names)

    @cached_property
    def numbers(self) -> NDArray[np.int64]:
        numbers = {code: number for number, code in enumerate(CODES)}
        return _read_only(numbers.setdefault(card.code, len(numbers)) for card in cards_of(self))

    @cached_property
    def kinds(self) -> NDArray[np.int64]:
        seen: dict[int, int] = {}
        return _read_only(seen.setdefault(number, len(seen)) for number in self.numbers.tolist())

    @property
    def groups(self) -> Groups:
        return MappingProxyType(dict(self._groups))

    def __len__(self) -> int:
        return len(self._names)

    def __str__(self) -> str:
        return self._label

    def __repr__(self) -> str:
        return f"<DeckSpec {self._label!r} of {len(self)}>"


DeckLike: TypeAlias = int | str | os.PathLike[str] | Iterable[object] | DeckSpec


def deck_from(spec: object, folder: Path, without: object = None) -> DeckSpec:
    """Return the deck that a spec stands for. The path of a decklist is relative to `folder`."""
    left_out = [] if without is None else names_in("without", without)
    if isinstance(spec, os.PathLike):
        spec = folder / os.fsdecode(spec)
    elif isinstance(spec, str):
        spec = _typed_or_path(spec, folder)
    if isinstance(spec, Path):
        decklist = read_decklist(spec, left_out)
        if decklist.notes:
            warn_caller(f"{spec}: {' '.join(decklist.notes)}")
        return _deck_of(decklist)
    deck = spec if isinstance(spec, DeckSpec) else _deck_of_values(spec)
    return deck if {name.lower() for name in left_out} <= {NONE} else _less(deck, left_out)


def _deck_of_values(spec: object) -> DeckSpec:
    if is_whole(spec):
        return _typed_deck(str(_deck_size(spec)))
    if not is_listing(spec):
        raise ShuffleStatsError(f"{shown(spec)} is not a deck. {_FORMS}")
    names = _listed_names(spec)
    is_lines = all(re.search(r"^[0-9]{1,2}x? |[:=] ?[0-9]+$", name) for name in names)
    if is_lines and isinstance(spec, list | tuple):
        _refuse_for(respelled([Item(name) for name in names]))
    return DeckSpec(names, _shortened(",".join(names)), as_spec(names))


def _typed_or_path(text: str, folder: Path) -> DeckSpec | Path:
    """Read text as a spec if it is one, so that no file can change its meaning, else as a path."""
    words = text.strip()
    if re.match(LINK, words):
        raise ShuffleStatsError(f"{shown(text)} is a link, and nothing is downloaded. {EXPORT}")
    path = folder / os.path.expanduser(words)  # noqa: PTH111 - Path's own can raise.
    is_file = os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112 - So can these.
    has_counts = re.search(r':\s*[0-9]+$|"$', words)
    if not has_counts and (_SURE_PATH.search(words) or (is_file and re.search(r"[./\\]", words))):
        return path
    if is_file and "," in words and not has_counts:
        raise ShuffleStatsError(
            f"{shown(text)} is both a file and a list of names. Write ./{words} for the file, or "
            "put each name in double quotes"
        )
    try:
        deck = _typed_deck(text)
    except ShuffleStatsError:
        if is_file or _PATH.search(words):
            return path
        parted = with_commas(words)
        meant = respelled(items_in(parted)) or parted
        _refuse_for(meant if meant != words and not words.isalnum() and _is_spec(meant) else None)
        raise
    _refuse_for(respelled(items_in(words)))
    return deck


def _is_spec(text: str) -> bool:
    try:
        return bool(_typed_deck(text))
    except ShuffleStatsError:
        return False


def _refuse_for(meant: str | None) -> None:
    if meant:
        raise ShuffleStatsError(
            "in a deck, a count follows a colon, and a name with a comma goes in double quotes. "
            f"Did you mean this?\n  {meant}\nIf the names are right as they were, write them as "
            "one text, with each in double quotes"
        ) from None


def _less(deck: DeckSpec, without: Sequence[str]) -> DeckSpec:
    """Return a deck that has been read already, without some of its cards or groups."""
    listed = Listed()
    for name in deck._names:
        groups = tuple(group for group, members in deck._groups if name in members)
        listed.entries.append(ListedCard(0, 1, name, groups=groups))
    leave_out(listed, without)
    less = _deck_of(main_deck(listed, deck.notes))
    label = _shortened(f"{deck} without {';'.join(without)}")
    return less if deck._is_decklist else replace(less, _label=label, _is_decklist=False)


def _typed_deck(text: str) -> DeckSpec:
    label = " ".join(text.split())
    label = ALIASES.get(canonical_name(label), label)
    return DeckSpec(_names_in(text.strip()), _shortened(label), text)


def _deck_of(decklist: Decklist) -> DeckSpec:
    deck = listed_deck(decklist.names)
    return replace(deck, _groups=tuple(decklist.groups.items()), notes=decklist.notes)


def listed_deck(names: Sequence[str]) -> DeckSpec:
    """Return a decklist's main deck. Its label tells of the cards, since a file may change."""
    text = as_spec(names)
    digest = hashlib.sha256(text.encode()).hexdigest()[:_DIGITS_OF_A_DIGEST]
    label = _shortened(text, f"... #{digest}")
    return DeckSpec(_listed_names(names), label, text, _is_decklist=True)


def _shortened(label: str, ending: str = "...") -> str:
    if len(label) <= _LONGEST_LABEL:
        return label
    return label[: _LONGEST_LABEL - len(ending)] + ending


@lru_cache(maxsize=16)
def cards_of(spec: DeckSpec) -> tuple[Card, ...]:
    """Return the cards of a spec, top first. They are shared, so copy any that may change."""
    return listed_cards(spec._names)


def has_repeats(spec: DeckSpec) -> bool:
    """Tell whether some cards of the deck look alike."""
    return int(spec.kinds.max()) + 1 < len(spec)


def require_standard(game: str, spec: DeckSpec) -> None:
    """Refuse any deck but the 52 playing cards, once each."""
    if sorted(spec.numbers.tolist()) != list(range(len(CODES))):
        cards = "52 other cards" if len(spec) == len(CODES) else counted(len(spec), "card")
        raise ShuffleStatsError(
            f"{game} needs the 52 playing cards, once each, and this deck is {cards}"
        )


def is_listing(spec: object) -> TypeGuard[Iterable[Any]]:
    """Tell whether a spec lists its cards one by one, in an order."""
    return isinstance(spec, Iterable) and not isinstance(spec, str | bytes | Mapping | Set)


def listed_cards(items: Iterable[Any]) -> tuple[Card, ...]:
    """Return new cards for some names or cards, of which there may be none."""
    cards = []
    by_name = []
    for place, item in enumerate(items, 1):
        if place > MAX_CARDS:
            raise ShuffleStatsError(f"a deck may have at most {MAX_CARDS:,} cards")
        try:
            cards.append(own_card(item))
        except InvalidCardError as error:
            raise InvalidCardError(f"card {place} of the deck: {error}") from None
        by_name.append(not isinstance(item, Card))
    # Only the whole deck can tell whether a name such as "0S" or "c1" is a playing card.
    numbers = deck_numbers([card._spelling for card in cards])
    for card, number, is_name in zip(cards, numbers, by_name, strict=True):
        if is_name:
            card._fill(number, card._spelling, None)
    return tuple(cards)


def _read_only(values: Iterable[object]) -> NDArray[Any]:
    array = np.array(list(values))
    array.flags.writeable = False
    return array


def _deck_size(size: object) -> int:
    return whole_number("the number of cards in a deck", size, 1, MAX_CARDS)


def _number_in(text: str) -> int | str:
    """Return `text` as an int if it is a sensible one, so that errors can quote it either way."""
    return int(text) if re.fullmatch(r"\s*[-+]?[0-9]{1,30}\s*", text) else text.strip()


def _names_in(text: str) -> tuple[str, ...]:
    if order := order_named(text):
        return order
    if isinstance(size := _number_in(text), int):
        if size == len(CODES):
            return ORDERS["new"]
        return tuple(str(card) for card in range(1, _deck_size(size) + 1))
    if shoe := SHOE.fullmatch(text):
        copies = whole_number("the number of decks in a shoe", _number_in(shoe[1]), 1, MAX_CARDS)
        one_deck = _names_in(shoe[2])
        _deck_size(copies * len(one_deck))
        return one_deck * copies
    items = items_in(text)
    if "," in text or ":" in text or items[0].is_quoted:
        return _listed_names(_expanded(items))
    if card_number(text) is not None or is_joker(text):
        return _listed_names([text])
    if code := card_code(text):
        return (code,)
    offer = suggestion(text.lower(), ORDERS, f"There is no such file of a decklist. {_FORMS}")
    raise ShuffleStatsError(f"unknown deck {shown(text)}.{offer}")


def _expanded(items: list[Item]) -> Iterator[str]:
    """Yield the names that each item stands for: a card, a block of one kind, or a whole deck."""
    bare = [item.name for item in items if item.copies is None and not item.is_quoted]
    numbers = [name for name in bare if isinstance(_number_in(name), int)]
    if len(items) == 2 and re.fullmatch(r"[0-9]{1,2},[0-9]{3}", ",".join(bare)):
        raise ShuffleStatsError(f"write a number of cards without its comma: {''.join(bare)}")
    for item, copies, is_quoted, _ in items:
        lone_number = int(item) if numbers == [item] else 0
        if copies is not None:
            yield from [item] * _copies_of(item, copies)
        elif is_quoted:
            yield item
        elif lone_number == len(CODES):
            yield from _names_in(item)
        elif lone_number > len(RANK_CODES):
            raise ShuffleStatsError(
                f"{item} is ambiguous in a list: write 1x{item} for that many numbered cards, "
                f"or {item}:1 for one card of that name"
            )
        elif SHOE.fullmatch(item) or (order_named(item) and item not in numbers):
            yield from _names_in(item)
        else:
            yield item


def _copies_of(name: str, text: str) -> int:
    try:
        return whole_number(f"the count of {shown(name)}", _number_in(text), 1, MAX_CARDS)
    except ShuffleStatsError as error:
        if text.strip()[:1].isalpha():
            raise ShuffleStatsError(f"{error}. Put a name with a colon in double quotes") from None
        raise


def _listed_names(items: Iterable[object]) -> tuple[str, ...]:
    names = tuple(card._spelling for card in listed_cards(items))
    _deck_size(len(names))
    return names
