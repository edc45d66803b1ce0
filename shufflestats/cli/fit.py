"""``shufflestats fit``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.options import (
    json_option,
    plot_option,
    report_option,
    seed_option,
    workers_option,
)
from shufflestats.cli.output import show
from shufflestats.cli.sources import named_files, reading_options


@click.command()
@click.argument("file")
@click.argument("more_files", metavar="[FILE]...", nargs=-1)
@click.option(
    "--model",
    help="human_riffle, human_mash or overhand.  [default: a riffle or an overhand, by most steps]",
)
@reading_options
@seed_option
@workers_option
@json_option
@plot_option
@report_option
def fit(
    file: str,
    more_files: tuple[str, ...],
    model: str | None,
    chained: bool,
    rng: int | None,
    workers: int | None,
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    **reading: Any,
) -> None:
    """Fit a model to your own recorded shuffles, and say how many you need.

    FILE (- is standard input) holds riffles or mashes as strings such as LRRL, or whole decks.
    Several files, or a folder, are read as one.

    Example: shufflestats fit my-riffles.txt --plot curve.png
    """
    from shufflestats.files.read import checked_options
    from shufflestats.files.sources import read_paths
    from shufflestats.studies.fit.study import fit as study, reading_for

    options = reading_for(model, checked_options(chained=chained, **reading))
    records = read_paths(named_files(file, *more_files), options)
    result = study(records, chained=chained, model=model, rng=rng, workers=workers)
    show(result, as_json, plot, report)
