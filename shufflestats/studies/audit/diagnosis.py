"""Naming the fault behind biased records: the first of the `RULES` that holds gives the name."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shufflestats.core import terms
from shufflestats.core.layout import counted, listing
from shufflestats.core.terms import Term
from shufflestats.engine.batch import Decks
from shufflestats.exact.riffles import rising_law
from shufflestats.features.order import RISING_SEQUENCES
from shufflestats.stats.intervals import mean_and_variance
from shufflestats.studies.audit.cases import DeckCase, HandCase
from shufflestats.studies.audit.faults import fault as faults, signs
from shufflestats.studies.audit.faults.classifier import nearest_fault
from shufflestats.studies.audit.faults.counts import CountCase
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.findings import Phrase, linear_words
from shufflestats.studies.audit.samples import structure
from shufflestats.studies.audit.samples.flaws import POWERS_OF_TWO, FlawFit, best_flaw_fit
from shufflestats.studies.audit.samples.repeats import estimated_seed_bits

UNKNOWN = Fault(
    name="unknown",
    explanation="No known fault accounts for what is odd.",
    remedy="Check the starting order, then the code.",
)
_MOST_RIFFLES_COUNTED = 29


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


class Rule(NamedTuple):
    """For one `kind` of case: if a condition `holds`, the `fault`.

    A function in place of the fault picks one, or gives None to leave it to the later rules.
    """

    kind: type
    holds: Callable[[Any], object]
    fault: Fault | Callable[[Any], Fault | None]


def _best_fit(case: DeckCase) -> Fault | None:
    """Return the simulated fault that fits the decks that were kept, or failing that, all."""
    if case.likeness > 0:  # Decks that follow from each other are no sample of one shuffle.
        return None
    is_blurred = case.recorded.has_repeats
    # Where all cards differ, which is which makes no difference, so one simulation serves.
    kinds = case.starting_kinds if is_blurred else np.arange(case.recorded.n)

    def nearest(decks: Decks, flaw_fit: FlawFit | None) -> Fault | None:
        return nearest_fault(decks, kinds, flaw_fit, case.is_from_code, case.structure)

    fault = None
    if case.is_well_sampled:
        fault = nearest(case.decks, case.flaw_fit)
    rest_is_fair = case.is_well_sampled and case.is_fair_but_for()
    if fault is None and case.some_were_set_aside and not rest_is_fair:
        # A very weak shuffle repeats decks by itself, and then those are part of the evidence.
        flaw_fit = None if is_blurred else best_flaw_fit(case.whole.ordered.draws)
        fault = nearest(case.recorded_decks, flaw_fit)
    return fault


def _unnamed(explanation: str) -> Fault:
    remedy = "Audit the decks themselves, which show far more than counts do."
    return replace(UNKNOWN, explanation=explanation, remedy=remedy)


def _one_fitting(case: CountCase) -> Fault:
    """Return the one fault that fits some counts, or say which they cannot tell apart."""
    if len(case.fitting) > 1:
        names = sorted(fault.name for fault in case.fitting)
        return _unnamed(f"These counts cannot tell apart {listing(names)}.")
    (fault,) = case.fitting
    alone = "No other known fault fits the counts; the decks themselves would show more."
    if case.tally.orders is None and not case.tally.is_whole_table:
        alone = "That is only a guess: quite different faults can leave the same line of counts."
    return replace(fault, explanation=f"{fault.explanation} {alone}")


RULES = (
    # 1. Hardly any orders come at all. (On three cards, Sattolo's algorithm only cuts.)
    Rule(DeckCase, signs.is_fixed_by_rule, faults.FIXED_ORDER),
    Rule(CountCase, lambda case: case.cuts == 1, faults.FIXED_ORDER),
    Rule(
        CountCase,
        lambda case: len(case.orders) == 1,
        _unnamed("The order is always the same, as from a fixed seed."),
    ),
    Rule(DeckCase, signs.is_only_cut, faults.ONLY_CUT),
    Rule(CountCase, lambda case: case.cuts and case.tally.n > 3, faults.ONLY_CUT),
    Rule(DeckCase, signs.is_never_shuffled, UNKNOWN),
    Rule(DeckCase, lambda case: case.has_one_step, UNKNOWN),
    # 2. Records repeat, and are otherwise fair.
    Rule(DeckCase, signs.only_decks_repeat, faults.SMALL_SEED),
    Rule(HandCase, signs.only_hands_repeat, faults.SMALL_SEED),
    # 3. Exact structure, such as batches that never mix. Only a fault that gives it is named.
    Rule(DeckCase, signs.has_structure, lambda case: _best_fit(case) or UNKNOWN),
    Rule(CountCase, lambda case: case.blocks, lambda case: _unnamed(case.blocks)),
    # 4. One plain sign accounts for what is odd.
    Rule(DeckCase, signs.openings_are_smoothed, faults.SMOOTHED_HANDS),
    Rule(HandCase, signs.hands_are_smoothed, faults.SMOOTHED_HANDS),
    Rule(HandCase, signs.deals_are_flat, faults.FLAT_DEALS),
    Rule(DeckCase, signs.has_one_parity, faults.FIXED_PARITY),
    Rule(DeckCase, signs.draws_obey_a_relation, faults.WEAK_GENERATOR),
    Rule(DeckCase, signs.draws_move_in_step, faults.RELATED_SEEDS),
    Rule(DeckCase, signs.order_carries_over, faults.CARRIED_OVER),
    # 5. A simulated fault fits, and beats its rivals.
    Rule(DeckCase, lambda case: True, _best_fit),
    Rule(
        CountCase,
        lambda case: not case.can_be_compared,
        _unnamed("These counts cannot tell one fault from another."),
    ),
    Rule(CountCase, lambda case: not case.fitting, _unnamed("No known fault fits these counts.")),
    Rule(CountCase, lambda case: case.is_vague, _unnamed("Many a fault could give these counts.")),
    Rule(CountCase, lambda case: True, _one_fitting),
    # 6. Weaker signs, which count only if nothing fits.
    Rule(DeckCase, signs.low_bits_repeat, faults.WEAK_GENERATOR),
    Rule(DeckCase, lambda case: case.are_riffles, faults.TOO_FEW_RIFFLES),
)


def diagnose(case: DeckCase | HandCase | CountCase) -> Diagnosis:
    """Name the fault by the first rule that holds, and say how large it is and what was seen."""
    rules = (rule for rule in RULES if isinstance(case, rule.kind) and rule.holds(case))
    named = (rule.fault(case) if callable(rule.fault) else rule.fault for rule in rules)
    fault = next(filter(None, named), UNKNOWN)
    if isinstance(case, CountCase):
        return Diagnosis(fault, fault.explanation)
    size = _SIZES[fault](case) if fault in _SIZES else Phrase("")
    seen = (
        _seen_in_decks(case, fault) if isinstance(case, DeckCase) else _seen_in_hands(case, fault)
    )
    explanation = " ".join(filter(None, [fault.explanation, size.words, *seen]))
    if case.is_from_code and fault.remedy_for_code:
        fault = replace(fault, remedy=fault.remedy_for_code)
    return Diagnosis(fault, explanation, size.terms)


def _size_of_the_seed(case: DeckCase | HandCase) -> Phrase:
    copies = case.copies
    if copies.repeats[1:].all():
        return Phrase("It always gives the same order.")
    bits = estimated_seed_bits(copies.repeats, copies.bits)
    if copies.may_be_replays:
        return Phrase(
            f"If so, the repeats point to about {bits:.0f} bits. But they could also be "
            "earlier records that are replayed now and then: more records would tell.",
            (terms.BIT,),
        )
    return Phrase(f"The repeats point to about {bits:.0f} bits.", (terms.BIT,))


def _size_of_the_number(case: DeckCase) -> Phrase:
    if case.flaw_fit is None:
        return Phrase("")
    limit = case.flaw_fit.form.limit
    if limit in POWERS_OF_TWO:
        bits = limit.bit_length() - 1
        return Phrase(f"The draws are those of a number of about {bits} bits.", (terms.BIT,))
    return Phrase(f"Of the usual sizes, a number below {limit:,} fits the draws best.")


def _weakness_of_the_generator(case: DeckCase) -> Phrase:
    if signs.draws_obey_a_relation(case):
        relation = linear_words(case.ordered.relation.coefficients)
        variables = case.ordered.relation.variables
        return Phrase(f"Whenever {variables}, {relation} is the same modulo their range.")
    return Phrase("Their lowest bits repeat.", (terms.BIT,))


def _equivalent_riffles(case: DeckCase) -> Phrase:
    if case.sample.has_repeats:
        return Phrase("")
    observed = RISING_SEQUENCES.measure(case.decks).mean()

    def error(riffles: int) -> float:
        mean, _ = mean_and_variance(rising_law(case.sample.n, 2**riffles, None))
        return float(abs(mean - observed))

    nearest = min(range(1, _MOST_RIFFLES_COUNTED + 1), key=error)
    words = f"The rising sequences are those of about {counted(nearest, 'ideal riffle')}."
    return Phrase(words, (terms.RISING_SEQUENCES, terms.IDEAL_RIFFLE))


_SIZES: dict[Fault, Callable[[Any], Phrase]] = {
    faults.SMALL_SEED: _size_of_the_seed,
    faults.MODULO_BIAS: _size_of_the_number,
    faults.SCALING_BIAS: _size_of_the_number,
    faults.WEAK_GENERATOR: _weakness_of_the_generator,
    faults.TOO_FEW_RIFFLES: _equivalent_riffles,
}


def _seen_in_decks(case: DeckCase, fault: Fault) -> Iterator[str]:
    """Yield sentences on what the fault's own explanation leaves unsaid."""
    if fault is faults.FIXED_ORDER:
        yield from _unshuffled_decks(case)
    if fault in (faults.FIXED_ORDER, faults.ONLY_CUT, faults.SMALL_SEED):
        return
    if not signs.is_never_shuffled(case):
        yield from (one.words for one in case.structure)
    yield from _decks_set_aside(case)
    if fault is not UNKNOWN:
        return
    if not case.some_were_set_aside:
        yield from _unshuffled_decks(case)
    elif case.is_mostly_kept and not case.structure and case.is_fair_but_for():
        yield "The other decks look fair."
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


def _unshuffled_decks(case: DeckCase) -> list[str]:
    """Return sentences on the decks that are the starting order, or nearly, beyond chance."""
    if not case.recorded.has_repeats:
        return list(structure.shapes(case.recorded_decks))
    unchanged = int((case.are_unshuffled & case.are_set_aside).sum())
    if not unchanged:
        return []
    count = int(case.are_unshuffled.sum())
    return [f"The starting order is unchanged in {count:,} of {case.recorded.trials:,} decks."]


def _seen_in_hands(case: HandCase, fault: Fault) -> list[str]:
    """Return a sentence on any hands or deals that come again, beyond chance."""
    is_news = case.some_were_set_aside and (not case.odd or case.copies.are_too_many)
    if fault is faults.SMALL_SEED or not is_news:
        return []
    return [case.copies.words("deal" if case.recorded.are_deals else "hand")]
