"""Decklists in text: their parts, and which of those are shuffled."""

import re
from dataclasses import dataclass, field
from itertools import pairwise, product

from shufflestats.cards.groups import CARD_TYPES, singular
from shufflestats.cards.lists.entries import (
    COMMANDER,
    LARGEST_SIDEBOARD,
    MAIN,
    SIDEBOARD,
    LineError,
    Listed,
    ListedCard,
    cards_in,
)
from shufflestats.cards.lists.lines import POKEMON_PRINTING, ListHeading, entry_in, heading_in
from shufflestats.core.errors import shown
from shufflestats.core.layout import listing

_LONGEST_LINE = 1_000
_LIMITED_DECK = 40
_TYPES = CARD_TYPES | {"unit", "event", "upgrade", "character", "action", "item", "location"}
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]|\x00")
_ABOUT = re.compile(r"^about *$(\s*)(?:name .*)?", re.IGNORECASE | re.MULTILINE)
_TOTAL = re.compile(r"(?i)(?:cart\w+ )?total\w*\D{0,16}([0-9]{1,5})|([0-9]{1,5}) cards?(?: total)?")
_SECOND_COUNT = re.compile(r"[,;] ?[0-9]{1,2}[xX]? \D")


@dataclass
class _Part:
    """A heading or an empty line, and the cards from there to the next."""

    line: int = 1
    text: str = ""
    heading: ListHeading = field(default_factory=ListHeading)
    follows_card: bool = False
    entries: list[ListedCard] = field(default_factory=list)

    @property
    def main(self) -> list[ListedCard]:
        return [entry for entry in self.entries if entry.board == MAIN]

    @property
    def is_category(self) -> bool:
        """Whether the heading only repeats a category that the line under it carries."""
        return any(self.heading.word in (*one.groups, one.board) for one in self.entries[:1])

    @property
    def is_known(self) -> bool:
        """Whether the heading is a board, or names cards of the deck, as "Other spells" does."""
        has_type = any(singular(word) in _TYPES for word in self.heading.word.split())
        return bool(self.heading.board) or self.is_category or has_type


def read_text(text: str) -> Listed:
    """Return the entries of a list, each on its board and in its groups."""
    parts, totals = _parts(text)
    listed = Listed([entry for part in parts for entry in part.entries])
    _check_headings(parts, listed)
    _check_names(listed)
    is_pokemon = any(singular(part.heading.word) in ("pokemon", "trainer") for part in parts)
    if is_pokemon := is_pokemon or all(POKEMON_PRINTING.search(one.name) for one in listed.entries):
        for entry in listed.entries:
            entry.name = POKEMON_PRINTING.sub("", entry.name)
    has_categories = all(entry.groups or entry.board != MAIN for entry in listed.entries)
    _assign_boards(parts, listed)
    _read_above_main(parts, listed)
    has_sideboard = listed.on(SIDEBOARD) or any(part.heading.board == SIDEBOARD for part in parts)
    if not (is_pokemon or has_categories or has_sideboard):
        _read_empty_lines(parts, listed)
    listed.extras = _unexplained([part for part in parts if part.main], listed) or listed.extras
    _assign_groups(parts, listed)
    size = cards_in(listed.entries)
    sizes = {size, *(cards_in(listed.on(board)) for board in (MAIN, SIDEBOARD))}
    for total in totals - sizes:
        listed.notes.append(f"The list gives a total of {total:,}, but has {size:,}.")
    return listed


def _parts(text: str) -> tuple[list[_Part], set[int]]:
    """Return the parts of a list, and the totals that it states."""
    lines = {}
    for number, line in enumerate(_ABOUT.sub(r"\1", _COLOUR_CODE.sub("", text)).split("\n"), 1):
        if len(line) > _LONGEST_LINE and not line.startswith(("#", "//")):
            raise LineError(number, f"{shown(line)} is too long for a line of a decklist")
        if re.search(r"[^\W_]", line):  # A ruled line is as good as an empty one.
            lines[number] = " ".join(line[:_LONGEST_LINE].split()).rstrip(",; ")
    steps = {second: second - first for first, second in pairwise(lines)}
    # In a list that is double-spaced throughout, only a wider gap counts.
    usual_step = min(steps.values()) if len(steps) > 2 else 1
    parts = [_Part()]
    totals = set()
    for number, line in lines.items():
        entry = entry_in(line, number)
        # "Sideboard: 2 Negate" may be meant to head the lines under it too.
        may_head = lines.get(number - 1, "").lower().startswith("sideboard: ")
        if (steps.get(number, 0) > usual_step or may_head) and parts[-1].entries:
            parts.append(_Part(number))
        last = parts[-1]
        if entry:
            entry.heading = last.heading.word
            last.entries.append(entry)
        elif total := _TOTAL.fullmatch(line):
            totals.add(int(total[1] or total[2]))
        else:
            part = _Part(number, line, heading_in(line), bool(last.entries))
            is_aside = part.heading.is_comment and not (part.is_known or part.heading.is_other_pile)
            if not (is_aside and last.is_known and not last.entries):
                parts.append(part)
    return [part for part in parts if part.text or part.entries], totals


