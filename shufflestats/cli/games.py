"""The options that say what a routine is judged for: a start, a game, and the seconds of moves."""

import re
from typing import Any

import click
from click.core import ParameterSource

from shufflestats.cli.options import has_groups, together
from shufflestats.core.errors import ShuffleStatsError, shown

GAMES = "holdem, bridge, magic, commander, blackjack or any"
# A move, and perhaps its seconds. A comma within brackets is a part of the move.
_TIMED = re.compile(r"(?P<move>.*?)(?:=(?P<seconds>[^=()]*))?", re.DOTALL)


def timed_moves(texts: tuple[str, ...]) -> dict[str, float | None]:
    """Return the moves in texts such as "mash=3,cut", each with its seconds if they are given."""
    moves: dict[str, float | None] = {}
    for text in texts:
        for item in _between_commas(text):
            parts = _TIMED.fullmatch(item)
            assert parts is not None
            try:
                moves[parts["move"]] = None if parts["seconds"] is None else float(parts["seconds"])
            except ValueError:
                raise ShuffleStatsError(
                    f"write a move's seconds as in mash=3, not {shown(item)}"
                ) from None
    return moves


def _between_commas(text: str) -> list[str]:
    items = [""]
    depth = 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items]


def _move_seconds(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> object:
    moves = timed_moves(texts)
    for move, seconds in moves.items():
        if seconds is None:
            raise ShuffleStatsError(f"write --move-seconds as in mash=3, not {shown(move)}")
    return moves or None


start_option = click.option(
    "--start",
    help="How the deck lies before each trial, such as woven, played, clumps or tricks.  "
    "[default: in the deck's order, or as the game leaves it]",
)
move_seconds_option = click.option(
    "--move-seconds",
    metavar="MOVE=SECONDS",
    multiple=True,
    callback=_move_seconds,
    help='How long a move takes you, as in "mash=3". Give it again for more.',
)
game_options = together(
    click.option(
        "--game", help=f"Judge by what a game sees: {GAMES}. It brings its deck and start."
    ),
    start_option,
    move_seconds_option,
)
threshold_option = click.option(
    "--threshold", type=float, help="With --game, the distance that is enough.  [default: 0.02]"
)


def leave_the_deck_to_the_game(run: dict[str, Any]) -> None:
    """Drop the default deck from a command's options if it has a game, which has its own."""
    from shufflestats.studies.setting import USUAL_DECK

    is_default = click.get_current_context().get_parameter_source("deck") == ParameterSource.DEFAULT
    if run["game"] is not None and is_default and not has_groups():
        run["deck"] = USUAL_DECK
