"""What the explorer's boxes ask for: read, checked, and with each mistake traced to its box."""

from __future__ import annotations

import re
import shlex
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from shufflestats.analyzers.kinds import OpeningHand
from shufflestats.analyzers.poker import Poker
from shufflestats.cards.groups import group_called, singular
from shufflestats.cards.kinds import UnknownKindError
from shufflestats.cards.names import CODES
from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.core.errors import ShuffleStatsError, ShuffleStatsWarning, shown
from shufflestats.core.layout import counted
from shufflestats.explore.calls import Call
from shufflestats.games.presets import Game, Magic, parse_game
from shufflestats.games.start import FIXED, parse_start
from shufflestats.shuffles import Shuffle, parse
from shufflestats.studies.common.setting import Setting
from shufflestats.studies.mixing.study import checked_steps

MOST_STEPS = 200
LAND = "land"
# The flag, with its value quoted for a shell.
_WITHOUT = re.compile(r"""(?:give )?--without ((?:'[^']*'|"[^"\\]*"|[^\s'"\\])+)""")
# Each step keeps its card × position table, of up to 8,000 bytes a card.
_MOST_CARDS_OVER_ALL_STEPS = 20_000


@contextmanager
def naming(box: str) -> Iterator[None]:
    """Say which box is at fault in any error raised inside."""
    try:
        yield
    except ShuffleStatsError as error:
        raise ShuffleStatsError(f"{box}: {error}") from None


def in_boxes(message: str) -> str:
    """Return an error about a deck, naming the explorer's boxes in place of flags and keywords."""
    message = re.sub(r"In Python or a plan:\n.*\n", "", message)
    message = _WITHOUT.sub(lambda flag: f'type in "Left out": {shlex.split(flag[1])[0]}', message)
    message = re.sub(r"without(?= names | leaves )|(?<=a name in )without", '"Left out"', message)
    return message.replace("a --group of another name", "another heading in the file")


