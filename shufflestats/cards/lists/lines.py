"""One line of a decklist in text: a count, a name and its marks; or else a heading."""

import re
from typing import NamedTuple

from shufflestats.cards.groups import CARD_TYPES, singular
from shufflestats.cards.lists.entries import (
    COMMANDER,
    LEADER,
    MAIN,
    SIDEBOARD,
    LineError,
    ListedCard,
    checked_entry,
)
from shufflestats.core.errors import shown
from shufflestats.core.limits import MAX_NAME_CHARACTERS

# Spaces, case, accents and an English plural make no difference.
_NAMES_OF_BOARDS = {
    MAIN: "deck main maindeck mainboard decklist drawdeck mazo mazzo baralho колода デッキ 套牌 덱",
    SIDEBOARD: "sideboard side sidedeck sb wishboard market réserve reserva banquillo 备牌 "
    "サイドボード сайдборд дополнительнаяколода 사이드보드",
    COMMANDER: "commander cmdr commandzone oathbreaker signaturespell commandant comandante "
    "kommandeur командир 統率者 指挥官 커맨더",
    "companion": "companion cmpn compagnon compañero compagno companheiro gefährte 相棒",
    "maybeboard": "maybeboard maybe considering nodeck",
    "extra deck": "extra extradeck",
    "arena cards": "arena",
    LEADER: "leader base",
}
_BOARDS = {
    singular(name): board for board, names in _NAMES_OF_BOARDS.items() for name in names.split()
}
# Most often another pile, but it can be a theme within the deck, or the deck's own name.
_OTHER_PILE = re.compile(
    r"(?!.*\b(?:the|my|this|of|in)\b)\S+(?: \S+)?[ -]deck|don!*|(?:side|maybe)board .+|token"
    r"|sticker|attraction|contraption|plane|scheme|avatar|conspiracy|dungeon|rune(?: pool)?"
    r"|battlefield|inventory"
)
_HEADING = re.compile(
    r"""(?P<comment>(?://|\#)[/\#\ ]*)? (?P<frame>[-=*~_\[\ ]*) (?:[0-9]+\ )? (?P<word>.*?)
        (?:\ cards?)? (?:[-:\ ]*(?<!\w)[(\[]?(?P<size>[0-9]{1,4})(?:\ cards?)?[)\]]?)?
        (?P<end>[-=*~_\]:\ ]{0,80})""",
    re.VERBOSE | re.IGNORECASE,
)
# Only a small x may stand apart from the count, since a name can begin with the word X.
_CARDS = re.compile(
    r"(?:[-*•] )?(?:(?P<prefix>[^\W\d][\w ]*): ?)?(?P<copies>[0-9]+)"
    r"(?:(?:[xX×]| [-x×|])? |[x×])(?P<rest>.+)"
)
# A count in brackets, or after the name: "[3] Snatch" and "Snatch x3".
_OTHER_COUNT = re.compile(r"^[(\[]([0-9]{1,2})x?[)\]] (.+)|^(?![#/])([^#]+) [x×] ?([0-9]{1,2})$")
_MARK = re.compile(
    r"""\[(?P<categories>[^\[\]]*)\] | \^[^^]*\^ | \*(?P<flag>[A-Za-z]+)\* | \ <[^<>]*>
      | \ [$€][0-9.,]+$ | \ [●•]+
      | \ (?:[({\[]|//\ |-\ )(?P<word>(?i:f|foil|token|leader|commander|cmdr|companion|sb|sideboard
                                      |maybeboard|nodeck))(?:[)}\]]|$)
      | \ \#\ (?P<comment>.*) | \ \#!?(?P<tag>[^\s\#][^\#\[\]*^()]*?)(?=$|\ ?[\#\[*^])""",
    re.VERBOSE,
)
# The marks between stars that only say how a card looks: foil, etched, altered or signed.
_FINISHES = ("f", "foil", "e", "etched", "a", "alter", "s", "signed")
COLOUR = "red|yellow|blue|green|white|black|pink|purple|orange"
# A set has a number after it, or looks like a code. So "Suit (Used)" and "Snatch (red)" are names.
_PRINTING = re.compile(
    r""" \ \((?!(?i:COLOUR)\))
         (?: [\w-]{0,10}\)\ [^\s(]*[0-9]\S* | \w*\ ?\#[0-9]+\) | [A-Z0-9_]{2,8}(?:\ [0-9]+)?\)(?!\S)
           | (?:[pt]?[a-z]{3}|(?=[a-z]*[0-9])[a-z0-9]{2,6})\)$ )
       | \+?\|\w{2,8}(?:\|.*)?$""".replace("COLOUR", COLOUR),
    re.VERBOSE,
)
_SET_IN_BRACKETS = re.compile(r"[A-Z0-9]{2,3}(?:[-:#]\S+)?|(?=.*[0-9])[A-Z0-9]{4,5}(?:[:#]\S+)?")
# Basic energy may have the set "Energy", or none: "Fire Energy Energy 2" and "Fire Energy 2".
POKEMON_PRINTING = re.compile(
    r"(?: [A-Z0-9][A-Z0-9.-]{1,7}| [a-z]{2,4}[0-9][a-z0-9]*|(?<= Energy)(?: Energy)?)"
    r" [A-Z]{0,4}[0-9]+[a-z]?(?: .*)?$"
)
# A row of numbers, a playing card such as 2 of clubs, or a broken mark.
_NOT_A_NAME = re.compile(r"^[0-9]+[ ,;][0-9 ,;]*$|^of |[\[\]^]")


