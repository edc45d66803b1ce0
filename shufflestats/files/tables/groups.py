"""Proposals of which lines make one record: those of one key, of one cycle, or of one block."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, islice, pairwise
from operator import itemgetter
from typing import TypeAlias

from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.core.limits import MAX_CARDS
from shufflestats.files.contents import NEARLY_WHOLE
from shufflestats.files.sampling import commonest, most
from shufflestats.files.source import Origin, Record
from shufflestats.files.spelling import folded, is_moment, is_numeral, tidy
from shufflestats.files.tables.frame import Frame
from shufflestats.files.tables.table import Line
from shufflestats.files.titles import KEY, POSITION, START

# A line and its cards. An empty line or a remark has none.
Entry: TypeAlias = tuple[Line, list[str]]
Parting: TypeAlias = Callable[[Iterable[Entry]], Iterator[list[Entry]]]

# These stand in for columns: the end of a line's label, and the place that nested lists share.
_LABEL = -1
_PLACE = -2
_LINES_JUDGED = 3_000


@dataclass(frozen=True, eq=False)
class Reading:
    """A way to read a table: the cards of each line, and the lines of each record.

    Attributes
    ----------
    parting : callable, optional
        Gives the lines of each record. Without it, each line is one.
    keys : sequence of int
        The columns that part the records.
    position : int, optional
        The column that gives the order of a record's lines.
    shared : sequence of int
        The columns of cards that all lines of a record share, as seats share a flop.
    needs_decks : bool
        Whether it cuts where nothing marks a cut, which only whole decks can bear out.
    """

    frame: Frame
    parting: Parting | None = None
    keys: Sequence[int] = ()
    position: int | None = None
    shared: Sequence[int] = ()
    needs_decks: bool = False

    @property
    def is_titled(self) -> bool:
        """Whether a title says that its key numbers the records."""
        return bool(self.keys) and bool(KEY.fullmatch(self.frame.title(self.keys[-1])))

    @property
    def flag(self) -> str:
        """What asks for these lines to make a record."""
        if not self.keys or self.keys[-1] < 0:
            return "--layout blocks" if self.parting else "--layout rows"
        title = self.frame.title(self.keys[-1])
        return f"--group-by {shown(title) if title else self.keys[-1] + 1}"

    def records(self, lines: Iterable[Line], origin: Origin) -> Iterator[Record]:
        """Return the records in some lines, and note what is left out."""
        entries = self.frame.body(lines, origin)
        if self.parting is None:
            return (Record(origin, line.place, cards) for line, cards in entries if cards)
        return (self._joined(group, origin) for group in self.parting(entries))

    def notes(self, are_decks: bool) -> list[str]:
        """Return what the user is told if it is chosen."""
        frame = self.frame
        notes = [frame.note] if frame.note else []
        if keys := [at for at in self.keys if at >= 0]:
            notes.append(f"Column {listing(frame.named(keys))} parts the records.")
        elif self.parting and not (frame.is_narrow or are_decks):
            notes.append("The hands of one deal make one record (see --layout=rows).")
        if self.position is not None:
            notes.append(f"Column {frame.named([self.position])[0]} orders the cards.")
        return notes

    def _joined(self, group: list[Entry], origin: Origin) -> Record:
        place = group[0][0].place
        if self.position is not None:
            if (places := _places(group, self.position)) is None:
                cards = [card for _, held in group for card in held]
                return Record(origin, place, cards, "a position is missing or comes twice")
            group = [group[at] for at in sorted(range(len(group)), key=places.__getitem__)]
        if not self.shared:
            return Record(origin, place, [card for _, held in group for card in held])
        own = [
            line._replace(cells=["" if at in self.shared else c for at, c in enumerate(line.cells)])
            for line, _ in group[:-1]
        ]
        return Record(origin, place, [*chain(*map(self.frame.cards, own)), *group[-1][1]])


def _cell(line: Line, column: int) -> str:
    if column == _LABEL:
        return " ".join(line.label.split()[-2:])
    if column == _PLACE:
        return str(line.place)
    return tidy(line.cells[column]) if column < len(line.cells) else ""


def _places(group: list[Entry], column: int) -> list[int] | None:
    """Return the numbers in a column of one record's lines, if they are all different."""
    cells = [line.cells[column] for line, _ in group if column < len(line.cells)]
    places = list(map(int, map(tidy, filter(is_numeral, cells))))
    return places if len(set(places)) == len(group) else None


