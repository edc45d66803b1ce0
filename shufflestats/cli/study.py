"""A study's command, whose flags come from the study's `Request`."""

import re
from collections.abc import Callable
from dataclasses import MISSING
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from shufflestats.cli.cluster import executor_at
from shufflestats.cli.options import count, deck_option, has_groups, together
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.studies.common.request import Argument, Form, Request

R = TypeVar("R")

# A move, and perhaps its seconds. A comma within brackets is a part of the move.
_TIMED = re.compile(r"(?P<move>.*?)(?:=(?P<seconds>[^=()]*))?", re.DOTALL)


def study_command(
    request: type[Request], *, deck: str | None = "new", **attributes: Any
) -> Callable[[Callable[..., None]], click.Command]:
    """Return a decorator that makes a command, with a flag for each option of `request`.

    `deck` is the default of ``--deck``, and the `attributes` go to `click.command`.
    """
    options = [_option(name, one, default, deck) for name, one, default in request.options()]
    return lambda function: click.command(**attributes)(together(*options)(function))


def call(study: Callable[..., R], *arguments: Any, **options: Any) -> R:
    """Call a study with a command's options, on a cluster if they name one."""
    context = click.get_current_context()
    has_default_deck = context.get_parameter_source("deck") == ParameterSource.DEFAULT
    if options.get("game") is not None and has_default_deck and not has_groups():
        options["deck"] = None  # The game brings its own.
    if "executor" not in options:
        return study(*arguments, **options)
    with executor_at(options.pop("executor")) as executor:
        return study(*arguments, executor=executor, **options)


def _option(name: str, argument: Argument, default: Any, deck: str | None) -> Callable[[Any], Any]:
    if argument.form is Form.DECK:
        return deck_option(deck, argument.help)
    settings = {"help": argument.help, **_SETTINGS[argument.form]}
    if argument.metavar is not None:
        settings["metavar"] = argument.metavar
    if argument.form is Form.FLAG:
        settings["default"] = default
    elif default is MISSING:
        settings["required"] = True
    elif default is not None:
        settings |= {"default": str(default), "show_default": True}
    return click.option(*(argument.flags or [f"--{name.replace('_', '-')}"]), name, **settings)


def _range(text: str) -> tuple[int, int]:
    if not (ends := re.fullmatch(r"([0-9]{1,9})(?:(?:\.\.|-)([0-9]{1,9}))?", text.strip())):
        raise ValueError(f"{shown(text)} is not a range such as 2..53")
    return int(ends[1]), int(ends[2] or ends[1])


def _counts(text: str) -> list[int | float]:
    return [count(one) for one in re.split(r"\s*[,;]\s*|\s+", text.strip())]


def _timed_moves(texts: tuple[str, ...]) -> dict[str, float | None]:
    """Return the moves in texts such as "mash=3,cut", each with its seconds if they are given."""
    moves: dict[str, float | None] = {}
    for text in texts:
        for item in _between_commas(text):
            parts = _TIMED.fullmatch(item)
            assert parts is not None
            try:
                moves[parts["move"]] = None if parts["seconds"] is None else float(parts["seconds"])
            except ValueError:
                raise ShuffleStatsError(
                    f"write a move's seconds as in mash=3, not {shown(item)}"
                ) from None
    return moves


def _between_commas(text: str) -> list[str]:
    items = [""]
    depth = 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items]


def _move_seconds(texts: tuple[str, ...]) -> dict[str, float | None]:
    moves = _timed_moves(texts)
    for move, seconds in moves.items():
        if seconds is None:
            raise ShuffleStatsError(f"write --move-seconds as in mash=3, not {shown(move)}")
    return moves


def _repeated(read: Callable[[tuple[str, ...]], object]) -> dict[str, Any]:
    """Return the settings of a flag that may be given many times, and is None if it is not."""
    return {"multiple": True, "callback": lambda ctx, param, texts: read(texts) or None}


_SETTINGS: dict[Form, dict[str, Any]] = {
    Form.TEXT: {},
    Form.TEXTS: _repeated(tuple),
    Form.FLAG: {"is_flag": True},
    Form.WHOLE: {"type": int},
    Form.COUNT: {"type": count, "metavar": "COUNT"},
    Form.COUNTS: {"type": _counts, "metavar": "N,N,..."},
    Form.NUMBER: {"type": float},
    Form.RANGE: {"type": _range, "metavar": "A..B"},
    Form.PATH: {"type": click.Path(path_type=Path), "metavar": "FILE"},
    Form.MOVES: _repeated(_timed_moves),
    Form.SECONDS: _repeated(_move_seconds),
    Form.WEIGHTS: {"metavar": "W,W,..."},
    Form.EXECUTOR: {},
}
