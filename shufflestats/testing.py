"""An assertion for your own test suite.

Examples
--------
>>> import numpy as np
>>> import shufflestats as ss
>>> audit = ss.testing.assert_fair(np.random.default_rng(1).shuffle, trials=1000)
"""

from typing import Any

from shufflestats.engine.streams import RandomSource
from shufflestats.studies.audit.result import NO_BIAS_FOUND, Audit
from shufflestats.studies.audit.study import audit

__all__ = ["assert_fair"]


def assert_fair(
    shuffle: Any,
    *,
    trials: int = 10_000,
    alpha: float = 1e-6,
    rng: RandomSource = 0,
    **options: Any,
) -> Audit:
    """Fail unless an audit of a shuffler finds no bias.

    Parameters
    ----------
    shuffle : function, or any other source that `audit` takes
        A function is given a list, and shuffles it in place or returns the shuffled one. For a
        program, give the records from `read_command`.
    alpha : float, default 1e-6
        The chance of failing a fair shuffle, small enough for a test that runs every day.
    rng : int, SeedSequence or Generator, default 0
        As in `audit`; fixed, so that a seeded `shuffle` always has the same outcome.
    trials : int, default 10,000
        How often to call `shuffle`, or the most records to read.
    **options
        Any other argument of `audit`, such as `deck`, `like`, `weights`, `sample` or `seeded`.

    Returns
    -------
    Audit
        Which says what could have been missed.

    Raises
    ------
    AssertionError
        With the whole verdict, if there is bias or too little data.

    Examples
    --------
    >>> import random
    >>> import shufflestats as ss
    >>> ss.testing.assert_fair(random.shuffle).verdict
    'no_bias_found'
    """
    __tracebackhide__ = True  # pytest then shows the user's line, and not this one.
    result = audit(shuffle, trials=trials, alpha=alpha, rng=rng, **options)
    if result.verdict != NO_BIAS_FOUND:
        raise AssertionError(str(result))
    return result