def _check_headings(parts: list[_Part], listed: Listed) -> None:
    """Take the lines with no count as headings or remarks, unless they are likely to be cards."""
    listed.remarks = [part.text for part in parts]
    has_main = any(part.heading.board == MAIN for part in parts)
    unproved = []
    for part in parts:
        _, size, is_comment, is_marked = part.heading
        is_known = part.heading.board or part.heading.is_type or part.heading.is_other_pile
        is_sized = size in (len(part.entries), cards_in(part.entries)) or (
            size is not None and part.entries and (part.text[-1] == ")" or not part.follows_card)
        )
        if not part.text or is_comment or is_marked or is_known or is_sized or part.is_category:
            continue
        problem = (
            f"{shown(part.text)} has no count. Put one before a card, as in 4 Lightning Bolt, a "
            "colon after a heading, and // before anything else"
        )
        is_remark = re.search(r"^\w+(?:: |=)|://", part.text)
        if part.follows_card and "://" not in part.text:
            raise LineError(part.line, problem)
        if not is_remark and not (has_main and not part.entries):
            listed.doubts.append(LineError(part.line, problem))
        if part.line < (listed.entries[0].line if listed.entries else 0) or not part.entries:
            part.heading = part.heading._replace(is_comment=True)  # A title makes no group.
        unproved.append(shown(part.text))
    if unproved:
        listed.notes.append(f"Not read as cards: {listing(unproved)}.")


def _check_names(listed: Listed) -> None:
    """Refuse "24 Lands" among real names, where it would double the lands, and joined lines."""
    headings = [entry for entry in listed.entries if _could_be_heading(entry.name)]
    if 0 < len(headings) < len(listed.entries):
        first = headings[0]
        raise LineError(
            first.line,
            f"{first.copies} {first.name} could be a heading or cards. Write {first.name}: for a "
            "heading, or give the cards a name in the singular",
        )
    joined = [entry for entry in listed.entries if _SECOND_COUNT.search(entry.name)]
    for entry in joined:
        problem = f"{shown(entry.name)} seems to hold a second count. Give each card its own line"
        if 2 * len(joined) >= len(listed.entries):
            raise LineError(entry.line, problem)
        listed.doubts.append(LineError(entry.line, f"{problem}; if it has, give --without none"))


def _could_be_heading(name: str) -> bool:
    first, *others = name.lower().split()
    is_types = singular(first) in CARD_TYPES and first.endswith("s") and others[:1] in ([], ["and"])
    words = (SIDEBOARD, COMMANDER, MAIN, "companion", "maybeboard", "other spell")
    return is_types or singular(name.lower().removesuffix(" cards")) in words


def _assign_boards(parts: list[_Part], listed: Listed) -> None:
    """Take out of the main deck each part that is headed as another pile."""
    has_main_heading = any(part.heading.board == MAIN and part.entries for part in parts)
    likely: dict[ListedCard, str] = {}
    board, has_own_cards, has_main = MAIN, False, False
    for part in parts:
        heading = part.heading
        is_title = not heading.word or (heading.is_comment and not part.is_known)
        is_sure = True
        if heading.board and not (part.is_category and part.entries[0].groups):
            board, has_own_cards = heading.board, bool(part.entries)
        elif heading.is_other_pile and not part.is_category:
            is_deck = singular(heading.word).endswith("deck") and not heading.is_comment
            board, is_sure = heading.word, is_deck and (has_main or has_main_heading)
        elif board not in (SIDEBOARD, "maybeboard", "extra deck"):
            board = MAIN
        elif has_own_cards:
            # Some sites sort their headings by name, so the main deck goes on after Maybeboard.
            board, is_sure = board if is_title and has_main else MAIN, not part.text
        has_main |= board == MAIN and bool(part.main)
        for entry in part.main if board != MAIN else []:
            if is_sure:
                entry.board = board
            elif has_main or not singular(board).endswith("deck"):  # Else it is the list's title.
                likely[entry] = board
    size = cards_in(listed.on(MAIN))
    groups = {singular(group) for entry in listed.entries for group in entry.groups}
    if groups == {"token"} and not listed.is_usual(size):  # It is no category among others.
        likely |= {entry: "token" for entry in listed.on(MAIN) if entry.groups}
    if listed.is_usual(size - cards_in(likely)) or not listed.is_usual(size):
        for entry, board in likely.items():
            entry.board = board


