"""A library's own records come in, find their documents, and outrank the suggestions."""

import pytest

from engine.catalogue.standards import STANDARDS
from tests.engine.catalogue.samples import marc_record
from tests.generated import named
from webapp.documents.models import Document, Original
from webapp.labels.models import Change

SHA256 = "ab" * 32
EVERY_FIELD = {
    **{"title": "The tides", "subtitle": "A study, etc.", "authors": "Jan van Berg | Port Board"},
    **{"organisation": "Ministry of Ports", "year": "1902", "date": "1902-03-24", "place": "Leith"},
    **{"publisher": "Quay Press", "journal": "Harbour Review", "language": "de", "degree": "PhD"},
    **{"doi": "10.1000/182", "isbn": "9780306406157", "issn": "0317-8471", "rights": "CC BY 4.0."},
    **{"institution": "Leith University", "keywords": "tides | ports", "abstract": "On tides."},
}
EXPORTS = [*(f"catalogue/{standard}/" for standard in STANDARDS), "export/csv/"]


def marc(*records):
    return b"".join(marc_record(*lines).as_marc() for lines in records)


def counts(outcome):
    return outcome["taken"], outcome["unchanged"], outcome["problems"]


def add(desk, path, **details):
    name = path.rpartition("/")[2]
    return desk.collection.documents.create(
        name=name, path=path, sha256=path, size_bytes=1, page_count=1, **details
    )


def test_a_record_outranks_suggestions_but_no_review_and_is_undone_whole(desk):
    desk.patch(year="1903")
    file = marc(
        ["001 991", "1102 $aBlue Anchor.", "24510$aTides :$ba study.", "264 1$aLeith :$c1902.",
         "300  $a2 p.", "85640$uhttps://example.org/files/A.pdf?sequence=1"],
    )  # fmt: skip
    outcome = desk.import_records(file, "ours.mrc")
    assert (outcome["taken"], outcome["unused_columns"]) == (1, ["300"])
    (problem,) = outcome["problems"]
    assert problem.startswith("Record 1 (“Tides”): overruled by the review")
    fields = "title", "subtitle", "headings", "place", "year", "catalogue_id", "machine_made"
    assert desk.values(*fields) == (
        *("Tides", "a study", "Blue Anchor", "Leith", "1903", "991", "language"),
    )
    assert desk.import_records(file)["taken"] == 0
    desk.undo(Change.objects.get(source="ours.mrc"))
    assert desk.values(*fields[:-1]) == ("Tidcs", "", "Doe, Jane", "", "1903", "")


@pytest.mark.parametrize(
    "key", ["001 hb  4", "035  $a(XX)HB 4", "0247 $a10.1000/ABC$2doi", "020  $a0-306-40615-2"]
)
def test_a_record_finds_its_document(desk, settings, key):
    settings.ORGANISATION_CODE = "XX"
    Document.objects.update(catalogue_id="HB 4")
    desk.suggest(doi="10.1000/abc", isbn="9780306406157")
    add(desk, "b.pdf")
    desk.import_records(marc([key, "24500$aTides."]))
    assert desk.values("title", "catalogue_id") == ("Tides", "HB 4")


@pytest.mark.parametrize(
    ("records", "problem"),
    [
        ([["85640$uhttps://example.org/b.pdf"]], "2 documents fit its link"),
        ([["001 HB 5", "85640$uhttps://example.org/a.pdf"]], "lead to different documents"),
        ([["85640$uhttps://example.org/handle/a"]], "no document here"),
        ([["85642$uhttps://example.org/contents/a.pdf"]], "it names no file"),
        ([["020  $a9780306406157"]], "no document here"),
        (
            [[f"85640$uhttp://example.org/{n}/a.pdf", f"260  $c190{n}"] for n in "12"],
            "the same doc",
        ),
    ],
)
def test_a_doubtful_match_is_never_guessed(desk, records, problem):
    desk.suggest(confidence=0.5, isbn="9780306406157")
    add(desk, "x/b.pdf", catalogue_id="HB 5")
    add(desk, "y/b.pdf")
    outcome = desk.import_records(marc(*([*lines, "24500$aTides."] for lines in records)))
    assert [problem in one for one in outcome["problems"]] == [True] * len(records)
    assert not Change.objects.exists()


def test_a_table_needs_no_file_column_and_a_faulty_cell_fails_alone(desk):
    Document.objects.update(catalogue_id="HB 4")
    outcome = desk.import_records(
        "Our holdings\n\nShelfmark;dc.title[en_US];Author;Date;ISSN;Language\n"
        "hb 4;Tides;Doe, J.||Roe, J.;3/4/1902;12;en_GB\n"
    )
    assert desk.values("title", "authors", "year", "date", "catalogue_id", "machine_made") == (
        *("Tides", "Doe, J. | Roe, J.", "1902", "", "HB 4", ""),
    )
    assert [one[:24] for one in outcome["problems"]] == [
        *("Line 4: “3/4/1902” could", "Line 4: its ISSN is left")
    ]


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_our_own_exports_come_back_as_no_news(desk, is_confirmed):
    Document.objects.update(sha256=SHA256, catalogue_id="HB 4", group="Box 1")
    (desk.patch if is_confirmed else desk.suggest)(**EVERY_FIELD)
    before = Change.objects.count()
    for path in EXPORTS:
        assert (path, counts(desk.import_records(desk.export(path)))) == (path, (0, 1, []))
    assert Change.objects.count() == before


