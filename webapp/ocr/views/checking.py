"""Checking a set's drafts: what is left, one page's lines, and one line in the editor."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine.errors import InputError
from engine.geometry import Size
from webapp.accounts.models import User, user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.images import LONGEST_PX
from webapp.documents.outlines import Outline
from webapp.ocr import filing
from webapp.ocr.corrections import CorrectedMeanwhileError
from webapp.ocr.drafts import checking, own_ocr
from webapp.ocr.drafts.forms import AnswerForm, StepForm
from webapp.ocr.models import READ_EARLIER, Draft, DraftLine, TestSet, TruthPage
from webapp.ocr.views.sets import find_test_set
from webapp.runs.models import Run, RunState
from webapp.transcribing.editor import LineEditor
from webapp.transcribing.outcomes import Outcome
from webapp.ui.forms import refusal_as_message
from webapp.ui.listing import paginate

NEIGHBOURS = 2
TYPING = "Type each line in turn. After the last one, answer “Not text”."
LOST = "The OCR may have lost a line here. Type it, or answer “Not text”."


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    page = paginate(request, checking.awaiting_pages(test_set))
    drafts = Draft.objects.select_related("opened_by").annotate(
        line_count=Count("lines"),
        answered=Count("lines", filter=~Q(lines__outcome="")),
        unreadable=Count("lines", filter=Q(lines__outcome=Outcome.UNREADABLE)),
    )
    found = drafts.in_bulk([one.pk for one in page])
    is_drafting = Q(pk__in=test_set.samples.values("run"))
    is_drafting |= Q(pk__in=test_set.uploads.filter(adds_images=True).values("run"))
    is_unfinished = ~Q(state=RunState.FINISHED) | Q(pk__in=_runs_of_undrafted(test_set))
    runs = list(Run.objects.filter(is_drafting, is_unfinished))
    context = {
        "test_set": test_set,
        "page": page,
        "rows": [
            (one, draft := found.get(one.pk), draft and checking.holder_of(draft)) for one in page
        ],
        "checked": test_set.pages.filter(uploaded=None).exclude(corrections=None).count(),
        "runs": runs,
        "is_live": any(run.is_active for run in runs),
        "can_score": own_ocr.can_be_scored(test_set),
        "samples": test_set.samples.select_related("run__started_by"),
    }
    return render(request, "ocr/checking.html", context)


def _runs_of_undrafted(test_set: TestSet) -> Any:
    return test_set.pages.filter(image=None).exclude(sample=None).values("sample__run")


@collection_view(Role.REVIEWER)
@require_POST
def check_next(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    if address := _next_address(test_set, user_of(request)):
        return redirect(address)
    if checking.awaiting_pages(test_set).exists():
        messages.info(request, "The pages that are left are with colleagues, or have no draft yet.")
    return redirect("ocr:checking", collection.pk, test_set_id)


def _next_address(test_set: TestSet, by: User) -> str:
    page = checking.next_page(test_set, by=by)
    return _resume(page.draft) if page else ""


def _resume(draft: Draft, after: DraftLine | None = None) -> str:
    """The next line that needs an answer, or else the whole page."""
    waiting = checking.open_lines(draft)
    following = draft.lines if draft.base_id else waiting
    line = following.filter(number__gt=after.number).first() if after else None
    line = line or waiting.first()
    return line.get_absolute_url() if line else draft.page.lines_url


@collection_view(Role.EDITOR)
@require_POST
def score(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    with refusal_as_message(request):
        return redirect(own_ocr.score_own_ocr(test_set, by=user_of(request)))
    return redirect(test_set)


@collection_view(Role.EDITOR)
@require_POST
def find_boxes(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    with refusal_as_message(request):
        return redirect(filing.read_truth_again(test_set, by=user_of(request)))
    return redirect(test_set)


def _find_page(collection: Collection, test_set_id: int, truth_page_id: int) -> TruthPage:
    return get_object_or_404(find_test_set(collection, test_set_id).pages, pk=truth_page_id)


@collection_view(Role.EDITOR)
@require_POST
def take_out(
    request: HttpRequest, collection: Collection, test_set_id: int, truth_page_id: int
) -> HttpResponse:
    page = _find_page(collection, test_set_id, truth_page_id)
    with refusal_as_message(request):
        checking.take_out(page, by=user_of(request))
        messages.success(request, f"“{page}” has been taken out of the set.")
    return redirect("ocr:checking", collection.pk, test_set_id)


@collection_view(Role.REVIEWER)
def lines(
    request: HttpRequest, collection: Collection, test_set_id: int, truth_page_id: int
) -> HttpResponse:
    """The page's draft as a whole, or with `line` in the query, that line in the editor."""
    page = _find_page(collection, test_set_id, truth_page_id)
    draft = Draft.objects.filter(page=page).first()
    own = list(draft.lines.all()) if draft else []
    line = next((one for one in own if str(one.pk) == request.GET.get("line")), None)
    context: dict[str, Any] = {"test_set": page.test_set, "page": page, "draft": draft}
    if request.method == "POST" and "step" in request.POST:
        with refusal_as_message(request):
            return redirect(_take_step(request, page, draft, line))
        return redirect(page.lines_url)
    if request.method == "POST" and not line:
        messages.error(request, checking.ENDED)
        return redirect(page)
    if not draft:
        has_old_truth = page.test_set.truth_uploads.filter(READ_EARLIER).exists()
        return render(request, "ocr/draft.html", context | {"has_old_truth": has_old_truth})
    holder = checking.holder_of(draft)
    context |= {"holder": None if holder == request.user else holder, "lines": own}
    if line:
        return _edit(request, line, own, context)
    context |= {
        "obstacle": checking.obstacle_to_finishing(draft),
        "is_stale": checking.is_stale(draft),
        "first_open": checking.open_lines(draft).first(),
        "size_px": _size(page).fitted(LONGEST_PX["view"]),
        "outlines": [
            Outline(one.box, "line", f"Line {one.number}")
            for one in own
            if one.box and one.outcome != Outcome.NOT_TEXT
        ],
    }
    return render(request, "ocr/draft.html", context)


