"""From routine text to a `Shuffle`."""

from dataclasses import replace
from functools import partial

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.grammar import NameCall, Node, Repetition, parse_tree, pointing_at
from shufflestats.core.named import BUILT_IN_PREFIX, taken_names_in
from shufflestats.shuffles.base import MODELS, Shuffle, chain, repeat


def parse(text: str | Shuffle) -> Shuffle:
    """Read a routine written in the routine notation.

    Steps are separated by commas, ``*`` repeats, and brackets group. Names ignore letter case,
    and ``-`` is the same as ``_``. The text is parsed, never evaluated.

    Parameters
    ----------
    text : str or Shuffle
        The routine. A `Shuffle` is returned as it is.

    Returns
    -------
    Shuffle
        Its ``str`` parses back to an equal shuffle.

    Raises
    ------
    ShuffleStatsError
        Pointing at the column at fault.

    Examples
    --------
    >>> import shufflestats as ss
    >>> ss.parse("riffle*7, cut") == ss.Riffle() * 7 >> ss.Cut()
    True
    >>> print(ss.parse("( Overhand(p = .25),RIFFLE ) * 3"))
    (overhand(p=0.25), riffle)*3
    """
    if isinstance(text, Shuffle):
        return text
    if not isinstance(text, str):
        is_class = isinstance(text, type) and issubclass(text, Shuffle)
        hint = f": write {text.__name__}()" if is_class else ""
        raise ShuffleStatsError(
            f"a routine is text such as 'riffle*7', or a Shuffle, not {shown(text)}{hint}"
        )
    if not text.strip():
        raise ShuffleStatsError("the routine is empty; write one such as 'riffle*7'")

    return routine_of(parse_tree(text), text)


def parse_built_in(text: str) -> Shuffle:
    """Read one of this package's own routines, whose names always mean the built-in models."""
    return routine_of(parse_tree(text), text, BUILT_IN_PREFIX)


def built_in_text(text: str) -> str:
    """Return one of this package's own routines as text that `parse` reads as built-in models."""
    return str(parse_built_in(text)) if taken_names_in(text) else text


def routine_of(node: Node, text: str, prefix: str = "") -> Shuffle:
    """Return the routine that `node`, a part of `text`, describes, with `prefix` on each name."""
    build = partial(routine_of, text=text, prefix=prefix)
    if isinstance(node, NameCall):
        return MODELS.build(replace(node, name=prefix + node.name), text, build)
    with pointing_at(text, node.column):
        if isinstance(node, Repetition):
            return repeat(build(node.term), node.count)
        return chain(map(build, node.terms))
