import io
import signal
import zipfile
from datetime import datetime

import bagit
import pytest
from click.testing import CliRunner
from lxml import etree, html

from engine import limits
from engine.errors import ServerError
from engine.packages.findings import Finding, Kind
from tests.generated import image, pdf
from webapp.cli import pressmark, site
from webapp.collections.sharing import create_collection
from webapp.documents.models import original_path
from webapp.findings import recording
from webapp.findings.accepting import accept
from webapp.findings.models import Check
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.records.labelling import settle
from webapp.records.models import DocumentRecord

LISTS = ("documents", "records", "genres", "page-results", "volumes")
GUESSES = {"title": "Tidcs", "subtitle": "a guess", "authors": "Jane Doe", "doi": "10.1234/guess"}


@pytest.fixture(autouse=True)
def _own_storage(settings, tmp_path_factory):
    """The command marks the folder, and a test damages a file in it."""
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")


@pytest.fixture
def tides(upload, collection, people):
    """Its title is checked, its year is doubtful, and the rest is guessed."""
    upload({"a.pdf": pdf("The tide", "The breakwater")})
    collection.documents.update(name="-r\tcon\ntents.pdf")
    record = DocumentRecord.objects.get()
    record.suggested = {
        name: {"text": text, "confidence": 0.7 if name == "year" else 0.99, "page": 1, "boxes": []}
        for name, text in (GUESSES | {"year": "1802"}).items()
    }
    record.save()
    settle([record])
    answers = {record.pk: {"title": "Tides"}}
    review(collection, labelling_for("records"), answers, by=people["reviewer"])
    return collection.documents.get()


@pytest.fixture
def get(collection, client_of):
    viewer, home = client_of("viewer"), f"/api/v1{collection.get_absolute_url()}"
    return lambda address, **options: viewer.get(home + address, **options)


