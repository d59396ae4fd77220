"""Corrections of tables as labels. A value maps `corrections.Field`s to what they should be.

Null in a field's place takes its correction back.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any, NoReturn

from django.db.models import QuerySet
from django.http import Http404, QueryDict
from django.utils.text import Truncator

from engine.errors import InputError
from engine.pages import readers
from engine.pages.contents import Contents, as_record
from engine.text.layer import ORIENTATIONS, Layer
from webapp.collections.models import Collection
from webapp.contents.corrections import DIGITS, Aspect, Corrected, Field, correct
from webapp.contents.models import PageContents
from webapp.contents.passages import relist
from webapp.documents.models import Document, Page
from webapp.labels.changes import current_values
from webapp.labels.labellings import Labelling
from webapp.pages.models import FOUND, PageResult
from webapp.text.layers import layers_in_use
from webapp.ui.templatetags.ui import counted

KEY = "contents"
MOST_BANDS = {Aspect.ROWS: 300, Aspect.COLUMNS: 100, Aspect.HEADER: 1}
MOST_FIELDS = 2000
LONGEST_TEXT = 5000
DESCRIBED_LENGTH = 60
MALFORMED = (
    "That is no label of a table. Correct one by its rows and columns, on its page or through "
    "page-contents/."
)


class TableLabelling(Labelling):
    key = KEY
    subject = "page"
    is_learned_from = False
    has_fields = True

    def cleaner(self, collection: Collection) -> Callable[[Any], dict[str, Any]]:
        return _cleaned

    def describe(self, value: dict[str, Any]) -> str:
        given = [(Field.of(key).aspect, one) for key, one in value.items() if one is not None]
        cells = Counter(aspect for aspect, _ in given)[Aspect.CELL]
        said = [describe(*one) for one in given if cells == 1 or one[0] != Aspect.CELL]
        if cells > 1:
            said.append(counted(cells, "cell"))
        if dropped := len(value) - len(given):
            said.append(f"{counted(dropped, 'correction')} discarded")
        return f"Table: {', '.join(said)}"

    def refresh(self, collection: Collection, subject_ids: Sequence[int]) -> None:
        lock_documents(subject_ids)
        settle_labels(subject_ids)

    def results(self, collection: Collection) -> QuerySet[PageContents]:
        return PageContents.objects.filter(collection=collection)

    def queue(self, collection: Collection, query: QueryDict) -> NoReturn:
        """A table is corrected where it is shown."""
        raise Http404

    def card(self, collection: Collection, result: Any) -> NoReturn:
        raise Http404


LABELLING = TableLabelling()


def describe(aspect: Aspect, value: Any) -> str:
    if aspect.is_text:
        text = Truncator(value).chars(DESCRIBED_LENGTH)
        return f"{aspect} “{text}”" if text else f"blank {aspect}"
    names = {Aspect.HEADER: "header rows", Aspect.UNMERGED: "unmerged cell", Aspect.TURN: "turned"}
    return names.get(aspect, f"boundaries of {aspect}")


def lock_documents(page_ids: Sequence[int]) -> None:
    """None of the pages then changes its text, its regions or its place."""
    documents = Document.objects.filter(
        pk__in=Page.objects.filter(pk__in=page_ids).values("document")
    )
    list(documents.select_for_update(no_key=True).values_list("pk"))


def corrections_of(page_ids: Sequence[int]) -> dict[int, dict[Field, Any]]:
    """For each page that has any, oldest first."""
    found = {}
    for pk, fields in current_values(LABELLING, page_ids).items():
        in_order = sorted(fields.items(), key=lambda pair: pair[1].change.pk)
        if given := {Field.of(key): one.value for key, one in in_order if one.value is not None}:
            found[pk] = given
    return found


def corrected(row: PageContents, given: dict[Field, Any]) -> Corrected:
    layer = layers_in_use([Page(pk=row.pk)]).get(row.pk) if given else None
    return correct(row.as_read.tables, layer or Layer(), given)


def settle_labels(page_ids: Sequence[int], *, also_relist: Iterable[PageContents] = ()) -> None:
    """Bring these pages' contents into line with their labels. Their documents are locked."""
    given, rows = corrections_of(page_ids), PageContents.objects.filter(pk__in=page_ids)
    hold_orphans(list(given))
    changed = list(also_relist)
    for row in rows.filter(pk__in=given) | rows.filter(corrected__isnull=False):
        outcome = corrected(row, given.get(row.pk, {}))
        record = as_record(replace(row.as_read, tables=outcome.tables))
        now = record if row.pk in given else None, len(outcome.set_aside)
        if not (row.regions or outcome.set_aside):
            row.delete()
        elif now != (row.corrected, row.set_aside):
            row.corrected, row.set_aside = now
            row.save(update_fields=["corrected", "set_aside"])
            changed.append(row)
    numbers = defaultdict(list)
    for row in changed:
        numbers[row.document_id].append(row.number)
    for document_id, own in numbers.items():
        relist(document_id, own)


def hold_orphans(page_ids: Sequence[int]) -> None:
    """A page that has lost all its regions is never read, and must still show its corrections."""
    if not (given := corrections_of(page_ids)):
        return
    with_regions = PageResult.objects.filter(FOUND, pk__in=given).values("pk")
    pages = Page.objects.filter(pk__in=given, contents=None).exclude(pk__in=with_regions)
    nothing = as_record(Contents())
    for page in pages.select_related("document").defer("text"):
        PageContents.objects.create(
            page=page,
            collection_id=page.document.collection_id,
            document=page.document,
            number=page.number,
            version=readers.READER_VERSION,
            read=nothing,
            corrected=nothing,
            set_aside=len(given[page.pk]),
        )


def _cleaned(value: Any) -> dict[str, Any]:
    with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError):
        given = json.loads(value) if isinstance(value, str) else value
        if len(given) > MOST_FIELDS:
            raise InputError(f"Correct at most {MOST_FIELDS:,} cells at a time.")
        if cleaned := dict(_cleaned_field(Field.of(key), one) for key, one in given.items()):
            return cleaned
    raise InputError(MALFORMED)


def _cleaned_field(field: Field, value: Any) -> tuple[str, Any]:
    _check_rising(field.place[::2])
    _check_rising(field.place[1::2])
    if value is None:
        return str(field), None
    if field.aspect == Aspect.UNMERGED:
        if value is not True:
            raise ValueError
        return str(field), True
    if field.aspect == Aspect.TURN:
        return str(field), _turn(value)
    if field.aspect.is_text:
        if len(value) > LONGEST_TEXT:
            raise InputError(f"A {field.aspect} can have at most {LONGEST_TEXT:,} characters.")
        return str(field), plain(value)
    edges = [round(float(edge), DIGITS) for edge in value["edges"]]
    if len(edges) < 2:
        raise ValueError
    if len(edges) - 1 > MOST_BANDS[field.aspect]:
        raise InputError(f"A table can have at most {MOST_BANDS[field.aspect]} {field.aspect}.")
    # A table may have no header.
    _check_rising(sorted(set(edges)) if field.aspect == Aspect.HEADER else edges)
    return str(field), {"turn": _turn(value["turn"]), "edges": edges}


def _turn(degrees: Any) -> int:
    if degrees not in ORIENTATIONS:
        raise ValueError
    return int(degrees)


def _check_rising(edges: Sequence[float]) -> None:
    if not all(0 <= edge <= 1 for edge in edges) or any(a >= b for a, b in pairwise(edges)):
        raise ValueError


def plain(text: str) -> str:
    """On one line, and without what no database can store."""
    return " ".join(text.replace("\0", " ").encode(errors="replace").decode().split())
