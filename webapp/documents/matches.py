"""Where a search's words are in the documents that it found."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q

from webapp.documents.models import Document, Page
from webapp.search.indexing import NAMING_FIELDS, text_of_field
from webapp.search.marking import Pieces, marks_in, snippet
from webapp.search.query import Query
from webapp.search.ranking import best_pages

TEXT = "text"
# For SQLite's limit on the depth of an expression.
PAGES_A_QUERY = 200


@dataclass(frozen=True)
class Match:
    # One of the document's NAMING_FIELDS, or TEXT.
    field: str
    pieces: Pieces
    page: int | None = None

    @property
    def label(self) -> str:
        return f"Page {self.page:,}" if self.page else self.field.replace("_", " ").capitalize()

    @property
    def is_in_heading(self) -> bool:
        """Whether a list shows the field anyway."""
        return self.field in ("name", "title", "path", "catalogue_id")

    @property
    def snippet(self) -> str:
        return "".join(text for text, _ in self.pieces)


def attach_matches(documents: Iterable[Document], typed: str) -> None:
    """Give each document its `matches`: the fields that have a word, and its best page."""
    query, by_id = Query.of(typed), {document.pk: document for document in documents}
    for document in by_id.values():
        document.matches = _in_fields(document, query) if query.terms else []
    if query.terms:
        pages = best_pages(query, {pk: one.page_count for pk, one in by_id.items()})
        for page, text, marks in marked_pages(list(pages.items()), query):
            by_id[page[0]].matches.append(Match(TEXT, snippet(text, marks), page[1]))


def _in_fields(document: Document, query: Query) -> list[Match]:
    matches = []
    for field in NAMING_FIELDS:
        text = text_of_field(getattr(document, field))
        if text and (marks := marks_in(text, query, within_words=field == "name")):
            matches.append(Match(field, snippet(text, marks)))
    return matches


def marked_pages(
    places: list[tuple[int, int]], query: Query
) -> Iterable[tuple[tuple[int, int], str, list[tuple[int, int]]]]:
    """For each document's id and page number: those, the page's text, and the marks in it."""
    texts: dict[tuple[int, int], str] = {}
    for start in range(0, len(places), PAGES_A_QUERY):
        some = places[start : start + PAGES_A_QUERY]
        # A word may be broken over the foot of the page.
        wanted = (Q(document=pk, number__in=(number, number + 1)) for pk, number in some)
        rows = Page.objects.filter(Q(*wanted, _connector=Q.OR)).order_by()
        texts |= {(pk, n): text for pk, n, text in rows.values_list("document", "number", "text")}
    for pk, number in places:
        if (text := texts.get((pk, number))) is not None:
            yield (pk, number), text, marks_in(text, query, texts.get((pk, number + 1), ""))
