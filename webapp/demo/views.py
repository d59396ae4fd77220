from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from engine.demo import contents
from webapp.accounts.models import user_of
from webapp.collections.models import Collection
from webapp.contents.filters import NOTES, TABLES
from webapp.contents.places import address_of
from webapp.demo.demos import demo_of, start_demo
from webapp.demo.tasks import ENGINE
from webapp.documents.analyses import outlines_of
from webapp.documents.models import Page
from webapp.ocr.reports import all_test_runs

PICTURES = 4


def tour(request: HttpRequest) -> HttpResponse:
    """Offers the demo, shows how far it has got, and leads to what is worth seeing in it."""
    if request.method == "POST":
        start_demo(user_of(request))
        return redirect("demo:tour")
    demo = demo_of(user_of(request))
    if demo is None:
        return render(request, "demo/absent.html")
    request.collection = demo.collection  # type: ignore[attr-defined]
    # The state is read first, so that the last refresh has every result.
    context = {"demo": demo, "state": demo.state, **_sights(demo.collection)}
    return render(request, "demo/tour.html", context)


def _sights(collection: Collection) -> dict[str, Any]:
    """Any of these may be still to come, or deleted."""
    volume = collection.documents.filter(path=contents.OLD_VOLUME).first()
    pages = list(volume.pages.select_related("document")) if volume else []
    outlines = outlines_of(pages)
    test_runs = all_test_runs().filter(test_set__collection=collection, engine=ENGINE)
    delivery = collection.uploads.filter(files__path=f"{contents.DELIVERY}/bagit.txt").last()
    scans = Page.objects.filter(document__collection=collection, original__isnull=False)
    return {
        "delivery": delivery,
        "check": collection.acceptance_checks.last(),
        "delivered_pages": scans.filter(document__path__endswith=contents.WELL_READ)[:PICTURES],
        "misread_pages": scans.filter(document__path__endswith=contents.BADLY_READ),
        "documents": collection.documents.exclude(path=contents.OLD_VOLUME)[:PICTURES],
        "volume": volume,
        "pages": [(page, outlines[page.pk]) for page in pages[-PICTURES:]],
        "passages": [
            (label, address_of(first))
            for label, passages in [("Follow a note", NOTES), ("Open a table", TABLES)]
            if (first := passages.filter(document=volume).first())
        ],
        "cards": collection.fragment_sets.filter(file_name=contents.CARDS).last(),
        "test_runs": list(test_runs.order_by("pk")[: len(contents.OUTPUTS)]),
    }
