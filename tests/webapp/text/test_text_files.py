"""Text that comes in files, is chosen among, and leaves again."""

import io
import zipfile

import pytest

from tests.generated import alto, image, named, pdf, zip_of
from webapp.collections import bin
from webapp.runs.models import Item
from webapp.text.models import TextLayer, UnreadPage

pytestmark = pytest.mark.usefixtures("text_only")
BOOK = {f"book/{number}.png": image(number) for number in (1, 2, 3)}
WITH_A_GAP = {f"000{number}.xml": alto(f"p{number}") for number in (1, 3)}


def outcomes(batch):
    return {file.name: file.outcome for file in batch.files.all()}


def texts(api, document):
    pages = api(f"documents/{document.pk}/text/").json()["results"]
    return [(page["source"], page["text"].strip()) for page in pages]


def test_a_text_beside_an_image_is_its_page_and_spares_it_ocr(upload, settle, api, collection, ocr):
    files = {"book/1.alto.xml": alto("Tide sluices"), "book/2.TXT": b"Second leaf"}
    others = {"book/3.xml": b"<mods><title>A</title></mods>", "book/readme.txt": b"Notes"}
    batch = upload(files | BOOK | others)
    settle()
    book = collection.documents.get()
    assert texts(api, book)[:2] == [("file", "Tide sluices"), ("file", "Second leaf")]
    assert (texts(api, book)[2][0], len(ocr.read)) == ("ocr", 1)
    assert outcomes(batch) == {
        **dict.fromkeys(["1.alto.xml", "2.TXT"], "attached"),
        **dict.fromkeys(["1.png", "2.png", "3.png"], "added"),
        **{"3.xml": "kept", "readme.txt": "skipped"},
    }
    (hit,) = api("hits/", q="sluices").json()["results"]
    assert (hit["page"], hit["boxes"]) == (1, [[0.2, 0.1, 0.3, 0.15]])


def test_a_broken_text_fails_alone(upload, api, collection):
    batch = upload(BOOK | {"book/1.xml": alto("Tides")[:-30], "book/2.xml": alto("Quays")})
    assert "broken or cut short" in batch.files.get(outcome="refused", path="book/1.xml").reason
    assert texts(api, collection.documents.get())[:2] == [("", ""), ("file", "Quays")]


def test_texts_that_come_later_find_their_pages_once(upload, api, collection):
    upload(BOOK)
    assert outcomes(upload({"book/2.xml": alto("Quays")})) == {"2.xml": "attached"}
    assert outcomes(upload(BOOK | {"book/2.xml": alto("Quays")}))["2.xml"] == "duplicate"
    assert [text for _, text in texts(api, collection.documents.get())] == ["", "Quays", ""]
    assert (TextLayer.objects.count(), UnreadPage.objects.count()) == (1, 2)


def test_notes_beside_a_pdf_do_not_replace_its_type(upload, api, collection):
    upload({"a.pdf": pdf("The minutes"), "a.txt": b"Ask Ann about this"})
    assert texts(api, collection.documents.get()) == [("pdf", "The minutes")]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("all.txt", b"One\fTwo\fThree\f", ["One", "Two", "Three"]),
        ("page-0002.xml", alto("Two"), ["a", "Two", "c"]),
        ("ocr.zip", zip_of({f"x{n}.xml": alto(f"p{n}") for n in (8, 9, 10)}), ["p8", "p9", "p10"]),
        ("ocr.zip", zip_of(WITH_A_GAP | {"README.txt": b"Notes"}), ["p1", "b", "p3"]),
        ("ocr.zip", zip_of(WITH_A_GAP | {"1902 notes.txt": b"Notes"}), ["p1", "b", "p3"]),
        ("ocr.zip", zip_of({f"{n}.xml": alto(f"p{n}") for n in (2, 4)}), ["a", "b", "c"]),
    ],
    ids=["whole", "by number", "in order", "readme", "numbered notes", "a number too high"],
)
def test_text_given_for_a_document_is_used(name, data, expected, upload, api, work, collection):
    upload({"a.pdf": pdf("a", "b", "c")})
    document = collection.documents.get()
    assert api("files/", {"file": named(name, data), "document": document.pk}).status_code == 202
    work()
    assert [text for _, text in texts(api, document)] == expected


def test_text_of_another_length_is_refused_whole(upload, api, work, collection):
    upload({"a.pdf": pdf("a", "b", "c")})
    document = collection.documents.get()
    api("files/", {"file": named("all.txt", b"One\fTwo"), "document": document.pk})
    work()
    (refused,) = api("files/", outcome="refused").json()["results"]
    assert "This text has 2 pages, and its document 3" in refused["reason"]
    assert TextLayer.objects.count() == 3


