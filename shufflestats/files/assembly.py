"""From what the readers found to `Records`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from shufflestats.cards.orders import ORDERS
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.exact.games import BRIDGE_HAND
from shufflestats.files.collect import Collector
from shufflestats.files.contents import Contents, verified
from shufflestats.files.doubts import as_picks, refuse_other_cuts, sorted_hand_size
from shufflestats.files.records import CardRecords, Records, as_cards, contents_of, some_of
from shufflestats.files.sampling import sampled
from shufflestats.files.sizes import by_deck_size
from shufflestats.files.source import Options, Origin, ParsedFile, Record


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
) -> CardRecords:
    sample = sampled(records, lambda record: len(record.cards), options.limit)
    contents, hand = _contents(sample, reading, origin, options)
    layout = reading.layout
    found: Iterator[Record] = chain(sample, records)
    if hand == BRIDGE_HAND and contents.deck == ORDERS["new"]:
        layout = "pbn"
        origin.notes.append("Each 13 cards are sorted, so they were read as a bridge hand.")
    elif hand:  # The order of the deck is lost, and the last hand follows from the others.
        contents = replace(contents, size=contents.size - hand)
        found = (one._replace(cards=[*filter(str.strip, one.cards)][:-hand]) for one in found)
        origin.notes.append(
            f"Each {hand} cards are sorted, so all but the last were read as hands."
        )
    collector = Collector(contents, origin, options, reading.columns)
    collector.add_records(found)
    _close(records)
    _close(reading.records)
    kept = collector.records(layout, origin.remarks())
    return replace(kept, _rivals=reading.rivals, _deck=options.deck)


def rival_readings(records: Records) -> Iterator[tuple[tuple[str, str], Records, Records]]:
    """Yield the flags and records of each reading that lost, and the winner's in the same rows."""
    records = as_cards(records)
    for flags, found, covers in records._rivals:
        reading = ParsedFile("blocks", iter(found))
        try:
            rival = assembled(reading, Origin(records.source), Options(records._deck))
        except ShuffleStatsError:
            continue
        if contents_of(rival).deck:
            yield flags, rival, some_of(records, slice(covers))


def _close(records: Iterator[Record]) -> None:
    """Let a reader that was stopped early make its last notes."""
    if hasattr(records, "close"):
        records.close()


def _contents(
    sample: list[Record], reading: ParsedFile, origin: Origin, options: Options
) -> tuple[Contents, int]:
    """Return what each record should hold, and the size of the sorted hands in it, if any."""
    cells = [record.cards for record in sample if not record.problem]
    if reading.layout in ("pbn", "hands"):  # The format itself says what the deck is.
        size = len(cells[0]) if cells and reading.layout == "hands" else len(ORDERS["new"])
        return Contents(ORDERS["new"], size, "playing", is_ragged=reading.layout == "hands"), 0
    if reading.layout == "riffles":
        options = replace(options, layout=options.layout or "riffles")
    if (proof := verified(cells, origin, options)) is None:
        raise origin.error(
            *(
                (sample[0].problem, sample[0].place)
                if sample and sample[0].problem
                else ("it holds no decks",)
            )
        )
    contents = proof.contents
    if contents.symbols:
        return contents, 0
    is_rows = reading.layout == "rows"
    refuse_other_cuts(proof, is_rows and not origin.is_code, origin, options)
    if is_rows and not options.skip_bad:
        contents = as_picks(contents, proof.records, origin, options) or contents
    may_be_dealt = options.layout is None and origin.may_have_header and not origin.is_code
    return contents, sorted_hand_size(proof) if may_be_dealt else 0
