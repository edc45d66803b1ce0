"""``shufflestats mixing``."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from shufflestats.cli.options import json_option, load_option, plot_option, report_option
from shufflestats.cli.output import save_report
from shufflestats.cli.pictures import save_picture
from shufflestats.cli.streams import going_on_unread
from shufflestats.cli.study import call, study_command
from shufflestats.studies.mixing.request import MixingRequest


@study_command(MixingRequest)
@click.argument("routines", nargs=-1, required=True)
@load_option
@json_option
@plot_option
@report_option
def mixing(
    routines: tuple[str, ...],
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    **options: Any,
) -> None:
    """Find how many repeats of a routine it takes to mix the deck.

    With several routines, their curves share one picture, and --json prints a line for each.

    Example: shufflestats mixing riffle mash overhand --plot mixing.png
    """
    from shufflestats.engine.streams import resolve_seed
    from shufflestats.studies.mixing.result import Mixing
    from shufflestats.studies.mixing.study import prepare

    options["rng"] = resolve_seed(options["rng"])
    # All are checked first, so that a mistake in the last does not wait for the others to run.
    jobs = [prepare(call(MixingRequest, routine, **options)) for routine in routines]
    curves: list[Mixing] = []
    for job in jobs:
        curve = job()
        with going_on_unread() if plot or report else nullcontext():
            if as_json:
                click.echo(json.dumps(curve.to_dict(), allow_nan=False))
            else:
                click.echo(f"\n{curve}" if curves else str(curve))
        curves.append(curve)
    if plot is not None:
        save_picture(curves, plot)
    if report is not None:
        save_report(curves, report)
