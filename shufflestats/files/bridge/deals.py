"""What the readers of bridge share: from four hands to a deal, and each deal counted once."""

import re
from collections.abc import Iterable, Iterator, Sequence

from shufflestats.cards.orders import ORDERS
from shufflestats.core.layout import counted, listing
from shufflestats.exact.games import BRIDGE_HAND
from shufflestats.files.source import Origin, Record

SEATS = "NESW"
SEAT_NAMES = ("North", "East", "South", "West")
SUITS = "SHDC"
_PLACES = {card: place for place, card in enumerate(ORDERS["new"])}


def suit_cards(suit: str, ranks: str) -> list[str]:
    """Return the cards of one suit's holding, such as ``AT5``. A dash is a void."""
    return [rank.replace("T", "10") + suit for rank in re.findall(r"10|[^-]", ranks)]


def dotted_cards(hand: str) -> list[str]:
    """Return the cards of a hand written as spades, hearts, diamonds and clubs between dots."""
    holdings = zip(SUITS, hand.split("."), strict=False)
    return [card for suit, ranks in holdings for card in suit_cards(suit, ranks.removeprefix(suit))]


def clockwise(first: str) -> str:
    """Return the four seats' letters, starting from `first`."""
    start = SEATS.index(first)
    return SEATS[start:] + SEATS[:start]


def deal_record(
    origin: Origin, place: int, hands: Sequence[list[str]], seats: str, board: str
) -> Record:
    """Return the deal in which `seats` hold `hands`. One empty hand takes the cards left over."""
    if not any(hands):
        return Record(origin, place, [], "an empty deal", is_void=True, label=board)
    hands = [hands[seats.index(seat)] for seat in SEATS]
    missing = sorted(set(_PLACES).difference(*hands))
    if hands.count([]) == 1 and len(missing) == BRIDGE_HAND:
        hands[hands.index([])] = missing
        missing = []
    cards = [card for hand in hands for card in sorted(hand, key=lambda one: _PLACES.get(one, 0))]
    problems = [
        f"{seat} has {counted(len(hand), 'card')}"
        for seat, hand in zip(SEAT_NAMES, hands, strict=True)
        if len(hand) != BRIDGE_HAND
    ]
    if problems and missing:
        problems.insert(0, f"{listing(missing)} missing")
    return Record(origin, place, cards, ", ".join(problems), label=board)


def each_deal_once(records: Iterable[Record]) -> Iterator[Record]:
    """Drop the repeats of a deal, as at a match's other table, and mark placeholders as void."""
    firsts: dict[bytes, Record] = {}
    recurring: dict[tuple[bytes, str], str] = {}
    repeats = 0
    try:
        for record in records:
            if record.problem or _PLACES.keys() != set(record.cards):
                yield record
            elif _has_whole_suit(record.cards):
                problem = "a placeholder, with a whole suit in one hand"
                yield record._replace(problem=problem, is_void=True)
            elif (key := bytes(map(_PLACES.__getitem__, record.cards))) not in firsts:
                firsts[key] = record._replace(cards=[])
                yield record
            else:
                repeats += 1
                first = firsts[key]
                if first.label and record.label and first.label != record.label:
                    recurring.setdefault((key, record.label), _recurrence(first, record))
    finally:
        if repeats:
            record.origin.notes.append(
                f"Each deal counts once: {counted(repeats, 'repeat')} of a deal, as at another "
                "table, left out."
            )
        if recurring:
            record.origin.notes.append(
                f"Recurring under another board number: {listing(list(recurring.values()))}. A "
                "fair dealer never repeats a deal, so check the record. The verdict ignores it."
            )


def _has_whole_suit(cards: list[str]) -> bool:
    hands = (cards[at : at + BRIDGE_HAND] for at in range(0, len(cards), BRIDGE_HAND))
    return any(len({card[-1] for card in hand}) == 1 for hand in hands)


def _recurrence(first: Record, again: Record) -> str:
    boards = []
    for record in (first, again):
        file = "" if first.origin is again.origin else f"{record.origin.name}, "
        boards.append(f"board {record.label} ({file}{record.origin.unit} {record.place})")
    return " as ".join(boards)
