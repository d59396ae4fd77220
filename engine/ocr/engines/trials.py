"""Answers the checklist by giving an engine one short text in each format and colour mode."""

import tempfile
import textwrap
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from platform import system

import pymupdf
from PIL import Image, ImageOps
from rapidfuzz.distance import Levenshtein

from engine.errors import InputError
from engine.ocr.checklist import Answer, Check
from engine.ocr.engines.engine import Engine
from engine.ocr.engines.running import read_page
from engine.ocr.languages import language_codes
from engine.ocr.scripts import LANGUAGES, Language
from engine.ocr.synthesis.texts import built_in_paragraphs
from engine.ocr.text import as_one_page, on_one_line, read_text
from engine.reading.formats import OLD_OFFICE_SIGNATURE

DPI = 300
SAMPLE_LENGTH = 70
# English alone would not show whether an engine can write more than ASCII.
LATIN_SAMPLE = "“The café by the harbour opens at dawn,” said the pilot."
# The question is whether the engine takes the file, not how well it reads.
LEAST_SIMILARITY = 0.5
# There are about ten trials, each of two lines.
MAX_TRIAL_S = 120
INPUT_FORMATS = ("png", "tiff", "jpeg", "bmp")
# For each suffix: its check, and what the reader of transcripts calls that format.
OUTPUT_FORMATS = {
    "txt": ("txt", "Plain text"),
    "rtf": ("rtf", "RTF"),
    "doc": ("doc", "DOC"),
    "docx": ("doc", "DOCX"),
    "odt": ("odt", "ODT"),
}


@dataclass(frozen=True)
class Trial:
    text: str = ""
    format: str = ""
    encoding: str = ""
    # Empty if the sample was read.
    failure: str = ""

    def check(self, key: str) -> Check:
        return _tried(key, not self.failure, self.failure)


def try_checklist(engine: Engine, language: str, scratch: Path | None = None) -> list[Check]:
    """The checks that running the engine can answer. The others are left to the tester."""
    engine = replace(engine, timeout_s=min(engine.timeout_s, MAX_TRIAL_S))
    known = [LANGUAGES[code] for code in language_codes(language) if code in LANGUAGES]
    written = next((each for each in known if each.script != "Latin"), LANGUAGES["eng"])
    sample = _sample(written)
    grey = _printed(sample)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:

        def attempt(image: Image.Image, format: str, reader: Engine = engine) -> Trial:
            image.save(file := Path(folder, f"sample.{format}"), dpi=(DPI, DPI))
            return _trial(reader, file, language, sample)

        formats = {format: attempt(grey, format) for format in INPUT_FORMATS}
        best = min(formats, key=lambda key: (bool(formats[key].failure), not formats[key].text))
        usual = formats[best]
        checks = _unicode(usual, written)
        if usual.failure:
            # It may not know the language or the font, which says nothing about formats.
            return checks
        colour = ImageOps.colorize(grey, black="navy", white="cornsilk")
        outputs = {engine.suffix: usual} | {
            suffix: attempt(grey, best, replace(engine, command=command, suffix=suffix))
            for suffix, command in engine.other_outputs.items()
        }
        return [
            *checks,
            _tried("input_file", True),
            attempt(colour, best).check("colour"),
            usual.check("grey"),
            attempt(grey.convert("1", dither=Image.Dither.NONE), best).check("black_and_white"),
            *(trial.check(format) for format, trial in formats.items()),
            *(_output(s, trial) for s, trial in outputs.items() if s in OUTPUT_FORMATS),
            *([_tried("linux", True, "As a command.")] if system() == "Linux" else []),
        ]


def _tried(key: str, is_met: bool, note: str = "") -> Check:
    return Check(key, Answer.YES if is_met else Answer.NO, is_automatic=True, note=note)


def _sample(language: Language) -> str:
    if language.script == "Latin":
        return LATIN_SAMPLE
    return textwrap.wrap(built_in_paragraphs(language.code)[0], SAMPLE_LENGTH)[0]


def _printed(text: str) -> Image.Image:
    with pymupdf.open() as document:
        page = document.new_page(width=300, height=100)
        page.insert_htmlbox((15, 15, 285, 85), escape(text), css="* {font-size: 14px}")
        pixels = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY)
    return Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)


def _trial(engine: Engine, image: Path, language: str, sample: str) -> Trial:
    output = read_page(engine, image, language, image.parent)
    if output.error:
        return Trial(failure=output.error)
    if output.data.startswith(OLD_OFFICE_SIGNATURE):
        # Its text is beyond our readers.
        return Trial(format="DOC")
    try:
        transcript = read_text(output.data)
        text = on_one_line(as_one_page(transcript.pages).text)
    except InputError as refusal:
        return Trial(failure=f"Its output could not be read. {refusal}")
    is_read = Levenshtein.normalized_similarity(sample, text) >= LEAST_SIMILARITY
    failure = "" if is_read else "It read less than half of the sample."
    return Trial(text, transcript.format, transcript.encoding, failure)


def _output(suffix: str, trial: Trial) -> Check:
    key, format = OUTPUT_FORMATS[suffix]
    if trial.format == format and not trial.failure:
        return _tried(key, True, "As DOCX." if suffix == "docx" else "")
    return _tried(key, False, f"Asked for {suffix.upper()}, it did not write the sample as that.")


def _unicode(trial: Trial, language: Language) -> list[Check]:
    if not trial.text:
        return []
    if language.script != "Latin" and not set(language.letters) & set(trial.text):
        note = f"Its reading of a {language.name} sample has no {language.script} letter."
        return [_tried("unicode", False, note)]
    if trial.text.isascii():
        return []
    # Word processors' files and PDFs name no encoding: their text is Unicode.
    encoding = trial.encoding.upper() or "Unicode"
    is_unicode = encoding.startswith(("UTF", "Unicode"))
    return [_tried("unicode", is_unicode, f"It wrote {language.name} in {encoding}.")]
