"""Sending the user's own code to workers that do not have its files."""

import functools
import io
import pickle
import sys
from types import ModuleType
from typing import Any

import cloudpickle

from shufflestats.cli.loading import own_packages
from shufflestats.core.errors import ShuffleStatsError

_ABOUT_THE_IMPORT = ("__builtins__", "__loader__", "__spec__")
_CachedFunction = type(functools.cache(len))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles the user's modules by value, even those that import each other."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, ModuleType) and _is_sent(value.__name__):
            # cloudpickle would make the module from its contents, and so never leave a cycle.
            contents = {
                name: item for name, item in vars(value).items() if name not in _ABOUT_THE_IMPORT
            }
            return ModuleType, (value.__name__,), contents
        if isinstance(value, _CachedFunction) and not _is_in_a_library(value):
            # It would go by name. The worker gets the function, with an empty cache of its own.
            return _cached, (value.__wrapped__, value.cache_parameters()), vars(value)
        if type(value) is functools.cached_property:
            # Before Python 3.12 it holds a lock, which cannot be pickled.
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _is_in_a_library(function: Any) -> bool:
    """Tell whether a worker will find a function by its name, in a module that is not sent."""
    try:
        pickle.dumps(function)
    except (pickle.PicklingError, AttributeError):
        return False
    return not _is_sent(function.__module__)


def _is_sent(module: str) -> bool:
    return module.partition(".")[0] in cloudpickle.list_registry_pickle_by_value()


def send_own_code() -> None:
    """Have all that ``--load`` brought in pickled by value, but for installed libraries."""
    for name in own_packages():
        cloudpickle.register_pickle_by_value(sys.modules[name])


def pickled(job: object) -> bytes:
    """Return a job as bytes, with the user's classes and functions that it needs."""
    file = io.BytesIO()
    try:
        _Pickler(file).dump(job)
    except (pickle.PicklingError, TypeError) as error:
        raise ShuffleStatsError(f"your code cannot be sent to the workers: {error}") from None
    return file.getvalue()
