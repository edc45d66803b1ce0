"""The limits on a plan that can be told by counting, before any deck is read."""

from collections.abc import Mapping
from typing import Any

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import (
    MAX_PLAN_ANALYZERS,
    MAX_PLAN_BYTES,
    MAX_PLAN_DECKS,
    MAX_PLAN_RESULTS,
)
from shufflestats.report.plan_table import PlanTable, as_list

# The keys whose text is read again for each deck.
_NOTATION_KEYS = ("routines", "analyzers", "analyzer", "moves", "move_seconds", "start", "game")


def require_at_most(limit: int, count: int, what: str) -> None:
    """Refuse a plan that has more of something than its `limit`."""
    if count > limit:
        raise ShuffleStatsError(
            f"a plan may have at most {limit:,} {what}, and this one reaches {count:,}. "
            "Split it into several"
        )


def check_size(top: PlanTable, comparison: list[PlanTable], studies: list[PlanTable]) -> None:
    """Refuse a plan that asks for too much, in its `comparison` (if any) and its `studies`."""
    decks = len(top.values.get("decks", [None]))
    with top.at("decks"):
        require_at_most(MAX_PLAN_DECKS, decks, "decks")
    with top.at("analyzers"):
        analyzers = as_list(top.values.get("analyzers", []))
        require_at_most(MAX_PLAN_ANALYZERS, len(analyzers), "analyzers")
    results = 0
    characters = 0
    for table in [*comparison, *studies]:
        has_one_deck = "deck" in table.values or "file" in table.values
        times = 1 if has_one_deck else decks
        results += times * len(as_list(table.values.get("routines")))
        characters += times * _characters_of_notation(table.values)
        with table.at("routines" if "routines" in table.values else ""):
            require_at_most(MAX_PLAN_RESULTS, results, "results (routines × decks, and tables)")
            require_at_most(MAX_PLAN_BYTES, characters, "characters of routines × decks")


def _characters_of_notation(values: Mapping[str, Any]) -> int:
    return sum(len(str(values[key])) for key in _NOTATION_KEYS if key in values)
