"""Reviewing, importing and exporting the regions of pages."""

import csv
import importlib
import io
import json
import zipfile

import pytest
from django.apps import apps
from lxml import etree, html

from tests.generated import named, zip_of
from webapp.documents.analyses import start_analysis
from webapp.pages.examples import labelled
from webapp.pages.labelling import PageLabelling
from webapp.pages.models import PageResult, Tally
from webapp.pages.thresholds import settle

BOX = [0.1, 0.8, 0.9, 0.9]


@pytest.fixture
def home(collection):
    collection.switched_off = ["genre", "records"]
    return collection.get_absolute_url()


@pytest.fixture
def api(home):
    return f"/api/v1{home}page-results/"


@pytest.fixture
def pages(home, upload):
    """clean.pdf's three, of which the second has footnotes."""
    upload("clean.pdf")
    return [result.pk for result in PageResult.objects.all()]


def answer(client, home, page_id, **value):
    posted = {"answer": f"{page_id}:{json.dumps(value)}"}
    return client.post(f"{home}review/pages/answer/", posted, follow=True)


def imported(client, api, name, data):
    return client.post(f"{api}import/", {"file": named(name, data)}).json()


def current():
    return list(PageResult.objects.values_list("footnote", "table"))


def doubt(collection, page_id, confidence):
    PageResult.objects.filter(pk=page_id).update(footnote_confidence=confidence)
    settle(collection, PageResult.objects.all())


def test_a_reviewer_rejects_adds_and_the_model_never_overrules_them(
    pages, home, client_of, collection, people, work
):
    reviewer = client_of("reviewer")
    answer(reviewer, home, pages[1], footnote=[], table=[])
    answer(reviewer, home, pages[2], footnote=[], table=[BOX])
    start_analysis(collection, "pages", by=people["editor"], again=True)
    work()
    assert current() == [(False, False), (False, False), (False, True)]
    assert [list(region.box) for region in PageResult.objects.last().regions] == [BOX]
    reviewer.post(f"{home}label-changes/{collection.label_changes.last().pk}/undo/")
    assert current()[1] == (True, False)


@pytest.mark.parametrize(
    "value",
    [{}, {"figure": []}, {"table": [[0, 0, 2, 1]]}, {"table": [[0.5, 0, 0.4, 1]]}, {"table": 3}],
)
def test_a_malformed_label_is_refused(pages, home, client_of, collection, value):
    assert "fractions of the page" in answer(client_of("reviewer"), home, pages[0], **value).text
    assert not labelled(collection).exists()


def test_the_queue_starts_with_the_least_certain_page(pages, home, client_of, collection):
    doubt(collection, pages[0], 0.3)
    doubt(collection, pages[2], 0.55)
    shown = client_of("reviewer").get(f"{home}review/pages/").context
    assert (shown["result"].pk, shown["waiting_count"]) == (pages[2], 2)


def test_a_threshold_changes_what_counts_but_not_a_label(pages, home, api, client_of, collection):
    for page_id in (pages[0], pages[2]):
        doubt(collection, page_id, 0.12)
    answer(client_of("reviewer"), home, pages[2], footnote=[])
    control = f"{home}footnotes/thresholds/"
    assert client_of("reviewer").post(control, {"footnote": 0.1}).status_code == 403
    client_of("editor").post(control, {"footnote": 0.1})
    assert [footnote for footnote, _ in current()] == [True, True, False]
    assert 'value="0.1" checked' in client_of("viewer").get(control).text
    client_of("owner").post(control, {"footnote": "", "initial-footnote": "", "table": 0.2})
    assert [footnote for footnote, _ in current()] == [True, True, False]
    offered = client_of("viewer").get(f"{api}thresholds/").json()["choices"]["footnote"]
    assert offered[0]["recall"] > offered[-1]["recall"]
    assert offered[0]["precision"] < offered[-1]["precision"]
    client_of("editor").post(f"{api}thresholds/", {"footnote": None}, "application/json")
    assert [footnote for footnote, _ in current()] == [False, True, False]


def test_a_pdfs_footnote_comes_with_its_text(pages, api, client_of):
    (text,) = client_of("viewer").get(f"{api}{pages[1]}/").json()["texts"]
    assert ("soundings" in text, "harbour at the mouth" in text) == (True, False)


