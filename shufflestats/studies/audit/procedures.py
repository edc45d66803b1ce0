"""The procedure for each kind of record: which batteries are run, and what they assume."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from shufflestats.core.document import Remark
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import counted, listing
from shufflestats.engine.streams import Purpose, stream
from shufflestats.features.places import CYCLES
from shufflestats.files.records import (
    Records,
    contents_of,
    is_from_code,
    other_values_of,
    some_of,
    summary_of,
    tally_of,
    were_picked_with_replacement,
)
from shufflestats.files.tally import Tally, fair_rival
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.stats.replacement import fits_replacement
from shufflestats.studies.audit import drum, power
from shufflestats.studies.audit.batteries import (
    counts,
    deals,
    decks,
    hands,
    opening,
    shoes,
    unequal_hands,
)
from shufflestats.studies.audit.batteries.battery import Findings, odd_findings
from shufflestats.studies.audit.batteries.order import (
    likeliest_start,
    run_from_each_start,
    run_order_tests,
)
from shufflestats.studies.audit.best_hand import audit_best_hand
from shufflestats.studies.audit.cases import DeckCase, HandCase
from shufflestats.studies.audit.diagnosis import UNKNOWN, Diagnosis, diagnose
from shufflestats.studies.audit.faults.counts import CountCase
from shufflestats.studies.audit.faults.fault import WITH_REPLACEMENT
from shufflestats.studies.audit.findings import Phrase
from shufflestats.studies.audit.samples.decks import sample_of
from shufflestats.studies.audit.samples.hands import HandSample

# One fault hardly ever gives both of these p-values, in two halves of the same decks.
_PLAINLY_BIASED = 1e-9
_UNREMARKABLE = 0.01

_MOST_NAMES_FOR_ORDER = 1_000


_DUPLICATED_AND_LOST = replace(
    UNKNOWN,
    explanation=(
        "Cards are duplicated and lost, as when a swap overwrites one of its two cards, or a "
        "record is copied down wrongly."
    ),
    remedy="Check the records, then that every swap keeps both of its cards.",
)

_TOO_EVEN = 1e-6
_FEWEST_EXPECTED_FOR_CHI_SQUARED = 20


@dataclass(frozen=True)
class AuditOutcome:
    """What one procedure found, before the verdict. The `diagnosis` is None if nothing is odd."""

    findings: Findings
    trials: int
    subject: str
    diagnosis: Diagnosis | None
    could_miss: list[Phrase]
    notes: list[str]
    order: str | None = None
    intended: str | None = None


def audit_decks(
    records: Records, chained: bool, alpha: float, seed: int, workers: int
) -> AuditOutcome:
    """Test whole decks, or the steps between them, and name their fault if they have one."""
    sample = sample_of(records, chained, seed, workers)
    subject = summary_of(records)
    if chained:
        subject = f"{counted(sample.trials, 'step')} between {subject}"
    if not sample.trials:
        return AuditOutcome({}, 0, subject, None, [], [])

    are_riffles = records.layout == "riffles"
    order_free = decks.BATTERY.run(sample, sample.rng())
    openings = None if are_riffles else HandSample.of(records)
    if openings is not None:
        order_free |= opening.BATTERY.run(openings, sample.rng())
    by_start = run_from_each_start(records, sample, order_free)
    order = likeliest_start(by_start, alpha)
    tested = by_start[order]
    findings = tested.findings
    case = DeckCase(tested, openings, is_from_code(records))
    diagnosis = diagnose(case) if odd_findings(findings, alpha) else None

    is_marked = len(records.names) < sample.n and not are_riffles
    is_start_known = sample.are_steps or contents_of(records).order_known
    missable = power.missable_in_decks(sample, alpha / len(findings), is_marked, is_start_known)
    assumed = order if tested.order_matters(alpha) else None
    notes = [_order_note(records, chained, order is not None, assumed, diagnosis is None)]
    if assumed is not None and diagnosis is not None and diagnosis.fault is UNKNOWN:
        notes.append("If that is not the true starting order, --deck may let the fault be named.")
    if diagnosis and diagnosis.fault is UNKNOWN and not (is_marked or is_from_code(records)):
        notes.append("If these are single passes of a shuffler, `fit` says how many are enough.")
    if is_marked:
        notes.append(Remark("Cards that look alike were told apart at random."))
    return AuditOutcome(findings, sample.trials, subject, diagnosis, missable, notes, order)


def value_alerts(records: Records, seed: int, workers: int) -> tuple[str, ...]:
    """Warn if a function's bias depends on the values that it shuffles, such as 0, 1, 2..."""
    count, other = other_values_of(records) or (0, "")
    if not 0 < count < len(records):
        return ()
    pvalues = {}
    for values, part in (("0, 1, 2...", slice(count)), (other, slice(count, None))):
        sample = sample_of(some_of(records, part), False, seed, workers)
        order_free = decks.BATTERY.run(sample, sample.rng())
        findings = run_order_tests(sample, np.arange(sample.n), order_free).findings
        pvalues[values] = family_pvalue([finding.pvalue for finding in findings.values()])
    biased, fair = sorted(pvalues, key=pvalues.__getitem__)
    if pvalues[biased] > _PLAINLY_BIASED or pvalues[fair] < _UNREMARKABLE:
        return ()
    return (
        f"The bias shows in the calls on {biased}, and not in those on {fair}: look for a card "
        "that is used as a position or as a truth value. The findings below pool both.",
    )


