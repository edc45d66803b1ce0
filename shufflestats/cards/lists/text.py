"""Decklists in text, from Arena, Magic Online, Moxfield, Archidekt and Pokémon TCG Live."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from shufflestats.cards.groups import singular
from shufflestats.cards.lists.entries import (
    COMMANDER,
    COMPANION,
    MAIN,
    SIDEBOARD,
    LineError,
    Listed,
    ListedCard,
    cards_in,
)
from shufflestats.cards.lists.gaps import settle_gaps
from shufflestats.cards.lists.lines import (
    POKEMON_PRINTING,
    ListHeading,
    could_be_heading,
    entry_in,
    heading_in,
    is_comment,
    total_in,
)
from shufflestats.core.errors import shown

_LONGEST_LINE = 1_000


class _Line(NamedTuple):
    number: int
    text: str
    follows_gap: bool


@dataclass
class _ListSection:
    """A heading or an empty line, and the cards from there to the next."""

    line: int
    heading: ListHeading | None = None
    entries: list[ListedCard] = field(default_factory=list)
    # A comment may be the heading of other cards, so it leaves the end of a group in doubt.
    has_comment: bool = False


def read_text(text: str) -> Listed:
    """Return the entries of a list, each on its board and in its groups."""
    lines = _without_about(_lines(text))
    sections = _sections(lines)
    entries = [entry for section in sections for entry in section.entries]
    _refuse_counted_headings(entries)
    headings = {singular(section.heading.word) for section in sections if section.heading}
    is_pokemon = bool(headings & {"pokemon", "trainer"}) or all(
        POKEMON_PRINTING.search(entry.name) for entry in entries
    )
    has_categories = all(entry.groups or entry.board != MAIN for entry in entries)
    notes = _assign_boards(sections)
    has_sideboard = any(entry.board == SIDEBOARD for entry in entries) or SIDEBOARD in headings
    parts = _parts_of_main_deck(sections)
    if len(parts) > 1 and not (is_pokemon or has_categories or has_sideboard):
        notes.append(settle_gaps(parts))
    notes += _assign_groups(sections)
    notes += _wrong_totals(lines, entries)
    if is_pokemon:
        for entry in entries:
            entry.name = POKEMON_PRINTING.sub("", entry.name)
    return Listed(entries, notes)


def _lines(text: str) -> list[_Line]:
    """Return the lines that are not empty, with single spaces and no empty cells at the end."""
    filled = {}
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > _LONGEST_LINE and not is_comment(line):
            raise LineError(number, f"{shown(line)} is too long for a line of a decklist")
        if words := " ".join(line.split()).rstrip(",; "):
            filled[number] = words
    steps = {second: second - first for first, second in pairwise(filled)}
    # In a list that is double-spaced throughout, only a wider gap counts.
    usual_step = min(steps.values()) if len(steps) > 2 else 1
    return [_Line(at, words, steps.get(at, 0) > usual_step) for at, words in filled.items()]


def _without_about(lines: list[_Line]) -> list[_Line]:
    """Leave out Arena's heading About, and the deck's name under it."""
    kept = []
    is_about = False
    for line in lines:
        words = line.text.lower().split()
        is_about = words == ["about"] or (is_about and words[0] == "name")
        if not is_about:
            kept.append(line)
    return kept


def _sections(lines: list[_Line]) -> list[_ListSection]:
    sections = [_ListSection(1)]
    entries = [entry_in(line.text, line.number) for line in lines]
    follows_comment = False
    for line, entry, following in zip(lines, entries, [*entries[1:], None], strict=False):
        if line.follows_gap and sections[-1].entries:
            sections.append(_ListSection(line.number))
        if total_in(line.text) is not None:
            continue
        if entry is not None:
            sections[-1].has_comment |= follows_comment and bool(sections[-1].entries)
            sections[-1].entries.append(entry)
        elif heading := _heading(line, following):
            sections.append(_ListSection(line.number, heading))
        elif not is_comment(line.text):
            raise LineError(
                line.number,
                f"{shown(line.text)} is not understood. A card needs a count before it, as in "
                "4 Lightning Bolt; a heading of your own ends in a colon; a comment begins with //",
            )
        follows_comment = is_comment(line.text)
    return sections


def _heading(line: _Line, following: ListedCard | None) -> ListHeading | None:
    """Return the heading that a line is. An unusual one needs cards under it to bear it out."""
    heading = heading_in(line.text)
    if following is None:
        return heading if heading and heading.is_known else None
    word = heading.word if heading else line.text
    if word in following.groups or following.board == f"category {shown(word)}":
        return ListHeading(word, None)
    return heading


def _refuse_counted_headings(entries: list[ListedCard]) -> None:
    """Refuse "24 Lands" among real names, where it would double the lands."""
    doubtful = [entry for entry in entries if could_be_heading(entry.name)]
    if 0 < len(doubtful) < len(entries):
        first = doubtful[0]
        raise LineError(
            first.line,
            f"{first.copies} {first.name} could be a heading or cards. Write {first.name}: for a "
            "heading, or give the cards a name in the singular",
        )


def _assign_boards(sections: list[_ListSection]) -> list[str]:
    """Put each card on the board that its heading names, and return notes on any doubt."""
    notes = []
    board = MAIN
    has_own_cards = False
    for section in sections:
        heading = section.heading
        if heading and heading.board:
            board = heading.board
            has_own_cards = bool(section.entries)
        elif board in (COMMANDER, COMPANION):
            board = MAIN
        elif heading and has_own_cards and board != MAIN:
            # Archidekt sorts its headings by name, so the main deck goes on after Maybeboard.
            notes.append(
                f"The main deck was taken to go on at line {section.line:,}, after the {board}."
            )
            board = MAIN
        for entry in section.entries:
            if entry.board == MAIN:
                entry.board = board
    return notes


def _parts_of_main_deck(sections: list[_ListSection]) -> list[list[ListedCard]]:
    """Return the main deck, parted at each empty line that no heading follows."""
    parts: list[list[ListedCard]] = [[]]
    for section in sections:
        if section.heading is None and section.entries:
            parts.append([])
        parts[-1] += [entry for entry in section.entries if entry.board == MAIN]
    return [part for part in parts if part]


def _wrong_totals(lines: list[_Line], entries: list[ListedCard]) -> list[str]:
    """Return a note for each stated total that is the size of neither the list nor a board."""
    boards = {entry.board for entry in entries}
    sizes = {cards_in([entry for entry in entries if entry.board == board]) for board in boards}
    return [
        f"Line {line.number:,} gives a total of {total:,}, but the list has {cards_in(entries):,}."
        for line in lines
        if (total := total_in(line.text)) and total not in {*sizes, cards_in(entries)}
    ]


def _assign_groups(sections: list[_ListSection]) -> list[str]:
    """Put each card in its heading's group, unless it is not clear where that group ends."""
    members: dict[str, list[ListedCard]] = {}
    unclear = set()
    group = None
    for section in sections:
        main = [entry for entry in section.entries if entry.board == MAIN]
        if section.heading is not None:
            group = None if section.heading.board else section.heading.word
        if group is not None and main:
            members.setdefault(group, []).extend(main)
            if section.heading is None or section.has_comment:
                unclear.add(group)
    for name in members:
        if name not in unclear:
            for entry in members[name]:
                entry.groups += (name,)
    return [
        f"The heading {shown(name)} makes no group, since an empty line or a comment leaves its "
        "end in doubt."
        for name in sorted(unclear)
    ]
