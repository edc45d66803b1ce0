"""What gives a routine away, in words for a reader. Tables keep the witnesses' short names."""

from shufflestats.core.terms import Term
from shufflestats.distance.counting import COUNTING
from shufflestats.distance.surprisal import LOW_ENTROPY
from shufflestats.distance.witness_bound import LEARNED
from shufflestats.distance.witnesses import SLOW_WAVES
from shufflestats.features import places
from shufflestats.features.arrangement import WHOLE_ORDER

_PLAIN_WORDS = {
    LEARNED: "many small signs added up",
    SLOW_WAVES: "cards staying near their old places or each other",
    COUNTING: "too few outcomes to reach every order",
    LOW_ENTROPY: "too little randomness to reach all orders evenly",
    WHOLE_ORDER: "some orders coming too often",
    places.TOP_CARD.label: "where the top card ends",
    places.BOTTOM_CARD.label: "where the bottom card ends",
}
SEEN = Term(
    "seen",
    "how much of the distance our checks can see in shuffled decks, at least. The rest may be of "
    "no use to any player",
)


def witness_words(witness: str) -> str:
    """Return a witness as it is printed."""
    return _PLAIN_WORDS.get(witness, witness)


def method_words(method: str) -> str:
    """Return the method of a bound as it is printed, with its bracketed witness in plain words."""
    for witness, words in _PLAIN_WORDS.items():
        method = method.replace(f"({witness})", f"({words})")
    return method
