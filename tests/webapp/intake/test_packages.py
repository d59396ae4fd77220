import io
import re
import zipfile

import pytest

from tests.bin import delete_for_good
from tests.generated import alto, image, pdf, zip_of
from tests.packages import bag, book, mets, under, without
from tests.support import CORPUS
from webapp.documents.models import Original, UploadedFile
from webapp.records.models import DocumentRecord
from webapp.runs.binning import erase_expired

pytestmark = pytest.mark.usefixtures("unanalysed")


@pytest.fixture
def api(client_of, collection):
    client = client_of("viewer")
    return lambda path: client.get(f"/api/v1/collections/{collection.pk}/{path}")


def outcomes(batch):
    return {file.name: file.outcome for file in batch.files.all()}


def faults(owner):
    found = owner.findings.exclude(state="mended")
    return sorted((one.kind, one.path.rpartition("/")[2]) for one in found)


def test_a_bag_with_a_mets_becomes_one_described_volume(upload, collection, api):
    files = bag(book(2))
    batch = upload(under("Tides", files))
    document = collection.documents.get()
    assert (document.name, document.title, document.year) == ("Tides", "Tides of the harbour", 1868)
    assert (document.year_origin, document.description.verified_count) == ("imported", 5)
    pages = api(f"documents/{document.pk}/pages/").json()["results"]
    assert [(one["label"], one["text"]) for one in pages] == [
        ("11", "Leaf1 of the ledger"),
        ("12", "Leaf2 of the ledger"),
    ]
    assert api(f"documents/{document.pk}/contents/").json() == [
        {"level": 0, "title": "Spring tides", "page": 2}
    ]
    assert api("documents/?q=urn:nbn:xx:tides-1").json()["count"] == 1
    assert sorted(outcomes(batch).values()) == ["added"] * 2 + ["attached"] * 2 + ["kept"] * 3
    delivered = zipfile.ZipFile(io.BytesIO(api(f"documents/{document.pk}/delivered/").getvalue()))
    assert {name: delivered.read(name) for name in delivered.namelist()} == under("Tides", files)
    assert (faults(collection), document.warning) == ([], "")


def test_a_copy_that_fails_its_checksum_is_named_and_another_is_shown(upload, collection):
    files = {"max/1.png": image(1, size=(90, 120)), "min/1.png": image(2)}
    batch = upload(
        under(
            "b",
            bag(files | {"mets.xml": mets([list(files)])}, "md5")
            | {"data/max/1.png": image(3, size=(90, 120))},
        )
    )
    assert collection.documents.get().pages.get().width == 60
    assert collection.findings.values_list("kind", "path").get() == ("checksum", "b/data/max/1.png")
    assert "fails its checksum" in batch.files.get(path="b/data/max/1.png").reason


def test_a_page_with_text_alone_is_searched_and_analysed(upload, collection, api, client_of):
    collection.switched_off = []
    collection.save()
    batch = upload(under("b", without(book(), "0001.png", "0003.png")))
    document = collection.documents.get()
    assert not batch.run.stages.filter(items__state__in=["failed", "refused"]).exists()
    assert [hit["page"] for hit in api("hits/?q=leaf3").json()["results"]] == [3]
    assert [hasattr(page, "result") for page in document.pages.all()] == [False, True, False]
    assert document.warning.startswith("No picture has come for 2 of its 3 pages.")
    assert api(f"documents/{document.pk}/pages/1/image/")["Content-Type"] == "image/jpeg"
    assert "only its text" in client_of("viewer").get(document.get_absolute_url()).text
    assert (
        len(
            zipfile.ZipFile(
                io.BytesIO(api(f"documents/{document.pk}/original/").getvalue())
            ).namelist()
        )
        == 1
    )


def test_broken_files_fail_alone(upload, collection):
    batch = upload(under("b", book() | {"img/0002.png": image()[:50], "alto/t3.xml": b"<alto><La"}))
    assert collection.documents.get().page_count == 3
    assert faults(collection) == [("unreadable", "0002.png"), ("unreadable", "t3.xml")]
    assert {name for name, one in outcomes(batch).items() if one == "refused"} == {
        "0002.png",
        "t3.xml",
    }


