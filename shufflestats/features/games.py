"""What a shuffle means in play: cards guessed right, solitaire won, opening hands and clumps.

`marks` tells for each starting position whether it holds the kind of card that is followed.
"""

from functools import partial

import numpy as np

from shufflestats.core import terms
from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.core.layout import plural
from shufflestats.engine.batch import Decks
from shufflestats.exact import fair, games
from shufflestats.features import play
from shufflestats.features.feature import Event, Feature
from shufflestats.features.order import rising_sequences


# Kernels are called through plain functions here, which can be pickled and take keywords.
def _longest_run_guesses(decks: Decks) -> Ints:
    return play.longest_run_guesses(decks)


def _up_down_guesses(decks: Decks) -> Ints:
    return play.up_down_guesses(decks)


# By the rule of guessing. On a fair deck every rule that names an unseen card does equally well.
RIGHT_GUESSES = {
    rule: Feature("right guesses", read, games.guesses_law, terms=(terms.RIGHT_GUESSES,))
    for rule, read in [("longest_run", _longest_run_guesses), ("up_down", _up_down_guesses)]
}


def _new_age_wins(positions: Decks) -> Ints:
    """Return 1 for each deck that wins: those with at most half as many sequences as cards."""
    return np.asarray(2 * rising_sequences(positions) <= positions.shape[1], dtype=np.int64)


def _new_age_law(n: int) -> Floats:
    """Return even chances: reversing an even deck turns each win into a loss."""
    return np.array([0.5, 0.5])


NEW_AGE_WINS = Feature(
    "New Age wins", _new_age_wins, _new_age_law, of_positions=True, terms=(terms.NEW_AGE,)
)


def opening_hand(kind: str, marks: Flags, drawn: int) -> Feature:
    """Return the number of cards of a kind among the top `drawn`."""
    most = min(int(marks.sum()), drawn)
    return Feature(
        f"count of {kind} in the top {drawn}",
        partial(_marked_on_top, marks=marks, drawn=drawn),
        partial(fair.hypergeometric_law, marked=int(marks.sum()), drawn=drawn),
        familiar=partial(_hand_events, kind=kind, held=np.arange(most + 1)),
    )


def _marked_on_top(decks: Decks, marks: Flags, drawn: int) -> Ints:
    return np.asarray(marks[decks[:, :drawn]].sum(axis=1))


def plural_kind(kind: str) -> str:
    """Return "lands" for "land", and "cards of H" for a rank or a suit."""
    if len(kind) <= 2 or not kind[-1].isalpha():
        return f"cards of {kind}"
    return kind if kind.endswith("s") else plural(kind)


def _hand_events(n: int, kind: str, held: Ints) -> list[Event]:
    """Return the opening hands that players fear or hope for, given the count in each value."""
    cards = plural_kind(kind)
    return [
        Event(f"0 or 1 {cards}", "hands", held <= 1),
        Event(f"2 to 4 {cards}", "hands", (held >= 2) & (held <= 4)),
        Event(f"5 or more {cards}", "hands", held >= 5),
    ]


def draws(kind: str, marks: Flags, cards: int, then: int) -> Feature:
    """Return the count of a kind in the top `cards`, and then a binary digit for each next draw."""
    return Feature(
        f"{kind} in the top {cards} and the next {then} draws",
        partial(_draws, marks=marks, cards=cards, then=then),
        partial(games.draws_law, marked=int(marks.sum()), cards=cards, then=then),
        familiar=partial(_draw_events, kind=kind, cards=cards, then=then),
    )


def _draws(decks: Decks, marks: Flags, cards: int, then: int) -> Ints:
    return play.hand_and_draws(decks, marks, cards, then)


def _draw_events(n: int, kind: str, cards: int, then: int) -> list[Event]:
    held, series = np.divmod(np.arange((cards + 1) << then), 2**then)
    events = _hand_events(n, kind, held)
    if then > 1:
        drawn = np.bitwise_count(series)
        in_the_draws = f"{plural_kind(kind)} among the next {then} draws"
        events.append(Event(f"no {in_the_draws}", "games", drawn == 0))
        events.append(Event(f"{then - 1} or more {in_the_draws}", "games", drawn >= then - 1))
    return events


def longest_clump(kind: str, marks: Flags) -> Feature:
    """Return the most cards of a kind that lie together anywhere in the deck."""
    return Feature(
        f"longest clump of {kind}",
        partial(_longest_clump, marks=marks),
        partial(games.longest_clump_law, marked=int(marks.sum())),
        familiar=partial(_clump_events, kind=kind, marked=int(marks.sum())),
        terms=(terms.CLUMP,),
    )


def _longest_clump(decks: Decks, marks: Flags) -> Ints:
    return play.longest_clump(decks, marks)


def _clump_events(n: int, kind: str, marked: int) -> list[Event]:
    """Return a run of each length or more, first that which about a quarter of fair decks have."""
    at_least = np.cumsum(games.longest_clump_law(n, marked)[::-1])[::-1]
    runs = np.arange(marked + 1)
    lengths = sorted(range(min(2, marked), marked + 1), key=lambda run: abs(at_least[run] - 0.25))
    return [
        Event(f"{run} or more {plural_kind(kind)} in a row", "decks", runs >= run)
        for run in lengths
    ]