def test_tables_of_answers_and_of_boxes_complete_each_other(home, api, upload, client_of):
    upload("clean.pdf", "volume.zip")
    tables = {
        "regions.csv": "file,page,kind,x0,y0,x1,y1\nclean.pdf,1,table,0.1,0.8,0.9,0.9\n",
        "labels.csv": "File;Page;Footnote;Table;Book\nclean.pdf;1;no;yes;Quays\n10.png;;1;0;\n"
        "clean.pdf;9;1;1;\n",
    }
    outcome = client_of("editor").post(f"{api}import/", {"file": named("a.zip", zip_of(tables))})
    assert outcome.json()["problems"] == ["labels.csv, line 4: “clean.pdf” has no page 9."]
    first, tenth = PageResult.objects.filter(origin="imported")
    assert (first.given, first.page.document.group) == ({"table": [BOX], "footnote": []}, "Quays")
    assert (tenth.page.number, tenth.footnote) == (3, True)


@pytest.mark.parametrize(
    ("name", "size", "pixels"),
    [
        ("clean.png", [850, 1323], [85, 1058, 765, 1191]),
        ("fax.tif", [1700, 1323], [170, 1058, 1530, 1191]),
        # Stored on its side, so the foot of the page is at the right.
        ("camera-rotated.jpg", [1323, 850], [1058, 85, 1191, 765]),
        ("UPPER-CASE.PDF", [1500, 2333], [150, 1866, 1350, 2100]),
    ],
)
def test_exports_are_in_the_originals_pixels_and_can_be_imported_again(
    home, api, upload, client_of, collection, name, size, pixels
):
    upload(name)
    owner = client_of("owner")
    answer(owner, home, PageResult.objects.get().pk, footnote=[BOX], table=[])
    table = owner.get(f"{api}regions/export/csv/").getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(table))
    assert [int(value) for key, value in row.items() if key.endswith("_px")] == pixels + size
    assert row["confirmed"] == "True"

    exported = owner.get(f"{api}page-xml/").getvalue()
    archive = zipfile.ZipFile(io.BytesIO(exported))
    page = etree.fromstring(archive.read(archive.namelist()[0])).find("{*}Page")
    assert [int(page.get("imageWidth")), int(page.get("imageHeight"))] == size
    assert page.find(".//{*}Coords").get("points").startswith(f"{pixels[0]},{pixels[1]} ")

    for file_name, data in (("page-xml.zip", exported), ("regions.csv", table.encode())):
        assert imported(owner, api, file_name, data)["taken"] == 0
        owner.post(f"{home}label-changes/{collection.label_changes.first().pk}/undo/")
        assert imported(owner, api, file_name, data)["taken"] == 1
        assert PageResult.objects.get().given["footnote"][0] == pytest.approx(BOX, abs=0.001)


def test_predictions_do_not_become_labels_by_way_of_an_export(pages, api, client_of, collection):
    exported = client_of("editor").get(f"{api}page-xml/").getvalue()
    outcome = client_of("editor").post(f"{api}import/", {"file": named("a.zip", exported)}).json()
    assert "model's own answer" in outcome["problems"][0]
    assert not labelled(collection).exists()


def test_volumes_show_where_notes_fall_and_their_share_by_year(
    pages, home, api, client_of, collection
):
    collection.documents.update(year=1902)
    answer(client_of("reviewer"), home, pages[2], footnote=[BOX], table=[BOX])
    shown = client_of("viewer").get(f"{home}footnotes/volumes/?sort=-footnotes").context
    ((document, stretches),) = shown["strips"]
    assert [(s.kind, s.first, s.length) for s in stretches] == [("footnote", 2, 2), ("table", 3, 1)]
    assert document.footnote_share == pytest.approx(2 / 3)
    assert client_of("viewer").get(f"{api}years/").json() == [
        {"year": 1902, "pages": 3, "footnote_pages": 2, "table_pages": 1, "illustration_pages": 0}
    ]


@pytest.mark.parametrize("answers", [b"", b"clean.pdf,1,no,\nclean.pdf,2,yes,no\n"])
@pytest.mark.parametrize(
    ("route", "name"),
    [("page-xml", "a.zip"), ("regions/export/csv", "a.csv"), ("export/xlsx", "a.xlsx")],
)
def test_no_export_changes_anything_when_it_comes_back(pages, api, client_of, answers, route, name):
    editor = client_of("editor")
    imported(editor, api, "labels.csv", b"file,page,footnote,table\n" + answers)
    before = list(PageResult.objects.values_list("given", "origin"))
    outcome = imported(editor, api, name, editor.get(f"{api}{route}/?show=all").getvalue())
    assert (outcome["taken"], bool(outcome["unchanged"])) == (0, True)
    assert list(PageResult.objects.values_list("given", "origin")) == before


