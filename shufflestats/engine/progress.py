"""The progress bar: tqdm's in a terminal, and a line of its text in a notebook.

A notebook gets no widget, since a saved one reopens as an error, even if it was closed.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

_SECONDS_BEFORE_SHOWING = 1.0
_SECONDS_BETWEEN_LINES = 0.2
_LONGEST_LABEL = 30

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


class Progress(Protocol):
    """What `progress_bar` yields."""

    def update(self, n: int = 1) -> object:
        """Count `n` more as done."""


@contextmanager
def progress_bar(
    total: int | None, label: str | None, unit: str = "decks", done: int = 0
) -> Iterator[Progress]:
    """Yield a bar that shows once a run proves long, in terminals and notebooks only.

    With no `label` it never shows.
    """
    name = (label or "")[:_LONGEST_LABEL]
    meter: dict[str, Any] = {
        "total": total,
        "initial": done,
        "unit": f" {unit}",
        "unit_scale": unit == "decks",
    }
    if label is None or os.environ.get("TQDM_DISABLE"):
        yield _NoBar()
    elif listener := _listener.get():
        yield _Line(listener, name, meter)
    elif "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        with _cell_output() as write:
            yield _Line(write, name, meter)
    elif sys.stderr is not None and sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(desc=name, leave=False, delay=_SECONDS_BEFORE_SHOWING, **meter) as bar:
            yield bar
    else:
        yield _NoBar()


@contextmanager
def progress_sent_to(listener: Callable[[str], None]) -> Iterator[None]:
    """Show no bar of the code inside, but call `listener` with each new line of its text."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


class _NoBar:
    def update(self, n: int = 1) -> None:
        pass


class _Line:
    """A bar that hands its text to a function.

    It is no `tqdm` object, whose finalizer prints a traceback, and goes on, if Stop falls in it.
    """

    def __init__(self, write: Callable[[str], None], name: str, meter: dict[str, Any]) -> None:
        self._write = write
        self._meter = {**meter, "prefix": name}
        self._done: int = meter["initial"]
        self._began = time.monotonic()
        self._due = self._began + _SECONDS_BEFORE_SHOWING

    def update(self, n: int = 1) -> None:
        self._done += n
        now = time.monotonic()
        if now >= self._due:
            from tqdm import tqdm

            self._due = now + _SECONDS_BETWEEN_LINES
            self._write(tqdm.format_meter(self._done, elapsed=now - self._began, **self._meter))


@contextmanager
def _cell_output() -> Iterator[Callable[[str], None]]:
    """Yield a function that rewrites one output of the running cell, which is left empty."""
    from IPython.display import display

    handle = None

    def write(text: str) -> None:
        nonlocal handle
        if handle is None:
            handle = display({"text/plain": text}, raw=True, display_id=True)
        else:
            handle.update({"text/plain": text}, raw=True)

    try:
        yield write
    finally:
        if handle is not None:
            write("")
