"""How distances, checks and the standards of "enough" are put in words and tables."""

import math
from collections.abc import Iterable

from shufflestats.core import terms
from shufflestats.core.document import Glosses, Part
from shufflestats.core.layout import Bullets, counted, in_seconds
from shufflestats.core.terms import Term
from shufflestats.distance.assessment import CASUAL, CLASSIC_THRESHOLD, SHARP, Assessment, Criterion
from shufflestats.distance.readings import Chance, ReadingSet
from shufflestats.games.real_hands import as_measured
from shufflestats.shuffles import Shuffle
from shufflestats.stats.estimate import rounded_down, rounded_up
from shufflestats.stats.power import ALPHA

NONE_ENOUGH = "no number is shown to be enough"
WORST_CHECK = "most bias in"
SEEN = Term(
    "seen",
    "how much of the distance our checks can see in shuffled decks, at least. The rest may be of "
    "no use to any player",
    (terms.DISTANCE,),
)
RANGES_NOTE = f"A single distance is exact, and the ranges are {1 - ALPHA:.0%} confident together."
GAME_SCOPE = (
    "A game's distance is that of its worst check, and the ranges are "
    f"{1 - ALPHA:.0%} confident together."
)
DISTANCE_METHOD = (
    "The ranges of distance in one table or curve are 99% confident all together. A lower bound "
    "comes from statistics of shuffled decks, or from a routine taking too little randomness. An "
    "upper bound comes from the chances of the model itself, or from counting every outcome of "
    "one check. Only an upper bound can show that a routine is enough, or better than another.",
    Glosses(terms.LOWER_BOUND, terms.UPPER_BOUND),
)
GAME_METHOD = (
    "A game's distance is the most that a routine changes any chance that the game sees, from 0 "
    "(fair) to 1. It is the worst of several checks, each taken by itself, and comes from "
    "counting their every outcome in shuffled decks. Only its upper bound can show that a routine "
    "is enough. Seconds are assumed, unless they were given.",
    Glosses(terms.UPPER_BOUND),
)
_WATCHERS = {SHARP: "somebody remembers any two cards", CASUAL: "nobody tries to remember cards"}
_TOO_FEW_OUTCOMES = "it has fewer outcomes than the game has deals"
_MOST_READINGS_LISTED = 8


def standard_text(criterion: Criterion) -> str:
    """Return what "enough" means."""
    threshold = criterion.threshold
    if criterion.title:
        return (
            f"Enough for a game means shown to be within {threshold:g} of fair in every check: no "
            f"chance that a check sees is off by {100 * threshold:g} in 100. Anything else about "
            "the deck may be much further from fair."
        )
    standard = f"Enough means shown to be within {threshold:g} of fair"
    if threshold == CLASSIC_THRESHOLD:
        return f"{standard}: the classic standard, a loose one that still leaves some bias."
    return f"{standard}."


def other_standard(criterion: Criterion, clause: str) -> str:
    """Return a line that names the criterion's standard, and ends on a `clause` about the other."""
    own = f"That is the {criterion.standard} standard: {_WATCHERS[criterion.standard]}."
    if criterion.beside is None:
        return f"{own} The {SHARP} one was not measured, as the deck is so large."
    other = criterion.beside.standard
    return f"{own} If {_WATCHERS[other]} ({other}), {clause}."


def for_play_lead(criterion: Criterion) -> str:
    """Return what leads in to an answer for the game ``any``, which the reader did not ask for."""
    purpose = "play" if criterion.standard == SHARP else "one hand, and no more of the deck"
    return f"For {purpose} (the game any, to within {criterion.threshold:g} of fair),"


def other_verdict(criterion: Criterion, beside: Assessment | None) -> str:
    """Return the line of `other_standard` for one routine, given its assessment by the other."""
    if beside is None:
        return other_standard(criterion, "")
    why = f": {flaw_text(beside)}" if beside.is_too_little and criterion.standard == CASUAL else ""
    return other_standard(criterion, f"{beside.routine} is {beside.verdict}{why}")


def ideal_hands_note(routines: Iterable[Shuffle]) -> list[str]:
    """Return a line on real hands, if any of some routines has a plain riffle or mash."""
    if all(as_measured(routine) == routine for routine in routines):
        return []
    return [
        "A plain riffle or mash is a neat one, and real hands may need far more. For those, ask "
        "about human_riffle or human_mash, or let advise pick the moves."
    ]


