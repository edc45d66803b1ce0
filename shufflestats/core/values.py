"""Checks on the values users pass, each returning the value in its one canonical form."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.limits import MAX_NAME_CHARACTERS


class Span(NamedTuple):
    """The whole numbers from `low` to `high`, both included; written ``4..9``."""

    low: int
    high: int

    def __repr__(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low}..{self.high}"


SpanLike: TypeAlias = int | tuple[int, int] | range


class DefaultInt(int):
    """A default that can be told from the same number typed by a user."""


def canonical_name(text: str) -> str:
    """Return a name as the notation sees it: case is ignored, and ``-`` is ``_``."""
    return text.lower().replace("-", "_")


def is_whole(value: object) -> bool:
    """Tell whether `value` is a Python or NumPy integer, and not a bool."""
    return isinstance(value, Integral) and not isinstance(value, bool)


def as_whole(what: str, value: Any) -> int:
    """Return `value` as an int of any size. A float such as ``1e6`` counts as whole."""
    if not _counts_as_whole(value):
        raise ShuffleStatsError(f"{what} must be a whole number, not {shown(value)}")
    return int(value)


def _counts_as_whole(value: object) -> bool:
    return is_whole(value) or (isinstance(value, float) and value.is_integer())


def whole_number(what: str, value: Any, low: int, high: int) -> int:
    """Return `value` as an int from `low` to `high`."""
    if _counts_as_whole(value):
        value = int(value)
        if low <= value <= high:
            return int(value)
    raise ShuffleStatsError(
        f"{what} must be a whole number from {low:,} to {high:,}, not {shown(value)}"
    )


def real_number(what: str, value: Any, low: float = 0, high: float = 1) -> float:
    """Return `value` as a float from `low` to `high`; by default, a probability."""
    is_real = isinstance(value, Real) and not isinstance(value, bool)
    if is_real and low <= value <= high:
        return float(value)
    raise ShuffleStatsError(f"{what} must be a number from {low:g} to {high:g}, not {shown(value)}")


def span(what: str, value: object, low: int, high: int) -> Span:
    """Return a number, a pair of ends or a `range` as a `Span` within `low` to `high`."""
    if isinstance(value, range) and value.step == 1:
        value = (value.start, value.stop - 1)
    ends = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    first = whole_number(what, ends[0], low, high)
    last = whole_number(what, ends[1], low, high)
    if first > last:
        raise ShuffleStatsError(f"{what} runs backwards: write {last}..{first}")
    return Span(first, last)


def plain_name(what: str, name: object) -> str:
    """Return a user's name for a card or a person, unless it is empty, long or not plain text."""
    is_number = is_whole(name) and abs(as_whole(what, name)) < 10**MAX_NAME_CHARACTERS
    text = str(name).strip() if isinstance(name, str) or is_number else ""
    unprintable = any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in text)
    if not 0 < len(text) <= MAX_NAME_CHARACTERS or unprintable:
        raise ShuffleStatsError(
            f"{what} is 1 to {MAX_NAME_CHARACTERS} printable characters, not {shown(name)}"
        )
    return text


def choice(what: str, value: object, choices: Sequence[str]) -> str:
    """Return the one of `choices` that `value` names."""
    word = canonical_name(value) if isinstance(value, str) else ""
    if word in choices:
        return word
    listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
    raise ShuffleStatsError(
        f"{what} must be {listed}, not {shown(value)}.{suggestion(word, choices)}"
    )


def flattened(items: Iterable[Any]) -> Iterator[Any]:
    """Yield arguments that may come one by one, or in lists."""
    for item in items:
        if isinstance(item, Iterable) and not isinstance(item, str):
            yield from item
        else:
            yield item
