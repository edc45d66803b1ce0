"""The arguments that several studies share."""

from typing import Any

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import MAX_TRIALS, MAX_WORKERS
from shufflestats.core.values import choice, real_number, whole_number
from shufflestats.studies.common.request import Argument, Form

GAMES = "holdem, bridge, magic, commander, blackjack or any"
DECKS = (
    "new, sorted, fournier, si_stebbins, eight_kings, mnemonica or aronson; a number of cards; a "
    "shoe such as 6x52; kinds such as land:24,spell:36; names separated by commas; or a "
    "decklist's file."
)


def checked_threshold(name: str, threshold: Any) -> float:
    """Return a user's threshold of distance, or say what is wrong with it."""
    value = real_number(name, threshold)
    if value < 1e-9 or value == 1:
        raise ShuffleStatsError(f"{name} must be at least 1e-9 and below 1, not {value:g}")
    return value


TRIALS = Argument(
    Form.COUNT, "Decks to shuffle.", lambda name, value: whole_number(name, value, 1, MAX_TRIALS)
)
DECK = Argument(Form.DECK, DECKS)
START = Argument(
    Form.TEXT,
    "How the deck lies before each trial, such as woven, played, mulligan or tricks.  "
    "[default: in the deck's order, or as the game leaves it]",
)
GAME = Argument(Form.TEXT, f"Judge by what a game sees: {GAMES}. It brings its deck and start.")
STANDARD = Argument(
    Form.TEXT,
    "For a game: sharp, if somebody remembers any two cards; or casual, if nobody tries to. The "
    "answer gives both.  [default: sharp]",
    lambda name, value: choice(name, value, ("sharp", "casual")),
)
MOVE_SECONDS = Argument(
    Form.SECONDS,
    'How long a move takes you, as in "mash=3". Give it again for more.',
    metavar="MOVE=SECONDS",
)
ANALYZERS = Argument(
    Form.TEXTS,
    'What to measure, such as "poker(players=6, cards=7)". Give it again for more.  '
    "[default: poker, rising, position, neighbours]",
    flags=("--analyzer", "--analyzers", "-a"),
)
ANALYZER = Argument(
    Form.TEXTS,
    'Judge only by what this reads, such as "poker(players=9, cards=7)". Give it again for more.',
    flags=("--analyzer", "-a"),
)
THRESHOLD = Argument(
    Form.NUMBER,
    "The most that any chance may change, for a routine to be enough.  [default: 0.02]",
    checked_threshold,
)
SEED = Argument(
    Form.WHOLE, "Repeat a run exactly.  [default: a new one]", flags=("--seed",), in_plans=False
)
WORKERS = Argument(
    Form.WHOLE,
    "Threads to use.  [default: one for each core]",
    lambda name, value: whole_number(name, value, 1, MAX_WORKERS),
    in_plans=False,
)
EXECUTOR = Argument(
    Form.EXECUTOR,
    "Run on this Dask scheduler, such as tcp://host:8786.",
    flags=("--scheduler",),
    metavar="ADDRESS",
    in_plans=False,
)
