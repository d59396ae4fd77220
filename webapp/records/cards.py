"""A record's form as its page lays it out: what is asked, and what is folded away."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.forms import BoundField

from webapp.records.forms import NameRow, RecordForm
from webapp.records.models import DocumentRecord, Entry
from webapp.records.summaries import outlines_on

# The headings of the fields that are folded away.
GROUPS = {
    "": ("title", "subtitle", "authors", "organisation"),
    "Publication": ("year", "date", "publisher", "place", "journal", "language", "rights"),
    "Numbers": ("doi", "isbn", "issn"),
    "Thesis": ("institution", "degree"),
    "Content": ("keywords", "abstract"),
}
# These have their box even when they are empty.
ALWAYS_SHOWN = ("title", "authors", "year")


@dataclass(frozen=True)
class Row:
    field: BoundField
    entry: Entry
    names: Sequence[NameRow] = ()

    @property
    def wants_attention(self) -> bool:
        """Whether folding it away would hide an error, or something typed and not yet saved."""
        form = self.field.form
        is_typed_in = form.is_bound and self.field.name in form.changed_data
        return bool(self.field.errors) or is_typed_in or self.are_names_open

    @property
    def are_names_open(self) -> bool:
        return any(name.is_changed for name in self.names)


def review_card(
    record: DocumentRecord, form: RecordForm | None = None, asked: Sequence[str] = ()
) -> dict[str, Any]:
    """With `asked`, only those fields are unfolded. Otherwise all are that have a value."""
    form = form or RecordForm.of(record)
    rows = {
        name: Row(form[name], entry, form.name_rows if name == "authors" else ())
        for name, entry in record.entries.items()
    }
    shown = asked or [name for name, row in rows.items() if row.entry.text or name in ALWAYS_SHOWN]
    folded = [name for name in rows if name not in shown]
    return {
        "pages": _pages(record, [rows[name].entry for name in shown]),
        "form": form,
        "asked": asked,
        "first_id": next(row.field.auto_id for row in rows.values() if row.entry.name in shown),
        "shown": [rows[name] for name in rows if name in shown],
        "folded": _grouped(rows, folded),
        "folded_labels": [rows[name].entry.label for name in folded],
        "is_unfolded": any(rows[name].wants_attention for name in folded),
        "is_typed_in": True,
    }


def _grouped(rows: dict[str, Row], names: Sequence[str]) -> list[tuple[str, list[Row]]]:
    groups = {
        title: [rows[one] for one in group if one in names] for title, group in GROUPS.items()
    }
    return [(title, group) for title, group in groups.items() if group]


def _pages(record: DocumentRecord, first: Sequence[Entry]) -> list[tuple[Any, list[Any]]]:
    """Those that the unfolded values came from, and then the others'."""
    entries = [*first, *record.entries.values()]
    numbers = list(dict.fromkeys([entry.page for entry in entries if entry.page] or [1]))
    if not record.entries["title"].page:
        numbers = sorted({1, 2, 3, *numbers})
    found = record.document.pages.filter(number__in=numbers).defer("text")
    pages = sorted(found, key=lambda page: numbers.index(page.number))
    return [(page, outlines_on(record, page)) for page in pages]
