"""Bridge deals in the cells of a table, as ``SK5HT93D...`` or as dotted hands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median_low

from shufflestats.cards.names import card_code
from shufflestats.core.layout import counted, listing
from shufflestats.exact.games import BRIDGE_HAND
from shufflestats.files.bridge.deals import (
    SEATS,
    SUITS,
    clockwise,
    deal_record,
    dotted_cards,
    suit_cards,
)
from shufflestats.files.source import Origin, Record, Row

_PLAIN = str.maketrans("♠♥♦♣♤♡♢♧\u2013\u2014\t", SUITS * 2 + "-- ", "\ufe0e\ufe0f")
_RANKS = r"(?:10|[2-9TJQKA-])*+"
_DOTTED = rf"{_RANKS}(?:\.{_RANKS}){{3}}"
_SEAT = r"NORTH|EAST|SOUTH|WEST|[NESW]"
_WORD = re.compile(
    rf"""(?<![\w.])(?:
        (?P<dotted>{_DOTTED})(?![\w.])
        | (?P<seat>{_SEAT})\s*:(?=\s*(?:[SHDC](?!:)|S:|{_RANKS}\.|-\s+{_RANKS}\.))
    ) | (?<!\w)(?:(?P<suits>(?:[SHDC]{_RANKS})++)|(?P<ranks>(?:10|[2-9TJQKA])++))(?!\w)
    | \w+""",
    re.VERBOSE,
)
_UNWRITTEN = re.compile(rf"\b[NESW]:\s*((?:{_DOTTED}\s+){{0,3}})-(?![\w.])")
_SEAT_HEADING = re.compile(rf"(?:HAND[ _.]?)?({_SEAT})(?:[ _.]?(?:HAND|CARDS))?:?")
_DAMAGED_HAND = re.compile(r"[AKQJT][2-9AKQJTSHDC.]{11}")
# Fewer cards than this are an opening lead, a contract or a score in another column.
_FEWEST_CARDS = 9
_FEWEST_LOOSE_CARDS = 2


@dataclass
class _HandInRow:
    """A hand in a row, with the seat that is written before it and the columns that it takes."""

    seat: str
    columns: list[int] = field(default_factory=list)
    cards: list[str] = field(default_factory=list)


def are_deal_rows(sample: Sequence[Row]) -> bool:
    """Tell whether rows hold bridge hands throughout, and not just in a note beside other cards."""
    rows = [row.cells for row in sample if any(row.cells)]
    with_hands = 0
    with_cards = 0
    deals = set()
    for cells in rows:
        hands = _hands(cells)
        used = {column for hand in hands for column in hand.columns}
        others = [cell.strip() for column, cell in enumerate(cells) if column not in used]
        if any(len(hand.cards) == BRIDGE_HAND for hand in hands):
            with_hands += 1
            with_cards += sum(card_code(cell) is not None for cell in others) >= _FEWEST_LOOSE_CARDS
        if len(hands) >= len(SEATS):
            deals.add(tuple(hands[0].cards))
    if not with_hands or (3 * with_hands < len(rows) and len(deals) < 2):
        return False
    # Beside a deal of their own, loose cards are the play, which is no shuffled deck.
    return not with_cards or (len(deals) > 1 and 4 * len(deals) > with_hands > len(rows) / 2)


def deals_in_rows(rows: Iterable[Row], origin: Origin) -> Iterator[Record]:
    """Yield the deals in rows, and note the rows and columns that hold none."""
    header: dict[int, str] = {}
    filled: set[int] = set()
    used: set[int] = set()
    passed: list[int] = []
    is_order_assumed = False
    try:
        for place, cells in rows:
            hands = _hands(cells)
            if not hands and not _DAMAGED_HAND.search(_text(cells)):
                if any(map(str.strip, cells)):
                    passed += [place] if used or not origin.has_header else []
                    if not used or len(set(map(_seat_named, cells))) > len(SEATS):
                        header = dict(enumerate(map(str.strip, cells)))
                continue
            filled.update(column for column, cell in enumerate(cells) if cell.strip())
            used.update(column for hand in hands for column in hand.columns)
            if not hands or len(hands) % len(SEATS):
                problem = (
                    f"{counted(len(hands), 'bridge hand')} could be read, and a deal has four. "
                    "Write a whole deal a row, or single hands with a card a cell"
                )
                yield Record(origin, place, [], problem)
                continue
            for at in range(0, len(hands), len(SEATS)):
                deal = hands[at : at + len(SEATS)]
                seats = _seats(deal, header)
                is_order_assumed |= not seats
                cards = [hand.cards for hand in deal]
                yield deal_record(origin, place, cards, seats or SEATS, _board(cells, header))
    finally:
        if is_order_assumed:
            origin.notes.append("The hands were taken to be North's, East's, South's and West's.")
        if columns := [header.get(column) or column + 1 for column in sorted(filled - used)]:
            left_out = counted(len(columns), "column")
            origin.notes.append(f"Left out {left_out} with no hands: {listing(columns)}.")
        if passed:
            left_out = counted(len(passed), origin.unit)
            origin.notes.append(f"Passed over {left_out} with no hands: {listing(passed)}.")


def _text(cells: list[str]) -> str:
    return "\t".join(cell.translate(_PLAIN) for cell in cells).upper()


def _hands(cells: list[str]) -> list[_HandInRow]:
    """Return the hands in a row, whose suits may run from spades down or from clubs up."""
    text = _text(cells)
    hands = _hands_in(text, SUITS)
    if _count_whole(hands) < len(SEATS):
        hands = max(hands, _hands_in(text, SUITS[::-1]), key=_count_whole)
    if len(hands) == len(SEATS) - 1 and (dash := _UNWRITTEN.search(text)):
        at = len(dash[1].split())
        hands.insert(at, _HandInRow(dash[0][0], [text.count("\t", 0, dash.end())]))
        for hand in hands[1:]:
            hand.seat = ""
    return hands


def _count_whole(hands: list[_HandInRow]) -> int:
    return sum(len(hand.cards) == BRIDGE_HAND for hand in hands)


def _hands_in(text: str, order: str) -> list[_HandInRow]:
    """Return the hands in a row's text. One ends when full, or when suits leave `order`."""
    hands: list[_HandInRow] = []
    seat = ""
    suit = ""  # The one that a word of bare ranks would add to.
    column = 0
    start = 0
    for word in _WORD.finditer(text):
        column += text.count("\t", start, word.start())
        start = word.start()
        has_room = bool(suit) and len(hands[-1].cards) < BRIDGE_HAND
        if word["dotted"]:
            hands.append(_HandInRow(seat, [column], dotted_cards(word[0])))
            suit = ""
        elif word["suits"]:
            for letter, ranks in re.findall(r"([SHDC])([^SHDC]*)", word[0]):
                follows = bool(suit) and order.index(letter) > order.index(suit)
                if not follows or (ranks.strip("-") and len(hands[-1].cards) == BRIDGE_HAND):
                    hands.append(_HandInRow(seat))
                    seat = ""
                suit = letter
                hands[-1].cards += suit_cards(suit, ranks)
                hands[-1].columns.append(column)
        elif word["ranks"] and has_room:
            hands[-1].cards += suit_cards(suit, word[0])
            hands[-1].columns.append(column)
        else:
            suit = ""
        seat = (word["seat"] or "")[:1]
    return [hand for hand in hands if len(hand.cards) >= _FEWEST_CARDS]


def _seat_named(heading: str) -> str:
    named = _SEAT_HEADING.fullmatch(heading.strip().upper())
    return named[1][0] if named else ""


def _seats(deal: list[_HandInRow], header: dict[int, str]) -> str:
    """Return the seats of four hands as their labels or headings give them, if they do."""
    labels = "".join(hand.seat for hand in deal)
    headings = "".join(_seat_named(header.get(median_low(hand.columns), "")) for hand in deal)
    if labels and labels == deal[0].seat:
        return clockwise(labels)
    return next((seats for seats in (labels, headings) if set(seats) == set(SEATS)), "")


def _board(cells: list[str], header: dict[int, str]) -> str:
    for column, cell in enumerate(cells):
        if header.get(column, "").lower().startswith("board"):
            return cell.strip()
    label = re.match(r"\s*(?:board\s+)?(\d+)[:.)](?!\d)", " ".join(cells), re.IGNORECASE)
    return label[1] if label else ""
