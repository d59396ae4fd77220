"""Reads text fragments, one a row in reading order, with their labels if they have any."""

import unicodedata
from dataclasses import dataclass

from engine.errors import InputError
from engine.geometry import Box
from engine.reading.tables import Row, Table, read_table

ALIASES = {
    **dict.fromkeys(("doc", "doc_id", "document_id", "document_name", "file"), "document"),
    **dict.fromkeys(("fragment", "content", "line_text"), "text"),
    **dict.fromkeys(("labels", "field", "class", "tag"), "label"),
}
MAX_LABELS = 100
MAX_LABEL_CHARS = 100
# OCR engines draw boxes a little over the edge of the page.
BOX_OVERHANG = 0.1


@dataclass(frozen=True, slots=True)
class Fragment:
    document: str
    text: str
    # Empty where nobody has labelled it.
    label: str = ""
    # Documents of one group (a publisher, a shop) stay together in cross-validation.
    group: str = ""
    box: Box | None = None


@dataclass(frozen=True)
class FragmentFile:
    fragments: list[Fragment]
    encoding: str


def read_fragments(data: bytes, *, labelled: bool) -> FragmentFile:
    """Unless `labelled`, a label column is neither needed nor read."""
    required = ["document", "text", "label"] if labelled else ["document", "text"]
    table = read_table(data, required, ALIASES)
    labels = _label_spellings(table.rows) if labelled else {}
    groups = _document_groups(table.rows)
    fragments = [
        Fragment(
            row["document"],
            row["text"],
            labels.get(row["label"], ""),
            groups.get(row["document"], ""),
            _box(table, row),
        )
        for row in table.rows
    ]
    return FragmentFile(fragments, table.encoding)


def _label_spellings(rows: list[Row]) -> dict[str, str]:
    """One spelling for labels that are typed in several ways: lower case, or else the first."""
    typed = {row["label"]: row for row in rows if row["label"]}
    chosen: dict[str, str] = {}
    keys: dict[str, str] = {}
    for label, row in typed.items():
        if len(label) > MAX_LABEL_CHARS:
            raise row.error(
                f"the label “{label[:30]}…” is over {MAX_LABEL_CHARS} characters. Shorten it."
            )
        tidy = " ".join(unicodedata.normalize("NFKC", label).split()).rstrip(".") or label
        keys[label] = key = tidy.casefold()
        if key not in chosen or tidy.islower():
            chosen[key] = tidy
    if len(chosen) > MAX_LABELS:
        raise InputError(
            f"This table has {len(chosen):,} different labels, and the limit is {MAX_LABELS}. "
            "The label column should name each fragment's field, such as “title”."
        )
    return {label: chosen[key] for label, key in keys.items()}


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
