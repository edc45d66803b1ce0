"""What every result can do: read as text, show in a notebook, turn into plain data, and plot."""

from __future__ import annotations

import dataclasses
import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shufflestats.core.exhibits import (
    Exhibit,
    Picture,
    pictures_among,
)
from shufflestats.core.layout import Block, Displayable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result(Displayable):
    """The base of the frozen dataclasses that studies and analyzers return.

    A result declares its text, tables and pictures once. `str`, the notebook view, `plot` and
    reports all draw from that. The ``declare_`` methods are for this package, not for users; they
    have that prefix so as to hide no analyzer, which `Analysis` serves as an attribute.
    """

    @abstractmethod
    def declare_exhibits(self, name: str = "") -> list[Exhibit]:
        """Return this result's tables and pictures, with table names that begin with `name`.

        A table that one of the pictures draws need not be listed by itself.
        """

    def _blocks(self) -> list[Block]:
        return [part for part in self.declare_text() if part]

    @abstractmethod
    def declare_text(self) -> list[Block]:
        """Return the paragraphs and tables that present this result."""

    def _pictures(self) -> list[Picture]:
        """Return the declared pictures, for `plot` to draw."""
        return pictures_among(self.declare_exhibits())

    @abstractmethod
    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the result on `ax`, or on a new figure, and return the axes."""

    def to_dict(self) -> dict[str, Any]:
        """Return the result as dicts, lists, numbers and text, ready for strict JSON.

        A table becomes a list of rows, and NaN becomes None.
        """
        return public_fields(self)


def own(result: object, name: str) -> Any:
    """Return a result's own attribute, even where a user's analyzer has taken that name."""
    return object.__getattribute__(result, name)


def public_fields(value: Any) -> dict[str, Any]:
    """Return the fields of a dataclass that have no leading underscore, as plain data."""
    names = [field.name for field in dataclasses.fields(value)]
    return {name: plain(getattr(value, name)) for name in names if not name.startswith("_")}


def plain(value: Any) -> Any:
    """Return `value` in the types that JSON has."""
    if isinstance(value, pd.DataFrame):
        return plain(value.reset_index().to_dict(orient="records"))
    if isinstance(value, np.ndarray | np.generic):
        can_hold_nan = value.dtype.kind not in "biu"
        return plain(value.tolist()) if can_hold_nan else value.tolist()
    if hasattr(type(value), "to_dict"):  # On an `Analysis`, an analyzer may have taken the name.
        return plain(type(value).to_dict(value))
    if dataclasses.is_dataclass(value):
        return public_fields(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
