"""Locks on files. The system lifts them when their process ends, even by ``kill -9``."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SECONDS_BETWEEN_TRIES = 0.02

if sys.platform == "win32":
    import msvcrt

    _HELD_BY_ANOTHER = PermissionError

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    _HELD_BY_ANOTHER = BlockingIOError

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Make an empty file and hold its lock, waiting for any other holder; then remove it."""
    while (descriptor := _try_to_lock(path)) is None:
        time.sleep(_SECONDS_BETWEEN_TRIES)
    try:
        yield
    finally:
        _remove_and_close(path, descriptor)


def clear_if_abandoned(lock: Path, guarded: Path) -> None:
    """Remove a `guarded` file and its `lock`, unless a process holds that lock."""
    with suppress(OSError):
        descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            _lock(descriptor)
        except OSError:
            os.close(descriptor)
            return
        try:
            guarded.unlink(missing_ok=True)
        finally:
            _remove_and_close(lock, descriptor)


def _try_to_lock(path: Path) -> int | None:
    """Return a descriptor that holds the lock of `path`, or None if another holds it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        _lock(descriptor)
        # The last holder may have removed the file since it was opened here.
        if os.path.samestat(os.fstat(descriptor), path.stat()):
            return descriptor
    except (_HELD_BY_ANOTHER, FileNotFoundError):
        pass
    except OSError:  # Some network drives have no locks, and must still take files.
        return descriptor
    os.close(descriptor)
    return None


def _remove_and_close(path: Path, descriptor: int) -> None:
    if sys.platform == "win32":  # No file can be removed there while anyone has it open.
        os.close(descriptor)
    with suppress(OSError):
        path.unlink()
    if sys.platform != "win32":
        os.close(descriptor)
