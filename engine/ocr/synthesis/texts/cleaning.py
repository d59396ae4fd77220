"""Cleans and checks a team's own text before pages are set from it."""

import html
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from engine.errors import InputError
from engine.ocr.classes import script_of
from engine.ocr.rendering.wording import counted
from engine.ocr.scripts import Language, language_for
from engine.ocr.text import MAX_CODE_POINTS, normalise

# In code points. A longer word may not fit a column.
MAX_WORD_LENGTH = 60
QUOTED_LENGTH = 30

# What text copied from the web brings with it. Joiners are spelling, and stay.
CLUTTER = {
    "HTML tag": regex.compile(r"</?[a-zA-Z][^<>\n]{0,200}>"),
    "link": regex.compile(r"\b(?:https?://|www\.)\S+"),
    "reference mark": regex.compile(r"\[\d{1,3}\]"),
    "terminal colour code": regex.compile(r"\x1b\[[\d;]*m"),
    "invisible character": regex.compile(
        r"(?![\s\u200c\u200d])[\p{Default_Ignorable_Code_Point}\p{Cc}]"
    ),
}
FLAWS = {
    "damaged or private-use characters": regex.compile(r"[\ufffd\p{Co}\p{Cn}]"),
    # Text copied from a PDF often has these, and they would be printed on dotted circles.
    "a vowel sign or accent that has no letter": regex.compile(
        r"(?<![\p{L}\p{M}\u200c\u200d])\p{M}"
        r"|[\p{InSC=Vowel_Dependent}\p{InSC=Virama}\p{InSC=Bindu}]\p{InSC=Vowel_Dependent}"
    ),
    f"a word of over {MAX_WORD_LENGTH} characters": regex.compile(
        rf"(?<!\S)\S{{{MAX_WORD_LENGTH + 1}}}"
    ),
}
# Without these, the words on either side would run together.
LINE_TAG = regex.compile(r"<br\s*/?>", regex.IGNORECASE)
BLOCK_END_TAG = regex.compile(r"</(?:p|div|li|h\d|t[dh])>", regex.IGNORECASE)
ENTITY = regex.compile(r"&#?\w{1,8};")
BLANK_LINE = regex.compile(r"\n[^\S\n]*\n")
LETTER = regex.compile(r"\p{L}")


@dataclass(frozen=True)
class CleanText:
    paragraphs: list[str]
    # Sentences that say what was removed or left out.
    notes: list[str]


def clean_text(text: str, language_code: str) -> CleanText:
    """The paragraphs that can be printed as this language. Raises InputError if there is none."""
    language = language_for(language_code)
    if len(text) > MAX_CODE_POINTS:
        raise InputError(f"This text is longer than {MAX_CODE_POINTS:,} characters. Shorten it.")
    text = BLOCK_END_TAG.sub(r"\g<0>\n\n", LINE_TAG.sub(r"\g<0> ", text))
    text = ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    notes = []
    for name, pattern in CLUTTER.items():
        text, count = pattern.subn("", text)
        if count:
            notes.append(f"Removed {counted(count, name)}.")
    kept: dict[str, None] = {}
    left_out: dict[str, list[str]] = {}
    for paragraph in _paragraphs(text):
        if flaw := "the same text as another" if paragraph in kept else _flaw(paragraph, language):
            left_out.setdefault(flaw, []).append(paragraph)
        else:
            kept[paragraph] = None
    reasons = [
        f"Left out {counted(len(found), 'paragraph')} with {flaw}, "
        f"starting with “{found[0][:QUOTED_LENGTH]}”."
        for flaw, found in left_out.items()
    ]
    if not kept:
        raise InputError(
            f"This text has no paragraph that can be printed as {language.name}. "
            + " ".join([*reasons, f"Give text in the {language.script} script, in Unicode."])
        )
    return CleanText(list(kept), notes + reasons)


def _paragraphs(text: str) -> Iterator[str]:
    """Blank lines part them. In a text that has none, each line is one."""
    lines = text.strip().splitlines()
    blocks = BLANK_LINE.split("\n".join(lines))
    for block in blocks if len(blocks) > 1 else lines:
        if paragraph := normalise(block).replace("\n", " "):
            yield paragraph


def _flaw(paragraph: str, language: Language) -> str | None:
    scripts = Counter(map(script_of, LETTER.findall(paragraph)))
    if not scripts:
        return "no letters"
    if 2 * scripts[language.script] <= scripts.total():
        return f"most letters outside the {language.script} script"
    return next((flaw for flaw, pattern in FLAWS.items() if pattern.search(paragraph)), None)
