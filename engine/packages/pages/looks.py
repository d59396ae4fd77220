"""Looks at a page once, and keeps the few kilobytes that the checks need of it."""

import json
import unicodedata
import zlib
from base64 import b64decode, b64encode
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from engine.packages.pages import sketches, spaces
from engine.packages.pages.folios import Folio, folios_in_text
from engine.packages.pages.sight import Sight
from engine.packages.pages.stance import ascent_of, stance_of
from engine.reading.documents import open_file
from engine.reading.paged import Pixels, Scan
from engine.text.ink import paper_tone
from engine.text.layer import Layer

# Raise it when a look changes, so that stored ones are taken again.
LOOK_VERSION = 2
# With fewer letters, a page is known by all its ink and not by its print alone.
LETTERS_TO_KNOW_BY = 150
# Words. A title page has fewer, and OCR often misses half of them.
LEAST_PLACED = 50
# Of each side, where the edges of the book lie.
MARGIN = 0.08
# What the two comparisons of a text with a picture reach at the least, if they belong together.
BOXES_FIT, SPACES_FIT = 0.3, 0.33
# See `fit_of`: from this up, nothing more is compared.
SURE_FIT = 2


@dataclass(frozen=True, slots=True)
class Picture:
    format: str
    scan: Scan | None
    # Width over height.
    aspect: float
    paper_tone: int
    contrast: float
    skew_degrees: float
    letters: int
    # The share of the page, within its margins, that has ink which is not print.
    drawn: float
    ascent: float
    stance: bytes = field(repr=False)
    spaces: bytes = field(repr=False)
    sketch: bytes = field(repr=False)
    outline: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Text:
    letters: int
    # The first word of its commonest letters' Unicode names, such as "LATIN".
    script: str
    # Whether its words have boxes, and run across the page.
    is_placed: bool
    folios: tuple[Folio, ...]
    spaces: bytes = field(repr=False)
    # Drawn only if its spaces leave a doubt that it is its page's.
    sketch: bytes = field(default=b"", repr=False)


@dataclass(frozen=True, slots=True)
class Look:
    picture: Picture | None = None
    text: Text | None = None
    # See `fit_of`. The second is for the picture turned on its head.
    fit: float = 0
    turned_fit: float = 0

    def pack(self) -> bytes:
        written = json.dumps(asdict(self), default=lambda data: {"": b64encode(data).decode()})
        return zlib.compress(written.encode(), 1)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        written = zlib.decompress(data)
        parts = json.loads(
            written, object_hook=lambda one: b64decode(one[""]) if "" in one else one
        )
        if picture := parts["picture"]:
            scan = picture["scan"] and Scan(*picture["scan"])
            parts["picture"] = Picture(**picture | {"scan": scan})
        if text := parts["text"]:
            folios = tuple(Folio(*one) for one in text["folios"])
            parts["text"] = Text(**text | {"folios": folios})
        return cls(**parts)


class LookedPage(NamedTuple):
    # Of its picture and of its text, within the delivery. Empty for one that it lacks.
    path: str
    text_path: str
    # As its package gives it.
    label: str
    look: Look


def look_at(picture: Path | None, layer: Layer | None, index: int = 0) -> Look:
    """At a page of an image file or PDF, and the text that came for it. Raises InputError."""
    if picture is None:
        return look_with(None, layer)
    with open_file(picture) as file:
        return look_with(picture_in(Sight(file, index)), layer)


def look_with(picture: Picture | None, layer: Layer | None) -> Look:
    text = _text(layer) if layer else None
    if not (picture and layer and text):
        return Look(picture, text)
    if (fit := fit_of(text, picture)) < SURE_FIT:
        text = replace(text, sketch=sketches.sketch_of_boxes(layer))
        fit = max(fit, _fit_of_boxes(text, picture))
    turned_fit = 0 if fit >= SURE_FIT else fit_of(text, picture, is_turned=True)
    return Look(picture, text, fit, turned_fit)


def fit_of(text: Text, picture: Picture, *, is_turned: bool = False) -> float:
    """From 1 up, the text is this picture's. That of another page gives about a third."""
    fit = spaces.agreement(text.spaces, picture.spaces, is_turned=is_turned) / SPACES_FIT
    fit = round(fit, 2)
    return fit if fit >= SURE_FIT else max(fit, _fit_of_boxes(text, picture, is_turned=is_turned))


def _fit_of_boxes(text: Text, picture: Picture, *, is_turned: bool = False) -> float:
    if not (text.sketch and picture.sketch):
        return 0
    step = -1 if is_turned else 1
    ink = sketches.unpacked(picture.sketch)[::step, ::step].copy()
    boxes = sketches.tilted(sketches.unpacked(text.sketch), picture.skew_degrees, picture.aspect)
    both = sketches.laid_over(sketches.words_of(ink), sketches.words_of(boxes))
    return round(sketches.correlation(*both) / BOXES_FIT, 2)


def picture_in(sight: Sight) -> Picture:
    grey, page = sight.grey, sight.inked.print
    inner = _within_margins(page.ink)
    sketch = sketches.sketch_of_ink(page.lettering if page.letters >= LETTERS_TO_KNOW_BY else inner)
    return Picture(
        format=sight.document.format,
        scan=sight.scan,
        aspect=grey.shape[1] / grey.shape[0],
        paper_tone=paper_tone(grey),
        contrast=page.contrast,
        skew_degrees=page.skew_degrees,
        letters=page.letters,
        drawn=np.count_nonzero(inner > page.lettering) / inner.size,
        ascent=ascent_of(page),
        stance=stance_of(page),
        spaces=spaces.spaces_in_print(page),
        sketch=sketch,
        outline=sketches.outline(sketch),
    )


def _within_margins(ink: Pixels) -> Pixels:
    down, across = (round(MARGIN * side) for side in ink.shape)
    inner = ink[down : ink.shape[0] - down, across : ink.shape[1] - across]
    return np.pad(inner, ((down, down), (across, across)))


def _is_placed(layer: Layer) -> bool:
    boxes = [word.box for line in layer.lines for word in line.words if word.box]
    return len(boxes) >= LEAST_PLACED and 2 * sum(box.width > box.height for box in boxes) > len(
        boxes
    )


def _text(layer: Layer) -> Text:
    scripts: Counter[str] = Counter()
    for character, count in Counter(layer.text).items():
        if character.isalpha():
            scripts[unicodedata.name(character, "").partition(" ")[0]] += count
    return Text(
        letters=sum(map(str.isalnum, layer.text)),
        script=max(scripts, key=scripts.__getitem__, default=""),
        is_placed=_is_placed(layer),
        folios=folios_in_text(layer),
        spaces=spaces.spaces_in_text(layer),
    )
