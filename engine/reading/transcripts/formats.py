"""Tells the formats of transcripts apart by content. Each is named as a message would name it."""

import re

from engine.reading.formats import HEAD_BYTES, IMAGE_FORMATS, format_of

PLAIN_TEXT = "plain text"

OFFICE_SIGNATURES = {
    "an old Word or Office file": rb"\xd0\xcf\x11\xe0",
    "an RTF document": rb"\{\\rtf",
    "a Word document": rb"PK\x03\x04.*?(\[Content_Types\]\.xml|word/|_rels/|docProps/)",
    "an OpenDocument file": rb"PK\x03\x04.*?opendocument",
}
XML_ROOTS = {"PcGts": "PAGE-XML", "alto": "ALTO", "document": "FineReader XML"}

TSV_HEADER = "level\tpage_num"
DECLARATION = re.compile(r"<\?xml|<!doctype\s|<!--", re.IGNORECASE)
OPENING_TAG = re.compile(r"<(?P<tag>(?:[\w.-]+:)?(?P<name>[A-Za-z][\w.-]*))(?=[\s>/])")
HOCR_PAGE = re.compile(r"""class\s*=\s*["']?[\w\s-]{0,100}\bocr_page\b""")


def container_format(data: bytes) -> str | None:
    """The format of a file that is not text at all."""
    head = data[:HEAD_BYTES]
    for name, signature in OFFICE_SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    found = format_of(head)
    if found in IMAGE_FORMATS:
        return f"a {found} image"
    return f"a {found} file" if found in ("PDF", "ZIP") else None


def text_format(text: str) -> str:
    text = text.lstrip("\ufeff \t\r\n")
    if text.startswith(TSV_HEADER):
        return "Tesseract TSV"
    if not _is_markup(text):
        return PLAIN_TEXT
    if HOCR_PAGE.search(text):
        return "hOCR"
    root = OPENING_TAG.search(text)
    return XML_ROOTS.get(root["name"] if root else "", "XML or HTML")


def _is_markup(text: str) -> bool:
    """OCR reads specks as "<", so a bracket at the start is not enough."""
    if DECLARATION.match(text):
        return True
    root = OPENING_TAG.match(text)
    return root is not None and (
        root["name"] in XML_ROOTS
        or root["name"].lower() == "html"
        or text.rstrip().endswith(f"</{root['tag']}>")
        or "xmlns" in text[:HEAD_BYTES]
        or HOCR_PAGE.search(text) is not None
    )
