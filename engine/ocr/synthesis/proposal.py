"""Completes a recipe with a team's files and the fonts at hand. It parses fonts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from engine.errors import InputError
from engine.ocr.scripts import LANGUAGES
from engine.ocr.synthesis.fonts import available_fonts, given_fonts, inspect_font
from engine.ocr.synthesis.recipe import NamedFile, Recipe
from engine.ocr.synthesis.texts import clean_text
from engine.reading.text import decode, read_bytes

# For each language of a sweep that names none.
SWEPT_FONTS = 4


def fonts_by_script() -> dict[str, list[str]]:
    """The names of the built-in and installed fonts."""
    return {
        language.script: [font.name for font in available_fonts(code)]
        for code, language in LANGUAGES.items()
    }


def completed(
    recipe: Recipe, text: NamedFile | None, fonts: Sequence[NamedFile]
) -> tuple[Recipe, list[str]]:
    """With notes on the text. Given fonts are always used. A refusal names the file at fault."""
    for font in fonts:
        with _blaming(font):
            inspect_font(font.path)
    font_files, notes = [font.path for font in fonts], list[str]()
    given = list(given_fonts(font_files))
    count = SWEPT_FONTS if recipe.sweep and not given else 1
    usual = [name for code in recipe.languages for name in _usual_fonts(code)[:count]]
    recipe = replace(recipe, fonts=(*(recipe.fonts or usual), *given))
    if text:
        with _blaming(text):
            own, notes = _own_text(decode(read_bytes(text.path)).text, recipe.languages)
        recipe = replace(recipe, own_text=own)
    return recipe, notes


def _usual_fonts(code: str) -> list[str]:
    """The built-in one, then one of each installed family, leaving out "X Bold" beside "X"."""
    built_in, *installed = names = [font.name for font in available_fonts(code)]
    plain = (name for name in installed if not any(name.startswith(f"{n} ") for n in names))
    return [built_in, *plain]


def _own_text(text: str, codes: Sequence[str]) -> tuple[dict[str, list[str]], list[str]]:
    """Each language takes the paragraphs in its script. One must have some."""
    own, notes, refusals = {}, [], []
    for code in codes:
        name = LANGUAGES[code].name
        try:
            cleaned = clean_text(text, code)
        except InputError as refusal:
            refusals.append(refusal)
            notes.append(f"Your text has nothing in {name}, so the built-in text is used for it.")
        else:
            own[code] = cleaned.paragraphs
            notes += [f"{name}: {note}" for note in cleaned.notes]
    if not own:
        raise refusals[0]
    return own, notes


@contextmanager
def _blaming(file: NamedFile) -> Iterator[None]:
    try:
        yield
    except InputError as refusal:
        raise InputError(f"{file.name}: {refusal}") from None
