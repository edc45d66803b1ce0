"""One line of counts: the cards at one position, or the positions of one card.

Any list of numbers could be one, so whatever leaves doubt is refused.
"""

from dataclasses import replace

import numpy as np

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.arrays import Ints
from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.core.limits import MAX_CARDS
from shufflestats.files.counts.grid import COUNT_TITLE, CountGrid
from shufflestats.files.counts.kinship import check_equally_likely, unknown_names
from shufflestats.files.counts.labels import (
    fixed_order,
    is_monotone,
    kinds_in,
    numbered,
    places_in,
    short_labels,
    side_called,
)
from shufflestats.files.counts.numbers import are_numbering, count_up, is_numeral, wholes
from shufflestats.files.source import Options, Origin
from shufflestats.files.tally import Tally

# Among fewer shuffles than this, a count is often the sum of the others by chance.
_FEWEST_FOR_A_TOTAL = 40
# Beside counts this low, an outcome that is not listed can well have had none.
_NEXT_TO_NONE = 2


def line_in(grid: CountGrid, origin: Origin, options: Options) -> Tally | None:
    """Return the tally of a grid that has one count for each label, if it is such."""
    line = _one_column(grid, origin)
    if line is None:
        return None
    counts = line.counts(origin)[:, 0]
    if not 2 <= len(counts) <= MAX_CARDS:
        raise origin.error(f"it takes 2 to {MAX_CARDS:,} counts, not {len(counts):,}")
    labels, words = short_labels([entry.label or entry.tail for entry in line.entries])
    if len(set(labels)) == 1:
        labels = []
    _check_labels(line, labels, origin, options)
    if options.header is None:
        _check_numbers(line, labels, counts, origin)
    order, is_fixed = fixed_order(labels or numbered(len(counts)))
    deck = options.deck
    if deck is None or len(counts) not in (len(deck), len(kinds_in(deck))):
        check_equally_likely(labels, counts[order], f"{line.corner} {words}", origin)
    is_complete = line.confirms(int(counts.sum()), origin) or counts.min() <= _NEXT_TO_NONE

    tally = Tally(
        counts=counts[None, order],
        outcomes=tuple(labels[at] for at in order) if labels else tuple(numbered(len(counts))),
        lines=("",),
        copies=np.ones_like(counts),
        side=side_called(f"{line.corner} {words}"),
        is_ordered=is_fixed and (bool(labels) or not is_monotone(counts)),
    )
    if options.deck is not None:
        return _of_deck(tally, bool(labels), is_complete, options.deck, origin)
    numbers = wholes(tally.outcomes)
    if numbers and numbers[0] in (0, 1) and numbers[-1] < MAX_CARDS:
        every_number = list(map(str, range(numbers[0], numbers[-1] + 1)))
        return _filled(tally, every_number, is_complete, origin)
    return tally


def _one_column(grid: CountGrid, origin: Origin) -> CountGrid | None:
    """Return the grid with nothing but labels and counts, unless it has more columns of those."""
    if grid.width == 1:
        return grid
    named = [at for at, title in enumerate(grid.titles) if COUNT_TITLE.fullmatch(title)]
    if grid.entries[0].label:
        return grid.keeping(named) if len(named) == 1 else None
    if grid.width > 2:
        return None
    numbering = [at for at in (0, 1) if are_numbering(grid.column(at))]
    titled = [at for at, title in enumerate(grid.titles) if side_called(title)]
    for labels in ([1 - at for at in named], numbering, titled):
        if len(labels) == 1:
            return grid.labelled_by(labels[0])
    grid.counts(origin)  # A column of percentages is a plainer cause.
    raise origin.error(
        "either of its two columns may hold the counts: name one with --columns. If the comma is "
        "part of a number, give --separator none"
    )


def _check_labels(line: CountGrid, labels: list[str], origin: Origin, options: Options) -> None:
    """Refuse labels that repeat or may hold counts, and counts that may be parts of numbers."""
    seen = set()
    for label, entry in zip(labels, line.entries, strict=False):
        if label in seen:
            raise origin.error(
                f"{shown(label)} is listed twice. Give one table a file", entry.place
            )
        seen.add(label)
        if sum(map(is_numeral, label.split())) > 1 and options.columns is None:
            raise origin.error(
                f"{shown(str(entry))} has several numbers, and is no order of the same cards as "
                "the other lines. Name the column of counts: --columns",
                entry.place,
            )
    texts = line.column(0)
    is_padded = any(len(text) == 3 and text.startswith("0") for text in texts)
    alternates = {len(text) for text in texts[1::2]} == {3} and max(map(len, texts[::2])) < 3
    if not labels and (is_padded or (alternates and len(texts) % 2 == 0 and len(texts) > 2)):
        raise origin.error("its numbers seem to be split at their thousands. Write 1008 for 1,008")


