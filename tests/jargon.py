"""Finds our terms in finished text, as a check on the terms that the package names for itself."""

import re

from shufflestats.core import terms

TERMS = [one for one in vars(terms).values() if isinstance(one, terms.Term)]
# How a term is written, if there are more ways than its name.
WRITTEN = {
    # In "try distance", it is the name of a study.
    "distance": r"(?<!try )(?<!compare and )distances?|[\d.]+ (?:of|from) fair",
    "lower bound": "lower bounds?",
    "upper bound": "upper bounds?",
    "p": r"p(?= [=<] )|p-values?",
    "analyzer": "analyzers?",
    "rising sequences": "rising(?: sequences?)?",
    "neighbours": "(?<!old )neighbours",
    "bit": "bits?",
    "key card": "key[ _]cards?|a key",
    "zone": "zones?",
    "clump": "longest clump|(?<!fall in )clumps",
    "right guesses": "right guesses|guessed right|guessing",
    "New Age solitaire": "New Age|new_age",
    "location trick": "location[ _]trick",
    "random draws": "random draws?",
    "ideal riffle": "ideal",
    **{
        f"start '{name}'": f"start '{name}"
        for name in ("played", "woven", "clumps", "tricks", "hands")
    },
}


# Words that can stand for a gloss: a first screen's closing note, and the gloss of a game's check.
STAND_INS = {"distance": "Distance is the most ", "kinds": "kinds: how many cards of each kind"}


def is_used(term, text):
    """Tell whether a term stands in `text`, as whole words and not in a flag."""
    written = WRITTEN.get(term.name, re.escape(term.name))
    return bool(re.search(rf"(?<![\w-])(?:{written})(?!\w)", text, re.IGNORECASE))


def terms_in(text):
    return {term for term in TERMS if is_used(term, text)}


def misexplained(text):
    """Return what is wrong, unless each term in use is explained once and no other is."""
    text = " ".join(text.split())
    faults = {}
    for term in TERMS:
        times = text.count(str(term))
        if not is_used(term, text.replace(str(term), "")):
            if times:
                faults[term.name] = "not used"
        elif times > 1 or not (times or STAND_INS.get(term.name, str(term)) in text):
            faults[term.name] = f"explained {times} times"
    return faults
