import math

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.bin import delete_for_good
from webapp.ocr import filing, models, tasks
from webapp.ocr.reports import report_of
from webapp.runs import leases
from webapp.runs.lifecycle import cancel_run, retry_run
from webapp.runs.tasks import Workbench
from webapp.runs.worker import do_item, work_on


def report(test_run):
    test_run.refresh_from_db()
    return report_of(test_run)


def test_a_run_is_scored_with_an_item_for_each_pair(scored):
    test_run = scored()
    counts = report(test_run).counts
    assert (counts.truth_chars, counts.char_errors, counts.word_errors) == (27, 1, 1)
    assert report(test_run).is_complete
    items = test_run.run.stages.get(task_name="ocr.score").items
    assert [item.label for item in items.all()] == ["1", "2"]


def test_every_problem_is_listed_and_counted_by_its_rule(scored):
    truth = {f"{name}.txt": "four" for name in "abcd"} | {"e.xml": "<alto><cut", "a.png": ""}
    output = {
        "A.txt": "four",
        "c.xml": "<alto><cut",
        "d.txt": "four",
        "d.tsv": "",
        "z.txt": "stray",
    }
    test_run = scored(truth | {"f.txt": "", "f.gt.txt": ""}, output)
    assert list(test_run.pages.values_list("name", "problem", "char_errors")) == [
        ("a", "", 0),
        ("b", "missing_output", 4),
        ("c", "unreadable_output", 4),
        ("d", "ambiguous_output", 4),
        ("e", "unreadable_truth", None),
        ("f", "ambiguous_truth", None),
        ("z", "output_without_truth", None),
    ]
    assert report(test_run).counts.char_accuracy == 0.25
    assert not report(test_run).is_complete


def test_a_run_does_not_wait_for_the_truths_own_run(filed, worker, sandbox, work):
    test_run = filed()
    work_on(test_run.run_id, worker, sandbox, for_s=math.inf)
    assert report(test_run).counts.char_errors == 1
    work()
    assert test_run.test_set.truth_upload.files.count() == 2


def test_truth_that_two_workers_read_at_once_is_stored_once(filed, worker, sandbox, work):
    test_run = filed()
    task, item = tasks.ReadTexts(), test_run.test_set.truth_upload.run.stages.first().items.get()
    with Workbench(sandbox, task.limits, lambda: None) as workbench:
        slower = task.compute(item, workbench)
    work()
    task.store(item, slower)
    assert len(slower.files) == test_run.test_set.truth_upload.files.count() == 2


def test_a_cancelled_run_is_incomplete_until_it_is_resumed(filed, worker, sandbox, work):
    test_run = filed()
    while not report(test_run).scored_pages:
        do_item(leases.claim(test_run.run_id, worker), sandbox)
    assert report(test_run).counts is None
    cancel_run(test_run.run)
    assert (report(test_run).unscored_pages, report(test_run).is_complete) == (1, False)
    retry_run(test_run.run)
    work()
    assert (report(test_run).scored_pages, report(test_run).is_complete) == (2, True)


def test_a_page_that_cannot_be_scored_leads_from_the_report_to_its_reason(
    scored, people, zipped, work, client_of
):
    test_set, client = (
        scored({"a.txt": "x" * 60_000, "b.txt": "tide"}).test_set,
        client_of("viewer"),
    )
    output = zipped({"b.txt": "tide"})
    lengthening = SimpleUploadedFile("table.csv", b"from,to\nx," + b"y" * 20)
    test_run = filing.file_test_run(
        test_set, engine="E", output=output, folding_table=lengthening, by=people["editor"]
    )
    work()
    assert (report(test_run).verdict, test_run.run.state) == ("incomplete", "finished")
    assert test_run.run.get_absolute_url() in client.get(test_run.get_absolute_url()).text
    assert "Split it by page" in client.get(test_run.run.get_absolute_url()).text


def test_long_pairs_are_scored_as_long_items(scored, monkeypatch):
    monkeypatch.setattr(tasks, "LONG_PAIR", 20)
    test_run = scored()
    assert test_run.run.stages.last().items.get(is_long=True).label == "1"
    assert report(test_run).scored_pages == 2


def test_lone_files_pair_whatever_their_names_and_an_empty_output_is_valid(scored):
    test_run = scored(SimpleUploadedFile("a.gt.txt", b"tide"), SimpleUploadedFile("out.txt", b""))
    assert (report(test_run).counts.char_errors, report(test_run).problems) == (4, {})


def test_a_multi_page_output_is_shared_out_or_joined_as_the_truth_needs(scored):
    output = {"all.txt": "ebb\fflow"}
    shared = scored({"1.txt": "ebb", "2.txt": "flaw"}, output).pages.all()
    assert [(page.output_text, page.char_errors) for page in shared] == [("ebb", 0), ("flow", 1)]
    joined = scored({"book.txt": "ebb flaw"}, output).pages.get()
    assert (joined.output_text, joined.char_errors) == ("ebb\nflow", 1)


def test_a_damaged_zip_fails_the_run_by_name(scored):
    run = scored({"a.txt": "a"}, SimpleUploadedFile("out.zip", b"PK\x03\x04cut")).run
    assert run.state == "failed"
    assert run.error.startswith("out.zip: This ZIP is damaged")


def test_a_set_of_images_alone_fails_with_the_remedy(scored):
    assert "no ground truth" in scored({"a.png": ""}).run.error


def test_deleting_a_set_in_mid_run_leaves_nothing(filed, worker, sandbox, collection):
    test_run = filed()
    item = leases.claim(test_run.run_id, worker)
    delete_for_good(test_run.test_set)
    do_item(item, sandbox)
    assert not collection.runs.exists()
    assert not models.TextUpload.objects.exists()


def test_a_collection_with_reports_can_be_deleted(scored, collection):
    scored()
    collection.delete()
    assert not models.TextFile.objects.exists()
