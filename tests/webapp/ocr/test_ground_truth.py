"""Ground truth is made from a collection's pages or from images, grows, and is exported."""

import csv
import io
import zipfile

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html
from PIL import Image

from engine.errors import InputError
from engine.ocr.levels import Levels
from engine.ocr.scoring import Problem
from engine.text.layer import Block, Layer, Line, Source
from engine.text.tesseract import Tesseract
from tests.bin import all_rows, delete_for_good
from tests.forms import form_in, open_form
from tests.generated import alto, image, pdf
from tests.stand_in_engine import declare
from webapp.audit.models import PageQuality
from webapp.collections import bin
from webapp.collections.models import OcrPages
from webapp.documents.models import Original
from webapp.intake.arranging import put_back
from webapp.ocr import filing, verification
from webapp.ocr.corrections import CorrectedMeanwhileError, correct_page
from webapp.ocr.coverage import coverage_of_set
from webapp.ocr.drafts import checking
from webapp.ocr.drafts.own_ocr import score_own_ocr
from webapp.ocr.engines import start_engine_run
from webapp.ocr.full_reports import full_report
from webapp.ocr.models import DraftLine, PageText, TextUpload
from webapp.ocr.models import TestRun as ScoredRun
from webapp.ocr.reports import report_of
from webapp.ocr.rescoring import rescore
from webapp.ocr.standings import boards_of
from webapp.runs.tasks import Workbench
from webapp.transcribing.outcomes import Outcome

SAVE = "Save and go on"
SECRETS = ["quokka", "numbat"]


@pytest.fixture(autouse=True)
def _no_other_work(collection):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.ocr_pages = OcrPages.NONE
    collection.save()


@pytest.fixture
def volume(collection, upload):
    def deliver(name="logbook", count=3, word="harb0ur", shade=100):
        numbers = range(1, count + 1)
        files = {f"{name}/{n}.png": image(shade + n, size=(100, 100)) for n in numbers}
        upload(files | {f"{name}/{n}.xml": alto(f"the {word}", f"tide {n}") for n in numbers})
        return collection.documents.get(name=name)

    return deliver


@pytest.fixture
def draw(collection, client_of, work):
    def sample(query="", **given):
        given = {"count": 9} | ({} if "test_set" in given else {"name": "Sample"}) | given
        address = f"/api/v1/collections/{collection.pk}/page-samples/{query}"
        answer = client_of("editor").post(address, given, content_type="application/json")
        if answer.status_code != 201:
            raise InputError(answer.text)
        work()
        return collection.test_sets.get(pk=answer.json()["test_set"])

    return sample


@pytest.fixture
def check(people):
    def every_line(page, by=people["reviewer"]):
        for line in page.draft.lines.all():
            text = line.text.replace("0", "o")
            checking.answer_line(line, outcome=Outcome.TEXT, text=text, revision=0, by=by)
        page.draft.refresh_from_db()
        return checking.finish(page.draft, revision=page.draft.revision, is_complete=True, by=by)

    return every_line


@pytest.fixture
def own_score(people, work):
    def score(test_set):
        started = score_own_ocr(test_set, by=people["editor"])
        work()
        return ScoredRun.objects.get(pk=started.pk)

    return score


@pytest.fixture
def download(client_of):
    def files(test_set, kind, number=None):
        number = number or test_set.truth.number
        answer = client_of("viewer").get(
            f"/api/v1/test-sets/{test_set.pk}/versions/{number}/{kind}/"
        )
        with zipfile.ZipFile(io.BytesIO(answer.getvalue())) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return files


def left_out(files):
    return [row[:3] for row in csv.reader(io.StringIO(files["left-out.csv"].decode()))][1:]


def words_in(anything):
    return [word for word in SECRETS if word in str(anything)]


def outcomes(upload):
    return dict(upload.files.values_list("path", "outcome"))


def sources(test_set):
    return list(test_set.pages.values_list("source", flat=True))


