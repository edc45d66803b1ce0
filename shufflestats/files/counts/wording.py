"""The cards in the label of an order, however they are parted and whatever is said beside them."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import add

from shufflestats.cards.names import card_code, joined_codes
from shufflestats.core.errors import shown
from shufflestats.files.counts.entries import APOSTROPHE, CountLine, fields_of
from shufflestats.files.counts.kinship import is_a_card
from shufflestats.files.majority import commonest
from shufflestats.files.source import Origin

Order = tuple[str, ...]

_FILLER = re.compile(r"order|permutation|result|appeared|occurred|came|count|times", re.IGNORECASE)
_JOINER = re.compile(r"(?<=\w)[-_/><]+(?=\w)")
_SINGLE_QUOTE = rf"(?!{APOSTROPHE})'"
_BETWEEN_NAMES = re.compile(rf"[\t,;|:=()\[\]{{}}\">→]|{_SINGLE_QUOTE}|\s-\s")
# Cards with nothing between them: ASKH, P1P2, AnnBob, 0102.
_RUN_TOGETHER: tuple[Callable[[str], list[str]], ...] = (
    joined_codes,
    re.compile(r"[A-Za-z]+[0-9]+").findall,
    re.compile(r"[A-Z][a-z]+").findall,
    re.compile(r"0[1-9]").findall,
)


def with_names_whole(label: Order, entry: CountLine) -> Order:
    """Rejoin the words of a label that no comma, quote or bracket parts, as in "Song A, Song B"."""
    phrases = {fields_of(piece) for piece in _BETWEEN_NAMES.split(entry.text)} - {(), label}
    names = []
    while label:
        size = max((len(words) for words in phrases if label[: len(words)] == words), default=1)
        names.append(" ".join(label[:size]))
        label = label[size:]
    return tuple(names)


def cards_of(labels: Sequence[Order]) -> list[Order]:
    """Return the cards of each label: its words, or the parts of its only word."""
    orders = [tuple(word for word in label if not _FILLER.fullmatch(word)) for label in labels]
    captions = _unmoved_words(orders)
    rest = [tuple(word for word in order if word not in captions) for order in orders]
    # Beside other letters, one that never moves may be a card.
    is_unlike = str.isdecimal if any(len(word) == 1 for word in captions) else _is_a_symbol
    if all(len(order) == 1 or all(map(is_unlike, order)) for order in rest):
        orders = rest
    if all(map(_are_ranks_and_suits, orders)):
        return [tuple(map(add, order[::2], order[1::2])) for order in orders]
    if commonest(map(len, orders)) != 1:
        return orders
    words = ["".join(order) for order in orders]
    for split in _RUN_TOGETHER:
        parted = [tuple(split(word)) for word in words]
        if list(map("".join, parted)) == words and min(map(len, parted)) > 1:
            return parted
    longest = max(map(len, words))
    if longest > 2 and all(map(str.isdecimal, words)) and any("0" in word for word in words):
        # A spreadsheet makes 12 of 012.
        words = [word.zfill(longest) if len(word) == longest - 1 else word for word in words]
    return [tuple(_JOINER.split(word) if _JOINER.search(word) else word) for word in words]


def check_words_are_cards(orders: Sequence[Order], entry: CountLine, origin: Origin) -> None:
    """Refuse words that never move or never part: a caption or one name, or else a gross fault."""
    neighbours = set.intersection(*(set(pairwise(order)) for order in orders))
    pairs = {" ".join(pair) for pair in neighbours if not all(map(_is_a_symbol, pair))}
    written = re.sub(_SINGLE_QUOTE, "", entry.text)
    doubtful = _unmoved_words(orders) | {pair for pair in pairs if pair in written}
    if doubtful and len(orders) > 1:
        raise origin.error(
            f"every order has {shown(min(doubtful))}, in one place or in one piece. Drop words "
            "that are no cards, and put commas between names of several words. If each word is a "
            "card, list them with --deck"
        )


def _are_ranks_and_suits(order: Order) -> bool:
    """Tell whether some words are several playing cards, each in two pieces, as in "A S K H"."""
    codes = map(card_code, map(add, order[::2], order[1::2]))
    return len(order) > 2 and len(order) % 2 == 0 and all(codes)


def _unmoved_words(orders: Sequence[Order]) -> set[str]:
    places = zip(*orders, strict=False) if len(orders) > 1 else ()
    unmoved = {words[0] for words in places if len(set(words)) == 1}
    return {word for word in unmoved if not _is_a_symbol(word) or _is_stray_letter(word, orders[0])}


def _is_stray_letter(word: str, order: Order) -> bool:
    """Tell whether a word is a letter with no neighbour in the alphabet, as in "P(1, 2, 3)"."""
    if len(word) > 1 or not word.isalpha() or is_a_card(word):
        return False
    return {chr(ord(word) - 1), chr(ord(word) + 1)}.isdisjoint(order)


def _is_a_symbol(word: str) -> bool:
    return len(word) == 1 or word.isdecimal() or is_a_card(word)
