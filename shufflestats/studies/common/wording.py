"""Sentences that the presenters of several studies share."""

from collections.abc import Iterable
from typing import Protocol

from shufflestats.core import terms
from shufflestats.core.document import Glosses
from shufflestats.core.layout import counted
from shufflestats.games.real_hands import MEASURED
from shufflestats.games.start import FIXED
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.base import parts_of
from shufflestats.studies.common.run import Simulated

SECONDS_NOTE = "To use the seconds that your own moves take, give --move-seconds."
SIMULATION_METHOD = (
    "Every trial shuffles a new deck from the start, by a model of the shuffle. Margins are 95% "
    "confident, and the p-values of one routine are adjusted for its number of tests.",
    Glosses(terms.ROUTINE, terms.PVALUE),
)
_LONGEST_DECK_NAME = 40


class OfModels(Protocol):
    """A result with the fields that `model_fields` gives."""

    @property
    def assumed(self) -> tuple[str, ...]:
        """The models whose details no measurement backs."""

    @property
    def caveats(self) -> tuple[str, ...]:
        """Sentences that must go with any verdict."""


def is_from_new_deck(run: Simulated) -> bool:
    """Tell whether every trial began from the order of a new pack of playing cards."""
    return run.deck == "new" and run.start == str(FIXED)


def start_text(run: Simulated) -> str:
    """Return the order that each trial began from, such as "numbered order"."""
    is_numbered = run.deck == str(run.cards)
    if run.start == str(FIXED):
        if is_from_new_deck(run):
            return "a new deck"
        return "numbered order" if is_numbered else f"the order {run.deck!r}"
    return f"the start {run.start!r}" + ("" if is_numbered else f" of {run.deck!r}")


def cards_text(run: Simulated) -> str:
    """Return a short sentence on how many cards were shuffled, and how they lay before."""
    cards, order = counted(run.cards, "card"), "the order given"
    if run.deck in ("new", str(run.cards)):
        order = "a new deck" if run.deck == "new" else "numbered order"
    elif len(run.deck) <= _LONGEST_DECK_NAME:
        cards, order = f"{cards} ({run.deck})", "that order"
    if run.start == str(FIXED):
        return f"{cards}, from {order}."
    return f"{cards}. Start: {run._start_words}."


def conditions(run: Simulated, decks: int | None = None) -> str:
    """Return how many `decks` were shuffled (by default the trials), from what, and the seed."""
    amount = f"{counted(decks or run.trials, 'deck')} of {counted(run.cards, 'card')}"
    return f"{amount}, each from {start_text(run)}; seed {run.seed}"


def start_glosses(run: Simulated) -> Glosses:
    """Return the terms that `start_text` and `conditions` use."""
    return Glosses(*run._start_terms)


def assumptions(
    results: Iterable[OfModels], has_seconds: bool = False, routines: Iterable[Shuffle] = ()
) -> list[str]:
    """Return each caveat of some results once, and one sentence on all that was assumed.

    That includes neat hands, if any of the `routines` has a plain riffle or mash.
    """
    results = list(results)
    caveats = dict.fromkeys(caveat for result in results for caveat in result.caveats)
    assumed = []
    if real := _real_models(list(routines)):
        assumed.append(f"neat hands (for real ones, try {' or '.join(real)})")
    if models := sorted({model for result in results for model in result.assumed}):
        assumed.append(f"the details of {', '.join(models)}")
    if has_seconds:
        assumed.append("any seconds that you did not give")
    return [*caveats, *([f"Assumed: {'; '.join(assumed)}."] if assumed else [])]


def _real_models(routines: list[Shuffle]) -> list[str]:
    """Return the models of real hands that would replace plain moves, less any in use already."""
    used = [model for routine in routines for model in _with_parts(routine)]
    return [str(real) for ideal, real in MEASURED if ideal in used and real not in used]


def _with_parts(routine: Shuffle) -> list[Shuffle]:
    return [routine, *(one for part in parts_of(routine) for one in _with_parts(part.routine))]
