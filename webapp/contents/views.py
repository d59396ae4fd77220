import json
from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe
from django_filters import FilterSet

from engine.errors import InputError
from engine.pages.contents import Table
from engine.pages.findings import Kind
from engine.pages.writers.spreadsheets import MOST_SHEETS
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view, require_role
from webapp.collections.models import Collection, Role
from webapp.contents import filters, sheets, summaries
from webapp.contents.corrections import Aspect, Field
from webapp.contents.current import unread, with_parts
from webapp.contents.editing import correct_table, layout_of, page_of_table
from webapp.contents.forms import INCOMPLETE, TableForm, cells_among
from webapp.contents.labelling import corrections_of, describe
from webapp.contents.marks import as_it_stands
from webapp.contents.models import PageContents, Passage
from webapp.contents.places import address_of, pages_among, pages_shown, part_with
from webapp.contents.scopes import Scope, matching
from webapp.documents.models import Page
from webapp.documents.outlines import Outline
from webapp.labels.changes import latest_change_id
from webapp.labels.posting import seen_change
from webapp.pages.models import PageResult
from webapp.search.marking import marks_in, pieces_of
from webapp.search.query import Query
from webapp.text.summaries import LONGEST_QUERY
from webapp.ui.listing import PER_PAGE, listing

LISTS = ("notes", "tables", "captions")
TABLES_SHOWN = 20
SET_ASIDE_NAMED = 5
RELOAD = {"HX-Refresh": "true"}


@collection_view(Role.VIEWER)
@require_safe
def note_list(request: HttpRequest, collection: Collection) -> HttpResponse:
    return _list(request, collection, "notes", filters.NOTES, filters.NoteFilters)


@collection_view(Role.VIEWER)
@require_safe
def table_list(request: HttpRequest, collection: Collection) -> HttpResponse:
    return _list(request, collection, "tables", filters.TABLES, filters.TableFilters)


@collection_view(Role.VIEWER)
@require_safe
def caption_list(request: HttpRequest, collection: Collection) -> HttpResponse:
    return _list(request, collection, "captions", filters.CAPTIONS, filters.CaptionFilters)


def _list(
    request: HttpRequest,
    collection: Collection,
    name: str,
    passages: QuerySet[Passage],
    filter_set: type[FilterSet],
) -> HttpResponse:
    per_page = TABLES_SHOWN if name == "tables" else PER_PAGE
    shown = listing(request, filter_set, passages.filter(collection=collection), per_page)
    state = summaries.state_of(collection)
    document_id = shown.filters.form.cleaned_data.get("document")
    context = {
        "key": "pages",
        "name": name,
        "noun": name.removesuffix("s"),
        "lists": {one: reverse(f"contents:{one}", args=[collection.pk]) for one in LISTS},
        "listing": shown,
        "rows": list(_rows(collection, list(shown.page), name, shown.search)),
        "document": collection.documents.filter(pk=document_id).first(),
        "state": state,
        "most_sheets": MOST_SHEETS,
        "set_aside": state["with_corrections_set_aside"][:SET_ASIDE_NAMED],
    }
    return render(request, f"contents/{name}.html", context)


def _rows(
    collection: Collection, passages: list[Passage], name: str, typed: str
) -> Iterator[dict[str, Any]]:
    query = Query.of(typed)
    found: dict[int, list[int]] = {}
    if name == "tables":
        found = pages_among(
            matching(collection.pk, Scope.TABLES, query).filter(passage__in=passages)
        )
    for passage, parts in with_parts(
        passages, lambda one: pages_shown(one, found.get(one.pk, [])[:1])
    ):
        on = part_with(parts, query)
        text = passage.text or passage.caption
        is_searched = query.terms and name != "tables"
        table = on.part if name == "tables" and isinstance(on.part, Table) else None
        yield {
            "passage": passage,
            "url": address_of(passage, on, typed),
            "pieces": pieces_of(text, marks_in(text, query) if is_searched else []),
            "preview": sheets.preview(table, query) if table else [],
        }


@collection_view(Role.VIEWER)
def table(
    request: HttpRequest, collection: Collection, page_id: int, position: int
) -> HttpResponse:
    """A page that lacks this table says why, and still lists its corrections."""
    page = page_of_table(collection, page_id, position)
    if request.method == "GET" and "HX-Request" in request.headers:
        # From a screen that shows the page as unread, and is to reload once it is not.
        is_waiting = unread(PageResult.objects.filter(pk=page.pk)).exists()
        return HttpResponse(headers={"Cache-Control": "no-store"} | ({} if is_waiting else RELOAD))
    if request.method != "POST":
        return _show_table(request, collection, page, position)
    require_role(collection, Role.REVIEWER)
    form = TableForm(request.POST)
    try:
        _save(request, collection, page, position, form)
    except InputError as refusal:
        messages.error(request, str(refusal))
        return _show_table(request, collection, page, position, form)
    return redirect(request.get_full_path())


