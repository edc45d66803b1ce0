"""Naming the fault behind biased decks or hands, and describing what else was seen in them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from shufflestats.core.terms import Term
from shufflestats.engine.batch import Decks
from shufflestats.studies.audit.cases import DeckCase, HandCase
from shufflestats.studies.audit.faults import patterns, physical, programs, serial
from shufflestats.studies.audit.faults.classifier import nearest_fault
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.findings import Phrase
from shufflestats.studies.audit.samples import structure
from shufflestats.studies.audit.samples.flaws import FlawFit, best_flaw_fit

FAULTS = (*patterns.FAULTS, *serial.FAULTS, *programs.FAULTS, *physical.FAULTS)
UNKNOWN = Fault(
    name="unknown",
    explanation="No known fault accounts for what is odd.",
    remedy="Check the starting order, then the code.",
)
_FEWEST_CARDS_FOR_STRIDES = 5


class Diagnosis(NamedTuple):
    """A fault, and its explanation with anything that is known of its size.

    `added_terms` are those that the explanation uses beyond the fault's own.
    """

    fault: Fault
    explanation: str
    added_terms: tuple[Term, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        """The terms that the explanation uses."""
        return self.fault.terms + self.added_terms


def diagnose_decks(case: DeckCase) -> Diagnosis:
    """Name the fault of some decks: by exact structure, a plain signature, or simulation."""
    exact = _first(fault for fault in FAULTS if fault.structure and fault.structure(case))
    if exact is not None:
        is_one_order = len(case.copies.counts) == 1
        return _diagnosis(exact, case, _unshuffled_decks(case) if is_one_order else [])
    fault = None if _is_never_shuffled(case) or case.has_one_step else _likeliest_fault(case)
    if fault is None:
        return _diagnosis(UNKNOWN, case, _structure_in_decks(case))
    if fault is patterns.SMALL_SEED:
        return _diagnosis(fault, case, [])
    return _diagnosis(fault, case, _decks_set_aside(case))


def diagnose_hands(case: HandCase) -> Diagnosis:
    """Name the fault of some hands or deals."""
    fault = _first(fault for fault in FAULTS if fault.hand_signature and fault.hand_signature(case))
    if fault is patterns.SMALL_SEED:
        return _diagnosis(fault, case, [])
    return _diagnosis(fault or UNKNOWN, case, _repeats_in_hands(case))


def _is_never_shuffled(case: DeckCase) -> bool:
    """Tell whether every deck is unshuffled, which means little in a deck of under 5 cards."""
    return case.recorded.n >= _FEWEST_CARDS_FOR_STRIDES and bool(case.are_unshuffled.all())


def _likeliest_fault(case: DeckCase) -> Fault | None:
    return (
        _first(fault for fault in FAULTS if fault.signature and fault.signature(case))
        or _nearest_simulated(case)
        or _first(fault for fault in FAULTS if fault.last_resort and fault.last_resort(case))
    )


def _first(faults: Iterable[Fault]) -> Fault | None:
    return next(iter(faults), None)


def _nearest_simulated(case: DeckCase) -> Fault | None:
    """Return the simulated fault that fits the decks that were kept, or failing that, all."""
    if case.likeness > 0:  # Decks that follow from each other are no sample of one shuffle.
        return None
    is_blurred = case.recorded.has_repeats
    # Where all cards differ, which is which makes no difference, so one simulation serves.
    kinds = case.starting_kinds if is_blurred else np.arange(case.recorded.n)

    def nearest(decks: Decks, flaw_fit: FlawFit | None) -> Fault | None:
        return nearest_fault(FAULTS, decks, kinds, flaw_fit, case.is_from_code)

    fault = None
    if case.is_well_sampled:
        fault = nearest(case.decks, case.flaw_fit)
    rest_is_fair = case.is_well_sampled and case.is_fair_but_for()
    if fault is None and case.some_were_set_aside and not rest_is_fair:
        # A very weak shuffle repeats decks by itself, and then those are part of the evidence.
        flaw_fit = None if is_blurred else best_flaw_fit(case.whole.ordered.draws)
        fault = nearest(case.recorded_decks, flaw_fit)
    return fault


def _diagnosis(fault: Fault, case: DeckCase | HandCase, seen: Iterable[str]) -> Diagnosis:
    size = Phrase("") if fault.size is None else fault.size(case)
    sentences = filter(None, [fault.explanation, size.words, *seen])
    if case.is_from_code:
        fault = fault.as_in_code()
    return Diagnosis(fault, " ".join(sentences), size.terms)


def _structure_in_decks(case: DeckCase) -> Iterator[str]:
    """Yield a sentence on each kind of exact structure in some decks."""
    yield from _decks_set_aside(case) if case.some_were_set_aside else _unshuffled_decks(case)
    if case.some_were_set_aside and case.is_mostly_kept and case.is_fair_but_for():
        yield "The other decks look fair."
    if not case.sample.has_repeats:
        yield from structure.constraints(case.recorded_decks)
    if case.has_one_step:
        yield "Each deck is the one before, rearranged in one fixed way. --chained tests that way."
    elif case.likeness > 0:
        yield "Each deck is too like the one before. If it is that one, shuffled, give --chained."
    elif case.likeness < 0:
        yield "Each deck is too unlike the one before, as under a rule against repeats."


def _decks_set_aside(case: DeckCase) -> list[str]:
    """Return sentences on any decks that were left out of the diagnosis."""
    if not case.some_were_set_aside:
        return []
    sentences = _unshuffled_decks(case)
    # A repeat that may be chance is set aside to be safe, and is news only if nothing else is odd.
    is_news = case.copies.are_too_many or case.is_fair_but_for()
    if not sentences and case.recorded.repeats.any() and is_news:
        sentences.append(case.copies.words("deck"))
    return sentences


def _repeats_in_hands(case: HandCase) -> list[str]:
    """Return a sentence on any hands or deals that come again, beyond chance."""
    if not case.some_were_set_aside or (case.odd and not case.copies.are_too_many):
        return []
    return [case.copies.words("deal" if case.recorded.are_deals else "hand")]


def _unshuffled_decks(case: DeckCase) -> list[str]:
    """Return sentences on the decks that are the starting order, or nearly, beyond chance."""
    if not case.recorded.has_repeats:
        return list(structure.shapes(case.recorded_decks))
    unchanged = int((case.are_unshuffled & case.are_set_aside).sum())
    if not unchanged:
        return []
    count = int(case.are_unshuffled.sum())
    return [f"The starting order is unchanged in {count:,} of {case.recorded.trials:,} decks."]
