import base64
import csv
import io

import pytest
from click.exceptions import Exit
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html
from openpyxl import load_workbook
from PIL import Image

from tests.bin import delete_for_good, in_the_bin
from tests.webapp.findings.reading import link, part, words
from webapp.cli import importing
from webapp.documents.models import Outcome, Page
from webapp.documents.originals import store_original
from webapp.findings.models import Finding
from webapp.intake import report_file
from webapp.intake.volumes import REPLACES
from webapp.records.models import DocumentRecord
from webapp.runs.models import ItemState, RunState


def test_it_puts_the_troubled_volume_and_its_gravest_findings_first(delivery, editor):
    delivery.add("sound", verified=7)
    troubled = delivery.add("troubled", pages=9, producer="METS in a bag", title="Tide tables")
    delivery.find(troubled, upside_down=[2, 9], checksum=range(9, 2, -1), missing=[1])
    delivery.stray("box/stray.tif")
    report = part(editor, delivery.address, "report")
    assert [words(one) for one in report.xpath(".//h2 | .//h3")] == [
        *("Tide tables", "Missing file 1 open", "Failed checksum 7 open", "Upside down 2 open"),
        *("Files of no document", "Unlisted file 1 open", "Documents without findings"),
    ]
    assert "11 open findings. 2 documents with 12 pages. 7 files agree" in words(report)
    assert "METS in a bag 9 pages: 8 with a picture, 1 with text. No checksum" in words(report)
    assert [words(cell) for cell in report.xpath(".//td")] == ["3", "2", "1", "7"]
    assert report.xpath(".//a[.//img]/@href") == [
        f"{troubled.get_absolute_url()}?page={number}" for number in (3, 4, 5, 6, 2)
    ]
    assert len(part(editor, link(report, "List all 7")).xpath(".//tbody/tr")) == 7


def test_loose_files_get_two_lines_and_no_claim_of_checksums(delivery, editor):
    for name in "ab":
        delivery.add(name, producer="", format="PDF")
    report = part(editor, delivery.address, "report")
    assert words(report) == (
        "No findings. 2 documents with 6 pages. No checksums came for their files, so none were "
        "verified. A PDF's pages are not checked for faults of scanning. See all 2 documents"
    )
    assert len(part(editor, link(report, "See all")).xpath(".//tbody/tr")) == 2


def test_checksums_that_all_failed_did_come(delivery, editor):
    delivery.find(delivery.add("a"), checksum=[1])
    assert "No checksums came" not in words(part(editor, delivery.address, "verdict"))


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        (RunState.RUNNING, "still under way"),
        (RunState.CANCELLED, "was cancelled"),
        (RunState.FAILED, "Part of the work failed"),
        ("item", "Part of the work failed"),
        ("file", "1 file did not come in"),
        ("warning", "1 document has a warning"),
    ],
)
def test_it_does_not_say_that_all_is_well_too_soon(delivery, editor, trouble, said):
    delivery.add("a", producer="", warning="It was repaired." * (trouble == "warning"))
    if trouble == "item":
        delivery.upload.run.stages.last().items.create(data={}, state=ItemState.FAILED)
    elif trouble == "file":
        delivery.upload.files.create(path="b.pdf", size_bytes=1, outcome=Outcome.REFUSED)
    elif trouble != "warning":
        delivery.end(trouble)
    verdict = part(editor, delivery.address, "verdict")
    assert said in words(verdict)
    assert "No finding" not in words(verdict)
    assert "success" not in verdict.classes


def test_a_redelivery_shows_what_is_still_open_and_what_it_mended(deliver, editor):
    first = deliver()
    volume, other = first.add("a"), first.add("b")
    first.find(volume, missing=[1, 2, 3])
    first.find(other, checksum=[1])
    first.stray("box/stray.tif")
    for still_missing in [2, 3], [3]:
        again = deliver()
        again.find(again.bring(volume), missing=still_missing)
    assert [words(one) for one in part(editor, again.address, "report").iter("h3")] == [
        *("Missing file 1 open", "Missing file 1 mended")
    ]
    assert "3 open findings. 2 findings have been mended." in words(part(editor, first.address))


