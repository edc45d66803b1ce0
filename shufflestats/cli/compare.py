"""``shufflestats compare``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.cluster import executor_at, scheduler_option
from shufflestats.cli.games import game_options, leave_the_deck_to_the_game, threshold_option
from shufflestats.cli.options import analysis_options, run_options
from shufflestats.cli.output import show


@click.command()
@click.argument("routines", nargs=-1)
@run_options
@game_options
@threshold_option
@analysis_options
@scheduler_option
def compare(
    routines: tuple[str, ...],
    analyzers: tuple[str, ...],
    scheduler: str | None,
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    **run: Any,
) -> None:
    """Compare routines by their distance from fair; with none, a standard line-up.

    Example: shufflestats compare "riffle*7" "overhand*50" "casino*2"
    """
    from shufflestats.studies.compare import compare as study

    leave_the_deck_to_the_game(run)
    with executor_at(scheduler) as executor:
        comparison = study(routines or None, analyzers=analyzers or None, executor=executor, **run)
    show(comparison, as_json, plot, report)