def test_a_draw_repeats_with_its_seed_keeps_to_its_documents_and_takes_no_page_twice(
    volume, draw, collection
):
    logbook, ledger = volume(count=4), volume("ledger", 2, shade=50)
    first = draw(count=3)
    sample = first.samples.get()
    assert (sample.page_count, sample.population, sample.document_count) == (3, 6, 2)
    assert sources(draw(count=3, seed=sample.seed)) == sources(first)
    assert len(set(sources(draw(test_set=first.pk)))) == first.pages.count() == 6
    assert [len(version.texts()) for version in first.truth_versions.all()] == [3, 6]
    with pytest.raises(InputError, match="has all of these pages already"):
        draw(test_set=first.pk)
    in_ledger = set(ledger.pages.values_list("pk", flat=True))
    assert set(sources(draw("?q=ledger"))) == in_ledger
    assert set(sources(draw(delivery=collection.uploads.first().pk))) == in_ledger
    page = draw(documents=[logbook.pk], number=2).pages.get()
    assert (page.source.number, page.conditions["volume"]) == (2, "logbook")
    assert page.image_id == page.source.original_id


def test_a_page_is_checked_in_the_editor_and_scores_the_collections_ocr(
    volume, collection, client_of, work, download
):
    logbook, editor, reviewer = volume(count=2), client_of("editor"), client_of("reviewer")
    address = f"/collections/{collection.pk}/ocr/sets/draw/?document={logbook.pk}"
    tab = open_form(editor, address, "Draw the pages").send(editor, name="Sample").url
    work()
    test_set = collection.test_sets.get()
    first, second = test_set.pages.all()

    def press(shown, label, **typed):
        text = shown.text.replace(" <kbd hidden>Enter</kbd>", "")
        return form_in(text, shown.wsgi_request.get_full_path(), label).send(
            reviewer, True, **typed
        )

    shown = press(reviewer.get(tab), "Check the next page")
    picture = html.fromstring(shown.text).xpath("//*[@class='line-picture']/img/@src")[0]
    assert reviewer.get(picture)["Content-Type"] == "image/jpeg"
    shown = press(shown, "Save and add a line below", text="the harbour")
    shown = press(shown, SAVE, text="at dawn")
    shown = press(shown, SAVE, has_wrong_box="on")
    assert "Confirm that no line" in press(shown, "Save as ground truth").text
    assert first.text is None
    shown = press(shown, "Save as ground truth", is_complete="on")
    assert shown.context["page"] == second
    assert first.text.text == f"the harbour\nat dawn\ntide {first.source.number}"

    report = editor.post(f"{test_set.get_absolute_url()}runs/own/").url
    assert editor.post(f"{test_set.get_absolute_url()}runs/own/").url == report
    work()
    assert "Awaiting checking: 1</a>, left out" in editor.get(report).text
    whole = full_report(ScoredRun.objects.get())
    assert (whole.counts.truth_chars, whole.counts.char_errors) == (26, 9)
    assert whole.problems == {Problem.AWAITING_CHECKING: 1}

    pairs = download(test_set, "line-pairs")
    assert pairs[f"{first}_0001.gt.txt"] == b"the harbour\n"
    assert Image.open(io.BytesIO(pairs[f"{first}_0001.png"])).size == (20, 5)
    assert len(pairs) == 3
    assert left_out(pairs) == [
        *([first.name, number, "line"] for number in "23"),
        [second.name, "", "page"],
    ]


def test_unchecked_text_is_never_truth(volume, draw, people, download, own_score):
    volume(count=2)
    test_set, by = draw(), people["reviewer"]
    page = test_set.pages.first()
    first, second = page.draft.lines.all()

    def finish():
        revision = checking.open_draft(page, by=by).revision
        checking.finish(page.draft, revision=revision, is_complete=True, by=by)

    checking.answer_line(first, outcome=Outcome.TEXT, text="the harbour", revision=0, by=by)
    for attempt, refusal in [
        (finish, "1 line has not been checked"),
        (lambda: correct_page(page, text="the harb0ur", based_on=1, by=by), "line by line"),
        (lambda: verification.verify(test_set.truth, by=by), "2 pages await checking"),
        (lambda: coverage_of_set(test_set), "await checking"),
        (lambda: own_score(test_set), "Check a page"),
    ]:
        with pytest.raises(InputError, match=refusal):
            attempt()
    checking.answer_line(second, outcome=Outcome.UNREADABLE, text="", revision=0, by=by)
    with pytest.raises(InputError, match="1 line could not be read"):
        finish()
    assert download(test_set, "download") == {}
    assert [*download(test_set, "page-xml"), *download(test_set, "line-pairs")] == [
        "left-out.csv"
    ] * 2

    checking.answer_line(second, outcome=Outcome.NOT_TEXT, text="", revision=1, by=by)
    finish()
    assert page.text.text == "the harbour"
    checking.take_out(test_set.pages.last(), by=people["editor"])
    with pytest.raises(InputError, match="a second person"):
        verification.verify(test_set.truth, by=by)
    verification.verify(test_set.truth, by=people["owner"])
    with pytest.raises(InputError, match="Only a page that awaits"):
        checking.take_out(page, by=by)


