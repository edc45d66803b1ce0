"""Poker hands in the text that PokerStars saves."""

import re
from collections.abc import Iterable, Iterator

from shufflestats.core.errors import shown
from shufflestats.files.poker.seats import SHORT_DECK, PokerRecord, Seat
from shufflestats.files.source import Origin, Record

_HEADER = re.compile(r"PokerStars (?:[A-Z]\w* ){0,3}(?:Hand|Game) #(\d+)\s*:")
_OPENING = re.compile(rf"(?m)^[ \t]*{_HEADER.pattern}.*\n\s*(?:Table |Seat \d|\*\*\* |Dealt to )")
_SEATED = re.compile(r"Seat \d+: (.+) \(\S+ in chips[^)]*\)")
_STREET = re.compile(r"\*\*\* ([\w -]+) \*\*\*")
_FIRST_STREETS = ("HOLE CARDS", "DEALING HANDS", "3rd STREET")
_DEALT = re.compile(r"Dealt to (.+?) \[([^\[\]]*)\]")
_SHORT_DECK = re.compile(r"6\+ ?Hold|Six Plus|Short ?Deck", re.IGNORECASE)


def is_stars(head: str) -> bool:
    """Tell whether a hand opens in a text, other than inside a quoted cell."""
    opening = _OPENING.search(head)
    return opening is not None and head.count('"', 0, opening.start()) % 2 == 0


def stars_hands(lines: Iterable[str], origin: Origin) -> Iterator[Record]:
    """Yield each hand with its seats, for `unselected_cards` to pick from."""
    opening: list[tuple[int, str]] = []  # The lines of a hand, until its first street is over.
    has_begun = False
    for number, line in enumerate(map(str.strip, lines), 1):
        street = _STREET.match(line)
        is_first_street = street is not None and street[1] in _FIRST_STREETS
        is_header = _HEADER.match(line) is not None
        if opening and (is_header or (street and (has_begun or not is_first_street))):
            yield _hand(origin, opening)
            opening = []
        if opening or is_header:
            has_begun = is_first_street or (has_begun and not is_header)
            opening.append((number, line))
        elif is_first_street:
            yield Record(
                origin, number, [], "these cards have no PokerStars hand number above them"
            )
    if opening:
        yield _hand(origin, opening)


def _hand(origin: Origin, lines: list[tuple[int, str]]) -> Record:
    place, header = lines[0]
    number = _HEADER.findall(header)[0]
    if _SHORT_DECK.search(header):
        return Record(origin, place, [], SHORT_DECK, is_void=True, label=number)
    seats: dict[str, list[str]] = {}
    for at, line in lines:
        if seated := _SEATED.fullmatch(line):
            seats.setdefault(seated[1], [])
        elif dealt := _DEALT.fullmatch(line):
            cards = dealt[2].replace(",", " ").split()
            # In stud, a lone card is another player's, face up. In draw, a second line is the draw.
            if len(cards) > 1 and "?" not in dealt[2] and not seats.get(dealt[1]):
                seats[dealt[1]] = cards
        elif line.startswith("Dealt to ") and line.count("[") > line.count("]") and '"' not in line:
            return Record(origin, at, [], f"{shown(line)} is cut short")
    if not any(seats.values()):
        problem = "a hand with no 'Dealt to' cards, as when it was only watched"
        return Record(origin, place, [], problem, is_void=True, label=number)
    identity = hash(number)
    return PokerRecord.of(origin, place, number, [Seat(*seat) for seat in seats.items()], identity)