def test_more_volumes_and_findings_take_no_more_queries(delivery, editor, api):
    addresses = [delivery.address, f"{delivery.address}report/", f"{api}findings/"]
    addresses.append(f"{delivery.collection.get_absolute_url()}findings/")

    def query_counts(names):
        for name in names:
            delivery.find(delivery.add(name), missing=[1, 3], checksum=[2])
        for address in addresses:
            with CaptureQueriesContext(connection) as queries:
                editor.get(address)
            yield len(queries)

    assert list(query_counts("a")) == list(query_counts("bcdefghijklmn"))
    assert len(part(editor, delivery.address, "report").xpath("section")) == 12
    assert len(part(editor, addresses[1]).xpath("section")) == 14


def test_filtering_the_files_shows_them_without_the_report(delivery, editor):
    delivery.find(delivery.add("a"), missing=[1])
    page = part(editor, f"{delivery.address}?outcome=added")
    assert "Missing file" not in words(page)
    assert link(page, "Back to the report") == delivery.address


def test_findings_go_to_the_bin_with_their_document_and_come_back(delivery, client_of, api):
    owner, volume = client_of("owner"), delivery.add("quokka", text_digest="read")
    delivery.find(volume, missing=[1])
    with in_the_bin(volume, owner):
        assert "quokka" not in words(part(owner, delivery.address, "report"))
        assert owner.get(f"{api}findings/?state=all").json()["count"] == 0
    assert "1 open finding" in words(part(owner, delivery.address, "report"))


def test_no_finding_keeps_the_name_of_an_erased_document(delivery, collection):
    erased = delivery.add("quokka.pdf")
    delivery.add("other.pdf")
    delivery.find(erased, checksum=[1])
    delivery.upload.files.create(
        path="box/numbat/1.tif", size_bytes=1, outcome=Outcome.ADDED, document=erased
    )
    for path in "box/quokka.xml", "box/numbat/alto/1.xml", "box/never/1.tif":
        delivery.stray(path)
    collection.findings.update(message="quokka.pdf and other.pdf name it.")
    delete_for_good(erased)
    assert list(Finding.objects.values_list("path", "message")) == [
        ("box/never/1.tif", "[erased] and other.pdf name it.")
    ]


def test_the_exported_file_needs_nothing_else(delivery, editor, monkeypatch):
    monkeypatch.setattr(report_file, "MOST_PICTURES", 4)
    volume = delivery.add("a", pages=12, title="<script>Tides</script>")
    delivery.find(volume, checksum=range(1, 10), upside_down=[10], missing=[12])
    volume.pages.filter(number=1).update(original=store_original(io.BytesIO(b"no picture")))
    delivery.upload.files.create(path="b.pdf", size_bytes=1, outcome="refused", reason="Locked.")
    answer = editor.get(link(part(editor, delivery.address, "report"), "HTML"))
    file = html.fromstring(answer.getvalue().decode())
    assert not file.xpath("//script | //form | //*[@href] | //style[contains(., 'url(')]")
    assert ".finding-group" in file.findtext(".//style")
    text = words(file.body)
    assert "<script>Tides</script>" in text
    assert "b.pdfLocked." in text
    assert text.count(".tif") == 11
    assert file.xpath("//*[@src]/@alt") == ["Page 2", "Page 3", "Page 10"]
    for source in file.xpath("//@src"):
        jpeg = base64.b64decode(source.removeprefix("data:image/jpeg;base64,"))
        assert Image.open(io.BytesIO(jpeg)).format == "JPEG"


def test_a_file_with_too_many_findings_says_where_the_rest_are(delivery, monkeypatch):
    monkeypatch.setattr(report_file, "MOST_FINDINGS", 2)
    monkeypatch.setattr(report_file, "MOST_PICTURES", 0)
    delivery.find(delivery.add("a"), missing=[1, 2, 3])
    assert "And 1 more, which the spreadsheet lists" in report_file.report_section(delivery.upload)


