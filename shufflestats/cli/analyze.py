"""``shufflestats analyze``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.cluster import executor_at, scheduler_option
from shufflestats.cli.games import start_option
from shufflestats.cli.options import analysis_options, run_options
from shufflestats.cli.output import show


@click.command()
@click.argument("routine")
@run_options
@analysis_options
@start_option
@click.option(
    "--checkpoint",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Save the tallies here as the run goes. The same command then resumes from them.",
)
@scheduler_option
def analyze(
    routine: str,
    analyzers: tuple[str, ...],
    scheduler: str | None,
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    **run: Any,
) -> None:
    """Measure how random one routine leaves the deck.

    Example: shufflestats analyze "riffle*7" --plot riffle.png
    """
    from shufflestats.studies.analyze import analyze as study

    with executor_at(scheduler) as executor:
        analysis = study(routine, analyzers=analyzers or None, executor=executor, **run)
    show(analysis, as_json, plot, report)
