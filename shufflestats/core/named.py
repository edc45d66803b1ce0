"""Classes that the notation can name: their registry, and their way to and from text."""

import inspect
import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from numbers import Real
from typing import Any, ClassVar, Generic, TypeVar

from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.grammar import (
    NAME,
    PATH,
    CallArgument,
    NameCall,
    Node,
    NotationError,
    pointing_at,
)
from shufflestats.core.values import Span, canonical_name, is_whole

_CONSTANTS = {"true": True, "false": False, "none": None}
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_UNSTORED = object()
# Before a name, this asks for the built-in class, even if a user's class has taken that name.
BUILT_IN_PREFIX = "builtin_"
_REGISTRIES: list["Registry[Any]"] = []


class Named:
    """An object written as ``name(option=value)``, and equal to any with the same options."""

    name: ClassVar[str]
    # How many leading options are written without their keyword, as in ``pile(7)``.
    _unlabelled: ClassVar[int] = 0

    def _set(self, **values: object) -> None:
        """Store checked options on a frozen dataclass."""
        for option, value in values.items():
            object.__setattr__(self, option, value)

    def _options(self) -> dict[str, object]:
        return {option: getattr(self, option, _UNSTORED) for option in parameters(type(self))}

    def _as_argument(self) -> str:
        return str(self)

    def __str__(self) -> str:
        known = parameters(type(self))
        written = []
        unlabelled = list(known)[: self._unlabelled]
        for option, value in self._options().items():
            if value is _UNSTORED:
                continue
            text = option_text(value)
            default = known[option].default
            if option in unlabelled and value is not None:
                written.append(text)
            elif default is inspect.Parameter.empty or text != option_text(default):
                written.append(f"{option}={text}")
        name = written_name(type(self))
        return f"{name}({', '.join(written)})" if written else name

    def __eq__(self, other: object) -> bool:
        try:
            return type(other) is type(self) and vars(self) == vars(other)
        except ValueError:  # An attribute is an array, and not the very same one.
            return False

    def __hash__(self) -> int:
        return hash(type(self))


def is_built_in(cls: type) -> bool:
    """Tell whether this package defines `cls`; the output of any other class is checked."""
    return cls.__module__.startswith("shufflestats.")


def written_name(cls: type[Named]) -> str:
    """Return the name of `cls` in the notation: ``builtin_riffle`` if a user has taken ``riffle``.

    So the text of a built-in always parses back to it, and is never that of the user's class.
    """
    is_displaced = any(registry.displaced(cls.name) is cls for registry in _REGISTRIES)
    return BUILT_IN_PREFIX + cls.name if is_displaced else cls.name


def taken_names_in(text: str) -> list[str]:
    """Return the built-in names in some notation that now stand for a user's class."""
    names = sorted(set(map(canonical_name, re.findall(NAME, text))))
    return [name for name in names if any(registry.displaced(name) for registry in _REGISTRIES)]


def parameters(cls: type) -> Mapping[str, inspect.Parameter]:
    """Return the options that `cls` is built from, by name."""
    return _parameters(cls)


