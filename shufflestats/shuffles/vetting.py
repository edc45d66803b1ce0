"""A short trial of users' models, for the mistakes that would give believable wrong numbers."""

import math
import warnings
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.errors import ShuffleStatsError, ShuffleStatsWarning
from shufflestats.core.named import is_built_in
from shufflestats.engine.batch import Decks, card_positions, new_decks
from shufflestats.engine.gathers import gather
from shufflestats.shuffles.consistency import ROUNDING, inconsistency
from shufflestats.shuffles.laws import law_of
from shufflestats.shuffles.step import Step, apply_checked, own_models
from shufflestats.stats.tail_bounds import hoeffding_margin

_BATCHES = 12
_DECKS_PER_BATCH = (64, 256)
_CARDS_PER_BATCH = 15_000
_DECKS_FOR_A_LAW = 10_000
_DECKS_FOR_A_PERMUTATION = 32
_DECKS_TO_FOLD = 512
_DECKS_FOR_BLINDNESS = 4_096
# Large decks get fewer trials than the numbers above, but never fewer than this.
_CARDS_PER_TEST = 500_000
_FEWEST_DECKS = 64
# The chance of refusing a sound model.
_FALSE_ALARM = 1e-9


def vet(routine: Step, n: int) -> None:
    """Refuse a routine if a user's model in it would not give independent trials."""
    for model, size in own_models(routine, n):
        _check_defaults(model)
        shuffled = partial(_shuffled_from_new, model, size)
        check_independence(shuffled, size, f"{type(model).__name__}.apply")


def vet_laws(routine: Step, n: int) -> None:
    """Refuse a routine if a user's model in it plainly does not follow its own `law`."""
    for model, size in own_models(routine, n):
        if not _follows_its_law(model, new_decks(_DECKS_FOR_A_LAW, size)):
            name = type(model).__name__
            raise ShuffleStatsError(f"{name}.law({size}) is not the law of what {name}.apply does")


def vet_log_prob(routine: Step, n: int) -> None:
    """Refuse a routine if a user's model in it plainly does not follow its own `log_prob`.

    The model is tried on its deck, and on two small ones if it takes them, since there the
    chances of all orders can be added up. One without a `log_prob` passes.
    """
    for model, size in own_models(routine, n):
        if model.log_prob(new_decks(1, size)) is None:
            continue
        _check_log_prob(model, size, "")
        # A model that halves the deck may be meant for only even decks, or only odd ones.
        for small in (3, 5) if size % 2 else (4, 6):
            if small < size and _takes(model, small):
                hint = f" If it is not meant for {small} cards, refuse them in `check`."
                _check_log_prob(model, small, hint)


def is_blind(model: Step, n: int) -> bool:
    """Tell whether a model or routine is known to move positions without looking at the cards.

    Only then is a step independent of those before it. Every built-in model is blind. A user's
    counts if it declares `permutation`, `law` or `log_prob`, and one seed makes it move the
    positions of scrambled decks just as it moves those of new ones.
    """
    return all(
        _declares_its_chances(own, size) and _moves_alike(own, size, _DECKS_FOR_BLINDNESS)
        for own, size in own_models(model, n)
    )


def laws_compose(routine: Step, n: int) -> bool:
    """Tell whether each user's model in a routine follows its `law` on shuffled cards too."""
    return all(
        _follows_its_law(model, _scrambled(_DECKS_FOR_A_LAW, size))
        for model, size in own_models(routine, n)
    )


def fixed_order(model: Step, n: int) -> Ints | None:
    """Return the one way in which a model moves the positions of any deck, or None.

    A user's `permutation` is refused if it is false. It speaks only of new cards, so it does not
    count for a model that looks at the cards, as one that sorts them does.
    """
    claimed = model.permutation(n)
    if claimed is None:
        return None
    order = np.asarray(claimed)
    if not is_built_in(type(model)):
        decks = _seeded(model, new_decks(_DECKS_FOR_A_PERMUTATION, n))
        if order.shape != (n,) or (decks != order).any():
            name = type(model).__name__
            raise ShuffleStatsError(f"{name}.permutation({n}) is not what {name}.apply does")
        if not _moves_alike(model, n, _DECKS_TO_FOLD):
            return None
    return order.astype(np.intp, copy=False)


def _seeded(model: Step, decks: Decks) -> Decks:
    return apply_checked(model, decks, np.random.default_rng(0))


