from engine.errors import InputError
from engine.geometry import Box
from engine.pages.contents import Cell, Contents, Grid, Table, as_record
from engine.pages.findings import Kind
from tests.annotated import NOTES_BOX, book
from tests.bin import in_the_bin
from tests.generated import alto, image, pdf
from webapp.contents.models import PageContents, Passage, PassageWords
from webapp.contents.passages import relist
from webapp.contents.tasks import ReadContents
from webapp.documents.freshness import recheck_everything, refresh_stale
from webapp.documents.models import Recheck
from webapp.intake.arranging import arrange
from webapp.pages.models import PageResult
from webapp.pages.thresholds import set_thresholds
from webapp.runs.models import Item
from webapp.runs.tasks import Workbench

JOINED = "The pilots disagreed with him, and took their complaint to the admiralty court."
ALL = [0, 0, 1, 1]


def spans(rows):
    return [(one["page"], one["last_page"]) for one in rows]


def test_an_upload_is_read_and_so_is_what_an_earlier_release_left(collection, upload, settle):
    collection.switched_off = ["genre", "records", "audit"]
    collection.save()
    batch = upload({"book.pdf": book(), "plain.pdf": pdf("Nothing but a line.")})
    read = list(PageContents.objects.values_list("document__name", "number", "read"))
    assert [one[:2] for one in read] == [("book.pdf", 1), ("book.pdf", 2)]
    settle()
    assert collection.runs.get() == batch.run

    set_thresholds(collection, dict.fromkeys(Kind, 1.5))
    assert PageContents.objects.count() == Passage.objects.count() == 0
    set_thresholds(collection, dict.fromkeys(Kind))
    Recheck.objects.all().delete()
    recheck_everything()
    settle()
    assert collection.runs.first().is_background
    assert list(PageContents.objects.values_list("document__name", "number", "read")) == read


def test_what_an_upload_has_begun_to_read_is_not_read_again_beside_it(
    collection, upload, monkeypatch
):
    collection.switched_off = ["genre", "records", "audit"]
    collection.save()
    compute = ReadContents.compute

    def compute_after_housekeeping(task, item, workbench):
        refresh_stale()
        return compute(task, item, workbench)

    monkeypatch.setattr(ReadContents, "compute", compute_after_housekeeping)
    batch = upload({"book.pdf": book()})
    assert PageContents.objects.count() == 2
    assert not collection.runs.exclude(pk=batch.run.pk).filter(is_background=True).exists()


def test_detecting_again_stays_in_the_background_and_confirming_reads_nothing_anew(
    collection, upload, settle, outline, work
):
    collection.switched_off = ["genre", "records", "audit"]
    collection.save()
    upload({"book.pdf": book()})
    PageContents.objects.all().delete()
    PageResult.objects.update(extractor_version=1)
    Recheck.objects.all().delete()
    recheck_everything()
    refresh_stale()
    work()
    assert not Recheck.objects.filter(is_urgent=True).exists()

    result, read = PageResult.objects.first(), list(PageContents.objects.values())
    shown = {kind: [one.box for one in result.regions if one.kind == kind] for kind in Kind}
    assert any(shown.values())
    outline(result.page, **shown)
    assert list(PageContents.objects.values()) == read
    outline(result.page, footnote=[NOTES_BOX])
    settle()
    assert PageContents.objects.get(pk=result.pk).regions["footnote"]["drawn"]


def test_a_long_table_is_indexed_again_only_around_a_changed_page(
    collection, add_document, listed, client_of
):
    def store(number, word):
        cells = Cell(0, 0, "Quay"), Cell(0, 1, "Tons"), Cell(1, 0, word), Cell(1, 1, str(number))
        caption = "Table 1. Cargoes" if number == 1 else ""
        table = Table(Box(0, 0, 1, 1), Grid((0, 0.5, 1), (0, 0.5, 1)), cells, 1, caption)
        place = {"collection": collection, "document": document, "number": number}
        read = as_record(Contents(tables=(table,) if word else ()))
        PageContents(document.pages.get(number=number).pk, **place, version=1, read=read).save()
        relist(document.pk, [number])

    def found(word):
        return spans(listed("tables", q=word))

    document = add_document("census", *[None] * 7)
    words = ["salt", "coal", "wool", "slate", "timber", "flax", "hemp"]
    for number, word in enumerate(words, 1):
        store(number, word)
    far = PassageWords.objects.filter(number__in=[1, 2, 6, 7]).values_list("pk", flat=True)
    before = set(far.all())
    store(4, "granite")
    assert set(far.all()) == before
    assert [found(word) for word in ("salt", "granite", "hemp", "slate")] == [*[[(1, 7)]] * 3, []]
    assert [one["rows"] for one in listed("tables")] == [8]
    shown = client_of("viewer").get(f"{collection.get_absolute_url()}footnotes/tables/?q=flax")
    assert "<mark>flax</mark>" in shown.text
    shown = client_of("viewer").get(PageContents.objects.get(number=6).get_absolute_url()).text
    assert ("Continued from page 5" in shown, "Continues on page 7" in shown) == (True, True)

    store(4, "")
    assert [found(word) for word in words] == [*[[(1, 3)]] * 3, [], *[[(5, 7)]] * 3]
    assert spans(listed("captions", q="cargoes")) == [(1, 3)]
    assert PassageWords.objects.count() == 7