class ListHeading(NamedTuple):
    """A line with no count: its `word`, any `size` that it states, and how it is written.

    It `is_marked` as a heading by a colon or a frame, as in "Ramp:" and "[Ramp]".
    """

    word: str = ""
    size: int | None = None
    is_comment: bool = False
    is_marked: bool = False

    @property
    def board(self) -> str | None:
        """The one board that it names, as "Sideboard" and "Leader & Base" do."""
        names = re.split("[&/+,]| and ", self.word.lower().replace("(s)", ""))
        boards = {_BOARDS.get(singular(name.replace(" ", ""))) for name in names}
        return boards.pop() if len(boards) == 1 else None

    @property
    def is_other_pile(self) -> bool:
        """Whether it seems to name cards that are kept apart, as "Tokens" and "Egg Deck" do."""
        return not self.board and bool(_OTHER_PILE.fullmatch(singular(self.word)))

    @property
    def is_type(self) -> bool:
        """Whether it is a type of card, such as "Lands"."""
        return singular(self.word) in CARD_TYPES


def heading_in(line: str) -> ListHeading:
    """Return a line as a heading. Only the lines around it can tell whether it is one."""
    parts = _HEADING.fullmatch(line[:MAX_NAME_CHARACTERS])
    assert parts is not None
    size = int(parts["size"]) if parts["size"] else None
    is_marked = bool(parts["end"]) and (bool(parts["frame"]) or ":" in parts["end"])
    return ListHeading(parts["word"], size, bool(parts["comment"]), is_marked)


def entry_in(line: str, number: int) -> ListedCard | None:
    """Return the cards that a line names, or None if it has no count."""
    parts = _CARDS.fullmatch(_OTHER_COUNT.sub(r"\1\4 \2\3", line))
    if parts is None:
        return None
    board = _board_of(parts["prefix"]) if parts["prefix"] else MAIN
    if board is None or (parts["prefix"] and board == MAIN):  # Such as "Deck: 4 Colour Control".
        return None
    # A set may come before the name, and then a number after it is that of the picture.
    rest = re.sub(r"^\[[\w:#*-]{0,16}\] (.+?)(?: \([0-9]\))?$", r"\1", parts["rest"])
    # Archidekt writes any set in small letters, and a category after it.
    rest = re.sub(rf" \((?!{COLOUR})[a-z]{{4,6}}\)(?=(?: \*\w\*)? \[)", " (SET)", rest)
    name, after_set, *_ = *_PRINTING.split(" ".join(_MARK.sub(" ", rest).split()), 1), ""
    if _NOT_A_NAME.search(name) or re.search(r" [0-9]{1,2}x? [A-Z]", after_set):
        raise LineError(number, f"{shown(line)} is not one count and one card's name")
    entry = checked_entry(number, parts["copies"], name, board)
    for mark in _MARK.finditer(rest):
        _apply(mark, entry)
    entry.board = _board_of(after_set.strip(" -()")) or entry.board
    return entry


def _apply(mark: re.Match[str], entry: ListedCard) -> None:
    """Put an entry on the board or in the groups that a mark names. A foil or a set names none."""
    flag = mark["flag"]
    if flag and flag.lower() not in _FINISHES and not _board_of(flag):
        raise LineError(
            entry.line,
            f"the mark *{flag}* may put {shown(entry.name)} outside the deck. Delete the mark, "
            "or else the line",
        )
    for word in re.findall(r"!(\w+)", mark["comment"] or "") or [mark["comment"]]:
        entry.board = _board_of(word or flag or mark["word"] or "") or entry.board
    names = mark["categories"] or mark["tag"] or ""
    # After a set in parentheses, a short word in capitals is a category, such as [ETB].
    follows_set = re.search(r" \(\w{2,6}\)", mark.string[: mark.start()])
    if mark["categories"] and _SET_IN_BRACKETS.fullmatch(names) and not follows_set:
        return
    for place, category in enumerate(names.split(",")):
        word = category.partition("{")[0].strip()
        is_board = singular(word) in (SIDEBOARD, COMMANDER, "companion", "maybeboard")
        if is_board or "{nodeck}" in category.lower() or word == "token":
            if place == 0:  # Only a card's first category says where it is.
                entry.board = ListHeading(word).board or word
        elif word not in ("", "foil") and not word.isdigit():
            entry.groups += (word,)


def _board_of(mark: str) -> str | None:
    return "token" if singular(mark) == "token" else ListHeading(mark).board
