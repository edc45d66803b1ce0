"""What a player waits for, on one thread."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import shufflestats as ss
from benchmarks.measure import best_times, heading, row, yardstick

YARDSTICK_DECKS = 500_000
MOST_MEGABYTES = 1_000
# Each question, with the millions of yardstick decks that it may take.
QUESTIONS = {
    "mixing mash --game commander": ("mixing", "mash", {"game": "commander"}, 25),
    "advise magic --seconds 45": ("advise", "magic", {"seconds": 45}, 60),
    "advise magic --seconds 12": ("advise", "magic", {"seconds": 12}, None),
    "advise bridge": ("advise", "bridge", {}, None),
    "mixing riffle --game holdem": ("mixing", "riffle", {"game": "holdem"}, None),
    "advise holdem --improve casino": ("advise", "holdem", {"improve": "casino"}, None),
}


def _measure(study: str, subject: str, options: dict) -> tuple[float, float, float]:
    """Return the seconds, the millions of yardstick decks and the peak megabytes of a question."""
    (taken,) = best_times([partial(getattr(ss, study), subject, **options, rng=1, workers=1)], 1)
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1_000
    # The yardstick comes last, as its rows are no part of the study's memory.
    (permuting,) = best_times([yardstick(YARDSTICK_DECKS)])
    return taken, taken / permuting * YARDSTICK_DECKS / 1e6, peak


def times() -> None:
    """Print the time and the memory of each question, in a process of its own."""
    heading("games", "seconds", "million yardstick decks", "peak MB")
    for label, (*question, most) in QUESTIONS.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            taken, millions, peak = process.submit(_measure, *question).result()
        target = "under 1 GB" if most is None else f"{most} million and 1 GB"
        is_met = peak < MOST_MEGABYTES and (most is None or millions <= most)
        cells = f"{taken:.1f}", f"{millions:.1f}", f"{peak:,.0f}"
        row(f"`{label}`", *cells, target=target, is_met=is_met)
