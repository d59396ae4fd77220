"""A test set's pages: their images, their conditions and corrections of their text."""

import io
import zipfile

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html
from PIL import Image

from tests.webapp.ocr.conftest import png
from webapp.documents.models import original_path
from webapp.ocr import filing, models
from webapp.ocr.conditions import set_conditions
from webapp.ocr.corrections import correct_page
from webapp.ocr.rescoring import rescore
from webapp.runs.lifecycle import stage_to_retry

JSON = "application/json"


def conditions_of(test_set):
    return dict(test_set.pages.values_list("name", "conditions"))


def outcomes(upload):
    return dict(upload.files.values_list("path", "outcome"))


def test_images_and_conditions_may_come_with_the_truth(scored, client_of):
    truth = {"a.txt": "tide", "b.txt": "mast", "A.png": png(), "b.png": b"cut", "z.png": png()}
    test_set = scored(truth | {"conditions.csv": "Page,DPI\na,300"}).test_set
    assert outcomes(test_set.truth_upload) == {
        **dict.fromkeys(["a.txt", "b.txt", "A.png", "conditions.csv"], "added"),
        "b.png": "refused",
        "z.png": "skipped",
    }
    assert conditions_of(test_set) == {"a": {"resolution": "300"}, "b": {}}
    assert "could not be used" in client_of("viewer").get(test_set.get_absolute_url()).text
    with_image, without = test_set.pages.all()
    image = client_of("viewer").get(with_image.image_url())
    assert Image.open(io.BytesIO(image.content)).size == (60, 80)
    assert client_of("viewer").get(without.image_url()).status_code == 404


def test_images_and_a_workbook_may_be_added_before_the_truth_is_read(
    filed, client_of, zipped, work
):
    test_set, workbook, saved = filed().test_set, openpyxl.Workbook(), io.BytesIO()
    for row in [("File", "Ink"), ("2.tif", "red"), ("9.tif", "blue")]:
        workbook.active.append(row)
    workbook.save(saved)
    given = {
        "images": zipped({"scans/1.png": png(), "scans/2.txt": "no image"}),
        "conditions": SimpleUploadedFile("list.xlsx", saved.getvalue()),
    }
    response = client_of("editor").post(f"/api/v1/test-sets/{test_set.pk}/uploads/", given)
    assert response.status_code == 202
    work()
    assert [page.has_image for page in test_set.pages.all()] == [True, False]
    assert conditions_of(test_set) == {"1": {}, "2": {"ink": "red"}}
    assert "fit no page: 9.tif." in test_set.uploads.get(kind="conditions").files.get().reason
    assert test_set.truth.number == 1


def test_tables_among_the_output_give_timings_and_no_conditions(scored):
    tables = {"timings.csv": "page,seconds\n1,3", "conditions.csv": "page,font\n1,Fraktur"}
    test_run = scored({"1.txt": "tide"}, {"1.txt": "tide"} | tables)
    assert (test_run.pages.get().seconds, test_run.pages.get().conditions) == (3, {})
    assert "Add it to the test set" in test_run.output.files.get(path="conditions.csv").reason


@pytest.mark.parametrize("is_given", [True, False])
def test_a_table_of_timings_says_what_it_did_not_use(scored, people, zipped, work, is_given):
    table, by = b"page,seconds,host\n1,n/a,x\n2,3,x\n9,1,x", people["editor"]
    output = {"1.txt": "", "2.txt": "", "timings.csv": b"page,seconds\n1,7" if is_given else table}
    given = {"timings": SimpleUploadedFile("timings.csv", table)} if is_given else {}
    test_set = scored().test_set
    test_run = filing.file_test_run(test_set, engine="E", output=zipped(output), by=by, **given)
    work()
    rescore(test_set, by=by, foldings=["case"])
    work()
    assert [page.seconds for page in test_run.pages.all()] == [None, 3]
    *unused, used = test_run.output.files.filter(is_transcript=False)
    assert [file.reason[:8] for file in unused] == ["Not used"] * is_given
    assert used.outcome == "added"
    for said in ("table: 1.", "fit no page: 9.", "1 (line 2, “n/a”)", "Columns not used: host."):
        assert said in used.reason


