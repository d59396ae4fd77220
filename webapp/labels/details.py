"""The groups and catalogue ids that come with an import, and go when it is undone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.db.models import F

from webapp.documents.models import Document
from webapp.labels.models import Change, DetailChange

BATCH = 200


def new_details(given: Mapping[int, Mapping[str, str]]) -> list[DetailChange]:
    """Of these fields of these documents, the values that differ from those that they have."""
    documents = Document.objects.only(*{field for one in given.values() for field in one})
    return [
        DetailChange(document_id=pk, field=field, before=getattr(document, field), after=value)
        for pk, document in documents.in_bulk(list(given)).items()
        for field, value in given[pk].items()
        if value != getattr(document, field)
    ]


def replaced_details(document_ids: Iterable[int]) -> set[tuple[int, str, str]]:
    """Each document, field and value that an import has replaced, and that has not come back."""
    imported = DetailChange.objects.filter(document__in=document_ids, change__is_undone=False)
    return {
        (one.document_id, one.field, one.before)
        for one in imported.select_related("document")
        if one.before != getattr(one.document, one.field)
    }


def set_details(change: Change, details: list[DetailChange]) -> None:
    for detail in details:
        detail.change = change
    DetailChange.objects.bulk_create(details, BATCH)
    _write((one.document_id, one.field, one.after) for one in details)


def take_back_details(change: Change) -> None:
    """A value that has been changed again since stays."""
    own = {(one.document_id, one.field): one for one in change.details.all()}
    later = DetailChange.objects.filter(
        document__in=change.details.values("document"),
        change__gt=change,
        change__is_undone=False,
    )
    heirs = []
    for heir in later.order_by("pk"):
        # The next import has replaced ours, and must not bring it back when it is undone.
        ours = own.pop((heir.document_id, heir.field), None)
        if ours and heir.before == ours.after:
            heir.before = ours.before
            heirs.append(heir)
    DetailChange.objects.bulk_update(heirs, ["before"], BATCH)
    _write(
        (pk, field, own[pk, field].before)
        for field in {field for _, field in own}
        for pk in change.details.filter(field=field, after=F(f"document__{field}")).values_list(
            "document", flat=True
        )
        if (pk, field) in own
    )


def _write(values: Iterable[tuple[int, str, str]]) -> None:
    by_document: dict[int, dict[str, str]] = defaultdict(dict)
    for pk, field, value in values:
        by_document[pk][field] = value
    Document.objects.write(by_document)
