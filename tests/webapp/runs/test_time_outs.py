"""A time-out is a failed attempt, and never a result."""

import time
from importlib import import_module

import pytest
from django.apps import apps

from engine.sandbox import Limits
from tests.generated import pdf
from webapp.documents.analyses import start_analysis
from webapp.genre.models import DocumentGenre, StoredFeatures
from webapp.genre.tasks import PredictGenres
from webapp.records.models import DocumentRecord
from webapp.runs.lifecycle import retry_run
from webapp.runs.models import Item


def test_an_analysis_that_runs_out_of_clock_stores_nothing_until_it_is_retried(
    upload, work, monkeypatch
):
    def stall(self, item, workbench):
        workbench.limits = Limits(time_s=0.01)
        workbench.call(time.sleep, 600)

    with monkeypatch.context() as patch:
        patch.setattr(PredictGenres, "compute", stall)
        batch = upload({"a.pdf": pdf("The minutes")})
    assert (Item.objects.get(state="failed").attempts, DocumentGenre.objects.count()) == (3, 0)
    retry_run(batch.run)
    work()
    assert DocumentGenre.objects.get().model


@pytest.mark.parametrize("fault", ["Tesseract took too long", "Tesseract failed"])
def test_what_the_first_release_stored_for_a_time_out_is_due_again(
    fault, upload, collection, people
):
    upload({"scan.pdf": pdf("A scan"), "sound.pdf": pdf("The minutes")})
    scan = collection.documents.get(name="scan.pdf")
    features = StoredFeatures.objects.get(pk=scan.pk)
    features.record["ocr_fault"] = fault
    features.save()
    DocumentGenre.objects.filter(pk=scan.pk).update(
        note=f"No text layer, and {fault}: judged by its image alone."
    )
    DocumentRecord.objects.filter(pk=scan.pk).update(
        note=f"This document has little or no usable text, and was not read by OCR: {fault}."
    )
    for app, number in [("genre", 4), ("records", 6)]:
        migration = import_module(f"webapp.{app}.migrations.{number:04}_unread_scans_are_due")
        migration.make_due(apps, None)
        run = start_analysis(collection, app, by=people["editor"], again=False)
        assert [item.label for item in Item.objects.filter(stage__run=run)] == ["scan.pdf"]
    assert StoredFeatures.objects.get().document.name == "sound.pdf"
