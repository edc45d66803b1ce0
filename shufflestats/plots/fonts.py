"""Installed fonts for the letters that a text's own font lacks. No setting is changed."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from shufflestats.core.errors import shown, warn_caller

_BOX = "\N{WHITE SQUARE}"
# What FreeType and matplotlib raise for a font that is gone, damaged, or made of bitmaps.
_UNREADABLE = (OSError, RuntimeError, ValueError)


class Lettering(NamedTuple):
    """The `font` that draws some words, and their letters that are `missing` from every font."""

    font: FontProperties
    missing: frozenset[str]

    def legible(self, words: str) -> str:
        """Return the words with a box for each missing letter, of which matplotlib would warn."""
        return words.translate(dict.fromkeys(map(ord, self.missing), _BOX))


def lettering(words: str, font: FontProperties) -> Lettering:
    """Return `font`, followed by as few other families as will draw all of the words."""
    lacking = frozenset(letter for letter in words if not letter.isascii() and letter.isprintable())
    if lacking:
        lacking -= _drawn_by(findfont(font), lacking)
    if not lacking:
        return Lettering(font, frozenset())
    wider = font.copy()
    wider.set_weight("normal")  # Many fonts have no bold, and matplotlib would complain of that.
    families = list(font.get_family())
    lacking |= {_BOX}
    files = _regular_files()
    while lacking:
        drawn = {family: _drawn_by(file, lacking) for family, file in files.items()}
        best = max(drawn, key=lambda family: len(drawn[family]))
        if not drawn[best]:
            break
        families.append(best)
        lacking -= drawn[best]
    wider.set_family(list(dict.fromkeys(families)))
    return Lettering(wider, lacking)


def make_legible(text: Text) -> frozenset[str]:
    """Give a text the fonts that it needs, and return its letters that none has."""
    words = text.get_text()
    if words.isascii():
        return frozenset()
    found = lettering(words, text.get_fontproperties())
    text.set_fontproperties(found.font)
    text.set_text(found.legible(words))
    return found.missing


def warn_of(missing: Iterable[str]) -> None:
    """Say which letters could not be drawn, if any."""
    if letters := "".join(sorted(missing)):
        warn_caller(
            f"No installed font has {shown(letters)}, so the picture shows boxes there. Install "
            "one that does, such as a Noto font; colour emoji fonts cannot be used."
        )


def _regular_files() -> dict[str, str]:
    """Return the file of each family's plainest face. Sans-serif families come first."""
    _add_new_fonts()
    files: dict[str, str] = {}
    for entry in sorted(fontManager.ttflist, key=_preference):
        if not entry.name.replace(" ", "").startswith((".", "LastResort")):  # These draw boxes.
            files.setdefault(entry.name, entry.fname)
    return files


def _preference(entry: FontEntry) -> tuple[bool, bool, bool, bool, str, str]:
    return (
        entry.style != "normal",
        entry.weight not in (400, "normal", "regular"),
        entry.stretch != "normal",
        "Sans" not in entry.name or "Mono" in entry.name,
        entry.name,
        entry.fname,
    )


@cache
def _add_new_fonts() -> None:
    """Tell matplotlib of the fonts installed since it made its list, which it never renews."""
    known = {entry.fname for entry in fontManager.ttflist}
    for file in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(*_UNREADABLE):
            fontManager.addfont(file)


@lru_cache(maxsize=4096)
def _drawn_by(file: str, letters: frozenset[str]) -> frozenset[str]:
    """Return those of the letters that a font has outlines for."""
    try:
        font = FT2Font(file)
        return frozenset(letter for letter in letters if _has_outline(font, letter))
    except _UNREADABLE:
        return frozenset()


def _has_outline(font: FT2Font, letter: str) -> bool:
    """Tell whether a font draws a letter. One of colour emoji lists letters that come out blank."""
    if not font.get_char_index(ord(letter)):
        return False
    glyph = font.load_char(ord(letter))
    is_selector = "\ufe00" <= letter <= "\ufe0f"  # It only picks a form of the letter before it.
    return is_selector or glyph.width > 0
