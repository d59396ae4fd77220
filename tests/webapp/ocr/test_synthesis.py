import io
import json
import zipfile
from datetime import timedelta

import pymupdf
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from engine.ocr.conditions import read_conditions
from engine.ocr.synthesis import scan_uploads
from engine.ocr.synthesis.recipe import Recipe
from tests.bin import delete_for_good, in_the_bin
from tests.support import AWKWARD
from tests.webapp.ocr.conftest import png
from webapp.ocr import filing
from webapp.ocr.models import Synthesis
from webapp.ocr.reports import report_of
from webapp.ocr.synthesis import drafting, ordering
from webapp.ocr.synthesis.forms import RecipeForm
from webapp.runs.lifecycle import cancel_run, retry_run

SMALL = {"languages": ["hin"], "page_size": "a5", "sizes": [30], "dpis": [75]}
OWN_TEXT = "नदी के किनारे एक पुराना पुस्तकालय है।"


@pytest.fixture
def drafted(collection):
    def draft(options=None, **changes):
        return drafting.draft(collection, preset="clean", recipe=SMALL | changes, **options or {})

    return draft


@pytest.fixture
def made(drafted, people, work):
    def make(options=None, **changes):
        synthesis = ordering.start(drafted(options, **changes), by=people["editor"])
        work()
        return Synthesis.objects.get(pk=synthesis.pk)

    return make


@pytest.fixture
def submit(client_of, collection):
    """Posts the form as a browser would show it, with some changes."""

    def post(address=None, **changes):
        client, address = (
            client_of("editor"),
            address or reverse("ocr:new-synthesis", args=[collection.pk]),
        )
        shown = {field.name: field.value() for field in client.get(address).context["form"]}
        data = {"language": "hin"} | {k: v for k, v in shown.items() if v} | {"engine": ""}
        return client.post(address, data | changes, follow=True)

    return post


def font_file(script="DEVANAGARI"):
    font = pymupdf.Font(script=getattr(pymupdf.mupdf, f"UCDN_SCRIPT_{script}"))
    return SimpleUploadedFile("ours.otf", font.buffer)


def content(response):
    return b"".join(response.streaming_content)


def test_the_form_offers_every_part_of_a_recipe():
    offered = {*RecipeForm(earlier=None).fields, "languages", "own_text"}
    assert offered >= Recipe().as_record().keys()


def test_a_language_alone_plans_the_standard_sweep_and_starts_nothing(submit, collection):
    answer = submit()
    pages = list(collection.syntheses.get().pages.values_list("conditions", flat=True))
    assert 24 <= len(pages) <= 60
    assert f"Make {len(pages)} pages" in answer.text
    assert {page["kind"] for page in pages} == {"paragraphs", "characters", "syllables"}
    for curve in ("resolution", "size", "skew", "noise"):
        assert len({page[curve] for page in pages}) >= 4
    assert all(len(page.items() - pages[0].items()) <= 1 for page in pages)
    assert not collection.runs.exists()
    assert "Not started" in answer.client.get(reverse("ocr:index", args=[collection.pk])).text


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"dpis": "300, 5000"}, "from 75 to 900"),
        ({"dpis": "nan"}, "from 75 to 900"),
        ({"sizes": "large"}, "Give only numbers"),
        ({"blurs": "0,1"}, "Write a half as 0.5"),
        ({"sweep": ""}, "the limit is 2,000"),
        ({"font_files": ("notes.ttf", b"no font")}, "notes.ttf: This is not a TrueType"),
        ({"text": ("tale.txt", b"Only English here.")}, "tale.txt: This text has no paragraph"),
    ],
)
def test_what_cannot_be_made_is_refused_with_its_cause(submit, changes, cause):
    files = {k: SimpleUploadedFile(*v) for k, v in changes.items() if isinstance(v, tuple)}
    assert cause in submit(**changes | files).text
    assert not Synthesis.objects.exists()


def test_a_font_for_another_script_is_refused_by_name(submit):
    assert "Tamil lacks the letters of Hindi" in submit(font_files=font_file("TAMIL")).text


def test_changing_a_draft_replaces_it_and_keeps_its_files(drafted, submit, collection):
    text = SimpleUploadedFile("ours.txt", f"{OWN_TEXT} https://example.org".encode("utf-16"))
    first = drafted({"text": text, "font_files": [font_file()]})
    answer = submit(f"{first.get_absolute_url()}change/", dpis="75, 100")
    second = collection.syntheses.get()
    assert second.recipe_record == first.recipe_record | {"dpis": [75, 100]}
    assert second.recipe.own_text == {"hin": (OWN_TEXT,)}
    assert [file.name for file in second.files.all()] == ["ours.otf", "ours.txt"]
    assert "Removed 1 link." in answer.text


