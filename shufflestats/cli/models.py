"""``shufflestats models``."""

import inspect
import json
import textwrap
from itertools import chain
from typing import Any

import click

from shufflestats.cli.options import json_option, load_option
from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.layout import WIDTH
from shufflestats.core.named import summary, usage
from shufflestats.core.values import canonical_name


@click.command()
@click.argument("name", required=False)
@load_option
@json_option
def models(name: str | None, as_json: bool) -> None:
    """List the models, analyzers, starts and games with their options, or explain one."""
    from shufflestats.analyzers.base import ANALYZERS
    from shufflestats.games.presets import GAMES
    from shufflestats.games.start import STARTS
    from shufflestats.shuffles.base import MODELS

    registries: dict[str, Any] = {
        "models": MODELS,
        "analyzers": ANALYZERS,
        "starts": STARTS,
        "games": GAMES,
    }
    groups: dict[str, list[Any]] = {kind: list(classes) for kind, classes in registries.items()}
    if name is not None:
        groups = _only(canonical_name(name), groups)
    if as_json:
        entries = {kind: list(map(_entry, classes)) for kind, classes in groups.items()}
        click.echo(json.dumps(entries))
    elif name is not None:
        click.echo("\n\n".join(map(_explanation, chain(*groups.values()))))
    else:
        click.echo(
            "A model is a way of shuffling, an analyzer a measurement of shuffled decks, and a "
            "start how the\ndeck lies beforehand.\n"
        )
        for kind, classes in groups.items():
            click.echo("\n".join([f"{kind.capitalize()}:", *map(_line, classes), ""]))
        click.echo('Join models into a routine: "riffle*2, strip, riffle, cut(center)".')
        click.echo("`shufflestats models NAME` explains the options of one.")


def _only(name: str, groups: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Return the groups of classes with only those called `name` left in them."""
    known = [cls.name for cls in chain(*groups.values())]
    if name not in known:
        raise ShuffleStatsError(f"unknown model {shown(name)}.{suggestion(name, known)}")
    chosen = {}
    for kind, classes in groups.items():
        chosen[kind] = [cls for cls in classes if cls.name == name]
    return chosen


def _entry(cls: Any) -> dict[str, str]:
    return {"name": cls.name, "usage": usage(cls), "summary": summary(cls)}


def _line(cls: Any) -> str:
    described = textwrap.fill(
        summary(cls), WIDTH, initial_indent=" " * 6, subsequent_indent=" " * 6
    )
    return f"  {usage(cls)}\n{described}".rstrip()


def _explanation(cls: Any) -> str:
    docstring = inspect.cleandoc(cls.__doc__) if summary(cls) else ""
    without_python = docstring.partition("\nExamples\n")[0].replace("`", "")
    return f"{usage(cls)}\n\n{without_python}".rstrip()