def _read_above_main(parts: list[_Part], listed: Listed) -> None:
    """Tell by the sizes whether unknown headings above that of the main deck are other piles."""
    start = next((at for at, part in enumerate(parts) if part.heading.board == MAIN), 0)
    above = [one for part in parts[:start] if part.text and not part.is_known for one in part.main]
    size = cards_in(listed.on(MAIN))
    if 2 * cards_in(above) < size and listed.is_usual(size - cards_in(above)):
        for entry in above:
            entry.board = entry.heading
    elif not listed.is_usual(size):
        listed.extras = above


def _read_empty_lines(parts: list[_Part], listed: Listed) -> None:
    """Tell by the sizes whether empty lines set cards apart, as Magic Online's sideboard is."""
    blocks: list[list[ListedCard]] = [[]]
    for part in parts:
        if not part.text:
            blocks.append([])
        blocks[-1] += part.main
    blocks = [block for block in blocks if block]
    if len(blocks) < 2:
        return
    size, last, fewest = cards_in(listed.on(MAIN)), cards_in(blocks[-1]), min(blocks, key=cards_in)
    is_pair = len(blocks) == 2
    # In a draft or a sealed event, every card that is not played is in the sideboard.
    is_limited = size - last == _LIMITED_DECK
    is_short = is_pair and last <= min(size - last, LARGEST_SIDEBOARD)
    if is_pair and size == 100 and cards_in(fewest) <= 2:
        apart, board = fewest, COMMANDER
    elif (is_short and not listed.is_usual(size)) or (
        is_pair and is_limited and size not in (50, 60)
    ):
        apart, board = blocks[-1], SIDEBOARD
    else:
        is_apart = is_short or is_limited or (is_pair and listed.is_usual(size - last))
        if is_apart or not listed.is_usual(size):
            listed.extras = blocks[-1]
        return
    for entry in apart:
        entry.board = board
    listed.notes.append(f"The {board} is what an empty line sets apart, from line {apart[0].line}.")


def _unexplained(parts: list[_Part], listed: Listed) -> list[ListedCard]:
    """Return the short parts at the ends of the main deck without which it has a usual size."""
    size = cards_in(listed.on(MAIN))
    unknown = [part for part in parts if part.text and not part.is_known]
    is_usual = listed.is_usual(size)
    # Among headings of the author's own, the last is no likelier than any to be a sideboard.
    if unknown and unknown == parts[-1:] and cards_in(unknown[0].main) <= LARGEST_SIDEBOARD:
        rest = size - cards_in(unknown[0].main)
        if listed.is_usual(rest) or (rest > _LIMITED_DECK and not is_usual):
            return unknown[0].main
    if is_usual:
        return []

    def may_be_apart(part: _Part) -> bool:
        is_short = cards_in(part.main) <= LARGEST_SIDEBOARD or unknown == [part]
        return not part.text or part.heading.board == MAIN or (is_short and not part.is_known)

    for first, last in sorted(product(range(3), range(4)), key=sum):
        ends = parts[:first] + parts[len(parts) - last :]
        extras = [entry for part in ends for entry in part.main]
        is_apart = first + last < len(parts) and all(map(may_be_apart, ends))
        if is_apart and listed.is_usual(size - cards_in(extras)):
            return extras
    return []


def _assign_groups(parts: list[_Part], listed: Listed) -> None:
    """Put each card in its heading's group, unless it is not clear where that group ends."""
    for part, following in pairwise([*parts, _Part()]):
        word = part.heading.word
        if not word or part.heading.board or (part.heading.is_comment and not part.heading.is_type):
            continue
        is_aside = following.heading.is_comment and following.follows_card
        if following.main and not following.is_known and (is_aside or not following.text):
            listed.notes.append(f"{shown(word)} makes no group, since its end is not clear.")
            continue
        for entry in part.main:
            entry.groups += (word,)
