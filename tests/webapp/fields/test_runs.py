import pytest

from engine.fields import model as engine_model
from tests.engine.fields.cards import as_csv, cards
from tests.support import AWKWARD
from webapp.documents.models import original_path
from webapp.fields import actions, tasks
from webapp.fields.models import Feature, Fold, Fragment
from webapp.runs.lifecycle import cancel_run, retry_run
from webapp.runs.worker import work_on


def test_one_run_reads_trains_and_scores_with_a_fold_as_an_item(model):
    assert model.run.state == "finished"
    assert [stage.items.count() for stage in model.run.stages.all()] == [1, 1, 15, 1]
    assert model.features.count() == model.feature_count > 0
    assert model.scores["accuracy"]["mean"] > 0.9
    assert engine_model.FieldModel.load(original_path(model.file_id)).scores == model.scores
    assert not Fold.objects.exists()


def test_run_cancelled_among_its_folds_ends_with_the_same_score_after_a_retry(
    model, people, worker, sandbox, work
):
    second = actions.start_training(model.fragment_set, people["editor"])
    for _ in range(4):
        work_on(second.run_id, worker, sandbox, for_s=0)
    assert second.folds.filter(answers__isnull=False).count() == 3
    cancel_run(second.run)
    retry_run(second.run)
    work()
    second.refresh_from_db()
    assert (second.name, second.scores) == ("Model 2", model.scores)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ((AWKWARD / "clean.pdf").read_bytes(), "not CSV or XLSX"),
        (b"document,text\nd,a\n", "“label”"),
        (as_csv(cards(3)), "more than 12 fragments"),
    ],
    ids=range(3),
)
def test_refused_file_shows_its_reason(data, reason, add_set, work, client_of, monkeypatch):
    monkeypatch.setattr(tasks, "MAX_FRAGMENTS", 12)
    fragment_set = add_set(data)
    assert fragment_set.outcome == "pending"
    work()
    page = client_of("viewer").get(fragment_set.get_absolute_url()).text
    assert "Refused" in page
    assert reason in page
    assert not Fragment.objects.exists()


def test_fragments_that_cannot_be_learned_from_are_kept(add_set, work, client_of):
    fragment_set = add_set(b"document,text,label\nd,a,x\ne,b,x\n")
    work()
    page = client_of("viewer").get(fragment_set.get_absolute_url()).text
    assert "2 fragments in 2 documents" in page
    assert "at least two different labels" in page


def test_model_of_one_group_is_trained_and_says_why_it_has_no_score(add_set, work, client_of):
    fragment_set = add_set(as_csv(cards(2)), group_separator="-")
    work()
    model = fragment_set.field_models.get()
    assert (model.run.state, model.scores) == ("finished", None)
    assert model.features.exists()
    assert (
        "at least two documents or groups" in client_of("viewer").get(model.get_absolute_url()).text
    )


def test_deleting_a_set_in_mid_run_cancels_the_run(add_set, worker, sandbox):
    fragment_set = add_set()
    run = fragment_set.run
    for _ in range(3):
        work_on(run.pk, worker, sandbox, for_s=0)
    assert Feature.objects.exists()
    actions.delete_set(fragment_set)
    run.refresh_from_db()
    assert (run.state, run.result_url) == ("cancelled", "")
    assert not any(rows.objects.exists() for rows in (Fragment, Feature, Fold))


def test_deleting_the_collection_takes_its_sets_along(model, collection):
    collection.delete()
    assert not Fragment.objects.exists()
