"""Files just past each real limit, read in a sandbox that would end a slow or greedy refusal."""

import io
import struct
import zipfile
import zlib

import pymupdf
import pytest
from openpyxl import Workbook

from engine import limits
from engine.errors import InputError
from engine.ocr.text import MAX_CODE_POINTS, read_text
from engine.packages.intake import examine
from engine.reading import workbooks
from engine.reading.tables import read_table
from engine.reading.text import read_bytes
from engine.sandbox import Limits, Sandbox
from engine.text.fragments import read_fragments
from tests.generated import image, pdf, zip_of
from tests.support import ROOT

# The time is for a machine under load. It guards against hanging, and measures nothing.
CAP = Limits(time_s=60, memory_bytes=400 * limits.MIB)
CENTRAL_ENTRY, SIZE_IN_ENTRY = b"PK\x01\x02", 24
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def refuses(sandbox):
    def check(message, read, *arguments):
        with pytest.raises(InputError, match=message):
            sandbox.call(read, *arguments, limits=CAP)

    return check


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "upload").write_bytes(data)
        return tmp_path / "upload"

    return save


def claiming(archive, size_bytes):
    """The ZIP with every member's size overstated, which stands in for one that large."""
    head, *entries = archive.split(CENTRAL_ENTRY)
    at, size = SIZE_IN_ENTRY - len(CENTRAL_ENTRY), struct.pack("<I", size_bytes)
    return CENTRAL_ENTRY.join([head, *(one[:at] + size + one[at + 4 :] for one in entries)])


def listing(entry_count):
    """A ZIP that lists one empty file this many times."""
    one = zip_of({"a": ""})
    start, end = one.index(CENTRAL_ENTRY), one.index(b"PK\x05\x06")
    directory = one[start:end] * entry_count
    record = (44, 45, 45, 0, 0, entry_count, entry_count, len(directory), start)
    return b"".join(
        [
            one[:start] + directory,
            b"PK\x06\x06" + struct.pack("<Q2H2L4Q", *record),
            b"PK\x06\x07" + struct.pack("<LQL", 0, start + len(directory), 1),
            one[end:],
        ]
    )


