"""The audit of records against an intention."""

import math
from dataclasses import replace

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.document import Remark
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import counted
from shufflestats.engine.streams import Purpose, stream
from shufflestats.files.contents import usual_order
from shufflestats.files.records import (
    Records,
    contents_of,
    starting_kinds,
    summary_of,
)
from shufflestats.stats.two_sample import detectable_difference
from shufflestats.studies.audit.batteries import hands
from shufflestats.studies.audit.batteries.battery import Findings, odd_findings
from shufflestats.studies.audit.diagnosis import UNKNOWN, Diagnosis
from shufflestats.studies.audit.faults.fault import WITH_REPLACEMENT, Fault
from shufflestats.studies.audit.findings import Finding, Phrase, card_words, rough
from shufflestats.studies.audit.intended import battery, weights
from shufflestats.studies.audit.intended.battery import MOST_ROWS, WIDEST_GAP, TwoSamples
from shufflestats.studies.audit.intended.intention import Intention
from shufflestats.studies.audit.power import DEEPER
from shufflestats.studies.audit.procedures import AuditOutcome, audit_hands
from shufflestats.studies.audit.samples.hands import HandSample

# No fault is looked for behind a difference from a routine, a function or a file.
_NOT_AS_INTENDED = replace(
    UNKNOWN,
    explanation="",
    remedy="Check that the reference and the deck are what you meant, then the shuffler.",
)
_OTHER_WEIGHTS = replace(
    UNKNOWN,
    explanation="None of the usual faults with weights is clearly the one.",
    remedy="Check which card has which weight, then the code.",
)
_REPEATS_CARDS = replace(
    UNKNOWN,
    explanation="Some cards come more often in a record than the deck has them.",
    remedy="Check the deck, then that each card is taken out once it is picked.",
)
_BIASED_ORDER = Fault(
    name="biased_order",
    explanation="No bias was found in which cards are picked, but their order is not random.",
    remedy="Shuffle each sample. If its order does not matter, sort it, and it is not tested.",
)
# A fault of weights must pass a test of fit at the first level, and all others fail at the second.
_FITS = 1e-3
_RULED_OUT = 0.01
# Fair samples keep so many pairs in the order in which they were first seen once in a billion.
_PAIRS_SEEN_AGAIN = 30
_PAIRS_READ = 1_000_000


def audit_intention(
    records: Records, intention: Intention, alpha: float, seed: int
) -> AuditOutcome:
    """Test records against their reference, and name their fault if it is a usual one."""
    is_ordered, order_note = _is_ordered(records, intention)
    both = _two_samples(records, intention, is_ordered)
    notes = [order_note, *intention.notes]
    if _has_surplus(both, both.records) and not _has_surplus(both, both.reference):
        return _audit_surplus(records, intention, alpha, seed)
    if intention.label is None:
        return _audit_sample(records, both if is_ordered else None, notes, alpha, seed)

    findings = _findings(both, is_ordered, seed)
    odd = odd_findings(findings, alpha)
    if intention.from_another_start is not None:
        start = f"{', '.join(contents_of(records).deck[:3])} ..."
        notes.append(f"Starting order assumed: {start} (see --deck).")
        # The likeness of one deck to the next is the same whatever the cards are called.
        is_beyond_doubt = both.are_whole and both.are_distinct and battery.likeness in odd
        is_in_doubt = odd and not is_beyond_doubt
        other = replace(intention, records=intention.from_another_start()) if is_in_doubt else None
        if other and _fit(records, other, is_ordered, seed) < _FITS:
            raise ShuffleStatsError(
                f"{records.source} differs from {intention.label} if both start from {start}, but "
                "that order is a guess. Give --deck with the true one"
            )
    diagnosis = None
    if odd:
        fault = _fault_of(records, intention, is_ordered, seed)
        diagnosis = Diagnosis(fault, fault.explanation)

    subject = summary_of(records)
    if intention.are_steps and records.kind == "decks":
        subject = f"{counted(len(both.records), 'step')} between {subject}"
    size = f"The reference has {counted(len(both.reference), 'record')}."
    trials = min(len(both.records), len(both.reference))
    notes.append(size if trials < len(both.records) else Remark(size))
    missable = _missable(both, is_ordered, alpha / len(findings))
    return AuditOutcome(
        findings, trials, subject, diagnosis, missable, notes, intended=intention.label
    )


