"""Putting a report's files in place, so that the folder never mixes two reports."""

import os
import re
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.locks import locked
from shufflestats.core.writing import clear_partial_files, move, naming
from shufflestats.report.own_files import MARKDOWN, PAGE, images_in, is_foreign, listed_in
from shufflestats.report.stored import RESULTS

_PAGES = (MARKDOWN, PAGE)
_LOCK = ".partial.lock"
_SCRATCH = re.compile(r"\.partial-[0-9a-f]{8}")
_IN_SCRATCH = re.compile(r"[0-9]+\.(new|old)")


def check_folder(folder: Path) -> Path:
    """Refuse a folder that cannot be written to, or where a report would replace other work."""
    with naming(folder):
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not existing.is_dir():
            raise ShuffleStatsError(
                f"cannot write a report to {folder}: {existing} is not a folder"
            )
        if not os.access(existing, os.W_OK | os.X_OK):
            raise ShuffleStatsError(f"cannot write a report to {folder}: permission denied")
        for name in (PAGE, MARKDOWN, RESULTS):
            if is_foreign(folder / name):
                raise _would_lose(folder / name)
    return folder


def _would_lose(path: Path) -> ShuffleStatsError:
    return ShuffleStatsError(
        f"{path} is not from an earlier report, and would be lost. Pick another folder"
    )


def replace_report(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` in place of any earlier report in `folder`. Runs that meet there take turns."""
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / _LOCK):
            check_folder(folder)
            leftovers = _leftovers(folder)
            earlier = _earlier_files(folder, leftovers)
            for name in files.keys() - earlier - {*_PAGES, RESULTS}:
                if (folder / name).exists() and (folder / name).read_bytes() != files[name]:
                    raise _would_lose(folder / name)
            # Not a TemporaryDirectory: on Windows its files would stay closed to other users.
            scratch = folder / f".partial-{secrets.token_hex(4)}"
            scratch.mkdir()
            try:
                _swap(folder, scratch, earlier, files)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
            for leftover in leftovers:
                shutil.rmtree(leftover, ignore_errors=True)
            clear_partial_files(folder)


def _leftovers(folder: Path) -> list[Path]:
    """Return the scratch folders of runs that were killed."""
    return [
        path
        for path in folder.glob(".partial-*")
        if _SCRATCH.fullmatch(path.name)
        and path.is_dir()
        and os.access(path, os.R_OK | os.X_OK)
        and all(_IN_SCRATCH.fullmatch(file.name) for file in path.iterdir())
    ]


def _earlier_files(folder: Path, leftovers: list[Path]) -> set[str]:
    """Return the tables and images that earlier reports have in `folder`."""
    # The Markdown may have been kept with its images alone.
    names = {*listed_in(folder / RESULTS), *images_in(folder / MARKDOWN)}
    if not (folder / MARKDOWN).exists():
        for scratch in leftovers:  # A killed run set it aside, as its second file.
            names.update(images_in(scratch / "1.old"))
    return {name for name in names if (folder / name).is_file()}


def _swap(folder: Path, scratch: Path, earlier: set[str], files: Mapping[str, bytes]) -> None:
    """Take the earlier report out and put the new one in; if a step fails, undo them all.

    No system can do that in one step, so the order keeps every moment sound. The pages leave first
    and come last. ``results.json`` is replaced in between, so it is never missing and always lists
    the tables and images that are there.
    """
    staged = {name: scratch / f"{number}.new" for number, name in enumerate(files)}
    for name, path in staged.items():
        path.write_bytes(files[name])
        (folder / name).parent.mkdir(exist_ok=True)
    leaving = [PAGE, MARKDOWN, *sorted(earlier)]
    coming = [RESULTS, *sorted(files.keys() - {*_PAGES, RESULTS}), *_PAGES]
    moves = [
        (folder / name, scratch / f"{number}.old")
        for number, name in enumerate(leaving)
        if (folder / name).exists()
    ]
    moves += [(staged[name], folder / name) for name in coming]
    # A file that is overwritten and not set aside is restored from a copy.
    copies = {}
    for number, name in enumerate(coming, len(leaving)):
        if name not in leaving and (folder / name).exists():
            copies[folder / name] = scratch / f"{number}.old"
            shutil.copy2(folder / name, copies[folder / name])
    _move_all(moves, copies, scratch)


def _move_all(moves: list[tuple[Path, Path]], copies: Mapping[Path, Path], scratch: Path) -> None:
    """Move each file onto its target; if one fails, go back through the same states."""
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            move(source, target, shown_as=target if source.parent == scratch else source)
    except BaseException:
        for source, target in reversed(begun):
            if source.exists():  # It was never moved.
                continue
            if target in copies:
                move(copies[target], target, shown_as=target)
            else:
                move(target, source, shown_as=source)
        raise
