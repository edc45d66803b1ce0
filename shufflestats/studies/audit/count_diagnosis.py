"""Naming the fault behind some counts.

Counts show far less than decks do. So a fault is named only if a form of it, simulated and counted
in the same way, fits them within chance, and nothing else does.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy import optimize, special

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.layout import listing
from shufflestats.engine.batch import Decks, index_dtype, new_decks
from shufflestats.engine.draws import uniform_below
from shufflestats.engine.moves import sweep_swaps
from shufflestats.features.draws import LOOPS, lehmer_code, mirrored
from shufflestats.features.order import RISING_SEQUENCES
from shufflestats.features.places import CYCLES
from shufflestats.files.tally import Tally, position_counts
from shufflestats.stats.goodness_of_fit import homogeneity_pvalue
from shufflestats.studies.audit.diagnosis import FAULTS, UNKNOWN, Diagnosis
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.faults.patterns import FIXED_ORDER
from shufflestats.studies.audit.faults.physical import ONLY_CUT
from shufflestats.studies.audit.faults.programs import fault_with
from shufflestats.studies.audit.faults.simulation import NAMELESS
from shufflestats.studies.audit.samples.draws import cells_for
from shufflestats.studies.audit.samples.flaws import FlawFit, known_flaws

# From a number of shuffles, a batch of decks for each form, with the fault that it is a form of.
FormSimulator: TypeAlias = Callable[[int, np.random.Generator], Iterator[tuple[Fault, Decks]]]

# A form fits above this p-value, and is a rival above this share of the best form's.
_FITS = 1e-3
_RULED_OUT = _FITS**2
# Unless a fair shuffle misfits by this much, the counts are too blurred to tell faults apart.
_PLAINLY_UNFAIR = 1e-20
_FEWEST_IN_A_LINE = 5
_MOST_CARDS = 110
_MOST_CARDS_FOR_ALL_ORDERS = 6
_DECKS_A_ROUND = 3_000
_MOST_DECKS = 100_000
_MOST_CARDS_SIMULATED = 1_000_000
# Simulating more than this many decks for each that was counted sharpens the comparison no further.
_ENOUGH_MULTIPLE = 8
UNNAMED = replace(UNKNOWN, remedy="Audit the decks themselves, which show far more than counts do.")


def diagnose_counts(tally: Tally, rng: np.random.Generator) -> Diagnosis:
    """Name the one fault that fits some counts which are not fair, or else "unknown"."""
    if (exact := _by_exact_structure(tally)) is not None:
        return exact
    if not _can_be_compared(tally):
        return Diagnosis(UNNAMED, "These counts cannot tell one fault from another.")
    observed = _observed(tally)
    forms = _surviving_forms(tally, observed, rng)
    best = max(forms, key=lambda form: form.pvalue, default=None)
    if best is None or best.pvalue <= _FITS:
        return Diagnosis(UNNAMED, "No known fault fits these counts.")
    faults = {form.fault for form in forms if form.pvalue > _FITS * best.pvalue}
    is_vague = NAMELESS in faults or not any(fault.is_named_from_counts for fault in faults)
    if is_vague or _fits_a_generic_shape(observed, best.trials):
        return Diagnosis(UNNAMED, "Many a fault could give these counts.")
    if len(faults) > 1:
        names = sorted(fault.name for fault in faults)
        return Diagnosis(UNNAMED, f"These counts cannot tell apart {listing(names)}.")
    alone = "No other known fault fits the counts; the decks themselves would show more."
    if tally.orders is None and not tally.is_whole_table:
        alone = "That is only a guess: quite different faults can leave the same line of counts."
    return Diagnosis(best.fault, f"{best.fault.explanation} {alone}")


def _by_exact_structure(tally: Tally) -> Diagnosis | None:
    """Diagnose counts that show only one order, or only cuts of the starting order."""
    if tally.orders is not None:
        orders = tally.orders[tally.counts[0] > 0]
    elif tally.is_whole_table and np.count_nonzero(tally.counts) == tally.n:
        orders = tally.counts.argmax(axis=1)[None]
    else:
        return None
    are_cuts = not tally.has_repeats and (np.diff(orders, axis=1) % tally.n == 1).all()
    if len(orders) == 1 and not are_cuts:
        return Diagnosis(UNNAMED, "The order is always the same, as from a fixed seed.")
    # On three cards, Sattolo's algorithm only cuts.
    if not are_cuts or (len(orders) > 1 and tally.n <= 3):
        return None
    fault = FIXED_ORDER if len(orders) == 1 else ONLY_CUT
    return Diagnosis(fault, fault.explanation)


def _can_be_compared(tally: Tally) -> bool:
    if tally.has_repeats or not 2 < tally.n <= _MOST_CARDS:
        return False
    if tally.orders is not None or tally.is_whole_table:
        return True
    return len(tally.counts) == 1 and tally.is_ordered and tally.n >= _FEWEST_IN_A_LINE


def _histograms(decks: Decks, weights: Ints, are_orders: bool) -> list[Ints]:
    """Return the position table of some decks, and for orders what else their counts show."""
    n = decks.shape[1]
    histograms = [position_counts(decks, weights, n)]
    if not are_orders:
        return histograms
    if n <= _MOST_CARDS_FOR_ALL_ORDERS:
        factorials = special.factorial(np.arange(n + 1)).astype(np.int64)
        measures = [(factorials[:n] @ lehmer_code(decks), factorials[n])]
    else:
        measures = [(feature.measure(decks), n + 1) for feature in (CYCLES, RISING_SEQUENCES)]
    for values, size in measures:
        histograms.append(np.bincount(values, weights, size).astype(np.int64)[None])
    return histograms


def _observed(tally: Tally) -> list[Ints]:
    if tally.orders is None:
        return [tally.counts]
    return _histograms(tally.orders.astype(index_dtype(tally.n)), tally.counts[0], True)


@dataclass
class _SimulatedCounts:
    """The counts so far of one simulated form of a fault, and how well they fit the real ones."""

    fault: Fault
    histograms: list[Ints]
    pvalue: float = 1.0

    @property
    def trials(self) -> int:
        return int(self.histograms[0][0].sum())

    def fit(self, tally: Tally, observed: list[Ints]) -> float:
        """Return its p-value, under the interpretation of the counts that suits it best."""
        if tally.orders is not None:
            return min(map(homogeneity_pvalue, observed, self.histograms))
        (table,) = self.histograms
        tables = {"card": [table], "position": [table.T]}.get(tally.side, [table, table.T])
        if not tally.is_whole_table:  # People count the first or last position, or card.
            tables = [one[[end]] for one in tables for end in (0, -1)]
        return max(homogeneity_pvalue(observed[0], one) for one in tables)


def _surviving_forms(
    tally: Tally, observed: list[Ints], rng: np.random.Generator
) -> list[_SimulatedCounts]:
    """Simulate every form in rounds, and return those that the counts do not rule out."""
    wanted = min(_ENOUGH_MULTIPLE * tally.trials, _MOST_CARDS_SIMULATED // tally.n, _MOST_DECKS)
    survivors: list[_SimulatedCounts] = []
    for simulator in _simulators(tally.n):
        forms: dict[int, _SimulatedCounts] = {}
        for done in range(0, wanted, _DECKS_A_ROUND):
            for at, (fault, decks) in enumerate(simulator(_DECKS_A_ROUND, rng)):
                if done and at not in forms:
                    continue
                ones = np.ones(len(decks), dtype=np.int64)
                histograms = _histograms(decks, ones, tally.orders is not None)
                if done:
                    histograms = list(map(np.add, histograms, forms[at].histograms))
                forms[at] = _SimulatedCounts(fault, histograms)
                forms[at].pvalue = forms[at].fit(tally, observed)
            forms = {at: form for at, form in forms.items() if form.pvalue > _RULED_OUT}
            if not forms:
                break
        survivors += forms.values()
    return survivors


def _simulators(n: int) -> Iterator[FormSimulator]:
    """Yield a simulator for each fault that has one, and for each common flaw in a loop's draws."""
    for fault in (*FAULTS, NAMELESS):
        if fault.simulator is not None and fault.flaw is None:
            yield partial(_simulated, fault, n)
    yield partial(_clamped, n)
    cells = cells_for(n)
    known = known_flaws(cells)
    no_counts = np.zeros_like(cells.choices)
    for flaw, form, log_ratios in zip(known.flaws, known.forms, known.log_ratios, strict=True):
        for loop in LOOPS:
            if form.weight == 1 and loop.in_place:
                yield partial(_drawn, FlawFit(flaw, form, loop, cells, no_counts, log_ratios, 0))


