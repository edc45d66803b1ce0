"""A cheaper routine with the same law: runs of riffles merge, and fixed steps fold into one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.shuffles.base import FixedModel, Model, Shuffle, chain, permutation_power, repeat
from shufflestats.shuffles.step import Step, merged
from shufflestats.shuffles.vetting import fixed_order


@dataclass(frozen=True, eq=False)
class Folded(FixedModel, register=False):
    """Any run of fixed steps, as the one permutation they make of a deck of one size."""

    name = "folded"
    order: Ints

    def _order(self, cards: Ints) -> Ints:
        return self.order

    def _merged(self, following: Step) -> Model | None:
        return Folded(self.order[following.order]) if isinstance(following, Folded) else None


def simplify(routine: Shuffle, n: int) -> Shuffle:
    """Check `routine` for `n` cards, and return the cheapest known routine with its law.

    Examples
    --------
    >>> from shufflestats import parse
    >>> print(simplify(parse("riffle, riffle*2"), 52))
    riffle(piles=8)
    """
    routine.check(n)
    return _simplified(routine, n)


def _simplified(routine: Shuffle, n: int) -> Shuffle:
    steps: list[Shuffle] = []
    for step in _steps(routine, n):
        if steps and (both := _merge(steps[-1], step)):
            steps[-1] = both
        else:
            steps.append(step)
    return chain(steps)


def _steps(routine: Shuffle, n: int) -> Iterator[Shuffle]:
    if routine._anonymous:
        for part in routine._parts():
            if part.times == 1:
                yield from _steps(part.routine, n)
            else:
                yield from _repeated(_simplified(part.routine, n), part.times, n)
    else:
        order = fixed_order(routine, n)
        yield routine if order is None else Folded(order)


def _repeated(step: Shuffle, times: int, n: int) -> Iterator[Shuffle]:
    if isinstance(step, Folded) or times == 0:
        order = step.order if isinstance(step, Folded) else np.arange(n)
        yield Folded(permutation_power(order, times))
        return
    blocks = [step]  # blocks[i] has the law of i + 1 steps
    while len(blocks) < times and (larger := _merge(blocks[-1], step)):
        blocks.append(larger)
    whole, left = divmod(times, len(blocks))
    yield repeat(blocks[-1], whole)
    if left:
        yield blocks[left - 1]


def _merge(first: Shuffle, second: Shuffle) -> Shuffle | None:
    return cast(Shuffle | None, merged(first, second))