def _by_key(keys: Sequence[int], entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Part lines where a key changes. An empty key, as under a merged cell, is the one above."""
    written_in = itemgetter(*keys) if min(keys) >= 0 else None
    group: list[Entry] = []
    above = [""] * len(keys)
    widest = max(keys)
    last = None
    for entry in entries:
        line, cards = entry
        # Most lines write their key just as the one before did, which is quick to see.
        written = written_in(line.cells) if written_in and len(line.cells) > widest else line
        if cards and written != last:
            last = written
            key = [_cell(line, at) or old for at, old in zip(keys, above, strict=True)]
            if group and key != above:
                yield group
                group = []
            above = key
        if cards:
            group.append(entry)
    yield from [group] if group else []


def _by_mended_key(keys: Sequence[int], entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Part lines where a key changes, unless it is back after one line, which is then a slip."""
    held: list[list[Entry]] = []
    for group in _by_key(keys, entries):
        held.append(group)
        if len(held) == 3:
            ends = [[_cell(one[0][0], at) for at in keys] for one in held[::2]]
            is_slip = len(held[1]) == 1 and ends[0] == ends[1] and len(held[0] + group) > 2
            held = [[*chain(*held)]] if is_slip else held
            yield from [] if is_slip else [held.pop(0)]
    yield from held


def _by_scattered_key(key: int, entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Gather the lines of each key, as where all first cards come first, and then all second."""
    groups = defaultdict(list)
    for line, cards in entries:
        if cards:
            groups[_cell(line, key)].append((line, cards))
    return iter(groups.values())


def _by_cycle(column: int, entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Part lines where a column of positions or seats starts over."""
    group: dict[str, Entry] = {}
    for line, cards in entries:
        if cards and (value := _cell(line, column)) in group:
            yield list(group.values())
            group = {}
        if cards:
            group[value] = (line, cards)
    yield from [list(group.values())] if group else []


def _by_gaps(size: int, entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Part lines at labels and empty lines.

    Given a record's `size` in lines, close stray empty lines, and cut blocks of several records.
    """
    slack = size + int(size * (1 - NEARLY_WHOLE))
    held: list[Entry] = []
    is_labelled = False
    for has_cards, run in groupby(entries, lambda entry: bool(entry[1])):
        if not has_cards:
            is_labelled = any([line.cells for line, _ in run])  # noqa: C419
            continue
        block = list(islice(run, slack + 2 if size else MAX_CARDS + 1))
        is_rest = len(held) + len(block) <= slack and max(len(held), len(block)) < size
        if held and (is_labelled or not is_rest):
            yield held
            held = []
        held += block
        while size and len(held) > slack + 1:
            yield held[:size]
            held = held[size:] + list(islice(run, size))  # noqa: B031
    yield from [held] if held else []


def every(count: int, frame: Frame) -> Reading:
    """Return the reading in which so many lines make a record, with nothing between records."""

    def parting(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
        filled = (entry for entry in entries if entry[1])
        return iter(lambda: list(islice(filled, count)), [])

    return Reading(frame, parting)


def proposed_groupings(frame: Frame) -> Iterator[Reading]:
    """Yield each reading of a frame in which several lines make a record."""
    table = frame.table
    entries = list(islice(frame.body(table.sample, Origin("")), _LINES_JUDGED))
    lines = [line for line, cards in entries if cards]
    if len(lines) < 2:
        return
    columns = [*frame.others, *([_LABEL] if lines[0].label else [])]
    columns += [_PLACE] if lines[0].place == lines[1].place else []
    changes = {at: len(list(_by_key([at], entries))) for at in columns}
    positions = [at for at in columns if POSITION.fullmatch(frame.title(at))]
    slow = [at for at in columns if 1 < changes[at] <= 0.75 * len(lines) and at not in positions]
    slow = [at for at in slow if not is_moment(_cell(lines[0], at))] or slow
    titled = [at for at in columns if KEY.fullmatch(frame.title(at))]
    if (name := table.options.group_by) is not None:
        called = {at: (folded(frame.title(at)), str(at + 1)) for at in frame.others}
        asked = [at for at in called if folded(name) in called[at]]
        if not asked:
            return
        slow = [at for at in asked if changes[at] < len(lines)]
        titled = [at for at in titled if changes[at] < changes[asked[0]]] if slow else asked
    partings: list[tuple[Parting, list[int]]] = []
    for key in slow:
        keys = [*(at for at in titled if changes[at] < changes[key]), key]
        partings.append((partial(_by_mended_key if key in titled else _by_key, keys), keys))
    fast = [at for at in columns if at not in (*slow, *positions) and changes[at] > 1]
    is_melted = any(changes[at] < len(lines) / 2 for at in positions)
    if frame.is_narrow and not set(slow) & set(titled) and not (name and slow):
        for key in [at for at in fast if at in titled] or fast * is_melted:
            partings.append((partial(_by_scattered_key, key), [key]))
    elif not frame.is_narrow and name is None:  # The table may be sorted by seat.
        partings += [(partial(_by_scattered_key, at), [at]) for at in fast if at in titled]
    for parting, keys in partings:
        yield _completed(frame, parting, keys, entries)
    if name is not None or frame.needs_decks:
        return
    for at in [*positions, *fast] if not set(slow) & set(titled) else ():
        if _cycles([_cell(line, at) for line in lines]) or (at in positions and not is_melted):
            yield _completed(frame, partial(_by_cycle, at), [], entries)
    for size in _block_sizes(frame, entries):
        is_cut = 0 < size < max(map(len, _by_gaps(0, entries)))
        yield Reading(frame, partial(_by_gaps, size), needs_decks=is_cut)


def _cycles(values: list[str]) -> bool:
    """Tell whether some values come round in one order, as seats and positions do."""
    steps = {pair for pair in pairwise(values) if pair[1] != values[0]}
    return values.count(values[0]) > 1 and len(dict(steps)) == len(steps) > 0


def _block_sizes(frame: Frame, entries: list[Entry]) -> list[int]:
    """Return how many lines a record between gaps may have; 0 leaves the blocks as they are."""
    lengths = list(map(len, _by_gaps(0, entries)))
    if not frame.is_narrow:
        return [0] if 1 < len(lengths) < sum(lengths) / 1.5 else []
    deck = frame.table.options.deck
    distinct = len({folded(card) for _, cards in entries for card in cards if frame.is_card(card)})
    if frame.table.options.layout == "hands":
        return [0] if len(lengths) > 2 else []
    return list(dict.fromkeys([0, commonest(lengths), len(deck) if deck else distinct]))


def _completed(frame: Frame, parting: Parting, keys: list[int], entries: list[Entry]) -> Reading:
    """Return a reading with the column that orders its lines, and the cards that they share."""
    groups = list(parting(entries))
    if not frame.is_narrow:
        cells = {
            at: [{_cell(line, at) for line, _ in one} for one in groups] for at in frame.columns
        }
        shared = [at for at in cells if max(map(len, cells[at])) == 1]
        return Reading(frame, parting, keys, shared=shared if len(shared) < len(cells) else ())

    def orders_lines(column: int) -> bool:
        found = [_places(group, column) for group in groups]
        is_run = most(places and max(places) - min(places) < len(places) for places in found)
        is_new = any(places and places != sorted(places) for places in found)
        pairs = {(cards[0], _cell(line, column)) for line, cards in chain(*groups)}
        is_cards_number = len(pairs) == len(dict(pairs))
        is_start = START.fullmatch(frame.title(column))
        return is_run and is_new and not (is_cards_number or is_start)

    others = [at for at in frame.others if at not in keys]
    titled = [at for at in others if POSITION.fullmatch(frame.title(at))]
    titled = [at for at in titled if is_numeral(_cell(groups[0][0][0], at))]
    candidates = titled or list(filter(orders_lines, others))
    if len(candidates) > 1:
        raise frame.table.origin.error(
            f"columns {listing(frame.named(candidates))} could each give the order of the cards. "
            "Call just one 'position'"
        )
    return Reading(frame, parting, keys, next(iter(candidates), None))
