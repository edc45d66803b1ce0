"""The grammar shared by routines and analyzer options. Text is parsed, never evaluated.

::

    sequence = term ("," term)*
    term     = ("(" sequence ")" | call) ("*" count)*
    call     = name ["(" [argument ("," argument)*] ")"]
    argument = [name "="] (number | number ".." number | "quoted text" | path | term)
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.limits import MAX_NESTING, MAX_ROUTINE_CHARACTERS, MAX_STEPS
from shufflestats.core.values import Span, canonical_name

NAME = r"[^\W\d]\w*(?:-\w+)*"
_TOKEN = re.compile(
    rf"""(?P<space>\s+)
      | (?P<number>[-+]?(?:[0-9]+(?:_[0-9]+)*(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<name>{NAME})
      | (?P<quoted>"(?:[^"\\]|\\.)*"|'[^']*')
      | (?P<symbol>\.\.|.)""",
    re.VERBOSE | re.DOTALL,
)
# A path needs no quotes if it has a letter, and a slash or a suffix. 1.e5 is a number.
_IN_A_PATH = r"""[^,()=*"'\n]"""
PATH = (
    rf"(?![-+.\deE ]+(?:[,)]|$))(?={_IN_A_PATH}*?[^\W\d])"
    rf"(?={_IN_A_PATH}*?(?:[/\\]|(?<!\.)\.[^\W\d]))(?!\s){_IN_A_PATH}+(?<!\s)"
)
_PATH_ARGUMENT = re.compile(rf"{PATH}(?=\s*[,)])")
_MAX_DIGITS = 40
_EXCERPT_REACH = 40


class NotationError(ShuffleStatsError):
    """An error that points at its place in the text."""

    def __init__(self, problem: str, text: str | None = None, column: int = 0) -> None:
        if text is not None:
            start = max(0, column - _EXCERPT_REACH)
            excerpt = "".join(
                character if character.isprintable() else " "
                for character in text[start : column + _EXCERPT_REACH]
            )
            problem = f"column {column + 1}: {problem}\n  {excerpt}\n  {' ' * (column - start)}^"
        super().__init__(problem)


@contextmanager
def pointing_at(text: str, column: int) -> Iterator[None]:
    """Give a place in `text` to any error raised inside that has none yet."""
    try:
        yield
    except NotationError:
        raise
    except ShuffleStatsError as error:
        raise NotationError(str(error), text, column) from None


@dataclass(frozen=True)
class CallArgument:
    """One argument of a call; `keyword` is None when it is given by position."""

    keyword: str | None
    value: "int | float | str | Span | Node"
    column: int


@dataclass(frozen=True)
class NameCall:
    """A name as it was typed, with or without arguments."""

    name: str
    arguments: tuple[CallArgument, ...]
    column: int


@dataclass(frozen=True)
class Repetition:
    """A term done `count` times."""

    term: "Node"
    count: int
    column: int


@dataclass(frozen=True)
class TermList:
    """Terms done one after another."""

    terms: tuple["Node", ...]
    column: int


Node: TypeAlias = NameCall | Repetition | TermList


class _Token(NamedTuple):
    kind: str
    text: str
    column: int

    def __str__(self) -> str:
        return "the end" if self.kind == "end" else shown(self.text)


def parse_tree(text: str) -> Node:
    """Return the syntax tree of `text`."""
    if len(text) > MAX_ROUTINE_CHARACTERS:
        raise ShuffleStatsError(
            f"the text has {len(text):,} characters; the limit is {MAX_ROUTINE_CHARACTERS:,}"
        )
    return _Parser(text).whole_text()


class _Parser:
    """A recursive-descent parser, with a method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [
            _Token(str(match.lastgroup), match.group(), match.start())
            for match in _TOKEN.finditer(text)
            if match.lastgroup != "space"
        ]
        # Two ends, since `argument` looks one token ahead.
        self.tokens += [_Token("end", "", len(text))] * 2
        self.index = 0
        self.depth = 0

    @property
    def token(self) -> _Token:
        return self.tokens[self.index]

    def take(self) -> _Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def accept(self, *symbols: str) -> bool:
        found = self.token.text in symbols
        if found:
            self.index += 1
        return found

    def error(self, problem: str, token: _Token | None = None) -> NotationError:
        return NotationError(problem, self.text, (token or self.token).column)

    def whole_text(self) -> Node:
        tree = self.sequence()
        if self.token.text == ")":
            raise self.error("this bracket closes nothing")
        if self.token.kind != "end":
            raise self.error(
                f"unexpected {self.token}. Put ',' between steps and '*' before a count, "
                "as in 'riffle*7, cut'."
            )
        return tree

    @contextmanager
    def brackets(self) -> Iterator[None]:
        opening = self.take()
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"brackets may go at most {MAX_NESTING} levels deep", opening)
        try:
            yield
            if not self.accept(")"):
                raise self.error(f"expected ',' or ')', found {self.token}")
        except NotationError:
            if self.token.kind == "end" and self.still_open() == self.depth:
                raise self.error("this bracket is never closed", opening) from None
            raise
        finally:
            self.depth -= 1

    def still_open(self) -> int:
        texts = [token.text for token in self.tokens]
        return texts.count("(") - texts.count(")")

    def sequence(self) -> Node:
        column = self.token.column
        terms = [self.term()]
        while self.accept(","):
            terms.append(self.term())
        return terms[0] if len(terms) == 1 else TermList(tuple(terms), column)

    def term(self) -> Node:
        if self.token.text == "(":
            with self.brackets():
                node = self.sequence()
        else:
            node = self.call()
        column = self.token.column
        count = 1
        while self.accept("*", "×"):
            count *= self.count()
            if count > MAX_STEPS:
                problem = f"a routine may have at most {MAX_STEPS:,} steps"
                raise NotationError(problem, self.text, column)
        return node if count == 1 else Repetition(node, count, column)

    def count(self) -> int:
        token = self.token
        count = self.number() if token.kind == "number" else None
        if count is None or count < 0 or count % 1 != 0:
            raise self.error(f"a repeat count is a whole number from 0 up, not {token}", token)
        return int(count)

    def call(self) -> NameCall:
        if self.token.kind != "name":
            raise self.error(f"expected a name, found {self.token}")
        name = self.take()
        arguments = []
        if self.token.text == "(":
            with self.brackets():
                if self.token.text != ")":
                    arguments.append(self.argument())
                while self.accept(","):
                    arguments.append(self.argument())
        return NameCall(name.text, tuple(arguments), name.column)

    def argument(self) -> CallArgument:
        column = self.token.column
        keyword = None
        if self.token.kind == "name" and self.tokens[self.index + 1].text == "=":
            keyword = canonical_name(self.take().text)
            self.take()
        return CallArgument(keyword, self.value(), column)

    def value(self) -> int | float | str | Span | Node:
        first = self.token
        if first.kind == "quoted":
            return self.quoted()
        if path := _PATH_ARGUMENT.match(self.text, first.column):
            while self.token.column < path.end():
                self.take()
            return path.group()
        if first.kind == "name" or first.text == "(":
            return self.term()
        if first.kind != "number":
            raise self.error(f"expected a value, found {first}")
        low = self.number()
        if not self.accept(".."):
            return low
        high = self.number() if self.token.kind == "number" else None
        if not isinstance(low, int) or not isinstance(high, int):
            raise self.error("a range has a whole number at each end, as in 4..9", first)
        return Span(low, high)

    def number(self) -> int | float:
        if len(self.token.text) > _MAX_DIGITS:
            raise self.error(f"a number may have at most {_MAX_DIGITS} digits")
        text = self.take().text
        return float(text) if set(text) & set(".eE") else int(text)

    def quoted(self) -> str:
        token = self.take()
        if token.text[0] == "'":
            return token.text[1:-1]
        try:
            return str(json.loads(token.text))
        except json.JSONDecodeError as error:
            raise self.error(f"bad quoted text: {error.msg}", token) from None