@pytest.mark.parametrize(("route", "name"), [("page-xml", "a.zip"), ("export/csv", "a.csv")])
def test_an_export_stays_unedited_when_the_models_answers_have_moved(
    pages, api, client_of, collection, route, name
):
    editor = client_of("editor")
    doubt(collection, pages[0], 0.12)
    exported = editor.get(f"{api}{route}/?show=all").getvalue()
    editor.post(f"{api}thresholds/", {"footnote": 0.1}, "application/json")
    assert imported(editor, api, name, exported)["unchanged"] == 3
    assert not labelled(collection).exists()


def test_an_edit_of_an_export_and_a_librarys_own_origin_are_taken(pages, api, client_of):
    editor = client_of("editor")
    exported = editor.get(f"{api}export/csv/").getvalue()
    imported(editor, api, "a.csv", exported.replace(b",True,False,", b",True,True,", 1))
    own = imported(editor, api, "a.csv", b"file,page,table,origin\nclean.pdf,1,no,student\n")
    assert own["unused_columns"] == ["origin"]
    assert [one.given for one in PageResult.objects.all()] == [{"table": []}, {"table": None}, {}]


def test_the_regions_export_keeps_to_the_kind_shown_and_says_whose_each_box_is(
    pages, home, api, client_of
):
    def exported(show):
        rows = json.loads(
            client_of("viewer").get(f"{api}regions/export/json/?show={show}").getvalue()
        )
        return [(row["kind"], row["origin"], row["confirmed"]) for row in rows]

    answer(client_of("reviewer"), home, pages[1], table=[BOX])
    assert exported("table") == [("table", "reviewed", True)]
    assert exported("footnote") == [("footnote", "predicted", False)]


def test_each_kind_has_a_label_of_its_own(pages, home, api, client_of, collection):
    doubt(collection, pages[0], 0.3)
    answer(client_of("reviewer"), home, pages[0], table=[BOX])
    result = PageResult.objects.get(pk=pages[0])
    assert (result.is_partly_labelled, result.needs_review) == (True, True)
    table = b"file,page,footnote,table\nclean.pdf,1,yes,no\n"
    outcome = imported(client_of("editor"), api, "labels.csv", table)
    assert (outcome["taken"], current()[0]) == (1, (True, True))
    assert "overruled by the review of reviewer" in outcome["problems"][0]
    client_of("editor").post(f"{home}label-changes/{collection.label_changes.last().pk}/undo/")
    assert current()[0] == (True, False)


def test_a_faulty_row_of_labels_fails_alone(pages, api, client_of):
    table = b"file,page,table,Note\nclean.pdf,1,maybe,\nclean.pdf,2,,x\nclean.pdf,3,yes,\n"
    outcome = imported(client_of("editor"), api, "a.csv", table)
    assert (outcome["taken"], outcome["unused_columns"]) == (1, ["Note"])
    causes = ["line 2: “table” must be", "line 3: it has no label", "not used: “Note”"]
    assert all(cause in one for cause, one in zip(causes, outcome["problems"], strict=True))


def test_correcting_a_page_of_a_book_leads_back_to_it(pages, home, client_of):
    reviewer, book = client_of("reviewer"), PageResult.objects.last().page.get_absolute_url()
    (link,) = html.fromstring(reviewer.get(book).text).xpath("//a[.='Correct this page']/@href")
    form = html.fromstring(reviewer.get(link).text).xpath("//main//form")[-1]
    posted = dict(form.form_values()) | {"answer": f'{pages[2]}:{{"table": []}}'}
    answer(client_of("editor"), home, pages[2], table=[BOX])
    again = reviewer.post(form.action, posted, follow=True)
    assert (again.context["result"].pk, again.context["back"]) == (pages[2], book)
    assert reviewer.post(form.action, posted | {"seen": again.context["seen"]}).url == book


def test_an_upgrade_keeps_every_pages_answers(pages, collection):
    doubt(collection, pages[0], 0.3)
    # As release 0.1.0 stored them: the review hid the import whole.
    for origin, value in (("imported", {"footnote": None}), ("reviewed", {"table": [BOX]})):
        change = collection.label_changes.create(analysis="pages", origin=origin)
        change.labels.create(page_id=pages[0], value=value)
    first = PageResult.objects.filter(pk=pages[0])
    first.update(origin="reviewed", given=value, table_given=True, table=True)
    Tally.objects.update(doubtful=0, tables=1)
    for name in (
        "labels.migrations.0004_own_fields_only",
        "pages.migrations.0003_certainty_of_unlabelled",
    ):
        importlib.import_module(f"webapp.{name}").Migration.operations[0].code(apps, None)
    migrated = list(first.values()), list(Tally.objects.values())
    PageLabelling().refresh(collection, pages)
    assert (list(first.values()), list(Tally.objects.values())) == migrated
    assert (current()[0], Tally.objects.get().doubtful) == ((False, True), 1)
