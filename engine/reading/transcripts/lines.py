"""The separate lines of PAGE-XML, ALTO and hOCR, with their boxes."""

from engine.errors import InputError
from engine.reading.text import decode
from engine.reading.transcripts import alto, hocr, markup, page_xml
from engine.reading.transcripts.formats import HOCR_PAGE
from engine.reading.transcripts.model import Line


def read_lines(data: bytes, encoding: str = "") -> tuple[list[list[Line]], str]:
    """The lines of each page in reading order, and the file's encoding."""
    decoded = decode(data, encoding)
    if "ocr_page" in decoded.text and HOCR_PAGE.search(decoded.text):
        return hocr.read_lines(decoded.text.lstrip("\ufeff \t\r\n")), decoded.encoding
    root = markup.parse_xml(data)
    readers = {"PcGts": page_xml.read_lines, "alto": alto.read_lines}
    name = markup.local_name(root)
    if name not in readers:
        raise InputError(
            f"This file, which opens with <{name[:40]}>, is not PAGE-XML, ALTO or hOCR. "
            "Export it as one of those."
        )
    return readers[name](root), (root.getroottree().docinfo.encoding or "utf-8").lower()
