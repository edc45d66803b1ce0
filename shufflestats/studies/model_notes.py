"""What a result says of the models behind it: which are assumed, and their caveats."""

from collections.abc import Iterable
from typing import Any, Protocol

from shufflestats.core.result import own
from shufflestats.games.start import FIXED, Start, assumed_in
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.parts import assumed_models, caveats_of

SECONDS_NOTE = "Seconds are assumed, unless you give your own with --move-seconds."


class OfModels(Protocol):
    """A result with the fields that `model_fields` gives."""

    @property
    def assumed(self) -> tuple[str, ...]:
        """The models whose details no measurement backs."""

    @property
    def caveats(self) -> tuple[str, ...]:
        """Sentences that must go with any verdict."""


def model_fields(routine: Shuffle, start: Start = FIXED) -> dict[str, Any]:
    """Return the `assumed` and `caveats` of a result about this routine and start."""
    assumed = {*assumed_models(routine), *assumed_in(start)}
    return {"assumed": tuple(sorted(assumed)), "caveats": caveats_of(routine)}


def caveats_among(results: Iterable[OfModels]) -> list[str]:
    """Return each caveat of some results once."""
    return list(dict.fromkeys(caveat for result in results for caveat in own(result, "caveats")))


def notes_on_models(results: Iterable[OfModels]) -> list[str]:
    """Return the caveats of some results, and a line on any models that are assumed."""
    results = list(results)
    notes = caveats_among(results)
    if assumed := sorted({model for result in results for model in result.assumed}):
        notes.append(
            f"The details of these models are assumed, not measured: {', '.join(assumed)}."
        )
    return notes
