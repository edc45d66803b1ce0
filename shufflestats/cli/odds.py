"""``shufflestats odds``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.options import (
    explain_option,
    finished_deck,
    group_option,
    json_option,
    plot_option,
)
from shufflestats.cli.output import show
from shufflestats.cli.study import study_command
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.studies.odds.request import OddsRequest


@study_command(OddsRequest)
@click.argument("words", nargs=-1, metavar="DECK KIND")
@click.option("--deck", help="The deck, instead of DECK.")
@group_option
@click.option("--kind", help="The kind, instead of KIND.")
@explain_option
@json_option
@plot_option
def odds(
    words: tuple[str, ...],
    deck: str | None,
    kind: str | None,
    as_json: bool,
    plot: Path | None,
    **question: Any,
) -> None:
    """Rigged or unlucky? Give the exact chance of a draw, or test a tally of hands.

    KIND is a card or a group, or any for the most copies of any one card.

    Example: shufflestats odds land:16,spell:44 land --drawn 20 --at-most 0 --games 500
    """
    from shufflestats.studies.odds.study import odds as study

    named = [word for word in (deck, *words, kind) if word is not None]
    if len(named) != 2:
        raise ShuffleStatsError("give a deck and a kind, as in: odds land:24,spell:36 land")
    for limit in ("among", "excluding"):
        if question[limit] is not None:  # One flag may hold several kinds, between semicolons.
            question[limit] = ";".join(question[limit]) or None
    spec = finished_deck(named[0])
    assert spec is not None
    show(study(spec, named[1], **question), as_json, plot)