def test_colleagues_get_different_pages_and_overwrite_nothing(volume, draw, client_of):
    volume(count=2)
    base = f"/api/v1/test-sets/{draw().pk}"

    def post(who, path, **body):
        return client_of(who).post(f"{base}/{path}/", body, content_type="application/json")

    ours, theirs = (post(who, "drafts/next").json() for who in ("reviewer", "editor"))
    assert ours["page"] != theirs["page"]
    assert post("reviewer", "drafts/next").json() == ours
    assert post("owner", "drafts/next").status_code == 204
    first, second = (f"draft-lines/{line['id']}" for line in ours["lines"])
    assert post("reviewer", f"{first}/answer", text="the harbour", revision=0).status_code == 200
    late = post("editor", f"{first}/answer", text="the arbour", revision=0)
    assert (late.status_code, "“the harbour”" in late.json()["detail"]) == (409, True)
    post("reviewer", f"{second}/answer", text="tide", revision=0)
    post("editor", f"{second}/move", number=1)
    finish = f"drafts/{ours['page']}/finish"
    assert post("reviewer", finish, revision=2, is_complete=True).status_code == 409
    made = post("reviewer", finish, revision=3, is_complete=True).json()
    assert (made["number"], made["change"], made["text"]) == (2, "checked", "tide\nthe harbour")
    assert post("reviewer", finish, revision=3, is_complete=True).status_code == 404


def test_the_audits_doubts_and_lost_lines_are_in_the_draft(volume, draw, collection):
    collection.switched_off.remove("audit")
    collection.save()
    logbook = volume(count=2)
    lines, lost = [[11, 1, [4, 11]], [6, 0]], [[9, 0.1, 0.5, 0.9, 0.55]]
    assert PageQuality.objects.update(cer=0.1, lines=lines, lost=lost)
    draft = draw(documents=[logbook.pk], number=1).pages.get().draft
    assert [(line.text, line.doubts, bool(line.box)) for line in draft.lines.all()] == [
        *(("the harb0ur", [[4, 11]], True), ("tide 1", [], True), ("", [], True))
    ]


def test_an_engine_runs_on_pages_of_a_pdf_and_of_a_tiff(
    upload, draw, people, work, tmp_path, monkeypatch
):
    monkeypatch.setenv("PRESSMARK_ENGINES", str(declare(tmp_path)))
    tiff = image(format="TIFF", save_all=True, append_images=[Image.new("L", (30, 40))])
    upload({"letter.pdf": pdf("", "Dear harbour master"), "scans.tif": tiff})
    letter, scans = people["editor"].memberships.get().collection.documents.order_by("name")
    test_set = draw(documents=[letter.pk], number=2)
    draw(documents=[scans.pk], number=2, test_set=test_set.pk)
    typed, scanned = test_set.pages.all()
    assert typed.draft.lines.get().text == "Dear harbour master"
    assert (scanned.image_width, scanned.image_height) == (30, 40)
    run = start_engine_run(test_set, engine="stand-in", language="hin", by=people["editor"])
    work()
    assert run.engine_outputs.exclude(seconds=None).count() == 2
    assert full_report(ScoredRun.objects.get()).problems == {Problem.AWAITING_CHECKING: 2}


