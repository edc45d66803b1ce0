"""What a user says that a shuffler should do, checked against its records, as reference records."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.document import Remark
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.layout import counted, listing
from shufflestats.engine.runner import Runner
from shufflestats.engine.streams import Purpose, stream
from shufflestats.files.functions import Function, name_of, read_function
from shufflestats.files.memory import with_deck
from shufflestats.files.records import (
    Records,
    contents_of,
    remarks_on,
    starting_kinds,
    summary_of,
    unbroken_links,
)
from shufflestats.files.source import Options
from shufflestats.files.sources import records_of
from shufflestats.files.spelling import folded, spelled
from shufflestats.files.titles import counts_up
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle, parse
from shufflestats.stats.two_sample import MOST_BLOCKS, USEFUL_RATIO
from shufflestats.studies.audit.intended.weights import weighted_picks
from shufflestats.studies.audit.request import AuditRequest
from shufflestats.studies.audit.samples.decks import steps_between
from shufflestats.studies.common.request import blaming

# Beyond these, the reference is only as large as the records.
_MOST_REFERENCE_CARDS = 10_000_000
_MOST_REFERENCE_CALLS = 30_000


@dataclass(frozen=True, eq=False)
class Intention:
    """The records as they are to be tested, and reference records from the law that was intended.

    Attributes
    ----------
    label : str or None
        What that law is called, or None for a fair sample.
    records, reference : ndarray of shape (trials, cards in a record)
        Indices into the records' names. If they `are_steps`, each row is what one shuffle did.
    is_sample : bool
        Whether the user has said that each record is a pick of a few cards, in its own order.
    weights : ndarray, optional
        That of each card of the deck, in the starting order.
    from_another_start : function, optional
        Where the starting order is a guess, this gives the reference from another one.
    notes : tuple of str
        On the reference.
    """

    label: str | None
    records: Ints
    reference: Ints
    are_steps: bool
    is_sample: bool
    weights: Floats | None = None
    from_another_start: Callable[[], Ints] | None = None
    notes: tuple[str, ...] = ()


def routine_or_path(text: str, folder: Path = Path()) -> Shuffle | Path:
    """Return the routine that some text is, or else the file that it names in a `folder`."""
    path = folder / text
    exists = bool(text) and os.path.exists(path)  # noqa: PTH110, as Path's own can raise
    with blaming("like"):
        try:
            routine = parse(text)
        except ShuffleStatsError as error:
            if exists:
                return path
            raise ShuffleStatsError(
                f"--like: there is no file {shown(text)}, and it is no routine: {error}"
            ) from None
        if exists:
            raise ShuffleStatsError(
                f"--like {shown(text)} is both a routine and a file. Write ({text}) or ./{text}"
            )
    return routine


def intention_of(
    request: AuditRequest, records: Records, seed: int, workers: int
) -> Intention | None:
    """Return what a request intends of its records, or None for a fair shuffle of the deck."""
    like = routine_or_path(request.like) if isinstance(request.like, str) else request.like
    with blaming("sample"):
        is_sample = _is_sample(request.sample, records)
    if like is None and request.weights is None and not is_sample:
        return None
    option = "like" if like is not None else "sample" if request.weights is None else "weights"
    with blaming(option):
        rows = _rows_of(records, f"--{option}", request.chained, isinstance(like, Shuffle))
        are_steps = request.chained or records.kind == "riffles"
        kinds = np.arange(rows.shape[1]) if are_steps else starting_kinds(records)
        kinds = kinds.astype(rows.dtype)
        size = rows.shape[1]
        trials = _reference_size(len(rows), _MOST_REFERENCE_CARDS // size)
        intention = partial(Intention, records=rows, are_steps=are_steps, is_sample=is_sample)
        if like is None:
            weights = None if option == "sample" else _weights_of(request, records)
            chances = np.ones(len(kinds)) if weights is None else weights
            picks = weighted_picks(chances, size, trials, stream(seed, Purpose.FAIR))
            label = None if weights is None else "the weights"
            return intention(label=label, reference=kinds[picks], weights=weights)
        if isinstance(like, Shuffle):
            sampler = Sampler.prepare(like, DeckSpec.parse(len(kinds)))
            runner = Runner(trials, seed, workers, purpose=Purpose.FAIR)
            draw = partial(_routine_rows, sampler, runner, size)
        elif callable(like):
            calls = _reference_size(len(rows), _MOST_REFERENCE_CALLS)
            draw = partial(_function_rows, like, request, records, calls)
        else:
            label, reference, notes = _file_rows(like, request, records)
            return intention(label=label, reference=reference.astype(rows.dtype), notes=notes)
        other_start = stream(seed, Purpose.TIES).permutation(kinds)
        is_start_known = are_steps or contents_of(records).has_own_order
        return intention(
            label=str(like) if isinstance(like, Shuffle) else name_of(like),
            reference=draw(kinds),
            from_another_start=None if is_start_known else partial(draw, other_start),
        )


def numbered_from_zero(records: Records) -> Records | None:
    """Return hands as if their deck began at 0, if it was taken to begin at 1 and either may be."""
    deck = contents_of(records).deck
    if records.kind != "hands" or not _are_positions(deck) or deck[0] == "0":
        return None
    if (records.cards == len(deck) - 1).any():
        return None
    renumbered = with_deck(records, DeckSpec.parse(list(map(str, range(len(deck))))))
    note = f"Neither 0 nor {len(deck)} came. The cards fit best if they are numbered from 0."
    return replace(renumbered, notes=(*renumbered.notes, note))


def _is_sample(sample: int | None, records: Records) -> bool:
    """Tell whether the records are picks of `sample` cards from more, and refuse any other size."""
    if sample is None:
        return False
    if records.kind not in ("decks", "hands") or set(records.lengths.tolist()) != {sample}:
        raise ShuffleStatsError(
            f"--sample is {sample:,}, but {records.source} gives {summary_of(records)}"
        )
    return records.kind == "hands"


def _rows_of(records: Records, flag: str, chained: bool, is_routine: bool) -> Ints:
    """Return the rows that should be independent draws from the intended law."""
    are_unequal = records.kind == "hands" and np.ptp(records.lengths) > 0
    is_weighted_riffle = records.kind == "riffles" and flag == "--weights"
    if records.kind in ("counts", "deals") or are_unequal or is_weighted_riffle:
        raise ShuffleStatsError(
            f"{flag} needs each deck, or hands of one size, and {records.source} gives "
            f"{summary_of(records)}"
        )
    if not chained:
        return (
            records.decks if records.kind == "riffles" else records.cards[:, : records.lengths[0]]
        )
    if not is_routine:
        raise ShuffleStatsError(
            f"--chained tests the steps between decks, which only a routine describes. With this "
            f"{flag}, leave it out"
        )
    steps = steps_between(records.decks)[unbroken_links(records)]
    if not len(steps):
        raise ShuffleStatsError("--chained needs two decks in a row")
    return steps


def _reference_size(trials: int, most: int) -> int:
    return min(max(USEFUL_RATIO * trials, MOST_BLOCKS), max(trials, most))


def _routine_rows(sampler: Sampler, runner: Runner, size: int, start: Ints) -> Ints:
    """Return the top `size` cards of decks that a routine has shuffled from a `start`."""
    return np.vstack(runner.map(lambda chunk: start[sampler(chunk).order[:, :size]], len(start)))


def _function_rows(
    function: Function, request: AuditRequest, records: Records, calls: int, start: Ints
) -> Ints:
    """Return what a function makes of the records' deck, given to it in the order of `start`."""
    if callable(request.source):  # Both functions get the same list.
        deck = request.reader_options().deck
    else:
        are_riffles = records.kind == "riffles"
        deck = DeckSpec.parse(len(start) if are_riffles else records.names[start].tolist())
    size = records.cards.shape[1]
    with _of_the_reference():
        reference = read_function(
            function, Options(deck, limit=calls, sample=size, has_intention=True)
        )
    if reference.cards.shape[1] not in (size, len(start)):
        raise ShuffleStatsError(
            f"--like gives {summary_of(reference)}, but {records.source} {summary_of(records)}"
        )
    kind_of = np.empty(len(reference.names), dtype=start.dtype)
    kind_of[starting_kinds(reference)] = start
    return np.asarray(kind_of[reference.cards[:, :size]])


