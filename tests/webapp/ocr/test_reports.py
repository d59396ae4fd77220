import lxml.html
import pytest
from django.urls import reverse

from webapp.collections import sharing
from webapp.collections.models import Role
from webapp.ocr import filing
from webapp.ocr.reports import report_of

PERFECT = {"1.txt": "the harbour at dawn", "2.txt": "low tide"}


@pytest.fixture
def rerun(people, zipped, work):
    def file(earlier, output=PERFECT, **options):
        test_run = filing.file_test_run(
            earlier.test_set, engine="Rival", output=zipped(output), by=people["editor"], **options
        )
        work()
        return test_run

    return file


def html_of(response):
    assert response.status_code == 200
    return lxml.html.fromstring(response.content)


def comparison_page(collection, first, second):
    return reverse("ocr:compare", args=[collection.pk], query={"a": first.pk, "b": second.pk})


def test_the_report_gives_its_verdict_as_the_list_and_the_api_do(filed, work, client_of):
    test_run, client = filed(), client_of("viewer")
    test_run.levels = {"char_accuracy": 0.99}
    test_run.save()
    work()
    result = html_of(client.get(test_run.get_absolute_url())).find_class("verdict")[0]
    assert "is below the required 99%" in result.text_content()
    record = client.get(f"/api/v1/test-runs/{test_run.pk}/report/").json()
    assert (record["verdict"], record["char_errors"], record["truth_chars"]) == ("fail", 1, 27)
    assert client.get(f"/api/v1/test-runs/{test_run.pk}/").json()["verdict"] == "fail"


def test_no_report_is_given_while_the_run_is_scored(filed, client_of):
    test_run, client = filed(), client_of("viewer")
    assert report_of(test_run).verdict is None
    assert not html_of(client.get(test_run.get_absolute_url())).find_class("verdict")
    refused = client.get(f"/api/v1/test-runs/{test_run.pk}/report/export/csv/")
    assert refused.status_code == 400
    assert "still being scored" in refused.json()["detail"]


def test_every_link_of_a_report_and_a_comparison_opens(scored, rerun, client_of, collection):
    first, client = scored(), client_of("viewer")
    second = rerun(first, {"1.txt": "the harbour & dawn", "stray.txt": "x"})
    first.test_set.pages.filter(name="1").update(conditions={"font": "A & B"})
    for address in (second.get_absolute_url(), comparison_page(collection, first, second)):
        html = html_of(client.get(address))
        assert not html.xpath("//*[@style]")
        links = html.xpath("//main//a[starts-with(@href, '/')]/@href")
        assert any("/places/" in link for link in links)
        assert {client.get(link).status_code for link in links} == {200}


def test_a_group_of_a_breakdown_leads_to_its_pages(scored, client_of):
    test_run, client = scored(), client_of("viewer")
    test_run.test_set.pages.filter(name="2").update(conditions={"font": "Roman", "0": "x"})
    for condition in ("font", "0"):
        html = html_of(client.get(test_run.get_absolute_url(), {"by": condition}))
        links = html.xpath("//table[@class='breakdown']//a/@href")
        assert all(f"condition={condition}" in link for link in links)
        listed = [[row.name for row in client.get(link).context["listing"].page] for link in links]
        assert listed == [["2"], ["1"]]


def test_the_exported_html_marks_the_worst_page(scored, client_of):
    response = client_of("viewer").get(f"/api/v1/test-runs/{scored().pk}/report/export/html/")
    assert response["Content-Disposition"].startswith("attachment")
    assert html_of(response).xpath("//td/del/text() | //td/ins/text()") == ["o", "0"]


def test_runs_of_two_test_sets_are_compared_on_common_pages_with_a_warning(scored, client_of):
    first = scored({"1.txt": "cat", "2.txt": "dog"}, {"1.txt": "eat", "2.txt": "d0g"})
    second = scored({"1.txt": "cat"}, {"1.txt": "cat"})
    address = f"/api/v1/test-runs/{second.pk}/comparison/?baseline={first.pk}"
    record = client_of("viewer").get(address).json()
    assert record["changes"]["char_accuracy"]["difference"] == pytest.approx(1 / 3)
    assert [(each["truth"], each["more_errors"]) for each in record["confusions"]] == [("c", -1)]
    assert "different ground truth" in record["warnings"][0]


def test_runs_with_nothing_in_common_get_a_message(scored, client_of, collection):
    address = comparison_page(collection, scored(), scored({"x.txt": "a"}, {"x.txt": "a"}))
    assert "no scored page in common" in html_of(client_of("viewer").get(address)).text_content()


def test_every_member_and_no_outsider_reads_reports(scored, rerun, client_of, collection):
    first = scored()
    second = rerun(first)
    calls = ("report", "report/export/xlsx", "comparison", "comparison/export/html")
    addresses = [f"/api/v1/test-runs/{second.pk}/{call}/?baseline={first.pk}" for call in calls]
    addresses += [comparison_page(collection, first, second), f"{first.get_absolute_url()}pages/"]
    for name, status in [*((role, 200) for role in Role), ("outsider", 404)]:
        client = client_of(name)
        assert {client.get(address).status_code for address in addresses} == {status}, name


def test_a_run_of_another_collection_cannot_be_compared(scored, client_of, people, collection):
    own, foreign = scored(), scored()
    foreign.test_set.collection = sharing.create_collection("Other", people["viewer"])
    foreign.test_set.save()
    client = client_of("viewer")
    html = html_of(client.get(comparison_page(collection, foreign, own)))
    assert "no such run" in html.text_content()
    assert not html.find_class("verdict")
    for call in ("comparison", "comparison/export/csv"):
        address = f"/api/v1/test-runs/{own.pk}/{call}/"
        assert client.get(address, {"baseline": foreign.pk}).status_code == 404
        assert client.get(address, {"baseline": 10**30}).status_code == 404
        assert client.get(address).status_code == 400
