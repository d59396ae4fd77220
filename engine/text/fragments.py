"""Reads text fragments, in reading order, with their labels if they have any."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine import limits
from engine.errors import InputError
from engine.geometry import Box
from engine.reading.formats import HEAD_BYTES
from engine.reading.json_lines import BOX_KEYS, read_json_lines
from engine.reading.tables import Row, Table, read_table
from engine.text.formats import PLAIN_TEXT, parse_text_file

REQUIRED = ["document", "text"]
COLUMNS = [*REQUIRED, "label", "group", "page", *Box._fields, *BOX_KEYS]
ALIASES = {
    **dict.fromkeys(("doc", "doc_id", "document_id", "document_name", "file"), "document"),
    **dict.fromkeys(("fragment", "content", "line_text"), "text"),
    **dict.fromkeys(("labels", "field", "class", "tag"), "label"),
}
MAX_LABELS = 100
MAX_LABEL_CHARS = 100
# OCR engines draw boxes a little over the edge of the page.
BOX_OVERHANG = 0.1
# Byte order marks, and the zeros of UTF-16.
BLANK = rb"[\s\x00\xef\xbb\xbf\xfe\xff]*"
# Under a comment it is still JSON, and so its refusal can name that line.
JSON_START = re.compile(rb"%b((#|//|```).*\n)*(\[%b)?\{" % (BLANK, BLANK))
MARKUP_START = re.compile(BLANK + b"<")


@dataclass(frozen=True, slots=True)
class Fragment:
    document: str
    text: str
    # Empty where nobody has labelled it.
    label: str = ""
    # Documents of one group (a publisher, a shop) stay together in cross-validation.
    group: str = ""
    box: Box | None = None
    # From 1.
    page: int = 1


@dataclass(frozen=True)
class FragmentFile:
    fragments: list[Fragment]
    encoding: str
    unused_columns: Sequence[str] = ()


def read_fragments(
    data: bytes, *, labelled: bool | None = None, name: str = "document", encoding: str = ""
) -> FragmentFile:
    """Read a table, JSON Lines, or the PAGE-XML, ALTO or hOCR of the document called `name`.

    Labels are read where there are any; `labelled` requires a table's, or if False ignores them.
    """
    if MARKUP_START.match(data[:HEAD_BYTES]):
        return _read_ocr(data, name, encoding)
    if JSON_START.match(data[:HEAD_BYTES]):
        table = read_json_lines(data, REQUIRED, ALIASES, encoding)
    else:
        table = read_table(data, [*REQUIRED, "label"] if labelled else REQUIRED, ALIASES, encoding)
    if not any(row["text"] for row in table.rows):
        raise InputError("The “text” column is empty on every row. Put the lines there.")
    labels = {} if labelled is False else label_spellings(map(_label, table.rows))
    groups = _document_groups(table.rows)
    fragments = [
        Fragment(
            row["document"],
            row["text"],
            labels.get(row["label"], ""),
            groups.get(row["document"], ""),
            _box(table, row),
            _page(table, row),
        )
        for row in table.rows
    ]
    return FragmentFile(fragments, table.encoding, table.unused_columns(*COLUMNS))


def _read_ocr(data: bytes, name: str, encoding: str) -> FragmentFile:
    file = parse_text_file(data, encoding)
    if file.format == PLAIN_TEXT:
        # Its tags would become fragments.
        raise InputError(
            "This file opens with a tag, but is broken or is not PAGE-XML, ALTO or hOCR. "
            "Export it as one of those."
        )
    fragments = [
        Fragment(name, tidy_line(line.text), box=line.box, page=number)
        for number, page in enumerate(file.pages, start=1)
        for line in page.lines
    ]
    if not fragments:
        raise InputError("This file has no lines of text. Export it with its text.")
    return FragmentFile(fragments, file.encoding)


def tidy_line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def tidy_label(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).split()).rstrip(".") or label.strip()


def label_spellings(labels: Iterable[str]) -> dict[str, str]:
    """One spelling for labels that are typed in several ways: lower case, or else the first."""
    tidied = {label: tidy_label(label) for label in dict.fromkeys(labels) if label}
    chosen: dict[str, str] = {}
    for tidy in tidied.values():
        if tidy.casefold() not in chosen or tidy.islower():
            chosen[tidy.casefold()] = tidy
    if len(chosen) > MAX_LABELS:
        raise InputError(
            f"This table has {len(chosen):,} different labels, and the limit is {MAX_LABELS}. "
            "The label column should name each fragment's field, such as “title”."
        )
    return {label: chosen[tidy.casefold()] for label, tidy in tidied.items()}


def _label(row: Row) -> str:
    label = row["label"]
    if len(label) > MAX_LABEL_CHARS:
        raise row.error(
            f"the label “{label[:30]}…” is over {MAX_LABEL_CHARS} characters. Shorten it."
        )
    if label.startswith(('["', '{"')):
        raise row.error(f"“{label}” is a list or an object. Give one label, as text.")
    return label


def _page(table: Table, row: Row) -> int:
    page = table.whole_number(row, "page")
    if page is not None and not 1 <= page <= limits.PAGES:
        raise row.error(
            f"the page “{row['page']}” is not from 1 to {limits.PAGES:,}. "
            "Count pages from 1, or remove that column."
        )
    return page or 1


def _document_groups(rows: list[Row]) -> dict[str, str]:
    groups: dict[str, str] = {}
    for row in rows:
        document, group = row["document"], row["group"]
        if not document:
            raise row.error(f"“{row['text'][:40]}” has no document. Name one on every row.")
        if group and groups.setdefault(document, group) != group:
            raise row.error(
                f"the document “{document}” is in two groups, “{groups[document]}” and "
                f"“{group}”. Give it one."
            )
    return groups


def _box(table: Table, row: Row) -> Box | None:
    edges = [edge for name in Box._fields if (edge := table.number(row, name)) is not None]
    if not edges:
        return None
    if len(edges) < len(Box._fields) or min(edges) < -BOX_OVERHANG or max(edges) > 1 + BOX_OVERHANG:
        typed = " ".join(row[name] for name in Box._fields)
        raise row.error(
            f"the box “{typed}” needs x0, y0, x1 and y1 as fractions of the page, from 0 to 1. "
            "Correct it, or remove those columns."
        )
    return Box(*edges)
