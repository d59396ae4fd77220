from engine.pages.findings import EXTRACTOR_VERSION
from tests.engine.pages.labelled_sets import finding
from webapp.documents.models import original_path
from webapp.labels.changes import review
from webapp.learning import actions
from webapp.learning.learners import learner_of
from webapp.pages.labelling import PageLabelling
from webapp.pages.models import PageResult


def test_collection_retrains_compares_and_switches_without_its_images(
    add_document, collection, people, client_of, work
):
    editor, learner = people["editor"], learner_of("pages")
    *reviewed, unreviewed = (add_document(f"book {n}", 0.85).pages.get().pk for n in range(11))
    PageResult.objects.update(
        finding=finding(0.85).as_record(), extractor_version=EXTRACTOR_VERSION
    )
    review(collection, PageLabelling(), {pk: {"footnote": []} for pk in reviewed}, by=editor)
    model = actions.retrain(collection, learner, editor)
    work()
    model.refresh_from_db()
    page = client_of("viewer").get(model.get_absolute_url()).text
    assert "Better" in page
    assert "10 pages of 10 books" in page

    for chosen, has_notes in [(model, False), (None, True)]:
        actions.switch(collection, learner, chosen, editor)
        work()
        assert PageResult.objects.get(pk=unreviewed).footnote == has_notes
        assert not PageResult.objects.filter(pk__in=reviewed, footnote=True)

    actions.switch(collection, learner, model, editor)
    original_path(model.file_id).unlink()
    work()
    item = collection.runs.first().stages.get().items.get()
    assert (item.state, "server's copy of a file is missing" in item.error) == ("failed", True)


def test_shipped_models_card_gives_its_measured_scores():
    card = learner_of("pages").shipped_card
    assert [fact.name for fact in card.scores] == [
        "Footnotes: pages found",
        "Footnotes: other pages flagged",
        "Tables: pages found",
        "Tables: other pages flagged",
        "Illustrations: pages found",
        "Illustrations: other pages flagged",
    ]
