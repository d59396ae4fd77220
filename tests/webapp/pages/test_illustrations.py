"""Illustrations on the site, and the confidence of each box."""

import csv
import io
import json
import zipfile

import numpy as np
import pymupdf
import pytest
from django.http import QueryDict
from lxml import etree
from PIL import Image

from engine.geometry import Box
from engine.pages.findings import Candidate, Finding, Kind
from tests.generated import named
from tests.support import AWKWARD
from webapp.contents.models import PageContents
from webapp.documents.freshness import refresh_stale
from webapp.documents.models import Page, original_path
from webapp.labels.changes import review
from webapp.pages.labelling import PageLabelling
from webapp.pages.models import PageResult
from webapp.pages.pictures import UNDRAWN, UNREAD
from webapp.pages.thresholds import set_thresholds, settle

UPPER, LOWER = Box(0.1, 0.1, 0.5, 0.3), Box(0.1, 0.6, 0.9, 0.9)


@pytest.fixture
def api(collection):
    return f"/api/v1/collections/{collection.pk}/page-results/"


@pytest.fixture
def illustrated(collection, add_document):
    """The detector gave two pictures 0.8 and 0.5, and the collection's model the page 0.9."""
    results = PageResult.objects.filter(document=add_document("Reid.png", 0.0))
    pictures = Candidate(0.8, (UPPER, LOWER), (), (0.8, 0.5))
    finding = Finding({Kind.ILLUSTRATION: pictures}).as_record()
    results.update(finding=finding, illustration_confidence=0.9, weakest_box=0.6923)
    set_thresholds(collection, {Kind.ILLUSTRATION: 0.6})
    settle(collection, results)
    return results.get()


def unzipped(response):
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    return {name: archive.read(name) for name in archive.namelist()}


def test_each_box_follows_the_correction_and_the_threshold(illustrated, api, client_of, collection):
    def confidences():
        (page,) = client_of("viewer").get(api, {"show": "illustration"}).json()["results"]
        return [region["confidence"] for region in page["regions"]]

    # The page's odds rose from 4 to 9, so the second box's rise from 1 to 9/4.
    assert confidences() == [0.9, 0.6923]
    (xml,) = unzipped(client_of("viewer").get(f"{api}page-xml/")).values()
    outlines = etree.fromstring(xml).iterfind(".//{*}ImageRegion/{*}Coords")
    assert [one.get("conf") for one in outlines] == ["0.9000", "0.6923"]
    set_thresholds(collection, {Kind.ILLUSTRATION: 0.85})
    assert confidences() == [0.9]
    set_thresholds(collection, {Kind.ILLUSTRATION: 0.3})
    assert confidences() == [0.9, 0.6923]


def test_a_review_of_footnotes_and_tables_does_not_vouch_for_illustrations(
    illustrated, api, client_of, collection, people
):
    def listed(state):
        return viewer.get(api, {"show": "illustration", "state": state}).json()["results"]

    viewer, answers = client_of("viewer"), {illustrated.pk: {"footnote": [], "table": []}}
    review(collection, PageLabelling(), answers, by=people["reviewer"])
    (page,) = listed("sure")
    assert (page["confirmed"], page["labelled_kinds"]) == (False, ["footnote", "table"])
    assert not listed("confirmed")
    assert list(PageLabelling().queue(collection, QueryDict("all=1"))) == [illustrated]
    shown = viewer.get(illustrated.page.get_absolute_url()).text
    assert "Confirmed for footnotes and tables only" in shown
    rows = json.loads(viewer.get(f"{api}regions/export/json/").getvalue())
    assert {(row["origin"], row["confirmed"]) for row in rows} == {("predicted", False)}
    answers = {illustrated.pk: {"illustration": [list(UPPER)]}}
    review(collection, PageLabelling(), answers, by=people["reviewer"])
    assert [page["confirmed"] for page in listed("confirmed")] == [True]


def test_boxes_that_a_threshold_has_since_hidden_do_not_come_back_as_labels(
    illustrated, api, client_of, collection
):
    editor = client_of("editor")
    exported = editor.get(f"{api}page-xml/").getvalue()
    set_thresholds(collection, {Kind.ILLUSTRATION: 0.85})
    outcome = editor.post(f"{api}import/", {"file": named("a.zip", exported)}).json()
    assert (outcome["taken"], outcome["unchanged"]) == (0, 1)


def test_pictures_are_the_scans_own_pixels_and_a_lost_file_fails_alone(
    api, upload, client_of, collection
):
    collection.switched_off = ["genre", "records"]
    upload("clean.png", "page.bmp")
    original_path(collection.documents.get(name="page.bmp").sha256).unlink()
    rows = [f"{name},illustration,0.1,0.1,0.5,0.3" for name in ("clean.png", "page.bmp")]
    table = "\n".join(["file,kind,x0,y0,x1,y1", *rows]).encode()
    client_of("editor").post(f"{api}import/", {"file": named("boxes.csv", table)})

    files = unzipped(client_of("viewer").get(f"{api}pictures/"))
    cut, lost = csv.DictReader(io.StringIO(files.pop("illustrations.csv").decode("utf-8-sig")))
    assert (list(files), cut["origin"]) == ([cut["picture"]], "imported")
    assert (lost["picture"], bool(lost["problem"])) == ("", True)
    corners = [int(cut[f"{edge}_px"]) for edge in Box._fields]
    expected = Image.open(AWKWARD / "clean.png").convert("L").crop(corners)
    assert np.array_equal(Image.open(io.BytesIO(files[cut["picture"]])), expected)
    assert len(unzipped(client_of("viewer").get(f"{api}pictures/", {"q": "absent"}))) == 1


def test_the_list_of_pictures_says_why_an_outline_or_a_caption_is_missing(
    api, upload, client_of, collection, people, work
):
    collection.switched_off, collection.ocr_pages = ["genre", "pages", "records", "audit"], "none"
    collection.save()
    upload("clean.png", "page.bmp")
    drawn, undrawn = Page.objects.order_by("document").values_list("pk", flat=True)
    answers = {drawn: {"illustration": [list(UPPER)]}, undrawn: {"illustration": None}}
    review(collection, PageLabelling(), answers, by=people["reviewer"])
    refresh_stale()
    work()
    assert PageContents.objects.get(pk=drawn).lack
    files = unzipped(client_of("viewer").get(f"{api}pictures/"))
    rows = csv.DictReader(io.StringIO(files["illustrations.csv"].decode("utf-8-sig")))
    assert [(row["page"], row["problem"]) for row in rows] == [("1", UNREAD), ("1", UNDRAWN)]


def test_a_pdfs_picture_is_drawn_at_300_dpi_and_named_with_its_caption(
    api, upload, client_of, collection, people, work
):
    collection.switched_off = ["genre", "records"]
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=720, height=720)
        page.draw_circle((216, 144), 70, fill=(1, 0, 0))
        page.insert_text((80, 232), "Figure 1. The harbour light")
        upload({"quay.pdf": pdf.tobytes()})
    answers = {PageResult.objects.get().pk: {"illustration": [list(UPPER)]}}
    review(collection, PageLabelling(), answers, by=people["reviewer"])
    refresh_stale()
    work()
    files = unzipped(client_of("viewer").get(f"{api}pictures/"))
    (row,) = csv.DictReader(io.StringIO(files["illustrations.csv"].decode("utf-8-sig")))
    assert (row["caption"], row["problem"]) == ("Figure 1. The harbour light", "")
    picture = Image.open(io.BytesIO(files[row["picture"]]))
    assert (picture.size, picture.getpixel((600, 300))) == ((1200, 600), (255, 0, 0))
