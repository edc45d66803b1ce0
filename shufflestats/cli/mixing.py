"""``shufflestats mixing``."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from shufflestats.cli.games import game_options, leave_the_deck_to_the_game
from shufflestats.cli.options import plot_option, report_option, run_options_for
from shufflestats.cli.output import save_report
from shufflestats.cli.pictures import save_picture
from shufflestats.cli.streams import going_on_unread


@click.command()
@click.argument("routines", nargs=-1, required=True)
@click.option("--steps", type=int, help="Repeats to try.  [default: until mixed, at most 500]")
@click.option(
    "--threshold",
    type=float,
    help="The distance from fair that is enough.  [default: 0.5; with an analyzer or game, 0.02]",
)
@click.option(
    "--method",
    type=click.Choice(["auto", "simulate"]),
    default="auto",
    show_default=True,
    help="simulate leaves out the exact distances.",
)
@click.option(
    "--analyzer", "-a", multiple=True, help='A yardstick to judge by, such as "guessing".'
)
@run_options_for(trials=20_000)
@game_options
@plot_option
@report_option
def mixing(
    routines: tuple[str, ...],
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    **run: Any,
) -> None:
    """Find how many repeats of a routine it takes to mix the deck.

    With several routines, their curves share one picture, and --json prints a line for each.

    Example: shufflestats mixing riffle mash overhand --plot mixing.png
    """
    from shufflestats.engine.streams import resolve_seed
    from shufflestats.shuffles import parse
    from shufflestats.studies.mixing import mixing as study
    from shufflestats.studies.mixing_curve import Mixing
    from shufflestats.studies.setting import Setting

    run["rng"] = resolve_seed(run["rng"])
    run["analyzer"] = run["analyzer"] or None  # The study refuses a second one.
    leave_the_deck_to_the_game(run)
    setting = Setting.of(run["deck"], run["start"], run["game"])
    for routine in routines:  # A mistake in the last should not wait for the first to run.
        parse(routine).check(len(setting.spec))
    curves: list[Mixing] = []
    for routine in routines:
        curve = study(routine, **run)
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
