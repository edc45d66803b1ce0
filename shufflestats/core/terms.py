"""Every term of ours that a reader can meet, with what it means in a card player's words."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    """A term, and the one explanation of it.

    Attributes
    ----------
    name, meaning : str
        Printed as "name: meaning."
    pattern : str
        A regular expression for the ways that it is written, if there are more than `name`.
    """

    name: str
    meaning: str
    pattern: str = ""

    def is_in(self, text: str) -> bool:
        """Tell whether the term stands in `text`, as whole words and not in a flag."""
        written = self.pattern or re.escape(self.name)
        return bool(re.search(rf"(?<![\w-])(?:{written})(?!\w)", text, re.IGNORECASE))

    def __str__(self) -> str:
        return f"{self.name}: {self.meaning}."


DISTANCE = Term(
    "distance",
    "the most that the shuffle changes any chance, from 0 (fair) to 1 (total variation). For one "
    "game or check, only the chances that it sees count",
    r"distances?|[\d.]+ (?:of|from) fair",
)
TERMS = (
    # Distances and tests
    DISTANCE,
    Term("lower bound", "the distance is shown to be at least this", "lower bounds?"),
    Term(
        "upper bound",
        "the distance is shown to be at most this. It is 1 where nothing is known",
        "upper bounds?",
    ),
    Term(
        "p",
        "how often a fair shuffle looks at least this odd. A small p is evidence of bias",
        r"p(?= [=<] )|p-values?",
    ),
    Term("analyzer", "one measurement of shuffled decks", "analyzers?"),
    Term(
        "annealing",
        "a simulation that estimates how likely a shuffle is to give one particular order",
    ),
    Term("yardstick", "the one figure that the shuffle is judged by"),
    # What is read off a deck
    Term(
        "rising sequences",
        "how many times you must go through the deck to pick out its cards in their old order. "
        "One riffle leaves at most 2",
        "rising(?: sequences?)?",
    ),
    Term(
        "neighbours",
        "cards that touched before the shuffle. They are kept if they still touch",
        "(?<!old )neighbours",
    ),
    Term(
        "entropy",
        "how hard it is to guess where a card ends, in bits. It flatters: one cut at a random "
        "place makes it perfect",
    ),
    Term("bit", "the uncertainty of one toss of a coin", "bits?"),
    Term("valleys", "cards that started higher in the deck than both cards they now touch"),
    Term("descents", "cards that lie on a card which started above them"),
    Term("unmoved cards", "cards that end just where they started"),
    Term("fixed points", "cards that end just where they started"),
    Term("cycles", "rings of cards, in which each took the old place of the next"),
    Term("bottom in order", "how many of the old bottom cards are still in their old order"),
    Term("run at bottom", "how many of the cards now at the bottom lie in their old order"),
    Term(
        "key card",
        "a card that you remember, so as to foresee one that lay just after it",
        "key[ _]cards?|a key",
    ),
    Term("zone", "one of the equal parts of a deck or shoe, counted from the top", "zones?"),
    Term("slug", "cards that lie together before the shuffle, and are followed through it"),
    Term("clump", "cards of one sort, such as lands, in a row", "longest clump|clumps"),
    Term("kinds", "what a player can tell apart. Cards that look alike are of one kind"),
    Term(
        "right guesses",
        "cards named rightly by someone who knows the old order, and sees each after its guess",
        "right guesses|guessed right|guessing",
    ),
    Term(
        "New Age solitaire",
        "a game that a fair deck wins half the time, and a riffled new deck far more often",
        "New Age solitaire|new_age",
    ),
    Term("169 classes", "the different starting hands of hold'em, such as AA or AK suited"),
    Term(
        "random draws",
        "the numbers that a program would have picked, one for each card, to give these decks",
        "random draws?",
    ),
    # Fits
    Term("ideal riffle", "the textbook model of a riffle (Gilbert-Shannon-Reeds)", "ideal"),
    Term(
        "refits",
        "the same fit made again on random picks from your records, to show how sure it is",
    ),
    # How the deck lies before it is shuffled
    Term("start 'played'", "after a game, with the cards seen in it sorted", "start 'played"),
    Term("start 'woven'", "each sort of card spread evenly, as in a mana weave", "start 'woven"),
    Term("start 'clumps'", "like cards in short runs, as after rummy", "start 'clumps"),
    Term("start 'tricks'", "the tricks of the last bridge deal, stacked", "start 'tricks"),
    Term("start 'hands'", "the four hands of the last bridge deal, stacked", "start 'hands"),
)


def terms_in(text: str) -> list[Term]:
    """Return the terms that stand in `text`."""
    return [term for term in TERMS if term.is_in(text)]
