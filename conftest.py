"""Settings shared by the tests and the doctests."""

import gc
import os
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "agg"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The tests already fill every core.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
if find_spec("numba"):  # Or small tests would never reach the kernels.
    os.environ.setdefault("SHUFFLESTATS_BACKEND", "numba")
# numba's cache does not record that setting, so checked kernels need a cache of their own.
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parent / ".pytest_cache" / "numba")

# With the libraries loaded, each sweep for cycles is slow, so make them rarer.
gc.set_threshold(100_000)

# A shell's background job ignores interrupts, and so would each program that a test starts.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _forget_users_classes(monkeypatch: pytest.MonkeyPatch) -> None:
    """Keep the models, analyzers and starts that one test defines out of the next."""
    from shufflestats.analyzers.base import ANALYZERS
    from shufflestats.games.start import STARTS
    from shufflestats.shuffles.base import MODELS

    for registry in (MODELS, ANALYZERS, STARTS):
        monkeypatch.setattr(registry, "_classes", dict(registry._classes))
