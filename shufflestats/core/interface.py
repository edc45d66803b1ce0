"""How an option is written for each kind of reader: as a flag, a keyword or a plan's key.

Our sentences name options as flags, such as ``--trials`` or ``--model=human_mash``.
"""

import re
from collections.abc import Iterable
from enum import Enum, auto

# The flags that take no value, each with the keyword and the value that it stands for.
_SWITCHES = {
    "bottom-first": ("bottom_first", True),
    "chained": ("chained", True),
    "cuts": ("cuts", True),
    "header": ("header", True),
    "no-header": ("header", False),
    "seeded": ("seeded", True),
    "skip-bad": ("skip_bad", True),
}
# Every flag that a result may name. Any other word that begins so is the user's own.
FLAGS = (
    *_SWITCHES,
    "by",
    *("bias", "columns", "deck", "encoding", "excluding", "game", "group-by", "hold", "improve"),
    *("key", "layout", "like", "measure", "model", "move-seconds", "moves", "precision", "sample"),
    *("seconds", "separator", "sheet", "standard", "steps", "threshold", "top-symbol", "trials"),
    "weights",
)
_FLAG = rf"(?<![\w-])--(?P<name>{'|'.join(FLAGS)})(?![\w-])(?:=(?P<value>\w+))?"


class Interface(Enum):
    """Where the reader would give an option."""

    TERMINAL = auto()
    PYTHON = auto()
    PLAN = auto()

    def worded(self, text: str, verbatim: Iterable[str] = ()) -> str:
        """Return `text` with its flags in this interface's form.

        Any of the user's own `verbatim` texts in it, such as a command, stays as it is.
        """
        pattern = "|".join([*(re.escape(one) for one in verbatim if "--" in one), _FLAG])
        return re.sub(pattern, self._option, text)

    def _option(self, flag: re.Match[str]) -> str:
        if flag["name"] is None:
            return flag[0]
        if self is Interface.TERMINAL:
            return flag[0].replace("=", " ")
        name, value = flag["name"].replace("-", "_"), flag["value"] and f'"{flag["value"]}"'
        if flag["name"] in _SWITCHES:
            name, state = _SWITCHES[flag["name"]]
            value = str(state) if self is Interface.PYTHON else str(state).lower()
        if self is Interface.PYTHON:
            return f"{name}={value or ''}"
        return f"{name} = {value}" if value else f'"{name}"'
