"""Naming a fault by simulation: the known fault whose summary statistics fit best, if any fits.

A fault comes in strengths between those that were simulated, so what is fitted is a blend of two
forms. The real decks' mean statistics are compared with it under its own covariance, since a strong
fault's decks vary quite differently from fair ones.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.batch import Decks, card_positions
from shufflestats.studies.audit.faults import fault as faults
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.faults.forms import FAULT_OF_FLAW, NAMELESS, SIMULATORS
from shufflestats.studies.audit.faults.simulation import (
    FaultLibrary,
    SummarizedDecks,
    library_of,
    look_alike,
)
from shufflestats.studies.audit.samples.draws import MOST_CHOICES
from shufflestats.studies.audit.samples.flaws import FlawFit
from shufflestats.studies.audit.samples.structure import Structure

# People do these, each in their own way, so that no simulation is exact.
_BY_HAND = (faults.TOO_FEW_RIFFLES, faults.TOO_FEW_OVERHANDS, faults.SHELF_MACHINE)
# These may spoil only some of the decks, and leave the rest fair.
_IN_A_SHARE = (faults.STICKY_END_CARD, NAMELESS)
# The weakest and strongest that a fault comes, as multiples of a simulated form. Most faults come
# in any strength, by doing more or less of the same.
_STRENGTHS = {faults.NAIVE_SWAP: (0.1, 1.5), faults.COMPARATOR_SORT: (0.4, 1.6)}
_ANY_STRENGTH = (0.0, 1.6)

_FEWEST_CARDS = 3
# A riffle or an overhand shuffle of fewer cards is like any other way of disturbing them.
_FEWEST_CARDS_BY_HAND = 5
# With fewer cards, or cards alike, faults look the same, so one is named only if it clearly wins.
_FEWEST_FOR_CLEAR_SIGNATURES = 16
# More real cards than this would add little but time, beside the noise of the simulations.
_MOST_CARDS_READ = 10_000_000
_MOST_DECKS_READ = 200_000
_MOST_CARDS_FOR_WEIGHTS = 2_000_000
# A difference of deviances counts from here: a likelihood ratio of about 250.
_CLEAR_MARGIN = 11
# Of many forms, one may fit a small deck by luck. So it must be 20 times likelier than a vague one.
_MARGIN_OVER_VAGUE = 2 * math.log(20)
# A form with less signal than this, blended with fair decks, is like a weaker form.
_WEAK_SIGNAL = 10
# How far a real fault may be from its simulation: a share of the signal, and the most in all.
_TOLERANCE_OF_HANDS = (0.06, 15)
_TOLERANCE_OF_CODE = (0.03, 0.15)
_TOLERANCE_OF_SMALL_DECKS = (0.005, 0.02)
_FLAW_MULTIPLE = 3
_MOST_SPARSE_STATISTICS = 3
_WEIGHTS_OF_THE_NEAREST = (0.4, 1.0)

# Each check of fit turns down the true fault about this often.
_LEVEL = 1e-4
# Added to every variance, in fair variances, for events too rare to have been simulated.
_RIDGE = 0.02
# The decks may vary this many times more or less than the fault's do, beyond chance.
_VARIANCE_RATIO = 2
# About four standard errors of the log of the sample variance of one skewed statistic.
_LOG_VARIANCE_ERRORS = 8
# One cell of a table may hold this share of the misfit that is tolerated.
_SHARE_IN_A_CELL = 0.2


@dataclass(frozen=True, eq=False)
class FaultFit:
    """A blend of two forms of a `fault`, as a model of the `observed` decks.

    Attributes
    ----------
    form, weaker : SummarizedDecks
        The two forms. The weaker may be fair decks, or the first again.
    weight : float
        That of the first, from 0 to 1 or a little more.
    is_mixture : bool
        Whether each deck is of one form or the other, rather than of a form in between.
    """

    fault: Fault
    observed: SummarizedDecks
    form: SummarizedDecks
    weaker: SummarizedDecks
    weight: float = 1.0
    is_mixture: bool = False

    @classmethod
    def best(
        cls,
        fault: Fault,
        observed: SummarizedDecks,
        form: SummarizedDecks,
        weaker: SummarizedDecks,
        weights: tuple[float, float] = (0.0, 1.0),
        is_mixture: bool = False,
    ) -> FaultFit:
        """Return the blend that fits best, by generalized least squares, within these `weights`."""
        gap = form.mean - weaker.mean
        scaled = np.linalg.solve(_with_ridge((form.covariance + weaker.covariance) / 2), gap)
        weight = np.clip(scaled @ (observed.mean - weaker.mean) / (scaled @ gap), *weights)
        return cls(fault, observed, form, weaker, float(weight), is_mixture)

    def _blend(self, of_form: Floats, of_weaker: Floats) -> Floats:
        return self.weight * of_form + (1 - self.weight) * of_weaker

    @cached_property
    def mean(self) -> Floats:
        """The mean statistics of the blend."""
        return self._blend(self.form.mean, self.weaker.mean)

    @cached_property
    def covariance(self) -> Floats:
        """The covariance of the statistics of one deck of the blend."""
        share = min(self.weight, 1)
        covariance = share * self.form.covariance + (1 - share) * self.weaker.covariance
        if self.is_mixture:
            gap = self.form.mean - self.weaker.mean
            covariance += share * (1 - share) * np.outer(gap, gap)
        return _with_ridge(covariance)

    @property
    def _simulation_noise(self) -> float:
        """One over the number of simulated decks that the blend is worth."""
        return self.weight**2 / self.form.trials + (1 - self.weight) ** 2 / self.weaker.trials

    @property
    def noise(self) -> float:
        """The variance of the residual, as a share of that of one deck."""
        return 1 / self.observed.trials + self._simulation_noise

    @cached_property
    def chi_square(self) -> float:
        """The squared Mahalanobis distance of the observed mean from the blend's."""
        residual = self.observed.mean - self.mean
        return float(residual @ np.linalg.solve(self.covariance, residual)) / self.noise

    @cached_property
    def deviance(self) -> float:
        """Minus twice the normal log-likelihood of the observed mean, up to a constant."""
        log_determinant = np.linalg.slogdet(self.covariance * self.noise * self.observed.trials)[1]
        return self.chi_square + float(log_determinant)

    def is_good(self, tolerance: float) -> bool:
        """Tell whether the means, the spread and every cell fit.

        The `tolerance` is the squared distance, in one deck's variances, by which the real fault
        may differ from the simulated one.
        """
        return self._means_fit(tolerance) and self._spread_fits() and self._cells_fit(tolerance)

    def _means_fit(self, tolerance: float) -> bool:
        limit = special.chdtri(len(self.mean), _LEVEL)
        return bool(self.chi_square <= limit + tolerance / self.noise)

    def _spread_fits(self) -> bool:
        """Tell whether the decks differ among themselves, in how faulty they are, as they should.

        A few ruined decks among fair ones can have the means of many slightly faulty decks.
        """
        expected = self.mean @ self.covariance @ self.mean
        observed = self.mean @ _with_ridge(self.observed.covariance) @ self.mean
        log_limit = math.log(_VARIANCE_RATIO) + _LOG_VARIANCE_ERRORS * math.sqrt(self.noise)
        return bool(max(observed, expected) <= math.exp(log_limit) * min(observed, expected))

    def _cells_fit(self, tolerance: float) -> bool:
        """Tell whether each card lies at each position, and after each card, as often as it should.

        Each cell has a two-sample likelihood-ratio test.
        """
        real = self.observed.cell_shares()
        simulated = self._blend(self.form.cell_shares(), self.weaker.cell_shares()).clip(0, 1)
        shares = np.array([real, simulated])
        sizes = np.array([self.observed.trials, 1 / self._simulation_noise])
        pooled = np.average(shares, axis=0, weights=sizes)
        divergences = special.rel_entr(shares, pooled) + special.rel_entr(1 - shares, 1 - pooled)
        limit = special.chdtri(1, _LEVEL / len(real)) + _SHARE_IN_A_CELL * tolerance / self.noise
        return bool((2 * sizes @ divergences).max() <= limit)


