"""IIIF presentation and search, followed from address to address as a viewer would."""

import io
import json
from dataclasses import replace
from datetime import date
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from engine.catalogue.description import Description, Provenance
from engine.geometry import Box
from engine.pages.findings import Candidate, Finding, Kind
from tests import packages
from tests.annotated import NOTES_BOX, TABLE_BOX
from tests.forms import open_form
from tests.generated import alto, image
from tests.viewers import validate
from tests.webapp.contents.conftest import outline, pages  # noqa: F401 (fixtures)
from tests.webapp.pages.conftest import add_document  # noqa: F401 (a fixture)
from tests.webapp.text.conftest import settle  # noqa: F401 (a fixture)
from webapp.documents.models import Page
from webapp.intake.models import Description as Delivered
from webapp.links.access import Holder
from webapp.links.models import Link
from webapp.pages.models import PageResult
from webapp.public.iiif import collection as parts
from webapp.public.iiif import views
from webapp.public.iiif.metadata import described_by
from webapp.public.iiif.resources import Canvas

BARE = Description(uuid4(), "tides.pdf", "", "PDF", "", 1, date(2026, 1, 1))


def holder_of(collection, **options):
    link = Link.objects.create(collection=collection, shows="pages", **options)
    return Holder(link, link.secret, "http://testserver")


@pytest.fixture
def holder(collection):
    return holder_of(collection)


@pytest.fixture
def get(client):
    def fetch(address, **query):
        response = client.get(address, query)
        assert response.status_code == 200
        assert response["Access-Control-Allow-Origin"] == "*"
        assert response["Content-Type"].startswith("application/ld+json")
        return json.loads(response.getvalue())

    return fetch


@pytest.fixture
def volume(collection, upload):
    """Page 3 has no picture, and its text has no boxes."""
    collection.switched_off = ["genre", "pages", "audit"]
    collection.save()
    listed = [["img/1.png", "text/1.xml"], ["img/2.png", "text/2.xml"], ["img/3.png", "text/3.txt"]]
    files = {
        "mets.xml": packages.mets(listed, title="&lt;b&gt;Tides&lt;/b&gt;"),
        "img/1.png": image(100, size=(1000, 2000)),
        "img/2.png": image(101, size=(1000, 2000)),
        "text/1.xml": alto("The salt ledger of the har-", "bour &lt;img&gt;", size=(1000, 2000)),
        "text/2.xml": alto("Another ledger", size=(1000, 2000)),
        "text/3.txt": b"A lost ledger\nof herring",
    }
    upload(packages.under("private-folder/tides", files))
    return collection.documents.get()


def labels(items):
    return [next(iter(one["label"].values()))[0] for one in items]


def places(annotations):
    return [(one["body"]["value"], one["target"].partition("/pages/")[2]) for one in annotations]


