import csv
import io
import os
import subprocess
import sys

import pytest
from lxml import html

from engine.genre.experiments import REST
from tests.bin import empty_all_bins
from tests.support import ROOT
from webapp.collections import bin
from webapp.experiments.api.experiments import ExperimentSerializer
from webapp.experiments.models import Experiment, Part
from webapp.genre.models import DocumentGenre


@pytest.fixture
def start(post):
    def started(kind, **options):
        answer = post("editor", "experiments/", analysis="genre", kind=kind, options=options)
        assert answer.status_code == 202, answer.json()
        return Experiment.objects.get(pk=answer.json()["id"])

    return started


def api(experiment, rest=""):
    return f"/api/v1/collections/{experiment.collection_id}/experiments/{experiment.pk}/{rest}"


def exported(client, experiment):
    data = b"".join(client.get(api(experiment, "export/csv/")).streaming_content)
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_a_comparison_shows_progress_then_a_matrix_that_leads_to_the_documents(
    collection, labelled, client_of, work
):
    editor = client_of("editor")
    index = f"/collections/{collection.pk}/experiments/genre/"
    assert "No experiments yet" in editor.get(index).text
    options = {"methods": ["image", "language"], "seed": 0}
    url = editor.post(f"{index}new/comparison/", options).url
    assert "every 2s" in editor.get(url).text
    work()
    assert "100.0% right" in editor.get(index).text
    page = html.fromstring(editor.get(url).text)
    assert not page.xpath("//*[@hx-trigger]")
    (cell,) = page.xpath("//a[@title='Labelled Form, answered Form']")
    behind = html.fromstring(editor.get(url + cell.get("href")).text)
    forms = collection.documents.filter(path__startswith="form/")
    assert set(behind.xpath("//li[@class='tile']/a/@href")) == {d.get_absolute_url() for d in forms}
    rows = exported(editor, Experiment.objects.get())
    assert [(row["method"], row["documents"]) for row in rows] == [("image", "4")] * 3 + [
        ("language", "4")
    ] * 3
    assert not Part.objects.exists()

    bin.delete(forms.first(), by=None)
    assert "Deleted since" in editor.get(url + cell.get("href")).text


def test_experiments_take_the_chosen_genres_and_never_a_prediction(
    labelled, start, client_of, work
):
    unlabelled = DocumentGenre.objects.filter(genre="minutes").first()
    DocumentGenre.objects.filter(pk=unlabelled.pk).update(origin="predicted")
    binary = start("against-rest", target="form", methods=["image"])
    subset = start("subset", genres=["Sermon", "minutes"], methods=["image"])
    clusters = start("clusters")
    work()
    viewer = client_of("viewer")

    def classes(experiment):
        (method,) = viewer.get(api(experiment)).json()["result"]["methods"]
        return {one["label"]: one["support"] for one in method["by_genre"]}

    assert (binary.name, classes(binary)) == ("Form against the rest", {"form": 4, REST: 7})
    assert classes(subset) == {"Sermon": 4, "minutes": 3}
    assert "judge by precision and recall" in viewer.get(binary.get_absolute_url()).text
    assert "All documents" in viewer.get(clusters.get_absolute_url()).text
    assert len(exported(viewer, clusters)) == 3 * 4


def test_wrong_options_are_refused_with_their_cause(labelled, post):
    for kind, options, cause in [
        ("subset", {"genres": ["form"]}, "at least two genres"),
        ("against-rest", {"target": "thesis"}, "target"),
        ("comparison", {"method": "image"}, "is no option"),
        ("comparison", {"seed": [1]}, "seed"),
        ("tea-leaves", {}, "genre clusters"),
    ]:
        answer = post("editor", "experiments/", analysis="genre", kind=kind, options=options)
        assert (answer.status_code, cause in answer.text) == (400, True), answer.text
    assert not Experiment.objects.exists()


def test_a_collection_without_labels_is_told_to_get_some(collection, client_of, post):
    page = client_of("editor").get(f"/collections/{collection.pk}/experiments/genre/new/subset/")
    answer = post("editor", "experiments/", analysis="genre", kind="clusters")
    assert ("Import labels" in page.text, "Import labels" in answer.text) == (True, True)


def test_too_few_groups_end_the_experiment_with_the_reason(
    collection, labelled, start, client_of, work
):
    collection.documents.update(group="one series")
    experiment = start("comparison")
    work()
    viewer = client_of("viewer")
    assert "documents or groups" in viewer.get(experiment.get_absolute_url()).text
    assert viewer.get(api(experiment, "export/csv/")).status_code == 400


def test_renaming_keeps_a_result_that_arrives_meanwhile(labelled, start, client_of, monkeypatch):
    def finish_now(_serializer, given):
        Experiment.objects.update(result={"clusterings": []})
        return given

    experiment = start("clusters")
    monkeypatch.setattr(ExperimentSerializer, "validate", finish_now)
    client_of("editor").patch(api(experiment), {"name": "Looks"}, "application/json")
    assert Experiment.objects.values_list("name", "result").get() == ("Looks", {"clusterings": []})


def test_deleting_an_experiment_under_way_takes_its_run_too(collection, labelled, start, client_of):
    experiment = start("comparison")
    assert client_of("owner").delete(api(experiment)).status_code == 204
    assert not collection.runs.filter(pk=experiment.run_id).exists()
    assert Experiment.objects.get().run.state == "cancelled"
    client_of("owner").post(f"/api/v1/bin/{collection.deletions.get().pk}/restore/")
    assert collection.experiments.get().run.is_active
    client_of("owner").delete(api(experiment))
    empty_all_bins()
    assert not Experiment.objects.exists()


def test_a_worker_knows_the_tasks_though_it_loads_no_pages():
    code = "import django; django.setup(); from webapp.runs.tasks import task_named; "
    code += "task_named('experiments.plan')"
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"}
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=environment).returncode == 0