def test_a_wrong_table_among_the_files_is_refused_alone(scored):
    test_run = scored({"1.txt": "a", "conditions.csv": "x,y"}, {"1.txt": "a", "timings.csv": "x,y"})
    assert outcomes(test_run.test_set.truth_upload)["conditions.csv"] == "refused"
    assert outcomes(test_run.output) == {"1.txt": "added", "timings.csv": "refused"}


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_our_own_exports_change_no_condition(scored, client_of, people, work, extension):
    test_run, client = scored(), client_of("editor")
    test_set, own = test_run.test_set, f"/api/v1/test-sets/{test_run.test_set_id}"
    for name, paper, skew in ("1", "Grey", "-2"), ("2", "grey", "=1"):
        set_conditions(test_set, test_set.pages.filter(name=name), {"paper": paper, "skew": skew})
    before = list(test_set.pages.values())
    with zipfile.ZipFile(io.BytesIO(client.get(f"{own}/versions/1/download/").getvalue())) as files:
        tables = [files.read("conditions.csv")]
    report = f"/api/v1/test-runs/{test_run.pk}"
    for listed in f"{own}/pages", f"{report}/pages":
        tables.append(client.get(f"{listed}/export/{extension}/").getvalue())
    tables.append(client.get(f"{report}/report/export/csv/").getvalue())
    for table in tables:
        upload = SimpleUploadedFile("again", table)
        filing.add_to_test_set(test_set, conditions=upload, by=people["editor"])
        work()
        assert list(test_set.pages.values()) == before
        assert test_set.uploads.last().files.get().reason.startswith("Pages found in this table: 2")
    test_set.pages.update(conditions={})
    upload = SimpleUploadedFile("again", tables[1])
    filing.add_to_test_set(test_set, conditions=upload, by=people["editor"])
    work()
    assert conditions_of(test_set)["1"] == {"paper": "Grey", "skew": "-2"}
    assert "not used: id, has_image" in test_set.uploads.last().files.get().reason


def test_a_stale_list_does_not_overwrite_a_newer_condition(scored, client_of):
    test_set, client = scored().test_set, client_of("editor")
    address = test_set.get_absolute_url()

    def opened():
        page = html.fromstring(client.get(f"{address}pages/").text)
        return {"based_on": page.xpath("//*[@name='based_on']/@value")[0], "all": ""}

    def post(tab, condition, value):
        given = tab | {"condition": condition, "value": value}
        return client.post(f"{address}conditions/", given, follow=True).text

    stale = opened()
    post(opened(), "Font", "Fraktur")
    assert "“Font” was changed on “1”" in post(stale, "Font", "Antiqua")
    post(stale, "Ink", "red")
    assert conditions_of(test_set)["2"] == {"font": "Fraktur", "ink": "red"}
    post(opened(), "Font", "Antiqua")
    assert conditions_of(test_set)["2"]["font"] == "Antiqua"


def test_an_empty_text_is_saved_only_when_the_page_is_said_to_be_blank(scored, client_of):
    page, client = scored().test_set.pages.last(), client_of("reviewer")
    asked = client.post(page.get_absolute_url(), {"text": " \r\n", "based_on": 1})
    assert page.text.text == "low tide"
    assert html.fromstring(asked.text).xpath("//*[@name='is_blank']/@type") == ["checkbox"]
    client.post(page.get_absolute_url(), {"text": "", "based_on": 1, "is_blank": "on"})
    assert page.text.text == ""


def test_a_table_without_pages_is_refused_at_once(scored, client_of):
    test_set = scored().test_set
    given = {"conditions": SimpleUploadedFile("c.csv", b"font,size\nFraktur,9")}
    response = client_of("editor").post(f"{test_set.get_absolute_url()}uploads/new/", given)
    assert response.context["form"].non_field_errors()[0].startswith("c.csv: ")
    assert not test_set.uploads.filter(kind="conditions").exists()


