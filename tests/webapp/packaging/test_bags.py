# ruff: noqa: F811 (fixtures are imported)
import base64
import io
import json
import zlib
from pathlib import Path

import bagit
import pytest
from lxml import etree
from PIL import Image

from engine.errors import InputError, ServerError
from engine.text.layer import Block, Layer, Line, Source, Word
from engine.text.packing import Packed, pack
from engine.text.unpacking import checked_layers
from tests import annotated, packages
from tests.generated import image, pdf, with_bookmarks, zip_of
from tests.schemas import mods_schema
from tests.webapp.text.conftest import ocr, settle  # noqa: F401 (fixtures)
from webapp.collections import sharing
from webapp.contents.corrections import Aspect, Field
from webapp.contents.models import PageContents
from webapp.documents.models import Document, Outcome, original_path
from webapp.findings.models import State
from webapp.genre.schemes import set_own_genres
from webapp.genre.vocabulary import scheme_of
from webapp.labels.changes import current_values, review
from webapp.labels.labellings import labelling_for
from webapp.packaging.bags import bag_members
from webapp.packaging.items import items_of
from webapp.records.models import DocumentRecord
from webapp.text import layers

AWKWARD_NAME = "../%0A 100%\nज्\u200dवार " + "é" * 300


@pytest.fixture
def new_collection(people):
    def make(name="Elsewhere"):
        made = sharing.create_collection(name, people["editor"])
        made.switched_off = ["genre", "pages", "records", "audit"]
        made.save()
        return made

    return make


def bag_of(collection, *, with_doubtful=False):
    ids = collection.documents.values_list("pk", flat=True)
    files = {}
    for path, content in bag_members(items_of(collection, ids, with_doubtful=with_doubtful)):
        content = content.read_bytes() if isinstance(content, Path) else content
        files[path] = content if isinstance(content, bytes) else b"".join(content)
    return files


def labels_of(subject, *keys):
    said = {key: current_values(labelling_for(key), [subject.pk]).get(subject.pk) for key in keys}
    return {
        (key, name): (one.value, one.change.origin)
        for key, fields in said.items()
        for name, one in (fields or {}).items()
    }


def all_about(collection):
    """By path. It has nothing that a site gives out by itself."""
    details = "name", "format", "catalogue_id", "group", "other_ids", "warning", "page_count"
    return {
        document.path: {
            "details": [getattr(document, name) for name in details],
            "contents": document.description.contents if hasattr(document, "description") else [],
            "labels": labels_of(document, "genre", "records"),
            "pages": [
                {
                    "page": (page.original_id, page.file_name, page.label, page.size, page.text),
                    "layers": [
                        (row.layer, row.file_name, row.is_in_use, row.is_chosen, row.is_better)
                        for row in page.layers.all()
                    ],
                    "labels": labels_of(page, "pages", "contents"),
                }
                for page in document.pages.all()
            ],
        }
        for document in collection.documents.all()
    }


def open_findings(collection):
    return list(collection.findings.filter(state=State.OPEN).values_list("kind", "page__number"))


def tiff_of_two_pages():
    first, second = (Image.new("L", (60, 90), shade) for shade in (10, 240))
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=[second])
    return file.getvalue()


