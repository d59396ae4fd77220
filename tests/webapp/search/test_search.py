import json

import pymupdf
import pytest
from django.db import connection

from tests.generated import pdf
from tests.support import CASES
from webapp.collections import bin
from webapp.collections.sharing import create_collection
from webapp.contents.models import PassageWords
from webapp.documents.models import Document, Original, Page
from webapp.genre.models import DocumentGenre
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.pages.models import Tally
from webapp.search import finding, indexing, ranking
from webapp.search.models import PAGE_KEYS, PageWords, Words
from webapp.search.query import Query


@pytest.fixture(params=[0, finding.READ_INSTEAD], ids=["by index", "by reading"])
def both_ways(request, monkeypatch):
    monkeypatch.setattr(finding, "READ_INSTEAD", request.param)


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
        indexing.index_document(made.pk, indexing.words_of_pages(texts))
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


@pytest.mark.usefixtures("both_ways")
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
        "break-\nwater": ["breakwater", "water", "break-water", "bre"],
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


@pytest.mark.usefixtures("both_ways")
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
    assert finding.find(Query.of("breakwater")) == []


def test_filling_the_index_gives_what_keeping_it_did(add):
    add("a.pdf", "tide", "", "pier tide", title="Gales")
    add("blank.png", "")
    stored = Words.objects.order_by("document", "part").values_list("document", "part", "words")
    kept = list(stored.all())
    indexing.fill()
    assert list(stored.all()) == kept
    assert finding.find(Query.of("gales pier")) == [kept[0][0]]