@contextmanager
def _of_the_reference() -> Iterator[None]:
    """Say of any error that it is the reference's, and not the records'."""
    try:
        yield
    except ShuffleStatsError as error:
        raise ShuffleStatsError(f"--like: {error}") from error.__cause__


def _are_positions(deck: tuple[str, ...]) -> bool:
    return bool(deck) and deck[0] in ("0", "1") and counts_up(deck)


def _file_rows(
    like: Any, request: AuditRequest, records: Records
) -> tuple[str, Ints, tuple[str, ...]]:
    """Return the name of some reference records, their rows in the records' indices, and notes."""
    contents = contents_of(records)
    size = records.cards.shape[1]
    options = Options(top_symbol=request.top_symbol, bottom_first=request.bottom_first)
    if records.kind == "hands":  # Hands do not show their deck.
        options = Options(DeckSpec.parse(list(contents.deck)), sample=size, has_intention=True)
    with _of_the_reference():
        reference = records_of(like, options)
    ours, theirs = (_deck_of(one) for one in (records, reference))
    is_by_name = sorted(ours) == sorted(theirs)
    # Numbers stand for the cards that start at those positions.
    is_by_position = len(ours) == len(theirs) and _are_positions(theirs) and contents.has_own_order
    if not (is_by_name or is_by_position):
        raise ShuffleStatsError(
            f"--like must have the same cards as the records. It has {_cards_of(reference)}, "
            f"and they have {_cards_of(records)}"
        )
    rows = _rows_of(reference, "--like", chained=False, is_routine=False)
    if rows.shape[1] not in (size, len(ours)):
        raise ShuffleStatsError(
            f"--like has {summary_of(reference)}, but {records.source} {summary_of(records)}"
        )
    index = {name: kind for kind, name in enumerate(dict.fromkeys(ours))}
    names = dict.fromkeys(theirs) if is_by_name else ours
    rows = np.array([index[name] for name in names])[rows[:, :size]]
    label = Path(like).name if isinstance(like, os.PathLike) else "the reference"
    left_out = f"In {label}, {counted(reference.left_out, 'record')} had to be left out."
    notes = [Remark(f"In {label}: {note}") for note in remarks_on(reference)]
    return label, rows, (*notes, *[left_out] * bool(reference.left_out))


