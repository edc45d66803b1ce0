"""Lists and dicts, whether they come from JSON or from Python."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.files.sampling import most
from shufflestats.files.source import Origin, Row
from shufflestats.files.spelling import (
    ITEM_MARK,
    is_riffle,
    is_spelled_as_card,
    playing_code,
    unpacked,
)
from shufflestats.files.titles import KEY

_CARD_KEYS = ("code", "card", "name")
_LONG_TABLE_KEYS = re.compile(r"(trial|deck|shuffle|game|hand|run|pos|order)", re.IGNORECASE)
_DEEPEST = 8
_MOST_WORDS_OF_A_NAME = 4


def nested_rows(
    items: Iterable[tuple[int, Any]], origin: Origin, key: str | None = None
) -> Iterator[Row]:
    """Yield a row for each record in some placed values. The keys of dicts come as a header."""
    origin.may_have_header = False
    titles: list[str] = []
    for place, item in items:
        if type(item) is list and item and type(item[0]) is int:  # Long files are mostly these.
            yield Row(place, _cells(item))
            continue
        for record in _records_in(item, origin, place, key):
            if isinstance(record, list):
                yield Row(place, record)
                continue
            is_first = not titles
            titles += [title for title in record if title not in titles]
            if is_first:
                origin.has_header = True
                yield Row(place, titles.copy())
            yield Row(place, [record.get(title, "") for title in titles])


def _records_in(
    value: Any, origin: Origin, place: int, key: str | None, depth: int = 0
) -> Iterator[list[str] | dict[str, str]]:
    if depth > _DEEPEST:
        raise origin.error("it is nested too deeply to hold decks", place)
    if isinstance(value, Mapping):
        if key is not None and key not in value:
            raise origin.error(f"a record has no key {shown(key)}; it has {listing(list(value))}")
        lists = [part for part in value.values() if is_list(part) or isinstance(part, Mapping)]
        inner = [value[key]] if key else lists
        if key or (len(lists) == 1 and holds_records(lists[0])):
            if len(value) > 1 and not key:
                origin.pass_over("the keys beside a list of records", place)
            yield from _records_in(inner[0], origin, place, None, depth + 1)
        else:
            yield dict(_fields(value))
    elif holds_records(value):
        for item in value:
            yield from _records_in(item, origin, place, key, depth + 1)
    elif not is_list(value):
        yield [cell_of(value)]
    elif most(map(_is_whole_record, value[:5])):
        yield from ([cell_of(item)] for item in value)
    else:
        yield _cells(value)


def _fields(item: Mapping[Any, Any]) -> Iterator[tuple[str, str]]:
    for title, value in item.items():
        if isinstance(value, Mapping) and card_of(value) is None:
            yield from ((f"{title}.{inner}", cell) for inner, cell in _fields(value))
        elif holds_records(value) and all(isinstance(one, Mapping) for one in value):
            yield from _fields({f"{title}.{at}": one for at, one in enumerate(value, 1)})
        else:
            yield str(title), cell_of(value)


def is_list(value: object) -> bool:
    """Tell whether a value is a list, a tuple, a range or an array."""
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def holds_records(value: Any) -> bool:
    """Tell whether a value is a list of lists or dicts, and those are not single cards."""
    if not is_list(value) or not len(value):
        return False
    return (is_list(value[0]) or isinstance(value[0], Mapping)) and card_of(value[0]) is None


def card_of(item: Any) -> str | None:
    """Return the name of a card that is written as a dict, or as its rank and its suit."""
    if not isinstance(item, Mapping):
        is_pair = isinstance(item, list | tuple) and len(item) == 2 and not is_list(item[0])
        return playing_code(f"{item[0]} {item[1]}") if is_pair else None
    fields = {str(name).lower(): part for name, part in item.items()}
    is_row = any(_LONG_TABLE_KEYS.match(name) or KEY.fullmatch(name) for name in fields)
    if is_row or any(map(is_list, fields.values())):
        return None
    if "suit" in fields and (rank := fields.get("rank", fields.get("value"))) is not None:
        return f"{rank} of {fields['suit']}"
    names = [str(fields[name]) for name in _CARD_KEYS if name in fields]
    return names[0] if names and len(fields) <= 3 else None


def cell_of(value: Any) -> str:
    """Return a value as the text of one cell."""
    if isinstance(value, str | int):
        return str(value)
    if value is None:
        return ""
    if (card := card_of(value)) is not None:
        return card
    if is_list(value):
        return ITEM_MARK + ITEM_MARK.join(_cells(value))
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _cells(items: Any) -> list[str]:
    are_plain = set(map(type, items)) <= {str, int}
    return list(map(str if are_plain else cell_of, items))


def _is_whole_record(item: object) -> bool:
    """Tell whether one string holds several cards, or a riffle."""
    if not isinstance(item, str):
        return False
    parts = unpacked(item)
    are_cards = len(parts) > 1 and most(map(is_spelled_as_card, parts))
    return is_riffle(item) or are_cards or len(parts) > _MOST_WORDS_OF_A_NAME
