"""The choice between NumPy and numba. No other module imports numba."""

import os
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar

from shufflestats.core.errors import ShuffleStatsError, warn_caller
from shufflestats.core.values import choice
from shufflestats.engine import instructions

VARIABLE = "SHUFFLESTATS_BACKEND"

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Compiling a kernel takes about a second, so small work stays in NumPy until it has cost this much.
_SECONDS_BEFORE_COMPILING = 0.2
_CARDS_WORTH_COMPILING_FOR = 5_000_000

_importing = threading.Lock()
_compiling = threading.Lock()
# Set once a run is large, or a kernel proves to be on disk already.
_kernels_pay = threading.Event()
# The helpers that numba has not been told of yet.
_new_helpers: list[Callable[..., Any]] = []
# Set once the user has been told that a kernel failed to load, since others will fail alike.
_has_warned = threading.Event()


def expect_cards(cards: int) -> None:
    """Say how large a run is about to be."""
    if cards >= _CARDS_WORTH_COMPILING_FOR:
        _kernels_pay.set()


@cache  # So that later calls take no lock, which a forked process could inherit held.
def _numba() -> Any:
    """Return numba, or None if it is not installed, is switched off or fails to load."""
    # A second thread would be handed the remains of an import that failed in the first.
    with _importing:
        return _import_numba()


@cache
def _import_numba() -> Any:
    try:
        import numba

        # As plain Python, a kernel would be slow, and its small integers would overflow.
        if numba.config.DISABLE_JIT:
            return None
    except Exception as error:  # Its shared libraries raise OSError, and others what they like.
        is_absent = isinstance(error, ModuleNotFoundError) and error.name == "numba"
        if not is_absent:
            _warn("numba is installed but failed to load", error)
        return None
    return numba


def _warn(problem: str, error: Exception) -> None:
    cause = traceback.format_exception_only(error)[0].strip().splitlines()[0]
    warn_caller(f"{problem} ({cause}). Going on in NumPy, which gives the same results more slowly")


def active_backend() -> str:
    """Return "numba" or "numpy": the one forced by the environment, else numba if it imports."""
    forced = os.environ.get(VARIABLE)
    if forced and choice(VARIABLE, forced, ("numpy", "numba")) == "numpy":
        return "numpy"
    if _numba() is not None:
        return "numba"
    if forced:
        raise ShuffleStatsError(f"{VARIABLE} asks for numba, which cannot be imported or is off")
    return "numpy"


def kernels_in_use() -> bool:
    """Tell whether every kernel now runs, for a caller whose quickest way depends on that."""
    return bool(_kernels_pay.is_set() or os.environ.get(VARIABLE)) and active_backend() == "numba"


class Twin(Generic[P, R]):
    """A vectorized NumPy function and a numba kernel that gives identical output.

    Kernels check no bounds, so callers validate whatever users pass in. They call no helper
    in another file, because numba's disk cache would not notice that file changing. The exceptions
    are those of `instructions`, whose meaning never changes.
    """

    def __init__(self, vectorized: Callable[P, R], loops: Callable[..., Any]) -> None:
        self.vectorized = vectorized
        self._loops = loops
        self._kernel: Callable[P, R] | None = None
        self._has_failed = False
        self._seconds_in_numpy = 0.0
        update_wrapper(self, vectorized)

    def __reduce__(self) -> str:
        # It goes to other processes by name, as a function does, and never with its kernel.
        return self.vectorized.__qualname__

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        is_costly = self._seconds_in_numpy >= _SECONDS_BEFORE_COMPILING
        is_wanted = kernels_in_use() or (is_costly and active_backend() == "numba")
        if is_wanted and not self._has_failed:
            try:
                return self._call_kernel(*args, **kwargs)
            except Exception as error:
                if not _is_from_numba(error):
                    raise
                self._give_up_kernel(error)
        start = time.perf_counter()
        result = self.vectorized(*args, **kwargs)
        self._seconds_in_numpy += time.perf_counter() - start
        return result

    def _call_kernel(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._kernel is not None:
            return self._kernel(*args, **kwargs)
        with _compiling:
            if self._kernel is None:
                self._kernel = kernel = _compile(self._loops)
                first: R = kernel(*args, **kwargs)
                if kernel.stats.cache_hits:
                    _kernels_pay.set()
                return first
        return self._kernel(*args, **kwargs)

    def _give_up_kernel(self, error: Exception) -> None:
        """Use NumPy from now on, and clear the kernel's cache for the next run."""
        with _compiling:
            self._has_failed = True
            with suppress(Exception):  # What stopped the kernel may stop this too.
                # Having compiled nothing, a new dispatcher only empties the cache's index.
                _compile(self._loops).recompile()
            if not _has_warned.is_set():
                _has_warned.set()
                _warn("numba could not load or store a compiled kernel", error)


def _is_from_numba(error: Exception) -> bool:
    """Tell whether an error came before the kernel ran, from compiling, loading or storing it.

    A running kernel leaves no frames in a traceback. It may have changed its arguments by then.
    """
    return any(
        frame.f_code is _compile.__code__
        or frame.f_globals.get("__name__", "").startswith("numba.")
        for frame, _ in traceback.walk_tb(error.__traceback__)
    )


def _compile(loops: Callable[..., Any]) -> Any:
    numba = _numba()
    _teach_instructions()
    while _new_helpers:
        numba.extending.register_jitable(_new_helpers.pop())
    try:
        return numba.njit(loops, nogil=True, cache=True)
    except RuntimeError:  # No folder is writable for the cache.
        return numba.njit(loops, nogil=True)


def with_kernel(loops: Callable[..., Any]) -> Callable[[Callable[P, R]], Twin[P, R]]:
    """Pair the decorated NumPy function with `loops`, which numba compiles once that pays."""
    return lambda vectorized: Twin(vectorized, loops)


def kernel_helper(helper: F) -> F:
    """Let the kernels in the same file call `helper`."""
    _new_helpers.append(helper)
    return helper


@cache
def _teach_instructions() -> None:
    instructions.teach(_numba())