@cache
def _parameters(cls: type) -> Mapping[str, inspect.Parameter]:
    return {
        name: parameter
        for name, parameter in inspect.signature(cls).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def option_text(value: object) -> str:
    """Return an option's value in the notation."""
    if isinstance(value, Named):
        return value._as_argument()
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        bare = re.fullmatch(f"{NAME}|{PATH}", value) and value.lower() not in _CONSTANTS
        return value if bare else json.dumps(value, ensure_ascii=False)
    if isinstance(value, tuple) and len(value) == 2 and all(map(is_whole, value)):
        return repr(value) if isinstance(value, Span) else f"{value[0]}..{value[1]}"
    return str(value) if isinstance(value, Real) else " ".join(repr(value).split())


def written_alike(kind: str, text: str) -> ShuffleStatsError:
    """Return the error for two objects that a result could not tell apart."""
    return ShuffleStatsError(
        f"two {kind} are both written {shown(text)}. If they differ, keep each option in an "
        "attribute of the same name, as a dataclass does."
    )


def usage(cls: type[Named]) -> str:
    """Return how to write `cls`, with every option and its default."""
    options = []
    for name, option in parameters(cls).items():
        if option.default is option.empty:
            options.append(name)
        else:
            options.append(f"{name}={option_text(option.default)}")
    return f"{cls.name}({', '.join(options)})" if options else cls.name


def summary(cls: type) -> str:
    """Return the first line of the docstring that the author of `cls` wrote, if any."""
    first_line = (vars(cls).get("__doc__") or "").strip().partition("\n")[0]
    written_by_dataclass = first_line.startswith(f"{cls.__name__}(")
    return "" if written_by_dataclass else first_line.replace("`", "")


T = TypeVar("T", bound=Named)


class Registry(Generic[T]):
    """The classes of one kind, by name.

    A name stands for the class that was last given it, so a user's class takes a built-in name.

    Parameters
    ----------
    kind
        What messages call one of them.
    hint
        What to tell someone whose name resembles none of them.
    """

    def __init__(self, kind: str, hint: str) -> None:
        self.kind = kind
        self.hint = hint
        self._classes: dict[str, type[T]] = {}
        self._built_in: dict[str, type[T]] = {}
        _REGISTRIES.append(self)

    def __iter__(self) -> Iterator[type[T]]:
        return iter(list(self._classes.values()))

    def __contains__(self, name: str) -> bool:
        return self.find(name) is not None

    def find(self, name: str) -> type[T] | None:
        """Return the class that a canonical name stands for, if any."""
        if name.startswith(BUILT_IN_PREFIX):
            return self._built_in.get(name.removeprefix(BUILT_IN_PREFIX))
        return self._classes.get(name)

    def displaced(self, name: str) -> type[T] | None:
        """Return the built-in class of this name, if a user's class has taken the name."""
        built_in = self._built_in.get(name)
        return None if self._classes.get(name) is built_in else built_in

    def add(self, cls: type[T]) -> None:
        """Register `cls` under its `name`, by default its class name in snake case."""
        name = vars(cls).get("name", _WORD_BREAK.sub("_", cls.__name__))
        if not isinstance(name, str) or not re.fullmatch(NAME, name):
            raise ShuffleStatsError(
                f"{shown(name)} cannot name a {self.kind}: use letters, digits and '_'"
            )
        name = canonical_name(name)
        if name.startswith(BUILT_IN_PREFIX):
            raise ShuffleStatsError(
                f"a name that starts with {BUILT_IN_PREFIX!r} asks for a built-in {self.kind}. "
                f"Rename the class {cls.__name__}, or give it another `name`."
            )
        cls.name = name
        self._classes[name] = cls
        if is_built_in(cls):
            self._built_in[name] = cls

    def build(self, call: NameCall, text: str, nested: Callable[[Node], object] | None = None) -> T:
        """Return the object that `call`, a part of `text`, describes.

        `nested` builds the arguments that are themselves routines.
        """
        with pointing_at(text, call.column):
            name = canonical_name(call.name)
            cls = self.find(name)
            if cls is None:
                offer = suggestion(name, self._classes, self.hint)
                raise ShuffleStatsError(f"unknown {self.kind} {shown(call.name)}.{offer}")
            if inspect.isabstract(cls):
                lacking = ", ".join(sorted(getattr(cls, "__abstractmethods__", ())))
                raise ShuffleStatsError(f"the {self.kind} {name} must define {lacking}")
            options = {
                option.name: _value(argument, option, text, nested)
                for option, argument in _match(cls, call, text)
            }
            return cls(**options)


def _match(
    cls: type[Named], call: NameCall, text: str
) -> list[tuple[inspect.Parameter, CallArgument]]:
    """Pair each argument of `call` with the option it sets."""
    known = {canonical_name(name): option for name, option in parameters(cls).items()}
    by_position = iter(known)
    how = f"Write {usage(cls)}."
    given: dict[str, CallArgument] = {}
    keyword_seen = False
    for argument in call.arguments:
        with pointing_at(text, argument.column):
            if argument.keyword is None and keyword_seen:
                raise ShuffleStatsError(f"a value after a named one needs its name too. {how}")
            keyword_seen = argument.keyword is not None
            name = argument.keyword or next(by_position, None)
            if name is None:
                raise ShuffleStatsError(f"too many values for {cls.name}. {how}")
            if name not in known:
                offer = suggestion(name, known, how)
                raise ShuffleStatsError(f"{cls.name} has no option {shown(name)}.{offer}")
            if name in given:
                raise ShuffleStatsError(f"{name} is given twice")
            given[name] = argument
    for name, option in known.items():
        if option.default is option.empty and name not in given:
            raise ShuffleStatsError(f"{cls.name} needs a value for {name}. {how}")
    return [(known[name], argument) for name, argument in given.items()]


def _value(
    argument: CallArgument,
    option: inspect.Parameter,
    text: str,
    nested: Callable[[Node], object] | None,
) -> Any:
    """Return an argument as Python sees it. A bare word is a routine only where one is wanted."""
    value = argument.value
    if not isinstance(value, Node):
        return value
    word = value.name if isinstance(value, NameCall) and not value.arguments else None
    if word is not None and word.lower() in _CONSTANTS:
        return _CONSTANTS[word.lower()]
    wants_routine = re.search(r"\bShuffle\b", str(option.annotation)) is not None
    if word is not None and not (wants_routine and nested):
        return word
    if nested is None:
        raise NotationError(f"{option.name} takes a number or a word", text, argument.column)
    return nested(value)
