"""Filing with options, required levels, the leaderboard and the history."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html

from tests.bin import delete_for_good
from webapp.ocr import filing
from webapp.ocr.corrections import correct_page


@pytest.fixture
def test_set(collection, people, zipped):
    truth = zipped({"a.txt": "Low tide 1"})
    return filing.make_test_set(collection, name="Logs", truth=truth, by=people["editor"])


@pytest.fixture
def file(test_set, client_of, zipped, work):
    """`file(engine, version, text, **options)` gives the scored test run."""
    client = client_of("editor")

    def by_api(engine, version, text, **options):
        given = {"engine": engine, "version": version, "output": zipped({"a.txt": text})}
        filed = client.post(f"/api/v1/test-sets/{test_set.pk}/runs/", given | options)
        work()
        return test_set.test_runs.get(pk=filed.json()["id"])

    return by_api


def boards(client, test_set, *columns):
    found = client.get(f"/api/v1/test-sets/{test_set.pk}/leaderboards/").json()["results"]
    return [[tuple(row[name] for name in columns) for row in each["standings"]] for each in found]


def test_a_runs_options_reach_its_score(file):
    options = {
        "foldings": ["case"],
        "folding_table": SimpleUploadedFile("own.csv", b"from,to\n|,1"),
        "reject_marker": "~",
        "timings": SimpleUploadedFile("t.csv", b"page,seconds\na.txt,2.5\nstray,1"),
    }
    test_run = file("Reader", "1", "LOW t~de |", **options)
    page = test_run.pages.get()
    assert (page.char_errors, page.measures["counts"]["rejects"], page.seconds) == (1, 1, 2.5)
    assert "fit no page: stray." in test_run.output.files.get(path="t.csv").reason


@pytest.mark.parametrize("field", ["timings", "folding_table"])
def test_a_wrong_table_is_named_and_files_nothing(test_set, client_of, zipped, field):
    given = {"engine": "E", "output": zipped({}), field: SimpleUploadedFile("t.csv", b"a,b\n1,2")}
    response = client_of("editor").post(f"/api/v1/test-sets/{test_set.pk}/runs/", given)
    assert response.json()["detail"].startswith("t.csv: ")
    assert not test_set.test_runs.exists()


def test_only_runs_with_the_same_truth_and_foldings_are_ranked_together(
    test_set, file, client_of, people
):
    file("Worst", "", "Lxx tide 1")
    file("Best", "", "Low tide 1")
    file("Equal", "", "Low tide 1", reject_marker="~")
    file("Folded", "", "low tide 1", foldings=["case"])
    correct_page(test_set.pages.get(), text="Low tide 2", based_on=1, by=people["editor"])
    file("Later", "", "Low tide 2")
    assert boards(client_of("viewer"), test_set, "rank", "engine") == [
        [(1, "Later")],
        [(1, "Best"), (1, "Equal"), (3, "Worst")],
        [(1, "Folded")],
    ]


def test_a_leaderboard_exports_its_own_runs_in_order(test_set, file, client_of):
    file("Worst", "", "Lxx tide 1"), file("Best", "", "Low tide 1")
    folded, client = file("Folded", "", "low tide 1", foldings=["case"]), client_of("viewer")

    def exported(address):
        [link] = html.fromstring(client.get(address).text).xpath("//a[.='JSON']/@href")
        rows = json.loads(client.get(link).getvalue())
        return [(row["rank"], row["engine"], row["foldings"]) for row in rows]

    plain = exported(test_set.get_absolute_url())
    assert plain == [(1, "Best", "no foldings"), (2, "Worst", "no foldings")]
    assert exported(folded.leaderboard_url) == [(1, "Folded", "folding case")]
    unknown = f"/api/v1/test-sets/{test_set.pk}/leaderboards/export/csv/?board={folded.pk + 1}"
    assert client.get(unknown).status_code == 404


def test_stale_levels_do_not_overwrite_newer_ones(test_set, client_of):
    client, address = client_of("editor"), f"{test_set.get_absolute_url()}levels/"
    opened = dict(html.fromstring(client.get(address).text).find_class("dialog")[0].form_values())
    stale = {"seen": opened["seen"]}
    client.post(address, stale | {"char_accuracy": 90})
    assert "not saved" in client.post(address, stale | {"word_accuracy": 80}, follow=True).text
    test_set.refresh_from_db()
    assert test_set.levels == {"char_accuracy": 0.9, "word_accuracy": None}


def test_the_history_follows_an_engine_in_order_of_filing(test_set, file, client_of):
    first, second = file("Reader", "9", "Lxx tide 1"), file("reader", "10", "Lox tide 1")
    file("Rival", "1", "Low tide 1")
    file("Reader", "10", "xxx", options="Hindi")
    page = html.fromstring(client_of("viewer").get(test_set.get_absolute_url()).text)
    [history] = page.find_class("history")
    assert history.xpath(".//*[@class='bar-chart']//td[2]/text()") == ["20.00%", "10.00%"]
    [change] = history.xpath(".//tbody//td/a")
    assert change.text == "+10.00"
    assert change.get("href").endswith(f"?a={first.pk}&b={second.pk}")


@pytest.mark.parametrize("level", ["nan", 98, -1])
def test_a_level_that_is_no_fraction_is_refused(test_set, client_of, level):
    address, change = f"/api/v1/test-sets/{test_set.pk}/", {"levels": {"char_accuracy": level}}
    assert client_of("editor").patch(address, change, "application/json").status_code == 400


def test_levels_judge_runs_on_the_current_truth_and_spare_older_reports(
    test_set, file, client_of, people
):
    client = client_of("editor")
    file("Good", "", "Lox tide 1")
    client.post(f"{test_set.get_absolute_url()}levels/", {"char_accuracy": "90"})
    file("Bad", "", "Lxx tide 1")
    assert boards(client, test_set, "verdict") == [[("pass",), ("fail",)]]
    assert 'value="90"' in client.get(f"{test_set.get_absolute_url()}levels/").text
    correct_page(test_set.pages.get(), text="Low tide 2", based_on=1, by=people["editor"])
    change = {"levels": {"word_accuracy": 1}, "judge_again": True}
    changed = client.patch(f"/api/v1/test-sets/{test_set.pk}/", change, "application/json")
    assert changed.json()["levels"] == {"char_accuracy": 0.9, "word_accuracy": 1}
    assert boards(client, test_set, "verdict") == [[("pass",), ("fail",)]]


@pytest.mark.parametrize("by_form", [True, False])
def test_a_verdict_outlasts_new_levels_unless_judged_again(test_set, file, client_of, by_form):
    client, page = client_of("editor"), test_set.get_absolute_url()
    file("Good", "", "Lox tide 1")
    for level in (90, 95):
        client.post(f"{page}levels/", {"char_accuracy": level})
    file("Same", "", "Lox tide 1")
    assert boards(client, test_set, "verdict") == [[("pass",), ("fail",)]]
    assert client.get(page).text.count("by earlier levels") == 1
    if by_form:
        link = html.fromstring(client.get(page).text).get_element_by_id("judge-again").get("href")
        form = html.fromstring(client.get(link).text).find_class("dialog")[0]
        client.post(link, dict(form.form_values()))
    else:
        client.patch(f"/api/v1/test-sets/{test_set.pk}/", {"judge_again": True}, "application/json")
    assert boards(client, test_set, "verdict") == [[("fail",), ("fail",)]]
    assert "by earlier levels" not in client.get(page).text


def test_the_form_takes_the_same_options_and_deleting_the_run_removes_its_uploads(
    test_set, client_of, zipped, work
):
    given = {
        "engine": "Reader",
        "output": zipped({"a.txt": "LOW TIDE 1"}),
        "foldings": ["case"],
        "timings": SimpleUploadedFile("t.csv", b"page,seconds\na,4"),
    }
    client_of("editor").post(f"{test_set.get_absolute_url()}runs/new/", given)
    work()
    test_run = test_set.test_runs.get()
    assert list(test_run.pages.values_list("char_errors", "seconds")) == [(0, 4)]
    delete_for_good(test_run)
    assert test_set.uploads.get().kind == "truth"


def test_other_foldings_make_a_leaderboard_of_their_own_and_both_follow_the_truth(
    test_set, file, client_of, people, work
):
    client, address = client_of("editor"), f"{test_set.get_absolute_url()}foldings/"
    file("Capitals", "", "LOW tide 1", reject_marker="~")
    file("Careless", "", "Lox tide 1")
    there = client.post(address, {"foldings": ["case"]}).url
    work()
    orders = [[("Careless",), ("Capitals",)], [("Capitals",), ("Careless",)]]
    assert boards(client, test_set, "engine") == orders
    assert "of the truth, folding case." in client.get(there).text
    assert test_set.test_runs.filter(rules__reject_marker="~").count() == 2
    assert "No output is left" in client.post(address, {"foldings": ["case"]}).text

    correct_page(test_set.pages.get(), text="Low tide 2", based_on=1, by=people["editor"])
    rescore = f"/api/v1/test-sets/{test_set.pk}/rescore/"
    started = client.post(rescore, {"foldings": ["case"]}, "application/json").json()
    assert [run["rules"]["foldings"] for run in started] == [["case"], ["case"]]
    assert [run["rules"]["foldings"] for run in client.post(rescore).json()] == [[], []]
    assert client.post(rescore).json() == []


def test_the_leaderboard_and_a_report_lead_to_the_comparison_that_decides(
    test_set, file, client_of
):
    client = client_of("viewer")
    second, best = file("Second", "", "Lox tide 1"), file("Best", "", "Low tide 1")
    page = html.fromstring(client.get(test_set.get_absolute_url()).text)
    lead = page.get_element_by_id("lead").text_content()
    assert "No verdict between Best and Second. A verdict needs at least 6 pages" in lead
    [gap] = page.xpath("//*[@id='leaderboard']//td/a")
    assert gap.text == "−10.00"
    assert gap.get("href").endswith(f"?a={best.pk}&b={second.pk}")
    report = html.fromstring(client.get(second.get_absolute_url()).text)
    placing = report.get_element_by_id("placing")
    assert placing.text_content() == "Ranked 2 of 2 on the leaderboard. Compare with Best"
    assert placing[-1].get("href") == gap.get("href")
