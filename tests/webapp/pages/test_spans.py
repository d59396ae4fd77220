from tests.generated import pdf
from webapp.pages.models import PageResult
from webapp.pages.tasks import DetectRegions
from webapp.runs.models import Item


def test_quick_spans_are_stored_together(upload, monkeypatch):
    # However busy the machine is, every span then counts as quick.
    for module in "runs.worker", "documents.page_items":
        monkeypatch.setattr(f"webapp.{module}.BATCH_S", 10**6)
    monkeypatch.setattr("engine.pages.spans.SPAN_PAGES", 2)
    monkeypatch.setattr("webapp.pages.tasks.SPAN_PAGES", 2)
    sizes, store_batch = [], DetectRegions.store_batch

    def noting_size(self, items, computed):
        sizes.append(len(items))
        store_batch(self, items, computed)

    monkeypatch.setattr(DetectRegions, "store_batch", noting_size)
    upload({"minutes.pdf": pdf(*"abcdef")})
    assert (sizes, PageResult.objects.exclude(model="").count()) == ([1, 2], 6)
    assert set(Item.objects.values_list("state", "attempts")) == {("done", 1)}