def test_the_spreadsheets_have_this_uploads_findings(deliver, editor):
    other, delivery = deliver(), deliver()
    other.find(other.add("other"), missing=[1])
    delivery.find(delivery.add("a", title="Tides"), checksum=[2])
    Page.objects.filter(number=2).update(label="ii")
    report = part(editor, delivery.address, "report")
    table = editor.get(link(report, "CSV")).getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(table))
    wanted = {"title": "Tides", "page": "2", "page_label": "ii", "path": "box/a/2.tif"}
    assert wanted.items() <= row.items()
    sheet = load_workbook(io.BytesIO(editor.get(link(report, "XLSX")).getvalue())).active
    assert [cell.value for cell in sheet[2][:6]] == [
        *("a", 2, "box/a/2.tif", "Failed checksum", "Send 2 again.", "Open")
    ]
    assert (sheet["E1"].value, sheet.column_dimensions["E"].width) == ("What to do", 70)


def test_a_guessed_title_heads_no_volume(delivery, editor):
    for name, reviewed in ("guessed", {}), ("corrected", {"title": "1984"}):
        volume = delivery.add(name, title="BRECKENKIDGE")
        DocumentRecord.objects.filter(pk=volume.pk).update(imported={}, reviewed=reviewed)
        delivery.find(volume, missing=[1])
    report = part(editor, delivery.address, "report")
    assert [words(one) for one in report.iter("h2")] == ["guessed", "1984"]


def test_it_says_which_pages_were_replaced(delivery, editor):
    volume = delivery.add("a", producer="")
    delivery.upload.files.update(reason=f"Page 2 of a volume. {REPLACES}")
    assert "1 page replaced." in words(part(editor, delivery.address, "verdict"))
    report = part(editor, delivery.address, "report")
    assert link(report, "page 2") == f"{volume.get_absolute_url()}?page=2"
    # The scan has since moved to the front.
    delivery.upload.files.update(sha256=volume.pages.get(number=1).original_id)
    assert "1 page replaced: page 1." in words(part(editor, delivery.address, "report"))


def test_the_import_command_prints_it_and_fails_unless_the_files_are_intact(delivery, capsys):
    volume = delivery.add("a")
    delivery.upload.files.update(reason=f"Page 2 of a volume. {REPLACES}")
    delivery.find(volume, upside_down=[1])
    delivery.upload.refresh_from_db()
    importing._report(delivery.upload)
    printed = " ".join(capsys.readouterr().out.split())
    for said in "Upside down 1", "Pages replaced", "a 2", delivery.address:
        assert said in printed
    delivery.find(volume, checksum=[1])
    with pytest.raises(Exit):
        importing._report(delivery.upload)


def test_the_files_that_a_cancelled_upload_holds_are_called_waiting(delivery, editor):
    held = store_original(io.BytesIO(b"held"))
    delivery.upload.files.create(path="a", size_bytes=1, outcome=Outcome.SKIPPED, original=held)
    delivery.end(RunState.CANCELLED)
    summary = part(editor, delivery.address, "summary")
    assert [words(one) for one in summary.xpath(".//dl[@class='figures']//dt")] == ["Waiting"]
    listed = part(editor, f"{delivery.address}?outcome=pending", "files")
    assert words(listed.find(".//td")) == "Waiting"


def test_text_that_was_read_here_is_not_credited_to_the_sender(delivery, editor):
    volume = delivery.add("a", pages=4)
    delivery.find(volume, missing=[4])
    for page, source in zip(volume.pages.all(), ["ocr", "ocr", "file", "file"], strict=True):
        page.layers.create(source=source, content=b"", is_in_use=True)
    volume.pages.filter(number__in=[2, 3]).update(text="Tides")
    report = words(part(editor, delivery.address, "report"))
    assert "3 with a picture, 3 with text (1 by Pressmark’s own OCR)." in report
