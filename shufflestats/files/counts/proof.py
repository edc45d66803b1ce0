"""Accepting or refusing a proposal.

Margins prove a table, and one set of cards proves a list of orders. Nothing can prove a single
line of counts, so its labels must leave no doubt, or else the doubt goes with it as a `Rival`.
"""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shufflestats.cards.names import card_code, is_joker
from shufflestats.cards.spec import DeckSpec
from shufflestats.core.arrays import Ints
from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.core.limits import MAX_CARDS
from shufflestats.files.counts import words
from shufflestats.files.counts.grid import DROP_IT, Grid, choice, name_of
from shufflestats.files.counts.words import NoReadingError, Proof, is_symbol, natural_key, wholes
from shufflestats.files.tally import Rival, Side, Tally

_OPPOSITE: dict[Side, Side] = {"card": "position", "position": "card", "": ""}
_KIND = re.compile(r"(?i)kind|type|category|class|group|colou?r|rarity|tier|cost")
_PLURAL = re.compile(r"(?i)\b(?!counts|times|results)([a-z]{3,}s|sum|roll)\b")
_ALPHABET = "abcdefghijklmnopqrstuvwxyz"
# People run a multiple of this many shuffles, and a part of a list seldom adds up to one.
_ROUND_NUMBER = 1_000
# Beside counts this low, an outcome that is not listed can well have had none.
_NEXT_TO_NONE = 2
# A number that falls short of counts by this factor is no such count, but for a gross fault.
_STEEP = 4


class Counts(NamedTuple):
    """The counts that a proposal takes from some `places` among the columns of a grid.

    The labels of `rows` and `columns` may be none. The `title` is that of the rows' labels.
    """

    counts: Ints
    rows: list[str]
    title: str
    columns: list[str]
    grid: Grid
    places: Sequence[int]


class Reading(NamedTuple):
    """A proposal that was accepted."""

    proof: Proof
    tally: Tally
    found: Counts


@dataclass
class DisprovedError(NoReadingError):
    """Counts were `found`, but fail their proof. If only a total is wrong, they have a `tally`."""

    found: Counts | None = None
    tally: Tally | None = None


def prove_table(found: Counts, deck: DeckSpec | None) -> Reading:
    """Accept counts in which each row, or each column, holds every shuffle once."""
    rows, row_title = _shortened(found.rows, found.title)
    columns, column_title = _shortened(found.columns, "")
    if len(set(rows)) < len(rows) or len(set(columns)) < len(columns):
        raise NoReadingError("its labels repeat. Give one table a file", proof=Proof.NOTHING)
    side = words.side_called(column_title) or _OPPOSITE[words.side_called(row_title)]
    ways = [(found.counts, rows, columns, side), (found.counts.T, columns, rows, _OPPOSITE[side])]
    tallies = [tally for way in ways if (tally := _lines_of_table(*way, deck))]
    if not tallies and any(_lines_of_table(*way, None) for way in ways):
        problem = f"its table fits neither the cards nor the positions of {shown(str(deck))}"
        raise NoReadingError(problem, proof=Proof.PART_OF_TABLE)
    if not tallies:
        raise _wrong_margins(found)
    tally = max(tallies, key=lambda tally: tally.is_whole_table)
    proof = Proof.WHOLE_TABLE if tally.is_whole_table else Proof.PART_OF_TABLE
    _is_total_stated(proof, tally, found)
    rivals = () if tally.is_whole_table or deck else _unequal_shares(tally, tally.side, False)
    return Reading(proof, replace(tally, rivals=rivals), found)


