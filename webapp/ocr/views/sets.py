from typing import Any

from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine.ocr.levels import Levels
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.documents.models import Outcome
from webapp.ocr import filing, rescoring
from webapp.ocr.drafts import own_ocr
from webapp.ocr.drafts.checking import awaiting_by_set
from webapp.ocr.filters import TextFileFilters
from webapp.ocr.forms import ExtrasForm, FoldingsForm, LevelsForm, TestSetForm, TruthGroupForm
from webapp.ocr.models import AWAITING, UNREADABLE, TestSet, TextUpload
from webapp.ocr.reports import all_test_runs, reports_of
from webapp.ocr.standings import Board, against_leader, board_with, boards_of, histories_of, lead_of
from webapp.runs.models import ACTIVE, RunState
from webapp.ui.forms import bound, refusal_as_message, refusal_on
from webapp.ui.listing import listing, paginate
from webapp.ui.templatetags.ui import counted


def find_test_set(collection: Collection, test_set_id: int) -> TestSet:
    return get_object_or_404(collection.test_sets, pk=test_set_id)


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    test_sets = collection.test_sets.annotate(run_count=Count("test_runs"), latest=Max("test_runs"))
    page = paginate(request, test_sets.order_by("-id"))
    latest = all_test_runs().filter(pk__in=[test_set.latest for test_set in page])
    reports = {report.test_run.test_set_id: report for report in reports_of(latest)}
    awaiting = awaiting_by_set(collection)
    rows = [(test_set, awaiting.get(test_set.pk), reports.get(test_set.pk)) for test_set in page]
    return render(request, "ocr/index.html", {"page": page, "rows": rows})


