"""The largest input that Pressmark accepts. docs/operation.md lists the same figures."""

from engine.errors import InputError

MIB = 1024**2
GIB = 1024**3

FILE_BYTES = 4 * GIB
PAGES = 20_000
PAGE_PIXELS = 300_000_000
ZIP_MEMBERS = 100_000
ZIP_BYTES = 32 * GIB
ZIP_DEPTH = 2
# Of a ZIP that we send. Its directory is held until the end, at about 600 bytes a member.
DOWNLOAD_MEMBERS = 250_000
TEXT_BYTES = 64 * MIB
TABLE_ROWS = 1_000_000
# As many as a spreadsheet has.
TABLE_COLUMNS = 16_384
# Empty ones too: one stray cell in a sheet's last column costs as much as a full row.
SHEET_CELLS = 20_000_000
# libxml2's own limit, which it enforces.
XML_DEPTH = 256
JSON_DEPTH = 20
# A request without its files. The longest text to correct takes 12 MB, once it is escaped.
REQUEST_BYTES = 16 * MIB
REQUEST_FIELDS = 10_000
REQUEST_FILES = 100


def check_page_count(page_count: int) -> None:
    if page_count > PAGES:
        raise InputError(f"This file has more than {PAGES:,} pages. Split it and upload the parts.")