def _order_note(
    records: Records, chained: bool, tried_many: bool, assumed: str | None, has_passed: bool
) -> str:
    """Say what the decks were read against: the order that was `assumed`, or those tried."""
    if records.layout == "riffles":
        return "One riffle is never a fair shuffle; `fit` says how many of these it takes."
    if chained:
        return "Each deck was read against the one before."
    if assumed is not None:
        return f"Starting order assumed: {assumed!r}, which shows most of those tried."
    warning = "--deck names the right one."
    if has_passed:
        warning = f"Read against the wrong order, a weak shuffle can pass: {warning}"
    if tried_many:
        tried = "Starting orders tried: the named ones, and loops over ranks and suits."
        return f"{tried} {warning} A size such as 52 names none."
    deck = contents_of(records).deck
    cards = ", ".join(deck[:3])
    if len(deck) > 3:
        cards += f" ... {deck[-1]}"
    if contents_of(records).order_known:
        return f"Starting order: {cards}."
    return f"Starting order: {cards}. That is only assumed. {warning}"


def audit_hands(records: Records, alpha: float, seed: int) -> AuditOutcome:
    """Test recorded hands or deals, and name their fault if they have one."""
    held = HandSample.of(records)
    # If only the first few records are audited, none of those may have a repeat.
    if were_picked_with_replacement(records) and held.surplus.any():
        return _audit_picks(held, summary_of(records), seed)
    findings = _hand_findings(held, seed)
    diagnosis = None
    if held.are_deals:
        by_design = audit_best_hand(held, findings, alpha, stream(seed, Purpose.TESTING, 1))
        findings, diagnosis = by_design or (findings, None)
        missable = power.missable_in_deals(held, alpha / len(findings))
        notes = deals.shape_notes(held, findings, alpha)
    else:
        missable = power.missable_in_hands(held, alpha / len(findings))
        notes = _hand_assumptions(held, _is_order_tested(held))

    def retest(kept: HandSample) -> Findings:
        return odd_findings(_hand_findings(kept, seed), alpha)

    if diagnosis is None and (odd := odd_findings(findings, alpha)):
        if changed := drum.changed_drum(held, records, partial(_hand_findings, seed=seed), alpha):
            diagnosis, notes = changed
            findings = drum.as_pooled(findings)
        else:
            diagnosis = diagnose(HandCase.of(held, odd, retest, is_from_code(records)))
    return AuditOutcome(findings, held.trials, summary_of(records), diagnosis, missable, notes)


def _hand_findings(held: HandSample, seed: int) -> Findings:
    rng = stream(seed, Purpose.TESTING)
    if held.are_deals:
        return deals.BATTERY.run(held, rng)
    battery = unequal_hands.BATTERY if held.are_unequal else hands.BATTERY
    findings = battery.run(held, rng) | drum.BATTERY.run(held, rng)
    if _is_order_tested(held):
        findings |= shoes.BATTERY.run(held, rng)
    return findings


def _is_order_tested(held: HandSample) -> bool:
    return held.is_deep and len(held.names) <= _MOST_NAMES_FOR_ORDER and not held.seem_sorted