def test_a_mets_without_any_of_its_pages_makes_no_document(upload, collection):
    batch = upload({"b/mets.xml": mets([["https://x.example/1.jpg"]]), "b/other.pdf": pdf("a")})
    assert outcomes(batch) == {"mets.xml": "skipped", "other.pdf": "added"}
    assert faults(collection) == [("missing", "mets.xml")]


def test_a_repositorys_pdf_gets_its_record(upload, collection):
    record = b"""<dublin_core><dcvalue element="title">Silt</dcvalue>
    <dcvalue element="publisher">Quay Press</dcvalue>
    <dcvalue element="date" qualifier="issued">1336</dcvalue></dublin_core>"""
    item = {
        "dublin_core.xml": record,
        "contents": b"a.pdf\nlicence.txt\tbundle:LICENSE",
        "a.pdf": pdf("Mud"),
        "licence.txt": b"Free",
    }
    batch = upload({"export.zip": zip_of(under("item_1", item))})
    assert collection.documents.values_list("name", "title", "year").get() == (
        "a.pdf",
        "Silt",
        None,
    )
    assert "another calendar" in collection.findings.get(kind="record").message
    assert outcomes(batch)["contents"] == "kept"
    assert not batch.files.exclude(original=None).exists()


def test_erasing_a_volume_leaves_nothing_of_its_package(upload, collection, people):
    upload(under("b", bag(book())))
    upload(under("b", bag(book() | {"img/0002.png": image(9), "alto/t1.xml": alto("New")})))
    delete_for_good(collection.documents.get())
    erase_expired()
    assert [
        rows.count() for rows in (UploadedFile.objects, Original.objects, collection.deletions)
    ] == [0] * 3


@pytest.mark.corpus
def test_the_real_deliveries_each_become_one_document(upload, collection, api, client_of):
    root = CORPUS / "deliveries"
    # Its line images take long, and add nothing to the engine's tests.
    paths = (
        one
        for one in root.rglob("*")
        if one.is_file() and not re.search("kant-workspace/OCR-D-(SEG|OCR|IMG-DEWARP)", str(one))
    )
    upload({str(path.relative_to(root)): path.read_bytes() for path in paths})
    documents = {one.path.split("/")[0]: one for one in collection.documents.all()}
    assert {
        name: (one.page_count, one.pages.exclude(original=None).count(), one.year)
        for name, one in documents.items()
    } == {
        "halle-1712": (16, 16, 1712),
        "kant-bag": (2, 2, None),
        "kant-workspace": (2, 2, None),
        "pembroke-bag": (195, 1, 1766),
        "nordstern-batch": (8, 1, 1878),
        "hathitrust.zip": (2, 2, None),
        "internet-archive": (2, 2, None),
    }
    assert collection.documents.count() == 7
    halle, issue = documents["halle-1712"], documents["nordstern-batch"]
    assert (halle.catalogue_id, halle.other_id_list[0]) == (
        "Nd 1277 (1)",
        "urn:nbn:de:gbv:3:3-10504",
    )
    entries = DocumentRecord.objects.get(pk=halle.pk).entries
    assert (entries["language"].text, entries["rights"].text) == ("de", "CC-BY-SA 3.0 DE")
    assert (issue.title, DocumentRecord.objects.get(pk=issue.pk).entries["date"].text) == (
        "Der Nordstern",
        "1878-01-03",
    )
    assert entries["publisher"].text == ""
    assert "another shape" in client_of("viewer").get(f"{halle.get_absolute_url()}?page=5").text
    assert documents["internet-archive"].authors == "Cherágh Ali"
    for word, place in ("Utrecht", (halle.pk, 5)), ("Zeitungsmannes", (issue.pk, 4)):
        assert place in [
            (hit["document"], hit["page"]) for hit in api(f"hits/?q={word}").json()["results"]
        ]
    assert faults(documents["kant-bag"]) == faults(documents["hathitrust.zip"]) == []
