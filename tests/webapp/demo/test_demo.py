import math

import pytest
from lxml import html

from engine.demo import contents
from engine.demo.delivery import TITLE
from engine.sandbox import Sandbox
from webapp.acceptance.report import Report
from webapp.collections.models import Collection
from webapp.demo.demos import demo_of
from webapp.runs.leases import stages_to_work_on
from webapp.runs.lifecycle import cancel_run, retry_run
from webapp.runs.models import Item, ItemState, Run, RunState
from webapp.runs.worker import work_on

API = "/api/v1/demo/"
GENRES = {
    "article-eelgrass-and-moorings.pdf": "scientific-article",
    "library-committee-minutes.pdf": "minutes",
    "mooring-application-form.pdf": "form",
    "slides-scanning-the-ledgers.pdf": "slides",
    "the-keeper-of-the-light.pdf": "fiction",
    "thesis-silt-in-tidal-harbours.pdf": "thesis",
}


@pytest.fixture
def newcomer(client_of):
    return client_of("outsider")


def test_the_demo_is_made_and_analysed_with_no_tesseract(
    newcomer, people, worker, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Try the demo" in newcomer.get("/").text
    assert "Making and analysing" in newcomer.post("/demo/", follow=True).text

    with Sandbox() as sandbox:
        while run_id := stages_to_work_on().values_list("run_id", flat=True).first():
            assert newcomer.get(API).json()["state"] == "running"
            work_on(run_id, worker, sandbox, for_s=math.inf)

    collection = demo_of(people["outsider"]).collection
    assert newcomer.get(API).json() == {"collection": collection.pk, "state": "ready"}
    listed = newcomer.get(f"/api/v1/collections/{collection.pk}/documents/").json()["results"]
    documents = {document["name"]: document for document in listed}
    assert {name: documents[name]["genre"] for name in GENRES} == GENRES
    volume = documents[contents.OLD_VOLUME]
    assert (volume["footnote_pages"], volume["table_pages"]) == (4, 2)
    assert "HISTORY OF THE HARBOUR" in volume["title"]

    findings = newcomer.get(f"/api/v1/collections/{collection.pk}/findings/").json()["results"]
    assert sorted((one["kind"], one["page"], one["title"]) for one in findings) == [
        ("checksum", contents.DAMAGED_PAGE, TITLE),
        ("missing", contents.MISSING_PAGE, TITLE),
    ]

    unlabelled = collection.fragment_sets.get().fragments.filter(label="")
    assert {line.suggested for line in unlabelled if "@" in line.text} == {"email"}
    assert not collection.test_sets.get().pages.filter(image=None).exists()

    tour = html.fromstring(newcomer.get("/demo/").text).get_element_by_id("tour")
    assert len(tour.xpath(".//section")) == 6
    pages = {link.text: newcomer.get(link.get("href")) for link in tour.iter("a") if link.text}
    assert {page.status_code for page in pages.values()} == {200}
    assert "Rolls of the Manor Court" in pages["Follow a note"].text
    assert ">52,760</textarea>" in pages["Open a table"].text
    assert "2 open findings" in pages["Find the two faults"].text
    quality = html.fromstring(pages["Find the bad volume"].text)
    assert quality.xpath("normalize-space((//tbody//a)[1])") == contents.BADLY_READ
    check = collection.acceptance_checks.get()
    assert (check.is_open, check.pages_without_picture, check.accuracy) == (True, 1, None)
    assert Report(check).volumes_to_redo[0].document.name == contents.BADLY_READ
    assert "Check lines" in pages["Prove the verdict"].text
    comparison = html.fromstring(pages["Compare the versions"].text).text_content()
    assert "2.0 makes fewer character errors" in comparison


def test_asking_twice_makes_one_demo_and_each_person_has_their_own(newcomer, client_of):
    assert newcomer.get(API).json() == {"collection": None, "state": None}
    first = newcomer.post(API)
    assert (first.status_code, first.json()["state"]) == (202, "running")
    assert newcomer.post(API).json() == first.json()
    assert "Take the tour" in newcomer.get("/").text
    assert client_of("viewer").post(API).json()["collection"] != first.json()["collection"]
    assert Collection.objects.count() == 2


def test_a_deleted_demo_can_be_made_afresh(newcomer):
    first = newcomer.post(API).json()["collection"]
    assert newcomer.delete(f"/api/v1/collections/{first}/").status_code < 300
    assert "Try the demo" in newcomer.get("/demo/").text
    assert newcomer.post(API).json()["collection"] != first


def test_a_cancelled_demo_leads_to_its_run_and_can_be_resumed(newcomer):
    newcomer.post(API)
    run = Run.objects.get()
    cancel_run(run)
    assert newcomer.get(API).json()["state"] == "incomplete"
    assert run.get_absolute_url() in newcomer.get("/demo/").text
    retry_run(run)
    assert newcomer.get(API).json()["state"] == "running"


def test_a_run_that_finished_with_a_failure_is_not_ready(newcomer):
    newcomer.post(API)
    Run.objects.update(state=RunState.FINISHED)
    Item.objects.update(state=ItemState.FAILED)
    assert newcomer.get(API).json()["state"] == "incomplete"
