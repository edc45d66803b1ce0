"""`Shuffle`, the class every model and routine derives from."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.named import Named, Registry, is_built_in
from shufflestats.engine.batch import (
    Decks,
    are_permutations,
    as_batch,
    as_orders,
    card_positions,
    index_dtype,
)
from shufflestats.engine.gathers import gather, permute
from shufflestats.shuffles.interleavings import InterleavingWeights
from shufflestats.shuffles.laws import Law
from shufflestats.shuffles.logspace import where_possible

MODELS: Registry[Shuffle] = Registry("model", "`shufflestats models` lists them all.")

# The methods by which a model says something about what its `apply` does.
_CLAIMS = ("permutation", "law", "entropy_bound", "log_prob", "_interleaving_weights")


class Part(NamedTuple):
    """A routine inside a composite one.

    Attributes
    ----------
    routine : Shuffle
        What is done.
    times : int
        How many times in a row.
    packet_sizes : function or None
        Where it is done to some packets, from the size of the deck to the sizes that they can
        have. None means that it is done to the whole deck.
    """

    routine: Shuffle
    times: int = 1
    packet_sizes: Callable[[int], list[int]] | None = None

    def sizes(self, n: int) -> list[int]:
        """Return each number of cards that it can be done to, in a deck of `n`."""
        return [n] if self.packet_sizes is None else self.packet_sizes(n)


class Shuffle(Named, ABC):
    """A way of shuffling. Subclass it and define `apply` to add your own.

    ``a >> b`` does `a` and then `b`, and ``a * 7`` does `a` seven times. ``str`` gives the
    routine notation.

    A subclass is registered under its class name in snake case, or under its `name` attribute,
    and can then be written in any routine. The fields of a dataclass become its options.
    A name stands for the class that was last given it. If you take a built-in name such as
    ``riffle``, the built-in model is still there as ``builtin_riffle``.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> import numpy as np
    >>> import shufflestats as ss
    >>> @dataclass(frozen=True)
    ... class MaybeFlip(ss.Shuffle):
    ...     "Turn the order round, or leave it."
    ...
    ...     chance: float = 0.5
    ...
    ...     def apply(self, decks, rng):
    ...         flipped = rng.random((len(decks), 1)) < self.chance
    ...         return np.where(flipped, decks[:, ::-1], decks)
    >>> ss.simulate("maybe_flip(chance=1), cut(1)", trials=1, deck=4)
    array([[2, 1, 0, 3]], dtype=uint8)
    >>> print(MaybeFlip(0.1) * 2 >> ss.Cut())
    maybe_flip(chance=0.1)*2, cut
    """

    # Whether no measurement backs the model's details.
    _assumed: ClassVar[bool] = False
    # Whether this is only notation for its parts, as a comma or a star is, with no name of its own.
    _anonymous: ClassVar[bool] = False

    def __init_subclass__(cls, register: bool = True, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not is_built_in(cls):
            _drop_inherited_claims(cls)
        if register:
            MODELS.add(cls)

    @abstractmethod
    def apply(self, decks: Decks, rng: np.random.Generator) -> Decks:
        """Shuffle each deck of a batch, independently of the others.

        Parameters
        ----------
        decks : ndarray of shape (trials, n)
            ``decks[t, p]`` is the starting position of the card now at position ``p``.
            Given only some of the cards, as inside `Split`, a model sees them numbered from 0
            in their starting order.
        rng : numpy.random.Generator
            The only source of randomness to use, or runs will not repeat.

        Returns
        -------
        ndarray of shape (trials, n)
            The shuffled decks. Built-in models leave `decks` as it was; yours need not.
        """

    def check(self, n: int) -> None:
        """Raise `ShuffleStatsError` if this shuffle cannot be done to `n` cards."""

    def permutation(self, n: int) -> Ints | None:
        """Return the order this shuffle always leaves `n` new cards in, or None if it varies."""
        return None

    def law(self, n: int) -> Law | None:
        """Return the chance of each order (a tuple) of up to 7 new cards, or None if unknown."""
        order = self.permutation(n)
        return None if order is None else {tuple(np.asarray(order).tolist()): 1.0}

    def log_prob(self, orders: ArrayLike) -> Floats | None:
        """Return the natural log of the chance that this shuffle leaves new cards in each order.

        Parameters
        ----------
        orders : array or list of shape (trials, n)
            Each row holds the starting positions 0 to ``n - 1``, as `simulate` returns them.

        Returns
        -------
        ndarray of shape (trials,), or None
            -inf where an order is impossible. None if the chances are not known.

        Examples
        --------
        >>> import numpy as np
        >>> import shufflestats as ss
        >>> np.exp(ss.Riffle().log_prob([[0, 1, 2], [1, 0, 2], [2, 1, 0]]))
        array([0.5  , 0.125, 0.   ])
        >>> print(ss.Wash().log_prob([[0, 1, 2]]))
        None
        """
        batch = as_orders(orders)
        self.check(batch.shape[1])
        return _log_prob_if_fixed(self, batch)

    def entropy_bound(self, n: int) -> float:
        """Return an upper bound on log2 of the number of orders this shuffle can produce.

        `compare` certifies a distance from it, so when in doubt leave it at infinity.
        """
        return math.inf if self.permutation(n) is None else 0.0

    def _size(self) -> tuple[int, int]:
        """Return the number of steps in this routine, and how deeply it is nested."""
        return 1, 0

    def _caveat(self) -> str:
        """Return a sentence that must go with any verdict on this model, or nothing."""
        return ""

    def _interleaving_weights(self, n: int) -> InterleavingWeights | None:
        """Return this shuffle's law on `n` cards as weights on two-packet riffles, if it is one."""
        return None

    def _parts(self) -> tuple[Part, ...]:
        """Return the routines that this one is made of, in order. Read it by `parts_of`."""
        return ()

    def __rshift__(self, other: Shuffle) -> Shuffle:
        from shufflestats.shuffles.compose import chain

        return chain([self, other]) if isinstance(other, Shuffle) else NotImplemented

    def __mul__(self, times: int) -> Shuffle:
        from shufflestats.shuffles.compose import repeat

        return repeat(self, times)

    def __rmul__(self, times: int) -> Shuffle:
        return self * times


