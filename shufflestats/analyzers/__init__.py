"""Mergeable tallies and their tests. Importing this registers the built-in analyzers."""

import importlib
import pkgutil

# Analyzers are listed in the order in which they are first imported.
from shufflestats.analyzers import bridge, clumps, games, zones  # noqa: F401
from shufflestats.analyzers.base import Analyzer
from shufflestats.analyzers.histogram import Neighbours, Rising
from shufflestats.analyzers.poker import Poker
from shufflestats.analyzers.position import Position

# So a new analyzer needs only its own file.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

DEFAULT_ANALYZERS: tuple[Analyzer, ...] = (Poker(), Rising(), Position(), Neighbours())