def _simulated(
    fault: Fault, n: int, trials: int, rng: np.random.Generator
) -> Iterator[tuple[Fault, Decks]]:
    return fault.simulated(new_decks(trials, n), rng)


def _clamped(n: int, trials: int, rng: np.random.Generator) -> Iterator[tuple[Fault, Decks]]:
    """Yield Fisher-Yates with draws clamped to its range. Its top card is a naive swap's."""
    positions = np.arange(n - 1, 0, -1, dtype=np.uint16)
    draws = np.minimum(uniform_below(rng, (n,) * (n - 1), trials), positions[:, None])
    decks = sweep_swaps(new_decks(trials, n), positions, draws)
    yield NAMELESS, decks
    yield NAMELESS, mirrored(decks)


def _drawn(
    flaw_fit: FlawFit, trials: int, rng: np.random.Generator
) -> Iterator[tuple[Fault, Decks]]:
    yield fault_with(flaw_fit.flaw), flaw_fit.decks(trials, rng)


def _fits_a_generic_shape(observed: list[Ints], trials: int) -> bool:
    """Tell whether counts are too near fair, or have a shape that all kinds of fault give.

    Each shape counts as a sample of as many `trials` as were simulated, so that it is tested no
    more strictly than the faults are.
    """
    counts = observed[-1] if len(observed) == 2 else observed[0]
    shares = counts / counts[0].sum()
    even = np.full(counts.shape, trials / counts.shape[1])
    if homogeneity_pvalue(counts, even) > _PLAINLY_UNFAIR:
        return True
    shapes = _shapes_of_a_table(shares) if len(counts) > 1 else _shapes_of_a_line(shares[0])
    return any(homogeneity_pvalue(counts, trials * np.atleast_2d(one)) > _FITS for one in shapes)


def _shapes_of_a_table(shares: Floats) -> Iterator[Floats]:
    """Yield the table of a fair shuffle that is skipped at times, if the diagonal is heavy."""
    n = len(shares)
    unmoved = shares.trace() / n
    if unmoved > 1 / n:
        yield np.where(np.eye(n), unmoved, (1 - unmoved) / (n - 1))


def _shapes_of_a_line(shares: Floats) -> Iterator[Floats]:
    """Yield the nearest line with one outlier, with a straight slope, and with a geometric one."""
    n = len(shares)
    outlier = abs(shares - 1 / n).argmax()
    yield np.where(np.arange(n) == outlier, shares[outlier], (1 - shares[outlier]) / (n - 1))
    places = np.linspace(-1, 1, n)
    mean = shares @ places
    straight = np.maximum(1 / n + places * mean / (places @ places), 0)
    yield straight / straight.sum()

    def neg_log_likelihood(tilt: float) -> float:
        return float(special.logsumexp(tilt * places) - tilt * mean)

    best = optimize.minimize_scalar(neg_log_likelihood, bounds=(-5 * n, 5 * n))
    yield special.softmax(best.x * places)
