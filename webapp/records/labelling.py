"""Records as labels. A label maps the fields that someone changed or confirmed to their text."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.text import Truncator

from engine.catalogue.names import divided
from engine.errors import InputError
from engine.records.suggestion import FIELD_LABELS, SEPARATOR
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import TITLE_LENGTH, Document
from webapp.labels import changes
from webapp.labels.changes import current_values
from webapp.labels.labellings import Labelling
from webapp.labels.models import Change, Origin
from webapp.records import name_labels
from webapp.records.cards import review_card
from webapp.records.disputes import note_disputes
from webapp.records.forms import cleaned_text
from webapp.records.models import FIRST_FIELDS, DocumentRecord
from webapp.records.shown import index_shown

LONGEST_DESCRIPTION = 80
# The columns of a document by which a search finds it, and the fields that each gathers.
SEARCHED = {
    "imprint": ("organisation", "publisher", "place", "journal", "institution"),
    "identifiers": ("doi", "isbn", "issn"),
}


class RecordLabelling(Labelling):
    key = "records"
    subject = "document"
    is_learned_from = False
    has_fields = True

    def cleaner(self, collection: Collection) -> Callable[[Any], dict[str, Any]]:
        return _cleaned

    def check(self, subject_id: int, value: dict[str, Any]) -> None:
        if not (named := name_labels.by_printed(value)):
            return
        record = DocumentRecord.objects.filter(pk=subject_id).first() or DocumentRecord()
        authors = value.get("authors", record.entries["authors"].text).split(SEPARATOR)
        for printed in named:
            if printed not in authors:
                raise InputError(
                    f"“{Truncator(printed).chars(LONGEST_DESCRIPTION)}” is not among the authors, "
                    "so it cannot be divided. Divide the names as they are printed now."
                )

    def describe(self, value: dict[str, Any]) -> str:
        fields = [
            f"{label} “{Truncator(value[name]).chars(LONGEST_DESCRIPTION)}”"
            if value[name]
            else f"{label} empty"
            for name, label in FIELD_LABELS.items()
            if name in value
        ]
        names = [divided(*one) for one in name_labels.by_printed(value).items()]
        filed = [
            f"“{name.printed}” " + ("an organisation" if name.is_organisation else f"as “{name}”")
            for name in names
        ]
        is_whole = len(fields) == len(FIELD_LABELS)
        return "; ".join([*(["the whole record"] if is_whole else fields), *filed])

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
        return review_card(result, asked=result.open_questions)


def _cleaned(value: Any) -> dict[str, Any]:
    shape = InputError(f"A record gives some of: {', '.join(FIELD_LABELS)}, names.")
    if not (isinstance(value, dict) and value.keys() <= {*FIELD_LABELS, "names"}):
        raise shape
    texts = {}
    for name in filter(value.__contains__, FIELD_LABELS):
        if not isinstance(value[name], str):
            raise InputError("Each value of a record is text. Part authors and keywords with “|”.")
        try:
            texts[name] = cleaned_text(name, value[name])
        except InputError as problem:
            raise InputError(f"{FIELD_LABELS[name]}: {problem}") from None
    if date := texts.get("date"):
        # A document has one year, so whoever gives its date gives that too.
        year = str(int(date[:4]))
        if texts.get("year") not in (None, "", year):
            raise InputError(f"The date {date} is not in the year {texts['year']}. Correct one.")
        texts["year"] = year
    if fields := texts | name_labels.cleaned_names(value.get("names", [])):
        return fields
    raise shape


def settle(records: Sequence[DocumentRecord]) -> None:
    """Store the labels, and bring the columns that lists use into line with the entries."""
    changed = {}
    note_disputes(records)
    for record in records:
        entries = record.entries
        # A later field that is empty leaves nothing unchecked. Once it has a value, it does.
        record.is_confirmed = not any(
            one.text or one.name in FIRST_FIELDS for one in record.unconfirmed
        )
        record.doubtful_values = sum(one.needs_review for one in entries.values())
        record.needs_review = record.awaits_review
        year = entries["year"]
        repeated = {
            "title": record.full_title[:TITLE_LENGTH],
            "authors": entries["authors"].text,
            "year": int(year.text) if year.text else None,
            "year_origin": year.origin.value if year.text else "",
        }
        for column, names in SEARCHED.items():
            texts = dict.fromkeys(entries[name].text for name in names)
            repeated[column] = SEPARATOR.join(filter(None, texts))
        if any(getattr(record.document, name) != value for name, value in repeated.items()):
            changed[record.pk] = repeated
    # An upsert, since bulk_update is many times slower.
    DocumentRecord.objects.bulk_create(
        records,
        update_conflicts=True,
        unique_fields=["document"],
        update_fields=[
            *("reviewed", "imported", "is_confirmed", "needs_review", "doubtful_values"),
            "disputed",
        ],
    )
    Document.objects.write(changed)
    index_shown([record.pk for record in records])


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
