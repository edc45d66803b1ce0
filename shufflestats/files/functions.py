"""Decks that a Python function shuffles."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.document import Remark
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.engine.progress import progress_bar
from shufflestats.files.collect import Collector
from shufflestats.files.contents import Contents, vocabulary_in
from shufflestats.files.doubts import as_picks
from shufflestats.files.problems import problem_with
from shufflestats.files.records import Records
from shufflestats.files.sampling import sampled
from shufflestats.files.source import Options, Origin, Record
from shufflestats.files.spelling import spelled, tidy

Function = Callable[[list[Any]], Any]

_CALLS = 10_000


def read_function(shuffle: Function, options: Options) -> Records:
    """Call a function many times, each on a new list or, if chained, on the last result."""
    deck = options.deck or DeckSpec.parse(52)
    is_numbered = options.deck is None or str(deck).isdecimal()
    cards: list[Any] = list(range(len(deck))) if is_numbered else deck.names.tolist()
    if options.objects:
        cards = list(options.objects)
    elif options.has_intention and all(str(card).isdecimal() for card in cards):
        cards = list(map(int, cards))
    may_vary = is_numbered and not (options.chained or options.has_intention)
    origin = Origin(name_of(shuffle), "call", is_code=True, is_function=True)
    vocabulary = vocabulary_in([list(map(str, cards))], Options())
    names = tuple(spelled(str(card), vocabulary) for card in cards)
    contents = Contents(names, len(names), vocabulary, True).with_groups_of(deck)
    calls = options.limit or _CALLS
    if options.sample == 1:
        shuffle = partial(_one_pick, shuffle)
    with progress_bar(calls, origin.name) as progress:

        def outcomes() -> Iterator[Record]:
            given = cards
            card_of: dict[str, str] = {}
            for call in range(1, calls + 1):
                if call == (calls + 1) // 2 + 1 and may_vary:
                    given = _other_values(shuffle, len(cards), origin, call) or cards
                    card_of = dict(zip(map(str, given), names, strict=True))
                shuffled = _shuffled(shuffle, given, origin, call)
                given = shuffled if options.chained else given
                written = list(map(str, shuffled))
                if card_of:
                    written = [card_of.get(tidy(value), f"the value {value}") for value in written]
                yield Record(origin, call, written)
                progress.update()

        records = outcomes()
        sample = sampled(records, lambda record: len(record.cards) + 1, None)
        drawn = [[spelled(card, vocabulary) for card in record.cards] for record in sample]
        sizes = set(map(len, drawn))
        size = min(sizes) if len(sizes) == 1 else len(deck)
        if 0 < size < len(deck) and (options.sample or 2 * size < len(deck)):  # It deals a hand.
            contents = replace(contents, size=size)
        picks = as_picks(contents, drawn, origin, replace(options, deck=deck))
        if picks is None and 0 < size < contents.size:
            lacking = problem_with(drawn[0], [], contents)
            problem = f"it returns {size:,} of its {len(deck):,} cards, with {lacking}"
            raise origin.error(f"{problem}. If that is meant, give --sample {size}", 1)
        collector = Collector(picks or contents, origin, Options())
        collector.add_records(chain(sample, records))
    return collector.records("rows", origin.remarks())


def name_of(function: Function) -> str:
    """Return what a function is called."""
    return str(getattr(function, "__qualname__", type(function).__name__))


def _one_pick(pick: Function, cards: list[Any]) -> Any:
    """Return as a list what a function picks, which like `random.choice` may be a bare card."""
    picked = pick(cards)
    return [picked] if np.isscalar(picked) else picked


def _other_values(shuffle: Function, n: int, origin: Origin, call: int) -> list[int] | None:
    """Return `n` numbers that are no positions, if the function shuffles them, and note that.

    Code that mistakes a card for its position can be right on 0, 1, 2... and on nothing else.
    """
    lowest = 10 ** max(len(str(n)), 2)
    values = list(range(lowest, lowest + n))
    span = f"the numbers {values[0]:,} to {values[-1]:,}"
    untested = f"So it was tested on 0 to {n - 1:,} only."
    try:
        shuffled = _shuffled(shuffle, values, origin, call)
    except ShuffleStatsError as error:
        cause = error.__cause__ or error
        # An IndexError is what a card that is used as a position gives.
        told = origin.alerts if isinstance(cause, IndexError) else origin.notes
        told.append(f"Given {span}, the function raised {type(cause).__name__}. {untested}")
        return None
    if shuffled and {tidy(str(value)) for value in shuffled} <= set(map(str, values)):
        origin.notes.append(
            Remark(f"From call {call:,} on it was given {span}, in case values matter.")
        )
        origin.other_values = (call - 1, span)
        return values
    origin.alerts.append(
        f"Given {span}, the function returned other values: {shown(shuffled)}. That is a fault, "
        f"unless it is meant to return positions or to take only those. {untested}"
    )
    return None


def _shuffled(shuffle: Function, cards: list[Any], origin: Origin, call: int) -> list[Any]:
    given = cards.copy()
    try:
        returned = shuffle(given)
        if isinstance(returned, np.ndarray):
            return list(returned.ravel().tolist())
        return list(returned) if isinstance(returned, Iterable) else given
    except ShuffleStatsError:
        raise
    except (Exception, SystemExit) as error:
        problem = f"it raised {type(error).__name__}: {shown(str(error))}"
        raise origin.error(problem, call) from error