@dataclass(frozen=True)
class Conditions:
    """All that two routines share, as it was typed. Empty text stands for the default.

    `groups` are those of a `DeckSpec` that the explorer was opened with. `with_deck_read` fills in
    `spec` and `notes`, so that conditions differ once a decklist's file has changed.
    """

    deck: str
    lands: str
    without: str
    groups: tuple[tuple[str, tuple[str, ...]], ...]
    game: str
    standard: str
    start: str
    steps: int
    trials: int
    seed: int
    spec: DeckSpec = field(default_factory=lambda: DeckSpec.parse("new"))
    notes: tuple[str, ...] = ()

    def with_deck_read(self) -> Conditions:
        """Return these conditions with the cards as they are now, and any warnings about them."""
        with warnings.catch_warnings(
            record=True, action="always", category=ShuffleStatsWarning
        ) as caught:
            with naming("Deck"):
                spec = DeckSpec.parse(self._deck_text(), dict(self.groups), self.without or None)
            with naming("Lands"):
                spec = DeckSpec.parse(spec, {LAND: self.lands} if self.lands else None)
        return replace(self, spec=spec, notes=tuple(str(one.message) for one in caught))

    def _deck_text(self) -> str:
        game = self._game()
        return self.deck or ("new" if game is None else game.deck)

    def _game(self) -> Game | None:
        with naming("Game"):
            return parse_game(self.game) if self.game else None

    @cached_property
    def setting(self) -> Setting:
        """The deck, start and game. Reading it checks that they suit each other."""
        game = self._game()
        with naming("Start"):
            start = parse_start(self.start) if self.start else None
        try:
            setting = Setting.of(self.spec, start, game)
            setting.criterion(setting.judges(None), None, self.standard if game else None)
        except ShuffleStatsError as error:
            raise ShuffleStatsError(_mismatch(error, game)) from None
        cards = len(setting.spec)
        if cards * self.steps > _MOST_CARDS_OVER_ALL_STEPS:
            raise ShuffleStatsError(
                f"Up to: with {counted(cards, 'card')} the explorer has room for "
                f"{_MOST_CARDS_OVER_ALL_STEPS // cards} repeats. To go further, make each repeat "
                "longer: with riffle*5 as the Routine, 2 repeats are 10 riffles."
            )
        return setting

    def checked_routine(self, box: str, text: str) -> Shuffle:
        """Return the routine in a box, if it can be done to the deck at every step."""
        cards = len(self.setting.spec)
        with naming(box):
            if not text.strip():
                raise ShuffleStatsError("type one repeat, such as riffle. The slider repeats it.")
            routine = parse(text)
            routine.check(cards)
            checked_steps(self.steps, routine)
        return routine

    @cached_property
    def deck_argument(self) -> Call | str | None:
        """The `deck` argument of the studies, with any group that the game follows."""
        spec = self.setting.spec
        groups = {name: list(members) for name, members in spec.groups.items()}
        # Starts sort by the groups in turn, so their order counts.
        is_only_the_first_kind = list(groups.values()) == [[spec.names[0]]]
        if is_only_the_first_kind and not self.spec.groups and not spec._is_decklist:
            groups = {}
        if not (groups or self.without or spec._is_decklist):
            return self._deck_text() if self.deck or self.game else None
        options = {"groups": groups or None, "without": self.without or None}
        # Its result is known already, and a file that is read again might have changed.
        return Call(DeckSpec.parse, self._deck_text(), **options).known_to_give(spec)

    def panel_options(self) -> dict[str, object]:
        """Return the options of the studies that take no game, with the game's deck and start."""
        start = self.setting.start
        return {
            "deck": self.deck_argument,
            "start": None if start == FIXED else str(start),
            "rng": self.seed,
        }

    def curve_options(self) -> dict[str, object]:
        """Return the options of `mixing`."""
        is_usual_deck = not (self.deck or self.lands or self.without)
        return {
            "trials": self.trials,
            "game": self.game or None,
            "standard": self.standard if self.game else None,
            "deck": None if is_usual_deck else self.deck_argument,
            "start": self.start or None,
            "rng": self.seed,
        }

    def hands(self) -> list[str]:
        """Return the analyzer for the picture's last panel, such as poker hands, or else none."""
        setting, spec = self.setting, self.setting.spec
        seen = list(setting.battery(None).analyzers.values())
        poker = [str(one) for one in seen if isinstance(one, Poker)]
        if poker and not self.lands:
            return poker[:1]
        if setting.game is not None:
            return [str(seen[0])]
        kind = _kind_in_hand(spec)
        return [str(OpeningHand(kind))] if kind and len(spec) >= OpeningHand.cards else []


def _kind_in_hand(spec: DeckSpec) -> str | None:
    """Return what to count in an opening hand: the lands, or else the first group or kind."""
    names = spec.names.tolist()
    if lands := group_called(LAND, {name: (name,) for name in names} | dict(spec.groups)):
        return lands
    if spec._is_decklist:  # Nothing is special about what a list happens to begin with.
        return None
    is_playing_card = spec.numbers[0] < len(CODES)
    top_kind = names[0] if has_repeats(spec) and not is_playing_card else None
    return next(iter(spec.groups), top_kind)


def _mismatch(error: ShuffleStatsError, game: Game | None) -> str:
    """Return the message for a deck that does not suit the game or the start."""
    if not (isinstance(error, UnknownKindError) and isinstance(game, Magic)):
        return (
            f"The deck does not suit the game or the start: {error}\n"
            "Empty a box to get its default."
        )
    if singular(game.kind) != LAND:
        return f"Game: the deck has no card or heading called {shown(game.kind)}."
    return (
        f"Lands: {game.name} follows the lands, and this deck does not say which they are. Pick "
        "them from the menu beside Lands, or type their names there, as in Island; Steam Vents.\n"
        f'If they are many, type just the counts in Deck, as in {game.deck}, and empty "Left out".'
    )
