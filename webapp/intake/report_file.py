"""An upload's report as HTML for someone outside the site: no link, script or other file."""

import time
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from engine.errors import InputError, ServerError
from engine.sandbox import SandboxError
from webapp.batching import batches
from webapp.documents.images import page_jpeg
from webapp.documents.models import Page, Upload
from webapp.intake.report import Report, Volume

STYLESHEETS = ("base.css", "layout.css", "components.css", "findings.css")
# These keep the file small enough to mail. The spreadsheet has every finding.
MOST_FINDINGS = 5000
MOST_KEPT_OUT = 1000
MOST_PICTURES = 60
PICTURE_PX = 240
PICTURES_TIME_S = 20


def report_file(upload: Upload) -> str:
    context = {"upload": upload, "styles": styles(), "section": report_section(upload)}
    return render_to_string("intake/report_file.html", context)


def styles(*further: str) -> str:
    paths = (Path(str(finders.find(f"css/{name}"))) for name in (*STYLESHEETS, *further))
    return "\n".join(path.read_text("utf-8") for path in paths)


def data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


def report_section(upload: Upload) -> SafeString:
    """With headings from h2, for any file that has the STYLESHEETS and allows `data:` images."""
    report = Report(upload, max(1, MOST_FINDINGS // max(1, Report(upload).group_count)))
    volumes = [one for ids in batches(report.document_ids) for one in report.volumes(ids)]
    context = {
        "is_file": True,
        "report": report,
        "volumes": volumes,
        "pictures": _pictures(volumes),
        "kept_out": report.kept_out[:MOST_KEPT_OUT],
    }
    return render_to_string("intake/report.html", context)


def _pictures(volumes: Sequence[Volume]) -> dict[int, str]:
    """By the ids of open findings. The groups take turns, so that a long one leaves some over."""
    groups: list[list[tuple[int, Page]]] = [
        [(one.pk, page) for one in group.shown if (page := one.own_page) and page.has_image]
        for volume in volumes
        for group in volume.groups
        if group.is_pictured
    ]
    wanted = list(filter(None, chain.from_iterable(zip_longest(*groups))))
    pictures, deadline = {}, time.monotonic() + PICTURES_TIME_S
    for pk, page in wanted[:MOST_PICTURES]:
        if time.monotonic() > deadline:
            break
        # The finding may be just that its page cannot be drawn.
        with suppress(InputError, SandboxError, ServerError):
            jpeg = page_jpeg(str(page.original_id), page.index, PICTURE_PX)
            pictures[pk] = data_url(jpeg)
    return pictures