def test_what_runs_over_is_joined_and_only_a_changed_page_is_read_again(
    pages, listed, outline, settle, api, client_of
):
    notes, (table,) = listed("notes"), listed("tables")
    assert [one["marker"] for one in notes] == ["1", "2", "3"]
    assert (notes[1]["text"], spans(notes)) == (JOINED, [(1, 1), (1, 2), (2, 2)])
    assert notes[0]["anchor"]["words"].startswith("of its own")
    assert (table["rows"], table["columns"], spans([table])) == (7, 3, [(1, 2)])

    outline(pages[0], footnote=[NOTES_BOX])
    assert PageContents.objects.count() == 2
    outline(pages[0], footnote=[[0.05, 0.86, 0.95, 0.96]])
    assert spans(listed("notes")) == [(2, 2), (2, 2)]
    assert not listed("notes", q="pilots")
    assert api("page-contents/state/").json()["unread"] == 1
    assert "still to be read" in client_of("viewer").get(pages[0].get_absolute_url()).text
    settle()
    assert Item.objects.last().data == {"pages": [pages[0].pk]}
    assert [one["text"] for one in listed("notes")] == [one["text"] for one in notes]


def test_a_search_keeps_to_its_scope_and_leads_to_the_place(pages, listed, client_of):
    def found(within, q):
        rows = listed("documents", q=q, within=within)
        return [(one["page"], one["snippet"]) for row in rows for one in row["matches"]]

    assert found("footnotes", "CAFE merch") == [(1, "See the café ledger of the salt merchants.")]
    assert found("tables", "slate") == [(2, "West | slate | 10")]
    assert found("captions", "landed") == [(1, "Table 1. Cargoes landed")]
    assert [page for page, _ in found("footnotes", "admiralty")] == [2]
    assert found("footnotes", '"took their complaint"')
    for within, q in [
        *(
            ("footnotes", q)
            for q in ("harbour", "herring", '"complaint their"', "café pilots", "2")
        ),
        *(("tables", q) for q in ("ledger", "landed", '"South herring"', "tables", "?")),
        ("captions", "salt"),
    ]:
        assert found(within, q) == [], (within, q)
    (hit,) = listed("hits", q="salt", within="tables")
    assert (hit["page"], [box[0] < 0.45 < box[2] for box in hit["boxes"]]) == (1, [True])

    viewer, home = client_of("viewer"), pages[0].document.collection.get_absolute_url()
    assert "?page=2&amp;q=rolls#footnote-2" in viewer.get(f"{home}footnotes/notes/?q=rolls").text
    link = f"page-contents/{pages[1].pk}/tables/1/?q=wool"
    for address in ("footnotes/tables/?q=wool", "documents/?q=wool&within=tables"):
        shown = viewer.get(home + address).text
        assert link in shown
        assert "<mark>wool</mark>" in shown


def test_scans_say_that_they_await_text_and_notes_follow_their_pages(
    collection, upload, outline, settle, listed, api, client_of
):
    collection.switched_off, collection.ocr_pages = ["genre", "pages", "records", "audit"], "none"
    collection.save()
    upload({f"v/{n}.png": image(200 + n, size=(90, 90)) for n in (1, 2, 3)})
    volume = collection.documents.get()
    first, blank, last = volume.pages.all()
    for page in (first, last):
        outline(page, footnote=[ALL])
    settle()
    assert api("page-contents/state/").json()["awaiting_ocr"] == 2
    assert "awaits OCR" in api(f"page-contents/{first.pk}/").json()["notice"]

    texts = {"1.xml": alto("1 The pilots then took"), "3.xml": alto("their complaint to court.")}
    upload(texts, text_of=volume)
    settle()
    assert spans(listed("notes")) == [(1, 1), (3, 3)]
    volume.refresh_from_db()
    arrange(volume, [blank, first, last])
    assert spans(listed("notes", q='"took their"')) == [(2, 3)]
    with in_the_bin(volume, client_of("owner")):
        assert not listed("notes")
        assert not listed("documents", q="pilots", within="footnotes")

    upload({"3.xml": alto("their case elsewhere.")}, text_of=volume)
    assert not listed("notes", q="complaint")
    settle()
    assert spans(listed("notes", q="pilots elsewhere")) == [(2, 3)]


def test_a_reading_that_is_overtaken_is_dropped_and_a_damaged_page_fails_alone(
    pages, outline, settle, work, monkeypatch, listed
):
    def read(workbench, function, paths, asked):
        if len(asked) == 2:
            outline(pages[0], footnote=[])
        return function(paths, asked) | {1: InputError("Damaged.")}

    monkeypatch.setattr(Workbench, "call", read)
    for page in pages:
        outline(page, table=[])
    refresh_stale()
    work()
    assert not PageContents.objects.exists()
    assert Item.objects.get(error="Damaged.").data["pages"] == [pages[1].pk]


def test_a_picture_without_a_caption_gives_no_empty_panel(pages, outline, settle, client_of):
    for page in pages:
        outline(page, footnote=[], table=[], illustration=[[0.1, 0.96, 0.3, 0.99]])
    settle()
    assert "contents.css" not in client_of("viewer").get(pages[0].get_absolute_url()).text


def test_nothing_is_joined_across_files_that_a_volume_lacks(pages, listed, api):
    def named(*names):
        for page, name in zip(pages, names, strict=True):
            page.file_name, page.index = name, 0
            page.save()
        relist(pages[0].document_id, [1, 2])
        text = api(f"documents/{pages[0].document_id}/as/markdown/").getvalue().decode()
        return (1, 2) in spans(listed("notes")), JOINED in text

    assert named("0007.tif", "0008.tif") == (True, True)
    assert named("0007.tif", "0010.tif") == (False, False)