def test_the_result_is_an_ordinary_test_set(made, people, client_of):
    text = SimpleUploadedFile("ours.txt", OWN_TEXT.encode())
    synthesis = made({"text": text, "font_files": [font_file()]}, skews=[0, -2])
    assert (synthesis.run.state, synthesis.test_set.truth.made_by) == ("finished", people["editor"])
    pages = list(synthesis.test_set.pages.all())
    assert [page.conditions["skew"] for page in pages] == ["0", "-2"]
    for page, planned in zip(pages, synthesis.pages.all(), strict=True):
        assert (page.name, page.conditions) == (planned.name, planned.conditions)
        assert page.text.text.replace("\n", " ").startswith(OWN_TEXT)
        assert page.text.regions
        assert page.image_height > page.image_width > 400
    with in_the_bin(synthesis.test_set, client_of("owner")):
        assert not synthesis.collection.syntheses.exists()
    delete_for_good(synthesis.test_set)
    assert not Synthesis.objects.exists()


def test_the_zip_makes_the_same_test_set_again(made, client_of, collection, people, work):
    def described(test_set):
        return [(p.name, p.text.as_page(), p.conditions, p.image_id) for p in test_set.pages.all()]

    synthesis = made(formats=["png", "tiff"], columns=[2], sizes=[20])
    data = content(client_of("viewer").get(f"/api/v1/test-data/{synthesis.pk}/zip/"))
    archive = zipfile.ZipFile(io.BytesIO(data))
    folders = {name.split("/")[0] for name in archive.namelist()}
    assert folders == {"images", "truth", "page-xml", "conditions.csv"}
    assert len(read_conditions(archive.read("conditions.csv")).rows) == 2
    again = filing.make_test_set(
        collection, name="Again", truth=SimpleUploadedFile("a.zip", data), by=people["editor"]
    )
    work()
    assert described(again) == described(synthesis.test_set)


def test_a_plain_text_that_differs_from_its_page_xml_is_not_dropped(made, filed, work):
    page = made().pages.get()
    test_set = filed({"truth/1.txt": "corrected", "page-xml/1.xml": page.page_xml}).test_set
    work()
    assert "corrected" in [each.text.text for each in test_set.pages.all()]


def test_stopped_work_makes_no_half_set_and_can_go_on(drafted, people, work, collection):
    synthesis = ordering.start(drafted(), by=people["editor"])
    assert ordering.start(synthesis, by=people["editor"]).run == synthesis.run
    cancel_run(synthesis.run)
    work()
    assert not collection.test_sets.exists()
    retry_run(synthesis.run)
    work()
    assert collection.test_sets.get().pages.count() == 1


def test_the_set_stays_if_its_engine_has_gone(drafted, people, work):
    synthesis = ordering.start(drafted(), by=people["editor"])
    Synthesis.objects.update(engine="withdrawn")
    work()
    synthesis = Synthesis.objects.get()
    assert (synthesis.run.state, synthesis.test_set.pages.count()) == ("failed", 1)
    assert "withdrawn" in synthesis.run.error


def test_old_drafts_go_and_made_sets_stay(drafted, made):
    kept = made()
    Synthesis.objects.update(created_at=drafted().created_at - timedelta(days=8))
    assert [drafted(), kept] == list(Synthesis.objects.all())


def test_the_api_drafts_previews_starts_and_discards(client_of, collection):
    client, address = client_of("editor"), f"/api/v1/collections/{collection.pk}/test-data/"
    assert "Noto Serif Devanagari" in client.get(f"{address}fonts/").json()["Devanagari"]
    given = {"preset": "clean", "recipe": json.dumps(SMALL | {"dpis": [75, 90]})}
    draft = client.post(address, given | {"font_files": [font_file()]}).json()
    assert (draft["state"], draft["page_count"], draft["sheet_count"]) == ("draft", 2, 1)
    own = f"/api/v1/test-data/{draft['id']}/"
    assert client.get(f"{own}pages/").json()["results"][1]["conditions"]["resolution"] == "90"
    assert Image.open(io.BytesIO(client.get(f"{own}pages/2/preview/").content)).width == 524
    assert "not been made yet" in client.get(f"{own}zip/").json()["detail"]
    again = client.post(address, given | {"kept_files": [draft["files"][0]["id"]]}).json()
    assert again["files"][0]["name"] == "ours.otf"
    assert client.post(f"{own}start/").json()["state"] == "queued"
    assert client.delete(own).status_code == 204
    assert not collection.runs.exists()


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"language": "hin", "recipe": [1]},
        {"language": "hin", "recipe": {"dpi": [300]}},
        {"language": "hin", "recipe": {"own_text": {"hin": ["unchecked"]}}},
        {"language": "hin", "engine": "unknown"},
        {"language": "hin", "kept_files": [10**30]},
    ],
)
def test_the_api_refuses_a_wrong_order(client_of, collection, given):
    address = f"/api/v1/collections/{collection.pk}/test-data/"
    assert client_of("editor").post(address, given, "application/json").status_code == 400


