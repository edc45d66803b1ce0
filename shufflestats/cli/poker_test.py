"""``shufflestats poker-test``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.options import (
    deck_option,
    json_option,
    load_option,
    plot_option,
    seed_option,
    trials_option,
)
from shufflestats.cli.output import show


@click.command("poker-test")
@click.option(
    "--shuffle",
    "routine",
    metavar="ROUTINE",
    default="builtin_fisher_yates",
    help="The routine to test.  [default: fisher_yates]",
)
@trials_option()
@deck_option("sorted")
@seed_option
@load_option
@json_option
@plot_option
def poker_test(as_json: bool, plot: Path | None, **run: Any) -> None:
    """Shuffle a fresh deck, draw five cards, and count the poker hands over many trials.

    This deals from one Deck at a time. `analyze -a poker` measures the same far faster.
    """
    from shufflestats.studies.poker_test import poker_test as study

    show(study(**run), as_json, plot)