def test_a_delivered_volume_is_described_read_and_searched(
    volume, holder, get, client, monkeypatch
):
    listed = get(holder.url("iiif-collection"))
    (entry,) = listed["items"]
    manifest = get(entry["id"])
    assert manifest["label"] == entry["label"] == {"none": ["<b>Tides</b> "]}
    assert manifest["metadata"][0] == {
        "label": {"en": ["Title"]},
        "value": {"none": ["<span>&lt;b&gt;Tides&lt;/b&gt;</span>"]},
    }
    assert "private-folder" not in str(manifest)
    assert manifest["partOf"][0]["id"] == listed["id"]
    assert manifest["homepage"][0]["id"] == holder.url("document", volume.uuid)
    first, second, third = manifest["items"]
    assert labels(manifest["items"]) == ["11", "12", "13"]
    assert (first["width"], first["height"], third["items"]) == (1000, 2000, [])
    picture = first["items"][0]["items"][0]["body"]
    assert get(picture["service"][0]["id"] + "/info.json")["width"] == 1000
    for one in (picture, *manifest["thumbnail"]):
        drawn = Image.open(io.BytesIO(client.get(one["id"]).content))
        assert drawn.size == (one["width"], one["height"])
    (section,) = manifest["structures"][0]["items"]
    assert labels([section]) == ["Spring tides"]
    assert [one["id"] for one in section["items"]] == [second["id"], third["id"]]

    text, unplaced = (get(one["annotations"][0]["id"]) for one in (first, third))
    assert places(text["items"]) == [
        ("The salt ledger of the har-", "1#xywh=100,200,600,100"),
        ("<span>bour &lt;img&gt;</span>", "1#xywh=100,400,200,100"),
    ]
    assert [one["body"]["format"] for one in text["items"]] == ["text/plain", "text/html"]
    assert places(unplaced["items"]) == [("A lost ledger", "3"), ("of herring", "3")]

    version_2, version_1 = manifest["service"][0]["id"], manifest["service"][1]["@id"]
    broken = get(version_1, q="harbour", user="me")
    assert [(one["resource"]["chars"], one["on"]) for one in broken["resources"]] == [
        ("har-", first["id"] + "#xywh=600,200,100,100"),
        ("bour", first["id"] + "#xywh=100,400,100,100"),
    ]
    (hit,) = broken["hits"]
    assert hit["annotations"] == [one["@id"] for one in broken["resources"]]
    assert (hit["before"], hit["after"]) == ("The salt ledger of the ", " &lt;img&gt;")
    assert (broken["within"]["total"], broken["within"]["ignored"]) == (1, ["user"])

    monkeypatch.setattr(views, "CANVASES_AN_ANSWER", 2)
    found = get(version_2, q="Ledger", date="today")
    rest = get(found["next"]["id"])
    assert places(found["items"] + rest["items"]) == [
        ("ledger", "1#xywh=300,200,100,100"),
        ("ledger", "2#xywh=200,200,100,100"),
        ("ledger", "3"),
    ]
    context = rest["annotations"][0]["items"][0]["target"]
    assert context["source"] == rest["items"][0]["id"]
    assert context["selector"] == [
        {
            "type": "TextQuoteSelector",
            "prefix": "A lost ",
            "exact": "ledger",
            "suffix": " of herring",
        }
    ]
    assert (found["ignored"], rest["prev"]["id"]) == (["date"], found["id"])
    assert not {"next", "ignored"} & rest.keys()
    assert "total" not in rest["partOf"]
    assert get(version_2)["items"] == get(version_1, q='\0"*')["hits"] == []
    for query in ({"q": "ledger", "page": "3"}, {"page": "x"}, {"q": "a" * 201}):
        assert client.get(version_2, query).status_code == 400

    (anywhere,) = get(listed["service"][0]["id"], q="herring")["items"]
    assert anywhere["target"] == {"id": third["id"], "partOf": entry}
    (anywhere,) = get(listed["service"][1]["@id"], q="herring")["resources"]
    assert anywhere["on"]["within"]["@id"] == entry["id"]
    elsewhere = holder_of(type(volume.collection).objects.create(name="Other"))
    assert get(elsewhere.url("iiif-collection-search-2"), q="herring")["items"] == []
    alone = holder_of(volume.collection, kind="document", document=volume)
    assert "partOf" not in get(alone.url("iiif-manifest", volume.uuid))
    for resource in (listed, manifest, text, unplaced):
        validate(resource)


def test_only_sure_footnotes_and_tables_are_annotations_and_as_corrected(
    pages,  # noqa: F811
    holder,
    get,
    client_of,
):
    reviewer = client_of("reviewer")
    form = open_form(reviewer, pages[0].contents.get_absolute_url(), "Save corrections")
    form.send(reviewer, **{"cell-1-1": "rock salt"})
    guessed = {
        Kind.FOOTNOTE: Candidate(0.9, (Box(*NOTES_BOX),)),
        Kind.TABLE: Candidate(0.6, (Box(*TABLE_BOX),)),
    }
    PageResult.objects.filter(page=pages[1]).update(
        given={},
        footnote_given=None,
        table_given=None,
        footnote_confidence=0.9,
        table_confidence=0.6,
        finding=Finding(guessed).as_record(),
    )
    canvases = get(holder.url("iiif-manifest", pages[0].document.uuid))["items"]
    given, found = (get(canvas["annotations"][1]["id"]) for canvas in canvases)

    def said(page):
        return [[body["value"] for body in one["body"]] for one in page["items"]]

    rows = "Quay\tCargo\tTons\nNorth\trock salt\t120\nSouth\therring\t345\nFerry\ttimber\t67"
    assert said(given) == [
        ["1 See the café ledger of the salt merchants.", "Footnote"],
        ["2 The pilots disagreed with him, and took", "Footnote"],
        [f"Table 1. Cargoes landed\n{rows}", "Table"],
    ]
    assert said(found) == [
        ["their complaint to the admiralty court.", "Footnote", "Found by machine"],
        ["3 Court rolls, second series.", "Footnote", "Found by machine"],
    ]
    x, y, *_ = map(int, given["items"][0]["target"].partition("=")[2].split(","))
    at_points = x * 500 / canvases[0]["width"], y * 700 / canvases[0]["height"]
    assert at_points == pytest.approx((50, 611), abs=3)
    validate(given)


