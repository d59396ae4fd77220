"""Which of a page's layers is in use, and whether the page needs OCR."""

from collections.abc import Sequence

import regex

from engine.reading.paged import Pixels
from engine.text.ink import count_letters
from engine.text.layer import Gap, Layer, Source

# A word with a vowel and orderly capitals, a word of another script, a number, or a variable.
SOUND = regex.compile(
    r"\b(?=\p{Latin}*?(?i:[aeiouyà-æè-ïò-öø-ü]))(?=\p{Latin}*?[a-zA-Z])"
    r"(?:\p{Lu}?\p{Ll}+(?:\p{Lu}\p{Ll}{2,})*|\p{Lu}+)\b"
    r"|(?<![\p{M}\ufffd])[^\P{L}\p{Latin}][\p{L}\p{M}]*+(?!\ufffd)"
    r"|\b\d+\b|(?<!\S)[a-zA-Z]\d*(?!\S)"
)
FILLER = regex.compile(r"[\s._,…⋯·-]+")
UNNAMED = regex.compile(r"[\ufffd\p{Co}\p{Cc}--\s]", regex.V1)
# A shorter text is garbled only if its font does not name its letters.
ENOUGH_TO_JUDGE = 60
CHECKED_CHARACTERS = 600
LEAST_SOUND_SHARE, SOUNDER_BY = 0.5, 0.3
# No one sets type smaller than this.
LEAST_SIZE_PT = 1
# Print that a PDF's text leaves out matters from this many letters.
LEAST_UNCOVERED = 20
# Stamps stand within this share of the page from an edge.
MARGIN = 0.15


def choose(layers: Sequence[Layer]) -> Layer | None:
    """`layers` are in the order in which they came."""
    own = own_layer(layers)
    if own and own.source == Source.PDF and not own.gap and not own.is_empty:
        return own
    if files := [one for one in layers if one.source == Source.FILE and not one.is_empty]:
        return max(reversed(files), key=_detail)
    ocr = next((one for one in reversed(layers) if one.source == Source.OCR), None)
    if ocr and (own is None or _improves(ocr, own)):
        return ocr
    return own or next(reversed(layers), None)


def own_layer(layers: Sequence[Layer]) -> Layer | None:
    return next((one for one in layers if one.source in (Source.PDF, Source.PDF_OCR)), None)


def gap_of(layers: Sequence[Layer]) -> Gap:
    """What OCR has to make up for, or has."""
    if any(one.source == Source.FILE and not one.is_empty for one in layers):
        return Gap.NONE
    own = own_layer(layers)
    return own.gap if own else Gap.NO_TEXT


def needs_ocr(layers: Sequence[Layer]) -> bool:
    return bool(gap_of(layers)) and all(one.source != Source.OCR for one in layers)


def _detail(layer: Layer) -> tuple[bool, bool]:
    return any(line.words for line in layer.lines), any(line.box for line in layer.lines)


def _improves(ocr: Layer, own: Layer) -> bool:
    legible = [line for line in ocr.lines if line.is_legible]
    if own.gap == Gap.GARBLED:
        if is_in_scraps(own):
            return bool(legible)
        # Formulae and tables of codes can look garbled, and do so to OCR too.
        return bool(legible) and sound_share(ocr.text) > sound_share(own.text) + SOUNDER_BY
    if own.gap == Gap.UNCOVERED:
        boxes = [line.box for line in own.lines if line.box]
        words = (word for line in legible for word in line.words)
        new = (w.text for w in words if w.box and not any(box.holds(w.box) for box in boxes))
        return _outweighs(sum(map(len, new)), own)
    return own.is_empty


def sound_share(text: str) -> float:
    """How much of a text is words or numbers. A bad font map gives neither."""
    third, each = len(text) // 3, CHECKED_CHARACTERS // 3
    # From three places, since a running head may be in a sound font.
    parts = [text[start : start + min(third, 4 * each)] for start in (0, third, 2 * third)]
    samples = [FILLER.sub(" ", part)[:each] for part in parts]
    checked = " ".join(samples) if third > each else FILLER.sub(" ", text)
    length = len(checked.replace(" ", ""))
    return sum(map(len, SOUND.findall(checked))) / length if length else 1.0


def is_garbled(text: str) -> bool:
    if len(text) < ENOUGH_TO_JUDGE and not UNNAMED.search(text):
        return False
    return sound_share(text) < LEAST_SOUND_SHARE


def is_in_scraps(layer: Layer) -> bool:
    """Old bitmap fonts claim next to no size, so each kern in a word is taken to end its line."""
    spans = (span for line in layer.lines for span in line.spans)
    tiny = sum(len(span.text) for span in spans if span.size_pt < LEAST_SIZE_PT)
    return layer.source == Source.PDF and 2 * tiny > sum(len(line.text) for line in layer.lines)


def leaves_print_uncovered(layer: Layer, grey: Pixels) -> bool:
    return _outweighs(count_letters(grey, (line.box for line in layer.lines if line.box)), layer)


def _outweighs(letters: int, layer: Layer) -> bool:
    """Whether these are more than the page says already, leaving aside its margins."""
    inside = (
        line.text
        for line in layer.lines
        if (box := line.box) and min(box.x1, box.y1) > MARGIN and max(box.x0, box.y0) < 1 - MARGIN
    )
    return letters >= max(LEAST_UNCOVERED, sum(map(len, inside)))
