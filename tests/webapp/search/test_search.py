import pytest
from django.db import connection

from tests.generated import pdf
from webapp.collections import bin
from webapp.collections.sharing import create_collection
from webapp.documents.models import Document, Original, Page, Words
from webapp.genre.models import DocumentGenre
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.pages.models import Tally
from webapp.search import finding, indexing
from webapp.search.words import terms_of


@pytest.fixture
def add(collection):
    """`add(name, text of page 1, text of page 2...)`."""
    original = Original.objects.create(sha256="0", size_bytes=1, stored_at=collection.created_at)

    def document(name, *texts, into=collection, **fields):
        made = into.documents.create(
            name=name, path=name, sha256=name, size_bytes=1, page_count=len(texts), **fields
        )
        Page.objects.bulk_create(
            Page(document=made, number=n, original=original, index=0, width=1, height=1, text=text)
            for n, text in enumerate(texts, 1)
        )
        indexing.index_text(made, indexing.words_of_text(texts))
        return made

    return document


@pytest.fixture
def results(collection, client_of):
    viewer = client_of("viewer")

    def listed(q="", route="documents", **filters):
        answer = viewer.get(f"/api/v1/collections/{collection.pk}/{route}/", {"q": q, **filters})
        assert answer.status_code == 200
        return answer.json()["results"]

    return listed


@pytest.fixture
def names(results):
    return lambda q="", **filters: [one["name"] for one in results(q, **filters)]


def test_words_are_found_however_they_are_written(add, names):
    found_by = {
        "L'École": ["ecole", "ÉCOLE", "E\u0301cole", "l\u2019école", "éco"],
        "r\u00b4esum\u00b4e": ["résumé"],
        "Stra\u00dfe Wa\u017f\u017fer of\ufb01ce Œuvres": ["STRASSE wasser office oeuvres"],
        "МОСКВА ΟΔΟΣ": ["москва οδός"],
        "गंगा नदी १९०२": ["नदी", "1902"],
        "नदा": ["नदा"],
        "ശ്\u200dരീ": ["ശ്രീ"],
        "كِتَاب": ["كتاب"],
        "国立国会図書館の本": ["図書館", "本"],
        "break-\nwater": ["breakwater", "water", "break-water"],
        "x" * 5000: ["x" * 200],
    }
    for number, text in enumerate(found_by):
        add(f"{number + 50}", text)
    for number, queries in enumerate(found_by.values()):
        for query in queries:
            assert names(query) == [f"{number + 50}"], query
    for query in ["नद", "190", "cole", "ec", "図会"]:
        assert names(query) == [], query


def test_parts_of_a_file_name_are_found(add, names):
    add("AnnualReport1902_scan0012.pdf")
    for query in ["report", "annual 1902", "scan 12", "AnnualReport1902_scan0012.pdf"]:
        assert names(query), query


def test_every_word_must_be_somewhere_in_a_document_of_the_collection(add, names, people):
    add("both", "tide", "", "pier", title="Minutes", authors="Jane Doe", catalogue_id="MS 41")
    add("one", "tide")
    add("foreign", "tide pier", into=create_collection("Other", people["viewer"]))
    assert names("pier tide doe minutes ms-41") == ["both"]
    assert names("tide") == ["both", "one"]
    assert names("tide gale") == []


def test_a_search_is_never_syntax(add, names):
    add("a", "tide or pier, not near")
    add("b", "tide")
    for query in ["tide OR pier", "tide NOT pier", 'NEAR("tide', "tide & !pier:*", "-pier\\'"]:
        assert names(query) == ["a"], query
    for query in ["*", '"', "%", "'", "words:tide", "\u0301", "\u093e"]:
        assert names(query) == [], query


def test_the_index_follows_an_upload_and_every_change(
    upload, collection, people, client_of, names, results
):
    upload({"first.pdf": pdf("The tide", "The breakwater")})
    document, editor = collection.documents.get(), client_of("editor")
    address = f"/api/v1/collections/{collection.pk}/documents/{document.pk}/"
    editor.patch(address, {"name": "Soundings"}, "application/json")
    assert names("soundings breakwater") == ["Soundings"]
    for author, other in [("Roe", "Poe"), ("Poe", "Roe")]:
        answers = {document.pk: {"title": "Gales", "authors": author}}
        review(collection, labelling_for("records"), answers, by=people["editor"])
        assert (names(f"gales {author}"), names(other)) == (["Soundings"], [])
    document.catalogue_id = "QX 7"
    Document.objects.bulk_update([document], ["catalogue_id"])
    for route in ["documents", "genres", "records"]:
        assert len(results("qx poe breakwater", route)) == 1, route
    assert len(results("gales", "page-results", show="all")) == 2
    assert results("breakwater", "page-results", show="all") == []

    deletion = bin.delete(document, by=None)
    assert names("breakwater") == []
    bin.restore(deletion)
    assert names("breakwater") == ["Soundings"]
    document.delete()
    assert finding.find(terms_of("breakwater")) == []


def test_filling_the_index_gives_what_keeping_it_did(add):
    add("a.pdf", "tide", "", "pier tide", title="Gales")
    add("blank.png", "")
    stored = Words.objects.order_by("document", "part").values_list("document", "part", "words")
    kept = list(stored.all())
    indexing.fill()
    assert list(stored.all()) == kept
    assert finding.find(terms_of("gales pier")) == [kept[0][0]]


