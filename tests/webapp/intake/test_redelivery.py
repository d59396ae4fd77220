import io
import zipfile

import pytest

from tests.generated import alto, image, pdf
from tests.packages import bag, book, checksum_list, mets, under, without
from webapp.collections import bin
from webapp.documents.downloads import document_response
from webapp.findings.models import Finding
from webapp.intake import ingest
from webapp.intake.arranging import put_back
from webapp.intake.joining import join, plan_joining
from webapp.intake.models import EarlierScan
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.pages.models import PageResult, Tally
from webapp.runs.lifecycle import retry_run

pytestmark = pytest.mark.usefixtures("unanalysed")


def scans(*numbers, folder="b", shade=0):
    return {f"{folder}/{n:04}.png": image(n + shade) for n in numbers}


def names(collection):
    return [
        [page.file_name[:-4].lstrip("0") for page in one.pages.all()]
        for one in collection.documents.all()
    ]


def texts(collection):
    return [page.text[:5] for page in collection.documents.get().pages.all()]


def open_faults():
    return sorted(Finding.objects.exclude(state="mended").values_list("kind", flat=True))


@pytest.fixture
def label(collection, people):
    def say_it_has_a_table(page):
        review(
            collection, labelling_for("pages"), {page.pk: {"table": None}}, by=people["reviewer"]
        )

    return say_it_has_a_table


def test_a_redone_page_is_replaced_and_can_be_had_back_with_its_labels(
    upload, collection, label, client_of
):
    upload(scans(1, 2, 3))
    volume = collection.documents.get()
    _, second, third = volume.pages.all()
    label(second), label(third)
    batch = upload(scans(1, 2, 3) | {"b/0002.png": image(99)})
    assert "replaces an earlier scan" in batch.files.get(outcome="added").reason
    tables = PageResult.objects.filter(collection=collection, table=True).values_list(
        "number", flat=True
    )
    assert (names(collection), list(tables.all())) == ([["1", "2", "3"]], [3])
    assert Tally.objects.get(collection=collection).tables == 1

    editor, address = client_of("editor"), f"{volume.get_absolute_url()}pages/2/put-back/"
    sent = {"earlier": volume.earlier_scans.get().pk}
    editor.post(address, sent)
    assert (volume.pages.get(number=2), list(tables.all())) == (second, [2, 3])
    assert "has changed since" in editor.post(address, sent, follow=True).text
    editor.post(address, {"earlier": volume.earlier_scans.get().pk})
    assert volume.pages.get(number=2).original_id == batch.files.get(outcome="added").sha256
    assert (collection.documents.count(), collection.deletions.count()) == (1, 1)


def test_a_page_that_is_redone_within_an_upload_is_one_page(upload, collection):
    batch = upload(scans(1, 2), {"b/0002.png": image(99)} | scans(3))
    assert collection.documents.get().pages.get(number=2).original_id == batch.files.all()[2].sha256
    assert [file.outcome for file in batch.files.all()] == ["added", "skipped", "added", "added"]


def test_the_same_folder_without_its_cover_makes_no_duplicates(upload, collection):
    upload(scans(1, 2, 3) | {"b/cover.png": image(50)})
    upload(scans(1, 2, 3))
    upload(scans(2, folder="elsewhere"))
    assert names(collection) == [["cover", "1", "2", "3"]]


def test_one_sound_page_of_two_is_an_incomplete_volume(upload, collection):
    upload(scans(1) | {"b/0002.png": image()[:50]})
    assert (
        "lacks 1 page that could not be read" in collection.documents.get(format="Volume").warning
    )
    upload(scans(1))
    assert collection.documents.get().warning
    upload(scans(2))
    assert (names(collection), collection.documents.get().warning, open_faults()) == (
        [["1", "2"]],
        "",
        [],
    )


def test_a_gap_in_the_numbers_lasts_until_its_pages_come(upload, collection):
    upload(scans(1, 2, 5, 6))
    assert "1 gap" in collection.documents.get().warning
    upload(scans(3, 4))
    assert (names(collection), collection.documents.get().warning) == ([list("123456")], "")


def test_the_redone_pages_may_come_alone_but_a_new_book_is_not_taken_for_them(upload, collection):
    upload(scans(*range(1, 7)))
    upload({"b/0003.png": image(93), "b/0005.png": image(95)})
    assert (len(names(collection)), EarlierScan.objects.count()) == (1, 2)
    upload({"b/0001.png": image(81), "b/0002.png": image(82)})
    assert (len(names(collection)), EarlierScan.objects.count()) == (2, 2)


def test_pages_keep_their_labels_when_a_missed_one_shifts_all_the_names(upload, collection, label):
    upload(scans(1, 2, 3))
    label(collection.documents.get().pages.get(number=3))
    upload(scans(1) | {"b/0002.png": image(50), "b/0003.png": image(2), "b/0004.png": image(3)})
    assert (names(collection), PageResult.objects.get(table=True).number) == ([list("1234")], 4)
    assert not collection.deletions.exists()


