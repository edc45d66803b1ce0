"""A reading is accepted only if the first records bear it out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, groupby, zip_longest
from string import digits
from typing import TypeAlias

import numpy as np

from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.exact.games import BRIDGE_HAND
from shufflestats.files.contents import Contents, usual_order
from shufflestats.files.majority import agreement, most
from shufflestats.files.source import Options, Origin, ParsedFile
from shufflestats.files.spelling import folded, loose_names
from shufflestats.stats.replacement import fits_replacement, mean_surplus

Sample: TypeAlias = Sequence[list[str]]

# Fewer bad records than this are slips, and need no common cause.
_FEWEST_WITH_A_CAUSE = 5
_PLACES_JUDGED = 60
_DUE_COLLISIONS = 10
_DUE_REPEATS_DOWN = 3


def confirmed(
    contents: Contents, records: Sample, reading: ParsedFile, origin: Origin, options: Options
) -> Contents:
    """Return what the records hold, or raise an error that names the doubt and the flag."""
    is_table = reading.layout == "rows" and not origin.is_code
    if is_table and options.layout != "rows" and not contents.symbols:
        _refuse_hands_in_columns(records, contents, origin)
    if is_table and not reading.is_certain:
        _refuse_odd_column(records, contents, reading, origin, options)
    _name_shared_cause(records, contents, reading, origin, options)
    if not (contents.deck or contents.symbols or options.layout == "hands"):
        _refuse_unlike_hands(records, contents, reading, origin)
    if options.layout is None and not contents.symbols:
        _refuse_other_cuts(records, contents, origin, options)
    if reading.layout == "rows" and not options.skip_bad and not contents.symbols:
        return as_picks(contents, records, origin, options) or contents
    return contents


def _refuse_hands_in_columns(records: Sample, contents: Contents, origin: Origin) -> None:
    """Refuse rows that repeat cards, if the columns are too free of repeats for chance."""
    seen = set(chain(*records))
    copies = Counter(contents.deck or seen)
    repeating = sum(_repeats_past(record, copies) for record in records)
    if repeating < max(2, len(records) / 10):  # So few are slips.
        return
    columns = [list(filter(None, column)) for column in zip_longest(*records)]
    repeats = sum(len(column) - len(set(column)) for column in columns)
    lengths = np.array(list(map(len, columns)))
    due = mean_surplus(lengths, np.ones(len(seen), dtype=int)).sum()
    if due >= _DUE_REPEATS_DOWN + 10 * repeats:
        raise origin.error(
            "its rows repeat cards and its columns do not, so each column may be a hand. Give "
            "--layout columns, or --layout rows"
        )


def _repeats_past(record: list[str], copies: Counter[str]) -> bool:
    """Tell whether a record holds some card of the deck more often than the deck does."""
    return any(count > copies[name] > 0 for name, count in Counter(record).items())


def _faults(records: Sample, contents: Contents) -> list[tuple[list[str], set[str], set[str]]]:
    """Return each record that no hand could be, with its surplus and its foreign names."""
    deck = Counter(contents.deck)
    known = loose_names(deck)
    faults = []
    for record in records if deck else ():
        if 2 * len(record) < contents.size and deck.keys().isdisjoint(record):
            continue  # A label or a remark.
        names = [name if name in deck else known.get(folded(name), name) for name in record]
        if extra := set(Counter(names) - deck):
            faults.append((names, extra & deck.keys(), extra - deck.keys()))
    return faults


def _name_shared_cause(
    records: Sample, contents: Contents, reading: ParsedFile, origin: Origin, options: Options
) -> None:
    """Name what the bad records have in common. Refuse hands that skipping them would spoil."""
    faults = _faults(records, contents)
    if len(faults) < _FEWEST_WITH_A_CAUSE:
        return
    columns = Counter(
        column
        for names, surplus, foreign in faults
        for column, name in zip(reading.columns, names, strict=False)
        if name in surplus or name in foreign
    )
    suspects = [column for column, count in columns.items() if count >= 0.9 * len(faults)]
    strangers = Counter(name for _, _, foreign in faults for name in foreign)
    if len(suspects) == 1:
        cause = f"The bad records go wrong in column {suspects[0]}, which may hold no cards"
        # Leaving out the rows that show it would keep that column in all the others.
        if not contents.is_whole and (len(strangers) != 1 or strangers.total() < len(faults)):
            raise origin.error(f"{cause[0].lower()}{cause[1:]}. Give --columns")
        origin.hints.append(f"{cause} (see --columns).")
    if shared := [shown(name) for name, count in strangers.items() if 2 * count > len(faults)]:
        origin.hints.append(f"Most bad records hold {listing(shared)}, which the deck lacks.")
    repeats = sum(bool(surplus) for _, surplus, _ in faults)
    if repeats >= _FEWEST_WITH_A_CAUSE and not contents.is_whole and options.skip_bad:
        copies = np.array(list(Counter(contents.deck).values()))
        chance = -np.expm1(-mean_surplus(np.array([contents.size]), copies)[0])
        if repeats > 0.4 * chance * len(records):
            raise origin.error(
                f"{repeats:,} of the first hands repeat a card, as hands from a shoe do, and "
                "leaving those out would bias the rest. Give --deck, such as 6x52"
            )


def _refuse_unlike_hands(
    records: Sample, contents: Contents, reading: ParsedFile, origin: Origin
) -> None:
    """Refuse hands of an unknown deck, unless any card seems able to come at any place."""
    places = [set(column) for column in zip(*records, strict=False)]
    is_apart = [
        place.isdisjoint(chain(*places[:at], *places[at + 1 :])) and len(place) < len(records) / 2
        for at, place in enumerate(places[:_PLACES_JUDGED])
    ]
    is_fixed = [len(place) == 1 and len(records) >= 12 for place in places]
    if contents.is_ragged or (len(places) > 1 and any(is_apart + is_fixed)):
        columns = f" of the columns {listing(reading.columns)}" if reading.columns else ""
        raise origin.error(
            f"the records{columns} are neither whole decks that agree nor hands of a known deck. "
            f"The first is {listing(list(map(shown, records[0])))}. Give --deck, --columns "
            "or --layout"
        )


def _refuse_odd_column(
    records: Sample, contents: Contents, reading: ParsedFile, origin: Origin, options: Options
) -> None:
    """Refuse a column that is unlike the next, if nothing else shows that it holds cards."""
    rows = [record for record in records if len(record) == len(reading.columns) > 2]
    is_given = options.deck is not None and (contents.is_whole or contents.vocabulary == "name")
    if contents.vocabulary == "playing" or is_given or len(rows) < 3:
        return
    for edge, step in ((0, 1), (-1, -1)):
        turned = [row[::step] for row in rows]
        if contents.is_whole:
            is_odd = _is_label(turned)
        else:
            is_odd = _is_score(turned, contents, is_deck_given=options.deck is not None)
        if is_odd:
            values = listing(usual_order({row[edge] for row in rows}))
            raise origin.error(
                f"column {reading.columns[edge]} holds only {values}, so it may not be cards. The "
                f"columns read were {listing(reading.columns)}. Give --columns, even if it is to "
                "keep them all"
            )


def _is_label(decks: Sample) -> bool:
    """Tell whether all decks open with one name, which lacks the form of a card left unmoved."""
    name = decks[0][0]
    others = {card for deck in decks for card in deck[1:]}
    does_next_move = len({deck[1] for deck in decks}) > 1 or decks[0].count(decks[0][1]) > 1
    if any(deck[0] != name for deck in decks) or name in others or not does_next_move:
        return False
    if name.isdecimal():
        return others.isdisjoint(str(int(name) + step) for step in (-1, 1))
    is_letter = len(name) == 1 and max(map(len, others)) <= 2
    return not is_letter and name.rstrip(digits) not in {card.rstrip(digits) for card in others}


def _is_score(hands: Sample, contents: Contents, is_deck_given: bool) -> bool:
    """Tell whether the first place of some hands takes too few values to be a card."""
    first, second = ({hand[at] for hand in hands} for at in (0, 1))
    # Any other number would by now have been one of its own hand's cards.
    has_room = len(hands) * contents.size > _DUE_COLLISIONS * len(contents.deck) > 0
    is_distinct = all(hand[0] not in hand[1:] for hand in hands)
    if has_room and is_distinct and is_deck_given and first <= set(contents.deck):
        return False
    return 3 * len(first) <= len(second) or (len(first) == 1 and first.isdisjoint(second))


def _refuse_other_cuts(
    records: Sample, contents: Contents, origin: Origin, options: Options
) -> None:
    """Refuse rows that are parts of a deck, or two decks, or four sorted hands."""
    cards = set(chain(*records))
    lines = -(-len(cards) // contents.size)
    joined = [list(chain(*records[at : at + lines])) for at in range(0, len(records), lines)]
    if (
        not contents.is_whole
        and len(joined[0]) == len(cards) > 12
        and agreement(joined) > 0.5
        and lines > 1
    ):
        raise origin.error(
            f"every {lines} {origin.unit}s hold a whole deck. Give --layout blocks if they are one "
            "deck in order, or --layout hands"
        )
    if not contents.is_whole or origin.is_code:
        return
    n = len(cards)
    parts = [record[at : at + n] for record in records for at in range(0, len(record), n)]
    if options.deck is None and contents.size > n > 4 and agreement(parts) > 0.9:
        raise origin.error(
            "each record holds several whole decks, as before and after a shuffle. Name one with "
            "--columns, or give --layout"
        )
    odd, even = ({card for record in records for card in record[at::2]} for at in (0, 1))
    is_varied = any(record != records[0] for record in records)
    if options.deck is None and contents.size > n > 2 and is_varied and odd.isdisjoint(even):
        raise origin.error(
            f"every second cell is one of {listing(usual_order(even))}, so the cards may be cut in "
            "two. Give --separator, or --deck"
        )
    if contents.vocabulary == "playing" and most(map(_is_sorted_deal, records)):
        raise origin.error(
            f"every {BRIDGE_HAND} cards are sorted by suit, as bridge hands are. Name one hand "
            "with --columns, write the deals as PBN, or give --layout rows"
        )


def _is_sorted_deal(cards: list[str]) -> bool:
    hands = [cards[at : at + BRIDGE_HAND] for at in range(0, len(cards), BRIDGE_HAND)]
    runs = [[suit for suit, _ in groupby(card[-1] for card in hand)] for hand in hands]
    return len(hands) == 4 and all(len(suits) == len(set(suits)) > 2 for suits in runs)


def as_picks(
    contents: Contents, records: Sample, origin: Origin, options: Options
) -> Contents | None:
    """Return the contents of picks with replacement, if that is what the repeats look like."""
    seen = set(chain(*records))
    size = len(records[0])
    deck = contents.deck
    if options.deck is None:
        # Otherwise the records may come from a shoe, or from a deck of kinds.
        is_plain = contents.vocabulary != "name"
        if not (is_plain + origin.is_code + (size == len(seen))) > 1:
            return None
        deck = deck if len(set(deck)) == len(deck) > 0 else usual_order(seen)
    copies = Counter(deck)
    surpluses = [(Counter(record) - copies).total() for record in records]
    if np.count_nonzero(surpluses) < _FEWEST_WITH_A_CAUSE or not seen <= copies.keys():
        return None
    # Hands that run down the page repeat along its rows.
    if size > len(deck) or not any(Counter(column) - copies for column in zip_longest(*records)):
        return None
    lengths = np.array(list(map(len, records)))
    rng = np.random.default_rng(0)
    if not fits_replacement(sum(surpluses), lengths, np.array(list(copies.values())), rng):
        return None
    return replace(contents, deck=deck, size=size, with_replacement=True)
