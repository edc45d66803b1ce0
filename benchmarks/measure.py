"""Timing, and tables of figures beside their targets."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

Work = Callable[[], object]
missed: list[str] = []


def seconds(work: Work) -> float:
    """Do the work once, and return how long it took."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _times(works: Sequence[Work], rounds: int) -> list[list[float]]:
    """Return each round's times. Taking the works in turn spreads noise; a first round warms up."""
    return [list(map(seconds, works)) for _ in range(1 + rounds)][1:]


def best_times(works: Sequence[Work], rounds: int = 5) -> list[float]:
    """Return the least time of each."""
    return np.min(_times(works, rounds), axis=0).tolist()


def median_times(works: Sequence[Work], rounds: int) -> list[float]:
    """Return the median time of each."""
    return np.median(_times(works, rounds), axis=0).tolist()


def yardstick(decks: int, cards: int = 52) -> Work:
    """Return NumPy's own shuffle of so many int64 rows, which other times are set against."""
    rows = np.tile(np.arange(cards, dtype=np.int64), (decks, 1))
    # In place, so that it pays nothing for allocating its output.
    return partial(np.random.default_rng(1).permuted, rows, axis=1, out=rows)


def heading(*columns: str) -> None:
    """Begin a table whose last column is the target."""
    print(f"\n| {' | '.join(columns)} | target |\n|---|{'--:|' * (len(columns) - 1)}---|")


def row(label: str, *cells: str, target: str = "", is_met: bool = True) -> None:
    """Print a row, and remember it if it misses its target."""
    if not is_met:
        missed.append(label)
    verdict = target and f"{target}, {'met' if is_met else '**missed**'}"
    print(f"| {' | '.join([label, *cells, verdict])} |", flush=True)
