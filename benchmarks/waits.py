"""The work that people wait for, and how much faster it must be than in release def8d28.

This module also runs against that release, so it uses the public interface alone.
"""

import inspect
import math
import tempfile
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType

ONE_THREAD = {"rng": 1, "workers": 1}
DECKS = 200_000
YARDSTICK_DECKS = 200_000
MILLION = 1_000_000
MAGIC = "land:24,spell:36"
PLAN = Path(__file__).parents[1] / "reports" / "techniques.toml"
SINCE_ADDED = ("human_riffle", "human_riffle*7")


@dataclass(frozen=True)
class Wait:
    """One piece of work.

    Attributes
    ----------
    work : function
        Given the package, does it.
    decks : int
        What its time is divided by: its decks, or 1 for work that is timed whole.
    speedup : float
        How many times as fast as the release it must be; 0 for no target.
    released : float
        The release's time, in decks of the yardstick, as ``make bench-release`` printed it on the
        machine of docs/performance.md.
    """

    work: Callable[[ModuleType], object]
    decks: int = 1
    speedup: float = 0
    released: float = math.nan

    @property
    def most_yardstick_decks(self) -> float:
        """The target as a time in decks of the yardstick, which needs no release to check."""
        return self.released / self.speedup if self.speedup else math.inf

    @property
    def rounds(self) -> int:
        """How often to time it: short work varies most, and costs least to repeat."""
        if self.decks == 1:
            return 3
        return 21 if self.decks <= DECKS or self.speedup else 7


def _simulating(routine: str, decks: int, speedup: float, released: float) -> Wait:
    return Wait(lambda ss: ss.simulate(routine, decks, **ONE_THREAD), decks, speedup, released)


def _analyze(ss: ModuleType, decks: int, **options: object) -> object:
    return ss.analyze("riffle*7", decks, **options, **ONE_THREAD)


def _analyzing(analyzer: str, deck: int | str = 52) -> Wait:
    return Wait(partial(_analyze, decks=MILLION, analyzers=analyzer, deck=deck), MILLION)


def _report(ss: ModuleType, without: tuple[str, ...] = ()) -> None:
    plan = tomllib.loads(PLAN.read_text("utf-8"))
    for table in (plan, *plan["mixing"]):
        table["routines"] = [routine for routine in table["routines"] if routine not in without]
    with tempfile.TemporaryDirectory() as folder:
        ss.write_report(plan, folder, workers=1)


def _fit(ss: ModuleType) -> object:
    return ss.fit(ss.simulate("human_riffle", 100, rng=1), **ONE_THREAD).curve


def _fit_a_class(ss: ModuleType) -> object:
    """Fit thirty students of ten riffles each. A release with no `by` does ten single fits."""
    decks = ss.simulate("human_riffle", 300, rng=1)
    if "by" not in inspect.signature(ss.fit).parameters:
        return [str(ss.fit(own, **ONE_THREAD)) for own in decks.reshape(30, 10, -1)[:10]]
    rows = [{"student": f"no. {at // 10}", "deck": deck} for at, deck in enumerate(decks.tolist())]
    return str(ss.fit(rows, by="student", **ONE_THREAD))


def _anneal(ss: ModuleType) -> object:
    return ss.distance("human_riffle*7", **ONE_THREAD)


FISHER_YATES = "`fisher_yates`"
# Fisher-Yates alone is set against the yardstick itself, which takes 1 deck's time.
FISHER_YATES_RATE = 8
WAITS = {
    FISHER_YATES: _simulating("fisher_yates", DECKS, FISHER_YATES_RATE, 1),
    "`mash*7`": _simulating("mash*7", DECKS, 1.6, 1.16),
    "`human_riffle*7`": _simulating("human_riffle*7", DECKS, 1.6, 1.77),
    "`overhand*10`": _simulating("overhand*10", DECKS, 1.6, 1.05),
    "`casino`": _simulating("casino", DECKS, 1.6, 0.299),
    "`wash`": _simulating("wash", 10_000, 2, 40.7),
    "`analyze` riffle\\*7, a million decks": Wait(
        partial(_analyze, decks=MILLION), MILLION, 1.3, 0.356
    ),
    "the same, its default 10,000": Wait(partial(_analyze, decks=10_000), 10_000, 1.3, 10.3),
    "with `bridge` alone": _analyzing("bridge"),
    "`zones`": _analyzing("zones"),
    "`guessing`": _analyzing("guessing"),
    "`new_age`": _analyzing("new_age"),
    "`hole_cards`": _analyzing("hole_cards"),
    "`key_card`": _analyzing("key_card"),
    "`opening_hand`, 60 cards": _analyzing("opening_hand", MAGIC),
    "`clump`, 60 cards": _analyzing("clump", MAGIC),
    "`draws`, 60 cards": _analyzing("draws", MAGIC),
    "the annealer: `distance` human_riffle\\*7": Wait(_anneal),
    "`fit` to 100 riffles, with its curves": Wait(_fit),
    # The release's time is ten times that of its fit in the row above.
    "`fit --by` of 30 students, beside 10 single fits": Wait(_fit_a_class, 1, 1, 85.7e6),
    "the report of the release's demo": Wait(partial(_report, without=SINCE_ADDED), 1, 2, 30.2e6),
    "the report of today's demo": Wait(_report, 1, 2, 28.4e6),
}


def decks_text(decks: float) -> str:
    """Return a time in decks of the yardstick."""
    return f"{decks / MILLION:.3g} million" if decks >= MILLION / 10 else f"{decks:.3g}"


def time_text(seconds: float, wait: Wait) -> str:
    """Return the time of the work as a whole, or for each of its decks."""
    return f"{seconds:.2f} s" if wait.decks == 1 else f"{1e9 * seconds / wait.decks:,.0f} ns"
