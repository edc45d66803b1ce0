"""``shufflestats distance``."""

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
from shufflestats.studies.distance.request import DistanceRequest


@study_command(DistanceRequest)
@click.argument("routine")
@load_option
@explain_option
@json_option
@plot_option
@report_option
def distance(as_json: bool, plot: Path | None, report: Path | None, **options: Any) -> None:
    """Bound a routine's distance from fair, from below and from above.

    Example: shufflestats distance "human_riffle*7"
    """
    from shufflestats.studies.distance.study import distance as study

    show(call(study, **options), as_json, plot, report)
