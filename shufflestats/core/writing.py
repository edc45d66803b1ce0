"""Writing files that appear whole or not at all, and cells that stay text."""

import csv
import io
import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.locks import locked

_FORMULA_STARTS = ("=", "+", "-", "@")
_LOCK_OF_PARTIAL = re.compile(r"(\.[0-9a-f]{12}\.partial)\.lock")
_SECONDS_BEFORE_EACH_RETRY = (0.01, 0.03, 0.1, 0.3)


class FileInUseError(ShuffleStatsError):
    """A file cannot be replaced for now. On Windows, any program that has it open causes this."""


def check_writable(path: Path) -> Path:
    """Refuse a file that cannot be written now, so that no long run is lost to it."""
    with naming(path):
        folder = path.resolve().parent
        if not folder.is_dir():
            raise ShuffleStatsError(f"cannot write {path}: there is no folder {path.parent}")
        targets = []
        if path.exists():
            targets.append(path)
        if not _is_stream(path):  # A file is replaced by a new one, made in its folder.
            targets.append(folder)
        if not all(os.access(target, os.W_OK) for target in targets):
            raise ShuffleStatsError(f"cannot write {path}: permission denied")
    return path


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    with naming(path):
        if _is_stream(path):
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        clear_partial_files(target.parent)
        partial = target.with_name(f".{secrets.token_hex(6)}.partial")
        with locked(partial.with_name(f"{partial.name}.lock")):
            try:
                with partial.open("xb") as file:
                    yield file
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                move(partial, target, path)
            finally:
                with suppress(OSError):  # It was moved, or an error is on its way already.
                    partial.unlink()


def move(source: Path, target: Path, shown_as: Path) -> None:
    """Rename `source` over `target`, waiting a moment for any program that has either open."""
    for seconds in _SECONDS_BEFORE_EACH_RETRY:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    try:
        source.replace(target)
    except PermissionError:
        raise FileInUseError(
            f"cannot write {shown_as}: it is open in another program, or permission is denied"
        ) from None


def clear_partial_files(folder: Path) -> None:
    """Remove what `whole_file` left in a folder in runs that were killed."""
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208, as a folder may hold a million files
            if match := _LOCK_OF_PARTIAL.fullmatch(name):
                # A run that is still writing holds its lock, and another user's cannot be opened.
                with suppress(OSError), locked(folder / name, wait=False):
                    (folder / match[1]).unlink(missing_ok=True)


def csv_cell(name: str) -> str:
    """Return a name quoted for CSV, with an apostrophe before any that looks like a formula."""
    cell = io.StringIO()
    # Where the separator is a semicolon, an unquoted one would start a new cell.
    has_separator = ";" in name or "\t" in name
    writer = csv.writer(cell, quoting=csv.QUOTE_ALL if has_separator else csv.QUOTE_MINIMAL)
    text = f"'{name}" if name.lstrip().startswith(_FORMULA_STARTS) else name
    writer.writerow([text])
    return cell.getvalue().removesuffix("\r\n")


def _is_stream(path: Path) -> bool:
    """Tell whether `path` is a device or a pipe, which must be written to and never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ShuffleStatsError(f"cannot write {path}: {error.strerror or error}") from None
