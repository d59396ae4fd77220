import pytest

from tests.generated import image, pdf, zip_of
from tests.support import AWKWARD
from webapp.intake import assembling
from webapp.runs.models import Item


@pytest.fixture(autouse=True)
def _no_analyses(collection):
    collection.switched_off = ["genre", "pages", "records", "audit"]


def images(*paths):
    return {path: image(sum(path.rpartition("/")[2].encode()) % 256) for path in paths}


def shelf(collection):
    return {
        document.name: [page.file_name for page in document.pages.all()]
        for document in collection.documents.all()
    }


def test_system_files_and_sidecars_do_not_stop_a_volume(upload, collection):
    beside = {"b/Thumbs.db": b"x", "b/p2.txt": b"x", "b/alto/p2.xml": b"x"}
    beside |= dict.fromkeys(["b/README", "b/notes.md", "b/pages.CSV", "b/SHA256SUMS"], b"x")
    beside["b/shelfmarks.xlsx"] = zip_of({"xl/workbook.xml": b"x"})
    batch = upload(images("b/p10.png", "b/p2.png") | beside)
    assert shelf(collection) == {"b": ["p2.png", "p10.png"]}
    skipped = dict(batch.files.filter(outcome="skipped").values_list("path", "reason"))
    assert skipped.keys() == beside.keys() - {"b/p2.txt", "b/alto/p2.xml", "b/SHA256SUMS"}
    assert "Import catalogue ids" in skipped["b/shelfmarks.xlsx"]


@pytest.mark.parametrize(
    "other",
    [
        {"b/notes.pdf": pdf("Notes")},
        {"b/3.tif": (AWKWARD / "three-pages.tif").read_bytes()},
        {"b/more/notes.pdf": pdf("Notes")},
        images("b/portrait.png"),
    ],
    ids=lambda files: next(iter(files)),
)
def test_images_beside_something_else_are_documents_of_their_own(upload, collection, other):
    upload(images("b/1.png", "b/2.png") | other)
    assert len(shelf(collection)) == 3


def test_loose_images_are_documents_but_a_zips_are_a_volume(upload, collection):
    upload(images("1.png", "2.png"), {"Atlas.zip": zip_of(images("3.png", "4.png"))})
    assert shelf(collection) == {
        "1.png": ["1.png"],
        "2.png": ["2.png"],
        "Atlas": ["3.png", "4.png"],
    }


def test_two_zips_of_one_name_do_not_mix_their_pages(upload, collection):
    upload(*({"a.zip": zip_of(images(f"b/{n}.png", f"b/{n + 1}.png"))} for n in (1, 3)))
    assert [document.page_count for document in collection.documents.all()] == [2, 2]


def test_the_upload_can_say_otherwise(upload, collection):
    upload(images("a/1.png", "a/2.png"), volumes="never")
    upload(images("b/cover.png", "b/3.png"), volumes="always")
    assert list(shelf(collection)) == ["1.png", "2.png", "b"]


def test_equal_pages_are_kept_but_a_file_sent_twice_is_one_page(upload, collection):
    blank = {"b/1.png": image(), "b/2.png": image()}
    batch = upload(blank, blank)
    assert shelf(collection) == {"b": ["1.png", "2.png"]}
    assert [file.outcome for file in batch.files.all()] == ["added"] * 2 + ["duplicate"] * 2


def test_a_whole_volume_can_be_a_duplicate(upload, collection):
    upload(images("a/1.png", "a/2.png"))
    batch = upload(images("b/1.png", "b/2.png"))
    assert {file.reason for file in batch.files.all()} == {"Already a page of “a”."}
    assert list(shelf(collection)) == ["a"]


@pytest.mark.parametrize("first", [["b/3.png"], ["b/1.png", "b/3.png"]])
def test_dropping_the_folder_again_completes_its_volume(upload, collection, first):
    upload(images(*first))
    page = collection.documents.get().pages.get(file_name="3.png")
    batch = upload(images("b/1.png", "b/2.png", "b/3.png"))
    assert shelf(collection) == {"b": ["1.png", "2.png", "3.png"]}
    page.refresh_from_db()
    assert (page.number, page.document.page_count) == (3, 3)
    assert [file.path for file in batch.files.filter(outcome="duplicate")] == first


def test_another_book_in_a_folder_of_the_same_name_is_another_volume(upload, collection):
    upload({"scans/1.png": image(1), "scans/2.png": image(2)})
    upload({"scans/1.png": image(1), "scans/2.png": image(3), "scans/3.png": image(4)})
    assert [document.page_count for document in collection.documents.all()] == [2, 3]


def test_a_volume_with_an_unreadable_page_says_so_until_it_is_mended(upload, collection):
    pages = images("b/1.png", "b/2.png", "b/3.png")
    upload(pages | {"b/2.png": pages["b/2.png"][:50]})
    assert "lacks 1 page that could not be read (2.png)" in collection.documents.get().warning
    upload(pages)
    assert collection.documents.values_list("page_count", "warning").get() == (3, "")


def test_a_page_that_is_mended_within_its_batch_is_not_missing(upload, collection):
    pages = images("b/1.png", "b/2.png")
    upload({"b/2.png": pages["b/2.png"][:50]}, pages)
    assert collection.documents.values_list("page_count", "warning").get() == (2, "")


def test_many_loose_images_are_added_in_several_transactions(upload, collection, monkeypatch):
    monkeypatch.setattr(assembling, "DOCUMENTS_AN_ITEM", 2)
    names = [f"{number}.png" for number in range(5)]
    upload(images(*names))
    assert list(shelf(collection)) == names
    assert Item.objects.filter(stage__task_name=assembling.AssemblePackages.name).count() == 4
