# ruff: noqa: F811 (imported fixtures)
import re

import pytest
from lxml import html

from engine.ocr.checklist import Answer, Check, whole_checklist
from tests.links import holder_of
from tests.webapp.audit.conftest import audited, volumes  # noqa: F401 (fixtures)
from tests.webapp.findings.conftest import deliver  # noqa: F401 (a fixture)
from tests.webapp.findings.reading import words
from tests.webapp.ocr.conftest import filed, zipped  # noqa: F401 (fixtures)
from webapp.collections import bin
from webapp.documents.models import Document, Outcome
from webapp.findings.models import Finding, State
from webapp.ocr.checklists import record_checks
from webapp.public.reading import reports
from webapp.runs.models import RunState


@pytest.fixture
def report(client):
    def read(holder):
        answer = client.get(holder.path("index"))
        assert answer.status_code == 200
        page = html.fromstring(answer.text)
        assert not page.xpath("//style | //@style | //script")
        assert all(address.startswith("#") for address in page.xpath("//a/@href"))
        assert not re.search("editor|owner", answer.text)
        return page.body

    return read


def test_an_ocr_report_has_text_only_with_pages(client, collection, filed, work, report):
    truth = {"vault/1.gt.txt": "the lighthouse\nat dawn", "vault/2.gt.txt": "low tide"}
    test_run = filed(truth, {"cellar/1.txt": "the lighth0use\nat dawn", "cellar/9.txt": "stray"})
    records, whole = (holder_of(collection, one, test_run=test_run) for one in ("records", "pages"))
    assert "not finished yet" in words(report(records))
    work()
    record_checks(test_run, [Check(whole_checklist([])[0].key, Answer.NO, note="Ask Mabel")])
    figures, evidence = words(report(records)), words(report(whole))
    for text in (figures, evidence):
        assert "9 errors in 30 characters" in text
        assert "9.txtOutput without truth" in text
        assert "Filled in by the tester" in text
        assert not re.search("Mabel|vault|cellar", text)
    assert not re.search("lighthouse|tide|dawn", figures)
    assert "lighthouse" in evidence
    assert "Differences on the worst pages" in evidence
    bin.delete(test_run, by=None)
    assert client.get(whole.path("index")).status_code == 404


def test_an_audit_names_no_upload_and_no_guessed_year(collection, volumes, report):
    holder = holder_of(collection, kind="audit-report")
    collection.documents.update(year=1877, year_origin="predicted")
    text = words(report(holder))
    assert "bad Redo" in text
    assert "Other volumes" in text
    assert not re.search("Spring|1877", text)
    collection.documents.update(year_origin="imported")
    bin.delete(volumes[1], by=None)
    text = words(report(holder))
    assert "1877" in text
    assert "bad Redo" not in text


def test_a_delivery_report_has_its_own_findings_alone(client, collection, people, deliver, report):
    first, second = deliver(), deliver()
    volume = first.add("tides", format=Document.VOLUME)
    first.add("sound", format=Document.VOLUME)
    first.find(volume, checksum=[1], upside_down=[2])
    first.stray(r"box/C:\crate\stray.tif")
    first.stray("box/tides/crate/9.tif")
    first.upload.files.create(
        path="box/sound/tif/x", size_bytes=1, outcome=Outcome.FAILED, reason="/srv"
    )
    accepted = {"state": State.ACCEPTED, "accepted_by": people["editor"], "note": "Ask Mabel"}
    Finding.objects.filter(kind="upside-down").update(**accepted)
    second.find(second.add("gales"), checksum=[1])
    # The same fault came again in another folder, with a new one.
    Finding.objects.filter(document=volume, kind="checksum").update(path="crate/tides/1.tif")
    later = Finding.objects.get(document__name="gales")
    later.pk, later.document, later.page, later.path = None, volume, None, "crate/tides/7.tif"
    later.save()

    def of(delivery, shows):
        return holder_of(collection, shows, kind="delivery-report", upload=delivery.upload)

    page = report(of(first, "records"))
    assert "3 open findings. 1 file did not come in." in words(page)
    assert "did not come with this delivery" in words(page)
    assert page.xpath("//li//bdi/text()") == ["1.tif", "2.tif", "stray.tif", "9.tif, of tides"]
    assert page.xpath("//tbody//th/text()") == ["x, of sound"]
    assert not re.search("Mabel|gales|crate|box|/srv", words(page))
    assert not page.xpath("//img")
    assert page.xpath("//section//h2/text()") == ["tides", "Files of no document"]
    whole, records = of(first, "pages"), of(first, "records")
    (picture,) = report(whole).xpath("//img/@src")
    assert client.get(picture)["Content-Type"] == "image/jpeg"
    for finding in Finding.objects.all():
        own, other = (holder.path("finding-picture", finding.pk) for holder in (whole, records))
        assert client.get(own).status_code == (200 if own == picture else 404)
        assert client.get(other).status_code == 404
    second.end(RunState.RUNNING)
    assert "not finished yet" in words(report(of(second, "pages")))


def test_a_report_is_built_once_and_read_while_another_is_built(
    client, collection, deliver, django_assert_max_num_queries
):
    path = holder_of(collection, kind="delivery-report", upload=deliver().upload).path("index")
    built = client.get(path).content
    with reports._building, django_assert_max_num_queries(5):
        assert client.get(path).content == built
