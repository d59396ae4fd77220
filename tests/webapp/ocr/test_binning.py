import pytest

from tests.bin import delete_for_good, empty_all_bins, in_the_bin
from webapp.collections import bin
from webapp.ocr import models
from webapp.ocr.corrections import correct_page
from webapp.ocr.rescoring import outdated_runs, rescore


def test_a_test_run_and_its_set_come_back_whole(scored, client_of, collection):
    test_run, owner = scored(), client_of("owner")
    test_set, report = test_run.test_set, f"/api/v1/test-runs/{test_run.pk}/"
    with in_the_bin(test_run, owner):
        assert owner.get(report).status_code == owner.get(f"{report}pages/").status_code == 404
        assert "Reader" not in owner.get(test_set.get_absolute_url()).text
        assert (test_set.uploads.count(), collection.runs.count()) == (1, 1)
        with in_the_bin(test_set, owner) as deletion:
            assert list(collection.deletions.all()) == [deletion]
            assert owner.get(f"/api/v1/test-sets/{test_set.pk}/").status_code == 404
            assert not collection.runs.exists()
    bin.delete(test_run, by=None)
    delete_for_good(test_set)
    assert not models.TestSet.objects.exists()


@pytest.fixture
def rescored(scored, people, work):
    old, editor = scored(), people["editor"]
    correct_page(old.test_set.pages.first(), text="the harb0ur", based_on=1, by=editor)
    (new,) = rescore(old.test_set, by=editor)
    work()
    return old, new


@pytest.mark.parametrize("which", [0, 1], ids=["earlier report", "later report"])
def test_a_rescored_run_goes_whole(rescored, client_of, which):
    test_run, owner = rescored[which], client_of("owner")
    test_set = test_run.test_set
    assert "all 2 reports" in owner.get(f"{test_run.get_absolute_url()}delete/").text
    with in_the_bin(test_run, owner):
        assert (test_set.test_runs.count(), outdated_runs(test_set)) == (0, [])
        assert test_set.uploads.get().kind == "truth"
    delete_for_good(test_run)
    assert not models.TestRun.objects.exists()
    assert models.TextUpload.objects.get().kind == "truth"
    assert not models.PageText.objects.exclude(file=None).exists()


def test_a_report_that_was_deleted_singly_keeps_its_output(rescored, monkeypatch):
    old, new = rescored
    with monkeypatch.context() as as_in_the_first_release:
        as_in_the_first_release.setattr(models.TestRun, "reports", property(lambda run: [run]))
        deletion = bin.delete(new, by=None)
    delete_for_good(old)
    bin.restore(deletion)
    assert old.truth.test_set.test_runs.get().pages.last().output_text == "low tide"
    bin.delete(new, by=None)
    empty_all_bins()
    assert models.TextUpload.objects.count() == 1
