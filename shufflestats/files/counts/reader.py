"""Trying every proposal, and choosing among the readings that were accepted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy as np
from scipy import special

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.arrays import Ints
from shufflestats.core.layout import counted, listing
from shufflestats.core.limits import MAX_COUNTS_CHARACTERS, MAX_TRIALS
from shufflestats.files.contents import Contents
from shufflestats.files.counts.grid import choice, grid_in, in_long_form, unwrapped
from shufflestats.files.counts.proof import Reading
from shufflestats.files.counts.proposals import proposals
from shufflestats.files.counts.text import Line, lines_of
from shufflestats.files.counts.words import COUNT_TITLE, NoReadingError, Proof, is_number
from shufflestats.files.records import CountRecords, Records
from shufflestats.files.source import Options, Origin, Row
from shufflestats.files.tally import NO_LIMIT, Rival, Tally, fair_rival

# Counts with a lower p-value than this would be convicted, so their rivals are tried at once.
_PLAINLY_UNEVEN = 1e-4
_MOST_CHARACTERS_JUDGED = 2_000
# Numbers above this are seldom the names of cards.
_HIGHEST_USUAL_CARD = 110
_FEWEST_USUAL_COUNT = 15


def read_counts(rows: Iterable[Row], origin: Origin, options: Options) -> Records:
    """Return the counts in some rows: of one position, of one card, of a table, or of orders.

    Examples
    --------
    >>> rows = [Row(1, ["ab: 1,010 (50.5%)"]), Row(2, ["ba: 990 (49.5%)"])]
    >>> read_counts(rows, Origin("a post"), Options())
    a post: the counts of 2,000 shuffles of 2 cards (layout: counts).
    Read as 2 orders (a b: 1,010; b a: 990).
    """
    if options.limit is not None:
        raise origin.error(NO_LIMIT)
    kept = []
    characters = 0
    for row in rows:
        characters += len(row.cells) + sum(map(len, row.cells))
        if characters > MAX_COUNTS_CHARACTERS:
            raise origin.error(f"a table of counts may have {MAX_COUNTS_CHARACTERS:,} characters")
        kept.append(row)
    if origin.has_header and options.header is None:
        options = replace(options, header=True)
    return _records(kept, origin, options, options.deck)


def _records(rows: list[Row], origin: Origin, options: Options, deck: DeckSpec | None) -> Records:
    try:
        reading = _best_reading(rows, replace(options, deck=deck))
    except NoReadingError as refusal:
        raise origin.error(str(refusal), refusal.place) from None
    tally = reading.tally
    if not 0 < tally.trials <= MAX_TRIALS:
        raise origin.error(f"its counts add up to {tally.trials:,}, not 1 to {MAX_TRIALS:,}")
    if not _are_even(tally) and (rival := fair_rival(tally, _are_even)):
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


def _best_reading(rows: Sequence[Row], options: Options) -> Reading:
    """Return the reading with the strongest proof, with those that lost as its rivals."""
    attempts = []
    for attempt in _attempts(rows, options):
        if isinstance(attempt, Reading) and attempt.proof == Proof.WHOLE_TABLE:
            return attempt  # Nothing is stronger.
        attempts.append(attempt)
    best = max(attempts, key=_strength)
    if best.proof < Proof.ORDERS:
        best = next(_tables_on_assumptions(rows, options), best)
    if isinstance(best, NoReadingError):
        raise best
    rivals = best.tally.rivals
    for other in attempts:
        if isinstance(other, NoReadingError) or _values(other) in ([], _values(best)):
            continue
        if other.found.grid == best.found.grid and other.proof == best.proof:
            columns = sorted(one.found.places[0] for one in (best, other))
            raise NoReadingError(
                f"either of two columns may hold the counts. {choice(best.found.grid, columns)}"
            )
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


def _tables_on_assumptions(rows: Sequence[Row], options: Options) -> Iterator[Reading]:
    """Yield the readings that take more assumptions, and so need the full proof of margins."""
    lines = lines_of(rows, groups_thousands=True)
    headers = (True, False) if options.header is None else ()
    ways = [(lines, replace(options, header=header)) for header in headers]
    for way in ways + [(pieces, options) for pieces in in_long_form(lines)]:
        for one in _attempts_on(*way):
            # The margins of two cards are too few to rule out chance.
            if isinstance(one, Reading) and one.proof == Proof.WHOLE_TABLE and one.tally.n > 2:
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


def _are_even(tally: Tally) -> bool:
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


def look_like_counts(sample: Sequence[Row]) -> bool:
    """Tell whether the first few hundred rows of a source hold counts, and hardly shuffles.

    Examples
    --------
    >>> look_like_counts([Row(1, ["1994", "2488", "2358", "2226"])])
    True
    >>> look_like_counts([Row(1, ["3", "1", "4", "2"])])
    False
    """
    sizes = accumulate(len(row.cells) + sum(map(len, row.cells)) for row in sample)
    rows = [row for row, size in zip(sample, sizes, strict=True) if size < _MOST_CHARACTERS_JUDGED]
    if any(re.search("[:=]", cell) for row in rows for cell in row.cells):
        # Printed pairs were most likely split at commas that part no columns.
        rows = [Row(place, [",".join(cells)]) for place, cells in rows]
    reading = max(_attempts(rows, Options()), key=_strength)
    if isinstance(reading, NoReadingError):
        return False
    tally = reading.tally
    counts, labels, _, _, grid, _ = reading.found
    is_titled = any(map(COUNT_TITLE.fullmatch, grid.titles))
    is_keyed = grid.rows[0].keys > 0
    if tally.orders is not None:
        # Decks with a score beside each are seldom all different, and most of those there are.
        is_full = len(tally.orders) > 2 and 2 * len(tally.orders) >= tally.possible_orders
        return tally.possible_orders < tally.trials and (is_full or is_titled or is_keyed)
    if _are_decks(counts) or _are_decks(counts.T) or not tally.trials:
        return False
    is_large = bool(counts.max() > max(_HIGHEST_USUAL_CARD, 2 * tally.n))
    if len(tally.counts) > 1:
        return tally.n > 2 and (is_large or tally.is_whole_table)
    if is_titled:
        return is_large or bool(counts.min() > 4)  # A decklist has counts too.
    # A number beside several cells is more likely a hand's seed or score.
    is_plain = is_keyed or sum(len(set(grid.column(at))) > 1 for at in range(len(grid.titles))) <= 2
    is_large |= len(labels) > 3 and counts.min() >= _FEWEST_USUAL_COUNT and _are_even(tally)
    is_varied = 2 * len(np.unique(counts)) > counts.size
    is_level = 2 * counts.min() > np.median(counts)
    return bool(is_plain and is_large and is_varied and is_level and (tally.n > 2 or labels))


def _are_decks(lines: Ints) -> bool:
    """Tell whether some lines of numbers are more like records than like counts.

    They are if each holds the same numbers, if a lone one is evenly spaced, or if the digits of
    each number are a deck, such as 3142, or a riffle, such as 1101001.
    """
    ordered = np.sort(lines, axis=1)
    steps = np.diff(ordered[0])
    numerals = set(map(str, lines.ravel().tolist()))
    if len({"".join(sorted(one.replace("0", ""))) for one in numerals}) == 1 < len(numerals):
        return True
    if len(set("".join(numerals))) == 2 and min(map(len, numerals)) > 3:
        return True
    if len(lines) == 1:
        return len(steps) > 1 and not np.ptp(steps)
    return bool(steps.any() and (ordered == ordered[0]).all())
