"""Trying every proposal, and choosing among the readings that were accepted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.layout import counted, listing
from shufflestats.core.limits import MAX_COUNTS_CHARACTERS, MAX_TRIALS
from shufflestats.files.contents import Contents
from shufflestats.files.counts.grid import choice, grid_in, in_long_form, unwrapped
from shufflestats.files.counts.proof import Reading
from shufflestats.files.counts.proposals import proposals
from shufflestats.files.counts.text import Line, lines_of
from shufflestats.files.counts.words import NoReadingError, Proof, is_number
from shufflestats.files.records import CountRecords, Records
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.tally import NO_LIMIT, Rival, Tally, fair_rival

# Counts with a lower p-value than this would be convicted, so their rivals are tried at once.
_PLAINLY_UNEVEN = 1e-4


def read_counts(rows: Iterable[Row], origin: Origin, options: Options) -> Records:
    """Return the counts in some rows: of one position, of one card, of a table, or of orders."""
    if options.limit is not None:
        raise origin.error(NO_LIMIT)
    kept, is_whole = first_rows(rows, MAX_COUNTS_CHARACTERS)
    if not is_whole:
        raise origin.error(f"a table of counts may have {MAX_COUNTS_CHARACTERS:,} characters")
    if origin.has_header and options.header is None:
        options = replace(options, header=True)
    return _records(kept, origin, options, options.deck)


def first_rows(rows: Iterable[Row], characters: int) -> tuple[list[Row], bool]:
    """Return the rows that begin within so many characters, and whether they all end there."""
    kept = []
    for row in rows:
        kept.append(row)
        characters -= len(row.cells) + sum(map(len, row.cells))
        if characters < 0:
            break
    return kept, characters >= 0


def _records(rows: list[Row], origin: Origin, options: Options, deck: DeckSpec | None) -> Records:
    try:
        reading = best_reading(rows, replace(options, deck=deck))
    except NoReadingError as refusal:
        raise origin.error(refusal.problem, refusal.place) from None
    tally = reading.tally
    if not 0 < tally.trials <= MAX_TRIALS:
        raise origin.error(f"its counts add up to {tally.trials:,}, not 1 to {MAX_TRIALS:,}")
    if not are_even(tally) and (rival := fair_rival(tally, are_even)):
        raise origin.error(rival.advice)
    notes = [_described(tally), *origin.notes]
    if places := sorted({line.place for line in reading.found.grid.outside}):
        notes.append(f"Not counts: {origin.unit}{'s' * (len(places) > 1)} {listing(places)}.")
    if abs(tally.trials - 100) <= 1:
        notes.append("They add up to about 100. If they are percentages, give the counts.")
    names = tally.cards or tally.outcomes
    return CountRecords(
        layout="counts",
        names=np.array(names),
        cards=np.empty((0, tally.n), dtype=np.intp),
        source=origin.name,
        notes=tuple(notes),
        left_out=0,
        problems=(),
        _contents=Contents(tuple(np.repeat(names, tally.copies).tolist()), tally.n, "name"),
        _tally=tally,
        _read_with_deck=partial(_records, rows, origin, options),
    )


def best_reading(rows: Sequence[Row], options: Options, is_whole: bool = True) -> Reading:
    """Return the reading with the strongest proof, with those that lost as its rivals."""
    attempts = []
    for attempt in _attempts(rows, options):
        if isinstance(attempt, Reading) and attempt.proof == Proof.WHOLE_TABLE:
            return attempt  # Nothing is stronger.
        attempts.append(attempt)
    best = max(attempts, key=_strength)
    if best.proof < Proof.ORDERS and is_whole:
        best = next(_bolder_readings(rows, options), best)
    if isinstance(best, NoReadingError):
        raise best
    rivals = best.tally.rivals
    for other in attempts:
        if isinstance(other, NoReadingError) or _values(other) in ([], _values(best)):
            continue
        if other.found.grid == best.found.grid and other.proof == best.proof:
            columns = sorted(one.found.places[0] for one in (best, other))
            advice = choice(best.found.grid, columns)
            raise NoReadingError(f"either of two columns may hold the counts. {advice}")
        # Margins, or one set of cards, do not come about by chance. A line has only its labels.
        if best.proof <= Proof.LABELLED_LINE:
            advice = (
                f"read as {_some(best.tally)} it looks biased, but not as {_some(other.tally)}. "
                "Give --separator , if commas part its cells, or --separator none if thousands"
            )
            rivals = (Rival(advice, other.tally), *rivals)
    return best._replace(tally=replace(best.tally, rivals=rivals))


def _strength(attempt: Reading | NoReadingError) -> tuple[Proof, int]:
    """Rank by proof, and then by how many lines of the source are accounted for."""
    rows = attempt.found.grid.rows if isinstance(attempt, Reading) else []
    return attempt.proof, len({row.place for row in rows})


def _values(reading: Reading) -> list[int]:
    return sorted(filter(None, reading.tally.counts.ravel().tolist()))


def _attempts(rows: Sequence[Row], options: Options) -> Iterator[Reading | NoReadingError]:
    """Yield what comes of each proposal, those that assume the least first."""
    try:
        grouped = lines_of(rows, groups_thousands=True)
    except NoReadingError as refusal:
        yield refusal
        return
    may_part = options.separator != "\n" and any("," in "".join(row.cells) for row in rows)
    parted = lines_of(rows, groups_thousands=False) if may_part else grouped
    numbers = [line for line in parted if any(map(is_number, line.cells))]
    if all(line.style == "," and re.fullmatch(r"\d+( [1-9]\d*)+", str(line)) for line in numbers):
        grouped = parted  # Lines such as "101,950" are those of a CSV file.
    yield from _attempts_on(unwrapped(grouped), options)
    for one in _attempts_on(parted, options) if parted != grouped else ():
        # The pieces of a number are no columns whose margins could be wrong.
        if isinstance(one, Reading) or one.proof != Proof.BARE_LINE:
            yield one
    yield NoReadingError("give a label and a count a line, as in 'a: 1008'", proof=Proof.NOTHING)


def _bolder_readings(rows: Sequence[Row], options: Options) -> Iterator[Reading]:
    """Yield the readings that assume more, and so need a whole table, or every order."""
    lines = lines_of(rows, groups_thousands=True)
    headers = (True, False) if options.header is None else ()
    ways = [(lines, replace(options, header=header)) for header in headers]
    for way in ways + [(pieces, options) for pieces in in_long_form(lines)]:
        for one in _attempts_on(*way):
            # The margins or orders of two cards are too few to rule out chance.
            if isinstance(one, Reading) and one.proof >= Proof.ORDERS and one.tally.n > 2:
                is_table = one.tally.is_whole_table
                if is_table or len(one.tally.outcomes) == one.tally.possible_orders:
                    yield one


def _attempts_on(lines: list[Line], options: Options) -> Iterator[Reading | NoReadingError]:
    try:
        for proposal in proposals(grid_in(lines, options.header), options):
            try:
                yield from filter(None, [proposal()])
            except NoReadingError as refusal:
                yield refusal
    except NoReadingError as refusal:
        yield refusal


def are_even(tally: Tally) -> bool:
    """Tell whether no line is plainly uneven, by Pearson's statistic."""
    if tally.orders is not None:
        return True
    expected = tally.trials * tally.copies / tally.n
    statistic = ((tally.counts - expected) ** 2 / expected).sum(axis=1).max()
    return bool(special.chdtrc(len(expected) - 1, statistic) * len(tally.counts) > _PLAINLY_UNEVEN)


def _some(tally: Tally) -> str:
    """Return enough of the counts that a misreading shows."""
    pairs = zip(tally.outcomes, tally.counts[0].tolist(), strict=True)
    counts = [f"{outcome}: {count:,}" for outcome, count in pairs]
    return f"({'; '.join(counts if len(counts) <= 2 else [counts[0], '...', counts[-1]])})"


def _described(tally: Tally) -> str:
    """Say in a line what the counts were read as."""
    if tally.orders is not None:
        absent = "; others count as 0" if len(tally.orders) < tally.possible_orders else ""
        return f"Read as {counted(len(tally.orders), 'order')} {_some(tally)}{absent}."
    if tally.is_whole_table:
        return f"Read as a table of cards by positions, beginning {_some(tally)}."
    what = counted(len(tally.outcomes), tally.side or "outcome")
    if len(tally.counts) > 1:
        what = f"{len(tally.counts):,} lines of {what}, beginning"
    shares = "in the deck's shares" if tally.has_repeats else "taken as equally likely"
    return f"Read as {what} {_some(tally)}, {shares}."
