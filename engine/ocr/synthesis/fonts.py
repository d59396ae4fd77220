"""Finds the built-in, installed and given fonts. It parses them: keep it from the web process."""

import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import uharfbuzz as hb

from engine.errors import InputError
from engine.limits import MIB
from engine.ocr.conditions import MAX_CELL_LENGTH
from engine.ocr.scripts import LANGUAGES, Language, language_for
from engine.reading.fonts import font_for
from engine.reading.names import CONTROLS_AND_SURROGATES

MAX_FONT_BYTES = 64 * MIB
MAX_FACES = 100
FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
)
# OpenType's old and new tags. Without rules under one of them, a font forms no conjuncts.
SHAPING_TAGS = {
    "Devanagari": {"deva", "dev2"},
    "Bengali": {"beng", "bng2"},
    "Gurmukhi": {"guru", "gur2"},
    "Gujarati": {"gujr", "gjr2"},
    "Odia": {"orya", "ory2"},
    "Tamil": {"taml", "tml2"},
    "Telugu": {"telu", "tel2"},
    "Kannada": {"knda", "knd2"},
    "Malayalam": {"mlym", "mlm2"},
}


@dataclass(frozen=True)
class Font:
    name: str
    # "built-in", "installed" or "given".
    origin: str
    # The codes of the languages whose script it is made for. It may still lack a character.
    languages: tuple[str, ...]
    path: Path | None = None
    # Its place in a collection of fonts.
    index: int = field(default=0, repr=False)

    def open(self) -> hb.Face:
        if self.path is None:
            return _built_in_face(language_for(self.languages[0]).script)
        return hb.Face(hb.Blob.from_file_path(self.path), self.index)


def available_fonts(language_code: str, extra: Sequence[Path] = ()) -> list[Font]:
    """Those for a language: the built-in one, then the given, then the installed by name."""
    built_in = built_in_font(language_code)
    fonts = {built_in.name: built_in} | given_fonts(extra)
    for font in _installed_fonts():
        fonts.setdefault(font.name, font)
    return [font for font in fonts.values() if language_code in font.languages]


def inspect_font(path: Path) -> Font:
    """A file's font, or a collection's first. Raises InputError if it cannot serve."""
    return _given_file(path)[0]


def given_fonts(paths: Sequence[Path]) -> dict[str, Font]:
    fonts: dict[str, Font] = {}
    for path in paths:
        try:
            found = _given_file(path)
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None
        for font in found:
            earlier = fonts.setdefault(font.name, font).path
            if earlier and earlier != path and earlier.read_bytes() != path.read_bytes():
                raise InputError(f"Two different font files are named “{font.name}”. Give one.")
    return fonts


def find_font(name: str, extra: Sequence[Path] = ()) -> Font:
    """A given font comes before a built-in one of its name, and that before an installed one."""

    def candidates() -> Iterator[Font]:
        yield from given_fonts(extra).values()
        yield from map(built_in_font, LANGUAGES)
        yield from _installed_fonts()

    for font in candidates():
        if font.name.casefold() == _plain_name(name).casefold():
            return font
    raise InputError(
        f"There is no font named “{name}” for these scripts. Choose one from the list of fonts, "
        "or give its file."
    )


@cache
def built_in_font(language_code: str) -> Font:
    script = language_for(language_code).script
    codes = tuple(code for code, language in LANGUAGES.items() if language.script == script)
    return Font(_name_of(_built_in_face(script)), "built-in", codes)


@cache
def _built_in_face(script: str) -> hb.Face:
    return hb.Face(font_for("Oriya" if script == "Odia" else script))


@cache
def _installed_fonts() -> list[Font]:
    fonts = []
    for folder in FONT_FOLDERS:
        # Unlike Path's, this one does not raise for an account that has no home.
        for path in sorted(Path(os.path.expanduser(folder)).rglob("*")):  # noqa: PTH111
            if path.suffix.lower() in FONT_SUFFIXES:
                with suppress(InputError):
                    fonts += _fonts_in(path, "installed")
    return sorted(fonts, key=lambda font: font.name)


def _given_file(path: Path) -> list[Font]:
    if fonts := _fonts_in(path, "given"):
        return fonts
    raise InputError(
        "This font has no letters, or no rules for joining them, for any script that pages are "
        "made in. Give a Unicode OpenType font."
    )


def _fonts_in(path: Path, origin: str) -> list[Font]:
    count = _count_faces(path)
    blob = hb.Blob.from_file_path(path)
    fonts = []
    for index in range(count):
        face = hb.Face(blob, index)
        if codes := tuple(code for code, each in LANGUAGES.items() if _writes(face, each)):
            fonts.append(Font(_name_of(face) or "Unnamed font", origin, codes, path, index))
    return fonts


def _count_faces(path: Path) -> int:
    """HarfBuzz takes any bytes for a font, and draws nothing for the glyphs that are cut off."""
    try:
        size = path.stat().st_size
        if size > MAX_FONT_BYTES:
            raise InputError(f"This font is over {MAX_FONT_BYTES // MIB} MB. Give a smaller one.")
        with path.open("rb") as file:
            signature = file.read(4)
            starts: Sequence[int] = [0]
            if signature == b"ttcf":
                count = min(struct.unpack(">4xI", file.read(8))[0], MAX_FACES)
                starts = struct.unpack(f">{count}I", file.read(4 * count))
            elif signature not in (b"\0\1\0\0", b"OTTO", b"true"):
                raise InputError("This is not a TrueType or OpenType font. Give a .ttf or .otf.")
            for start in starts:
                file.seek(start)
                (tables,) = struct.unpack(">4xH6x", file.read(12))
                places = struct.iter_unpack(">8xII", file.read(16 * tables))
                if any(offset + length > size for offset, length in places):
                    raise struct.error
            return len(starts)
    except OSError as error:
        raise InputError(f"This font cannot be read: {error.strerror}.") from None
    except struct.error:
        raise InputError("This font is cut short or damaged. Copy it again.") from None


def _writes(face: hb.Face, language: Language) -> bool:
    tags = SHAPING_TAGS.get(language.script)
    if tags and tags.isdisjoint(face.get_table_script_tags("GSUB")):
        return False
    font = hb.Font(face)
    found = sum(bool(font.get_nominal_glyph(ord(letter[0]))) for letter in language.letters)
    return 2 * found > len(language.letters)


def _name_of(face: hb.Face) -> str:
    return _plain_name(face.get_name(hb.OTNameIdPredefined.FULL_NAME) or "")


def _plain_name(name: str) -> str:
    words = CONTROLS_AND_SURROGATES.sub(" ", name).split()
    return " ".join(words).removesuffix(" Regular")[:MAX_CELL_LENGTH]
