"""Calls of the public functions, which can be both made and written out."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any


class Call:
    """A call of one of the package's public functions.

    The explorer gets each result from `run`, and prints the same object. So what it prints gives
    what it shows. An argument is text, a number, or a list or dict of those. An option may also be
    another call, and one that is None is left out.
    """

    def __init__(self, function: Callable[..., Any], *arguments: object, **options: object) -> None:
        self._function = function
        self._arguments = arguments
        self._options = {name: value for name, value in options.items() if value is not None}
        self._inner = {name: value for name, value in options.items() if isinstance(value, Call)}
        self._result: object = None

    def known_to_give(self, result: object) -> Call:
        """Return this call, which from now on gives `result` without being made."""
        self._result = result
        return self

    def run(self) -> Any:
        """Make the call, and return its result."""
        if self._result is not None:
            return self._result
        made = {name: call.run() for name, call in self._inner.items()}
        return self._function(*self._arguments, **self._options | made)

    def lines(self, variable: str) -> list[str]:
        """Return the statements that keep the result in `variable`, after any inner call's."""
        lines = [line for name, call in self._inner.items() for line in call.lines(name)]
        written = [repr(argument) for argument in self._arguments]
        for name, value in self._options.items():
            written.append(f"{name}={name if name in self._inner else repr(value)}")
        return [*lines, f"{variable} = ss.{self._function.__qualname__}({', '.join(written)})"]


def script(calls: Mapping[str, Call]) -> str:
    """Return a program that makes each call, and keeps its result under its name."""
    lines = [line for name, call in calls.items() for line in call.lines(name)]
    # The calls share any inner one, such as that of the deck.
    return "\n".join(["import shufflestats as ss", "", *dict.fromkeys(lines)])
