import re
from datetime import timedelta
from functools import cache

import pytest
from django.core.exceptions import ValidationError
from django.db.models import F
from lxml import html

from engine.audit.counting import Rule
from engine.audit.estimates import LostLine
from engine.audit.sampling import MOST_DRAWS
from engine.errors import InputError
from engine.geometry import Box
from engine.text.layer import Source
from tests import misread_delivery
from tests.bin import delete_for_good
from tests.forms import open_form
from tests.generated import image, pdf
from tests.misread_delivery import BAD, GOOD, LINES, ROWS, TRUTH
from tests.webapp.audit.conftest import audited
from webapp.acceptance import checking, drawing
from webapp.acceptance.editing import editor_for
from webapp.acceptance.forms import parse_level
from webapp.acceptance.models import AcceptanceCheck, Answer, DrawnLine, State
from webapp.acceptance.report import Report, report_file
from webapp.audit.models import PageQuality, VolumeQuality
from webapp.audit.tallies import recount
from webapp.collections import bin
from webapp.documents.models import Page
from webapp.findings.models import Finding
from webapp.text.layers import choose_layer
from webapp.text.models import TextLayer
from webapp.transcribing.outcomes import Outcome

__all__ = ["audited"]

files = cache(misread_delivery.delivery)


@pytest.fixture
def delivery(audited, upload):
    return upload(files(), name="box")


@pytest.fixture
def start(collection, people, work, monkeypatch):
    monkeypatch.setattr(drawing.secrets, "randbits", lambda bits: 17)

    def started(of=None, required=0.98, rule=Rule.READING):
        check = drawing.start_check(collection, of, required, rule, by=people["editor"])
        work()
        return AcceptanceCheck.objects.get(pk=check.pk)

    return started


@pytest.fixture
def answer(people):
    def give(line, outcome=Outcome.TEXT, text=None, by="reviewer", **options):
        text = TRUTH.get(line.text, "") if text is None else text
        checking.give_answer(line, outcome, text, by=people[by], **options)
        return AcceptanceCheck.objects.get(pk=line.acceptance_id)

    return give


@pytest.fixture
def finish(people, answer):
    def to_the_end(check):
        while hand := checking.deal(check, people["reviewer"]):
            check = answer(hand[0])
        return check

    return to_the_end


def words_of(markup, xpath="//main"):
    return " ".join(html.fromstring(markup).xpath(xpath)[0].text_content().split())


@pytest.mark.parametrize(
    ("typed", "level"), [("98", 0.98), ("98,5", 0.985), (" 99.5 % ", 0.995), ("0.98", 0.98)]
)
def test_a_level_is_read_as_people_type_it(typed, level):
    assert parse_level(typed) == level


@pytest.mark.parametrize("typed", ["", "good", "nan", "100", "1", "2", "0.9%", "-98", "980"])
def test_a_level_that_cannot_be_meant_or_proved_is_refused(typed):
    with pytest.raises(ValidationError):
        parse_level(typed)


def test_from_the_form_to_a_failure_and_its_report(delivery, collection, client_of, work):
    editor, reviewer = client_of("editor"), client_of("reviewer")
    offered = html.fromstring(editor.get(delivery.get_absolute_url()).text)
    (new,) = offered.xpath("//a[. = 'Check whether its OCR is good enough']/@href")
    address = open_form(editor, new, "Draw the lines").send(editor, required="98,5").url
    assert "Drawing the lines" in editor.get(address).text
    assert "under way" in open_form(editor, new, "Draw the lines").send(editor, required="90").text
    work()
    assert "Nobody" in words_of(editor.get(address).text)
    form = open_form(reviewer, f"{address}next/", "Not text")
    assert "Type what the line says" in form.send(reviewer, outcome="text", text=" ").text
    while (check := AcceptanceCheck.objects.get()).is_open:
        form = open_form(reviewer, f"{address}next/", "Not text")
        form.send(reviewer, outcome="text", text=TRUTH[form.values["text"][0]])

    assert (check.state, check.upload, check.required) == (State.FAIL, delivery, 0.985)
    assert check.low < check.accuracy < check.high < 0.985
    assert reviewer.get(f"{address}next/").url == address
    assert "Fail" in words_of(client_of("viewer").get(f"/collections/{collection.pk}/audit/").text)
    file = client_of("viewer").get(f"/api/v1{address}report/").getvalue().decode()
    tree, words = html.fromstring(file), words_of(file)
    assert not tree.xpath("//script | //link | //*[@href] | //img[not(starts-with(@src, 'data:'))]")
    for said in ("Fail.", "98.5%", str(check.seed), "reviewer: ", "4 pages from text files"):
        assert said in words
    assert "2 documents with 4 pages" in words
    assert BAD in words_of(file, "//*[@id='volumes-to-redo']//tbody/tr")
    assert len(tree.xpath("//*[@id='checked-lines']//li")) == check.lines_counted
    assert tree.xpath("//li[.//del][.//ins]/img")


