"""``shufflestats track``."""

from pathlib import Path
from typing import Any

import click

from shufflestats.cli.options import explain_option, json_option, load_option, plot_option
from shufflestats.cli.output import show
from shufflestats.cli.study import study_command
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.studies.track.request import TrackRequest


@study_command(TrackRequest)
@click.argument("words", nargs=-1, required=True, metavar="CARD... [ROUTINE]")
@load_option
@explain_option
@json_option
@plot_option
def track(
    words: tuple[str, ...], to: tuple[str, ...] | None, as_json: bool, plot: Path | None, **run: Any
) -> None:
    """Follow one card, or several, through a routine; or find the faros that place them.

    A card is a name such as AS, or a starting position; 1 is the top (for -1, the bottom, put
    -- before the cards). A routine with no chance in it gives the position after each step, and
    any other the distribution of where the card ends.

    A range of positions such as 1..26 is a slug. Of two or three cards, the last is the target and
    the others are its keys.

    With --to, the answer is the shortest routine that brings up to four cards to their places. In
    it, cut(5) moves exactly five cards from the top to the bottom.

    \b
    Examples: shufflestats track 2H "faro(out)*3"
              shufflestats track AS 2S "riffle*3" --plot pair.png
              shufflestats track 3S 2S AS casino --within 5
              shufflestats track 1..26 "marry*2" --deck 6x52 --plot slug.png
              shufflestats track AH --to 20
              shufflestats track AS AH AD AC --to 1,2,3,4 --cuts
    """  # noqa: D301 - click reads the backspace character as "do not rewrap".
    from shufflestats.cards.names import card_number
    from shufflestats.studies.track.study import track as study

    cards = list(words)
    places = None if to is None else ",".join(to)
    if places is not None and (len(places.replace(",", " ").split()) > 1 or len(cards) > 3):
        show(study(cards, to=places, **run), as_json, plot)
        return
    if places is not None and len(cards) == 3 and cards[2].removeprefix("-").isdecimal():
        raise ShuffleStatsError(
            f"{cards[2]} may be a card or a second place. Name the card, or put commas between "
            f"places: --to {places},{cards[2]}"
        )
    routine = cards.pop() if to is None else None
    ends_in_a_card = routine is not None and card_number(routine) is not None
    if not 1 <= len(cards) <= 3 or ends_in_a_card:
        raise ShuffleStatsError(
            'give up to three cards, then either a quoted routine or --to: track AS "riffle, cut"'
        )
    run |= zip(("other", "target"), cards[1:], strict=False)
    show(study(cards[0], routine, to=places, **run), as_json, plot)
