"""``shufflestats compare``."""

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
from shufflestats.studies.compare.request import CompareRequest


@study_command(CompareRequest)
@click.argument("routines", nargs=-1)
@load_option
@explain_option
@json_option
@plot_option
@report_option
def compare(
    routines: tuple[str, ...], as_json: bool, plot: Path | None, report: Path | None, **options: Any
) -> None:
    """Compare routines by their distance from fair; with none, a standard line-up.

    Example: shufflestats compare "riffle*7" "overhand*50" "casino*2"
    """
    from shufflestats.studies.compare.study import compare as study

    show(call(study, routines or None, **options), as_json, plot, report)
