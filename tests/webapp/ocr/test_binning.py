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


def test_an_output_lasts_as_long_as_any_report_on_it(scored, people, work):
    old, editor = scored(), people["editor"]
    test_set = old.test_set
    correct_page(test_set.pages.first(), text="the harb0ur", based_on=1, by=editor)
    (new,) = rescore(test_set, by=editor)
    deletion = bin.delete(new, by=None)
    assert list(outdated_runs(test_set)) == [old]
    delete_for_good(old)
    assert test_set.uploads.count() == 1
    bin.restore(deletion)
    work()
    assert test_set.uploads.count() == 2
    assert test_set.test_runs.get().pages.last().char_errors == 0
    bin.delete(new, by=None)
    empty_all_bins()
    assert models.TextUpload.objects.count() == 1
