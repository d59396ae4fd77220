from webapp.genre.models import DocumentGenre
from webapp.genre.schemes import edit_own_genres


def test_a_model_answers_with_a_genres_new_name(model, add, collection, pages, client_of, work):
    client_of("editor").post(f"{pages}{model.pk}/use/")
    work()
    earlier = add("Sermon", [7], reviewed=False)
    for old, new in (("Sermon", "Homily"), ("Homily", "Address")):
        edit_own_genres(collection, {old: new}, [], None)
    results = DocumentGenre.objects.filter(
        document__in=earlier + add("Sermon", [8], reviewed=False)
    )
    answers = [(one.genre, max(one.scores, key=one.scores.get)) for one in results]
    assert answers == [("Address", "Address")] * 2


def test_an_old_model_is_not_blamed_for_a_genres_old_name(
    model, add, retrain, collection, pages, client_of
):
    client_of("editor").post(f"{pages}{model.pk}/use/")
    add("Sermon", range(6, 16))
    before = retrain().comparison
    edit_own_genres(collection, {"Sermon": "Homily"}, [], None)
    assert retrain().comparison["old_accuracy"] == before["old_accuracy"] > 0.5