def _hand_assumptions(held: HandSample, is_order_tested: bool) -> list[str]:
    """Return what the tests of some hands take for granted."""
    notes = ["Each hand is taken to come from a shuffle of its own."]
    if not held.is_deep:
        notes.append(
            "Record every hand as dealt: those kept after mulligans, or shown after play, would "
            "convict a fair dealer."
        )
    if held.are_unequal:
        notes.append(
            "The hands differ in length. Where one ends may depend on the cards in it, but not on "
            "any that were left out of it."
        )
    if is_order_tested:
        notes.append(
            "The cards are taken to be in the order dealt. Written down in another, such as "
            "player by player, they could convict a fair dealer."
        )
    elif held.is_deep and len(held.names) > _MOST_NAMES_FOR_ORDER:
        notes.append("Among so many different cards, the order within the hands was not tested.")
    elif held.is_deep:
        notes.append("Some hands may have been sorted, so the order within them was not tested.")
    return notes


def _audit_picks(picks: HandSample, subject: str, seed: int) -> AuditOutcome:
    """Audit records with more copies of a card than the deck has, which no other test allows."""
    rng = stream(seed, Purpose.TESTING)
    findings = hands.OF_PICKS.run(picks, rng)
    fits = fits_replacement(int(picks.surplus.sum()), picks.lengths, picks.copies, rng)
    fault = WITH_REPLACEMENT if fits else _DUPLICATED_AND_LOST
    diagnosis = Diagnosis(fault, fault.explanation)
    note = (
        "No shuffle of this deck gives these records, so nothing else was tested. If the deck "
        "does hold more copies of a card, --deck names the right one."
    )
    return AuditOutcome(findings, picks.trials, subject, diagnosis, [], [note])


def audit_counts(records: Records, alpha: float, seed: int) -> AuditOutcome:
    """Test some counts, and name their fault if just one fits them."""
    tally = tally_of(records)
    rng = stream(seed, Purpose.TESTING)
    findings = counts.BATTERY.run(tally, rng)
    is_biased = bool(odd_findings(findings, alpha))

    def is_fair(other: Tally) -> bool:
        found = counts.BATTERY.run(other, stream(seed, Purpose.TESTING))
        return not odd_findings(found, alpha)

    # A part of a fair list looks like a gross fault.
    if is_biased and tally.may_be_cut_short and not _are_sattolos_orders(tally):
        raise ShuffleStatsError(
            f"{records.source}: some orders are not listed, so these may be only the first or "
            "the commonest. List them all, or if no others came, add the line "
            f"'total: {tally.trials}'"
        )
    if is_biased and (rival := fair_rival(tally, is_fair)):
        raise ShuffleStatsError(f"{records.source}: {rival.advice}")
    diagnosis = diagnose(CountCase(tally, rng)) if is_biased else None
    notes = ["Counts that were picked from many for looking odd would convict a fair shuffler."]
    if counts.unmoved_cards in findings or (
        diagnosis is not None and diagnosis.fault.name != UNKNOWN.name
    ):
        start = listing(tally.cards) if tally.cards else "that of the labels"
        notes.append(f"Starting order assumed: {start}.")
    if _are_too_even(tally):
        notes.append(
            "The counts are far more even than chance makes them. They may be expected values, or "
            "come from going through the orders in turn."
        )
    missable = power.missable_in_counts(tally, alpha / max(len(findings), 1))
    return AuditOutcome(findings, tally.trials, summary_of(records), diagnosis, missable, notes)


def _are_sattolos_orders(tally: Tally) -> bool:
    """Tell whether the orders listed are all the single cycles, and so are no mere excerpt."""
    assert tally.orders is not None
    if tally.has_repeats or not 1 < len(tally.orders) == math.factorial(tally.n - 1):
        return False
    return bool((CYCLES.measure(tally.orders) == 1).all())


def _are_too_even(tally: Tally) -> bool:
    """Tell whether Pearson's statistic lies far out in the lower tail of the chi-squared law."""
    if tally.orders is None:
        expected = tally.trials * tally.copies / tally.n
    elif len(tally.orders) == tally.possible_orders:
        expected = tally.counts.mean(axis=1)
    else:
        return False
    if expected.min() < _FEWEST_EXPECTED_FOR_CHI_SQUARED:
        return False
    # Counts are whole numbers, so each is given half a step.
    statistic = ((abs(tally.counts - expected) + 0.5) ** 2 / expected).sum()
    freedom = max(len(tally.counts) - 1, 1) * (tally.counts.shape[1] - 1)
    return bool(special.chdtr(freedom, statistic) < _TOO_EVEN)
