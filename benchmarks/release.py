"""Time this tree beside an installed release, in one run. Run it with ``make bench-release``."""

import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from benchmarks import measure
from benchmarks.measure import heading, row, seconds, yardstick
from benchmarks.waits import (
    FISHER_YATES,
    FISHER_YATES_RATE,
    WAITS,
    YARDSTICK_DECKS,
    decks_text,
    time_text,
)


def _use(folder: Path) -> None:
    """Make this process take the package from `folder`."""
    sys.path.insert(0, str(folder))
    found = Path(import_module("shufflestats").__file__)
    if found.parents[1] != folder:
        raise SystemExit(f"there is no shufflestats in {folder}")


def _seconds(label: str) -> float | None:
    """Return the time of one piece of work in this process, or None if its release lacks it."""
    ss = import_module("shufflestats")
    try:
        return seconds(lambda: WAITS[label].work(ss))
    except (AttributeError, ss.ShuffleStatsError):
        if Path(ss.__file__).parents[1] == Path(__file__).parents[1]:
            raise
        return None


def _process(folder: Path) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), _use, (folder.resolve(),))


def _median_times(label: str, *processes: ProcessPoolExecutor) -> list[float | None]:
    """Return the median time of a yardstick deck, and of the work in each process, in turn.

    On a busy machine, the least time would go to whichever side met its one quiet moment.
    """
    permute = yardstick(YARDSTICK_DECKS)
    times = []
    for _ in range(1 + WAITS[label].rounds):  # The first round warms up.
        works = [process.submit(_seconds, label).result() for process in processes]
        times.append([seconds(permute) / YARDSTICK_DECKS, *works])
    return [None if None in column else median(column) for column in zip(*times[1:], strict=True)]


def main(release: str, *words: str) -> None:
    """Print the table; with some `words`, only the rows whose label has one of them."""
    heading("work", "release", "now", "speed-up", "yardstick decks: release", "now")
    with _process(Path(release)) as old, _process(Path(__file__).parents[1]) as new:
        for label, wait in WAITS.items():
            if words and not any(word in label for word in words):
                continue
            each, before, now = _median_times(label, old, new)
            unit = each * wait.decks
            if before is None:
                row(label, "not in it", time_text(now, wait), "", "", decks_text(now / unit))
                continue
            times = time_text(before, wait), time_text(now, wait), f"{before / now:.2f}×"
            cells = *times, decks_text(before / unit), decks_text(now / unit)
            if label == FISHER_YATES:
                target = f"{FISHER_YATES_RATE}× the yardstick"
                row(label, *cells, target=target, is_met=unit / now >= FISHER_YATES_RATE)
            else:
                target = f"{wait.speedup}×" if wait.speedup else ""
                row(label, *cells, target=target, is_met=before / now >= wait.speedup)


if __name__ == "__main__":
    main(*sys.argv[1:])
    sys.exit(bool(measure.missed))