def test_a_set_starts_from_images_and_is_typed_from_nothing(
    collection, people, zipped, work, client_of
):
    tiff = image(5, "TIFF", save_all=True, append_images=[Image.new("L", (30, 40))])
    images = {"s/1.png": image(1), "s/2.png": image(1), "s/3.png": b"?", "s/book.tif": tiff}
    table, by = SimpleUploadedFile("c.csv", b"page,font\n1,Fraktur\n"), people["editor"]
    test_set = filing.make_test_set(
        collection, name="Scans", images=zipped(images), conditions=table, by=by
    )
    work()
    assert list(outcomes(test_set.uploads.first()).values()) == [
        *("added", "skipped", "refused", "added")
    ]
    first, second, _ = test_set.pages.all()
    assert [first.name, second.name, first.conditions] == ["1", "book_0001", {"font": "Fraktur"}]
    client = client_of("reviewer")
    shown = client.get(f"/api/v1/test-sets/{test_set.pk}/").json()
    assert (shown["state"], shown["awaiting_checking"], shown["notes"]) == ("finished", 3, [])
    assert "3 pages await checking" in client.get(test_set.get_absolute_url()).text

    address = client.post(f"{test_set.get_absolute_url()}checking/next/").url
    assert "OCR is switched off" in client.get(address).text
    for answer in ({"text": "the harbour"}, {"text": "at dawn"}, {"outcome": "not_text"}):
        address = client.post(address, answer | {"revision": 0}).url
    open_form(client, address, "Save as ground truth").send(client, is_complete="on")
    correct_page(second, text="low tide", based_on=1, by=by)
    filing.add_to_test_set(test_set, truth=SimpleUploadedFile("book_0002.txt", b"gulls"), by=by)
    work()
    assert [text.text for text in test_set.truth.texts().values()] == [
        *("the harbour\nat dawn", "low tide", "gulls")
    ]

    more = zipped({"1.png": image(9), "4.png": image(8)})
    filing.add_to_test_set(test_set, images=more, new_pages=True, by=by)
    work()
    assert outcomes(test_set.uploads.last()) == {"1.png": "refused", "4.png": "added"}
    assert test_set.pages.get(name="1").image_id == first.image_id


@pytest.mark.parametrize("output", [{"1.txt": "dawn", "2.txt": "tide"}, {"all.txt": "dawn\ftide"}])
def test_earlier_versions_and_outputs_keep_their_meaning_when_a_set_grows(
    scored, output, people, zipped, work, download
):
    before = scored({"gt/1.txt": "dawn", "gt/2.txt": "tide"}, output)
    test_set, by = before.test_set, people["editor"]
    more = {"1.txt": "dawn", "2.txt": "other", "2.png": image(), "3.txt": "gulls", "4.xml": "<?xml"}
    for _ in range(2):
        filing.add_to_test_set(test_set, truth=zipped(more), by=by)
    work()
    assert outcomes(test_set.truth_uploads[1]) == {
        **{"1.txt": "skipped", "2.txt": "refused", "2.png": "skipped"},
        **{"3.txt": "added", "4.xml": "refused"},
    }
    assert test_set.truth.number == 2
    assert not test_set.pages.exclude(image=None)
    assert list(download(test_set, "download", 1)) == ["1.gt.txt", "2.gt.txt"]

    (again,) = rescore(test_set, by=by)
    short = zipped({"1.txt": "dawn", "2.txt": "tide"})
    later = filing.file_test_run(test_set, engine="Later", output=short, by=by)
    work()
    old, rescored, new = (
        full_report(ScoredRun.objects.get(pk=r.pk)) for r in (before, again, later)
    )
    assert (old.is_complete, old.problems) == (True, {})
    assert (rescored.is_complete, rescored.problems) == (False, {Problem.NOT_IN_THIS_RUN: 1})
    assert (rescored.counts, [page.name for page in rescored.pages]) == (old.counts, list("123"))
    assert new.problems == {Problem.MISSING_OUTPUT: 1}
    assert {one.test_run: one.rank for one in boards_of(test_set)[0].standings()} == {
        later: 1,
        again: None,
    }


def test_a_volume_that_is_added_alone_keeps_its_folder(scored, people, zipped, work):
    files = {"gt/i/1.txt": "dawn", "gt/ii/1.txt": "tide"}
    test_set, by = scored(files, files).test_set, people["editor"]
    filing.add_to_test_set(test_set, truth=zipped({"iii/1.txt": "gulls"}), by=by)
    work()
    output = zipped({"i/1.txt": "dawn", "ii/1.txt": "tide", "iii/1.txt": "gulls"})
    run = filing.file_test_run(test_set, engine="Later", output=output, by=by)
    work()
    assert list(run.pages.values_list("name", "char_errors")) == [
        ("i/1", 0),
        ("ii/1", 0),
        ("iii/1", 0),
    ]


