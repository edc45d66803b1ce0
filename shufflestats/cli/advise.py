"""``shufflestats advise``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.games import GAMES, move_seconds_option, start_option, timed_moves
from shufflestats.cli.options import (
    deck_option,
    json_option,
    load_option,
    plot_option,
    report_option,
    seed_option,
    trials_option,
    workers_option,
)
from shufflestats.cli.output import show


@click.command(
    help=f"""Find the quickest routine that is enough for a game, or the best in so many seconds.

    GAME is {GAMES}; `shufflestats models` lists their options.

    Example: shufflestats advise magic --seconds 45
    """
)
@click.argument("game")
@click.option(
    "--seconds", type=float, help="The time to spend.  [default: the least that is enough]"
)
@click.option(
    "--within",
    "--threshold",
    type=float,
    default=0.02,
    show_default=True,
    help="The distance from fair that is enough.",
)
@click.option(
    "--move",
    "--moves",
    "moves",
    metavar="MOVE[=SECONDS]",
    multiple=True,
    help='A move that you would use, such as mash or "pile(6)=30". Give it again for '
    "more.  [default: the game's]",
)
@move_seconds_option
@deck_option(None, "Instead of the game's own deck, as in `analyze`.")
@start_option
@trials_option(20_000)
@seed_option
@workers_option
@load_option
@json_option
@plot_option
@report_option
def advise(
    game: str,
    moves: tuple[str, ...],
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    **run: Any,
) -> None:
    """Run the command."""
    from shufflestats.studies.advise.study import advise as study

    show(study(game, moves=timed_moves(moves) or None, **run), as_json, plot, report)
