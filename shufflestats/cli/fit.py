"""``shufflestats fit``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.options import explain_option, json_option, plot_option, report_option
from shufflestats.cli.output import show
from shufflestats.cli.sources import named_files
from shufflestats.cli.study import study_command
from shufflestats.studies.fit.request import FitRequest


@study_command(FitRequest, deck=None)
@click.argument("file")
@click.argument("more_files", metavar="[FILE]...", nargs=-1)
@explain_option
@json_option
@plot_option
@report_option
def fit(
    file: str,
    more_files: tuple[str, ...],
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    **options: Any,
) -> None:
    """Fit a model to your own recorded shuffles, and say how many you need.

    FILE (- is standard input) holds riffles or mashes as strings such as LRRL, or whole decks.
    Several files, or a folder, are read as one. Where no model fits, as with most machines, the
    records are replayed.

    Example: shufflestats fit my-riffles.txt --plot curve.png
    """
    from shufflestats.files.sources import read_paths
    from shufflestats.studies.fit.study import prepare

    request = FitRequest(None, **options)
    records = read_paths(named_files(file, *more_files), request.reader_options())
    show(prepare(request.with_records(records))(), as_json, plot, report)