def test_conditions_are_set_on_ticked_or_filtered_pages_and_removed(scored, client_of):
    test_set, client = scored().test_set, client_of("editor")
    address, first = f"{test_set.get_absolute_url()}conditions/", test_set.pages.first()
    client.post(address, {"condition": "Colour mode", "value": "grey", "pages": first.pk})
    client.post(address, {"condition": "Font", "value": "none is ticked"})
    client.post(
        f"{address}?show=without_conditions", {"condition": "Ink", "value": "red", "all": ""}
    )
    assert conditions_of(test_set) == {"1": {"colour_mode": "grey"}, "2": {"ink": "red"}}
    client.post(f"{address}?having=RED", {"condition": "ink", "value": "", "all": ""})
    assert conditions_of(test_set) == {"1": {"colour_mode": "grey"}, "2": {}}


def test_the_api_sets_conditions_only_on_the_sets_own_pages(scored, client_of):
    test_set, other, client = scored().test_set, scored().test_set, client_of("editor")
    address = f"/api/v1/test-sets/{test_set.pk}/pages/conditions/"
    given = {"conditions": {"font": "Fraktur"}}
    assert (
        client.post(address, given | {"pages": [other.pages.first().pk]}, JSON).status_code == 400
    )
    assert client.post(f"{address}?q=2", given, JSON).status_code == 204
    assert conditions_of(test_set) == {"1": {}, "2": {"font": "Fraktur"}}
    assert conditions_of(other) == {"1": {}, "2": {}}


def test_a_correction_stores_one_text_and_rescoring_leaves_the_old_report(scored, client_of, work):
    old, client = scored(), client_of("editor")
    test_set, texts = old.test_set, models.PageText.objects.count()
    addresses = [
        f"/api/v1/test-runs/{old.pk}/{end}" for end in ("", f"pages/{old.pages.first().pk}/")
    ]
    before = [client.get(address).json() for address in addresses]
    correction = {"text": "the  harb0ur\r\nat dawn\r\n", "based_on": 1}
    client_of("reviewer").post(test_set.pages.first().get_absolute_url(), correction)
    assert models.PageText.objects.count() == texts + 1
    assert "Rescore all runs" in client.get(test_set.get_absolute_url()).text
    for _ in range(2):
        client.post(f"{test_set.get_absolute_url()}rescore/")
    work()
    new, _ = test_set.test_runs.all()
    assert (new.truth.number, [page.char_errors for page in new.pages.all()]) == (2, [0, 0])
    assert [client.get(address).json() for address in addresses] == before
    assert new.pages.first().output_text == "the harb0ur\nat dawn"


def test_a_queued_run_keeps_the_version_that_it_was_filed_on(scored, people, zipped, work):
    test_set, by = scored().test_set, people["editor"]
    queued = filing.file_test_run(test_set, engine="E", output=zipped({"2.txt": "x"}), by=by)
    correct_page(test_set.pages.last(), text="high tide", based_on=1, by=by)
    work()
    assert queued.pages.last().truth_text == "low tide"


def test_a_colleagues_newer_correction_is_shown_and_not_overwritten(scored, client_of, people):
    test_set, client = scored().test_set, client_of("reviewer")
    first, second = test_set.pages.all()
    correct_page(first, text="their words", based_on=1, by=people["editor"])
    refused = client.post(first.get_absolute_url(), {"text": "my words", "based_on": 1})
    assert first.text.text == "their words"
    for shown in ("editor corrected this page", "their words", "my words", 'on" value="2"'):
        assert shown in refused.text
    api, mine = f"/api/v1/test-sets/{test_set.pk}/pages", {"text": "my words", "based_on": 1}
    assert client.post(f"{api}/{first.pk}/corrections/", mine).status_code == 409
    assert client.post(f"{api}/{second.pk}/corrections/", mine).json()["number"] == 3
    assert client.get(f"{api}/{second.pk}/").json()["text"] == "my words"


@pytest.mark.parametrize(
    "given", [{"text": " low  tide ", "based_on": 1}, {"text": "ebb", "based_on": 7}, {"text": "x"}]
)
def test_an_unchanged_text_or_an_unknown_version_makes_no_version(scored, client_of, given):
    test_set = scored().test_set
    address = f"/api/v1/test-sets/{test_set.pk}/pages/{test_set.pages.last().pk}/corrections/"
    assert client_of("reviewer").post(address, given).status_code == 400
    assert test_set.truth.number == 1