def _save(
    request: HttpRequest, collection: Collection, page: Page, position: int, form: TableForm
) -> None:
    if not form.is_valid():
        faulty = next(field for field in form if field.errors)
        raise InputError(INCOMPLETE if faulty.is_hidden else f"{faulty.label}: {faulty.errors[0]}")
    layout, seen = form.cleaned_data["layout"], seen_change(request)
    if correct_table(
        collection, page.pk, position, form.edit(), layout=layout, seen=seen, by=user_of(request)
    ):
        messages.success(request, "Saved. Searches and exports have the corrected table.")
    else:
        messages.info(request, "Nothing was changed.")


def _show_table(
    request: HttpRequest,
    collection: Collection,
    page: Page,
    position: int,
    refused: TableForm | None = None,
) -> HttpResponse:
    # Before the table is read, or a label made in between would pass for seen.
    seen = latest_change_id(collection)
    row = PageContents.objects.filter(pk=page.pk).first()
    given = corrections_of([page.pk]).get(page.pk, {})
    read, outcome = as_it_stands(page, row, given)
    tables = read.contents.tables
    typed = refused.typed() if refused else {}
    notice = summaries.notice_on(page, row)
    context: dict[str, Any] = {
        "key": "pages",
        "seen": seen,
        "page": page,
        "position": position,
        "is_outlined": position <= len(tables),
        "others": [number for number, one in enumerate(tables, 1) if one.grid],
        "notice": notice,
        "is_awaited": notice == summaries.NOT_READ,
        "set_aside": [_correction(page, *one) for one in outcome.set_aside.items()],
        "outlines": [Outline(one.place, "lost", "Set aside") for one in outcome.set_aside],
        "applied": [
            _correction(page, field, given[field])
            for target, field in outcome.applied.items()
            if target.table == position - 1
        ],
    }
    shown = read.marked_table(position - 1) if position <= len(tables) else None
    if shown and shown.grid:
        # Typing is put back only in the cells that it was meant for.
        fits = refused is not None and refused.data.get("layout") == layout_of(shown)
        kept, typed = (typed, {}) if fits else ({}, typed)
        query = Query.of(request.GET.get("q", "").replace("\0", "")[:LONGEST_QUERY])
        cells = {
            (one.row, one.column)
            for one in outcome.applied
            if one[:2] == (position - 1, Aspect.CELL)
        }
        rows = sheets.rows_of(shown, query, cells, cells_among(kept))
        context |= {
            "table": shown,
            "rows": rows,
            "doubtful": [one.name for own in rows for one in own if one.is_doubtful],
            "picture": sheets.Picture.of(
                page, shown.grid, shown.caption_box, (one.place for one in outcome.set_aside)
            ),
            "edges": {"row": shown.grid.row_edges, "column": shown.grid.column_edges},
            "form": TableForm.showing(shown, shown.grid, kept),
            "is_unsaved": bool(kept),
            **_links(page, position),
        }
    context["unsaved"] = [
        text for name, text in typed.items() if text and name.startswith(("cell", "caption"))
    ]
    return render(request, "contents/table.html", context)


def _correction(page: Page, field: Field, value: Any) -> dict[str, str]:
    said = f"{field.aspect} “{value}”" if field.aspect.is_text else describe(field.aspect, value)
    return {"said": said, "discarding": f"{page.pk}:{json.dumps({str(field): None})}"}


def _links(page: Page, position: int) -> dict[str, Any]:
    """The addresses of the table's parts on the pages before and after, and its own filter."""
    passages = Passage.objects.filter(
        document=page.document_id,
        kind=Kind.TABLE,
        number__lte=page.number,
        last_number__gte=page.number,
    )
    own = [one for one in passages if one.position_on(page.number) == position]
    names = {page.number - 1: "earlier", page.number + 1: "later"}
    alone = {"page_id": own[0].page_id, "position": own[0].position} if own else None
    return {"alone": alone} | {
        names[one.number]: address_of(passage, one)
        for passage, parts in with_parts(
            own, lambda whole: [n for n in names if n in whole.numbers]
        )
        for one in parts
    }