@pytest.mark.parametrize("path", EXPORTS[:2])
def test_every_field_reaches_another_site(desk, path):
    Document.objects.update(sha256=SHA256)
    desk.patch(**EVERY_FIELD)
    export = desk.export(path).replace(str(desk.document.uuid), "")
    desk.undo(Change.objects.get())
    assert counts(desk.import_records(export)) == (1, 0, [])
    found = dict(zip(EVERY_FIELD, desk.values(*EVERY_FIELD), strict=True))
    assert found == EVERY_FIELD | {"authors": "Berg, Jan van | Port Board"}


def test_an_old_guess_in_an_export_never_becomes_the_librarys_word(desk):
    Document.objects.update(sha256=SHA256)
    desk.suggest(year="1902", date="1902-03-04")
    table, records = desk.export("export/csv/"), desk.export("catalogue/marcxml/")
    edited = table.replace("Tidcs", "Tides").replace("1902-03-04", "4/3/1902")
    desk.suggest(title="Tidal", authors="John Roe")
    assert "marked as Pressmark's suggestion" in desk.import_records(records)["problems"][0]
    assert counts(desk.import_records(edited)) == (1, 0, [])
    assert desk.values("title", "machine_made") == ("Tides", "authors year date language")


@pytest.mark.parametrize(
    ("title", "year", "confidence", "disputed"),
    [
        ("Report of the mining company", 1950, 0.9, "title year"),
        ("Report of the mining company", 1950, 0.7, "title"),
        ("Report of the mining company", 1950, 0.5, ""),
        ("NORTHERN TIDES: a study", 1902, 0.9, ""),
        ("[Letter to a harbour master]", 1902, 0.9, ""),
        ("Moorings of Leith", 1899, 0.9, ""),
    ],
)
def test_a_plain_disagreement_is_shown_and_listed(desk, title, year, confidence, disputed):
    file = Original.objects.create(sha256="0", size_bytes=1, stored_at=desk.document.created_at)
    text = "Northern tides\nMoorings of\nLeith, 1899"
    desk.document.pages.create(number=1, original=file, index=0, width=9, height=9, text=text)
    table = named("a.csv", f"file,title,year\na.pdf,{title},{year}\n".encode())
    desk.client_of("editor").post(f"{desk.home}documents/details/", {"file": table})
    desk.suggest(confidence, title="Northern tides", year="1902")
    viewer = desk.client_of("viewer")
    assert desk.values("title", "disputed") == (title, disputed)
    assert viewer.get(f"{desk.api}records/?state=disputed").json()["count"] == bool(disputed)
    page = viewer.get(desk.document.get_absolute_url()).text
    assert ("has the title “<bdi>Northern tides" in page) == bool(disputed)
    desk.patch(title=title, year=str(year))
    assert desk.record()["disputed"] == ""


@pytest.mark.parametrize("key", ["001 45", "0247 $a10.1000/other$2doi"])
def test_another_work_with_the_same_file_name_is_refused(desk, key):
    Document.objects.update(path="99/a.pdf", catalogue_id="99")
    desk.patch(doi="10.1000/mine")
    file = marc([key, "24510$aAnother work.", "85640$uhttps://example.org/45/a.pdf"])
    taken, _, (problem,) = counts(desk.import_records(file, "ours.mrc"))
    assert (taken, "has another" in problem, desk.values("title")) == (0, True, ("Tidcs",))


def test_a_subtitle_comes_and_goes_with_its_own_title(desk):
    desk.import_records("file,title,subtitle\na.pdf,Wrong book,its subtitle")
    desk.import_records("file,title\na.pdf,Tides")
    assert desk.values("title", "subtitle") == ("Tides", "")
    desk.patch(title="Harbour dues")
    desk.import_records("file,title,subtitle\na.pdf,Old name,of something else")
    assert desk.values("title", "subtitle") == ("Harbour dues", "")


def test_a_catalogued_record_leaves_the_queue_and_its_title_takes_no_guess(desk):
    desk.suggest(0.4, organisation="Port Board", subtitle="Printed in Leith")
    assert desk.values("needs_review") == (True,)
    desk.import_records("file,title\na.pdf,Tidcs")
    assert (desk.values("needs_review"), Document.objects.get().title) == ((False,), "Tidcs")
