from lxml import html

from webapp.ocr.views.pages import ROWS_PER_SCREEN


def document(response):
    assert response.status_code == 200
    return html.fromstring(response.text)


def words(element):
    return " ".join(element.text_content().split())


def first_page(client, test_run, query=""):
    address = f"{test_run.get_absolute_url()}pages/{test_run.pages.first().pk}/{query}"
    return document(client.get(address)).find_class("comparison")[0]


def test_from_the_forms_to_the_report(client_of, collection, zipped, work):
    client = client_of("editor")
    truth = {"name": "Logs", "truth": zipped({"a.txt": "tide", "b.txt": "mast"})}
    test_set = client.post(f"/collections/{collection.pk}/ocr/sets/new/", truth).url
    output = {"engine": "Reader", "output": zipped({"a.txt": "tido"})}
    report = client.post(f"{test_set}runs/new/", output).url
    waiting = document(client.get(report)).get_element_by_id("report")
    assert waiting.get("hx-get")
    assert "accuracy" not in words(waiting)
    work()
    finished = words(document(client.get(report)))
    assert "37.50%" in finished
    assert "Missing output" in finished
    for address in (test_set, f"/collections/{collection.pk}/ocr/", collection.get_absolute_url()):
        shown = words(document(client.get(address)))
        assert "37.50%" in shown
        assert "Missing output: 1" in shown


def test_a_form_without_files_makes_nothing(client_of, collection):
    response = client_of("editor").post(
        f"/collections/{collection.pk}/ocr/sets/new/", {"name": "x"}
    )
    assert "Choose ground truth, or page images" in response.text
    assert not collection.test_sets.exists()


def test_pages_sort_worst_first_with_negative_and_undefined_accuracy(scored, client_of):
    truth = {"blank.txt": "", "fine.txt": "ab", "wild.txt": "a"}
    test_run = scored(truth, {"blank.txt": "", "fine.txt": "ab", "wild.txt": "xyz"})
    page = document(
        client_of("viewer").get(f"{test_run.get_absolute_url()}pages/?sort=char_accuracy")
    )
    shown = [(words(row[0]), words(row[1])) for row in page.xpath("//tbody/tr")]
    assert shown == [("wild", "<0"), ("fine", "100.00%"), ("blank", "undefined")]


def test_each_file_shows_its_outcome_and_encoding(scored, client_of):
    truth = {"a.txt": "été".encode("utf-16"), "a.png": "", "b.xml": "<alto><cut"}
    test_set = scored(truth).test_set
    address = f"{test_set.get_absolute_url()}uploads/{test_set.truth_upload.pk}/"
    rows = document(client_of("viewer").get(address)).xpath("//tbody/tr")
    assert [[words(cell) for cell in (row[0], row[1], row[3])] for row in rows] == [
        ["a.png", "Refused", ""],
        ["a.txt", "Added", "UTF-16"],
        ["b.xml", "Refused", ""],
    ]
    assert "XML" in words(rows[2])


def test_differences_are_marked_and_users_text_stays_text(scored, client_of):
    test_run = scored({"a.txt": "a <b>c</b> &"}, {"a.txt": "a <b>x</b> &<i>"})
    table = first_page(client_of("viewer"), test_run)
    assert [cell.text_content() for cell in table.iter("td")] == ["a <b>c</b> &", "a <b>x</b> &<i>"]
    assert [mark.text_content() for mark in table.iter("ins")] == ["x", "<i>"]
    assert [mark.text_content() for mark in table.iter("del")] == ["c", ""]


def test_an_invisible_difference_is_named_and_persian_runs_right_to_left(scored, client_of):
    test_run = scored({"a.txt": "می\u200cرود"}, {"a.txt": "میرود"})
    table = first_page(client_of("viewer"), test_run)
    assert table.xpath(".//del/abbr/text()") == ["ZWNJ"]
    assert table.xpath(".//td/@dir") == ["rtl", "rtl"]


def test_a_long_pair_is_paged_and_can_show_only_differences(scored, client_of):
    lines = "line\n" * ROWS_PER_SCREEN
    test_run = scored({"a.txt": f"{lines}end"}, {"a.txt": f"{lines}and"})
    client = client_of("viewer")
    assert len(first_page(client, test_run).xpath("tbody/tr")) == ROWS_PER_SCREEN
    for query in ("?page=2", "?show=differences"):
        numbers = first_page(client, test_run, query).xpath("tbody/tr/th/text()")
        assert numbers == [str(ROWS_PER_SCREEN + 1)]


def test_renaming(scored, client_of):
    test_run, client = scored(), client_of("editor")
    client.post(f"{test_run.get_absolute_url()}rename/", {"engine": "Scribe", "version": "3"})
    client.post(f"{test_run.test_set.get_absolute_url()}rename/", {"name": "Ledgers"})
    title = document(client.get(test_run.get_absolute_url())).findtext(".//title")
    assert title.startswith("Scribe 3 on Ledgers")


def test_deleting_a_run_keeps_the_truth_and_deleting_the_set_does_not(
    scored, client_of, collection
):
    test_run, client = scored(), client_of("owner")
    test_set = test_run.test_set
    client.post(f"{test_run.get_absolute_url()}delete/")
    assert not test_set.test_runs.exists()
    assert test_set.uploads.get().files.count() == 2
    client.post(f"{test_set.get_absolute_url()}delete/")
    assert not collection.test_sets.exists()
