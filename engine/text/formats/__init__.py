"""Tells the formats of text files apart by content, and calls the reader of each.

A reader is imported when it is needed: scoring plain text should not wait for lxml to load.
"""

import re

from engine.errors import InputError
from engine.reading.formats import HEAD_BYTES, IMAGE_FORMATS, OLD_OFFICE_SIGNATURE, format_of
from engine.reading.text import decode
from engine.text.formats.pages import Frame, TextFile, split_at_form_feeds

SIGNATURE_BYTES = 32
XML_ROOTS = ("PcGts", "alto", "document", "DjVuXML")
RTF_START = re.compile(rb"(\xef\xbb\xbf)?\s*\{\\rtf")
TSV_HEADER = "level\tpage_num"
HEADER_LENGTH = 500
RESAVED_TSV = re.compile(r"block.num\W{1,5}(par|page).num", re.IGNORECASE)
DECLARATION = re.compile(r"<\?xml|<!doctype\s|<!--", re.IGNORECASE)
OPENING_TAG = re.compile(r"<(?P<tag>(?:[\w.-]+:)?(?P<name>[A-Za-z][\w.-]*))(?=[\s>/])")
HOCR_PAGE = re.compile(r"""class\s*=\s*["']?[\w\s-]{0,100}\bocr_page\b""")
DETAILED = Frame()
PLAIN_TEXT = "Plain text"
FORMATS_READ = "plain text, PAGE-XML, ALTO, hOCR, Tesseract TSV or FineReader XML"


class NotOcrError(InputError):
    """Sound markup of another kind, such as a catalogue record."""


def parse_text_file(data: bytes, encoding: str = "", frame: Frame = DETAILED) -> TextFile:
    """The pages of a file. Unknown or broken markup is refused, lest tags be scored as text."""
    if data.startswith(OLD_OFFICE_SIGNATURE):
        raise InputError(
            "This is an old Word file (.doc), or an Office file with a password. Save it as "
            "DOCX without a password."
        )
    if RTF_START.match(data):
        from engine.text.formats.rtf import read_rtf

        return TextFile("RTF", "", read_rtf(data))
    # Only a PDF's signature may come late, and searching for all of them there is slow.
    head = data[:HEAD_BYTES]
    found = format_of(head if b"%PDF-" in head else head[:SIGNATURE_BYTES])
    if found in IMAGE_FORMATS:
        raise InputError(f"This is a {found} image, not a text. Give the text of the page.")
    if found == "ZIP":
        from engine.text.formats.office import read_office_document

        return read_office_document(data)
    if found == "PDF":
        from engine.text.formats.whole_pdf import read_whole_pdf

        return TextFile("PDF", "", read_whole_pdf(data))
    return _parse_text(data, encoding, frame)


def _parse_text(data: bytes, encoding: str, frame: Frame) -> TextFile:
    decoded = decode(data, encoding)
    text = decoded.text.lstrip("\ufeff \t\r\n")
    if text.startswith(TSV_HEADER):
        from engine.text.formats.tsv import read_tsv

        return TextFile("Tesseract TSV", decoded.encoding, read_tsv(text, frame), "Tesseract")
    if RESAVED_TSV.search(text[:HEADER_LENGTH]):
        raise InputError(
            "This is Tesseract TSV whose columns were changed, perhaps by a spreadsheet. Give "
            "the file as Tesseract wrote it."
        )
    if not _is_markup(text):
        return TextFile(PLAIN_TEXT, decoded.encoding, split_at_form_feeds(decoded.text))
    if "ocr_page" in text and HOCR_PAGE.search(text):
        from engine.text.formats.hocr import read_hocr
        from engine.text.formats.software import engine_of_hocr

        return TextFile("hOCR", decoded.encoding, read_hocr(text, frame), engine_of_hocr(text))
    if (root := OPENING_TAG.search(text)) and root["name"].lower() == "html":
        raise NotOcrError(f"This is a web page, not hOCR. Export the text as {FORMATS_READ}.")
    return _parse_xml(data, frame)


def _parse_xml(data: bytes, frame: Frame) -> TextFile:
    from engine.text.formats import alto, djvu, finereader, markup, page_xml, software

    root = markup.parse_xml(data)
    encoding = (root.getroottree().docinfo.encoding or "utf-8").lower()
    engine = software.engine_of_xml(root)
    match markup.local_name(root):
        case "PcGts":
            return TextFile("PAGE-XML", encoding, page_xml.read_pages(root, frame), engine)
        case "alto":
            return TextFile("ALTO", encoding, alto.read_pages(root, frame), engine)
        case "document" if root.find("{*}page") is not None:
            return TextFile("FineReader XML", encoding, finereader.read_pages(root, frame), engine)
        case "DjVuXML":
            return TextFile("DjVu XML", encoding, djvu.read_pages(root, frame))
        case other:
            raise NotOcrError(
                f"This XML, which opens with <{other[:40]}>, is not in a known OCR format. "
                f"Export the text as {FORMATS_READ}."
            )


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
