from engine.genre.predict import load_model
from tests.bin import empty_all_bins, in_the_bin
from webapp.genre.models import DocumentGenre, StoredFeatures
from webapp.genre.tasks import PredictGenres
from webapp.labels.models import Label
from webapp.learning.current import current_model_path
from webapp.learning.models import OwnModel

JSON = "application/json"


def genre_of(document):
    return DocumentGenre.objects.get(document=document).genre


def labels():
    given = DocumentGenre.objects.exclude(origin="predicted").values_list("pk", "genre", "origin")
    return list(Label.objects.values()), list(given)


def test_a_model_is_compared_then_switched_to_and_back(model, add, client_of, pages, work):
    (sermon,) = add("Sermon", [9], reviewed=False)
    shipped_answer, labels_before = genre_of(sermon), labels()
    assert shipped_answer != "Sermon"
    editor = client_of("editor")
    page = editor.get(model.get_absolute_url()).text
    assert "Better" in page
    assert "Measured on 12 documents" in page

    switched = editor.post(f"{pages}{model.pk}/use/", follow=True)
    work()
    assert "Switch back to the shipped model" in switched.text
    assert genre_of(sermon) == "Sermon"
    assert genre_of(add("Sermon", [10], reviewed=False)[0]) == "Sermon"
    assert labels() == labels_before

    editor.post(f"{pages}shipped/use/")
    work()
    assert genre_of(sermon) == shipped_answer
    assert labels() == labels_before


def test_a_slow_answer_of_the_old_model_is_dropped_after_a_switch(model, add, monkeypatch):
    compute = PredictGenres.compute

    def overtaken(*arguments):
        answer = compute(*arguments)
        OwnModel.objects.update(is_chosen=True)
        return answer

    monkeypatch.setattr(PredictGenres, "compute", overtaken)
    (sermon,) = add("Sermon", [9], reviewed=False)
    assert StoredFeatures.objects.filter(document=sermon).exists()
    assert not DocumentGenre.objects.filter(document=sermon).exists()


def test_a_second_model_is_tried_only_on_labels_new_to_the_first(
    model, add, retrain, client_of, pages
):
    editor = client_of("editor")
    editor.post(f"{pages}{model.pk}/use/")
    add("minutes", range(3))
    second = retrain()
    assert (second.name, second.compared_with) == ("Our model 2", "Our model 1")
    assert (second.comparison["compared"], second.comparison["left_out"]) == (3, 12)
    assert "Too few labels to tell" in editor.get(second.get_absolute_url()).text


def test_predictions_are_no_labels_to_learn_from(add, client_of, collection, pages):
    add("form", range(5), reviewed=False)
    answer = client_of("editor").post(f"{pages}retrain/", follow=True)
    assert "at least 5 labelled documents" in answer.text
    assert not collection.own_models.exists()


def test_an_outdated_model_opens_but_is_not_used(model, retrain, client_of, collection, pages, api):
    editor = client_of("editor")
    editor.post(f"{pages}{model.pk}/use/")
    assert current_model_path(collection, "genre")
    OwnModel.objects.update(extractor_version=0)
    StoredFeatures.objects.update(extractor_version=0, record={})

    assert current_model_path(collection, "genre") is None
    assert "The shipped model is standing in" in editor.get(pages).text
    page = editor.get(model.get_absolute_url()).text
    assert "12 documents in 12 groups" in page
    assert "Retrain on 12 labels" in page
    assert "Switch to this model" not in page
    refusal = editor.post(f"{api}switch/", {"model": model.pk}, JSON)
    assert (refusal.status_code, "Retrain" in refusal.text) == (400, True)
    fresh = retrain()
    assert (fresh.is_usable, fresh.compared_with, fresh.label_count) == (True, "", 12)


def test_the_api_does_all_that_the_pages_do(add, client_of, api, work, tmp_path):
    add("Sermon", range(5))
    owner = client_of("owner")
    started = owner.post(api, {"name": "<b>Parish</b>"}, JSON)
    assert (started.status_code, started.json()["state"]) == (202, "queued")
    pk = started.json()["id"]
    assert "being trained already" in owner.post(api).text
    assert owner.get(f"{api}{pk}/file/").status_code == 400
    assert owner.post(f"{api}switch/", {"model": pk}, JSON).status_code == 400
    work()

    renamed = owner.patch(f"{api}{pk}/", {"name": "Vestry", "in_use": True}, JSON).json()
    assert (renamed["name"], renamed["in_use"], renamed["state"]) == ("Vestry", False, "finished")
    (tmp_path / "model.npz").write_bytes(owner.get(f"{api}{pk}/file/").getvalue())
    assert "Sermon" in load_model(tmp_path / "model.npz").genres

    assert owner.post(f"{api}switch/", {"model": pk}, JSON).status_code == 202
    standing = owner.get(f"{api}current/").json()
    assert (standing["in_use"]["id"], standing["labels"]) == (pk, 5)
    assert standing["shipped"]["scores"]
    assert "in use" in owner.delete(f"{api}{pk}/").text
    assert owner.post(f"{api}switch/", {}, JSON).status_code == 400
    owner.post(f"{api}switch/", {"model": None}, JSON)
    assert owner.delete(f"{api}{pk}/").status_code == 204
    assert owner.get(api).json()["count"] == 0


def test_deleting_a_model_in_training_cancels_its_run(add, client_of, collection, pages):
    add("Sermon", range(5))
    owner = client_of("owner")
    address = owner.post(f"{pages}retrain/").url
    assert "Training “Our model 1”" in owner.get(address).text
    owner.post(f"{address}delete/")
    assert (collection.own_models.count(), OwnModel.objects.get().run.state) == (0, "cancelled")


def test_an_unknown_analysis_has_no_models(client_of, pages, api):
    for path in (pages, api, f"{api}current/"):
        assert client_of("owner").get(path.replace("genre", "tides")).status_code == 404


def test_a_collection_is_deleted_with_its_models(model, client_of, collection):
    with in_the_bin(model, client_of("owner")):
        assert not collection.runs.filter(pk=model.run_id).exists()
    assert client_of("owner").delete(f"/api/v1/collections/{collection.pk}/").status_code == 204
    empty_all_bins()
    assert not OwnModel.objects.exists()
