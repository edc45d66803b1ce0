"""The tests of the order of deep records, such as shoes dealt to the cut card.

Each test guesses at every card from those before it. If the dealer is fair, the chance of a hit is
the share of the undealt cards that the guess covers, however deep the shoe is dealt and why.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TypeAlias

import numpy as np

from shufflestats.core import terms
from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.stats.evalues import pvalue_from
from shufflestats.stats.stopped_draws import hits_log_e_value
from shufflestats.studies.audit.batteries.battery import AuditBattery
from shufflestats.studies.audit.findings import Finding, combined_by_evidence, event_and_how_often
from shufflestats.studies.audit.samples.hands import HandSample

BATTERY: AuditBattery[HandSample] = AuditBattery()

# How many cards back a guess looks. Each riffle about doubles the gap between old neighbours.
_WINDOWS = (1, 4, 16)
# Of fewer names, nearly every one is next to one that has just come.
_FEWEST_NAMES = 20
_CELLS_AT_ONCE = 2_000_000

# From the class of each card, as flags of shape (shoes, places, classes), to the classes that are
# guessed at each place. A guess may use only earlier places, and the shoe before.
Guess: TypeAlias = Callable[[Flags], Flags]


@BATTERY.test(
    "clumps",
    "clumps",
    "whether like cards come together, or keep apart",
    label_terms=(terms.CLUMP,),
    applies=lambda shoes: bool(shoes.traits),
)
def clumps(shoes: HandSample, rng: np.random.Generator) -> Finding:
    """Test whether cards of one name, rank, suit, value or group come together, or keep apart."""
    parts: list[Finding] = []
    for trait in shoes.traits:
        members = np.array(list(trait.classes.values())).T
        shares = shoes.copies @ members / shoes.n
        guesses: dict[str, Guess] = {}
        for window in _WINDOWS:
            event = f"a card's {trait.label} is one that was common among the {window} before it"
            if window == 1:
                event = f"a card has the same {trait.label} as the one before"
            guesses[event] = partial(_common_of_late, window=window, shares=shares)
        parts += _findings(shoes, members, guesses)
    return combined_by_evidence(parts)


@BATTERY.test(
    "neighbours_kept",
    "neighbours kept",
    "whether cards that touched still do",
    label_terms=(terms.NEIGHBOURS,),
    applies=lambda shoes: len(shoes.names) >= _FEWEST_NAMES,
)
def neighbours_kept(shoes: HandSample, rng: np.random.Generator) -> Finding:
    """Test whether cards that touched in the starting order still come near each other."""
    guesses: dict[str, Guess] = {}
    for window in _WINDOWS:
        near = "straight" if window == 1 else f"within {window} places"
        for step, side in ((1, "above"), (-1, "below")):
            event = f"a card comes {near} after the one {side} it in the starting order"
            guesses[event] = partial(_next_to_recent, window=window, step=step)
    return combined_by_evidence(
        list(_findings(shoes, np.eye(len(shoes.names), dtype=np.bool_), guesses))
    )


@BATTERY.test(
    "last_shoe",
    "pairs from the last shoe",
    "whether cards follow each other as in the shoe before",
    applies=lambda shoes: len(shoes.names) >= _FEWEST_NAMES and shoes.trials > 1,
)
def last_shoe(shoes: HandSample, rng: np.random.Generator) -> Finding:
    """Test whether cards that touched in one shoe touch again in the next."""
    guesses = {"two cards touch that also touched in the shoe before": _touched_last_time}
    return combined_by_evidence(
        list(_findings(shoes, np.eye(len(shoes.names), dtype=np.bool_), guesses))
    )


def _findings(shoes: HandSample, members: Flags, guesses: Mapping[str, Guess]) -> Iterator[Finding]:
    """Test each guess, given by its event in words. `members` has the class of each name (row)."""
    copies = shoes.copies @ members
    class_of = np.vstack([members, np.zeros(len(copies), dtype=np.bool_)])  # With the filler.
    cards_left = shoes.n - np.arange(shoes.drawn)
    hits = dict.fromkeys(guesses, 0)
    expected = dict.fromkeys(guesses, 0.0)
    step = max(_CELLS_AT_ONCE // (shoes.drawn * len(copies)), 1)
    for start in range(0, shoes.trials, step):
        overlap = min(start, 1)  # The shoe before is there only to guess from.
        cards = shoes.cards[start - overlap : start + step]
        classes = class_of[cards]
        undealt = copies.astype(np.int16) - _dealt_before(classes)
        undealt[cards == len(shoes.names)] = 0  # No card was dealt there, so no guess is scored.
        for event, guess in guesses.items():
            guessed = guess(classes)
            guessed[:overlap] = False
            hits[event] += int(np.count_nonzero(guessed & classes))
            expected[event] += (undealt * guessed).sum(axis=(0, 2)) @ (1 / cards_left)
    for event in guesses:
        log_e_value = hits_log_e_value(hits[event], expected[event], int(shoes.lengths.sum()))
        words = event_and_how_often(event, hits[event], expected[event])
        yield Finding(pvalue_from(log_e_value), words, log_e_value)


def _dealt_before(classes: Flags) -> Ints:
    """Count the cards of each class before each place."""
    return np.asarray(classes.cumsum(axis=1, dtype=np.int16) - classes)


def _recent(classes: Flags, window: int) -> Ints:
    """Count the cards of each class in the `window` before each place."""
    counts = np.zeros(classes.shape, dtype=np.uint8)
    for lag in range(1, window + 1):
        counts[:, lag:] += classes[:, :-lag]
    return counts


def _common_of_late(classes: Flags, window: int, shares: Floats) -> Flags:
    """Guess the classes that had more than their `shares` of the last `window` cards."""
    return np.asarray(_recent(classes, window) > (window * shares).astype(np.uint8))


def _next_to_recent(names: Flags, window: int, step: int) -> Flags:
    """Guess the names that lie a `step` on, in the starting order, from the last `window` cards."""
    return np.roll(_recent(names, window) > 0, step, axis=2)


def _touched_last_time(names: Flags) -> Flags:
    """Guess the names that, in the shoe before, touched that of the card just dealt."""
    flags = names.astype(np.float32)
    followed = flags[:, :-1].transpose(0, 2, 1) @ flags[:, 1:]
    touched = followed + followed.transpose(0, 2, 1)
    guessed = np.zeros_like(names)
    guessed[1:, 1:] = flags[1:, :-1] @ touched[:-1] > 0
    return guessed