def test_every_line_has_its_known_chance_and_lost_lines_are_drawn(
    delivery, collection, start, answer, client_of
):
    lost, unjudged = PageQuality.objects.all()[:2]
    lost.lost = [[40, *(gap := LostLine(Box(0.1, 0.93, 0.9, 0.96), 40)).box]]
    lost.characters += gap.characters
    lost.save()
    PageQuality.objects.filter(pk=unjudged.pk).update(cer=None)
    check = start()
    lines = list(check.lines.all())
    assert sorted(line.text for line in lines) == sorted(["", *TRUTH])
    assert sum(line.probability for line in lines) == pytest.approx(1)
    assert sum(line.forecast_errors for line in lines) == pytest.approx(check.forecast_errors)
    assert len(check.draws) == MOST_DRAWS
    assert list(dict.fromkeys(check.draws)) == [line.number for line in lines]
    missed = check.lines.get(position=None)
    assert missed.box == gap.box
    assert "has no text for this" in client_of("reviewer").get(missed.get_absolute_url()).text
    answer(missed, text="ebb tide")
    assert Answer.objects.get().count == (8, 8)


def test_people_share_the_lines_and_none_is_skipped(delivery, start, answer, people):
    check = start()
    hers, his = (checking.deal(check, people[name]) for name in ("reviewer", "editor"))
    assert [line.number for line in hers + his] == [1, 2, 3, 4]
    assert checking.deal(check, people["reviewer"]) == hers
    check = answer(his[0], by="editor")
    assert (check.accuracy, Report(check).counts["uncounted"]) == (None, 1)
    check.lines.update(dealt_at=F("dealt_at") - checking.KEPT_FOR - timedelta(seconds=1))
    assert checking.deal(check, people["editor"]) == hers
    answer(hers[0], Outcome.NOT_TEXT, "", by="editor")
    check = answer(hers[1], Outcome.UNREADABLE, "", by="editor")
    assert (check.lines_counted, check.draws_counted) == (3, check.draws.index(4))
    not_text, unreadable = (Answer.objects.get(line=line).count for line in hers)
    assert (not_text.characters, not_text.errors > 0, unreadable) == (0, True, (0, 0))
    assert Report(check).reservations[0].startswith("1 line could not be read, and counted for")
    assert checking.line_before(check, his[1], people["editor"]) == hers[1]
    assert checking.line_before(check, hers[0], people["editor"]) == his[0]

    # She comes back, and sends the line that he has answered meanwhile.
    with pytest.raises(checking.AnsweredMeanwhileError, match="editor has answered"):
        answer(hers[0])
    answer(hers[0], Outcome.NOT_TEXT, "")
    assert Answer.objects.count() == 3


def test_a_correction_changes_the_verdict_on_record(
    delivery, collection, start, finish, answer, client_of
):
    check = finish(start(collection.documents.get(name=GOOD), 0.9))
    assert (check.state, check.accuracy) == (State.PASS, pytest.approx(1, abs=0.02))
    reviewer, line = client_of("reviewer"), check.lines.first()
    stale = open_form(reviewer, line.get_absolute_url(), "Not text")
    check = answer(line, text="x" * 400, by="editor", supersedes=line.answer.pk)
    assert check.state != State.PASS
    assert check.course[-1] == [check.lines_counted, check.accuracy, check.low, check.high]
    assert "editor has answered this line meanwhile" in stale.send(reviewer).text
    assert [one.is_superseded for one in line.answers.all()] == [True, False]
    assert "From “Pass” to" in words_of(report_file(check), "//*[@id='corrections']")


def test_a_page_whose_estimate_has_failed_is_drawn_without_one(delivery, start):
    failed = PageQuality.objects.last()
    PageQuality.objects.filter(pk=failed.pk).delete()
    recount([failed.document_id])
    check = start()
    lines = list(check.lines.all())
    assert sorted(line.text for line in lines) == sorted(TRUTH)
    assert sum(line.probability for line in lines) == pytest.approx(1)
    assert Report(check).reservations[0].startswith("1 page could not be searched for print")


