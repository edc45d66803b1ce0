"""Print every table, and exit with status 1 if a target is missed. Run it with ``make bench``."""

import platform
import sys
from importlib.metadata import version

from benchmarks import bounds, games, measure, scale, speed
from shufflestats.engine.backend import active_backend

backend = active_backend()
print(
    f"Python {platform.python_version()}, NumPy {version('numpy')}, {backend} {version(backend)} "
    f"back end, {platform.machine()}."
)
speed.waits()
speed.rates()
bounds.times()
games.times()
scale.starting()
scale.growth()
scale.exact_figures()
sys.exit(bool(measure.missed))
