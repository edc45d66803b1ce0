"""Events of one or two remembered cards, and the words that a player has for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shufflestats.cards.deal import Deal
from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.layout import ordinal
from shufflestats.features.pairs import PairCounts, pair_law, pairs_of

# A plainer event is preferred if it shows nearly as much bias. So each form has its gap weighted.
_ONE_CARD = 1.0
_TWO_CARDS_ALIKE = 0.75
_TWO_CARDS_APART = 0.6


@dataclass(frozen=True, eq=False)
class PairEvent:
    """One `pair` of cards reaching some `cells` of its table of piles; `what` says so in words."""

    pair: int
    cells: Flags
    what: str = ""

    def hits(self, counts: PairCounts) -> int:
        """Return in how many decks it happened."""
        return int(counts.histograms(np.array([self.pair]))[0, self.cells].sum())


def one_card_event(card: int, piles: Flags, what: str = "") -> PairEvent:
    """Return the event that the card from one old position reaches one of some `piles`."""
    # The first pairs are those of the top card with each other card.
    cells = np.tile(piles, (len(piles), 1))
    return PairEvent(card - 1, cells, what) if card else PairEvent(0, cells.T, what)


def usual_event(deal: Deal, cards: int) -> PairEvent:
    """Return the event that players watch for: a card at one end of the deck staying in its pile.

    That is the bottom card if it is dealt, and is among the `cards` that are remembered.
    """
    card = cards - 1 if cards == deal.n and deal.pile_at[-1] < deal.hands else 0
    pile = deal.pile_at[card]
    what = f"{_card_name(card, deal.n)} {_reaching(deal, pile)}"
    return one_card_event(card, np.arange(len(deal.names)) == pile, what)


def worst_event(deal: Deal, counts: PairCounts, pairs: Ints) -> PairEvent:
    """Return the plain event that is furthest from fair: of any one card, or of one of `pairs`."""
    places = _destinations(deal)
    words, piles = list(places), np.array(list(places.values()))
    decks = max(counts.decks, 1)
    excess = counts.histograms(pairs) / decks - pair_law(deal)
    uppers, lowers = (cards[pairs].tolist() for cards in pairs_of(counts.cards))

    def of_one_card() -> tuple[float, PairEvent]:
        gap, (card, place) = _largest((counts.singles() / decks - deal.sizes / deal.n) @ piles.T)
        what = f"{_card_name(card, deal.n)} {words[place]}"
        return _ONE_CARD * gap, one_card_event(card, piles[place], what)

    def of_two_alike() -> tuple[float, PairEvent]:
        ways = dict(_ways_together(deal))
        ways |= {f"both {place}": np.outer(some, some) for place, some in places.items()}
        cells = np.array(list(ways.values()))
        gap, (row, way) = _largest(np.einsum("pab,wab->pw", excess, cells))
        what = f"{_pair_name(uppers[row], lowers[row], deal.n)} {list(ways)[way]}"
        return _TWO_CARDS_ALIKE * gap, PairEvent(int(pairs[row]), cells[way], what)

    def of_two_apart() -> tuple[float, PairEvent]:
        gap, (row, first, second) = _largest(piles @ excess @ piles.T)
        upper, lower = (_card_name(cards[row], deal.n) for cards in (uppers, lowers))
        what = f"{upper} {words[first]} and {lower} {words[second]}"
        cells = np.outer(piles[first], piles[second])
        return _TWO_CARDS_APART * gap, PairEvent(int(pairs[row]), cells, what)

    return max(of_one_card(), of_two_alike(), of_two_apart(), key=lambda found: found[0])[1]


def _largest(gaps: Floats) -> tuple[float, list[int]]:
    """Return the largest size of any of the `gaps`, and its index on each axis."""
    index = np.unravel_index(abs(gaps).argmax(), gaps.shape)
    return float(abs(gaps[index])), [int(place) for place in index]


def _destinations(deal: Deal) -> dict[str, Flags]:
    """Return the sets of piles that a player knows as one place, by the words for reaching them."""
    piles = np.arange(len(deal.names))
    # Reaching "the rest" is told better by its opposite, which is the last of the sets below.
    named = len(piles) - deal.has_rest
    places = {_reaching(deal, pile): piles == pile for pile in range(named)}
    for stop in range(2, len(piles)):
        cards = int(deal.sizes[:stop].sum())
        if stop == deal.hands:
            places["coming into play"] = piles < stop
        elif stop == deal.seats:
            places["going to a player"] = piles < stop
        elif stop > deal.hands and max(deal.pile_at[:cards]) < stop:
            places[f"ending in the top {cards:,} cards"] = piles < stop
    return places


def _ways_together(deal: Deal) -> Iterator[tuple[str, Flags]]:
    """Yield the words and the cells for two cards that end near each other, wherever that is."""
    first, second = np.indices((len(deal.names),) * 2)
    if deal.seats > 1:
        are_seated = np.maximum(first, second) < deal.seats
        yield "going to one seat", are_seated & (first == second)
        if deal.seats > 3:
            is_next = np.isin(abs(first - second), (1, deal.seats - 1))
            yield "going to neighbouring seats", are_seated & is_next
    else:
        yield "ending in the same part of the deck", first == second


def _reaching(deal: Deal, pile: int) -> str:
    return f"{'going to' if pile < deal.hands else 'ending in'} {deal.names[pile]}"


def _card_name(card: int, n: int) -> str:
    end, depth = ("top", card + 1) if 2 * card < n else ("bottom", n - card)
    return f"the old {end} card" if depth == 1 else f"the old {ordinal(depth)} card from the {end}"


def _pair_name(upper: int, lower: int, n: int) -> str:
    if lower == 1:
        return "the old top two cards"
    if upper == n - 2:
        return "the old bottom two cards"
    if upper == 0 or lower == n - 1:
        return f"{_card_name(upper, n)} and {_card_name(lower, n)}"
    if upper + lower < n:
        return f"the old {ordinal(upper + 1)} and {ordinal(lower + 1)} cards from the top"
    return f"the old {ordinal(n - lower)} and {ordinal(n - upper)} cards from the bottom"
