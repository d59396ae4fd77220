import io
import zipfile

import pymarc
import pytest
from lxml import etree, html

from engine.catalogue.standards import STANDARDS
from engine.export import TABLE_FORMATS
from tests.generated import named
from webapp.documents.models import Document, Original, Page
from webapp.genre.models import DocumentGenre
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.pages.models import PageResult
from webapp.records import descriptions
from webapp.records.models import DocumentRecord


@pytest.fixture
def thesis(collection):
    """Analysed, beside a scan that has not been."""
    document, _ = (
        collection.documents.create(
            name=name, path=name, format="PDF", sha256=name, size_bytes=1, page_count=pages
        )
        for name, pages in [("tides.pdf", 3), ("scan.pdf", 1)]
    )
    own = {"collection": collection, "document": document}
    DocumentGenre.objects.create(
        **own, genre="thesis", predicted="thesis", confidence=0.6, model="genres-1"
    )
    suggested = {
        name: {"text": text, "confidence": 0.9, "page": 1, "boxes": []}
        for name, text in {"title": "Tidcs", "authors": "Jane Doe", "year": "1802"}.items()
    }
    DocumentRecord.objects.create(**own, suggested=suggested, model="titles-1")
    file = Original.objects.create(sha256="0", size_bytes=1, stored_at=document.created_at)
    for number in 1, 2, 3:
        page = Page.objects.create(
            document=document, number=number, original=file, index=number, width=9, height=9
        )
        PageResult.objects.create(
            **own, page=page, footnote=number > 1, footnote_confidence=number > 1, model="pages-1"
        )
    return document


@pytest.fixture
def api(collection):
    return f"/api/v1{collection.get_absolute_url()}"


@pytest.fixture
def read(client_of, api):
    viewer = client_of("viewer")

    def records(listed="documents", query=""):
        response = viewer.get(f"{api}{listed}/catalogue/marcxml/?{query}")
        return pymarc.parse_xml_to_array(io.BytesIO(response.getvalue()))

    return records


def marked(record):
    """For each field that links to an 883, that one's first indicator and process."""
    made = {one["8"]: (one.indicator1, one["a"]) for one in record.get_fields("883")}
    linked = (one for one in record.get_fields() if one.tag != "883" and one.get("8"))
    return {one.tag: made[one["8"]] for one in linked}


def test_what_people_said_replaces_what_the_models_did(collection, people, thesis, read):
    before = read()[0]
    assert (before.title, before.pubyear, before["655"]["a"]) == ("Tidcs", "1802", "thesis")
    assert marked(before) == {
        **dict.fromkeys(["100", "245", "264"], ("0", "Pressmark titles-1")),
        "500": ("0", "Pressmark pages-1"),
        "655": ("0", "Pressmark genres-1"),
    }
    for analysis, answers in {
        "records": {thesis.pk: {"title": "Tides", "authors": ""}},
        "genre": {thesis.pk: "fiction"},
        "pages": {thesis.pages.first().pk: {"footnote": [[0.1, 0.8, 0.9, 0.9]]}},
    }.items():
        review(collection, labelling_for(analysis), answers, by=people["reviewer"])
    collection.documents.update(year=1902)
    after, scan = read()
    assert (after.title, after.pubyear, after["655"]["a"]) == ("Tides", "1902", "fiction")
    assert after.get("100") is None
    assert after["500"]["a"] == "Footnotes on pages 1-3 of the digital copy."
    assert marked(after) == {"500": ("1", "Pressmark pages-1")}
    assert (scan.title, scan.pubyear, marked(scan)) == ("[scan.pdf]", "1902", {})


def test_each_list_exports_the_documents_that_it_shows(thesis, read, monkeypatch):
    monkeypatch.setattr(descriptions, "DOCUMENTS_AT_ONCE", 1)
    for listed, query, names in [
        ("documents", "sort=name", ["scan.pdf", "tides.pdf"]),
        ("documents", "q=scan", ["scan.pdf"]),
        ("records", "state=doubtful&sort=title", ["tides.pdf"]),
        ("records", "state=confirmed", []),
        ("genres", "genre=thesis", ["tides.pdf"]),
        ("genres", "genre=form", []),
        ("page-results", "show=footnote&sort=certainty", ["tides.pdf"]),
        ("page-results", "show=table", []),
        ("volumes", "sort=-footnotes", ["tides.pdf"]),
    ]:
        assert [one["856"]["f"] for one in read(listed, query)] == names, (listed, query)


def test_a_lists_links_keep_its_filters(collection, thesis, api, client_of):
    page = client_of("viewer").get(f"{collection.get_absolute_url()}documents/?sort=name&page=1")
    links = html.fromstring(page.text).xpath("//a[contains(@href, '/catalogue/')]/@href")
    assert links == [f"{api}documents/catalogue/{standard}/?sort=name" for standard in STANDARDS]


def test_a_wrong_filter_is_refused_rather_than_ignored(api, client_of):
    assert client_of("viewer").get(f"{api}records/catalogue/mods/?state=x").status_code == 400


def test_a_document_that_is_deleted_meanwhile_is_passed_over(collection, thesis):
    ids = [*collection.documents.values_list("pk", flat=True)]
    Document.objects.filter(pk=thesis.pk).delete()
    assert [one.name for one in descriptions.describe(collection, ids, str)] == ["scan.pdf"]


def test_an_imported_shelfmark_is_in_the_xml_exports(thesis, api, client_of):
    editor = client_of("editor")
    table = named("ids.csv", "File;Shelfmark\ntides;MS\u00a00042\n".encode())
    assert editor.post(f"{api}documents/details/", {"file": table}).json()["taken"] == 1
    for standard in STANDARDS:
        exported = editor.get(f"{api}documents/catalogue/{standard}/").getvalue()
        assert "MS 0042" in etree.fromstring(exported).xpath("//text()"), standard
    pages = zipfile.ZipFile(io.BytesIO(editor.get(f"{api}page-results/page-xml/").getvalue()))
    page = etree.fromstring(pages.read(pages.namelist()[0]))
    assert page.find("{*}Metadata").get("externalRef") == "MS 0042"


@pytest.mark.parametrize(
    ("extension", "cell"), [("csv", "9,91235E+17"), ("xlsx", 9.91234567890123e17)]
)
def test_an_id_that_a_spreadsheet_rounded_is_refused(thesis, api, client_of, extension, cell):
    rows = [["tides.pdf", cell], ["scan.pdf", "1E5"]]
    table = named("ids", b"".join(TABLE_FORMATS[extension].chunks(["file", "catalogue id"], rows)))
    outcome = client_of("editor").post(f"{api}documents/details/", {"file": table}).json()
    assert "rounded this id" in outcome["problems"][0]
    assert [*Document.objects.values_list("catalogue_id", flat=True)] == ["", "1E5"]


def test_ids_come_back_unchanged_from_our_own_export(collection, thesis, api, client_of):
    editor = client_of("editor")
    collection.documents.update(catalogue_id="=007")
    table = named("documents.csv", editor.get(f"{api}documents/export/csv/").getvalue())
    collection.documents.update(catalogue_id="")
    editor.post(f"{api}documents/details/", {"file": table})
    assert {*collection.documents.values_list("catalogue_id", flat=True)} == {"=007"}
