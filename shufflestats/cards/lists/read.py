"""From the file of a decklist to its main deck."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shufflestats.cards.groups import Groups, folded, singular
from shufflestats.cards.lists.dek import is_dek, read_dek
from shufflestats.cards.lists.entries import MAIN, LineError, Listed, ListedCard, cards_in
from shufflestats.cards.lists.extras import leave_out, refuse_unmarked
from shufflestats.cards.lists.text import read_text
from shufflestats.cards.lists.unread import EXPORT, unread_format
from shufflestats.cards.lists.ydk import is_ydk, read_ydk
from shufflestats.core.decoding import decoded
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import counted, listing
from shufflestats.core.limits import MAX_CARDS, MAX_DECKLIST_BYTES


class Decklist(NamedTuple):
    """A main deck: the `names` of its cards in order, its `groups`, and `notes` for the user."""

    names: tuple[str, ...]
    groups: Groups
    notes: tuple[str, ...]


def read_decklist(path: Path, without: Sequence[str]) -> Decklist:
    """Return the main deck of a list in any format, `without` some cards and headings."""
    data = _bytes_of(path)
    _refuse_unread(data, path)
    other_encodings: list[str] = []
    text = "".join(decoded([data], str(path), notes=other_encodings))
    _refuse_unread(text, path)
    try:
        listed = (read_dek if is_dek(text) else read_ydk if is_ydk(text) else read_text)(text)
        _spell_alike([*listed.on(MAIN), *listed.entries])
        notes = [*_left_out(listed.entries), *listed.notes]
        size = cards_in(listed.on(MAIN))
        if not listed.entries:
            raise ShuffleStatsError("it has no cards, which are lines such as 4 Lightning Bolt")
        if size == 0:
            advice = "Write Deck above those that are shuffled."
            raise ShuffleStatsError(" ".join(["no cards are in its main deck.", advice, *notes]))
        if size > MAX_CARDS:
            raise ShuffleStatsError(f"it has {size:,} cards; a deck may have at most {MAX_CARDS:,}")
        leave_out(listed, without)
        refuse_unmarked(listed, without)
    except ShuffleStatsError as error:
        comma = "," if isinstance(error, LineError) else ":"
        raise ShuffleStatsError(f"{path}{comma} {error}") from None
    if other_encodings and not text.isascii():
        notes.append("The decklist is not in UTF-8. If a name looks wrong, save it as that.")
    return main_deck(listed, notes)


def main_deck(listed: Listed, notes: Sequence[str]) -> Decklist:
    """Return the cards of a list that are shuffled."""
    main = listed.on(MAIN)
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


def _left_out(entries: list[ListedCard]) -> list[str]:
    """Return one sentence on the boards other than the main deck, if there are any."""
    boards: dict[str, list[ListedCard]] = {}
    for entry in entries:
        if entry.board != MAIN:
            boards.setdefault(shown(entry.board)[1:-1], []).append(entry)
    told = [
        f"{board} ({shown(on[0].name) if cards_in(on) == 1 else counted(cards_in(on), 'card')})"
        for board, on in boards.items()
    ]
    return [f"Left out: {listing(told)}."] if told else []


def _spell_alike(entries: list[ListedCard]) -> None:
    """Give a card that is typed in two ways its first spelling."""
    spellings: dict[str, str] = {}
    for entry in entries:
        entry.name = spellings.setdefault(folded(entry.name), entry.name)


def _groups_of(entries: list[ListedCard]) -> Groups:
    """Return the names in each group. "Land" and "Lands" are one, under its first spelling."""
    spellings: dict[str, str] = {}
    members: dict[str, list[str]] = {}
    for entry in entries:
        for group in entry.groups:
            members.setdefault(spellings.setdefault(singular(group), group), []).append(entry.name)
    return {group: tuple(dict.fromkeys(names)) for group, names in members.items()}
