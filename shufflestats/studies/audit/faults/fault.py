"""What goes wrong with shufflers, in words. The rules in `diagnosis` say when each is named."""

from dataclasses import dataclass

from shufflestats.core import terms
from shufflestats.core.terms import Term


@dataclass(frozen=True)
class Fault:
    """Something that goes wrong with shufflers.

    Attributes
    ----------
    name : str
        Its name, as `Audit.diagnosis` gives it.
    explanation, remedy : str
        What it is, and what to do about it.
    remedy_for_code : str, optional
        What to do about a fault of hands or machines when a function or program has it.
    terms : tuple of Term
        The terms that the `explanation` uses.
    """

    name: str
    explanation: str
    remedy: str
    remedy_for_code: str | None = None
    terms: tuple[Term, ...] = ()


_USE_FISHER_YATES = "Use your language's own shuffle, or swap each position i with one from 0 to i."
_USE_A_UNIFORM_DRAW = "Draw with a library's bounded random integer, which rejects and draws again."
# A file or an array may have come from hands or from code, so its remedy must suit both.
_IN_CODE = "In code, use your language's own shuffle."

# Faults of seeds and generators.
FIXED_ORDER = Fault(
    name="fixed_order",
    explanation="The order is always the same.",
    remedy=(
        "Check that the shuffle uses chance, that it is seeded only once, and that its result "
        "is not thrown away."
    ),
)
SMALL_SEED = Fault(
    name="small_seed",
    explanation=(
        "The generator has few states, as when it is seeded anew from the clock or a small number."
    ),
    remedy=("Seed it once, from the operating system. But first check that no record was copied."),
)
WEAK_GENERATOR = Fault(
    name="weak_generator",
    explanation="The random numbers follow a pattern, as a poor generator's do.",
    remedy="Use a modern generator, and a library's bounded random integer.",
)
RELATED_SEEDS = Fault(
    name="related_seeds",
    explanation=(
        "The random draws move on in step from each deck to the next, as when seeds count up "
        "or follow a clock."
    ),
    remedy="Seed once, from the operating system.",
    terms=(terms.RANDOM_DRAWS,),
)
CARRIED_OVER = Fault(
    name="carried_over",
    explanation="Each deck is the one before, too lightly shuffled.",
    remedy="Audit with --chained to see what is wrong with each step.",
)

# Faults in a correct loop's random draws.
MODULO_BIAS = Fault(
    name="modulo_bias",
    explanation="A small random number is taken modulo the range.",
    remedy=_USE_A_UNIFORM_DRAW,
)
SCALING_BIAS = Fault(
    name="scaling_bias",
    explanation="A small random number is scaled to the range.",
    remedy=_USE_A_UNIFORM_DRAW,
)
ROUNDING_BIAS = Fault(
    name="rounding_bias",
    explanation="A random fraction is rounded to the nearest position.",
    remedy=_USE_A_UNIFORM_DRAW,
)
SATTOLO = Fault(
    name="sattolo",
    explanation="An off-by-one that never lets a card stay in place (Sattolo's algorithm).",
    remedy="Draw the partner of position i from 0 to i, with i included.",
)
OFF_BY_ONE = Fault(
    name="off_by_one",
    explanation="An off-by-one that never draws one end of the range.",
    remedy="Draw the partner of position i from 0 to i, with both included.",
)
MISSING_SWAP = Fault(
    name="missing_swap",
    explanation="A loop that leaves out a swap.",
    remedy="Check where the loop starts and ends.",
)

# Wrong algorithms.
NAIVE_SWAP = Fault(
    name="naive_swap",
    explanation="Each card is swapped with any position at all.",
    remedy=_USE_FISHER_YATES,
)
COMPARATOR_SORT = Fault(
    name="comparator_sort",
    explanation="A sort whose comparison is a coin flip.",
    remedy=_USE_FISHER_YATES,
)
TOO_FEW_SWAPS = Fault(
    name="too_few_swaps",
    explanation="A fixed number of random swaps, and too few of them.",
    remedy=_USE_FISHER_YATES,
)
TIED_KEYS = Fault(
    name="tied_keys",
    explanation="A sort by random keys that often tie, or a deal into a few random piles.",
    remedy=_USE_FISHER_YATES,
)
FIXED_PARITY = Fault(
    name="fixed_parity",
    explanation="The number of swaps is always even or always odd, so half the orders never come.",
    remedy="Let a card be swapped with itself, as Fisher-Yates does.",
)
WITH_REPLACEMENT = Fault(
    name="with_replacement",
    explanation=(
        "Each card is picked from the whole deck, with replacement, so some come again and others "
        "never."
    ),
    remedy=(
        "Take each card out of the deck once it is picked, or shuffle with Fisher-Yates and deal "
        "from the top. In Python, that is random.sample, not random.choices."
    ),
)
SMOOTHED_HANDS = Fault(
    name="smoothed_hands",
    explanation="Extreme hands are too rare, as when a game picks the best of several.",
    remedy="See whether the game says that it smooths opening hands.",
)

# Faults of people and machines that shuffle real cards.
ONLY_CUT = Fault(
    name="only_cut",
    explanation="The deck is only cut.",
    remedy=f"By hand, shuffle it. {_IN_CODE}",
    remedy_for_code=_USE_FISHER_YATES,
)
TOO_FEW_RIFFLES = Fault(
    name="too_few_riffles",
    explanation="Runs of cards are still in their old order.",
    remedy=f"By hand, riffle more; `shufflestats mixing riffle` says how often. {_IN_CODE}",
    remedy_for_code=_USE_FISHER_YATES,
)
TOO_FEW_OVERHANDS = Fault(
    name="too_few_overhands",
    explanation="Neighbours stay together, as in overhand shuffles or strips.",
    remedy=f"By hand, riffle or mash instead: overhands take hundreds of passes. {_IN_CODE}",
    remedy_for_code=_USE_FISHER_YATES,
    terms=(terms.NEIGHBOURS,),
)
SHELF_MACHINE = Fault(
    name="shelf_machine",
    explanation="One pass through a shelf machine.",
    remedy=f"With a machine, put the deck through again: `fit` says how often. {_IN_CODE}",
    remedy_for_code=_USE_FISHER_YATES,
)
STICKY_END_CARD = Fault(
    name="sticky_end_card",
    explanation="The top or bottom card stays put too often.",
    remedy=(
        "By hand, let each half fall first in turn, and cut. In code, check the ends of the loop."
    ),
    remedy_for_code="Check the ends of the loop.",
)
FLAT_DEALS = Fault(
    name="flat_deals",
    explanation=(
        "Deals that are too flat, as when cards gathered from tricks are shuffled too little, "
        "or wild deals are thrown out."
    ),
    remedy="By hand, shuffle more between deals. In code, shuffle fairly and keep every deal.",
    remedy_for_code="Deal from a uniform shuffle, and keep every deal.",
)
