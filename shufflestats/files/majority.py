"""The first records of a source, and what most of them have in common."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T", bound=Hashable)
Item = TypeVar("Item")

_SAMPLE_CELLS = 25_000
_FEWEST_SAMPLED = 12
_COINCIDENCE = 1e-4


def sampled(items: Iterator[Item], width: Callable[[Item], int], limit: int | None) -> list[Item]:
    """Take the first rows or records, which settle how all are read.

    If only `limit` records are wanted, it waits for few more than that: a program may be slow.
    """
    sample = []
    cells = 0
    wide = 0
    for item in items:
        sample.append(item)
        cells += width(item)
        wide += width(item) > 4
        has_enough = limit is not None and wide > limit + _FEWEST_SAMPLED
        if has_enough or (cells > _SAMPLE_CELLS and len(sample) > _FEWEST_SAMPLED):
            break
    return sample


def commonest(values: Iterable[T]) -> T:
    """Return the value that occurs most often, the earliest if several tie."""
    return Counter(values).most_common(1)[0][0]


def most(flags: Iterable[object]) -> bool:
    """Tell whether more than half of `flags` are true."""
    listed = [bool(flag) for flag in flags]
    return 2 * sum(listed) > len(listed)


def agreement(records: Sequence[Sequence[str]]) -> float:
    """Return the share of records that hold the commonest set of cards, if at least two do."""
    agreeing = max(_sets_of_cards(records).values(), default=0)
    return agreeing / len(records) if agreeing > 1 else 0.0


def are_whole_decks(records: Sequence[Sequence[str]]) -> bool:
    """Tell whether most records hold one set of cards, and more than would by coincidence.

    Where there are few kinds, such as lands and spells, any few long lists may well agree.
    """
    if agreement(records) <= 0.5:
        return False
    ((cards, agreeing),) = _sets_of_cards(records).most_common(1)
    # The multinomial chance of this set, at the shares of its kinds that make it likeliest.
    log_chance = math.lgamma(len(cards) + 1)
    for copies in Counter(cards).values():
        log_chance += copies * math.log(copies / len(cards)) - math.lgamma(copies + 1)
    log_choices = math.log(math.comb(len(records), agreeing))
    return log_choices + (agreeing - 1) * log_chance < math.log(_COINCIDENCE)


def _sets_of_cards(records: Sequence[Sequence[str]]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(sorted(record)) for record in records if len(set(record)) > 1)
