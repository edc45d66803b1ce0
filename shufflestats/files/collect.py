"""Checking every record, and keeping the good ones as small integers."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, groupby, islice
from operator import attrgetter

import numpy as np

from shufflestats.core.arrays import Flags, Ints
from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.core.limits import MAX_CARDS, require_memory
from shufflestats.core.values import plain_name
from shufflestats.engine.batch import index_dtype
from shufflestats.files.contents import Contents, usual_order
from shufflestats.files.problems import Faults, advice_on, problem_with
from shufflestats.files.records import CardRecords
from shufflestats.files.source import Options, Origin, Record
from shufflestats.files.spelling import folded, is_number, loose_names, spelled

_CELLS_AT_ONCE = 20_000
_MOST_PROBLEMS_KEPT = 1_000
_MOST_SPELLINGS = 200_000
_FOREIGN = -1
_EMPTY = -2


class _Memo(dict[str, int]):
    """Remembers the kind of each cell, at half the cost of `functools.cache`."""

    def __init__(self, find: Callable[[str], int]) -> None:
        self._find = find

    def __missing__(self, cell: str) -> int:
        if len(self) > _MOST_SPELLINGS:
            self.clear()
        self[cell] = self._find(cell)
        return self[cell]


class Collector:
    """Takes records in order, and makes `Records` of them. A kind is an index into the names."""

    def __init__(
        self, contents: Contents, origin: Origin, options: Options, columns: tuple[int, ...] = ()
    ) -> None:
        self._contents = contents
        self._origin = origin
        self._options = options
        self._copies = np.array(list(Counter(contents.deck).values()), dtype=np.intp)
        known = dict.fromkeys(contents.deck or contents.symbols)
        self._kinds = {name: kind for kind, name in enumerate(known)}
        self._loose = loose_names(known)
        self._respelled: dict[str, str] = {}
        self.kind_of = _Memo(self._find).__getitem__
        self._block = max(_CELLS_AT_ONCE // max(contents.size, len(known)), 1)
        self._parts: list[tuple[Ints, Ints, Ints, Flags]] = []
        self._files: list[tuple[int, str]] = []
        self._kept = 0
        self._has_gap = False
        self._problems: list[str] = []
        self._left_out = 0
        self._faults = Faults(contents, columns)
        # The first bad record, what is wrong with it, and the flag that may mend that.
        self._first_bad: tuple[Record, str, str] | None = None

    def add_records(self, records: Iterator[Record]) -> None:
        """Check and keep records, until they end or there are enough."""
        limit = self._options.limit or 2**62
        while block := list(islice(records, min(self._block, limit - self._kept))):
            is_last = self._is_stopped
            for origin, group in groupby(block, attrgetter("origin")):
                same = list(group)
                if origin is not self._origin:
                    self._files.append((self._kept, self._unit(origin)))
                _, places, cards, problems, *_ = zip(*same, strict=True)
                kinds = np.fromiter(map(self.kind_of, chain.from_iterable(cards)), np.int32)
                lengths = np.array(list(map(len, cards)))
                are_sound = np.array([not problem for problem in problems])
                self._add(kinds, lengths, np.array(places), are_sound, same.__getitem__)
            if is_last:
                break

    @property
    def _is_stopped(self) -> bool:
        """Whether a bad record ends the reading, after one more block shows any others like it."""
        return self._first_bad is not None and not self._options.skip_bad

    def add_array(self, array: Ints, names: list[str], places: Ints) -> None:
        """Check and keep records of indices into `names`; any other number stands for itself."""
        kinds = np.array([*map(self.kind_of, names), _FOREIGN], dtype=np.int32)

        def record(start: int, at: int) -> Record:
            row = array[start + at].tolist()
            cards = [names[index] if 0 <= index < len(names) else str(index) for index in row]
            return Record(self._origin, int(places[start + at]), cards)

        for start in range(0, len(array), 5 * self._block):
            if self._is_stopped:
                break
            block = np.asarray(array[start : start + 5 * self._block])
            indices = np.where((block >= 0) & (block < len(names)), block.astype(np.intp), -1)
            lengths = np.full(len(block), block.shape[1])
            where = places[start : start + len(block)]
            self._add(kinds[indices].ravel(), lengths, where, lengths > 0, partial(record, start))

    def _add(
        self, kinds: Ints, lengths: Ints, places: Ints, good: Flags, record: Callable[[int], Record]
    ) -> None:
        """Check and keep some records, whose kinds of card are strung together."""
        contents = self._contents
        owners = np.repeat(np.arange(len(lengths)), lengths)
        if kinds.min(initial=0) < 0:
            good[owners[kinds == _FOREIGN]] = False
            owners = owners[kinds >= 0]
            kinds = kinds[kinds >= 0]
            lengths = np.bincount(owners, minlength=len(lengths))
        if contents.is_ragged:
            good &= (lengths > 0) & (lengths <= MAX_CARDS)
        else:
            good &= lengths == contents.size
        if (n := len(self._copies)) and not contents.with_replacement:
            counts = np.bincount(owners * n + kinds, minlength=n * len(lengths))
            good &= (counts.reshape(-1, n) <= self._copies).all(axis=1)
        after_gap = np.append(self._has_gap, np.zeros(len(good), dtype=np.bool_))
        for at in np.flatnonzero(~good).tolist():
            after_gap[at + 1] = self._reject(record(at)) or after_gap[at]
        self._has_gap = bool(after_gap[-1])
        self._kept += int(good.sum())
        require_memory(2 * self._kept * contents.size, "the records", "Read fewer, with --trials.")
        small = kinds.astype(index_dtype(len(self._kinds) + 1))[good[owners]]
        self._parts.append(
            (
                small,
                lengths[good].astype(np.uint32),
                places[good].astype(np.uint32),
                after_gap[:-1][good],
            )
        )

    def records(self, layout: str, notes: list[str]) -> CardRecords:
        """Return all that was kept."""
        contents = self._contents
        if self._first_bad is not None and (self._kept or self._is_stopped):
            record, problem, advice = self._first_bad
            if cause := self._faults.shared_cause(self._kept):
                problem = f"{problem}. That is no slip to skip: many records {cause}."
                raise record.origin.error(problem, record.place)
            if self._is_stopped:
                skip = " --skip-bad goes on without it." if self._kept >= self._left_out else ""
                raise record.origin.error(f"{problem}.{advice}{skip}", record.place)
        if not self._kept:
            reasons = f"; {listing(self._problems[:1], self._left_out)}" if self._left_out else ""
            raise self._origin.error(f"it holds no good record{reasons}")
        kinds, lengths, places, after_gap = map(np.concatenate, zip(*self._parts, strict=True))
        self._parts.clear()
        names = list(self._kinds)
        if not self._loose:  # The deck is whatever was seen.
            names = list(usual_order(names[kind] for kind in np.unique(kinds)))
            ranks = {name: rank for rank, name in enumerate(names)}
            kinds = np.array([ranks.get(name, 0) for name in self._kinds], kinds.dtype)[kinds]
        if np.ptp(lengths):
            require_memory(self._kept * int(lengths.max()), "the records", "Read fewer.")
            cards = np.full((self._kept, lengths.max()), len(names), dtype=kinds.dtype)
            cards[np.arange(lengths.max()) < lengths[:, None]] = kinds
        else:
            cards = kinds.astype(index_dtype(len(names)), copy=False).reshape(self._kept, -1)
        if contents.symbols:
            layout = "riffles"
            cards = np.ascontiguousarray(cards[:, ::-1]) if self._options.bottom_first else cards
        elif not contents.is_whole:
            layout = "hands"
        if respelled := [
            f"{shown(cell)} as {shown(name)}" for cell, name in self._respelled.items()
        ]:
            notes = [*notes, f"Read {listing(respelled)}."]
        return CardRecords(
            layout=layout,
            names=np.array(names),
            cards=cards,
            source=self._origin.name,
            notes=tuple(filter(None, [*notes, contents.note])),
            left_out=self._left_out,
            problems=tuple(self._problems),
            _contents=contents,
            _unit=self._origin.unit,
            _places=places,
            _after_gap=after_gap,
            _is_from_code=self._origin.is_code,
            _alerts=tuple(self._origin.alerts),
            _other_values=self._origin.other_values,
            _files=tuple(self._files),
            _people={
                f"{self._unit(origin)} {place}": name
                for origin in (self._origin, *self._origin.parts)
                for place, name in origin.people.items()
            },
        )

    def _unit(self, origin: Origin) -> str:
        return origin.unit if origin is self._origin else f"{origin.name}, {origin.unit}"

    def _find(self, cell: str) -> int:
        name = spelled(cell, self._contents.vocabulary)
        if name and name not in self._kinds:
            if usual := self._loose.get(folded(name)):
                if not self._contents.symbols:
                    self._respelled[name] = usual
                name = usual
            elif self._contents.vocabulary == "number" and not is_number(name):
                return _FOREIGN
            elif not self._loose and len(self._kinds) < MAX_CARDS:
                self._kinds[plain_name("a card's name", name)] = len(self._kinds)
        return self._kinds.get(name, _FOREIGN) if name else _EMPTY

    def _reject(self, record: Record) -> bool:
        """Deal with a record that is not good, and tell whether it was meant for one."""
        cells = [cell.strip() for cell in record.cards if self.kind_of(cell) != _EMPTY]
        foreign = [cell for cell in cells if self.kind_of(cell) == _FOREIGN]
        is_text = foreign[:1] == cells[:1] and len(cells) <= 2 * len(foreign)
        is_short = 2 * len(cells) < self._contents.size or len(cells) == 1 < self._contents.size
        if not (record.problem or record.origin.is_function) and is_text and is_short:
            record.origin.pass_over("what holds no cards", record.place)
            return False
        known = list(self._kinds)
        names = [known[kind] for kind in map(self.kind_of, cells) if kind >= 0]
        problem = record.problem or problem_with(names, foreign, self._contents)
        if record.origin.is_function:
            raise record.origin.error(problem, record.place)
        if not record.problem:
            self._faults.add([known[k] if (k := self.kind_of(c)) >= 0 else c for c in cells])
        if self._first_bad is None and not record.is_void:
            advice = advice_on(names + foreign, self._contents, self._options.deck is not None)
            self._first_bad = (record, problem, "" if record.problem else advice)
        self._left_out += 1
        if len(self._problems) < _MOST_PROBLEMS_KEPT:
            self._problems.append(f"{self._unit(record.origin)} {record.place}: {problem}")
        return True
