"""The terms that a reader can meet, with what each means in a card player's words.

Whatever uses a term names it: a reading, an audit test or a presenter. The reader is then told its
meaning once, where it first stands.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    """A term and its meaning, printed as "name: meaning.". That meaning `uses` further terms."""

    name: str
    meaning: str
    uses: tuple[Term, ...] = ()

    def __str__(self) -> str:
        return f"{self.name}: {self.meaning}."


# Routines, distances and tests
ROUTINE = Term("routine", "a way of shuffling, in which *7 means seven times over")
DISTANCE = Term(
    "distance",
    "the most that the shuffle changes any chance, from 0 (fair) to 1 (total variation). For one "
    "game or check, only the chances that it sees count",
)
LOWER_BOUND = Term("lower bound", "the distance is shown to be at least this", (DISTANCE,))
UPPER_BOUND = Term(
    "upper bound",
    "the distance is shown to be at most this. It is 1 where nothing is known",
    (DISTANCE,),
)
PVALUE = Term(
    "p", "how often a fair shuffle looks at least this odd. A small p is evidence of bias"
)
ANALYZER = Term("analyzer", "one measurement of shuffled decks")
ANNEALING = Term(
    "annealing", "a simulation that estimates how likely a shuffle is to give one particular order"
)

# What is read off a deck
RISING_SEQUENCES = Term(
    "rising sequences",
    "how many times you must go through the deck to pick out its cards in their old order. "
    "One riffle leaves at most 2",
)
NEIGHBOURS = Term(
    "neighbours", "cards that touched before the shuffle. They are kept if they still touch"
)
BIT = Term("bit", "the uncertainty of one toss of a coin")
ENTROPY = Term(
    "entropy",
    "how hard it is to guess where a card ends, in bits. It flatters: one cut at a random "
    "place makes it perfect",
    (BIT,),
)
INFORMATION = Term(
    "information",
    "how much of the whole order can still be predicted, in bits: 225.58 for a new deck of 52, "
    "and 0 for a fair one",
    (BIT,),
)
SEPARATION = Term(
    "separation",
    "the share of its fair chance that the rarest order lacks, from 0 (fair) to 1",
)
VALLEYS = Term("valleys", "cards that started higher in the deck than both cards they now touch")
DESCENTS = Term("descents", "cards that lie on a card which started above them")
UNMOVED_CARDS = Term("unmoved cards", "cards that end just where they started")
FIXED_POINTS = Term("fixed points", "cards that end just where they started")
CYCLES = Term("cycles", "rings of cards, in which each took the old place of the next")
BOTTOM_IN_ORDER = Term(
    "bottom in order", "how many of the old bottom cards are still in their old order"
)
RUN_AT_BOTTOM = Term(
    "run at bottom", "how many of the cards now at the bottom lie in their old order"
)
KEY_CARD = Term("key card", "a card that you remember, so as to foresee one that lay just after it")
ZONE = Term("zone", "one of the equal parts of a deck or shoe, counted from the top")
TRUE_COUNT = Term(
    "true count",
    "the tens and aces among some cards, less their 2s to 6s, for each 52 cards. A high one "
    "favours the blackjack player",
)
SLUG = Term("slug", "cards that lie together before the shuffle, and are followed through it")
CLUMP = Term("clump", "cards of one sort, such as lands, in a row")
KINDS = Term("kinds", "what a player can tell apart. Cards that look alike are of one kind")
RIGHT_GUESSES = Term(
    "right guesses",
    "cards named rightly by someone who knows the old order, and sees each after its guess",
)
NEW_AGE = Term(
    "New Age solitaire",
    "a game that a fair deck wins half the time, and a riffled new deck far more often",
)
LOCATION_TRICK = Term(
    "location trick",
    "after the shuffle, the top card is put back near the middle. A magician who knows the old "
    "order names the card that lies furthest out of it",
)
HOLE_CARD_CLASSES = Term(
    "169 classes", "the different starting hands of hold'em, such as AA or AK suited"
)
RANDOM_DRAWS = Term(
    "random draws",
    "the numbers that a program would have picked, one for each card, to give these decks",
)

# Fits
IDEAL_RIFFLE = Term("ideal riffle", "the textbook model of a riffle (Gilbert-Shannon-Reeds)")
REFITS = Term(
    "refits", "the same fit made again on random picks from your records, to show how sure it is"
)

# How the deck lies before it is shuffled
PLAYED = Term("start 'played'", "after a game, with the cards seen in it sorted")
WOVEN = Term("start 'woven'", "each sort of card spread evenly, as in a mana weave")
CLUMPS = Term("start 'clumps'", "like cards in short runs, as after rummy")
MULLIGAN = Term("start 'mulligan'", "a fair deck with the hand just seen on top")
TRICKS = Term("start 'tricks'", "the tricks of the last bridge deal, stacked")
HANDS = Term("start 'hands'", "the four hands of the last bridge deal, stacked")


def in_glossary_order(terms: Iterable[Term]) -> list[Term]:
    """Return some of the terms above, each once, in the order in which they stand there."""
    glossary = [term for term in globals().values() if isinstance(term, Term)]
    return sorted(set(terms), key=glossary.index)
