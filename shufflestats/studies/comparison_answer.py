"""The first screen of a comparison of whole decks: what is enough, and the ranking."""

import math
from collections.abc import Sequence

from shufflestats.core.layout import Block, in_seconds
from shufflestats.distance.interval import NEARLY_ONE
from shufflestats.studies.enough import CLASSIC_THRESHOLD, interval_text
from shufflestats.studies.game_text import GameVerdict, seconds_cell
from shufflestats.studies.ranking import Standing, Verdict, ranking_of


def _verdict(standing: Standing) -> GameVerdict:
    return GameVerdict.of(standing.lower, standing.upper, CLASSIC_THRESHOLD)


def _is_enough(standing: Standing) -> bool:
    return _verdict(standing) is GameVerdict.ENOUGH


def _is_too_little(standing: Standing) -> bool:
    return _verdict(standing) is GameVerdict.NOT_ENOUGH


def _names(standings: Sequence[Standing]) -> str:
    return "; ".join(standing.routine for standing in standings)


def enough_sentences(standings: Sequence[Standing]) -> list[str]:
    """Return which routines are shown to be enough, the quickest of them, and any in doubt."""
    enough = [one for one in standings if _is_enough(one)]
    in_doubt = [one for one in standings if not _is_enough(one) and not _is_too_little(one)]
    if enough:
        lead = f"Enough, being within {CLASSIC_THRESHOLD} of fair"
        sentences = [f"{lead}: {_names(enough)}.", *_quickest(enough)]
    elif in_doubt:
        sentences = ["No routine here is shown to be enough."]
    else:
        sentences = ["No routine here is enough."]
    if in_doubt:
        sentences.append(f"Not shown either way: {_names(in_doubt)}.")
    if enough and any(map(_is_too_little, standings)):
        sentences.append("The others are not enough.")
    return sentences


def _quickest(enough: Sequence[Standing]) -> list[str]:
    """Return a sentence on the quickest of some routines, if several can be done by hand."""
    by_hand = [one for one in enough if not math.isnan(one.seconds)]
    if len(by_hand) < 2:
        return []
    seconds = min(one.seconds for one in by_hand)
    quickest = [one for one in by_hand if one.seconds == seconds]
    return [f"Quickest of those by hand, at about {in_seconds(seconds)}: {_names(quickest)}."]


def _enough_cell(standing: Standing) -> str:
    if _is_enough(standing):
        return "yes"
    if standing.verdict is Verdict.UNSHUFFLED:
        return "no: unshuffled"
    return "no" if _is_too_little(standing) else "not shown"


def in_report_order(standings: Sequence[Standing]) -> list[Standing]:
    """Return the routines that are enough, then those in doubt, and then those that are not."""

    def rank(one: Standing) -> tuple[int, float, float]:
        return list(GameVerdict).index(_verdict(one)), min(one.upper, NEARLY_ONE), one.lower

    return sorted(standings, key=rank)


def whole_deck_ranking(standings: Sequence[Standing]) -> list[Block]:
    """Return the ranking that a report opens with."""
    columns = {
        "enough?": [_enough_cell(one) for one in standings],
        "seconds": [seconds_cell(one.seconds) for one in standings],
        "distance": [interval_text(one.lower, one.upper) for one in standings],
    }
    return ranking_of(standings, columns, CLASSIC_THRESHOLD)
