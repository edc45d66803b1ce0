"""Saving a run's tallies, so that it can go on after it was stopped.

A checkpoint is JSON: its ``format``, its ``contents``, and their SHA-256. Every format that was
released must go on opening.
"""

import base64
import hashlib
import json
import os
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from shufflestats.core.errors import ShuffleStatsError, shown, warn_caller
from shufflestats.core.values import is_whole
from shufflestats.core.version import __version__
from shufflestats.core.writing import FileInUseError, check_writable, whole_file
from shufflestats.engine.streams import STREAM_VERSION

FORMAT = 1
TAKEN_NAMES = "set of built-in names taken by your classes"
# The files of 0.1.0 lack that entry, though a user's class could have any of these names.
_TAKEN_UNRECORDED = frozenset(
    {"human_mash", "plug", "marry", "stepladder", "draws", "hole_cards", "key_card"}
)
_MARK = "shufflestats checkpoint"
_STREAMS = "stream version"
_SECONDS_BETWEEN_SAVES = 1.0
_LEAST_WORK_PER_SAVE = 50
_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple}
_MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": lambda pairs: Counter(dict(pairs))}


def _encoded(value: Any) -> Any:
    """Return a tally in JSON's types, losing nothing."""
    kind = type(value)
    if value is None or kind in (bool, int, str):
        return value
    if kind is float:
        return {"float": value.hex()}
    if kind in (list, tuple):
        return {kind.__name__: list(map(_encoded, value))}
    if kind in (dict, Counter):
        return {kind.__name__: [list(map(_encoded, pair)) for pair in value.items()]}
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufcU":
        data = base64.b64encode(value.tobytes()).decode()
        shape = value.shape if isinstance(value, np.ndarray) else None
        return {"array": [value.dtype.str, shape, data]}
    import pandas as pd  # Slow to import, and `simulate` needs it nowhere else.

    if kind is pd.Series and value.index.nlevels == 1:
        parts = (value.to_numpy(), value.index.tolist(), value.index.name, value.name)
        return {"Series": list(map(_encoded, parts))}
    raise ShuffleStatsError(
        f"a checkpoint cannot hold a tally of type {kind.__name__}. It takes numbers, text, arrays "
        "and Series, also within tuples, lists and dicts"
    )


def _decoded(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    ((kind, parts),) = data.items()
    if kind == "float":
        return float.fromhex(parts)
    if kind == "array":
        array = np.frombuffer(base64.b64decode(parts[2]), np.dtype(parts[0])).copy()
        return array[0] if parts[1] is None else array.reshape(parts[1])
    if kind == "Series":
        import pandas as pd

        values, labels, index_name, name = map(_decoded, parts)
        return pd.Series(values, pd.Index(labels, name=index_name), name=name)
    if kind in _MAPPINGS:
        return _MAPPINGS[kind](tuple(map(_decoded, pair)) for pair in parts)
    return _CONTAINERS[kind](map(_decoded, parts))


def digest(data: object) -> str:
    """Return the SHA-256 of some JSON data."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


class Checkpoint:
    """A file of one run's tallies. Another run's is refused, and left untouched.

    Parameters
    ----------
    path
        It need not exist yet.
    run
        What must be the same for the run to be the same, by name.
    most
        The trials of the whole run.
    seed, adopts
        The run's seed, and whether the file's takes its place.

    Attributes
    ----------
    earlier_trials : int
        How many of the saved trials were shuffled by a release whose seeds gave other decks.
    """

    def __init__(
        self, path: object, run: Mapping[str, object], most: int, seed: int, adopts: bool
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            raise ShuffleStatsError(f"checkpoint must be the path of a file, not {shown(path)}")
        self._path = check_writable(Path(path))
        self._run = run
        self.seed = seed
        self.trials = 0
        self.earlier_trials = 0
        self.tally: Any = None
        if self._path.exists():
            self._resume(self._contents(), adopts)
        if most < self.trials:
            raise self._error(f"already holds {self.trials:,} trials, more than {most:,}")
        self._saved = self.trials if self._path.exists() else -1
        self.save(0, None)  # The seed alone, for a run that is stopped at once.
        self._due = 0.0

    def _error(self, problem: str) -> ShuffleStatsError:
        return ShuffleStatsError(
            f"the checkpoint {self._path} {problem}. It was left as it is; name another file to "
            "start afresh"
        )

    def _contents(self) -> dict[str, Any]:
        if not self._path.is_file():
            raise self._error("is not a file")
        try:
            stored = json.loads(self._path.read_bytes())
        except OSError as error:
            raise self._error(f"cannot be read: {error.strerror}") from None
        except (ValueError, RecursionError):
            stored = None
        if not isinstance(stored, dict) or stored.get("file") != _MARK:
            raise self._error("is damaged, or is some other file")
        if is_whole(stored.get("format")) and stored["format"] > FORMAT:
            raise self._error(f"has format {stored['format']}, which needs a newer shufflestats")
        if stored.get("format") != FORMAT or stored.get("sha256") != digest(stored.get("contents")):
            raise self._error("is damaged: its checksum does not match")
        return dict(stored["contents"])

    def _resume(self, contents: Mapping[str, Any], adopts: bool) -> None:
        self.seed = contents["seed"] if adopts else self.seed
        theirs = {**contents["run"], "seed": contents["seed"]}
        taken = self._run.get(TAKEN_NAMES)
        if TAKEN_NAMES not in theirs and _TAKEN_UNRECORDED.issuperset(str(taken).split(", ")):
            theirs[TAKEN_NAMES] = taken
        for name, ours in {**self._run, "seed": self.seed}.items():
            if theirs.get(name) != ours:
                raise self._error(
                    f"is of another {name}: {shown(theirs.get(name))}, not {shown(ours)}"
                )
        self.trials = contents["trials"]
        if theirs[_STREAMS] > STREAM_VERSION:
            raise self._error("was saved by a newer shufflestats")
        if theirs[_STREAMS] < STREAM_VERSION:
            self.earlier_trials = self.trials
        else:
            self.earlier_trials = contents.get("earlier trials", 0)
        self.tally = _decoded(contents["tally"])

    @property
    def caveats(self) -> tuple[str, ...]:
        """What must be said with the result of a run that went on from this file."""
        if not self.earlier_trials:
            return ()
        return (
            f"The first {self.earlier_trials:,} decks come from a checkpoint of an earlier "
            "release, and any others are new and independent of them. The result is as sound as "
            "that of an unbroken run with this seed, but differs from it.",
        )

    def save(self, trials: int, tally: Any, only_if_due: bool = False) -> None:
        """Replace the file with the `tally` of the first `trials`."""
        start = time.monotonic()
        if trials <= self._saved or (only_if_due and start < self._due):
            return
        contents = {
            "run": {**self._run, _STREAMS: STREAM_VERSION},
            "seed": self.seed,
            "version": __version__,
            "trials": trials,
            "earlier trials": self.earlier_trials,
            "tally": _encoded(tally),
        }
        stored = {"file": _MARK, "format": FORMAT, "sha256": digest(contents), "contents": contents}
        try:
            with whole_file(self._path) as file:
                file.write(json.dumps(stored).encode())
                file.flush()
                os.fsync(file.fileno())
            self._saved = trials
        except FileInUseError as error:  # A later save makes up for this one.
            warn_caller(f"{error}. The run is unharmed, but its checkpoint is behind")
        took = time.monotonic() - start
        self._due = start + max(_SECONDS_BETWEEN_SAVES, _LEAST_WORK_PER_SAVE * took)
