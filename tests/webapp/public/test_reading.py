import re
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from tests.annotated import NOTES_BOX, TABLE_BOX
from tests.generated import image, zip_of
from tests.links import holder_of
from tests.webapp.contents.conftest import api, outline, pages, settle  # noqa: F401 (fixtures)
from tests.webapp.findings.reading import words
from webapp.collections import bin
from webapp.collections.sharing import create_collection
from webapp.documents.models import Document, Original, Page
from webapp.genre.models import DocumentGenre
from webapp.intake.models import Description
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.pages.models import PageResult
from webapp.public.reading import listing
from webapp.records.labelling import settle as settle_records
from webapp.records.models import DocumentRecord
from webapp.runs.models import Run
from webapp.search import finding, indexing

SURE, DOUBTFUL = 0.99, 0.2


@pytest.fixture
def add(collection):
    """`add(name, text of page 1..., title=(text, confidence), genre=(slug, needs review))`."""
    original = Original.objects.create(sha256="0", size_bytes=1, stored_at=collection.created_at)

    def document(name, *texts, into=collection, genre=None, **suggested):
        made = into.documents.create(
            name=name, path=f"vault/{name}", sha256=name, size_bytes=1, page_count=len(texts)
        )
        Page.objects.bulk_create(
            Page(document=made, number=n, original=original, index=0, width=6, height=9, text=text)
            for n, text in enumerate(texts, 1)
        )
        indexing.index_document(made.pk, indexing.words_of_pages(texts))
        values = {
            field: {"text": text, "confidence": confidence, "page": 1, "boxes": []}
            for field, (text, confidence) in suggested.items()
        }
        row = {"document": made, "collection": into, "run": Run.objects.create(collection=into)}
        settle_records([DocumentRecord.objects.create(suggested=values, model="m", **row)])
        if genre:
            DocumentGenre.objects.create(genre=genre[0], needs_review=genre[1], **row)
        return made

    return document


@pytest.fixture
def shelf(add):
    sure = add(
        *("ledger.pdf", "The quay", "A <b>lighthouse</b> at dusk"),
        title=("Tide <i>tables</i>", SURE),
        authors=("Jane Doe", SURE),
        year=("1902", SURE),
        abstract=("On herring and salt.", SURE),
        publisher=("Gull Press", DOUBTFUL),
        genre=("thesis", False),
    )
    doubtful = add(
        *("soundings.pdf", "The quay and its tide"),
        title=("Gales", DOUBTFUL),
        subtitle=("Breakers", SURE),
        authors=("Richard Roe", DOUBTFUL),
        year=("1877", DOUBTFUL),
        genre=("minutes", True),
    )
    Document.objects.filter(pk=sure.pk).update(other_ids="vault/7\nurn:nbn:skua")
    return sure, doubtful


def read(client, path, **query):
    answer = client.get(path, query)
    assert answer.status_code == 200
    return html.fromstring(answer.text)


def titles(client, holder, q="", **query):
    page = read(client, holder.path("index"), q=q, **query)
    found = [words(one) for one in page.xpath("//li//h2")]
    assert words(page.xpath("//h1/following-sibling::p")[0]).startswith(f"{len(found)} document")
    return found


TIDES, SOUNDINGS = "Tide <i>tables</i>", "[soundings.pdf]"


@pytest.mark.parametrize("read_instead", [0, finding.READ_INSTEAD])
def test_a_search_finds_only_what_is_shown(
    client, collection, people, add, shelf, monkeypatch, read_instead
):
    monkeypatch.setattr(finding, "READ_INSTEAD", read_instead)
    add("foreign.pdf", "tide", into=create_collection("Other", people["viewer"]))
    bin.delete(add("binned.pdf", "tide", genre=("fiction", False)), by=None)
    records, whole = holder_of(collection, "records"), holder_of(collection, "pages")
    for holder in (records, whole):
        assert titles(client, holder) == [TIDES, SOUNDINGS]
        for query in ["doe 1902", '"jane doe"', "herring", "tables", "skua"]:
            assert titles(client, holder, query) == [TIDES], query
        assert titles(client, holder, "soundings") == [SOUNDINGS]
        hidden = ["vault", "ledger", "gull", "gales", "breakers", "roe", "1877", '"richard roe"']
        for query in [*hidden, "soundings roe", "tables vault", "binned", "foreign", "\0*"]:
            assert titles(client, holder, query) == [], query
        assert titles(client, holder, genre="thesis") == [TIDES]
        assert titles(client, holder, genre="minutes") == []
        options = read(client, holder.path("index")).xpath("//option/@value")
        assert options == ["", "thesis"]
    for query in ["lighthouse", "doe quay", '"the quay"']:
        assert titles(client, records, query) == [], query
    assert titles(client, records, "tide") == [TIDES]
    assert titles(client, whole, "tide") == [TIDES, SOUNDINGS]
    assert titles(client, whole, "doe quay") == [TIDES]


def test_a_doubtful_value_gives_no_better_place(client, collection, add):
    add("a", "tide", title=("First", SURE))
    add("b", "tide", title=("Tide", DOUBTFUL))
    add("c", "tide", title=("Tide", SURE))
    assert titles(client, holder_of(collection), "tide") == ["Tide", "First", "[b]"]


