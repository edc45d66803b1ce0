"""Splitting printed text into lines of cells. Nothing here decides which cells are counts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, groupby, pairwise
from typing import NamedTuple, TypeAlias

from shufflestats.files.counts.words import COUNT_TITLE, NoReadingError, is_number, whole
from shufflestats.files.source import Row

_DATE = r"(?:\d{4}[-/]\d\d[-/]\d\d[ T_]|[A-Z][a-z]{2} +\d+ )"
_LEVEL = r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR)\b"
# What programs print around their data. Only the groups of a pattern are kept.
_DECORATIONS = [
    r"\x1b\[[\d;]*[A-Za-z]|\*\*|`|\\$",  # Colours, and Markdown.
    rf"^\[?{_DATE}?\d\d?:\d\d:\d\d[-+.,:\dZ]*\]?(?:.{{0,40}}?{_LEVEL}\S*)?\s[-| ]*",
    rf"^\W?{_LEVEL}(?::[\w.]*:|\W? )|^\[ *\d+\.\d+s?\]|^Out\[\d+\]:|^\d+[.)] (?=[^:=]+[:=]>? )",
    r'^\[1\] "(.*)"$|^"(?![\d,]+")([^"]*)"$',
    # Comments, prompts and footers.
    r"^(?:#(?![\d\t,;]|N/A|[A-Z/0]+[!?])|//|>+ |\$ |sep=|Name: |dtype: |(?:<\w+> *)+$).*",
    r"^\W?\d+ rows?(?:\W?| in set.*| x \d+ columns\])$",
    r"(?:, *)?dtype=[\w'<]+|<class '\w+'>,|np\.\w+\(([^()]*)\)",
    r"(?<!\S)(?:(?:[A-Z]\w*)?\(\d+\)|(?:int|long)\[\d+\]) *(?=[\[{])",  # A length: "Map(4) {".
    r"(?<=\d)[\u00a0\u202f\u2009](?=\d{3}\b)|([;|\t] ?\d{1,3}) (?=\d{3} ?(?:[;|\t]|$))| (?=%)",
    # What follows a count: "(10.1%)", "times (expected 1000)", "= 10.1%", "x".
    r"(?<=\d)(?: times?)? *\((?:[^()]*%|[a-zA-Z][^(),]*[ :=][-+]?\d)[^()]*\)",
    r"(?<=\d)(?: times?)?,? +[Ee]xpected\b.*|([:=>/] ?[\d,]+) ?(?:=>?|--?>?) ?[\d.]+%",
    r"(?<=\s)([\d,]+)[x×]$|(?<=\s)[x×] ?([\d,]+)$|^([\d,]+)[x×](?=\s)|,? \(?p ?[=<] ?0?\.\d+\)?$",
]
# The total after a count: "1008/6000", "1008 times out of 6000".
_OUT_OF = re.compile(
    r"(?<![\w/.])(\d+)(?: times?)?(?: ?/ ?| (?:out )?of )(\d+(?:,\d{3})*)(?![\w/]| ?[:\"'])"
)
_LEFT_OUT = re.compile(r"(?<!\S)(?<![^\W\d] )(?:\.{2,3}|…|⋮)(?![^\s,\]])")
_MATLAB = re.compile(r"\[[\d ;]+\]")
_R_VECTOR = re.compile(r"\[(\d{1,9})\]((?:\s+\d+)+)")
_BAR = re.compile(r"(?!>$)[-#*=+.>~/\u2013\u2014─-▟■]+")
_STRONGER_THAN_COMMA = r"\t;|│┃"
_DEEPEST = 20


class Line(NamedTuple):
    """The cells of one line, or of one member of a printed list or mapping.

    The first `keys` of them stand before a colon or an arrow, and so are labels. The `style` is
    what parts them: a colon for any arrow, a separator, or "" for mere spaces.
    """

    place: int
    cells: tuple[str, ...]
    keys: int = 0
    style: str = ""

    def __str__(self) -> str:
        return " ".join(self.cells).strip()


class _Token(NamedTuple):
    """A word, a quoted text, a mark such as a colon, a separator, or a bracket with its `items`."""

    kind: str
    text: str
    place: int
    items: "_Tokens" = ()


_Tokens: TypeAlias = Sequence[_Token]


def whole_lines(lines: Iterable[str]) -> Iterator[Row]:
    """Yield each line as one cell, since only the counts can tell what parts them."""
    return (Row(place, [line]) for place, line in enumerate(lines, 1))


def text_of(rows: Iterable[Row]) -> str:
    """Return some rows as lines of text, with tabs between their cells."""
    return "\n".join("\t".join(row.cells).rstrip() for row in rows)


def lines_of(rows: Iterable[Row], groups_thousands: bool) -> list[Line]:
    """Split some rows into lines of cells. A printed mapping gives a line for each key.

    Examples
    --------
    >>> [line.cells for line in lines_of([Row(1, ["Counter({(1, 2): 1,010, (2, 1): 990})"])], True)]
    [('1, 2', '1,010'), ('2, 1', '990')]
    """
    statements = _statements(_undecorated(rows), groups_thousands)
    found = [one for tokens in statements for one in _flattened(tokens, (), is_inside=False)]
    lines: list[Line] = []
    for are_mappings, run in groupby(found, lambda one: one[0].style == "pair"):
        alike = list(run)
        lines += _tabulated(alike) if are_mappings else [line for (line,) in alike]
    return [line for line in lines if any(line.cells)]


def _undecorated(rows: Iterable[Row]) -> list[tuple[int, str]]:
    """Return each row's place and its text, without what is printed around the data."""
    places, texts = [], []
    for place, cells in rows:
        text = "\t".join(cells).replace("\n", " ").strip()
        for pattern in _DECORATIONS:
            text = re.sub(pattern, lambda found: "".join(found.groups("")), text)
        if _LEFT_OUT.search(text):
            raise NoReadingError("some counts are left out here (...). Print them all", place)
        places.append(place)
        texts.append(re.sub(r"(?<=\d); ?", "] [", text) if _MATLAB.fullmatch(text) else text)
    totals = [found[2] for text in texts for found in _OUT_OF.finditer(text)]
    if len(totals) > 1 and len(set(totals)) == 1:
        texts = [*(_OUT_OF.sub(r"\1", text) for text in texts), f"total: {whole(totals[0])}"]
    # R begins each line of a vector with the place of its first number.
    vector = {at: found for at, text in enumerate(texts) if (found := _R_VECTOR.fullmatch(text))}
    starts = accumulate((len(found[2].split()) for found in vector.values()), initial=1)
    if vector and [int(found[1]) for found in vector.values()] == list(starts)[:-1]:
        texts = ["" if at in vector else text for at, text in enumerate(texts)]
        texts[min(vector)] = "".join(found[2] for found in vector.values())
    return list(zip(places + places[-1:], texts, strict=False))