def test_a_bag_is_valid_and_comes_back_as_it_left(
    new_collection,
    upload,
    people,
    ocr,
    settle,
    tmp_path,
):
    old, by = new_collection("Harbour"), people["owner"]
    # Its third page has no picture, and its fourth the first's.
    volume = packages.without(packages.book(4), "0003.png") | {"img/0004.png": image(101)}
    loose = {"a/book.pdf": with_bookmarks(annotated.book()), "b/two.tif": tiff_of_two_pages()}
    upload(loose | {"c/0002.png": image(7)} | packages.under("tides", volume), into=old)
    book, tiff, lone, tides = old.documents.order_by("path")
    old.documents.exclude(pk=tides.pk).update(name=AWKWARD_NAME, catalogue_id="MS 1/2", group="G")
    set_own_genres(old, ["Ledger", "Sermon"], own_only=False)
    review(old, labelling_for("genre"), {book.pk: "Ledger"}, by=by)
    names = [{"printed": "Ann de Vries", "family": "de Vries", "given": "Ann"}]
    record = {"authors": "Ann de Vries", "date": "1870-05", "doi": "", "names": names}
    review(old, labelling_for("records"), {book.pk: record}, by=by)
    page, regions = book.pages.first(), {"footnote": [annotated.NOTES_BOX], "illustration": None}
    review(
        old, labelling_for("pages"), {page.pk: regions | {"table": [annotated.TABLE_BOX]}}, by=by
    )
    settle()
    (table,) = PageContents.objects.get(page=page).current.tables
    caption = {str(Field(Aspect.CAPTION, table.box)): "Cargoes of 1870"}
    review(old, labelling_for("contents"), {page.pk: caption}, by=by)
    first, second = (one.layers.get() for one in tides.pages.all()[:2])
    again = Packed.of(Layer((Block((Line("Read again"),)),), Source.OCR, "Tesseract 5", "eng"))
    rereadings = [
        layers.NewLayer(one.page_id, again, compared_with=one.pk, is_better=True)
        for one in (first, second)
    ]
    layers.add_layers(tides, rereadings)
    layers.choose_layer(second.page, second.pk, for_all_pages=False)
    before, uuids = all_about(old), dict(old.documents.values_list("path", "uuid"))
    in_use = [[one[0].source for one in p["layers"] if one[2]] for p in before["tides"]["pages"]]
    assert in_use == [["ocr"], ["file"], ["file"], ["file"]]
    assert before["a/book.pdf"]["contents"] == [[0, "Part", None], [1, "Tides", 1]]
    assert book.pages.first().label == "iv"
    assert lone.pages.get().layers.get().source == "ocr"

    files = bag_of(old)
    bagit.Bag(str(packages.written(tmp_path / "bag", files))).validate()
    assert list(files)[-1] == "bagit.txt"
    assert not any(name.encode() in data for name in people for data in files.values())
    (folder,) = (path.removesuffix("tables.json") for path in files if "tables.json" in path)
    assert json.loads(files[f"{folder}tables.json"])[0]["caption"] == "Cargoes of 1870"
    assert "salt merchants" in files[f"{folder}notes.csv"].decode()
    assert b'CONTENT="Cargoes"' in files[f"{folder}alto/00001.xml"]
    for mets in (etree.fromstring(data) for path, data in files.items() if "mets.xml" in path):
        mods_schema().assertValid(mets.find(".//{*}mods"))

    # Where it came from, it undoes nothing that was done since.
    review(old, labelling_for("genre"), {book.pk: "Sermon"}, by=by)
    old.findings.update(state=State.ACCEPTED)
    since = all_about(old)
    sent = upload(packages.under("bag", files), into=old)
    assert set(sent.files.values_list("outcome", flat=True)) == {Outcome.DUPLICATE}
    assert (all_about(old), open_findings(old)) == (since, [])

    # Only the TIFF's UUID is still taken, and there is no Tesseract.
    old.documents.exclude(pk=tiff.pk).delete()
    ocr.install()
    new = new_collection()
    for _ in range(2):
        upload({"bag.zip": zip_of(files)}, into=new)
        assert all_about(new) == before
    settle()
    assert open_findings(new) == []
    kept = {one.path for one in new.documents.all() if one.uuid == uuids[one.path]}
    assert kept == set(before) - {"b/two.tif"}
    assert scheme_of(new).own == ["Ledger", "Sermon"]
    assert {(one.made_by, one.author) for one in new.label_changes.all()} == {
        (None, "someone elsewhere")
    }
    (table,) = PageContents.objects.get(collection=new, number=1).current.tables
    assert table.caption == "Cargoes of 1870"


def test_a_damaged_original_ends_the_stream_before_any_tag_file(new_collection, upload, tmp_path):
    collection = new_collection()
    bagit.Bag(str(packages.written(tmp_path / "empty", bag_of(collection)))).validate()
    upload({"a.pdf": pdf("Damaged in store")}, into=collection)
    document = collection.documents.get()
    original_path(document.sha256).chmod(0o600)
    original_path(document.sha256).write_bytes(b"decay")
    with pytest.raises(ServerError, match=r"“a\.pdf” cannot be packaged.*damaged"):
        next(bag_members(items_of(collection, [document.pk], with_doubtful=False)))


