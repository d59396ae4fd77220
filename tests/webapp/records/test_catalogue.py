import io
import zipfile

import pymarc
import pytest
from lxml import etree, html

from engine.catalogue.standards import STANDARDS
from engine.export import TABLE_FORMATS
from tests.generated import named
from tests.links import holder_of
from webapp.collections.sharing import create_collection
from webapp.documents.models import Document, Original, Page
from webapp.genre.models import DocumentGenre
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.pages.models import PageResult
from webapp.records import descriptions
from webapp.records.labelling import set_year, settle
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
        **own,
        genre="thesis",
        predicted="thesis",
        confidence=0.9,
        needs_review=False,
        model="genres-1",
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
    for document in collection.documents.all():
        set_year(document, 1902, by=people["editor"])
    after, scan = read()
    assert (after.title, after.pubyear, after["655"]["a"]) == ("Tides", "1902", "fiction")
    assert after.get("100") is None
    assert after["500"]["a"] == "Footnotes on pages 1-3 of the digital copy."
    assert marked(after) == {"500": ("1", "Pressmark pages-1")}
    assert (scan.title, scan.pubyear, marked(scan)) == ("[scan.pdf]", "1902", {})


@pytest.fixture
def doubted(thesis):
    """Its genre, its authors and year, and the footnotes of page 3."""
    DocumentGenre.objects.update(confidence=0.2, needs_review=True)
    record = DocumentRecord.objects.get()
    for name in "authors", "year":
        record.suggested[name]["confidence"] = 0.7
    record.save()
    settle([record])
    PageResult.objects.filter(number=3).update(footnote_confidence=0.6, certainty=0.6)
    return thesis


@pytest.mark.parametrize("standard", STANDARDS)
def test_doubtful_values_are_left_out_unless_asked_for(doubted, api, client_of, standard):
    viewer = client_of("viewer")

    def found(query):
        exported = viewer.get(f"{api}records/catalogue/{standard}/?{query}").getvalue()
        texts = etree.fromstring(exported).xpath("//text()")
        notes = [f"Footnotes on {pages} of the digital copy." for pages in ("page 2", "pages 2-3")]
        texts += ["Jane Doe"] * ("Doe, Jane" in texts)
        return [text for text in ["Tidcs", "Jane Doe", "1802", "Thesis", *notes] if text in texts]

    assert found("") == ["Tidcs", "Footnotes on page 2 of the digital copy."]
    assert found("doubtful=include") == [
        *("Tidcs", "Jane Doe", "1802", "Thesis"),
        "Footnotes on pages 2-3 of the digital copy.",
    ]


def test_a_doubtful_value_leaves_no_trace_until_it_is_reviewed(collection, people, doubted, read):
    (before,) = read("records")
    assert (before["008"].data[6:11], before["245"].indicator1) == ("nuuuu", "0")
    assert [one["a"] for one in before.get_fields("883")] == [
        "Pressmark titles-1",
        "Pressmark pages-1",
    ]
    for analysis, answer in {"records": {"year": "1802"}, "genre": "thesis"}.items():
        review(collection, labelling_for(analysis), {doubted.pk: answer}, by=people["reviewer"])
    (after,) = read("records")
    assert (after.pubyear, after["655"]["a"], after.get("100")) == ("1802", "thesis", None)


def test_a_label_of_footnotes_does_not_vouch_for_a_guessed_table(thesis, read):
    PageResult.objects.filter(number=2).update(
        origin="imported", footnote_given=True, table=True, table_confidence=0.55, certainty=0.55
    )
    notes = [one["a"] for one in read("records")[0].get_fields("500")]
    assert notes == ["Footnotes on pages 2-3 of the digital copy."]


def test_what_is_left_out_is_counted_for_the_filtered_list(doubted, api, client_of):
    viewer, some = client_of("viewer"), {"record_values": 2, "genres": 1, "pages": 1}
    # Doubts with no value to leave out: a genre that could not be told, and a page with no finding.
    scan = Document.objects.get(name="scan.pdf")
    DocumentGenre.objects.create(collection=scan.collection, document=scan)
    DocumentRecord.objects.create(collection=scan.collection, document=scan)
    PageResult.objects.filter(number=1).update(footnote_confidence=0.4, certainty=0.6)
    for listed in "documents", "records", "genres", "page-results", "volumes":
        address = f"{api}{listed}/catalogue/doubts/"
        assert viewer.get(address).json() == some, listed
        assert viewer.get(address, {"q": "scan"}).json() == dict.fromkeys(some, 0), listed


