"""A checksum for numba's cache of kernels, since numba would run damaged machine code."""

import pickle
import zlib
from collections.abc import Callable
from typing import Any

# It sets our entries apart from any that were stored with no checksum.
_MARK = "crc32"


class CheckedFiles:
    """Stands between one kernel's cache and its files, and hands on only what was stored."""

    def __init__(self, files: Any, dumps: Callable[[object], bytes]) -> None:
        self._files = files
        self._dumps = dumps

    def save(self, key: object, kernel: object) -> None:
        """Store a compiled kernel under its key: its argument types and processor."""
        code = self._dumps(kernel)
        self._files.save((_MARK, key), (key, zlib.crc32(code), code))

    def load(self, key: object) -> object:
        """Return the kernel that was stored under a key, or None; ValueError if it is damaged."""
        entry = self._files.load((_MARK, key))
        # Two processes that store at once may give one file to two keys.
        if entry is None or entry[0] != key:
            return None
        _, checksum, code = entry
        if zlib.crc32(code) != checksum:
            raise ValueError("its file in the cache is damaged")
        return pickle.loads(code)

    def flush(self) -> None:
        """Forget all that was stored."""
        self._files.flush()
