from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from engine.errors import InputError
from webapp.acceptance import checking
from webapp.acceptance.drawing import start_check
from webapp.acceptance.editing import editor_for
from webapp.acceptance.forms import AnswerForm, NewCheckForm
from webapp.acceptance.models import AcceptanceCheck, DrawnLine
from webapp.acceptance.report import Report, for_listing
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ui.forms import bound, refusal_as_message, refusal_on
from webapp.ui.listing import paginate

SHOWN_VOLUMES = 20


def _page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    return render(request, f"acceptance/{name}.html", context)


def _check(collection: Collection, pk: int) -> AcceptanceCheck:
    return get_object_or_404(collection.acceptance_checks, pk=pk)


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    page = paginate(request, for_listing(collection.acceptance_checks.all()), per_page=20)
    return _page(request, "index", page=page, reports=[Report(check) for check in page])


@collection_view(Role.EDITOR)
def new(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = bound(NewCheckForm, request, collection=collection, wanted=request.GET.get("scope", ""))
    if form.is_valid():
        scope, required, rule = (form.cleaned_data[name] for name in ("scope", "required", "rule"))
        with refusal_on(form):
            return redirect(start_check(collection, scope, required, rule, by=user_of(request)))
    return _page(request, "new", form=form)


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, check_id: int) -> HttpResponse:
    report = Report(check := _check(collection, check_id))
    page = paginate(request, report.checked_lines)
    rows = [(row, None) for row in report.rows(page)]
    volumes = report.volumes_to_redo[:SHOWN_VOLUMES]
    return _page(
        request, "detail", check=check, report=report, volumes=volumes, page=page, rows=rows
    )


@collection_view(Role.EDITOR)
def end(request: HttpRequest, collection: Collection, check_id: int) -> HttpResponse:
    check = _check(collection, check_id)
    if request.method != "POST":
        return _page(request, "end", check=check)
    with refusal_as_message(request):
        checking.end_check(check, user_of(request))
    return redirect(check)


@collection_view(Role.REVIEWER)
@require_safe
def next_line(request: HttpRequest, collection: Collection, check_id: int) -> HttpResponse:
    check = _check(collection, check_id)
    try:
        hand = checking.deal(check, user_of(request))
    except InputError:
        # The check's page says what stands in the way.
        hand = []
    if not hand:
        return redirect(check)
    return _editor(request, hand[0], then=hand[1] if hand[1:] else None)


@collection_view(Role.REVIEWER)
def line(request: HttpRequest, collection: Collection, check_id: int, line_id: int) -> HttpResponse:
    check = _check(collection, check_id)
    drawn = get_object_or_404(check.lines, pk=line_id)
    if request.method != "POST":
        return _editor(request, drawn)
    form = AnswerForm(request.POST)
    if not form.is_valid():
        return _editor(request, drawn, refusal=form.error)
    try:
        checking.give_answer(drawn, by=user_of(request), **form.cleaned_data)
    except checking.AnsweredMeanwhileError as refusal:
        return _editor(request, drawn, refusal=f"{refusal} Send yours again to replace that.")
    except InputError as refusal:
        if drawn.own_page and not check.ended_at:
            return _editor(request, drawn, refusal=str(refusal))
        messages.error(request, str(refusal))
        return redirect(check)
    return redirect("acceptance:next", collection.pk, check.pk)


def _editor(
    request: HttpRequest, drawn: DrawnLine, then: DrawnLine | None = None, refusal: str = ""
) -> HttpResponse:
    if not (page := drawn.own_page):
        raise Http404
    editor, check = editor_for(drawn, page, user_of(request), then), drawn.acceptance
    if refusal:
        editor = replace(editor, error=refusal, text=request.POST.get("text", ""), doubts=())
    return _page(request, "line", check=check, report=Report(check), line=drawn, editor=editor)