def test_an_editors_choice_outlasts_later_layers_and_can_be_taken_back(upload, api, collection):
    upload(BOOK | {f"book/{n}.txt": b"plain" for n in (1, 2)} | {"book/2.xml": alto("placed")})
    book = collection.documents.get()
    address = f"documents/{book.pk}/pages/2/layers/"
    plain = next(one["id"] for one in api(address).json() if one["file_name"] == "2.txt")

    def in_use():
        found = [api("documents/", q=word).json()["count"] for word in ("placed", "newer")]
        return [text for _, text in texts(api, book)], found

    assert in_use() == (["plain", "placed", ""], [1, 0])
    api(address, {"layer": plain, "all_pages": True}, content_type="application/json")
    upload({"book/1.xml": alto("newer")})
    assert in_use() == (["plain", "plain", ""], [0, 0])
    api(address, {"layer": None, "all_pages": True}, content_type="application/json")
    assert in_use() == (["newer", "placed", ""], [1, 1])
    refusal = api(address.replace("/2/", "/1/"), {"layer": plain}, content_type="application/json")
    assert refusal.status_code == 400


def test_downloaded_text_comes_back_with_its_places(upload, api, work, collection):
    upload(BOOK | {"book/2.xml": alto("Tide tables", "of 1902")} | {"a.pdf": pdf("First", "Last")})
    book, other = (collection.documents.get(name=name) for name in ("book", "a.pdf"))
    assert api(f"documents/{other.pk}/text/txt/").getvalue() == b"First\n\fLast\n\f"
    listed = zipfile.ZipFile(io.BytesIO(api("documents/text/txt/", q="1902").getvalue()))
    assert [listed.read(name) for name in listed.namelist()] == [
        b"\n\fTide tables\nof 1902\n\f\n\f"
    ]
    (before,) = api("hits/", q="1902").json()["results"]
    archive = api(f"documents/{book.pk}/text/alto/").getvalue()
    api("files/", {"file": named("alto.zip", archive), "document": book.pk})
    work()
    assert TextLayer.objects.get(is_chosen=True).file_name == "2.xml"
    (after,) = api("hits/", q="1902").json()["results"]
    assert after["boxes"][0] == pytest.approx(before["boxes"][0], abs=0.01)


def test_unread_pages_go_into_the_bin_and_come_back(upload, api, collection):
    upload(BOOK)
    deletion = bin.delete(collection.documents.get(), by=None)
    assert api("unread/").json()["unread"] == 0
    bin.restore(deletion)
    assert api("unread/").json()["unread"] == 3


def test_a_volumes_text_goes_by_the_numbers_of_its_images(upload, api, work, collection):
    upload({f"book/scan{number}.png": image(number) for number in (2, 3, 4)})
    book = collection.documents.get()
    api("files/", {"file": named("0003.xml", alto("Third")), "document": book.pk})
    work()
    assert [text for _, text in texts(api, book)] == ["", "Third", ""]


def test_a_pages_files_are_stored_together_and_the_fuller_is_used(
    upload, api, work, collection, monkeypatch
):
    monkeypatch.setattr("webapp.intake.texts.PAGES_AN_ITEM", 1)
    upload({"a.pdf": pdf("a", "b")})
    document = collection.documents.get()
    files = {"1.txt": b"plain", "2.txt": b"plain", "1.xml": alto("one"), "2.xml": alto("two")}
    api("files/", {"file": named("ocr.zip", zip_of(files)), "document": document.pk})
    work()
    items = Item.objects.filter(stage__task_name="documents.attach")
    assert [item.label for item in items] == [f"ocr.zip/{n}.txt, and 1 more" for n in (1, 2)]
    assert [text for _, text in texts(api, document)] == ["one", "two"]


def test_a_choice_for_all_pages_blanks_none(upload, api, collection):
    upload({"a.pdf": pdf("Typed", ""), "a.txt": b"One\fTwo"})
    document = collection.documents.get()
    address = f"documents/{document.pk}/pages/1/layers/"
    own = next(one["id"] for one in api(address).json() if one["source"] == "pdf")
    api(address, {"layer": own, "all_pages": True}, content_type="application/json")
    assert [text for _, text in texts(api, document)] == ["Typed", "Two"]


def test_taking_back_no_choice_leaves_an_old_document_due_for_its_layers(upload, api, collection):
    upload({"a.pdf": pdf("a")})
    TextLayer.objects.all().delete()
    collection.documents.update(text_digest="")
    address = f"documents/{collection.documents.get().pk}/pages/1/layers/"
    api(address, {"layer": None}, content_type="application/json")
    assert collection.documents.get().text_digest == ""


def test_an_empty_text_is_not_called_attached(upload, api, collection):
    batch = upload(BOOK | {"book/1.txt": b" \r\n", "book/2.txt": b"Tide\r\ntables"})
    assert (outcomes(batch)["1.txt"], TextLayer.objects.count()) == ("kept", 1)
    assert texts(api, collection.documents.get())[1] == ("file", "Tide\ntables")
    assert collection.documents.get().has_text
