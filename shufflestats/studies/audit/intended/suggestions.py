"""The hint that a shuffler which failed a plain audit may never have been meant to be fair."""

import math
import sys
from dataclasses import replace

import numpy as np
from scipy import special

from shufflestats.engine.streams import Purpose, stream
from shufflestats.files.records import (
    Records,
    contents_of,
    is_from_code,
    starting_kinds,
    were_picked_with_replacement,
)
from shufflestats.stats.tail_bounds import subgaussian_bound
from shufflestats.studies.audit.diagnosis import UNKNOWN, Diagnosis
from shufflestats.studies.audit.findings import card_words
from shufflestats.studies.audit.intended import weights
from shufflestats.studies.audit.intended.intention import Intention
from shufflestats.studies.audit.intended.procedure import FITS, fit_pvalue
from shufflestats.studies.audit.procedures import AuditOutcome
from shufflestats.studies.audit.samples.hands import HandSample

_MAY_BE_WEIGHTED = Diagnosis(UNKNOWN, "A weighted shuffle would give such decks.")
# A preference for some cards is steady if fair records would show it less often than this.
_STEADY = 1e-3
_CARDS_READ = 1_000_000
_CARDS_FITTED = 200_000
_PACK = 52


def with_suggestions(
    outcome: AuditOutcome, records: Records, chained: bool, seed: int, is_sample: bool
) -> AuditOutcome:
    """Return the outcome of a plain audit, with the options that would say what was intended.

    No fault is named in decks that weights explain as well.
    """
    are_hands = records.kind == "hands" and not were_picked_with_replacement(records)
    are_even = are_hands and np.ptp(records.lengths) == 0
    is_order_untested = are_even and records.lengths[0] > 1 and not HandSample.of(records).is_deep
    if is_order_untested and is_from_code(records) and not is_sample:
        note = "Their order was not tested; --sample tests it."
        outcome = replace(outcome, notes=[*outcome.notes, note])
    diagnosis = outcome.diagnosis
    if diagnosis is None or chained or not (are_even or records.kind == "decks"):
        return outcome
    preference = _preference(records)
    if diagnosis.fault.name != UNKNOWN.name:
        if not (
            preference and records.kind == "decks" and _may_be_weighted(records, outcome, seed)
        ):
            return outcome
        diagnosis = _MAY_BE_WEIGHTED
    remedy = f"{diagnosis.fault.remedy} If a rule is meant, give --like."
    if preference:
        remedy = (
            f"There is a steady preference for {preference}. If that is meant, give --weights or "
            f"--like. If not, {diagnosis.fault.remedy[0].lower()}{diagnosis.fault.remedy[1:]}"
        )
    fault = replace(diagnosis.fault, remedy=remedy)
    return replace(outcome, diagnosis=diagnosis._replace(fault=fault))


def _may_be_weighted(records: Records, outcome: AuditOutcome, seed: int) -> bool:
    """Tell whether fitted weights explain as much as the oddest test found, and fit the decks."""
    decks = records.cards[: _CARDS_FITTED // records.cards.shape[1]]
    if (fit := weights.fitted_weights(decks)) is None:
        return False
    fitted, log_ratio = fit
    # Each free weight gains a half by chance alone.
    explained = (log_ratio - (len(fitted) - 1) / 2) * len(records) / len(decks)
    least_pvalue = min(finding.pvalue for finding in outcome.findings.values())
    found = -math.log(max(least_pvalue, sys.float_info.min))
    # A pack is seldom weighted, and faults such as too few riffles can look much like weights.
    is_pack = decks.shape[1] == _PACK or contents_of(records).vocabulary == "playing"
    if explained < (2 * found if is_pack else found):
        return False
    kinds = starting_kinds(records).astype(decks.dtype)
    rng = stream(seed, Purpose.TRAINING)
    picks = weights.weighted_picks(fitted[kinds], len(kinds), 2 * len(decks), rng)
    intention = Intention(None, decks, kinds[picks], are_steps=False, is_sample=False)
    return fit_pvalue(records, intention, True, seed) >= FITS


def _preference(records: Records) -> str | None:
    """Return "a over b" if some cards surely come earlier, or are picked more, than others."""
    deck = HandSample.of(records)
    rows = deck.cards[: _CARDS_READ // deck.drawn]
    # Each card scores more the earlier it comes. All of a hand's cards come before the rest.
    places = np.arange(deck.n)
    scores = (places < deck.drawn).astype(np.intp) if records.kind == "hands" else deck.n - places
    totals = np.bincount(rows.ravel(), np.tile(scores[: deck.drawn], len(rows)), len(deck.names))
    variances = len(rows) * scores.var() * deck.copies * (deck.n - deck.copies) / (deck.n - 1)
    z_scores = (totals - len(rows) * deck.copies * scores.mean()) / np.sqrt(variances)
    of_one = subgaussian_bound((z_scores**2).max()) * len(deck.names)
    of_all = special.chdtrc(len(deck.names) - 1, z_scores**2 @ (1 - deck.copies / deck.n))
    liked, disliked = (card_words(deck.names[at]) for at in (z_scores.argmax(), z_scores.argmin()))
    return f"{liked} over {disliked}" if min(of_one, of_all) < _STEADY else None
