"""Records as labels. A label maps the fields that someone changed or confirmed to their text."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.text import Truncator

from engine.errors import InputError
from engine.records.suggestion import FIELD_LABELS
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import TITLE_LENGTH, Document
from webapp.labels import changes
from webapp.labels.changes import current_values
from webapp.labels.labellings import Labelling
from webapp.labels.models import Change, Origin
from webapp.records import summaries
from webapp.records.forms import RecordForm
from webapp.records.models import DocumentRecord

LONGEST_DESCRIPTION = 80


class RecordLabelling(Labelling):
    key = "records"
    subject = "document"
    is_learned_from = False
    has_fields = True

    def cleaner(self, collection: Collection) -> Callable[[Any], dict[str, str]]:
        return _cleaned

    def describe(self, value: dict[str, str]) -> str:
        if len(value) == len(FIELD_LABELS):
            return "the whole record"
        return "; ".join(
            f"{label} “{Truncator(value[name]).chars(LONGEST_DESCRIPTION)}”"
            if value[name]
            else f"{label} empty"
            for name, label in FIELD_LABELS.items()
            if name in value
        )

    def refresh(self, collection: Collection, subject_ids: Sequence[int]) -> None:
        current = current_values(self, subject_ids)
        DocumentRecord.objects.bulk_create(
            [DocumentRecord(document_id=pk, collection=collection) for pk in current],
            ignore_conflicts=True,
        )
        # Locked, so that a suggestion stored at this moment is not settled on stale reviews.
        rows = self.results(collection).select_for_update(of=["self"])
        records = list(rows.filter(pk__in=subject_ids))
        for record in records:
            fields = current.get(record.pk, {}).items()
            record.reviewed = {name: said.value for name, said in fields if said.is_reviewed}
            record.imported = {name: said.value for name, said in fields if not said.is_reviewed}
        settle(records)

    def results(self, collection: Collection) -> QuerySet[DocumentRecord]:
        return DocumentRecord.objects.filter(collection=collection).select_related("document")

    def queue(self, collection: Collection, query: QueryDict) -> QuerySet[DocumentRecord]:
        results = self.results(collection).order_by("confidence", "pk")
        if "all" in query:
            return results.filter(is_confirmed=False)
        return results.filter(needs_review=True)

    def card(self, collection: Collection, result: DocumentRecord) -> dict[str, Any]:
        return summaries.review_card(result)


def _cleaned(value: Any) -> dict[str, str]:
    if not (isinstance(value, dict) and value and value.keys() <= FIELD_LABELS.keys()):
        raise InputError(f"A record gives text for some of: {', '.join(FIELD_LABELS)}.")
    if not all(isinstance(text, str) for text in value.values()):
        raise InputError("Each value of a record is text. Part authors and keywords with “|”.")
    form = RecordForm(value)
    for name, problems in form.errors.items():
        raise InputError(f"{FIELD_LABELS[name]}: {problems[0]}")
    return {name: form.cleaned_data[name] for name in value}


def settle(records: Sequence[DocumentRecord]) -> None:
    """Store the labels, and bring the columns that lists use into line with the entries."""
    changed = {}
    for record in records:
        entries = record.entries
        title, year = entries["title"], entries["year"]
        record.is_confirmed = record.reviewed.keys() == FIELD_LABELS.keys()
        # An imported year alone does not ask for a title that nobody has looked for yet.
        is_begun = bool(record.model or record.reviewed)
        lacks_title = is_begun and not title.text and title.origin == Origin.PREDICTED
        record.doubtful_values = sum(one.needs_review for one in entries.values())
        record.needs_review = lacks_title or record.doubtful_values > 0
        repeated = {
            "title": title.text[:TITLE_LENGTH],
            "authors": entries["authors"].text,
            "year": int(year.text) if year.text else None,
            "year_origin": year.origin.value if year.text else "",
        }
        if any(getattr(record.document, name) != value for name, value in repeated.items()):
            changed[record.pk] = repeated
    # An upsert, since bulk_update is many times slower.
    DocumentRecord.objects.bulk_create(
        records,
        update_conflicts=True,
        unique_fields=["document"],
        update_fields=["reviewed", "imported", "is_confirmed", "needs_review", "doubtful_values"],
    )
    Document.objects.write(changed)


@transaction.atomic
def set_year(document: Document, year: int | None, by: User) -> None:
    """As a catalogue's word, which claims no check; but over a review, only a review counts."""
    collection, labelling = document.collection, RecordLabelling()
    collection.lock()
    value = {"year": str(year or "")}
    said = current_values(labelling, [document.pk]).get(document.pk, {}).get("year")
    origin = Origin.REVIEWED if said and said.is_reviewed else Origin.IMPORTED
    summary = labelling.summary(collection, {document.pk: value})
    change = Change(origin=origin, made_by=by, summary=summary)
    changes.record(collection, labelling, change, {document.pk: value})