class Model(Shuffle, register=False):
    """A built-in shuffle, which checks its input before any kernel sees it."""

    def apply(self, decks: Decks, rng: np.random.Generator) -> Decks:
        batch = as_batch(decks)
        self.check(batch.shape[1])
        return self._shuffle(batch, rng)

    @abstractmethod
    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        """Draw the decisions for every deck, and hand them to a primitive."""

    def log_prob(self, orders: ArrayLike) -> Floats | None:
        batch = as_orders(orders)
        self.check(batch.shape[1])
        return self._log_prob(batch)

    def _log_prob(self, orders: Decks) -> Floats | None:
        """Return the log chance of each of some checked orders, or None if it is not known."""
        return _log_prob_if_fixed(self, orders)

    def _merged(self, following: Shuffle) -> Model | None:
        """Return one step with the law of this one and then `following`, if there is one."""
        return None

    def _require(self, cards: int, n: int) -> None:
        if n < cards:
            raise ShuffleStatsError(f"{self} needs at least {cards:,} cards, but has {n:,}")


class FixedModel(Model, register=False):
    """A built-in shuffle with no chance in it."""

    @abstractmethod
    def _order(self, cards: Ints) -> Ints:
        """Return `cards`, the numbers ``0..n-1``, as this shuffle leaves them."""

    def permutation(self, n: int) -> Ints:
        self.check(n)
        return np.ascontiguousarray(self._order(np.arange(n)))

    def _shuffle(self, decks: Decks, rng: np.random.Generator) -> Decks:
        # A user's class that has its own `apply` loses `permutation`, yet may call `super().apply`.
        declared = (vars(cls).get("permutation") for cls in type(self).__mro__)
        permutation = next(one for one in declared if one and one is not Shuffle.permutation)
        order = permutation.__get__(self)(decks.shape[1])
        return permute(decks, order.astype(np.uint16))


