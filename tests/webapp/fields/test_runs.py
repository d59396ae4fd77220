from collections import Counter

import pytest

from tests.bin import empty_all_bins
from tests.engine.fields.cards import as_csv, cards
from tests.support import AWKWARD
from webapp.collections import bin
from webapp.fields.models import Feature, FieldModel, Fold, Fragment
from webapp.fields.tasks import reading
from webapp.runs.lifecycle import cancel_run, retry_run
from webapp.runs.worker import work_on


def test_one_run_reads_trains_and_scores_and_survives_a_cancel_among_its_folds(
    add_set, worker, sandbox, work, client_of
):
    run = add_set(as_csv(cards(6)), group_separator="-").run
    for _ in range(7):
        work_on(run.pk, worker, sandbox, for_s=0)
    assert Fold.objects.filter(answers__isnull=False).count() == 3
    cancel_run(run)
    retry_run(run)
    work()
    model = FieldModel.objects.get()
    assert model.run.state == "finished"
    assert [stage.items.count() for stage in run.stages.all()] == [1, 1, 1, 1, 9, 1]
    assert model.features.count() == model.feature_count > 0
    assert model.scores["accuracy"]["mean"] > model.scores["majority_accuracy"]
    assert model.load().scores == model.scores
    assert not Fold.objects.exists()
    assert "Cross-validated" in client_of("viewer").get(f"{model.get_absolute_url()}score/").text


def test_a_model_is_in_use_while_its_folds_wait_and_is_scored_on_the_labels_it_learned(
    api, add_set, worker, sandbox, work, client_of
):
    run = add_set(as_csv(cards(2))).run
    for _ in range(4):
        run.refresh_from_db()
        assert not run.is_background
        work_on(run.pk, worker, sandbox, for_s=0)
    model, viewer = FieldModel.objects.get(), client_of("viewer")
    assert not Fragment.objects.filter(suggested="").exists()
    assert viewer.get(f"{api}/field-models/{model.pk}/file/").status_code == 200
    assert viewer.post(f"{api}/field-models/{model.pk}/try/", {"text": "Ann"}).status_code == 200
    assert "scores to come" in viewer.get(model.get_absolute_url()).text

    learned = Counter(Fragment.objects.values_list("label", flat=True))
    Fragment.objects.filter(pk=Fragment.objects.earliest("pk").pk).update(label="later")
    urgent = add_set(b"document,text\nd,a\n", name="urgent.csv")
    work_on(run.pk, worker, sandbox, for_s=0)
    assert not Fold.objects.filter(answers__isnull=False).exists()
    cancel_run(urgent.run)
    work()
    model.refresh_from_db()
    assert {one["label"]: one["fragments"] for one in model.scores["by_label"]} == learned


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ((AWKWARD / "clean.pdf").read_bytes(), "not CSV or XLSX"),
        (b"document,label\nd,a\n", "“text”"),
        (as_csv(cards(3)), "more than 12 fragments"),
    ],
    ids=range(3),
)
def test_refused_file_shows_its_reason(data, reason, add_set, work, client_of, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FRAGMENTS", 12)
    fragment_set = add_set(data)
    assert fragment_set.outcome == "pending"
    work()
    page = client_of("viewer").get(fragment_set.get_absolute_url()).text
    assert "Refused" in page
    assert reason in page
    assert not Fragment.objects.exists()


def test_fragments_that_cannot_be_learned_from_are_kept(api, add_set, work, client_of):
    fragment_set = add_set(b"document,text,label\nd,a,x\ne,b,x\n")
    work()
    page = client_of("viewer").get(fragment_set.get_absolute_url()).text
    assert "2 lines in 2 documents" in page
    assert not FieldModel.objects.exists()
    given = {"fragment_set": fragment_set.pk}
    assert "two different labels" in client_of("editor").post(f"{api}/field-models/", given).text


def test_model_of_one_group_is_trained_and_says_why_it_has_no_score(add_set, work, client_of):
    fragment_set = add_set(as_csv(cards(2)), group_separator="-")
    work()
    model = fragment_set.field_models.get()
    assert (model.run.state, model.scores) == ("finished", None)
    assert model.features.exists()
    assert (
        "at least two documents or groups"
        in client_of("viewer").get(f"{model.get_absolute_url()}score/").text
    )


def test_deleting_a_set_in_mid_run_cancels_the_run(add_set, worker, sandbox):
    fragment_set = add_set()
    run = fragment_set.run
    for _ in range(3):
        work_on(run.pk, worker, sandbox, for_s=0)
    assert Feature.objects.exists()
    bin.delete(fragment_set, by=None)
    run.refresh_from_db()
    assert run.state == "cancelled"
    empty_all_bins()
    assert not any(rows.objects.exists() for rows in (Fragment, Feature, Fold))


def test_deleting_the_collection_takes_its_sets_along(model, collection):
    collection.delete()
    assert not Fragment.objects.exists()