def test_what_is_damaged_on_the_way_fails_alone_and_a_sound_bag_completes_it(
    new_collection,
    upload,
    ocr,
):
    ocr.install()
    old, new = new_collection("Harbour"), new_collection()
    loose = {f"{name}.pdf": pdf(f"The text of {name}") for name in "abc"}
    upload(loose | packages.under("tides", packages.book(2)), into=old)
    files, before = bag_of(old), all_about(old)
    folders = {
        path.split("-")[1].split("/")[0]: path[: path.rindex("/")]
        for path in files
        if "mets" in path
    }
    damaged = {
        f"{folders['a']}/originals/a.pdf": pdf("Another"),
        f"{folders['b']}/pressmark.jsonl": b"{}",
        f"{folders['tides']}/originals/0002.png": image(3),
    }
    # One that was changed together with its checksums.
    edited, state = files | damaged, files[f"{folders['c']}/pressmark.jsonl"]
    later = edited[f"{folders['c']}/pressmark.jsonl"] = state.replace(b'sion": 1', b'sion": 2')
    sums = [packages.checksum_list({"": one}, "sha256")[:64] for one in (state, later)]
    edited = {path: data.replace(*sums) for path, data in packages.without(edited, ".txt").items()}
    upload(packages.under("bag", edited), into=new)
    assert sorted(new.documents.values_list("name", flat=True)) == ["b.pdf", "c.pdf", "tides"]
    messages = dict(new.findings.filter(kind="unreadable").values_list("document__name", "message"))
    assert "fails its checksum" in messages["b.pdf"]
    assert "later release of Pressmark" in messages["c.pdf"]
    assert new.findings.filter(kind="checksum").count() == 3

    Document.objects.filter(collection=new, name="tides").update(name="Renamed")
    before["tides"]["details"][0] = "Renamed"
    upload(packages.under("bag", files), into=new)
    assert (all_about(new), open_findings(new)) == (before, [])


def test_unchecked_values_of_a_mods_alone_do_not_become_labels(new_collection, upload, people):
    old, new = new_collection("Harbour"), new_collection()
    upload({"a.pdf": pdf("Tides")}, into=old)
    document = old.documents.get()
    guesses = {"title": "Tides: a study", "year": "1868", "authors": "Ann Lee", "place": "Ayr"}
    suggested = {
        name: {"text": text, "confidence": 0.1 if name == "place" else 1, "page": 1, "boxes": []}
        for name, text in guesses.items()
    }
    DocumentRecord.objects.create(document=document, collection=old, suggested=suggested)
    review(old, labelling_for("records"), {document.pk: {"publisher": "Quay"}}, by=people["owner"])
    files, path = packages.without(bag_of(old), ".txt"), "data/00001-a/mets.xml"
    assert b"a study" in files[path]
    assert b"Ayr" not in files[path]
    assert b"Ayr" in bag_of(old, with_doubtful=True)[path]

    # As a repository would give it back.
    files[path] = files[path].replace(b"<mets:name>Pressmark", b"<mets:name>Another")
    upload(files, into=new)
    assert labels_of(new.documents.get(), "records") == {
        ("records", "publisher"): ("Quay", "imported")
    }
    assert open_findings(new) == []


@pytest.mark.parametrize(
    "content",
    [
        b"not packed",
        zlib.compress(b" " * 2**25),
        zlib.compress(zlib.decompress(pack(Layer.of_text("No boxes"))).partition(b"\n")[0]),
        pack(Layer.of_text("\0")),
        pack(Layer(turn=45)),
        pack(Layer(producer=5)),
        pack(Layer((Block((Line("a", words=(Word("a", None, "sure"),)),)),))),
    ],
    ids=range(7),
)
def test_a_layer_that_we_could_not_have_packed_is_refused(content):
    with pytest.raises(InputError, match="malformed"):
        checked_layers([[base64.b64encode(content).decode()]])