def _deck_of(records: Records) -> tuple[str, ...]:
    """Return the cards in their starting order. Those of a riffle are known by position."""
    if records.kind == "riffles":
        return tuple(map(str, range(records.cards.shape[1])))
    return contents_of(records).deck


def _cards_of(records: Records) -> str:
    deck = _deck_of(records)
    return f"{summary_of(records)} ({listing(deck or records.names.tolist())})"


def _weights_of(request: AuditRequest, records: Records) -> Floats:
    """Return the weight of each card of the deck, in the starting order."""
    contents = contents_of(records)
    given: Any = request.weights
    names = records.names.tolist()
    if isinstance(given, dict):
        by_name = {folded(spelled(str(card), contents.vocabulary)): given[card] for card in given}
        by_name |= {str(card): given[card] for card in given}
        found = [by_name.get(name, by_name.get(folded(name))) for name in names]
        if lacking := [name for name, weight in zip(names, found, strict=True) if weight is None]:
            raise ShuffleStatsError(f"there is no weight for {listing(list(map(shown, lacking)))}")
        given = found if len(given) == len(names) else list(given.values())
    elif len(given) in (len(names), len(contents.deck)) and not contents.has_own_order:
        raise ShuffleStatsError(
            f"nothing says which card has which weight. Name them, as in {names[0]}={given[0]:g}, "
            "or give --deck with the cards in the weights' order"
        )
    if len(given) not in (len(names), len(contents.deck)):
        raise ShuffleStatsError(
            f"there are {counted(len(given), 'weight')}, but {records.source} has "
            f"{counted(len(names), 'different card')}"
        )
    weights = np.array(given, dtype=np.float64)
    if len(weights) < len(contents.deck):
        weights = weights[starting_kinds(records)]
    picks = min(records.cards.shape[1], len(weights) - 1)
    if np.count_nonzero(weights) < picks:
        raise ShuffleStatsError(
            f"only {np.count_nonzero(weights):,} cards have a weight above 0, so nothing says how "
            f"{picks:,} are picked. Leave out the others, or give them a tiny weight"
        )
    return np.asarray(weights / weights.max())
