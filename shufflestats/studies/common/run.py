"""What every simulated result records of its run."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.core.terms import Term
from shufflestats.core.version import __version__
from shufflestats.engine.runner import Runner
from shufflestats.games.start import FIXED, Start, assumed_in, in_words, terms_of
from shufflestats.shuffles import Shuffle
from shufflestats.shuffles.parts import assumed_models, caveats_of


@dataclass(frozen=True, eq=False, repr=False)
class Simulated:
    """What a study was run on, which is all it takes to repeat it."""

    deck: str
    cards: int
    repeated_cards: bool
    trials: int
    seed: int
    version: str
    start: str = field(default=str(FIXED), kw_only=True)
    _start_terms: tuple[Term, ...] = field(default=(), kw_only=True)
    _start_words: str = field(default="", kw_only=True)


def run_fields(spec: DeckSpec, runner: Runner, start: Start = FIXED) -> dict[str, Any]:
    """Return the fields of `Simulated`."""
    return vars(
        Simulated(
            str(spec),
            len(spec),
            has_repeats(spec),
            runner.trials,
            runner.seed,
            __version__,
            start=str(start),
            _start_terms=terms_of(start),
            _start_words=in_words(start),
        )
    )


def model_fields(routine: Shuffle, start: Start = FIXED) -> dict[str, Any]:
    """Return the `assumed` and `caveats` of a result about this routine and start."""
    assumed = {*assumed_models(routine), *assumed_in(start)}
    return {"assumed": tuple(sorted(assumed)), "caveats": caveats_of(routine)}