def _check_numbers(line: CountGrid, labels: list[str], counts: Ints, origin: Origin) -> None:
    """Refuse numbers that may be labels, and lines at either end that may be no counts."""
    texts = line.column(0)
    if len(counts) > 3 and count_up(texts):
        raise origin.error("its numbers count up, as labels do. If they are counts: --no-header")
    if len(counts) > 3 and not labels and count_up(texts[::2]) and counts[1::2].min() > len(counts):
        raise origin.error("every other number counts up, as labels do. Put each on its own line")
    if len(set(texts)) > 3 and len({"".join(sorted(text)) for text in texts}) == 1:
        raise origin.error("its numbers look like orders. If they are counts: --no-header")
    doubtful = unknown_names(labels)
    for end in (0, len(counts) - 1):
        others = np.delete(counts, end)
        is_sum = counts[end] == others.sum() >= _FEWEST_FOR_A_TOTAL and len(others) > 1
        is_far_off = not others.min() / 10 <= counts[end] <= others.max() * 3
        wordings = [(len(label.split()), label.isdecimal(), len(label) > 2) for label in labels]
        is_unlike = len(set(wordings)) == 2 < len(labels) and wordings.count(wordings[end]) == 1
        is_length = not labels and counts[end] == len(others)
        if (is_sum and not are_numbering(labels)) or (is_far_off and (is_unlike or is_length)):
            doubtful.append(end)
    if doubtful:
        entry = line.entries[doubtful[0]]
        raise origin.error(
            f"{shown(str(entry))} may be a total or a title, or some other summary. Drop such "
            "lines, or call a total 'total'; if it is a count, give --no-header",
            entry.place,
        )


def _filled(tally: Tally, outcomes: list[str], is_complete: bool, origin: Origin) -> Tally:
    """Return a tally of all these `outcomes`, of which its own are some."""
    counts = dict(zip(tally.outcomes, tally.counts[0].tolist(), strict=True))
    absent = [outcome for outcome in outcomes if outcome not in counts]
    if absent and not is_complete:
        raise origin.error(
            f"it has no count for {listing(absent)}. Write 0 for any that never came up. To "
            "compare only those that are listed, give their counts alone, with no --deck"
        )
    if absent:
        origin.notes.append(f"Not listed, and so counted as 0: {listing(absent)}.")
    filled = np.array([[counts.get(outcome, 0) for outcome in outcomes]])
    return replace(tally, counts=filled, outcomes=tuple(outcomes), copies=np.ones_like(filled[0]))


def _of_deck(
    tally: Tally, is_labelled: bool, is_complete: bool, deck: DeckSpec, origin: Origin
) -> Tally:
    """Return a tally with the fair shares of a deck."""
    kinds = kinds_in(deck)
    names = list(kinds)
    copies = np.array(list(kinds.values()))
    has_repeats = len(kinds) < len(deck)
    size = len(tally.outcomes)
    numbers = wholes(tally.outcomes) if is_labelled else None
    places = places_in(names, tally.outcomes) if is_labelled else None
    if places is not None and not (has_repeats and tally.side == "position"):
        named = replace(tally, outcomes=tuple(names[at] for at in places))
        filled = _filled(named, names, is_complete, origin)
        side = tally.side if numbers and not has_repeats else "card"
        return replace(filled, copies=copies, side=side, is_ordered=True)
    if size == len(deck):  # One card's places are equally likely, whatever the other cards are.
        return replace(tally, side="position") if has_repeats else tally
    if size == len(kinds) and not is_labelled:
        return replace(tally, outcomes=tuple(names), copies=copies, side="card")
    if numbers and numbers[0] >= 0 and numbers[-1] <= len(deck) - (numbers[0] == 0):
        first = min(numbers[0], 1)
        everywhere = list(map(str, range(first, first + len(deck))))
        return _filled(tally, everywhere, is_complete, origin)
    raise origin.error(
        f"its {size:,} counts are neither one for each position of the deck {shown(str(deck))} "
        f"({len(deck):,}), nor one for each of its different cards ({listing(names)})"
    )
