"""Decklists in text: their parts, and which of those are shuffled."""

import calendar
import re
from dataclasses import dataclass, field
from itertools import pairwise, product
from math import inf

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
from shufflestats.cards.lists.lines import (
    COLOUR,
    POKEMON_PRINTING,
    ListHeading,
    entry_in,
    heading_in,
)
from shufflestats.core.errors import shown
from shufflestats.core.layout import listing

_LONGEST_LINE = 1_000
_LIMITED_DECK = 40
_SMALLEST_DECK = 39  # Riftbound's, without its champion.
_AT_THE_END = (SIDEBOARD, "maybeboard", "extra deck")
_TYPES = CARD_TYPES | {"unit", "event", "upgrade", "character", "action", "item", "location"}
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]|\x00")
# Lines about the deck: Arena's name for it, XMage's layout, Netrunner's tallies, and a date.
_ABOUT = re.compile(
    r"(?im)^(?:about *$(\s*)(?:name .*)?|layout \w+:.*|[0-9]+ (?:influence spent|agenda points).*"
    rf"|[0-9]{{1,2}} (?:{'|'.join(calendar.month_abbr[1:])})[a-z]*,? [0-9]{{4}} *$)"
)
_TOTAL = re.compile(
    r"(?i)(?:[ck]art\w+ )?(?:total|(?:ins)?gesamt)\D{0,20}([0-9]{1,5})"
    r"|([0-9]{1,5}) (?:total|cards?|[ck]art(?:en?|[ea]s))(?: total| cards| \(.*\))?"
)
_SECOND_COUNT = re.compile(r"[,;] ?[0-9]{1,2}[xX]? \D")


@dataclass
class _Part:
    """A heading or an empty line, and the cards from there to the next.

    Its heading `is_count` if it could be a line of cards too, as "24 Lands" could.
    """

    line: int = 1
    text: str = ""
    heading: ListHeading = field(default_factory=ListHeading)
    follows_card: bool = False
    is_count: bool = False
    entries: list[ListedCard] = field(default_factory=list)

    @property
    def main(self) -> list[ListedCard]:
        return [entry for entry in self.entries if entry.board == MAIN]

    @property
    def is_lone(self) -> bool:
        """Whether it holds one card under an unknown heading, as a hero or an identity would."""
        return bool(self.text) and not self.is_known and cards_in(self.main) == 1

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
    under_cards = _check_headings(parts, listed)
    _check_joined_lines(listed)
    is_pokemon = any(singular(part.heading.word) in ("pokemon", "trainer") for part in parts)
    is_pokemon = is_pokemon or all(POKEMON_PRINTING.search(one.name) for one in listed.entries)
    for entry in listed.entries if is_pokemon else []:
        entry.name = POKEMON_PRINTING.sub("", entry.name)
    has_categories = all(entry.groups or entry.board != MAIN for entry in listed.entries)
    _name_by_colour(listed.entries)
    _assign_boards(parts, listed)
    _read_above_main(parts, listed)
    has_sideboard = listed.on(SIDEBOARD) or any(part.heading.board == SIDEBOARD for part in parts)
    ignores_empty_lines = is_pokemon or has_categories or has_sideboard
    apart = [] if ignores_empty_lines else _read_empty_lines(parts, listed)
    size = cards_in(listed.on(MAIN))
    if not (is_pokemon and size == 60):
        listed.extras = apart or _unexplained(parts, listed) or listed.extras
    if size in totals:
        listed.doubts.clear()
    elif under_cards and (
        listed.is_usual(size + len(under_cards))
        or not listed.is_usual(size - cards_in(listed.extras))
    ):
        raise under_cards[0]
    _assign_groups(parts, listed)
    whole = cards_in(listed.entries)
    for total in totals - {whole, size, cards_in(listed.on(SIDEBOARD))}:
        listed.notes.append(f"The list gives a total of {total:,}, but has {whole:,}.")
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
    entries = {number: entry_in(line, number) for number, line in lines.items()}
    has_names = any(entry and not _could_be_heading(entry.name) for entry in entries.values())
    for number, line in lines.items():
        entry = entries[number]
        # "Sideboard: 2 Negate" may be meant to head the lines under it too.
        may_head = lines.get(number - 1, "").lower().startswith("sideboard: ")
        if (steps.get(number, 0) > usual_step or may_head) and parts[-1].entries:
            parts.append(_Part(number))
        last = parts[-1]
        if total := _TOTAL.fullmatch(line):
            totals.add(int(total[1] or total[2]))
        elif entry and has_names and _could_be_heading(entry.name):
            parts.append(_Part(number, line, ListHeading(entry.name, entry.copies), is_count=True))
        elif entry:
            entry.heading = last.heading.word
            last.entries.append(entry)
        else:
            part = _Part(number, line, heading_in(line), bool(last.entries))
            is_aside = part.heading.is_comment and not (part.is_known or part.heading.is_other_pile)
            if not (is_aside and last.is_known and not last.entries):
                parts.append(part)
    return [part for part in parts if part.text or part.entries], totals


