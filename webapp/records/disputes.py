"""Finds where a document plainly says something other than its imported title or year."""

import re
from collections import defaultdict
from collections.abc import Sequence

from engine.catalogue.titles import full_title, is_printed_in, plainly_differ
from engine.records.suggestion import LIKELY, NEEDS_NO_REVIEW
from webapp.documents.models import Page
from webapp.labels.models import Origin
from webapp.records.models import DocumentRecord

# A cover, a title page and its back, and the page of a dense book's opening that is searched.
OPENING_PAGES, PAGE_CHARACTERS = 4, 6000
# Few titles are sure, and a likely one is enough beside another that is printed nowhere.
LEAST_CONFIDENCE = {"title": LIKELY, "year": NEEDS_NO_REVIEW}


def note_disputes(records: Sequence[DocumentRecord]) -> None:
    """What the opening pages print anywhere is not disputed: the model may have misread them."""
    suspected = {record.pk: names for record in records if (names := _differing(record))}
    openings: dict[int, str] = defaultdict(str)
    if suspected:
        pages = Page.objects.filter(document__in=suspected, number__lte=OPENING_PAGES)
        for pk, text in pages.values_list("document", "text"):
            openings[pk] += f"{text[:PAGE_CHARACTERS]}\n"
    for record in records:
        record.disputed = " ".join(
            name
            for name in suspected.get(record.pk, ())
            if not _is_printed(name, record.entries[name].text, openings[record.pk])
        )


def _differing(record: DocumentRecord) -> list[str]:
    sure = {
        name: value["text"]
        for name in ("title", "year")
        if (value := record.suggested.get(name))
        and value["confidence"] >= LEAST_CONFIDENCE[name]
        and record.entries[name].origin == Origin.IMPORTED
        and record.entries[name].text not in ("", value["text"])
    }
    if "title" in sure:
        ours = full_title(sure["title"], record.suggested.get("subtitle", {}).get("text", ""))
        theirs = full_title(record.imported["title"], record.imported.get("subtitle", ""))
        # A cataloguer brackets a title that the document does not have.
        if theirs.startswith("[") or not plainly_differ(ours, theirs):
            del sure["title"]
    return list(sure)


def _is_printed(name: str, value: str, opening: str) -> bool:
    if name == "year":
        return bool(re.search(rf"(?<!\d){value}(?!\d)", opening))
    return is_printed_in(value, opening)
