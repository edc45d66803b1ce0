"""The engine's speed on 52 cards, as ratios within one run."""

import math
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from unittest import mock

import numpy as np

import shufflestats as ss
from benchmarks.measure import Work, best_times, heading, median_times, row, yardstick
from benchmarks.waits import WAITS, YARDSTICK_DECKS, decks_text, time_text
from shufflestats.cards.deal import Deal
from shufflestats.engine.backend import VARIABLE
from shufflestats.features.pairs import PairCounts
from shufflestats.games.presets import parse_game
from shufflestats.shuffles.base import MODELS

DECKS = 500_000
HANDS = 200_000
OPTIONS = {"bury": "(3, 4)", "run": "(3)", "split": "(2, riffle)"}
SHOE_PASSES = {
    "plug": 1,
    "marry": 1,
    "marry(4)": 1,
    "stepladder": 1,
    "marry(then=riffle)": 0,
    "stepladder(then=riffle)": 0,
}
NO_TARGET = ("fisher_yates", "wash", "comparator_sort", "replay", *SHOE_PASSES)
SHOES = 100_000
DECKS_FOR_PAIRS = {"bridge": 200_000, "holdem": 200_000, "blackjack": 20_000}
ANALYZERS = "poker, rising, position"
ONE_THREAD = {"rng": 1, "workers": 1}


def in_numpy(work: Work) -> None:
    """Do the work on the NumPy back end."""
    with mock.patch.dict(os.environ, {VARIABLE: "numpy"}):
        work()


def waits() -> None:
    """Print the time of what people wait for, in decks of the yardstick."""
    heading("what people wait for", "time", "in yardstick decks")
    for label, wait in WAITS.items():
        works = [yardstick(YARDSTICK_DECKS), partial(wait.work, ss)]
        permuting, time = median_times(works, wait.rounds)
        decks = time / wait.decks / (permuting / YARDSTICK_DECKS)
        most = wait.most_yardstick_decks
        target = decks_text(most) if most < math.inf else ""
        row(label, time_text(time, wait), decks_text(decks), target=target, is_met=decks <= most)


def rates() -> None:
    """Print each rate against NumPy's own shuffle."""

    def simulate(routine: str, decks: int = DECKS) -> Work:
        return partial(ss.simulate, routine, decks, **ONE_THREAD)

    analyze = partial(ss.analyze, "riffle*7", 4 * DECKS, analyzers=ANALYZERS, **ONE_THREAD)
    mixing = partial(ss.mixing, "riffle", 12, trials=200_000, method="simulate", **ONE_THREAD)
    audit = partial(ss.audit, simulate("fisher_yates", 100_000)(), **ONE_THREAD)
    cases: dict[str, tuple[Work, int, float]] = {
        "`Generator.permuted`, int64 rows": (yardstick(DECKS), DECKS, 0),
        "`simulate` riffle\\*7": (simulate("riffle*7"), DECKS, 4),
        "the same, NumPy back end": (partial(in_numpy, simulate("riffle*7")), DECKS, 0.5),
        f"`analyze` riffle\\*7: {ANALYZERS}": (analyze, 4 * DECKS, 2),
        "`mixing` riffle: 12 steps of 200,000": (mixing, 2_400_000, 0.1),
        "`audit` of 100,000 decks": (audit, 100_000, 0),
        "`simulate` comparator_sort": (simulate("comparator_sort", 100_000), 100_000, 0),
    }
    names = [model.name for model in MODELS if model.name not in NO_TARGET]
    models = {name: simulate(name + OPTIONS.get(name, "")) for name in names}
    times = best_times([*(case[0] for case in cases.values()), *models.values()])
    each = times[0] / DECKS
    heading("work", "ns a deck", "rate against the yardstick")

    def rate_row(label: str, time: float, target: float) -> None:
        cells = f"{1e9 * time:,.0f}", f"{each / time:.3g}×"
        row(label, *cells, target=f"{target}×" * bool(target), is_met=each / time >= target)

    for (label, (_, decks, target)), time in zip(cases.items(), times, strict=False):
        rate_row(label, time / decks, target)
    slowest = sorted(zip(times[len(cases) :], models, strict=True), reverse=True)
    for time, name in slowest[:4]:
        rate_row(f"`simulate` {name}", time / DECKS, 2)
    rate_row(f"the slowest of the other {len(slowest) - 4} models", slowest[4][0] / DECKS, 2)

    shoe_rates()

    heading("other work", "time", "ratio")
    _poker()
    _pairs()
    _threads()


def shoe_rates() -> None:
    """Print the rate of a pass over six decks, against NumPy's own shuffle of 312 cards."""
    passes = [partial(ss.simulate, text, SHOES, deck=312, **ONE_THREAD) for text in SHOE_PASSES]
    permuting, *times = best_times([yardstick(SHOES, 312), *passes])
    heading("a pass over 312 cards", "ns a shoe", "rate against the yardstick")
    row("`Generator.permuted`, int64 rows", f"{1e9 * permuting / SHOES:,.0f}", "1×")
    for (text, target), time in zip(SHOE_PASSES.items(), times, strict=True):
        rate = permuting / time
        cells = f"{1e9 * time / SHOES:,.0f}", f"{rate:.3g}×"
        row(f"`{text}`", *cells, target=f"{target}×" * bool(target), is_met=rate >= target)


def _count_pairs(decks: np.ndarray, deal: Deal) -> None:
    PairCounts.of(decks, deal, deal.n).singles()  # Decks are counted only once a count is read.


def _pairs() -> None:
    for name, trials in DECKS_FOR_PAIRS.items():
        game = parse_game(name)
        spec = ss.DeckSpec.parse(game.deck)
        decks = ss.simulate("fisher_yates", trials, deck=spec, rng=1)
        count = partial(_count_pairs, decks, game.deal(spec))
        kernel, product = best_times([count, partial(in_numpy, count)], 3)
        cells = f"{1e9 * kernel / trials:,.0f} ns a deck", f"{product / kernel:.1f}× NumPy's XᵀX"
        row(f"all pairs of cards in `{name}`", *cells)


def _threads() -> None:
    decks = 10_000_000
    big = partial(ss.analyze, "riffle*7", decks, analyzers=ANALYZERS, rng=1)
    # Two processes share no lock, so they show what the machine itself allows.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        ways = [{"workers": 1}, {"workers": 2}, {"executor": processes}]
        one, *twos = best_times([partial(big, **way) for way in ways], 4)
    for label, two, target in zip(("threads", "processes"), twos, ("1.7×", ""), strict=True):
        cells = f"{1e9 * two / decks:.0f} ns a deck", f"{one / two:.2f}× one thread"
        row(
            f"`analyze` on two {label}",
            *cells,
            target=target,
            is_met=not target or one / two >= 1.7,
        )


def _poker() -> None:
    import eval7

    hands = np.ascontiguousarray(ss.simulate("fisher_yates", HANDS, rng=1)[:, :7])
    cards = [eval7.Card(rank + suit) for suit in "cdhs" for rank in "A23456789TJQK"]
    lists = [[cards[number] for number in hand] for hand in hands.tolist()]
    ours, theirs = best_times(
        [partial(ss.poker_category, hands), lambda: [eval7.evaluate(hand) for hand in lists]]
    )
    cells = f"{1e9 * ours / HANDS:.1f} ns a hand", f"{theirs / ours:.0f}× `eval7`"
    row("`poker_category`, seven cards", *cells, target="30×", is_met=theirs / ours >= 30)
