"""Which seats' hole cards were recorded whatever they were.

Cards that are known only because they were shown down are stronger than fair ones, so testing
them would convict a fair dealer. One hand cannot tell why its cards are known; a source can.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from shufflestats.core.layout import counted, listing
from shufflestats.files.source import Origin, Record

SHORT_DECK = "short-deck poker, which is not dealt from 52 cards"
_SAMPLE_HANDS = 5_000
# In honest records far fewer hands than this share show down every known card.
_MOST_REVEALED = 0.9
_FEWEST_TO_TELL = 5
_REMEDY = "Give histories with your own cards in every hand, or with every seat's"


class Seat(NamedTuple):
    """A player, the cards first dealt to them if all are known, and how their hand ended."""

    name: str
    cards: list[str]
    has_shown: bool = False
    has_folded: bool = False


class PokerRecord(Record):
    """A record of poker whose cards are yet to be picked from its seats."""

    seats: list[Seat]
    # Two hands with the same one are one hand, recorded twice.
    identity: int | None

    @classmethod
    def of(
        cls, origin: Origin, place: int, label: str, seats: list[Seat], identity: int | None
    ) -> "PokerRecord":
        """Return the hand at a place."""
        hand = cls(origin, place, [], label=label)
        hand.seats = seats
        hand.identity = identity
        return hand

    @property
    def known(self) -> list[Seat]:
        """The seats whose cards are known."""
        return [seat for seat in self.seats if seat.cards]


# The seats of a hand to test, or None if the hand does not fit the rule.
_Rule: TypeAlias = Callable[[PokerRecord], list[Seat] | None]


def unselected_cards(records: Iterable[Record]) -> Iterator[Record]:
    """Yield each hand once, with the cards that the whole source records however play went."""
    rest = _each_hand_once(records)
    sample = list(islice(rest, _SAMPLE_HANDS))
    hands = [record for record in sample if isinstance(record, PokerRecord)]
    rule = _rule_for(hands) if hands else None
    for record in chain(sample, rest):
        if not isinstance(record, PokerRecord):
            yield record
            continue
        rule = rule or _rule_for([record])
        seats = rule(record)
        if seats is None:
            problem = "other seats' cards are known here than in the hands before, perhaps by the"
            raise record.origin.error(f"{problem} play. {_REMEDY}", record.place)
        cards = [card for seat in seats for card in seat.cards]
        problem = "" if cards else "no hole cards but those that the play revealed"
        yield Record(record.origin, record.place, cards, problem, not cards, record.label)


def _each_hand_once(records: Iterable[Record]) -> Iterator[Record]:
    seen = set()
    repeats = 0
    try:
        for record in records:
            identity = record.identity if isinstance(record, PokerRecord) else None
            if identity is not None and identity in seen:
                repeats += 1
            else:
                seen.add(identity)
                yield record
    finally:
        if repeats:
            left_out = counted(repeats, "repeat")
            record.origin.notes.append(f"Each hand counts once: {left_out} of a hand left out.")


def _every_seat(hand: PokerRecord) -> list[Seat] | None:
    return hand.known if len(hand.known) in (0, len(hand.seats)) else None


def _one_seat(hand: PokerRecord) -> list[Seat] | None:
    return hand.known if len(hand.known) == 1 else None


def _seats_of(players: list[str], hand: PokerRecord) -> list[Seat] | None:
    seats = [seat for seat in hand.seats if seat.name in players]
    return seats if all(seat.cards for seat in seats) else None


def _rule_for(hands: list[PokerRecord]) -> _Rule:
    """Return the rule that all the hands fit, and note it; or refuse them."""
    origin = hands[0].origin
    if not any(hand.known for hand in hands):
        raise origin.error(f"no hand has hole cards but those shown in the play. {_REMEDY}")
    seated = Counter(seat.name for hand in hands for seat in hand.seats)
    unknown = {seat.name for hand in hands for seat in hand.seats if not seat.cards}
    # A passing opponent may have shown down each of a few hands, but a regular cannot have.
    players = [name for name in seated if name not in unknown and 2 * seated[name] > len(hands)]
    rules: list[tuple[_Rule, str]] = [
        (_one_seat, "the recorder's own"),
        (_every_seat, "every seat's"),
    ]
    if players:
        rules.append((partial(_seats_of, players), f"those of {listing(players)}, always known"))
    for rule, whose in rules:
        if all(rule(hand) is not None for hand in hands) and not _are_revealed(hands, players):
            origin.notes.append(
                f"The cards read are the first hole cards dealt: {whose}. Boards, later cards and "
                "shown hands depend on the play, and were left out."
            )
            return rule
    raise origin.error(
        "which hole cards are known seems to depend on the play, as when only showdowns are "
        f"filled in. Such cards would convict a fair dealer. {_REMEDY}"
    )


def _are_revealed(hands: list[PokerRecord], players: list[str]) -> bool:
    """Tell whether nearly all the known cards are just those that the play would have revealed."""
    with_cards = [hand for hand in hands if hand.known]
    if len(hands) < _FEWEST_TO_TELL and len(with_cards) == len(hands):
        return False
    is_complete = all(hand.known == hand.seats for hand in hands)
    revealed = 0
    for hand in with_cards:
        shown = [seat for seat in hand.seats if seat.has_shown]
        stayed = [seat for seat in hand.seats if not seat.has_folded]
        # Some records fill in those who stayed, or the whole table if there was a showdown.
        is_filled_in = hand.known == stayed or (bool(shown) and hand.known == hand.seats)
        if hand.known == shown or (is_filled_in and not players and not is_complete):
            revealed += 1
    return revealed >= _MOST_REVEALED * len(with_cards)
