from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from engine import limits
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents import uploads
from webapp.documents.filters import FileFilters
from webapp.documents.forms import UploadOptionsForm
from webapp.documents.models import UploadedFile
from webapp.ui.listing import listing


@collection_view(Role.EDITOR)
def upload(request: HttpRequest, collection: Collection) -> HttpResponse:
    """The page to drop files on. Its script sends them through the API, one a request."""
    interrupted = uploads.open_uploads(collection, user_of(request)).filter(is_implicit=False)
    context = {
        "form": UploadOptionsForm(),
        "interrupted": interrupted.select_related("run"),
        "max_bytes": limits.FILE_BYTES,
    }
    return render(request, "documents/upload.html", context)


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(collection.uploads.select_related("run"), pk=upload_id)
    context = {
        "upload": upload,
        "counts": uploads.outcome_counts(upload).items(),
        "listing": listing(request, FileFilters, upload.files.select_related("document")),
    }
    return render(request, "documents/upload_detail.html", context)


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
    return render(request, "documents/files.html", context)
