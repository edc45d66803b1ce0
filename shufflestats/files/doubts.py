"""Signs that records which fit a deck are still not what they seem."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise, zip_longest
from string import digits, punctuation
from typing import Literal

import numpy as np
from scipy import special

from shufflestats.core.errors import shown
from shufflestats.core.layout import listing
from shufflestats.files.contents import (
    BY_CHANCE,
    FEWEST_JUDGED,
    Contents,
    Proof,
    agreed_cards,
    usual_order,
)
from shufflestats.files.source import Options, Origin, Record
from shufflestats.files.spelling import is_moment, is_number, is_spelled_as_card, playing_code, tidy
from shufflestats.files.titles import counts_up, is_usual_title
from shufflestats.stats.replacement import fits_replacement, mean_surplus

FORM_TO_WRITE = (
    "a deck or a hand on each line, such as 'AS,KH,2C' or '3 1 2'. For counts, give --layout counts"
)
# Fewer bad records than this are slips, and need no common cause.
FEWEST_WITH_A_CAUSE = 5
_MOST_SEATS = 10


def odd_edge(proof: Proof) -> tuple[int, Literal["", "stray", "doubt"]]:
    """Return the first or last place (0 or -1) if it may hold no card, and how sure that is."""
    contents = proof.contents
    full = [one for one in proof.records if len(one) == contents.size]
    records = proof.good if contents.is_whole else full
    if contents.size < 2 or len(records) < 2:
        return 0, ""
    places = [set(place) for place in zip(*records, strict=True)]
    moving = set().union(*(place for place in places if len(place) > 1))
    for edge in (0, -1) if contents.is_whole else ():
        # Such decks agree only while a column of scores does.
        if len(places[edge]) == 1 < len({one[edge] for one in full}):
            trimmed = {tuple(sorted(one[1:] if edge == 0 else one[:-1])) for one in full}
            if len(trimmed) < len({tuple(sorted(one)) for one in full}):
                return edge, "stray"
    judge = _beside_decks if contents.is_whole else _beside_hands
    found = [(edge, judge(edge, places, moving, records, contents)) for edge in (0, -1) if moving]
    return max(found, key=lambda pair: pair[1], default=(0, ""))


def _beside_decks(
    edge: int, places: list[set[str]], moving: set[str], decks: list[list[str]], contents: Contents
) -> Literal["", "stray", "doubt"]:
    """Judge a place that never varies. It holds a card only if that card starts there."""
    if len(places[edge]) > 1:
        return ""
    name = decks[0][edge]
    movers = [card for card, place in zip(decks[0], places, strict=True) if len(place) > 1]
    if contents.deck.count(name) > 1:  # That is no surprise in a shoe, or a deck of kinds.
        are_distinct = len(set(movers)) == len(movers) > contents.size / 2
        return "stray" if are_distinct else ""
    if all(map(is_number, moving)):
        numbers = sorted(int(card) for card in set(contents.deck) if is_number(card))
        has_gap = numbers[-1] - numbers[0] >= len(numbers)
        is_like = is_number(name) and not (has_gap and int(name) in (numbers[0], numbers[-1]))
    elif contents.vocabulary == "playing":
        return "" if playing_code(name) else "stray"
    else:
        is_label = is_number(name) or is_moment(name) or is_usual_title(name) or name[-1] in ":]-"
        is_label |= name in ("INFO", "DEBUG")
        is_like = not is_label and len(name) <= 2 * max(map(len, moving))
    if not is_like:
        return "stray"
    forms = {len(card) if len(card) == 1 else card.rstrip(digits) for card in contents.deck}
    starts_there = contents.deck[edge] == name and (len(forms) == 1 or is_number(name))
    is_chance = (len(decks) - 1) * math.log(contents.size) < -math.log(BY_CHANCE)
    return "" if starts_there or is_chance else "doubt"


def _beside_hands(
    edge: int, places: list[set[str]], moving: set[str], hands: list[list[str]], contents: Contents
) -> Literal["", "stray", "doubt"]:
    """Judge a place that takes too few values, unless it never repeats a card as a score would."""
    n = len(set(contents.deck) or moving)
    values = len(places[edge])
    if contents.vocabulary == "playing" or values >= n:
        return ""
    # A bound on the chance that so many fair cards take so few values, whatever the copies.
    commonest = Counter(contents.deck or chain(*hands)).most_common()
    share = sum(count for _, count in commonest[:values]) / sum(count for _, count in commonest)
    log_chance = math.log(math.comb(n, values)) + len(hands) * math.log(share)
    neighbour = places[-2 if edge else 1]
    is_narrow = log_chance < math.log(BY_CHANCE) and 3 * values <= len(neighbour) + 1
    log_luck = len(hands) * math.log1p(-min(contents.size - 1, n - 1) / n)
    is_card = all(len(set(hand)) == len(hand) for hand in hands)
    is_card &= log_luck < 2 * math.log(BY_CHANCE) and places[edge] <= set(contents.deck or moving)
    return "doubt" if is_narrow and not is_card else ""


def without_numbered_headers(
    records: Iterator[Record], proof: Proof, titles: list[str], origin: Origin, options: Options
) -> Iterator[Record]:
    """Leave out a first record of 0, 1, 2... that is a header, and judge each repeat of it."""
    first, *others = proof.records
    header = [title for title in map(tidy, titles) if is_number(title)]
    cards = set(chain(*(one for one in proof.records if one != (header or first))))
    n = len(cards)
    is_dropped = False
    if not header and counts_up(first) and others and first != others[0] and options.header is None:
        is_dropped = not set(first) <= cards or is_too_rare_in_order(len(first), n)
        if not origin.may_have_header or (options.chained and set(first) <= cards):
            return records
        header = first
        if is_dropped:
            place = next(records).place
            origin.notes.append(f"Took {origin.unit} {place} for a header (see --no-header).")
        else:
            origin.notes.append(f"Kept a first {origin.unit} that is in order (see --header).")
    if not counts_up(header):
        return records
    step = _header_step([header, *proof.records[first == header :]], n)
    start = int(bool(titles) or is_dropped)

    def judged() -> Iterator[Record]:
        repeats = 0
        for at, record in enumerate(records, start):
            if tidy(record.cards[-1]) != header[-1] or list(map(tidy, record.cards)) != header:
                yield record
                continue
            is_rare = is_too_rare_in_order(len(header), n, record.place)
            is_joint = bool(step) and not at % step and options.header is not False
            if not set(header) <= cards or is_joint or (options.header and is_rare):
                origin.pass_over("headings", record.place)
                continue
            repeats += at > 0
            is_doubtful = options.header is not False and not origin.has_header and at > 0
            if is_doubtful and is_too_rare_in_order(len(header), n, record.place, repeats):
                remedy = "Give --header to leave them out" if is_rare else "Drop the headers"
                raise origin.error(
                    "this repeats the first row, so both may be headers of files that were joined, "
                    f"or decks left in order. {remedy}, or give --no-header to keep all such rows",
                    record.place,
                )
            yield record

    return judged()


def _header_step(rows: list[list[str]], n: int) -> int:
    """Return the step at which the first row always comes again, if chance cannot explain it."""
    for step in (at for at, row in enumerate(rows) if at > 1 and row == rows[0]):
        due = rows[step::step]
        is_rare = len(rows) / BY_CHANCE < math.perm(n, min(len(rows[0]), n, 20)) ** (len(due) - 1)
        if is_rare and all(row == rows[0] for row in due):
            return step
    return 0


def is_too_rare_in_order(size: int, n: int, records: int = 1, times: int = 1) -> bool:
    """Tell whether `records` of `size` cards from `n` are hardly ever in order so many `times`."""
    due = records / math.perm(n, min(size, n, 20))
    poisson_tail = special.gammainc(times, due)
    # It is asked again at each one, so the later ones share the chance of a mistake.
    return bool(poisson_tail * times**2 < BY_CHANCE)


def refuse_other_cuts(proof: Proof, is_table: bool, origin: Origin, options: Options) -> None:
    """Refuse records that are no hands of any deck, or that were cut from the cells wrongly."""
    contents = proof.contents
    records = proof.records
    if is_table and options.layout != "rows" and _run_down(proof):
        raise origin.error(
            "its rows repeat cards and its columns do not, so each column may be a hand. Give "
            "--layout columns, or --layout rows"
        )
    if options.deck is not None or options.layout is not None or origin.is_code:
        return
    cards = set(chain(*records))
    n = len(cards)
    is_text = origin.may_have_header and origin.unit != "record"
    # Lines of prose agree too, but their words never move.
    is_prose = contents.vocabulary == "name" and len(records) > 1 and not proof.is_varied
    # In hands, any card can come at any place.
    places = Counter(name for _, name in {pair for one in records for pair in enumerate(one)})
    are_mixed = [any(places[name] > 1 for name in place) for place in zip(*records, strict=False)]
    is_lax = len(records) < FEWEST_JUDGED or contents.vocabulary == "number"
    is_open = not contents.is_ragged and (any if is_lax else all)(are_mixed)
    if (is_text and (proof.is_unfounded or is_prose)) or not (contents.deck or is_open):
        raise origin.error(
            "it holds no decks that agree, nor hands of a known deck. The first record would be "
            f"{listing(list(map(shown, records[0])))}. If that is right, give --deck; for a top "
            f"card on each line, --layout hands. Or else write {FORM_TO_WRITE}"
        )
    parts = [record[at : at + n] for record in records for at in range(0, len(record), n)]
    if contents.is_whole and contents.size > n > 4 and len(set(agreed_cards(parts))) == n:
        raise origin.error(
            "each record holds several whole decks, as before and after a shuffle. Name one with "
            "--columns, or give --layout"
        )
    if proof.are_decks and (word := _word_among_cards(proof)):
        raise origin.error(
            f"{shown(word)} keeps its place, so it may be no card, or part of a name. Put commas "
            "between the cards and leave out other words; or give --separator or --deck"
        )


def _word_among_cards(proof: Proof) -> str:
    """Return a word in whole decks that never moves, always follows one other, or is a mark."""
    decks = proof.good
    deck = proof.contents.deck
    words = [card for card in deck if not is_spelled_as_card(card)]
    if 2 * len(words) < len(deck) and len(decks) > 2:
        fixed = {place[0] for place in zip(*decks, strict=True) if len(set(place)) == 1}
        return next(filter(fixed.__contains__, words), "")
    odd, even = ({card for one in decks for card in one[at::2]} for at in (0, 1))
    if len(deck) > len(set(deck)) > 2 and odd.isdisjoint(even):
        return decks[0][1]
    before = Counter(card for _, card in {pair for one in decks for pair in pairwise(["", *one])})
    # A shuffle that only cuts keeps every card behind its neighbour, and one that is weak keeps
    # its top card. Both are for the audit to find.
    bound = [card for card in before if before[card] == 1 and card != decks[0][0]]
    # In a deck that is mostly of one kind, a rare card follows that kind by chance.
    usual = {card for card, copies in Counter(deck).items() if 3 * copies > len(deck)}
    bound = [card for card in bound if decks[0][decks[0].index(card) - 1] not in usual]
    is_mixed = 2 * sum(count > len(before) / 2 for count in before.values()) >= len(before)
    marks = [card for card in deck if deck.count(card) > 2 and not card.strip(punctuation + "→")]
    return next(iter(marks + bound * (is_mixed and len(decks) >= FEWEST_JUDGED)), "")


def _run_down(proof: Proof) -> bool:
    """Tell whether rows repeat cards, and the columns are too free of repeats for chance."""
    if proof.is_clean and (proof.contents.deck or proof.contents.vocabulary == "number"):
        return False
    columns = [list(filter(None, column)) for column in zip_longest(*proof.records)]
    repeats = sum(len(column) - len(set(column)) for column in columns)
    copies = np.ones(len(set(chain(*columns))), dtype=int)
    due = mean_surplus(np.array(list(map(len, columns))), copies).sum()
    has_repeats = sum(len(set(one)) < len(one) for one in proof.records) > 1
    return bool(has_repeats and special.pdtr(10 * repeats, due) < BY_CHANCE)


def is_in_order(numbers: list[str]) -> bool:
    """Tell whether some numbers are sorted, upward or downward."""
    return usual_order(numbers) in (tuple(numbers), tuple(reversed(numbers)))


def sorted_hand_size(proof: Proof) -> int:
    """Return the size of the hands into which whole decks were dealt and sorted, or else 0."""
    size = proof.contents.size
    decks = proof.good
    vocabulary = proof.contents.vocabulary
    if not proof.are_decks or vocabulary == "name":
        return 0

    def is_sorted(hand: list[str]) -> bool:
        if vocabulary == "number":
            return is_in_order(hand)
        runs = ([key for key, _ in groupby(card[part] for card in hand)] for part in (-1, 0))
        return any(len(keys) == len(set(keys)) for keys in runs)

    for hand in (size // seats for seats in range(2, _MOST_SEATS + 1) if not size % seats):
        hands = (deck[at : at + hand] for deck in decks for at in range(0, size, hand))
        # Piles dealt from a new deck are sorted too, but are the same piles each time.
        are_new = len({frozenset(one[:hand]) for one in decks}) > min(len(decks) - 1, size // hand)
        if hand > 4 and are_new and all(map(is_sorted, hands)):
            return hand
    return 0


def as_picks(
    contents: Contents, records: Sequence[list[str]], origin: Origin, options: Options
) -> Contents | None:
    """Return the contents of picks with replacement, if that is what the repeats look like."""
    seen = set(chain(*records))
    size = len(records[0])
    deck = contents.deck
    if options.deck is None:
        # Otherwise the records may come from a shoe, or from a deck of kinds.
        is_plain = contents.vocabulary != "name"
        if not (is_plain + origin.is_code + (size == len(seen))) > 1:
            return None
        deck = deck if len(set(deck)) == len(deck) > 0 else usual_order(seen)
    copies = Counter(deck)
    surpluses = [(Counter(record) - copies).total() for record in records]
    if np.count_nonzero(surpluses) < FEWEST_WITH_A_CAUSE or not seen <= copies.keys():
        return None
    # Hands that run down the page repeat along its rows.
    if size > len(deck) or not any(Counter(column) - copies for column in zip_longest(*records)):
        return None
    lengths = np.array(list(map(len, records)))
    rng = np.random.default_rng(0)
    counts = np.array(list(copies.values()))
    if not (options.has_intention or fits_replacement(sum(surpluses), lengths, counts, rng)):
        return None
    return replace(contents, deck=deck, size=size, with_replacement=True)