def test_uploaded_truth_is_corrected_by_line_and_comes_back_from_its_export(
    collection, people, zipped, work, download, client_of
):
    def made_of(files):
        test_set = filing.make_test_set(collection, name="Logs", truth=zipped(files), by=by)
        work()
        return test_set

    by = people["editor"]
    files = {
        "1.xml": alto("the harb0ur", "low tide"),
        "1.png": image(size=(100, 100)),
        "2.txt": "a",
    }
    test_set = made_of(files | {"conditions.csv": "page,font\n1,Fraktur\n"})
    # As release 0.1.0 left it.
    PageText.objects.update(lines=None)
    TextUpload.objects.update(reading=1)
    page, editor = test_set.pages.first(), client_of("editor")
    assert "Read the files again" in editor.get(page.lines_url).text
    editor.post(f"{test_set.get_absolute_url()}boxes/")
    work()

    line = checking.open_draft(page, by=by).lines.first()
    checking.answer_line(line, outcome=Outcome.TEXT, text="the harbour", revision=0, by=by)
    correct_page(page, text="the harb0ur\nlow tides", based_on=1, by=people["reviewer"])
    with pytest.raises(CorrectedMeanwhileError):
        checking.finish(line.draft, revision=1, is_complete=True, by=by)
    open_form(editor, page.lines_url, "Discard these lines").send(editor)
    line = checking.open_draft(page, by=by).lines.first()
    checking.answer_line(line, outcome=Outcome.TEXT, text="the harbour", revision=0, by=by)
    assert checking.finish(line.draft, revision=1, is_complete=True, by=by).number == 3

    exported = download(test_set, "page-xml")
    assert left_out(exported) == [["2", "", "image"]]
    copy = made_of(exported)
    assert [(p.name, p.text.text, p.image_id, p.conditions) for p in copy.pages.all()] == [
        ("1", "the harbour\nlow tides", page.image_id, {"font": "Fraktur"}),
        ("2", "a", None, {}),
    ]
    pairs = download(test_set, "line-pairs")
    assert (pairs["1_0002.gt.txt"], len(pairs)) == (b"low tides\n", 5)
    assert download(copy, "line-pairs") == pairs


def test_pages_follow_their_document_into_the_bin_and_are_erased_with_it(
    volume, draw, check, own_score, people, client_of, work, download
):
    secret, _ = volume("nnnquokka", 2, "xxxnumbat"), volume("logbook", 2, shade=50)
    test_set, by, client = draw(), people["editor"], client_of("owner")
    theirs = test_set.pages.filter(source__document=secret)
    images = list(theirs.values_list("image", flat=True))
    for page in test_set.pages.exclude(pk=theirs.last().pk):
        check(page)
    own = own_score(test_set)
    texts = "\f".join(
        page.source.text for page in test_set.pages.order_by("source__document_id", "name")
    )
    whole = filing.file_test_run(
        test_set, engine="One", output=SimpleUploadedFile("all.txt", texts.encode()), by=by
    )
    work()

    def scored_pages():
        return [len(full_report(run).scored.pages) for run in ScoredRun.objects.order_by("pk")]

    def shown():
        api = f"/api/v1/test-sets/{test_set.pk}"
        addresses = [f"{api}/pages/", f"{api}/versions/", f"{own.get_absolute_url()}pages/"]
        addresses += [f"{test_set.get_absolute_url()}{tab}/" for tab in ("checking", "versions")]
        addresses += [
            f"/api/v1/text-uploads/{run.output_id}/files/original/" for run in (own, whole)
        ]
        return b"".join(client.get(address).getvalue() for address in addresses)

    assert scored_pages() == [3, 3]
    assert words_in(shown()) == SECRETS
    deletion = bin.delete(secret, by=None)
    assert scored_pages() == [2, 2]
    assert not words_in(shown())
    assert len(download(test_set, "line-pairs")) == 2 * 4 + 1
    assert "no longer count: 1." in client.get(own.get_absolute_url()).text
    bin.restore(deletion)
    assert scored_pages() == [3, 3]
    assert DraftLine.objects.filter(draft=theirs.last().pk).count() == 2

    delete_for_good(secret)
    assert [table for table, rows in all_rows().items() if words_in(rows)] == []
    assert not Original.objects.filter(
        pk__in=[*images, own.output.original_id, whole.output.original_id]
    )
    rescore(test_set, by=by)
    work()
    assert scored_pages() == [2, 2, 2, 2]
    assert {full_report(run).counts.char_errors for run in ScoredRun.objects.all()} == {2}


