"""Counts of whole orders, such as ``123: 8923``. That all hold the same cards confirms them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.core.limits import MAX_CARDS
from shufflestats.files.counts.grid import CountGrid
from shufflestats.files.counts.labels import kinds_in, places_in
from shufflestats.files.counts.numbers import are_numbering, count_up, natural_key
from shufflestats.files.counts.wording import (
    Order,
    cards_of,
    check_words_are_cards,
    with_names_whole,
)
from shufflestats.files.majority import commonest
from shufflestats.files.source import Options, Origin
from shufflestats.files.tally import Tally

# People run a multiple of this many shuffles, and a part of a list seldom adds up to one.
_ROUND_NUMBER = 1_000


def orders_in(grid: CountGrid, origin: Origin, options: Options) -> Tally | None:
    """Return the tally of a grid whose labels are orders of the same cards, if they are."""
    for labels, column in _wordings(grid):
        orders = cards_of(labels)
        cards = commonest(tuple(sorted(order)) for order in orders)
        if not _are_orders(orders, cards, are_spelled=len(labels[0]) == 1):
            continue
        _check(orders, cards, grid, origin)
        if options.deck is None or str(options.deck).isdecimal():
            check_words_are_cards(orders, grid.entries[0], origin)
        counts = grid.keeping([column]).counts(origin)[:, 0]
        copies = _in_starting_order(Counter(cards), options.deck, origin)
        index = {card: at for at, card in enumerate(copies)}
        tally = Tally(
            counts=counts[None],
            outcomes=tuple(" ".join(order) for order in orders),
            lines=("",),
            copies=np.array(list(copies.values())),
            side="order",
            orders=np.array([[index[card] for card in order] for order in orders]),
            cards=tuple(copies),
        )
        is_whole = grid.confirms(tally.trials, origin) or len(orders) == tally.possible_orders
        is_whole |= len(orders) > 1 and tally.trials % _ROUND_NUMBER == 0
        # A list that goes down to single shuffles is whole, unless it stops early in the alphabet.
        stops_early = orders == sorted(orders) and orders[-1][0] != cards[-1]
        is_whole |= bool(counts.min() <= 1) and not stops_early
        return replace(tally, may_be_cut_short=not is_whole)
    if grid.width > 1 and _begin_with_orders(grid):
        raise origin.error("each order has several numbers. Name the column of counts: --columns")
    return None


def _begin_with_orders(grid: CountGrid) -> bool:
    orders = cards_of([entry.label or entry.numbers[:1] for entry in grid.entries])
    # Two counts may have the same digits by chance.
    fewest = 2 if grid.entries[0].label else 3
    return len(set(orders)) >= fewest and len({tuple(sorted(order)) for order in orders}) == 1


def _wordings(grid: CountGrid) -> Iterator[tuple[list[Order], int]]:
    """Yield each parting with a card for each name of several words, and then for each word."""
    for labels, column in _partings(grid):
        names = list(map(with_names_whole, labels, grid.entries))
        if names != labels:
            yield names, column
        yield labels, column


def _partings(grid: CountGrid) -> Iterator[tuple[list[Order], int]]:
    """Yield each way to part the lines into an order and a column of counts."""
    entries = grid.entries
    if grid.width == 1 or not entries[0].is_marked:
        labels = [entry.label + entry.numbers[:-1] for entry in entries]
        if all(labels):
            yield labels, grid.width - 1
            if count_up([label[0] for label in labels]):  # The lines are numbered.
                yield [label[1:] for label in labels], grid.width - 1
    # `uniq -c` puts the count first.
    if not entries[0].label and not count_up(grid.column(0)):
        yield [entry.numbers[1:] + entry.tail for entry in entries], 0


def _are_orders(orders: Sequence[Order], cards: Order, *, are_spelled: bool) -> bool:
    """Tell whether some labels are meant as orders. `_check` refuses any that is none."""
    if len(set(cards)) < 2:
        return False
    if len(orders) == 1:
        return are_numbering(cards) or "".join(cards).lower() in "abcdefghijklmnopqrstuvwxyz"
    alike = {order for order in orders if tuple(sorted(order)) == cards}
    if 2 * len(alike) > len(set(orders)):
        return len(alike) > 1
    # Picks with replacement, such as 113, have no more different cards than places.
    alphabet = {card for order in orders for card in order}
    is_even = all(len(order) == len(cards) for order in orders)
    # But two numbers apart, as in "0 1", are a position and a card.
    is_pick = are_spelled or len(cards) > 2
    return is_even and is_pick and len(orders) > len(alphabet) == len(cards)


def _check(orders: Sequence[Order], cards: Order, grid: CountGrid, origin: Origin) -> None:
    if len(cards) > MAX_CARDS:
        raise origin.error(f"an order has {len(cards):,} cards, and a deck may have {MAX_CARDS:,}")
    different = {card for order in orders for card in order}
    picks = [order for order in orders if len(set(order)) < len(order) == len(different)]
    if len(picks) > 1:
        raise origin.error(
            f"{shown(' '.join(picks[0]))} and others repeat a card. These are picks with "
            "replacement, which no shuffle gives: take each card out of the deck once it is picked"
        )
    seen = set()
    for order, entry in zip(orders, grid.entries, strict=True):
        name = shown(" ".join(order))
        if tuple(sorted(order)) != cards:
            problem = f"{name} is no order of {listing(cards)}, so no shuffle of them gave it"
            raise origin.error(problem, entry.place)
        if order in seen:
            raise origin.error(f"{name} is listed twice. Give one table a file", entry.place)
        seen.add(order)


def _in_starting_order(
    copies: Counter[str], deck: DeckSpec | None, origin: Origin
) -> dict[str, int]:
    """Return the `copies` of each card, in the deck's order or else alphabetically."""
    cards = sorted(copies, key=natural_key)
    if deck is not None:
        kinds = kinds_in(deck)
        places = places_in(list(kinds), cards)
        if places is not None:
            cards = [card for _, card in sorted(zip(places, cards, strict=True))]
        is_named = places is not None or are_numbering(cards) or str(deck).isdecimal()
        if not is_named or [copies[card] for card in cards] != list(kinds.values()):
            raise origin.error(
                f"its cards ({listing(cards)}) are not those of the deck {shown(str(deck))}"
            )
    return {card: copies[card] for card in cards}