def test_a_long_collection_is_divided(add_document, holder, get, client, monkeypatch):  # noqa: F811
    assert get(holder.url("iiif-collection"))["items"] == []
    for name in "abcde":
        add_document(name, None)
    monkeypatch.setattr(parts, "MANIFESTS_A_PART", 2)
    whole = get(holder.url("iiif-collection"))
    assert labels(whole["items"]) == ["Documents 1 to 2", "Documents 3 to 4", "Documents 5 to 5"]
    each = [get(part["id"]) for part in whole["items"]]
    assert [labels(part["items"]) for part in each] == [["[a]", "[b]"], ["[c]", "[d]"], ["[e]"]]
    for number in (0, 4, 10**30):
        assert client.get(holder.url("iiif-collection-part", number)).status_code == 404
    validate(whole)
    validate(each[0])


def test_contents_nest_and_more_pages_take_no_more_queries(
    add_document,  # noqa: F811
    holder,
    get,
    monkeypatch,
):
    monkeypatch.setattr(views, "BATCH", 4)
    short, long = add_document("short", 0.9), add_document("long", 0.9, 0.6, *[None] * 4)
    sections = [[0, "Part", 1], [1, "One", 1], [1, "Lost", None], [1, "Two", 3], [0, "Back", None]]
    Delivered.objects.create(document=long, contents=[*sections, [2, "Index", 6], [0, "Gone", 9]])
    get(holder.url("iiif-collection"))
    counts = []
    for document in (short, long):
        with CaptureQueriesContext(connection) as queries:
            manifest = get(holder.url("iiif-manifest", document.uuid))
        counts.append(len(queries))
    assert counts[0] == counts[1]

    def tree(item):
        if item["type"] == "Canvas":
            return int(item["id"].rpartition("/")[2])
        return [*labels([item]), *map(tree, item["items"])]

    assert tree(manifest["structures"][0]) == [
        "Contents",
        ["Part", 1, ["One", 1, 2], ["Two", 3, 4, 5]],
        ["Back", ["Index", 6]],
    ]
    assert labels(manifest["items"]) == [f"[{number}]" for number in range(1, 7)]
    assert ["annotations" in canvas for canvas in manifest["items"][:2]] == [True, False]
    page = Page(document=long, number=1, width=600, height=900)
    assert Canvas("m", page).target(Box(-0.1, 1, 1.2, 1.1)) == "m/pages/1#xywh=0,899,600,1"


def test_a_record_gives_its_rights_its_direction_and_what_a_machine_made():
    def written(**values):
        return described_by(replace(BARE, **values))

    made = written(year="1868", authors=["A & B", "C"], machine_made={"year": Provenance("m")})
    assert labels(made["metadata"]) == ["Authors", "Year (machine-made, not checked)", "Extent"]
    assert made["metadata"][0]["value"] == {"none": ["A & B", "C"]}
    commons, statements = "://creativecommons.org/", "://rightsstatements.org/"
    for stated, uri in {
        f"https{commons}licenses/by-sa/3.0/de/deed.de": f"http{commons}licenses/by-sa/3.0/de/",
        f"http{commons}publicdomain/mark/1.0": f"http{commons}publicdomain/mark/1.0/",
        f"https{statements}page/InC/1.0/?language=en": f"http{statements}vocab/InC/1.0/",
        f"Not under https{commons}licenses/by/4.0/": None,
        "https://example.org/licence": None,
    }.items():
        assert written(rights=stated).get("rights") == uri
    leftward = [{"language": "per"}, {"language": "he"}, {"language": "ota", "title": "تاريخ"}]
    others = [{}, {"language": "de", "title": "تاريخ"}, {"language": "no such"}]
    assert {written(**one).get("viewingDirection") for one in leftward} == {"right-to-left"}
    assert not any("viewingDirection" in written(**one) for one in others)
