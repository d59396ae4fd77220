import pytest
from django.urls import reverse
from lxml import html

from webapp.collections.sections import sections
from webapp.genre.models import DocumentGenre
from webapp.ocr.models import TestSet as OcrSet
from webapp.pages.models import PageResult
from webapp.pages.tallies import recount
from webapp.records.models import DocumentRecord


def shown(client, url):
    answer = client.get(url, follow=True)
    assert answer.status_code == 200, url
    return html.fromstring(answer.text)


def test_each_tab_is_current_on_its_own_page_and_there_are_two_rows(collection, client_of):
    owner, seen, waiting = client_of("owner"), set(), [collection.get_absolute_url()]
    while waiting:
        page = shown(owner, url := waiting.pop())
        assert page.xpath("//header//a[@aria-current]/@href")[-1] == url
        assert len(page.xpath("//*[contains(@class, 'tabs')]")) <= 2
        seen.add(url)
        waiting = list({*waiting, *page.xpath("//*[contains(@class, 'tabs')]//a/@href")} - seen)
    for tab in (tab for section in sections() for tab in section.tabs):
        assert reverse(tab.route, args=[collection.pk, *filter(None, [tab.key])]) in seen


@pytest.mark.parametrize(
    ("path", "place"),
    [
        ("genres/own/", ["Catalogue", "Genres", "Labels"]),
        ("experiments/genre/new-study/", ["Catalogue", "Genres", "Experiments"]),
        ("footnotes/tables/", ["Contents", "Footnotes and tables", "Notes, tables, captions"]),
        ("review/contents/history/", ["Contents", "Footnotes and tables", "Labels"]),
        ("acceptance-checks/new/", ["OCR", "Acceptance checks"]),
        ("links/new/", ["Sharing"]),
    ],
)
def test_other_pages_stand_under_a_tab(collection, client_of, path, place):
    page = shown(client_of("owner"), collection.get_absolute_url() + path)
    assert page.xpath("//header//a[@aria-current]/text()") == place


def test_a_viewer_has_no_tab_that_would_be_refused(collection, client_of):
    page = shown(client_of("viewer"), collection.get_absolute_url())
    tabs = page.xpath("//*[contains(@class, 'tabs')]//a/text()")
    assert tabs == ["Overview", "Documents", "Catalogue", "Contents", "OCR", "Runs"]


def test_review_leads_through_each_kind_that_a_person_may_answer(upload, collection, client_of):
    home = collection.get_absolute_url()
    reviewer, editor = client_of("reviewer"), client_of("editor")
    assert "Nothing awaits review" in reviewer.get(f"{home}review/").text

    upload("clean.pdf", {"empty.pdf": b""})
    DocumentRecord.objects.update(needs_review=False)
    DocumentGenre.objects.update(needs_review=True)
    PageResult.objects.update(certainty=1)
    recount([collection.documents.get().pk])
    checks = [
        collection.acceptance_checks.create(required=0.99, seed=1, rule="exact", state=state)
        for state in ("pass", "open")
    ]
    sets = [OcrSet.objects.create(collection=collection, name=name) for name in ("Done", "Drawn")]
    for test_set in sets:
        test_set.truth_versions.create(number=1)
    sets[1].pages.create(name="1", uploaded_problem="awaiting_checking")

    def next_from(url, client=reviewer):
        return shown(client, url).get_element_by_id("next-review").get("href")

    review = shown(reviewer, f"{home}review/")
    assert review.xpath("//li/div/a/text()") == [
        *("1 genre", "1 open acceptance check", "1 page of ground truth to check", "1 open finding")
    ]
    genres, lines, drafts = review.xpath("//li/a/@href")
    assert review.get_element_by_id("start").get("href") == genres
    assert lines == f"{checks[1].get_absolute_url()}next/"
    assert drafts == f"{sets[1].get_absolute_url()}checking/"

    assert next_from(f"{home}review/records/") == lines
    assert next_from(f"{genres}?skip=1") == lines
    # Another check, or another set, comes before the next kind.
    assert next_from(checks[0].get_absolute_url()) == lines
    assert next_from(f"{sets[0].get_absolute_url()}checking/") == drafts

    sets[1].pages.update(is_removed=True)
    assert next_from(drafts) == genres
    assert (findings := next_from(drafts, editor)) == f"{home}findings/?state=open"
    assert next_from(findings, editor) == genres

    DocumentGenre.objects.update(needs_review=False)
    collection.acceptance_checks.update(state="pass")
    assert next_from(genres) == f"{home}review/"


