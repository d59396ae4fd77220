"""Records as labels. A label maps the fields that someone has reviewed to their text."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import QueryDict

from engine.errors import InputError
from engine.fields.record.suggestion import FIELD_LABELS
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import TITLE_LENGTH, Document
from webapp.labels.changes import current_labels, review
from webapp.labels.labellings import Labelling
from webapp.labels.models import Change
from webapp.records import summaries
from webapp.records.forms import RecordForm
from webapp.records.models import DocumentRecord

# A title less certain than this awaits review. Of the rest, about 95% are right in held-out folds.
SURE = 0.8


class RecordLabelling(Labelling):
    key = "records"
    subject = "document"
    is_learned_from = False

    def clean(self, collection: Collection, values: Sequence[Any]) -> list[dict[str, str]]:
        return [_cleaned(value) for value in values]

    def describe(self, value: dict[str, str]) -> str:
        return value.get("title") or "its record"

    def refresh(self, collection: Collection, subject_ids: Sequence[int]) -> None:
        labels = current_labels(self, subject_ids)
        DocumentRecord.objects.bulk_create(
            [DocumentRecord(document_id=pk, collection=collection) for pk in labels],
            ignore_conflicts=True,
        )
        # Locked, so that a suggestion stored at this moment is not settled on stale reviews.
        rows = self.results(collection).select_for_update(of=["self"])
        records = list(rows.filter(pk__in=subject_ids))
        for record in records:
            record.reviewed = labels[record.pk].value if record.pk in labels else {}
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
    """Store `reviewed`, and bring the columns that lists use into line with the entries."""
    for record in records:
        record.document.title = record.entries["title"].text[:TITLE_LENGTH]
        record.document.authors = record.entries["authors"].text
        record.is_confirmed = record.reviewed.keys() == FIELD_LABELS.keys()
        record.needs_review = "title" not in record.reviewed and record.confidence < SURE
    columns = ["reviewed", "is_confirmed", "needs_review"]
    DocumentRecord.objects.bulk_update(records, columns)
    Document.objects.bulk_update([record.document for record in records], ["title", "authors"])


@transaction.atomic
def correct(
    collection: Collection,
    document: Document,
    values: Mapping[str, str],
    *,
    by: User,
    seen: int | None = None,
) -> Change:
    """Review these fields, and keep what was said earlier of the others."""
    collection.lock()
    labelling = RecordLabelling()
    earlier = current_labels(labelling, [document.pk]).get(document.pk)
    answer = (earlier.value if earlier else {}) | dict(values)
    return review(collection, labelling, {document.pk: answer}, by=by, seen=seen)
