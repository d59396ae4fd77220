from django.utils.html import escape

from webapp.genre.models import DocumentGenre
from webapp.pages.models import PageResult
from webapp.pages.tallies import recount
from webapp.records.models import DocumentRecord
from webapp.runs.models import RunState


def test_each_count_leads_to_a_list_of_that_length(upload, collection, client_of):
    viewer, api = client_of("viewer"), f"/api/v1/collections/{collection.pk}/overview/"
    assert viewer.get(api).json() == {"holds": [], "running": [], "failed": [], "review": []}
    upload("clean.pdf", {"empty.pdf": b""}).run.stages.first().items.update(state="failed")
    for state in RunState:
        collection.runs.create(title=state, state=state)
    DocumentGenre.objects.update(needs_review=True)
    DocumentRecord.objects.update(needs_review=True)
    PageResult.objects.update(certainty=1)
    PageResult.objects.filter(number__lt=3).update(certainty=0.6)
    recount([collection.documents.get().pk])

    overview = viewer.get(api).json()
    assert {topic: {one["key"]: one["count"] for one in overview[topic]} for topic in overview} == {
        "holds": {"documents": 1, "pages": 3},
        "running": {"runs": 2},
        "failed": {"files": 1, "runs": 2},
        "review": {"records": 1, "genre": 1, "pages": 2, "findings": 1},
    }
    page = viewer.get(collection.get_absolute_url()).text
    for one in overview["running"] + overview["failed"] + overview["review"]:
        assert f'href="{escape(one["url"])}">{one["text"]}<' in page
        assert viewer.get(one["url"]).context["listing"].page.paginator.count == one["count"]
    assert "hx-trigger" in page
    assert "/review/" not in page
    assert "/review/genre/" in client_of("reviewer").get(collection.get_absolute_url()).text
