"""A program that prints the same decks at every start."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.files.records import Records, same_at_restart
from shufflestats.studies.audit.batteries.battery import AuditTest
from shufflestats.studies.audit.diagnosis import Diagnosis
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.findings import Finding
from shufflestats.studies.audit.procedures import AuditOutcome
from shufflestats.studies.audit.samples.hands import HandSample

FIXED_SEED = Fault(
    name="fixed_seed",
    explanation=(
        "The program prints the same decks at every start: its seed is fixed, or comes from a "
        "coarse clock."
    ),
    remedy="Seed it from the operating system. If the seed is meant, give --seeded.",
)
# A deck that was only cut, reversed or woven goes from card to card by at most so many steps.
_STEPS_OF_AN_ORDERLY_DECK = 2


def _second_run(log_chance: float, rng: np.random.Generator) -> Finding:
    return Finding(math.exp(log_chance), "started anew, the program printed the same records")


_TEST = AuditTest("second_run", "second run", "whether a new start gives new records", _second_run)


def with_restart(
    outcome: AuditOutcome, records: Records, seeded: bool, alpha: float
) -> AuditOutcome:
    """Add to the outcome of a program's one run that a second run was the same, if it was."""
    count = same_at_restart(records)
    if not count:
        return outcome
    diagnosis = outcome.diagnosis
    fixed_seed = Diagnosis(FIXED_SEED, FIXED_SEED.explanation)
    if count == 1:  # It prints one record a run, and the tests have already seen that repeated.
        if seeded:
            raise ShuffleStatsError(
                f"{records.source} is one and the same record at every start, so there is nothing "
                "to test. Make the program print many"
            )
        steps = np.diff(records.cards[0].astype(np.intp)) % len(records.names)
        is_shuffled = (
            len(set(steps.tolist())) > _STEPS_OF_AN_ORDERLY_DECK or records.kind != "decks"
        )
        return replace(outcome, diagnosis=fixed_seed) if diagnosis and is_shuffled else outcome
    if seeded:
        note = "The program prints the same decks at every start, as --seeded allows."
        return replace(outcome, notes=[*outcome.notes, note])
    log_chance = _log_chance_of_a_match(records, count, is_fair=outcome.intended is None)
    finding = _TEST.run(log_chance, np.random.default_rng(0))
    findings = {_TEST: finding, **outcome.findings}
    if finding.pvalue * len(findings) > alpha:
        return outcome
    if diagnosis is None:
        diagnosis = fixed_seed
    else:
        also = "It also prints the same decks at every start (see --seeded)."
        diagnosis = diagnosis._replace(explanation=f"{diagnosis.explanation} {also}")
    return replace(outcome, findings=findings, diagnosis=diagnosis)


def _log_chance_of_a_match(records: Records, count: int, is_fair: bool) -> float:
    """Bound the log chance that an independent run repeats the first `count` records."""
    # Whatever their law, independent records are as likely to come in any other order.
    _, copies = np.unique(records.cards[:count], axis=0, return_counts=True)
    log_chance = float(special.gammaln(copies + 1).sum()) - math.lgamma(count + 1)
    if not is_fair or records.kind != "decks":
        return log_chance
    kinds = HandSample.of(records).copies
    log_orders = math.lgamma(kinds.sum() + 1) - float(special.gammaln(kinds + 1).sum())
    return min(log_chance, -count * log_orders)
