from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.ocr.filters import TextFileFilters
from webapp.ocr.models import TestRun, TestSet, TextUpload
from webapp.ui.listing import listing


def files_page(
    request: HttpRequest, upload: TextUpload, title: str, parent: TestSet | TestRun
) -> HttpResponse:
    """What became of each file of an upload. The caller has checked access."""
    files = listing(request, TextFileFilters, upload.files.all())
    context = {"upload": upload, "title": title, "parent": parent, "listing": files}
    return render(request, "ocr/files.html", context)