def _lines_of_table(
    counts: Ints, lines: list[str], outcomes: list[str], side: Side, deck: DeckSpec | None
) -> Tally | None:
    """Return the tally of a table whose rows each hold every shuffle once, if they can."""
    trials = counts[0].sum()
    if np.ptp(counts.sum(axis=1)) or not trials:
        return None
    kinds = _kinds_in(deck)
    is_of_kinds = counts.shape[1] == len(kinds) and (not outcomes or _places_in(deck, outcomes))
    outcomes, across, are_outcomes_fixed = _arranged(outcomes, counts.shape[1], deck)
    lines, down, are_lines_fixed = _arranged(lines, len(counts), None if wholes(lines) else deck)
    counts = counts[np.ix_(down, across)]
    copies = np.array(list(kinds.values()) if is_of_kinds else [1] * len(outcomes))
    if deck is None and len(lines) > len(outcomes):  # Every position is there, and so every copy.
        copies = np.maximum(counts.sum(axis=0) // trials, 1)
    size = copies.sum()
    is_card_twice = len(lines) > size or (counts.sum(axis=0) > trials * copies).any()
    if is_card_twice or (deck and len(deck) != size):
        return None
    if len(lines) < size and not np.ptp(np.sort(counts), axis=0).any():
        return None  # Lines that hold the same numbers add up alike, whatever those are.
    side = "card" if copies.max() > 1 else side
    if not side and bool(wholes(lines)) != bool(wholes(outcomes)):  # Positions have no names.
        side = "position" if wholes(outcomes) else "card"
    is_ordered = are_outcomes_fixed and are_lines_fixed
    return Tally(counts, tuple(outcomes), tuple(lines), copies, side, is_ordered)


def _wrong_margins(found: Counts) -> NoReadingError:
    across, down = sums = found.counts.sum(axis=1), found.counts.sum(axis=0)
    is_long = len(across) != len(found.grid.rows)
    proof = Proof.PART_OF_TABLE if is_long else Proof.BARE_LINE
    if np.allclose(across, 100, atol=3) or np.allclose(down, 100, atol=3):
        advice = "If these are percentages, give the counts themselves"
    elif not (np.ptp(across) and np.ptp(down)):
        advice = (
            "If cards repeat, say so, as in --deck land:24,spell:36. If not, the program picks "
            "with replacement, or the lines were counted in separate runs: then give one at a time"
        )
    elif len(down) == 2 < len(across) and not is_long:
        problem = f"either of two columns may hold the counts. {choice(found.grid, found.places)}"
        problem += "; if a comma parts thousands, give --separator none" * (not found.rows)
        return NoReadingError(problem, None, proof)
    else:
        advice = "Look for a miscopied count; name a lone column of counts with --columns"
        advice += "; put [ ] around one long list" * (not found.rows)
    rows, columns = (f"{min(one):,}" + f" to {max(one):,}" * (len({*one}) > 1) for one in sums)
    problem = f"its rows add up to {rows} and its columns to {columns}, which shuffles cannot give"
    return DisprovedError(f"{problem}. {advice}", None, proof, found)


def prove_orders(found: Counts, deck: DeckSpec | None) -> Reading | None:
    """Accept labels that are different orders of the same cards."""
    found = _without_odd_ends(found)[0]
    before, middles, after = words.without_wording(found.rows)
    labels = found.rows
    # Beside one word or plain symbols, as in "Deck 1 2 3 came", a word that never moves is no card.
    if len(pieces := middles[0].replace(",", " ").split()) == 1 or all(map(is_symbol, pieces)):
        captions = {word for word in before + after if not is_symbol(word.strip(","))}
        labels = [" ".join(word for word in one.split() if word not in captions) for one in labels]
    ways = list(words.as_orders(labels))
    orders = next((way for way in ways if len({tuple(sorted(one)) for one in way}) == 1), None)
    if orders is None:
        for way in ways:
            _refuse_picks(way, found)
        return None
    orders = [
        tuple(card.replace(" ", "") if card_code(card) and len(card) < 5 else card for card in one)
        for one in orders
    ]
    copies = Counter(orders[0])
    cards = sorted(copies, key=natural_key)
    is_known = words.numbering(cards) == 3 or "".join(cards).lower() in _ALPHABET
    if len(cards) < 2 or not (len(set(orders)) > 1 or (is_known and found.grid.rows[0].keys)):
        return None
    outcomes = tuple(" ".join(order) for order in orders)
    _refuse_repeats(outcomes, found, Proof.ORDERS)
    if len(orders[0]) > MAX_CARDS:
        raise NoReadingError(f"a deck may have {MAX_CARDS:,} cards", proof=Proof.ORDERS)
    if _places_in(deck, cards):
        cards = _arranged(cards, len(cards), deck)[0]
    else:
        _refuse_words_that_are_no_cards(orders, labels[0])
    is_named = _places_in(deck, cards) or is_known or str(deck).isdecimal()
    if deck and not (is_named and [copies[card] for card in cards] == [*_kinds_in(deck).values()]):
        problem = f"its cards ({listing(cards)}) are not those of the deck {shown(str(deck))}"
        raise NoReadingError(problem, proof=Proof.ORDERS)
    index = {card: at for at, card in enumerate(cards)}
    numbers = np.array([[index[card] for card in order] for order in orders])
    tally = Tally(found.counts.T, outcomes, ("",), np.bincount(numbers[0]), "order")
    tally = replace(tally, orders=numbers, cards=tuple(cards))
    is_whole = _is_total_stated(Proof.ORDERS, tally, found)
    is_whole |= len(orders) == tally.possible_orders
    is_whole |= len(orders) > 1 and tally.trials % _ROUND_NUMBER == 0
    # A list that goes down to single shuffles is whole, unless it stops early in the alphabet.
    stops_early = orders == sorted(orders) and orders[-1][0] != max(cards)
    is_whole |= bool(tally.counts.min() <= 1) and not stops_early
    return Reading(Proof.ORDERS, replace(tally, may_be_cut_short=not is_whole), found)


def _refuse_picks(orders: Sequence[tuple[str, ...]], found: Counts) -> None:
    """Refuse labels that have as many places as there are cards, and yet are no orders of them."""
    cards = sorted({card for order in orders for card in order})
    if len(set(orders)) > len(cards) == len(orders[0]):
        at = next(at for at, order in enumerate(orders) if sorted(order) != cards)
        problem = (
            f"{shown(found.rows[at])} is no order of {listing(cards)}. If it is not miscopied, "
            "these are picks with replacement: take each card out of the deck once it is picked"
        )
        raise DisprovedError(problem, found.grid.rows[at].place, Proof.PART_OF_TABLE, found)


def _refuse_words_that_are_no_cards(orders: Sequence[tuple[str, ...]], label: str) -> None:
    """Refuse words that never move or never part: a caption or one name, or else a gross fault."""
    unmoved = {cards[0] for cards in zip(*orders, strict=True) if len(set(cards)) == 1}
    neighbours = set.intersection(*(set(pairwise(order)) for order in orders))
    doubtful = unmoved | {text for pair in neighbours if (text := " ".join(pair)) in label}
    doubtful = {one for one in doubtful if not (is_symbol(one) or all(map(is_symbol, one.split())))}
    if doubtful:
        raise NoReadingError(
            f"every order has {shown(min(doubtful))}, in one place or in one piece. Drop words "
            "that are no cards, and put commas between names of several words. If each is a card, "
            f"give --deck '{','.join(sorted(orders[0]))}'",
            proof=Proof.ORDERS,
        )


def prove_line(found: Counts, deck: DeckSpec | None) -> Reading:
    """Accept one count for each card or position, unless some line may be no such count."""
    kinds = _kinds_in(deck)
    is_vouched = len(found.counts) in (len(kinds), kinds.total())
    settle = f"if all are counts, give --deck {len(found.counts)}"
    found, doubtful = _without_odd_ends(found) if found.rows and not is_vouched else (found, [])
    for row in (found.grid.rows[at] for at in doubtful):
        raise NoReadingError(f"{shown(str(row))} may be a summary. {DROP_IT}; {settle}", row.place)
    counts = found.counts[:, 0]
    _refuse_other_numbers(found, is_vouched, settle)
    labels, title = _shortened(found.rows, found.title)
    _refuse_repeats(labels, found, Proof.LIKE_LINES)
    outcomes, order, is_fixed = _arranged(labels, len(counts), None)
    steps = np.diff(counts)
    is_fixed &= bool(labels or steps.min() < 0 < steps.max())  # Bare counts may have been sorted.
    side = words.side_called(title)
    listed = Tally(
        counts[None, order], tuple(outcomes), ("",), np.ones_like(counts), side, is_fixed
    )
    proof = Proof.LABELLED_LINE if labels else Proof.BARE_LINE
    is_complete = _is_total_stated(proof, listed, found) or counts.min() <= _NEXT_TO_NONE
    tally = _of_deck(listed, bool(labels), deck)
    has_gaps = len(tally.outcomes) > len(counts)
    may_be_unequal = deck is None or (has_gaps and wholes(labels))
    rivals = _unequal_shares(listed, title, bool(labels)) if may_be_unequal else ()
    if has_gaps and not is_complete and not (rivals and deck):
        absent = [one for one in tally.outcomes if one not in outcomes]
        raise NoReadingError(
            f"it has no count for {listing(absent)}. Write 0 for any that never came up. To "
            "compare only those that are listed, give their counts alone, with no --deck",
            proof=proof,
        )
    for end in () if labels or is_vouched else (0, -1):
        others = np.delete(listed.counts, end, axis=1)
        if others.size > 1 and others.any() and counts[end] in (others.sum(), others.size):
            rest = Tally(others, listed.outcomes[1:], ("",), listed.copies[1:])
            advice = f"{counts[end]:,} may be a total or a title. Drop it; {settle}"
            rivals = (Rival(advice, rest), *rivals)
    return Reading(proof, replace(tally, rivals=rivals), found)


def _without_odd_ends(found: Counts) -> tuple[Counts, list[int]]:
    """Leave out summaries at either end of a series of labels, or else return those in doubt."""
    labels = words.without_wording(found.rows)[1]
    forms = list(map(words.form_of, labels))
    core = [at for at, form in enumerate(forms) if form == forms[len(forms) // 2]]
    is_series = len(core) > 1 and core[-1] - core[0] < len(core)
    is_called = np.array([bool(words.MAYBE_DERIVED.fullmatch(label)) for label in labels])
    if not is_series:
        core = [at for at, label in enumerate(labels) if not is_called[at] or label in ("Max", "n")]
    core = core or [0, len(labels) - 1]
    odd = [at for at in range(len(labels)) if not core[0] <= at <= core[-1]]
    odd = [at for at in odd if not (words.is_card(labels[at]) or words.RANGE.fullmatch(labels[at]))]
    kept = sorted(set(range(len(labels))) - set(odd))
    counts = found.counts[kept]
    derived = (len(counts), counts.sum(), np.ptp(counts))
    is_derived = np.isin(found.counts[:, 0], derived)
    is_derived |= is_called & (_STEEP * found.counts[:, 0] < counts.min())
    # It takes two signs: that the others are a series, what it is called, or what its number is.
    doubtful = [at for at in odd if sum([is_series, is_called[at], is_derived[at]]) < 2]
    if doubtful:
        return found, doubtful
    rows = found.grid.rows
    outside = (*found.grid.outside, *(rows[at] for at in odd))
    grid = found.grid._replace(rows=[rows[at] for at in kept], outside=outside)
    return found._replace(counts=counts, rows=[found.rows[at] for at in kept], grid=grid), []


def _refuse_repeats(labels: Sequence[str], found: Counts, proof: Proof) -> None:
    first: dict[str, int] = {}
    for at, label in enumerate(labels):
        if first.setdefault(label, at) < at:
            problem = f"{shown(label)} is listed twice. Give one table a file"
            raise DisprovedError(problem, found.grid.rows[at].place, proof, found)


def _refuse_other_numbers(found: Counts, is_vouched: bool, settle: str) -> None:
    """Refuse blanks, and numbers that are more like labels, orders or parts of numbers."""
    texts = found.grid.column(found.places[0])
    if not 2 <= len(texts) <= MAX_CARDS:
        raise NoReadingError(f"it takes 2 to {MAX_CARDS:,} counts, not {len(texts):,}")
    for text, row in zip(texts, found.grid.rows, strict=True):
        if not wholes([text]):
            raise NoReadingError(f"{shown(str(row))} has no count. Write 0 for none", row.place)
        if len(text) == 3 and text.startswith("0"):
            raise NoReadingError("its numbers seem split at their thousands. Write 1008 for 1,008")
    if len(set(texts)) < 4 or is_vouched:
        return
    numbers = wholes(texts)
    if numbers[0] <= 1 and set(np.diff(numbers)) == {1}:
        raise NoReadingError(f"its numbers count up, as labels do; {settle}")
    if not found.rows and len({"".join(sorted(text)) for text in texts}) == 1:
        raise NoReadingError(f"its numbers look like orders; {settle}")
    if not found.rows and len(texts) > 4 and numbers[0] <= 1 and set(np.diff(numbers[::2])) == {1}:
        raise NoReadingError("every other number counts up, as labels do. Give each a line")


def _unequal_shares(tally: Tally, title: str, is_labelled: bool) -> tuple[Rival, ...]:
    """Return the reading in which the outcomes are not equally likely, if their labels allow it."""
    labels = tally.outcomes
    one_each = f"if each is one card or position, give --deck {len(labels)}"
    if wholes(labels) and (len(labels) > 2 or words.side_called(title)) and not _KIND.search(title):
        may_be_values = is_labelled and len(labels) == 10 and tally.side != "position"
        tens = np.where(np.array(labels) == "10", 4 if may_be_values else 1, 1)
        rivals = _with_copies(tally, tens, "10 may stand for four ranks, as in blackjack", one_each)
        return rivals + _as_amounts(tally, title, is_labelled, one_each)
    spans = {int(np.ptp(wholes(re.findall(r"\d{1,9}", one)) or [0])) for one in labels}
    is_series = len(set(map(words.form_of, labels))) == 1 == len(spans)
    is_series &= any(map(str.isdecimal, labels[0]))
    is_alphabet = "".join(sorted(labels)).lower() in _ALPHABET
    are_cards = all(words.is_card(one) and not is_joker(one) for one in labels)
    are_cards &= len(labels) != 10  # Ten ranks may be the values of blackjack.
    if len(labels) > 2 and (is_series or is_alphabet or are_cards) and not _KIND.search(title):
        counts = tally.counts[0].clip(1)
        copies = np.rint(counts / counts[counts < 1.5 * counts.min()].mean()).astype(np.int64)
        if copies.max() > _STEEP or tally.side == "position" or not tally.counts.all():
            return ()
        return _with_copies(tally, copies, "the counts fit a deck with repeated cards", one_each)
    advice = (
        f"the counts are uneven, but nothing says that {listing(labels)} are equally likely. Give "
        f"the copies of each, as in --deck land:24,spell:36; {one_each}; if one is no count, put # "
        "before its line"
    )
    return (Rival(advice),)


def _with_copies(tally: Tally, copies: Ints, reason: str, otherwise: str) -> tuple[Rival, ...]:
    """Return the reading in which the deck has so many copies of each outcome, if any repeats."""
    deck = shlex.quote(",".join(map("{}:{}".format, tally.outcomes, copies)))
    rival = Rival(f"{reason}. Give --deck {deck}; {otherwise}", replace(tally, copies=copies))
    return (rival,) if copies.max() > 1 else ()


def _as_amounts(tally: Tally, title: str, is_labelled: bool, otherwise: str) -> tuple[Rival, ...]:
    """Return the reading of numbers as amounts, if they have such a title or fall off steeply."""
    counts = tally.counts[0]
    # One count alone may be high because a card sticks, or low because it always moves.
    low, high = np.sort(counts)[[1, -2]]
    is_steep = high > _STEEP * (low if is_labelled else max(counts[0], counts[-1]))
    if words.side_called(title) or not (is_steep or _PLURAL.search(title.replace("_", " "))):
        return ()
    problem = "these look like counts of amounts, such as the lands in a hand"
    return (Rival(f"{problem}. Test those with odds --tally; {otherwise}"),)


def _of_deck(tally: Tally, is_labelled: bool, deck: DeckSpec | None) -> Tally:
    """Return a line with a count for each card or position of the deck, 0 where it had none."""
    numbers = wholes(tally.outcomes) if is_labelled else []
    if deck is None:
        is_from_start = numbers and numbers[0] <= 1 and numbers[-1] < MAX_CARDS
        return _filled(tally, range(numbers[0], numbers[-1] + 1)) if is_from_start else tally
    names, copies = zip(*_kinds_in(deck).items(), strict=True)
    has_repeats = len(names) < len(deck)
    size = len(tally.outcomes)
    places = _places_in(deck, tally.outcomes) if is_labelled else []
    if places and not (has_repeats and tally.side == "position"):
        filled = _filled(replace(tally, outcomes=tuple(names[at] for at in places)), names)
        side = tally.side if numbers and not has_repeats else "card"
        return replace(filled, copies=np.array(copies), side=side, is_ordered=True)
    if size == len(deck):  # One card's places are equally likely, whatever the other cards are.
        return replace(tally, side="position") if has_repeats else tally
    if size == len(names) and not is_labelled:
        return replace(tally, outcomes=names, copies=np.array(copies), side="card")
    if numbers and numbers[-1] < len(deck) + (first := min(numbers[0], 1)):
        return _filled(tally, range(first, first + len(deck)))
    raise NoReadingError(
        f"its {size:,} counts are neither one for each position of the deck {shown(str(deck))} "
        f"({len(deck):,}), nor one for each of its different cards ({listing(names)})"
    )


def _filled(tally: Tally, outcomes: Sequence[object]) -> Tally:
    counts = dict(zip(tally.outcomes, tally.counts[0].tolist(), strict=True))
    labels = tuple(map(str, outcomes))
    filled = np.array([[counts.get(label, 0) for label in labels]])
    return replace(tally, counts=filled, outcomes=labels, copies=np.ones_like(filled[0]))


def _is_total_stated(proof: Proof, tally: Tally, found: Counts) -> bool:
    """Tell whether a line states the total of the counts. Refuse it if it states another."""
    totals = (tally.trials, tally.counts.sum())
    lines = [line for line in found.grid.outside if words.TOTAL.fullmatch(name_of(line))]
    if lines and not any(words.whole(cell) in totals for line in lines for cell in line.cells):
        problem = (
            f"the counts add up to {totals[0]:,}, against {shown(str(lines[0]))}. Some are missing "
            "or miscopied. If that line is no total of them, put # before it"
        )
        raise DisprovedError(problem, lines[0].place, proof, found, tally)
    return bool(lines)


def _shortened(labels: list[str], title: str) -> tuple[list[str], str]:
    """Move from some labels to their title the word that says what they are, as in "Card 1"."""
    before, short, after = words.without_wording(labels) if labels else ([], [], [])
    return short, " ".join([title, *(before[-1:] or after[:1])])


def _arranged(
    labels: list[str], size: int, deck: DeckSpec | None
) -> tuple[list[str], list[int], bool]:
    """Return labels in order, where each was, and whether that order owes nothing to the counts.

    They follow the deck, or else numbers are sorted. Names are left as they stand, since that is
    most likely how they started; but a counter may have put the commonest first.
    """
    places = _places_in(deck, labels)
    labels = labels or [str(number + 1) for number in range(size)]
    order = sorted(range(size), key=lambda at: places[at] if places else natural_key(labels[at]))
    is_fixed = bool(places or wholes(labels)) or order == sorted(order)
    order = order if is_fixed else sorted(order)
    return [labels[at] for at in order], order, is_fixed


def _kinds_in(deck: DeckSpec | None) -> Counter[str]:
    """Return how many copies a deck has of each card, in its starting order."""
    spelling: dict[int, str] = {}
    named = zip(deck.kinds.tolist(), deck.names.tolist(), strict=True) if deck else ()
    return Counter(spelling.setdefault(kind, name) for kind, name in named)


def _places_in(deck: DeckSpec | None, labels: Sequence[str]) -> list[int]:
    """Return which of a deck's different cards each label names; none unless they all name one."""
    for spelled in (str, str.casefold, lambda name: card_code(name, even_words=True) or name):
        index = {spelled(kind): at for at, kind in enumerate(_kinds_in(deck))}
        places = [index.get(spelled(label), -1) for label in labels] if index else [-1]
        if -1 not in places and len(set(places)) == len(places):
            return places
    return []
