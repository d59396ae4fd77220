"""What a file's name says about it."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePosixPath

from natsort import natsort_keygen, ns

IMAGE_SUFFIXES = frozenset(
    {".bmp", ".j2k", ".jp2", ".jpeg", ".jpf", ".jpg", ".jpx", ".png", ".tif", ".tiff", ".webp"}
)
DOCUMENT_SUFFIXES = IMAGE_SUFFIXES | {".pdf"}
SIDECAR_SUFFIXES = frozenset(
    {".alto", ".box", ".hocr", ".htm", ".html", ".txt"}
    | {".json", ".jsonl", ".mets", ".mrc", ".xml", ".xmp", ".yaml", ".yml"}
    | {".log", ".md", ".md5", ".sha1", ".sha256", ".sha512"}
)
SIDECAR_NAMES = frozenset({"licence", "license", "md5sums", "readme", "sha256sums"})
TABLE_SUFFIXES = frozenset({".csv", ".ods", ".tsv", ".xls", ".xlsx"})
SYSTEM_NAMES = frozenset({"__macosx", "$recycle.bin", "@eadir", "desktop.ini", "thumbs.db"})
CONTROLS_AND_SURROGATES = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
# These count as part of the extension: a.gt.txt, a.alto.xml, a.png.txt.
INNER_SUFFIXES = IMAGE_SUFFIXES | {".gt", ".ocr", ".alto", ".page", ".hocr", ".pdf", ".txt"}
EXTENSION = re.compile(
    rf"(?<=[^/])(?:{'|'.join(map(re.escape, INNER_SUFFIXES))}){{0,3}}\.[a-z][a-z0-9]{{0,4}}$",
    re.IGNORECASE,
)

# Puts "2" before "10".
natural_key = natsort_keygen(alg=ns.IGNORECASE | ns.PATH)


def clean_path(path: str) -> str:
    """A relative path as a user's system wrote it, as storable text. It is never opened."""
    # macOS spells accented letters in two parts; composed, they match what people type.
    text = unicodedata.normalize("NFC", CONTROLS_AND_SURROGATES.sub("\ufffd", path))
    parts = text.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..")) or "unnamed"


def suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def page_name(path: str) -> str:
    """What a page's image and its texts have in common."""
    return EXTENSION.sub("", path)


def is_system_file(path: str) -> bool:
    """Whether a relative path names what an operating system or editor leaves in folders."""
    return any(
        part in SYSTEM_NAMES or part.startswith(("~$", "._")) or re.match(r"\.\w", part)
        for part in path.lower().split("/")
    )


def is_sidecar(path: str) -> bool:
    """Whether a path names the OCR text, metadata or notes that are kept beside documents."""
    return suffix(path) in SIDECAR_SUFFIXES or PurePosixPath(path).name.lower() in SIDECAR_NAMES


def is_table(path: str) -> bool:
    return suffix(path) in TABLE_SUFFIXES


def named_alike(names: Iterable[str]) -> bool:
    """Whether file names differ in nothing but their numbers, as a volume's pages do."""
    shapes = {re.sub(r"\d+", "0", PurePosixPath(name).stem.casefold()) for name in names}
    return len(shapes) == 1 and "0" in shapes.pop()