def _with_ridge(covariance: Floats) -> Floats:
    return covariance + _RIDGE * np.eye(len(covariance))


def nearest_fault(
    decks: Decks,
    kinds: Ints,
    flaw_fit: FlawFit | None,
    is_from_code: bool,
    structure: Sequence[Structure] = (),
) -> Fault | None:
    """Return the fault that accounts for the summary statistics of `decks`, if one does.

    `kinds` is the kind of each card in the starting order. A `flaw_fit` already has the evidence of
    the random draws, so it need only fit about as well as its rivals. People differ from the models
    of their shuffles, so those get a wider tolerance, unless the shuffle `is_from_code`. The fault
    must itself give any exact `structure` that the decks have.
    """
    n = len(kinds)
    if n < _FEWEST_CARDS:
        return None
    of_weights = _evidence_of_weights(decks[: _MOST_CARDS_FOR_WEIGHTS // n])
    if flaw_fit and 2 * (flaw_fit.log_evidence - of_weights * len(decks)) < _MARGIN_OVER_VAGUE:
        flaw_fit = None
    if n > MOST_CHOICES:
        return None if flaw_fit is None else FAULT_OF_FLAW[flaw_fit.flaw]

    is_small = n < _FEWEST_FOR_CLEAR_SIGNATURES
    is_blurred = look_alike(kinds)
    library = library_of(_to_simulate(is_blurred), tuple(kinds.tolist()))
    observed = library.whitening.summarized(decks[: min(_MOST_CARDS_READ // n, _MOST_DECKS_READ)])

    def is_good(fit: FaultFit) -> bool:
        share, most = _tolerance(fit.fault, is_small, is_from_code)
        return fit.is_good(min(share * observed.signal, most))

    def name(fit: FaultFit) -> Fault | None:
        return fit.fault if all(one.comes_in(fit.form.decks) for one in structure) else None

    fits = []
    for fault in library.forms:
        blends = sorted(_blends(fault, observed, library, is_small), key=_score)
        # A rival need not fit well to show that a named fault is not the cause.
        good = blends if fault is NAMELESS else filter(is_good, filter(_beats_fair, blends))
        best = next(iter(good), None)
        if best is not None:
            fits.append(best)

    if flaw_fit is not None:
        of_flaw = _fit_of_flaw(flaw_fit, observed, library)
        margin = _CLEAR_MARGIN if is_small else -3 * _CLEAR_MARGIN
        # An end card that always stays is a missing swap, so the two are no rivals.
        rivals = [fit for fit in fits if fit.fault is not faults.STICKY_END_CARD]
        # Its head start is for the evidence of the draws, so it has none on a rival with more.
        likelier = [fit for fit in rivals if _gain(fit) > 2 * flaw_fit.log_evidence]
        if is_good(of_flaw) and _leads(of_flaw, rivals, margin) and _leads(of_flaw, likelier, 0):
            return name(of_flaw)
        if is_small and is_good(of_flaw):  # It and another fit alike.
            return None
    winner = _winner(fits, must_lead=is_small or is_blurred)
    if winner is None or (is_small and not _beats_vague(winner)):
        return None
    if _gain(winner) - 2 * of_weights / winner.noise < _MARGIN_OVER_VAGUE:
        return None
    if not _beats_sparse(winner, library.whitening.loadings):
        return None
    if winner.fault in _BY_HAND and n < _FEWEST_CARDS_BY_HAND:
        return None
    return name(winner)


def _winner(fits: Sequence[FaultFit], must_lead: bool) -> FaultFit | None:
    """Return the best of some fits, unless it has no name, or must lead clearly and does not."""
    if not fits:
        return None
    best, *rivals = sorted(fits, key=_score)
    if best.fault is NAMELESS or (must_lead and not _leads(best, rivals, _CLEAR_MARGIN)):
        return None
    return best


def _to_simulate(is_blurred: bool) -> tuple[Fault, ...]:
    """Return the faults that can be simulated, less those that an exact check identifies better."""
    # Unless cards look alike, the draws can be recovered and tested against their laws.
    exact = [faults.ONLY_CUT, *([] if is_blurred else FAULT_OF_FLAW.values())]
    return tuple(fault for fault in SIMULATORS if fault not in exact)


def _tolerance(fault: Fault, is_small: bool, is_from_code: bool) -> tuple[float, float]:
    if is_small:
        return _TOLERANCE_OF_SMALL_DECKS
    if fault in _BY_HAND and not is_from_code:
        return _TOLERANCE_OF_HANDS
    return _TOLERANCE_OF_CODE


def _blends(
    fault: Fault, observed: SummarizedDecks, library: FaultLibrary, is_small: bool
) -> Iterator[FaultFit]:
    """Yield the fit of each form of a fault, and of the nearest blended with each other."""
    forms = library.forms[fault]
    fair = library.whitening.fair
    is_graded = fault not in _STRENGTHS
    for form in forms:
        if fault in _IN_A_SHARE:
            yield FaultFit.best(fault, observed, form, fair, is_mixture=True)
        elif form.signal < _WEAK_SIGNAL and (is_graded or not is_small):
            yield FaultFit.best(fault, observed, form, fair, _STRENGTHS.get(fault, _ANY_STRENGTH))
        else:
            yield FaultFit(fault, observed, form, form)
    if is_graded and not is_small and fault not in _IN_A_SHARE:
        nearest = min(forms, key=lambda form: FaultFit(fault, observed, form, form).deviance)
        for other in forms:
            if other is not nearest:
                yield FaultFit.best(fault, observed, nearest, other, _WEIGHTS_OF_THE_NEAREST)


def _fit_of_flaw(flaw_fit: FlawFit, observed: SummarizedDecks, library: FaultLibrary) -> FaultFit:
    decks = flaw_fit.decks(_FLAW_MULTIPLE * library.trials, np.random.default_rng(0))
    form = library.whitening.summarized(decks)
    return FaultFit(FAULT_OF_FLAW[flaw_fit.flaw], observed, form, form)


def _score(fit: FaultFit) -> float:
    """Return the deviance, less a head start for a stuck card, which is all some riffles leave."""
    return fit.deviance - _CLEAR_MARGIN * (fit.fault is faults.STICKY_END_CARD)


def _leads(fit: FaultFit, rivals: Sequence[FaultFit], margin: float) -> bool:
    return all(fit.deviance + margin < rival.deviance for rival in rivals)


def _beats_fair(fit: FaultFit) -> bool:
    """Tell whether a fault fits the summary statistics clearly better than a fair shuffle does."""
    return _gain(fit) > _CLEAR_MARGIN


def _gain(fit: FaultFit) -> float:
    """Return twice the log of how much likelier than a fair shuffle a fault makes the means."""
    return fit.observed.signal / fit.noise - fit.chi_square


def _evidence_of_weights(decks: Decks) -> float:
    """Return the log of how much likelier than fair a weighted shuffle makes each deck, or 0.

    The log weights of this Plackett-Luce law are fitted, as a slope along the starting order and
    then card by card. Each fit is charged for its parameters, as in `_beats_vague`.
    """
    trials, n = decks.shape
    left = np.arange(n, 0, -1)
    # The mean of these log-rank scores is one step of Fisher scoring from equal weights.
    scores = (1 - np.cumsum(1 / left))[card_positions(decks)].mean(axis=0)
    slope = np.linspace(-1, 1, n)
    evidence = [0.0]
    for log_weights, freedom in ((slope * (slope @ scores) / (slope @ slope), 1), (scores, n - 1)):
        weights = np.exp(log_weights)[decks]
        totals_left = weights[:, ::-1].cumsum(axis=1)[:, ::-1]
        gain = np.log(weights * left / totals_left).sum()
        if 2 * gain > freedom:
            evidence.append(gain - freedom * (1 + math.log(2 * gain / freedom)) / 2)
    return float(max(evidence) / trials)


def _beats_sparse(fit: FaultFit, loadings: Floats) -> bool:
    """Tell whether a fit is as close as "a bias in just a few statistics", chosen one by one.

    A rule that favours one thing, such as old neighbours, is roughly like some faint shuffle.
    """
    observed = fit.observed.mean
    misfit = float(np.sum((observed - fit.mean) ** 2))
    residual = observed
    chosen = []
    for count in range(1, _MOST_SPARSE_STATISTICS + 1):
        chosen.append(int(np.abs(loadings @ residual).argmax()))
        basis = loadings[chosen].T
        residual = observed - basis @ np.linalg.lstsq(basis, observed, rcond=None)[0]
        if misfit > residual @ residual + count * _CLEAR_MARGIN * fit.noise:
            return False
    return True


def _beats_vague(fit: FaultFit) -> bool:
    """Tell whether a fit is likelier than "a bias of about this size, in any direction".

    It takes both a close fit and enough decks to tell.
    """
    dimensions = len(fit.mean)
    spread = max(fit.observed.signal * fit.observed.trials / dimensions, 1)
    vague_deviance = dimensions * (1 + math.log(spread))
    return fit.deviance + _MARGIN_OVER_VAGUE < vague_deviance