@pytest.mark.parametrize("faulty", [{"b.xml": "<alto><cut"}, {"b.txt": "x", "b.gt.txt": "y"}])
def test_a_correction_replaces_a_truth_that_could_not_be_used(scored, people, work, faulty):
    old = scored({"a.txt": "tide"} | faulty, {"a.txt": "tide", "b.txt": "mast"})
    correct_page(old.test_set.pages.last(), text="mist", based_on=1, by=people["reviewer"])
    [new] = rescore(old.test_set, by=people["editor"])
    work()
    assert list(new.pages.values_list("problem", "char_errors")) == [("", 0), ("", 1)]
    assert old.pages.last().problem.endswith("_truth")


def test_any_version_downloads_as_a_zip_that_makes_the_same_set(scored, client_of, people):
    truth = {"i/1.txt": "tide", "i/plate.iv.txt": "möwe", "2.xml": "<alto><cut"}
    test_set = scored(truth | {"conditions.csv": "page,font\nplate.iv,Fraktur"}).test_set
    correct_page(test_set.pages.get(name="i/1"), text="ebb", based_on=1, by=people["editor"])
    client, versions = client_of("viewer"), f"/api/v1/test-sets/{test_set.pk}/versions"
    for number, text in (1, "tide"), (2, "ebb"):
        download = client.get(f"{versions}/{number}/download/").getvalue()
        copy = scored(SimpleUploadedFile("truth.zip", download)).test_set
        assert [page.text.text for page in copy.pages.all()] == [text, "möwe"]
        assert list(conditions_of(copy).values()) == [{}, {"font": "Fraktur"}]
    assert client.get(f"{versions}/3/download/").status_code == 404


def test_no_condition_is_named_like_the_column_of_pages(scored, client_of):
    address = f"/api/v1/test-sets/{scored().test_set_id}/pages/conditions/"
    assert client_of("editor").post(address, {"conditions": {"Page": "1"}}, JSON).status_code == 400


def tiff(*widths):
    first, *others = (Image.new("L", (width, 80), 200) for width in widths)
    first.save(encoded := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    return encoded.getvalue()


@pytest.mark.parametrize(
    ("images", "widths", "reason"),
    [
        ({"scans.tif": tiff(10, 20, 30)}, [10, 20, 30], "“a_2” to “b_1”"),
        ({"a.tif": tiff(10, 20), "b_1.png": png(30)}, [10, 20, 30], "“a_2” to “a_10”"),
        ({"a.tif": tiff(10, 20, 30)}, [0, 0, 0], "has 3 pages and its ground truth has 2"),
        ({"a_2.tif": tiff(10, 20)}, [10, 0, 0], "Only its first page"),
        ({"other.tif": tiff(10)}, [0, 0, 0], "No page has this image's name"),
    ],
    ids=["only image", "named volume", "other count", "one page's name", "one page"],
)
def test_a_tiffs_pages_are_shared_out_in_order(scored, images, widths, reason):
    test_set = scored({"a_10.txt": "x", "a_2.txt": "y", "b_1.txt": "z"} | images).test_set
    assert [page.image_width for page in test_set.pages.all()] == widths
    assert reason in test_set.truth_upload.files.get(path__endswith=".tif").reason


@pytest.mark.parametrize("text", ["<i>Tides</i>", r"{\rtf is a word", "é", ""])
def test_a_downloaded_truth_is_read_back_as_it_was(scored, client_of, people, text):
    test_set = scored().test_set
    correct_page(test_set.pages.first(), text=text, based_on=1, by=people["editor"])
    download = client_of("viewer").get(f"/api/v1/test-sets/{test_set.pk}/versions/2/download/")
    copy = scored(SimpleUploadedFile("truth.zip", download.getvalue())).test_set
    assert copy.pages.first().text.text == text


def test_a_table_that_we_have_damaged_is_not_refused(scored, people, work):
    test_set, table = scored().test_set, SimpleUploadedFile("c.csv", b"page,shelf\n1,damp")
    run = filing.add_to_test_set(test_set, conditions=table, by=people["editor"])
    stored = original_path(test_set.uploads.last().original_id)
    stored.unlink()
    stored.write_bytes(b"page,shelf\n1,dump")
    work()
    run.refresh_from_db()
    assert conditions_of(test_set)["1"] == {}
    assert stage_to_retry(run).task_name == "ocr.read_extras"
