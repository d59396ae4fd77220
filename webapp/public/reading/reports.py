"""The reports that links open, without people, paths or addresses within the site."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import PurePosixPath
from threading import Lock

from django.core.cache import cache
from django.db.models import Count, Max
from django.utils import timezone
from django.utils.formats import date_format

from engine.audit import rendering as audit_html
from engine.ocr.rendering import html as ocr_html
from engine.ocr.report import ScoredPage
from engine.ocr.scoring import Problem
from webapp.audit.models import VolumeQuality
from webapp.audit.reports import Scope
from webapp.audit.summaries import NOT_YET
from webapp.links.access import Holder
from webapp.links.models import Kind, Link
from webapp.ocr.full_reports import full_report
from webapp.public.reading.deliveries import delivery_section

KEPT_S = 60
# One that is slow to build is kept longer, so that building takes a twentieth of the time at most.
KEPT_TIMES_BUILDING = 20
SUPERSEDED = "The ground truth has changed since this report was made."
UNFINISHED = "This report is not finished yet. Look again later, at this same address."
UNFINISHED_AUDIT = "This audit is not finished yet: some pages are still to be estimated."

_building = Lock()


@dataclass(frozen=True)
class Content:
    # Safe HTML, with headings from h2.
    html: str = ""
    stylesheets: Sequence[str] = ()
    notice: str = ""
    made_at: datetime = field(default_factory=timezone.now)


@dataclass(frozen=True)
class SharedReport:
    kind: str
    title: str
    content: Content


def shared_report(holder: Holder) -> SharedReport:
    link = holder.link
    subject = link.test_run or link.upload
    ended_at = subject.run.ended_at if subject else None
    if subject and subject.run.is_active:
        content = Content(notice=UNFINISHED)
    else:
        content = _kept(f"shared-report:{link.digest}:{_state_of_bin(link)}", ended_at, holder)
    return SharedReport(link.get_kind_display(), _title(link), content)


def _title(link: Link) -> str:
    if link.test_run:
        return str(link.test_run)
    if not link.upload:
        return link.collection.name
    day = date_format(timezone.localdate(link.upload.run.created_at), "j F Y")
    return f"{link.collection.name}: delivery of {day}"


def _state_of_bin(link: Link) -> str:
    """Differs once anything has gone to the bin, even if it has been erased since."""
    bin = link.collection.deletions.aggregate(Count("pk"), Max("pk"))
    return "-".join(map(str, [*bin.values(), link.collection.documents.count()]))


def _kept(name: str, ended_at: datetime | None, holder: Holder) -> Content:
    # A run that is retried ends anew.
    key = f"{name}:{ended_at and ended_at.timestamp()}"
    if content := cache.get(key):
        return content
    with _building:
        if content := cache.get(key):
            return content
        start = time.monotonic()
        content = BUILDERS[holder.link.kind](holder)
        cache.set(key, content, max(KEPT_S, KEPT_TIMES_BUILDING * (time.monotonic() - start)))
    return content


def _ocr_report(holder: Holder) -> Content:
    test_run, shows_pages = holder.link.test_run, holder.link.shows_pages
    assert test_run
    report = full_report(test_run, with_worst_texts=shows_pages)
    about_files = {*test_run.output.notes, *test_run.pairing_notes}
    report = replace(
        report,
        pages=list(map(_without_paths, report.pages)),
        totals=report.totals if shows_pages else replace(report.totals, missed_words=Counter()),
        checklist=[one if one.is_automatic else replace(one, note="") for one in report.checklist],
        notes=[note for note in report.notes if note not in about_files],
    )
    notice = "" if test_run.truth == test_run.test_set.truth else SUPERSEDED
    return Content(ocr_html.report_body(report), ocr_html.STYLESHEETS, notice)


def _without_paths(page: ScoredPage) -> ScoredPage:
    """A reason may name other files, or quote this one."""
    if not page.fault:
        return page
    fault = replace(page.fault, path=PurePosixPath(page.fault.path).name, reason="")
    is_stray = fault.problem == Problem.OUTPUT_WITHOUT_TRUTH
    return replace(page, fault=fault, name=fault.path if is_stray else page.name)


def _audit_report(holder: Holder) -> Content:
    link = holder.link
    audit = Scope(link.collection, link.upload, is_file=True).audit()
    volumes = VolumeQuality.objects.filter(collection=link.collection, pages__gt=0)
    if link.upload:
        volumes = volumes.filter(delivery=link.upload)
    # A document's own column does not say whether a suggested year needs review.
    has_guesses = volumes.filter(document__year_origin="predicted").exists()
    withheld = ("delivery", "year") if has_guesses else ("delivery",)
    breakdowns = {name: one for name, one in audit.breakdowns.items() if name not in withheld}
    return Content(
        audit_html.body(replace(audit, breakdowns=breakdowns)),
        audit_html.STYLESHEETS,
        UNFINISHED_AUDIT if any(one.reason == NOT_YET for one in audit.left_out) else "",
    )


def _delivery_report(holder: Holder) -> Content:
    return Content(delivery_section(holder), ["findings.css"])


BUILDERS = {
    Kind.OCR_REPORT.value: _ocr_report,
    Kind.AUDIT_REPORT.value: _audit_report,
    Kind.DELIVERY_REPORT.value: _delivery_report,
}
