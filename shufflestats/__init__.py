"""The statistics of card shuffling.

The names in ``__all__`` are the public interface. Each loads on first use, so the import is quick.

Examples
--------
>>> import shufflestats as ss
>>> round(ss.analyze("riffle*7", rng=1).rising.mean, 1)  # a fair deck has 26.5
24.7
"""

import sys as _sys
from types import ModuleType as _ModuleType

import lazy_loader as _lazy_loader

# Python binds a subpackage's name here when it first imports it, which would hide a public
# function of the same name. So those first imports happen now, and the names are freed.
from shufflestats import distance, explore
from shufflestats.core import hooks as _hooks

del distance, explore


def _read_passes(source: object, chained: bool) -> tuple[object, str | None]:
    from shufflestats.studies.fit.steps import read_passes  # It loads NumPy.

    return read_passes(source, chained)


_hooks.read_passes = _read_passes

# The names are listed in __init__.pyi.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)

# lazy_loader guards those names with a class of module that cloudpickle refuses. Dask and joblib
# could then send no function that uses this package.
_sys.modules[__name__].__class__ = _ModuleType
