"""A collection's documents. No search, filter or order here reads what a holder is not shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpRequest

from engine.catalogue.description import Description
from engine.genre.vocabulary import genre_label
from webapp.documents.matches import Match, best_in_text, documents_with
from webapp.documents.models import Document, Page
from webapp.genre.models import DocumentGenre
from webapp.genre.vocabulary import in_order
from webapp.links.access import Holder
from webapp.public.facts import Fact, facts_of, machine_made
from webapp.public.reading.pictures import Thumbnail, thumbnail_of
from webapp.public.records import public_records
from webapp.search.finding import among, byte_of, ids_of
from webapp.search.marking import Pieces, marks_in, snippet
from webapp.search.models import Words
from webapp.search.query import Query
from webapp.search.ranking import ranks_of
from webapp.ui.listing import paginate

PER_PAGE = 24
# What every entry shows. Of its other facts it shows those that have a word that was sought.
LISTED = ("title", "subtitle", "authors", "year", "genre")


@dataclass(frozen=True)
class Entry:
    record: Description
    facts: dict[str, Fact]
    path: str
    cover: Thumbnail | None
    matches: list[tuple[Fact, Pieces]]
    # Its best page.
    hit: Match | None

    @property
    def machine_made(self) -> str:
        shown = {*LISTED, *(fact.name for fact, _ in self.matches)}
        return machine_made(fact for name, fact in self.facts.items() if name in shown)


def list_context(request: HttpRequest, holder: Holder, typed: str, genre: str) -> dict[str, Any]:
    sure = DocumentGenre.objects.filter(collection=holder.link.collection, needs_review=False)
    documents = holder.documents().only("collection", "uuid", "page_count")
    if genre:
        documents = documents.filter(pk__in=sure.filter(genre=genre).values("document"))
    if typed:
        documents = _found(holder, documents, typed)
    page = paginate(request, documents, PER_PAGE)
    counts = dict(sure.exclude(genre="").order_by().values_list("genre").annotate(Count("pk")))
    genres = in_order({slug: genre_label(slug) for slug in counts})
    return {
        "page": page,
        "entries": _entries(holder, list(page), typed),
        "typed": typed,
        "genre": genre,
        "genres": [(slug, label, counts[slug]) for slug, label in genres],
    }


def _found(holder: Holder, documents: QuerySet[Document], typed: str) -> QuerySet[Document]:
    collection_id, in_text = holder.link.collection_id, holder.link.shows_pages
    anywhere = documents_with(collection_id, Query.of(typed), in_text=in_text, names=Words.SHOWN)
    rows = documents.filter(among("pk", anywhere))
    # What other collections hold must not show in the order.
    ranks = ranks_of(typed, ids_of(rows).tolist(), in_text=in_text, names=Words.SHOWN)
    return rows.order_by(byte_of("pk", ranks).desc(), "pk") if ranks else rows


def _entries(holder: Holder, documents: Sequence[Document], typed: str) -> list[Entry]:
    query, ids = Query.of(typed), {document.uuid: document.pk for document in documents}
    covers, hits = {}, {}
    if holder.link.shows_pages:
        firsts = Page.objects.filter(document__in=ids.values(), number=1).defer("text")
        covers = {
            page.document_id: thumbnail_of(holder, page)
            for page in firsts.select_related("document")
        }
        hits = best_in_text(documents, typed)
    entries = []
    for record in public_records(holder, ids.values()):
        pk, facts = ids[record.uuid], facts_of(record)
        matches = [
            (fact, snippet(fact.text, marks))
            for name, fact in facts.items()
            if name not in LISTED and query.terms and (marks := marks_in(fact.text, query))
        ]
        path = holder.path("document", record.uuid)
        entries.append(Entry(record, facts, path, covers.get(pk), matches, hits.get(pk)))
    return entries
