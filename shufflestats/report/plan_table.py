"""One table of a plan, whose errors name the key at fault in plain words."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from shufflestats.core.errors import ShuffleStatsError, shown, suggestion

# The types that each key may have. An error asks for the first.
Keys: TypeAlias = Mapping[str, tuple[type, ...]]

TEXT = (str,)
FLAG = (bool,)
NUMBER = (int, float)
TABLES = (list, dict)
_TYPE_WORDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a number",
    list: "a list",
    dict: "a table",
}


@dataclass(frozen=True)
class PlanTable:
    """The `values` of a table, the plan that is their `source`, and their `path` within it."""

    values: Mapping[str, Any]
    source: str
    path: str = ""

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        """Put the plan's name and this key, or with none the table's name, before any error."""
        try:
            yield
        except ShuffleStatsError as error:
            place = f"{self.path}{key}".removesuffix(".")
            raise ShuffleStatsError(f"{self.source}: {place}: {error}") from None

    def checked(self, keys: Keys) -> PlanTable:
        """Return this table, unless it has an unknown key or a value of the wrong type."""
        for key, value in self.values.items():
            with self.at(str(key)):
                _check_entry(key, value, keys)
        return self

    def get(self, key: str, check: Callable[[Any], Any], default: Any = None) -> Any:
        """Return the checked value of a key."""
        with self.at(key):
            return check(self.values[key]) if key in self.values else default

    def each(self, key: str, check: Callable[[Any], Any]) -> list[Any]:
        """Return the checked items of a list; a lone item is a list of one."""
        value = self.values.get(key, [])
        if not isinstance(value, list):
            return [self.get(key, check)]
        items = []
        for number, item in enumerate(value, 1):
            with self.at(f"{key}[{number}]"):
                items.append(check(item))
        return items

    def require(self, key: str) -> None:
        """Refuse a key that is missing or empty."""
        with self.at(key):
            if not self.values.get(key):
                raise ShuffleStatsError("it is empty" if key in self.values else "it is missing")

    def tables(self, key: str, keys: Keys) -> list[PlanTable]:
        """Return the tables under a key, each checked against the `keys` that it may have."""
        return [
            PlanTable(values, self.source, f"{key}[{number}].").checked(keys)
            for number, values in enumerate(self.each(key, _a_table), 1)
        ]


def as_list(value: object) -> list[Any]:
    """Return a list as it is, and anything else as a list of one."""
    return value if isinstance(value, list) else [value]


def _check_entry(key: str, value: object, keys: Keys) -> None:
    if key not in keys:
        offer = suggestion(str(key), keys, f"The keys are {', '.join(keys)}.")
        raise ShuffleStatsError(f"unknown key.{offer}")
    types = keys[key]
    if not isinstance(value, types) or (isinstance(value, bool) and types != FLAG):
        wanted = f"a table, as in [[{key}]]" if types == TABLES else _TYPE_WORDS[types[0]]
        raise ShuffleStatsError(f"it must be {wanted}, not {shown(value)}")
    try:
        json.dumps(value, allow_nan=False)  # The plan is stored with its results.
    except (TypeError, ValueError):
        raise ShuffleStatsError("it can hold only text, plain numbers and lists") from None


def _a_table(value: object) -> object:
    if not isinstance(value, dict):
        raise ShuffleStatsError(f"it must be a table, not {shown(value)}")
    return value
