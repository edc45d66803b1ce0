"""The exceptions that bad input raises, and helpers for their messages."""

import difflib
import inspect
import reprlib
import warnings
from collections.abc import Iterable


class ShuffleStatsError(ValueError):
    """Bad input. The message names the cause and, where there is one, the place.

    Examples
    --------
    >>> import shufflestats as ss
    >>> try:
    ...     ss.simulate("riffle", trials=0)
    ... except ss.ShuffleStatsError as error:
    ...     print(error)
    trials must be a whole number from 1 to 1,000,000,000,000, not 0
    """

    # The study's argument that is at fault, and which item of it, where that is known.
    blamed: tuple[str, int | None] | None = None


class InvalidCardError(ShuffleStatsError):
    """A suit, rank, value or name that no card can have.

    Examples
    --------
    >>> import shufflestats as ss
    >>> try:
    ...     ss.Card("Spade", "1")
    ... except ss.InvalidCardError as error:
    ...     print(error)
    a rank is A, 2 to 10 (or T), J, Q or K, not '1'
    """


class NoClosedFormError(ShuffleStatsError):
    """No exact answer is known for this routine on this deck; simulate it instead.

    Examples
    --------
    >>> import shufflestats as ss
    >>> try:
    ...     ss.exact.total_variation("overhand")
    ... except ss.NoClosedFormError as error:
    ...     print(error)
    no exact form is known for 'overhand' on 52 cards. Use mixing or analyze, which simulate.
    """


class ShuffleStatsWarning(UserWarning):
    """Something worth knowing that stops nothing, such as a cut past the end of a `Deck`.

    Examples
    --------
    >>> import warnings
    >>> import shufflestats as ss
    >>> with warnings.catch_warnings(action="ignore", category=ss.ShuffleStatsWarning):
    ...     ss.Deck().cut(99).is_original
    True
    """


def warn_caller(message: str) -> None:
    """Give a `ShuffleStatsWarning` that points at the line which called into this package."""
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "shufflestats":
        frame = frame.f_back
        level += 1
    warnings.warn(message, ShuffleStatsWarning, stacklevel=level)


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """Return a sentence that offers the known name nearest to `word`, with a leading space."""
    nearest = difflib.get_close_matches(word[:100], list(known), n=1)
    if nearest:
        return f" Did you mean {nearest[0]!r}?"
    return f" {otherwise}" if otherwise else ""


def shown(value: object) -> str:
    """Return a user's value as it should appear in a message: quoted, escaped and short."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a number that large"
    brief = reprlib.Repr()
    brief.maxstring = 60
    brief.maxother = 60
    return brief.repr(value)