def test_a_vocabulary_beyond_one_tsvector_is_searched_to_its_end(add, results):
    numbers = [str(10**39 + n) for n in range(27_000)]
    add("long", "tide", " ".join(numbers), "the pier")
    assert Words.objects.count() > 3
    assert results(f"tide {numbers[-1]}")[0]["matches"][0]["page"] == 2
    assert results("pier tide")[0]["matches"] == [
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
    assert f'href="{document.get_absolute_url()}?page=2&amp;q=pier' in shown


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
@pytest.mark.parametrize("table", [one._meta.db_table for one in (Words, PageWords, PassageWords)])
def test_no_migration_has_dropped_the_indexs_triggers(table):
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM sqlite_master WHERE tbl_name = %s", [table])
        made = {name for (name,) in cursor}
    assert {f"{table}_{one}" for one in ("added", "changed", "removed")} <= made


def test_a_shelfmark_is_looked_up_outside_the_text(add, results):
    add("wanted", "", catalogue_id="MS 0003/b")
    add("other", "chapter 3", catalogue_id="MS 0009/b")
    add("box 3", "", catalogue_id="MS 0010/b")
    expected = {"": ["wanted", "box 3", "other"], "names": ["wanted", "box 3"], "id": ["wanted"]}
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


@pytest.mark.parametrize("case", sorted(CASES.glob("reported/search-*")), ids=lambda one: one.name)
def test_reported_words_are_found(case, upload, names, results):
    (file,) = case.glob("*.pdf")
    upload({file.name: file.read_bytes()})
    for word in json.loads((case / "expected.json").read_text("utf-8"))["expected"]:
        assert names(word) == [file.name], word
        assert results(word, "hits")[0]["boxes"], word


@pytest.fixture
def places(results):
    return lambda q, **more: [(one["document"], one["page"]) for one in results(q, "hits", **more)]


@pytest.mark.usefixtures("both_ways")
def test_a_phrase_is_its_words_in_order(add, names, places):
    text = "Of the old\nharbour break-\nwater, l'école and so-\nme of it. 国立国会\n図書館"
    document = add("a", "", text, title="Winter Gales at Sea")
    add(
        "b",
        "it of some the water harbour old 館書図 会 国立 breakwater école l",
        title="Sea at Gales Winter",
    )
    for query in [
        *('"old harbour"', '"of the"', '"of the old harbour"', '"harbour breakwater"'),
        *('"harbour break-water"', '"some of it"', '"breakwater l\u2019ecole"', '"国会図書館"'),
        *('"図書"', "“old harbour”", "„old harbour“", "«old harbour» water", '"of the" "of it"'),
    ]:
        assert (names(query), places(query)) == (["a"], [(document.pk, 2)]), query
    for query in ['"winter gales"', '"at sea"', '"gales at sea" harbour']:
        assert names(query) == ["a"], query
    for query in [
        '"the of"',
        '"breakwater harbour"',
        '"old harb"',
        '"harb"',
        '"of the of it"',
        '""',
    ]:
        assert (names(query), places(query)) == ([], []), query
    assert sorted(names('"old harbour')) == ["a", "b"]


def test_only_pages_where_a_short_word_leads_into_the_next_are_read_for_a_phrase(add):
    document = add("a", "church of the parish", "of the churchyard", "of the chur-\nch")
    query = Query.of('"of the church"')
    numbers = [
        (finding.pages_with(one, [document.pk]) % PAGE_KEYS).tolist()
        for one in (Query(query.terms), query)
    ]
    assert numbers == [[3], [3]]


def test_a_phrase_does_not_join_pages_or_fields(add, names):
    add("a", "the harbour", "master of", "it", title="Winter", authors="Gales")
    for query in ['"harbour master"', '"of it"', '"winter gales"']:
        assert names(query) == [], query


@pytest.mark.usefixtures("both_ways")
def test_what_a_document_is_called_counts_for_more_than_its_text(add, names):
    filler = "and so on " * 30
    add("sparse", f"tide tables {filler}")
    add("dense", f"tide tables, tide tables, tide tables {filler}")
    add("named", "", title="Tables of the tide")
    add("titled", "", title="Tide Tables: 1902")
    add("shelved", "", catalogue_id="Tide tables")
    assert names("tide tables") == ["shelved", "titled", "named", "dense", "sparse"]
    assert names('"tide tables"') == ["shelved", "titled", "dense", "sparse"]
    assert names("tide tables", sort="name") == ["dense", "named", "shelved", "sparse", "titled"]


@pytest.mark.parametrize("scored", [2, ranking.SCORED])
def test_hits_list_every_matching_page_once(add, places, monkeypatch, scored):
    monkeypatch.setattr(ranking, "SCORED", scored)
    one, other = add("a", "tide and pier", "pier", "tide tide tide").pk, add("b", "the tide").pk
    found = places("tide")
    assert (found[0], sorted(found)) == ((one, 3), [(one, 1), (one, 3), (other, 1)])
    assert [hit for n in (1, 2) for hit in places("tide", page_size=2, page=n)] == found
    assert places("tide", page_size=2, page="last") == found[2:]
    assert places("tide", document=other) == [(other, 1)]
    assert places("tide pier") == [(one, 1)]


def test_hits_keep_to_the_collection(add, places, people):
    foreign = add("foreign", "tide", into=create_collection("Other", people["viewer"]))
    first, binned, last = (add(name, "tide") for name in "abc")
    bin.delete(binned, by=None)
    assert places("tide") == [(first.pk, 1), (last.pk, 1)]
    assert places("tide", document=foreign.pk) == places("tide", document=binned.pk) == []


def test_a_hits_boxes_lie_on_its_words(upload, results):
    content = pdf("nothing", "The tide rose over the old\npier at night, and the old wall fell")
    upload({"a.pdf": content})
    with pymupdf.open(stream=content) as opened:
        page = opened[1]
        wanted = [page.search_for(word)[0] for word in ("tide", "old", "pier")]
        width, height = page.rect.br
    (hit,) = results('"old pier" tide', "hits")
    assert (hit["page"], hit["snippet"][:13]) == (2, "The tide rose")
    for (x0, y0, x1, y1), box in zip(hit["boxes"], wanted, strict=True):
        assert (x0 * width, x1 * width) == pytest.approx((box.x0, box.x1), abs=2)
        assert box.y0 < (y0 + y1) / 2 * height < box.y1


def test_hits_take_odd_parameters(add, collection, client_of):
    add("a", "tide")
    viewer = client_of("viewer")
    for status, asked in [
        (200, [{"q": one} for one in ("", '"', "§", "0of0the", "1tid", "a " * 100, '"a b" ' * 33)]),
        (200, [{"q": "".join(map(chr, range(0x4E00, 0x4EC8)))}, {"q": "\ufdfa" * 200}]),
        (200, [{"document": 10**30}, {"document": -1}, {"page_size": 10**30}, {"sort": "x"}]),
        (400, [{"q": "x" * 201}, {"q": "a\0"}, {"document": "x"}, {"footnotes": "x"}]),
        (404, [{"page": 10**30}, {"page": 0}, {"page": "x"}]),
    ]:
        for one in asked:
            answer = viewer.get(f"/api/v1/collections/{collection.pk}/hits/", {"q": "tide"} | one)
            assert answer.status_code == status, one


def test_a_page_is_found_by_its_new_text_only(add, names, places):
    pk = add("a", "gale at sea", "gale pier", "").pk
    indexing.index_pages(pk, {3: indexing.page_words("quay", "")})
    assert (names("quay gale"), places("quay")) == (["a"], [(pk, 3)])
    indexing.index_pages(pk, {1: indexing.page_words("calm", ""), 3: ""})
    for query in ["sea", '"at sea"', "quay"]:
        assert (names(query), places(query)) == ([], []), query
    assert (names("calm gale"), places("gale"), places("calm")) == (["a"], [(pk, 2)], [(pk, 1)])