def test_a_pass_that_is_not_all_the_vendors_or_rests_on_too_little_is_no_plain_pass(
    delivery, collection, start, finish, answer
):
    good = collection.documents.get(name=GOOD)
    TextLayer.objects.filter(page=good.pages.first()).update(source=Source.OCR)
    for document in collection.documents.all():
        finding = {"found_by": "pages", "kind": "gap", "message": f"A gap in {document.name}."}
        Finding.objects.create(collection=collection, upload=delivery, document=document, **finding)
    check = finish(start(good, 0.7))
    words = words_of(report_file(check))
    assert "Pass, with reservations." in words
    assert "not a verdict on a vendor's OCR: Pressmark itself read 1 of the 2 pages" in words
    assert (f"A gap in {GOOD}" in words, f"A gap in {BAD}" in words) == (True, False)

    for line in check.lines.filter(number__lte=6):
        check = answer(line, Outcome.UNREADABLE, "", supersedes=line.answer.pk)
    check = finish(check)
    assert (check.state, check.is_pass_withheld) == (State.UNDECIDED, True)
    words = words_of(report_file(check))
    assert "too many for a pass" in words
    assert 10 < float(re.search(r"such lines hold about (.*?)%", words)[1]) < 60


def test_what_a_field_does_to_a_line_is_no_error_and_a_stray_paste_is_refused(
    delivery, start, client_of
):
    check, reviewer = start(rule=Rule.EXACT), client_of("reviewer")
    check.lines.filter(number=1).update(text=" a\u0308\u00a0 \u1ffdb\tcon\u00ad", doubts=[])
    form = open_form(reviewer, check.lines.first().get_absolute_url(), "Not text")
    (shown,) = form.values["text"]
    assert shown.endswith("con-")
    assert "cannot hold" in form.send(reviewer, outcome="text", text="tide " * 300).text
    form.send(reviewer, outcome="text", text=f"{shown} \r\n")
    assert Answer.objects.get().count == (9, 0)
    AcceptanceCheck.objects.update(rule=Rule.READING.value)
    check.lines.filter(number=2).update(text="\u1ffdb", doubts=[])
    form = open_form(reviewer, check.lines.get(number=2).get_absolute_url(), "Not text")
    form.send(reviewer, outcome="text")
    assert Answer.objects.last().count == (2, 0)


def test_tries_that_were_given_up_or_ran_out_stay_on_record(
    delivery, collection, start, finish, answer, people, work
):
    undrawn = drawing.start_check(collection, delivery, 0.9, by=people["editor"])
    checking.end_check(undrawn, people["editor"])
    given_up = start()
    checking.end_check(given_up, people["owner"])
    with pytest.raises(InputError, match="already ended"):
        checking.end_check(given_up, people["editor"])
    with pytest.raises(InputError, match="takes no more lines"):
        answer(given_up.lines.first())
    assert not undrawn.lines.exists()

    check = start(delivery)
    AcceptanceCheck.objects.filter(pk=check.pk).update(draws=check.draws[:3])
    check = finish(check)
    assert check.state == State.UNDECIDED
    assert Report(check).other_checks == [given_up, undrawn]
    assert words_of(report_file(check), "//*[@id='other-checks']").count("given up") == 2
    given_up.refresh_from_db()
    assert "owner ended the check" in words_of(report_file(given_up))


def test_what_cannot_be_drawn_is_counted_and_plain_text_is_checked_on_its_page(
    audited, collection, upload, start, client_of
):
    with pytest.raises(InputError, match="No page here"):
        start()
    text = "\n".join(LINES[:ROWS]).encode()
    pages = {f"book/{n}.png": image(n) for n in (1, 2, 3)} | {"book/1.txt": text}
    upload(pages | {"typed.pdf": pdf(" ".join(LINES))})
    collection.documents.get(name="book").pages.filter(number=3).update(original=None)
    check = start()
    assert Report(check).reservations == [
        "The check covers 1 page. It says nothing of those where no line could be drawn: 1 page "
        "without a picture, 1 page without any text, 1 page of born-digital type, which is no OCR."
    ]
    shown = client_of("reviewer").get(check.lines.get(position=5).get_absolute_url()).text
    assert all(line in words_of(shown) for line in LINES[3:8])
    assert html.fromstring(shown).xpath("//details[@open]//img")
    for position, where in (
        (0, "before it, or between"),
        (5, "between it"),
        (ROWS - 1, "after it."),
    ):
        line = check.lines.get(position=position)
        assert f"left out {where}" in editor_for(line, line.page, None, None).note

    checking.end_check(check, None)
    PageQuality.objects.all().delete()
    VolumeQuality.objects.update(planned="")
    with pytest.raises(InputError, match="1 page has no estimate yet"):
        start()


