"""Sorting the records of one source by deck size, for a fit to several decks."""

from collections import Counter
from collections.abc import Sequence

from shufflestats.files.source import Record

# A rare length this near a common one is that deck with a slip in it.
NEAR = 0.1
_RARE = 0.25
_FEWEST_CARDS = 6


def by_deck_size(records: Sequence[Record], fewest_records: int) -> list[list[Record]]:
    """Return the records of each size of deck, the commonest size first.

    A size needs `fewest_records`. Any other record goes with the nearest size, to be refused there.
    """
    cards = [[cell for cell in record.cards if cell.strip()] for record in records]
    counts = Counter(
        len(one) for one, record in zip(cards, records, strict=True) if not record.problem
    )
    if not counts:
        return [list(records)]
    usual, *others = sorted(counts, key=lambda size: (counts[size], size), reverse=True)
    usual_cards = {cell for one in cards if len(one) == usual for cell in one}
    sizes = [usual]
    for size in others:
        is_a_slip = any(_is_a_slip(size, common, counts, fewest_records) for common in sizes)
        # A lone line that shares no card with the others is a remark.
        shares_cards = any(usual_cards.intersection(one) for one in cards if len(one) == size)
        is_a_deck = size >= _FEWEST_CARDS and (shares_cards or counts[size] > 1)
        if is_a_deck and counts[size] >= fewest_records and not is_a_slip:
            sizes.append(size)
    groups: dict[int, list[Record]] = {size: [] for size in sizes}
    for one, record in zip(cards, records, strict=True):
        groups[min(sizes, key=lambda size: abs(size - len(one)))].append(record)
    return list(groups.values())


def _is_a_slip(size: int, common: int, counts: Counter[int], few: int) -> bool:
    is_near = abs(size - common) <= max(NEAR * common, 1)
    return is_near and counts[size] <= max(_RARE * counts[common], few)