@cache
def _scanner(separators: str, groups_thousands: bool) -> re.Pattern[str]:
    letter = rf"(?:(?!--?>)[^\s{separators}:=→⇒()\[\]{{}}])"
    grouped = rf"(?<!\S,)[1-9]\d?\d?(?:,\d{{3}})+(?:\.\d+)?(?!,\d|{letter})|" * groups_thousands
    return re.compile(
        rf"""(?P<quoted>"(?:[^"]|"")*"|(?<!\w)'[^']*'(?!\w))|(?P<bracket>[\w.]*[(\[{{]|[)\]}}])
        |(?P<mark>--?>|=>|[→⇒:=]|\s[-\u2013\u2014]\s+(?=\d[^:=>]{{0,80}}$))
        |(?P<separator>[{separators}])|(?P<word>{grouped}{letter}+)""",
        re.VERBOSE,
    )


def _statements(texts: list[tuple[int, str]], groups_thousands: bool) -> Iterator[_Tokens]:
    """Yield the tokens of each line, or of the lines that one pair of brackets spans."""
    count = "".join(text for _, text in texts).count
    are_closed = sum(map(count, "([{")) == sum(map(count, ")]}"))
    stack: list[list[_Token]] = [[]]
    for place, text in texts:
        is_strong = re.search(f"[{_STRONGER_THAN_COMMA}]", re.sub(r'"[^"]*"', "", text))
        separators = _STRONGER_THAN_COMMA if is_strong and len(stack) == 1 else ","
        for found in _scanner(separators, groups_thousands).finditer(text):
            kind, written = str(found.lastgroup), found[0]
            if kind == "bracket" and written not in ")]}" and len(stack) < _DEEPEST:
                stack.append([])
                stack[-2].append(_Token(kind, "", place, stack[-1]))
            elif kind == "bracket":
                del stack[max(len(stack) - 1, 1) :]
            elif kind != "word" or not _BAR.fullmatch(written):
                written = written[1:-1] if kind == "quoted" else written
                stack[-1].append(_Token(kind, written, place))
        if len(stack) == 1 or not are_closed:
            yield stack[0]
            stack = [[]]
    yield stack[0]


def _flattened(tokens: _Tokens, path: tuple[str, ...], is_inside: bool) -> Iterator[list[Line]]:
    """Yield each innermost list as a line, and each such mapping as its pairs, after its keys."""
    prefix, pairs = _pairs(tokens)
    path += prefix
    # Beside a count, a list is an order: {"order": [2, 1], "count": 5}.
    named = [pair for pair in pairs if _text(pair[0]) != "n" or pair is pairs[-1]]
    counts = [value for key, value in named if COUNT_TITLE.fullmatch(_text(key))]
    is_flat = not any(map(_are_lists, counts or [value for _, value in pairs]))
    if len(pairs) > (not is_inside) and is_flat:
        cells = [(key[0].place, (*path, _text(key), _text(value))) for key, value in pairs]
        yield [Line(*pair, len(path) + 1, "pair") for pair in cells]
        return
    for key, value in pairs:
        blank = [key[0]._replace(text="", items=())]
        yield from _flattened(value or blank, path + _key(key), is_inside=False)
    if pairs or not tokens:
        return
    lists = [token for token in tokens if token.kind == "bracket"]
    start = tokens.index(lists[0]) if lists else 0
    if not _are_lists(tokens[start:]) or (is_inside and start):
        style = ":" if path else next((one.text for one in tokens if one.kind == "separator"), "")
        yield [Line(tokens[0].place, path + _cells(tokens), len(path), style)]
    elif start == 1 == len(lists) and is_number(tokens[0].text):  # A count, or else a label.
        yield [Line(tokens[0].place, (*path, tokens[0].text, *_cells(lists[0].items)), len(path))]
    else:
        for one in lists:
            yield from _flattened(one.items, path + _cells(tokens[:start]), is_inside=True)


