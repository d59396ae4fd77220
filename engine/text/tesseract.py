"""The optional `tesseract` program. Nothing else in Pressmark reads a page with it."""

import os
import re
import subprocess
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.errors import InputError, ServerError
from engine.reading.paged import Pixels
from engine.text.formats.pages import Frame
from engine.text.formats.tsv import read_tsv
from engine.text.languages import language_label
from engine.text.layer import Layer, Source

PROGRAM = "tesseract"
# Orientation and script detection: a data file, but not a language.
ORIENTATION = "osd"
# A page takes a few seconds, and the sandbox limits CPU time. This only ends a hang.
CLOCK_S = 1800
NOT_INSTALLED = "Tesseract is not installed"
SCRIPT_NAMES = {
    "Fraktur": "Latin",
    "Hangul": "Korean",
    "Hiragana": "Japanese",
    "Katakana": "Japanese",
}


class Orientation(NamedTuple):
    # Clockwise, to make the page upright.
    turn: int
    turn_confidence: float
    script: str
    script_confidence: float


@dataclass(frozen=True)
class Tesseract:
    version: str
    languages: list[str]
    finds_orientation: bool = True

    def lacking(self, language: str) -> str:
        """The first of these codes, joined by "+", that is not installed."""
        return next((code for code in language.split("+") if code not in self.languages), "")

    def read(self, grey: Pixels, language: str, *, as_one_block: bool = False) -> Layer:
        layout = ("--psm", "6") if as_one_block else ()
        # As an option, since the file that names this format may be missing from a data folder.
        answer = _run(grey, "-l", language, *layout, "-c", "tessedit_create_tsv=1")
        if answer.returncode:
            raise ServerError("Tesseract failed. Ask an administrator to check it.")
        (layer,) = read_tsv(answer.stdout.decode(errors="replace"), Frame())
        producer = f"Tesseract {self.version}"
        return replace(layer, source=Source.OCR, producer=producer, language=language)

    def orientation(self, grey: Pixels) -> Orientation | None:
        """None if the page has too few letters to tell by."""
        if not self.finds_orientation:
            return None
        answer = _run(grey, "--psm", "0", "-l", ORIENTATION, "-c", "min_characters_to_try=10")
        said = dict(re.findall(r"^(.+): (.+)$", answer.stdout.decode(errors="replace"), re.M))
        if answer.returncode or "Script confidence" not in said:
            return None
        return Orientation(
            int(said["Rotate"]),
            float(said["Orientation confidence"]),
            SCRIPT_NAMES.get(said["Script"], said["Script"]),
            float(said["Script confidence"]),
        )


def find_tesseract() -> Tesseract | None:
    try:
        version = _ask("--version")[0].removeprefix(PROGRAM).strip()
        names = _ask("--list-langs")[1:]
    except (OSError, subprocess.SubprocessError, IndexError):
        return None
    return Tesseract(version, [name for name in names if name != ORIENTATION], ORIENTATION in names)


def how_to_install(language: str) -> str:
    package = f"tesseract-ocr-{language.lower().replace('_', '-')}"
    return (
        f"Tesseract lacks {language_label(language)} here. To add it, install {package} "
        f"(Debian and Ubuntu), or put {language}.traineddata in Tesseract's tessdata folder"
    )


def known_language(typed: str, tesseract: Tesseract | None) -> str:
    """Codes as people type them, joined by "+". Raises InputError unless all are installed."""
    words = [word.strip() for word in re.split("[+,;]", typed) if word.strip()]
    if not words:
        return ""
    if tesseract is None:
        raise InputError(f"{NOT_INSTALLED}, so no language can be chosen for it.")
    known = {language_label(code).casefold(): code for code in tesseract.languages}
    known |= {code.casefold(): code for code in tesseract.languages}
    by_name = (known.get(language_label(word.casefold()).casefold(), word[:40]) for word in words)
    codes = [known.get(word.casefold(), other) for word, other in zip(words, by_name, strict=True)]
    if missing := tesseract.lacking("+".join(codes)):
        is_code = len(missing) > 2 and language_label(missing) != missing
        cause = (
            how_to_install(missing)
            if is_code
            else f"“{missing}” is no language of Tesseract's here"
        )
        raise InputError(f"{cause}. It has: {', '.join(tesseract.languages) or 'none'}.")
    return "+".join(dict.fromkeys(codes))


def _ask(option: str) -> list[str]:
    answer = subprocess.run(
        [PROGRAM, option], capture_output=True, text=True, timeout=60, check=True
    )
    return answer.stdout.splitlines()


def _run(grey: Pixels, *options: str) -> subprocess.CompletedProcess[bytes]:
    height_px, width_px = grey.shape
    try:
        return subprocess.run(
            [PROGRAM, "stdin", "stdout", *options],
            input=b"P5 %d %d 255\n" % (width_px, height_px) + grey.tobytes(),
            capture_output=True,
            timeout=CLOCK_S,
            check=False,
            # Its threads slow it down when other work shares the cores.
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except subprocess.TimeoutExpired:
        raise ServerError("Tesseract took too long. The server may be overloaded.") from None
    except OSError:
        raise ServerError(
            "Tesseract could not be started. Ask an administrator to check it."
        ) from None