def test_a_list_says_what_is_left_out_and_offers_to_include_it(collection, doubted, client_of):
    viewer = client_of("viewer")

    def shown(query):
        page = html.fromstring(viewer.get(f"{collection.get_absolute_url()}records/{query}").text)
        (address,) = page.xpath("//*[@class='catalogue']//@hx-get")
        note = viewer.get(address, headers={"HX-Request": "true"}).text
        note = html.fragment_fromstring(note, create_parent=True)
        (export,) = page.xpath("//a[text()='MARCXML']/@href")
        has_author = b"Doe, Jane" in viewer.get(export).getvalue()
        return " ".join(note.text_content().split()), note.xpath("a/@href"), has_author

    counts = "2 record values, 1 genre, 1 page’s regions"
    including = "?sort=title&doubtful=include"
    left_out = f"Left out as doubtful: {counts}. A file’s name stands in for a doubtful title."
    assert shown("?sort=title") == (f"{left_out} Include", [including], False)
    assert shown(including) == (
        f"Included though doubtful: {counts}. Leave out",
        ["?sort=title&doubtful=omit"],
        True,
    )
    assert shown("?state=confirmed") == ("", [], False)


def test_the_schema_has_the_option_for_doubtful_values(client_of):
    paths = client_of("viewer").get("/api/v1/schema/").json()["paths"]
    exports = [one["get"] for path, one in paths.items() if path.endswith("catalogue/{standard}/")]
    assert len(exports) == 5
    for export in exports:
        (option,) = (one for one in export["parameters"] if one["name"] == "doubtful")
        assert option["schema"]["enum"] == ["omit", "include"]


def test_a_record_has_its_documents_uuid_and_the_librarys_code(thesis, read, settings):
    settings.ORGANISATION_CODE = "XX-Ex"
    Document.objects.filter(pk=thesis.pk).update(catalogue_id="991")
    record = read()[0]
    assert (record["001"].data, record["003"].data) == (str(thesis.uuid), "XX-Ex")
    assert record["035"]["a"] == "(XX-Ex)991"


def test_records_have_an_address_only_under_a_link(
    collection, thesis, api, read, client_of, settings
):
    def addresses(listed, query):
        response = owner.get(f"{api}{listed}/catalogue/marcxml/?{query}")
        records = pymarc.parse_xml_to_array(io.BytesIO(response.getvalue()))
        assert not any(field.get("f") for one in records for field in one.get_fields("856"))
        return [(one["856"].indicator2, one["856"]["u"]) for one in records]

    settings.PUBLIC_URL, owner = "https://pressmark.example.org", client_of("owner")
    whole, single = holder_of(collection), holder_of(collection, "records", document=thesis)
    assert [one.get("u") for one in read()[0].get_fields("856")] == [None]
    assert addresses("documents", f"link={whole.link.pk}") == [
        ("0", settings.PUBLIC_URL + whole.path("document", one.uuid))
        for one in collection.documents.all()
    ]
    for listed in "documents", "records", "genres", "page-results", "volumes":
        assert addresses(listed, f"link={single.link.pk}&document={thesis.pk}") == [
            ("2", settings.PUBLIC_URL + single.path("document", thesis.uuid))
        ]


def test_a_link_that_records_cannot_point_at_is_refused(
    collection, thesis, api, client_of, settings
):
    def refusal(holder, client=None):
        response = (client or owner).get(f"{api}documents/catalogue/mods/?link={holder.link.pk}")
        return response.json()["detail"]

    owner, whole = client_of("owner"), holder_of(collection)
    for site in (
        "",
        "https://localhost:8443",
        "https://a.localhost",
        "https://127.0.0.1",
        "https://[::1]",
    ):
        settings.PUBLIC_URL = site
        assert "no lasting public address" in refusal(whole)
    settings.PUBLIC_URL = "https://pressmark.example.org"
    assert "role of owner" in refusal(whole, client_of("editor"))
    assert "the list has others" in refusal(holder_of(collection, document=thesis))
    assert "opens a report" in refusal(holder_of(collection, kind="audit-report"))
    assert "no such link" in refusal(holder_of(create_collection("Other", None)))
    collection.links.update(seed="of another key")
    assert "key has changed" in refusal(whole)
    collection.links.update(expires_at=thesis.created_at)
    assert "expired" in refusal(whole)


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


@pytest.mark.parametrize("query", ["state=x", "doubtful=yes"])
def test_a_wrong_filter_is_refused_rather_than_ignored(api, client_of, query):
    assert client_of("viewer").get(f"{api}records/catalogue/mods/?{query}").status_code == 400


def test_a_document_that_is_deleted_meanwhile_is_passed_over(collection, thesis):
    ids = [*collection.documents.values_list("pk", flat=True)]
    Document.objects.filter(pk=thesis.pk).delete()
    assert [one.name for one in descriptions.describe(collection, ids)] == ["scan.pdf"]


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
