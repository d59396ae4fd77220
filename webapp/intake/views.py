from typing import Any

from django.contrib import messages
from django.db.models import Count, Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine import limits
from webapp.accounts.models import user_of
from webapp.collections import bin
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents import choosing
from webapp.documents.models import Outcome, UploadedFile
from webapp.documents.outstanding import CLEARABLE
from webapp.intake import clearing, joining, uploads
from webapp.intake.filters import FileFilters, PageFileFilters, as_shown
from webapp.intake.forms import DismissalForm, JoinForm, TextForm, UploadOptionsForm
from webapp.intake.report import Report
from webapp.ui.forms import bound, refusal_as_message, refusal_on
from webapp.ui.listing import listing, paginate
from webapp.ui.templatetags.ui import counted

UPLOADS_NAMED = 10

# For the outcomes of files whose names do not explain themselves.
MEANINGS = {
    Outcome.ADDED: "as documents or pages",
    Outcome.ATTACHED: "as pages’ text",
    Outcome.KEPT: "as parts of a package",
    Outcome.SKIPPED: "and not kept",
}


@collection_view(Role.EDITOR)
def upload(request: HttpRequest, collection: Collection) -> HttpResponse:
    """The page to drop files on. Its script sends them through the API, one a request."""
    interrupted = uploads.open_uploads(collection, user_of(request)).filter(is_implicit=False)
    context = {
        "form": UploadOptionsForm(),
        "interrupted": interrupted.select_related("run"),
        "max_bytes": limits.FILE_BYTES,
    }
    return render(request, "intake/upload.html", context)


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(collection.uploads.select_related("run"), pk=upload_id)
    shown: QuerySet[Any] = as_shown(upload.files.all())
    counts = dict(shown.values_list("shown_outcome").annotate(Count("id")).order_by())
    context = {
        "upload": upload,
        "counts": [(one, counts[one], MEANINGS.get(one)) for one in Outcome if one in counts],
        "listing": listing(request, PageFileFilters, shown.select_related("document")),
    }
    # Whoever filters or pages the files wants to see them, and other live parts need no report.
    wants_files = any(name in request.GET for name in ("page", *FileFilters.base_filters))
    if not wants_files and request.headers.get("HX-Target") not in ("summary", "files"):
        report = Report(upload)
        context |= {"report": report, "volumes": report.opening_volumes()}
    return render(request, "intake/upload_detail.html", context)


@collection_view(Role.VIEWER)
def whole_report(request: HttpRequest, collection: Collection, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(collection.uploads.select_related("run"), pk=upload_id)
    report = Report(upload)
    page = paginate(request, report.document_ids)
    context = {"upload": upload, "report": report, "page": page}
    context["volumes"] = report.volumes(list(page))
    return render(request, "intake/upload_report.html", context)


@collection_view(Role.EDITOR)
@require_POST
def close(request: HttpRequest, collection: Collection, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(collection.uploads, pk=upload_id)
    uploads.close_upload(upload)
    return redirect(upload)


@collection_view(Role.EDITOR)
@require_POST
def resume(request: HttpRequest, collection: Collection, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(collection.uploads, pk=upload_id)
    uploads.resume_upload(upload)
    return redirect(upload)


@collection_view(Role.VIEWER)
def files(request: HttpRequest, collection: Collection) -> HttpResponse:
    found = UploadedFile.objects.filter(upload__collection=collection).order_by("-upload_id", "id")
    shown = listing(request, FileFilters, found.select_related("document"))
    context: dict[str, Any] = {"listing": shown}
    if shown.is_filtered:
        counting = shown.filters.qs.filter(CLEARABLE)
        context["clearable"] = counting.aggregate(count=Count("pk"), latest=Max("pk"))
    if request.GET.get("show") in ("cancelled", "unfinished"):
        holding = collection.uploads.filter(pk__in=shown.filters.qs.values("upload"))
        context["holding"] = holding.select_related("run")[:UPLOADS_NAMED]
    return render(request, "intake/files.html", context)


@collection_view(Role.EDITOR)
@require_POST
def dismiss(request: HttpRequest, collection: Collection) -> HttpResponse:
    """One file, or those of the list whose filters are in the address."""
    form = DismissalForm(request.POST)
    given = form.cleaned_data if form.is_valid() else {}
    found = UploadedFile.objects.filter(upload__collection=collection)
    if given.get("file"):
        found = found.filter(pk=given["file"])
    else:
        found = FileFilters(request.GET, found.filter(pk__lte=given.get("up_to") or 0)).qs
    if count := clearing.dismiss(found):
        dismissed = counted(count, "file has,files have")
        messages.success(request, f"{dismissed} been dismissed. The record stays, as “Cleared”.")
    upload = collection.uploads.filter(pk=given.get("upload") or 0).first()
    back = upload.get_absolute_url() if upload else reverse("intake:files", args=[collection.pk])
    return redirect(f"{back}?{request.GET.urlencode()}")


@collection_view(Role.EDITOR)
def add_text(request: HttpRequest, collection: Collection, document_id: int) -> HttpResponse:
    document = get_object_or_404(collection.documents, pk=document_id)
    form = bound(TextForm, request)
    if form.is_valid():
        with refusal_on(form):
            file = form.cleaned_data["file"]
            return redirect(
                uploads.receive_text(document, user_of(request), file, file.name).upload
            )
    return render(request, "intake/add_text.html", {"document": document, "form": form})


@collection_view(Role.EDITOR)
def join(request: HttpRequest, collection: Collection) -> HttpResponse:
    back = choosing.address_of_list(request, collection)
    is_confirmed = request.method == "POST"
    ids = (
        choosing.confirmed(request)
        if is_confirmed
        else choosing.chosen_on_list(request, collection)
    )
    with refusal_as_message(request):
        plan = joining.plan_joining(collection, ids)
        form = bound(JoinForm, request, plan=plan)
        if form.is_valid():
            return _join(
                request, collection, joining.plan_joining(collection, ids, **form.cleaned_data)
            )
        context = {
            "plan": plan,
            "form": form,
            "ids": choosing.as_field(ids),
            "has_own_work": any(piece.own_work for piece in plan.pieces),
            "days": bin.KEPT.days,
            "back": back,
        }
        return render(request, "intake/join.html", context)
    return redirect(back)


def _join(request: HttpRequest, collection: Collection, plan: joining.Plan) -> HttpResponse:
    batch = joining.join(plan, by=user_of(request))
    undo = reverse("documents:restore-many", args=[collection.pk], query={"batch": batch})
    done = f"{counted(len(plan.pieces), 'document')} have been joined as “{plan.name}”."
    messages.success(request, done, extra_tags=undo if collection.can_manage else "")
    return redirect(plan.kept)
