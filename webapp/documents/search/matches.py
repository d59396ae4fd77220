"""Where a search's words are in the documents that it found."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import regex
from django.db.models import Q
from django.db.models.functions import Left

from webapp.documents.models import NAMING_FIELDS, Document, Page, Words
from webapp.documents.search.indexing import text_of_field, words_of_field
from webapp.documents.search.words import (
    LONGEST,
    LOOSE_ACCENTS,
    UNSPACED,
    Term,
    terms_of,
    unbroken,
    words_of,
)

TEXT = "text"
# In characters: what a snippet shows around its word, and how far into a page that is sought.
BEFORE, AFTER, DEEPEST = 60, 100, 50_000
WORD = regex.compile(
    rf"(?V1){UNSPACED}{{1,{LONGEST}}}|"
    rf"[[\p{{L}}\p{{M}}\p{{N}}\p{{Cf}}{LOOSE_ACCENTS}]--{UNSPACED}]{{1,{2 * LONGEST}}}"
)
# For SQLite's limit on the depth of an expression.
PAGES_A_QUERY = 200

Splitter = Callable[[str], Sequence[str]]


@dataclass(frozen=True)
class Match:
    # One of the document's NAMING_FIELDS, or TEXT.
    field: str
    # Stretches of plain text, each with whether it was searched for.
    pieces: list[tuple[str, bool]]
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


def attach_matches(documents: Iterable[Document], query: str) -> None:
    """Give each document its `matches`: the fields that have a word, and one page."""
    terms, by_id = terms_of(query), {document.pk: document for document in documents}
    for document in by_id.values():
        document.matches = _in_fields(document, terms) if terms else []
    if not terms:
        return
    places = _places(list(by_id), terms)
    split = lru_cache(maxsize=None)(words_of)
    for pk, text in _texts({pk: page for pk, (page, _) in places.items()}):
        page, term = places[pk]
        by_id[pk].matches.append(Match(TEXT, _snippet(text, [term], terms, split), page))


def _in_fields(document: Document, terms: Sequence[Term]) -> list[Match]:
    matches = []
    for field in NAMING_FIELDS:
        value, split = text_of_field(getattr(document, field)), partial(words_of_field, field)
        if _has_any(split(value), terms):
            matches.append(Match(field, _snippet(value, terms, terms, split)))
    return matches


def _places(document_ids: Sequence[int], terms: Sequence[Term]) -> dict[int, tuple[int, Term]]:
    """Of the terms in each text, the last to appear, which is likely the rarest; and its page."""
    firsts: dict[int, dict[Term, int]] = defaultdict(dict)
    parts = Words.objects.filter(document__in=document_ids, part__gt=Words.NAMES)
    for part in parts.order_by("document_id", "part").iterator(20):
        for term in terms:
            at = part.words.find(f" {term.word}" if term.is_beginning else f" {term.word} ")
            if at >= 0:
                page = part.first_page + part.words.count("\n", 0, at)
                firsts[part.document_id].setdefault(term, page)
    return {
        pk: max(((page, term) for term, page in pages.items()), key=_lateness)
        for pk, pages in firsts.items()
    }


def _lateness(place: tuple[int, Term]) -> tuple[int, int]:
    page, term = place
    return page, len(term.word)


def _texts(pages: dict[int, int]) -> Iterable[tuple[int, str]]:
    wanted = [Q(document=pk, number=number) for pk, number in pages.items()]
    for start in range(0, len(wanted), PAGES_A_QUERY):
        rows = Page.objects.filter(Q(*wanted[start : start + PAGES_A_QUERY], _connector=Q.OR))
        yield from rows.order_by().values_list("document", Left("text", DEEPEST))


def _snippet(
    text: str, sought: Sequence[Term], marked: Sequence[Term], split: Splitter
) -> list[tuple[str, bool]]:
    text = " ".join(unbroken(text).split())
    hit = next((one for one in WORD.finditer(text) if _has_any(split(one[0]), sought)), None)
    if hit is None:
        return []
    start, end = max(hit.start() - BEFORE, 0), hit.end() + AFTER
    # At spaces, where there are any.
    if start:
        start = text.find(" ", start, hit.start()) + 1 or start
    if end < len(text) and (space := text.rfind(" ", hit.end(), end + 1)) >= 0:
        end = space
    shown = f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
    pieces, at = [], 0
    for word in WORD.finditer(shown):
        if _has_any(split(word[0]), marked):
            pieces += [(shown[at : word.start()], False), (word[0], True)]
            at = word.end()
    return [*pieces, (shown[at:], False)]


def _has_any(words: Sequence[str], terms: Sequence[Term]) -> bool:
    return any(term.is_among(words) for term in terms)
