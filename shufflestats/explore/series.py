"""One routine's results at every number of repeats, worked out before the slider moves."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from shufflestats.analyzers.histogram import Rising
from shufflestats.analyzers.kinds import OpeningHand
from shufflestats.analyzers.poker import Poker
from shufflestats.analyzers.position import Position
from shufflestats.cards.names import CODES
from shufflestats.cards.spec import DeckSpec, has_repeats
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import counted
from shufflestats.distance.assessment import Criterion
from shufflestats.explore.calls import Call
from shufflestats.games.presets import parse_game
from shufflestats.games.start import FIXED, parse_start
from shufflestats.shuffles import Shuffle, parse
from shufflestats.studies.analyze.result import Analysis
from shufflestats.studies.analyze.study import analyze
from shufflestats.studies.common.setting import Setting
from shufflestats.studies.mixing.presenter import MixingPresenter
from shufflestats.studies.mixing.result import Mixing
from shufflestats.studies.mixing.study import checked_steps, mixing
from shufflestats.studies.stripes.result import Stripes
from shufflestats.studies.stripes.study import stripes

MOST_STEPS = 200
# Each step keeps its card × position table, of up to 8,000 bytes a card.
_MOST_CARDS_OVER_ALL_STEPS = 20_000


@contextmanager
def naming(box: str) -> Iterator[None]:
    """Say which box is at fault in any error raised inside."""
    try:
        yield
    except ShuffleStatsError as error:
        raise ShuffleStatsError(f"{box}: {error}") from None


@dataclass(frozen=True)
class Conditions:
    """All that two routines share, as it was typed. Empty text stands for the default."""

    deck: str
    groups: tuple[tuple[str, tuple[str, ...]], ...]
    game: str
    standard: str
    start: str
    steps: int
    trials: int
    seed: int

    @cached_property
    def setting(self) -> Setting:
        """The deck, start and game. Reading it checks them, and that they suit each other."""
        with naming("Deck"):
            deck = DeckSpec.parse(self.deck, dict(self.groups)) if self.deck else None
        with naming("Game"):
            game = parse_game(self.game) if self.game else None
        with naming("Start"):
            start = parse_start(self.start) if self.start else None
        try:
            setting = Setting.of(deck, start, game)
            self.criterion(setting)
        except ShuffleStatsError as error:
            raise ShuffleStatsError(
                f"The deck does not suit the game or the start: {error}\n"
                "Empty a box to get its default."
            ) from None
        cards = len(setting.spec)
        if cards * self.steps > _MOST_CARDS_OVER_ALL_STEPS:
            raise ShuffleStatsError(
                f"Up to: with {counted(cards, 'card')} the explorer has room for "
                f"{_MOST_CARDS_OVER_ALL_STEPS // cards} repeats. To go further, make each repeat "
                "longer, as in riffle*5."
            )
        return setting

    def criterion(self, setting: Setting) -> Criterion:
        """Return what the curves are judged by. The standard counts only with a game."""
        return setting.criterion(setting.judges(None), None, self.standard if self.game else None)

    def checked_routine(self, text: str) -> Shuffle:
        """Return a routine, if it can be done to the deck at every step."""
        routine = parse(text)
        routine.check(len(self.setting.spec))
        checked_steps(self.steps, routine)
        return routine

    def deck_argument(self) -> Call | str | None:
        """Return the deck as the game regards it, for the studies that take no game."""
        game = self.setting.game
        text = self.deck or (None if game is None else game.deck)
        groups = {name: list(members) for name, members in self.setting.spec.groups.items()}
        # Starts sort by the groups in turn, so their order counts.
        is_only_the_first_kind = list(groups.values()) == [[self.setting.spec.names[0]]]
        if not groups or (is_only_the_first_kind and not self.groups):
            return text
        return Call(DeckSpec.parse, text, groups=groups)

    def start_argument(self) -> str | None:
        """Return the start, which may be the game's own."""
        start = self.setting.start
        return None if start == FIXED else str(start)

    def hands(self) -> list[str]:
        """Return the analyzer of the cards as they are dealt, if the deck or game has one."""
        setting = self.setting
        seen = list(setting.battery(None).analyzers.values())
        poker = [str(one) for one in seen if isinstance(one, Poker)]
        if poker:
            return poker[:1]
        if setting.game is not None:
            return [str(seen[0])]
        return [str(OpeningHand())] if _has_opening_hand(setting.spec) else []


class Series:
    """A routine's `stripes` and `analyses`, by number of repeats, and its `curve`.

    The curve takes longest, so it is None until `measure_distance` is called.
    """

    def __init__(self, routine: Shuffle, conditions: Conditions) -> None:
        self.routine = routine
        self.conditions = conditions
        self.stripes: dict[int, Stripes] = {}
        self.analyses: dict[int, Analysis] = {}
        self.curve: Mixing | None = None
        self.answer = ""
        for repeats in range(1, conditions.steps + 1):
            calls = self.calls(repeats)
            self.stripes[repeats] = calls["stripes"].run()
            self.analyses[repeats] = calls["analysis"].run()

    def measure_distance(self) -> None:
        """Work out the `curve`, and its `answer` in words."""
        curve = self.calls(1)["curve"].run()
        self.answer = MixingPresenter(curve).answer()  # It may need a curve of its own.
        self.curve = curve

    def calls(self, repeats: int) -> dict[str, Call]:
        """Return the calls that give each of the `results` after so many repeats."""
        conditions = self.conditions
        repeated = str(self.routine * repeats)
        shared = {"deck": conditions.deck_argument(), "start": conditions.start_argument()}
        return {
            "stripes": Call(stripes, repeated, **shared, rng=conditions.seed),
            "analysis": Call(
                analyze,
                repeated,
                conditions.trials,
                analyzers=[str(Position()), str(Rising()), *conditions.hands()],
                **shared,
                rng=conditions.seed,
            ),
            "curve": Call(
                mixing,
                str(self.routine),
                conditions.steps,
                trials=conditions.trials,
                game=conditions.game or None,
                standard=conditions.standard if conditions.game else None,
                deck=shared["deck"] if conditions.deck else None,
                start=conditions.start or None,
                rng=conditions.seed,
            ),
        }

    def results(self, repeats: int) -> dict[str, Stripes | Analysis | Mixing | None]:
        """Return the results after so many repeats, under the names of their `calls`."""
        return {
            "stripes": self.stripes[repeats],
            "analysis": self.analyses[repeats],
            "curve": self.curve,
        }


def _has_opening_hand(spec: DeckSpec) -> bool:
    """Tell whether a hand's count of the kind on top is of interest, as it is not in a shoe."""
    is_playing_card = spec.numbers[0] < len(CODES)
    return has_repeats(spec) and not is_playing_card and len(spec) >= OpeningHand.cards