def _are_lists(tokens: _Tokens) -> bool:
    """Tell whether some tokens are nothing but brackets, each with several things in it."""
    values = [token.items for token in tokens if token.kind != "separator"]
    are_long = (sum(token.kind != "separator" for token in items) > 1 for items in values)
    return bool(values) and all(map(lambda long, one: long or _are_lists(one), are_long, values))


def _parts(tokens: _Tokens, *kinds: str) -> list[_Tokens]:
    ends = [at for at, token in enumerate(tokens) if token.kind in kinds]
    return [tokens[low + 1 : high] for low, high in pairwise([-1, *ends, len(tokens)])]


def _pairs(tokens: _Tokens) -> tuple[tuple[str, ...], list[tuple[_Tokens, _Tokens]]]:
    """Return the cells before a mapping, as in ``top: a=1 b=2``, and its keys and values."""
    key, *parts = _parts(tokens, "mark")
    prefix: tuple[str, ...] = ()
    pairs = []
    for part in filter(None, parts[:-1]):  # Each holds a value, if any, and then the next key.
        end = max((at for at, token in enumerate(part) if token.kind == "separator"), default=0)
        if COUNT_TITLE.fullmatch(part[-1].text):
            end = len(part) - 1
        elif part[0].kind != "word" or is_number(part[0].text):
            end = int(len(part) > 1)
        pairs += [(key, part[:end])] if end else []
        prefix += () if end else _key(key)
        key = part[end:]
    pairs += [(key, last) for last in parts[-1:]]
    return prefix, [(key, value) for key, value in pairs if key]


def _text(tokens: _Tokens) -> str:
    """Return some tokens as one cell, with a comma wherever they were parted."""
    if len(tokens) == 1 and tokens[0].kind == "word":  # Most cells are, so this saves time.
        return tokens[0].text
    parts = _parts(tokens, "separator", "mark")
    texts = (" ".join(token.text or _text(token.items) for token in part).strip() for part in parts)
    return ", ".join(filter(None, texts))


def _key(tokens: _Tokens) -> tuple[str, ...]:
    """Return a key as one cell, but with anything in brackets apart from the words around it."""
    runs = groupby(tokens, lambda token: token.kind == "bracket")
    return tuple(filter(None, (_text(list(run)) for _, run in runs)))


def _cells(tokens: _Tokens) -> tuple[str, ...]:
    """Return the cells among some tokens. Without separators, each number is a cell of its own."""
    parts = _parts(tokens, "separator")
    filled = [at for at, part in enumerate(parts) if _text(part)]
    parts = parts[filled[0] : filled[-1] + 1] if filled else []
    texts = tuple(map(_text, parts))
    if len(parts) > 1 and any(map(is_number, texts)):
        # A count may stand beside a list with no comma between them: "1,2,3 8923", "8923 1,2,3".
        if len(parts) > 2 and all(map(is_number, texts[:-1])):
            return texts[:-1] + _cells(parts[-1])
        if len(parts) > 2 and re.fullmatch(r"\d+ \d+", texts[0]):
            return _cells(parts[0]) + texts[1:]
        return texts
    cells: list[str] = []
    for part in parts:
        runs = groupby(part, lambda one: one.kind == "word" and not is_number(one.text))
        for are_words, run in runs:
            pieces = [_text([token]) for token in run]
            cells += [" ".join(pieces)] if are_words else pieces
    return tuple(cells)


def _tabulated(mappings: list[list[Line]]) -> list[Line]:
    """Return a header and a row for each mapping if they share keys, or else a line a key."""
    pairs = [one._replace(style=":" + "".join(one.cells[:-2])) for one in chain(*mappings)]
    titles = tuple(dict.fromkeys(pair.cells[-2] for pair in pairs))
    rows = [{pair.cells[-2]: pair.cells[-1] for pair in mapping} for mapping in mappings]
    is_table = len(titles) < len(pairs) == sum(map(len, rows))
    if not is_table or len(titles) * len(rows) > len(pairs) ** 1.5:
        return pairs
    lines = [Line(pairs[0].place, titles, len(titles))]
    for ((place, cells, keys, _), *_), row in zip(mappings, rows, strict=True):
        values = (row.get(title, "") for title in titles)
        lines.append(Line(place, (*cells[:-2], *values), keys - 1, "{"))
    return lines
