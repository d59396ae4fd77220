"""Reads a document's scans by OCR: in their language and script, and the right way up.

A page is read once, in the language of the pages before it. Only a poor reading, or one that
turns out to be in another language, costs more, as does a table whose entries were misread.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from engine.reading.paged import PagedDocument, Pixels
from engine.text.ink import is_blank, paper_tone
from engine.text.languages import LATIN, SCRIPTS, identify, models_of, script_of
from engine.text.layer import LEAST_CONFIDENCE, Layer, Source, turned
from engine.text.places import moved
from engine.text.spacing import has_unspaced
from engine.text.tesseract import Tesseract

# A broadsheet at 300 dpi. Tesseract's memory grows with the pixels.
MOST_PX = 8000
# Less ink than a page number has.
BLANK_SHARE = 0.00002
# Mean confidences. Under the first, a page may be turned or in another script. While the
# language is not known, that is suspected up to the second, and other type up to the third.
POOR, DOUBTFUL, GOOD = 0.55, 0.75, 0.85
# In bytes of text: what tells a language, and what outweighs that of the document's other pages.
ENOUGH_TO_TELL, ENOUGH_TO_DIFFER = 120, 300
# The identifier's confidence: to try a language that is installed, and to miss one that is not.
LIKELY, SURE = 0.3, 0.8
# Tesseract's own, below which its word on a script or a turn is a guess.
SURE_OF_SCRIPT, SURE_OF_TURN = 1.5, 2.0
# Marbled paper passes for a script, but looks much the same every way up.
HAS_A_WAY_UP = 1.0
# Tesseract cannot tell these scripts by their look, so they have to be tried.
UNTOLD_SCRIPTS = (
    *("Armenian", "Ethiopic", "Georgian", "Gujarati", "Gurmukhi", "Khmer"),
    *("Lao", "Myanmar", "Oriya", "Sinhala", "Tibetan"),
)


class ScanReader:
    """For one document. `language` is what it is known to be in or, if `is_set`, said to be."""

    def __init__(self, tesseract: Tesseract, language: str = "", *, is_set: bool = False) -> None:
        self.tesseract, self.language, self.is_set = tesseract, language, is_set

    def read(self, document: PagedDocument, index: int) -> Layer:
        if self.is_set and (missing := self.tesseract.lacking(self.language)):
            return Layer(source=Source.OCR, missing_language=missing)
        grey = document.render(index, min(document.sharp_px(index), MOST_PX))
        if is_blank(grey, BLANK_SHARE):
            return Layer(source=Source.OCR, producer=f"Tesseract {self.tesseract.version}")
        # Microfilm is often scanned as a negative.
        grey = grey if paper_tone(grey) >= 100 else ~grey
        layer = self._best(grey)
        if layer.language:
            # Late, since it needs OpenCV and the site imports this module.
            from engine.text.second_reading import with_tables_read

            read = partial(self.tesseract.read, language=layer.language, as_one_block=True)
            layer = with_tables_read(layer, np.rot90(grey, -layer.turn // 90), read)
        return moved(layer, lambda box: turned(box, -layer.turn)) if layer.turn else layer

    def _best(self, grey: Pixels) -> Layer:
        is_known = bool(self.language) and not self.tesseract.lacking(self.language)
        first = (
            self.language if is_known else self._for_script(LATIN) or self.tesseract.languages[0]
        )
        layer = self._read(grey, first, 0)
        if _merit(layer) < (POOR if is_known else DOUBTFUL):
            layer = self._turned_or_in_another_script(grey, layer, is_known)
        if self.is_set:
            return layer
        if not layer.missing_language:
            layer = self._in_its_language(grey, layer, is_known)
        self.language = self.language or layer.missing_language
        if layer.missing_language or layer.is_empty or not self.language:
            return layer
        # A title page says too little to tell, so it waits for the language of the other pages.
        return replace(layer, missing_language=self.tesseract.lacking(self.language))

    def _turned_or_in_another_script(self, grey: Pixels, layer: Layer, is_known: bool) -> Layer:
        found, language = self.tesseract.orientation(grey), layer.language
        missing = ""
        if found and not self.is_set and found.script != script_of(language):
            other = self._for_script(found.script)
            language = other or language
            is_print = found.turn_confidence >= HAS_A_WAY_UP
            if not other and is_print and found.script_confidence >= SURE_OF_SCRIPT:
                missing = SCRIPTS.get(found.script, "eng").split()[0]
        turn = found.turn if found else 0
        tries = dict.fromkeys([(language, turn), (layer.language, turn)])
        if not layer.is_empty and not (found and found.turn_confidence >= SURE_OF_TURN):
            turns = (90, 270) if _is_sideways(layer) else (180,) if _merit(layer) < POOR else ()
            tries |= dict.fromkeys((layer.language, other) for other in turns)
        if not is_known and not self.is_set and _merit(layer) < POOR and len(layer.text) > 100:
            others = filter(None, map(self._for_script, UNTOLD_SCRIPTS))
            tries |= dict.fromkeys((other, turn) for other in others)
        layer = self._better(grey, layer, tries, DOUBTFUL)
        if missing and _merit(layer) < POOR:
            # Read in another script, it would be nothing but noise.
            return Layer(source=Source.OCR, producer=layer.producer, missing_language=missing)
        return layer

    def _in_its_language(self, grey: Pixels, layer: Layer, is_known: bool) -> Layer:
        guess = identify("\n".join(line.text for line in layer.lines if line.is_legible))
        if not guess or guess.confidence < LIKELY:
            return layer
        if is_known and layer.language == self.language and guess.evidence < ENOUGH_TO_DIFFER:
            return layer
        models = models_of(guess.tesseract_code)
        installed = [model for model in models if model in self.tesseract.languages]
        if not installed:
            is_sure = guess.confidence >= SURE and guess.evidence >= ENOUGH_TO_TELL
            return replace(layer, missing_language=models[0]) if is_sure else layer
        if layer.language not in models:
            again = self._read(grey, installed[0], layer.turn)
            # A language's own model is right about accents, even where it is a little less sure.
            layer = again if _merit(again) > _merit(layer) - 0.02 else layer
        elif is_known and layer.language == self.language:
            return layer
        layer = self._better(grey, layer, [(model, layer.turn) for model in installed[1:]], GOOD)
        if not is_known and layer.language in models and guess.evidence >= ENOUGH_TO_TELL:
            self.language = layer.language
        return layer

    def _better(
        self, grey: Pixels, layer: Layer, tries: Iterable[tuple[str, int]], enough: float
    ) -> Layer:
        tried = (layer.language, layer.turn)
        for language, turn in tries:
            if _merit(layer) < enough and (language, turn) != tried:
                layer = max(layer, self._read(grey, language, turn), key=_merit)
        return layer

    def _read(self, grey: Pixels, language: str, turn: int) -> Layer:
        """Its boxes are those of the turned page."""
        return replace(self.tesseract.read(np.rot90(grey, -turn // 90), language), turn=turn)

    def _for_script(self, script: str) -> str:
        installed = self.tesseract.languages
        if script == LATIN:
            # Models for whole scripts have capitals in their names, and one is for equations.
            codes = (code for code in installed if code.islower() and code != "equ")
            wanted = ["eng", *(code for code in codes if script_of(code) == LATIN)]
        else:
            wanted = [one for code in SCRIPTS.get(script, "").split() for one in models_of(code)]
        return next((code for code in wanted if code in installed), "")


def is_poor(layer: Layer) -> bool:
    return layer.confidence is not None and layer.confidence < LEAST_CONFIDENCE


def _merit(layer: Layer) -> float:
    """Tesseract can read a page that lies on its side, but then orders its lines at random."""
    characters = len(layer.text)
    # A few letters are easily read into a picture, with any confidence.
    merit = (layer.confidence or 0) * characters / (characters + 3)
    return merit / 2 if _is_sideways(layer) else merit


def _is_sideways(layer: Layer) -> bool:
    """Chinese and Japanese are also written downwards."""
    if not layer.size or (layer.language.endswith("_vert") and has_unspaced(layer.text)):
        return False
    width, height = layer.size
    boxes = [word.box for line in layer.lines for word in line.words if len(word.text) > 3]
    tall = sum(box.height * height > box.width * width for box in boxes if box)
    return 2 * tall > len(boxes)