def _is_ordered(records: Records, intention: Intention) -> tuple[bool, str]:
    """Tell whether the order within a record is tested, and say so where that is not plain."""
    size = intention.records.shape[1]
    if records.kind != "hands" or size == len(contents_of(records).deck):
        return True, ""
    picks = f"{size:,} of {len(contents_of(records).deck):,} cards"
    if size == 1:
        return False, f"Each is {picks}."
    if not intention.is_sample:
        return False, f"Each is {picks}, whose order was not tested; --sample tests it."
    samples = {"every sample": intention.records}
    if intention.weights is None:  # Very unequal weights may only seem to sort their picks.
        samples["the reference"] = intention.reference
    for whose, rows in samples.items():
        if _are_sorted(rows, records.names.tolist()):
            return False, f"Each is {picks}, whose order was not tested, since {whose} is sorted."
    return True, f"Each is {picks}, whose order was tested too."


def _two_samples(records: Records, intention: Intention, is_ordered: bool) -> TwoSamples:
    rows, reference = intention.records, intention.reference
    standard = "fair" if intention.label is None else "intended"
    if intention.are_steps:
        names = [f"the card from position {place + 1}" for place in range(rows.shape[1])]
        return TwoSamples(rows, reference, names, np.ones(len(names), np.intp), {}, standard)
    if not is_ordered:
        rows, reference = np.sort(rows, axis=1), np.sort(reference, axis=1)
    deck = HandSample.of(records)
    return TwoSamples(rows, reference, deck.names, deck.copies, deck.groups, standard)


def _has_surplus(both: TwoSamples, rows: Ints) -> bool:
    """Tell whether any row holds a card more often than the deck does."""
    return bool(HandSample(rows, both.names, both.copies, are_deals=False).surplus.any())


def _findings(both: TwoSamples, is_ordered: bool, seed: int) -> Findings:
    rng = stream(seed, Purpose.TESTING)
    of_order = battery.OF_ORDER.run(both, rng) if is_ordered else {}
    return of_order | battery.OF_ANY.run(both, rng)


def _fit(records: Records, intention: Intention, is_ordered: bool, seed: int) -> float:
    """Return a p-value for "the records have the law of the reference", or any below `_FITS`."""
    both = _two_samples(records, intention, is_ordered)
    tests = [*battery.OF_ANY.tests, *battery.OF_ORDER.tests * is_ordered]
    tests = [test for test in tests if test.applies(both)]
    rng = stream(seed, Purpose.TESTING)
    pvalue = 1.0
    for test in tests:
        pvalue = min(pvalue, len(tests) * test.run(both, rng).pvalue)
        if pvalue < _FITS:
            break
    return pvalue


def _audit_sample(
    records: Records, ordered: TwoSamples | None, notes: list[str], alpha: float, seed: int
) -> AuditOutcome:
    """Test which cards are picked as hands are, and if they are `ordered`, that order too."""
    picks = audit_hands(records, alpha if ordered is None else alpha / 2, seed)
    findings = picks.findings
    missable = [fault for fault in picks.could_miss if fault is not DEEPER]
    diagnosis = picks.diagnosis
    if ordered is not None:
        of_order = battery.OF_ORDER.run(ordered, stream(seed, Purpose.TESTING))
        findings = findings | of_order
        missable.insert(1, _missable_first_card(ordered, alpha / len(findings)))
        if not (odd := odd_findings(findings, alpha)):
            diagnosis = None
        elif diagnosis is None:
            fault = _BIASED_ORDER if odd.keys() <= of_order.keys() else UNKNOWN
            diagnosis = Diagnosis(fault, fault.explanation)
    return replace(picks, findings=findings, diagnosis=diagnosis, could_miss=missable, notes=notes)


