"""Fitting `human_riffle`. The cut and the weave have separate likelihoods."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shufflestats.core.arrays import Floats
from shufflestats.engine.batch import Decks
from shufflestats.shuffles import HumanRiffle, Riffle, Shuffle
from shufflestats.shuffles.human import (
    LogLikelihood,
    cut_log_likelihood,
    read_habits,
    weave_log_likelihood,
)
from shufflestats.stats.likelihood import Likelihood
from shufflestats.studies.fit.curves import REFITS
from shufflestats.studies.fit.likelihood import LEAST_SPREAD, Batches, cut_prior, significant

# A habit that was always or never seen has no likeliest weight; these stand in for "endless".
_LOG_WEIGHTS = (math.log(1e-4), math.log(1e4))
# The logs' means and deviations: around the ideal riffle, and wide enough for any habit.
_PRIOR_OF_WEIGHTS = [(0.0, 1.0), (0.0, 1.5), (0.0, 1.5)]
_WEIGHT_NAMES = ("switch", "top", "bottom")
# Each weight's habit in words, when the weight is at most 1 and when it is above.
_RARER = {
    "switch": "letting the cards fall in clumps",
    "top": "seldom leaving the top card on top",
    "bottom": "seldom leaving the bottom card at the bottom",
}
_COMMONER = {
    "switch": "weaving the cards too neatly",
    "top": "leaving the top card on top",
    "bottom": "leaving the bottom card at the bottom",
}


def _likelihoods(batches: Batches) -> tuple[Likelihood, Likelihood]:
    """Return the likelihood of the cut's mean and log deviation, and that of the log weights.

    The first two are in cards of the first batch's deck.
    """
    n = batches[0].shape[1]
    scaled_cuts = []
    of_cuts = []
    of_weaves = []
    for decks in batches:
        size = decks.shape[1]
        cuts, habits = read_habits(decks)
        scaled_cuts.append(cuts * (n / size))
        of_cuts.append(_rescaled(cut_log_likelihood(cuts, size), size / n))
        of_weaves.append(weave_log_likelihood(cuts, habits, size))
    cuts = np.concatenate(scaled_cuts)
    cut_start = np.array([cuts.mean(), math.log(max(cuts.std(), LEAST_SPREAD))])
    cut_bounds = [(0.0, float(n)), (math.log(LEAST_SPREAD), math.log(n))]
    return (
        Likelihood(_summed(of_cuts), cut_start, cut_bounds),
        Likelihood(_summed(of_weaves), np.zeros(3), [_LOG_WEIGHTS] * 3),
    )


def _rescaled(of_cut: LogLikelihood, scale: float) -> LogLikelihood:
    """Return the log likelihood of a cut in the cards of a deck that is `scale` times smaller."""

    def log_likelihood(parameters: Floats) -> tuple[float, Floats]:
        mean, log_deviation = parameters
        value, gradient = of_cut(np.array([mean * scale, log_deviation + math.log(scale)]))
        return value, gradient * [scale, 1]

    return log_likelihood


def _summed(terms: list[LogLikelihood]) -> LogLikelihood:
    def log_likelihood(parameters: Floats) -> tuple[float, Floats]:
        values, gradients = zip(*(term(parameters) for term in terms), strict=True)
        return sum(values), np.sum(gradients, axis=0)

    return log_likelihood


class Riffles:
    """The `Family` of `HumanRiffle`, beside the Gilbert-Shannon-Reeds riffle."""

    noun = "riffle"
    reference: Shuffle = Riffle()

    def best(self, batches: Batches) -> Shuffle:
        n = batches[0].shape[1]
        of_cut, of_weave = _likelihoods(batches)
        (mean, log_deviation), _ = of_cut.mle()
        log_weights, _ = of_weave.mle()
        options = (mean / n, math.exp(log_deviation) / n, *np.exp(log_weights))
        return HumanRiffle(*map(significant, options))

    def intervals(self, batches: Batches) -> dict[str, tuple[float, float, float]]:
        n = batches[0].shape[1]
        of_cut, of_weave = _likelihoods(batches)
        mean, log_deviation = of_cut.profile_intervals()
        weights = of_weave.profile_intervals()
        # An interval that reaches a stand-in has no end on that side.
        weights[weights[:, 1] <= _LOG_WEIGHTS[0], 1] = -np.inf
        weights[weights[:, 2] >= _LOG_WEIGHTS[1], 2] = np.inf
        if log_deviation[1] <= math.log(LEAST_SPREAD):
            log_deviation[1] = -np.inf
        rows = [mean / n, np.exp(log_deviation) / n, *np.exp(weights)]
        return dict(zip(("cut", "spread", *_WEIGHT_NAMES), map(tuple, rows), strict=True))

    def plausible(self, batches: Batches, pooled: Decks, rng: np.random.Generator) -> list[Shuffle]:
        n = batches[0].shape[1]
        of_cut, of_weave = _likelihoods(batches)
        of_all_cuts, of_all_weaves = _likelihoods([pooled])
        cuts = of_cut.posterior_draws(of_all_cuts, cut_prior(n), REFITS, rng)
        weights = np.exp(of_weave.posterior_draws(of_all_weaves, _PRIOR_OF_WEIGHTS, REFITS, rng))
        return [
            HumanRiffle(mean / n, math.exp(log_deviation) / n, *its_weights)
            for (mean, log_deviation), its_weights in zip(cuts, weights, strict=True)
        ]

    def figures(self, batches: Batches) -> dict[str, float]:
        by_batch = []
        for decks in batches:
            cuts, (switches, top, bottom) = read_habits(decks)
            n = decks.shape[1]
            # Cuts are in cards of the first batch's deck, as the curve is.
            by_batch.append([cuts * (batches[0].shape[1] / n), switches / (n - 1), top, bottom])
        cuts, switch_rates, top, bottom = np.hstack(by_batch)
        return {
            "cards cut off, mean": float(cuts.mean()),
            "cards cut off, deviation": float(cuts.std(ddof=min(len(cuts) - 1, 1))),
            "switch rate": float(switch_rates.mean()),
            "top card stays": float(top.mean()),
            "bottom card stays": float(bottom.mean()),
        }

    def without_habits(self, model: Shuffle, n: int) -> Iterator[tuple[str, Shuffle]]:
        assert isinstance(model, HumanRiffle)
        yield "cutting off centre", replace(model, cut=0.5)
        binomial_spread = 0.5 / math.sqrt(n)
        if model.spread > binomial_spread:
            yield "cutting erratically", replace(model, spread=significant(binomial_spread))
        for name in _WEIGHT_NAMES:
            words = _COMMONER if getattr(model, name) > 1 else _RARER
            yield words[name], replace(model, **{name: 1.0})
