"""Run the README's commands again, and show what they print. Run it with ``make readme``."""

import random
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from shufflestats.cli.main import main as command

README = Path(__file__).parents[1] / "README.md"
# One command in a block of its own, and then its output.
_SHOWN = re.compile(r"(?ms)^(```sh\nshufflestats ([^\n]*)\n```\n\n```text\n).*?^```")


def with_outputs(text: str) -> str:
    """Return a page with the real output of each command that it shows one for."""

    def run(shown: re.Match[str]) -> str:
        random.seed(1)  # One command audits random.shuffle.
        printed = CliRunner().invoke(command, shlex.split(shown[2]), catch_exceptions=False)
        return f"{shown[1]}{printed.stdout}```"

    return _SHOWN.sub(run, text)


if __name__ == "__main__":
    README.write_text(with_outputs(README.read_text("utf-8")), "utf-8")
