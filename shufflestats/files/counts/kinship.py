"""Whether the outcomes in one line of counts are all of a kind, and so equally likely."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from string import ascii_lowercase

import numpy as np

from shufflestats.cards.names import card_code
from shufflestats.core.arrays import Ints
from shufflestats.files.counts.labels import side_called
from shufflestats.files.source import Origin

_RANK = re.compile(r"[2-9tjqka]|10|ace|jack|queen|king|joker", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(min(imum)?|max(imum)?|range|spread|median|avg|var(iance)?|sd|sigma|error|df|time|elapsed|"
    r"took|duration|seconds|ms)([ _](count|time|taken|ms|s))?",
    re.IGNORECASE,
)
_BIN = re.compile(r"([0-9]+)(?: ?(?:-|\u2013|\.\.|to) ?([0-9]+))?")
_OPEN_BIN = re.compile(r"[0-9]+(\+| or \w+)|[<>≤≥]=? ?[0-9]+")
# A plural says that the labels are numbers of something, such as "lands".
_PLURAL = re.compile(r"\b(?!results|counts|times|shuffles|trials|runs)[a-z]{3,}s\b", re.IGNORECASE)
# By these factors, the counts of a histogram's tails and of rare categories fall short.
_STEEP = 4
_VERY_STEEP = 20
# The square root of a count has a standard error of 1/2.
_ROOTS_APART = 2.5


def unknown_names(labels: Sequence[str]) -> list[int]:
    """Return which labels stand outside a series of the others, or name a summary at an end.

    Examples
    --------
    >>> unknown_names(["n", "a", "b", "c"]), unknown_names(["Ann", "Bo", "time"])
    ([0], [2])
    >>> unknown_names(["A", "2", "3", "K"]), unknown_names(["Ann", "Max", "Bo"])
    ([], [])
    """
    if all(map(is_a_card, labels)):
        return []
    forms = [re.sub("[0-9]+(st|nd|rd|th)?", "0", label.lower()) for label in labels]
    letters = set(takewhile(forms.__contains__, ascii_lowercase))
    numbered = {form for form, _ in Counter(form for form in forms if "0" in form).most_common(1)}
    for series in (letters, numbered):
        members = [at for at, form in enumerate(forms) if form in series]
        if len(members) > 1 and members[-1] - members[0] < len(members):
            others = [at for at, form in enumerate(forms) if form not in series]
            return [at for at in others if not _is_a_bin(labels[at])]
    return [at for at in (0, len(labels) - 1) if _SUMMARY.fullmatch(labels[at])]


def _is_a_bin(label: str) -> bool:
    return bool(_BIN.fullmatch(label) or _OPEN_BIN.fullmatch(label))


def is_a_card(label: str) -> bool:
    """Tell whether a label names a playing card or a rank."""
    return bool(_RANK.fullmatch(label) or card_code(label, even_words=True))


def check_equally_likely(labels: Sequence[str], counts: Ints, title: str, origin: Origin) -> None:
    """Refuse bins of unequal widths, and what looks like a histogram or a list of categories."""
    bins = [found for found in map(_BIN.fullmatch, labels) if found]
    widths = {int(found[2] or found[1]) - int(found[1]) for found in bins}
    if not side_called(title) and _is_a_histogram(labels, counts, title):
        raise origin.error(
            "these look like counts of outcomes that are not equally likely, such as the lands in "
            "a hand. Test those with odds --tally. If each is one card or position, say so with "
            f"--deck {len(counts)}"
        )
    if (len(bins) == len(labels) and len(widths) > 1) or any(map(_OPEN_BIN.fullmatch, labels)):
        raise origin.error(
            "its ranges differ in width, so they are not equally likely. Give a count for each "
            "card or position, or the width of each range, as in --deck 1-10:10,11-52:42"
        )


def _is_a_histogram(labels: Sequence[str], counts: Ints, title: str) -> bool:
    """Tell whether counts fall off steeply, in a way that their labels make natural."""
    # One count alone may be high because a card sticks, or 0 because it always moves.
    high = np.sort(counts)[-2]
    low = counts[counts > 0].min(initial=high)

    def dwarfs(count: int, factor: int) -> bool:
        return bool(high > factor * count and np.sqrt(high) - np.sqrt(count) > _ROOTS_APART)

    if all(label[:1].isdecimal() for label in labels):
        is_humped = dwarfs(max(counts[0], counts[-1]), _STEEP)
        are_amounts = bool(_PLURAL.search(" ".join([title, *labels]).replace("_", " ")))
        return is_humped or (are_amounts and dwarfs(low, _STEEP))
    are_names = any(len(label) > 1 and not is_a_card(label) for label in labels)
    return are_names and dwarfs(low, _VERY_STEEP)
