"""What a routine is judged in: a deck, a start, perhaps a game, and the seconds of its moves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from shufflestats.analyzers.base import AnalyzersLike
from shufflestats.cards.spec import DeckLike, DeckSpec
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.distance.game import GameMeter
from shufflestats.distance.sights import GameSights
from shufflestats.engine.runner import Runner
from shufflestats.games.presets import Game, parse_game
from shufflestats.games.seconds import SecondsLike, Stopwatch
from shufflestats.games.start import Start, StartLike, start_for
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle
from shufflestats.studies.battery import Battery
from shufflestats.studies.enough import GAME_THRESHOLD


class _UsualDeck(int):
    """The default of `deck`. A game's own deck takes its place, unlike that of a plain 52."""


USUAL_DECK = _UsualDeck(52)


@dataclass(frozen=True)
class Setting:
    """The checked `deck`, `start`, `game` and `move_seconds` of a study. Make one with `of`."""

    spec: DeckSpec
    start: Start
    game: Game | None
    stopwatch: Stopwatch

    @classmethod
    def of(
        cls,
        deck: DeckLike,
        start: StartLike = None,
        game: str | Game | None = None,
        move_seconds: SecondsLike = None,
    ) -> Setting:
        """Check a study's arguments. A deck or a start that is given overrules the game's own."""
        chosen = None if game is None else parse_game(game)
        if chosen is None:
            spec = DeckSpec.parse(deck)
        else:
            spec = chosen.prepared(DeckSpec.parse(chosen.deck if deck is USUAL_DECK else deck))
            start = chosen.start if start is None else start
        return cls(spec, start_for(start, spec), chosen, Stopwatch.of(move_seconds))

    def arguments(self) -> dict[str, Any]:
        """Return the arguments that give a study this setting."""
        return {
            "deck": self.spec,
            "start": self.start,
            "game": self.game,
            "move_seconds": self.stopwatch.timed,
        }

    def sampler(self, routine: Shuffle) -> Sampler:
        """Return the sampler of a routine, if that can be done to the deck."""
        return Sampler.prepare(routine, self.spec, self.start)

    def seconds(self, routine: Shuffle) -> float:
        """Return how long a routine takes on the deck, or NaN."""
        return self.stopwatch.seconds(routine, len(self.spec))

    def battery(self, analyzers: AnalyzersLike | None) -> Battery:
        """Return the analyzers that were asked for, or else the game's, or the default ones."""
        if analyzers is None and self.game is not None:
            analyzers = self.game.sees(self.spec)
        return Battery.choose(analyzers, self.spec)

    def meter(
        self, runner: Runner, threshold: float, analyzers: AnalyzersLike | None = None
    ) -> GameMeter:
        """Return the meter of what the game sees, or of what the `analyzers` read in its place."""
        assert self.game is not None
        battery = self.battery(analyzers)
        battery.require_readings()
        if not battery.analyzers:
            raise ShuffleStatsError("analyzers is empty; leave it out to get the game's own")
        changes = []
        if threshold != GAME_THRESHOLD:
            changes.append(f"to within {threshold:g}")
        if analyzers is not None:
            changes.append(f"by {' and '.join(battery.analyzers)} alone")
        title = f"{self.game.title} ({', '.join(changes)})" if changes else self.game.title
        sights = GameSights(battery.readings_by_analyzer, len(self.spec))
        return GameMeter(title, sights, runner, threshold)
