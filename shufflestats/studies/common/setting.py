"""What a routine is judged in: a deck, a start, perhaps a game, and the seconds of its moves."""

from __future__ import annotations

from dataclasses import dataclass, replace

from shufflestats.analyzers.base import AnalyzersLike
from shufflestats.cards.spec import DeckLike, DeckSpec
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.distance.assessment import SHARP, USUAL_THRESHOLD, Criterion
from shufflestats.distance.meter import Meter
from shufflestats.distance.reading_meter import ReadingMeter
from shufflestats.distance.readings import ReadingSet
from shufflestats.distance.standards import game_criterion
from shufflestats.distance.whole_deck import WholeDeckMeter
from shufflestats.engine.runner import Runner
from shufflestats.games.presets import Game, parse_game
from shufflestats.games.seconds import SecondsLike, Stopwatch
from shufflestats.games.start import Start, StartLike, start_for
from shufflestats.sampler import Sampler
from shufflestats.shuffles import Shuffle, parse
from shufflestats.studies.common.battery import Battery
from shufflestats.studies.common.request import blaming

_USUAL_CARDS = 52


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
        deck: DeckLike | None,
        start: StartLike = None,
        game: str | Game | None = None,
        move_seconds: SecondsLike = None,
    ) -> Setting:
        """Check a study's arguments. A deck or a start that is given overrules the game's own."""
        with blaming("game"):
            chosen = None if game is None else parse_game(game)
        with blaming("deck"):
            usual = _USUAL_CARDS if chosen is None else chosen.deck
            spec = DeckSpec.parse(usual if deck is None else deck)
        if chosen is not None:
            with blaming("game"):
                spec = chosen.prepared(spec)
                if start is None:  # Its own start may not suit either, but the user never named it.
                    Battery.choose(chosen.faces(spec), spec)
                start = start_for(chosen.start, spec) if start is None else start
        with blaming("start"):
            checked_start = start_for(start, spec)
        with blaming("move_seconds"):
            return cls(spec, checked_start, chosen, Stopwatch.of(move_seconds))

    @property
    def game_text(self) -> str | None:
        """The game in the notation, if there is one."""
        return None if self.game is None else str(self.game)

    def sampler(self, routine: str | Shuffle) -> Sampler:
        """Return the sampler of a routine, if that can be done to the deck."""
        shuffle = parse(routine)
        sampler = Sampler.prepare(shuffle, self.spec, self.start)
        return replace(sampler, seconds=self.stopwatch.seconds(shuffle, len(self.spec)))

    def battery(self, analyzers: AnalyzersLike | None) -> Battery:
        """Return the analyzers that were asked for, or else the game's, or the default ones."""
        if analyzers is None and self.game is not None:
            with blaming("game"):
                return replace(
                    Battery.choose(self.game.sees(self.spec), self.spec), is_default=True
                )
        return Battery.choose(analyzers, self.spec)

    def judges(self, analyzers: AnalyzersLike | None) -> Battery:
        """Return the analyzers to judge by: those asked for, or the game's, or else none."""
        battery = self.battery([] if analyzers is None and self.game is None else analyzers)
        if self.game is not None and not battery.analyzers:
            raise ShuffleStatsError("analyzers is empty; leave it out to get the game's own")
        return battery

    def criterion(
        self, battery: Battery, threshold: float | None = None, standard: str | None = None
    ) -> Criterion:
        """Return the criterion of some `judges`. With none, it is that of the whole deck.

        A game's own judges stand for all the checks of its `standard`.
        """
        if threshold is None:
            threshold = USUAL_THRESHOLD
        changes = []
        if threshold != USUAL_THRESHOLD:
            changes.append(f"to within {threshold:g}")
        if not battery.is_default:
            changes.append(f"by {' and '.join(battery.analyzers)} alone")
        title = ""
        if self.game is not None:
            title = f"{self.game.title} ({', '.join(changes)})" if changes else self.game.title
        if self.game is not None and battery.is_default:
            with blaming("game"):
                return game_criterion(
                    self.game, self.spec, self.start, standard or SHARP, threshold, title
                )
        if standard is not None:
            with blaming("standard"):
                raise ShuffleStatsError(
                    "standard needs a game, such as holdem or any"
                    if self.game is None
                    else "give standard or analyzer, not both: a standard names its own checks"
                )
        readings = {
            name: ReadingSet(its_own, len(self.spec))
            for name, its_own in battery.readings_by_analyzer.items()
        }
        return Criterion(readings, threshold, title, battery.terms, bool(battery.of_marked_cards))

    def meter(self, criterion: Criterion, runner: Runner, use_exact: bool = True) -> Meter:
        """Return the meter that measures routines by a criterion."""
        if criterion.is_whole_deck:
            return WholeDeckMeter(criterion, runner, use_exact, spec=self.spec, start=self.start)
        return ReadingMeter(criterion, runner, use_exact)
