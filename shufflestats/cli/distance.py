"""``shufflestats distance``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.cluster import executor_at, scheduler_option
from shufflestats.cli.games import game_options, leave_the_deck_to_the_game, threshold_option
from shufflestats.cli.options import (
    deck_option,
    json_option,
    load_option,
    plot_option,
    report_option,
    seed_option,
    workers_option,
)
from shufflestats.cli.output import show


@click.command()
@click.argument("routine")
@click.option(
    "--analyzer",
    "-a",
    multiple=True,
    help='Bound only what this reads, such as "poker(players=9, cards=7)". Give it again for more.',
)
@click.option(
    "--precision",
    type=float,
    help="The width to aim for.  [default: 0.1; with an analyzer or game, 0.01]",
)
@deck_option("new")
@game_options
@threshold_option
@seed_option
@workers_option
@load_option
@json_option
@plot_option
@report_option
@scheduler_option
def distance(
    routine: str,
    analyzer: tuple[str, ...],
    scheduler: str | None,
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    **run: Any,
) -> None:
    """Bound a routine's distance from fair, from below and from above.

    Example: shufflestats distance "human_riffle*7"
    """
    from shufflestats.studies.distance import distance as study

    leave_the_deck_to_the_game(run)
    with executor_at(scheduler) as executor:
        interval = study(routine, analyzer=analyzer or None, executor=executor, **run)
    show(interval, as_json, plot, report)