def parts_of(routine: Shuffle) -> tuple[Part, ...]:
    """Return the routines that a composite is made of, in order.

    A single model has none. Nor has a user's subclass of a composite, which may do anything.
    """
    return routine._parts() if is_built_in(type(routine)) else ()


def own_models(routine: Shuffle, n: int) -> list[tuple[Shuffle, int]]:
    """Return each user's model in a routine once, with the number of cards that it is done to."""
    if not is_built_in(type(routine)):
        return [(routine, n)]
    found = {}
    for part in parts_of(routine):
        for size in part.sizes(n):
            for model, cards in own_models(part.routine, size):
                found[id(model), cards] = (model, cards)
    return list(found.values())


def _drop_inherited_claims(cls: type[Shuffle]) -> None:
    """Forget what the parents of a user's class claim about an `apply` that it has replaced."""
    stale = set(_CLAIMS)
    for ancestor in cls.__mro__:
        stale -= set(vars(ancestor))
        if "apply" in vars(ancestor):
            if not is_built_in(ancestor):
                for claim in stale:
                    setattr(cls, claim, getattr(Shuffle, claim))
            return


def _log_prob_if_fixed(model: Shuffle, orders: Decks) -> Floats | None:
    """Return 0 for the one order that a fixed shuffle leaves and -inf for the rest, or None."""
    n = orders.shape[1]
    order = model.permutation(n)
    if order is None:
        return None
    if np.shape(order) != (n,):
        raise ShuffleStatsError(f"{type(model).__name__}.permutation({n}) must list {n:,} cards")
    return where_possible((orders == np.asarray(order)).all(axis=1), 0.0)


def apply_checked(step: Shuffle, decks: Decks, rng: np.random.Generator) -> Decks:
    """Apply `step`, making sure that a user's model returns the same cards."""
    if is_built_in(type(step)):
        return step.apply(decks, rng)
    return checked_permutations(
        step.apply(decks.copy(), rng), decks, f"{type(step).__name__}.apply"
    )


def checked_permutations(returned: object, decks: Decks, method: str) -> Decks:
    """Return what a user's `method` gave, if that is a batch of permutations like `decks`."""
    if not isinstance(returned, np.ndarray):
        raise ShuffleStatsError(
            f"{method} must return the shuffled decks as an array, not {type(returned).__name__}"
        )
    if returned.shape != decks.shape or returned.dtype.kind not in "iu":
        raise ShuffleStatsError(
            f"{method} must return integers of shape {decks.shape}, "
            f"not {returned.dtype} of shape {returned.shape}"
        )
    if not are_permutations(returned):
        raise ShuffleStatsError(
            f"{method} lost or repeated a card: each deck must stay a permutation"
        )
    return np.array(returned, dtype=decks.dtype, order="C")


def apply_to_some_cards(step: Shuffle, cards: Decks, rng: np.random.Generator) -> Decks:
    """Apply `step` to rows that hold any starting positions, not just 0 to ``size - 1``.

    A user's model sees each row renumbered from 0, in the cards' starting order. So it can tell
    how they lie, and can still use a card as an index.
    """
    size = cards.shape[1]
    if not own_models(step, size):
        return step.apply(cards, rng)
    places = np.argsort(cards, axis=1, kind="stable").astype(index_dtype(size))
    ranks = card_positions(places)
    return gather(gather(cards, places), apply_checked(step, ranks, rng))


def log2_factorial(n: int) -> float:
    """Return log2(n!), the bits that a fair shuffle of `n` cards takes."""
    return math.lgamma(n + 1) / math.log(2)
