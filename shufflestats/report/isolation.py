"""Matplotlib with its default settings and no open figures, for one thread alone.

Matplotlib reads one global dict of settings at every step of a drawing, and ``style.context``
rewrites that dict for all threads. So it is never written here. Instead, the methods through which
it is read and written are shadowed while a picture is drawn: the drawing thread is answered from
a dict of its own, and every other thread from the real one.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import MethodType
from typing import Any

import matplotlib
from matplotlib import RcParams
from matplotlib._pylab_helpers import Gcf

# Matplotlib's caches are not safe for two drawings at once, and threads would gain no speed.
_ONE_AT_A_TIME = threading.RLock()
_OWN_SETTINGS: ContextVar[dict[str, Any] | None] = ContextVar("settings", default=None)
_OWN_FIGURES: ContextVar[OrderedDict[int, Any] | None] = ContextVar("figures", default=None)


@contextmanager
def default_settings() -> Iterator[None]:
    """Give this thread matplotlib's default settings. What it sets is forgotten afterwards."""
    settings: dict[str, Any] = dict(dict.items(matplotlib.rcParamsDefault))
    settings.pop("backend", None)  # Pyplot can have only one.
    # Though private, matplotlib promises to keep `_get` and `_set` stable.
    shadows = {one.__name__: MethodType(one, matplotlib.rcParams) for one in (_get, _set, copy)}
    attributes = vars(matplotlib.rcParams)
    with _ONE_AT_A_TIME:
        is_outermost = _OWN_SETTINGS.get() is None
        token = _OWN_SETTINGS.set(settings)
        attributes.update(shadows)
        try:
            yield
        finally:
            _OWN_SETTINGS.reset(token)
            if is_outermost:
                for name in shadows:
                    del attributes[name]


def _get(real: RcParams, key: Any) -> Any:
    own = _OWN_SETTINGS.get()
    if own is not None and key in own:
        return own[key]
    return RcParams._get(real, key)


def _set(real: RcParams, key: Any, value: Any) -> None:
    own = _OWN_SETTINGS.get()
    if own is not None and key in own:
        own[key] = value
    else:
        RcParams._set(real, key, value)


def copy(real: RcParams) -> RcParams:
    """Return the real settings, since a user's ``rc_context`` writes its copy back to them."""
    copied = RcParams()
    dict.update(copied, dict.items(real))
    return copied


@contextmanager
def own_pyplot_figures() -> Iterator[None]:
    """Keep this thread's calls of pyplot off the user's figures, and close any that they open."""
    with _ONE_AT_A_TIME:
        real = vars(Gcf)["figs"]
        token = _OWN_FIGURES.set(OrderedDict())
        setattr(Gcf, "figs", _FiguresByThread(real))  # noqa: B010 - The types differ.
        try:
            yield
        finally:
            try:
                Gcf.destroy_all()
            finally:
                Gcf.figs = real
                _OWN_FIGURES.reset(token)


class _FiguresByThread:
    """Stands in for pyplot's register of open figures."""

    def __init__(self, real: OrderedDict[int, Any]) -> None:
        self._real = real

    def __get__(self, instance: object, owner: type) -> OrderedDict[int, Any]:
        own = _OWN_FIGURES.get()
        return self._real if own is None else own