def _take_step(
    request: HttpRequest, page: TruthPage, draft: Draft | None, line: DraftLine | None
) -> str:
    """Gives the address to go on to."""
    step, by, form = request.POST["step"], user_of(request), StepForm(request.POST)
    if step == "open":
        return _resume(checking.open_draft(page, by=by))
    if not draft or not form.is_valid():
        raise InputError(checking.ENDED)
    revision = form.cleaned_data["revision"]
    if step == "add":
        return checking.add_line(draft, after=line, by=by).get_absolute_url()
    if step in ("up", "down") and line:
        checking.move_line(line, number=max(line.number + (-1 if step == "up" else 1), 1), by=by)
        return f"{page.lines_url}#line-{line.pk}"
    if step == "discard":
        checking.discard(draft, revision=revision)
        return page.get_absolute_url()
    was_awaiting = page.awaits_checking
    is_complete = form.cleaned_data["is_complete"]
    made = checking.finish(draft, revision=revision, is_complete=is_complete, by=by)
    messages.success(request, f"“{page}” is saved as {made} of the ground truth.")
    if not was_awaiting:
        return page.get_absolute_url()
    arguments = [page.test_set.collection_id, page.test_set_id]
    return _next_address(page.test_set, by) or reverse("ocr:checking", args=arguments)


def _edit(
    request: HttpRequest, line: DraftLine, own: list[DraftLine], context: dict[str, Any]
) -> HttpResponse:
    text, revision, has_wrong_box, error = line.text, line.revision, line.has_wrong_box, ""
    if request.method == "POST":
        form = AnswerForm(request.POST)
        try:
            if not form.is_valid():
                raise InputError(form.error)
            return redirect(_answer(request, line, form.cleaned_data))
        except InputError as refusal:
            # Once a colleague's answer has been shown, the next save is a knowing one.
            if not isinstance(refusal, CorrectedMeanwhileError):
                revision = form.cleaned_data.get("revision", revision)
            text, error = request.POST.get("text", ""), str(refusal)
            has_wrong_box = "has_wrong_box" in request.POST
    draft, index = line.draft, own.index(line)
    page, later = draft.page, own[index + 1 :]
    editor = LineEditor(
        action=line.get_absolute_url(),
        hidden={"revision": revision},
        text=text,
        doubts=[(start, end) for start, end in line.doubts if text == line.text],
        language=page.conditions.get("language", ""),
        page_text="\n".join(_texts(own)),
        picture_url=line.picture_url,
        page_url=page.zoom_url,
        page_size=_size(page),
        box=line.box,
        before=[] if line.box else _texts(own[:index])[-NEIGHBOURS:],
        after=[] if line.box else _texts(later)[:NEIGHBOURS],
        back_url=own[index - 1].get_absolute_url() if index else "",
        next_picture_url=later[0].picture_url if later else "",
        note=_note_on(line),
        error=error,
        extras="ocr/line_extras.html",
    )
    context |= {"editor": editor, "line": line, "has_wrong_box": has_wrong_box}
    return render(request, "ocr/draft_line.html", context)


def _answer(request: HttpRequest, line: DraftLine, given: dict[str, Any]) -> str:
    by, is_new = user_of(request), not line.revision
    line = checking.answer_line(line, by=by, **given)
    draft = line.draft
    is_typing_on = draft.note and is_new and line == draft.lines.last()
    if "add_below" in request.POST or (is_typing_on and line.outcome != Outcome.NOT_TEXT):
        return checking.add_line(draft, after=line, by=by).get_absolute_url()
    return _resume(draft, after=line)


def _note_on(line: DraftLine) -> str:
    if line.outcome in (Outcome.NOT_TEXT, Outcome.UNREADABLE):
        return f"{line.checked_by or 'Someone'} answered “{line.get_outcome_display()}”."
    if line.text:
        return ""
    if line.draft.note:
        return f"{line.draft.note} {TYPING}" if line.number == 1 else TYPING
    return LOST if line.box else "Type the missing line, or answer “Not text”."


def _texts(lines: list[DraftLine]) -> list[str]:
    return [line.text for line in lines if line.text and line.outcome != Outcome.NOT_TEXT]


def _size(page: TruthPage) -> Size:
    return Size(page.image_width, page.image_height)
