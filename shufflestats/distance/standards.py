"""A game's two standards, as criteria.

``casual`` is for a table where nobody tries to remember cards. It checks the faces that the game
deals, and how much of the old order comes back in each hand. ``sharp`` is for one where somebody
remembers any two cards. It adds the piles that every pair of cards reaches.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from shufflestats.analyzers.base import Analyzer
from shufflestats.cards.deal import Deal
from shufflestats.cards.spec import DeckSpec
from shufflestats.core.terms import Term
from shufflestats.distance.assessment import CASUAL, SHARP, Assessment, Criterion
from shufflestats.distance.pairs import AllPairs, most_remembered
from shufflestats.distance.readings import Readings, ReadingSet
from shufflestats.features.hands import hand_readings
from shufflestats.games.presets import Game
from shufflestats.games.start import Start, remembered_in

# About the cards that one blackjack player and the dealer take.
_FIRST_ROUND = 5
_KINDS = "how many cards of each kind a hand holds"
_HANDS = "how many of a hand's cards lay in each third of the old deck, or next to each other"
_HANDS_AFTER_A_MULLIGAN = "how many cards of the hand just seen come back"
_PAIRS = (
    "the hands or piles that two remembered cards reach, for whichever two are easiest to follow"
)

# The readings of each check, by its name and what it looks at.
Checks = dict[Term, Readings]


def game_criterion(
    game: Game, spec: DeckSpec, start: Start, standard: str, threshold: float, title: str
) -> Criterion:
    """Return the criterion of one standard, with that of the other beside it."""
    deal = game.deal(spec)
    remembered = remembered_in(start)
    checks = _checks_of(game.faces(spec), spec)
    if kinds := game.kind_readings(spec):
        checks[Term("kinds", _KINDS)] = ReadingSet(kinds, deal.n)
    hands = hand_readings(deal, remembered)
    if max(deal.sizes[: deal.hands], default=0) < 2:
        # No hand could show old neighbours, and one cut would pass a deck that is still in order.
        first_round = {"the first round": range(min(_FIRST_ROUND, deal.n - 1))}
        hands += hand_readings(Deal.of(deal.n, first_round, unit=deal.unit), remembered)
    meaning = _HANDS if remembered is None else _HANDS_AFTER_A_MULLIGAN
    checks[Term("hands", meaning)] = ReadingSet(hands, deal.n)
    casual = _criterion(checks, threshold, title, CASUAL)
    if standard == CASUAL and (remembered or deal.n) > most_remembered(deal):
        return casual

    checks[Term("pairs", _PAIRS)] = AllPairs(deal, remembered)
    bits = deal.log2_deals
    if remembered is None:
        checks |= _checks_of(game.key_cards(spec), spec)
    else:  # The other cards are fair already, so only the piles of these need to vary.
        bits = min(bits, remembered * math.log2(len(deal.names)))
    sharp = replace(_criterion(checks, threshold, title, SHARP), log2_deals=bits)
    return replace(casual, beside=sharp) if standard == CASUAL else replace(sharp, beside=casual)


def _checks_of(analyzers: list[Analyzer], spec: DeckSpec) -> Checks:
    return {
        Term(one.name, one._looks_at, one._name_terms): ReadingSet(one._readings(spec), len(spec))
        for one in analyzers
    }


def _criterion(checks: Checks, threshold: float, title: str, standard: str) -> Criterion:
    readings = {term.name: its_own for term, its_own in checks.items()}
    return Criterion(readings, threshold, title, tuple(checks), standard=standard)


def standards_table(by_standard: Mapping[str, Assessment], *fields: str) -> pd.DataFrame:
    """Return a row for each standard: some `fields` of its assessment, its ends and its verdict."""
    rows = [
        [*(getattr(one, name) for name in fields), one.lower, one.upper, one.verdict.value]
        for one in by_standard.values()
    ]
    index = pd.Index(list(by_standard), name="standard")
    return pd.DataFrame(rows, index, [*fields, "lower", "upper", "verdict"])


def by_standard(criterion: Criterion, assessment: Assessment) -> dict[str, Assessment]:
    """Return a routine's assessment by each of a game's standards, if the criterion is one."""
    both = zip(criterion.both, assessment.both, strict=True)
    return {each.standard: one for each, one in both if each.standard}
