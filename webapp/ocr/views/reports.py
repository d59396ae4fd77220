from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from engine.ocr.conditions import condition_label, value_label
from engine.ocr.rendering import MEDIA_TYPES
from engine.ocr.rendering.html import report_sections
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr.filters import ReportPageFilters
from webapp.ocr.full_reports import full_report, links_of
from webapp.ocr.reports import report_of, run_in
from webapp.ocr.rescoring import outdated_runs
from webapp.ocr.standings import placing_of
from webapp.ui.listing import listing


@collection_view(Role.VIEWER)
def report(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = run_in(collection, test_run_id)
    context: dict[str, object] = {"test_run": test_run}
    if not test_run.run.is_active:
        condition = request.GET.get("by", "")
        whole, links = full_report(test_run), links_of(test_run, collection.can_edit)
        context["findings"] = report_sections(whole, links, condition)
        context["placing"] = placing_of(test_run)
        context["has_unscored_pages"] = bool(whole.unscored_pages)
        if test_run.has_earlier_readers and collection.can_edit:
            context["can_rescore"] = test_run in outdated_runs(test_run.test_set)
        context["exports"] = {
            extension: reverse("api:full-report-export", args=[test_run.pk, extension])
            for extension in MEDIA_TYPES
        }
    return render(request, "ocr/report.html", context)


@collection_view(Role.VIEWER)
def page_list(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = run_in(collection, test_run_id)
    condition = request.GET.get("condition", "")
    context = {
        "test_run": test_run,
        "report": report_of(test_run),
        "listing": listing(request, ReportPageFilters, test_run.pages.defer("measures")),
        "condition": condition_label(condition),
        "value": value_label(request.GET.get("value", ""), condition),
    }
    return render(request, "ocr/report_pages.html", context)