def _check_headings(parts: list[_Part], listed: Listed) -> list[LineError]:
    """Take the lines with no count as headings or remarks, and record which may be cards.

    Return the errors for the likeliest cards among them: those straight under another card.
    """
    listed.remarks = [part.text for part in parts]
    has_main = any(part.heading.board == MAIN for part in parts)
    unproved, under_cards = [], []
    for part in parts:
        word, size, is_comment, is_marked = part.heading
        if part.is_count:
            problem = (
                f"{size} {word} could be a heading or cards. Write {word}: for a heading, or give "
                "the cards a name in the singular"
            )
            if size != cards_in(part.entries):
                raise LineError(part.line, problem)
            listed.doubts += [] if part.heading.board else [LineError(part.line, problem)]
        is_known = part.heading.board or singular(word) in _TYPES or part.heading.is_other_pile
        is_sized = size in (len(part.entries), cards_in(part.entries)) or (
            size is not None and part.entries and (part.text[-1] == ")" or not part.follows_card)
        )
        if not part.text or is_comment or is_marked or is_known or is_sized or part.is_category:
            continue
        problem = (
            f"{shown(part.text)} has no count. Put one before a card, as in 4 Lightning Bolt, a "
            "colon after a heading, and // before anything else"
        )
        is_remark = re.search(r"^\w+[:=]|://", part.text)
        if part.follows_card and "://" not in part.text:
            under_cards.append(LineError(part.line, problem))
        is_above_card = bool(part.entries) and part.entries[0].line == part.line + 1
        is_title = part is parts[0] and not is_above_card
        if not (is_remark or is_title or (has_main and not part.entries)):
            listed.doubts.append(LineError(part.line, problem))
        if part.line < (listed.entries[0].line if listed.entries else 0) or not part.entries:
            part.heading = part.heading._replace(is_comment=True)  # A title makes no group.
        unproved.append(shown(part.text))
    if unproved:
        listed.notes.append(f"Not read as cards: {listing(unproved)}.")
    return under_cards


def _check_joined_lines(listed: Listed) -> None:
    """Refuse or doubt a line such as "4 Elf, 12 Bog"."""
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


def _name_by_colour(entries: list[ListedCard]) -> None:
    """Make "[red]" part of the names, and no category, if one name comes in two colours."""
    coloured = [one for one in entries if re.fullmatch(COLOUR, ",".join(one.groups).lower())]
    if len({(one.name, one.groups) for one in coloured}) > len({one.name for one in coloured}):
        for entry in coloured:
            entry.name += f" ({entry.groups[0]})"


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
        elif board not in _AT_THE_END:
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
    # Cards under a heading that follows the sideboard's may still be in the sideboard.
    first_out = next((part.line for part in parts if part.heading.board in _AT_THE_END), inf)
    after = [entry for entry in listed.on(MAIN) if entry.line > first_out]
    size = cards_in(listed.on(MAIN))
    if listed.is_usual(size - cards_in(after)) and not listed.is_usual(size):
        listed.extras = after


def _read_above_main(parts: list[_Part], listed: Listed) -> None:
    """Tell by the sizes whether unknown headings above that of the main deck are other piles."""
    start = next((at for at, part in enumerate(parts) if part.heading.board == MAIN), 0)
    above = [one for part in parts[:start] if part.text and not part.is_known for one in part.main]
    size = cards_in(listed.on(MAIN))
    are_lone = all(part.is_lone for part in parts[:start] if part.main)
    is_apart = listed.is_usual(size - cards_in(above)) or (are_lone and not listed.is_usual(size))
    if is_apart and 2 * cards_in(above) < size:
        for entry in above:
            entry.board = entry.heading
    elif not listed.is_usual(size):
        listed.extras = above + listed.extras


def _read_empty_lines(parts: list[_Part], listed: Listed) -> list[ListedCard]:
    """Tell by the sizes whether empty lines set cards apart, as Magic Online's sideboard is.

    Where that is not sure, return the short blocks around one that seems to be the whole deck.
    """
    blocks: list[list[ListedCard]] = [[]]
    for part in parts:
        if not part.text:
            blocks.append([])
        blocks[-1] += part.main
    blocks = [block for block in blocks if block]
    if len(blocks) < 2:
        return []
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
        *others, most = sorted(map(cards_in, blocks))
        is_explained = listed.is_usual(size) or listed.is_usual(size - last)
        is_whole = listed.is_usual(most) or cards_in(blocks[0]) <= 2 or not is_explained
        if is_whole and most >= _SMALLEST_DECK and max(others) <= LARGEST_SIDEBOARD:
            return [entry for block in blocks if cards_in(block) < most for entry in block]
        return []
    for entry in apart:
        entry.board = board
    listed.notes.append(f"The {board} is what an empty line sets apart, from line {apart[0].line}.")
    return []


def _unexplained(parts: list[_Part], listed: Listed) -> list[ListedCard]:
    """Return the short parts at the ends of the main deck without which it has a usual size."""
    size = cards_in(listed.on(MAIN))
    parts = [part for part in parts if part.main]
    unknown = [part for part in parts if part.text and not part.is_known]
    is_usual = listed.is_usual(size)
    # Among headings of the author's own, the last is no likelier than any to be a sideboard.
    if unknown and unknown == parts[-1:]:
        rest = size - cards_in(unknown[0].main)
        is_short = size - rest <= max(LARGEST_SIDEBOARD, size / 4)
        if is_short and (listed.is_usual(rest) or (rest > _LIMITED_DECK and not is_usual)):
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
    return parts[0].main if size > _SMALLEST_DECK and parts[0].is_lone else []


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
