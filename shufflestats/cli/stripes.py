"""``shufflestats stripes``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.games import start_option
from shufflestats.cli.options import deck_option, json_option, load_option, plot_option, seed_option
from shufflestats.cli.output import show


@click.command()
@click.argument("routine")
@deck_option("new")
@start_option
@seed_option
@load_option
@json_option
@plot_option
def stripes(routine: str, as_json: bool, plot: Path | None, **run: Any) -> None:
    """Follow one deck through a routine; --plot draws it as coloured stripes.

    Example: shufflestats stripes "riffle*7" --plot stripes.png
    """
    from shufflestats.studies.stripes import stripes as study

    show(study(routine, **run), as_json, plot)
