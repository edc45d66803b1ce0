"""Sentences that the presenters of several studies share."""

from collections.abc import Iterable
from typing import Protocol

from shufflestats.core import terms
from shufflestats.core.document import Glosses
from shufflestats.core.layout import counted
from shufflestats.games.start import FIXED
from shufflestats.studies.common.run import Simulated

SECONDS_NOTE = "Seconds are assumed, unless you give your own with --move-seconds."
SIMULATION_METHOD = (
    "Every trial shuffles a new deck from the start, by a model of the shuffle. Margins are 95% "
    "confident, and the p-values of one routine are adjusted for its number of tests.",
    Glosses(terms.PVALUE),
)


class OfModels(Protocol):
    """A result with the fields that `model_fields` gives."""

    @property
    def assumed(self) -> tuple[str, ...]:
        """The models whose details no measurement backs."""

    @property
    def caveats(self) -> tuple[str, ...]:
        """Sentences that must go with any verdict."""


def start_text(run: Simulated) -> str:
    """Return the order that each trial began from, such as "numbered order"."""
    is_numbered = run.deck == str(run.cards)
    if run.start == str(FIXED):
        return "numbered order" if is_numbered else f"the order {run.deck!r}"
    return f"the start {run.start!r}" + ("" if is_numbered else f" of {run.deck!r}")


def conditions(run: Simulated, decks: int | None = None) -> str:
    """Return how many `decks` were shuffled (by default the trials), from what, and the seed."""
    amount = f"{counted(decks or run.trials, 'deck')} of {counted(run.cards, 'card')}"
    return f"{amount}, each from {start_text(run)}; seed {run.seed}"


def start_glosses(run: Simulated) -> Glosses:
    """Return the terms that `start_text` and `conditions` use."""
    return Glosses(*run._start_terms)


def caveats_among(results: Iterable[OfModels]) -> list[str]:
    """Return each caveat of some results once."""
    return list(dict.fromkeys(caveat for result in results for caveat in result.caveats))


def assumed_note(results: Iterable[OfModels]) -> list[str]:
    """Return a line on the models of some results that are assumed, if there are any."""
    assumed = sorted({model for result in results for model in result.assumed})
    line = f"The details of these models are assumed, not measured: {', '.join(assumed)}."
    return [line] if assumed else []
