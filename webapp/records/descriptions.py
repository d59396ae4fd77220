"""Gathers what every analysis now says of each document, for the catalogue."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet, Sum
from django.utils.timezone import localdate

from engine.catalogue.description import Description, Provenance
from engine.pages.findings import Kind
from engine.records.suggestion import LIST_FIELDS
from webapp.batching import in_batches
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.genre.models import DocumentGenre
from webapp.labels.models import Origin
from webapp.pages.models import SURE, PageResult
from webapp.records.models import DocumentRecord
from webapp.runs.models import Run
from webapp.search.finding import among
from webapp.ui.templatetags.ui import counted

# Each brings its pages with footnotes and tables, of which a volume may have thousands.
DOCUMENTS_AT_ONCE = 200
# Named, so that a test can tell that harvesting watches each column that is read.
OF_DOCUMENT = (
    *("collection", "uuid", "name", "path", "format", "sha256", "page_count", "created_at"),
    *("catalogue_id", "other_ids", "group"),
)
OF_RECORD = ("suggested", "reviewed", "imported", "model", "run")
OF_GENRE = ("genre", "origin", "confidence", "model", "run")

# By the name of a description's field: its value, and its provenance if a machine made it.
Facts = dict[str, tuple[Any, Provenance | None]]
RunDate = Callable[[int | None], date | None]


@dataclass(frozen=True)
class Doubts:
    """How much `describe` leaves out, unless it is asked for doubtful values."""

    record_values: int
    genres: int
    pages: int

    def __str__(self) -> str:
        """Empty if there are none."""
        counts = {
            "record value": self.record_values,
            "genre": self.genres,
            "page’s regions,pages’ regions": self.pages,
        }
        return ", ".join(counted(count, noun) for noun, count in counts.items() if count)


def count_doubts(collection: Collection, documents: QuerySet) -> Doubts:
    """The key of each row of `documents` is a document's id."""
    ids = list(documents.order_by().values_list("pk", flat=True))
    listed = Q(collection=collection) & among("document", ids)
    records = DocumentRecord.objects.filter(listed, needs_review=True)
    genres = DocumentGenre.objects.filter(listed, needs_review=True).exclude(genre="")
    pages = PageResult.objects.filter(listed, Q(*map(_doubtful_find, Kind), _connector=Q.OR))
    values = records.aggregate(total=Sum("doubtful_values", default=0))["total"]
    return Doubts(values, genres.count(), pages.count())


def _doubtful_find(kind: Kind) -> Q:
    """Each kind is judged apart: a label of a page's footnotes says nothing of its tables."""
    # The origin is in the index, and spares reading the rows that have no label at all.
    is_guess = Q(origin=Origin.PREDICTED) | Q(**{f"{kind}_given": None})
    return Q(**{kind.value: True, f"{kind}_confidence__lt": SURE}) & is_guess


def describe(
    collection: Collection, document_ids: Iterable[int], *, with_doubtful: bool = False
) -> Iterator[Description]:
    """In the order given, passing over any that is deleted meanwhile."""
    for batch in in_batches(document_ids, DOCUMENTS_AT_ONCE):
        documents = collection.documents.only(*OF_DOCUMENT).in_bulk(batch)
        records = DocumentRecord.objects.only(*OF_RECORD).in_bulk(batch)
        results = DocumentGenre.objects.only(*OF_GENRE)
        genres = (results if with_doubtful else results.filter(needs_review=False)).in_bulk(batch)
        pages = _page_facts(batch, with_doubtful)
        run_date = _run_dates([*records.values(), *genres.values()])
        for document in filter(None, map(documents.get, batch)):
            # Even without a record, a document may have an imported year.
            record = records.get(document.pk) or DocumentRecord()
            record.document = document
            facts = _record_facts(record, run_date, with_doubtful)
            facts["names"] = ({one.name.printed: one.name for one in record.names}, None)
            facts |= _genre_facts(genres.get(document.pk), run_date) | pages[document.pk]
            yield _description(document, facts)


def _description(document: Document, facts: Facts) -> Description:
    return Description(
        uuid=document.uuid,
        name=document.name,
        path=document.path,
        format=document.format,
        sha256=document.sha256,
        page_count=document.page_count,
        added_on=localdate(document.created_at),
        organisation_code=settings.ORGANISATION_CODE,
        catalogue_id=document.catalogue_id,
        other_ids=document.other_id_list,
        group=document.group,
        machine_made={name: made for name, (_, made) in facts.items() if made},
        **{name: value for name, (value, _) in facts.items()},
    )


def _run_dates(results: Iterable[DocumentRecord | DocumentGenre]) -> RunDate:
    run_ids = {one.run_id for one in results if one.run_id}
    runs = Run.objects.filter(pk__in=run_ids).values_list("pk", "created_at")
    dates: dict[int | None, date] = {pk: localdate(started) for pk, started in runs}
    return dates.get


def _record_facts(record: DocumentRecord, run_date: RunDate, with_doubtful: bool) -> Facts:
    return {
        entry.name: (
            entry.parts if entry.name in LIST_FIELDS else entry.text,
            Provenance(record.model, entry.confidence, run_date(record.run_id))
            if entry.origin == Origin.PREDICTED
            else None,
        )
        for entry in record.entries.values()
        if entry.text and (with_doubtful or not entry.needs_review)
    }


def _genre_facts(result: DocumentGenre | None, run_date: RunDate) -> Facts:
    if not (result and result.genre):
        return {}
    made = Provenance(result.model, result.confidence, run_date(result.run_id))
    return {"genre": (result.genre, None if result.label else made)}


def _page_facts(document_ids: Sequence[int], with_doubtful: bool) -> dict[int, Facts]:
    facts: dict[int, Facts] = defaultdict(dict)
    for kind in Kind:
        results = PageResult.objects.filter(document__in=document_ids, **{kind.value: True})
        if not with_doubtful:
            results = results.exclude(_doubtful_find(kind))
        numbers, models = defaultdict(list), defaultdict(list)
        rows = results.values_list("document", "number", f"{kind}_given", "model")
        for pk, number, given, model in rows.iterator():
            numbers[pk].append(number)
            if given is None:
                models[pk].append(model)
        for pk, found in numbers.items():
            made = None
            if unchecked := models[pk]:
                names = ", ".join(sorted(set(unchecked)))
                made = Provenance(names, is_partial=len(unchecked) < len(found))
            facts[pk][f"{kind}s"] = (found, made)
    return facts