def test_a_vocabulary_beyond_one_tsvector_is_searched_to_its_end(add, results):
    numbers = [str(10**39 + n) for n in range(27_000)]
    add("long", "tide", " ".join(numbers), "the pier")
    assert Words.objects.count() > 3
    assert results(f"tide {numbers[-1]}")[0]["matches"][0]["page"] == 2
    assert results("tide pier")[0]["matches"] == [
        {"field": "text", "page": 3, "snippet": "the pier"}
    ]


def test_a_result_shows_where_it_matched_as_text(add, collection, client_of, results):
    page = f"{'before ' * 30}the <b>Pier</b> at low tide {'after ' * 30}"
    document = add("a", "tide", page, authors="Jane Doe")
    author, text = results("pier tide doe")[0]["matches"]
    assert author == {"field": "authors", "page": None, "snippet": "Jane Doe"}
    assert text["snippet"] == f"…{'before ' * 7}the <b>Pier</b> at low tide{' after' * 14}…"
    shown = client_of("viewer").get(f"/collections/{collection.pk}/documents/?q=pier+tide").text
    assert "&lt;b&gt;<mark>Pier</mark>&lt;/b&gt; at low <mark>tide</mark>" in shown
    assert f'href="{document.get_absolute_url()}?page=2"' in shown


@pytest.mark.parametrize("many", [0, finding.MANY])
def test_a_search_combines_with_the_analyses_filters(add, collection, names, monkeypatch, many):
    monkeypatch.setattr(finding, "MANY", many)
    for name, text, genre, footnotes, tables in [
        ("a", "tide", "thesis", 1, 0),
        ("b", "tide", "thesis", 0, 2),
        ("c", "tide", "minutes", 1, 1),
        ("d", "pier", "thesis", 1, 0),
    ]:
        row = {"document": add(name, text), "collection": collection}
        DocumentGenre.objects.create(genre=genre, **row)
        counts = {"known": 1, "analysed": 1, "doubtful": 0}
        Tally.objects.create(footnotes=footnotes, tables=tables, **counts, **row)
    add("unanalysed", "tide")
    assert names("tide", genre="thesis") == ["a", "b"]
    assert names("tide", genre="thesis", footnotes="yes") == ["a"]
    assert names("tide", footnotes="yes", tables="yes") == ["c"]
    assert names(tables="no") == ["a", "d"]


@pytest.mark.sqlite
def test_no_migration_has_dropped_the_indexs_triggers():
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE tbl_name = %s", [Words._meta.db_table])
        assert {"words_added", "words_changed", "words_removed"} <= {name for (name,) in cursor}


def test_a_shelfmark_is_looked_up_outside_the_text(add, results):
    add("wanted", "", catalogue_id="MS 0003/b")
    add("other", "chapter 3", catalogue_id="MS 0009/b")
    add("box 3", "", catalogue_id="MS 0010/b")
    expected = {"": ["wanted", "other", "box 3"], "names": ["wanted", "box 3"], "id": ["wanted"]}
    for within, names in expected.items():
        assert [found["name"] for found in results("ms 0003/b", within=within)] == names


@pytest.fixture
def shelves(add, collection):
    ids = ["HB 1/4", "HB 40", "HB 4/2", "HB 4/1/2", "hb04.1", "HB 4/1", "HB 4/4", "ÉT 7", "ET 7"]
    for number, catalogue_id in enumerate(ids):
        document = add(f"{number + 50}", "volume 1, part 4", catalogue_id=catalogue_id)
        DocumentGenre.objects.create(genre="form", document=document, collection=collection)


@pytest.mark.parametrize(
    ("query", "filters", "expected"),
    [
        ("HB 4/1", {}, "HB 4/1, hb04.1, HB 4/1/2, HB 1/4, HB 40, HB 4/2, HB 4/4"),
        ("HB 4/1", {"sort": "-added"}, "HB 4/4, HB 4/1, hb04.1, HB 4/1/2, HB 4/2, HB 40, HB 1/4"),
        ("HB 4", {}, "HB 4/2, HB 4/1/2, hb04.1, HB 4/1, HB 4/4, HB 1/4, HB 40"),
        ("HB 4", {"within": "shelf"}, "HB 4/2, HB 4/1/2, hb04.1, HB 4/1, HB 4/4"),
        ("HB 4/4", {"within": "shelf"}, "HB 4/4"),
        ("/", {"within": "shelf"}, ""),
        ("HB 4", {"within": "id"}, ""),
        ("hb 4/1", {"within": "id"}, "HB 4/1"),
        ("ét 7", {"within": "id"}, "ÉT 7"),
        ("e\u0301t 7", {"within": "id"}, "ÉT 7"),
        ("et 7", {}, "ET 7, ÉT 7"),
    ],
)
def test_shelfmarks_are_found_whole_and_by_shelf(shelves, results, query, filters, expected):
    assert ", ".join(one["catalogue_id"] for one in results(query, **filters)) == expected


def test_a_shelfmark_comes_first_in_an_analysiss_list_and_on_any_page(shelves, results):
    assert results("HB 4/1", "genres")[0]["catalogue_id"] == "HB 4/1"
    paged = [one for page in range(1, 5) for one in results("HB 4/1", page_size=2, page=page)]
    assert paged == results("HB 4/1")


def test_a_year_is_found(add, results):
    add("dated", "", year=1902)
    add("undated", "")
    assert [one["matches"] for one in results("1902")] == [
        [{"field": "year", "page": None, "snippet": "1902"}]
    ]
    assert results("none") == []