def tiff(page_count):
    first, *others = (Image.new("L", (60 + n, 80), 200) for n in range(page_count))
    first.save(encoded := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    return SimpleUploadedFile("all.tif", encoded.getvalue())


def test_scans_get_the_truth_of_their_sheets_in_a_set_of_their_own(made, client_of, zipped, work):
    synthesis, client = made(pages=3), client_of("editor")
    generated = [(page.text.text, page.image_id) for page in synthesis.test_set.pages.all()]
    own = f"/api/v1/test-data/{synthesis.pk}/"

    def scanned(scans, **given):
        assert client.post(f"{own}scans/", {"scans": scans, **given}).status_code == 202
        work()
        return synthesis.scan_batches.first()

    def sheets(batch):
        pages = batch.test_set.pages.all()
        assert [p.text.text for p in pages] == [generated[int(p.name) - 1][0] for p in pages]
        return {page.name: page.image_width for page in pages}

    some = {"s/3.png": png(63), "s/2.png": b"damaged", "s/1.png": png(61), "s/notes.txt": "x"}
    batch = scanned(zipped(some), device="Flatbed", resolution=400)
    assert sheets(batch) == {"0001": 61, "0003": 63}
    conditions = batch.test_set.pages.first().conditions
    assert conditions.items() >= {"device": "Flatbed", "resolution": "400", "size": "30"}.items()
    outcomes = batch.test_set.truth_upload.files.values_list("outcome", flat=True)
    assert list(outcomes) == ["added", "refused", "added", "skipped"]

    assert sheets(scanned(tiff(3))) == {"0001": 60, "0002": 61, "0003": 62}
    pdf = SimpleUploadedFile("sheets.pdf", content(client.get(f"{own}pdf/")))
    assert list(sheets(scanned(pdf, resolution=75)).values()) == pytest.approx([437] * 3, abs=1)
    short = scanned(tiff(2))
    assert (short.test_set, "2 pages and 3 sheets" in short.run.error) == (None, True)
    assert "2 pages and 3 sheets" in client.get(synthesis.get_absolute_url()).text
    assert generated == [(p.text.text, p.image_id) for p in synthesis.test_set.pages.all()]

    with in_the_bin(batch.test_set, client_of("owner")):
        assert client.get(f"{own}scans/").json()["count"] == 3
    with in_the_bin(synthesis.test_set, client_of("owner")):
        assert client.get(own).status_code == 404
        assert client.get(batch.test_set.get_absolute_url()).status_code == 200
    delete_for_good(synthesis.test_set)
    assert sheets(batch) == {"0001": 61, "0003": 63}


def test_a_misnamed_scan_is_flagged_and_not_scored(made, people, zipped, work):
    synthesis, by = made(pages=3), people["editor"]
    one, _, three = (page.text for page in synthesis.pages.all())
    ordering.file_scans(synthesis, scans=zipped({"1.png": png(), "2.png": png()}), by=by)
    work()
    output = zipped({"0001.txt": one[: len(one) // 2], "0002.txt": three.replace("e", "c")})
    test_set = synthesis.scan_batches.get().test_set
    test_run = filing.file_test_run(test_set, engine="E", output=output, by=by)
    work()
    poor, misnamed = test_run.pages.all()
    assert (poor.problem, poor.is_scored) == ("", True)
    assert (misnamed.problem, misnamed.is_scored) == ("misnamed_scan", False)
    assert "filed as sheet 2 reads like sheet 3" in misnamed.reason
    assert report_of(test_set.test_runs.get()).verdict == "incomplete"


def test_a_pdf_that_declares_a_vast_page_is_read_at_a_bounded_size(tmp_path, monkeypatch):
    monkeypatch.setattr(scan_uploads, "MAX_PDF_PX", 500)
    (file,) = scan_uploads.read_scans(AWKWARD / "huge-page.pdf", "1.pdf", 1, 300, tmp_path)
    assert (file.sheets, max(file.scans[0].size)) == ([1], 500)
