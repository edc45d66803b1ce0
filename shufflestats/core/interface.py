"""How an option is written for each kind of reader: as a flag, a keyword or a plan's key.

Our sentences name options as flags, such as ``--trials`` or ``--model=human_mash``.
"""

import re
from enum import Enum, auto

_FLAG = r"(?<![\w-])--(?P<name>[a-z]+(?:-[a-z]+)*)(?:=(?P<value>\w+))?"
# The flags that take no value, each with the keyword and the value that it stands for.
_SWITCHES = {
    "bottom-first": ("bottom_first", True),
    "chained": ("chained", True),
    "header": ("header", True),
    "no-header": ("header", False),
    "skip-bad": ("skip_bad", True),
}


class Interface(Enum):
    """Where the reader would give an option."""

    TERMINAL = auto()
    PYTHON = auto()
    PLAN = auto()

    def worded(self, text: str, verbatim: str = "") -> str:
        """Return `text` with its flags in this interface's form.

        The user's own `verbatim` text in it, such as a command, stays as it is.
        """
        if self is Interface.TERMINAL:
            return text
        pattern = f"{re.escape(verbatim)}|{_FLAG}" if "--" in verbatim else _FLAG
        return re.sub(pattern, self._option, text)

    def _option(self, flag: re.Match[str]) -> str:
        if flag["name"] is None:
            return flag[0]
        name, value = flag["name"].replace("-", "_"), flag["value"] and f'"{flag["value"]}"'
        if flag["name"] in _SWITCHES:
            name, state = _SWITCHES[flag["name"]]
            value = str(state) if self is Interface.PYTHON else str(state).lower()
        if self is Interface.PYTHON:
            return f"{name}={value or ''}"
        return f"`{name} = {value}`" if value else f"`{name}`"