def readings_scope(criterion: Criterion) -> tuple[list[str], list[Term]]:
    """Return a sentence on which readings a distance covers, if any; and the terms that it uses."""
    sets = [each for each in criterion.readings.values() if isinstance(each, ReadingSet)]
    readings = [one for each in sets for one in each.readings]
    if not readings:
        return [], []
    shown = readings[:_MOST_READINGS_LISTED]
    listed = "; ".join(reading.label for reading in shown)
    if len(readings) > len(shown):
        listed += f"; and {len(readings) - len(shown)} more"
    covered = f"This covers one check: {listed}."
    if len(readings) > 1:
        covered = f"This covers the worst of these checks, each taken by itself: {listed}."
    limit = "Anything else about the deck may be much further from fair."
    if criterion.follows_marked_cards:
        limit = "It follows cards that look alike one by one, as if marked."
    in_names = [term for check in criterion.terms for term in check.uses]
    return [f"{covered} {limit}"], in_names + [term for one in shown for term in one.terms]


def game_advice(has_repeated_cards: bool) -> str:
    """Return a sentence that points to the question that can be answered for any routine."""
    example = "magic or any" if has_repeated_cards else "holdem or bridge"
    return (
        "Whether it is enough for one game can be measured: give --game (in Python, "
        f"game=), such as {example}; or --analyzer."
    )


def interval_text(lower: float, upper: float) -> str:
    """Return "0.334" for an exact distance, "0" for a fair shuffle, or both bounds rounded out."""
    if lower == upper:
        return f"{lower:.3f}" if upper else "0"
    return f"{rounded_down(lower)} to {rounded_up(upper)}"


def enough_text(enough: int, too_few: int, noun: str | None = None) -> str:
    """Return "7 are enough, and 5 too few". A `too_few` of 0 means that none is shown to be."""
    amount = f"{enough:,}" if noun is None else counted(enough, noun)
    if enough == 1:
        return f"{amount} is enough"
    if too_few == 0:
        return f"{amount} are enough, and fewer may be"
    return f"{amount} are enough, and {too_few:,} too few"


def with_seconds(words: str, seconds: float) -> str:
    """Return "mash*7 (14 seconds)", or only the `words` if the time is unknown."""
    return words if math.isnan(seconds) else f"{words} ({in_seconds(seconds)})"


def timed(assessment: Assessment) -> str:
    """Return an assessment's routine with its seconds."""
    return with_seconds(assessment.routine, assessment.seconds)


def seconds_cell(seconds: float) -> str:
    """Return some seconds for a table: whole ones, but for the shortest."""
    if math.isnan(seconds):
        return ""
    return f"{round(seconds, 1):g}" if seconds < 10 else f"{seconds:,.0f}"


def chance_text(chance: Chance) -> str:
    """Return "a pocket pair in 6.5% of deals, against a fair 5.9%"."""
    digits = 2 if chance.fair < 0.01 else 1
    share = f"{chance.value:.{digits}%} of {chance.unit}"
    fair = "chance below 0.01%" if 0 < chance.fair < 1e-4 else f"{chance.fair:.{digits}%}"
    return f"{chance.what} in {share}, against a fair {fair}"


def flaw_text(assessment: Assessment) -> str:
    """Return why a routine is not enough, as in "it gives a void in 9.9% of deals, against..."."""
    if assessment.is_past_the_threshold:
        return f"it gives {chance_text(assessment.worst_event)}"
    return _TOO_FEW_OUTCOMES


def in_play(assessment: Assessment) -> str:
    """Return the chance that players know best and, if it is not enough, what shows that."""
    usual, worst = assessment.usual_event, assessment.worst_event
    if assessment.is_past_the_threshold and worst.what != usual.what:
        return f"{chance_text(usual)}; and {chance_text(worst)}"
    if assessment.is_too_little and not assessment.is_past_the_threshold:
        return f"{chance_text(usual)}; but {_TOO_FEW_OUTCOMES}"
    return chance_text(usual)


def terms_in_play(assessments: Iterable[Assessment]) -> list[Term]:
    """Return the terms that the usual and the worst event of some assessments use."""
    both = [one for each in assessments for one in each.both]
    events = [event for one in both for event in (one.usual_event, one.worst_event)]
    return [term for event in events for term in event.terms]


def check_cells(assessment: Assessment) -> list[str]:
    """Return the name of the check that binds, and then each check's interval."""
    intervals = [interval_text(one.lower, one.upper) for one in assessment.checks.values()]
    return [assessment.binds or "", *intervals]


def checks_list(assessment: Assessment, lead: str) -> list[Part]:
    """Return each check's interval and the event that shows it best, after the words `lead`."""
    items = []
    for name, check in assessment.checks.items():
        binds = ", which shows the most bias" if name == assessment.binds else ""
        interval = interval_text(check.lower, check.upper)
        items.append(f"{name}{binds}: {interval}. It gives {chance_text(check.example)}.")
    examples = [check.example for check in assessment.checks.values()]
    used = [term for example in examples for term in example.terms]
    return [Bullets(f"{lead} ({margin_text(examples)}):", items), Glosses(*used)]


def margin_text(chances: Iterable[Chance]) -> str:
    """Return how closely some chances are known."""
    points = math.ceil(1000 * max(chance.margin for chance in chances)) / 10
    return f"the chances have a 95% margin of {points:g} percentage points at most"
