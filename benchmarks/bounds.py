"""What the two-sided bounds cost, on one thread."""

from functools import partial
from unittest import mock

import shufflestats as ss
from benchmarks.measure import best_times, heading, row, seconds, yardstick
from shufflestats.distance import whole_deck
from shufflestats.distance.watcher import Watcher
from shufflestats.studies.common.assessment_wording import interval_text

YARDSTICK_DECKS = 500_000
MOST_YARDSTICK_DECKS_FOR_MIXING = 50_000_000
ONE_THREAD = {"rng": 1, "workers": 1}
DISTANCES = (
    ("human_riffle*7", {}),
    ("human_riffle*7", {"precision": 0.08}),
    ("riffle(bias=0.3)*10", {"precision": 0.02}),
    ("mash*9", {}),
    ("mash*7", {"deck": "land:24,spell:36", "analyzer": "opening_hand"}),
    ("human_riffle*9", {"deck": 99}),
    ("human_riffle*12", {"deck": 312}),
    ("human_riffle*20", {"deck": 10_000}),
)


def compare_by_statistics_alone() -> None:
    """Run the default comparison with no bound but what a watcher can see."""

    def watch(watcher: Watcher, alpha: float, goal: object) -> object:
        return watcher.watch(alpha)

    with mock.patch.object(whole_deck, "_bound_distance", watch):
        ss.compare(**ONE_THREAD)


def times() -> None:
    """Print the time of `compare`, `mixing` and some calls of `distance`."""
    compare = partial(ss.compare, **ONE_THREAD)
    mixing = partial(ss.mixing, "human_riffle", **ONE_THREAD)
    permuting, alone, comparing, mixing_time = best_times(
        [yardstick(YARDSTICK_DECKS), compare_by_statistics_alone, compare, mixing], 3
    )
    seconds_a_deck = permuting / YARDSTICK_DECKS

    heading("two-sided bounds", "seconds", "ratio")
    ratio = comparing / alone
    cells = (f"{comparing:.2f}", f"{ratio:.2f}× with statistics alone")
    row("the default `compare`", *cells, target="1.5×", is_met=ratio <= 1.5)
    decks = mixing_time / seconds_a_deck
    cells = (f"{mixing_time:.2f}", f"{decks / 1e6:.1f} million yardstick decks")
    is_met = decks <= MOST_YARDSTICK_DECKS_FOR_MIXING
    row("`mixing` human_riffle", *cells, target="50 million", is_met=is_met)

    heading("`distance`", "interval", "seconds", "million yardstick decks")
    for routine, options in DISTANCES:
        work = partial(ss.distance, routine, **options, **ONE_THREAD)
        interval = work()
        taken = seconds(work)
        settings = "".join(f", {name}={value}" for name, value in options.items())
        cells = (
            interval_text(interval.lower, interval.upper),
            f"{taken:.1f}",
            f"{taken / seconds_a_deck / 1e6:.1f}",
        )
        row(f"`{routine}`{settings}", *cells)
