"""What a lower layer needs of a higher one. The package's ``__init__`` fills it in."""

from collections.abc import Callable
from typing import Any

# For `Replay`, since models lie below the readers of files: `studies.fit.steps.read_passes`.
read_passes: Callable[[Any, bool], tuple[Any, str | None]]
