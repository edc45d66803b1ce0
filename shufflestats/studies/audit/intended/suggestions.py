"""The hint that a shuffler which failed a plain audit may never have been meant to be fair."""

from dataclasses import replace

import numpy as np
from scipy import special

from shufflestats.files.records import (
    Records,
    is_from_code,
    were_picked_with_replacement,
)
from shufflestats.stats.tail_bounds import subgaussian_bound
from shufflestats.studies.audit.diagnosis import UNKNOWN
from shufflestats.studies.audit.findings import card_words
from shufflestats.studies.audit.procedures import AuditOutcome
from shufflestats.studies.audit.samples.hands import HandSample

# A preference for some cards is steady if fair records would show it less often than this.
_STEADY = 1e-3
_CARDS_READ = 1_000_000


def with_suggestions(
    outcome: AuditOutcome, records: Records, chained: bool, is_sample: bool
) -> AuditOutcome:
    """Return the outcome of a plain audit, with the options that would say what was intended."""
    are_hands = records.kind == "hands" and not were_picked_with_replacement(records)
    are_even = are_hands and np.ptp(records.lengths) == 0
    is_order_untested = are_even and records.lengths[0] > 1 and not HandSample.of(records).is_deep
    if is_order_untested and is_from_code(records) and not is_sample:
        note = "Their order was not tested; --sample tests it."
        outcome = replace(outcome, notes=[*outcome.notes, note])
    diagnosis = outcome.diagnosis
    if diagnosis is None or diagnosis.fault.name != UNKNOWN.name:
        return outcome
    if chained or not (are_even or records.kind == "decks"):
        return outcome
    remedy = f"{diagnosis.fault.remedy} If a rule is meant, give --like."
    if preference := _preference(records):
        remedy = (
            f"There is a steady preference for {preference}. If that is meant, give --weights or "
            f"--like. If not, {diagnosis.fault.remedy[0].lower()}{diagnosis.fault.remedy[1:]}"
        )
    fault = replace(diagnosis.fault, remedy=remedy)
    return replace(outcome, diagnosis=diagnosis._replace(fault=fault))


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