def test_the_same_delivery_again_changes_nothing(upload, collection):
    files = under("b", bag(book()) | {"data/img/0002.png": image(9)})
    upload(files)
    Finding.objects.update(state="accepted")
    batch = upload(under("again", files))
    assert {file.outcome for file in batch.files.all()} == {"duplicate"}
    assert (
        list(Finding.objects.values_list("state", flat=True)),
        collection.label_changes.count(),
    ) == (["accepted"], 1)


def test_a_mended_delivery_clears_its_findings_and_keeps_a_corrected_title(
    upload, collection, people
):
    files = under("b", bag(book()))
    upload(
        without(files, "0003.png")
        | {"b/data/img/0002.png": image(9), "b/data/alto/t1.xml": b"<alto><"}
    )
    assert open_faults() == ["checksum", "checksum", "missing", "unreadable"]
    document = collection.documents.get()
    review(
        collection,
        labelling_for("records"),
        {document.pk: {"title": "Ours"}},
        by=people["reviewer"],
    )
    upload(files)
    assert collection.documents.values_list("title", "warning").get() == ("Ours", "")
    assert (open_faults(), texts(collection)) == ([], ["Leaf1", "Leaf2", "Leaf3"])


def test_a_mets_may_come_again_with_only_what_was_redone(upload, collection):
    upload(under("b", book()))
    upload(
        under(
            "b",
            {"mets.xml": book()["mets.xml"], "img/0002.png": image(9), "alto/t3.xml": alto("Anew")},
        )
    )
    assert (texts(collection), open_faults()) == (["Leaf1", "Leaf2", "Anew"], [])
    assert collection.deletions.count() == 1


def test_a_corrected_mets_moves_texts_and_drops_a_page(upload, collection):
    upload(under("b", book()))
    pages = [["img/0001.png", "alto/t2.xml"], ["img/0002.png"]]
    upload(under("b", without(book(), "0003.png", "t1.xml", "t3.xml") | {"mets.xml": mets(pages)}))
    assert (texts(collection), collection.deletions.count()) == (["Leaf2", ""], 1)


def test_other_books_under_the_same_names_stay_apart(upload, collection):
    upload(under("b", book()))
    upload(under("b", book(shade=10, title="Second part")))
    upload(under("b", book(shade=20, urn="other") | {"img/0001.png": image(101)}))
    assert (collection.documents.count(), collection.deletions.count()) == (3, 0)


def test_a_volume_that_came_without_its_mets_gets_it_and_its_name(upload, collection):
    upload(under("Tides", without(book(), ".xml")))
    collection.documents.update(name="img", path="Tides/img")
    upload(under("Tides", book()))
    assert (collection.documents.get().name, texts(collection)) == (
        "Tides",
        ["Leaf1", "Leaf2", "Leaf3"],
    )


def test_a_part_of_a_joined_volume_comes_again_and_leaves_the_others_alone(upload, collection):
    upload(under("a", book(3)), under("b", book(3, shade=10, urn="b")))
    join(plan_joining(collection, [one.pk for one in collection.documents.all()]), by=None)
    upload(under("b", book(4, shade=10, urn="b") | {"img/0002.png": image(9)}))
    assert texts(collection) == [f"Leaf{n}" for n in (1, 2, 3, 1, 2, 3, 4)]
    assert collection.documents.get().earlier_scans.get().successor.number == 5


def test_images_that_came_as_documents_are_gathered_when_their_folder_comes_again(
    upload, collection, label
):
    upload(scans(1, 2, 3), volumes="never")
    label(collection.documents.last().pages.get())
    upload(scans(1, 2, 3, 4))
    assert (names(collection), PageResult.objects.get(table=True).number) == ([list("1234")], 3)


def lengths(collection):
    return sorted(collection.documents.values_list("page_count", flat=True))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (under("a", book(8)), under("b", book(3, title="An offprint", urn="other")), [3, 8]),
        (
            under("b", book(3)),
            under("b", without(book(3, shade=9, title="Part 2"), "3.png")),
            [3, 3],
        ),
        (
            scans(*range(1, 7), folder="A/v") | {"A/v/cover.png": image(50)},
            scans(1, 2, folder="B/v", shade=99),
            [2, 7],
        ),
        (scans(1, 2, 3, 4), scans(1, shade=99), [1, 4]),
    ],
    ids=["an offprint", "the next part", "after a cover", "a first page"],
)
def test_another_book_replaces_no_page(upload, collection, first, second, expected):
    upload(first)
    upload(second)
    assert (lengths(collection), collection.deletions.count()) == (expected, 0)


