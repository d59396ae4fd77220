import csv
import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile


def test_a_run_may_be_filed_before_the_truth_has_been_read(client_of, collection, zipped, work):
    client = client_of("editor")
    truth = {"name": "Logs", "truth": zipped({"a.gt.txt": "low tide"})}
    made = client.post(f"/api/v1/collections/{collection.pk}/test-sets/", truth)
    runs = f"/api/v1/test-sets/{made.json()['id']}/runs/"
    given = {"engine": "Reader", "version": "2", "output": zipped({"out/A.txt": "low tido"})}
    filed = client.post(
        runs, given | {"timings": SimpleUploadedFile("t.csv", b"page,seconds\na,2")}
    )
    assert (made.status_code, filed.status_code) == (201, 201)
    assert (filed.json()["state"], filed.json()["char_accuracy"]) == ("queued", None)
    work()
    [run] = client.get(runs).json()["results"]
    assert (run["state"], run["char_accuracy"], run["word_accuracy"]) == ("finished", 0.875, 0.5)
    assert filed["Location"] == filed.json()["report_url"]
    assert "87.50%" in client.get(filed["Location"]).text
    assert collection.test_sets.get().test_runs.get().pages.get().seconds == 2


def test_a_missing_field_is_named(scored, client_of):
    response = client_of("editor").post(f"/api/v1/test-sets/{scored().test_set_id}/runs/")
    assert response.json().keys() == {"engine", "output"}


def test_a_page_comes_with_its_texts_and_differences(scored, client_of):
    test_run = scored()
    address = f"/api/v1/test-runs/{test_run.pk}/pages/{test_run.pages.first().pk}/"
    page = client_of("viewer").get(address).json()
    [[a, b, c, d]] = page["differences"]
    assert (page["truth_text"][a:b], page["output_text"][c:d]) == ("o", "0")


def test_the_export_keeps_negative_accuracy_and_names_as_text(scored, client_of):
    test_run = scored({"=1+1.txt": "a", "b.txt": "b"}, {"=1+1.txt": "xyz"})
    response = client_of("viewer").get(f"/api/v1/test-runs/{test_run.pk}/pages/export/csv/")
    rows = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))
    assert [(row["name"], float(row["char_accuracy"]), row["problem"]) for row in rows] == [
        ("'=1+1", -2, ""),
        ("b", 0, "missing_output"),
    ]


def test_only_names_can_be_changed(scored, client_of):
    test_run = scored()
    change = {"engine": "Scribe", "test_set": 99, "char_errors": 0}
    address = f"/api/v1/test-runs/{test_run.pk}/"
    run = client_of("editor").patch(address, change, content_type="application/json").json()
    assert (run["engine"], run["test_set"], run["char_errors"]) == (
        "Scribe",
        test_run.test_set_id,
        1,
    )


def test_an_uploads_files_and_its_original_can_be_fetched(scored, client_of):
    client = client_of("viewer")
    upload = client.get(f"/api/v1/test-sets/{scored().test_set_id}/").json()["truth_upload"]
    files = f"/api/v1/text-uploads/{upload}/files/"
    paths = [file["path"] for file in client.get(files).json()["results"]]
    original = zipfile.ZipFile(io.BytesIO(client.get(f"{files}original/").getvalue()))
    assert paths == original.namelist() == ["gt/1.gt.txt", "gt/2.gt.txt"]


def test_an_encoding_can_be_named_for_texts_and_tables(client_of, collection, zipped, work):
    client, word = client_of("editor"), "łódź".encode("cp1250")
    truth = zipped({"a.txt": word, "conditions.csv": b"page,place\na," + word})
    sets, named = f"/api/v1/collections/{collection.pk}/test-sets/", {"encoding": "cp1250"}
    made = client.post(sets, {"name": "Logs", "truth": truth} | named).json()
    runs = f"/api/v1/test-sets/{made['id']}/runs/"
    client.post(runs, {"engine": "E", "output": zipped({"a.txt": word})} | named)
    work()
    page = collection.test_sets.get().test_runs.get().pages.get()
    assert [page.truth_text, page.output_text, page.conditions["place"]] == ["łódź"] * 3
    wrong = client.post(runs, {"engine": "E", "output": zipped({}), "encoding": "tide"})
    assert (wrong.status_code, "no encoding “tide”" in wrong.json()["detail"]) == (400, True)
