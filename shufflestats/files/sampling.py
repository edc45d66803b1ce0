"""The first records of a source, and what is usual among them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T", bound=Hashable)
Item = TypeVar("Item")

_SAMPLE_CELLS = 25_000
_FEWEST_SAMPLED = 12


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


def have_stray_ends(lists: Sequence[Sequence[str]]) -> bool:
    """Tell whether several lists repeat an item, though none does between its first and last."""
    whole, inner = (
        sum(len(set(one)) < len(one) for one in some) for some in (lists, [a[1:-1] for a in lists])
    )
    return whole > 2 and not inner


def commonest(values: Iterable[T]) -> T:
    """Return the value that occurs most often, the earliest if several tie."""
    return Counter(values).most_common(1)[0][0]


def most(flags: Iterable[object]) -> bool:
    """Tell whether more than half of `flags` are true."""
    listed = [bool(flag) for flag in flags]
    return 2 * sum(listed) > len(listed)
