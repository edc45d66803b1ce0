"""Standard output and standard error that may be full, closed, or left by their reader."""

import errno
import io
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

from shufflestats.core.errors import ShuffleStatsError


class OutputError(ShuffleStatsError):
    """Standard output cannot be written to, as when its disk is full."""


class _Guarded:
    """A stream that tells `on_failure` of its errors, and after one writes nothing more.

    A text stream shares its `failures` with the stream of bytes beneath it.
    """

    def __init__(
        self, stream: Any, on_failure: Callable[[OSError], None], failures: list[OSError]
    ) -> None:
        self._stream = stream
        self._on_failure = on_failure
        self._failures = failures

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> "_Guarded":
        return _Guarded(self._stream.buffer, self._on_failure, self._failures)

    def write(self, data: Any) -> int:
        self._attempt(self._stream.write, data)
        return len(data)

    def writelines(self, lines: Iterable[Any]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: object) -> None:
        if not self._failures:
            try:
                action(*arguments)
                return
            except OSError as error:
                is_closed_pipe = _means_a_closed_pipe(error, self._stream)
                self._failures.append(BrokenPipeError() if is_closed_pipe else error)
                _discard(self._stream)
        self._on_failure(self._failures[0])


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Give failures to print their own exceptions, so that none is taken for a crash.

    Standard output raises `BrokenPipeError` once its reader has left, and otherwise `OutputError`,
    at every write and flush from then on. Standard error drops what it cannot take.
    """
    with ExitStack() as stack:
        output: Any = _Guarded(_usable(sys.stdout, stack), _raise_for_output, [])
        errors: Any = _Guarded(_usable(sys.stderr, stack), lambda error: None, [])
        stack.enter_context(redirect_stdout(output))
        stack.enter_context(redirect_stderr(errors))
        stack.callback(errors.flush)
        yield


@contextmanager
def going_on_unread() -> Iterator[None]:
    """Go on though printing fails, as there are files to save. The last flush reports it."""
    with suppress(BrokenPipeError, OutputError):
        yield


def _usable(stream: Any, stack: ExitStack) -> Any:
    """Return a standard stream that takes any text, and writes all of it or fails."""
    if stream is None:  # It was closed before the program began.
        stream = stack.enter_context(open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    elif isinstance(getattr(stream, "buffer", None), io.FileIO):
        # Under `python -u`, the part of a write that a filling disk refuses is lost in silence.
        stream = open(stream.fileno(), "w", 1, stream.encoding, closefd=False)  # noqa: SIM115
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return stream


def _raise_for_output(error: OSError) -> None:
    if isinstance(error, BrokenPipeError):
        raise BrokenPipeError  # With its error number, click would end with status 1.
    raise OutputError(f"cannot write to standard output: {error.strerror or error}")


def _means_a_closed_pipe(error: OSError, stream: Any) -> bool:
    """Tell whether the reader has left, as ``| head`` does. Windows reports that as EINVAL."""
    if error.errno == errno.EINVAL:
        with suppress(OSError):
            return not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
        return True
    return isinstance(error, BrokenPipeError)


def _discard(stream: Any) -> None:
    """Send what a failed stream still holds nowhere, so that Python's last flush succeeds."""
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), stream.fileno())
