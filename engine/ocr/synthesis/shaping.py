"""Turns words into placed glyphs of one font, with HarfBuzz. No other font ever stands in."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

from engine.ocr.synthesis.fonts import Font, find_font

DOTTED_CIRCLE = "\u25cc"
# Fonts have forms of their own for some languages, such as the Marathi ल and श.
LANGUAGE_TAGS = {
    "hin": "hi",
    "mar": "mr",
    "ben": "bn",
    "guj": "gu",
    "pan": "pa",
    "ori": "or",
    "tam": "ta",
    "tel": "te",
    "kan": "kn",
    "mal": "ml",
    "eng": "en",
}


class Glyph(NamedTuple):
    id: int
    x: float
    y: float


@dataclass(frozen=True)
class ShapedWord:
    """Lengths are in ems from the word's start on the baseline, with y upwards."""

    text: str
    glyphs: list[Glyph]
    advance: float
    # The edges of its ink.
    left: float
    bottom: float
    right: float
    top: float


class Shaper:
    def __init__(self, font: Font, language_code: str) -> None:
        self.name = font.name
        self.font = hb.Font(font.open())
        self.units_per_em = self.font.face.upem
        self._language = LANGUAGE_TAGS.get(language_code, "und")
        self._words: dict[str, ShapedWord] = {}
        self._extents: dict[int, hb.GlyphExtents | None] = {}
        self._circle = self.font.get_nominal_glyph(ord(DOTTED_CIRCLE))
        self.space = max(self.shape(" ").advance, 0.25)

    def shape(self, text: str) -> ShapedWord:
        if text not in self._words:
            self._words[text] = self._shaped(text)
        return self._words[text]

    def unprintable(self, word: str) -> list[str]:
        """The characters that the font lacks, or the word if it would get a dotted circle."""
        ids = {glyph.id for glyph in self.shape(word).glyphs}
        lacking = [character for character in word if self._lacks(character)]
        is_broken = 0 in ids or (self._circle in ids and DOTTED_CIRCLE not in word)
        return lacking or ([word] if is_broken else [])

    def _lacks(self, character: str) -> bool:
        # Lines run from left to right only.
        if unicodedata.bidirectional(character) in ("R", "AL"):
            return True
        if unicodedata.category(character) == "Cf":
            return False
        if glyph := self.font.get_nominal_glyph(ord(character)):
            # Some fonts fill their gaps with blanks. A sign may be blank until it is shaped.
            return not self._ink(glyph) and not unicodedata.category(character).startswith("M")
        parts = unicodedata.normalize("NFD", character)
        return parts == character or any(map(self._lacks, parts))

    def _ink(self, glyph: int) -> hb.GlyphExtents | None:
        if glyph not in self._extents:
            extents = self.font.get_glyph_extents(glyph)
            self._extents[glyph] = extents if extents and extents.width else None
        return self._extents[glyph]

    def _shaped(self, text: str) -> ShapedWord:
        buffer = hb.Buffer()
        buffer.add_str(text)
        buffer.language = self._language
        # Otherwise a Latin letter at the start would switch off the shaping of all that follows.
        buffer.script = _script_of(text)
        buffer.direction = "ltr"
        hb.shape(self.font, buffer)
        em, pen = self.units_per_em, 0
        glyphs, xs, ys = [], [], []
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            x, y = pen + place.x_offset, place.y_offset
            glyphs.append(Glyph(info.codepoint, x / em, y / em))
            if ink := self._ink(info.codepoint):
                xs += [(x + ink.x_bearing) / em, (x + ink.x_bearing + ink.width) / em]
                ys += [(y + ink.y_bearing) / em, (y + ink.y_bearing + ink.height) / em]
            pen += place.x_advance
        xs, ys = xs or [0], ys or [0]
        return ShapedWord(text, glyphs, pen / em, min(xs), min(ys), max(xs), max(ys))


class Typecase:
    """Opens each font once."""

    def __init__(self, font_files: Sequence[Path] = ()) -> None:
        self._font_files = font_files
        self._shapers: dict[tuple[str, str], Shaper] = {}

    def shaper(self, font_name: str, language_code: str) -> Shaper:
        key = font_name, language_code
        if key not in self._shapers:
            self._shapers[key] = Shaper(find_font(font_name, self._font_files), language_code)
        return self._shapers[key]


def _script_of(word: str) -> str:
    buffer = hb.Buffer()
    buffer.add_str("".join(character for character in word if not character.isascii()) or "a")
    buffer.guess_segment_properties()
    return buffer.script or "Latn"
