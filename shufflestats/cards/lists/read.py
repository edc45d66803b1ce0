"""From the file of a decklist to its main deck."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from shufflestats.cards.groups import Groups, folded, singular
from shufflestats.cards.lists.dek import is_dek, read_dek
from shufflestats.cards.lists.entries import MAIN, LineError, Listed, ListedCard, cards_in
from shufflestats.cards.lists.gaps import COMMANDER_DECK
from shufflestats.cards.lists.text import read_text
from shufflestats.cards.lists.unread import EXPORT, unread_format
from shufflestats.cards.lists.ydk import is_ydk, read_ydk
from shufflestats.core.decoding import decoded
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import counted, listing
from shufflestats.core.limits import MAX_CARDS, MAX_DECKLIST_BYTES

_DECK_AND_SIDEBOARD = 75


class Decklist(NamedTuple):
    """A main deck: the `names` of its cards in order, its `groups`, and `notes` for the user."""

    names: tuple[str, ...]
    groups: Groups
    notes: tuple[str, ...]


def read_decklist(path: Path) -> Decklist:
    """Return the main deck of a list, in whichever format its text is."""
    data = _bytes_of(path)
    _refuse_unread(data, path)
    other_encodings: list[str] = []
    text = "".join(decoded([data], str(path), notes=other_encodings))
    _refuse_unread(text, path)
    try:
        listed = _entries_of(text)
    except LineError as error:
        raise ShuffleStatsError(f"{path}, {error}") from None
    main = [entry for entry in listed.entries if entry.board == MAIN]
    left_out = _left_out(listed.entries)
    if not main:
        raise ShuffleStatsError(" ".join([f"{path} has no cards in its main deck.", *left_out]))
    if cards_in(main) > MAX_CARDS:
        raise ShuffleStatsError(
            f"{path} has {cards_in(main):,} cards, and a deck may have at most {MAX_CARDS:,}"
        )
    notes = [*left_out, *listed.notes, *_spell_alike(main)]
    if not left_out:
        notes += _unmarked_boards(main)
    if other_encodings and not text.isascii():
        notes.append("The decklist is not in UTF-8. If a name looks wrong, save it as that.")
    names = tuple(entry.name for entry in main for _ in range(entry.copies))
    return Decklist(names, _groups_of(main), tuple(notes))


def _bytes_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_DECKLIST_BYTES + 1)
    except FileNotFoundError:
        raise ShuffleStatsError(f"cannot read the decklist {path}: no such file") from None
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ShuffleStatsError(f"cannot read the decklist {path}: {cause}") from None
    if len(data) > MAX_DECKLIST_BYTES:
        raise ShuffleStatsError(
            f"{path} is too large for a decklist; the limit is {MAX_DECKLIST_BYTES:,} bytes"
        )
    return data


def _refuse_unread(contents: bytes | str, path: Path) -> None:
    if name := unread_format(contents):
        raise ShuffleStatsError(f"{path} is {name}. {EXPORT}")


def _entries_of(text: str) -> Listed:
    if is_dek(text):
        return read_dek(text)
    if is_ydk(text):
        return read_ydk(text)
    return read_text(text)


def _left_out(entries: list[ListedCard]) -> list[str]:
    """Return a sentence for each board but the main deck, which names its cards."""
    boards: dict[str, Counter[str]] = {}
    for entry in entries:
        if entry.board != MAIN:
            boards.setdefault(entry.board, Counter())[entry.name] += entry.copies
    return [
        f"Left out the decklist's {board}, {counted(copies.total(), 'card')}: "
        f"{listing([shown(name) for name in copies])}."
        for board, copies in boards.items()
    ]


def _unmarked_boards(main: list[ListedCard]) -> list[str]:
    """Return a note if the deck's size suggests that it holds cards which are never shuffled."""
    if cards_in(main) == COMMANDER_DECK and len(main) > COMMANDER_DECK // 2:
        return ["All 100 cards are shuffled. If one is a commander, write Commander above it."]
    if cards_in(main) == _DECK_AND_SIDEBOARD:
        return ["All 75 cards are shuffled. If some are a sideboard, write Sideboard above them."]
    return []


def _spell_alike(entries: list[ListedCard]) -> list[str]:
    """Give a card that is typed in two ways its first spelling, and return a note of each."""
    spellings: dict[str, str] = {}
    changed = {}
    for entry in entries:
        first = spellings.setdefault(folded(entry.name), entry.name)
        if first != entry.name:
            changed[entry.name] = first
            entry.name = first
    if not changed:
        return []
    pairs = [f"{shown(other)} as {shown(first)}" for other, first in changed.items()]
    return [f"Took {listing(pairs)}."]


def _groups_of(entries: list[ListedCard]) -> Groups:
    """Return the names in each group. "Land" and "Lands" are one, under its first spelling."""
    spellings: dict[str, str] = {}
    members: dict[str, list[str]] = {}
    for entry in entries:
        for group in entry.groups:
            members.setdefault(spellings.setdefault(singular(group), group), []).append(entry.name)
    return {group: tuple(dict.fromkeys(names)) for group, names in members.items()}
