"""Where a search's words are in the documents that it found."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from django.db.models import Q, QuerySet

from engine.geometry import Box
from webapp.batching import in_batches
from webapp.documents.models import Document, Page
from webapp.parts import analyses
from webapp.search.finding import Ids, find, pages_with
from webapp.search.indexing import NAMING_FIELDS, text_of_field
from webapp.search.marking import Pieces, marks_in, snippet
from webapp.search.models import PAGE_KEYS, Words
from webapp.search.query import Query
from webapp.search.ranking import best_pages

TEXT = "text"
# For SQLite's limit on the depth of an expression.
PAGES_A_QUERY = 200
MATCHES_IN_SCOPE = 3


@dataclass(frozen=True)
class Match:
    # One of the document's NAMING_FIELDS, TEXT, or the name of a scope.
    field: str
    pieces: Pieces
    page: int | None = None
    # In a scope: the address that shows it, and its places on the page.
    url: str = ""
    boxes: Sequence[Box] = ()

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


@dataclass(frozen=True)
class TextScope:
    """A part of documents' text that is searched by itself, such as their footnotes."""

    label: str
    # Given a collection's id: in order, the keys of the pages that have a match.
    pages: Callable[[int, Query], Ids]
    # Given also some of those keys, and what was typed: the matches at each.
    matches: Callable[[int, Sequence[int], str], dict[int, list[Match]]]


def text_scopes() -> dict[str, TextScope]:
    return {name: scope for analysis in analyses() for name, scope in analysis.scopes.items()}


def documents_with(
    collection_id: int, query: Query, *, in_text: bool, names: int = Words.NAMES
) -> list[int]:
    """As `find`, and those of this collection that have the words as corrected."""
    found = find(query, in_text=in_text, names=names)
    keys = pages_as_corrected(collection_id, query) if in_text else []
    return sorted({*found, *(key // PAGE_KEYS for key in keys)}) if keys else found


def _corrections() -> list[TextScope]:
    return [analysis.corrections for analysis in analyses() if analysis.corrections]


def pages_as_corrected(
    collection_id: int, query: Query, among: Container[int] | Ids | None = None
) -> list[int]:
    """In order, the keys of the pages that have the words only as people have corrected them.

    `among` are the ids of the documents that count, if not all do.
    """
    found = {key for one in _corrections() for key in one.pages(collection_id, query).tolist()}
    keys = {key for key in found if among is None or key // PAGE_KEYS in among}
    return sorted(keys - {*pages_with(query, [key // PAGE_KEYS for key in keys]).tolist()})


def matches_as_corrected(
    collection_id: int, keys: Sequence[int], typed: str
) -> dict[int, list[Match]]:
    """At some of those pages."""
    each = (one.matches(collection_id, keys, typed) for one in _corrections() if keys)
    return {key: matches for found in each for key, matches in found.items()}


def best_in_text(documents: Sequence[Document], typed: str) -> dict[int, Match]:
    """By id, for some of one collection's documents, the match on its best page."""
    query = Query.of(typed)
    if not (documents and query.terms):
        return {}
    page_counts = {one.pk: one.page_count for one in documents}
    pages = best_pages(query, page_counts)
    best = {
        pk: Match(TEXT, snippet(text, marks), number)
        for (pk, number), text, marks in marked_pages(list(pages.items()), query)
    }
    collection_id = documents[0].collection_id
    keys = pages_as_corrected(collection_id, query, page_counts)
    firsts = {key // PAGE_KEYS: key for key in reversed(keys)}
    for key, matches in matches_as_corrected(collection_id, list(firsts.values()), typed).items():
        best[key // PAGE_KEYS] = replace(matches[0], field=TEXT)
    return best


def attach_matches(documents: Iterable[Document], typed: str, within: str = "") -> None:
    """Give each document its `matches`: the fields that have a word, and its best page."""
    query, by_id = Query.of(typed), {document.pk: document for document in documents}
    if by_id and (scope := text_scopes().get(within)):
        _attach_first_matches(list(by_id.values()), scope, typed)
        return
    for document in by_id.values():
        document.matches = _in_fields(document, query) if query.terms else []
    for pk, match in best_in_text(list(by_id.values()), typed).items():
        by_id[pk].matches.append(match)


def _attach_first_matches(documents: list[Document], scope: TextScope, typed: str) -> None:
    collection_id = documents[0].collection_id
    keys = scope.pages(collection_id, Query.of(typed))
    first = {
        one: keys[keys // PAGE_KEYS == one.pk][:MATCHES_IN_SCOPE].tolist() for one in documents
    }
    found = scope.matches(collection_id, [key for own in first.values() for key in own], typed)
    for document, own in first.items():
        matches = (match for key in own for match in found.get(key, ()))
        document.matches = list(islice(matches, MATCHES_IN_SCOPE))


def _in_fields(document: Document, query: Query) -> list[Match]:
    matches = []
    for field in NAMING_FIELDS:
        text = text_of_field(getattr(document, field))
        if text and (marks := marks_in(text, query, within_words=field == "name")):
            matches.append(Match(field, snippet(text, marks)))
    return matches


def pages_at(places: Iterable[tuple[int, int]]) -> Iterator[QuerySet[Page]]:
    """Some at a time, in no order. Each place is a document's id and a page number."""
    for some in in_batches(places, PAGES_A_QUERY):
        wanted = (Q(document=pk, number=number) for pk, number in some)
        yield Page.objects.filter(Q(*wanted, _connector=Q.OR)).order_by()


def marked_pages(
    places: list[tuple[int, int]], query: Query
) -> Iterable[tuple[tuple[int, int], str, list[tuple[int, int]]]]:
    """For each document's id and page number: those, the page's text, and the marks in it."""
    # A word may be broken over the foot of the page.
    wanted = {(pk, number + further) for pk, number in places for further in (0, 1)}
    texts = {
        (pk, number): text
        for pages in pages_at(wanted)
        for pk, number, text in pages.values_list("document", "number", "text")
    }
    for pk, number in places:
        if (text := texts.get((pk, number))) is not None:
            yield (pk, number), text, marks_in(text, query, texts.get((pk, number + 1), ""))
