"""Cards that are not shuffled though the list does not say so: `without`, and when it is needed."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from shufflestats.cards.card import Card
from shufflestats.cards.groups import code_called, folded, singular
from shufflestats.cards.lists.entries import (
    COMMANDER,
    LARGEST_SIDEBOARD,
    LEADER,
    MAIN,
    SIDEBOARD,
    Listed,
    ListedCard,
    cards_in,
)
from shufflestats.core.errors import ShuffleStatsError, shown, suggestion
from shufflestats.core.layout import counted

NONE = "none"


def leave_out(listed: Listed, without: Sequence[str]) -> None:
    """Take some cards, counts of cards ("2 Negate") and headings out of the main deck."""
    cards = {entry.name: Card.named(entry.name) for entry in listed.entries if without}

    def copies_of(name: str) -> list[ListedCard]:
        code = code_called(name, list(cards.values()))
        return [entry for entry in listed.entries if cards[entry.name].code == code]

    # Counts come last, so that they are of copies which nothing else has taken.
    for name in sorted(without, key=lambda name: name[0].isdigit()):
        if name.lower() == NONE:
            continue
        heading = singular(name.rstrip(":"))
        named = copies_of(name) or [
            entry
            for entry in listed.entries
            if heading in map(singular, (entry.heading, entry.board, *entry.groups))
        ]
        wanted = None
        if not named and (parts := re.fullmatch(r"([0-9]{1,5})x? (.+)", name)):
            named, wanted = copies_of(parts[2]), int(parts[1])
        if not named:
            offer = suggestion(name, {*cards, *(entry.heading for entry in listed.entries)})
            raise ShuffleStatsError(
                f"without names {shown(name)}, which is no card or heading of the deck.{offer}"
                + (" Put ; between the names." if "," in name else "")
            )
        main = [entry for entry in named if entry.board == MAIN]
        if wanted is not None and wanted > cards_in(main):
            raise ShuffleStatsError(f"without names {shown(name)}, but there are {cards_in(main)}")
        wanted = cards_in(main) if wanted is None else wanted
        for entry in reversed(main):
            taken = min(entry.copies, wanted)
            entry.copies, wanted = entry.copies - taken, wanted - taken
    if not listed.on(MAIN):
        raise ShuffleStatsError("without leaves no cards to shuffle")


def refuse_unmarked(listed: Listed, without: Sequence[str]) -> None:
    """Stop if the main deck may hold cards that are not shuffled, and offer the likeliest."""
    if NONE in map(str.lower, without):
        return
    main = listed.on(MAIN)
    is_usual = listed.is_usual(cards_in(main))
    extras = [] if without and is_usual else [entry for entry in listed.extras if entry.copies]
    extras = extras + _by_size([entry for entry in main if entry not in extras], listed)
    if extras:
        offer = ";".join([*without, *_names_for(extras, main)])
        raise ShuffleStatsError(
            f"its {cards_in(main):,} cards may include some that are not shuffled, such as a "
            f"commander, a leader or a sideboard. The likeliest guess leaves out "
            f"{counted(cards_in(extras), 'card')}:\n  --without {_for_shell(offer)}\n"
            f"In Python or a plan:\n  without={json.dumps(offer, ensure_ascii=False)}\n"
            "If that is wrong, name other cards or headings. To shuffle them all, give "
            f"--without {_for_shell(';'.join([*without, NONE]))}"
        )
    if listed.doubts and not is_usual:
        raise listed.doubts[0]


def _by_size(main: list[ListedCard], listed: Listed) -> list[ListedCard]:
    """Return the likeliest extras of a list whose size is that of a deck and something more."""
    size = cards_in(main)
    copies = Counter(entry.name for entry in main for _ in range(entry.copies))
    singles = [entry for entry in main if copies[entry.name] == 1]
    is_singleton = len(singles) > max(20, 3 * len(copies) / 4)
    if size == 100 and is_singleton:
        return _commanders(main, singles, listed)
    if size > 50 and not (is_singleton or listed.is_usual(size) or listed.on(LEADER)):
        most = max(copies.values())
        # A leader, with or without a base. Decks with both have three copies at most.
        leaders = 2 if most <= 3 and size > 51 else size - 50
        for end in (main[:leaders], main[-leaders:] if size <= 52 else []):
            if 0 < len(end) <= 2 and all(entry in singles for entry in end):
                return end
        if size in (54, 55) and most == 4:  # Digimon's eggs.
            ends = _last(main[::-1], size - 50)[::-1], _last(main, size - 50)
            is_digimon = "digimon" in "".join(listed.remarks).lower()
            return next((end for end in ends if set(end) <= set(main)), ends[0] * is_digimon)
    if size in (75, 76, 95) and not listed.on(SIDEBOARD):
        # The 76th card is a companion at either end, or else a 61st in the deck.
        is_first = size == 76 and main[0].copies == 1 and main[0] not in singles
        is_last = size == 76 and not is_first and _last(main, 16)[0] in main
        return main[:is_first] + _last(main, LARGEST_SIDEBOARD + is_last)
    return []


def _commanders(
    main: list[ListedCard], singles: list[ListedCard], listed: Listed
) -> list[ListedCard]:
    """Return the cards that a title names, or that stand outside the list's alphabetical order."""
    if marked := {entry.name for entry in listed.on(COMMANDER)}:
        return [entry for entry in singles if entry.name in marked]
    remarks = "\n".join(listed.remarks)
    if titled := [one for one in singles if " " in one.name and one.name in remarks]:
        return titled[:1]
    names = [re.sub(r"\W", "", folded(entry.name)) for entry in main]
    for first, end in ((0, None), (1, None), (0, -1), (2, None), (0, -2)):
        if names[first:end] == sorted(names[first:end]):
            outside = [entry for entry in singles if entry not in main[first:end]]
            # The name of a legend most often has a comma.
            return outside or [max(singles, key=lambda entry: "," in entry.name)]
    return singles[:1]


def _last(entries: list[ListedCard], cards: int) -> list[ListedCard]:
    """Return the entries that hold the last so many cards. One that holds more is copied, cut."""
    held = []
    for entry in reversed(entries):
        if cards > 0:
            held.append(entry if entry.copies <= cards else replace(entry, copies=cards))
            cards -= entry.copies
    return held[::-1]


def _names_for(extras: list[ListedCard], main: list[ListedCard]) -> list[str]:
    """Return names for just these cards: a heading where one will do, and a count where needed."""
    kept = [entry for entry in main if entry not in extras]
    taken = {singular(word) for one in kept for word in (one.name, one.heading, *one.groups)}
    counts: Counter[str] = Counter()
    for entry in extras:
        is_own = entry.heading and singular(entry.heading) not in taken and ";" not in entry.heading
        counts[entry.heading if is_own else entry.name] += entry.copies
    return [
        f"{count} " * (singular(name) in taken | {NONE}) + name.replace(";", ",")
        for name, count in counts.items()
    ]


def _for_shell(text: str) -> str:
    """Return text as one word of a command. Double quotes work on Windows too, where safe."""
    is_plain = shlex.quote(text) == text
    return shlex.quote(text) if is_plain or set(text) & set('"$`\\!%') else f'"{text}"'