def test_the_search_follows_corrections_and_names(client, collection, people, shelf):
    holder, doubtful = holder_of(collection, "records"), shelf[1]
    Document.objects.filter(pk=doubtful.pk).update(name="depths.pdf")
    assert titles(client, holder, "soundings") == []
    assert titles(client, holder, "depths") == ["[depths.pdf]"]
    # Confirming them changes none of the document's own columns.
    answers = {doubtful.pk: {"title": "Gales", "authors": "Richard Roe"}}
    review(collection, labelling_for("records"), answers, by=people["editor"])
    doubtful.refresh_from_db()
    doubtful.catalogue_id = "QX 7"
    doubtful.save()
    assert titles(client, holder, "gales roe qx") == ["Gales: Breakers"]
    assert titles(client, holder, "depths") == []


def test_a_hit_opens_its_page_with_the_words_marked(client, collection, shelf):
    holder = holder_of(collection)
    shelf[0].pages.filter(number=2).update(label="xii")
    Description.objects.create(document=shelf[0], contents=[[0, "Lights", 2]])
    (entry,) = read(client, holder.path("index"), q="lighthouse salt").xpath("//main//li")
    assert words(entry) == (
        "Tide <i>tables</i> Jane Doe 1902 · Thesis · 2 pages Abstract On herring and salt. "
        "Page 2 A <b>lighthouse</b> at dusk "
        "Machine-made and not checked: title, authors, year, abstract, genre."
    )
    service = holder.path("iiif-image", shelf[0].uuid, 1)
    assert entry.xpath(".//img/@src") == [f"{service}/full/6,9/0/default.jpg"]
    page = html.fromstring(client.get(entry.xpath(".//p/a/@href")[0]).text)
    assert page.xpath("//mark/text()") == ["lighthouse"]
    assert "of 2 · labelled xii" in words(page)
    assert "Contents Lights 2" in words(page)
    assert page.xpath("//footer//a/text()") == [
        holder.url("iiif-manifest", shelf[0].uuid),
        *(holder.url(route) for route in ("iiif-collection", "oai")),
    ]


@pytest.mark.parametrize("shows", ["records", "pages"])
def test_a_member_gets_what_a_stranger_does(client, client_of, collection, shelf, shows):
    whole, one = holder_of(collection, shows), holder_of(collection, shows, document=shelf[1])
    documents = [whole.path("document", document.uuid) for document in shelf]
    owner = client_of("owner")
    for path in [f"{whole.path('index')}?q=tide", *documents, f"{one.path('index')}?page=9&q=x"]:
        answer = client.get(path)
        assert answer.content == owner.get(path).content
        assert not answer.cookies
        assert not re.search("vault|ledger|Gull|Gales|Breakers|Roe|Minutes|csrf", answer.text)
        page = html.fromstring(answer.text).body
        assert not re.search(r"\b1877\b", words(page))
        for address in page.xpath("//@href | //@src"):
            assert re.match(r"(http://testserver)?/(shared|static)/|[?#]", address)
        assert ("quay" in answer.text) == bool(page.xpath("//img")) == (shows == "pages")
    assert collection.name not in answer.text
    for uuid in (shelf[0].uuid, uuid4()):
        assert client.get(one.path("document", uuid)).status_code == 404


def test_a_longer_list_takes_no_more_queries(client, collection, add, monkeypatch):
    monkeypatch.setattr(listing, "PER_PAGE", 6)
    path, counts = holder_of(collection).path("index"), []
    for names in ("ab", "cdefgh"):
        for name in names:
            add(name, "tide", title=(name, SURE), genre=("thesis", False))
        client.get(path)
        with CaptureQueriesContext(connection) as queries:
            read(client, path, q="tide", genre="thesis")
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert read(client, path, q="tide", page=2).xpath("//li//h2/a/text()") == ["g", "h"]


def test_an_untitled_volume_shows_no_folder_but_its_own(client, collection, upload):
    collection.switched_off, collection.ocr_pages = ["genre", "pages", "records", "audit"], "none"
    collection.save()
    scans = {f"crate\\tides/tif/{number}.png": image(number) for number in (1, 2)}
    upload({"vault/box.zip": zip_of(scans)})
    holder = holder_of(collection)
    assert titles(client, holder) == titles(client, holder, "tides") == ["[tides]"]
    assert not any(titles(client, holder, folder) for folder in ("vault", "box", "crate"))


def test_only_sure_footnotes_and_tables_are_shown(client, collection, pages):  # noqa: F811
    path = holder_of(collection, document=pages[0].document).path("index")

    def shown():
        return " ".join(map(words, read(client, path).find_class("on-page")))

    assert "1 See the café ledger" in shown()
    assert "South herring 345" in shown()
    for confidence, is_shown in [(0.9, True), (0.6, False)]:
        PageResult.objects.filter(page=pages[0]).update(
            given={"footnote": [NOTES_BOX]},
            finding={"table": {"confidence": confidence, "boxes": [TABLE_BOX], "evidence": []}},
            table_confidence=confidence,
        )
        assert "1 See the café ledger" in shown()
        assert ("herring" in shown()) == is_shown
