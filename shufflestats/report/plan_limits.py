"""The limits on a plan, which are told by counting before anything is simulated."""

from collections.abc import Mapping
from typing import Any

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.limits import (
    MAX_PLAN_ANALYZERS,
    MAX_PLAN_BYTES,
    MAX_PLAN_DECKS,
    MAX_PLAN_RESULTS,
    require_memory,
)
from shufflestats.report.plan_table import PlanTable, as_list
from shufflestats.studies.common.battery import Battery

# The keys whose text is read again for each deck.
_NOTATION_KEYS = ("routines", "analyzers", "analyzer", "moves", "move_seconds", "start", "game")
# A result's position tables take about this much, and past 1,000 cards they are binned.
_BYTES_A_CELL = 24
_MOST_CELLS = 1_000**2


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


def require_room_to_compare(comparison: PlanTable, batteries: list[Battery]) -> None:
    """Refuse a comparison whose results, which are all kept for the report, would fill memory."""
    cells = sum(
        min(len(battery.spec) ** 2, _MOST_CELLS)
        for battery in batteries
        if "position" in battery.analyzers
    )
    size = len(as_list(comparison.values["routines"])) * cells * _BYTES_A_CELL
    with comparison.at("routines"):
        require_memory(size, "the position tables", "Split the plan, or leave out position")


def _characters_of_notation(values: Mapping[str, Any]) -> int:
    return sum(len(str(values[key])) for key in _NOTATION_KEYS if key in values)
