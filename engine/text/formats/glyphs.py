"""Mends a PDF's line from the places of its glyphs, so that it reads as it is printed."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from engine.geometry import Box
from engine.text.bidi import is_leftward, runs_leftwards

# TeX prints an accent as a glyph of its own, over or under its letter.
ACCENTS = dict(
    zip(
        "¨´`ˆ˜˘ˇ˚¯˝˙¸˛",
        "\u0308\u0301\u0300\u0302\u0303\u0306\u030c\u030a\u0304\u030b\u0307\u0327\u0328",
        strict=True,
    )
)
DOTLESS = {"ı": "i", "ȷ": "j"}
INDIAN = "\u0900-\u0dff"
MENDED = re.compile(
    rf"[{''.join(ACCENTS)}] ?[^\W\d]|[^\W\d][¸˛]|[\u0590-\u08ff\ufb1d-\ufefc{INDIAN}]"
)
POINTED = re.compile("[\u05b0-\u05c7\u064b-\u0652]")
# Arabic in the shapes that its letters take beside each other, and Latin ligatures.
SHAPED = re.compile("[\ufb00-\ufdef\ufe70-\ufefc]+")
LONGEST_REPEAT = 3
# In points.
NO_WIDTH = 0.01


@dataclass
class Glyph:
    text: str
    box: Box
    # The place of its span in the line.
    span: int


def may_need_mending(text: str) -> bool:
    return not (text.isascii() and "`" not in text) and bool(MENDED.search(text))


def mend(line: dict[str, Any]) -> list[tuple]:
    """Give the spans of a "rawdict" line their "text", and list its words as PyMuPDF does."""
    glyphs = [
        Glyph(character["c"], Box(*character["bbox"]), place)
        for place, span in enumerate(line["spans"])
        for character in span["chars"]
    ]
    glyphs = _without_repeated_marks(glyphs)
    if line["dir"][0] > 0.99:
        glyphs = _in_reading_order(_with_ligatures(_with_accents(glyphs)))
    line["spans"] = [
        line["spans"][place] | {"text": _text(list(run))}
        for place, run in groupby(glyphs, lambda glyph: glyph.span)
    ]
    words = (
        list(run) for is_gap, run in groupby(glyphs, lambda one: one.text.isspace()) if not is_gap
    )
    return [(*Box.around(glyph.box for glyph in word), _text(word)) for word in words]


def _text(glyphs: list[Glyph]) -> str:
    text = "".join([glyph.text for glyph in glyphs])
    plain = SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)
    return unicodedata.normalize("NFC", plain)


def _without_repeated_marks(glyphs: list[Glyph]) -> list[Glyph]:
    """MuPDF gives a syllable's last marks twice: from its /ActualText, and from their glyphs."""
    kept: list[Glyph] = []
    for glyph in glyphs:
        kept.append(glyph)
        for length in range(1, LONGEST_REPEAT + 1):
            if length > len(kept) or not _is_indian_mark(kept[-length].text):
                break
            if [one.text for one in kept[-2 * length : -length]] == [
                o.text for o in kept[-length:]
            ]:
                del kept[-2 * length : -length]
                break
    return kept


def _is_indian_mark(character: str) -> bool:
    return "\u0900" <= character <= "\u0dff" and unicodedata.category(character)[0] == "M"


def _with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """One that stands beside the letters, as an apostrophe or a quotation mark, stays."""
    gone = set()
    for place, accent in enumerate(glyphs):
        if accent.text not in ACCENTS:
            continue
        middle = (accent.box.x0 + accent.box.x1) / 2
        for step in (1, -1, 2, -2):
            letter = glyphs[place + step] if 0 <= place + step < len(glyphs) else accent
            is_letter = letter.text[0].isalpha() and letter.text not in ACCENTS
            if is_letter and letter.box.x0 < middle < letter.box.x1:
                letter.text = DOTLESS.get(letter.text, letter.text) + ACCENTS[accent.text]
                # MuPDF takes the step to or from an accent for a space.
                between = place + step // 2
                gone |= {
                    place,
                    between if abs(step) == 2 and glyphs[between].text == " " else place,
                }
                break
    return [glyph for place, glyph in enumerate(glyphs) if place not in gone]


def _with_ligatures(glyphs: list[Glyph]) -> list[Glyph]:
    """MuPDF reverses a run that is written from the right, and each ligature's letters with it.

    All but a ligature's first letter have no width, and stand at the right edge of that one.
    """
    joined: list[Glyph] = []
    for glyph in glyphs:
        while joined and glyph.box.width > NO_WIDTH and _is_tail_of(joined[-1], glyph):
            glyph.text += joined.pop().text
        joined.append(glyph)
    return joined


def _is_tail_of(tail: Glyph, head: Glyph) -> bool:
    return (
        tail.box.width <= NO_WIDTH
        and all(is_leftward(one.text[0]) and one.text[0].isalpha() for one in (tail, head))
        and abs(tail.box.x0 - head.box.x1) < 0.1 * head.box.width
    )


def _in_reading_order(glyphs: list[Glyph]) -> list[Glyph]:
    """Many programs draw a line that is written from the right word by word from the left."""
    if not runs_leftwards("".join([glyph.text for glyph in glyphs])):
        return glyphs
    letters = [one for one in glyphs if is_leftward(one.text[0]) and one.text[0].isalpha()]
    if all(after.box.x0 <= before.box.x1 for before, after in pairwise(letters)):
        return glyphs
    # A mark stays behind its letter.
    clusters: list[list[Glyph]] = []
    for glyph in glyphs:
        if clusters and unicodedata.combining(glyph.text[0]):
            clusters[-1].append(glyph)
        else:
            clusters.append([glyph])
    clusters.sort(key=lambda cluster: -cluster[0].box.x0 - cluster[0].box.x1)
    kinds = "".join(_kind(cluster[0].text[0]) for cluster in clusters)
    for run in re.finditer("[L1](?:,?[L1]|(?<=L)[ ,]+L)*", kinds):
        clusters[run.start() : run.end()] = clusters[run.start() : run.end()][::-1]
    return [glyph for cluster in clusters for glyph in cluster]


def _kind(character: str) -> str:
    """Numbers and Latin words run rightwards, with the punctuation inside them."""
    if character.isdigit():
        return "1"
    if character.isalpha():
        return "R" if is_leftward(character) else "L"
    return "," if character in ".,:/-@_" else " " if character.isspace() else "N"
