"""Cards whose rank and suit stand in two cells."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from shufflestats.files.source import Row
from shufflestats.files.spelling import playing_code, tidy
from shufflestats.files.tables.table import CellTable

# Names such as A and C spell a card now and then, by chance.
_FEWEST_CARDS = 9


def with_halves_joined(table: CellTable) -> CellTable:
    """Return a table in which each rank shares a cell with the suit beside it."""
    found: dict[int, list[str]] = defaultdict(list)
    for row in table.judged:
        for at, card in enumerate(map(_card_of, pairwise(row.cells))):
            found[at] += filter(None, [card])
    joints: list[int] = []
    for at, cards in found.items():
        is_usual = len(cards) >= 0.9 * (len(table.judged) - 1)
        if is_usual and len(set(cards)) >= _FEWEST_CARDS and at - 1 not in joints:
            joints.append(at)

    def joined(row: Row) -> Row:
        cells = row.cells.copy()
        for at in reversed(joints):
            if halves := cells[at : at + 2]:
                is_title = "suit" in "".join(halves).lower() and len(joints) == 1
                cells[at : at + 2] = ["card" if is_title else _card_of(halves) or " ".join(halves)]
        return Row(row.place, cells)

    return table.changed(joined) if joints else table


def _card_of(halves: Sequence[str]) -> str | None:
    return playing_code(" ".join(map(tidy, halves))) if len(halves) == 2 else None
