"""Calls of the public functions, which can be both made and written out."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any


class Call:
    """A call of one of the package's public functions.

    The explorer gets each result from `run`, and prints the same object. So what it prints gives
    what it shows. An argument is text, a number, a list or dict of those, or another call. One
    that is None is left out.
    """

    def __init__(self, function: Callable[..., Any], *arguments: object, **options: object) -> None:
        self._function = function
        self._arguments = arguments
        self._options = {name: value for name, value in options.items() if value is not None}

    def run(self) -> Any:
        """Make the call, and return its result."""
        options = {
            name: value.run() if isinstance(value, Call) else value
            for name, value in self._options.items()
        }
        return self._function(*self._arguments, **options)

    def __repr__(self) -> str:
        written = [repr(argument) for argument in self._arguments]
        written += [f"{name}={value!r}" for name, value in self._options.items()]
        return f"ss.{self._function.__qualname__}({', '.join(written)})"


def script(calls: Mapping[str, Call]) -> str:
    """Return a program that makes each call, and keeps its result under its name."""
    lines = [f"{name} = {call!r}" for name, call in calls.items()]
    return "\n".join(["import shufflestats as ss", "", *lines])
