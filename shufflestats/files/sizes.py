"""Sorting the records of one source by deck size, for a fit to several decks."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, groupby

from shufflestats.files.source import Record

# A length within this share of another may be that deck with a slip in it.
NEAR = 0.1
_FEWEST_CARDS = 6
_FEWEST_IN_A_BLOCK = 3


def by_deck_size(records: Sequence[Record], only_if_plain: bool) -> list[list[Record]]:
    """Return the records of each size of deck, the commonest size first.

    A record whose length is no deck's goes with the nearest size, to be refused there. Broken or
    joined lines can look like other decks, so `only_if_plain` keeps all together unless each size
    comes in one block, and none is near another.
    """
    cards = [[cell for cell in record.cards if cell.strip()] for record in records]
    sound = [one for one, record in zip(cards, records, strict=True) if not record.problem]
    sizes = _deck_sizes(sound)
    if len(sizes) < 2 or (only_if_plain and not _are_plain(sizes, list(map(len, sound)))):
        return [list(records)]
    groups: dict[int, list[Record]] = {size: [] for size in sizes}
    for one, record in zip(cards, records, strict=True):
        groups[min(sizes, key=lambda size: abs(size - len(one)))].append(record)
    return list(groups.values())


def _deck_sizes(records: list[list[str]]) -> list[int]:
    """Return the lengths that may be decks', the commonest first."""
    counts = Counter(map(len, records))
    by_count = sorted(counts, key=lambda size: (counts[size], size), reverse=True)
    sizes = by_count[:1]
    usual_cards = {cell for one in records if len(one) in sizes for cell in one}
    for size in by_count[1:]:
        if counts[size] == 1:
            (lone,) = (one for one in records if len(one) == size)
            is_a_slip = any(_are_near(size, other) and counts[other] > 1 for other in sizes)
            is_a_remark = usual_cards.isdisjoint(lone)
            if is_a_slip or is_a_remark:
                continue
        if size >= _FEWEST_CARDS:
            sizes.append(size)
    return sizes


def _are_plain(sizes: list[int], lengths: list[int]) -> bool:
    blocks = [len(list(block)) for _, block in groupby(one for one in lengths if one in sizes)]
    are_apart = not any(_are_near(*pair) for pair in combinations(sizes, 2))
    return are_apart and len(blocks) == len(sizes) and min(blocks) >= _FEWEST_IN_A_BLOCK


def _are_near(size: int, other: int) -> bool:
    return abs(size - other) <= max(NEAR * other, 1)
