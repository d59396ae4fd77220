"""What an earlier release read keeps its figures, and is read again for any new report."""

import pytest

from webapp.ocr import filing, models
from webapp.ocr.corrections import correct_page
from webapp.ocr.full_reports import compare_runs
from webapp.ocr.rescoring import outdated_runs, rescore
from webapp.ocr.standings import boards_of

TRUTH = {"1.txt": "low tide", "2.txt": "mast", "3.txt": "rope"}
MISREAD = {"1.txt": "l o w tide", "2.txt": "m a s t", "3.txt": "rope"}


def as_first_release(upload, stored_as):
    """It holds the texts that it was given, as if misread from the file of `stored_as`."""
    models.TextUpload.objects.filter(pk=upload.pk).update(reading=1, original=stored_as.original)
    sizes = dict(zip(upload.files.all(), stored_as.files.all(), strict=True))
    for file, real in sizes.items():
        upload.files.filter(pk=file.pk).update(size_bytes=real.size_bytes)
    upload.test_set.test_runs.update(reading=1)


@pytest.fixture
def old(scored):
    """A perfect output, of which one page and two pages of the truth were misread."""
    old, real = scored(MISREAD, TRUTH | {"3.txt": "r o p e"}), scored(TRUTH, TRUTH)
    as_first_release(old.test_set.truth_upload, real.test_set.truth_upload)
    as_first_release(old.output, real.output)
    return old.test_set.test_runs.get()


def errors(test_run):
    return list(test_run.pages.values_list("char_errors", flat=True))


def test_rescoring_reads_both_sides_again_and_the_old_report_stays(old, client_of, work):
    client, test_set, api = client_of("editor"), old.test_set, f"/api/v1/test-runs/{old.pk}"
    addresses = [f"{api}/report/", *(f"{api}/pages/{page.pk}/" for page in old.pages.all())]
    before = [client.get(address).json() for address in addresses]
    for address in old.get_absolute_url(), test_set.get_absolute_url():
        assert 'id="rescore"' in client.get(address).text
    for _ in range(2):
        client.post(f"{test_set.get_absolute_url()}rescore/")
    work()
    new, _ = test_set.test_runs.all()
    assert (errors(old), errors(new)) == ([2, 3, 3], [0, 0, 0])
    assert [client.get(address).json() for address in addresses] == before
    assert (new.truth.number, outdated_runs(test_set)) == (2, [])
    assert [text.text for text in old.truth.texts().values()] == list(MISREAD.values())
    assert "changed 2 pages" in client.get(f"{test_set.get_absolute_url()}versions/").text
    report = client.get(old.get_absolute_url()).text
    assert ("rescoring may give others" in report, 'id="rescore"' in report) == (True, False)


def test_a_persons_correction_is_kept(old, people, work):
    by = people["editor"]
    correct_page(old.test_set.pages.first(), text="high tide", based_on=1, by=by)
    (new,) = rescore(old.test_set, by=by)
    work()
    assert [page.truth_text for page in new.pages.all()] == ["high tide", "mast", "rope"]


def test_a_new_run_on_an_old_set_gets_todays_truth(old, people, zipped, work):
    test_set, by = old.test_set, people["editor"]
    runs = [filing.file_test_run(test_set, engine=e, output=zipped(TRUTH), by=by) for e in "AB"]
    work()
    assert list(map(errors, runs)) == [[0, 0, 0]] * 2
    assert (test_set.truth.number, outdated_runs(test_set)) == (2, [old])


def test_old_and_new_readings_of_one_truth_are_not_mixed(scored, people, zipped, work):
    old = scored(TRUTH, MISREAD)
    as_first_release(old.output, old.output)
    test_set = old.test_set
    filing.file_test_run(test_set, engine="New", output=zipped(TRUTH), by=people["editor"])
    work()
    new, old = test_set.test_runs.all()
    assert [board.test_runs for board in boards_of(test_set)] == [[new], [old]]
    assert "Reader 2 were read by an earlier release" in compare_runs(old, new).warnings[0]


def test_names_that_were_garbled_on_both_sides_still_pair(scored, people, work):
    old, real = (
        scored({"m”we.txt": "a"}, {"m”we.txt": "a", "x.txt": ""}),
        scored({"möwe.txt": "a"}, {"möwe.txt": "a", "x.txt": ""}),
    )
    as_first_release(old.test_set.truth_upload, real.test_set.truth_upload)
    as_first_release(old.output, real.output)
    (new,) = rescore(old.test_set, by=people["editor"])
    work()
    assert new.pages.values_list("name", "char_errors")[0] == ("möwe", 0)


def test_a_correction_in_a_script_without_spaces_is_compared_as_outputs_now_are(
    scored, people, work
):
    test_set, by = scored({"1.txt": "x"}, {"1.txt": "海の\n上で"}).test_set, people["editor"]
    version = correct_page(test_set.pages.get(), text="y", based_on=1, by=by)
    models.PageText.objects.filter(pk=version.text_id).update(text="海の\n上で")
    (new,) = rescore(test_set, by=by)
    work()
    assert (errors(new), test_set.pages.get().text.text) == ([0], "海の\n上で")


@pytest.mark.parametrize("encoding", ["cp850", "mac-roman", "cp1252"])
def test_a_file_is_read_again_in_the_encoding_that_it_was_read_in(
    people, collection, zipped, work, encoding
):
    text, by = "Muñoz papers", people["editor"]
    truth = zipped({"1.txt": text.encode(encoding)})
    test_set = filing.make_test_set(collection, name="Old", truth=truth, encoding=encoding, by=by)
    filing.file_test_run(test_set, engine="A", output=zipped({"1.txt": text}), by=by)
    work()
    models.TextUpload.objects.update(reading=1, encoding="")
    test_set.test_runs.update(reading=1)
    (new,) = rescore(test_set, by=by)
    work()
    assert (errors(new), test_set.pages.get().text.text) == ([0], text)
    assert test_set.truth_upload.files.get().outcome == "added"
