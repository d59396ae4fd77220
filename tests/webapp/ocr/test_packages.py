import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from engine.errors import InputError
from tests.webapp.ocr.conftest import png
from tests.workspaces import ENGINES, UNCLEAR, WORKSPACE, alto, package
from webapp.ocr import filing, receiving, rescoring, tasks
from webapp.ocr.reports import report_of
from webapp.runs.tasks import Workbench

TRUTH = {"scan_a.gt.txt": "ebb", "scan_b.gt.txt": "flow"}
RUNS = {"Tesseract ocrd-tesserocr 0.8.3 (frk)": 1, "ANY": 3}


def errors_by_run(test_set):
    return {str(run): report_of(run).sums.char_errors for run in test_set.test_runs.all()}


@pytest.fixture
def work(work):
    """Reading a package queues further runs."""
    return lambda: (work(), work())


@pytest.fixture
def make(collection, people, zipped):
    return lambda files, **options: filing.make_test_set(
        collection, name="Kant", truth=zipped(files), by=people["editor"], **options
    )


def test_a_workspace_becomes_a_set_and_files_each_engine_once(make, sandbox, work, client_of):
    test_set = make(package(WORKSPACE, folder="kant/") | {"kant/IMG/scan_b.png": png()})
    task, item = tasks.ReadTexts(), test_set.truth_upload.run.stages.first().items.get()
    with Workbench(sandbox, task.limits, lambda: None) as workbench:
        slower = task.compute(item, workbench)
    work()
    task.store(item, slower)
    assert (errors_by_run(test_set), test_set.test_runs.count()) == (RUNS, 2)
    assert [(p.name, p.has_image) for p in test_set.pages.all()] == [
        ("scan_a", False),
        ("scan_b", True),
    ]
    page = client_of("viewer").get(test_set.get_absolute_url()).text
    assert "The ground truth is the file group “OCR-D-GT-PAGE”" in page
    assert page.count("No run: it holds only layout") == 2


def test_an_unclear_truth_is_chosen_once_on_the_sets_page(make, work, client_of, people):
    conditions = SimpleUploadedFile("c.csv", b"page,font\nscan_a,Fraktur")
    test_set, client = make(package(UNCLEAR), conditions=conditions), client_of("editor")
    work()
    assert "Name one of these: KEYED" in test_set.truth_upload.run.error
    assert '<option value="KEYED">' in client.get(test_set.get_absolute_url()).text
    address = reverse("ocr:name-truth-group", args=[test_set.collection_id, test_set.pk])
    client.post(address, {"group": "KEYED"})
    filing.name_truth_group(test_set, "KEYED", by=people["editor"])
    work()
    assert (errors_by_run(test_set), test_set.collection.runs.count()) == (RUNS, 4)
    assert test_set.pages.first().conditions == {"font": "Fraktur"}
    with pytest.raises(InputError, match="settled"):
        filing.name_truth_group(test_set, "OCR-D-OCR-ANY", by=people["editor"])


def test_a_mistyped_group_is_put_right_through_the_api(make, work, client_of):
    test_set, client = make(package(UNCLEAR), truth_group="KEYD"), client_of("editor")
    work()
    address = reverse("api:test-set-detail", args=[test_set.pk])
    assert "no texts in a file group “KEYD”" in client.get(address).json()["error"]
    for group, status in ("none", 400), ("KEYED", 200):
        answer = client.patch(address, {"truth_group": group}, content_type="application/json")
        assert answer.status_code == status
    work()
    assert client.get(address).json()["state"] == "finished"
    assert errors_by_run(test_set) == RUNS


def test_an_output_with_several_engines_files_each_and_rescoring_adds_none(scored, people, work):
    test_run = scored(TRUTH, package(WORKSPACE))
    assert errors_by_run(test_run.test_set) == RUNS
    assert "was filed as “Reader 2”" in test_run.notes[-1]
    rescoring.rescore(test_run.test_set, by=people["editor"], foldings=["case"])
    work()
    assert (errors_by_run(test_run.test_set), test_run.test_set.test_runs.count()) == (RUNS, 4)


def test_one_group_of_an_output_can_be_named(make, zipped, people, work):
    test_set, output = make(TRUTH), zipped(package(ENGINES))
    filing.file_test_run(
        test_set, engine="E", output=output, output_group="OCR-D-OCR-ANY", by=people["editor"]
    )
    work()
    assert errors_by_run(test_set) == {"E": 3}


def test_a_packaged_truth_pairs_with_output_named_after_its_images(scored):
    truth = package({"GT": [alto("ebb"), alto("flow")]}) | {"bagit.txt": "BagIt-Version: 1.0"}
    test_run = scored(truth, {"scan_a.txt": "ebb", "scan_b.txt": "flaw"})
    assert list(test_run.pages.values_list("name", "char_errors")) == [("scan_a", 0), ("scan_b", 1)]


def test_a_run_in_which_nothing_pairs_names_its_broken_mets_and_has_no_figure(scored, client_of):
    test_run = scored(TRUTH, {"x.txt": "ebb", "y.txt": "flow", "mets.xml": "<mets><cut"})
    assert (test_run.run.state, report_of(test_run).counts) == ("failed", None)
    assert test_run.output.files.get(path="mets.xml").outcome == "refused"
    page = client_of("viewer").get(test_run.get_absolute_url()).text
    assert "Nothing was scored" in page
    assert "mets.xml: This XML is broken" in page


def test_a_table_beside_the_output_outranks_the_one_in_it(make, zipped, work, client_of):
    test_set, client = make(TRUTH), client_of("editor")
    output = {"x.txt": "ebb", "y.txt": "flow", "names.csv": "truth,output\nscan_a,y\nscan_b,x"}
    table = SimpleUploadedFile("t.csv", b"truth,output\nscan_a,x\nscan_b,y\nscan_c,z")
    address = reverse("api:test-set-run-list", args=[test_set.pk])
    client.post(address, {"engine": "Beside", "output": zipped(output), "names": table})
    client.post(address, {"engine": "Inside", "output": zipped(output)})
    work()
    inside, beside = client.get(address).json()["results"]
    assert (inside["char_errors"], beside["char_errors"]) == (8, 0)
    assert "line 4 (no ground truth is called “scan_c”" in beside["notes"][0]


def test_files_that_an_earlier_release_read_without_their_mets_can_be_rescored(
    filed, work, people, monkeypatch
):
    truth = package(UNCLEAR) | TRUTH
    with monkeypatch.context() as earlier:
        earlier.setattr(receiving, "SIDES", {})
        test_set = filed(truth, package({"FULLTEXT": [alto("ebb"), alto("flaw")]})).test_set
        work()
    test_set.uploads.update(reading=1)
    test_set.test_runs.update(reading=1)
    [rescored] = rescoring.rescore(test_set, by=people["editor"])
    work()
    assert rescored.pages.get(name="scan_b").char_errors == 1
