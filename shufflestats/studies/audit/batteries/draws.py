"""The tests of the random draws that would give each deck, for each way of writing the loop."""

import numpy as np
import pandas as pd

from shufflestats.core import terms
from shufflestats.core.arrays import Floats
from shufflestats.core.terms import Term
from shufflestats.features.draws import LOOPS
from shufflestats.stats.binomial import binomial_pvalues
from shufflestats.stats.evalues import log_mean, pvalue_from
from shufflestats.stats.multiplicity import bonferroni, family_pvalue
from shufflestats.studies.audit.batteries.battery import AuditBattery
from shufflestats.studies.audit.findings import (
    BEYOND_DOUBT,
    NOTABLE_PVALUE,
    STRIKING_PVALUE,
    Finding,
    as_an_example,
    cell_finding,
    how_often,
    linear_words,
    supports,
)
from shufflestats.studies.audit.samples.decks import OrderedSample
from shufflestats.studies.audit.samples.draws import HIGHEST_BIT, LAGS, DrawTally
from shufflestats.studies.audit.samples.flaws import KnownFlaws, known_flaws
from shufflestats.studies.audit.samples.relations import FEWEST_CARDS_SEARCHED

BATTERY: AuditBattery[OrderedSample] = AuditBattery()

# A flaw whose log-likelihood ratio is expected outside these bounds is missed, or found, whatever
# its weight. So most of the weight goes to the others.
_HOPELESS_EVIDENCE = 5
_AMPLE_EVIDENCE = 60
_LOG_DISCOUNT = -4
# One among successive draws, and one among lagged draws.
_SEARCHES_FOR_RELATIONS = 2


@BATTERY.test(
    "each_draw",
    "each draw",
    "whether each of the random draws is even",
    meaning_terms=(terms.RANDOM_DRAWS,),
)
def each_draw(decks: OrderedSample, rng: np.random.Generator) -> Finding:
    """Test whether any one draw is uneven, or all are, by an e-value."""
    draws = decks.draws
    cells = draws.cells
    loop = int(np.argmax(draws.log_e_values))

    def event(cell: int) -> str:
        return (
            f"if it shuffles by {LOOPS[loop].words}, its draw among {cells.choices[cell]} "
            f"places takes number {cells.outcomes[cell] + 1}"
        )

    cell = cell_finding(draws.counts[loop], draws.trials, cells.fair_chances, event)
    log_e_value = log_mean(draws.log_e_values)
    pvalue = pvalue_from(log_e_value)
    used: tuple[Term, ...] = ()
    if cell.pvalue < STRIKING_PVALUE and supports(cell.pvalue, pvalue):
        words = cell.words
    elif cell.pvalue < STRIKING_PVALUE:
        words = as_an_example(cell.words, "the random draws as a whole are uneven")
        used = (terms.RANDOM_DRAWS,)
    elif pvalue < NOTABLE_PVALUE:
        words = "the random draws are uneven all over"
        used = (terms.RANDOM_DRAWS,)
    else:
        words = "no uneven draw stands out"
    return Finding(pvalue, words, log_e_value, _ratios_to_fair(draws, loop), terms=used)


@BATTERY.test(
    "skewed_draws",
    "skewed draws",
    "whether the random draws lean as a known bug would make them",
    meaning_terms=(terms.RANDOM_DRAWS,),
    same_picture_as=each_draw,
)
def skewed_draws(decks: OrderedSample, rng: np.random.Generator) -> Finding:
    """Test the draws by their mean likelihood ratio, over every loop and every known flaw."""
    draws = decks.draws
    known = known_flaws(draws.cells)
    log_weights = _log_weights(known, draws.trials)
    log_ratios = draws.counts @ known.log_ratios.T + log_weights
    loop, flaw = np.unravel_index(log_ratios.argmax(), log_ratios.shape)
    log_e_value = log_mean(log_ratios) - log_mean(log_weights)
    if pvalue_from(log_e_value) < NOTABLE_PVALUE:
        favoured = known.log_ratios[flaw] > 0
        expected = draws.trials * draws.cells.fair_chances[favoured].sum()
        often = how_often(draws.counts[loop, favoured].sum(), expected)
        # The count gives the size of the effect. The p-value is that of the whole pattern.
        words = f"with the favoured draws coming {often}, {known.flaws[flaw].words}"
        used = known.flaws[flaw].terms
    else:
        words = "no known flaw stands out"
        used = ()
    ratios = _ratios_to_fair(draws, int(loop))
    return Finding(pvalue_from(log_e_value), words, log_e_value, ratios, terms=used)


