"""What every reader shares: rows and records, where they came from, and the user's options."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.errors import ShuffleStatsError
from shufflestats.core.layout import counted, listing
from shufflestats.core.values import Span

LAYOUTS = ("rows", "columns", "blocks", "hands", "riffles", "pbn", "counts")


class Row(NamedTuple):
    """The cells at one place in a source. An empty line has none."""

    place: int
    cells: list[str]


@dataclass(eq=False)
class Origin:
    """One file, array or program, and what was assumed or left out in reading it.

    Attributes
    ----------
    name, unit : str
        What it is called, and what its places are.
    may_have_header : bool
        Whether it is text or a sheet, where titles and stray columns can look like cards.
    has_header : bool
        Whether its first row is known to hold titles, as a DataFrame's does.
    is_code, is_function : bool
        Whether a function or a program made it just now, and whether it was a function.
    may_be_counts : bool
        False once its text has been tried as a table of counts.
    notes, hints, alerts : list of str
        What the user is told with the result. Hints come with an error too, and alerts go on top.
    other_values : tuple of int and str, optional
        After how many calls a function was given other values than 0, 1, 2..., and which.
    parts : list of Origin
        Its files, if it has several.
    people : dict
        Whose record stands at each place, if a column was asked for that.
    """

    name: str
    unit: str = "line"
    may_have_header: bool = True
    has_header: bool = False
    is_code: bool = False
    is_function: bool = False
    may_be_counts: bool = True
    notes: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    other_values: tuple[int, str] | None = None
    parts: list["Origin"] = field(default_factory=list)
    people: dict[int, str] = field(default_factory=dict)
    _passed: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))

    def pass_over(self, what: str, place: int) -> None:
        """Remember that something other than cards was left out at a place."""
        self._passed[what].add(place)

    def leave_out_columns(self, names: list[str]) -> None:
        """Note the columns that hold something other than cards."""
        kind = "row" if self.unit == "column" else "column"
        if names:
            self.notes.append(f"Left out {counted(len(names), kind)}: {', '.join(names)}.")

    def transposed(self) -> "Origin":
        """Note what has been left out so far, and call the places columns from now on."""
        self.notes[:] = self.remarks()
        self._passed.clear()
        self.unit = "column"
        self.has_header = False
        return self

    def remarks(self) -> list[str]:
        """Return all that the user should be told."""
        remarks = [*self.notes, *self.hints]
        for what, places in self._passed.items():
            unit = self.unit if len(places) == 1 else f"{self.unit}s"
            remarks.append(f"Left out {what}: {unit} {listing(sorted(places))}.")
        files = defaultdict(list)
        for part in self.parts:
            for remark in part.remarks():
                files[remark].append(part.name)
        remarks += [f"In {listing(names)}: {remark}" for remark, names in files.items()]
        return list(dict.fromkeys(remarks))

    def error(self, problem: str, place: int | None = None) -> ShuffleStatsError:
        """Return the error for a problem with the source, or with one place in it."""
        where = "" if place is None else f", {self.unit} {place}"
        if self.hints:
            problem = " ".join([f"{problem.removesuffix('.')}.", *self.hints])
        return ShuffleStatsError(f"{self.name}{where}: {problem}")


class Record(NamedTuple):
    """One deck, hand, deal or riffle as a reader found it, before it is checked.

    Attributes
    ----------
    origin, place
        Where it is.
    cards : list of str
        As they were written, top first.
    problem : str
        Why it cannot be kept, if the reader knows that already.
    is_void : bool
        Whether that problem is no mistake, as an empty deal is not. Reading then goes on.
    label : str
        What its format calls it, such as the number of a board or of a poker hand.
    """

    origin: Origin
    place: int
    cards: list[str]
    problem: str = ""
    is_void: bool = False
    label: str = ""


class Rival(NamedTuple):
    """A reading of a table that lost, though it was valid too.

    Attributes
    ----------
    flags : pair of str
        What asks for it, and what confirms the reading that won.
    records : list of Record
        Its records in the first rows.
    covers : int or None
        How many records the winning reading has in those rows; None if they are all the rows.
    """

    flags: tuple[str, str]
    records: list[Record]
    covers: int | None


class ParsedFile(NamedTuple):
    """What a reader makes of one file.

    Attributes
    ----------
    layout : str
        One of `LAYOUTS`. Records in rows, columns or blocks may yet turn out to be hands.
    records : iterator of Record
    columns : tuple of int
        The column of each card, from 0, if the records are rows of a table.
    rivals : tuple of Rival
        The other readings of those rows, which a verdict of bias must survive.
    sift : callable
        What the format does to the records of all the files together, such as drop repeats.
    """

    layout: str
    records: Iterator[Record]
    columns: tuple[int, ...] = ()
    rivals: tuple[Rival, ...] = ()
    sift: Callable[[Iterator[Record]], Iterator[Record]] = iter


@dataclass(frozen=True)
class Options:
    """The checked options of `read_decks`. None leaves a choice to the reader."""

    deck: DeckSpec | None = None
    layout: str | None = None
    header: bool | None = None
    columns: Span | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    key: str | None = None
    group_by: str | None = None
    top_symbol: str | None = None
    bottom_first: bool = False
    skip_bad: bool = False
    limit: int | None = None
    # How many cards each record picks from the deck, if the user has said.
    sample: int | None = None
    # Whether the cards are not meant to be treated alike, so that what they are matters.
    has_intention: bool = False
    # The user's own object for each card of the deck, which a function then gets.
    objects: tuple[object, ...] = ()
    # A chain may well begin with the cards in order, so such a row is no header there.
    chained: bool = False
    # Whether records may be of several sizes of deck: never, where that is plain, or always.
    several_sizes: Literal["never", "if plain", "always"] = "never"
    # What a string of two symbols is a record of.
    weave: Literal["riffle", "mash"] = "riffle"
    # The column that says whose each record is; or whether all are taken for one person's.
    by: str | None = None
    is_pooled: bool = False