@collection_view(Role.EDITOR)
def new(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = bound(TestSetForm, request)
    if form.is_valid():
        with refusal_on(form):
            made = filing.make_test_set(collection, by=user_of(request), **form.cleaned_data)
            if made.truth_upload:
                return redirect(made)
            return redirect("ocr:checking", collection.pk, made.pk)
    return render(request, "ocr/new_test_set.html", {"form": form})


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    boards = boards_of(test_set)
    outdated = rescoring.outdated_runs(test_set)
    is_scoring = any(each.run.is_active for board in boards for each in board.test_runs)
    context = {
        "test_set": test_set,
        "outdated": len(outdated),
        "has_earlier_readers": any(each.has_earlier_readers for each in outdated),
        "is_live": is_scoring or test_set.uploads.filter(run__state__in=ACTIVE).exists(),
        **_contents(test_set),
        **(_results(test_set, boards, request.GET.get("board", "")) if boards else {}),
    }
    return render(request, "ocr/test_set.html", context)


def _contents(test_set: TestSet) -> dict[str, Any]:
    last = test_set.uploads.exclude(run=None).last()
    is_lost = Q(files__is_transcript=False, files__outcome=Outcome.REFUSED)
    is_lost |= Q(kind=TextUpload.Kind.MORE_TRUTH, files__outcome=Outcome.REFUSED)
    is_lost |= Q(is_read=False, run__state=RunState.FAILED)
    return {
        "upload": test_set.truth_upload,
        "pages": test_set.pages.aggregate(
            count=Count("pk", distinct=True),
            images=Count("pk", filter=Q(image__isnull=False), distinct=True),
            unreadable=Count("pk", filter=UNREADABLE),
            awaiting=Count("pk", filter=AWAITING),
        ),
        "has_lost_extras": last and test_set.uploads.filter(is_lost, run=last.run).exists(),
        "can_score": own_ocr.can_be_scored(test_set),
    }


def _results(test_set: TestSet, boards: list[Board], test_run_id: str) -> dict[str, Any]:
    board = board_with(boards, test_run_id)
    standings = board.standings()
    ranked = [standing.test_run for standing in standings]
    others = [run for each in boards for run in each.test_runs if run not in ranked]
    histories = histories_of(standings)
    is_current = board.truth_version == test_set.truth.number
    is_settled = not any(run.run.is_active for run in board.test_runs)
    return {
        "boards": boards,
        "board": board,
        "steps": against_leader(standings),
        "lead": lead_of(standings) if is_settled else None,
        "can_judge_again": is_current
        and any(each.summary.has_earlier_levels for each in standings),
        "unranked": reports_of(run for run in board.test_runs if run not in ranked),
        "suggested": [*ranked, *others][:2],
        "histories": histories,
        # One scale for all the charts.
        "worst_error_rate": max((bar.value for each in histories for bar in each.bars), default=0),
    }


@collection_view(Role.VIEWER)
def uploads(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    counts = {
        outcome.value: Count("files", filter=Q(files__outcome=outcome)) for outcome in Outcome
    }
    own = test_set.uploads.exclude(run=None).select_related("run").annotate(**counts)
    page = paginate(request, own.order_by("-id"))
    is_live = any(upload.run.is_active for upload in page)
    context = {"test_set": test_set, "page": page, "is_live": is_live}
    return render(request, "ocr/uploads.html", context)


@collection_view(Role.VIEWER)
def files(
    request: HttpRequest, collection: Collection, test_set_id: int, upload_id: int
) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    upload = get_object_or_404(test_set.uploads, pk=upload_id)
    files = listing(request, TextFileFilters, upload.files.all())
    context = {"test_set": test_set, "upload": upload, "listing": files}
    return render(request, "ocr/files.html", context)


@collection_view(Role.EDITOR)
def add(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    form = bound(ExtrasForm, request)
    if form.is_valid():
        with refusal_on(form):
            filing.add_to_test_set(test_set, by=user_of(request), **form.cleaned_data)
            return redirect("ocr:uploads", collection.pk, test_set.pk)
    return render(request, "ocr/add_to_test_set.html", {"test_set": test_set, "form": form})


@collection_view(Role.EDITOR)
@require_POST
def truth_group(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set, form = find_test_set(collection, test_set_id), bound(TruthGroupForm, request)
    if form.is_valid():
        with refusal_as_message(request):
            filing.name_truth_group(test_set, form.cleaned_data["group"], by=user_of(request))
    return redirect(test_set)


@collection_view(Role.EDITOR)
def levels(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    current = Levels(**test_set.levels)
    initial = test_set.levels | {"judge_again": "judge_again" in request.GET, "seen": str(current)}
    form = bound(LevelsForm, request, initial=initial)
    if form.is_valid():
        given = form.cleaned_data
        if given["seen"] not in ("", str(current)) and form.levels() != current:
            messages.error(
                request,
                "The levels were changed after you opened them, to these. Yours were not saved.",
            )
            return redirect(request.get_full_path())
        filing.require_levels(test_set, form.levels(), judge_again=given["judge_again"])
        return redirect(test_set)
    return render(request, "ocr/levels.html", {"test_set": test_set, "form": form})


@collection_view(Role.EDITOR)
def foldings(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    form = bound(FoldingsForm, request)
    if form.is_valid():
        if started := rescoring.rescore(test_set, by=user_of(request), **form.cleaned_data):
            return redirect(started[0].leaderboard_url)
        form.add_error(
            None,
            "No output is left to score with these foldings. Choose others, or cancel "
            "and pick their leaderboard under “Truth and foldings”.",
        )
    return render(request, "ocr/foldings.html", {"test_set": test_set, "form": form})


@collection_view(Role.EDITOR)
@require_POST
def rescore(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    started = rescoring.rescore(test_set, by=user_of(request))
    messages.success(request, f"Rescoring {counted(len(started), 'run')}.")
    return redirect(test_set)


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    return editing.rename(request, find_test_set(collection, test_set_id))


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    return editing.confirm_deletion(
        request,
        find_test_set(collection, test_set_id),
        consequence="Its ground truth goes with it, and so do all its test runs and their reports.",
        then=reverse("ocr:index", args=[collection.pk]),
    )