def _affordable(trials: int, n: int) -> int:
    return min(trials, max(_CARDS_PER_TEST // n, _FEWEST_DECKS))


def _scrambled(trials: int, n: int) -> Decks:
    return np.random.default_rng(1).permuted(new_decks(trials, n), axis=1)


def _moves_alike(model: Step, n: int, trials: int) -> bool:
    """Tell whether one seed moves the positions of scrambled decks and of new ones alike."""
    scrambled = _scrambled(_affordable(trials, n), n)
    sources = _seeded(model, new_decks(len(scrambled), n))
    return np.array_equal(_seeded(model, scrambled), gather(scrambled, sources))


def _declares_its_chances(model: Step, n: int) -> bool:
    return (
        type(model).law is not Step.law
        or model.permutation(n) is not None
        or model.log_prob(new_decks(1, n)) is not None
    )


def _follows_its_law(model: Step, decks: Decks) -> bool:
    """Tell whether a model moves the positions of `decks` as its `law` says, if it has one."""
    trials, n = decks.shape
    law = model.law(n)
    if law is None:
        return True
    seen = law_of(gather(card_positions(decks), _seeded(model, decks)))
    allowed = hoeffding_margin(trials, _FALSE_ALARM / math.factorial(n))  # Every order at once.
    return (
        isinstance(law, Mapping)
        and all(sorted(order) == list(range(n)) and law[order] >= 0 for order in law)
        and math.isclose(sum(law.values()), 1)
        and all(law.get(order, 0) > 0 for order in seen)
        and all(abs(chance - seen.get(order, 0)) <= allowed for order, chance in law.items())
    )


def _takes(model: Step, n: int) -> bool:
    """Tell whether a model shuffles `n` cards and gives their chances, without any error."""
    try:
        model.check(n)
        with np.errstate(all="ignore"):
            return model.log_prob(_seeded(model, new_decks(_FEWEST_DECKS, n))) is not None
    except Exception:  # Nobody asked for this deck, so any failure on it is the model's right.
        return False


def _check_log_prob(model: Step, n: int, hint: str) -> None:
    produced = _seeded(model, new_decks(_affordable(_DECKS_FOR_A_LAW, n), n))
    log_prob = partial(_checked_log_prob, model, hint=hint)
    # A model is tried on up to three sizes of deck.
    reason = inconsistency(log_prob, produced, np.random.default_rng(1), _FALSE_ALARM / 3)
    if reason is not None:
        name = type(model).__name__
        raise ShuffleStatsError(
            f"{name}.log_prob is not the natural log of the chances of what {name}.apply does: "
            f"on {n:,} cards, {reason}.{hint}"
        )


def _checked_log_prob(model: Step, orders: Decks, hint: str) -> Floats:
    """Return a user's log chances of some orders, unless they are not log chances at all."""
    trials, n = orders.shape
    with np.errstate(divide="ignore"):
        logs = np.asarray(model.log_prob(orders.copy()))
    if logs.shape != (trials,) or logs.dtype.kind not in "fiu":
        problem = f"must return numbers of shape {(trials,)}, not {logs.dtype} of {logs.shape}"
    elif np.isnan(logs).any():
        problem = "returned NaN; an impossible order has -inf"
    elif (logs > ROUNDING).any():
        problem = f"returned {logs.max():.4g}, but the log of a chance is at most 0"
    else:
        return logs.astype(np.float64)
    raise ShuffleStatsError(f"on {n:,} cards, {type(model).__name__}.log_prob {problem}.{hint}")


def _check_defaults(model: Step) -> None:
    for option in getattr(model, "__dataclass_fields__", {}).values():
        written = vars(type(model)).get(option.name, option.default)
        if written is not option.default and "__dataclass_fields__" not in vars(type(model)):
            raise ShuffleStatsError(
                f"{type(model).__name__}.{option.name} would be ignored: to change a default, "
                "annotate it and decorate the class with @dataclass(frozen=True)"
            )


def _shuffled_from_new(model: Step, n: int, trials: int, rng: np.random.Generator) -> Decks:
    return apply_checked(model, new_decks(trials, n), rng)


def check_independence(
    draw: Callable[[int, np.random.Generator], Decks], n: int, method: str
) -> None:
    """Refuse a user's `method` if the decks of `n` cards that it draws depend on each other."""
    trials = int(np.clip(_CARDS_PER_BATCH // n, *_DECKS_PER_BATCH))

    def batch(seed: int) -> Decks:
        return draw(trials, np.random.default_rng(seed))

    batches = np.array([batch(seed) for seed in range(_BATCHES)])
    if (batches == batches[0]).all() and (batches[0] != batches[0, 0]).any():
        raise ShuffleStatsError(
            f"{method} gives the same batch every time, so its trials repeat. "
            "Draw from the rng that it is given, not from a seed of its own."
        )
    if _batches_differ(_traits(batches)):
        raise ShuffleStatsError(
            f"{method} makes a random decision once for a whole batch, so its trials are not "
            "independent. Draw every decision for each row."
        )
    if not np.array_equal(batches[0], batch(0)):
        message = f"{method} draws from something other than its rng, so no seed can repeat a run"
        warnings.warn(message, ShuffleStatsWarning, stacklevel=2)


def _traits(batches: Decks) -> Ints:
    """Return some numbers that describe each deck, as ``(traits, batches, trials)``."""
    decks = batches.astype(np.int32)
    positions = np.argsort(decks)
    steps = np.diff(decks)
    return np.array(
        [
            (np.diff(positions) < 0).sum(axis=2),  # Rising sequences, less one.
            (steps < 0).sum(axis=2),  # Descents.
            (steps == 1).sum(axis=2),  # Neighbours kept.
            abs(decks - np.arange(decks.shape[2])).sum(axis=2),  # Distance moved.
            decks[..., 0],
            decks[..., -1],
            positions[..., 0],
            positions[..., -1],
        ]
    )


def _batches_differ(traits: Ints) -> bool:
    """Tell whether some batch lies to one side of the rest by more than independent decks can."""
    medians = np.median(traits, axis=(1, 2), keepdims=True)
    counts = np.concatenate([traits > medians, traits < medians]).sum(axis=2)
    # If decks are independent, a batch is drawn without replacement from all of them.
    trials = traits.shape[2]
    allowed = trials * hoeffding_margin(trials, _FALSE_ALARM / counts.size)
    return bool(abs(counts - counts.mean(axis=1, keepdims=True)).max() > allowed)
