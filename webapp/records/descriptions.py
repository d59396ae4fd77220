"""Gathers what every analysis now says of each document, for the catalogue."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import islice
from typing import Any

from django.utils.timezone import localdate

from engine.catalogue.description import Description, Provenance
from engine.fields.record.suggestion import LIST_FIELDS
from engine.pages.findings import Kind
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.genre.models import DocumentGenre
from webapp.labels.models import Origin
from webapp.pages.models import PageResult
from webapp.records.models import DocumentRecord
from webapp.runs.models import Run

# Each brings its pages with footnotes and tables, of which a volume may have thousands.
DOCUMENTS_AT_ONCE = 200

# By the name of a description's field: its value, and its provenance if a machine made it.
Facts = dict[str, tuple[Any, Provenance | None]]
RunDate = Callable[[int | None], date | None]


def describe(
    collection: Collection, document_ids: Iterable[int], absolute_url: Callable[[str], str]
) -> Iterator[Description]:
    """In the order given, passing over any that is deleted meanwhile."""
    remaining, run_date = iter(document_ids), cache(_run_date)
    while batch := list(islice(remaining, DOCUMENTS_AT_ONCE)):
        documents = collection.documents.in_bulk(batch)
        records = DocumentRecord.objects.in_bulk(batch)
        genres = DocumentGenre.objects.defer("scores", "views", "reasons").in_bulk(batch)
        pages = _page_facts(batch)
        for document in filter(None, map(documents.get, batch)):
            # Even without a record, a document may have an imported year.
            record = records.get(document.pk) or DocumentRecord()
            record.document = document
            facts = _record_facts(record, run_date)
            facts |= _genre_facts(genres.get(document.pk), run_date) | pages[document.pk]
            yield _description(document, facts, absolute_url(document.get_absolute_url()))


def _description(document: Document, facts: Facts, url: str) -> Description:
    return Description(
        control_number=f"pressmark-{document.pk}",
        name=document.name,
        path=document.path,
        format=document.format,
        sha256=document.sha256,
        page_count=document.page_count,
        added_on=localdate(document.created_at),
        url=url,
        catalogue_id=document.catalogue_id,
        group=document.group,
        machine_made={name: made for name, (_, made) in facts.items() if made},
        **{name: value for name, (value, _) in facts.items()},
    )


def _run_date(run_id: int | None) -> date | None:
    started = Run.objects.filter(pk=run_id or 0).values_list("created_at", flat=True).first()
    return localdate(started) if started else None


def _record_facts(record: DocumentRecord, run_date: RunDate) -> Facts:
    return {
        entry.name: (
            entry.parts if entry.name in LIST_FIELDS else entry.text,
            Provenance(record.model, entry.confidence, run_date(record.run_id))
            if entry.origin == Origin.PREDICTED
            else None,
        )
        for entry in record.entries.values()
        if entry.text
    }


def _genre_facts(result: DocumentGenre | None, run_date: RunDate) -> Facts:
    if not (result and result.genre):
        return {}
    made = Provenance(result.model, result.confidence, run_date(result.run_id))
    return {"genre": (result.genre, None if result.label else made)}


def _page_facts(document_ids: Sequence[int]) -> dict[int, Facts]:
    facts: dict[int, Facts] = defaultdict(dict)
    for kind in Kind:
        results = PageResult.objects.filter(document__in=document_ids, **{kind.value: True})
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
