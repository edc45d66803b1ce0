"""``shufflestats analyze``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.options import (
    explain_option,
    json_option,
    load_option,
    plot_option,
    report_option,
)
from shufflestats.cli.output import show
from shufflestats.cli.study import call, study_command
from shufflestats.studies.analyze.request import AnalyzeRequest


@study_command(AnalyzeRequest)
@click.argument("routine")
@load_option
@explain_option
@json_option
@plot_option
@report_option
def analyze(as_json: bool, plot: Path | None, report: Path | None, **options: Any) -> None:
    """Measure how random one routine leaves the deck.

    Example: shufflestats analyze "riffle*7" --plot riffle.png
    """
    from shufflestats.studies.analyze.result import unshadowed
    from shufflestats.studies.analyze.study import analyze as study

    show(unshadowed(call(study, **options)), as_json, plot, report)
