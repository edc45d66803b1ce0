"""Verifying every proposed reading of a table, taking the best, and refusing a tie."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import starmap, zip_longest

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import listing
from shufflestats.core.limits import MAX_CARDS
from shufflestats.files.bridge.deals import each_deal_once
from shufflestats.files.bridge.strings import are_deal_rows, deals_in_rows
from shufflestats.files.contents import FEWEST_JUDGED
from shufflestats.files.doubts import FORM_TO_WRITE, is_in_order, odd_edge, without_numbered_headers
from shufflestats.files.sampling import most
from shufflestats.files.source import Options, Origin, ParsedFile, Rival, Row
from shufflestats.files.spelling import is_numeral, is_riffle
from shufflestats.files.tables.cleaning import cleaned
from shufflestats.files.tables.columns import proposed_frames
from shufflestats.files.tables.people import A_ROW_FOR_EACH, pooling_notes, without_names
from shufflestats.files.tables.table import CellTable, Line, line_of
from shufflestats.files.tables.trial import Trial, best_grouping
from shufflestats.files.titles import (
    NUMBERED_RECORD,
    columns_flag,
    counts_rows,
    is_usual_title,
    runs_in,
)

_MOST_HEADINGS = 50
_CELLS_TURNED = 25_000
_MOST_RIVALS = 6


def table_reading(rows: Iterable[Row], origin: Origin, options: Options) -> ParsedFile:
    """Return the records in some rows of cells, or refuse them."""
    if options.by is not None:
        rows = without_names(rows, origin, options)
    table = CellTable(starmap(line_of, rows), origin, options)
    first = [Row(line.place, line.cells) for line in table.filled[:FEWEST_JUDGED]]
    if options.layout is None and options.columns is None and are_deal_rows(first):
        deals = deals_in_rows((Row(line.place, line.cells) for line in table), origin)
        return ParsedFile("pbn", deals, sift=each_deal_once)
    table = cleaned(table)
    origin.hints += pooling_notes(table) if options.is_pooled else ()
    headed = next(filter(None, map(_records_headed, table.filled[:5])), [])
    if options.layout == "columns" or (options.layout is None and headed):
        return _down_the_columns(table, headed)
    best, trials, refusal = _best_of(table)
    down = _best_of_columns(table, best) if options.layout is None else None
    if down and down.are_decks and (down.proof.records[1:] or not (best and best.is_proved)):
        if not (best and best.are_decks and best.proof.bad <= down.proof.bad):
            return _down_the_columns(table, [])
        if not down.proof.bad and best.proof.records[:2] != down.proof.records[:2]:
            raise _tie(origin, best, "--layout rows", down)
    if best is None:
        raise refusal
    return _accepted(best, trials, down, "blocks" if best.reading.parting else "rows")


def _best_of(table: CellTable) -> tuple[Trial | None, list[Trial], ShuffleStatsError]:
    """Return the best reading of a table, that of each frame, and why it may have none."""
    trials: list[Trial] = []
    errors = []
    seen = set()
    is_turned = table.origin.unit == "column" and not table.options.layout
    for frame in proposed_frames(table):
        key = (*frame.columns, frame.split)
        is_settled = frame.needs_decks and any(one.is_beyond_doubt for one in trials)
        if key in seen or is_settled or (is_turned and (frame.split or frame.is_narrow)):
            continue
        seen.add(key)
        try:
            trials += filter(None, [best_grouping(frame)])
        except ShuffleStatsError as error:
            errors += [] if frame.needs_decks else [error]
    valid = (one for one in trials if one.are_decks or not one.frame.needs_decks)
    best = max(valid, key=lambda one: one.standing, default=None)
    if errors:  # What ruled out a likely reading says more than a reading that proves nothing.
        return best if best and best.is_proved else None, trials, errors[0]
    problem = f"it holds no decks. Its first line is {shown(' '.join(table.filled[0].cells))}"
    if table.options.group_by is not None:
        problem = f"no column {shown(table.options.group_by)} parts its rows into records"
    return best, trials, table.origin.error(f"{problem}. Write {FORM_TO_WRITE}")


def _records_headed(line: Line) -> list[int]:
    """Return the columns of a line that runs Shuffle 1, Shuffle 2..., each of which is a record."""
    for stem, run in runs_in(line.cells).items():
        is_record = NUMBERED_RECORD.fullmatch(line.cells[run[0]].strip())
        if is_record and not re.match("draw|board", stem) and 2 * len(run) >= len(line.cells):
            return run
    return []


def _turned(lines: Iterable[Line], span: slice) -> list[Line]:
    """Return some columns as lines."""
    columns = zip_longest(*(line.cells[span] for line in lines if line.cells), fillvalue="")
    return [line_of(at, list(cells)) for at, cells in enumerate(columns, 1)]


def _best_of_columns(table: CellTable, across: Trial | None) -> Trial | None:
    """Return the best reading of the first columns as records, if the table may lie so."""
    if table.width < 2 or sum(map(is_usual_title, table.titles)) > 1:
        return None
    if across and (across.frame.split or across.reading.is_titled):
        return None
    if across and across.are_decks and not across.proof.bad:
        is_square = abs(len(table.filled) - across.proof.contents.size) <= 4
        if not is_square:  # Then no column can hold the same cards.
            return None
    if len(lines := table.first(MAX_CARDS + _MOST_HEADINGS + 1)) > MAX_CARDS + _MOST_HEADINGS:
        return None
    low, high = table.options.columns or (1, max(_CELLS_TURNED // len(lines), 2 * FEWEST_JUDGED))
    columns = _turned(lines, slice(low - 1, high))
    options = replace(table.options, columns=None, header=None)
    origin = Origin(table.origin.name, "column")
    return _best_of(CellTable(columns, origin, options))[0] if columns else None


def _down_the_columns(table: CellTable, headed: list[int]) -> ParsedFile:
    """Return each column as a record."""
    options = table.options
    if options.by is not None:
        raise table.origin.error(f"its records run down the columns. {A_ROW_FOR_EACH}")
    lines = [line for line in table if line.cells]
    if options.header and not headed:
        table.origin.pass_over("headings", lines.pop(0).place)
    columns = _turned(lines, slice(None))
    span = options.columns
    kept = range(span.low - 1, min(span.high, len(columns))) if span else headed
    if kept or span:
        others = [str(at) for at, cells, _ in columns if at - 1 not in kept and cells]
        table.origin.leave_out_columns(others)
        columns = [columns[at] for at in kept]
    options = replace(options, columns=None, header=False if options.header is False else None)
    best, _, refusal = _best_of(CellTable(columns, table.origin.transposed(), options))
    if best is None:
        raise refusal
    return _accepted(best, [], None, "columns")


def _accepted(best: Trial, trials: list[Trial], down: Trial | None, layout: str) -> ParsedFile:
    """Return the records of the best reading, unless another is as good."""
    reading, frame, proof = best.reading, best.frame, best.proof
    table = frame.table
    origin = table.origin
    for one in trials:
        is_other = set(one.frame.columns).isdisjoint(frame.columns) and not one.frame.needs_decks
        if is_other and one.standing == best.standing and proof.holds:
            raise _tie(origin, best, best.flag, one)
    riffles = (most(map(is_riffle, table.columns.get(at, ()))) for at in frame.columns)
    if frame.is_riffle and table.options.is_pooled and frame.titles and sum(riffles) > 1:
        raise origin.error("its titled columns may each be a riffle. Give each riffle a row")
    if frame.is_narrow and len(proof.records) == 1 and not table.options.columns:
        _refuse_labels(best)
    rivals = [(one.reading.flag, reading.flag, one) for one in best.rivals]
    is_fixed = frame.is_titled or frame.split or frame.is_narrow or proof.contents.symbols
    if not (is_fixed or origin.is_code or layout == "columns"):
        rivals += _rivals_of_columns(best, trials, down)
    used = (*reading.keys, reading.position)
    origin.leave_out_columns(frame.named(at for at in frame.others if at not in used))
    origin.notes += reading.notes(proof.contents.is_whole)
    records = reading.records(table, origin)
    is_plain = reading.parting is None and not frame.split
    if is_plain and not proof.contents.symbols:
        records = without_numbered_headers(records, proof, frame.titles, origin, table.options)
    return ParsedFile(
        "riffles" if frame.is_riffle else layout,
        records,
        tuple(frame.columns) if is_plain and layout == "rows" else (),
        tuple(_rival(flag, own, one, best) for flag, own, one in rivals[:_MOST_RIVALS]),
    )


def _refuse_labels(lone: Trial) -> None:
    """Refuse a lone deck down a column with figures beside it, whose rows it may only label."""
    frame = lone.frame
    columns = (frame.table.columns[at] for at in frame.others if at != lone.reading.position)
    figures = (one for one in columns if len(set(one)) > 1 and all(map(is_numeral, one)))
    if not all(map(counts_rows, figures)):
        raise frame.table.origin.error(
            f"column {frame.named(frame.columns)[0]} names each card once, so it may only label "
            f"the numbers beside it. Give --layout counts; or if it is one deck, {lone.flag}"
        )


def _rivals_of_columns(
    best: Trial, trials: list[Trial], down: Trial | None
) -> Iterator[tuple[str, str, Trial]]:
    """Yield the other ways to read untitled columns, with flags. Refuse if one is as likely."""
    frame, proof = best.frame, best.proof
    table = frame.table
    trims = [one for one in trials if set(one.frame.columns) < set(frame.columns)]
    trims = [one for one in trims if not (one.proof.bad or one.frame.is_narrow)]
    trims.sort(key=lambda one: -one.proof.contents.size)
    trims = trims if proof.contents.vocabulary == "number" and not proof.contents.is_whole else []
    edge, kind = odd_edge(proof)
    if kind == "doubt" and not (table.options.deck and proof.contents.is_whole):
        rest = columns_flag([at for at in frame.columns if at != frame.columns[edge]])
        values = listing(sorted({record[edge] for record in proof.records}))
        if proof.is_clean or not trims or trims[0].flag == rest:
            raise table.origin.error(
                f"column {frame.named(frame.columns)[edge]} holds only {values}, so it may not be "
                f"cards. Give {rest} to leave it out, or {best.flag} to keep it"
            )
    if down and not (down.proof.bad or proof.good) and len(proof.records[-1]) > proof.contents.size:
        raise table.origin.error(
            "its rows are longer than the deck, so each column may be a hand. Give --layout columns"
        )
    if proof.contents.is_whole or not table.origin.may_have_header:
        return
    *others, last = frame.columns
    # Among numbers and playing cards, a stray column shows by repeating a card.
    is_untitled = others[1:] and all(map(frame.title, others)) and not frame.title(last)
    if is_untitled and proof.contents.vocabulary == "name":
        raise table.origin.error(
            f"column {last + 1} alone has no title, so it may not be cards. Give "
            f"{columns_flag(others)} to leave it out, or {best.flag} to keep it"
        )
    if down and not down.proof.bad:
        lengths = list(map(len, proof.records))
        is_bare = not (frame.titles or frame.others or table.filled[-1].label)
        is_wide = len(lengths) < lengths[0] >= FEWEST_JUDGED and lengths[::-1] == sorted(lengths)
        if is_bare and is_wide and proof.is_clean and proof.contents.deck:
            raise _tie(table.origin, best, "--layout rows", down)
        if not frame.titles:
            yield down.flag, "--layout rows", down
        if is_wide:
            return
    # In sorted draws, numbers that the deck lacks come last, though no column is a stray one.
    are_sorted = proof.good and all(map(is_in_order, proof.records))
    if trims and not (proof.is_clean or are_sorted):
        strays = frame.named(at for at in frame.columns if at not in trims[0].frame.columns)
        raise table.origin.error(
            f"every bad record goes wrong in column {listing(strays)}, which may hold a score "
            f"or another drum. Give {trims[0].flag}; or if those are cards too, their --deck"
        )
    yield from ((one.flag, best.flag, one) for one in trims)


def _rival(flag: str, own_flag: str, rival: Trial, best: Trial) -> Rival:
    """Return a reading that lost, with all its records in the table's sample."""
    records, own = (
        list(one.reading.records(one.frame.table.sample, Origin(""))) for one in (rival, best)
    )
    if best.frame.table.is_whole:
        return Rival((flag, own_flag), records, None)
    return Rival((flag, own_flag), records[:-1], len(own) - 1)  # The last may be cut short.


def _tie(origin: Origin, one: Trial, flag: str, other: Trial) -> ShuffleStatsError:
    return origin.error(f"it can be read as {one} or as {other}. Give {flag} or {other.flag}")
