"""The files of recorded shuffles that a command names."""

import glob
import os
import sys


def named_files(*arguments: str) -> list[str]:
    """Return the files that some arguments name. On Windows no shell has expanded ``*.csv``."""
    if sys.platform != "win32":
        return list(arguments)
    from shufflestats.files.contents import usual_order

    files = []
    for pattern in arguments:
        is_a_name = os.path.exists(pattern)  # noqa: PTH110, as Path's own can raise
        matches = [] if is_a_name else glob.glob(pattern, recursive=True)  # noqa: PTH207
        files += usual_order(matches) or [pattern]
    return files
