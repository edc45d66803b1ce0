"""From what the readers found to `Records`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from shufflestats.cards.orders import ORDERS
from shufflestats.files.collect import Collector
from shufflestats.files.contents import Contents, find_contents, vocabulary_in
from shufflestats.files.doubts import confirmed
from shufflestats.files.majority import most, sampled
from shufflestats.files.records import Records
from shufflestats.files.sizes import by_deck_size
from shufflestats.files.source import Options, Origin, ParsedFile, Record
from shufflestats.files.spelling import spelled
from shufflestats.files.tables.titles import families, is_usual_title


def assembled(reading: ParsedFile, origin: Origin, options: Options) -> Records:
    """Return the good records of a reading, once the first ones have confirmed it."""
    records = reading.sift(reading.records)
    is_of_one_deck = options.deck is not None or reading.layout in ("pbn", "hands")
    if options.several_sizes == "never" or is_of_one_deck or options.limit is not None:
        return _of_one_size(records, reading, origin, options)
    groups = by_deck_size(list(records), options.several_sizes == "if plain")
    usual, *others = (_of_one_size(iter(group), reading, origin, options) for group in groups)
    return replace(usual, _other_sizes=tuple(others))


def _of_one_size(
    records: Iterator[Record], reading: ParsedFile, origin: Origin, options: Options
) -> Records:
    sample = sampled(records, lambda record: len(record.cards), options.limit)
    collector = Collector(_contents(sample, reading, origin, options), origin, options)
    collector.add_records(chain(sample, records))
    _close(records)
    _close(reading.records)
    return collector.records(reading.layout, origin.remarks())


def _close(records: Iterator[Record]) -> None:
    """Let a reader that was stopped early make its last notes."""
    if hasattr(records, "close"):
        records.close()


def _is_header(names: list[str]) -> bool:
    """Tell whether most of some names run c1, c2, c3..., or are usual titles."""
    runs = [run for stem, run in families(names).items() if stem and names[run[0]][-1].isdecimal()]
    return (len(runs) == 1 and 2 * len(runs[0]) >= len(names)) or most(map(is_usual_title, names))


def _contents(
    sample: list[Record], reading: ParsedFile, origin: Origin, options: Options
) -> Contents:
    cells = [record.cards for record in sample if not record.problem]
    if reading.layout in ("pbn", "hands"):  # The format itself says what the deck is.
        size = len(cells[0]) if cells and reading.layout == "hands" else len(ORDERS["new"])
        return Contents(ORDERS["new"], size, "playing", is_ragged=reading.layout == "hands")
    if reading.layout == "riffles":
        options = replace(options, layout=options.layout or "riffles")
    vocabulary = vocabulary_in(cells, options)
    names = [[name for cell in one if (name := spelled(cell, vocabulary))] for one in cells]
    names = list(filter(None, names))
    if not names and sample and sample[0].problem:
        raise origin.error(sample[0].problem, sample[0].place)
    if not names or (len(names) == 1 and vocabulary == "name" and _is_header(names[0])):
        raise origin.error("it holds no decks")
    longer = [record for record in names if len(record) > 1]
    names = longer if 10 * len(longer) > 9 * len(names) else names
    contents = find_contents(names, vocabulary, origin, options)
    return confirmed(contents, names, reading, origin, options)