def blank_png(side_px):
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    header = struct.pack(">2I5B", side_px, side_px, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes((side_px // 8 + 1) * side_px), 1)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def long_pdf(page_count):
    with pymupdf.open(stream=pdf("One page, many times")) as document:
        tree = int(document.xref_get_key(document.pdf_catalog(), "Pages")[1].split()[0])
        document.xref_set_key(tree, "Kids", f"[{f'{document[0].xref} 0 R ' * page_count}]")
        # MuPDF believes no count of pages that is above the number of objects.
        for _ in range(page_count):
            document.get_new_xref()
        document.xref_set_key(tree, "Count", str(page_count))
        return document.tobytes()


def workbook(rows_xml):
    book, encoded = Workbook(), io.BytesIO()
    book.active.append(["file"])
    book.save(encoded)
    with zipfile.ZipFile(encoded) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    parts[SHEET] = parts[SHEET].replace(b"</sheetData>", f"{rows_xml}</sheetData>".encode())
    return zip_of(parts)


def alto(content):
    return f"<alto><Layout>{content}</Layout></alto>".encode()


def hocr(content):
    return f"<html><body><div class='ocr_page'>{content}</div></body></html>".encode()


def nested(tag, depth, content=""):
    return f"<{tag}>" * depth + content + f"</{tag}>" * depth


def huge_zip(member_count):
    return claiming(zip_of({str(n): "" for n in range(member_count)}), 3 * limits.GIB)


UPLOADS = {
    "pages": ("more than 20,000 pages", lambda: long_pdf(limits.PAGES + 1)),
    "pixels": ("limit of 300 million", lambda: blank_png(17_328)),
    "zip members": ("more than 100,000 files", lambda: listing(limits.ZIP_MEMBERS + 1)),
    "zip members, by far": ("more than 100,000 files", lambda: listing(1_000_000)),
    "zip bytes": ("or 32 GB", lambda: huge_zip(11)),
    "bytes of inner zips": ("or 32 GB", lambda: zip_of({"a.zip": huge_zip(6), "b": huge_zip(6)})),
}


@pytest.mark.parametrize("limit", UPLOADS)
def test_an_upload_past_a_limit_is_refused(limit, refuses, saved, tmp_path):
    message, make = UPLOADS[limit]
    refuses(message, examine, saved(make()), 0, tmp_path)


def test_a_zip_that_lies_too_deep_is_refused(refuses, saved, tmp_path):
    refuses("too deep", examine, saved(zip_of({"a.png": image()})), limits.ZIP_DEPTH, tmp_path)


def test_an_inner_zip_that_is_too_large_by_itself_costs_the_others_nothing(saved, tmp_path):
    members = examine(saved(zip_of({"a.zip": huge_zip(11), "b.png": image()})), 0, tmp_path)
    assert [member.error for member in members] == ["", ""]


def test_a_member_that_understates_its_size_is_not_unpacked_past_it(saved, tmp_path):
    (member,) = examine(saved(claiming(zip_of({"a": bytes(limits.MIB)}), 10)), 0, tmp_path)
    assert "damaged" in member.error
    assert (tmp_path / "0").stat().st_size <= 10


def test_a_huge_text_file_is_refused_unread(refuses, saved):
    with (path := saved(b"")).open("wb") as file:
        file.truncate(limits.FILE_BYTES)
    refuses("larger than 64 MB", read_bytes, path)


TOO_DEEP = "nested more than 256 deep"
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
TEXTS = {
    "characters": ("longer than 1,000,000", lambda: b"a" * (MAX_CODE_POINTS + 1)),
    "accents": ("accents or signs in a row", lambda: ("a" + "\u0301\u0323" * 400_000).encode()),
    "pages of text": ("more than 20,000 pages", lambda: b"a\f" * 1_000_000),
    "pages of xml": ("more than 20,000 pages", lambda: alto("<Page/>" * (limits.PAGES + 1))),
    "xml depth": (TOO_DEEP, lambda: alto(nested("Page", limits.XML_DEPTH))),
    "hocr depth": (TOO_DEEP, lambda: hocr(nested("div", 100_000))),
    "docx depth": (TOO_DEEP, lambda: zip_of({"word/document.xml": nested("p", 100_000)})),
    "docx bytes": ("too long", lambda: claiming(zip_of({"word/document.xml": ""}), limits.GIB)),
    "entities": (
        "entit",
        lambda: f'<!DOCTYPE alto [<!ENTITY e0 "tide">{ENTITIES}]><alto a="&e10;"/>'.encode(),
    ),
}


@pytest.mark.parametrize("limit", TEXTS)
def test_a_text_past_a_limit_is_refused(limit, refuses):
    message, make = TEXTS[limit]
    refuses(message, read_text, make())


def test_the_deepest_xml_allowed_is_read():
    content = nested("span", limits.XML_DEPTH - 4, "tide")
    odt = zip_of({"content.xml": f"<a><body><text><p>{content}</p></text></body></a>"})
    assert read_text(odt).pages[0].text == "tide"


def last_column(row_count):
    return "".join(f'<row><c r="XFD{n + 2}"/></row>' for n in range(row_count))


TABLES = {
    "rows": ("more than 1,000,000 rows", lambda: b"file\n" + b"a\n" * 3 * limits.TABLE_ROWS),
    "columns": ("Line 2 has more than 16,384 columns", lambda: b"file,b\n" + b"a," * 2_000_000),
    "headings": ("Line 1 has more than 16,384 columns", lambda: b"file" + b",a" * 20_000),
    "a cell": ("over 131,072 characters", lambda: b"file\n" + b"a" * 200_000),
    "sheet rows": ("more rows than a sheet", lambda: workbook('<row r="2000000000"/>')),
    "sheet cells": ("more than 20,000,000 cells", lambda: workbook(last_column(2000))),
    "workbook bytes": ("over 512 MB", lambda: claiming(workbook(""), workbooks.UNPACKED_BYTES)),
}


@pytest.mark.parametrize("limit", TABLES)
def test_a_table_past_a_limit_is_refused(limit, refuses):
    message, make = TABLES[limit]
    refuses(message, read_table, make(), ["file"])


def test_fragments_past_a_limit_are_refused(refuses):
    refuses("Line 1 is not a whole JSON object", read_fragments, b'{"text":' + b"[" * 1_000_000)
    refuses("more than 20,000 pages", read_fragments, alto("<Page/>" * (limits.PAGES + 1)))


def test_the_manual_states_every_limit():
    manual = (ROOT / "docs" / "operation.md").read_text().partition("## Limits")[2]
    for name, value in vars(limits).items():
        if name.endswith("_BYTES"):
            assert f" {value // limits.GIB} GB" in manual or f" {value // limits.MIB} MB" in manual
        elif name.isupper() and name not in ("MIB", "GIB"):
            assert f" {value:,} " in manual, name
