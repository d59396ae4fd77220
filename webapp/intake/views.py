from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from engine import limits
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.models import UploadedFile
from webapp.intake import uploads
from webapp.intake.filters import FileFilters
from webapp.intake.forms import TextForm, UploadOptionsForm
from webapp.intake.report import Report
from webapp.ui.forms import bound, refusal_on
from webapp.ui.listing import listing, paginate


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
    context = {
        "upload": upload,
        "counts": uploads.outcome_counts(upload).items(),
        "listing": listing(request, FileFilters, upload.files.select_related("document")),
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


@collection_view(Role.VIEWER)
def files(request: HttpRequest, collection: Collection) -> HttpResponse:
    found = UploadedFile.objects.filter(upload__collection=collection).order_by("-upload_id", "id")
    context = {"listing": listing(request, FileFilters, found.select_related("document"))}
    return render(request, "intake/files.html", context)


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
