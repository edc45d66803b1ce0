"""`Start`, the class every starting order derives from, and its notation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.grammar import NameCall, TermList, parse_tree
from shufflestats.core.named import Named, Registry, is_built_in
from shufflestats.core.terms import Term
from shufflestats.core.values import canonical_name
from shufflestats.engine.batch import Decks, new_decks
from shufflestats.shuffles.base import MODELS, Shuffle, chain
from shufflestats.shuffles.notation import routine_of
from shufflestats.shuffles.parts import assumed_models
from shufflestats.shuffles.step import apply_checked, checked_permutations
from shufflestats.shuffles.vetting import check_independence, vet

STARTS: Registry[Start] = Registry("start", "`shufflestats models` lists them all.")


class Start(Named, ABC):
    """How the deck lies before it is shuffled. Subclass it and define `draw` to add your own.

    A start is drawn anew for each trial. Figures of faces, such as poker hands, read the cards as
    they come. Figures of order, such as rising sequences, are read against that trial's own start,
    as by someone who had memorised it.

    Names and options work as for `Shuffle`, so a subclass can be asked for by text too.

    Examples
    --------
    >>> import numpy as np
    >>> import shufflestats as ss
    >>> class AcesOnTop(ss.Start):
    ...     "A fair deck with its aces moved to the top."
    ...
    ...     def draw(self, trials, spec, rng):
    ...         is_ace = np.char.startswith(spec.names, "A")
    ...         return np.argsort(rng.random((trials, len(spec))) - is_ace, axis=1)
    >>> decks = ss.simulate("cut(4)", 1, start="aces_on_top")
    >>> sorted(ss.DeckSpec.parse(52).names[decks[0, -4:]].tolist())
    ['AC', 'AD', 'AH', 'AS']
    """

    # Whether every trial gets the same order.
    _is_fixed: ClassVar[bool] = False
    # Whether no measurement backs the start's details.
    _assumed: ClassVar[bool] = False
    # What its name means to a reader.
    _term: ClassVar[Term | None] = None

    def __init_subclass__(cls, register: bool = True, **options: Any) -> None:
        super().__init_subclass__(**options)
        if register:
            STARTS.add(cls)

    def check(self, spec: DeckSpec) -> None:
        """Raise `ShuffleStatsError`, with the reason, if the deck cannot start in this way."""

    def _remembered(self) -> int | None:
        """Return how many of the top cards anybody can have seen, or None for all of them."""
        return None

    @abstractmethod
    def draw(self, trials: int, spec: DeckSpec, rng: np.random.Generator) -> Decks:
        """Return a start for each trial, independently of the others.

        Parameters
        ----------
        trials : int
            How many.
        spec : DeckSpec
            The deck.
        rng : numpy.random.Generator
            The only source of randomness to use, or runs will not repeat.

        Returns
        -------
        ndarray of shape (trials, n)
            Each row holds the positions 0 to ``n - 1`` of the spec once, top first.
        """


StartLike: TypeAlias = str | Start | None


@dataclass(frozen=True)
class Fixed(Start):
    """The order of the deck spec, in every trial. This is the default."""

    _is_fixed = True

    def draw(self, trials: int, spec: DeckSpec, rng: np.random.Generator) -> Decks:
        return new_decks(trials, len(spec))


FIXED = Fixed()


@dataclass(frozen=True)
class Handled(Start, register=False):
    """A start, and then a routine whose outcome is memorised too."""

    first: Start
    routine: Shuffle

    def check(self, spec: DeckSpec) -> None:
        _vet(self.first, spec)
        self.routine.check(len(spec))
        vet(self.routine, len(spec))

    def draw(self, trials: int, spec: DeckSpec, rng: np.random.Generator) -> Decks:
        return apply_checked(self.routine, draw_checked(self.first, trials, spec, rng), rng)

    def __str__(self) -> str:
        return str(self.routine) if self.first == FIXED else f"{self.first}, {self.routine}"


def parse_start(start: Any) -> Start:
    """Return the start that some text stands for: a name, a routine, or one and then the other."""
    if start is None:
        return FIXED
    if isinstance(start, Start):
        return start
    if not isinstance(start, str) or not start.strip():
        is_class = isinstance(start, type) and issubclass(start, Start)
        hint = f": write {start.__name__}()" if is_class else ""
        raise ShuffleStatsError(
            f"a start is text such as 'woven', or a Start, not {shown(start)}{hint}"
        )
    tree = parse_tree(start)
    terms = list(tree.terms) if isinstance(tree, TermList) else [tree]
    first: Start = FIXED
    if isinstance(terms[0], NameCall):
        name = canonical_name(terms[0].name)
        if name in STARTS or name not in MODELS:
            first = STARTS.build(terms[0], start)
            del terms[0]
    return Handled(first, chain(routine_of(term, start) for term in terms)) if terms else first


def start_for(start: StartLike, spec: DeckSpec) -> Start:
    """Return a user's start, if it suits the deck."""
    parsed = parse_start(start)
    _vet(parsed, spec)
    return parsed


def is_fixed(start: Start) -> bool:
    """Tell whether a start is known to give every trial the same order."""
    return is_built_in(type(start)) and start._is_fixed


def remembered_in(start: Start) -> int | None:
    """Return how many of a start's top cards are remembered, or None if all of them are.

    A routine that follows a start moves the cards that were seen, so all then count.
    """
    return start._remembered()


def assumed_in(start: Start) -> tuple[str, ...]:
    """Return the names of the parts of a start whose details no measurement backs."""
    if isinstance(start, Handled):
        return (*assumed_in(start.first), *assumed_models(start.routine))
    return (start.name,) if start._assumed else ()


def terms_of(start: Start) -> tuple[Term, ...]:
    """Return the term that explains a built-in start's name, if it needs one."""
    first = start.first if isinstance(start, Handled) else start
    return (first._term,) if first._term and is_built_in(type(first)) else ()


def in_words(start: Start) -> str:
    """Return how a start leaves the deck: in a player's words, or else in the notation."""
    if not (terms := terms_of(start)):
        return str(start)
    then = f"; then {start.routine}" if isinstance(start, Handled) else ""
    return f"{terms[0].meaning}{then}"


def draw_checked(start: Start, trials: int, spec: DeckSpec, rng: np.random.Generator) -> Decks:
    """Draw a start, making sure that a user's holds each card once."""
    drawn = start.draw(trials, spec, rng)
    if is_built_in(type(start)):
        return drawn
    method = f"{type(start).__name__}.draw"
    return checked_permutations(drawn, new_decks(trials, len(spec)), method)


def _vet(start: Start, spec: DeckSpec) -> None:
    """Refuse a start that does not suit the deck, or a user's whose trials are not independent."""
    start.check(spec)
    if not is_built_in(type(start)):

        def draw(trials: int, rng: np.random.Generator) -> Decks:
            return draw_checked(start, trials, spec, rng)

        check_independence(draw, len(spec), f"{type(start).__name__}.draw")