def _are_sorted(rows: Ints, names: list[str]) -> bool:
    """Tell whether every row is sorted in one way: a usual one, or the user's own."""
    for in_order in (names, sorted(names), usual_order(names)):
        rank = {name: at for at, name in enumerate(in_order)}
        steps = np.diff(np.array([rank[name] for name in names], dtype=np.int32)[rows], axis=1)
        if (steps >= 0).all() or (steps <= 0).all():
            return True
    earlier, later = np.triu_indices(min(rows.shape[1], MOST_ROWS), 1)
    rows = rows[: _PAIRS_READ // len(earlier)].astype(np.int64)
    pairs = (rows[:, earlier] * len(names) + rows[:, later])[rows[:, earlier] != rows[:, later]]
    seen = np.unique(pairs)
    first, second = np.divmod(seen, len(names))
    is_one_way = not np.isin(second * len(names) + first, seen).any()
    return is_one_way and len(pairs) - len(seen) >= _PAIRS_SEEN_AGAIN


def _fault_of(records: Records, intention: Intention, is_ordered: bool, seed: int) -> Fault:
    """Return the usual fault of weights that the records fit, if all else is ruled out."""
    given = intention.weights
    if given is None:
        return _NOT_AS_INTENDED
    kinds = starting_kinds(records).astype(intention.records.dtype)
    trials, size = intention.reference.shape

    def fit(keys: weights.SortKeys) -> float:
        picks = weights.weighted_picks(given, size, trials, stream(seed, Purpose.TRAINING), keys)
        return _fit(records, replace(intention, reference=kinds[picks]), is_ordered, seed)

    fits = sorted(((fit(keys), fault) for fault, keys in weights.FAULTS), key=lambda pair: -pair[0])
    pvalue, fault = fits[0]
    if pvalue < _FITS or any(other is not fault and its > _RULED_OUT for its, other in fits):
        return _OTHER_WEIGHTS
    return _OTHER_WEIGHTS if any(fit(keys) > _RULED_OUT for keys in weights.RIVALS) else fault


def _audit_surplus(records: Records, intention: Intention, alpha: float, seed: int) -> AuditOutcome:
    """Audit records that hold a card too often, as weighted picks with replacement would."""
    outcome = audit_hands(records, alpha, seed)
    if intention.label is None:
        return outcome
    kinds = starting_kinds(records).astype(intention.records.dtype)

    def fits(chances: Floats) -> bool:
        rng = stream(seed, Purpose.TRAINING)
        picks = rng.choice(kinds, intention.reference.shape, p=chances / chances.sum())
        return _fit(records, replace(intention, reference=picks), False, seed) >= _FITS

    is_replaced = any(
        chances is not None and fits(chances)
        for chances in (intention.weights, np.ones(len(kinds)))
    )
    fault = WITH_REPLACEMENT if is_replaced else _REPEATS_CARDS
    words = f"{counted(int(HandSample.of(records).surplus.sum()), 'card')} beyond the deck's copies"
    findings = {hands.repeated_cards: Finding(0.0, words)}
    return replace(outcome, findings=findings, diagnosis=Diagnosis(fault, fault.explanation))


def _missable(both: TwoSamples, is_ordered: bool, alpha: float) -> list[Phrase]:
    """Return differences that tests at `alpha` each would not find nine times in ten."""
    kinds = len(both.names)
    if not both.are_whole:
        missable = [_missable_pick(both, alpha)]
    else:
        places = np.arange(1, both.size + 1)
        rows = both.reference[: _PAIRS_READ // both.size]
        mean_places = np.array([np.bincount(row, places) for row in rows]) / both.copies
        shift = _gap(both, alpha / (2 * kinds)) * mean_places.std(axis=0).max()
        far = f"up to {rough(shift)} places" if 0 < shift < both.size else "any distance"
        card = "a card" if both.are_distinct else "all copies of a card"
        missable = [Phrase(f"{card} lying {far} too early or too late on average")]
    if not is_ordered:
        return [*missable, *[Phrase("any bias in their order")] * (both.size > 1)]
    share = "any share"
    if kinds <= MOST_ROWS:
        share = _highest_share(0, _gap(both, alpha / (2 * kinds**2)))
    touching = f"two cards that should never touch doing so in {share} of records"
    far_apart = [Phrase(f"a rule on cards over {WIDEST_GAP} places apart")]
    return [*missable, Phrase(touching), *far_apart * (both.size > WIDEST_GAP + 1)]


def _missable_pick(both: TwoSamples, alpha: float) -> Phrase:
    """Return what could be missed in how often a card is picked: that nearest to half the time."""
    picks = np.bincount(both.reference.ravel())
    kind = int(abs(picks - len(both.reference) / 2).argmin())
    held = (both.reference == kind).sum(axis=1)
    gap = _gap(both, alpha / (2 * len(both.names)))
    card = card_words(both.names[kind])
    if held.max() > 1:
        amount = f"up to {gap * held.std():.2g}" if gap < math.inf else "any number"
        return Phrase(f"{amount} more or fewer {card} a record")
    share = _highest_share(held.mean(), gap)
    due = rough(100 * held.mean())
    return Phrase(f"{card} being picked in {share} of records, where {due}% is intended")


def _missable_first_card(both: TwoSamples, alpha: float) -> Phrase:
    if max(len(both.names), both.size) > MOST_ROWS:
        return Phrase("one card coming first far too often")
    chance = both.copies.max() / both.copies.sum()
    share = _highest_share(chance, _gap(both, alpha / (2 * len(both.names) * both.size)))
    return Phrase(f"one card coming first in {share} of samples, not {rough(100 * chance)}%")


def _gap(both: TwoSamples, alpha: float) -> float:
    return detectable_difference(len(both.records), len(both.reference), alpha)


def _highest_share(chance: float, gap: float) -> str:
    """Return "up to 12%": the share that lies a `gap` above a `chance`, in standard deviations."""
    angle = math.asin(math.sqrt(chance)) + gap / 2  # Twice this angle has a steady variance.
    return f"up to {rough(100 * math.sin(angle) ** 2)}%" if angle < math.pi / 2 else "any share"
