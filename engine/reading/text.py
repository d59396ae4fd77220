"""Turns bytes into text."""

import re
from dataclasses import dataclass
from pathlib import Path

from engine import limits
from engine.errors import InputError

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
ASCII = bytes(range(128))
DECLARED = re.compile(rb"<[^<>]{0,200}\b(encoding|charset)\s*=", re.IGNORECASE)
DECLARATION_BYTES = 4096
# With fewer bytes beyond ASCII than this, chardet guesses among DOS and Mac code pages.
ENOUGH_EVIDENCE_BYTES = 200
# One of those then needs more than a guess's confidence, and this many times that of today's best.
GUESSING, OLDER_WINS = 0.1, 1.1
# Most short files that are not Unicode are in this, so it needs less than the others.
USUAL_ENCODING = "Windows-1252"
# Shares of the best reading's confidence: from which the usual encoding wins, from which it puts
# the best in doubt, and from which any other does.
USUAL_WINS, USUAL_RIVALS, OTHER_RIVALS = 0.9, 0.33, 0.85
WORD = re.compile(r"[^\0-\x20,;|\"]+")
WORDS_SHOWN = 3

# Those offered in a list. Any other that Python knows can be named too.
ENCODINGS = {
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
}


class UnclearEncodingError(InputError):
    """A file has too few accented letters to show its encoding."""


@dataclass(frozen=True)
class DecodedText:
    text: str
    encoding: str


def read_bytes(path: Path) -> bytes:
    """The whole of a text, XML or table file."""
    try:
        if path.stat().st_size > limits.TEXT_BYTES:
            raise InputError(
                f"This file is larger than {limits.TEXT_BYTES // limits.MIB} MB. "
                "Split it into smaller files."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"This file cannot be read: {error.strerror}.") from None


def decode(data: bytes, encoding: str = "") -> DecodedText:
    """`encoding` names that of a file which is not Unicode, so one name serves a mixed folder."""
    is_declared = DECLARED.search(data, 0, DECLARATION_BYTES)
    ranked = _ranked(data)
    found = next(iter(ranked), "")
    is_unicode = found.lower().startswith(("utf", "ascii"))
    if encoding and not (is_declared or is_unicode):
        return _decoded(data, known_encoding(encoding))
    if not found:
        raise InputError("This is not a text file. Save it as text in UTF-8.")
    evidence_bytes = len(data.translate(None, ASCII))
    if is_declared or is_unicode or evidence_bytes >= ENOUGH_EVIDENCE_BYTES:
        return _decoded(data, found)
    modern = _ranked(data, only_modern=True) or ranked
    if ranked[found] > max(GUESSING, OLDER_WINS * max(modern.values())):
        return _decoded(data, found)
    return _unless_in_doubt(data, modern, USUAL_RIVALS if evidence_bytes > 1 else 0)


def _ranked(data: bytes, *, only_modern: bool = False) -> dict[str, float]:
    """The confidence in each encoding that fits, the highest first."""
    import chardet  # Late, since all that reads a PDF imports this module.

    found = chardet.detect_all(
        # Tesseract ends each page with a form feed, which chardet takes for binary data.
        data.replace(b"\f", b"\n"),
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB if only_modern else chardet.EncodingEra.ALL,
        max_bytes=len(data) or 1,
        # Mail encodings made of ASCII, which OCR noise such as "~{" can resemble.
        exclude_encodings=["hz", "utf-7"],
        no_match_encoding=None,
    )
    return {one["encoding"]: one["confidence"] for one in found if one["encoding"]}


def _unless_in_doubt(data: bytes, ranked: dict[str, float], usual_rivals: float) -> DecodedText:
    (found, most), *others = ranked.items()
    if ranked.get(USUAL_ENCODING, -1) >= USUAL_WINS * most:
        return _decoded(data, USUAL_ENCODING)
    best = _decoded(data, found)
    for name, confidence in others:
        if confidence >= most * (usual_rivals if name == USUAL_ENCODING else OTHER_RIVALS):
            _refuse_if_they_differ(best, DecodedText(storable(data.decode(name, "replace")), name))
    return best


def known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding “{name[:40]}”. Name one such as windows-1252."
        ) from None
    return name


def _decoded(data: bytes, encoding: str) -> DecodedText:
    try:
        return DecodedText(storable(data.decode(encoding)), encoding)
    except UnicodeError:
        raise InputError(f"This text is not valid {encoding}. Save it as UTF-8.") from None


def _refuse_if_they_differ(one: DecodedText, other: DecodedText) -> None:
    if one.text != other.text:
        raise UnclearEncodingError(
            f"The encoding of this file is unclear: it could say {_own_words(one, other)} or "
            f"{_own_words(other, one)}. Save it as UTF-8, or name its encoding."
        )


def _own_words(reading: DecodedText, other: DecodedText) -> str:
    shared = set(WORD.findall(other.text))
    words = dict.fromkeys(word[:40] for word in WORD.findall(reading.text) if word not in shared)
    return f"“{', '.join(list(words)[:WORDS_SHOWN])}” ({reading.encoding})"


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which databases and UTF-8 cannot hold."""
    return UNSTORABLE.sub("\ufffd", text)