@pytest.fixture
def export(monkeypatch):
    monkeypatch.setattr(site, "open_site", lambda: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return lambda *words: CliRunner().invoke(pressmark, ["export", *map(str, words)])


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def values(record, element):
    return etree.fromstring(record).xpath("dcvalue[@element=$name]/text()", name=element)


def test_dspace_items_come_back_with_only_what_people_said(tides, upload, get, people):
    upload({f"Œuvres complètes/{n}.png": image(255 - n) for n in (1, 2, 10)})
    files = unzipped(get("documents/package/dspace/"))
    item, volume = "00001-r_con_tents", "00002-Œuvres_complètes"
    lines = [line.split("\t")[:3] for line in files[f"{item}/contents"].decode().splitlines()]
    assert lines[0] == ["r_con_tents.pdf", "bundle:ORIGINAL", "primary:true"]
    assert lines[1][:2] == ["r_con_tents.pdf.txt", "bundle:TEXT"]
    assert files[f"{item}/r_con_tents.pdf"] == original_path(tides.sha256).read_bytes()
    assert files[f"{item}/r_con_tents.pdf.txt"] == b"The tide\n\fThe breakwater\n\f"
    assert files[f"{volume}/contents"].split()[:6:2] == [b"1.png", b"2.png", b"10.png"]
    record = files[f"{item}/dublin_core.xml"]
    assert (values(record, "contributor"), values(record, "date")) == (["Doe, Jane"], [])
    doubtful = unzipped(get("records/package/dspace/?q=tents&doubtful=include"))
    assert [values(doubtful[one], "date") for one in doubtful if one.endswith("xml")] == [["1802"]]

    other = create_collection("Other", people["editor"])
    upload(files, into=other)
    assert set(other.documents.values_list("sha256")) == set(
        tides.collection.documents.values_list("sha256")
    )
    back = DocumentRecord.objects.get(collection=other, document__sha256=tides.sha256)
    assert (back.imported, back.reviewed) == ({"title": "Tides"}, {})
    assert back.document.other_id_list == [tides.uuid.urn]
    assert not other.findings.filter(document=back.document).exists()


def test_a_bag_is_whole_or_plainly_not(tides, collection, get, export, tmp_path):
    with zipfile.ZipFile(io.BytesIO(get("documents/package/bagit/").getvalue())) as archive:
        archive.extractall(tmp_path / "sent")
    (sent,) = (tmp_path / "sent").iterdir()
    call = ("bagit", "--collection", collection.name, "--filter", "q=breakwater")
    done = export(*call, tmp_path / "out/bag")
    assert "Wrote 1 document of" in done.output
    assert "Left out as doubtful: 1 record value" in done.output
    downloaded, written = (bagit.Bag(str(one)) for one in (sent, tmp_path / "out/bag"))
    assert (downloaded.is_valid(), written.is_valid()) == (True, True)
    assert downloaded.payload_entries().keys() == written.payload_entries().keys()

    (stored := original_path(tides.sha256)).unlink()
    stored.write_bytes(b"decayed")
    with pytest.raises(ServerError, match="is damaged"):
        get("documents/package/bagit/").getvalue()
    failed = export(*call, tmp_path / "out/second")
    assert (failed.exit_code, "is damaged" in failed.output) == (1, True)
    assert [one.name for one in (tmp_path / "out").iterdir()] == ["bag"]


@pytest.fixture
def book(collection):
    return collection.documents.create(name="a", format="Volume", size_bytes=1, page_count=10)


def test_a_list_that_is_empty_or_too_large_is_refused_at_once(book, get, monkeypatch):
    for listed in LISTS:
        answer = get(f"{listed}/package/bagit/?q=nothing")
        assert (answer.status_code, "no documents" in answer.json()["detail"]) == (400, True)
    assert get("documents/package/bagit/?doubtful=yes").status_code == 400
    assert "no link" in get("documents/package/dspace/?link=1").json()["detail"]
    assert "no documents" in get("volumes/package/bagit/?document=999999").json()["detail"]
    monkeypatch.setattr(limits, "DOWNLOAD_MEMBERS", 9)
    for ending, count in {"package/bagit": 25, "package/dspace": 13, "text/alto": 10}.items():
        page = get(f"documents/{ending}/", headers={"Accept": "text/html"})
        assert (page.status_code, page["Content-Type"]) == (400, "text/html; charset=utf-8")
        assert f"about {count} files" in page.text
        assert "pressmark export" in page.text


def test_a_package_lists_the_faults_that_its_document_came_with(
    tides, collection, get, export, tmp_path
):
    found = [
        Finding(kind, "box 4/a.pdf", "box 4", page=1) for kind in (Kind.CHECKSUM, Kind.MISSING)
    ]
    recording.record(collection.uploads.get(), tides, Check.FILES, found)
    tides.findings.filter(kind=Kind.MISSING).update(state="mended")
    answer = export("bagit", tmp_path / "bag", "--collection", collection.pk)
    assert "1 open finding" in answer.output
    (listed,) = (tmp_path / "bag").glob("data/*/findings.csv")
    assert listed.read_text("utf-8-sig").split() == ["kind,page,state", "checksum,1,open"]
    record = unzipped(get("documents/package/dspace/"))["00001-r_con_tents/dublin_core.xml"]
    assert f"not mended: {Kind.CHECKSUM.label} (page 1).".encode() in record


def test_changed_at_follows_what_a_bag_holds_besides_the_record(tides, collection, get, people):
    def changed_at():
        return datetime.fromisoformat(get(f"documents/{tides.pk}/").json()["changed_at"])

    def find_fault():
        found = [Finding(Kind.CHECKSUM, "a.pdf", "It differs.")]
        recording.record(collection.uploads.get(), tides, Check.FILES, found)

    def accept_fault():
        accept(collection, [tides.findings.get().pk], "Known", people["editor"])

    def outline():
        answers = {tides.pages.first().pk: {"table": [[0.1, 0.1, 0.9, 0.5]]}}
        review(collection, labelling_for("pages"), answers, by=people["editor"])

    for step in find_fault, accept_fault, outline:
        collection.documents.update(revised_at=None)
        before = changed_at()
        step()
        assert changed_at() > before, step
    before = changed_at()
    find_fault()
    accept_fault()
    assert changed_at() == before


def test_the_command_refuses_what_it_does_not_understand(book, collection, export, tmp_path):
    for options, status, message in [
        (["--collection", "Nowhere"], 1, "No collection has"),
        (["--owner", "viewer"], 1, "No collection of viewer"),
        (["--filter", "gnere=thesis"], 2, "is no filter"),
        (["--filter", "genre"], 2, "is no filter"),
        (["--filter", "sort=size"], 2, "sort: Select a valid choice"),
        *((["--list", listed, "--filter", "q=nothing"], 1, "no documents") for listed in LISTS),
    ]:
        answer = export("dspace", tmp_path / "out", "--collection", collection.pk, *options)
        assert (answer.exit_code, message in answer.output) == (status, True), answer.output
    assert not (tmp_path / "out").exists()


def test_a_list_offers_its_packages_in_its_one_menu(book, collection, client_of):
    home = collection.get_absolute_url()
    page = html.fromstring(client_of("viewer").get(f"{home}documents/?sort=name&page=1").text)
    links = page.xpath("//details[summary='Export']//a/@href")
    assert f"/api/v1{home}documents/package/dspace/?sort=name" in links
    assert len(links) == len(set(links)) > 10