def test_a_run_has_no_verdict_until_every_page_is_checked_or_taken_out(
    volume, draw, check, people, zipped, work, client_of
):
    volume(count=2, word="harbour")
    test_set, by = draw(), people["editor"]
    filing.require_levels(test_set, Levels(char_accuracy=0.9))
    easy, hard = test_set.pages.all()
    check(easy)
    output = zipped({f"{easy}.txt": easy.text.text, f"{hard}.txt": "?"})
    filing.file_test_run(test_set, engine="One", output=output, by=by)
    work()
    run = ScoredRun.objects.get()
    assert full_report(run).verdict == report_of(run).verdict == "incomplete"
    assert "of the checked pages alone" in client_of("viewer").get(run.get_absolute_url()).text

    checking.take_out(hard, by=by)
    rescore(test_set, by=by)
    work()
    run = ScoredRun.objects.first()
    assert full_report(run).verdict == "pass"
    file = client_of("viewer").get(f"/api/v1/test-runs/{run.pk}/report/export/html/").getvalue()
    assert b"taken out of the set unchecked, and do not count: 1." in file


def test_a_verifier_has_made_none_of_the_truth_and_has_seen_all_of_it(volume, draw, people):
    logbook, ledger = volume(count=2), volume("ledger", 2, shade=50)
    test_set = draw(documents=[logbook.pk], count=1)
    page, by = test_set.pages.get(), people["owner"]
    draw(documents=[ledger.pk], count=1, test_set=test_set.pk)
    for line in page.draft.lines.all():
        checking.answer_line(
            line, outcome=Outcome.TEXT, text="a", revision=0, by=people["reviewer"]
        )
    checking.finish(page.draft, revision=2, is_complete=True, by=people["editor"])
    assert not verification.is_second_person(test_set, people["reviewer"])
    deletion = bin.delete(ledger, by=None)
    verification.verify(test_set.truth, by=by)
    bin.restore(deletion)
    assert not test_set.truth_versions.exclude(verified_at=None)


def test_truth_outlives_its_replaced_scan_but_not_its_volume(
    volume, draw, check, own_score, upload, people, collection, download
):
    logbook, test_set = volume(count=2, word="xxxnumbat"), draw()
    for page in test_set.pages.all():
        check(page)
    version, exported = test_set.truth, download(test_set, "line-pairs")

    def rescan(shade):
        upload({"logbook/2.png": image(shade, size=(100, 100))})
        return logbook.pages.get(number=2)

    new = rescan(7)
    assert test_set.pages.get(anchor=new).shown_source is None
    assert full_report(own_score(test_set)).problems == {Problem.NOT_IN_THIS_RUN: 1}
    put_back(new, new.earlier_scans.get().pk, people["editor"])
    assert full_report(own_score(test_set)).is_complete

    new = rescan(8)
    bin.give_up(collection.deletions.all())
    bin.erase_expired()
    assert (test_set.truth, download(test_set, "line-pairs")) == (version, exported)
    assert draw(test_set=test_set.pk).pages.last().source == new
    delete_for_good(logbook)
    assert [table for table, rows in all_rows().items() if words_in(rows)] == []


def test_tesseract_drafts_an_image_in_its_pages_language(
    collection, people, zipped, work, monkeypatch
):
    def read(reader, document, index):
        return Layer((Block((Line(f"read as {reader.language}"),)),), Source.OCR, "Tesseract 5")

    monkeypatch.setattr("engine.text.scans.ScanReader.read", read)
    monkeypatch.setattr(Workbench, "call", lambda _, function, *given: function(*given))
    cache.set("tesseract", Tesseract("5", ["deu", "eng"]))
    collection.ocr_pages, collection.ocr_language = OcrPages.ALL, "eng"
    collection.save()
    files = {"1.png": image(1), "2.png": image(2)}
    table = SimpleUploadedFile("c.csv", b"page,language\n1,deu\n")
    test_set = filing.make_test_set(
        collection, name="Scans", images=zipped(files), conditions=table, by=people["editor"]
    )
    try:
        work()
    finally:
        cache.delete("tesseract")
    assert [(page.draft.lines.get().text, page.text) for page in test_set.pages.all()] == [
        *(("read as deu", None), ("read as eng", None))
    ]