def test_a_check_that_is_held_up_does_not_hide_the_next(collection, client_of):
    held_up, free = (
        collection.acceptance_checks.create(required=0.99, seed=1, rule="exact", state="open")
        for _ in range(2)
    )
    held_up.lines.create(number=1, probability=1, forecast_characters=1, forecast_errors=0)
    reviewer, review = client_of("reviewer"), f"{collection.get_absolute_url()}review/"
    lines = f"{free.get_absolute_url()}next/"
    assert shown(reviewer, review).xpath("//a[@id='start']/@href") == [lines]
    page = shown(reviewer, held_up.get_absolute_url())
    assert page.xpath("//a[@id='next-review']/@href") == [lines]

    free.delete()
    page = shown(reviewer, review)
    assert page.xpath("//li//a/text()") == ["1 open acceptance check"]


def test_folded_filters_show_what_is_in_use_and_each_can_be_removed(collection, client_of):
    url, viewer = f"{collection.get_absolute_url()}findings/", client_of("viewer")
    page = shown(viewer, f"{url}?q=%22tide%3C&state=open&kind=missing&page=2")
    assert page.xpath("//form[@role='search']/div/input/@value") == ['"tide<']
    assert page.xpath("//details[not(@open)]//select/@name") == ["kind", "state"]
    assert {one.text_content(): one.get("href") for one in page.find_class("chip")} == {
        "Remove Kind: Missing file": f"{url}?q=%22tide%3C&state=open",
        "Remove State: Open": f"{url}?q=%22tide%3C&kind=missing",
    }
    assert shown(viewer, f"{url}?state=lost").xpath("//details[@open]//*[@class='errorlist']")


def test_genres_come_before_the_records_that_depend_on_them(upload, collection, client_of):
    upload("clean.pdf")
    for model in (DocumentRecord, DocumentGenre):
        model.objects.update(needs_review=True)
    page = shown(client_of("reviewer"), f"{collection.get_absolute_url()}review/")
    assert page.xpath("//li/div/a/text()")[:2] == ["1 genre", "1 record"]
    assert page.xpath("//nav[@aria-label='Section']/a/text()")[1:3] == ["Genres", "Records"]


def test_ground_truth_to_check_leads_to_every_set_that_it_counts(collection, client_of):
    sets = [OcrSet.objects.create(collection=collection, name=name) for name in "ABC"]
    for test_set, names in zip(sets, ["1", "", "12"], strict=True):
        test_set.truth_versions.create(number=1)
        for name in names:
            test_set.pages.create(name=name, uploaded_problem="awaiting_checking")
    reviewer = client_of("reviewer")
    review = shown(reviewer, f"{collection.get_absolute_url()}review/")
    count = review.get_element_by_id("list-drafts")
    assert count.text == "3 pages of ground truth to check"
    listed = shown(reviewer, count.get("href")).xpath("//tbody//a[contains(@href, 'checking')]")
    assert {one.text: one.get("href") for one in listed} == {
        "1 page to check": f"{sets[0].get_absolute_url()}checking/",
        "2 pages to check": f"{sets[2].get_absolute_url()}checking/",
    }
    assert review.xpath("//a[@id='start']/@href") == [listed[-1].get("href")]