def test_retrying_an_upload_undoes_nothing_that_came_after(upload, collection, work, monkeypatch):
    real = ingest.ReadFiles.compute_batch

    def compute(self, items, workbench):
        if "b/0004.png" in [item.label for item in items]:
            raise RuntimeError("A passing fault")
        return real(self, items, workbench)

    with monkeypatch.context() as patch:
        patch.setattr(ingest.ReadFiles, "compute_batch", compute)
        first = upload(scans(1, 2, 3, 4) | under("c", book()))
    assert collection.documents.get(name="b").warning
    bin.delete(collection.documents.get(name="c"), by=None)
    redone = upload(scans(1, 3) | {"b/0002.png": image(99)}).files.get(outcome="added")
    retry_run(first.run)
    work()
    assert names(collection) == [list("1234")]
    assert collection.documents.get().pages.get(number=2).original_id == redone.sha256


def test_images_without_their_mets_keep_its_order_and_mend_only_pictures(upload, collection):
    pages = [["img/0003.png"], ["https://x.example/0001"], ["img/0002.png", "alto/t2.xml"]]
    upload(under("b", scans(2, 3, folder="img") | {"mets.xml": mets(pages)}))
    assert open_faults() == ["missing", "missing"]
    upload(under("b", scans(1, 3, folder="img") | {"img/0002.png": image(99)}))
    assert (names(collection), open_faults()) == ([list("312")], ["missing"])
    upload({"b/img/0002.xml": alto("Leaf2")})
    assert texts(collection) == ["", "", "Leaf2"]


def test_pages_that_come_without_their_list_are_held_to_it(upload, collection):
    files = scans(1, 2, 3, 4, folder="img")
    upload(
        under(
            "b/x",
            without(files, "4.png") | {"img/0002.png": image(9), "c.md5": checksum_list(files)},
        )
    )
    upload(under("b/x", scans(2, 4, folder="img", shade=50)))
    assert (open_faults(), Finding.objects.filter(state="mended", kind="checksum").count()) == (
        ["checksum"] * 2,
        0,
    )
    upload(under("b/x", scans(2, 4, folder="img")))
    assert (open_faults(), collection.documents.get().description.verified_count) == ([], 2)


def test_one_sound_file_mends_a_bag_from_deep_within_it(upload, collection):
    files = {f"SCAN-A/{n}.png": image(n) for n in (1, 2)}
    sound = under("b", bag(files | {"mets.xml": mets([[path] for path in files])}))
    upload(sound | {"b/data/SCAN-A/1.png": image(9)})
    upload({"b/data/SCAN-A/1.png": image(1)})
    kept = collection.documents.get().kept_files
    assert (open_faults(), kept.filter(path="SCAN-A/1.png").count(), kept.count()) == ([], 1, 5)


def test_a_repaired_text_may_come_alone(upload):
    upload(scans(1, 2, 3) | {"b/0002.xml": b"<alto><"})
    assert open_faults() == ["unreadable"]
    upload({"b/0002.xml": alto("Mended")})
    assert open_faults() == []


def test_a_finding_of_no_document_stands_once_and_is_mended_under_another_name(upload):
    files = bag({f"{n}.pdf": pdf(n) for n in "xyz"})
    for _ in range(2):
        upload(under("b", without(files, "z.pdf")))
    assert open_faults() == ["missing"]
    upload(under("b-corrected", files))
    assert open_faults() == []


def test_one_of_several_earlier_scans_comes_back_with_its_file(upload, collection, people):
    upload(under("b", book(5)))
    upload(under("b", book(5) | {"img/0002.png": image(8), "img/0004.png": image(9)}))
    volume, expiry = collection.documents.get(), collection.deletions.get().expires_at
    page = volume.pages.get(number=4)
    put_back(page, page.earlier_scans.get().pk, people["editor"])
    assert (
        volume.kept_files.get(path="img/0004.png").original_id
        == volume.pages.get(number=4).original_id
        != page.original_id
    )
    assert sorted(one.successor.number for one in volume.earlier_scans.all()) == [2, 4]
    assert collection.deletions.filter(expires_at=expiry).count() == 1


def test_a_joined_part_mends_no_other_and_takes_its_redone_page_out_with_it(upload, collection):
    part = bag(book(3, shade=10, urn="b"))
    upload(under("a", bag(book(4)) | {"data/img/0002.png": image(9)}), under("b", part))
    join(plan_joining(collection, [one.pk for one in collection.documents.all()]), by=None)
    entry = collection.deletions.get()
    upload(under("b", bag(book(3, shade=10, urn="b") | {"img/0001.png": image(77)})))
    assert open_faults() == ["checksum"]
    bin.restore(entry)
    assert lengths(collection) == [3, 4]


def test_pages_of_one_name_are_all_in_the_download(upload, collection):
    files = scans(1, folder="front") | scans(1, folder="body", shade=20)
    upload(under("b", files | {"mets.xml": mets([[path] for path in files])}))
    packed = zipfile.ZipFile(io.BytesIO(document_response(collection.documents.get()).getvalue()))
    assert [packed.read(name) for name in dict.fromkeys(packed.namelist())] == list(files.values())
