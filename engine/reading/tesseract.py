"""The optional `tesseract` program."""

import os
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from engine.errors import ServerError
from engine.geometry import Box
from engine.reading.paged import Pixels, Size, Span, TextLine

PROGRAM = "tesseract"
# Orientation and script detection: a data file, but not a language.
NOT_A_LANGUAGE = "osd"
LINE_LEVEL, WORD_LEVEL = "4", "5"
# Below this mean confidence, out of 100, a line is a picture or another script read as letters.
MIN_CONFIDENCE = 50
# A page takes a second or two, and the sandbox limits CPU time. This only ends a hang.
CLOCK_S = 600
LANGUAGE = "eng"


class TesseractError(Exception):
    """This machine has no Tesseract that reads English. One that fails is a ServerError."""


@dataclass(frozen=True)
class Tesseract:
    version: str
    languages: list[str]


def find_tesseract() -> Tesseract | None:
    try:
        version = _ask("--version")[0].removeprefix(PROGRAM).strip()
        languages = _ask("--list-langs")[1:]
    except (OSError, subprocess.SubprocessError, IndexError):
        return None
    return Tesseract(version, [language for language in languages if language != NOT_A_LANGUAGE])


def _ask(option: str) -> list[str]:
    answer = subprocess.run(
        [PROGRAM, option], capture_output=True, text=True, timeout=60, check=True
    )
    return answer.stdout.splitlines()


def read_lines(grey: Pixels, size: Size) -> list[TextLine]:
    """Read a page as English. A line's height, in the units of `size`, stands for its type size."""
    height_px, width_px = grey.shape
    try:
        answer = subprocess.run(
            [PROGRAM, "stdin", "stdout", "-l", LANGUAGE, "-c", "tessedit_do_invert=0", "tsv"],
            input=b"P5 %d %d 255\n" % (width_px, height_px) + grey.tobytes(),
            capture_output=True,
            timeout=CLOCK_S,
            check=True,
            # Its threads slow it down when other work shares the cores.
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except FileNotFoundError:
        raise TesseractError("Tesseract is not installed") from None
    except subprocess.TimeoutExpired:
        raise ServerError("Tesseract took too long. The server may be overloaded.") from None
    except (OSError, subprocess.CalledProcessError):
        if (tesseract := find_tesseract()) and LANGUAGE not in tesseract.languages:
            raise TesseractError("Tesseract's English data is not installed") from None
        raise ServerError("Tesseract failed. Ask an administrator to check it.") from None
    return _lines(answer.stdout.decode(errors="replace"), Size(width_px, height_px), size)


def _lines(tsv: str, image: Size, page: Size) -> list[TextLine]:
    boxes = {}
    words = defaultdict(list)
    for row in tsv.splitlines()[1:]:
        level, _, block, paragraph, line, _, *place, confidence, word = row.split("\t")
        if level == LINE_LEVEL:
            left, top, width, height = map(int, place)
            x0, y0 = left / image.width, top / image.height
            box = Box(x0, y0, x0 + width / image.width, y0 + height / image.height)
            boxes[block, paragraph, line] = box
        elif level == WORD_LEVEL and word.strip():
            words[block, paragraph, line].append((word, float(confidence)))
    lines = []
    for key, read in words.items():
        texts, confidences = zip(*read, strict=True)
        if fmean(confidences) >= MIN_CONFIDENCE:
            span = Span(" ".join(texts), "", boxes[key].height * page.height, False, False)
            lines.append(TextLine((span,), boxes[key]))
    return lines
