"""What every simulated result records of its run."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.core.layout import counted
from shufflestats.core.result import own
from shufflestats.core.terms import Term
from shufflestats.core.version import __version__
from shufflestats.engine.runner import Runner
from shufflestats.games.start import FIXED, Start, terms_of


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What a study was run on, which is all it takes to repeat it."""

    deck: str
    cards: int
    repeated_cards: bool
    trials: int
    seed: int
    version: str
    start: str = field(default=str(FIXED), kw_only=True)
    _start_terms: tuple[Term, ...] = field(default=(), kw_only=True)

    def _start(self) -> str:
        is_numbered = self.deck == str(self.cards)
        start = own(self, "start")
        if start == str(FIXED):
            return "numbered order" if is_numbered else f"the order {self.deck!r}"
        return f"the start {start!r}" + ("" if is_numbered else f" of {self.deck!r}")

    def _conditions(self, trials: int | None = None) -> str:
        decks = f"{counted(trials or self.trials, 'deck')} of {counted(self.cards, 'card')}"
        return f"{decks}, each from {self._start()}; seed {self.seed}"


def run_fields(spec: DeckSpec, runner: Runner, start: Start = FIXED) -> dict[str, Any]:
    """Return the fields of `Run`."""
    return vars(
        Run(
            str(spec),
            len(spec),
            has_repeats(spec),
            runner.trials,
            runner.seed,
            __version__,
            start=str(start),
            _start_terms=terms_of(start),
        )
    )
