"""Long tables: a card a row, beside the deck that it belongs to and perhaps its position."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from shufflestats.core.layout import listing
from shufflestats.files.majority import are_whole_decks, most
from shufflestats.files.source import ParsedFile, Record, Row
from shufflestats.files.spelling import is_moment, is_number, tidy
from shufflestats.files.tables.frame import Frame
from shufflestats.files.tables.titles import KEY, POSITION, START


def long_reading(frame: Frame) -> ParsedFile | None:
    """Return the decks in a table with one column of cards, if another column parts them."""
    origin = frame.table.origin
    card = frame.columns[0]
    sample = [row for row in frame.table.filled[frame.top :] if _cell(row, card)]
    title = dict.fromkeys(frame.others, "") | dict(enumerate(map(str.strip, frame.titles)))
    keys = _key_columns(frame, sample, title)
    if not (keys or (sample and any(POSITION.fullmatch(title[at]) for at in frame.others))):
        return None
    # A melted DataFrame lists every deck's first card, then every deck's second.
    is_scattered = bool(keys) and 2 * len(list(_grouped(sample, keys, False))) > len(sample)
    rows: Iterable[Row] = (row for row in frame.body() if row.cells)
    if is_scattered:
        rows = sample = list(rows)
    decks = list(_grouped(sample, keys, is_scattered))
    position = _position_column(frame, decks, [at for at in frame.others if at not in keys], title)
    origin.leave_out_columns(
        frame.named([at for at in frame.others if at not in (*keys, position)])
    )
    if not keys:  # Then a deck ends where its positions start over.
        return None if position is None else _by_positions(frame, rows, position)
    key_names = listing(frame.named(keys))
    order = "the rows" if position is None else f"column {frame.named([position])[0]}"
    origin.notes.append(f"Column {key_names} parts the records, in the order of {order}.")
    groups = _grouped(rows, keys, is_scattered)
    return ParsedFile("blocks", (_record(frame, deck, position) for deck in groups))


def _key_columns(frame: Frame, sample: list[Row], title: dict[int, str]) -> list[int]:
    """Return the columns that say which record a row belongs to."""
    cards = [_cell(row, frame.columns[0]) for row in sample]
    titled = [at for at in frame.others if KEY.fullmatch(title[at])]
    positions = [at for at in frame.others if POSITION.fullmatch(title[at])]
    starts = {}  # The rows at which each possible key changes.
    for at in frame.others:
        values = [_cell(row, at) for row in sample]
        is_filled = at in titled or all(values)
        is_cards_own = len(set(zip(cards, values, strict=True))) == len(set(cards)) < len(cards) / 2
        is_other = is_cards_own or at in positions
        if is_filled and not is_other and 1 < len(set(values)) <= len(sample) / 2:
            starts[at] = {group[0].place for group in _grouped(sample, [at], is_scattered=False)}
    ranked = sorted(starts, key=lambda at: (at not in titled, is_moment(_cell(sample[0], at))))
    slow = [at for at in ranked if 2 * len(starts[at]) <= len(sample)]

    def records(keys: list[int]) -> list[list[str]]:
        groups = _grouped(sample, keys, keys[0] not in slow)
        return [[_cell(row, frame.columns[0]) for row in group] for group in groups]

    def is_one_deal(key: int) -> bool:  # Its positions never start over, and no card comes twice.
        groups = list(_grouped(sample, [key], is_scattered=False))
        is_placed = any(most(_places(group, at) for group in groups) for at in positions)
        return is_placed and all(len(set(record)) == len(record) for record in records([key]))

    def subdivides(at: int, key: int) -> bool:
        lengths = Counter(map(len, records([key, at])))
        is_even = max(lengths.values()) >= 0.9 * lengths.total() - 1
        return starts[key] < starts[at] and (at in titled or (is_even and not is_one_deal(key)))

    choices = [[key, *(at for at in slow if subdivides(at, key))] for key in slow]
    choices += [[at] for at in ranked]
    if whole := [keys for keys in choices if are_whole_decks(records(keys))]:
        return whole[0]
    # Hands that are interleaved need a title to say so.
    if len(ranked) > 1 and [title[at] for at in slow] == ["variable"]:  # As pandas melts a table.
        return [at for at in ranked if at not in slow][:1]
    if set(titled) & set(slow) or (slow and ranked[0] not in titled):
        return choices[0]
    return ranked[:1] if positions or set(titled) & set(ranked) else []


def _cell(row: Row, column: int) -> str:
    return tidy(row.cells[column]) if column < len(row.cells) else ""


def _grouped(rows: Iterable[Row], keys: list[int], is_scattered: bool) -> Iterator[list[Row]]:
    """Yield the rows of each record. An empty key, as under a merged cell, is the one above."""
    above = [""] * len(keys)

    def key_of(row: Row) -> tuple[str, ...]:
        above[:] = [_cell(row, at) or old for at, old in zip(keys, above, strict=True)]
        return tuple(above)

    if not is_scattered:
        return (list(group) for _, group in groupby(rows, key_of))
    groups = defaultdict(list)
    for row in rows:
        groups[key_of(row)].append(row)
    return iter(groups.values())


def _places(deck: list[Row], column: int) -> list[int] | None:
    """Return the numbers in a column of one record's rows, if they are all different."""
    places = [int(cell) for row in deck if is_number(cell := _cell(row, column))]
    return places if len(set(places)) == len(deck) else None


def _position_column(
    frame: Frame, decks: list[list[Row]], others: list[int], title: dict[int, str]
) -> int | None:
    """Return the column that gives the order of each record's rows, if one does."""
    card = frame.columns[0]

    def orders_rows(column: int) -> bool:
        found = [_places(deck, column) for deck in decks]
        is_run = most(places and max(places) - min(places) < len(places) for places in found)
        is_new = any(places and places != sorted(places) for places in found)
        pairs = {(_cell(row, card), _cell(row, column)) for deck in decks for row in deck}
        is_cards_number = len(pairs) == len(dict(pairs))
        return is_run and is_new and not is_cards_number and not START.fullmatch(title[column])

    titled = [at for at in others if POSITION.fullmatch(title[at])]
    titled = [at for at in titled if most(is_number(_cell(row, at)) for row in decks[0])]
    candidates = titled or list(filter(orders_rows, others))
    if len(candidates) > 1:
        names = listing(frame.named(candidates))
        raise frame.table.origin.error(
            f"columns {names} could each give the order of the cards. Call just one 'position'"
        )
    return next(iter(candidates), None)


def _by_positions(frame: Frame, rows: Iterable[Row], position: int) -> ParsedFile:
    def decks() -> Iterator[list[Row]]:
        deck: dict[str, Row] = {}
        for row in rows:
            if _cell(row, position) in deck:
                yield list(deck.values())
                deck = {}
            deck[_cell(row, position)] = row
        yield list(deck.values())

    return ParsedFile("blocks", (_record(frame, deck, position) for deck in decks()))


def _record(frame: Frame, deck: list[Row], position: int | None) -> Record:
    origin = frame.table.origin
    cards = [_cell(row, frame.columns[0]) for row in deck]
    if position is None or not any(cards):
        return Record(origin, deck[0].place, cards)
    if (places := _places(deck, position)) is None:
        return Record(origin, deck[0].place, cards, "a position is missing or comes twice")
    in_order = [card for _, card in sorted(zip(places, cards, strict=True))]
    return Record(origin, deck[0].place, in_order)