def test_a_check_says_when_its_pages_are_no_longer_those_that_it_drew(
    delivery, collection, upload, start, answer, people, client_of
):
    check = start()
    upload(files(), name="box")
    assert Report(check).drift == (0, 0, 0)
    page = collection.documents.get(name=BAD).pages.first()
    delivered = page.layers.get()
    other = TextLayer.objects.filter(page__document__name=GOOD).first()
    other.pk, other.page, other.is_in_use = None, page, False
    other.save()
    choose_layer(page, other.pk, for_all_pages=False)
    assert "1 document has other pages or text" in words_of(report_file(check))
    choose_layer(page, delivered.pk, for_all_pages=False)
    upload({"more.pdf": pdf("tide")})
    assert Report(check).drift == (0, 0, 1)

    first, second = check.lines.filter(page__document__name=BAD)[:2]
    for line in check.lines.filter(number__lt=second.number):
        answer(line)
    answer(first, text="quokka", supersedes=first.answer.pk)
    reviewer, home = client_of("reviewer"), check.get_absolute_url()

    def assert_nothing_of_it_shows():
        assert Report(check).drift == (0, 1, 1)
        page = reviewer.get(f"{home}next/", follow=True).text
        assert "no line may be skipped" in page
        listed = reviewer.get(f"/api/v1{home}drawn-lines/").text
        check.refresh_from_db()
        for shown in (page, listed, report_file(check)):
            assert not any(word in shown for word in (BAD, "quokka", first.text, TRUTH[first.text]))
        assert reviewer.get(second.get_absolute_url()).status_code == 404
        assert reviewer.get(f"/api/v1{second.get_absolute_url()}image/").status_code == 404

    deletion = bin.delete(page.document, by=None)
    assert_nothing_of_it_shows()
    restored = bin.restore(deletion)
    assert checking.deal(check, people["reviewer"])[0] == second
    delete_for_good(restored)
    assert_nothing_of_it_shows()
    for rows in (DrawnLine.objects.filter(page=None), Answer.objects.filter(line__page=None)):
        assert set(rows.values_list("text", flat=True)) == {""}


def test_the_api_does_the_same(delivery, collection, client_of, work):
    editor, api = client_of("editor"), f"/api/v1/collections/{collection.pk}/acceptance-checks/"

    def post(path, **body):
        return editor.post(api + path, body, content_type="application/json")

    bad = collection.documents.get(name=BAD)
    assert post("", required=0.98, upload=delivery.pk, document=bad.pk).status_code == 400
    assert "100%" in post("", required=100).json()["required"][0]
    started = post("", required=0.98, rule="exact", document=bad.pk)
    assert (started.status_code, started.json()["state"]) == (202, "drawing")
    pk = started.json()["id"]
    assert post(f"{pk}/deal/").json() == {"line": None}
    work()
    line = post(f"{pk}/deal/").json()["line"]
    assert line["document"] == bad.pk
    path = f"{pk}/drawn-lines/{line['id']}/"
    assert editor.get(f"{api}{path}image/")["Content-Type"] == "image/jpeg"
    first = post(f"{path}answer/", text=line["text"].swapcase()).json()
    assert first["errors"] > 10
    assert post(f"{path}answer/", text=line["text"]).status_code == 400
    assert post(f"{path}answer/", text=line["text"], supersedes=first["id"]).json()["errors"] == 0
    (checked,) = editor.get(f"{api}{pk}/drawn-lines/?checked=true").json()["results"]
    assert len(checked["answers"]) == 2
    (volume,) = editor.get(f"{api}{pk}/volumes-to-redo/").json()["results"]
    assert (volume["name"], volume["estimated_accuracy"] < 0.98) == (BAD, True)
    ended = post(f"{pk}/end/").json()
    assert (ended["state"], ended["ended_by"], ended["lines_counted"]) == ("undecided", "editor", 1)


def test_no_frame_is_drawn_from_boxes_that_were_made_for_another_picture(delivery, start, people):
    Page.objects.update(width=2 * F("width"))
    lines = start().lines.exclude(text="")

    assert {line.box for line in lines} == {None}
    shown = editor_for(line := lines.get(text=LINES[3]), line.page, people["reviewer"], None)
    assert (shown.picture_url, shown.before) == ("", LINES[1:3])
    assert "between it and the next line" in shown.note