@BATTERY.test(
    "pairs_of_draws",
    "pairs of draws",
    "whether random draws near each other agree too often",
    meaning_terms=(terms.RANDOM_DRAWS,),
)
def pairs_of_draws(decks: OrderedSample, rng: np.random.Generator) -> Finding:
    """Test whether near draws agree, in their highest or lowest bit, half of the time."""
    agreeing = decks.draws.agreeing
    pairs = agreeing + decks.draws.differing
    pvalues = np.where(pairs > 0, binomial_pvalues(agreeing, pairs, 0.5), np.nan)
    squared_z = (2 * agreeing - pairs) ** 2 / np.maximum(pairs, 1)
    # Among p-values that are beyond doubt, the largest z-score tells most.
    oddest_first = np.lexsort((-squared_z.ravel(), np.maximum(pvalues, BEYOND_DOUBT).ravel()))
    worst = np.unravel_index(oddest_first[0], squared_z.shape)
    _, bit, lag = worst
    which_draws = "successive draws" if LAGS[lag] == 1 else "draws two apart"
    which_bit = "highest" if bit == HIGHEST_BIT else "lowest"
    often = how_often(int(agreeing[worst]), int(pairs[worst]) / 2)
    words = f"{which_draws} agree in their {which_bit} bit {often}"
    pvalue = family_pvalue(pvalues.ravel())
    return Finding(pvalue, words, log_evidence=squared_z.max() / 2, terms=(terms.BIT,))


@BATTERY.test(
    "related_draws",
    "related draws",
    "whether a formula links one random draw to the next two",
    meaning_terms=(terms.RANDOM_DRAWS,),
    applies=lambda decks: decks.n >= FEWEST_CARDS_SEARCHED,
)
def related_draws(decks: OrderedSample, rng: np.random.Generator) -> Finding:
    """Test whether three draws, in a row or at two lags, obey a small linear relation."""
    relation = decks.relation
    pvalue = bonferroni(relation.pvalue, _SEARCHES_FOR_RELATIONS)
    if pvalue == 1:
        return Finding(pvalue, "no relation among the draws stands out")
    words = (
        f"if it shuffles by {relation.loop.words}, and {relation.variables}, as fractions of "
        f"their ranges, {linear_words(relation.coefficients)} is too often near one value modulo 1"
    )
    return Finding(pvalue, words, relation.log_evidence)


def _log_weights(known: KnownFlaws, trials: int) -> Floats:
    """Return the log of each flaw's prior weight in a test of `trials` decks."""
    expected_evidence = trials * known.divergences
    is_borderline = (expected_evidence > _HOPELESS_EVIDENCE) & (expected_evidence < _AMPLE_EVIDENCE)
    return np.asarray(known.log_weights + np.where(is_borderline, 0, _LOG_DISCOUNT))


def _ratios_to_fair(draws: DrawTally, loop: int) -> pd.DataFrame:
    """Return how many times too often each outcome (column) of each draw (row) came."""
    cells = draws.cells
    ratios = np.full((cells.most, cells.most), np.nan)
    ratios[cells.choices - 1, cells.outcomes] = draws.counts[loop] * cells.choices / draws.trials
    return pd.DataFrame(ratios).rename_axis(index="places to draw from", columns="place drawn")
