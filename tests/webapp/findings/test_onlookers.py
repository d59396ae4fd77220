"""Detection and the audit take what they need of a picture from the look of the checks."""

from dataclasses import replace

import pytest

from engine.audit.lost_lines import with_lost_lines
from engine.geometry import Raster
from engine.packages.pages.stored import see_pages
from engine.pages.detection import detect
from engine.sandbox import SandboxError
from engine.text.formats.alto_writer import write_alto
from engine.text.layer import Block
from engine.text.packing import Packed
from tests.printed_pages import alto, encoded, layer, scan
from webapp.audit.models import PageQuality
from webapp.audit.tasks import EstimateQuality
from webapp.collections.options import change_settings
from webapp.documents.models import Page, original_path
from webapp.findings.checking import JudgePages, LookAtPages
from webapp.findings.models import ByProduct, PageLook
from webapp.findings.part import FINDINGS
from webapp.pages.models import PageResult
from webapp.pages.tasks import DetectRegions
from webapp.runs.lifecycle import cancel_run
from webapp.runs.tasks import Workbench
from webapp.text.layers import NewLayer, add_layers

OPENERS = {detect, with_lost_lines}


@pytest.fixture(autouse=True)
def _without_ocr(collection):
    change_settings(collection, {"switched_off": ["genre", "records"], "ocr_pages": "none"})


@pytest.fixture
def called(monkeypatch):
    """The functions that sandboxes were asked for."""
    call, functions = Workbench.call, []

    def noting(workbench, function, *arguments):
        functions.append(function)
        return call(workbench, function, *arguments)

    monkeypatch.setattr(Workbench, "call", noting)
    return functions


def book(folder="book"):
    """The first page's text lacks three lines."""
    short = replace(layer(0), blocks=(Block(tuple(layer(0).lines[:-3])),))
    texts = write_alto(short, Raster(*scan(0).shape[::-1]), 1, ""), alto(1)
    images = {f"{folder}/{n}.png": encoded(scan(n)) for n in (0, 1)}
    return images | {f"{folder}/{n}.xml": text for n, text in enumerate(texts)}


def results():
    found = PageResult.objects.values_list("finding", "footnote_confidence", "model")
    return [*found], [*PageQuality.objects.values_list("cer", "lost", "is_picture_read")]


def test_pictures_are_opened_once_and_results_are_as_if_each_analysis_had(upload, called):
    upload(book())
    shared = results()
    assert (OPENERS & {*called}, called.count(see_pages)) == (set(), 1)
    assert [len(lost) for _, lost, _ in shared[1]] == [3, 0]
    assert not ByProduct.objects.exists()

    PageResult.objects.all().delete()
    PageQuality.objects.all().delete()
    upload(book())
    assert {*called} >= OPENERS
    assert results() == shared


def test_nothing_is_seen_for_an_analysis_that_is_switched_off(collection, upload, monkeypatch):
    change_settings(collection, {"switched_off": ["genre", "records", "pages"]})
    monkeypatch.setattr(EstimateQuality, "use_up", lambda *_: None)
    upload(book())
    assert {one.task_name for one in ByProduct.objects.all()} == {EstimateQuality.name}


def test_what_was_seen_with_another_text_or_by_another_version_is_not_used(
    upload, called, monkeypatch
):
    def interfere(*_):
        first = Page.objects.get(number=1)
        add_layers(first.document, [NewLayer(first.pk, Packed.of(layer(0)))], are_chosen=True)
        ByProduct.objects.filter(task_name=DetectRegions.name).update(version=0)

    monkeypatch.setattr(JudgePages, "store", interfere)
    upload(book())
    assert (called.count(detect), called.count(with_lost_lines)) == (1, 1)
    assert [one.lost_count for one in PageQuality.objects.all()] == [0, 0]


def test_an_analysis_that_crashes_costs_no_page_its_look(upload, monkeypatch):
    call = Workbench.call

    def crashing(workbench, function, *arguments):
        if function is see_pages and any(page.seers for page in arguments[0]):
            raise SandboxError("It crashed.")
        return call(workbench, function, *arguments)

    monkeypatch.setattr(Workbench, "call", crashing)
    upload(book())
    assert [model.objects.count() for model in (PageLook, PageResult, PageQuality)] == [2, 2, 2]


def test_a_file_that_the_server_has_damaged_costs_no_other_page_its_look(upload, monkeypatch):
    plan = LookAtPages.plan

    def after_damage(task, run):
        (stored := original_path(Page.objects.get(number=1).original_id)).chmod(0o600)
        stored.write_bytes(b"decayed")
        return plan(task, run)

    monkeypatch.setattr(LookAtPages, "plan", after_damage)
    upload(book())
    assert [*PageLook.objects.values_list("page__number", "fault")] == [(2, "")]


def test_what_a_cancelled_run_has_seen_is_cleared_away(upload, monkeypatch):
    counts = []

    def cancel(_, item, __):
        for step in (lambda run: None, cancel_run):
            step(item.stage.run)
            for chore in FINDINGS.chores:
                chore()
            counts.append(ByProduct.objects.filter(task_name=EstimateQuality.name).count())

    monkeypatch.setattr(JudgePages, "store", cancel)
    upload(book())
    assert counts == [2, 0]


@pytest.mark.parametrize(("text", "openers"), [({"a.xml": alto(0)}, [see_pages]), ({}, [detect])])
def test_a_lone_image_is_looked_at_if_that_serves_several(upload, called, text, openers):
    upload({"a.png": encoded(scan(0)), **text})
    assert [one for one in called if one in {see_pages, *OPENERS}] == openers
