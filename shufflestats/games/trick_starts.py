"""Starts that a hand of bridge leaves: its tricks, or its four hands, stacked as played."""

from dataclasses import dataclass

import numpy as np

from shufflestats.cards.spec import DeckSpec, require_standard
from shufflestats.core import terms
from shufflestats.core.arrays import Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import Decks, new_decks
from shufflestats.engine.instructions import count_bits
from shufflestats.engine.words import random_words
from shufflestats.games.start import Start
from shufflestats.shuffles import FisherYates

_SEATS = 4
_TRICKS = 13
_CARDS = _SEATS * _TRICKS
# In play a card is 13 times its suit, plus 0 for a two up to 12 for an ace. A hand is bits.
_ONE_SUIT = 2**_TRICKS - 1


def _play_loops(deals: Decks, uniforms: Ints, by_seat: bool) -> Decks:
    out = np.empty_like(deals)
    hands = np.empty(_SEATS, dtype=np.int64)
    for trial in range(len(deals)):
        hands[:] = 0
        for position in range(_CARDS):
            hands[position % _SEATS] |= 1 << np.int64(deals[trial, position])
        leader = 0
        for trick in range(_TRICKS):
            suit_led = 0
            highest = -1
            winner = leader
            for turn in range(_SEATS):
                seat = (leader + turn) % _SEATS
                legal = hands[seat] & suit_led
                if legal == 0:
                    legal = hands[seat]
                uniform = np.int64(uniforms[_SEATS * trick + turn, trial])
                for _ in range(uniform * count_bits(np.uint64(legal)) >> 32):
                    legal &= legal - 1
                played = legal & -legal
                card = count_bits(np.uint64(played - 1))
                hands[seat] ^= played
                if turn == 0:
                    suit_led = _ONE_SUIT << (card - card % _TRICKS)
                if played & suit_led and card > highest:
                    highest = card
                    winner = seat
                out[trial, _TRICKS * seat + trick if by_seat else _SEATS * trick + turn] = card
            leader = winner
    return out


@with_kernel(_play_loops)
def play_out(deals: Decks, uniforms: Ints, by_seat: bool) -> Decks:
    """Deal round four seats, play with no trumps, and stack the cards by trick or `by_seat`.

    Each card is a uniform one of those that are legal, by one of the `uniforms` of 32 bits.
    """
    trials = np.arange(len(deals))
    out = np.empty_like(deals)
    hands = (1 << deals.astype(np.int64)).reshape(-1, _TRICKS, _SEATS).sum(axis=1)
    leader = np.zeros(len(deals), dtype=np.int64)
    for trick in range(_TRICKS):
        suit_led = np.zeros_like(leader)
        highest = np.full_like(leader, -1)
        winner = leader
        for turn in range(_SEATS):
            seat = (leader + turn) % _SEATS
            hand = hands[trials, seat]
            legal = np.where(hand & suit_led, hand & suit_led, hand)
            uniform = uniforms[_SEATS * trick + turn].astype(np.int64)
            passed_over = uniform * np.bitwise_count(legal) >> 32
            for count in range(passed_over.max(initial=0)):
                legal = np.where(count < passed_over, legal & (legal - 1), legal)
            played = legal & -legal
            card = np.bitwise_count(played - 1).astype(np.int64)
            hands[trials, seat] ^= played
            if turn == 0:
                suit_led = _ONE_SUIT << (card - card % _TRICKS)
            wins = (played & suit_led > 0) & (card > highest)
            highest = np.where(wins, card, highest)
            winner = np.where(wins, seat, winner)
            out[trials, _TRICKS * seat + trick if by_seat else _SEATS * trick + turn] = card
        leader = winner
    return out


class AfterBridge(Start, register=False):
    """A fair deal of bridge, played by random legal cards with no trumps."""

    _by_seat = False

    def check(self, spec: DeckSpec) -> None:
        require_standard(f"the start {self}", spec)

    def draw(self, trials: int, spec: DeckSpec, rng: np.random.Generator) -> Decks:
        deals = FisherYates().apply(new_decks(trials, _CARDS), rng)
        stacked = play_out(deals, random_words(rng, _CARDS, trials), self._by_seat)
        suits, ranks = np.divmod(spec.numbers, _TRICKS)
        aces_high = _TRICKS * suits + (ranks - 1) % _TRICKS
        return np.take(np.argsort(aces_high).astype(deals.dtype), stacked)


@dataclass(frozen=True)
class Tricks(AfterBridge):
    """After rubber bridge: a fair deal played by random legal cards, with its tricks stacked.

    There are no trumps. The first card played is on top.

    Examples
    --------
    >>> import shufflestats as ss
    >>> spec = ss.DeckSpec.parse(52)
    >>> suits = spec.numbers[ss.simulate("cut(0)", 1000, start="tricks", rng=1)] // 13
    >>> print(f"{(suits[:, 0] == suits[:, 1]).mean():.1f} of first leads are followed")
    1.0 of first leads are followed
    """

    _term = terms.TRICKS


@dataclass(frozen=True)
class PlayedHands(AfterBridge):
    """After duplicate bridge: the same play as in tricks, but the four hands stacked as played.

    Examples
    --------
    >>> import shufflestats as ss
    >>> spec = ss.DeckSpec.parse(52)
    >>> suits = spec.numbers[ss.simulate("cut(0)", 1000, start="hands", rng=1)] // 13
    >>> print(f"{(suits[:, 0] == suits[:, 13]).mean():.1f} of first leads are followed")
    1.0 of first leads are followed
    """

    name = "hands"
    _term = terms.HANDS
    _by_seat = True
