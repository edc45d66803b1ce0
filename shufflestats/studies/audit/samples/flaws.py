"""Known flaws in a program's random draws, each with its exact law, and which of them fits best.

They are the alternatives of the test of skewed draws. Each is the mark of one `Fault`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from shufflestats.core import terms
from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.terms import Term
from shufflestats.engine.batch import Decks, index_dtype
from shufflestats.features.draws import LOOPS, Loop
from shufflestats.studies.audit.samples.draws import STRONG_EVIDENCE, DrawCells, DrawTally

POWERS_OF_TWO = [2**bits for bits in range(1, 17)]
_POWERS_OF_TEN = [10, 100, 1_000, 10_000]
_RARER_LIMITS = {
    *(limit - 1 for limit in POWERS_OF_TWO + _POWERS_OF_TEN),
    *(limit + 1 for limit in (256, 1_024, *_POWERS_OF_TEN)),
    *(digit * limit for digit in range(2, 10) for limit in (10, 100, 1_000)),
    *(97, 120, 150, 250, 251, 360, 750, 997, 1_009, 1_500, 2_500, 20_000, 50_000),
}
_COMMONEST_LIMITS = (100, 256, 1_000)
_WEIGHT_OF_A_POWER = 1 / 4
_WEIGHT_OF_A_RARER_LIMIT = 1 / 32
# Each form has a chance for every outcome of every draw, so a large deck gets fewer forms.
_MOST_CARDS_FOR_RARER_LIMITS = 128
# In place of a ratio of 0, so that logs stay finite.
_IMPOSSIBLE = 1e-30
# A stuck end card is also an off-by-one in another loop. With this, the plainer name wins.
_FITTED_HEAD_START = 1
_FEWEST_VALUES = 16


class FlawForm(NamedTuple):
    """The parameters of one form of a flaw.

    Attributes
    ----------
    limit : int
        How many values the random number behind each draw has, or 0 if that plays no part.
    is_mirrored : bool
        Whether the outcomes are counted from the far end.
    weight : float
        Its prior weight, against 1 for the commonest forms.
    """

    limit: int = 0
    is_mirrored: bool = False
    weight: float = 1.0


FormsAndLaws: TypeAlias = Iterable[tuple[FlawForm, Floats]]


@dataclass(frozen=True, eq=False)
class Flaw:
    """A way in which random draws fail to be uniform.

    Attributes
    ----------
    words : str
        What the draws look like.
    laws : function
        Gives each form of the flaw, with the chance of each outcome of each draw.
    terms : tuple of Term
        The terms that the `words` use.
    """

    words: str
    laws: Callable[[DrawCells], FormsAndLaws]
    terms: tuple[Term, ...] = ()


def _small_number_laws(
    preimages: Callable[[int, Ints, Ints], Ints], cells: DrawCells
) -> FormsAndLaws:
    """Yield the laws of draws that are made from a random number below a small limit.

    ``preimages(numbers, choices, outcomes)`` is how many of its values give each outcome.
    """
    from_the_end = cells.choices - 1 - cells.outcomes
    for limit, weight in _limits_and_weights(cells.most).items():
        for is_mirrored, outcomes in ((False, cells.outcomes), (True, from_the_end)):
            law = preimages(limit, cells.choices, outcomes) / limit
            yield FlawForm(limit, is_mirrored, weight), law


def _limits_and_weights(cards: int) -> dict[int, float]:
    """Return the limits that programs put on a random number, each with its prior weight."""
    weights = dict.fromkeys(POWERS_OF_TWO + _POWERS_OF_TEN, _WEIGHT_OF_A_POWER)
    weights |= dict.fromkeys(_COMMONEST_LIMITS, 1.0)
    if cards <= _MOST_CARDS_FOR_RARER_LIMITS:
        for limit in sorted(_RARER_LIMITS):
            if limit > cards:
                weights[limit] = _WEIGHT_OF_A_RARER_LIMIT
    return weights


def _modulo_preimages(numbers: int, choices: Ints, outcomes: Ints) -> Ints:
    return np.asarray(numbers // choices + (outcomes < numbers % choices))


def _scaling_preimages(numbers: int, choices: Ints, outcomes: Ints) -> Ints:
    def first_number(outcome: Ints) -> Ints:
        return np.asarray((outcome * numbers + choices - 1) // choices)

    return np.asarray(first_number(outcomes + 1) - first_number(outcomes))


def _never_the_last(cells: DrawCells) -> FormsAndLaws:
    yield FlawForm(), np.where(cells.is_last, 0, 1 / (cells.choices - 1))


def _never_the_first(cells: DrawCells) -> FormsAndLaws:
    yield FlawForm(), np.where(cells.outcomes == 0, 0, 1 / (cells.choices - 1))


def _ends_halved(cells: DrawCells) -> FormsAndLaws:
    is_an_end = (cells.outcomes == 0) | cells.is_last
    yield FlawForm(), np.where(is_an_end, 0.5, 1) / (cells.choices - 1)


MODULO = Flaw(
    "the random draws lean to one end",
    partial(_small_number_laws, _modulo_preimages),
    (terms.RANDOM_DRAWS,),
)
SCALING = Flaw(
    "the random draws are uneven in a pattern",
    partial(_small_number_laws, _scaling_preimages),
    (terms.RANDOM_DRAWS,),
)
NEVER_OWN_PLACE = Flaw("cards are too seldom drawn for their own place", _never_the_last)
NEVER_ONE_END = Flaw("one end of the range is too seldom drawn", _never_the_first)
ROUNDING = Flaw("both ends of the range are too seldom drawn", _ends_halved)
_WITH_KNOWN_LAWS = (MODULO, SCALING, NEVER_OWN_PLACE, NEVER_ONE_END, ROUNDING)
# Its law is fitted to the counts, so no test can be aimed at it beforehand.
SKIPPED_DRAWS = Flaw("some draws are never made", lambda cells: ())


def _law_of_skipped_draws(draws: DrawTally, counts: Ints) -> Floats:
    """Return the law under which the draws that always left their card in place were not made."""
    cells = draws.cells
    always_stayed = cells.is_last & (counts == draws.trials)
    is_beyond_chance = draws.trials * np.log(cells.choices) > STRONG_EVIDENCE
    is_skipped = np.isin(cells.choices, cells.choices[always_stayed & is_beyond_chance])
    return np.where(is_skipped, cells.is_last, cells.fair_chances)


class KnownFlaws(NamedTuple):
    """Every form of every flaw whose law is known: a row each, the smallest random numbers first.

    `log_ratios` has the log of how much likelier than fair each form makes each cell,
    `log_weights` the log of each form's prior weight, and `divergences` the mean log-likelihood
    ratio of one deck that has the form.
    """

    flaws: list[Flaw]
    forms: list[FlawForm]
    log_ratios: Floats
    log_weights: Floats
    divergences: Floats


@lru_cache(maxsize=2)
def known_flaws(cells: DrawCells) -> KnownFlaws:
    """Return the laws of these draws under each form of each flaw."""
    rows = [(flaw, form, law) for flaw in _WITH_KNOWN_LAWS for form, law in flaw.laws(cells)]
    # Two forms may have one law on a small deck. Then the first is named.
    rows.sort(key=lambda row: (row[1].limit, row[1].is_mirrored))
    flaws, forms, laws = zip(*rows, strict=True)
    log_weights = np.log([form.weight for form in forms])
    log_ratios = _log_ratios(np.array(laws), cells)
    divergences = np.array(list(map(np.dot, laws, log_ratios)))
    return KnownFlaws(list(flaws), list(forms), log_ratios, log_weights, divergences)


def _log_ratios(chances: Floats, cells: DrawCells) -> Floats:
    return np.asarray(np.log(np.maximum(chances * cells.choices, _IMPOSSIBLE)))


@dataclass(frozen=True, eq=False)
class FlawFit:
    """One `form` of a `flaw` in one `loop`, as a model of the `counts` of that loop's draws.

    Attributes
    ----------
    log_ratios : ndarray
        The log of how much likelier than fair it makes each of the `cells`.
    log_evidence : float
        The same for all the counts together.
    """

    flaw: Flaw
    form: FlawForm
    loop: Loop
    cells: DrawCells
    counts: Ints
    log_ratios: Floats
    log_evidence: float

    @property
    def chances(self) -> Floats:
        """The chance that it gives each cell."""
        return np.exp(self.log_ratios) * self.cells.fair_chances

    def decks(self, trials: int, rng: np.random.Generator) -> Decks:
        """Simulate decks from this loop with this flaw."""
        # The first draw has one choice, and so no cells.
        laws = [np.ones(1), *np.split(self.chances, self.cells.starts[1:])]
        draws = [rng.choice(len(law), trials, p=law / law.sum()) for law in laws]
        return self.loop.decks(np.array(draws, dtype=index_dtype(len(draws))))


def best_flaw_fit(draws: DrawTally) -> FlawFit | None:
    """Return the likeliest flaw, if it beats a Dirichlet alternative and its residual is small."""
    best = max(_candidates(draws), key=lambda flaw_fit: flaw_fit.log_evidence)
    if best.log_evidence <= max(*draws.log_e_values, STRONG_EVIDENCE):
        return None
    if draws.log_e_value(best.counts, best.chances) >= STRONG_EVIDENCE:
        return None
    # So few values make a shuffle that only stirs neighbours, which many other bugs do too.
    if 0 < best.form.limit < min(draws.cells.most, _FEWEST_VALUES):
        return None
    # A shuffle buffer cannot reach past its size either, but is fair among fewer cards than that.
    is_in_reach = draws.cells.choices <= best.form.limit
    if best.form.limit and best.log_ratios @ (best.counts * is_in_reach) <= 0:
        return None
    return best


def _candidates(draws: DrawTally) -> Iterator[FlawFit]:
    """Yield, for each loop, the likeliest of the known flaws and then each fitted one."""
    cells = draws.cells
    known = known_flaws(cells)
    for loop, counts in zip(LOOPS, draws.counts, strict=True):
        evidence = known.log_ratios @ counts + known.log_weights
        best = int(evidence.argmax())
        flaw, form = known.flaws[best], known.forms[best]
        if flaw is NEVER_OWN_PLACE and not loop.in_place:  # There the last outcome is just an end.
            flaw = NEVER_ONE_END
        yield FlawFit(flaw, form, loop, cells, counts, known.log_ratios[best], evidence[best])

        if loop.in_place:  # Only such a loop can leave a swap out.
            log_ratios = _log_ratios(_law_of_skipped_draws(draws, counts), cells)
            log_evidence = float(log_ratios @ counts) + _FITTED_HEAD_START
            yield FlawFit(SKIPPED_DRAWS, FlawForm(), loop, cells, counts, log_ratios, log_evidence)
